//! The lines that a process writes, read with a deadline and in bounded memory.

use std::io::{self, ErrorKind, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

const CHUNK_BYTES: usize = 64 << 10;
/// A process that is this far ahead of us has to wait.
const CHUNKS_AHEAD: usize = 256;

/// Why there is no line.
pub(super) enum Silence {
    Timeout,
    /// The line, which starts like this, is longer than any answer can be.
    Endless(String),
    Closed,
}

#[derive(Debug)]
pub(super) struct Lines {
    chunks: Receiver<Vec<u8>>,
    buffer: Vec<u8>,
    /// Where the next line starts in `buffer`.
    start: usize,
}

impl Lines {
    pub(super) fn of(output: impl Read + Send + 'static) -> io::Result<Lines> {
        let (sender, chunks) = sync_channel(CHUNKS_AHEAD);
        thread::Builder::new().spawn(move || forward(output, &sender))?;
        Ok(Lines { chunks, buffer: Vec::new(), start: 0 })
    }

    /// The next line, if it comes within `patience` and has no more than `longest` bytes.
    pub(super) fn next(&mut self, patience: Duration, longest: usize) -> Result<&[u8], Silence> {
        let mut waiting_since = None;
        let mut searched = 0;
        loop {
            let unread = &self.buffer[self.start..];
            let unread = &unread[..unread.len().min(longest)];
            if let Some(offset) = memchr::memchr(b'\n', &unread[searched..]) {
                let line = self.start..self.start + searched + offset;
                self.start = line.end + 1;
                return Ok(&self.buffer[line]);
            }
            searched = unread.len();
            if searched == longest {
                return Err(Silence::Endless(String::from_utf8_lossy(unread).into_owned()));
            }
            let waited = waiting_since.get_or_insert_with(Instant::now).elapsed();
            let chunk = match self.chunks.recv_timeout(patience.saturating_sub(waited)) {
                Ok(chunk) => chunk,
                Err(RecvTimeoutError::Timeout) => return Err(Silence::Timeout),
                Err(RecvTimeoutError::Disconnected) => return Err(Silence::Closed),
            };
            self.buffer.drain(..self.start);
            self.start = 0;
            self.buffer.extend_from_slice(&chunk);
        }
    }
}

fn forward(mut output: impl Read, chunks: &SyncSender<Vec<u8>>) {
    let mut chunk = vec![0; CHUNK_BYTES];
    loop {
        match output.read(&mut chunk) {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Ok(length @ 1..) if chunks.send(chunk[..length].to_vec()).is_ok() => {}
            Ok(_) | Err(_) => return,
        }
    }
}
