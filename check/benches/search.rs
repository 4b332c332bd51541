//! How fast `play` searches, beside replaying each order from the start.
//! docs/evidence/designs.md has the method. Any arguments are design files to use in place of ours.

use poolproof_check::{Limits, Orders, check_design, parse};
use poolproof_harness::Engine;
use poolproof_harness::scenario::{Scenario, Source};
use std::cell::Cell;
use std::collections::{HashSet, VecDeque};
use std::time::Instant;

const DESIGNS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/designs.pool");

fn main() {
    if !std::env::args().any(|arg| arg == "--bench") {
        return;
    }
    let mut files: Vec<_> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    if files.is_empty() {
        files.push(DESIGNS.to_owned());
    }
    for file in files {
        let text = std::fs::read(&file).expect("the file can be read");
        for (position, design) in
            parse(&Source::decode(&text)).expect("it is valid").iter().enumerate()
        {
            println!("design {} of {file}", position + 1);
            measure(design, &Engine::default());
        }
    }
}

fn measure(design: &Scenario, engine: &Engine) {
    // The replay has neither features nor a look ahead for leaks, but the search's time includes both.
    let whole = Cell::new(0);
    let search = || {
        let checked = Cell::new(0);
        let progress = |more| checked.set(checked.get() + more);
        let report =
            check_design(design, engine, Limits { progress: &progress, ..Limits::default() });
        (checked.get(), report.search.expect("the design reaches `play`").whole.states)
    };
    let one_core = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread starts");
    let searched = rate("search, one core", || {
        let (in_all, of_whole) = one_core.install(search);
        whole.set(of_whole);
        in_all
    });
    rate("search, all cores", || search().0);
    let replayed = rate("replay, one core", || replay(design, engine, whole.get()));
    println!("  ratio search-to-replay {:.1}", searched / replayed);
}

/// The same breadth-first search, with the same merging, which keeps orders and no world.
fn replay(design: &Scenario, engine: &Engine, most_states: usize) -> usize {
    let orders = Orders::new(design, engine);
    let (mut known, mut waiting) = (HashSet::new(), VecDeque::from([Vec::new()]));
    while let Some(order) = waiting.pop_front().filter(|_| known.len() < most_states) {
        let Some(reached) = orders.replay(&order) else { continue };
        if known.insert(reached.fingerprint()) {
            waiting.extend((0..reached.choices()).map(|choice| [&order[..], &[choice]].concat()));
            std::hint::black_box(reached.quits_cleanly());
        }
    }
    known.len()
}

/// Prints the times of `run`, which gives a number of states, and returns the states a second.
/// That is by processor time where it is known, which other programs disturb less than the clock.
fn rate(what: &str, run: impl Fn() -> usize) -> f64 {
    let (began, used) = (Instant::now(), processor_seconds());
    let states = run();
    let clock = began.elapsed().as_secs_f64();
    let processor = processor_seconds().zip(used).map(|(now, before)| now - before);
    let rate = states as f64 / processor.unwrap_or(clock);
    let processor = processor.map_or("unknown".to_owned(), |seconds| format!("{seconds:.2} s"));
    println!(
        "  {what:17} {states:6} states  clock {clock:.2} s  processor {processor}  {rate:.0} states a second"
    );
    rate
}

/// The user and system time of all our threads, which Linux gives in hundredths of a second.
fn processor_seconds() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/stat").ok()?;
    let fields = status.rsplit_once(')')?.1.split_whitespace();
    fields.skip(11).take(2).map(|ticks| Some(ticks.parse::<f64>().ok()? / 100.0)).sum()
}
