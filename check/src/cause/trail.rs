//! What is under way at each point of an operation: which lines, within which activities.

use crate::warnings::lines::CallbackLines;
use poolproof_harness::program::{Activity, Callback, Event, Id, Line, Model, Op};

/// A statement that is being carried out.
#[derive(Clone, Copy)]
pub(crate) struct Deed {
    pub(crate) op: Op,
    pub(crate) line: u32,
    /// The callback that it is a line of, unless it is the top-level operation.
    pub(crate) callback: Option<Callback>,
    /// The object whose callback that is.
    pub(crate) owner: Option<Id>,
}

#[derive(Clone, Copy)]
pub(crate) struct Stage {
    /// `None` for the top-level operation.
    pub(crate) activity: Option<Activity>,
    /// The innermost statement.
    pub(crate) deed: Deed,
    /// See [`Trail::culprit`].
    culprit: Option<u32>,
}

impl Stage {
    /// The statement, if what happens at this stage is its own doing.
    pub(crate) fn own_deed(&self) -> Option<Op> {
        matches!(self.activity, None | Some(Activity::Callback(_))).then_some(self.deed.op)
    }
}

/// The stages that have begun and not ended, the outermost first.
#[derive(Default)]
pub(crate) struct Trail(Vec<Stage>);

impl Trail {
    /// Call this before reading an operation's journal.
    pub(crate) fn start(&mut self, op: Op, line: u32) {
        let deed = Deed { op, line, callback: None, owner: None };
        self.0.clear();
        self.0.push(Stage { activity: None, deed, culprit: None });
    }

    /// Takes in the journal's next event.
    pub(crate) fn read(&mut self, event: Event, model: &Model, lines: &CallbackLines) {
        if let Event::Began(activity) = event {
            self.0.push(Stage { activity: Some(activity), ..*self.innermost() });
        } else if let Event::Ended(_) = event {
            self.0.pop();
        } else if let Event::Line(owner, index) = event
            && let [.., outer, stage] = &mut self.0[..]
        {
            let (callback, statement) = model.object(owner).lines[index];
            let line = lines.line(owner, index);
            let is_plain = callback == Callback::Destroy && matches!(statement, Line::Call(..));
            stage.deed =
                Deed { op: statement.op(), line, callback: Some(callback), owner: Some(owner) };
            stage.culprit = if is_plain { outer.culprit } else { Some(line) };
        }
    }

    pub(crate) fn stages(&self) -> &[Stage] {
        &self.0
    }

    pub(crate) fn innermost(&self) -> &Stage {
        self.0.last().expect("the operation's own stage never ends")
    }

    pub(crate) fn deed(&self) -> Deed {
        self.innermost().deed
    }

    /// The innermost callback line, if one is running.
    pub(crate) fn callback_line(&self) -> Option<u32> {
        self.deed().callback.map(|_| self.deed().line)
    }

    /// The callback line that answers for a death. A destructor that only counts references does
    /// what it must, so the blame passes to whatever set it off.
    pub(crate) fn culprit(&self) -> Option<u32> {
        self.innermost().culprit
    }
}
