//! What the human and Markdown forms show of a finding, whether of `check` or of `blame`.

use poolproof_check::Level;
use poolproof_harness::scenario::Source;
use std::ops::Range;

pub struct Diagnostic<'a> {
    pub level: Level,
    /// Whether an `expect` line asks for it.
    pub is_expected: bool,
    /// What stands in brackets after the level.
    pub id: Option<&'static str>,
    /// The id of the rule in SPEC.md.
    pub rule: Option<&'static str>,
    pub headline: Text,
    pub marks: Marks<'a>,
    pub notes: Vec<Note>,
}

impl<'a> Diagnostic<'a> {
    pub fn new(level: Level, rule: Option<&'static str>, headline: Text, marks: Marks<'a>) -> Self {
        let id = match level {
            Level::Expectation | Level::Divergence => Some(level.name()),
            Level::Fault | Level::Warning | Level::Note => rule,
        };
        Diagnostic { level, is_expected: false, id, rule, headline, marks, notes: Vec::new() }
    }
}

pub enum Text {
    /// Anyone's words, in which a backtick means nothing.
    Plain(String),
    /// A sentence with code between backticks.
    Prose(String),
}

impl Text {
    pub fn as_str(&self) -> &str {
        match self {
            Text::Plain(text) | Text::Prose(text) => text,
        }
    }
}

/// The lines that a finding points at.
pub enum Marks<'a> {
    /// Lines of one file that is at hand, in the file's order.
    InFile { name: &'a str, source: &'a Source, marks: Vec<Mark> },
    /// Lines of any files, the most important first, and words for those that are left out.
    AtPlaces { places: Vec<MarkedPlace>, left_out: Option<String> },
}

pub struct Mark {
    pub line: u32,
    /// The bytes of the line to underline.
    pub span: Range<usize>,
    pub label: String,
    pub is_primary: bool,
}

pub struct MarkedPlace {
    pub file: String,
    /// As much as is known of `file:line, in function`.
    pub description: String,
    /// The line, if it can be quoted.
    pub code: Option<String>,
    pub mark: Mark,
}

/// Each `versions` is " in" and the versions that the note is true of, or empty if it is of all.
pub enum Note {
    /// The scenario, and the versions under which it has the finding.
    Scenario {
        file: String,
        line: u32,
        title: Option<String>,
        engines: String,
    },
    /// The class of the objects, and how many they are.
    Class(String),
    /// What the finding takes for granted.
    Assumption(String),
    /// For each file that is at hand and yet not quoted, the reason.
    Unquoted(Vec<String>),
    /// That several lines fit the evidence.
    Suspects(String),
    /// The events that lead to a design's finding.
    Order {
        versions: String,
        events: Vec<String>,
    },
    Table(Table),
    /// The end of what a failed subject wrote to standard error.
    LastWords {
        versions: String,
        words: String,
    },
    EngineWould {
        versions: String,
        would: Text,
    },
    Fix {
        versions: String,
        fix: Text,
        diff: Option<String>,
    },
}

/// What happened to one object.
pub struct Table {
    /// Its name in the human form, which has no headings.
    pub name: String,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
}

/// A column, with its heading.
pub enum Column {
    Numbers(&'static str),
    Words(Text),
}

pub enum Row {
    /// `line` says what the cells do, in a way that needs no headings.
    Entry { cells: Vec<Text>, line: String },
    /// Words for rows that are left out.
    Gap(String),
}
