//! How much of a design was checked, in words.

use crate::designs::play_line;
use crate::finding::{Finding, Level, Report};
use crate::play::Extent;
use poolproof_harness::program::excerpt;
use poolproof_harness::scenario::{Control, Scenario, Statement};

/// Notes on how far the search of `design` went: one for the whole, and then one for each feature
/// that was searched alone.
pub fn coverage_notes<F>(design: &Scenario, report: &Report<F>) -> Vec<Finding> {
    let Some(play) = play_line(design) else {
        let last = design.statements().last().map_or(1, |(_, line)| line);
        return vec![note(last, "with no `play`, only the order that is written was checked")];
    };
    let Some(search) = &report.search else {
        return vec![note(play, "no order was tried, because a fault comes before any event")];
    };
    let most_events = design.statements().find_map(|(statement, _)| {
        let Statement::Control(control) = statement else { return None };
        if let Control::Play(most) = **control { most } else { None }
    });
    let mut whole = format!("the search covered {}", orders(&search.whole));
    if search.whole.longest.is_some_and(|longest| most_events.is_none_or(|most| longest < most)) {
        whole += "; a larger `--states` goes further";
    }
    let features = search.features.iter().map(|(line, extent)| {
        let orders = orders(extent);
        note(*line, format!("of this feature's events alone, the search covered {orders}"))
    });
    std::iter::once(note(play, whole)).chain(features).collect()
}

/// A note for each block, branch and callback line of `design` that never ran.
pub fn never_ran<F>(design: &Scenario, report: &Report<F>) -> Vec<Finding> {
    let unrun = design.statements().filter(|it| report.unrun_lines.binary_search(&it.1).is_ok());
    let noted = |(statement, line): (&Statement, u32)| {
        let (what, text) = match statement {
            Statement::Op(op) => ("line", design.spell(*op)),
            Statement::Control(control) => match **control {
                Control::If { .. } | Control::Else => ("branch", design.spell_control(control)),
                _ => ("block", design.spell_control(control)),
            },
            Statement::Expect(_) | Statement::Repeat(..) | Statement::End => return None,
        };
        Some(note(line, format!("the {what} `{}` never ran", excerpt(&text, 60))))
    };
    unrun.filter_map(noted).collect()
}

fn note(line: u32, message: impl Into<String>) -> Finding {
    Finding::new(Level::Note, None, line, message.into())
}

fn orders(Extent { states, longest, crowded_lines, .. }: &Extent) -> String {
    let mut words = match longest {
        None => "every order".to_owned(),
        Some(1) => "only the orders of up to 1 event".to_owned(),
        Some(events) => format!("only the orders of up to {events} events"),
    };
    if let [most @ .., last] = &crowded_lines[..] {
        let most: Vec<_> = most.iter().map(u32::to_string).collect();
        let lines = match most.is_empty() {
            true => format!("line {last}"),
            false => format!("each of lines {} and {last}", most.join(", ")),
        };
        words += &format!(" with at most three objects or waiting calls from {lines}");
    }
    format!("{words}, in {states} state{}", if *states == 1 { "" } else { "s" })
}
