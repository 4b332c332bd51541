//! When a verdict rests on services that were never run.

use crate::program::{Engine, Extension, Keyword, deed};
use crate::source::scenario::{Cursor, Scenario};

/// The version whose services stand in for `engine`'s in a check of `scenario`. `None` if `engine`'s
/// own were run, or if the scenario has no statement whose rules vary.
pub fn assumed_services(scenario: &Scenario, engine: &Engine) -> Option<Engine> {
    if !engine.services_are_assumed() || !(scenario.uses(Extension::Services) || puts(scenario)) {
        return None;
    }
    // A bare `axmol` would not say which.
    if engine.is_axmol() {
        "axmol-2.2".parse().ok()
    } else {
        Some(Engine::for_edition(engine.edition()))
    }
}

/// Of the members' statements, `put` alone has a row in the table of versions.
fn puts(scenario: &Scenario) -> bool {
    let mut cursor = Cursor::new(scenario);
    let mut ops = std::iter::from_fn(|| cursor.next_op());
    scenario.uses(Extension::Members) && ops.any(|(_, op)| Keyword::of(deed(op)) == Keyword::Put)
}
