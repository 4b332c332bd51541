//! The comparison itself: one passing lie, late in a large program, is caught where it is told.

use crate::subjects::liar::{Liar, Lie};
use crate::support;
use poolproof_harness::generate::Space;
use poolproof_harness::*;

fn caught(text: &str, lie: Lie, when: std::ops::RangeInclusive<usize>) -> Option<Divergence> {
    compare(&support::program(RuleSet::V2_2, text), &mut Liar::new(lie, when)).err()
}

/// Long enough that only the objects involved are compared at the operations that follow it.
const FILLER: &str = "repeat 1500; new filler; end; repeat 9; use filler; end";

#[test]
fn a_lie_about_what_an_operation_touched_is_caught_at_that_operation() {
    let (parent, child) = (Id(0), Id(1));
    let family = "new p; new c; add-child p c";
    for (start, last, lie) in [
        (family, "remove-from-parent c", Lie::Children(parent)),
        (family, "remove-children p", Lie::Parent(child)),
        (family, "release p", Lie::Parent(child)),
        (family, "use p", Lie::Childless(parent)),
        (family, "use c", Lie::Count(child)),
        (family, "insert p c", Lie::Holders(child)),
        ("new p; create c; autorelease c", "delete c", Lie::Holders(child)),
    ] {
        let text = format!("{start}; {FILLER}; {last}; use filler; use filler");
        let step = 3 + 1509 + 1;
        assert_eq!(caught(&text, lie, step..=step).map(|found| found.sent), Some(step), "{last}");
        assert_eq!(caught(&text, lie, 0..=0), None, "{last}");
    }
}

#[test]
fn a_bystander_is_watched_at_once_in_a_small_program_and_in_time_in_a_large_one() {
    for lie in [Lie::Count, Lie::Holders, Lie::Parent, Lie::Children].map(|lie| lie(Id(0))) {
        for step in 3..=6 {
            let found = caught("new bystander; new a; repeat 9; use a; end", lie, step..=step);
            assert_eq!(found.map(|found| found.sent), Some(step), "{lie:?}");
        }
        let large = format!("new bystander; {FILLER}; repeat 3000; use filler; end");
        let sent = caught(&large, lie, 2000..=9000).unwrap().sent;
        assert!((2000..=3501).contains(&sent), "{lie:?} at {sent}");
        assert_eq!(caught(&large, lie, 4510..=4510).map(|found| found.sent), Some(4510), "{lie:?}");
    }
}

#[test]
fn a_long_child_list_is_compared_in_time_and_at_the_end() {
    let text = "new p; repeat 640; new c; add-child p c; end; repeat 40; use p; end";
    let sent = caught(text, Lie::Children(Id(0)), 1290..=2000).unwrap().sent;
    assert!((1290..=1300).contains(&sent), "{sent}");
    for (tail, last) in [("", 1321), ("; use p", 1322), ("; use p; frame", 1323)] {
        let found = caught(&format!("{text}{tail}"), Lie::Children(Id(0)), last..=last);
        assert_eq!(found.map(|found| found.sent), Some(last), "{tail}");
    }
}

#[test]
fn a_divergence_says_when_it_struck_and_reaches_the_difference() {
    let words = |text, lie, step| caught(text, lie, step..=step).unwrap().to_string();
    assert!(words("new a", Lie::Silence, 0).starts_with("at start-up, "));
    assert!(words("new a", Lie::Silence, 1).starts_with("at operation 1 (`new a`), "));
    assert!(words("new a", Lie::Silence, 2).starts_with("after the last operation, "));
    assert_eq!(caught("new a", Lie::Silence, 1..=1).unwrap().mismatch.last_words(), "oh");

    let short = words("repeat 3; create x; end; frame", Lie::Deaths, 4);
    assert!(short.ends_with("destroys c b a, but the subject destroyed c a b"), "{short}");
    let long = words("repeat 20; create x; end; frame", Lie::Deaths, 21);
    assert!(long.ends_with("b a after 18 on which both agree, but the subject destroyed a b"));
    assert_eq!(Aspect::ChildOrder.to_string(), "child order");
}

#[test]
fn an_aspect_is_covered_only_when_there_was_something_to_tell() {
    for (aspect, without, with) in [
        (Aspect::PoolDepth, "frame", "push"),
        (Aspect::Holders, "new a", "create a"),
        (Aspect::Parents, "new a; insert a a", "new a; new b; add-child a b"),
        (
            Aspect::ChildOrder,
            "new a; new b; add-child a b",
            "new a; new b; new c; add-child a b; add-child a c",
        ),
    ] {
        let covers = |text| {
            let program = support::program(RuleSet::V3_5, text);
            compare_counted(&program, &mut RuntimeSubject::default()).unwrap().covers(aspect)
        };
        assert_eq!((covers(without), covers(with)), (false, true), "{aspect}");
    }
}

#[test]
fn a_subject_is_told_in_advance_exactly_what_it_will_be_sent() {
    let program = support::program(RuleSet::V3_5, "new a; release a; use a; new b");
    for (abilities, sent) in [(Abilities::core(), 4), (Abilities::default(), 2)] {
        let mut liar = Liar { abilities, ..Liar::new(Lie::Silence, 9..=9) };
        assert_eq!(compare_counted(&program, &mut liar).unwrap().operations, sent);
        assert_eq!(liar.foreseen, program.ops[..sent]);
    }
}

fn report(text: &str, mut liar: Liar) -> poolproof_check::Report {
    let scenario = support::scenario(text);
    poolproof_check::check(&scenario, &scenario.engines()[0], &mut liar)
}

#[test]
fn a_check_places_a_divergence_on_its_line_and_translates_the_subjects_names() {
    // Only a subject that cannot report faults is sent a closing `shutdown`.
    let silent = |text, step| {
        let liar = Liar { abilities: Abilities::default(), ..Liar::new(Lie::Silence, step..=step) };
        report(text, liar).findings.remove(0)
    };
    let text = "new a; new hero";
    assert!(silent(text, 0).message.starts_with("at start-up, "));
    let (early, late) = (silent(text, 1), silent(text, 2));
    assert_eq!((early.line, late.line), (1, 2));
    assert!(late.message.starts_with("the model expects "), "{}", late.message);
    let closing = format!("in the `shutdown` that is sent after this line, {}", late.message);
    assert_eq!(silent(text, 3).message, closing);
    assert_eq!(silent(text, 4).message, format!("after this line, {}", late.message));

    assert_eq!(early.last_words, "oh");
    assert_eq!(late.last_words, "oh\n(the subject knows the objects by other names: b=hero)");
    let miscount = report(text, Liar::new(Lie::Count(Id(1)), 2..=2)).findings.remove(0);
    assert!(miscount.message.contains("hero") && miscount.last_words.is_empty(), "{miscount:?}");
}

#[test]
fn a_check_notes_the_first_line_that_was_withheld() {
    let liar = Liar { abilities: Abilities::default(), ..Liar::new(Lie::Silence, 9..=9) };
    let unsent = report("new a; pop; expect fault pool.underflow; use a", liar).unsent;
    let note = poolproof_check::Diagnosis::from(unsent.unwrap()).finding;
    assert_eq!(note.line, 2);
    assert!(note.message.starts_with("the subject was sent 1 of 3 operations"), "{note:?}");
    assert_eq!(note.label, "this is beyond what the subject can be sent");
}

#[test]
fn a_wrong_holder_count_is_a_divergence() {
    let mut liar = Liar::always(Lie::Holders(Id(0)));
    let divergence = compare(&support::program(RuleSet::V3_5, "create a"), &mut liar).unwrap_err();
    assert_eq!(divergence.mismatch, Mismatch::Holders(Id(0), 1, 2));
}

#[test]
fn a_panic_is_a_divergence() {
    let mut liar = Liar::always(Lie::Panic);
    let divergence = compare(&support::program(RuleSet::V3_5, "new a"), &mut liar).unwrap_err();
    assert_eq!(divergence.mismatch, Mismatch::Failure(Failure::new("panicked: boom")));
}

#[test]
fn a_subject_that_cannot_report_faults_is_sent_none() {
    let honest = || Liar::honest_with(Abilities::default());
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
    let compared = compare_counted(&program, &mut Liar::honest_with(Abilities::default())).unwrap();
    assert_eq!((compared.operations, compared.withheld, compared.destructions), (2, 2, 1));
    assert!(compared.covers(Aspect::Holders) && !compared.covers(Aspect::Parents));

    let family = "push; new a; new b; new c; add-child a b; add-child a c";
    let program = support::program(RuleSet::V3_5, family);
    let compared = compare_counted(&program, &mut RuntimeSubject::default()).unwrap();
    assert!(Aspect::ALL.iter().all(|&aspect| compared.covers(aspect)));
}

#[test]
fn each_aspect_is_compared_after_each_operation_even_late_in_a_large_program() {
    let text =
        "repeat 2000; new x; end; push; new p; new a; new b; add-child p a; add-child p b; use x";
    let program = support::program(RuleSet::V3_5, text);
    for (lie, words) in [
        (Lie::Parentless(Id(2002)), "gave it no parent"),
        (
            Lie::ChildrenReversed,
            "lists z76 a77 as the children of y76, but the subject listed a77 z76",
        ),
        (Lie::NoNestedPool, "is at pool depth 1, but the subject was at depth 0"),
        (Lie::Holders(Id(2002)), "counted 2"),
    ] {
        let mut subject = Liar::new(lie, 2006..=2006);
        let found = compare(&program, &mut subject).unwrap_err();
        assert!(found.sent == 2006 && found.to_string().contains(words), "{found}");
    }
}

#[test]
fn a_growing_child_list_costs_a_bounded_amount_for_each_operation() {
    let program = support::program(RuleSet::V3_5, "new p; repeat 30000; new c; add-child p c; end");
    let mut subject = Liar::honest_with(Abilities::default());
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
        let make = || Liar::honest_with(Abilities::default().without(lacks.clone()));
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
    assert_eq!(
        external::probe(&space, &probes, 9, &mut Liar::honest_with(Abilities::default())).passed(),
        1
    );
}
