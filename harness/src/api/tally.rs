//! How much was compared.

use super::verb::{Caller, Verb};
use std::collections::BTreeSet;

/// What has been compared.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// The program's calls, without those of its destructors.
    pub calls: u64,
    /// The inspections of the whole state.
    pub inspections: u64,
    /// The calls that have succeeded on a `Runtime`.
    pub(super) succeeded: BTreeSet<Verb>,
    /// The calls that a destructor has made.
    pub(super) asked: BTreeSet<Verb>,
}

impl Tally {
    /// The words of the language that no program has used with success, or no destructor at all.
    pub fn unreached(&self) -> Vec<&'static str> {
        let callers = [(Caller::Program, &self.succeeded), (Caller::Destructor, &self.asked)];
        let is_unreached = |verb: &&Verb| {
            callers.iter().any(|(caller, used)| verb.is_open_to(*caller) && !used.contains(verb))
        };
        let calls = Verb::ALL.iter().filter(|&&verb| verb != Verb::Repeat);
        calls.filter(is_unreached).map(|verb| verb.word()).collect()
    }
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Tally) {
        self.calls += other.calls;
        self.inspections += other.inspections;

        self.succeeded.extend(other.succeeded);
        self.asked.extend(other.asked);
    }
}
