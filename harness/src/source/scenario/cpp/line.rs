//! The shapes of a pasted line: a call, an assignment, the head of a callback, or a callback's line.

use super::advice::Advice;
use super::call::ONLY_IF_RETAINING;
use super::expression::{Call, Value, outermost, pieces, receiver_in, split_last_name};
use crate::program::Keyword;
use crate::source::scenario::words::{is_name_char, split};

/// A longer line, in bytes, gets no advice. That bounds the recursion, and the length of a message.
const LONGEST_LINE: usize = 500;

/// The statement that stands for one of the engine's methods or macros, such as `pushBack`.
pub fn keyword_for_call(name: &str) -> Option<Keyword> {
    let code = format!("{name}(a, b)");
    Keyword::parse(advice_for(&code)?.statements.last()?.split(' ').next()?)
}

/// `None` if `code` does not look like C++ that we know.
pub(crate) fn advice_for(code: &str) -> Option<Advice<'_>> {
    if code.trim().len() > LONGEST_LINE {
        return None;
    }
    let mut words = split(code);
    let keyword = Keyword::parse(&words.next()?.text);
    let Some(callback) = keyword.filter(|keyword| keyword.template().callback().is_some()) else {
        return statements(code, "this");
    };
    let span = words.next().filter(|owner| owner.text.chars().all(is_name_char))?.span;
    let (owner, body) = (&code[span.clone()], &code[span.end..]);
    // In an action's callback, `this` is whoever made the action.
    let mut advice = statements(body, if callback == Keyword::OnDone { "this" } else { owner })?;
    if advice.statements.iter().any(|statement| statement == "quit") {
        advice.note("a callback cannot `quit`, so put that after the operation that runs it");
    }
    for statement in advice.statements.iter_mut().filter(|statement| *statement != "quit") {
        *statement = format!("{callback} {owner} {statement}");
    }
    Some(advice)
}

fn statements<'a>(code: &'a str, this: &'a str) -> Option<Advice<'a>> {
    let code = code.trim();
    let mut advice = Advice::new(code, this);
    if code.contains(['{', '}']) && code.chars().all(|c| "{}(); ".contains(c)) {
        advice.note("leave braces out");
    } else if let Some(callback) = callback_defined(code) {
        advice.note(format!(
            "start each statement of its body with `{callback} NAME`, and for NAME fill in the object"
        ));
    } else if let Some(pointer) = code.strip_prefix("delete ").and_then(|it| it.strip_suffix(';')) {
        let name = advice.object(pointer, "NAME");
        advice.write(format!("delete {name}"));
    } else {
        let pieces = pieces(code, ';');
        pieces.first()?;
        pieces.iter().try_for_each(|piece| statement(&mut advice, piece))?;
    }
    Some(advice)
}

fn statement(advice: &mut Advice, code: &str) -> Option<()> {
    // `set o f = x` and `add-child p Sprite::create()` are statements with a mistake.
    let (first, rest) = code.split_once(' ').unwrap_or((code, ""));
    if Keyword::parse(first).is_some() && !rest.starts_with(['(', '=']) {
        return None;
    }
    if let Some((at, _)) = outermost(code).find(|&(_, c)| c == '=') {
        return assignment(advice, &code[..at], &code[at + 1..]);
    }
    let call = Call::read(code)?;
    if call.class.is_some() && callback_named(call.method).is_some() {
        advice.note("leave it out: the rules include the base class's method");
        return Some(());
    }
    advice.call(&call)
}

fn assignment(advice: &mut Advice, target: &str, code: &str) -> Option<()> {
    let (before, name) = split_last_name(target).filter(|_| !code.starts_with('='))?;
    let owner = receiver_in(before).or(before.is_empty().then_some("this"));
    match (Value::read(code), owner) {
        (Value::New(_), _) => advice.write(format!("new {name}")),
        (Value::Created(class, arguments), _) => advice.create(name, class, &arguments),
        (value @ (Value::Name(_) | Value::Null), Some(owner)) => {
            let owner = advice.object(owner, "OWNER");
            let is_null = matches!(value, Value::Null);
            let value = if is_null { "null".to_owned() } else { advice.object(code, "NAME") };
            advice.write(format!("set {owner} {name} {value}"));
            advice.note(ONLY_IF_RETAINING);
            return Some(());
        }
        (Value::Name(_), None) if before.contains("RefPtr") => {
            let object = advice.object(code, "NAME");
            advice.write(format!("retain {object}"));
            advice.note(format!("add `release {object}` where `{name}` goes out of scope"));
            return Some(());
        }
        (Value::Name(_) | Value::Null, None) => {
            advice.note("leave it out: a raw pointer holds nothing, and an object keeps its name");
            return Some(());
        }
        (Value::Other, _) => {
            // Keeping a call's result makes it no less of a call.
            return advice.call(&Call::read(code)?);
        }
    }
    if let Some(owner) = owner {
        let owner = advice.object(owner, "OWNER");
        advice.note(format!("if `{name}` is a `RefPtr`, add `set {owner} {name} {name}`"));
    } else if before.contains("RefPtr") {
        advice.write(format!("retain {name}"));
        advice.note(format!("add `release {name}` where `{name}` goes out of scope"));
    }
    Some(())
}

/// The callback that `code` begins: `void Hero::onEnter()`, or `listener->onTouchBegan = ...`.
fn callback_defined(code: &str) -> Option<Keyword> {
    let (head, _) = code.split_once(['(', '='])?;
    let (before, name) = split_last_name(head)?;
    if before.ends_with('~') {
        return Some(Keyword::OnDestroy);
    }
    let has_type = matches!(before.split(' ').next(), Some("void" | "bool" | "virtual"));
    let is_assigned = receiver_in(before).is_some() && code[head.len()..].starts_with('=');
    callback_named(name).filter(|&it| has_type || is_assigned && it == Keyword::OnTouch)
}

fn callback_named(method: &str) -> Option<Keyword> {
    match method {
        "onEnter" => Some(Keyword::OnEnter),
        "onExit" => Some(Keyword::OnExit),
        "update" => Some(Keyword::OnUpdate),
        _ if method.starts_with("onTouch") || method.starts_with("ccTouch") => {
            Some(Keyword::OnTouch)
        }
        _ => None,
    }
}
