//! The C++ adapter, compiled against the stand-in engine of tests/standin. That is an imitation:
//! docs/engines.md has the results on real engines.
#![cfg(unix)]

mod support;

use std::sync::LazyLock;
use support::command::{poolproof, with_input};

fn build(name: &str, flags: &[&str]) -> String {
    let flags = [flags, &["-Itests/standin"]].concat();
    let program = support::cpp::compile("adapter/poolproof_adapter.cpp", name, 0, &flags);
    program.to_str().unwrap().to_owned()
}

static OLD: LazyLock<String> = LazyLock::new(|| build("standin-2.2", &["-DSTANDIN_2_2"]));
static NEW: LazyLock<String> = LazyLock::new(|| build("standin-3.17", &["-DSTANDIN_3_17"]));

#[test]
fn each_flavour_is_recognized_and_passes_its_recordings() {
    let (middle, axmol) =
        (build("standin-3.2", &["-DSTANDIN_3_2"]), build("standin-axmol", &["-DSTANDIN_AXMOL"]));
    for (program, engine, recording) in [
        (&*OLD, "2.2", "2.2.3"),
        (&middle, "3.2", "3.2"),
        (&NEW, "3.17", "3.17.2"),
        (&axmol, "3.17", "axmol"),
    ] {
        let run = poolproof(&["conform", "--programs", "150", "--", program]);
        run.shows(0, &["ok: the subject follows", &format!("(--engine {engine}) on 150 programs")]);
        assert_eq!(run.out.matches("; fails those of").count(), 2, "{}", run.out);
        assert_eq!(run.out.contains("avoided"), engine != "3.17");
        poolproof(&["check", &format!("tests/recorded/{recording}.pool"), "--", program])
            .shows(0, &[]);
    }
}

#[test]
fn the_wrong_version_is_told_which_rule_it_follows_instead() {
    let run = poolproof(&["conform", "--engine", "3.2", "--", &NEW]);
    run.shows(1, &["It would pass if `pool.drain.reentry` were as in 3.5"]);
}

#[test]
fn known_failures_are_sent_on_request() {
    let run = poolproof(&[
        "conform",
        "--engine",
        "2.2",
        "--programs",
        "50",
        "--include-known-failures",
        "--",
        &OLD,
    ]);
    assert!(!run.shows(0, &[]).out.contains("avoided"));
}

#[test]
fn each_planted_defect_is_caught_shrunk_saved_and_replayed() {
    for (defect, shown) in [
        ("drain-order", "pool.drain.order"),
        ("merged-entry", "pool.entry.repeat"),
        ("sibling-swap", "tree.remove.order"),
        ("erase-last", "container.erase.first"),
        ("children-leak", "destroy.children"),
        ("abort-on-erase", "planted abort in erase"),
    ] {
        for (program, engine) in [(&*OLD, "2.2"), (&*NEW, "3.17")] {
            let (saved, setting) =
                (tempfile::NamedTempFile::new().unwrap(), format!("STANDIN_DEFECT={defect}"));
            let saved = saved.path().to_str().unwrap();
            let run = poolproof(&["conform", "--save", saved, "--", "env", &setting, program]);
            run.shows(1, &[shown, &format!("(--engine {engine}), and it departs")]);

            let scenario = std::fs::read_to_string(saved).unwrap();
            let is_operation = |line: &&str| {
                !["#", "expect", "engine"].iter().any(|start| line.starts_with(start))
            };
            assert!(scenario.lines().filter(is_operation).count() <= 10, "{scenario}");
            poolproof(&["check", saved]).shows(0, &[]);
            poolproof(&["check", saved, "--", program]).shows(0, &[]);
            poolproof(&["check", saved, "--", "env", &setting, program])
                .shows(1, &["error[divergence]"]);
        }
    }
}

#[test]
fn a_bare_ref_and_pool_can_be_tested() {
    let bare = build(
        "standin-bare",
        &["-DSTANDIN_3_17", "-DPOOLPROOF_NO_NODES", "-DPOOLPROOF_NO_CONTAINERS"],
    );
    let left_out =
        "not tested: add-child, remove-child, remove-children, remove-from-parent, insert, erase";
    poolproof(&["conform", "--programs", "100", "--", &bare]).shows(0, &[left_out]);
    with_input(&["check", "-", "--", &bare], "new a\ninsert a a")
        .shows(2, &["<stdin>:2: the subject lacks `insert`"]);

    let masked = [
        "conform",
        "--programs",
        "100",
        "--without",
        "erase",
        "--",
        "env",
        "STANDIN_DEFECT=abort-on-erase",
        &NEW,
    ];
    poolproof(&masked).shows(0, &["not tested: erase"]);
}

#[test]
fn rule_sets_that_cannot_be_told_apart_are_both_named() {
    let run = poolproof(&["conform", "--programs", "20", "--without", "on-destroy", "--", &NEW]);
    run.shows(0, &["cannot tell these rule sets apart", "(--engine 3.2) and of 3.5"]);
    poolproof(&["conform", "--without", "new,create", "--", &NEW]).shows(2, &["no object to test"]);
}
