//! What is under way at each point of an operation: which lines, within which activities.

use crate::cause::lines::CallbackLines;
use poolproof_harness::program::{Activity, Callback, Event, Id, Line, Model, Nesting, Op};

/// A statement that is being carried out.
#[derive(Clone, Copy)]
pub(crate) struct Statement {
    pub(crate) op: Op,
    pub(crate) line: u32,
    /// The callback that it is a line of, unless it is the top-level operation.
    pub(crate) callback: Option<Callback>,
    /// The object whose callback that is.
    pub(crate) owner: Option<Id>,
}

/// The operation, or one activity within it.
#[derive(Clone, Copy)]
pub(crate) struct Scope {
    /// `None` for the top-level operation.
    pub(crate) activity: Option<Activity>,
    /// The innermost statement.
    pub(crate) statement: Statement,
    /// See [`CallStack::culprit`].
    culprit: Option<u32>,
    /// Whether a callback's line is acting, and not a drain or a destruction that it set off.
    by_callback: bool,
    in_drain: bool,
}

impl Scope {
    fn outermost(op: Op, line: u32) -> Scope {
        let statement = Statement { op, line, callback: None, owner: None };
        Scope { activity: None, statement, culprit: None, by_callback: false, in_drain: false }
    }

    /// The statement, if what happens at this scope is its own doing.
    pub(crate) fn own_op(&self) -> Option<Op> {
        matches!(self.activity, None | Some(Activity::Callback(_))).then_some(self.statement.op)
    }
}

/// The scopes that have begun and not ended, the outermost first.
pub(crate) struct CallStack(Nesting<Scope>);

impl CallStack {
    /// Before the first event of `op`.
    pub(crate) fn new(op: Op, line: u32) -> CallStack {
        CallStack(Nesting::new(Scope::outermost(op, line)))
    }

    /// The same, without allocating.
    pub(crate) fn restart(&mut self, op: Op, line: u32) {
        self.0.restart(Scope::outermost(op, line));
    }

    /// Takes in the next event.
    #[inline(always)]
    pub(crate) fn read(&mut self, event: Event, model: &Model, lines: &CallbackLines) {
        match event {
            Event::Began(activity) => {
                let scope = self.0.read(event);
                scope.activity = Some(activity);
                scope.in_drain |= matches!(activity, Activity::Drain(_));
                scope.by_callback &=
                    !matches!(activity, Activity::Drain(_) | Activity::Destruction(_));
            }
            Event::Ended(_) => _ = self.0.read(event),
            Event::Line(owner, index) => {
                let outer_culprit = self.scopes().iter().nth_back(1).and_then(|it| it.culprit);
                let scope = self.0.read(event);
                let (callback, statement) = model.object(owner).lines[index];
                let line = lines.line(owner, index);
                let only_counts =
                    callback == Callback::Destroy && matches!(statement, Line::Call(..));
                scope.statement = Statement {
                    op: statement.op(),
                    line,
                    callback: Some(callback),
                    owner: Some(owner),
                };
                scope.culprit = if only_counts { outer_culprit } else { Some(line) };
                scope.by_callback = true;
            }
            _ => {}
        }
    }

    pub(crate) fn scopes(&self) -> &[Scope] {
        self.0.open()
    }

    pub(crate) fn innermost(&self) -> &Scope {
        self.0.innermost()
    }

    /// Whether a drain is running, however far out.
    pub(crate) fn in_drain(&self) -> bool {
        self.innermost().in_drain
    }

    /// The callback that is acting, its object, and its line.
    pub(crate) fn acting_callback(&self) -> Option<(Callback, Id, u32)> {
        let Statement { callback, owner, line, .. } = self.statement();
        Some((callback?, owner?, line)).filter(|_| self.innermost().by_callback)
    }

    pub(crate) fn statement(&self) -> Statement {
        self.innermost().statement
    }

    /// The innermost callback line, if one is running.
    pub(crate) fn callback_line(&self) -> Option<u32> {
        self.statement().callback.map(|_| self.statement().line)
    }

    /// The callback line to blame for a death. `~Owner() { _texture->release(); }` has to release, so
    /// such a line passes the blame to whatever destroyed the owner.
    pub(crate) fn culprit(&self) -> Option<u32> {
        self.innermost().culprit
    }
}
