//! The C++ adapter, compiled against the stand-in engine of tests/standin. That is an imitation:
//! docs/evidence/engines.md has the results on real engines.
#![cfg(unix)]

use crate::support;
use crate::support::command::{poolproof, with_input};
use poolproof_harness::external::{Command, Offer};
use poolproof_harness::{Divergence, Id, Mismatch, RuleSet, compare};
use std::sync::LazyLock;

fn build(name: &str, flags: &[&str]) -> String {
    compile(name, &[flags, &["-Itests/standin"]].concat())
}

fn compile(name: &str, flags: &[&str]) -> String {
    let program = support::cpp::compile("tests/standin/adapter.cpp", name, 0, flags);
    program.to_str().unwrap().to_owned()
}

static OLD: LazyLock<String> = LazyLock::new(|| build("standin-2.2", &["-DSTANDIN_2_2"]));
pub static NEW: LazyLock<String> = LazyLock::new(|| build("standin-3.17", &["-DSTANDIN_3_17"]));

#[test]
#[ignore = "builds four more stand-ins; .ci/run runs it"]
fn each_flavour_is_recognized_and_passes_its_recordings() {
    let (middle, axmol) =
        (build("standin-3.2", &["-DSTANDIN_3_2"]), build("standin-axmol", &["-DSTANDIN_AXMOL"]));
    let old_axmol = build("standin-axmol-ref", &["-DSTANDIN_AXMOL_REF"]);
    let axmol3 = compile("standin-axmol3", &["-DSTANDIN_AXMOL", "-Itests/standin/axmol3"]);
    for (program, engine, recording) in [
        (&*OLD, "2.2", "2.2.3"),
        (&middle, "3.2", "3.2"),
        (&NEW, "3.17", "3.17.2"),
        (&axmol, "3.17", "axmol"),
        (&old_axmol, "3.17", "axmol"),
        (&axmol3, "3.17", "axmol"),
    ] {
        let run = poolproof(&["conform", "--programs", "150", "--max-size", "200", "--", program]);
        run.shows(0, &["ok: the subject follows", &format!("(--engine {engine}) on 150 programs")]);
        assert_eq!(run.out.matches("told apart from").count(), 2, "{}", run.out);
        run.shows(0, &["not compared, as the subject gave none: holder counts\n"]);
        assert_eq!(run.out.contains("avoided, as a known"), engine != "3.17");
        poolproof(&["check", &format!("tests/recorded/{recording}.pool"), "--", program])
            .shows(0, &[]);
    }
}

#[test]
fn the_wrong_version_is_told_which_rule_it_follows_instead() {
    let run = poolproof(&["conform", "--engine", "3.2", "--max-size", "40", "--", &NEW]);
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
            let run = poolproof(&[
                "conform",
                "--max-size",
                "40",
                "--save",
                saved,
                "--",
                "env",
                &setting,
                program,
            ]);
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
#[ignore = "takes long; .ci/run runs it"]
fn a_bare_ref_and_pool_can_be_tested() {
    let bare = build(
        "standin-bare",
        &["-DSTANDIN_3_17", "-DPOOLPROOF_NO_NODES", "-DPOOLPROOF_NO_CONTAINERS"],
    );
    let left_out =
        "not tested: add-child, remove-child, remove-children, remove-from-parent, insert, erase";
    poolproof(&["conform", "--programs", "100", "--", &bare])
        .shows(0, &[left_out, "gave none: parent links, child order, holder counts"]);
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

/// The first divergence of the stand-in with `defect`, if only `offers` are taken up.
fn divergence(defect: &str, offers: &[Offer], text: &str) -> Option<Divergence> {
    let arguments = [format!("STANDIN_DEFECT={defect}").into(), NEW.as_str().into()];
    let mut command = Command::new("env", arguments);
    command.offers = offers.to_vec();
    compare(&support::program(RuleSet::V3_5, text), &mut command.subject()).err()
}

#[test]
fn each_offer_catches_a_defect_that_counts_miss() {
    let (a, b, c) = (Id(0), Id(1), Id(2));
    let family =
        "new a; new b; new c; add-child a b; add-child a c; remove-child a b; push; shutdown";
    for (defect, offer, sent, mismatch) in [
        ("child-first", Offer::Children, 5, Mismatch::Children(a, vec![b, c], vec![c, b])),
        ("stale-parent", Offer::Parents, 6, Mismatch::Parent(b, None, Some(a))),
        ("push-ignored", Offer::Depth, 7, Mismatch::PoolDepth(1, 0)),
    ] {
        assert_eq!(divergence(defect, &[Offer::Changes], family), None);
        assert_eq!(divergence("", &[offer], family), None);
        let found = divergence(defect, &[offer], family).unwrap();
        assert_eq!((found.sent, found.mismatch), (sent, mismatch));
    }
}

#[test]
fn a_change_to_a_bystander_is_reported_at_once_among_few_objects_and_soon_among_many() {
    for (crowd, delay) in [(60, 0), (2000, 501)] {
        let text = format!(
            "repeat {crowd}; new x; end; new a; new b; new c; insert a b; insert a c; \
             repeat 600; use a; end; shutdown"
        );
        let found = divergence("bystander", &[Offer::Changes], &text).unwrap();
        assert_eq!(found.mismatch, Mismatch::Count(Id(crowd + 1), 2, 3));
        assert!(found.sent as u32 - (crowd + 5) <= delay, "{found}");
    }
}

#[test]
fn the_order_of_a_long_child_list_is_compared_before_the_end() {
    let text = "new p; new first; add-child p first; repeat 200; new c; add-child p c; end; \
                remove-child p first; repeat 200; use p; end; shutdown";
    let found = divergence("sibling-swap", &[Offer::Changes, Offer::Children], text).unwrap();
    assert!(matches!(found.mismatch, Mismatch::Children(..)) && found.sent < 460, "{found}");
}

/// Both pipes fill many times over, and the adapter reads only the objects that it suspects.
#[test]
#[ignore = "takes long; .ci/run runs it"]
fn a_large_program_is_followed_with_every_offer() {
    let text = "new p; new box; push; repeat 20000; create c; add-child p c; insert box c; end; \
                release p; release box; pop; shutdown";
    for (program, rule_set) in [(&*OLD, RuleSet::V2_2), (&*NEW, RuleSet::V3_5)] {
        let mut command = Command::new(program, []);
        command.greet().unwrap().unwrap();
        assert!(command.writes_ahead && command.offers.len() == 6);
        compare(&support::program(rule_set, text), &mut command.subject()).unwrap();
    }
}
