//! What the generator reaches, and that campaigns are repeatable.

use crate::subjects::defect::Defect;
use crate::subjects::naive::Naive;
use crate::support;
use poolproof_harness::conform::Campaign;
use poolproof_harness::generate::Dimension;
use poolproof_harness::generate::{Behaviour, KnownFailure, Space};
use poolproof_harness::*;
use std::num::NonZeroUsize;

/// The largest size in tests that are not about size.
const MODEST: u32 = 40;

fn programs(space: Space, how_many: u64) -> impl Iterator<Item = Program> {
    sized(space, MODEST, how_many)
}

fn sized(mut space: Space, max_size: u32, how_many: u64) -> impl Iterator<Item = Program> {
    space.max_size = max_size;
    let seed = support::seed();
    (0..how_many).map(move |index| space.seeded(seed, index))
}

fn of_behaviour(rule_set: RuleSet, behaviour: Behaviour) -> impl Iterator<Item = Program> {
    let mut space = Space::new(rule_set, Abilities::core());
    space.behaviour = Some(behaviour);
    programs(space, 500)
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
        let abilities = RuntimeSubject::default().abilities();
        let mut campaign = Campaign::new(Space::new(rule_set, abilities), 2000);
        campaign.warnings = Some(poolproof_check::warner);
        campaign.seed = support::seed();
        campaign.space.max_size = MODEST;
        let outcome = campaign.run(&RuntimeSubject::default, |_| {});
        assert_eq!(outcome.counterexample, None);
        for &rule in Rule::ALL {
            let times = outcome.tally.coverage.times(rule);
            assert!(
                if rule.applies_to(rule_set) && campaign.space.abilities.reaches(rule) {
                    times >= 10
                } else {
                    times == 0
                },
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
fn each_behaviour_keeps_its_promise() {
    for &rule_set in RuleSet::ALL {
        let all = |behaviour| {
            of_behaviour(rule_set, behaviour).flat_map(|p| events(&p)).collect::<Vec<_>>()
        };
        let (disciplined, odd) = (all(Behaviour::Disciplined), all(Behaviour::Odd));
        assert!(!disciplined.iter().any(|event| is_fault(event) || is_overdraft(event)));
        assert!(!odd.iter().any(is_fault) && odd.iter().any(is_overdraft));
        let goes_on =
            |program: &Program| events(program).iter().filter(|event| is_fault(event)).count() > 1;
        assert!(of_behaviour(rule_set, Behaviour::Hostile).filter(goes_on).count() > 160);
    }
}

/// The operations that work on what a dimension measures.
fn relevant(dimension: Dimension) -> Vec<Keyword> {
    use Keyword::*;
    let handling = [Retain, Release, Autorelease, Use, Insert, Erase];
    let draining = [Frame, Drain, Pop, Shutdown];
    match dimension {
        Dimension::Count => [&handling[..], &[Delete]].concat(),
        Dimension::Holders => [&handling[..], &[Frame]].concat(),
        Dimension::Uses => [&handling[..], &Keyword::TREE].concat(),
        Dimension::EmptyFrames => vec![Frame, Create],
        Dimension::Entries => [&draining[..], &[Create, Autorelease, Push]].concat(),
        Dimension::RepeatedEntries => [&draining[..], &handling].concat(),
        Dimension::Children => [&Keyword::TREE[..], &[Release, Delete, Frame]].concat(),
        Dimension::Items => vec![Insert, Erase, Release, Delete, Frame],
        Dimension::Duplicates | Dimension::ItemTurnover => vec![Insert, Erase, Release],
        Dimension::ChildTurnover => [&Keyword::TREE[..], &[Release]].concat(),
        Dimension::TreeDepth => vec![Release, RemoveChildren, RemoveFromParent, Frame],
        Dimension::ContainerDepth => vec![Release, Erase, Pop],
        Dimension::DestructorDepth => vec![Release, Drain],
        Dimension::DestructorLines => vec![OnDestroy, Release, Frame],
        Dimension::DrainAutoreleases => draining.to_vec(),
        Dimension::Generations => Vec::new(),
        _ => Keyword::all().filter(|keyword| Abilities::core().reaches(keyword.rule())).collect(),
    }
}

/// The operations that `space` does not take past `size` in 1,000 programs.
fn shortfalls(space: Space, size: u32) -> Vec<(Dimension, Keyword)> {
    let mut campaign = Campaign::new(space, 1000);
    campaign.seed = support::seed();
    let outcome = campaign.run(&RuntimeSubject::default, |_| {});
    assert_eq!(outcome.counterexample, None);
    assert!(outcome.tally.operations < 1_200_000, "{}", outcome.tally.operations);
    let mut short = Vec::new();
    for &dimension in Dimension::ALL {
        let passes = |keyword| outcome.tally.coverage.largest(keyword, dimension) > size;
        let missed = relevant(dimension).into_iter().filter(|&keyword| !passes(keyword));
        short.extend(missed.map(|keyword| (dimension, keyword)));
        assert!(relevant(dimension).len() > 1 || Keyword::all().any(passes), "{dimension:?}");
    }
    short
}

#[test]
#[ignore = "takes long; .ci/run runs it"]
fn the_default_programs_apply_every_operation_past_2048_in_every_dimension() {
    assert_eq!(shortfalls(Space::new(RuleSet::V3_5, Abilities::default()), 2048), []);
}

#[test]
fn only_a_known_failure_keeps_an_operation_from_its_size() {
    let mut missed = Vec::new();
    for &rule_set in RuleSet::ALL {
        for abilities in [Abilities::core(), Abilities::default()] {
            let mut space = Space::new(rule_set, abilities);
            space.max_size = 180;
            if !space.abilities.reports_faults {
                space.avoid = KnownFailure::of(rule_set);
            }
            let avoids = |failure| space.avoid.contains(&failure);
            let mut short = shortfalls(space.clone(), 150);
            short.retain(|&(dimension, keyword)| {
                let nested = (dimension, keyword) == (Dimension::NestedPools, Keyword::Shutdown);
                let excused = nested && avoids(KnownFailure::NestedShutdown)
                    || dimension == Dimension::Shutdowns && avoids(KnownFailure::AfterShutdown);
                !excused
            });
            if !short.is_empty() {
                missed.push((space, short));
            }
        }
    }
    assert_eq!(missed, []);
}

#[test]
fn a_size_counts_only_for_an_operation_on_the_structure() {
    let text = "new p; repeat 5; create c; add-child p c; end; frame; remove-from-parent c; \
        new q; new d; add-child q d; release d; remove-children q; release p";
    let coverage = Coverage::of(&support::program(RuleSet::V3_5, text));
    for (keyword, dimension, size) in [
        (Keyword::AddChild, Dimension::Children, 4),
        (Keyword::RemoveFromParent, Dimension::Children, 5),
        (Keyword::RemoveChildren, Dimension::Children, 1),
        (Keyword::Release, Dimension::Children, 4),
        (Keyword::Frame, Dimension::Children, 0),
        (Keyword::Frame, Dimension::Entries, 5),
        (Keyword::Release, Dimension::TreeDepth, 1),
        (Keyword::Release, Dimension::ContainerDepth, 0),
        (Keyword::New, Dimension::Frames, 1),
        (Keyword::New, Dimension::LiveObjects, 6),
        (Keyword::New, Dimension::ObjectsMade, 7),
    ] {
        assert_eq!(coverage.largest(keyword, dimension), size, "{keyword} {dimension:?}");
    }
}

#[test]
fn a_wary_space_refuses_a_full_pool_at_each_capacity_and_a_deep_cascade() {
    let mut space = Space::new(RuleSet::V3_0, Abilities::default());
    space.avoid = KnownFailure::of(RuleSet::V3_0);
    let admits = |text: String| space.admits(&support::program(RuleSet::V3_0, &text));
    for full in [150, 300, 2400] {
        let pool = |n| format!("repeat {n}; create a; end; on-destroy a create b; shutdown");
        assert_eq!([full - 1, full, full + 1].map(|n| admits(pool(n))), [true, false, true]);
    }
    let chain = |pairs| {
        let pair = "new b; on-destroy b release a; new a; on-destroy a release b";
        format!("new a; repeat {pairs}; {pair}; end; release a; shutdown")
    };
    assert_eq!([1400, 1600].map(|pairs| admits(chain(pairs))), [true, false]);
}

#[test]
fn a_tape_can_stand_for_a_large_program_but_seldom_does() {
    let space = Space::new(RuleSet::V3_5, Abilities::core());
    let is_large = |tape: [u8; 2]| space.generate(&tape).ops.len() > 1000;
    let large = (0..=255).filter(|&first| (0..24).any(|second| is_large([first, second])));
    assert_eq!(large.count(), 1);
}

#[test]
fn tapes_give_core_programs_of_both_behaviours_to_a_subject_with_extensions() {
    let space = Space::new(RuleSet::V3_5, Abilities::default().with([Extension::Members]));
    let mut random = fastrand::Rng::with_seed(support::seed());
    let mut overdraws = Vec::new();
    for _ in 0..100 {
        let mut tape = [0; 200];
        random.fill(&mut tape);
        // An even first byte stands for a small program of the core.
        tape[0] &= !1;
        overdraws.push(events(&space.generate(&tape)).iter().any(is_overdraft));
    }
    assert!(overdraws.contains(&true) && overdraws.contains(&false));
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
    assert!(of_behaviour(RuleSet::V3_5, Behaviour::Hostile).any(|program| reuses(&program)));
}

#[test]
fn programs_stay_inside_their_space_and_can_be_written_down() {
    for &rule_set in RuleSet::ALL {
        let mut space =
            Space::new(rule_set, Abilities::default().without([Keyword::Insert, Keyword::Retain]));
        space.avoid = KnownFailure::of(rule_set);
        for program in programs(space.clone(), 1000).step_by(7) {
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
        assert!(sized(open, 160, 1000).any(|program| !wary.admits(&program)), "{failure:?}");
        assert!(sized(wary.clone(), 160, 1000).all(|program| wary.admits(&program)), "{failure:?}");
    }
}

fn campaign(jobs: usize, shard: &str) -> Campaign {
    let mut campaign = Campaign::new(Space::new(RuleSet::V2_2, Abilities::core()), 1001);
    (campaign.jobs, campaign.shard) = (NonZeroUsize::new(jobs).unwrap(), shard.parse().unwrap());
    campaign.space.max_size = MODEST;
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
