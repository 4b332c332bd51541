//! Edits that give a destructor a line.

use super::guards::guarded;
use super::{Grammar, Kind};
use crate::repair::edit::{Change, Code};
use crate::repair::layout::{Function, Place, Row, call};
use poolproof_harness::program::{Callback, Id, Keyword, Member, Op, Rule, Verb};
use poolproof_harness::scenario::Value;

impl<'a> Grammar<'a> {
    pub(super) fn destructor_lines(&mut self) {
        self.clearing_only_its_own();
        for (row, undo) in self.undoings() {
            let lines = match (undo, self.layout.this) {
                (Code::Let(name, _), Some(this)) => {
                    vec![Code::If(Value::Is(name, this)), undo, Code::End]
                }
                _ => vec![undo],
            };
            for changes in self.in_own_callback(Callback::Destroy, row, &lines) {
                self.offer(Kind::Undo, [changes]);
            }
        }
        match self.scope.focus.rule {
            Rule::LeakUnreleased => self.releasing_a_member(),
            _ if !self.scope.is_let_go_just_before() => self.keeping_a_member(),
            _ => {}
        }
    }

    /// The ways to give the object these lines for an event, near `row` or where it is made.
    pub(super) fn in_own_callback(
        &self,
        callback: Callback,
        row: Row<'a>,
        lines: &[Code],
    ) -> Vec<Vec<Change>> {
        let scope = self.scope;
        let named = |row: Row<'a>| {
            let names = row.names();
            scope.names_at(row).into_iter().find(|it| names.contains(it)).map(|it| (row, it))
        };
        let rows = [Some(row), scope.made.filter(|_| self.layout.is_design())];
        let at =
            |(row, name): (Row, Id)| self.layout.in_callback((callback, name), row.after(), lines);
        rows.into_iter().flatten().filter_map(named).flat_map(at).collect()
    }

    /// The ways to give the destructor of `owner` a line, which comes after its other uses of the object.
    pub(super) fn in_destructor(&self, owner: Id, place: Place, code: Code) -> Vec<Vec<Change>> {
        let function = Function::Lines(Callback::Destroy, owner, 0);
        let last_use = self.scope.mentions.iter().rfind(|row| row.function == function);
        let place = last_use.filter(|row| row.line > place.line).map_or(place, |row| row.after());
        self.layout.in_callback((Callback::Destroy, owner), place, &[code])
    }

    /// A pointer that a destructor clears may have passed to a newer object.
    fn clearing_only_its_own(&mut self) {
        let Some(this) = self.layout.this else { return };
        for &row in self.scope.mentions.iter().filter(|row| row.runs_at(Callback::Destroy)) {
            if let Some(Code::Let(name, Value::Null)) = row.code() {
                self.offer(Kind::Guard, [guarded(&[row], Code::If(Value::Is(name, this)))]);
            }
        }
    }

    /// After `row` or, if its function makes `owner` later, after that.
    fn once_both_exist(&self, row: Row, owner: Id) -> Place {
        let maker = self.layout.maker(owner, row.line);
        let later = maker.filter(|it| it.function == row.function && it.line > row.line);
        later.map_or(row.after(), Row::after)
    }

    fn releasing_a_member(&mut self) {
        let scope = self.scope;
        for row in scope.likeliest(scope.lines(Row::takes)) {
            let Some(name) = scope.operand(row) else { continue };
            for owner in scope.owners() {
                let place = self.once_both_exist(row, owner);
                // What is made with `new` before its user is no member of that, but may be a singleton.
                if row.is(&[Keyword::New]) && place != row.after() {
                    continue;
                }
                for changes in self.in_destructor(owner, place, call(Verb::Release, name)) {
                    self.offer(Kind::Release, [changes]);
                }
            }
        }
    }

    pub(super) fn keeping_a_member(&mut self) {
        let scope = self.scope;
        if scope.focus.rule != Rule::ObjectDead || scope.lacks_retain() {
            return;
        }
        let user = scope.acting.and_then(|row| self.layout.object_of(row));
        let is_late = self.layout.is_design() && scope.has_left_for_good();
        let assigns = |row: &Row| !matches!(row.code(), Some(Code::Let(_, Value::Null)));
        let stored = |row: &Row<'a>| {
            Some((*row, row.assigned().filter(|it| scope.focus.names.contains(it))?))
        };
        // The latest assignment is the likeliest to be the member's.
        let stores: Vec<_> =
            scope.mentions.iter().rev().filter(|it| assigns(it)).filter_map(stored).collect();
        for owner in scope.owners() {
            for &(row, name) in &stores {
                let is_users_own = Some(owner) == user && matches!(row.code(), Some(Code::Let(..)));
                if is_late && !is_users_own {
                    continue;
                }
                let place = self.once_both_exist(row, owner);
                // Any other function may run again, and would retain once more.
                let maker = self.layout.maker(owner, row.line);
                if self.layout.is_design() || maker.is_some_and(|it| it.function == row.function) {
                    for release in self.in_destructor(owner, place, call(Verb::Release, name)) {
                        self.offer(Kind::Keep, [place.add(&[call(Verb::Retain, name)]), release]);
                    }
                }
                if let Some(field) = self.layout.scenario.field_named_after(name) {
                    let set = Op::Member(Member::Set(owner, field, Some(name)));
                    self.offer(Kind::Keep, [place.add(&[Code::Op(set)])]);
                }
            }
        }
    }
}
