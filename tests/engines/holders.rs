//! The scan of memory, `census`, `history` and known findings, on the game of tests/holders.
#![cfg(target_os = "linux")]

use crate::support::command::{Run, poolproof};
use crate::support::game::{Build, Game, Played};
use crate::support::holders::{
    KEEP_LITTLE, LEAKS, assert_names_each_use, assert_names_every_leak, assert_sees_into_a_deque,
    guilty,
};
use poolproof_trace::Trace;
use serde_json::Value;
use std::fs;
use std::sync::LazyLock;

const HOLDERS: Build = Build { main: "tests/holders/main.cpp", ..Build::PLAIN };
static GAME: LazyLock<Game> = LazyLock::new(|| HOLDERS.make("holders"));
static LEAKING: LazyLock<Played> = LazyLock::new(|| GAME.play("every-leak"));

fn leak(name: &str) -> &'static Value {
    let position = LEAKING.causes().iter().position(|cause| guilty()[name].contains(cause));
    &LEAKING.mistakes[position.unwrap()]
}

fn ask(command: &str, more: &[&str]) -> Run {
    poolproof(&[&[command, &LEAKING.trace], more].concat())
}

fn json(run: &Run) -> Vec<Value> {
    run.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn one_killed_run_names_every_leak_and_no_other_line() {
    assert_names_every_leak(&LEAKING);
}

#[test]
fn a_late_use_is_traced_to_what_kept_the_pointer_and_gets_help_that_fits() {
    assert_eq!(GAME.play("").causes(), [""; 0]);
    assert_names_each_use(|bug| GAME.play_with(bug, KEEP_LITTLE));
}

#[test]
#[ignore = "builds the game twice; .ci/run runs it"]
fn the_same_holds_when_optimized_and_with_hooks() {
    for (name, build) in [
        ("holders-O2", Build { opt_level: 2, ..HOLDERS }),
        ("holders-hooks", Build { hooks: true, ..HOLDERS }),
    ] {
        let game = build.make(name);
        assert_names_every_leak(&game.play("every-leak"));
        assert_eq!(game.play("").causes(), [""; 0]);
        assert_names_each_use(|bug| game.play_with(bug, KEEP_LITTLE));
    }
}

#[test]
fn a_pile_and_a_cycle_come_with_the_member_and_the_line_of_each_link() {
    let path = |name| {
        let steps = leak(name)["path"].as_array().unwrap().iter();
        let text = |step: &Value, key| step[key].as_str().unwrap().to_owned();
        Vec::from_iter(
            steps.map(|it| [text(it, "holder"), text(it, "held"), text(it, "function")].join(" ")),
        )
    };
    let shop = "static Shop::getInstance()::instance Shop Shop::getInstance()";
    assert_eq!(path("pile"), [shop, "Shop::receipts_ Receipt Shop::sell()"]);
    let bar = "HealthBar::plain or HealthBar::held Tower HealthBar::watch(cocos2d::Node*)";
    assert_eq!(path("cycle"), ["Tower::children_ HealthBar Tower::build()", bar]);
}

#[test]
fn a_node_that_its_listener_holds_is_a_cycle_even_if_the_exit_breaks_it() {
    for bug in ["listener-cycle", "listener-cycle-then-exit"] {
        let played = GAME.play(bug);
        assert_eq!(played.causes(), guilty()["listener-cycle"], "{:#?}", played.mistakes);
        assert_eq!(played.mistakes[0]["rule"], "leak.cycle");
    }
}

#[test]
fn a_help_warns_of_a_destructor_that_has_never_run() {
    let is_warned = |name| leak(name)["fix"].as_str().unwrap().contains("then record again");
    assert_eq!([is_warned("cycle"), is_warned("listeners")], [true, false]);
}

#[test]
fn a_retain_is_called_spare_only_if_the_counts_replay_without_it() {
    let help = |name| leak(name)["fix"].as_str().unwrap();
    assert!(help("static-function").contains("delete this retain"), "{}", help("static-function"));
    let needed = help("needed-retain");
    assert!(needed.contains("is needed") && !needed.contains("delete"), "{needed}");
}

#[test]
fn a_trace_has_none_of_the_games_data() {
    let bytes = fs::read(&LEAKING.trace).unwrap();
    assert!(Trace::open(&LEAKING.trace).unwrap().snapshot_totals().0 > 10);
    for secret in [&b"battery staple"[..], &0x1122_3344_5566_7788_u64.to_le_bytes()] {
        assert!(!bytes.windows(secret.len()).any(|window| window == secret));
    }
}

#[test]
fn a_damaged_snapshot_never_panics() {
    let bytes = fs::read(&LEAKING.trace).unwrap();
    let is_last_snapshot = |at: &usize| bytes[*at..at + 4] == (24 << 8 | 7_u32).to_le_bytes();
    let start = (0..bytes.len()).step_by(8).rfind(is_last_snapshot).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20 {
        let mut damaged = bytes.clone();
        (0..8).for_each(|_| damaged[start + random.usize(..4000)] = random.u8(..));
        let trace = Trace::from_bytes(damaged).unwrap();
        assert!(poolproof_trace::blame(&trace, None).events > 0);
    }
}

#[test]
fn the_report_lists_every_finding_before_the_details_of_a_few() {
    let details = |run: &Run| run.out.lines().filter(|line| line.starts_with("warning[")).count();
    let brief = ask("blame", &[]);
    let summary = brief.shows(0, &[]).out.lines().take_while(|line| !line.is_empty());
    assert_eq!(summary.filter(|line| line.contains("warning[")).count(), LEAKS.len());
    assert_eq!((details(&brief), details(&ask("blame", &["--all"]))), (3, LEAKS.len()));
    for filter in ["leak.cycle", "Receipt", "Cannon::fire", "2"] {
        // A filter never changes the verdict.
        let run = ask("blame", &["--only", filter, "--deny-warnings", "--format", "json"]);
        assert_eq!(json(run.shows(1, &[])).iter().filter(|it| it["level"] == "warning").count(), 1);
    }
    ask("blame", &["--only", "nothing like it", "--deny-warnings"]).shows(1, &["8 warnings"]);
}

#[test]
fn known_findings_pass_and_a_new_one_fails() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("known.txt");
    let with = |contents: &[u8]| {
        fs::write(&file, contents).unwrap();
        ask("blame", &["--known", file.to_str().unwrap()])
    };
    let listed = ask("blame", &["--list-new"]).out;
    assert!(listed.contains("leak.growth | leaks.h | Receipt | Shop::sell\n"), "{listed}");
    with(listed.as_bytes()).shows(0, &["lists 8 other warnings"]);
    let edited = format!("\u{feff}# Reviewed.\n\n{}", listed.replace('\n', "\t# later\r\n"));
    with(&Vec::from_iter(edited.encode_utf16().flat_map(u16::to_le_bytes))).shows(0, &[]);
    with(listed.replace("Receipt", "Coupon").as_bytes())
        .shows(1, &["1 warning\n", "matches no warning"]);
    with(b"\nleak.growth Shop").shows(2, &["known.txt:2"]);
}

#[test]
fn a_census_counts_by_class_and_by_line_at_each_visit() {
    let tallies = json(ask("census", &["--scene", "Battle", "--format", "json"]).shows(0, &[]));
    let counts = |class: &str, call: Value| {
        let tally = tallies.iter().find(|it| it["type"] == class && it["call"] == call).unwrap();
        Vec::from_iter(
            tally["visits"].as_array().unwrap().iter().map(|it| it["count"].as_u64().unwrap()),
        )
    };
    assert_eq!(counts("Battle", Value::Null), [1; 8]);
    assert_eq!(counts("Tower", "new".into()), [1, 2, 3, 4, 5, 6, 7, 8]);
    assert_eq!(counts("Shell", "retain".into()), [1, 14, 27, 40, 53, 66, 79, 92]);
    ask("census", &[]).shows(0, &["9 visits of Title", "change"]);
    ask("census", &["--scene", "Shop"]).shows(2, &["Battle"]);
    let picture = ask("census", &["-o", "-"]).out;
    let picture = roxmltree::Document::parse(&picture).unwrap();
    assert_eq!(picture.descendants().filter(|it| it.has_tag_name("polyline")).count(), 12);
    poolproof(&["census", "tests/stored/0.2.trace"]).shows(0, &["cocos2d::Sprite"]);
}

#[test]
fn a_history_has_each_call_with_its_frame_and_the_whole_stacks() {
    let played = GAME.play("member");
    let number = played.mistakes[0]["object"].to_string();
    let calls = json(&poolproof(&["history", &played.trace, &number, "--format", "json"]));
    let told =
        |it: &Value| format!("{} {} {}", it["frame"], it["call"].as_str().unwrap(), it["count"]);
    let expected = [
        "2 new 1",
        "2 autorelease 1",
        "2 retain 2",
        "2 drain 1",
        "7 release 0",
        "7 delete 0",
        "8 use 0",
    ];
    assert_eq!(Vec::from_iter(calls.iter().map(told)), expected);
    let parts = [
        "made in frame 2:",
        "Street::build",
        "destroyed in frame 7:",
        "Street::hit",
        "used after its death",
        "in main",
    ];
    poolproof(&["history", &played.trace, &number]).shows(0, &parts);
    ask("history", &["Shell"]).shows(0, &["still alive", "Cannon::fire"]);
    ask("history", &["Dragon"]).shows(2, &["no object"]);
    ask("history", &["0"]).shows(2, &["no object"]);
}

#[test]
#[ignore = "builds a game; .ci/run runs it"]
fn a_static_deque_holds_its_items_and_not_what_it_has_popped() {
    assert_sees_into_a_deque(&Build { main: "tests/holders/deque.cpp", ..HOLDERS }.make("deque"));
}
