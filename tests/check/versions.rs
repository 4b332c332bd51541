//! Each version's services, on either side of the release that changed them.

use crate::support::command::{Run, with_input};

const RUNNING: &str = "create scene;run-scene scene;frame";
const ORPHAN: &str = "create scene;run-scene scene;frame;create sprite;create fade;\
    run-action sprite fade 600;frame;frame";
const REPLACED_ON_EXIT: &str = "create level;run-scene level;frame;create pause;push-scene pause;\
    frame;create menu;on-exit pause replace-scene menu;pop-scene;frame";

fn run(command: &str, scenario: &str) -> Run {
    let args: Vec<_> = command.split(' ').chain(["-"]).collect();
    with_input(&args, scenario.replace(';', "\n"))
}

/// `scenario` fails, showing `symptom`, under each of `failing`, and passes under each of `passing`.
#[track_caller]
fn differs(scenario: &str, symptom: &str, failing: &[&str], passing: &[&str]) {
    let check = |engine| run(&format!("check --deny-warnings --engine {engine}"), scenario);
    failing.iter().for_each(|engine| _ = check(engine).shows(1, &[symptom]));
    passing.iter().for_each(|engine| _ = check(engine).shows(0, &["ok: "]));
}

#[test]
fn a_paused_action_holds_its_target_for_ever_up_to_3_11() {
    differs(ORPHAN, "[leak.service]", &["3.4", "3.5", "3.8", "3.11.1"], &["3.12", "3.17"]);
}

#[test]
fn each_change_begins_with_its_release() {
    let put = "new map;create x;put map key x;frame;put map key x";
    differs(put, "[destroy.busy]", &["3.0", "3.8.1"], &["2.2", "3.9"]);
    let twice = "new a;schedule a;schedule a;unschedule a";
    differs(twice, "[register.twice]", &["2.2.0", "3.1"], &["3.2"]);
    differs("create a;replace-scene a;frame", "[scene.state]", &["3.2"], &["3.3"]);
    differs("new a;schedule a;release a", "[destroy.registered]", &["3.0", "3.4"], &["3.5"]);
    let again = format!(
        "{RUNNING};create a;push-scene a;frame;create b;push-scene b;drain;replace-scene b"
    );
    differs(&again, "[destroy.busy]", &["3.0"], &["2.2", "3.1"]);
    let emptied = format!("{RUNNING};remove-children scene no-cleanup");
    differs(&format!("{emptied};remove-children scene"), "[scene.camera]", &["3.5"], &["3.4"]);

    let heard = "new token;on-touch button release token;touch button;expect destroyed token";
    let button = "create button;add-child scene button;listen button";
    differs(&format!("{emptied};{button};{heard}"), "failed expectation", &["3.8"], &["3.7"]);
    let readded =
        format!("{RUNNING};{button};remove-from-parent button;add-child scene button;{heard}");
    differs(&readded, "failed expectation", &["3.16"], &["3.15", "3.17.0"]);

    let covered =
        format!("{RUNNING};create pause;push-scene pause;frame;quit;expect destroyed pause scene");
    differs(&covered, "failed expectation", &["3.0", "3.17.1"], &["2.2", "3.17", "3.17.2"]);
    let pooled = format!("{RUNNING};create a;quit;expect live a=1");
    differs(&pooled, "failed expectation", &["axmol-3"], &["axmol-2.11"]);
    let order = "new n;create a;create b;run-action n a;run-action n b;frame;stop-actions n;\
        expect destroyed b a";
    differs(order, "failed expectation", &["axmol-2.1"], &["axmol-1.0", "axmol-2.0"]);
}

#[test]
fn a_replacement_in_on_exit_frees_the_incoming_scene_from_axmol_2_9() {
    differs(REPLACED_ON_EXIT, "[object.dead]", &["axmol-2.9", "axmol-3"], &["4.0", "axmol-2.8.1"]);
}

#[test]
fn a_name_that_leaves_the_release_open_gets_each_answer() {
    run("check --engine axmol", REPLACED_ON_EXIT).shows(
        1,
        &[
            "= in: Axmol 2.9\n",
            "depends on its release, so Axmol 2.2 and Axmol 2.9 were each checked",
        ],
    );
    let same = run("check --engine axmol", RUNNING);
    assert!(!same.shows(0, &[]).out.contains("depends"), "{}", same.out);
    run("check --engine axmol-2.12", RUNNING).shows(0, &["assumed to be those of Axmol 2.11 or 3"]);
}

#[test]
fn compare_shows_a_fault_that_no_column_has() {
    run("compare", REPLACED_ON_EXIT).shows(
        0,
        &[
            "[2.2.0 to Axmol 2.8] has no fault or warning\n",
            "[Axmol 2.9 to Axmol 3] has the fault object.dead at line 10",
        ],
    );
    run("compare", ORPHAN).shows(0, &["[2.2.0 to 3.11] has the warning leak.service"]);
}
