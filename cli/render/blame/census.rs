//! A census as tables, and as JSON.

use super::json::at;
use super::names::{file_and_line, name};
use crate::console::counted;
use crate::render::json::escaped;
use crate::render::table::table;
use poolproof_trace::{Call, Census, Tally, Visit};
use serde_json::json;

/// How many rows each table has without `--all`, and how many visits.
const ROWS: usize = 10;
const VISITS: usize = 8;

pub fn text(census: &Census, shows_all: bool) -> String {
    let mut visits = census.visits.clone();
    if visits.len() > VISITS && !shows_all {
        visits.drain(1..=visits.len() - VISITS);
    }
    let mut columns: Vec<_> =
        visits.iter().map(|it| (format!("#{}", it.number), it.sample)).collect();
    columns.push(("end".to_owned(), census.frames.len() - 1));
    let part = |heading: &str, call: Option<Call>| {
        let is_its = |tally: &&Tally| tally.line.as_ref().map(|line| line.0) == call;
        let is_seen =
            |tally: &&Tally| shows_all || columns.iter().any(|&(_, at)| tally.counts[at] > 0);
        let tallies: Vec<_> = census.tallies.iter().filter(is_its).filter(is_seen).collect();
        let headings = columns.iter().map(|(heading, _)| heading.clone());
        let mut rows = vec![
            [heading.to_owned()].into_iter().chain(headings).chain(["change".to_owned()]).collect(),
        ];
        for tally in tallies.iter().take(if shows_all { usize::MAX } else { ROWS }) {
            let counts = columns.iter().map(|&(_, at)| tally.counts[at].to_string());
            rows.push(
                [label(tally)]
                    .into_iter()
                    .chain(counts)
                    .chain([format!("{:+}", tally.change)])
                    .collect(),
            );
        }
        let left_out = (tallies.len() + 1 - rows.len()) as u64;
        let rest = if left_out > 0 {
            format!("\n... and {}; --all shows them", counted(left_out, "more row"))
        } else {
            String::new()
        };
        table(&rows, 1) + &rest
    };
    let others = census.scenes.iter().filter(|(scene, _)| *scene != census.scene);
    let others: Vec<_> =
        others.map(|(scene, visits)| format!("{} ({visits})", name(scene))).collect();
    let mut parts = vec![
        caption(census),
        part("objects, by class", None),
        part("objects, by the line that made them", Some(Call::New)),
        part("references, by the line that took them", Some(Call::Retain)),
    ];
    parts.extend(
        (!others.is_empty()).then(|| format!("other scenes, for --scene: {}", others.join("; "))),
    );
    parts.join("\n\n")
}

pub fn caption(census: &Census) -> String {
    let frames = counted(census.frames.last().copied().unwrap_or(0), "frame");
    match census.visits.last() {
        Some(last) => format!(
            "alive as each of {} of {} began, in {frames}",
            counted(last.number as u64, "visit"),
            name(&census.scene)
        ),
        None => format!("alive after {frames}; no change of scene was recorded"),
    }
}

pub fn label(tally: &Tally) -> String {
    match &tally.line {
        Some((_, place)) => format!("{} {}", file_and_line(place), name(&tally.class)),
        None => name(&tally.class),
    }
}

/// One object a line, for each tally.
pub fn json(census: &Census) -> String {
    let line = |tally: &Tally| {
        let visit = |it: &Visit| json!({ "visit": it.number, "frame": census.frames[it.sample], "count": tally.counts[it.sample] });
        let object = json!({
            "type": tally.class,
            "call": tally.line.as_ref().map(|(call, _)| call.name()),
            "scene": (!census.scene.is_empty()).then_some(&census.scene),
            "visits": Vec::from_iter(census.visits.iter().map(visit)),
            "end": tally.counts.last(),
            "change": tally.change,
        });
        escaped(&at(tally.line.as_ref().map(|(_, place)| place), object).to_string())
    };
    Vec::from_iter(census.tallies.iter().map(line)).join("\n")
}
