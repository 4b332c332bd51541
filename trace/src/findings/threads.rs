//! Pools and counts that a second thread touched.

use super::analysis::Case;
use super::ranking::{Docket, Rank};
use crate::format::{ClassId, FrameId};
use crate::ledger::Race;
use crate::report::{Finding, Level};
use crate::sites::Code;
use indexmap::IndexMap;

const RULE: &str = "thread.confined";

pub fn threads(case: &Case, docket: &mut Docket) {
    pools(case, docket);
    for (race, &count) in &case.ledger.races {
        // Using the pool is the worse mistake, and the race comes with it.
        if !race.calls.iter().any(|(_, stack)| case.foreign.contains(stack)) {
            docket.add(Rank::Disorder, describe(case, race, count));
        }
    }
}

/// The start and the join of a thread are not recorded, so a loan cannot be told from a race that
/// went well this time.
pub fn loans(case: &Case, docket: &mut Docket) {
    if docket.has(Rank::Disorder) {
        return;
    }
    let main = case.ledger.pools.main_thread();
    for (&(_, stack), &(class, count)) in
        case.ledger.loans.iter().filter(|((thread, _), _)| *thread != main)
    {
        let Some(caller) = case.sites.at(stack).game.first() else { continue };
        let class = case.trace.class(class).unwrap_or("counted object").to_owned();
        let mut finding = Finding::new(Level::Note, RULE, class, count);
        finding.message = format!(
            "a second thread retained {} between another's calls in one frame, which is a race unless that one waits for it",
            finding.subject()
        );
        finding.blame(case.place(Some(caller.frame)), "a second thread changes the count here");
        finding.advise(
            "",
            "retain before the worker starts and release after it ends, both on the main thread",
        );
        docket.add(Rank::Remark, finding);
    }
}

/// One finding for each function that runs on a thread, however many objects it autoreleases.
fn pools(case: &Case, docket: &mut Docket) {
    let main = case.ledger.pools.main_thread();
    let mut by_entry = IndexMap::<_, Finding>::new();
    for (&(_, stack), &(times, class)) in
        case.ledger.pools.uses.iter().filter(|((thread, _), _)| *thread != main)
    {
        let entry =
            case.sites.functions(stack).filter(|function| function.code == Code::Game).last();
        let line = case.receiver(case.sites.at(stack), case.sites.class_of(class), None);
        let finding = by_entry
            .entry(entry.map(|entry| entry.name))
            .or_insert_with(|| pool_finding(case, class, line));
        finding.count += if class == ClassId(0) { 0 } else { times };
        finding.candidates.extend(case.remark(line, "this uses the pool from that thread too"));
    }
    let harmed =
        case.shapes().find(|(shape, _)| shape.dead_use.is_some() && case.is_foreign(shape));
    let mut used = harmed.and_then(|(shape, _)| shape.dead_use);
    for mut finding in by_entry.into_values() {
        finding.count = finding.count.max(1);
        if let Some(used) = used.take() {
            finding.level = Level::Fault;
            let text = "an object that a second thread autoreleased was used here, after its death";
            finding.related.extend(case.remark(case.sites.at(used.stack).line(), text));
        }
        docket.add(Rank::Disorder, finding);
    }
}

fn pool_finding(case: &Case, class: ClassId, line: Option<FrameId>) -> Finding {
    let class = case.trace.class(class);
    let mut finding = Finding::new(Level::Warning, RULE, class.unwrap_or_default().to_owned(), 0);
    finding.message = match class {
        Some(_) => format!("{} was autoreleased on a second thread", finding.subject()),
        None => "a second thread used the pools".to_owned(),
    };
    finding.blame(case.place(line), "all threads share one stack of pools, which has no lock");
    finding.advise(
        "destroy the object at the end of a frame that the worker knows nothing of, or corrupt the pool",
        "on a worker, make objects with `new`, and hand each reference to the main thread to release; `create` and `autorelease` belong on the main thread",
    );
    finding
}

fn describe(case: &Case, race: &Race, count: u64) -> Finding {
    let mut calls = race.calls;
    calls.sort_by_key(|&(thread, _)| thread == case.ledger.pools.main_thread());
    let [guest, host] = calls.map(|(_, stack)| case.sites.at(stack).line());
    let class = case.trace.class(race.class).unwrap_or("counted object").to_owned();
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
    finding.blame(case.place(guest), "a second thread changes the count here");
    finding.advise(
        "sometimes lose a retain or a release, since counts are not atomic",
        "retain before the worker starts and release after it ends, both on the main thread",
    );
    finding.related.extend(case.remark(host, "the other thread changes it here"));
    finding
}
