//! `compare` and `check` on scenarios with services, which have four columns and no runtime.

use crate::support::command::{Run, with_input};
use serde_json::Value;

const BUTTON: &str = "create scene;create button;add-child scene button;listen button;\
    run-scene scene;frame;frame;on-touch button remove-from-parent button;\
    on-touch button use button;touch button";
const RUNNING: &str = "create scene;new a;add-child scene a;run-scene scene;frame";

/// `command` on standard input, with `;` between the lines of `scenario`.
fn run(command: &str, scenario: &str) -> Run {
    let args: Vec<_> = command.split(' ').chain(["-"]).collect();
    with_input(&args, scenario.replace(';', "\n"))
}

#[test]
fn a_button_that_removes_itself_is_sound_in_2_2_only() {
    run("compare", BUTTON).shows(
        0,
        &[
            "runs on-touch(button)",
            "[2.2] has no fault or warning\n",
            "[3.2] has the fault object.dead at line 10\n",
            "[Axmol] has the fault object.dead at line 10\n",
            "[2.2] and each of [3.2], [3.17, 4.0] and [Axmol] first differ in a fault at line 10, \
             by touch.handler\n",
            "\n[3.2], [3.17, 4.0] and [Axmol] agree on every step\n",
        ],
    );
    run("compare --format markdown", BUTTON).shows(
        0,
        &["| 2.2 | 3.2 | 3.17, 4.0 | Axmol |", "[`touch.handler`](SPEC.md#touch.handler)"],
    );
}

#[test]
fn compare_names_the_row_of_the_services_table() {
    for (scenario, pair, rule) in [
        ("new s;replace-scene s", "[3.2] and", "scene.replace"),
        ("new a;schedule a", "[2.2] and", "update.schedule"),
        ("new a;schedule a;release a", "[3.2] and", "destroy.registered"),
        ("create a;create x;run-action a x forever;frame;frame", "[3.2] and", "action.drop"),
        ("new m;create x;put m k x;frame;put m k x", "[3.2] and", "map.put"),
        (
            "new a;create x;create y;run-action a x;run-action a y;frame;stop-actions a",
            "[3.17, 4.0] and [Axmol]",
            "action.stop",
        ),
    ] {
        let out = run("compare", scenario).shows(0, &[]).out.clone();
        let says_it = |line: &str| line.starts_with(pair) && line.ends_with(&format!("by {rule}"));
        assert!(out.lines().any(says_it), "{out}");
    }
}

#[test]
fn a_callback_that_runs_in_one_version_only_is_a_difference() {
    let scenario = format!(
        "{RUNNING};new b;add-child scene b;schedule a;schedule scene;on-update a schedule b;on-update b use b;frame"
    );
    run("compare", &scenario)
        .shows(0, &["[3.17, 4.0] and [Axmol] first differ at line 12, by update.tick"]);
}

#[test]
fn agreement_is_claimed_only_for_the_versions_that_were_compared() {
    let parts = ["[2.2], [3.2], [3.17, 4.0] and [Axmol] agree", "the other versions have the same"];
    let ran = run("compare", "create s;run-scene s;frame");
    assert!(!ran.shows(0, &parts).out.contains("All rule sets"));
    let core = run("compare", "new a;new b;on-destroy a delete b;release a");
    core.shows(0, &["3.5 to 3.17, 4.0, Axmol", "All rule sets agree"]);
}

#[test]
fn services_run_on_the_model_alone_and_the_summary_says_so() {
    let clause = "note: the services in 1 scenario ran on the model alone, not on the runtime\n";
    for scenario in ["engine 2.2 3.17;create s;run-scene s;frame;quit;shutdown", "quit"] {
        let ran = run("check", scenario);
        ran.shows(0, &["ok: 1 scenario", clause]);
        assert_eq!((ran.out.lines().count(), ran.err.as_str()), (2, ""));
    }
    run("check", BUTTON).shows(1, &["error[object.dead]", clause]);
    let json = run("check --format json", "quit");
    assert!(json.out.is_empty() && json.err.contains("ran on the model alone"));
    assert!(!run("check", "create a;frame").out.contains("model alone"));
}

#[test]
fn assumed_services_are_named_in_every_format() {
    let clause =
        "the services of cocos2d-x 3.9 and 3.10 are read from the source, and were not run";
    for format in ["human", "markdown"] {
        let ran = run(&format!("check --engine 3.9,3.10,4.0 --format {format}"), BUTTON);
        assert_eq!(ran.shows(1, &[]).out.matches(clause).count(), 2, "{}", ran.out);
    }
    let json = run("check --engine 3.3,3.2,axmol-1.0 --format json", BUTTON).out;
    let lines = json.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let faults = lines.filter(|line| line["level"] == "fault");
    let assumed: Vec<_> = faults.map(|fault| fault["assumed_services"].to_string()).collect();
    assert_eq!(assumed, [r#""3.3""#, "null", r#""3.17""#]);
}

#[test]
fn nothing_is_assumed_where_the_rules_do_not_vary() {
    for (scenario, is_assumed) in [
        (RUNNING, true),
        ("new m;new x;on-destroy x put m k m", true),
        ("new o;new x;set o field x;purge-unused o", false),
        ("create a;frame", false),
    ] {
        let ran = run("check --engine 3.10", scenario);
        assert_eq!(ran.shows(0, &[]).out.contains("were not run"), is_assumed, "{scenario}");
    }
}

#[test]
fn explain_reaches_the_services() {
    for (call, rule) in [("replaceScene", "scene.replace"), ("stopAllActions()", "action.stop")] {
        with_input(&["explain", call], "").shows(0, &[rule]);
    }
    for (query, part) in [
        ("versions", "(action.drop)"),
        ("services", "what-each-version-holds"),
        ("touch callback", "May a node remove itself in its own callback?"),
    ] {
        with_input(&["explain", query], "").shows(0, &[part]);
    }
}

#[cfg(unix)]
#[test]
fn a_subject_that_has_not_opted_in_gives_status_2() {
    let subject = "while read request; do echo 'ok destroyed= counts='; done";
    let check =
        |text| with_input(&["check", "-", "--engine", "2.2,3.2", "--", "sh", "-c", subject], text);
    check("frame").shows(0, &[]);
    let ran = check("frame\nquit");
    ran.shows(2, &["<stdin>:2: the subject lacks `quit`", "it has to offer `services`"]);
    assert_eq!(ran.err.lines().count(), 1, "{}", ran.err);
    assert!(!ran.out.contains("model alone"));
}

#[test]
fn check_says_which_callback_lines_never_ran() {
    let touched = |listen| format!("new a;{listen};on-touch a use a;touch a");
    run("check", &touched("use a")).shows(0, &["1 callback line never ran, the first at", ":3\n"]);
    assert!(!run("check", &touched("listen a fixed")).out.contains("never ran"));
}

#[test]
fn compare_says_when_rule_lines_force_an_agreement() {
    let caveat = "`rule` lines apply in every column";
    assert!(
        run("compare", "rule pool.drain.order 2.2;create a;create b;frame").out.contains(caveat)
    );
    assert!(!run("compare", "create a;create b;frame").out.contains(caveat));
}
