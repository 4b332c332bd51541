//! Generated programs: the outcomes that loom finds are exactly those that the model allows.
//!
//! That none is forbidden checks the code. That none is missing checks the check: an oracle that
//! allowed everything, or a search that skipped a race, would fail here.

use crate::checked::checked;
use crate::primitives::{DEFECT, DETAIL, Defect, Detail};
use crate::subject::{OnlyCounts, OwnHandles, Shipped};
use poolproof_harness::Rule;
use poolproof_harness::threads::{Call, Pool, Search, Seen, Tally};
use std::sync::Mutex;

fn check<P: Pool>(detail: Detail, search: Search) -> Tally {
    // Loom maps fresh stacks for each execution, so two searches at once are slower than in turn.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    DETAIL.set(detail);
    let tally = search.run::<P>().unwrap();
    let figures = [
        (tally.programs, "programs"),
        (tally.racy, "with a race"),
        (tally.outcomes, "outcomes"),
        (tally.executions, "interleavings"),
    ];
    checked(&figures, "loom against the model");
    tally
}

/// Also asserts that the programs were varied enough. `figures` are those of the docs: programs
/// with a race, outcomes and executions.
fn check_widely(detail: Detail, shape: &[usize], programs: u64, figures: [u64; 3]) {
    let Tally { racy, outcomes, executions, seen, .. } =
        check::<Shipped>(detail, Search::new(shape, programs).with_mistakes().exact());
    if std::env::var_os("POOLPROOF_SEEDS").is_some() {
        return;
    }
    assert_eq!([racy, outcomes, executions], figures);
    for answer in [Err(Rule::ObjectDead), Err(Rule::DestroyHeld), Err(Rule::CountOverflow), Ok(2)] {
        let is_it = |seen: &Seen| matches!(seen, Seen::Answer(_, given) if *given == answer);
        assert!(seen.iter().any(is_it), "no program reached {answer:?}");
    }
    for event in [Seen::Destructor(0, 1), Seen::Destructor(1, 0), Seen::Answer(Call::Exit, Ok(0))] {
        assert!(seen.contains(&event), "no program reached {event:?}");
    }
}

#[test]
fn small_programs_match_the_model() {
    check_widely(Detail::Steps, &[2, 2], 200, [98, 344, 4_157]);
}

/// Here objects also die by losing their last handle. That turns on a plain load, whose races loom
/// can miss, so this search is not exact.
#[test]
fn programs_without_mistakes_obey_the_model() {
    check::<OwnHandles>(Detail::Full, Search::new(&[1, 1], 40));
}

#[test]
#[ignore = "slow; .ci/run runs it"]
fn two_threads_match_the_model() {
    check_widely(Detail::Steps, &[3, 3], 400, [290, 1_164, 165_784]);
}

#[test]
#[ignore = "slow; .ci/run runs it"]
fn three_threads_match_the_model() {
    check_widely(Detail::Steps, &[2, 1, 1], 150, [79, 307, 283_606]);
}

#[test]
#[ignore = "slow; .ci/run runs it"]
fn two_threads_match_the_model_with_stale_loads() {
    check_widely(Detail::Full, &[2, 2], 150, [74, 258, 102_781]);
}

#[test]
fn a_lost_update_is_forbidden_by_the_model() {
    DEFECT.set(Some(Defect::BlindStore));
    let failure = Search::new(&[1, 1], 100).with_mistakes().run::<OnlyCounts>().unwrap_err();
    assert_eq!(failure.rule(), Some("thread.steps"), "{failure}");
}
