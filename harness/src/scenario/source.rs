//! The text of a scenario file.

use super::words;
use std::ops::Range;

/// A decoded file, with access to its lines by number.
#[derive(Clone, Debug)]
pub struct Source {
    /// Every line ends in `\n` alone.
    text: String,
    starts: Vec<usize>,
    /// Whether some bytes could not be decoded, as in a comment in a legacy encoding.
    is_lossy: bool,
    is_plain: bool,
}

impl Source {
    /// Decodes UTF-8, or UTF-16 with its byte-order mark. Other bytes become U+FFFD, which the
    /// parser accepts in comments only.
    pub fn decode(bytes: &[u8]) -> Source {
        let (text, _, is_lossy) = encoding_rs::UTF_8.decode(bytes);
        let mut text = text.into_owned();
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        if !text.ends_with('\n') {
            text.push('\n');
        }
        let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        // Without an early exit, this is done many bytes at a time.
        let is_plain =
            text.bytes().fold(true, |all, it| all & matches!(it, b'\n' | b'\t' | b' '..=b'~'));
        Source { starts: std::iter::once(0).chain(ends).collect(), text, is_lossy, is_plain }
    }

    /// The whole text, with a line feed after each line.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether `text`, made from this file's lines, can go back into the file with no byte lost. If
    /// the file's encoding is not known, that holds only for ASCII.
    pub fn can_write_back(&self, text: &str) -> bool {
        !self.is_lossy || text.is_ascii()
    }

    /// Line `number`, counted from 1, without its line break. Empty if there is no such line.
    pub fn line(&self, number: u32) -> &str {
        match self.starts.get((number as usize).saturating_sub(1)..=number as usize) {
            Some(&[start, end]) => &self.text[start..end - 1],
            _ => "",
        }
    }

    /// The bytes of line `number` that hold its statement, without spaces or a comment.
    pub fn statement_span(&self, number: u32) -> Range<usize> {
        let code = words::code(self.line(number)).trim_end_matches(words::is_space);
        code.len() - code.trim_start_matches(words::is_space).len()..code.len()
    }

    /// Whether it is all printable ASCII, tabs and line feeds.
    pub(super) fn is_plain(&self) -> bool {
        self.is_plain
    }

    pub(super) fn lines(&self) -> impl Iterator<Item = (u32, &str)> {
        (1..).zip(self.starts.windows(2).map(|ends| &self.text[ends[0]..ends[1] - 1]))
    }
}
