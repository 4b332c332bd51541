//! The comparison itself: one passing lie, late in a large program, is caught where it is told.

use crate::support;
use poolproof_harness::*;

/// What the subject gets wrong about one object.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Lie {
    Count(Id),
    Holders(Id),
    Parent(Id),
    Children(Id),
    Childless(Id),
    /// It swaps the last two deaths.
    Deaths,
    Silence,
}

/// The runtime, but for `lie` while it has been sent a number of operations in `when`.
struct Witness {
    inner: RuntimeSubject,
    lie: Lie,
    when: std::ops::RangeInclusive<usize>,
    sent: usize,
    abilities: Abilities,
    foreseen: Vec<Op>,
}

impl Witness {
    fn new(lie: Lie, when: std::ops::RangeInclusive<usize>) -> Witness {
        let (inner, abilities) = (RuntimeSubject::default(), Abilities::core());
        Witness { inner, lie, when, sent: 0, abilities, foreseen: Vec::new() }
    }

    fn tells(&self, lie: Lie) -> bool {
        self.lie == lie && self.when.contains(&self.sent)
    }

    fn answer(&self) -> Result<(), Failure> {
        let mut failure = Failure::new("fell silent");
        failure.last_words = "oh".to_owned();
        if self.tells(Lie::Silence) { Err(failure) } else { Ok(()) }
    }
}

impl Subject for Witness {
    fn start(&mut self, setup: Setup) -> Result<(), Failure> {
        self.answer().and_then(|()| self.inner.start(setup))
    }

    fn apply(&mut self, op: Op, seen: &mut Observation) -> Result<(), Failure> {
        self.sent += 1;
        self.inner.apply(op, seen)?;
        if self.tells(Lie::Deaths)
            && let [.., one, other] = &mut seen.destroyed[..]
        {
            std::mem::swap(one, other);
        }
        self.answer()
    }

    fn finish(&mut self) -> Result<(), Failure> {
        self.sent += 1;
        self.answer()
    }

    fn abilities(&self) -> Abilities {
        self.abilities.clone()
    }

    fn foresee(&mut self, ops: &mut dyn Iterator<Item = Op>) {
        self.foreseen.extend(ops);
    }

    fn count(&self, id: Id) -> u32 {
        self.inner.count(id) + u32::from(self.tells(Lie::Count(id)))
    }

    fn holder_count(&self, id: Id) -> Option<u32> {
        Some(self.inner.holder_count(id)? + u32::from(self.tells(Lie::Holders(id))))
    }

    fn parent_of(&self, id: Id) -> Option<Option<Id>> {
        if self.tells(Lie::Parent(id)) { Some(Some(id)) } else { self.inner.parent_of(id) }
    }

    fn children_of(&self, id: Id) -> Option<Vec<Id>> {
        if self.tells(Lie::Childless(id)) {
            return Some(Vec::new());
        }
        if self.tells(Lie::Children(id)) { Some(vec![id]) } else { self.inner.children_of(id) }
    }

    fn pool_depth(&self) -> Option<u32> {
        self.inner.pool_depth()
    }
}

fn caught(text: &str, lie: Lie, when: std::ops::RangeInclusive<usize>) -> Option<Divergence> {
    compare(&support::program(RuleSet::V2_2, text), &mut Witness::new(lie, when)).err()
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
        let mut witness = Witness { abilities, ..Witness::new(Lie::Silence, 9..=9) };
        assert_eq!(compare_counted(&program, &mut witness).unwrap().operations, sent);
        assert_eq!(witness.foreseen, program.ops[..sent]);
    }
}

fn report(text: &str, mut witness: Witness) -> poolproof_check::Report {
    let scenario = support::scenario(text);
    poolproof_check::check(&scenario, &scenario.engines()[0], &mut witness)
}

#[test]
fn a_check_places_a_divergence_on_its_line_and_translates_the_subjects_names() {
    // Only a subject that cannot report faults is sent a closing `shutdown`.
    let silent = |text, step| {
        let witness =
            Witness { abilities: Abilities::default(), ..Witness::new(Lie::Silence, step..=step) };
        report(text, witness).findings.remove(0)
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
    let miscount = report(text, Witness::new(Lie::Count(Id(1)), 2..=2)).findings.remove(0);
    assert!(miscount.message.contains("hero") && miscount.last_words.is_empty(), "{miscount:?}");
}

#[test]
fn a_check_notes_the_first_line_that_was_withheld() {
    let witness = Witness { abilities: Abilities::default(), ..Witness::new(Lie::Silence, 9..=9) };
    let unsent = report("new a; pop; expect fault pool.underflow; use a", witness).unsent;
    let note = poolproof_check::Diagnosis::from(unsent.unwrap()).finding;
    assert_eq!(note.line, 2);
    assert!(note.message.starts_with("the subject was sent 1 of 3 operations"), "{note:?}");
    assert_eq!(note.label, "this is beyond what the subject can be sent");
}
