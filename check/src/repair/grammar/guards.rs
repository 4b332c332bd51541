//! Edits that put an `if` round the line at fault. They come last, since they can hide a mistake.

use super::{Grammar, Kind};
use crate::repair::edit::{Change, Code};
use crate::repair::layout::{Function, Row};
use poolproof_harness::program::{Callback, Id, Rule};
use poolproof_harness::scenario::Value;

impl<'a> Grammar<'a> {
    pub(super) fn guards(&mut self) {
        let scope = self.scope;
        let is_in_block = |row: &Row| matches!(row.function, Function::Block(_));
        let (Some(this), Some(row)) = (self.layout.this, scope.acting.filter(is_in_block)) else {
            return;
        };
        let pointers = scope.names_at(row).into_iter().filter(|it| row.names().contains(it));
        for name in pointers.collect::<Vec<_>>() {
            // The lines that follow and name the same pointer would fault in their turn.
            let following = self.layout.rows().skip_while(|it| it.line < row.line);
            let is_alike = |it: &Row| {
                it.parent == row.parent && it.last == it.line && it.names().contains(&name)
            };
            let rows: Vec<Row> = following.take_while(is_alike).collect();
            let tests = match scope.focus.rule {
                _ if rows.is_empty() => continue,
                Rule::PointerNull => vec![Code::If(Value::Name(name))],
                Rule::TreeReparent => vec![Code::IfNot(Value::Parent(name))],
                Rule::ObjectDead => {
                    vec![Code::If(Value::Name(name)), Code::If(Value::Running(this))]
                }
                _ => vec![Code::If(Value::Parent(name)), Code::If(Value::Running(name))],
            };
            for rows in [&rows[..1], &rows[..]] {
                self.guarding_a_cleared_pointer(rows, name);
                for &test in &tests {
                    self.offer(Kind::Guard, [guarded(rows, test)]);
                }
            }
        }
    }

    fn guarding_a_cleared_pointer(&mut self, rows: &[Row], name: Id) {
        let Some(this) = self.layout.this else { return };
        let clearing = Code::Let(name, Value::Null);
        let lines = [Code::If(Value::Is(name, this)), clearing, Code::End];
        for (store, _) in self.clearings().into_iter().filter(|it| it.1 == clearing) {
            for changes in self.in_own_callback(Callback::Destroy, store, &lines) {
                self.offer(Kind::Guard, [changes, guarded(rows, Code::If(Value::Name(name)))]);
            }
        }
    }
}

/// `rows` follow one another.
pub(super) fn guarded(rows: &[Row], test: Code) -> Vec<Change> {
    let inside = rows.iter().map(|row| Change::Indent(row.line)).collect();
    [rows[0].before().add(&[test]), inside, rows[rows.len() - 1].after().add(&[Code::End])].concat()
}
