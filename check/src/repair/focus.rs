//! The names and lines that have to do with a finding. No edit reaches beyond them.

use super::layout::{Layout, Place, Row};
use poolproof_harness::program::{Id, Rule};
use poolproof_harness::scenario::Control;

/// How many lines of one kind are tried.
pub(super) const FEW: usize = 8;

/// What a run shows of one fault or warning.
#[derive(Clone, Debug)]
pub(super) struct Focus {
    pub(super) rule: Rule,
    /// The names of its object, or of the objects of a cycle, other than `this`.
    pub(super) names: Vec<Id>,
    /// The lines that reached the object as `this`.
    pub(super) as_this: Vec<u32>,
    /// The line that made the object, and the one during which it died.
    pub(super) made: Option<u32>,
    pub(super) died: Option<u32>,
    /// For a leak in a plain scenario, the names whose objects died, each with that line.
    pub(super) deaths: Vec<(Id, u32)>,
    /// The innermost line that was running, and the outermost.
    pub(super) acting: u32,
    pub(super) operation: u32,
    pub(super) blamed: Option<u32>,
    /// The line that set off the callback of the blamed one.
    pub(super) trigger: Option<u32>,
    pub(super) is_overdrawn: bool,
}

/// A [`Focus`], as lines of the scenario that the user wrote.
pub(super) struct Scope<'a> {
    pub(super) layout: &'a Layout<'a>,
    pub(super) focus: &'a Focus,
    pub(super) made: Option<Row<'a>>,
    pub(super) acting: Option<Row<'a>>,
    pub(super) blamed: Option<Row<'a>>,
    /// The lines that name the object, in the file's order.
    pub(super) mentions: Vec<Row<'a>>,
}

impl<'a> Scope<'a> {
    pub(super) fn new(layout: &'a Layout<'a>, focus: &'a Focus) -> Scope<'a> {
        let names_it = |row: &Row| {
            focus.as_this.contains(&row.line)
                || row.names().iter().any(|name| focus.names.contains(name))
        };
        let mut mentions: Vec<Row> = layout.rows().filter(names_it).collect();
        if let (false, &[name], Some(made)) = (layout.is_design(), &focus.names[..], focus.made) {
            // A plain scenario passes the name on to another object for good.
            let next = mentions.iter().find(|it| it.line > made && it.assigned() == Some(name));
            let next = next.map_or(u32::MAX, |row| row.line);
            mentions.retain(|row| (made..next).contains(&row.line));
        }
        let row = |line: Option<u32>| layout.row(line?);
        let (made, acting, blamed) = (row(focus.made), row(Some(focus.acting)), row(focus.blamed));
        Scope { layout, focus, made, acting, blamed, mentions }
    }

    /// The names by which the function of `row` may know the object.
    pub(super) fn names_at(&self, row: Row) -> Vec<Id> {
        let is_beside =
            |&line: &u32| self.layout.row(line).is_some_and(|it| it.function == row.function);
        let this = self.layout.this.filter(|_| self.focus.as_this.iter().any(is_beside));
        let mut names: Vec<Id> = this.into_iter().chain(self.focus.names.iter().copied()).collect();
        let own = row.names();
        names.sort_by_key(|name| !own.contains(name));
        names
    }

    /// The object's name, if it is the last operand of `row`.
    pub(super) fn operand(&self, row: Row) -> Option<Id> {
        row.op()?.operands().last().filter(|name| self.names_at(row).contains(name))
    }

    /// The lines of this kind whose last operand is the object.
    pub(super) fn lines(&self, is_wanted: impl Fn(Row<'a>) -> bool) -> Vec<Row<'a>> {
        let rows = self.mentions.iter().copied();
        rows.filter(|&row| is_wanted(row) && self.operand(row).is_some()).collect()
    }

    pub(super) fn handovers(&self) -> Vec<Row<'a>> {
        self.lines(|row| row.handover().is_some())
    }

    /// A few of `rows`: the blamed one, then the latest up to the finding, then those after it.
    pub(super) fn likeliest(&self, rows: impl IntoIterator<Item = Row<'a>>) -> Vec<Row<'a>> {
        let here = self.focus.operation;
        let mut rows: Vec<Row> = rows.into_iter().collect();
        rows.sort_by_key(|&Row { line, .. }| {
            (Some(line) != self.focus.blamed, line > here, line.abs_diff(here))
        });
        rows.dedup_by_key(|row| row.line);
        rows.truncate(FEW);
        rows
    }

    /// The lines at which the finding arose, a few that name its object, and the last that does.
    pub(super) fn involved(&self) -> Vec<Row<'a>> {
        let near = self.likeliest(self.mentions.iter().copied());
        let ends = [self.layout.row(self.focus.operation), self.mentions.last().copied()];
        let mut rows: Vec<Row> = Vec::new();
        for row in
            self.acting.into_iter().chain(self.blamed).chain(near).chain(ends.into_iter().flatten())
        {
            if !row.is_engine_step() && rows.iter().all(|it| it.line != row.line) {
                rows.push(row);
            }
        }
        rows
    }

    /// Beside each involved line and each `if` round it, and at the end of its block.
    pub(super) fn places(&self) -> Vec<(Place, Row<'a>)> {
        let mut places: Vec<(Place, Row)> = Vec::new();
        for row in self.involved() {
            let is_if = |it: &Row| matches!(it.control(), Some(Control::If { .. }));
            let round =
                self.layout.outwards(row).skip(1).take_while(|it| it.function == row.function);
            let beside = [row].into_iter().chain(round.filter(is_if));
            let beside = beside.flat_map(|it| [(it.before(), it), (it.after(), it)]);
            let end = self.layout.opener(row).map(|opener| (self.layout.end_of(opener), row));
            for place in beside.chain(end) {
                if places.iter().all(|known| known.0 != place.0) {
                    places.push(place);
                }
            }
        }
        places
    }
}
