//! Pools and counts that a second thread touched.

use super::analysis::Analysis;
use super::ranking::{Findings, Rank};
use crate::format::{ClassId, FrameId};
use crate::ledger::Race;
use crate::report::{Finding, Level};
use crate::sites::Code;
use indexmap::IndexMap;

const RULE: &str = "thread.confined";

pub fn threads(analysis: &Analysis, found: &mut Findings) {
    pools(analysis, found);
    for (race, &count) in &analysis.ledger.races {
        // Using the pool is the worse mistake, and the race comes with it.
        if !race.calls.iter().any(|(_, stack)| analysis.foreign.contains(stack)) {
            found.add(Rank::Disorder, describe(analysis, race, count));
        }
    }
}

/// The start and the join of a thread are not recorded, so a loan cannot be told from a race that
/// went well this time.
pub fn loans(analysis: &Analysis, found: &mut Findings) {
    if found.has(Rank::Disorder) {
        return;
    }
    let main = analysis.ledger.pools.main_thread();
    for (&(_, stack), &(class, count)) in
        analysis.ledger.loans.iter().filter(|((thread, _), _)| *thread != main)
    {
        let Some(caller) = analysis.sites.at(stack).game.first() else { continue };
        let class = analysis.trace.class(class).unwrap_or("counted object").to_owned();
        let mut finding = Finding::new(Level::Note, RULE, class, count);
        finding.message = format!(
            "a second thread changed the count of {} between another's calls in one frame, which is a race unless that one waits for it",
            finding.subject()
        );
        finding.blame(analysis.place(Some(caller.frame)), "a second thread changes the count here");
        finding.advise(
            "",
            "retain before the worker starts and release after it ends, both on the main thread",
        );
        found.add(Rank::Remark, finding);
    }
}

/// One finding for each function that runs on a thread, however many objects it autoreleases.
fn pools(analysis: &Analysis, found: &mut Findings) {
    let main = analysis.ledger.pools.main_thread();
    let mut by_entry = IndexMap::<_, Finding>::new();
    for (&(_, stack), &(times, class)) in
        analysis.ledger.pools.uses.iter().filter(|((thread, _), _)| *thread != main)
    {
        let entry =
            analysis.sites.functions(stack).filter(|function| function.code == Code::Game).last();
        let line =
            analysis.receiving_line(analysis.sites.at(stack), analysis.sites.class_of(class), None);
        let finding = by_entry
            .entry(entry.map(|entry| entry.name))
            .or_insert_with(|| pool_finding(analysis, class, line));
        finding.count += if class == ClassId(0) { 0 } else { times };
        finding.candidates.extend(analysis.remark(line, "this uses the pool from that thread too"));
    }
    let misused =
        analysis.shapes().find(|(shape, _)| shape.dead_use.is_some() && analysis.is_foreign(shape));
    let mut used = misused.and_then(|(shape, _)| shape.dead_use);
    for mut finding in by_entry.into_values() {
        finding.count = finding.count.max(1);
        if let Some(used) = used.take() {
            finding.level = Level::Fault;
            let text = "an object that a second thread autoreleased was used here, after its death";
            finding.related.extend(analysis.remark(analysis.sites.at(used.stack).line(), text));
        }
        found.add(Rank::Disorder, finding);
    }
}

fn pool_finding(analysis: &Analysis, class: ClassId, line: Option<FrameId>) -> Finding {
    let class = analysis.trace.class(class);
    let mut finding = Finding::new(Level::Warning, RULE, class.unwrap_or_default().to_owned(), 0);
    finding.message = match class {
        Some(_) => format!("{} was autoreleased on a second thread", finding.subject()),
        None => "a second thread used the pools".to_owned(),
    };
    finding.blame(analysis.place(line), "all threads share one stack of pools, which has no lock");
    finding.advise(
        "destroy the object at the end of a frame that the worker knows nothing of, or corrupt the pool",
        "on a worker, make objects with `new`, and hand each reference to the main thread to release; `create` and `autorelease` belong on the main thread",
    );
    finding
}

fn describe(analysis: &Analysis, race: &Race, count: u64) -> Finding {
    let mut calls = race.calls;
    calls.sort_by_key(|&(thread, _)| thread == analysis.ledger.pools.main_thread());
    let [guest, host] = calls.map(|(_, stack)| analysis.sites.at(stack).line());
    let class = analysis.trace.class(race.class).unwrap_or("counted object").to_owned();
    let mut finding = Finding::new(
        if race.is_proved { Level::Fault } else { Level::Warning },
        RULE,
        class,
        count,
    );
    finding.message = if race.is_proved {
        format!("two threads raced on the count of {}", finding.subject())
    } else {
        format!(
            "two threads took turns at the count of {}, which is a race unless a lock orders them",
            finding.subject()
        )
    };
    finding.blame(analysis.place(guest), "a second thread changes the count here");
    finding.advise(
        "sometimes lose a retain or a release, since counts are not atomic",
        "retain before the worker starts and release after it ends, both on the main thread",
    );
    finding.related.extend(analysis.remark(host, "the other thread changes it here"));
    finding
}
