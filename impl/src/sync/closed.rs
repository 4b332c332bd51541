//! Releasing what the lanes of a dropped pool are given, in bounded stack space.

use super::Retained;
use super::drain::release_all;
use super::primitives::{MAX_NESTING, Mutex, ThreadKey, lock, this_thread};
use std::collections::VecDeque;
use std::iter;

/// What is left of a dropped pool. Its lanes share it, for a chain may pass through many of them.
pub(super) struct Closed<T>(Mutex<Vec<Releases<T>>>);

/// The releases that one thread has in progress, each inside a destructor run by the one before.
struct Releases<T> {
    thread: ThreadKey,
    depth: usize,
    /// Left for the innermost release, oldest first.
    waiting: VecDeque<Retained<T>>,
}

impl<T> Closed<T> {
    pub(super) fn new() -> Closed<T> {
        Closed(Mutex::new(Vec::new()))
    }

    /// `thread.close`, `thread.chain`: releases `entry` at once or, if that would nest too deeply,
    /// leaves it to the innermost release that this thread has in progress.
    pub(super) fn release(&self, entry: Retained<T>) {
        let thread = this_thread();
        if let Some(entry) = self.begin(thread, entry) {
            let _ = release_all(iter::once(entry).chain(iter::from_fn(|| self.next(thread))));
        }
    }

    /// Gives `entry` back if it is to be released now.
    fn begin(&self, thread: ThreadKey, entry: Retained<T>) -> Option<Retained<T>> {
        let mut threads = lock(&self.0);
        match threads.iter_mut().find(|releases| releases.thread == thread) {
            Some(releases) if releases.depth == MAX_NESTING => {
                releases.waiting.push_back(entry);
                return None;
            }
            Some(releases) => releases.depth += 1,
            None => threads.push(Releases { thread, depth: 1, waiting: VecDeque::new() }),
        }
        Some(entry)
    }

    /// The next entry that waits. If there is none, the innermost release ends.
    fn next(&self, thread: ThreadKey) -> Option<Retained<T>> {
        let mut threads = lock(&self.0);
        let releases = threads.iter_mut().find(|releases| releases.thread == thread)?;
        let next = releases.waiting.pop_front();
        if next.is_none() {
            releases.depth -= 1;
            threads.retain(|releases| releases.depth > 0);
        }
        next
    }
}
