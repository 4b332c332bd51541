//! What the harness says of pools that are not ours: each defect is caught, and no empty search passes.

use loom::sync::Mutex;
use loom::sync::atomic::{self, AtomicU32};
use poolproof_harness::Rule;
use poolproof_harness::threads::{Ability, Failure, Payload, Pool, Search, assert_conforms};
use std::cell::Cell;
use std::process::Command;
use std::rc::Rc;
use std::sync::atomic::Ordering::{AcqRel, Relaxed, SeqCst};

#[derive(Clone, Copy, PartialEq)]
enum Flaw {
    None,
    RelaxedRelease,
    RetainInTwoSteps,
    NeverDestroys,
    DrainsNewestFirst,
    DrainsUnderItsLock,
    /// Orders the threads, but gives loom no place to switch between them.
    OnlyFences,
}

thread_local!(static FLAW: Cell<Flaw> = const { Cell::new(Flaw::None) });

struct Object {
    count: AtomicU32,
    payload: Cell<Option<Payload>>,
}

/// An atomic count and a locked list, with whichever flaw the test has chosen.
struct Counting(Mutex<Vec<Rc<Object>>>);

impl Pool for Counting {
    type Ref = Rc<Object>;

    const ABILITIES: &[Ability] = &[Ability::SharedPool, Ability::Reentry];

    fn new(_: usize) -> Counting {
        Counting(Mutex::default())
    }

    fn create(&self, payload: Payload) -> Rc<Object> {
        let object =
            Rc::new(Object { count: AtomicU32::new(1), payload: Cell::new(Some(payload)) });
        if FLAW.get() == Flaw::NeverDestroys {
            std::mem::forget(object.payload.take());
        }
        object
    }

    fn retain(&self, object: &Rc<Object>) -> Result<Rc<Object>, Rule> {
        if FLAW.get() == Flaw::RetainInTwoSteps {
            object.count.swap(object.count.load(Relaxed) + 1, Relaxed);
        } else {
            object.count.fetch_add(1, Relaxed);
        }
        Ok(Rc::clone(object))
    }

    fn release(&self, object: Rc<Object>) -> Result<(), Rule> {
        let order = if FLAW.get() == Flaw::RelaxedRelease { Relaxed } else { AcqRel };
        if object.count.fetch_sub(1, order) == 1 {
            drop(object.payload.take());
        } else if Rc::strong_count(&object) == 1 {
            // A count that is too high leaks the object.
            std::mem::forget(object);
        }
        Ok(())
    }

    fn autorelease(&self, object: Rc<Object>, _: usize) -> Result<(), Rule> {
        self.0.lock().unwrap().push(object);
        Ok(())
    }

    fn drain(&self) -> Result<usize, Rule> {
        let mut entries = self.0.lock().unwrap();
        let mut taken = std::mem::take(&mut *entries);
        let _lock = (FLAW.get() == Flaw::DrainsUnderItsLock).then_some(entries);
        if FLAW.get() == Flaw::DrainsNewestFirst {
            taken.reverse();
        }
        taken.into_iter().map(|entry| self.release(entry).map(|()| 1)).sum()
    }
}

fn failure_with(flaw: Flaw) -> Failure {
    FLAW.set(flaw);
    Search::new(&[2, 2], 100).run::<Counting>().unwrap_err()
}

#[test]
fn a_sound_pool_has_exactly_the_models_outcomes() {
    let tally = Search::new(&[2, 2], 100).exact().run::<Counting>().unwrap();
    assert!(tally.racy > 25, "{tally}");
}

#[test]
fn each_flaw_is_reported_under_its_rule() {
    for (flaw, rule) in [
        (Flaw::RelaxedRelease, "thread.visible"),
        (Flaw::RetainInTwoSteps, "thread.steps"),
        (Flaw::NeverDestroys, "thread.once"),
        (Flaw::DrainsNewestFirst, "thread.steps"),
    ] {
        let failure = failure_with(flaw);
        assert_eq!(failure.rule(), Some(rule), "{failure}");
    }
}

/// Runs itself again as its report says, and that run fails with the same report.
#[test]
fn a_failure_is_replayed_from_its_report() {
    if std::env::var_os("POOLPROOF_REPLAYING").is_some() {
        FLAW.set(Flaw::RetainInTwoSteps);
        return assert_conforms::<Counting>(0);
    }
    let report = failure_with(Flaw::RetainInTwoSteps).to_string();
    let advice = report.rsplit_once("to replay it, run the test ").unwrap().1;
    let (test, seeds) = advice.split_once(" with POOLPROOF_SEEDS=").unwrap();
    let mut again = Command::new(std::env::current_exe().unwrap());
    again.args(["--exact", test]).env("POOLPROOF_SEEDS", seeds).env("POOLPROOF_REPLAYING", "1");
    let output = again.output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(!output.status.success() && printed.contains(&report), "{printed}");
}

#[test]
fn a_deadlock_is_reported_with_its_program() {
    let report = failure_with(Flaw::DrainsUnderItsLock).to_string();
    assert!(report.contains("deadlock") && report.contains("its destructor calls"), "{report}");
}

/// The pool of examples/mutex_pool.rs, on the primitives of std.
struct Unseen<const CLAIMS_USE: bool>(std::sync::Mutex<Vec<std::sync::Arc<Payload>>>);

impl<const CLAIMS_USE: bool> Pool for Unseen<CLAIMS_USE> {
    type Ref = std::sync::Arc<Payload>;

    const ABILITIES: &[Ability] = if CLAIMS_USE { &[Ability::Use] } else { &[Ability::SharedPool] };

    fn new(_: usize) -> Self {
        Unseen(std::sync::Mutex::default())
    }

    fn create(&self, payload: Payload) -> Self::Ref {
        payload.into()
    }

    fn retain(&self, object: &Self::Ref) -> Result<Self::Ref, Rule> {
        Ok(object.clone())
    }

    fn release(&self, _: Self::Ref) -> Result<(), Rule> {
        fence_if_chosen();
        Ok(())
    }

    fn autorelease(&self, object: Self::Ref, _: usize) -> Result<(), Rule> {
        fence_if_chosen();
        self.0.lock().unwrap().push(object);
        Ok(())
    }

    fn drain(&self) -> Result<usize, Rule> {
        fence_if_chosen();
        Ok(std::mem::take(&mut *self.0.lock().unwrap()).len())
    }
}

fn fence_if_chosen() {
    if FLAW.get() == Flaw::OnlyFences {
        atomic::fence(SeqCst);
    }
}

#[track_caller]
fn assert_refused<P: Pool>(search: Search, reason: &str) {
    let report = search.run::<P>().unwrap_err().to_string();
    assert!(report.contains(reason), "{report}");
}

#[test]
fn a_pool_that_loom_cannot_see_does_not_pass() {
    for flaw in [Flaw::None, Flaw::OnlyFences] {
        FLAW.set(flaw);
        for shape in [&[2, 2][..], &[1, 1, 1]] {
            assert_refused::<Unseen<false>>(Search::new(shape, 100), "must use loom's Arc");
        }
    }
}

#[test]
fn an_exact_search_fails_on_a_missing_outcome() {
    FLAW.set(Flaw::OnlyFences);
    assert_refused::<Unseen<false>>(Search::new(&[2, 2], 100).exact(), "loom never found");
}

#[test]
fn a_search_that_compares_nothing_does_not_pass() {
    assert_refused::<Counting>(Search::new(&[2, 2], 0), "no program was run");
    assert_refused::<Counting>(Search::new(&[2, 2], 1), "no program has a race");
    assert_refused::<Counting>(Search::new(&[4], 100), "two to four threads");
    assert_refused::<Counting>(Search::new(&[4, 0], 100), "at least one call");
    assert_refused::<Counting>(Search::new(&[2, 2], 100).with_mistakes(), "`Ability::Faults`");
    assert_refused::<Unseen<true>>(Search::new(&[2, 2], 100), "promises `with`");
}
