//! What each statement of a design means.

use super::{assert_clean, found, in_scene, report};

#[test]
fn a_when_runs_at_every_event_and_a_callback_line_runs_once_before_it() {
    assert_clean(
        "create scene;new n;schedule scene;when update scene;retain n;end;run-scene scene;\
         frame;expect count n 1;frame;frame;frame;expect count n 4",
    );
    assert_clean(
        "new owner;new a;new b;when destroy owner;release b;end;on-destroy owner release a;\
         release owner;expect count a 0;expect count b 0",
    );
    let late =
        "new owner;new a;when destroy owner;use a;end;on-destroy owner release a;release owner";
    assert!(found(late)[0].starts_with("object.dead"));
}

#[test]
fn without_play_no_event_or_later_runs() {
    let report = report("create scene;event a;use scene;end;later b;use scene;end;frame;frame");
    assert_eq!((report.findings.len(), report.unrun_lines), (0, vec![2, 5]));
    assert_eq!(report.search, None);
}

#[test]
fn a_function_takes_values_and_may_stand_below_its_call() {
    assert_clean(
        "new a;new b;call take a;expect count a 2;expect count b 1;call take null;\
         function take b;if b;retain b;end;let b null;end;use a;use b",
    );
}

#[test]
fn only_null_and_false_are_false() {
    let set_up = "new n;new live;new dead;release dead;new bag;new kid;add-child live kid";
    for (value, is_true) in [
        ("null", false),
        ("false", false),
        ("true", true),
        ("live", true),
        ("dead", true),
        ("parent kid", true),
        ("parent live", false),
        ("running live", false),
        ("last bag", false),
        ("dead is dead", true),
        ("dead is live", false),
    ] {
        let (plain, negated) = if is_true { (2, 3) } else { (3, 2) };
        let branches = "retain n;else;retain n;retain n;end";
        assert_clean(&format!("{set_up};if {value};{branches};expect count n {plain}"));
        assert_clean(&format!("{set_up};if not {value};{branches};expect count n {negated}"));
    }
}

#[test]
fn last_is_the_newest_item_and_let_holds_nothing() {
    assert_clean(
        "new bag;new a;new b;insert bag a;insert bag b;let p last bag;expect count b 2;\
         retain p;expect count b 3;expect count a 2",
    );
}

#[test]
fn a_query_of_a_dead_object_is_a_fault_and_so_is_attaching_to_one() {
    for line in ["let p parent a", "let p running a", "let p last a", "when enter a;end"] {
        assert_eq!(found(&format!("new a;release a;{line}")), ["object.dead at 3"], "{line}");
    }
}

#[test]
fn an_operand_that_is_null_or_a_flag_is_blamed_on_its_assignment() {
    for value in ["null", "true"] {
        let finding = report(&format!("new a;let a {value};retain a")).findings.remove(0);
        assert_eq!(super::summary(&finding), "pointer.null at 3");
        assert_eq!(finding.cause.unwrap().line, 2);
    }
}

#[test]
fn a_block_attaches_to_the_object_that_its_name_has_at_that_moment() {
    assert_clean(
        "new n;new a;let first a;when destroy a;retain n;end;new a;\
         release a;expect count n 1;release first;expect count n 2",
    );
}

#[test]
fn blocks_run_in_the_order_of_attaching_and_a_line_replaces_its_own() {
    assert_clean("new a;new n;when destroy a;use n;end;when destroy a;release n;end;release a");
    let swapped = "new a;new n;when destroy a;release n;end;when destroy a;use n;end;release a";
    assert!(found(swapped)[0].starts_with("object.dead"));
    assert_clean("new a;new n;repeat 3;when destroy a;retain n;end;end;release a;expect count n 2");
}

#[test]
fn each_run_of_a_block_has_its_own_names_which_inner_blocks_capture_by_reference() {
    // With one `part` for both, or with its first value, a count would be left.
    assert_clean(
        "function equip owner;let part null;when destroy owner;release part;end;new part;end;\
         new a;new b;call equip a;call equip b;release a;release b;expect live",
    );
}

#[test]
fn this_is_the_object_of_the_block_or_of_the_one_round_a_lambda() {
    assert_clean(
        "create scene;create hero;let kept hero;when enter hero;create hop;run-action this hop;\
         when done hop;retain this;end;end;add-child scene hero;let hero null;\
         run-scene scene;frame;frame;frame;frame;expect count kept 2",
    );
    let reply = in_scene("when enter scene;later reply;use this;end;end");
    assert_eq!(found(&reply), ["object.dead at 4 after leave, reply"]);
}

#[test]
fn an_event_that_runs_too_long_or_too_deep_is_endless() {
    let uses = |times| in_scene(&format!("event go scene;repeat {times};use this;end;end"));
    assert_clean(&uses(9_990));
    assert_eq!(found(&uses(10_001)), ["callback.endless at 4 after go scene"]);
    assert_eq!(found("new a;function f;call f;end;call f"), ["callback.endless at 3"]);
}
