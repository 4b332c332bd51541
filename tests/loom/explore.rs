//! Running a program in every interleaving, and watching its destructors.

use crate::checked::checked;
use crate::primitives::failed;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::Debug;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

/// What loom found.
pub struct Exploration<O> {
    pub outcomes: BTreeSet<O>,
    pub executions: usize,
}

impl<O> Exploration<O> {
    #[track_caller]
    pub fn assert_executions(&self, expected: usize) {
        assert_eq!(self.executions, expected, "executions");
        let what = format!("loom, {}", std::thread::current().name().unwrap_or("one race"));
        checked(&[(self.executions as u64, "interleavings")], &what);
    }
}

/// Runs `program` in every interleaving. No `LOOM_*` variable can cut the search short.
pub fn explore<O: Ord + Send + 'static>(
    program: impl Fn() -> O + Send + Sync + 'static,
) -> Exploration<O> {
    let found = Arc::new(Mutex::new(Exploration { outcomes: BTreeSet::new(), executions: 0 }));
    let mut loom = loom::model::Builder::new();
    (loom.preemption_bound, loom.max_permutations, loom.max_duration) = (None, None, None);
    let record = Arc::clone(&found);
    loom.check(move || {
        let outcome = program();
        let mut found = record.lock().unwrap();
        found.outcomes.insert(outcome);
        found.executions += 1;
    });
    Arc::into_inner(found).unwrap().into_inner().unwrap()
}

/// Asserts that `program` has exactly these outcomes. One too many is a bug in the code; one too
/// few means that the race which the test is about never happened.
#[track_caller]
pub fn assert_outcomes<O: Ord + Debug + Send + 'static, const N: usize>(
    expected: [O; N],
    program: impl Fn() -> O + Send + Sync + 'static,
) -> Exploration<O> {
    let found = explore(program);
    assert_eq!(found.outcomes, BTreeSet::from(expected));
    found
}

/// Runs `left` on this thread and `right` on another, both on `state`, and waits for both.
pub fn race<S: 'static, L, R: 'static>(
    state: &Rc<S>,
    left: impl FnOnce(&S) -> L,
    right: impl FnOnce(&S) -> R + 'static,
) -> (L, R) {
    let theirs = Rc::clone(state);
    let other = loom::thread::spawn(move || right(&theirs));
    (left(state), other.join().unwrap())
}

/// What has happened so far, in order. Loom cannot see it, so it orders nothing.
#[derive(Clone, Default)]
pub struct Log(Rc<RefCell<Vec<&'static str>>>);

impl Log {
    pub fn note(&self, event: &'static str) {
        self.0.borrow_mut().push(event);
    }

    /// A payload that notes `name` when it is destroyed.
    pub fn probe(&self, name: &'static str) -> Probe {
        self.probe_then(name, || {})
    }

    pub fn probe_then(&self, name: &'static str, action: impl FnOnce() + 'static) -> Probe {
        let log = self.clone();
        Probe::new(move || {
            log.note(name);
            action();
        })
    }

    /// The events, separated by spaces.
    pub fn read(&self) -> &'static str {
        // Leaked, a few bytes an execution, so that expected outcomes can be literals.
        self.0.borrow().join(" ").leak()
    }
}

/// A payload whose destructor is a closure.
pub struct Probe(Option<Box<dyn FnOnce()>>);

impl Probe {
    pub fn new(destructor: impl FnOnce() + 'static) -> Probe {
        Probe(Some(Box::new(destructor)))
    }
}

impl Drop for Probe {
    fn drop(&mut self) {
        if let Some(destructor) = self.0.take().filter(|_| !failed()) {
            destructor();
        }
    }
}
