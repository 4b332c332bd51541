//! Taking names and numbers from the words of one line.

use super::bindings::Bindings;
use super::problem::{Problem, quoted};
use super::words::{Word, is_name_char};
use crate::program::{Id, Keyword, same_keyword};
use std::iter::Peekable;
use std::num::NonZeroU32;
use std::ops::Range;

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
    /// `first` is none of `known`, unless it is the half of one.
    pub(super) fn unknown_keyword(&mut self, what: &str, first: &Word, known: &[&str]) -> Problem {
        let problem = Problem::unknown(what, first, known);
        let two_words = self.words.next().map(|second| format!("{}{}", first.text, second.text));
        match two_words.and_then(|joined| known.iter().find(|known| same_keyword(&joined, known))) {
            Some(keyword) => problem.help(format!("did you mean `{keyword}`?")),
            None => problem,
        }
    }

    pub(super) fn live_count(&mut self) -> Result<NonZeroU32, Problem> {
        let count = self.number(1, u32::MAX.into())?;
        Ok(NonZeroU32::new(count as u32).unwrap_or(NonZeroU32::MIN))
    }

    pub(super) fn number(&mut self, least: u64, most: u64) -> Result<u64, Problem> {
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

    pub(super) fn bound_name(&mut self) -> Result<Id, Problem> {
        let name = self.word("a name").and_then(valid_name)?;
        self.bindings.look_up(&name)
    }

    pub(super) fn form(&mut self, form: &'static str) -> &mut Self {
        self.form = form;
        self
    }

    #[inline]
    pub(super) fn word(&mut self, wanted: &str) -> Result<Word<'a>, Problem> {
        self.words.next().ok_or_else(|| Problem::new(&self.span, format!("{wanted} is missing")))
    }

    pub(super) fn misplaced(&self, word: &Word, wanted: &str) -> Problem {
        Problem::new(&word.span, format!("expected {wanted}, found {}", quoted(word)))
    }
}

#[inline]
pub(super) fn valid_name(word: Word) -> Result<Word, Problem> {
    match word.text.chars().find(|&c| !is_name_char(c)) {
        Some(odd) => Err(invalid_name(&word, odd)),
        None => Ok(word),
    }
}

fn invalid_name(word: &Word, odd: char) -> Problem {
    let message = format!("a name cannot contain `{odd}` (U+{:04X})", u32::from(odd));
    let help = match odd {
        ';' => "write one statement a line, with no `;`",
        _ => "a name is made of letters, digits and `_`",
    };
    Problem::new(&word.span, message).help(help)
}
