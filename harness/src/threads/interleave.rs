//! Holds one program against the oracle, in every interleaving.

use super::execute::{Execution, execute};
use super::outcome::Outcome;
use super::pool::Pool;
use super::program::Program;
use super::verdict::{Verdict, judge, unordered};
use crate::subject::panic_message;
use std::any::Any;
use std::collections::BTreeSet;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex};

#[derive(Default)]
pub(super) struct Found {
    pub outcomes: BTreeSet<Outcome>,
    pub executions: u64,
    /// The first object whose destructor raced with a write, and the outcome of that execution.
    unordered: Option<(usize, Outcome)>,
}

pub(super) fn interleave<P: Pool>(
    program: &Program,
    allowed: &BTreeSet<Outcome>,
) -> Result<Found, Verdict> {
    let (threads, program, allowed) = (program.threads.len(), program.clone(), allowed.clone());
    let found = explore(move |found| {
        let Execution { outcome, unordered } = execute::<P>(&program, found.unordered.is_none());
        if let Some(verdict) = judge(&outcome, &allowed) {
            // Unwinding is the only way out of loom's loop.
            resume_unwind(Box::new(verdict));
        }
        if let Some(object) = unordered {
            found.unordered = Some((object, outcome.clone()));
        }
        found.outcomes.insert(outcome);
    })?;
    let Some((object, outcome)) = &found.unordered else { return Ok(found) };
    Err(unordered(*object, outcome, found.executions > idle(threads)?.executions))
}

/// What loom makes of threads that share nothing.
fn idle(threads: usize) -> Result<Found, Verdict> {
    explore(move |_| {
        let others: Vec<_> = (1..threads).map(|_| loom::thread::spawn(|| ())).collect();
        others.into_iter().for_each(|other| _ = other.join());
    })
}

/// Runs `once` in every interleaving. No `LOOM_*` variable can cut the search short.
fn explore(once: impl Fn(&mut Found) + Send + Sync + 'static) -> Result<Found, Verdict> {
    let mut loom = loom::model::Builder::new();
    (loom.preemption_bound, loom.max_permutations) = (None, None);
    (loom.max_duration, loom.checkpoint_file) = (None, None);
    let found = Arc::new(Mutex::new(Found::default()));
    let record = Arc::clone(&found);
    let counted = move || {
        let mut found = record.lock().expect("a panic ends the search");
        once(&mut found);
        found.executions += 1;
    };
    catch_unwind(AssertUnwindSafe(|| loom.check(counted))).map_err(verdict_of)?;
    Ok(mem::take(&mut found.lock().expect("a panic ends the search")))
}

fn verdict_of(panic: Box<dyn Any + Send>) -> Verdict {
    panic.downcast().map(|verdict| *verdict).unwrap_or_else(|panic| {
        let message = panic_message(&*panic);
        let summary = "the pool panicked, or loom stopped it".into();
        Verdict { rule: None, summary, evidence: format!("{message}\n") }
    })
}
