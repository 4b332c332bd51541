//! The scenario language: `.pool` files, their reader and their printer.
//!
//! ```
//! use poolproof_harness::scenario::{Source, parse};
//!
//! let source = Source::decode(b"Create hero // in the pool\r\naddChild hero hero\r\n");
//! let scenarios = parse(&source).expect("the file is usable");
//! assert_eq!(scenarios[0].to_string(), "create hero\nadd-child hero hero\n");
//! ```

mod cpp;
mod expand;
mod parse;
mod print;
mod source;
mod statement;
mod words;

pub(crate) use expand::{Cursor, Names};
pub use parse::{ParseError, parse};
pub use source::Source;

use crate::{Engine, Id, Op, Program, Rule, RuleSet, Setup};
use std::num::NonZeroU32;

/// The largest file that is read, in bytes.
pub const MAX_FILE_BYTES: usize = 256 << 20;
/// How deep `repeat` may nest.
pub const MAX_NESTING: usize = 100;
/// The most steps in one file once `repeat` is expanded. A step is an operation, an `expect` line
/// or a name in one.
pub const MAX_STEPS: u64 = 25_000_000;
/// The most versions that one scenario runs under.
const MAX_ENGINES: usize = 32;
/// How many errors of one file are reported.
pub const MAX_ERRORS: usize = 20;

/// One scenario of a file. Two are equal if they differ only in layout and line numbers.
#[derive(Clone, Debug, Default)]
pub struct Scenario {
    title: Option<String>,
    engines: Vec<Engine>,
    max_count: Option<NonZeroU32>,
    /// Within statements, an `Id` is a position in this list: a name, not yet an object.
    names: Vec<String>,
    statements: Vec<Statement>,
    /// The line of each statement.
    lines: Vec<u32>,
    /// How many steps it has once expanded.
    steps: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Statement {
    Op(Op),
    Expect(Box<Expectation>),
    /// How often, and the position of its `End`.
    Repeat(u64, usize),
    End,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Expectation {
    Count(Id, u32),
    Live(Vec<(Id, u32)>),
    Destroyed(Vec<Id>),
    Fault(Rule),
    Warning(Rule),
}

impl PartialEq for Scenario {
    fn eq(&self, other: &Self) -> bool {
        let Scenario { title, engines, max_count, names, statements, lines: _, steps: _ } = self;
        (title, engines, max_count) == (&other.title, &other.engines, &other.max_count)
            && (names, statements) == (&other.names, &other.statements)
    }
}

impl Scenario {
    /// The title. `None` if the file does not start with a `scenario` line.
    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    /// The versions that its `engine` lines name, or else the default.
    pub fn engines(&self) -> Vec<Engine> {
        if self.engines.is_empty() { vec![Engine::default()] } else { self.engines.clone() }
    }

    /// Its operations, with `repeat` expanded.
    pub fn program(&self, rule_set: RuleSet) -> Program {
        let mut cursor = Cursor::new(self);
        let ops = std::iter::from_fn(|| cursor.next_op()).map(|(_, op)| op).collect();
        Program { setup: self.setup(rule_set), ops }
    }

    pub(crate) fn steps(&self) -> u64 {
        self.steps
    }

    pub(crate) fn setup(&self, rule_set: RuleSet) -> Setup {
        Setup { rule_set, max_count: self.max_count.unwrap_or(NonZeroU32::MAX) }
    }

    /// The line and the rule of each `expect warning`.
    pub(crate) fn expected_warnings(&self) -> impl Iterator<Item = (u32, Rule)> {
        self.statements.iter().zip(&self.lines).filter_map(|(statement, &line)| match statement {
            Statement::Expect(expectation) => match **expectation {
                Expectation::Warning(rule) => Some((line, rule)),
                _ => None,
            },
            _ => None,
        })
    }
}
