//! The commands, as a user runs them.

use crate::support::command::{POOLPROOF, poolproof, with_input};
use serde_json::{Value, json};
use std::fs;
use std::process::{Command, Stdio};

const CRASH: &str = "scenario crash\ncreate x\nautorelease x\nframe\n";

#[test]
fn json_has_one_object_a_line_with_the_documented_keys() {
    let run = with_input(&["check", "-", "--format", "json", "--engine", "2.2.3,axmol"], CRASH);
    let lines: Vec<Value> =
        run.shows(1, &[]).out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines.len(), 2);
    let expected = json!({
        "file": "<stdin>", "scenario": "crash", "engine": "2.2.3", "level": "fault",
        "rule": "destroy.held", "line": 4, "objects": ["x"], "cause_line": 3, "count": 1,
    });
    expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&lines[0][key], value));

    let docs = fs::read_to_string("docs/output.md").unwrap();
    lines[0]
        .as_object()
        .unwrap()
        .keys()
        .for_each(|key| assert!(docs.contains(&format!("| `{key}` |")), "{key}"));
    assert_eq!(with_input(&["check", "-", "--format", "json"], "frame").shows(0, &[]).out, "");
}

#[test]
fn warnings_fail_only_when_denied_and_unexpected() {
    with_input(&["check", "-"], "push\nframe").shows(0, &["warning[pool.open]", "ok:"]);
    with_input(&["check", "-", "--deny-warnings"], "push\nframe").shows(1, &["error[pool.open]"]);
    let expected = "push\nframe\nexpect warning pool.open";
    assert_eq!(
        with_input(&["check", "-", "--deny-warnings"], expected).shows(0, &[]).out.lines().count(),
        1
    );
    with_input(&["check", "-", "--show-expected"], expected).shows(0, &["note[pool.open]"]);
    poolproof(&["check", "tests/recorded", "--warnings"]).shows(0, &["warning[leak.cycle]"]);
}

#[test]
fn a_repair_is_shown_in_every_format() {
    let text = "scenario first\nframe\nscenario second\ncreate x\nframe\nuse x\nrelease x";
    let run = |format| with_input(&["check", "-", "--format", format], text);
    run("json").shows(1, &[r#""edits":[{"line":4,"text":"create x\nretain x"}]"#]);
    run("human").shows(1, &["= diff:   4 | create x\n          +   | retain x\n"]);
    run("markdown").shows(1, &["```diff\n  4 | create x\n+   | retain x\n"]);
    with_input(&["check", "-", "--format", "json"], "new a\nadd-child a a")
        .shows(1, &[r#""edits":null"#]);
}

#[test]
fn a_file_that_runs_nothing_is_no_pass_and_the_summary_says_what_was_left_out() {
    for text in ["scenario a\nscenario b", "expect live", "repeat 0\nframe\nend", "repeat 2\nend"] {
        with_input(&["check", "-"], text).shows(2, &["has no operation to run"]);
        with_input(&["check", "-", "tests/recorded", "--format", "json"], text).shows(2, &[]);
    }
    with_input(&["check", "-"], "scenario to do\nscenario b\nframe").shows(0, &["ok: 2 scenarios"]);
    with_input(&["check", "-", "--engine", "2.2,3.2", "--deny-warnings"], "new a")
        .shows(0, &["note: leaks were not checked in 1 scenario ", "0 expectations\n"]);
}

#[test]
fn nothing_in_a_file_or_its_name_steers_the_terminal() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a\u{9b}\u{202e}.pool");
    let comment = "# \u{9b}2J \u{1b}[2J \u{202e} \u{2066} \u{7}";
    for (status, last) in [(1, "frame"), (2, "fr\u{202e}ame"), (2, "fr\u{9b}ame")] {
        let text =
            format!("scenario t\u{202e}\ncreate x\nautorelease x {comment}\n{last} {comment}");
        fs::write(&file, text).unwrap();
        for format in ["human", "markdown", "json"] {
            let run = poolproof(&["check", file.to_str().unwrap(), "--format", format]);
            let printed = format!("{}{}", run.shows(status, &[]).out, run.err);
            assert!(
                !printed.contains(['\u{9b}', '\u{1b}', '\u{202e}', '\u{2066}', '\u{7}']),
                "{printed:?}"
            );
            if (status, format) == (1, "json") {
                assert_eq!(
                    serde_json::from_str::<Value>(&run.out).unwrap()["edits"][0]["text"],
                    comment
                );
            }
        }
    }
}

#[test]
fn a_fault_is_not_crowded_out_by_warnings() {
    let text = format!("push\n{}pop\npop", "frame\n".repeat(100));
    with_input(&["check", "-"], text).shows(1, &["error[pool.underflow]", "and 71 more findings"]);
}

#[test]
fn one_bad_file_does_not_stop_the_others() {
    let dir = tempfile::tempdir().unwrap();
    let folder = dir.path().to_str().unwrap();
    poolproof(&["check", folder]).shows(2, &["has no .pool file"]);
    fs::create_dir(dir.path().join("sub")).unwrap();
    for (name, text) in
        [("a.pool", "nwe a"), ("sub/b.POOL", CRASH), ("notes.txt", "?"), ("._a.pool", "?")]
    {
        fs::write(dir.path().join(name), text).unwrap();
    }
    let run = poolproof(&["check", folder, "missing.pool"]);
    run.shows(
        2,
        &["a.pool:1:1", "b.POOL:4:1", "cannot read missing.pool", "1 fault, 2 unusable inputs"],
    );
}

#[test]
fn a_file_past_the_size_limit_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((256 << 20) + 1).unwrap();
    poolproof(&["check".as_ref(), file.path()]).shows(2, &["limit of 256 MiB"]);
}

#[test]
fn distant_and_very_long_lines_are_shown() {
    let text = format!(
        "create x\nautorelease x # {}\n{}frame",
        "y".repeat(50_000),
        "use x\n".repeat(5000)
    );
    let run = with_input(&["check", "-"], text);
    assert!(run.shows(1, &["<stdin>:5003:1", "2 | autorelease x"]).out.len() < 5000);
    with_input(&["check", "-"], format!("frame{}x", " ".repeat(50_000))).shows(2, &["found `x`"]);
}

#[test]
fn there_is_colour_only_on_request_and_a_closed_pipe_is_quiet() {
    assert!(!with_input(&["check", "-"], CRASH).out.contains('\u{1b}'));
    let mut command = Command::new(POOLPROOF);
    let forced =
        command.args(["check", "examples"]).env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR");
    assert!(forced.output().unwrap().stdout.contains(&0x1b));

    for args in
        [&["check", "tests/recorded", "--warnings"][..], &["explain"], &["completions", "bash"]]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = Command::new(POOLPROOF)
            .args(args)
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0), "{args:?}");
    }
}

#[test]
fn users_text_stays_text_in_markdown_and_svg() {
    let text = "scenario <b>&\"x\" [a](b) `|*\ncreate __x__\nrelease __x__ # ```\n";
    let run = with_input(
        &["check", "-", "--format", "markdown", "--spec-url", "https://example.org/S.md"],
        text,
    );
    run.shows(
        1,
        &[
            "(https://example.org/S.md#destroy.held)",
            r#"&lt;b&gt;&amp;"x" \[a\](b) \`\|\*"#,
            "`__x__`",
        ],
    );
    assert_eq!(run.out.matches("\n```").count(), 4);
    assert!(run.out.contains("\n````diff\n"), "{}", run.out);

    with_input(&["check", "-", "--format", "markdown"], "scenario www.a.org (WWW.b.org)\npop")
        .shows(1, &[r"www\.a.org (WWW\.b.org)"]);

    let svg = with_input(&["timeline", "-", "-o", "-"], text).out;
    let document = roxmltree::Document::parse(&svg).unwrap();
    assert!(
        document
            .descendants()
            .any(|node| node.text().is_some_and(|text| text.starts_with("<b>&\"x\"")))
    );
    assert!(!document.descendants().any(|node| node.has_tag_name("b")));
}

#[test]
fn a_timeline_marks_the_cause_and_says_when_it_is_cut() {
    with_input(&["timeline", "-", "-o", "-"], CRASH)
        .shows(0, &[">cause<", ">fault<", "caller owes 1", "pool ×2"]);
    let long = "new early\nrepeat 500\ncreate x\nend\nrelease x";
    let run = with_input(&["timeline", "-", "-o", "-"], long);
    run.shows(0, &["showing steps 423 to 502 of 502, and 12 of 501 objects", "x#500", ">fault<"]);

    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, CRASH).unwrap();
    poolproof(&["timeline".as_ref(), file.path(), "-o".as_ref(), file.path()])
        .shows(2, &["will not replace"]);
    poolproof(&["timeline", "tests/check/reports.pool", "-o", "-", "--scenario", "retain-cycel"])
        .shows(2, &["`retain-cycle`?"]);
}

#[test]
fn compare_names_the_rule_behind_each_difference() {
    for (scenario, verdict) in [
        ("create a;create b;frame", "line 3, by pool.drain.order"),
        ("create a;release a", "line 2, by pool.entry.dropped"),
        ("pop", "line 1, by pool.pop.base"),
        ("create a;on-destroy a create b;drain", "line 3, by pool.drain.reentry"),
        ("push;create a;on-destroy a create b;pop", "line 4, by pool.pop.reentry"),
        ("create a;push;frame;frame", "line 3, by frame.end"),
        ("create a;push;create b;shutdown", "line 4, by shutdown.order"),
        ("new p;new c;add-child p c;release p", "line 4, by tree.list.pooled"),
        ("create a;insert a a;frame;erase a a", "line 4, by container.erase.busy"),
        (
            "new v;create a;create b;insert v a;insert v b;frame;release v",
            "line 7, by destroy.order",
        ),
        ("new a;repeat 500;use a;end;autorelease a;release a", "line 6, by pool.entry.dropped"),
        (
            "create a;create b;frame;repeat 70;frame;end;pop",
            "in a fault at line 7, by pool.pop.base",
        ),
        ("create a;frame", "All rule sets agree on every step."),
    ] {
        with_input(&["compare", "-"], scenario.replace(';', "\n"))
            .shows(0, &[&format!("{verdict}\n")]);
    }
}

#[test]
fn explain_prints_rules_and_suggests_near_ids() {
    poolproof(&["explain", "pool.drain.order"])
        .shows(0, &["newest entry first", "    expect destroyed b a"]);
    poolproof(&["explain"]).shows(0, &["Faults", "leak.cycle", "thread.", "theorem.pending"]);
    poolproof(&["explain", "destroy.hled"]).shows(2, &["did you mean destroy.held"]);
    poolproof(&["explain", "overflow"]).shows(0, &["count.overflow\n\nA count may not pass"]);
}

#[test]
#[ignore = "takes long; .ci/run runs it"]
fn conform_reports_coverage_and_repeats_itself_on_any_number_of_cores() {
    let run = |jobs| {
        poolproof(&["conform", "--rules", "--programs", "200", "--seed", "9", "--jobs", jobs])
    };
    assert_eq!(run("1").shows(0, &["count.overflow", "600 programs", "(seed 9)"]), &run("5"));
    poolproof(&["conform", "--programs", "9", "--engine", "2.2", "--shard", "2/2"])
        .shows(0, &["4 programs"]);
    for bad in [
        ["--shard", "3/2"],
        ["--shard", "0/2"],
        ["--programs", "0"],
        ["--max-size", "0"],
        ["--max-size", "100001"],
        ["--engine", "9"],
        ["--without", "shutdown"],
    ] {
        poolproof(&["conform", bad[0], bad[1]]).shows(2, &[bad[1]]);
    }
    poolproof(&["conform", "--programs", "1", "--shard", "2/2"]).shows(2, &["no program to run"]);
}

#[test]
fn conform_leads_with_what_passed_and_ends_with_what_was_left_out() {
    let run = poolproof(&["conform", "--programs", "30", "--without", "erase"]);
    let lines: Vec<_> = run.shows(0, &["size of", "nested-pools"]).out.lines().collect();
    assert!(lines[0].ends_with("passes 30 generated programs"), "{}", run.out);
    let [.., lacks, rules, verdict] = lines[..] else { panic!("{}", run.out) };
    assert_eq!(lacks, "left out, and so not tested: erase");
    assert!(rules.starts_with("not exercised: ") && verdict.starts_with("ok: "), "{}", run.out);
    assert!(!run.out.contains("times exercised"));
}

#[test]
fn a_bare_double_dash_does_not_test_the_runtime() {
    poolproof(&["conform", "--"]).shows(2, &["no command follows"]);
    poolproof(&["check", "examples/parent_cascade.pool", "--"]).shows(2, &["no command follows"]);
}

#[test]
fn explore_prints_its_bounds_and_state_counts() {
    let run = poolproof(&[
        "explore",
        "--engine",
        "3.17",
        "--alphabet",
        "pools",
        "--objects",
        "1",
        "--pools",
        "0",
        "--entries",
        "0",
        "--strays",
        "0",
        "--max-count",
        "1",
    ]);
    run.shows(0, &["all 3 states", "all 27 transitions", "theorem.pending"]);
}

#[test]
fn a_fuzz_input_decodes_to_a_scenario_that_checks() {
    let decoded = with_input(&["decode", "-"], (0..=255).collect::<Vec<u8>>());
    assert!(decoded.shows(0, &["engine 2.2"]).out.lines().count() > 20);
    with_input(&["check", "-"], decoded.out).shows(0, &["ok: 1 scenario"]);
}

#[test]
fn the_adapter_is_written_out_and_edits_are_kept() {
    let dir = tempfile::tempdir().unwrap();
    let (folder, written) = (dir.path().join("new"), dir.path().join("new/poolproof_adapter.cpp"));
    let folder = folder.to_str().unwrap();
    poolproof(&["adapter", folder]).shows(0, &["poolproof_adapter.md"]);
    let joined = fs::read_to_string(&written).unwrap();
    assert!(joined.contains("int main()") && !joined.contains("#include \"parts/"));
    for part in fs::read_dir("adapter/parts").unwrap() {
        assert!(joined.contains(fs::read_to_string(part.unwrap().path()).unwrap().trim_end()));
    }
    fs::write(&written, "// edited").unwrap();
    poolproof(&["adapter", folder]).shows(2, &["--force"]);
    assert_eq!(fs::read_to_string(&written).unwrap(), "// edited");
    poolproof(&["adapter", folder, "--force"]).shows(0, &["wrote"]);
}

#[test]
fn every_command_has_an_example_in_its_help() {
    for command in [
        "check",
        "conform",
        "explore",
        "compare",
        "explain",
        "timeline",
        "decode",
        "adapter",
        "completions",
    ] {
        let help = poolproof(&[command, "--help"]);
        assert!(
            help.out.split("Example").nth(1).unwrap().contains(&format!("poolproof {command} "))
        );
    }
    poolproof(&["--version"]).shows(0, &[env!("CARGO_PKG_VERSION")]);
    poolproof(&["completions", "zsh"]).shows(0, &["#compdef poolproof", "--deny-warnings"]);
}

#[test]
fn a_bad_argument_is_quoted_as_text() {
    let run = poolproof(&["check", "-", "--engine", "x\u{9b}31m\u{202e}"]);
    assert!(!run.shows(2, &["--engine"]).err.contains(['\u{9b}', '\u{202e}']));
}

#[test]
fn there_is_nothing_to_compare_or_draw_without_an_operation() {
    with_input(&["compare", "-"], "scenario a").shows(2, &["no operation"]);
    with_input(&["timeline", "-", "-o", "-"], "scenario a").shows(2, &["no operation"]);
}
