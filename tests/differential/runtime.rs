//! The runtime against the model, from every driver, and proof that the comparison can fail.

use crate::support;
use crate::support::defect::Defect;
use crate::support::exercise::assert_whole_runtime;
use crate::support::naive::Naive;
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
fn assert_agrees(programs: impl Strategy<Value = Program>) -> Vec<Program> {
    search(programs, RuntimeSubject::default).unwrap_or_else(|scenario| panic!("\n{scenario}"))
}

#[track_caller]
fn assert_agrees_on_every_rule(rule_set: RuleSet) {
    let space = Space::new(rule_set, RuntimeSubject::default().abilities());
    assert_whole_runtime(&[rule_set], assert_agrees(space.strategy()));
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

/// Not steered by the model, so a blind spot of the generator is not a blind spot here. Ids come in
/// any order, and may be made twice or never.
#[test]
fn the_runtime_agrees_on_blind_programs() {
    let verbs =
        [Verb::New, Verb::Create, Verb::Retain, Verb::Release, Verb::Autorelease, Verb::Use];
    let id = || (0..6u32).prop_map(Id);
    let owner = prop::option::weighted(0.2, id());
    let op = (0..22usize, prop::sample::select(verbs.to_vec()), id(), id(), owner).prop_map(
        |(kind, verb, a, b, owner)| {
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
            let op = others.get(kind).copied().unwrap_or(Op::Call(verb, a));
            owner.zip(op.line()).map_or(op, |(owner, line)| Op::on(Callback::Destroy, owner, line))
        },
    );
    let programs = (prop::sample::select(RuleSet::ALL), prop::collection::vec(op, 0..80));
    assert_agrees(
        programs.prop_map(|(rules, ops)| Program::equivalent_to(Setup::new(rules), &ops)),
    );
}

/// Blind too. It builds lists, gives their members lines of every kind, and tears them down, with
/// operands that may be dead or yet to be made. With `words` above 0, it uses that many names for
/// fields and keys.
fn blind_reentrant_program(random: &mut fastrand::Rng, words: u32) -> Program {
    use Verb::{Autorelease, Create, New, Release, Retain, Use};
    let mut setup = Setup::new(RuleSet::ALL[random.usize(..RuleSet::ALL.len())]);
    if random.u8(..10) == 0 {
        setup.max_count = random.u32(2..5).try_into().unwrap();
    }
    let objects = random.u32(3..12);
    let mut ops = Vec::new();
    let mut holders = Vec::new();
    for id in 0..objects {
        ops.push(Op::Call(Create, Id(id)));
        let holder = Id(random.u32(..id.max(1)));
        holders.push(holder);
        let holder_kinds = [Op::AddChild(holder, Id(id)), Op::Insert(holder, Id(id))];
        ops.push(match random.u8(..6) {
            kind if kind == 0 || id == 0 => Op::Call(Retain, Id(id)),
            2..5 if words > 0 => Op::Member(member_call(random, words, holder, Id(id))),
            kind => holder_kinds[usize::from(kind == 1)],
        });
    }
    let any = |random: &mut fastrand::Rng| Id(random.u32(..objects + 1));
    let line = |random: &mut fastrand::Rng, a: Id| {
        let b = any(random);
        if words > 0 && random.bool() {
            return Line::Member(member_call(random, words, a, b));
        }
        match random.u8(..16) {
            0 => Line::Call([New, Create, Retain, Autorelease, Use][random.usize(..5)], a),
            1 | 2 => Line::Call(Release, a),
            3 => Line::Delete(a),
            4..=6 => Line::AddChild(a, b),
            7 | 8 => Line::RemoveChild(a, b),
            9 | 10 => Line::RemoveChildren(a),
            11..=13 => Line::RemoveFromParent(a),
            14 => Line::Insert(a, b),
            _ => Line::Erase(a, b),
        }
    };
    for _ in 0..random.u32(..4 * objects) {
        let owner = any(random);
        let operand = if random.u8(..8) == 0 { owner } else { any(random) };
        // A member is locked only against the destructor of its own value.
        let line = match holders.get(owner.0 as usize).filter(|_| words > 0 && random.bool()) {
            Some(&holder) => Line::Member(member_call(random, words, holder, operand)),
            None => line(random, operand),
        };
        ops.push(Op::on(Callback::Destroy, owner, line));
    }
    ops.push(Op::Frame);
    for _ in 0..random.u32(..3 * objects + 5 * words) {
        let operand = any(random);
        ops.push(match random.usize(..30) {
            kind @ ..5 => [Op::Push, Op::Pop, Op::Drain, Op::Frame, Op::Shutdown][kind],
            5..15 if words > 0 => {
                let holder = holders[random.usize(..holders.len())];
                Op::Member(member_call(random, words, holder, operand))
            }
            _ => line(random, operand).op(),
        });
    }
    ops.extend([Op::Call(Release, Id(0)), Op::Shutdown]);
    Program::equivalent_to(setup, &ops)
}

fn member_call(random: &mut fastrand::Rng, words: u32, owner: Id, value: Id) -> Member {
    let word = Word(random.u32(..words));
    match random.u8(..10) {
        0..3 => Member::Set(owner, word, Some(value)),
        3 => Member::Set(owner, word, None),
        4..7 => Member::Put(owner, word, value),
        7 => Member::EraseKey(owner, word),
        _ => Member::PurgeUnused(owner),
    }
}

/// Compares programs until `operations` have been sent, and sees to it that they were no idle ones.
fn compare_reentrant_programs(operations: usize, words: &[u32]) {
    let mut random = fastrand::Rng::with_seed(support::seed());
    let mut subject = RuntimeSubject::default();
    let (mut sent, mut lines, mut busy) = (0, 0, 0);
    while sent < operations {
        let words = words[random.usize(..words.len())];
        let program = blind_reentrant_program(&mut random, words);
        let compared = compare_counted(&program, &mut subject).unwrap_or_else(|divergence| {
            match Counterexample::search(&program, RuntimeSubject::default) {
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
    println!("{sent} operations ran {lines} destructor lines, of which {busy} were holder.busy");
    assert!(lines > sent / 10 && busy > sent / 1000);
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
        let compared = compare_counted(&program, &mut RuntimeSubject::default());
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
        let compared = compare_counted(&program, &mut RuntimeSubject::default());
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
        compare_counted(&program, &mut RuntimeSubject::default()).is_ok_and(|it| it.withheld == 0)
    });
    assert_eq!(passed.unwrap(), 500);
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

        // Odd bytes make `arbitrary` go on with its lists.
        bytes.truncate(random.usize(..600));
        bytes.iter_mut().for_each(|byte| *byte |= u8::from(random.u8(..8) > 0));
        crate::targets::runtime_api(
            crate::targets::Script::arbitrary_take_rest(Unstructured::new(&bytes)).unwrap(),
        );
    }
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
            inner: RuntimeSubject::default(),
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

#[test]
fn a_comparison_says_how_much_it_covered() {
    let program = support::program(RuleSet::V3_5, "create a; frame; use a; new b");
    let compared = compare_counted(&program, &mut Liar::about_counts(|_, _, count| count)).unwrap();
    assert_eq!((compared.operations, compared.withheld, compared.destructions), (2, 2, 1));
    assert!(compared.covers(Aspect::Holders) && !compared.covers(Aspect::Parents));

    let family = "push; new a; new b; new c; add-child a b; add-child a c";
    let program = support::program(RuleSet::V3_5, family);
    let compared = compare_counted(&program, &mut RuntimeSubject::default()).unwrap();
    assert!(Aspect::ALL.iter().all(|&aspect| compared.covers(aspect)));
}

/// The runtime with fewer abilities. It misstates `lie`, but only after operation number `when`.
#[derive(Default)]
struct Lapse {
    inner: RuntimeSubject,
    abilities: Abilities,
    lie: Option<Aspect>,
    when: usize,
    sent: usize,
    children_listed: std::cell::Cell<usize>,
}

impl Lapse {
    fn lies_about(&self, aspect: Aspect) -> bool {
        self.lie == Some(aspect) && self.sent == self.when
    }
}

impl Subject for Lapse {
    fn start(&mut self, setup: Setup) -> Result<(), Failure> {
        self.inner.start(setup)
    }

    fn apply(&mut self, op: Op, seen: &mut Observation) -> Result<(), Failure> {
        self.sent += 1;
        self.inner.apply(op, seen)
    }

    fn count(&self, id: Id) -> u32 {
        self.inner.count(id)
    }

    fn abilities(&self) -> Abilities {
        self.abilities.clone()
    }

    fn holder_count(&self, id: Id) -> Option<u32> {
        if self.lies_about(Aspect::Holders) { Some(0) } else { self.inner.holder_count(id) }
    }

    fn parent_of(&self, id: Id) -> Option<Option<Id>> {
        if self.lies_about(Aspect::Parents) { Some(None) } else { self.inner.parent_of(id) }
    }

    fn children_of(&self, id: Id) -> Option<Vec<Id>> {
        let mut children = self.inner.children_of(id)?;
        self.children_listed.update(|listed| listed + children.len());
        if self.lies_about(Aspect::ChildOrder) {
            children.reverse();
        }
        Some(children)
    }

    fn pool_depth(&self) -> Option<u32> {
        if self.lies_about(Aspect::PoolDepth) { Some(0) } else { self.inner.pool_depth() }
    }
}

#[test]
fn each_aspect_is_compared_after_each_operation_even_late_in_a_large_program() {
    let text =
        "repeat 2000; new x; end; push; new p; new a; new b; add-child p a; add-child p b; use x";
    let program = support::program(RuleSet::V3_5, text);
    for (aspect, words) in [
        (Aspect::Parents, "gave it no parent"),
        (
            Aspect::ChildOrder,
            "lists z76 a77 as the children of y76, but the subject listed a77 z76",
        ),
        (Aspect::PoolDepth, "is at pool depth 1, but the subject was at depth 0"),
        (Aspect::Holders, "counted 0"),
    ] {
        let mut subject = Lapse { lie: Some(aspect), when: 2006, ..Lapse::default() };
        let found = compare(&program, &mut subject).unwrap_err();
        assert!(found.sent == 2006 && found.to_string().contains(words), "{found}");
    }
}

#[test]
fn a_growing_child_list_costs_a_bounded_amount_for_each_operation() {
    let program = support::program(RuleSet::V3_5, "new p; repeat 30000; new c; add-child p c; end");
    let mut subject = Lapse::default();
    compare(&program, &mut subject).unwrap();
    assert!((30_000..64 * program.ops.len()).contains(&subject.children_listed.get()));
}

#[test]
fn a_run_that_compared_nothing_of_substance_is_no_pass() {
    use conform::{Campaign, Shortfall};
    use external::Inquiry;
    let only = |kept: &[Keyword]| Keyword::all().filter(|word| !kept.contains(word)).collect();
    for (lacks, programs, shortfall) in [
        (vec![Keyword::Shutdown], 20, Shortfall::NoShutdown),
        (vec![Keyword::New, Keyword::Create], 20, Shortfall::NoObject),
        (vec![], 0, Shortfall::NoProgram),
        (only(&[Keyword::New, Keyword::Shutdown]), 20, Shortfall::NoDestruction),
        (only(&[Keyword::New, Keyword::Delete, Keyword::Shutdown]), 20, Shortfall::NoDestruction),
    ] {
        let make =
            || Lapse { abilities: Abilities::default().without(lacks.clone()), ..Lapse::default() };
        let panic =
            std::panic::catch_unwind(|| conform::assert_conforms(RuleSet::V3_5, programs, make));
        let message = panic.unwrap_err().downcast::<String>().unwrap();
        assert_eq!(*message, format!("nothing was tested: {shortfall}"));

        let found = Inquiry::default().run(&make, |space| Campaign::new(space, programs), |_| {});
        assert!(found.followed.is_empty() && found.departures.is_none());
        assert_eq!(found.untested[0].1, shortfall);
    }
}

#[test]
fn a_probe_that_could_not_be_sent_is_not_passed() {
    let space = Space::new(RuleSet::V3_5, Abilities::default().without([Keyword::Insert]));
    let probes = ["pop; new a", "new a; insert a a", "create a"].map(support::scenario);
    assert_eq!(external::probe(&space, &probes, 9, &mut Lapse::default()).passed(), 1);
}
