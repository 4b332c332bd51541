//! `--save`: a finding as a scenario, written only if that scenario has the finding too.

use crate::console::{Console, Unusable, printable};
use crate::guard::Output;
use poolproof_check::{Level, check_without_repairs, parse};
use poolproof_harness::RuntimeSubject;
use poolproof_harness::scenario::Source;
use std::path::Path;

/// Writes the scenario, or says why there is none. That is no error.
pub fn save(text: Result<String, String>, file: &Path, console: &Console) -> Result<(), Unusable> {
    match text {
        Ok(text) => {
            Output::Scenario.write(file, &text, console)?;
            console.aside(format!("saved the first finding as {}", printable(file)));
        }
        Err(reason) => {
            console.aside(format!("note: {} was not written: {reason}", printable(file)))
        }
    }
    Ok(())
}

/// Whether `check` finds that the scenario in `text` breaks `rule`.
pub fn breaks(text: &str, rule: &str) -> bool {
    let Ok(scenarios) = parse(&Source::decode(text.as_bytes())) else { return false };
    scenarios.iter().any(|scenario| {
        let engine = &scenario.engines()[0];
        let report = check_without_repairs(scenario, engine, &mut RuntimeSubject::default());
        let mut broken = report.findings.iter().filter(|it| it.level != Level::Expectation);
        broken.any(|finding| finding.rule.is_some_and(|found| found.id() == rule))
    })
}
