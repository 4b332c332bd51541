//! The Rust blocks of the manual, as users copy them. The examples have tests of their own.

use poolproof_harness::conform::{self, assert_conforms};
use poolproof_harness::{RuleSet, RuntimeSubject as MyEngine, fuzz};
use poolproof_runtime::sync::{Lane, PoolStack, Retained, SharedPool};
use proptest::test_runner::Config;
use std::error::Error;

#[test]
fn a_type_of_ones_own_is_tested_in_one_call() {
    let config = Config { cases: 20, failure_persistence: None, ..Config::default() };
    let seed = crate::support::seed();
    let config = Config { rng_seed: proptest::test_runner::RngSeed::Fixed(seed), ..config };
    assert_conforms(RuleSet::V3_5, 20, MyEngine::default);
    conform::assert_proptest(RuleSet::V3_5.edition(), config, MyEngine::default);
    conform::assert_quickcheck(RuleSet::V3_5.edition(), Some(seed), MyEngine::default);
    fuzz::conforms(RuleSet::V3_5.edition(), b"any tape", MyEngine::default);
}

#[test]
fn a_scenario_is_replayed_in_one_call() {
    conform::assert_replays("engine 3.17\ncreate a\nframe\nexpect destroyed a", MyEngine::default);
    conform::assert_replays_file("tests/stored/spellings.pool", MyEngine::default);
}

#[test]
fn an_object_travels_between_pool_stacks() -> Result<(), Box<dyn Error>> {
    let (loader_pools, main_pools) = (PoolStack::new(), PoolStack::new());
    let (sender, receiver) = std::sync::mpsc::channel();
    let texture = loader_pools.create("texture");
    sender.send(texture.hold()?)?;
    loader_pools.drain()?;

    let texture = main_pools.adopt(receiver.recv()?);
    assert_eq!(texture.count(), 1);
    main_pools.drain()?;
    assert_eq!(texture.count(), 0);
    Ok(())
}

struct Link {
    next: Option<Retained<Link>>,
    lane: Lane<Link>,
}

impl Drop for Link {
    fn drop(&mut self) {
        if let Some(next) = self.next.take() {
            self.lane.adopt(next);
        }
    }
}

#[test]
fn each_drain_destroys_one_link_of_a_chain() {
    let pool = SharedPool::new();
    let link = |next| Retained::new(Link { next, lane: pool.lane() });
    pool.adopt(link(Some(link(None))));
    assert_eq!([pool.drain(), pool.drain(), pool.drain()], [Ok(1), Ok(1), Ok(0)]);
}
