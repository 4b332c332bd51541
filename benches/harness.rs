//! How fast `conform` and `check` run. docs/evidence/performance.md has the method.

#[path = "../tests/support/cpp.rs"]
mod cpp;

use poolproof_check::check;
use poolproof_harness::conform::Campaign;
use poolproof_harness::external::{Command, Offer};
use poolproof_harness::generate::Space;
use poolproof_harness::scenario::{Source, parse};
use poolproof_harness::{Abilities, Engine, RuleSet, RuntimeSubject};
use std::fmt::Write;
use std::num::NonZeroUsize;
use std::time::Instant;

fn main() {
    if !std::env::args().any(|arg| arg == "--bench") {
        return;
    }
    if std::env::args().any(|arg| arg == "scenes") {
        return write_scenes();
    }
    time_protocol();
    if std::env::args().any(|arg| arg == "protocol") {
        return;
    }
    for &rule_set in RuleSet::ALL {
        let mut campaign = Campaign::new(Space::new(rule_set, Abilities::core()), 40_000);
        campaign.jobs = NonZeroUsize::MIN;
        let start = Instant::now();
        let outcome = campaign.run(&RuntimeSubject::default, |_| {});
        assert_eq!(outcome.counterexample, None);
        let rate = outcome.tally.operations as f64 / start.elapsed().as_secs_f64() / 1e6;
        println!(
            "conform {:4}  {rate:.2} million operations a second on one core",
            Engine::of(rule_set)
        );
    }
    for shape in ["wide", "deep", "scattered"] {
        for engine in [RuleSet::V2_2, RuleSet::V3_5].map(Engine::of) {
            let [small, large] =
                [100_000, 1_000_000].map(|objects| time_check(shape, &engine, objects));
            println!("ratio check-{shape}-{engine} ten-times-the-size {:.1}", large / small);
        }
    }
}

/// The adapter on the unoptimized stand-in, against one round trip and every count for each
/// operation. Small programs come first, because large ones make full counts look far worse.
fn time_protocol() {
    let flags = ["-Itests/standin", "-DSTANDIN_3_17"];
    let adapter = cpp::compile("tests/standin/adapter.cpp", "bench-adapter", 0, &flags);
    let mut everything = Command::new(adapter, []);
    everything.greet().unwrap().unwrap();
    let mut changes = everything.clone();
    changes.offers = vec![Offer::Changes];
    let mut ahead = everything.clone();
    ahead.offers.clear();
    let mut round_trips = ahead.clone();
    round_trips.writes_ahead = false;

    for (sizes, max_size, programs) in
        [("small", 1, 1000), ("default", Space::DEFAULT_MAX_SIZE, 200)]
    {
        let rate = |command: &Command| {
            let mut campaign =
                Campaign::new(Space::new(RuleSet::V3_5, Abilities::default()), programs);
            campaign.space.max_size = max_size;
            campaign.jobs = NonZeroUsize::MIN;
            let start = Instant::now();
            let outcome = campaign.run(&|| command.subject(), |_| {});
            assert_eq!(outcome.counterexample, None);
            outcome.tally.operations as f64 / start.elapsed().as_secs_f64()
        };
        let base = rate(&round_trips);
        println!("protocol {sizes}: {base:.0} operations a second in round trips with full counts");
        for (name, command) in
            [("ahead", &ahead), ("changes", &changes), ("every-offer", &everything)]
        {
            println!("ratio protocol-{sizes} {name} {:.1}", rate(command) / base);
        }
    }
}

/// Ten operations for each object, written out line by line, with all objects alive at once.
/// `scattered` is `wide` with its objects visited in an order that defeats the caches.
fn scene(shape: &str, objects: u32) -> String {
    let mut text = "new n0\n".to_owned();
    for n in 1..objects {
        let parent = if shape == "deep" { n - 1 } else { 0 };
        writeln!(text, "create n{n}\nadd-child n{parent} n{n}").unwrap();
    }
    let stride = if shape == "scattered" { 7919 } else { 1 };
    for n in (0..objects).map(|n| u64::from(n) * stride % u64::from(objects)) {
        writeln!(text, "retain n{n}\nautorelease n{n}\nuse n{n}\ninsert n0 n{n}\nretain n{n}\nerase n0 n{n}\nrelease n{n}\nframe").unwrap();
    }
    text + "release n0\nshutdown\nexpect live\n"
}

/// Ten operations for each enemy, which has a child, a field and a destructor.
fn members(enemies: u32) -> String {
    let frame = "create enemy;set enemy texture tex;create gun;add-child enemy gun;\
        add-child layer enemy;new sound;on-destroy enemy release sound;frame;\
        expect count enemy 1;remove-from-parent enemy;frame";
    let start = "new layer;new cache;create tex;put cache hero.png tex";
    format!("{start};repeat {enemies};{frame};end;release layer;release cache;shutdown;")
        .replace(';', "\n")
}

/// Files on which to time the command, which another build of it can read too.
fn write_scenes() {
    for objects in [5_000, 50_000] {
        let scenes = ["wide", "deep", "scattered"].map(|shape| (shape, scene(shape, objects)));
        for (name, text) in scenes.into_iter().chain([("members", members(objects))]) {
            let path = format!("{}/{name}-{}.pool", env!("CARGO_TARGET_TMPDIR"), 10 * objects);
            std::fs::write(&path, format!("engine 3.17\n{text}")).unwrap();
            println!("{path}");
        }
    }
}

/// Seconds to decode, parse and check it.
fn time_check(shape: &str, engine: &Engine, objects: u32) -> f64 {
    let (text, mut operations) = (scene(shape, objects), 0);
    let start = Instant::now();
    let memory = allocation_counter::measure(|| {
        let source = Source::decode(text.as_bytes());
        let report = check(&parse(&source).unwrap()[0], engine, &mut RuntimeSubject::default());
        assert!(report.findings.is_empty(), "{:?}", report.findings[0]);
        operations = report.operations;
    });
    let (seconds, megabytes) = (start.elapsed().as_secs_f64(), memory.bytes_max / 1_000_000);
    println!(
        "check {shape:9} {engine:4}  {operations:8} operations  {objects:7} objects  {seconds:5.2} s  {megabytes:4} MB"
    );
    seconds
}
