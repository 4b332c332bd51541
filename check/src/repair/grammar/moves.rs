//! Edits that move a line. None takes it into a loop or out of one.

use super::{Grammar, Kind};
use crate::repair::edit::{Change, Code};
use crate::repair::layout::{Function, Place, Row};
use poolproof_harness::program::{Callback, Keyword, Rule};
use poolproof_harness::scenario::{Control, Value};

impl<'a> Grammar<'a> {
    pub(super) fn moves(&mut self) {
        let scope = self.scope;
        let is_design = self.layout.is_design();
        let clears = |row: &Row| matches!(row.code(), Some(Code::Let(_, Value::Null)));
        let mut counting = self.givers();
        counting.extend(scope.likeliest(scope.lines(|row| row.is(&[Keyword::Retain]))));
        counting.extend(scope.mentions.iter().filter(|row| clears(row) && row.parent.is_some()));
        if self.dies_too_soon() || is_design {
            let is_movable = |row: &Row| match is_design {
                true => row.code().is_some() && row.op().is_none_or(|_| row.assigned().is_none()),
                false => row.callback.is_some() && row.is(&[Keyword::Use]),
            };
            let work = scope.acting.into_iter().chain(scope.blamed).filter(is_movable);
            for row in counting.iter().copied().chain(work) {
                self.within_its_function(row);
            }
        }
        for row in scope.involved() {
            self.out_of_on_exit(row);
            self.out_of_on_enter(row);
        }
        if matches!(scope.focus.rule, Rule::HolderBusy | Rule::DestroyRunning) {
            self.out_of_the_engines_way();
        }
        for &row in counting.iter().filter(|_| is_design) {
            self.move_to_any_block(row);
        }
    }

    fn offer_move(&mut self, kind: Kind, row: Row<'a>, place: Place) {
        let Some(mut code) = row.code().filter(|_| row.last == row.line) else { return };
        if place.function != row.function {
            code = self.layout.without_this(row, code);
        }
        if place.line != row.line && !row.is_engine_step() {
            self.offer(kind, [row.removed(), place.add(&[code])]);
        }
    }

    /// Past another involved line, or past the loop or branch that has one.
    fn within_its_function(&mut self, row: Row<'a>) {
        let is_sibling = |it: &Row| it.parent == row.parent && it.control() != Some(&Control::Else);
        let others = self.scope.involved().into_iter().filter(|it| it.function == row.function);
        let mut others: Vec<Row> =
            others.filter_map(|it| self.layout.outwards(it).find(is_sibling)).collect();
        others.sort_by_key(|it| it.line.abs_diff(row.line));
        for other in others {
            let place = if other.line < row.line { other.before() } else { other.after() };
            self.offer_move(Kind::Move, row, place);
        }
    }

    fn move_to_any_block(&mut self, row: Row<'a>) {
        let scope = self.scope;
        let mut places = scope.places();
        places.retain(|&(_, beside)| self.layout.loop_of(beside) == self.layout.loop_of(row));
        // A release just after its `retain` would be no reference at all.
        let is_taken_in =
            |function| scope.lines(Row::takes).iter().any(|it| it.function == function);
        places.retain(|(it, _)| {
            it.function == row.function || !(row.gives_up() && is_taken_in(it.function))
        });
        places.sort_by_key(|(place, _)| (place.function != row.function, place.line < row.line));
        let (near, far): (Vec<_>, Vec<_>) =
            places.into_iter().partition(|it| it.0.function == row.function);
        for (place, _) in near {
            self.offer_move(Kind::Move, row, place);
        }
        if let Some(code) = row.code().filter(|_| row.gives_up()) {
            let taken = scope.lines(Row::takes).first().map(|it| it.after());
            for (owner, place) in scope.owners().into_iter().filter_map(|it| Some((it, taken?))) {
                for changes in self.in_destructor(owner, place, self.layout.without_this(row, code))
                {
                    self.offer(Kind::Relocation, [row.removed(), changes]);
                }
            }
        }
        for (place, _) in far {
            self.offer_move(Kind::Relocation, row, place);
        }
    }

    /// A pushed scene brings an `onExit` too, so what is given up once belongs in the destructor.
    fn out_of_on_exit(&mut self, row: Row<'a>) {
        let (Some((Callback::Exit, owner)), Some(code)) = (row.callback, row.code()) else {
            return;
        };
        let opener = self.layout.opener(row);
        if let Some(opener) = opener {
            let is_involved =
                |it: Row| self.scope.mentions.iter().any(|known| known.line == it.line);
            if self.layout.rows().filter(|it| it.function == row.function).all(is_involved) {
                let destructor = Code::When(Callback::Destroy, owner);
                self.offer(Kind::Relocation, [vec![Change::Replace(opener.line, destructor)]]);
            }
        }
        if row.gives_up() && self.dies_too_soon() && self.is_first_copy(row) {
            for changes in self.in_destructor(owner, opener.unwrap_or(row).after(), code) {
                self.offer(Kind::Relocation, [row.removed(), changes]);
            }
        }
    }

    /// What an `onEnter` must not do again, `init` does.
    fn out_of_on_enter(&mut self, row: Row<'a>) {
        let rule = self.scope.focus.rule;
        let suits = match rule {
            Rule::LeakUnreleased => row.is(&[Keyword::Retain]),
            Rule::TreeReparent | Rule::HolderBusy => row.is(&[Keyword::AddChild]),
            _ => false,
        };
        let first = self.layout.copies(row).into_iter().fold(row.line, u32::min);
        let Some(row) = self.layout.row(first).filter(|it| suits && it.runs_at(Callback::Enter))
        else {
            return;
        };
        if let Some(opener) = self.layout.opener(row) {
            if row.parent == Some(opener.line) {
                self.offer_move(Kind::Relocation, row, opener.before());
            }
            return;
        }
        // What the callback makes for this line goes with it.
        let made = row.handover().and_then(|(_, child)| self.layout.maker(child, row.line));
        let rows: Vec<Row> =
            made.filter(|it| it.function == row.function).into_iter().chain([row]).collect();
        let moved = |row: &Row| {
            [row.removed(), row.after().outside().add(&Vec::from_iter(row.code()))].concat()
        };
        self.offer(Kind::Relocation, [rows.iter().flat_map(moved).collect()]);
    }

    /// The function that sets a callback off does what the callback may not.
    fn out_of_the_engines_way(&mut self) {
        let scope = self.scope;
        let Some(row) = scope.blamed.filter(|it| self.layout.copies(*it).is_empty()) else {
            return;
        };
        let Some((_, owner)) = row.callback else { return };
        let is_unconditional = row.parent == self.layout.opener(row).map(|it| it.line);
        let trigger = scope.focus.trigger.and_then(|line| self.layout.row(line));
        let trigger = trigger.filter(|it| !it.is_engine_step());
        let removes_owner = |it: &Row| {
            it.is(&[Keyword::RemoveChild, Keyword::RemoveFromParent])
                && it.op().and_then(|op| op.operands().last()) == Some(owner)
                && it.function != row.function
        };
        let removals = scope.likeliest(self.layout.rows().filter(removes_owner));
        let beside = trigger.into_iter().flat_map(|it| [(it, it.after()), (it, it.before())]);
        for (other, place) in beside.chain(removals.into_iter().map(|it| (it, it.before()))) {
            let is_in_step = self.layout.loop_of(other) == self.layout.loop_of(row);
            if (is_unconditional || !matches!(row.function, Function::Block(_))) && is_in_step {
                self.offer_move(Kind::Relocation, row, place);
            }
        }
    }

    fn is_first_copy(&self, row: Row) -> bool {
        self.layout.copies(row).iter().all(|&line| line > row.line)
    }
}
