//! Edits that reword or remove a call.

use super::{Grammar, Kind};
use crate::repair::edit::Code;
use crate::repair::layout::{Row, call};
use poolproof_harness::program::{
    Callback, Keyword, Member, Op, Rule, Service, Verb, with_cleanup,
};
use poolproof_harness::scenario::Value;
use std::cmp::Reverse;

impl<'a> Grammar<'a> {
    pub(super) fn changed_calls(&mut self) {
        match self.scope.focus.rule {
            _ if self.dies_too_soon() => self.giving_up_less(),
            Rule::LeakUnreleased => self.create_for_new(),
            Rule::PoolLost => self.bypassing_the_pool(),
            Rule::LeakCycle => self.raw_pointers(),
            Rule::RegisterTwice => self.registering_once(),
            Rule::SceneState => self.other_scene_call(),
            _ => {}
        }
        self.cleanups();
    }

    /// The line that is removed may be the one that was meant, so any other edit comes first.
    pub(super) fn doubtful_removals(&mut self) {
        let scope = self.scope;
        if self.dies_too_soon() {
            for row in self.givers().into_iter().filter(|row| row.runs_at(Callback::Destroy)) {
                self.offer(Kind::Call, [row.removed()]);
            }
        }
        let Some(blamed) = scope.blamed else { return };
        if matches!(blamed.code(), Some(Code::Let(_, Value::Null))) && blamed.parent.is_some() {
            self.offer(Kind::Call, [blamed.removed()]);
        }
        // An action or an update never runs on a node that nothing puts into a scene.
        let is_paused = |row: &Row| {
            let node = row.op().and_then(|op| op.operands().next());
            row.is(&[Keyword::RunAction, Keyword::Schedule])
                && node.is_some_and(|node| scope.focus.names.contains(&node))
        };
        if scope.focus.rule == Rule::LeakService
            && is_paused(&blamed)
            && scope.handovers().is_empty()
        {
            let rows = scope.mentions.iter().filter(|row| is_paused(row));
            self.offer(Kind::Call, [rows.flat_map(|row| row.removed()).collect()]);
        }
    }

    /// The lines that give up the object, and the blamed line if it gives up what held the object.
    pub(super) fn givers(&self) -> Vec<Row<'a>> {
        let blamed = self.scope.blamed.filter(|row| row.gives_up());
        self.scope.likeliest(self.scope.lines(Row::gives_up).into_iter().chain(blamed))
    }

    fn giving_up_less(&mut self) {
        // Unless a field or a service has the object, a destructor's release makes it a member.
        let is_managed = |row: &Row| matches!(row.op(), Some(Op::Member(_) | Op::Service(_)));
        let is_managed = self.scope.mentions.iter().any(is_managed);
        for row in self.givers() {
            if let Some(Op::Delete(name)) = row.op() {
                self.offer(Kind::Call, [row.reworded(Op::Call(Verb::Release, name))]);
            }
            let is_twin = |it: &Row| {
                it.line != row.line && (it.function, it.op()) == (row.function, row.op())
            };
            if is_managed
                || !row.runs_at(Callback::Destroy)
                || self.scope.mentions.iter().any(is_twin)
            {
                self.offer(Kind::Call, [row.removed()]);
            }
        }
    }

    fn create_for_new(&mut self) {
        if let Some(made) = self.scope.made.filter(|&row| self.scope.is_done_with(row))
            && let Some(Op::Call(Verb::New, name)) = made.op()
        {
            self.offer(Kind::Call, [made.reworded(Op::Call(Verb::Create, name))]);
        }
    }

    fn bypassing_the_pool(&mut self) {
        let scope = self.scope;
        let pooling = scope.lines(|row| row.is(&[Keyword::Create, Keyword::Autorelease]));
        for row in scope.likeliest(pooling.into_iter().filter(|row| row.callback.is_some())) {
            let Some(Op::Call(verb, name)) = row.op() else { continue };
            if verb == Verb::Autorelease {
                self.offer(Kind::Call, [row.reworded(Op::Call(Verb::Release, name))]);
                self.offer(Kind::Call, [row.removed()]);
            } else if let Some(last) =
                scope.mentions.last().filter(|it| it.function == row.function)
            {
                let release = last.after().add(&[call(Verb::Release, name)]);
                self.offer(Kind::Call, [row.reworded(Op::Call(Verb::New, name)), release]);
            }
        }
    }

    /// One link of a cycle holds no reference.
    fn raw_pointers(&mut self) {
        let scope = self.scope;
        let mut fields = scope.likeliest(scope.lines(|row| row.is(&[Keyword::Set])));
        // A pointer to an older object is the likelier to be the one that points back.
        fields.sort_by_key(|row| {
            let made = |name| self.layout.maker(name, row.line).map(|it| it.line);
            let points_on = matches!(row.op(), Some(Op::Member(Member::Set(owner, _, Some(held))))
                if made(held) > made(owner));
            (points_on, Reverse(row.line))
        });
        for row in fields.into_iter().filter(|row| row.handover().is_some()) {
            self.offer(Kind::Call, [row.removed()]);
        }
        for release in self.givers().into_iter().filter(|row| row.runs_at(Callback::Destroy)) {
            let is_its_retain = |row: Row| {
                row.is(&[Keyword::Retain]) && scope.operand(row) == scope.operand(release)
            };
            for retain in scope.likeliest(scope.lines(is_its_retain)) {
                self.offer(Kind::Call, [retain.removed(), release.removed()]);
            }
        }
    }

    /// The engine ignores the second registration anyway. A copy of the first is the same call.
    fn registering_once(&mut self) {
        if let Some(row) =
            self.scope.acting.filter(|it| it.is(&[Keyword::Schedule, Keyword::Listen]))
            && self.scope.focus.blamed != Some(row.line)
            && self.layout.copies(row).is_empty()
        {
            self.offer(Kind::Call, [row.removed()]);
        }
    }

    /// `run-scene` is for the first scene, and `replace-scene` for the others.
    fn other_scene_call(&mut self) {
        let Some(row) = self.scope.acting else { return };
        let is_first = self.scope.blamed.is_none();
        let other = match row.op() {
            Some(Op::Service(Service::RunScene(scene))) => Service::ReplaceScene(scene),
            Some(Op::Service(Service::ReplaceScene(scene))) if is_first => Service::RunScene(scene),
            _ => return,
        };
        self.offer(Kind::Call, [row.reworded(Op::Service(other))]);
    }

    /// The removal may be that of any node above the object.
    fn cleanups(&mut self) {
        let rule = self.scope.focus.rule;
        let is_of_cleanup = matches!(
            rule,
            Rule::LeakService | Rule::DestroyRegistered | Rule::SceneCamera | Rule::RegisterTwice
        );
        if !is_of_cleanup && !self.layout.is_design() {
            return;
        }
        let cleaned = |row: Row| with_cleanup(row.op()?);
        for row in self.scope.likeliest(self.layout.rows().filter(|&row| cleaned(row).is_some())) {
            self.offer(Kind::Call, [cleaned(row).map(|op| row.reworded(op)).unwrap_or_default()]);
        }
    }
}
