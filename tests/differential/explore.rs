//! The exhaustive search at small bounds, and proof that it can fail.

use crate::support;
use crate::support::defect::Defect;
use crate::support::naive::Naive;
use poolproof_harness::explore::{
    Alphabet, Bounds, Broken, Exploration, Snapshot, Theorem, explore, walk,
};
use poolproof_harness::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

fn small(alphabet: Alphabet) -> Bounds {
    let mut bounds = alphabet.bounds();
    (bounds.objects, bounds.pools, bounds.entries) = (2, 1, bounds.entries.min(2));
    bounds
}

#[test]
fn the_theorems_hold_and_the_runtime_agrees() {
    for &rule_set in RuleSet::ALL {
        for alphabet in
            [Alphabet::Pools, Alphabet::Tree, Alphabet::Containers, Alphabet::Destructors]
        {
            let found = explore(rule_set, small(alphabet), Theorem::ALL, RuntimeSubject::default);
            assert_eq!(found.refutation, None);
            assert!(found.states > 50 && found.transitions > 10 * found.states, "{found:?}");
        }
    }
}

/// The runtime, with its counter of holders capped.
struct Capped(RuntimeSubject, u32);

impl Subject for Capped {
    fn start(&mut self, setup: Setup) -> Result<(), Failure> {
        self.0.start(setup)
    }

    fn apply(&mut self, op: Op, seen: &mut Observation) -> Result<(), Failure> {
        self.0.apply(op, seen)
    }

    fn count(&self, id: Id) -> u32 {
        self.0.count(id)
    }

    fn abilities(&self) -> Abilities {
        self.0.abilities()
    }

    fn holder_count(&self, id: Id) -> Option<u32> {
        Some(self.0.holder_count(id)?.min(self.1))
    }
}

/// With pools as the only holders, the runtime's counter of holders is a pending counter.
#[test]
fn the_runtimes_counter_equals_the_scan() {
    for &rule_set in RuleSet::ALL {
        let search = |cap| {
            let make = move || Capped(RuntimeSubject::default(), cap);
            explore(rule_set, small(Alphabet::Pools), Theorem::ALL, make).refutation
        };
        assert_eq!(search(u32::MAX), None);
        let Some((_, Broken::Subject(divergence))) = search(1) else {
            panic!("a flag in place of the counter went unseen");
        };
        assert_eq!(divergence.mismatch, Mismatch::Holders(Id(0), 2, 1));
    }
}

/// One object with count 1 and no room for an entry: not made, alive, or dead.
#[test]
fn the_smallest_search_has_the_states_that_one_can_count() {
    let mut bounds = Alphabet::Pools.bounds();
    (bounds.objects, bounds.pools, bounds.entries, bounds.strays) = (1, 0, 0, 0);
    bounds.count = 1.try_into().unwrap();
    let found = explore(RuleSet::V3_5, bounds, Theorem::ALL, RuntimeSubject::default);
    // Five operations on pools, and two ways to make the object or five things to do with it.
    assert_eq!((found.states, found.transitions), (3, 7 + 10 + 10));
}

fn refute(alphabet: Alphabet, holds: fn(&Snapshot) -> bool) -> Program {
    let found = explore(
        RuleSet::V3_5,
        small(alphabet),
        &[Theorem::new("false", holds)],
        RuntimeSubject::default,
    );
    let (program, broken) = found.refutation.unwrap();
    assert_eq!(broken, Broken::Theorem("false"));
    program
}

#[test]
fn a_false_theorem_is_refuted_with_a_scenario() {
    // `theorem.leak` without its condition on lost references.
    let program = refute(Alphabet::Destructors, |now| {
        let live = || now.model.accounts().filter(|object| object.count > 0);
        let settled = live().all(|object| (object.balance, object.spared) == (0, 0));
        !(now.finished && now.op == Op::Shutdown && settled) || live().count() == 0
    });
    let findings = support::findings(&program.to_string());
    assert!(findings.iter().any(|finding| finding.rule == Some(Rule::PoolLost)), "{program}");
}

#[test]
fn a_theorem_that_is_false_only_in_mid_operation_is_refuted() {
    let program = refute(Alphabet::Containers, |now| {
        now.model
            .ledger()
            .all()
            .all(|(holder, _)| !matches!(holder, Holder::Items(id) if now.model.count(id) == 0))
    });
    assert!(program.to_string().contains("expect destroyed"), "{program}");
}

/// A shipped theorem must be able to fail, so each is shown snapshots that no model would give.
/// `theorem.count` reads the model alone, which cannot be forged; mutants of the model break it.
#[test]
fn the_theorems_reject_forged_snapshots() {
    let found = explore(
        RuleSet::V3_5,
        small(Alphabet::Pools),
        &[Theorem::new("forged counter", |now| {
            let mut forged = *now;
            forged.pending = &[];
            holds("theorem.pending", &forged)
        })],
        RuntimeSubject::default,
    );
    assert_eq!(found.refutation.unwrap().0.ops.len(), 1);

    refute(Alphabet::Pools, |now| {
        let mut backwards = *now;
        (backwards.before, backwards.model) = (now.model, now.before);
        holds("theorem.once", &backwards)
    });
    refute(Alphabet::Containers, |now| {
        let mut early = *now;
        early.finished = true;
        holds("theorem.dangling", &early)
    });
    refute(Alphabet::Tree, |now| {
        let mut early = *now;
        early.finished = true;
        holds("theorem.forest", &early)
    });
    refute(Alphabet::Pools, |now| {
        let mut mislabelled = *now;
        mislabelled.op = Op::Shutdown;
        holds("theorem.leak", &mislabelled)
    });
}

fn holds(id: &str, snapshot: &Snapshot) -> bool {
    (Theorem::ALL.iter().find(|theorem| theorem.id == id).unwrap().holds)(snapshot)
}

/// `ReleaseIgnored` leads only to states of the model that the search has already seen.
#[test]
fn a_defective_subject_is_caught() {
    for (defect, alphabet) in [
        (Defect::ReleaseIgnored, Alphabet::Pools),
        (Defect::ReentryLost, Alphabet::Destructors),
        (Defect::ChildrenLeak, Alphabet::Tree),
        (Defect::ItemsLeak, Alphabet::Containers),
    ] {
        let found =
            explore(RuleSet::V3_5, small(alphabet), Theorem::ALL, move || Naive::with(defect));
        let (program, broken) = found.refutation.unwrap_or_else(|| panic!("missed {defect:?}"));
        assert!(matches!(broken, Broken::Subject(_)));
        assert!(compare(&program, &mut Naive::with(defect)).is_err());
    }
}

/// The runtime, which insists on its abilities, and fails the call that takes `fuse` to zero.
struct Limited {
    inner: RuntimeSubject,
    abilities: Abilities,
    fuse: Arc<AtomicI64>,
}

impl Subject for Limited {
    fn start(&mut self, setup: Setup) -> Result<(), Failure> {
        self.inner.start(setup)
    }

    fn apply(&mut self, op: Op, seen: &mut Observation) -> Result<(), Failure> {
        assert_ne!(self.fuse.fetch_sub(1, Ordering::Relaxed), 1, "a passing failure");
        self.inner.apply(op, seen)?;
        assert!(seen.faults.is_empty() && self.abilities.missing(op).is_none());
        Ok(())
    }

    fn count(&self, id: Id) -> u32 {
        self.inner.count(id)
    }

    fn abilities(&self) -> Abilities {
        self.abilities.clone()
    }
}

fn search_limited(abilities: Abilities, fuse: i64) -> Exploration {
    let fuse = Arc::new(AtomicI64::new(fuse));
    let make = move || Limited {
        inner: RuntimeSubject::default(),
        abilities: abilities.clone(),
        fuse: Arc::clone(&fuse),
    };
    explore(RuleSet::V3_5, small(Alphabet::Tree), Theorem::ALL, make)
}

#[test]
fn a_subject_is_sent_only_what_it_can_take() {
    let lacking = Abilities::default().without([Keyword::Retain, Keyword::Shutdown]);
    for abilities in [Abilities::default(), Abilities::disciplined(), lacking] {
        let found = search_limited(abilities, 0);
        assert_eq!(found.refutation, None);
        assert!(found.withheld > 0 && found.transitions > found.withheld + 100, "{found:?}");
    }
}

#[test]
fn a_failure_that_does_not_recur_is_still_a_refutation() {
    for fuse in 500..504 {
        let (_, broken) = search_limited(Abilities::default(), fuse).refutation.unwrap();
        assert!(format!("{broken:?}").contains("a passing failure"));
    }
}

#[test]
fn a_search_in_which_no_count_reaches_zero_is_no_pass() {
    let abilities =
        Abilities::default().without([Keyword::Create, Keyword::Release, Keyword::Autorelease]);
    assert_eq!(search_limited(abilities, 0).refutation.unwrap().1, Broken::NothingDestroyed);
}

fn small_reentry() -> Bounds {
    let mut bounds = Alphabet::Reentry.bounds();
    bounds.items = 0;
    bounds
}

#[test]
fn the_theorems_hold_and_the_runtime_agrees_when_destructors_change_lists() {
    for &rule_set in RuleSet::ALL {
        let found = explore(rule_set, small_reentry(), Theorem::ALL, RuntimeSubject::default);
        assert_eq!((found.refutation, found.withheld), (None, 0));
        assert!(found.states > 500, "{}", found.states);
    }
}

#[test]
fn the_theorems_hold_and_the_runtime_agrees_on_members() {
    for &rule_set in RuleSet::ALL {
        let mut no_lines = Alphabet::Members.bounds();
        no_lines.items = 2;
        for bounds in [one_object(Alphabet::Members), no_lines] {
            let found = explore(rule_set, bounds, Theorem::ALL, RuntimeSubject::default);
            assert_eq!((found.refutation, found.withheld), (None, 0));
            assert!(found.states > 20, "{}", found.states);
        }
    }
}

/// The runtime, which does not report one kind of fault.
struct Silent(RuntimeSubject, FaultKind);

impl Subject for Silent {
    fn start(&mut self, setup: Setup) -> Result<(), Failure> {
        self.0.start(setup)
    }

    fn apply(&mut self, op: Op, seen: &mut Observation) -> Result<(), Failure> {
        self.0.apply(op, seen)?;
        seen.faults.retain(|fault| fault.0 != self.1);
        Ok(())
    }

    fn count(&self, id: Id) -> u32 {
        self.0.count(id)
    }

    fn abilities(&self) -> Abilities {
        self.0.abilities()
    }
}

#[test]
fn a_subject_that_overlooks_a_busy_holder_is_caught() {
    let make = || Silent(RuntimeSubject::default(), FaultKind::HolderBusy);
    let found = explore(RuleSet::V3_5, small_reentry(), Theorem::ALL, make);
    let (program, broken) = found.refutation.unwrap();
    assert!(matches!(broken, Broken::Subject(_)));
    assert!(program.to_string().contains("expect fault holder.busy"), "{program}");
}

#[test]
fn a_subject_that_has_not_opted_in_is_sent_no_new_statement() {
    let make = || Limited {
        inner: RuntimeSubject::default(),
        abilities: Abilities::default(),
        fuse: Arc::default(),
    };
    let found = explore(RuleSet::V3_5, small_reentry(), Theorem::ALL, make);
    assert_eq!(found.refutation, None);
    assert!(0 < found.withheld && found.withheld < found.transitions, "{found:?}");

    let make = || -> RuntimeSubject { panic!("the services need no subject") };
    let found = explore(RuleSet::V3_5, one_object(Alphabet::Scenes), Theorem::ALL, make);
    assert_eq!((found.refutation, found.withheld), (None, found.transitions));
}

/// One object with a line. An action needs a node besides.
fn one_object(alphabet: Alphabet) -> Bounds {
    let mut bounds = alphabet.bounds();
    let objects = if alphabet == Alphabet::Actions { 2 } else { 1 };
    (bounds.objects, bounds.items, bounds.lines) = (objects, 2, 1);
    bounds
}

/// One object with a line, and the usual objects without.
#[test]
#[ignore = "takes long; .ci/run runs it"]
fn the_theorems_hold_for_the_services() {
    for &edition in Edition::RUN {
        for &alphabet in Alphabet::SERVICES {
            let mut no_lines = alphabet.bounds();
            (no_lines.items, no_lines.count) = (2, 2.try_into().unwrap());
            for bounds in [one_object(alphabet), no_lines] {
                let found = explore(edition, bounds, Theorem::ALL, RuntimeSubject::default);
                assert_eq!(found.refutation, None);
                assert!(found.states > 20, "{bounds:?}: {found:?}");
            }
        }
    }
}

fn is_core(holder: Holder) -> bool {
    matches!(holder, Holder::Children(_) | Holder::Items(_) | Holder::Pool(_))
}

/// `theorem.count` as it would be if it forgot the services and the members.
#[test]
fn each_alphabet_of_the_services_refutes_a_theorem_that_ignores_them() {
    let forgetful = Theorem::new("false", |now| {
        now.model.accounts().zip(0..).all(|(object, id)| {
            let holders = now.model.ledger().holders(Held::Object(Id(id)));
            let held = holders.filter(|&(holder, _)| is_core(holder)).count() as i64;
            let explained = held + object.balance + object.lost + object.spared;
            object.count == 0 || i64::from(object.count) == explained
        })
    });
    for &alphabet in Alphabet::SERVICES {
        let found =
            explore(Edition::V2_2, alphabet.bounds(), &[forgetful], RuntimeSubject::default);
        assert_eq!(found.refutation.unwrap().1, Broken::Theorem("false"));
    }
}

/// One object that is its own action would be the shortest way to refute this.
#[test]
fn a_refutation_among_actions_is_a_scenario_that_refutes_again() {
    let theorem = [Theorem::new("false", |now| {
        now.model.ledger().all().all(|(holder, _)| is_core(holder))
            || Keyword::of(now.op) != Keyword::RunAction
    })];
    let found =
        explore(Edition::V3_17, Alphabet::Actions.bounds(), &theorem, RuntimeSubject::default);
    let printed = found.refutation.unwrap().0.to_string();
    let (_, broken) = walk(&support::program(RuleSet::V3_5, &printed), &theorem).unwrap_err();
    assert_eq!(broken, Broken::Theorem("false"));
}

#[test]
fn a_field_of_a_dead_object_dangles_once_the_operation_is_over() {
    let early = Theorem::new("false", |now| {
        let mut early = *now;
        early.finished = true;
        now.model.ledger().all().any(|(holder, _)| is_core(holder))
            || holds("theorem.dangling", &early)
    });
    let found =
        explore(Edition::V3_17, Alphabet::Members.bounds(), &[early], RuntimeSubject::default);
    assert_eq!(found.refutation.unwrap().1, Broken::Theorem("false"));
}

/// One statement of each kind that adds no line.
const STATEMENTS: &str = "new a; new b; retain a; release a; autorelease a; delete a; add-child a b; \
    remove-child a b; remove-children a; remove-from-parent a; insert a b; erase a b; push; pop; drain; \
    shutdown; run-scene a; replace-scene a; pop-scene; remove-child a b no-cleanup; \
    remove-children a no-cleanup; remove-from-parent a no-cleanup; stop-actions a; schedule a; \
    unschedule a; listen a; listen a fixed; unlisten a; touch a; set a x b; set a y b; set a x null; \
    put a x b; put a y b; erase-key a x; purge-unused a; new c; run-action a c; run-action a c 2; \
    run-action a c forever; quit";

/// Not steered. The first use of an object decides whether it is an action.
fn blind_program(random: &mut fastrand::Rng, statements: &[Op]) -> Program {
    use Callback::{Destroy, Done, Enter, Exit, Touch, Update};
    let mut setup = Setup::new(Edition::ALL[random.usize(..Edition::ALL.len())]);
    if random.u8(..8) == 0 {
        setup.max_count = 3.try_into().unwrap();
    }
    // Few kinds in one program meet each other more often.
    let mut kinds: Vec<Op> = statements.iter().copied().filter(|_| random.u8(..3) == 0).collect();
    let any = Id(0);
    kinds.extend([Op::Frame, Op::Frame, Op::AddChild(any, any), Op::Call(Verb::Release, any)]);
    kinds.push(Op::Service(Service::PushScene(any)));

    let objects = random.u32(3..7);
    let mut ops = Vec::new();
    for id in 0..objects {
        ops.push(Op::Call(if random.bool() { Verb::New } else { Verb::Create }, Id(id)));
    }
    for _ in 0..60 {
        let op = kinds[random.usize(..kinds.len())].rename(|_| Id(random.u32(..objects)));
        let callback = [Destroy, Destroy, Enter, Exit, Update, Touch, Done][random.usize(..7)];
        ops.push(match op.line() {
            Some(line) if random.bool() => Op::on(callback, Id(random.u32(..objects)), line),
            _ => op,
        });
    }
    ops.push(Op::Shutdown);
    Program::new(setup, ops)
}

fn walk_blind_programs(programs: usize) {
    let statements = support::program(RuleSet::V3_5, STATEMENTS).ops;
    let mut random = fastrand::Rng::with_seed(support::seed());
    for _ in 0..programs {
        let program = blind_program(&mut random, &statements);
        match std::panic::catch_unwind(|| walk(&program, Theorem::ALL).err()) {
            Ok(None) => {}
            Ok(Some((program, broken))) => panic!("{broken:?}\n{program}"),
            Err(_) => panic!("the model panics on {program:?}"),
        }
    }
}

#[test]
fn the_theorems_hold_when_all_the_services_meet() {
    walk_blind_programs(1000);
}

#[test]
#[ignore = "takes a minute"]
fn the_theorems_hold_at_length_when_all_the_services_meet() {
    walk_blind_programs(100_000);
}

#[test]
fn a_walk_stops_at_the_operation_that_refutes_a_theorem() {
    let program = support::program(RuleSet::V3_5, "new a; retain a; release a");
    let below_two = Theorem::new("false", |now| now.model.count(Id(0)) < 2);
    let (so_far, broken) = walk(&program, &[below_two]).unwrap_err();
    assert_eq!((so_far.ops.len(), broken), (2, Broken::Theorem("false")));
}

#[test]
#[cfg(target_os = "linux")]
fn a_search_that_outgrows_its_memory_says_how_far_it_got() {
    let explore_within = |limit: &str, bounds: &str| {
        let script = format!("ulimit {limit}; exec \"$0\" explore --alphabet pools {bounds}");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, support::command::POOLPROOF]);
        let output = shell.output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (output.status.code(), printed)
    };
    for limit in ["-v 130000", "-d 60000"] {
        let (status, printed) = explore_within(limit, "--objects 8 --entries 8");
        assert_eq!(status, Some(2), "{printed}");
        assert!(printed.contains("is not finished") && !printed.contains("ok:"), "{printed}");
        let checked = printed.split_once("It checked ").unwrap().1.split(' ').next().unwrap();
        assert!(checked.parse::<u64>().unwrap() > 0, "{printed}");

        let (status, printed) = explore_within(limit, "--objects 1");
        assert_eq!(status, Some(0), "{printed}");
    }
}
