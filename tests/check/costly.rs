//! Small scenarios that are easy to make slow. Anything quadratic in them would take many minutes.

use crate::support;
use poolproof_check::timeline::{Owner, timeline};
use poolproof_harness::{Engine, Rule};

#[test]
fn a_refused_cycle_is_not_climbed_again() {
    let chain =
        "new root;new p;add-child root p;repeat 50000;new q;add-child p q;new p;add-child q p;end";
    let again = "repeat 50000;new leaf;add-child p leaf;add-child leaf root;expect fault tree.cycle;remove-from-parent leaf;end";
    let found = support::findings(&format!("{chain};{again}"));
    assert_eq!((found.len(), found[0].rule, found[0].count), (1, Some(Rule::TreeCycle), 50_000));
}

#[test]
fn a_cycle_that_was_refused_is_allowed_once_its_path_is_cut() {
    let refused = "new a;new b;new c;new d;new e;add-child a b;add-child b c;add-child c d;add-child d e;\
        repeat 5;new other;add-child a other;end;add-child e a;expect fault tree.cycle";
    for cut in [
        "remove-from-parent b",
        "remove-child b c",
        "remove-children a",
        "release b;remove-child a b",
        "remove-from-parent e;remove-from-parent d;add-child d e",
    ] {
        let found = support::findings(&format!("{refused};{cut};add-child e a;expect count a 2"));
        assert!(found.iter().all(|finding| finding.expected), "{cut}: {found:?}");
    }
}

#[test]
fn a_timeline_does_not_list_every_holder_at_every_step() {
    let text = "new texture;repeat 5000;create sprite;insert sprite texture;end;repeat 100;use texture;end";
    let drawn = timeline(&support::scenario(&format!("{text};delete texture")), &Engine::default());
    let shares = &drawn.rows[0].cells[0].shares;
    assert_eq!((shares.len(), shares.last()), (102, Some(&(Owner::Others, 4900))));
}

#[test]
fn the_search_for_a_repair_pays_for_each_search_for_leaks() {
    let found = support::findings("new a;repeat 16000;new b;on-destroy a release b;shutdown;end");
    assert_eq!((found.len(), found[0].rule), (1, Some(Rule::LeakUnreleased)));
}

/// The search may take a million steps, and here one replay of the updates alone takes more.
#[test]
fn the_search_for_a_repair_pays_for_each_update_of_each_frame() {
    let fix = |frames: u32| {
        let updates = "repeat 1000;create e;add-child s e;schedule e;end";
        let text = format!(
            "create s;run-scene s;{updates};new x;add-child e x;repeat {frames};frame;end;quit;shutdown"
        );
        support::findings(&text).remove(0).fix
    };
    assert!(fix(50).contains("write `create x`"));
    assert!(fix(600).ends_with("cut short, so try a smaller scenario"));
}
