//! The runtime against the model, from every driver, and proof that the comparison can fail.

mod support;

use arbitrary::{Arbitrary, Unstructured};
use poolproof_harness::conform::Counterexample;
use poolproof_harness::generate::{AnyProgram, Space};
use poolproof_harness::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};
use support::defect::Defect;
use support::naive::Naive;

/// proptest finds a divergence, and the harness shrinks it to a scenario.
fn search<S: Subject>(
    programs: impl Strategy<Value = Program>,
    make: impl Fn() -> S,
) -> Result<(), String> {
    let rng_seed = RngSeed::Fixed(support::seed());
    let config = Config { cases: 1500, rng_seed, failure_persistence: None, ..Config::default() };
    let outcome =
        TestRunner::new(config).run(&programs, |program| Ok(compare(&program, &mut make())?));
    match outcome {
        Err(TestError::Fail(_, program)) => {
            Err(Counterexample::search(&program, make).unwrap().to_string())
        }
        other => other.map_err(|error| error.to_string()),
    }
}

#[track_caller]
fn assert_agrees(programs: impl Strategy<Value = Program>) {
    search(programs, RuntimeSubject::default).unwrap_or_else(|scenario| panic!("\n{scenario}"));
}

fn steered(rule_set: RuleSet) -> impl Strategy<Value = Program> {
    Space::new(rule_set, Abilities::full()).strategy()
}

#[test]
fn the_runtime_agrees_under_2_2() {
    assert_agrees(steered(RuleSet::V2_2));
}

#[test]
fn the_runtime_agrees_under_3_0() {
    assert_agrees(steered(RuleSet::V3_0));
}

#[test]
fn the_runtime_agrees_under_3_5() {
    assert_agrees(steered(RuleSet::V3_5));
}

/// Not steered by the model, so a blind spot of the generator is not a blind spot here. Ids come in
/// any order, and may be made twice or never.
#[test]
fn the_runtime_agrees_on_blind_programs() {
    let verbs =
        [Verb::New, Verb::Create, Verb::Retain, Verb::Release, Verb::Autorelease, Verb::Use];
    let op = (0..22usize, prop::sample::select(verbs.to_vec()), 0..6u32, 0..6u32).prop_map(
        |(kind, verb, a, b)| {
            let (a, b) = (Id(a), Id(b));
            let others = [
                Op::Delete(a),
                Op::AddChild(a, b),
                Op::RemoveChild(a, b),
                Op::RemoveChildren(a),
                Op::RemoveFromParent(a),
                Op::Insert(a, b),
                Op::Erase(a, b),
                Op::Push,
                Op::Pop,
                Op::Drain,
                Op::Frame,
                Op::Shutdown,
                Op::OnDestroy(a, verb, b),
            ];
            others.get(kind).copied().unwrap_or(Op::Call(verb, a))
        },
    );
    let programs = (prop::sample::select(RuleSet::ALL), prop::collection::vec(op, 0..80));
    assert_agrees(programs.prop_map(|(rule_set, ops)| {
        let mut program = Program::new(Setup::new(rule_set), []);
        program.ops = ops;
        program
    }));
}

#[test]
fn proptest_catches_a_wrong_subject() {
    let scenario =
        search(steered(RuleSet::V3_5), || Naive::with(Defect::DrainReversed)).unwrap_err();
    assert!(
        scenario.contains("the model destroys a b, but the subject destroyed b a"),
        "{scenario}"
    );
}

#[test]
fn quickcheck_drives_the_same_generator() {
    let run = |property: fn(AnyProgram) -> bool| {
        let random = quickcheck::Gen::from_size_and_seed(100, support::seed());
        quickcheck::QuickCheck::new().rng(random).tests(500).quicktest(property)
    };
    assert_eq!(run(|any| compare(&any.0, &mut RuntimeSubject::default()).is_ok()).unwrap(), 500);
    let failure = run(|any| compare(&any.0, &mut Naive::with(Defect::StaleUseAccepted)).is_ok());
    assert!(format!("{:?}", failure.unwrap_err()).contains("expect fault object.dead"));
}

#[test]
fn the_fuzz_targets_pass_on_seeded_bytes() {
    let mut random = fastrand::Rng::with_seed(support::seed());
    for _ in 0..1000 {
        // High bytes make `arbitrary` go on with its lists.
        let bytes: Vec<u8> = (0..random.usize(..600))
            .map(|_| random.u8(..) | u8::from(random.u8(..8) > 0))
            .collect();
        let program = AnyProgram::arbitrary_take_rest(Unstructured::new(&bytes)).unwrap();
        fuzz::differential(&program);
        fuzz::parser(program.0.to_string().as_bytes());
        fuzz::runtime_api(fuzz::Script::arbitrary_take_rest(Unstructured::new(&bytes)).unwrap());
    }
}

/// The runtime, with one lie.
struct Liar {
    inner: RuntimeSubject,
    sent: usize,
    count: fn(usize, Id, u32) -> u32,
    holders: u32,
}

impl Liar {
    fn about_counts(count: fn(usize, Id, u32) -> u32) -> Liar {
        Liar { inner: RuntimeSubject::default(), sent: 0, count, holders: 0 }
    }
}

impl Subject for Liar {
    fn start(&mut self, setup: Setup) -> Result<(), Failure> {
        self.sent = 0;
        self.inner.start(setup)
    }

    fn apply(&mut self, op: Op, seen: &mut Observation) -> Result<(), Failure> {
        self.sent += 1;
        self.inner.apply(op, seen)?;
        assert!(seen.faults.is_empty(), "sent a fault");
        Ok(())
    }

    fn count(&self, id: Id) -> u32 {
        (self.count)(self.sent, id, self.inner.count(id))
    }

    fn holder_count(&self, id: Id) -> Option<u32> {
        Some(self.inner.holder_count(id)? + self.holders)
    }
}

fn caught_at(text: &str, count: fn(usize, Id, u32) -> u32) -> Option<usize> {
    let program = support::program(RuleSet::V3_5, text);
    compare(&program, &mut Liar::about_counts(count)).err().map(|divergence| divergence.sent)
}

#[test]
fn a_short_program_has_every_count_compared_at_every_step() {
    let text = "new bystander; new a; use a; use a";
    assert_eq!(
        caught_at(text, |sent, id, count| count + u32::from(sent == 3 && id == Id(0))),
        Some(3)
    );
    assert_eq!(caught_at(text, |_, _, count| count), None);
}

#[test]
fn a_long_program_has_the_involved_counts_compared_at_once_and_the_rest_in_time() {
    let text = "new bystander; repeat 1000; new a; end; repeat 4000; use a; end";
    assert_eq!(
        caught_at(text, |sent, id, count| count + u32::from(sent == 3000 && id == Id(1000))),
        Some(3000)
    );
    let lasting = caught_at(text, |sent, id, count| count + u32::from(sent >= 3000 && id == Id(0)));
    assert!((3000..=4001).contains(&lasting.unwrap()));
    assert_eq!(
        caught_at(text, |sent, id, count| count + u32::from(sent == 5001 && id == Id(0))),
        Some(5001)
    );
}

#[test]
fn a_wrong_holder_count_is_a_divergence() {
    let mut liar = Liar { holders: 1, ..Liar::about_counts(|_, _, count| count) };
    let divergence = compare(&support::program(RuleSet::V3_5, "create a"), &mut liar).unwrap_err();
    assert_eq!(divergence.mismatch, Mismatch::Holders(Id(0), 1, 2));
}

#[test]
fn a_panic_is_a_divergence() {
    let mut liar = Liar::about_counts(|_, _, _| panic!("boom"));
    let divergence = compare(&support::program(RuleSet::V3_5, "new a"), &mut liar).unwrap_err();
    assert_eq!(divergence.mismatch, Mismatch::Failure(Failure::new("panicked: boom")));
}

#[test]
fn a_subject_that_cannot_report_faults_is_sent_none() {
    let honest = || Liar::about_counts(|_, _, count| count);
    conform::assert_conforms(RuleSet::V2_2, 500, honest);

    let mut subject = honest();
    assert_eq!(
        compare(&support::program(RuleSet::V3_5, "create a; frame; use a; new b"), &mut subject),
        Ok(())
    );
    assert_eq!(subject.sent, 2);
}
