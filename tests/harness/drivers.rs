//! The pool under proptest, quickcheck and a fuzzer's tapes, and with planted defects.

#[path = "../../examples/rc_subject.rs"]
#[expect(dead_code, reason = "the example has a `main`")]
mod example;

use example::RcEngine;
use poolproof_harness::conform::{self, Counterexample};
use poolproof_harness::generate::Space;
use poolproof_harness::{
    Abilities, Edition, Failure, Id, Keyword, Observation, Op, Program, RuleSet, RuntimeSubject,
    Setup, Subject, Verb, fuzz,
};
use proptest::test_runner::{Config, FileFailurePersistence, RngSeed};
use std::panic::{AssertUnwindSafe, catch_unwind};

#[derive(Clone, Copy, PartialEq)]
enum Defect {
    None,
    PopReversed,
    PanicOnPop,
    PanicInConstructor,
    PanicInDrop,
    NeverFrees,
    NeedsShutdown,
    LosesAnAbility,
}

struct Planted {
    pool: RcEngine,
    defect: Defect,
    latest: Option<Op>,
}

fn planted(defect: Defect) -> impl Fn() -> Planted + Copy {
    move || {
        assert!(defect != Defect::PanicInConstructor, "planted");
        Planted { pool: RcEngine::default(), defect, latest: None }
    }
}

impl Drop for Planted {
    fn drop(&mut self) {
        assert!(self.defect != Defect::PanicInDrop, "planted");
    }
}

impl Subject for Planted {
    fn abilities(&self) -> Abilities {
        let abilities = self.pool.abilities();
        let has_started = !self.pool.pools.is_empty();
        match self.defect {
            Defect::NeverFrees => {
                abilities.without([Keyword::Create, Keyword::Release, Keyword::Autorelease])
            }
            Defect::LosesAnAbility if has_started => abilities.without([Keyword::Retain]),
            _ => abilities,
        }
    }

    fn start(&mut self, setup: Setup) -> Result<(), Failure> {
        self.pool.start(setup)
    }

    fn apply(&mut self, op: Op, seen: &mut Observation) -> Result<(), Failure> {
        self.latest = Some(op);
        assert!(op != Op::Pop || self.defect != Defect::PanicOnPop, "planted");
        if op == Op::Pop && self.defect == Defect::PopReversed {
            self.pool.pool().reverse();
        }
        self.pool.apply(op, seen)
    }

    fn count(&self, id: Id) -> u32 {
        self.pool.count(id)
    }

    fn finish(&mut self) -> Result<(), Failure> {
        assert!(self.defect != Defect::NeedsShutdown || self.latest == Some(Op::Shutdown));
        Ok(())
    }
}

const DRIVERS: [fn(u64, Defect); 3] = [by_proptest, by_quickcheck, by_tapes];

fn by_proptest(seed: u64, defect: Defect) {
    let rng_seed = RngSeed::Fixed(seed);
    let config = Config { rng_seed, failure_persistence: None, ..Config::default() };
    conform::assert_proptest(RuleSet::V3_5.edition(), config, planted(defect));
}

fn by_quickcheck(seed: u64, defect: Defect) {
    conform::assert_quickcheck(RuleSet::V3_5.edition(), Some(seed), planted(defect));
}

fn by_tapes(seed: u64, defect: Defect) {
    let mut random = fastrand::Rng::with_seed(seed);
    for length in 0..256 {
        let tape: Vec<u8> = (0..length).map(|_| random.u8(..)).collect();
        fuzz::conforms(RuleSet::V3_5.edition(), &tape, planted(defect));
    }
}

#[track_caller]
fn fails_with(part: &str, test: impl FnOnce()) -> String {
    let panic = catch_unwind(AssertUnwindSafe(test)).expect_err(part);
    let message = *panic.downcast::<String>().unwrap();
    assert!(message.contains(part), "{message}");
    message
}

#[test]
fn a_correct_pool_passes_unless_it_went_untested() {
    for drive in DRIVERS {
        drive(1, Defect::None);
        fails_with("nothing was tested", || drive(1, Defect::NeverFrees));
        fails_with("were not sent", || drive(1, Defect::LosesAnAbility));
    }
}

#[test]
fn each_failure_is_a_short_scenario_that_replays() {
    let defects = [
        (Defect::PopReversed, "the model destroys"),
        (Defect::PanicOnPop, "panicked: planted"),
        (Defect::PanicInConstructor, "panicked in its constructor"),
        (Defect::PanicInDrop, "panicked in `Drop`"),
    ];
    for drive in DRIVERS {
        for (defect, words) in defects {
            let message = fails_with(words, || drive(1, defect));
            assert_eq!(message, fails_with("assert_replays", || drive(1, defect)));
            let scenario = &message[message.find('#').unwrap()..];
            assert!(scenario.lines().filter(|it| !it.starts_with('#')).count() < 12, "{scenario}");
            fails_with(words, || conform::assert_replays(scenario, planted(defect)));
            conform::assert_replays(scenario, RcEngine::default);
        }
    }
}

#[test]
fn a_campaign_points_at_a_replay_on_the_subject() {
    let reversed = planted(Defect::PopReversed);
    let message =
        fails_with("assert_replays", || conform::assert_conforms(RuleSet::V3_5, 100, reversed));
    assert!(!message.contains("poolproof check"), "{message}");

    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &message[message.find('#').unwrap()..]).unwrap();
    fails_with("the model destroys", || conform::assert_replays_file(&file, reversed));
    conform::assert_replays_file(&file, RcEngine::default);
}

#[test]
fn a_replay_refuses_what_it_could_not_check() {
    conform::assert_replays("engine 3.17\ncreate a\nframe\nexpect destroyed a", RcEngine::default);
    for (text, words) in [
        ("", "no statement"),
        ("creat a", "line 1"),
        ("new a\nexpect count a 2", "line 2"),
        ("new a\nnew b\nadd-child a b", "sent 2 of 3"),
        ("scenario one\nnew a\nscenario two\nengine 2.2\ncreate a\ncreate b\nframe", "`two`"),
    ] {
        fails_with(words, || conform::assert_replays(text, RcEngine::default));
    }
    fails_with("cannot be read", || conform::assert_replays_file("none.pool", RcEngine::default));
    let cascade = "examples/parent_cascade.pool";
    fails_with("was sent", || conform::assert_replays_file(cascade, RcEngine::default));
}

#[test]
fn a_search_stays_within_the_abilities() {
    let unclosed = Program::new(Setup::new(RuleSet::V3_5), [Op::Call(Verb::Create, Id(0))]);
    assert_eq!(Counterexample::search(&unclosed, planted(Defect::NeedsShutdown)), None);

    let beyond = Space::new(RuleSet::V3_5, Abilities::core());
    let programs: Vec<_> = (0..100).map(|index| beyond.seeded(1, index)).collect();
    let search =
        |defect| programs.iter().find_map(|it| Counterexample::search(it, planted(defect)));
    assert_eq!(search(Defect::NeedsShutdown), None);
    assert!(search(Defect::PanicOnPop).is_some());
}

#[test]
#[ignore = "slow; .ci/run runs it"]
fn twenty_default_runs_pass_the_pool_and_catch_a_reversed_pop() {
    for drive in DRIVERS {
        for seed in 0..20 {
            drive(seed, Defect::None);
            fails_with("the model destroys", || drive(seed, Defect::PopReversed));
        }
    }
}

#[test]
fn every_operation_is_sent_to_a_subject_with_extensions() {
    for edition in [RuleSet::V2_2.edition(), Edition::Axmol] {
        let rng_seed = RngSeed::Fixed(1);
        let config = Config { cases: 30, rng_seed, failure_persistence: None, ..Config::default() };
        conform::assert_proptest(edition, config, RuntimeSubject::default);
    }
}

#[test]
fn proptest_tries_its_regression_file_first() {
    let folder = tempfile::tempdir().unwrap();
    let path: &str = folder.path().join("seeds.txt").to_str().unwrap().to_owned().leak();
    let run = |cases| {
        let file = Box::new(FileFailurePersistence::Direct(path));
        let rng_seed = RngSeed::Fixed(1);
        let config =
            Config { cases, rng_seed, failure_persistence: Some(file), ..Config::default() };
        conform::assert_proptest(RuleSet::V3_5.edition(), config, planted(Defect::PopReversed));
    };
    fails_with("nothing was tested", || run(0));
    fails_with("diverges", || run(256));
    fails_with("diverges", || run(0));
}

/// Runs itself again, in a process whose panic hook aborts as libFuzzer's does.
#[test]
fn a_hook_that_aborts_sees_only_the_shrunk_scenario() {
    if std::env::var_os("WITH_ABORTING_HOOK").is_some() {
        std::panic::set_hook(Box::new(|panic| {
            eprintln!("hook: {panic}");
            std::process::exit(70);
        }));
        by_tapes(1, Defect::PanicOnPop);
        return;
    }
    let mut child = std::process::Command::new(std::env::current_exe().unwrap());
    child.args(["a_hook_that_aborts", "--nocapture"]).env("WITH_ABORTING_HOOK", "1");
    let output = child.output().unwrap();
    let printed = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(70), "{printed}");
    assert!(printed.contains("\npush\npop\n") && printed.contains("The panic was at"), "{printed}");
}
