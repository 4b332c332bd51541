//! What the generator reaches, and that campaigns are repeatable.

mod support;

use poolproof_harness::conform::Campaign;
use poolproof_harness::generate::{KnownFailure, Space, Temperament};
use poolproof_harness::*;
use std::num::NonZeroUsize;
use support::defect::Defect;
use support::naive::Naive;

fn programs(space: Space, how_many: u64) -> impl Iterator<Item = Program> {
    let seed = support::seed();
    (0..how_many).map(move |index| space.seeded(seed, index))
}

fn of_temperament(rule_set: RuleSet, temperament: Temperament) -> impl Iterator<Item = Program> {
    let mut space = Space::new(rule_set, Abilities::full());
    space.temperament = Some(temperament);
    programs(space, 300)
}

fn events(program: &Program) -> Vec<Event> {
    let mut model = program.setup.model();
    program.ops.iter().flat_map(|&op| model.apply(op).to_vec()).collect()
}

fn is_fault(event: &Event) -> bool {
    matches!(event, Event::Fault(_))
}

fn is_overdraft(event: &Event) -> bool {
    matches!(event, Event::Call(Verb::Release | Verb::Autorelease, _, ..=0))
}

#[test]
fn the_campaign_exercises_every_reachable_rule_and_no_other() {
    for &rule_set in RuleSet::ALL {
        let mut campaign = Campaign::new(Space::new(rule_set, Abilities::full()), 2000);
        campaign.seed = support::seed();
        let outcome = campaign.run(&RuntimeSubject::default, |_| {});
        assert_eq!(outcome.counterexample, None);
        for &rule in Rule::ALL {
            let times = outcome.tally.coverage.times(rule);
            assert!(
                if rule.applies_to(rule_set) { times >= 10 } else { times == 0 },
                "{rule_set:?} {rule}: {times}"
            );
        }
    }
}

#[test]
fn a_rule_counts_only_where_it_has_a_say() {
    let times = |rule, text| Coverage::of(&support::program(RuleSet::V3_5, text)).times(rule);
    for (rule, without, with) in [
        (Rule::PoolDrainOrder, "create a; frame", "create a; create b; frame"),
        (Rule::PoolEntryRepeat, "create a; push; autorelease a", "create a; autorelease a"),
        (Rule::ShutdownOrder, "push; create a; shutdown", "create a; push; create b; shutdown"),
        (
            Rule::ContainerEraseFirst,
            "new a; insert a a; erase a a",
            "new a; insert a a; insert a a; erase a a",
        ),
        (
            Rule::PoolDrainReentry,
            "new a; on-destroy a create b; release a",
            "create a; on-destroy a create b; frame",
        ),
        (
            Rule::DestroyChildren,
            "new a; new b; add-child a b; remove-child a b",
            "new a; new b; add-child a b; release a",
        ),
        (Rule::FaultSpared, "create a; delete a", "create a; release a"),
    ] {
        assert_eq!((times(rule, without), times(rule, with)), (0, 1), "{rule}");
    }
}

#[test]
fn each_temperament_keeps_its_promise() {
    for &rule_set in RuleSet::ALL {
        let all = |temperament| {
            of_temperament(rule_set, temperament).flat_map(|p| events(&p)).collect::<Vec<_>>()
        };
        let (disciplined, odd) = (all(Temperament::Disciplined), all(Temperament::Odd));
        assert!(!disciplined.iter().any(|event| is_fault(event) || is_overdraft(event)));
        assert!(!odd.iter().any(is_fault) && odd.iter().any(is_overdraft));
        let goes_on =
            |program: &Program| events(program).iter().filter(|event| is_fault(event)).count() > 1;
        assert!(of_temperament(rule_set, Temperament::Hostile).filter(goes_on).count() > 100);
    }
}

#[test]
fn fault_free_programs_reach_the_hard_shapes() {
    let [mut depth, mut width, mut pools, mut items, mut relay] = [0; 5];
    for program in programs(Space::new(RuleSet::V2_2, Abilities::default()), 500) {
        let mut model = program.setup.model();
        for &op in &program.ops {
            let made_in_drain = model
                .apply(op)
                .iter()
                .filter(|e| matches!(e, Event::Call(Verb::Create, ..)))
                .count();
            relay = relay.max(made_in_drain);
            pools = pools.max(model.current_pool() as usize);
            if let Op::AddChild(holder, _) | Op::Insert(holder, _) = op {
                let ancestors =
                    std::iter::successors(Some(holder), |id| model.objects()[id.0 as usize].parent);
                depth = depth.max(ancestors.count());
                width = width.max(model.ledger().objects(Holder::Children(holder)).count());
                items = items.max(model.ledger().objects(Holder::Items(holder)).count());
            }
        }
    }
    assert!(
        depth >= 8 && width >= 7 && pools >= 6 && items >= 40 && relay >= 3,
        "{:?}",
        [depth, width, pools, items, relay]
    );
}

#[test]
fn hostile_programs_name_a_stale_id_after_its_slot_is_reused() {
    // An id prints as its slot, `v` and its generation.
    let slot = |id: &poolproof_runtime::Id| id.to_string().split('v').next().unwrap().to_owned();
    // A runtime that sees the same births and deaths gives out slots as the subject's would.
    let reuses = |program: &Program| {
        let mut runtime = poolproof_runtime::Runtime::default();
        let mut ids = std::collections::HashMap::new();
        for event in events(program) {
            match event {
                Event::Call(Verb::New | Verb::Create, id, _) => {
                    _ = ids.insert(id, runtime.alloc(()))
                }
                Event::Destroyed(id) => runtime.delete(ids[&id]).unwrap(),
                Event::Fault(Fault(FaultKind::Dead, Some(stale))) => {
                    let stale = ids.get(&stale).map(slot);
                    if runtime.iter().any(|(live, _)| Some(slot(&live)) == stale) {
                        return true;
                    }
                }
                _ => {}
            }
        }
        false
    };
    assert!(of_temperament(RuleSet::V3_5, Temperament::Hostile).any(|program| reuses(&program)));
}

#[test]
fn programs_stay_inside_their_space_and_can_be_written_down() {
    for &rule_set in RuleSet::ALL {
        let mut space =
            Space::new(rule_set, Abilities::default().without([Keyword::Insert, Keyword::Retain]));
        space.avoid = KnownFailure::of(rule_set);
        for program in programs(space.clone(), 300) {
            assert!(space.admits(&program), "{program}");
            assert!(!program.to_string().contains("retain"), "{program}");
            assert_eq!(support::program(rule_set, &program.to_string()), program);
        }
    }
}

#[test]
fn known_failures_are_generated_only_on_request() {
    for (rule_set, failure) in [
        (RuleSet::V3_0, KnownFailure::FullPool),
        (RuleSet::V3_0, KnownFailure::NestedShutdown),
        (RuleSet::V2_2, KnownFailure::AfterShutdown),
    ] {
        let open = Space::new(rule_set, Abilities::default());
        let mut wary = open.clone();
        wary.avoid = vec![failure];
        assert!(programs(open, 1000).any(|program| !wary.admits(&program)), "{failure:?}");
        assert!(programs(wary.clone(), 1000).all(|program| wary.admits(&program)), "{failure:?}");
    }
}

fn campaign(jobs: usize, shard: &str) -> Campaign {
    let mut campaign = Campaign::new(Space::new(RuleSet::V2_2, Abilities::full()), 1001);
    (campaign.jobs, campaign.shard) = (NonZeroUsize::new(jobs).unwrap(), shard.parse().unwrap());
    campaign
}

#[test]
fn the_result_does_not_depend_on_the_number_of_jobs() {
    for make in [Naive::default, || Naive::with(Defect::ChildListPooledAgain)] {
        let alone = campaign(1, "1/1").run(&make, |_| {});
        assert_eq!(campaign(7, "1/1").run(&make, |_| {}), alone);
    }
}

#[test]
fn shards_add_up_to_the_whole_and_seeds_differ() {
    let run = |campaign: Campaign| campaign.run(&RuntimeSubject::default, |_| {}).tally;
    let (whole, parts) =
        (run(campaign(2, "1/1")), ["1/3", "2/3", "3/3"].map(|shard| run(campaign(2, shard))));
    assert_eq!(parts.iter().map(|part| part.programs).sum::<u64>(), 1001);
    assert_eq!(parts.iter().map(|part| part.operations).sum::<u64>(), whole.operations);

    let mut reseeded = campaign(2, "1/1");
    reseeded.seed = 2;
    assert_ne!(run(reseeded).operations, whole.operations);
}
