//! Putting hooks into the text of one of the engine's files.
//!
//! Every line goes under `#if defined(POOLPROOF_HOOKS)`, so that a project which shares the engine
//! and does not record needs nothing of the recorder.

use super::definitions::{Body, Definition, definitions};
use super::hooks::{Form, Hook};
use super::tokens::{Kind, Token, tokens};
use std::collections::BTreeMap;

const HEADER: &str = "poolproof_hooks.h";
const INCLUDE: &str = "#include \"poolproof_hooks.h\"";
const HOOK_MALLOC: &str = "#define POOLPROOF_HOOK_MALLOC";

/// A line that could not be placed.
pub struct Unplaced {
    pub line: Option<usize>,
    pub message: String,
    pub is_needed: bool,
}

pub struct Placing<'a> {
    text: &'a [u8],
    tokens: Vec<Token<'a>>,
    /// By offset, so that a body with a head in each branch of an `#if` gets one hook.
    additions: BTreeMap<usize, String>,
    unplaced: Vec<Unplaced>,
}

impl<'a> Placing<'a> {
    pub fn new(text: &'a [u8]) -> Placing<'a> {
        Placing { text, tokens: tokens(text), additions: BTreeMap::new(), unplaced: Vec::new() }
    }

    /// The new text, and what is missing from it.
    pub fn finish(self) -> (Vec<u8>, Vec<Unplaced>) {
        let mut new = self.text.to_vec();
        for (at, addition) in self.additions.into_iter().rev() {
            new.splice(at..at, addition.into_bytes());
        }
        (new, self.unplaced)
    }

    pub fn add_hooks(&mut self, hooks: &[Hook]) {
        if self.directive(Kind::Include, HEADER).is_none() {
            self.add_after_includes(&[INCLUDE]);
        }
        let tokens = self.tokens.clone();
        for hook in hooks {
            let mut found = definitions(&tokens, hook.class, &hook.function);
            found.retain(|definition| is_meant(hook, definition));
            if found.is_empty() {
                self.refuse_hook(hook, None, "this file does not define it");
            }
            for definition in &found {
                if let Err(reason) = self.add_hook(hook, definition) {
                    self.refuse_hook(hook, Some(definition.start), reason);
                }
            }
        }
    }

    pub fn hook_malloc(&mut self) {
        if self.directive(Kind::OtherDirective, "POOLPROOF_HOOK_MALLOC").is_some() {
            return;
        }
        let is_qualified_call = |part: &&[Token]| {
            ["::", ".", "->"].iter().any(|sign| part[0].is(sign))
                && ["malloc", "calloc", "realloc", "free"].iter().any(|name| part[1].is(name))
                && part[2].is("(")
        };
        if let Some(call) = self.tokens.windows(3).find(is_qualified_call) {
            let [sign, name] = [0, 1].map(|part| String::from_utf8_lossy(call[part].text));
            let reason = format!("its macros would break `{sign}{name}`; call plain `{name}` here");
            self.refuse(HOOK_MALLOC, Some(call[1].start), &reason);
        } else if let Some(include) = self.directive(Kind::Include, HEADER) {
            self.add_before(include.start, &[HOOK_MALLOC]);
        } else {
            self.add_after_includes(&[HOOK_MALLOC, INCLUDE]);
        }
    }

    fn directive(&self, kind: Kind, about: &str) -> Option<Token<'a>> {
        self.tokens.iter().copied().find(|token| token.kind == kind && token.mentions(about))
    }

    fn add_hook(&mut self, hook: &Hook, definition: &Definition) -> Result<(), &'static str> {
        let body = definition.body.as_ref().ok_or("it has no body with matching braces")?;
        if body.inside.iter().any(|token| token.is(hook.macro_name)) {
            return Ok(());
        }
        let parameter = match &definition.parameters[..] {
            _ if hook.form != Form::Parameter => "".into(),
            [_, .., name] if name.is_word() => String::from_utf8_lossy(name.text),
            _ => return Err("its parameter has no name"),
        };
        let line = format!("{}{}", self.indentation(body), hook.statement(&parameter));
        let is_last = hook.form == Form::ThisLast;
        let brace = if is_last { body.close } else { body.open };
        if brace.is_conditional {
            return Err("its brace is inside an #if");
        } else if !is_last {
            self.add_after(brace.token.end(), &[&line]);
        } else if body.inside.iter().any(|token| token.is("return")) {
            return Err("the hook must come last, and the function returns early");
        } else {
            self.add_before(brace.token.start, &[&line]);
        }
        Ok(())
    }

    /// After the includes that precede the engine's namespace, and outside the `#if`s around them.
    fn add_after_includes(&mut self, lines: &[&str]) {
        let depths = self.tokens.iter().scan(0, |depth, token| {
            *depth += i64::from(token.kind == Kind::If) - i64::from(token.kind == Kind::Endif);
            Some((*token, *depth))
        });
        let mut depths: Vec<_> = depths.collect();
        // An `#if` may hold the whole file.
        let last_code = depths.iter().rfind(|(token, _)| token.kind == Kind::Code);
        let outermost = last_code.map_or(0, |(_, depth)| *depth);
        let opens =
            |token: &Token| ["{", "NS_CC_BEGIN", "NS_AX_BEGIN"].iter().any(|it| token.is(it));
        depths.truncate(self.tokens.iter().position(opens).unwrap_or(depths.len()));
        let last = depths.iter().rposition(|(token, _)| token.kind == Kind::Include);
        match last.and_then(|last| depths[last..].iter().find(|(_, depth)| *depth <= outermost)) {
            Some((directive, _)) => self.add_before(directive.end(), lines),
            None => self.refuse(INCLUDE, None, "no #include outside an #if comes before the code"),
        }
    }

    fn indentation(&self, body: &Body) -> String {
        let first = body.inside.iter().find(|token| token.kind == Kind::Code);
        match first.map(|token| self.line_before(token.start)) {
            Some(blank) if blank.trim_ascii().is_empty() => String::from_utf8_lossy(blank).into(),
            _ => "    ".to_owned(),
        }
    }

    /// What stands before `at` on its line.
    fn line_before(&self, at: usize) -> &'a [u8] {
        self.text[..at].rsplit(|&byte| byte == b'\n').next().unwrap_or_default()
    }

    fn add_before(&mut self, at: usize, lines: &[&str]) {
        let before = self.line_before(at);
        let is_blank = before.trim_ascii().is_empty();
        self.add(if is_blank { at - before.len() } else { at }, lines);
    }

    fn add_after(&mut self, at: usize, lines: &[&str]) {
        let rest =
            self.text[at..].split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
        let seen = rest.trim_ascii();
        let is_blank = seen.is_empty() || seen.starts_with(b"//") && !seen.ends_with(b"\\");
        self.add(if is_blank { at + rest.len() } else { at }, lines);
    }

    /// Breaks the line at `at`, unless it starts there.
    fn add(&mut self, at: usize, lines: &[&str]) {
        let before = self.line_before(at);
        let is_crlf = self.text[..at - before.len()].ends_with(b"\r\n");
        let opening: &[&str] = if before.is_empty() { &[] } else { &[""] };
        let all = [opening, &["#if defined(POOLPROOF_HOOKS)"], lines, &["#endif", ""]].concat();
        self.additions.insert(at, all.join(if is_crlf { "\r\n" } else { "\n" }));
    }

    fn refuse_hook(&mut self, hook: &Hook, at: Option<usize>, reason: &str) {
        let Hook { class, function, .. } = hook;
        let statement = hook.statement("object");
        let message = format!("cannot place `{statement}` in {class}::{function}: {reason}");
        let is_needed = hook.form != Form::Parameter;
        self.unplaced.push(Unplaced { line: at.map(|at| self.line(at)), message, is_needed });
    }

    fn refuse(&mut self, line: &str, at: Option<usize>, reason: &str) {
        let message = format!("cannot place `{line}`: {reason}");
        self.unplaced.push(Unplaced { line: at.map(|at| self.line(at)), message, is_needed: true });
    }

    fn line(&self, at: usize) -> usize {
        self.text[..at].split(|&byte| byte == b'\n').count()
    }
}

/// A fork's overloads and delegating constructors end in the function that has the hook.
fn is_meant(hook: &Hook, definition: &Definition) -> bool {
    let parameters = &definition.parameters;
    if hook.is_in_constructor() {
        !definition.delegates
    } else if hook.form == Form::Parameter {
        !parameters.is_empty() && !parameters.iter().any(|token| token.is(","))
    } else {
        parameters.is_empty()
    }
}
