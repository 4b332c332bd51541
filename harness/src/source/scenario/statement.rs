//! Reading the words of one line.

use super::syntax::Expectation;
use super::words::{Word, is_name_char};
use crate::program::{
    self, Engine, Id, Keyword, ONE_STEP, Op, Rule, Service, excerpt, introduced, near, reword,
    same_keyword, with_deed, without_cleanup, word_in,
};
use std::collections::HashMap;
use std::iter::Peekable;
use std::num::NonZeroU32;
use std::ops::Range;

/// What one line says.
pub(super) enum Line {
    Op(Op),
    Expect(Expectation),
    Repeat(u64),
    End,
    Scenario,
    Engine(Vec<Engine>),
    MaxCount(NonZeroU32),
}

/// What is wrong with a line.
pub(super) struct Problem {
    pub(super) span: Range<usize>,
    pub(super) message: String,
    pub(super) help: Option<String>,
    /// Whether the line is sound but for a name that no object has.
    pub(super) is_unknown_name: bool,
}

impl Problem {
    pub(super) fn new(span: &Range<usize>, message: impl Into<String>) -> Problem {
        Problem { span: span.clone(), message: message.into(), help: None, is_unknown_name: false }
    }

    pub(super) fn help(self, help: impl Into<String>) -> Problem {
        Problem { help: Some(help.into()), ..self }
    }

    /// "unknown WHAT `word`", with the nearest of `known`, or else all of them.
    fn unknown(what: &str, word: &Word, known: &[&str]) -> Problem {
        let problem = Problem::new(&word.span, format!("unknown {what} {}", quoted(word)));
        match near(&word.text, known.iter().copied()).first() {
            Some(nearest) => problem.help(format!("did you mean `{nearest}`?")),
            None => problem.help(format!("write one of: {}", known.join(", "))),
        }
    }
}

fn quoted(word: &Word) -> String {
    format!("`{}`", excerpt(&word.text, 40))
}

/// The names of one scenario.
#[derive(Default)]
pub(super) struct Bindings {
    pub(super) names: Vec<String>,
    positions: HashMap<String, Id>,
    bound: Vec<bool>,
    /// The bound names in the order of their first binding, so that `repeat 0` can be undone.
    order: Vec<Id>,
    /// The fields and keys.
    pub(super) words: Vec<String>,
    word_positions: HashMap<String, program::Word>,
}

impl Bindings {
    pub(super) fn bind(&mut self, name: &str) -> Id {
        let id = self.positions.get(name).copied().unwrap_or_else(|| {
            let id = Id(self.names.len() as u32);
            self.positions.insert(name.to_owned(), id);
            self.names.push(name.to_owned());
            self.bound.push(false);
            id
        });
        if !std::mem::replace(&mut self.bound[id.0 as usize], true) {
            self.order.push(id);
        }
        id
    }

    fn word(&mut self, text: &str) -> program::Word {
        *self.word_positions.entry(text.to_owned()).or_insert_with(|| {
            self.words.push(text.to_owned());
            program::Word(self.words.len() as u32 - 1)
        })
    }

    pub(super) fn mark(&self) -> usize {
        self.order.len()
    }

    pub(super) fn unbind_since(&mut self, mark: usize) {
        self.order.drain(mark..).for_each(|id| self.bound[id.0 as usize] = false);
    }

    fn look_up(&self, word: &Word) -> Result<Id, Problem> {
        let known = self.positions.get(&*word.text).filter(|id| self.bound[id.0 as usize]);
        known.copied().ok_or_else(|| {
            let message = format!("no object is named {}", quoted(word));
            let problem = Problem { is_unknown_name: true, ..Problem::new(&word.span, message) };
            let bound = self.order.iter().map(|id| self.names[id.0 as usize].as_str());
            match near(&word.text, bound).first() {
                Some(nearest) => problem.help(format!("did you mean `{nearest}`?")),
                None => problem.help("make it on an earlier line, with `new` or `create`"),
            }
        })
    }
}

const DIRECTIVES: [&str; 6] = ["expect", "repeat", "end", "scenario", "engine", "max-count"];
const EXPECTATIONS: [&str; 5] = ["count", "live", "destroyed", "fault", "warning"];

pub(super) fn directive(word: &Word) -> Option<&'static str> {
    DIRECTIVES.into_iter().find(|spelling| same_keyword(&word.text, spelling))
}

/// Reads the words that follow a line's keyword.
pub(super) struct Reader<'a, W: Iterator> {
    pub(super) words: Peekable<W>,
    pub(super) bindings: &'a mut Bindings,
    /// The whole statement, which is blamed for a missing word.
    pub(super) span: Range<usize>,
    /// How the statement, or an operation's operands, are written, for a message.
    pub(super) form: &'static str,
    /// The operation whose operands those are.
    pub(super) keyword: Option<Keyword>,
}

impl<'a, W: Iterator<Item = Word<'a>>> Reader<'_, W> {
    pub(super) fn line(&mut self, first: &Word) -> Result<Line, Problem> {
        let keyword = Keyword::parse(&first.text);
        self.read(first, keyword).map_err(|problem| match (&problem.help, self.keyword) {
            (Some(_), _) => problem,
            (None, Some(keyword)) => {
                problem.help(format!("the form is `{}`", format!("{keyword} {}", self.form).trim()))
            }
            (None, None) => problem.help(format!("the form is `{}`", self.form)),
        })
    }

    fn read(&mut self, first: &Word, keyword: Option<Keyword>) -> Result<Line, Problem> {
        let line = match (keyword, directive(first)) {
            (Some(keyword), _) => Line::Op(self.operation(keyword)?),
            (_, Some("expect")) => Line::Expect(self.expectation()?),
            (_, Some("scenario")) => return Ok(Line::Scenario),
            (_, Some("engine")) => Line::Engine(self.engines()?),
            (_, Some("repeat")) => Line::Repeat(self.form("repeat N").number(0, u64::MAX)?),
            (_, Some("max-count")) => Line::MaxCount(self.form("max-count N").live_count()?),
            (_, Some(end)) => {
                self.form(end);
                Line::End
            }
            (None, None) => return Err(self.unknown_statement(first)),
        };
        match self.words.next() {
            Some(extra) => Err(self.misplaced(&extra, "nothing more")),
            None => Ok(line),
        }
    }

    fn unknown_statement(&mut self, first: &Word) -> Problem {
        let known: Vec<_> = Keyword::all().map(Keyword::spelling).chain(DIRECTIVES).collect();
        let problem = Problem::unknown("statement", first, &known);
        let two_words = self.words.next().map(|second| format!("{}{}", first.text, second.text));
        match two_words.and_then(|joined| known.iter().find(|known| same_keyword(&joined, known))) {
            Some(keyword) => problem.help(format!("did you mean `{keyword}`?")),
            None => problem,
        }
    }

    fn operation(&mut self, keyword: Keyword) -> Result<Op, Problem> {
        self.form(keyword.operand_form()).keyword = Some(keyword);
        let template = keyword.template();
        if template.callback().is_some() {
            let owner = self.bound_name()?;
            let line = self.callback_line(keyword)?;
            let op = with_deed(template.rename(|_| owner), line);
            return Ok(op.expect("the line is one that a callback may run"));
        }
        let mut op = template;
        let mut names = Vec::new();
        for position in 0..template.operands().count() {
            if keyword == Keyword::Set && position == 1 && self.null()? {
                let field = word_in(op).expect("`set` names a field");
                return Ok(Op::Service(Service::Set(names[0], field, None)));
            }
            names.push(self.operand(template)?);
            if position == 0 && word_in(op).is_some() {
                let what = if keyword == Keyword::Set { "a field" } else { "a key" };
                let word = self.word(what)?;
                op = reword(op, |_| self.bindings.word(&word.text));
            }
        }
        self.last_word(op.rename(|Id(position)| names[position as usize]))
    }

    /// The operation after `on-... NAME`.
    fn callback_line(&mut self, callback: Keyword) -> Result<Op, Problem> {
        let word = self.word("an operation")?;
        let is_allowed = |keyword: &Keyword| keyword.template().line().is_some();
        let allowed: Vec<_> = Keyword::all().filter(is_allowed).map(Keyword::spelling).collect();
        match Keyword::parse(&word.text) {
            Some(keyword) if is_allowed(&keyword) => self.operation(keyword),
            Some(_) => {
                let who = if callback == Keyword::OnDestroy { "destructor" } else { "callback" };
                Err(Problem::new(&word.span, format!("a {who} cannot {}", quoted(&word)))
                    .help(format!("write one of: {}", allowed.join(", "))))
            }
            None => Err(Problem::unknown("call", &word, &allowed)),
        }
    }

    /// Takes the next word if it means a null pointer.
    fn null(&mut self) -> Result<bool, Problem> {
        let is_null =
            |word: &Word| ["null", "nullptr"].iter().any(|it| same_keyword(&word.text, it));
        let Some(word) = self.words.next_if(is_null) else { return Ok(false) };
        if self.bindings.look_up(&word).is_ok() {
            let message =
                format!("{} is both a null pointer and the name of an object", quoted(&word));
            return Err(Problem::new(&word.span, message).help("give the object another name"));
        }
        Ok(true)
    }

    /// `op`, as changed by the word that may follow its operands.
    fn last_word(&mut self, op: Op) -> Result<Op, Problem> {
        if let Some(removal) = without_cleanup(op)
            && self.take("no-cleanup")
        {
            Ok(removal)
        } else if let Op::Service(Service::Listen(node)) = op
            && self.take("fixed")
        {
            Ok(Op::Service(Service::ListenFixed(node)))
        } else if let Op::Service(Service::RunAction(node, action, _)) = op {
            let steps = match self.words.peek().is_some() {
                false => ONE_STEP,
                true if self.take("forever") => None,
                true => Some(self.live_count()?),
            };
            Ok(Op::Service(Service::RunAction(node, action, steps)))
        } else {
            Ok(op)
        }
    }

    fn take(&mut self, spelling: &str) -> bool {
        self.words.next_if(|word| same_keyword(&word.text, spelling)).is_some()
    }

    fn operand(&mut self, op: Op) -> Result<Id, Problem> {
        if introduced(op).is_none() {
            return self.bound_name();
        }
        let name = self.word("a name").and_then(valid_name)?;
        Ok(self.bindings.bind(&name.text))
    }

    fn expectation(&mut self) -> Result<Expectation, Problem> {
        let word = self.form("expect count|live|destroyed|fault|warning ...").word("a kind")?;
        Ok(match EXPECTATIONS.into_iter().find(|kind| same_keyword(&word.text, kind)) {
            Some("count") => {
                let name = self.form("expect count NAME N").bound_name()?;
                Expectation::Count(name, self.number(0, u32::MAX.into())? as u32)
            }
            Some("live") => {
                self.form("expect live NAME=N NAME=N ...");
                Expectation::Live(self.each_name(|this, name| Ok((name, this.equals_count()?)))?)
            }
            Some("destroyed") => Expectation::Destroyed(self.each_name(|_, name| Ok(name))?),
            Some("fault") => {
                Expectation::Fault(self.form("expect fault RULE").rule("fault", Rule::FAULTS)?)
            }
            Some(_) => Expectation::Warning(
                self.form("expect warning RULE").rule("warning", Rule::WARNINGS)?,
            ),
            None => return Err(Problem::unknown("expectation", &word, &EXPECTATIONS)),
        })
    }

    fn each_name<T>(
        &mut self,
        item: impl Fn(&mut Self, Id) -> Result<T, Problem>,
    ) -> Result<Vec<T>, Problem> {
        let mut items = Vec::new();
        while let Some(word) = self.words.next() {
            let name = self.bindings.look_up(&valid_name(word)?)?;
            items.push(item(self, name)?);
        }
        Ok(items)
    }

    fn equals_count(&mut self) -> Result<u32, Problem> {
        let equals = self.word("`=` and a count")?;
        if equals.text != "=" {
            return Err(self.misplaced(&equals, "`=` and a count"));
        }
        Ok(self.live_count()?.get())
    }

    fn rule(&mut self, what: &str, rules: &[Rule]) -> Result<Rule, Problem> {
        let word = self.word("a rule id")?;
        let found = rules.iter().find(|rule| rule.id().eq_ignore_ascii_case(&word.text));
        let ids = || rules.iter().map(|rule| rule.id()).collect::<Vec<_>>();
        found.copied().ok_or_else(|| Problem::unknown(what, &word, &ids()))
    }

    fn engines(&mut self) -> Result<Vec<Engine>, Problem> {
        let first = self.form("engine VERSION ...").word("a version")?;
        let read = |word: Word| {
            word.text.parse::<Engine>().map_err(|error| {
                let message = format!("unknown engine version {}", quoted(&word));
                Problem::new(&word.span, message).help(error.to_string())
            })
        };
        std::iter::once(first).chain(&mut self.words).map(read).collect()
    }

    fn live_count(&mut self) -> Result<NonZeroU32, Problem> {
        let count = self.number(1, u32::MAX.into())?;
        Ok(NonZeroU32::new(count as u32).unwrap_or(NonZeroU32::MIN))
    }

    fn number(&mut self, least: u64, most: u64) -> Result<u64, Problem> {
        let word = self.word("a number")?;
        if !word.text.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(self.misplaced(&word, "a whole number"));
        }
        // Digits that do not fit are as good as the largest number: past every limit.
        match word.text.parse().unwrap_or(u64::MAX) {
            number if (least..=most).contains(&number) => Ok(number),
            _ => Err(self.misplaced(&word, &format!("a number from {least} to {most}"))),
        }
    }

    fn bound_name(&mut self) -> Result<Id, Problem> {
        let name = self.word("a name").and_then(valid_name)?;
        self.bindings.look_up(&name)
    }

    fn form(&mut self, form: &'static str) -> &mut Self {
        self.form = form;
        self
    }

    fn word(&mut self, wanted: &str) -> Result<Word<'a>, Problem> {
        self.words.next().ok_or_else(|| Problem::new(&self.span, format!("{wanted} is missing")))
    }

    fn misplaced(&self, word: &Word, wanted: &str) -> Problem {
        Problem::new(&word.span, format!("expected {wanted}, found {}", quoted(word)))
    }
}

fn valid_name(word: Word) -> Result<Word, Problem> {
    let Some(odd) = word.text.chars().find(|&c| !is_name_char(c)) else { return Ok(word) };
    let message = format!("a name cannot contain `{odd}` (U+{:04X})", u32::from(odd));
    let help = match odd {
        ';' => "write one statement a line, with no `;`",
        _ => "a name is made of letters, digits and `_`",
    };
    Err(Problem::new(&word.span, message).help(help))
}
