//! Where the engine itself departed from the rules.

use super::analysis::Analysis;
use super::ranking::{Findings, Rank};
use crate::format::StackId;
use crate::ledger::{Departure, End};
use crate::report::{Call, Finding, Level};
use crate::sites::Role;

pub fn divergences(analysis: &Analysis, found: &mut Findings) {
    let mut departures = analysis.ledger.departures.clone();
    departures.extend(early_death(analysis));
    // The counted class's own destructor is called within one file, where `--wrap` does not see it.
    let is_derived = |class| analysis.sites.lineage.of(analysis.sites.class_of(class)).count() > 1;
    let undestroyed = analysis.ledger.undestroyed.iter().find(|&(&class, _)| is_derived(class));
    if let Some((&class, count)) = undestroyed {
        let message = format!("{count} objects were not destroyed when their counts reached 0");
        departures.push(Departure { rule: "destroy.zero", class, stack: StackId(0), message });
    }
    for departure in departures {
        let class = analysis.trace.class(departure.class).unwrap_or_default().to_owned();
        let mut finding = Finding::new(Level::Divergence, departure.rule, class, 1);
        finding.message = format!("the engine departs from the rules: {}", departure.message);
        finding
            .related
            .extend(analysis.remark(analysis.sites.at(departure.stack).line(), "it showed here"));
        finding.advise("", "check that the engine is the version that its header says, and test it with `poolproof conform`");
        found.add(Rank::Divergence, finding);
    }
}

/// A release that destroyed an object although its count stayed above 0.
fn early_death(analysis: &Analysis) -> Option<Departure> {
    analysis.shapes().find_map(|(shape, _)| {
        let End::Deleted { stack } = shape.end else { return None };
        let last = shape
            .lines_in_life()
            .last()
            .filter(|line| matches!(line.call, Call::Release | Call::Drain))?;
        let callers = analysis
            .sites
            .functions(stack)
            .position(|function| function.role != Role::Destructor)?;
        let (release, callers) = analysis.trace.frames(stack)[callers..].split_first()?;
        let is_its_doing = analysis.sites.codes.function(*release).is_release
            && callers == analysis.trace.frames(last.stack);
        let message = "a release destroyed an object whose count had not reached 0".to_owned();
        (is_its_doing && shape.is_whole()).then_some(Departure {
            rule: "destroy.zero",
            class: shape.class,
            stack: last.stack,
            message,
        })
    })
}
