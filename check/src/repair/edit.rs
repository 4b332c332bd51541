//! Changing a scenario's lines: as statements, to replay them, and as text, to show them.

use poolproof_harness::program::{
    Id, Keyword, Op, deed, introduced, mentioned, with_cleanup, with_deed,
};
use poolproof_harness::scenario::Source;
use poolproof_harness::scenario::words;
use poolproof_harness::scenario::{Expectation, Scenario, Statement, Written};
use std::collections::BTreeMap;

/// One change at a line of the file. Its operands are names, not objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Change {
    Remove(u32),
    /// The same operands, with another call or with cleanup.
    Replace(u32, Op),
    Before(u32, Op),
    After(u32, Op),
}

impl Change {
    pub(crate) fn line(self) -> u32 {
        let (Change::Remove(line)
        | Change::Replace(line, _)
        | Change::Before(line, _)
        | Change::After(line, _)) = self;
        line
    }

    /// The same change at another line.
    pub(crate) fn at(self, line: u32) -> Change {
        match self {
            Change::Remove(_) => Change::Remove(line),
            Change::Replace(_, op) => Change::Replace(line, op),
            Change::Before(_, op) => Change::Before(line, op),
            Change::After(_, op) => Change::After(line, op),
        }
    }

    /// The statement that it adds.
    pub(crate) fn added(self) -> Option<Op> {
        let (Change::Before(_, op) | Change::After(_, op)) = self else { return None };
        Some(op)
    }
}

/// A line of a file, and what to put in its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// The line, counted from 1 in the file as it was before any edit.
    pub line: u32,
    /// The lines that replace it, with `\n` between them. Empty text deletes it.
    pub text: String,
}

/// Changes to a scenario that were replayed, and mend a finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repair(BTreeMap<u32, Rewrite>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Rewrite {
    before: Vec<String>,
    own: Own,
    after: Vec<String>,
}

/// What becomes of a line's own statement.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
enum Own {
    #[default]
    Kept,
    Removed,
    /// The word at this position becomes this keyword.
    Reworded(usize, Keyword),
    /// Its last word goes.
    Shortened,
}

impl Repair {
    /// The edits to `source`, which is the file that the scenario was read from, by line.
    /// Comments, indentation and the spelling of what is kept stay as they are.
    pub fn edits(&self, source: &Source) -> Vec<Edit> {
        self.0
            .iter()
            .map(|(&line, rewrite)| Edit { line, text: rewrite.text(source, line) })
            .collect()
    }
}

impl Rewrite {
    fn text(&self, source: &Source, number: u32) -> String {
        let line = source.line(number);
        let span = source.statement_span(number);
        let indented = |text: &str| format!("{}{text}", &line[..span.start]);
        let mut lines: Vec<String> = self.before.iter().map(|text| indented(text)).collect();
        match self.own {
            Own::Kept => lines.push(line.to_owned()),
            Own::Removed => {
                let comment = line[span.end..].trim_start_matches(words::is_space);
                if !comment.is_empty() {
                    lines.push(indented(comment));
                }
            }
            Own::Reworded(position, keyword) => {
                let mut line = line.to_owned();
                let word = words::split(&line).nth(position).map(|word| word.span);
                line.replace_range(word.unwrap_or(0..0), keyword.spelling());
                lines.push(line);
            }
            Own::Shortened => {
                let words = words::split(line).take_while(|word| word.span.end < span.end);
                let kept = words.last().map_or(span.end, |word| word.span.end);
                lines.push(format!("{}{}", &line[..kept], &line[span.end..]));
            }
        }
        lines.extend(self.after.iter().map(|text| indented(text)));
        lines.join("\n")
    }
}

/// Changing a scenario.
pub(crate) trait Editable {
    /// The scenario after `changes`, unless its text would be unusable. An added statement has the
    /// line that it was added at, so that the two scenarios' findings can be compared.
    fn edited(&self, changes: &[Change]) -> Option<Scenario>;

    /// What the parser and `check` ask for, as far as a change can break it.
    fn is_usable(&self) -> bool;

    /// `changes`, ready to become text.
    fn repair(&self, changes: &[Change]) -> Repair;
}

impl Editable for Scenario {
    fn edited(&self, changes: &[Change]) -> Option<Scenario> {
        let mut edited = Vec::new();
        for (statement, line) in self.statements() {
            let mut before = Vec::new();
            let mut own = Some(statement.clone());
            let mut after = Vec::new();
            for &change in changes.iter().filter(|change| change.line() == line) {
                match change {
                    Change::Before(_, op) => before.push(Statement::Op(op)),
                    Change::After(_, op) => after.push(Statement::Op(op)),
                    Change::Remove(_) => own = None,
                    Change::Replace(_, op) if only_one_word_differs(statement, op) => {
                        own = Some(Statement::Op(op));
                    }
                    Change::Replace(..) => return None,
                }
            }
            edited.extend(before.into_iter().chain(own).chain(after).map(|it| (it, line)));
        }
        self.with_statements(edited).filter(Scenario::is_usable)
    }

    fn is_usable(&self) -> bool {
        let mut bound = vec![false; self.name_count()];
        for (_, written) in self.written() {
            let Written::Op(op) = written else { continue };
            if !mentioned(op).all(|Id(name)| bound[name as usize]) {
                return false;
            }
            if let Some(Id(name)) = introduced(op) {
                bound[name as usize] = true;
            }
        }
        let looks_back = |statement: &Statement| {
            matches!(statement, Statement::Expect(what)
                if matches!(**what, Expectation::Destroyed(_) | Expectation::Fault(_)))
        };
        let mut opening =
            self.statements().map(|(it, _)| it).take_while(|it| !matches!(it, Statement::Op(_)));
        self.has_operation() && !opening.any(looks_back)
    }

    fn repair(&self, changes: &[Change]) -> Repair {
        let mut rewrites: BTreeMap<u32, Rewrite> = BTreeMap::new();
        for &change in changes {
            let rewrite = rewrites.entry(change.line()).or_default();
            match change {
                Change::Before(_, op) => rewrite.before.push(self.spell(op)),
                Change::After(_, op) => rewrite.after.push(self.spell(op)),
                Change::Remove(_) => rewrite.own = Own::Removed,
                Change::Replace(_, op) if Keyword::TREE.contains(&Keyword::of(deed(op))) => {
                    rewrite.own = Own::Shortened;
                }
                Change::Replace(_, op) => {
                    let position = if op.callback().is_some() { 2 } else { 0 };
                    rewrite.own = Own::Reworded(position, Keyword::of(deed(op)));
                }
            }
        }
        Repair(rewrites)
    }
}

fn only_one_word_differs(statement: &Statement, new: Op) -> bool {
    let Statement::Op(old) = *statement else { return false };
    let is_plain = |op| {
        matches!(deed(op), Op::Call(..) | Op::Delete(_))
            || matches!(Keyword::of(deed(op)), Keyword::RunScene | Keyword::ReplaceScene)
    };
    let is_reworded = is_plain(old) && is_plain(new) && old.operands().eq(new.operands());
    with_deed(old, deed(new)) == Some(new)
        && (is_reworded || with_cleanup(deed(old)) == Some(deed(new)))
}
