//! Reading the words of one line.

use super::syntax::Expectation;
use super::words::{Word, is_name_char};
use crate::program::{
    Engine, Id, Keyword, Op, Rule, VERBS, Verb, excerpt, introduced, near, same_keyword,
};
use std::collections::HashMap;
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
pub(super) struct Reader<'a, W> {
    pub(super) words: W,
    pub(super) bindings: &'a mut Bindings,
    /// The whole statement, which is blamed for a missing word.
    pub(super) span: Range<usize>,
    /// How the statement, or an operation's operands, are written, for a message.
    pub(super) form: &'static str,
}

impl<'a, W: Iterator<Item = Word<'a>>> Reader<'_, W> {
    pub(super) fn line(&mut self, first: &Word) -> Result<Line, Problem> {
        let keyword = Keyword::parse(&first.text);
        self.read(first, keyword).map_err(|problem| match (&problem.help, keyword) {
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
        self.form(keyword.operand_form());
        if keyword == Keyword::OnDestroy {
            let owner = self.bound_name()?;
            let verb = self.verb()?;
            let operand = self.operand(Op::Call(verb, owner))?;
            return Ok(Op::OnDestroy(owner, verb, operand));
        }
        let template = keyword.template();
        let mut names = Vec::new();
        for _ in template.operands() {
            names.push(self.operand(template)?);
        }
        Ok(template.rename(|Id(position)| names[position as usize]))
    }

    fn operand(&mut self, op: Op) -> Result<Id, Problem> {
        if introduced(op).is_none() {
            return self.bound_name();
        }
        let name = self.word("a name").and_then(valid_name)?;
        Ok(self.bindings.bind(&name.text))
    }

    fn verb(&mut self) -> Result<Verb, Problem> {
        let word = self.word("a call")?;
        let spellings = VERBS.map(|verb| Keyword::of_verb(verb).spelling());
        match Keyword::parse(&word.text).map(Keyword::template) {
            Some(Op::Call(verb, _)) => Ok(verb),
            Some(_) => {
                Err(Problem::new(&word.span, format!("a destructor cannot {}", quoted(&word)))
                    .help(format!("write one of: {}", spellings.join(", "))))
            }
            None => Err(Problem::unknown("call", &word, &spellings)),
        }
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
