//! Refusing an object that would have to be both an action and a node.

use super::expand::Cursor;
use super::problem::Problem;
use super::source::Source;
use super::syntax::Scenario;
use super::words;
use crate::program::{Extension, Id, Kind, Kinds, excerpt, roles};

/// The first use of an action as a node, or of a node as an action, and its line.
pub(super) fn clash_of_kinds(scenario: &Scenario, source: &Source) -> Option<(u32, Problem)> {
    if !scenario.uses(Extension::Services) {
        return None;
    }
    let (mut cursor, mut kinds) = (Cursor::new(scenario), Kinds::default());
    let (line, object) = std::iter::from_fn(|| cursor.next_op())
        .find_map(|(line, op)| Some((line, kinds.note(op).err()?)))?;
    let name = cursor.names.of(object);
    let words = words::split(words::code(source.line(line)));
    let word = words.skip(1).filter(|word| word.text == name).last();
    let span = word.map_or_else(|| source.statement_span(line), |word| word.span);

    let (first_line, kind) = first_use(scenario, object)?;
    let kind = if kind == Kind::Action { "an action" } else { "a node" };
    let message = format!("`{}` is used both as an action and as a node", excerpt(name, 40));
    let help = format!(
        "line {first_line} makes it {kind}; the forms are `run-action NODE ACTION` and \
         `on-done ACTION OPERATION`"
    );
    Some((line, Problem::new(&span, message).help(help)))
}

fn first_use(scenario: &Scenario, object: Id) -> Option<(u32, Kind)> {
    let mut cursor = Cursor::new(scenario);
    std::iter::from_fn(|| cursor.next_op()).find_map(|(line, op)| {
        roles(op).find(|&(id, _)| id == object).map(|(_, kind)| (line, kind))
    })
}
