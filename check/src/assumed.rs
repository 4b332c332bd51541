//! When a verdict rests on services that were never run.

use crate::playback::operations;
use poolproof_harness::program::{Engine, Extension, Keyword, deed};
use poolproof_harness::scenario::Scenario;

/// The version whose column of the services' table `engine` has in a check of `scenario`. `None` if
/// `engine`'s own services were run, or if the scenario has no statement whose rules vary.
pub fn assumed_services(scenario: &Scenario, engine: &Engine) -> Option<Engine> {
    let varies = || scenario.uses(Extension::Services) || puts(scenario);
    (!engine.services_were_run() && varies()).then(|| Engine::of(engine.edition()))
}

/// Of the members' statements, `put` alone has a row in the table of versions.
fn puts(scenario: &Scenario) -> bool {
    scenario.uses(Extension::Members)
        && operations(scenario).any(|(_, op)| Keyword::of(deed(op)) == Keyword::Put)
}
