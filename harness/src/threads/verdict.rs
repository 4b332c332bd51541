//! Names the rule that an execution breaks.

use super::outcome::{Outcome, Seen};
use super::program::{Call, OBJECTS, name};
use std::collections::BTreeSet;
use std::iter::zip;

/// What is wrong, and the evidence.
pub(super) struct Verdict {
    pub rule: Option<&'static str>,
    pub summary: String,
    pub evidence: String,
}

pub(super) const UNSEEN: &str = "loom explored no interleaving that made a difference. The pool \
    must use loom's Arc, Mutex and atomics, for loom cannot see those of std";

/// The destructor of `object` was not ordered after a write. Unless loom `saw_conflict` between the
/// threads, it cannot have seen the count that they share.
pub(super) fn unordered(object: usize, outcome: &Outcome, saw_conflict: bool) -> Verdict {
    let evidence = format!("what each thread saw:\n{outcome}");
    if !saw_conflict {
        return Verdict { rule: None, summary: UNSEEN.into(), evidence };
    }
    let summary = format!(
        "{}'s destructor may miss a write that another thread made before its release. The count \
         lacks Release or Acquire, or is in a type of std's, which loom cannot see",
        name(object)
    );
    Verdict { rule: Some("thread.visible"), summary, evidence }
}

pub(super) fn judge(outcome: &Outcome, allowed: &BTreeSet<Outcome>) -> Option<Verdict> {
    if allowed.contains(outcome) {
        return None;
    }
    let (rule, summary) = rule_broken(outcome, allowed);
    let mut evidence = format!("what each thread saw, which the model forbids:\n{outcome}");
    if let Some(nearest) = allowed.iter().max_by_key(|other| agreement(outcome, other)) {
        evidence += &format!("\nthe nearest outcome of {} allowed:\n{nearest}", allowed.len());
    }
    Some(Verdict { rule: Some(rule), summary, evidence })
}

/// The most specific rule that fits. Every forbidden outcome breaks `thread.steps`.
fn rule_broken(outcome: &Outcome, allowed: &BTreeSet<Outcome>) -> (&'static str, String) {
    let never = |surplus| {
        allowed.iter().all(|other| undrained(other).is_some_and(|theirs| theirs != surplus))
    };
    if undrained(outcome).is_some_and(never) {
        return ("thread.entry", "an entry was released by no drain, or by two".into());
    }
    let survives = |x: &usize| !dies(outcome, *x) && allowed.iter().all(|other| dies(other, *x));
    match (0..OBJECTS).find(survives) {
        Some(x) => ("thread.once", format!("{} was never destroyed", name(x))),
        None => ("thread.steps", "no order of the atomic steps gives this outcome".into()),
    }
}

/// How many more entries the shared pool accepted than its drains counted, unless a fault hid that.
fn undrained(outcome: &Outcome) -> Option<i128> {
    let change = |seen| match seen {
        Seen::Answer(Call::Autorelease(..), Ok(_)) => Some(1),
        Seen::Answer(Call::Drain, answer) => answer.ok().map(|entries| -(entries as i128)),
        Seen::Answer(..) | Seen::Destructor(..) => Some(0),
    };
    outcome.events().map(change).sum()
}

fn dies(outcome: &Outcome, object: usize) -> bool {
    outcome.events().any(|seen| matches!(seen, Seen::Destructor(x, _) if x == object))
}

/// How many events two outcomes share before each thread's first difference.
fn agreement(one: &Outcome, other: &Outcome) -> usize {
    let shared = |(one, other)| zip(one, other).take_while(|(one, other)| one == other).count();
    zip(&one.seen, &other.seen).map(shared).sum()
}
