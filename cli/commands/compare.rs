//! `poolproof compare`

use crate::args::Pick;
use crate::console::{Console, Status, Unusable, counted};
use crate::input;
use crate::progress::Progress;
use crate::render::table::table;
use poolproof_harness::versions::{Comparison, Parting, side_by_side};
use poolproof_harness::{RuleSet, versions_of};

pub fn run(args: &Pick, console: &mut Console) -> Result<Status, Unusable> {
    let document = input::pick(args)?;
    let progress = Progress::start("comparing", "scenario");
    let mut blocks = Vec::new();
    for scenario in &document.scenarios {
        let comparison = side_by_side(scenario);
        let title =
            scenario.title().map(|title| format!(", scenario `{title}`")).unwrap_or_default();
        blocks.push(format!(
            "{}{title}\n\n{}\n\n{}",
            document.name,
            steps(&comparison),
            verdict(&comparison)
        ));
        progress.advance();
    }
    drop(progress);
    console.say(blocks.join("\n\n"));
    Ok(Status::Fine)
}

fn steps(comparison: &Comparison) -> String {
    let versions = RuleSet::ALL.iter().map(|&rule_set| versions_of(rule_set));
    let mut rows = vec![["", "line", ""].into_iter().chain(versions).map(str::to_owned).collect()];
    let gap = |steps: usize| {
        vec![String::new(), String::new(), format!("({})", counted(steps as u64, "step"))]
    };
    let mut next = 0;
    for step in &comparison.steps {
        if step.position > next {
            rows.push(gap(step.position - next));
        }
        next = step.position + 1;
        let parts_here =
            comparison.partings.iter().any(|parting| parting.position == step.position);
        let differs = step.results.iter().any(|result| *result != step.results[0]);
        let mark = if parts_here {
            "=>"
        } else if differs {
            "!"
        } else {
            ""
        };
        let mut lead = vec![mark.to_owned(), format!("{:>4}", step.line), step.statement.clone()];
        for depth in 0..step.results.iter().map(Vec::len).fold(1, usize::max) {
            let nothing = if depth == 0 { "-" } else { "" };
            lead.extend(
                step.results
                    .iter()
                    .map(|result| result.get(depth).map_or(nothing, String::as_str).to_owned()),
            );
            rows.push(std::mem::replace(&mut lead, vec![String::new(); 3]));
        }
    }
    if comparison.length > next {
        rows.push(gap(comparison.length - next));
    }
    table(&rows, usize::MAX)
}

fn verdict(comparison: &Comparison) -> String {
    if comparison.length == 0 {
        return "It has no operation, so nothing was compared.".to_owned();
    }
    if comparison.partings.is_empty() {
        return "All rule sets agree on every step.".to_owned();
    }
    let sentence = |parting: &Parting| {
        let rules: Vec<_> = parting.rules.iter().map(|rule| rule.id()).collect();
        let (older, newer) = (versions_of(parting.between.0), versions_of(parting.between.1));
        let how = if parting.only_faults { "first differ in a fault" } else { "first part" };
        format!(
            "[{older}] and [{newer}] {how} at line {}, by {}",
            parting.line,
            rules.join(" and ")
        )
    };
    comparison.partings.iter().map(sentence).collect::<Vec<_>>().join("\n")
}
