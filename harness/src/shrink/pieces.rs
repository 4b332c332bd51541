//! Deleting by halves.

use std::ops::Range;

/// The pieces to try deleting from a list: its halves, then its quarters, and so on down to single
/// elements. Each round goes from the end, so a deletion moves no piece that is still to come.
pub(super) struct Pieces {
    width: usize,
    /// Where the next piece of this round ends.
    end: usize,
    /// It stops before a round that would have more pieces than this.
    most: usize,
}

impl Pieces {
    pub(super) fn new(length: usize, most: usize) -> Pieces {
        Pieces { width: length.div_ceil(2), end: length, most }
    }

    /// The next piece of the list, which deletions have left with `length` elements.
    pub(super) fn next(&mut self, length: usize) -> Option<Range<usize>> {
        self.end = self.end.min(length);
        if self.end == 0 {
            (self.width, self.end) = (self.width / 2, length);
        }
        if length == 0 || length.checked_div(self.width)? > self.most {
            return None;
        }
        let piece = self.end.saturating_sub(self.width)..self.end;
        self.end = piece.start;
        Some(piece)
    }
}
