//! What caused each event, read from the model's journal.

use poolproof_model::{Activity, Event, Id, Model};

/// Who is acting when an event happens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The operation itself.
    Operation,
    /// The drain of the pool at this depth.
    Drain(u32),
    /// This dying object, which lets go of what it holds.
    Destruction(Id),
    /// The line with this index among this object's lines.
    Line(Id, usize),
}

/// The activities that have begun and not ended.
#[derive(Default)]
pub struct Causes {
    open: Vec<Cause>,
    drains: usize,
}

impl Causes {
    /// Takes in the journal's next event, and returns its cause.
    pub fn read(&mut self, event: Event) -> Cause {
        if let Event::Began(activity) = event {
            self.drains += usize::from(matches!(activity, Activity::Drain(_)));
            self.open.push(match activity {
                Activity::Drain(pool) => Cause::Drain(pool),
                Activity::Destruction(id) => Cause::Destruction(id),
                Activity::Callback(owner) => Cause::Line(owner, 0),
                Activity::Enter(_)
                | Activity::Exit(_)
                | Activity::Cleanup(_)
                | Activity::Turn(_)
                | Activity::Switch
                | Activity::Quit
                | Activity::Keys(_) => self.current(),
            });
        } else if let Event::Ended(activity) = event {
            self.drains -= usize::from(matches!(activity, Activity::Drain(_)));
            self.open.pop();
        } else if let (Event::Line(owner, index), Some(line)) = (event, self.open.last_mut()) {
            *line = Cause::Line(owner, index);
        }
        self.current()
    }

    /// The cause of the latest event.
    pub fn current(&self) -> Cause {
        self.open.last().copied().unwrap_or(Cause::Operation)
    }

    /// Whether a drain is running, however far out.
    pub fn in_drain(&self) -> bool {
        self.drains > 0
    }
}

/// Whether the latest operation was refused: a fault is the first thing in its journal.
pub fn was_refused(model: &Model) -> bool {
    matches!(model.events().first(), Some(Event::Fault(_)))
}
