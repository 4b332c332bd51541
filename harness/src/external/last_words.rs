//! The end of what a process writes to standard error, in bounded memory.

use crate::program::excerpt;
use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError};

const KEPT_BYTES: usize = 64 << 10;
const SHOWN_LINES: usize = 24;

#[derive(Clone, Debug, Default)]
pub(super) struct LastWords(Arc<Mutex<VecDeque<u8>>>);

impl LastWords {
    /// The last lines or, of a sanitizer's report, the first: it ends with a legend.
    pub(super) fn text(&self) -> String {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let text = String::from_utf8_lossy(kept.make_contiguous());
        let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
        let report =
            lines.iter().position(|line| line.contains("ERROR: ") && line.contains("Sanitizer"));
        let start = report.unwrap_or(lines.len().saturating_sub(SHOWN_LINES));
        let shown = lines[start..].iter().take(SHOWN_LINES).map(|line| end_of(line));
        shown.collect::<Vec<_>>().join("\n")
    }
}

/// A long line's start, or its end if it is a flood that has no line breaks.
fn end_of(line: &str) -> String {
    const WIDTH: usize = 240;
    if line.len() < KEPT_BYTES / 16 {
        return excerpt(line, WIDTH);
    }
    format!("...{}", excerpt(&line[line.ceil_char_boundary(line.len() - WIDTH)..], WIDTH))
}

impl Write for LastWords {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        kept.extend(bytes);
        let excess = kept.len().saturating_sub(KEPT_BYTES);
        kept.drain(..excess);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
