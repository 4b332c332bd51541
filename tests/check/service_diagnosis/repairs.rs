//! Which repair is chosen where several would pass the replay, and what it says of itself.

use super::{STAGE, assert_cases, cause, repaired};
use crate::support::findings;
use poolproof_harness::Rule;

#[test]
fn a_surplus_release_in_a_callback_is_removed() {
    assert_cases(&[
        (
            "destroy.held",
            "field `data`",
            "new h;create d;set h data d;-?on-destroy h release d;frame;!release h",
        ),
        (
            "destroy.held",
            "the action manager still",
            "STAGE;create a;run-action n a;on-done a remove-from-parent n;-?on-done a release n;!frame",
        ),
        (
            "destroy.held",
            "`t` would be",
            "STAGE;listen s;on-touch s create t;-?on-touch s autorelease t;on-touch s replace-scene t;touch s;frame;frame;!quit",
        ),
    ]);
}

#[test]
fn a_pointer_back_is_made_raw() {
    assert_cases(&[
        ("leak.cycle", "`s -> n -> s`", "STAGE;-set n owner s;frame;quit;!shutdown"),
        ("leak.cycle", "`a -> b -> a`", "create a;create b;-set b owner a;set a part b;!shutdown"),
    ]);
    let fix = findings(&format!("{STAGE};set n owner s;quit;shutdown")).remove(0).fix;
    assert!(fix.contains("a raw one") && fix.contains("`on-exit`"), "{fix}");
}

/// A pause menu comes and goes, with `again` given once more for the second `onEnter`.
fn paused(again: &str) -> String {
    format!("run-scene s;frame;create t;push-scene t;frame;{again};pop-scene")
}

#[test]
fn a_repair_suits_a_callback_that_runs_again() {
    let (schedule, unschedule) = ("on-enter s schedule s", "+on-exit s unschedule s");
    assert_cases(&[
        (
            "register.twice",
            "the scheduler",
            &format!(
                "engine 2.2;create s;?{schedule};{unschedule};{};!frame",
                paused(&format!("{schedule};{unschedule}"))
            ),
        ),
        (
            "object.dead",
            "`x` is used",
            "STAGE;new x;-?on-exit s release x;+on-destroy s release x;create t;push-scene t;frame;pop-scene;frame;!use x",
        ),
        (
            "leak.service",
            "the touch dispatcher keeps",
            "engine 2.2;create s;create n;add-child s n;-?listen n fixed;+on-enter n listen n fixed;+on-exit n unlisten n;run-scene s;frame;remove-from-parent n;!frame",
        ),
        (
            "destroy.held",
            "`s` would be",
            "STAGE;schedule n;-?on-update n release s;frame;-on-update n release s;!frame",
        ),
    ]);
}

#[test]
fn what_must_not_be_done_again_leaves_on_enter() {
    let (retain, add) = ("on-enter s retain x", "on-enter s add-child s x");
    assert_cases(&[
        (
            "leak.unreleased",
            "`x` leaks",
            &format!(
                "create s;create x;-?{retain};+retain x;on-destroy s release x;{};frame;quit;!shutdown",
                paused(&format!("-{retain}"))
            ),
        ),
        (
            "tree.reparent",
            "`x` already",
            &format!(
                "create s;create x;-?{add};+add-child s x;{};!frame",
                paused(&format!("-{add}"))
            ),
        ),
        (
            "holder.busy",
            "is walking",
            "create s;create n;add-child s n;-on-enter n create x;-?on-enter n add-child s x;+create x;+add-child s x;run-scene s;!frame",
        ),
    ]);
}

#[test]
fn an_object_is_kept_in_a_way_that_leaks_on_no_path() {
    assert_cases(&[
        (
            "object.dead",
            "`n` is",
            "STAGE;new m;+retain n;?remove-from-parent n;!add-child m n;+release n",
        ),
        (
            "object.dead",
            "`x` is",
            "new m;create x;put m a x;frame;+retain x;?erase-key m a;!put m b x;+release x",
        ),
        (
            "object.dead",
            "`a` is",
            "STAGE;create m;add-child s m;listen m;?create a;+retain a;+on-destroy m release a;frame;on-touch m run-action m a;!touch m",
        ),
        (
            "object.dead",
            "`x` is",
            "STAGE;create m;add-child s m;create x;+retain x;+on-destroy m release x;?run-action m x;frame;!run-action m x",
        ),
    ]);
    // `x` holds `m`, so a member of `m` would close a cycle.
    let text = format!(
        "{STAGE};create m;add-child s m;schedule m;create x;set x target m;frame;on-update m run-action m x;frame"
    );
    let found = findings(&text).remove(0);
    assert!(found.repair.is_none(), "{}", found.fix);
}

#[test]
fn a_repair_says_what_it_relies_on() {
    for (case, caution) in [
        ("engine 2.2;create x;schedule x;frame;frame;quit", "add it to a scene"),
        ("create b;run-action n b 9;create a;run-action n a 9;run-action n a", "no small edit"),
        (
            "new x;listen n;on-touch n use x;on-touch n release x;quit;shutdown",
            "line 9 would give it up, but that callback never ran",
        ),
        ("create x;frame;run-action n x", "a new `RefPtr` member"),
    ] {
        let fix = findings(&format!("{STAGE};{case}")).remove(0).fix;
        assert!(fix.contains(caution), "{case}: {fix}");
    }
}

#[test]
fn a_release_that_never_ran_stays_and_so_does_its_retain() {
    let end = "stop-actions s;quit;!shutdown";
    let wait = "create w;run-action s w 2";
    assert_cases(&[
        (
            "leak.unreleased",
            "`n` leaks",
            &format!("STAGE;?retain n;{wait};on-done w release n;{end}"),
        ),
        (
            "leak.unreleased",
            "`n` leaks",
            &format!("STAGE;?retain n;{wait};on-done w use n;on-done w release n;{end}"),
        ),
    ]);
}

#[test]
fn no_repair_keeps_a_destructor_from_running() {
    for call in [
        "use e",
        "stop-actions e",
        "set e f null",
        "add-child e c",
        "remove-child e c",
        "erase e c",
        "erase-key e k",
    ] {
        assert!(
            findings(&format!("new c;new e;on-destroy e {call};release e")).is_empty(),
            "{call}"
        );
    }
    for call in ["retain e", "add-child c e", "run-action e c", "schedule e"] {
        let found = findings(&format!("new c;new e;on-destroy e {call};release e")).remove(0);
        assert_eq!((found.rule, found.line, cause(&found)), (Some(Rule::ObjectDead), 4, Some(4)));
        assert!(found.repair.is_none() && found.fix.contains("nothing can keep `e`"), "{found:?}");
    }
}

#[test]
fn a_proposal_changes_up_to_64_copies() {
    let edits_every_copy = |copies| {
        let frames = "on-update n release s;frame;".repeat(copies);
        let text = format!("{STAGE};schedule n;{frames}quit;shutdown");
        repaired(&text, &findings(&text)[0]).is_some_and(|after| !after.contains("release"))
    };
    assert_eq!([64, 65].map(edits_every_copy), [true, false]);
}
