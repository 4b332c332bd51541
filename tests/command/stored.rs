//! The files that earlier releases stored, and scripts that rely on their commands and JSON.

use crate::support::command::{Run, poolproof, with_input};
use serde_json::Value;

const FINDINGS: &str = "tests/stored/findings.pool";
const KEYS: &str = "file scenario engine level rule line objects cause_line message count expected \
    related history engine_would fix last_words";

/// `@` stands for the folder of scenarios.
fn run(line: &str) -> Run {
    poolproof(&line.replace('@', "tests/stored").split(' ').collect::<Vec<_>>())
}

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[track_caller]
fn assert_has_keys(object: &Value, keys: &str) {
    for key in keys.split(' ') {
        assert!(object.get(key).is_some(), "`{key}` is not in {object}");
    }
}

#[test]
fn flags_and_exit_statuses_stay() {
    for (status, line) in [
        (0, "--version"),
        (0, "check @/statements.pool @/spellings.pool --deny-warnings"),
        (0, "check @/spellings.pool --engine 2.2,3.2 --warnings --format human"),
        (1, "check @ --format markdown --spec-url rules.md --show-expected"),
        (2, "check @/absent.pool"),
        (2, "check @/spellings.pool --engine 1.0.banana"),
        (0, "compare @/findings.pool --scenario lost"),
        (0, "timeline @/findings.pool --scenario held --engine 2.2 -o -"),
        (0, "timeline @/findings.pool --scenario dead --output -"),
        (0, "explain"),
        (0, "explain pool.drain.order"),
        (0, "decode @/findings.pool"),
        (0, "conform --engine 3.2 --programs 4 --seed 7 --shard 1/2 --jobs 1 --without erase"),
        (0, "explore --engine 3.17 --alphabet pools,tree,containers,destructors,mixed --objects 1"),
        (0, "explore --alphabet mixed --objects 1 --pools 0 --entries 1 --max-count 1"),
        (0, "explore --alphabet mixed --objects 1 --items 0 --actions 0 --strays 0"),
        (0, "completions bash"),
    ] {
        let ran = run(line);
        assert_eq!(ran.status, status, "poolproof {line}\n{}{}", ran.out, ran.err);
    }
}

#[test]
fn warnings_fail_only_on_request_and_bad_input_gives_2() {
    with_input(&["check", "-"], "new a\nshutdown").shows(0, &[]);
    with_input(&["check", "-", "--deny-warnings"], "new a\nshutdown").shows(1, &[]);
    with_input(&["check", "-"], "no-such-statement").shows(2, &[]);
}

#[test]
fn files_are_written_where_asked() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().to_str().unwrap();
    poolproof(&["adapter", path, "--force"]).shows(0, &[]);
    assert!(folder.path().join("poolproof_adapter.cpp").exists());
    poolproof(&["conform", "--programs", "1", "--save", &format!("{path}/a.pool")]).shows(0, &[]);
}

#[test]
fn each_encoding_is_read() {
    let text = "\u{feff}new 场景\r\nretain 场景\rexpect count 场景 2\n";
    let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let gbk_comment = b"new a # \xd7\xa2\xca\xcd\nexpect count a 1\n";
    for bytes in [text.as_bytes(), &little, &big, gbk_comment] {
        with_input(&["check", "-"], bytes).shows(0, &[]);
    }
}

/// Keys and findings may be added, and messages reworded.
#[test]
fn json_keeps_its_keys_and_values() {
    let ran = poolproof(&["check", FINDINGS, "--format", "json", "--show-expected"]);
    let findings = json_lines(&ran.shows(1, &[]).out);
    for finding in &findings {
        assert_has_keys(finding, KEYS);
        assert_eq!(finding["file"], FINDINGS);
        for remark in finding["related"].as_array().unwrap() {
            assert_has_keys(remark, "line text");
        }
        for change in finding["history"].as_array().unwrap() {
            assert_has_keys(change, "line count text skipped");
        }
    }
    for mut old in json_lines(include_str!("../stored/findings.jsonl")) {
        // A corrected result: the stored line blames the `frame`, and the cause is the `create`.
        if old["scenario"] == "dead" {
            assert_eq!(old["cause_line"], 3);
            old["cause_line"] = 2.into();
        }
        let keeps =
            |new: &Value| old.as_object().unwrap().iter().all(|(key, was)| new[key] == *was);
        assert!(findings.iter().any(keeps), "{old} is not in:\n{}", ran.out);
    }
}

#[test]
fn every_statement_of_0_2_runs_and_gives_its_findings() {
    let ran = run("check @/0.2-statements.pool --deny-warnings --show-expected --format json");
    let findings = json_lines(&ran.shows(0, &[]).out);
    let mistakes = findings.iter().filter(|finding| finding["level"] != "note");
    let rules: Vec<_> = mistakes.map(|finding| &finding["rule"]).collect();
    assert_eq!(rules, ["object.dead", "leak.unreleased"]);
}

#[test]
fn a_trace_of_0_2_with_symbols_names_its_guilty_line() {
    run("blame @/0.2.trace").shows(1, &["904 events, 164 objects, 20 frames, 1 fault"]);
    let finding = json_lines(&run("blame @/0.2.trace --format json").out).remove(0);
    assert_eq!(finding["cause_file"], "tests/game/hud.h");
    assert_eq!(finding["cause_line"], 58);
}

#[test]
fn a_raw_trace_of_0_2_gives_its_fault_without_the_program() {
    run("blame @/0.2-raw.trace").shows(1, &["29 events, 3 objects, 0 frames, 1 fault"]);
    let finding = json_lines(&run("blame @/0.2-raw.trace --format json").out).remove(0);
    assert_eq!(finding["rule"], "object.dead");
    assert_eq!(finding["type"], "Sprite");
}
