//! Cuts a stretch of a file into records, a buffer at a time.

use super::fields::Fields;
use super::problem::Damage;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

const BUFFER: usize = 1 << 18;
pub const CUT: &str = "the file is cut short";
pub const UNREADABLE: &str = "the file cannot be read";

/// Where a trace's bytes are.
pub enum Source {
    File(Mutex<File>),
    Memory(Vec<u8>),
}

impl Source {
    pub fn read(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        match self {
            Self::File(file) => {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(offset))?;
                file.read_exact(buffer)
            }
            Self::Memory(bytes) => {
                bytes.get(offset as usize..).unwrap_or_default().read_exact(buffer)
            }
        }
    }

    pub fn copy(&self, stretch: Range<u64>, out: &mut impl Write) -> io::Result<()> {
        let mut buffer = vec![0; BUFFER];
        for offset in stretch.clone().step_by(BUFFER) {
            let part = &mut buffer[..(stretch.end - offset).min(BUFFER as u64) as usize];
            self.read(offset, part)?;
            out.write_all(part)?;
        }
        Ok(())
    }
}

pub struct Records<'a> {
    source: &'a Source,
    /// What has not been handed out. It lies within the file, which bounds the buffer.
    left: Range<u64>,
    buffer: Vec<u8>,
    /// The place of `left.start` in the buffer.
    at: usize,
}

impl<'a> Records<'a> {
    pub fn new(source: &'a Source, stretch: Range<u64>) -> Self {
        Self { source, left: stretch, buffer: Vec::new(), at: 0 }
    }

    /// Where the next record starts.
    pub fn offset(&self) -> u64 {
        self.left.start
    }

    /// The next record's kind and fields, or `None` at the end or at a head of 0.
    #[inline]
    pub fn next(&mut self) -> Result<Option<(u8, Fields<'_>)>, Damage> {
        if self.left.is_empty() {
            return Ok(None);
        }
        self.have(4)?;
        let head = Fields(&self.buffer[self.at..]).u32().unwrap_or(0);
        if head == 0 {
            return Ok(None);
        }
        let length = (head >> 8) as usize;
        if length == 0 || !length.is_multiple_of(8) {
            return Err(self.damage("a record has an impossible length"));
        }
        self.have(length)?;
        let fields = Fields(&self.buffer[self.at + 4..self.at + length]);
        self.at += length;
        self.left.start += length as u64;
        Ok(Some((head as u8, fields)))
    }

    /// Whether everything is 0 from `skipped` bytes after the last record on.
    pub fn find_only_zeros_after(mut self, skipped: u64) -> Result<bool, Damage> {
        self.left.start += skipped;
        while !self.left.is_empty() {
            self.refill(1)?;
            if self.buffer.iter().fold(0, |bits, byte| bits | byte) != 0 {
                return Ok(false);
            }
            self.left.start += self.buffer.len() as u64;
        }
        Ok(true)
    }

    #[inline]
    fn have(&mut self, length: usize) -> Result<(), Damage> {
        if self.buffer.len() - self.at < length { self.refill(length) } else { Ok(()) }
    }

    #[cold]
    fn refill(&mut self, at_least: usize) -> Result<(), Damage> {
        let left = self.left.end - self.left.start;
        if left < at_least as u64 {
            return Err(self.damage(CUT));
        }
        self.buffer.resize(left.min(at_least.max(BUFFER) as u64) as usize, 0);
        self.at = 0;
        self.source.read(self.left.start, &mut self.buffer).map_err(|_| {
            self.buffer.clear();
            self.damage(UNREADABLE)
        })
    }

    fn damage(&self, what: &'static str) -> Damage {
        Damage { offset: self.left.start, what }
    }
}
