//! A scenario's statements by line, for a caller that edits them.

use super::syntax::{Scenario, Statement};
use crate::program::{Engine, Op};

/// What a line that runs says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Written {
    /// An operation, whose operands are names.
    Op(Op),
    /// An `expect` line.
    Expect,
    /// The start of a `repeat`.
    Repeat,
    /// The end of a `repeat`.
    End,
}

impl Written {
    /// Its operation, if it is one.
    pub fn op(self) -> Option<Op> {
        let Written::Op(op) = self else { return None };
        Some(op)
    }
}

impl Scenario {
    /// Whether it runs any operation.
    pub fn has_operation(&self) -> bool {
        self.is_design() && self.statements.iter().any(|it| it.op().is_some())
            || self.written().any(|(_, written)| matches!(written, Written::Op(_)))
    }

    /// Its lines in order, less those inside a `repeat 0`.
    pub fn written(&self) -> impl Iterator<Item = (u32, Written)> {
        let mut next = 0;
        std::iter::from_fn(move || {
            while let Statement::Repeat(0, end) = self.statements.get(next)? {
                next = end + 1;
            }
            let written = match self.statements[next] {
                Statement::Op(op) => Written::Op(op),
                Statement::Expect(_) => Written::Expect,
                Statement::Repeat(..) => Written::Repeat,
                Statement::End => Written::End,
                Statement::Control(_) => return None,
            };
            next += 1;
            Some((self.lines[next - 1], written))
        })
    }

    /// The versions that its `engine` lines name, with no default.
    pub fn named_engines(&self) -> &[Engine] {
        &self.engines
    }

    /// How many statements it has before `repeat` is expanded.
    pub fn length(&self) -> u64 {
        self.statements.len() as u64
    }

    /// The operation on `line`.
    pub fn op_at(&self, line: u32) -> Option<Op> {
        let Statement::Op(op) = self.statements[self.lines.binary_search(&line).ok()?] else {
            return None;
        };
        Some(op)
    }

    /// Its statements in order, each with its line.
    pub fn statements(&self) -> impl Iterator<Item = (&Statement, u32)> {
        self.statements.iter().zip(self.lines.iter().copied())
    }

    /// How many different names it has.
    pub fn name_count(&self) -> usize {
        self.names.len()
    }

    /// A scenario with its names and rules, but no title or engines, and with these statements and
    /// lines. `None` if an `end` has no `repeat`.
    pub fn with_statements(
        &self,
        statements: impl IntoIterator<Item = (Statement, u32)>,
    ) -> Option<Scenario> {
        let (mut statements, lines): (Vec<_>, _) = statements.into_iter().unzip();
        let mut open = Vec::new();
        for position in 0..statements.len() {
            if statements[position].opens_block() {
                open.push(position);
            } else if statements[position] == Statement::End
                && let Statement::Repeat(_, end) = &mut statements[open.pop()?]
            {
                *end = position;
            }
        }
        let (names, words) = (self.names.clone(), self.words.clone());
        Some(Scenario {
            title: None,
            engines: Vec::new(),
            names,
            words,
            statements,
            lines,
            ..*self
        })
    }
}
