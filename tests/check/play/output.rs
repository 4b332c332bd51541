//! What a design's findings say, and their orders as plain scenarios.

use super::{found, in_scene, read, report, summary};
use crate::support::findings;
use poolproof_check::{Level, Limits, diagnose_design, diagnose_design_on};
use poolproof_harness::{Engine, RuntimeSubject, conform};

fn saved(text: &str) -> Result<String, String> {
    report(text).findings.remove(0).order.unwrap().saved
}

#[test]
fn faults_come_before_warnings_however_long_their_orders() {
    let design = read(&in_scene("new lost;push;event poke;use scene;end")).unwrap();
    let report = diagnose_design(&design, &Engine::default(), Limits::default());
    let findings: Vec<_> = report.findings.iter().map(|it| &it.finding).collect();
    assert!(findings.iter().all(|it| it.order.is_some()));
    assert!(findings.is_sorted_by_key(|it| it.level == Level::Warning));

    let both = found(&in_scene("new lost;event poke;use scene;end"));
    assert_eq!(both, ["object.dead at 4 after leave, poke", "leak.unreleased at 2 after quit"]);
}

#[test]
fn a_line_of_the_users_is_blamed_and_never_a_step_of_play() {
    let blamed = |lines| {
        let finding = report(&in_scene(lines)).findings.remove(0);
        (summary(&finding), finding.cause.unwrap().line)
    };
    let dropped = "new coin;let n false;event drop;if not n;let n true;autorelease coin;end;end;\
                   event look;use coin;end";
    assert_eq!(blamed(dropped), ("object.dead at 11 after drop, frame, look".to_owned(), 7));
    let kept = "let level scene;event look;use level;end";
    assert_eq!(blamed(kept), ("object.dead at 4 after leave, look".to_owned(), 2));
}

#[test]
fn the_blocks_and_branches_that_never_ran_are_named() {
    let lines = "when touch scene;end;event e scene;if running this;else;end;end;function f;end";
    assert_eq!(report(&in_scene(lines)).unrun_lines, [2, 6, 9]);
}

#[test]
fn expectations_below_play_are_about_every_order() {
    let design = in_scene("event poke;use scene;end");
    assert_eq!(found(&format!("{design};expect fault object.dead")), [""; 0]);
    let unmet = report(&format!("{design};expect fault object.dead;expect warning leak.cycle"));
    let unmet: Vec<_> = unmet.findings.iter().filter(|it| !it.expected).collect();
    assert_eq!((unmet.len(), unmet[0].level, unmet[0].line), (1, Level::Expectation, 8));
}

#[test]
fn a_saved_order_has_a_name_for_each_object_and_a_line_for_each_callback() {
    let design = in_scene(
        "let old null;listen scene;when touch scene;remove-children this;new row;\
         add-child this row;release row;if old;let up parent old;end;let old row;end",
    );
    let expected = "engine 3.17;create scene;listen scene;run-scene scene;frame;\
        on-touch scene remove-children scene;on-touch scene new row;\
        on-touch scene add-child scene row;on-touch scene release row;touch scene;\
        on-touch scene remove-children scene;on-touch scene new row_2;\
        on-touch scene add-child scene row_2;on-touch scene release row_2;\
        on-touch scene use row;touch scene;";
    assert_eq!(saved(&design).unwrap().replace('\n', ";"), expected);
}

#[test]
fn a_saved_order_repeats_idle_frames_and_keeps_what_a_leaked_object_owns() {
    let wait = "create gone;create wait;run-action scene wait 50;when done wait;use gone;end";
    let text = saved(&in_scene(wait)).unwrap();
    assert!(text.contains("\nrepeat 4"), "{text}");
    assert_eq!(findings(&text)[0].rule.unwrap().id(), "object.dead");

    let text = saved(&in_scene("new pet;new bone;when destroy pet;release bone;end")).unwrap();
    assert!(text.contains("on-destroy pet release bone\n"), "{text}");
    assert_eq!(findings(&text).iter().map(|it| &*it.objects[0]).collect::<Vec<_>>(), ["pet"]);
}

#[test]
fn an_order_that_no_plain_scenario_can_express_is_not_saved() {
    for (lines, reason) in [
        ("let p null;event e;use p;end", "null pointer"),
        ("function f;call f;end;event e;call f;end", "callback that runs again"),
        ("new log;immortal log;event e;create n;insert log n;end", "immortal object"),
    ] {
        assert_eq!(saved(&in_scene(lines)), Err(format!("a plain scenario has no {reason}")));
    }
    let second = "create host;add-child scene host;new kid;new n;let seen false;\
        when enter kid;if seen;release n;use n;end;let seen true;end;listen scene;\
        when touch scene;add-child host kid;remove-from-parent kid;add-child host kid;end";
    assert!(saved(&in_scene(second)).unwrap_err().contains("line 9 in a second call"));
}

#[test]
fn a_subject_is_sent_a_design_only_if_one_plain_scenario_does_the_same() {
    let on_runtime = |text: &str| {
        diagnose_design_on(&read(text).unwrap(), &Engine::default(), &mut RuntimeSubject::default())
    };
    let report =
        on_runtime("new a;immortal a;new b;when destroy b;retain a;end;release b;shutdown");
    let report = report.unwrap();
    assert_eq!((report.findings.len(), report.operations, report.unsent), (0, 5, None));
    assert_eq!(
        on_runtime("let p null;create scene;run-scene scene").unwrap().unsent.unwrap().line,
        3
    );
    assert!(on_runtime("new a;release a;play").unwrap_err().contains("model alone"));
    assert!(on_runtime("new a;let a null;use a").unwrap_err().contains("null pointer"));
}

#[test]
#[should_panic(expected = "line 2 makes this a design")]
fn a_replay_refuses_a_design() {
    conform::assert_replays("new a\nlet b a\nrelease b\nrelease b", RuntimeSubject::default);
}
