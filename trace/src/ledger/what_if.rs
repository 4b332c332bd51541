//! Replays the recorded counts as they would be if some lines kept no reference.

use crate::format::{Event, Kind, StackId, Trace};
use rustc_hash::{FxHashMap, FxHashSet};

/// What a change would do to the objects that its line takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// No recorded call follows a death. `death` is where the first object would die, if any would.
    Sound {
        death: Option<StackId>,
    },
    UsedAfterDeath {
        death: StackId,
        call: StackId,
    },
}

/// How one object differs under one change.
#[derive(Default)]
struct Difference {
    /// The references that it lacks.
    fewer: u32,
    /// Its recorded count.
    count: u32,
    death: Option<StackId>,
}

/// Each change is the stacks of one line. A `retain` there is left out, and a `new` is autoreleased.
pub fn replay_without(trace: &Trace, changes: &[FxHashSet<StackId>]) -> Vec<Outcome> {
    let mut replay = Replay {
        changes: changes
            .iter()
            .enumerate()
            .flat_map(|(at, it)| it.iter().map(move |&stack| (stack, at)))
            .collect(),
        outcomes: vec![Outcome::Sound { death: None }; changes.len()],
        objects: FxHashMap::default(),
        pool: Vec::new(),
    };
    if !replay.changes.is_empty() {
        trace.events().for_each(|event| replay.take(&event));
    }
    replay.outcomes
}

struct Replay {
    changes: FxHashMap<StackId, usize>,
    outcomes: Vec<Outcome>,
    /// By address, and then by change.
    objects: FxHashMap<u64, FxHashMap<usize, Difference>>,
    /// The autoreleases that the changes add.
    pool: Vec<(u64, usize)>,
}

impl Replay {
    fn take(&mut self, event: &Event) {
        let change = self.changes.get(&event.stack).copied();
        match event.kind {
            Kind::Made | Kind::Destroyed => {
                self.objects.remove(&event.address);
                if let Some(change) = change.filter(|_| event.kind == Kind::Made) {
                    let difference = Difference { count: 1, ..Difference::default() };
                    self.objects.entry(event.address).or_default().insert(change, difference);
                    self.pool.push((event.address, change));
                }
            }
            Kind::Retain | Kind::Release | Kind::Autorelease => {
                if let Some(change) = change.filter(|_| event.kind == Kind::Retain) {
                    self.objects
                        .entry(event.address)
                        .or_default()
                        .entry(change)
                        .or_default()
                        .fewer += 1;
                }
                for (&change, object) in self.objects.get_mut(&event.address).into_iter().flatten()
                {
                    if let (Some(death), Outcome::Sound { .. }) =
                        (object.death, self.outcomes[change])
                    {
                        self.outcomes[change] =
                            Outcome::UsedAfterDeath { death, call: event.stack };
                    }
                    object.count = match event.kind {
                        Kind::Retain => event.count.saturating_add(1),
                        Kind::Release => event.count.saturating_sub(1),
                        _ => event.count,
                    };
                    object.check(event.stack, &mut self.outcomes[change]);
                }
            }
            Kind::DrainEnded => {
                for (address, change) in self.pool.drain(..) {
                    if let Some(object) =
                        self.objects.get_mut(&address).and_then(|it| it.get_mut(&change))
                    {
                        object.fewer = 1;
                        object.check(event.stack, &mut self.outcomes[change]);
                    }
                }
            }
            _ => {}
        }
    }
}

impl Difference {
    fn check(&mut self, stack: StackId, outcome: &mut Outcome) {
        if self.count <= self.fewer {
            self.death.get_or_insert(stack);
            if let Outcome::Sound { death } = outcome {
                death.get_or_insert(stack);
            }
        }
    }
}
