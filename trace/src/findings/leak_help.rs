//! What to do about a leak. A change that is offered has been replayed against the recorded counts.

use super::advice;
use super::holding::{Holdings, Reference};
use crate::ledger::{Outcome, replay_without};
use crate::report::{Call, Finding};
use crate::sites::{Ownership, Role};

/// Gives each finding its help. The references are those that it is about.
pub fn help_with_leaks(holdings: &Holdings, leaks: &mut [(Finding, &[&Reference])]) {
    let analysis = holdings.analysis;
    let stacks_of_its_line = |(_, lost): &(Finding, &[&Reference])| {
        let item = holdings.item(lost[0]);
        let lines = analysis.ledger.shapes.keys().flat_map(|shape| &shape.lines);
        let same = lines.filter(|it| item.is_own() && it.call == item.line.call);
        same.filter(|it| analysis.sites.of(it.call, it.stack).line() == item.site.line())
            .map(|it| it.stack)
            .collect()
    };
    let changes: Vec<_> = leaks.iter().map(stacks_of_its_line).collect();
    for ((finding, lost), outcome) in leaks.iter_mut().zip(replay_without(analysis.trace, &changes))
    {
        let fix = match holdings.item(lost[0]).site.ownership {
            Ownership::Own => for_own_reference(holdings, lost, outcome, finding),
            Ownership::Container if holdings.item(lost[0]).site.role() == Role::Capture => {
                "if the object keeps this lambda, they keep each other: clear the callback after the object's last use".to_owned()
            }
            Ownership::Container => {
                "after the object's last use, remove it from this container or see that the container is destroyed".to_owned()
            }
            Ownership::Engine => {
                "if the node is not used again, stop what this line starts when it is removed, as a removal with cleanup does".to_owned()
            }
        };
        let fix = advice::with_untried_destructor(holdings, lost[0], &fix);
        finding.advise("keep the memory until the game exits, and say nothing", &fix);
    }
}

fn for_own_reference(
    holdings: &Holdings,
    lost: &[&Reference],
    outcome: Outcome,
    finding: &mut Finding,
) -> String {
    let (analysis, item) = (holdings.analysis, holdings.item(lost[0]));
    let line = |stack| {
        analysis.sites.beneath_destruction(stack).line().or(analysis.sites.at(stack).line())
    };
    let returns = analysis.norms.returns(item);
    if returns.is_some_and(|returns| returns.is_local) {
        return "give this reference back on every path out of the function, after the object's last use; a `RefPtr` does that".to_owned();
    }
    if item.line.call == Call::Retain && item.site.role() == Role::Setter {
        return "release the old object after retaining the new one, and release the last one in the destructor".to_owned();
    }
    if returns.is_some_and(|returns| returns.by.is_some()) {
        return "other objects are released at the line shown, and these miss it: release them at the same stage of their life, in a place that those others do not pass".to_owned();
    }
    let is_shared = |it: &&Reference| {
        holdings.former_holders(it.object).next().is_some() || holdings.to(it.object).len() > 1
    };
    let taker = holdings.takers(lost[0]).first().filter(|taker| !taker.function.is_free);
    let class = taker.map(|taker| analysis.sites.codes.text(taker.function.owner));
    let keeper = match class {
        Some(class) => format!(
            "if {class} keeps the pointer, release it before that is overwritten or erased, and in the destructor"
        ),
        None => "if the game keeps the pointer, release it where that is dropped".to_owned(),
    };
    match outcome {
        Outcome::UsedAfterDeath { death, call } => {
            finding
                .related
                .extend(analysis.remark(line(death), "without that reference it would die here"));
            finding.related.extend(analysis.remark(line(call), "and then be used here"));
            format!(
                "{keeper}, after the object's last use; the reference itself is needed, as a replay without it shows"
            )
        }
        Outcome::Sound { death } if lost.iter().all(is_shared) => {
            finding.related.extend(
                analysis.remark(death.and_then(line), "without that reference it would die here"),
            );
            let change = if item.line.call == Call::New {
                "call `autorelease` on the new object"
            } else {
                "delete this retain"
            };
            format!(
                "{keeper}; if nothing uses the object once its other holders let go, {change}: replayed so, no recorded call comes after its death"
            )
        }
        Outcome::Sound { .. } => format!("{keeper}; otherwise {}", advice::FOR_AN_OPEN_REFERENCE),
    }
}
