//! The words of a finding: its message, its remarks and its object's history. `;` ends a line.

use crate::support::findings;
use poolproof_check::Finding;

fn first(text: &str) -> Finding {
    findings(text).into_iter().next().expect(text)
}

/// Each change to the first object as "line =count text".
fn history(text: &str) -> Vec<String> {
    let entries = first(text).history.into_iter();
    entries.map(|entry| format!("{} ={} {}", entry.line, entry.count, entry.text)).collect()
}

/// The cause and then the related lines, each as "line text".
fn remarks(text: &str) -> Vec<String> {
    let finding = first(text);
    let remarks = finding.cause.into_iter().chain(finding.related);
    remarks.map(|remark| format!("{} {}", remark.line, remark.text)).collect()
}

#[test]
fn a_history_says_who_took_and_gave_up_each_reference() {
    assert_eq!(
        history(
            "new a;new p;use a;add-child p a;insert p a;push;autorelease a;pop;erase p a;\
             remove-child p a;use a"
        ),
        [
            "1 =1 the caller makes it and owns the reference",
            "4 =2 parent `p` takes a reference",
            "5 =3 container `p` takes a reference",
            "7 =3 the caller gives nested pool 1 a reference",
            "8 =2 nested pool 1 releases its reference",
            "9 =1 container `p` releases its reference",
            "10 =0 parent `p` releases its reference; destroyed",
        ]
    );
    assert_eq!(
        history("create a;retain a;new o;on-destroy o release a;release o;release a"),
        [
            "1 =1 the caller creates it; the base pool owns the reference",
            "2 =2 the caller takes a reference",
            "4 =1 the destructor of `o` releases a reference",
            "6 =1 the caller releases a reference that it does not own; that was the last",
        ]
    );
}

#[test]
fn a_history_tells_of_deletions_and_of_what_old_pools_drop_and_lose() {
    for (text, last) in [
        ("new a;delete a;use a", "2 =0 the caller deletes it; destroyed"),
        (
            "engine 2.2;create a;release a;use a",
            "3 =0 the caller releases a reference that it does not own; destroyed, and its pool entries dropped",
        ),
        (
            "engine 3.2;create o;on-destroy o create a;frame",
            "3 =1 the destructor of `o` creates it; the pool loses the reference",
        ),
        (
            "engine 3.2;new a;create o;on-destroy o autorelease a;frame",
            "4 =1 the pool loses a reference from the destructor of `o`",
        ),
    ] {
        assert_eq!(history(text).last().unwrap(), last, "{text}");
    }
}

#[test]
fn a_long_history_keeps_three_changes_from_its_start_and_six_from_its_end() {
    let kept = |retains: usize| -> Vec<(u32, u64)> {
        let finding = first(&format!("new a;{}shutdown", "retain a;".repeat(retains)));
        finding.history.iter().map(|entry| (entry.line, entry.skipped)).collect()
    };
    assert_eq!(kept(8), Vec::from_iter((1..=9).map(|line| (line, 0))));
    assert_eq!(
        kept(13),
        [(1, 0), (2, 0), (3, 0), (9, 5), (10, 0), (11, 0), (12, 0), (13, 0), (14, 0)]
    );
}

#[test]
fn of_many_overdrafts_the_earliest_and_the_latest_lines_are_shown_once_each() {
    let related = |middle: &str| -> Vec<u32> {
        let finding = first(&format!("create a;{middle}release a"));
        finding.related.iter().chain(&finding.cause).map(|remark| remark.line).collect()
    };
    let repaid = "autorelease a;retain a;";
    let pooled = |middle: &str| format!("{middle}frame;");
    assert_eq!(related(&pooled(&repaid.repeat(4))), [2, 4, 6, 8]);
    assert_eq!(related(&pooled(&repaid.repeat(6))), [2, 8, 10, 12]);
    assert_eq!(related(&pooled(&format!("repeat 5;{repaid}end;"))), [3]);
}

#[test]
fn remarks_point_at_each_line_that_played_a_part_once() {
    let cases: [(&str, &[&str]); 7] = [
        (
            "new a;new o;on-destroy o use a;release a;release o",
            &["4 `a` is destroyed here", "3 it happens in this destructor line"],
        ),
        (
            "create a;new o;on-destroy o release a;release o",
            &["3 this gives away a reference that the caller does not own"],
        ),
        (
            "engine 3.2;create o;on-destroy o create a;frame",
            &["3 it happens in this destructor line"],
        ),
        ("new p;new c;add-child p c;insert p c;add-child p c", &["3 `c` gets its parent here"]),
        ("new a;retain a;shutdown", &["1 this reference is never given back"]),
        ("frame;push;new a;frame", &["2 the pool is opened here"]),
        (
            "create a;create b;insert a b;add-child b a;shutdown",
            &["3 `a` holds `b`", "4 `b` holds `a`"],
        ),
    ];
    for (text, expected) in cases {
        assert_eq!(remarks(text), expected, "{text}");
    }
}

#[test]
fn a_message_says_what_happened_and_a_label_marks_the_line() {
    for (text, message, label) in [
        ("new a;release a;use a", "`a` is used after it was destroyed", "used here"),
        (
            "new o;on-destroy o new a;use a",
            "`a` is used before the destructor that makes it has run",
            "it does not exist yet",
        ),
        (
            "create a;release a",
            "`a` would be destroyed while the base pool still holds it",
            "its count reaches 0 here",
        ),
        (
            "new p;new a;add-child p a;delete a",
            "`a` would be destroyed while parent `p` still holds it",
            "deleted here",
        ),
        (
            "engine 2.2;new p;new a;add-child p a;release p;delete a",
            "`a` would be destroyed while the child list of the dead `p` still holds it",
            "deleted here",
        ),
        (
            "new p;new q;new c;add-child p c;add-child q c",
            "`c` already has the parent `p`",
            "added a second time",
        ),
        (
            "max-count 2;new a;retain a;retain a",
            "the count of `a` would pass its maximum of 2",
            "one reference too many",
        ),
        ("pop", "`pop` has no nested pool to close", "only the base pool is open"),
    ] {
        let finding = first(text);
        assert_eq!((&*finding.message, &*finding.label), (message, label), "{text}");
    }
}

#[test]
fn what_the_engine_would_do_depends_on_its_version() {
    let (pair, own) = ("new a;new b;add-child a b;add-child b a", "new a;add-child a a");
    for (engine, text, would) in [
        ("3.17", pair, "assert in a debug build of 3.17.2"),
        ("3.2", pair, "leak the cycle or overflow its stack, with no assertion"),
        ("2.2", pair, "accept it; the cycle leaks"),
        ("3.17", own, "accept a node added to itself"),
        ("3.2", own, "hang (3.1) or overflow its stack (3.2)"),
        ("3.17", "frame;push;frame", "drain only that pool"),
        ("2.2", "frame;push;frame", "close that pool itself"),
        ("3.2", "create o;on-destroy o create a;frame", "leak it, or use freed memory"),
        ("3.17", "create a;release a", "assert in a debug build, and otherwise"),
        ("3.17", "create a;delete a", "free it with no assertion"),
        ("3.17", "new p;new a;insert p a;delete a", "free it with no check"),
    ] {
        let said = first(&format!("engine {engine};{text}")).engine_would;
        assert!(said.starts_with(would), "{engine}, {text}: {said}");
    }
    assert_eq!(first("create o;on-destroy o create a;shutdown").engine_would, "leak it");
}

#[test]
fn an_overdraft_is_given_as_the_reason_only_for_a_missing_reference() {
    for (text, start) in [
        (
            "create a;release a;expect fault destroy.held",
            "by line 2, more references to `a` are given away than were taken",
        ),
        (
            "new p;create c;add-child p c;release c;add-child p c;expect fault tree.reparent",
            "a node has one parent",
        ),
        ("new a;delete a;use a;expect fault object.dead", "`delete` destroys `a` whatever"),
        ("new a;release a;use a;expect fault object.dead", "a pointer keeps nothing alive"),
        ("create a;frame;use a;expect fault object.dead", "a pointer keeps nothing alive"),
    ] {
        let fault = findings(text).into_iter().find(|finding| finding.expected).unwrap();
        assert!(fault.fix.starts_with(start), "{text}: {}", fault.fix);
    }
}

#[test]
fn each_leaked_object_is_counted_under_one_root() {
    let cases: [(&str, &[&str]); 4] = [
        (
            "create a;create b;insert a a;insert a b;shutdown",
            &["a cycle leaks: `a -> a`, and 1 more object hangs from it"],
        ),
        (
            "new a;new b;create x;insert a b;insert a x;insert b x;shutdown",
            &[
                "`a` leaks: the caller still holds a reference, and 1 more object hangs from it",
                "`b` leaks: the caller still holds a reference",
            ],
        ),
        // A destructor's release makes a link only once there is a reference for it to give back.
        (
            "new v;create a;insert v a;on-destroy a release a;shutdown;retain a;shutdown",
            &[
                "`v` leaks: the caller still holds a reference, and 1 more object hangs from it",
                "a cycle leaks: `a -> a`",
            ],
        ),
        (
            "create a;insert a a;shutdown;create b;insert a b;create c;insert c a;shutdown",
            &["a cycle leaks: `a -> a`"],
        ),
    ];
    for (text, expected) in cases {
        let messages: Vec<String> = findings(text).into_iter().map(|it| it.message).collect();
        assert_eq!(messages, expected, "{text}");
    }
}

#[test]
fn a_cycle_of_over_sixteen_objects_is_shown_by_its_start() {
    for (length, ending) in [(16, "o15 -> o0`"), (19, "o15 -> (3 more) -> o0`")] {
        let made: String = (0..length).map(|at| format!("create o{at};")).collect();
        let link = |at| format!("insert o{at} o{};", (at + 1) % length);
        let links: String = (0..length).map(link).collect();
        let finding = first(&format!("{made}{links}shutdown"));
        assert!(finding.message.ends_with(ending), "{}", finding.message);
        assert_eq!((finding.objects.len(), finding.related.len()), (length, 16));
    }
}

#[test]
fn a_failed_expectation_names_the_objects_that_it_is_wrong_about() {
    for (text, objects) in [
        ("new a;new b;expect live a=1 b=2", "b"),
        ("new a;new b;expect count b 2", "b"),
        ("new a;new b;release a;expect destroyed b", "b"),
    ] {
        assert_eq!(first(text).objects, [objects], "{text}");
    }
}
