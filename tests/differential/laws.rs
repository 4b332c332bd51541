//! Laws, checked with quickcheck. The model supplies programs but no answers, so a law also catches
//! a mistake that the model and the runtime share. Each is shown to fail on a planted defect.

use crate::subjects::defect::{DEFECTS, Defect};
use crate::subjects::naive::Naive;
use crate::support;
use crate::support::checked::checked;
use crate::support::exercise::assert_whole_runtime;
use poolproof_harness::generate::{AnyProgram, Behaviour, Space};
use poolproof_harness::*;
use quickcheck::{Arbitrary, Gen, QuickCheck, TestResult, Testable};

/// A law's subject is a constant, because quickcheck takes plain functions.
const RUNTIME: usize = usize::MAX;
/// The engine of the planted defects, with none of them.
const NAIVE: usize = usize::MAX - 1;
/// More objects than a small program has. A law traces every count, so it skips larger ones.
const OBJECTS: u32 = 400;

fn subject<const SUBJECT: usize>() -> Box<dyn Subject> {
    match SUBJECT {
        RUNTIME => Box::new(RuntimeSubject::audited()),
        NAIVE => Box::new(Naive::default()),
        _ => Box::new(Naive::with(DEFECTS[SUBJECT].0)),
    }
}

/// A program within the subject's abilities, with fewer than [`OBJECTS`] objects.
#[derive(Clone, Debug)]
struct Small<const SUBJECT: usize>(Program);

fn is_small(program: &Program) -> bool {
    let mut ids = program.ops.iter().flat_map(|op| op.operands());
    program.ops.len() < 1000 && ids.all(|id| id.0 < OBJECTS - 1)
}

fn small_program(space: &Space, random: &mut Gen) -> Program {
    std::iter::repeat_with(|| space.arbitrary(random)).find(is_small).unwrap()
}

impl<const SUBJECT: usize> Arbitrary for Small<SUBJECT> {
    fn arbitrary(random: &mut Gen) -> Self {
        let rule_set = *random.choose(RuleSet::ALL).unwrap();
        Small(small_program(&Space::new(rule_set, subject::<SUBJECT>().abilities()), random))
    }

    fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
        Box::new(AnyProgram(self.0.clone()).shrink().map(|any| Small(any.0)))
    }
}

/// The same, but disciplined, and without the statements whose effect depends on when an object
/// dies or on its count, which differ between versions.
#[derive(Clone, Debug)]
struct Portable<const SUBJECT: usize>(Program);

impl<const SUBJECT: usize> Arbitrary for Portable<SUBJECT> {
    fn arbitrary(random: &mut Gen) -> Self {
        let abilities = subject::<SUBJECT>().abilities();
        let abilities = abilities.without([Keyword::OnDestroy, Keyword::PurgeUnused]);
        let mut space = Space::new(*random.choose(RuleSet::ALL).unwrap(), abilities);
        space.behaviour = Some(Behaviour::Disciplined);
        space.max_size = 40;
        Portable(small_program(&space, random))
    }
}

/// What one operation did, and every count afterwards.
type Step = (Observation, Vec<u32>);

fn trace<const SUBJECT: usize>(setup: Setup, ops: &[Op]) -> Vec<Step> {
    let mut subject = subject::<SUBJECT>();
    subject.start(setup).unwrap();
    let step = |&op: &Op| {
        let mut seen = Observation::default();
        subject.apply(op, &mut seen).unwrap();
        (seen, (0..OBJECTS).map(|id| subject.count(Id(id))).collect())
    };
    ops.iter().map(step).collect()
}

/// Whether `extra`, put after the operation at `at`, does nothing then or later.
fn changes_nothing<const SUBJECT: usize>(program: &Program, at: usize, extra: &[Op]) -> TestResult {
    let longer = [&program.ops[..=at], extra, &program.ops[at + 1..]].concat();
    let (plain, mut with) =
        (trace::<SUBJECT>(program.setup, &program.ops), trace::<SUBJECT>(program.setup, &longer));
    let added: Vec<Step> = with.drain(at + 1..=at + extra.len()).collect();
    let quiet = added.iter().all(|step| step.0 == Observation::default());
    TestResult::from_bool(quiet && added[extra.len() - 1].1 == plain[at].1 && with == plain)
}

fn retain_then_release_changes_nothing<const SUBJECT: usize>(
    any: Small<SUBJECT>,
    at: u8,
    pick: u8,
) -> TestResult {
    let (program, at) = (&any.0, usize::from(at) % any.0.ops.len().max(1));
    let Some((_, counts)) = trace::<SUBJECT>(program.setup, &program.ops).into_iter().nth(at)
    else {
        return TestResult::discard();
    };
    let eligible: Vec<u32> = (0..OBJECTS)
        .filter(|&id| (1..program.setup.max_count.get()).contains(&counts[id as usize]))
        .collect();
    let Some(&id) = eligible.get(usize::from(pick) % eligible.len().max(1)) else {
        return TestResult::discard();
    };
    changes_nothing::<SUBJECT>(
        program,
        at,
        &[Op::Call(Verb::Retain, Id(id)), Op::Call(Verb::Release, Id(id))],
    )
}

fn an_empty_pool_changes_nothing<const SUBJECT: usize>(
    Small(program): Small<SUBJECT>,
    at: u8,
) -> TestResult {
    let Some(at) = usize::from(at).checked_rem(program.ops.len()) else {
        return TestResult::discard();
    };
    changes_nothing::<SUBJECT>(&program, at, &[Op::Push, Op::Pop])
}

fn create_is_new_then_autorelease<const SUBJECT: usize>(Small(program): Small<SUBJECT>) -> bool {
    let split = |&op: &Op| match op {
        Op::Call(Verb::Create, id) => {
            vec![Op::Call(Verb::New, id), Op::Call(Verb::Autorelease, id)]
        }
        _ => vec![op],
    };
    let groups: Vec<Vec<Op>> = program.ops.iter().map(split).collect();
    let mut long = trace::<SUBJECT>(program.setup, &groups.concat()).into_iter();
    let after_each = groups.iter().map(|group| long.nth(group.len() - 1).unwrap());
    after_each.eq(trace::<SUBJECT>(program.setup, &program.ops))
}

/// A witness waits in the outer pool while any program runs in a nested one, which it may not close.
fn a_nested_pool_leaves_the_outer_alone<const SUBJECT: usize>(
    Small(program): Small<SUBJECT>,
) -> bool {
    let (witness, mut depth) = (Id(OBJECTS - 1), 1);
    let mut ops = vec![Op::Call(Verb::Create, witness), Op::Push];
    for op in program.ops {
        match op {
            Op::Shutdown => continue,
            Op::Frame if program.setup.rule_set == RuleSet::V2_2 => continue,
            Op::Pop if depth == 1 => continue,
            Op::Pop => depth -= 1,
            Op::Push => depth += 1,
            _ => {}
        }
        ops.push(op);
    }
    ops.extend(vec![Op::Pop; depth].into_iter().chain([Op::Drain]));
    let mut steps = trace::<SUBJECT>(program.setup, &ops);
    let (outer_drain, _) = steps.pop().unwrap();
    steps.iter().all(|(_, counts)| counts[witness.0 as usize] == 1)
        && outer_drain.destroyed == [witness]
}

fn renaming_changes_nothing<const SUBJECT: usize>(
    Small(program): Small<SUBJECT>,
    seed: u64,
) -> bool {
    let mut names: Vec<Id> = (0..OBJECTS).map(Id).collect();
    fastrand::Rng::with_seed(seed).shuffle(&mut names);
    let new = |Id(old): Id| names[old as usize];
    let renamed: Vec<Op> = program.ops.iter().map(|&op| op.rename(new)).collect();
    let same = |((seen, counts), (seen_renamed, counts_renamed)): (Step, Step)| {
        seen.destroyed.into_iter().map(new).eq(seen_renamed.destroyed)
            && seen
                .faults
                .into_iter()
                .map(|Fault(kind, id)| Fault(kind, id.map(new)))
                .eq(seen_renamed.faults)
            && names.iter().map(|name| counts_renamed[name.0 as usize]).eq(counts)
    };
    trace::<SUBJECT>(program.setup, &program.ops)
        .into_iter()
        .zip(trace::<SUBJECT>(program.setup, &renamed))
        .all(same)
}

fn all_versions_leave_the_same_survivors<const SUBJECT: usize>(
    Portable(Program { ops, .. }): Portable<SUBJECT>,
) -> TestResult {
    let traces: Vec<_> =
        RuleSet::ALL.iter().map(|&rule_set| trace::<SUBJECT>(Setup::new(rule_set), &ops)).collect();
    if traces.iter().flatten().any(|(seen, _)| !seen.faults.is_empty()) {
        return TestResult::discard();
    }
    TestResult::from_bool(
        traces.iter().all(|steps| steps.last().unwrap().1 == traces[0].last().unwrap().1),
    )
}

const CASES: u64 = 300;

fn run(cases: u64, law: impl Testable) -> Result<u64, TestResult> {
    let random = Gen::from_size_and_seed(200, support::seed());
    QuickCheck::new().rng(random).tests(cases).max_tests(10 * cases).quicktest(law)
}

#[test]
fn the_laws_programs_exercise_the_whole_runtime() {
    let mut random = Gen::from_size_and_seed(200, support::seed());
    let programs = (0..CASES).map(|_| Small::<RUNTIME>::arbitrary(&mut random).0);
    assert_whole_runtime(RuleSet::ALL, programs);
}

macro_rules! laws {
    ($($law:ident: $signature:ty, broken by $defect:ident;)*) => {$(
        mod $law {
            use super::*;

            #[test]
            fn holds_for_the_runtime() {
                assert_eq!(run(CASES, $law::<RUNTIME> as $signature).unwrap(), CASES, "too many were discarded");
                checked(&[(CASES, "cases")], concat!("quickcheck, ", stringify!($law)));
            }

            #[test]
            fn holds_without_the_defect() {
                run(CASES / 10, $law::<NAIVE> as $signature).unwrap();
            }

            #[test]
            fn fails_on_a_planted_defect() {
                assert!(run(CASES, $law::<{ Defect::$defect as usize }> as $signature).is_err());
            }
        }
    )*};
}

laws! {
    retain_then_release_changes_nothing: fn(_, _, _) -> _, broken by ReleaseIgnored;
    create_is_new_then_autorelease: fn(_) -> _, broken by CreateIntoBase;
    an_empty_pool_changes_nothing: fn(_, _) -> _, broken by PushDrains;
    a_nested_pool_leaves_the_outer_alone: fn(_) -> _, broken by PopDrainsOuter;
    renaming_changes_nothing: fn(_, _) -> _, broken by DrainSortedByName;
    all_versions_leave_the_same_survivors: fn(_) -> _, broken by ShutdownSkipsOuter;
}
