//! Holds the engine's counts against the rules, and tells a departure from a gap in the recording.
//!
//! Both show as a count that is not the expected one. It is the engine's doing if every call of one
//! kind changes the count by the same wrong amount. Otherwise some calls went unrecorded.

use crate::format::{ClassId, Event, StackId};
use crate::report::Call;

/// Something that the engine did against the rules.
#[derive(Clone, Debug)]
pub struct Departure {
    pub rule: &'static str,
    pub class: ClassId,
    pub stack: StackId,
    pub message: String,
}

const CALLS: [(Call, &str, &str); 4] = [
    (Call::New, "count.new", "new"),
    (Call::Retain, "count.retain", "retain"),
    (Call::Release, "count.release", "release"),
    (Call::Autorelease, "pool.autorelease", "autorelease"),
];

/// What each kind of call did to the count, as the next event on the object showed.
#[derive(Default)]
pub struct Counts {
    effects: [Effect; CALLS.len()],
}

#[derive(Default)]
struct Effect {
    right: u64,
    wrong: u64,
    /// The first error, and the event that showed it.
    first: Option<(i64, Event)>,
    errors_differ: bool,
}

impl Counts {
    pub(super) fn check(&mut self, after: Call, expected: u32, event: &Event) {
        let after = if after == Call::Drain { Call::Release } else { after };
        let Some(kind) = CALLS.iter().position(|&(call, ..)| call == after) else { return };
        let effect = &mut self.effects[kind];
        let error = i64::from(event.count) - i64::from(expected);
        if error == 0 {
            effect.right += 1;
        } else {
            effect.wrong += 1;
            effect.errors_differ |= effect.first.get_or_insert((error, *event)).0 != error;
        }
    }

    pub(super) fn departures(&self) -> Vec<Departure> {
        let [_, retain, release, _] = &self.effects;
        // With no retain or no release at all, it is those that are missing.
        if [retain, release].iter().any(|effect| effect.right + effect.wrong == 0) {
            return Vec::new();
        }
        let departure = |(effect, (_, rule, name)): (&Effect, (Call, &'static str, &str))| {
            let (error, event) = effect.first?;
            let message = format!(
                "each of {} calls of `{name}` left a count that was off by {error:+}",
                effect.wrong
            );
            let is_systematic = effect.right == 0 && effect.wrong > 1 && !effect.errors_differ;
            is_systematic.then_some(Departure {
                rule,
                class: event.class,
                stack: event.stack,
                message,
            })
        };
        self.effects.iter().zip(CALLS).filter_map(departure).collect()
    }
}
