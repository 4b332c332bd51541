//! The runtime against the model, from every driver.

use crate::subjects::defect::Defect;
use crate::subjects::naive::Naive;
use crate::support::checked::checked;
use crate::support::exercise::assert_whole_runtime;
use crate::{blind, support};
use arbitrary::{Arbitrary, Unstructured};
use poolproof_harness::conform::Counterexample;
use poolproof_harness::generate::{AnyProgram, Space};
use poolproof_harness::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};
use std::cell::RefCell;
use std::sync::{Arc, Mutex};

/// proptest finds a divergence, and the harness shrinks it to a scenario. Without one, the result is
/// the programs that ran.
fn search<S: Subject>(
    programs: impl Strategy<Value = Program>,
    make: impl Fn() -> S,
) -> Result<Vec<Program>, String> {
    let passed = RefCell::new(Vec::new());
    let outcome = TestRunner::new(config(1000)).run(&programs.no_shrink(), |program| {
        assert_eq!(compare_counted(&program, &mut make())?.withheld, 0);
        passed.borrow_mut().push(program);
        Ok(())
    });
    match outcome {
        Ok(()) => Ok(passed.take()),
        Err(TestError::Fail(_, program)) => {
            Err(Counterexample::search(&program, make).unwrap().to_string())
        }
        Err(error) => Err(error.to_string()),
    }
}

fn config(cases: u32) -> Config {
    let rng_seed = RngSeed::Fixed(support::seed());
    Config { cases, rng_seed, failure_persistence: None, ..Config::default() }
}

#[track_caller]
fn assert_agrees(programs: impl Strategy<Value = Program>, what: &str) -> Vec<Program> {
    let programs =
        search(programs, RuntimeSubject::audited).unwrap_or_else(|scenario| panic!("\n{scenario}"));
    report(&programs, what);
    programs
}

fn report(programs: &[Program], what: &str) {
    let operations = programs.iter().map(|program| program.ops.len() as u64).sum();
    let figures = [(programs.len() as u64, "programs"), (operations, "operations")];
    checked(&figures, &format!("the runtime against the model: {what}"));
}

#[track_caller]
fn assert_agrees_on_every_rule(rule_set: RuleSet) {
    let space = Space::new(rule_set, RuntimeSubject::audited().abilities());
    let programs = assert_agrees(space.strategy(), &format!("proptest, {rule_set:?}"));
    assert_whole_runtime(&[rule_set], programs);
}

#[test]
fn the_runtime_agrees_under_2_2() {
    assert_agrees_on_every_rule(RuleSet::V2_2);
}

#[test]
fn the_runtime_agrees_under_3_0() {
    assert_agrees_on_every_rule(RuleSet::V3_0);
}

#[test]
fn the_runtime_agrees_under_3_5() {
    assert_agrees_on_every_rule(RuleSet::V3_5);
}

#[test]
fn the_runtime_agrees_on_blind_programs() {
    assert_agrees(blind::core_programs(), "proptest, blind");
}

/// Compares programs until `operations` have been sent, and sees to it that they were no idle ones.
fn compare_reentrant_programs(operations: usize, words: &[u32]) {
    let mut random = fastrand::Rng::with_seed(support::seed());
    let mut subject = RuntimeSubject::audited();
    let (mut sent, mut lines, mut busy) = (0, 0, 0);
    while sent < operations {
        let words = words[random.usize(..words.len())];
        let program = blind::reentrant_program(&mut random, words);
        let compared = compare_counted(&program, &mut subject).unwrap_or_else(|divergence| {
            match Counterexample::search(&program, RuntimeSubject::audited) {
                Some(scenario) => panic!("\n{scenario}"),
                None => panic!("a fresh subject does not diverge {divergence}\n{program:?}"),
            }
        });
        // From 3.0 a comparison stops where the order of a dying map's keys would show.
        let may_stop = words > 0 && program.setup.rule_set != RuleSet::V2_2;
        assert!(compared.withheld == 0 || may_stop);
        sent += compared.operations;
        let mut model = program.setup.model();
        for &op in &program.ops[..compared.operations] {
            for event in model.apply(op) {
                lines += usize::from(matches!(event, Event::Line(..)));
                busy += usize::from(matches!(event, Event::Fault(Fault(FaultKind::HolderBusy, _))));
            }
        }
    }
    assert!(lines > sent / 10 && busy > sent / 1000);
    let figures = [(sent as u64, "operations"), (lines as u64, "statements in destructors")];
    checked(&figures, "the runtime against the model: blind, with destructors");
}

#[test]
fn the_runtime_agrees_when_destructors_change_lists() {
    compare_reentrant_programs(100_000, &[0]);
}

/// The runtime searches up to 8 names, and hashes more.
#[test]
fn the_runtime_agrees_on_fields_maps_and_caches() {
    compare_reentrant_programs(100_000, &[1, 1, 1, 1, 1, 1, 2, 2, 3, 30]);
}

/// The runtime indexes a list of over 512, and a destructor may ask for one in mid-purge.
#[test]
fn the_runtime_agrees_on_purges_of_long_caches() {
    let mut random = fastrand::Rng::with_seed(support::seed());
    let cache = Id(0);
    for &rule_set in RuleSet::ALL.iter().cycle().take(30) {
        let mut ops = vec![Op::Call(Verb::New, cache)];
        for item in (1..600).map(Id) {
            ops.extend([Op::Call(Verb::Create, item), Op::Insert(cache, item)]);
        }
        ops.push(Op::Frame);
        for _ in 0..2000 {
            let [one, other] = [(); 2].map(|()| Id(random.u32(1..600)));
            ops.push(match random.u8(..50) {
                0 if ops.len() > 2400 => Op::Member(Member::PurgeUnused(cache)),
                ..10 => Op::Call(Verb::Retain, one),
                10..15 => Op::Insert(cache, one),
                15..20 => Op::Erase(cache, one),
                20..35 => Op::on(Callback::Destroy, one, Line::Call(Verb::Release, other)),
                _ => Op::on(Callback::Destroy, one, Line::Erase(cache, other)),
            });
        }
        ops.extend([Op::Member(Member::PurgeUnused(cache)), Op::Call(Verb::Release, cache)]);
        let program = Program::new(Setup::new(rule_set), ops);
        let compared = compare_counted(&program, &mut RuntimeSubject::audited());
        assert_eq!(compared.unwrap_or_else(|it| panic!("{it}\n{program}")).withheld, 0);
    }
}

/// Each side looks only at the items that have lost a reference, so every kind of release is tried.
#[test]
fn the_runtime_agrees_on_repeated_purges_of_a_long_cache() {
    let mut random = fastrand::Rng::with_seed(support::seed());
    let cache = Id(0);
    for &rule_set in RuleSet::ALL {
        let mut ops = vec![Op::Call(Verb::New, cache)];
        let mut last_releases: Vec<Vec<Op>> = Vec::new();
        for round in 0..2500 {
            let [item, user] = [Id(2 * round + 1), Id(2 * round + 2)];
            ops.extend([
                Op::Call(Verb::New, item),
                Op::Call(Verb::New, user),
                Op::Insert(cache, item),
            ]);
            let (release, end_user) =
                (Op::Call(Verb::Release, item), Op::Call(Verb::Release, user));
            let (before, last) = match random.u8(..6) {
                0 => (vec![], vec![release]),
                1 => (vec![], vec![Op::Call(Verb::Autorelease, item), Op::Frame]),
                2 => (vec![Op::AddChild(user, item), release], vec![Op::RemoveFromParent(item)]),
                3 => (vec![Op::AddChild(user, item), release], vec![end_user]),
                4 => (vec![Op::OnDestroy(user, Verb::Release, item)], vec![end_user]),
                _ => (
                    vec![Op::Member(Member::Set(user, Word(0), Some(item))), release],
                    vec![end_user],
                ),
            };
            ops.extend(before);
            last_releases.push(last);
            if round > 700 {
                ops.extend(last_releases.swap_remove(random.usize(..last_releases.len())));
            }
            if random.bool() {
                ops.push(Op::Member(Member::PurgeUnused(cache)));
            }
        }
        let program = Program::new(Setup::new(rule_set), ops);
        let compared = compare_counted(&program, &mut RuntimeSubject::audited());
        assert!(compared.unwrap_or_else(|it| panic!("{it}")).destructions > 2500);
    }
}

#[test]
#[ignore = "takes a minute"]
fn the_runtime_agrees_at_length_when_destructors_change_lists() {
    compare_reentrant_programs(10_000_000, &[0, 0, 0, 0, 1, 1, 1, 2, 2, 3, 30]);
}

#[test]
fn proptest_catches_a_wrong_subject() {
    let space = Space::new(RuleSet::V3_5, Naive::default().abilities());
    let scenario = search(space.strategy(), || Naive::with(Defect::DrainReversed)).unwrap_err();
    assert!(
        scenario.contains("the model destroys a b, but the subject destroyed b a"),
        "{scenario}"
    );
}

#[test]
fn quickcheck_drives_the_same_generator() {
    static SEEN: Mutex<Vec<Program>> = Mutex::new(Vec::new());
    let run = |property: fn(AnyProgram) -> bool| {
        let random = quickcheck::Gen::from_size_and_seed(100, support::seed());
        quickcheck::QuickCheck::new().rng(random).tests(500).quicktest(property)
    };
    let passed = run(|AnyProgram(program)| {
        SEEN.lock().unwrap().push(program.clone());
        compare_counted(&program, &mut RuntimeSubject::audited()).is_ok_and(|it| it.withheld == 0)
    });
    assert_eq!(passed.unwrap(), 500);
    report(&SEEN.lock().unwrap(), "quickcheck");
    assert_whole_runtime(RuleSet::ALL, SEEN.lock().unwrap().drain(..));

    let failure = run(|any| compare(&any.0, &mut Naive::with(Defect::StaleUseAccepted)).is_ok());
    assert!(format!("{:?}", failure.unwrap_err()).contains("expect fault object.dead"));
}

#[test]
fn the_fuzz_targets_pass_on_seeded_bytes() {
    let mut random = fastrand::Rng::with_seed(support::seed());
    let mut programs = Vec::new();
    for _ in 0..1000 {
        let mut bytes = vec![0; random.usize(..1000)];
        random.fill(&mut bytes);
        let program = AnyProgram::arbitrary_take_rest(Unstructured::new(&bytes)).unwrap();
        fuzz::differential(&program);
        crate::targets::parser(program.0.to_string().as_bytes());
        programs.push(program.0);
    }
    report(&programs, "the fuzz target");
    assert_whole_runtime(RuleSet::ALL, programs);
}

/// The inputs from which a fuzz target starts.
fn seeds_of(target: &str) -> impl Iterator<Item = Vec<u8>> {
    let files = std::fs::read_dir(format!("fuzz/corpus/{target}")).unwrap().map(Result::unwrap);
    let seeds = files.filter(|file| file.file_name().to_string_lossy().starts_with("seed-"));
    seeds.map(|file| std::fs::read(file.path()).unwrap())
}

#[test]
fn the_seeds_of_the_differential_target_decode_to_scenarios_with_every_rule() {
    let decode = |input: Vec<u8>| {
        let run = support::command::with_input(&["decode", "-"], &input);
        let scenario = support::scenario(&run.shows(0, &["The runtime agrees"]).out);
        let program = scenario.program(scenario.engines()[0].edition());
        assert_eq!(program, AnyProgram::arbitrary_take_rest(Unstructured::new(&input)).unwrap().0);
        program
    };
    assert_whole_runtime(RuleSet::ALL, seeds_of("differential").map(decode).collect::<Vec<_>>());
}

/// The runtime, which notes each program that it is sent.
struct Witness {
    inner: RuntimeSubject,
    programs: Arc<Mutex<Vec<Program>>>,
    latest: Option<Program>,
}

impl Subject for Witness {
    fn start(&mut self, setup: Setup) -> Result<(), Failure> {
        self.latest = Some(Program::new(setup, []));
        self.inner.start(setup)
    }

    fn apply(&mut self, op: Op, seen: &mut Observation) -> Result<(), Failure> {
        self.latest.as_mut().unwrap().ops.push(op);
        self.inner.apply(op, seen)
    }

    fn count(&self, id: Id) -> u32 {
        self.inner.count(id)
    }

    fn abilities(&self) -> Abilities {
        self.inner.abilities()
    }

    fn finish(&mut self) -> Result<(), Failure> {
        self.programs.lock().unwrap().extend(self.latest.take());
        Ok(())
    }
}

type MakeWitness = Box<dyn Fn() -> Witness + Send + Sync>;

/// What reaches the runtime when `drive` is called for each rule set.
fn sent_by(drive: impl Fn(RuleSet, MakeWitness)) -> Vec<Program> {
    let all = Arc::new(Mutex::new(Vec::new()));
    for &rule_set in RuleSet::ALL {
        let all = Arc::clone(&all);
        let make = move || Witness {
            inner: RuntimeSubject::audited(),
            programs: Arc::clone(&all),
            latest: None,
        };
        drive(rule_set, Box::new(make));
    }
    std::mem::take(&mut all.lock().unwrap())
}

#[test]
fn the_seeds_of_the_subject_target_send_every_rule() {
    let sent = sent_by(|rule_set, make| {
        seeds_of("subject").for_each(|tape| fuzz::conforms(rule_set.edition(), &tape, &make));
    });
    assert_whole_runtime(RuleSet::ALL, sent);
}

#[test]
fn each_call_for_a_test_sends_every_rule() {
    let drivers: [fn(RuleSet, MakeWitness); 3] = [
        |rules, make| conform::assert_conforms(rules, 100, make),
        |rules, make| conform::assert_proptest(rules.edition(), config(100), make),
        |rules, make| conform::assert_quickcheck(rules.edition(), Some(support::seed()), make),
    ];
    for drive in drivers {
        assert_whole_runtime(RuleSet::ALL, sent_by(drive));
    }
}
