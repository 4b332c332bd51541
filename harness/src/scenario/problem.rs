//! What is wrong with a line, and what to write instead.

use super::words::Word;
use crate::program::{excerpt, near};
use std::ops::Range;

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
    pub(super) fn unknown(what: &str, word: &Word, known: &[&str]) -> Problem {
        let problem = Problem::new(&word.span, format!("unknown {what} {}", quoted(word)));
        match near(&word.text, known.iter().copied()).first() {
            Some(nearest) => problem.help(format!("did you mean `{nearest}`?")),
            None => problem.help(format!("write one of: {}", known.join(", "))),
        }
    }
}

pub(super) fn quoted(word: &Word) -> String {
    format!("`{}`", excerpt(&word.text, 40))
}
