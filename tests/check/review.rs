//! What a design review pastes and cites: `compare`, `explain`, and `check` under several versions.

use crate::support::command::{Run, poolproof, with_input};
use poolproof_harness::Keyword;

/// `command` on standard input, with `;` between the lines of `scenario`.
fn run(command: &str, scenario: &str) -> Run {
    let args: Vec<_> = command.split(' ').chain(["-"]).collect();
    with_input(&args, scenario.replace(';', "\n"))
}

fn explain(query: &str) -> Run {
    poolproof(&["explain", query])
}

#[test]
fn the_worked_design_fails_and_its_fix_passes() {
    poolproof(&["check", "examples/turret.pool"]).shows(1, &["error[object.dead]"]);
    poolproof(&["check", "--deny-warnings", "examples/turret_fixed.pool"]).shows(0, &["ok:"]);
}

#[test]
fn versions_that_differ_only_in_a_warning_differ() {
    let parts = [
        "warning pool.open",
        "[2.2] has no fault or warning\n",
        "[3.0 to 3.4] has the warning pool.open at line 2\n",
        "[2.2] and [3.0 to 3.4] first differ at line 2, by frame.end\n",
    ];
    assert!(!run("compare", "push;frame").shows(0, &parts).out.contains("agree"));
}

#[test]
fn compare_reports_what_happens_at_the_end_and_in_steps_that_it_leaves_out() {
    run("compare", "new v;new x;insert v x;release x;autorelease x;use v").shows(
        0,
        &[
            "ends with warning owner.overdrawn(x)",
            "[2.2] has the warning owner.overdrawn at line 5",
        ],
    );
    run("compare", "new a;repeat 99;frame;end;shutdown").shows(
        0,
        &["(97 steps)", "[2.2] has the warning leak.unreleased at line 5", "All rule sets agree"],
    );
}

#[test]
fn compare_writes_markdown_in_which_a_title_stays_text() {
    let scenario = "scenario <b>*a* | [b](c);create _a_;create b;frame";
    let ran = run("compare --format markdown --spec-url x/(y).md", scenario);
    ran.shows(
        0,
        &[
            r"### &lt;stdin&gt;, scenario &lt;b&gt;\*a\* \| \[b\](c)",
            "first differ at line 4, by [`pool.drain.order`](x/%28y%29.md#pool.drain.order).",
            "| => | 4 | `frame` | `destroys b _a_` | `destroys _a_ b` | `destroys _a_ b` |",
        ],
    );
    let long = run("compare --format markdown", "repeat 99;frame;end;create a;create b;frame");
    let rows: Vec<_> = long.out.lines().filter(|line| line.starts_with('|')).collect();
    assert!(rows.len() > 9 && rows.iter().all(|row| row.matches('|').count() == 7), "{rows:#?}");
    run("compare --format json", "frame").shows(2, &["markdown"]);
}

#[test]
fn a_key_or_a_field_stays_text_in_its_cell_of_a_markdown_table() {
    for (word, shown) in [
        ("<u>a|b</u>", r"&lt;u&gt;a\|b&lt;/u&gt;"),
        (r"a\|<b>", r"a\\\|&lt;b&gt;"),
        ("a｜[b](c)", r"a\|\[b\](c)"),
    ] {
        for (command, bars) in [("check", 4), ("compare", 8)] {
            for verb in ["put", "set"] {
                let scenario = format!("create m;create x;{verb} m {word} x;release x;frame");
                let out = run(&format!("{command} --format markdown"), &scenario).out;
                let rows: Vec<_> = out.lines().filter(|line| line.starts_with('|')).collect();
                assert!(rows.iter().any(|row| row.contains(shown)), "{out}");
                for row in rows {
                    assert_eq!(row.replace(shown, "").matches('|').count(), bars, "{row}");
                }
            }
        }
    }
}

#[test]
fn a_files_name_stays_text_in_the_summary_of_markdown() {
    let ran = run("check --format markdown", "create n;on-touch n use n;frame");
    ran.shows(0, &["never ran, the first at &lt;stdin&gt;:2\n\n"]);
}

#[test]
fn json_gives_no_edit_that_would_garble_a_comment() {
    let check = |bytes: &[u8]| -> serde_json::Value {
        serde_json::from_str(&with_input(&["check", "-", "--format", "json"], bytes).out).unwrap()
    };
    let (gbk, shift_jis, latin_1) = (b"\xd7\xa2\xca\xcd", b"\x95\x5c\x8e\xa6", b"caf\xe9");
    for comment in [gbk, shift_jis, latin_1] {
        let found = check(&[b"create x\nautorelease x # ", &comment[..], b"\nframe"].concat());
        assert!(found["edits"].is_null(), "{found}");
        let fix = found["fix"].as_str().unwrap();
        assert!(fix.starts_with("remove `autorelease x`") && fix.ends_with("as UTF-8"), "{fix}");
        let found = check(&[b"create x # ", &comment[..], b"\nautorelease x # a\nframe"].concat());
        assert_eq!(found["edits"].to_string(), r##"[{"line":2,"text":"# a"}]"##);
    }
    let text = "\u{feff}create x # 注释\r\nframe\r\nuse x\r\nrelease x\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        assert_eq!(check(bytes)["edits"][0]["text"], "create x # 注释\nretain x");
    }
}

#[test]
fn a_finding_is_printed_once_for_the_versions_that_share_it() {
    let scenario = "engine 2.2 3.2 axmol 3.17;create a;frame;use a";
    for format in ["human", "markdown"] {
        let ran = run(&format!("check --format {format}"), scenario);
        ran.shows(
            1,
            &["cocos2d-x 2.2, 3.2, 3.17 and Axmol", "4 faults\n", "note: a finding counts once"],
        );
        assert_eq!(ran.out.matches("is used after").count(), 1, "{}", ran.out);
    }
    assert_eq!(run("check --format json", scenario).shows(1, &[]).out.lines().count(), 4);
}

#[test]
fn what_differs_between_versions_is_never_merged_away() {
    let scenario = "engine 2.2 3.2 3.17;frame;push;frame";
    run("check", scenario).shows(
        0,
        &[
            "engine in cocos2d-x 2.2: it would close that pool",
            "engine in cocos2d-x 3.2 and 3.17: it would drain only",
        ],
    );
    run("check --format markdown", scenario)
        .shows(0, &["**The engine** in cocos2d-x 2.2 would close", "3.2 and 3.17 would drain"]);
    let apart = run("check", "engine 2.2 3.2 3.17;create a;release a;use a");
    apart.shows(1, &["in: cocos2d-x 2.2\n", "in: cocos2d-x 3.2 and 3.17\n"]);
    assert_eq!(apart.out.matches("error[").count(), 2);
}

#[test]
fn explain_knows_every_statement_however_it_is_spelled() {
    for keyword in Keyword::all() {
        explain(keyword.spelling()).shows(0, &[&format!("\n{}\n", keyword.rule())]);
    }
    for (call, rule) in [
        ("removeChild", "tree.remove"),
        ("node->removeAllChildren()", "tree.clear"),
        ("pushBack", "container.insert"),
        ("CC_SAFE_RELEASE(x)", "count.release"),
    ] {
        explain(call).shows(0, &[&format!("\n{rule}\n")]);
    }
}

#[test]
fn explain_reaches_the_questions_and_the_tables() {
    let question = "What does a double autorelease do?";
    for query in ["double autorelease", "SPEC.md#what-does-a-double-autorelease-do", question] {
        explain(query).shows(0, &[question, "It books two releases"]);
    }
    assert_eq!(poolproof(&["explain", "double", "autorelease"]), explain("double autorelease"));
    explain("questions").shows(0, &["question 1 ", question]);
    for query in ["versions", "3.2", "Axmol"] {
        explain(query).shows(0, &["pool.drain.order", "newest first"]);
    }
    explain("caller").shows(0, &["caller: The program"]);
}

#[test]
fn explain_opens_the_passage_that_the_fields_own_words_mean() {
    for (phrase, heading) in [
        ("retain cycle", "leak.cycle"),
        ("circular reference", "leak.cycle"),
        ("dangling pointer", "object.dead"),
        ("use after free", "object.dead"),
        ("double free", "object.dead"),
        ("zombie", "object.dead"),
        ("EXC_BAD_ACCESS", "object.dead"),
        ("over-release", "destroy.held"),
        ("memory leak", "leak.unreleased"),
        ("null pointer", "pointer.null"),
        ("infinite recursion", "callback.endless"),
        ("singleton", "Is a singleton a leak, and how should it be made?"),
        ("object pool", "How does an object pool keep its objects alive?"),
        ("lambda capture", "What does a lambda capture keep alive?"),
    ] {
        assert_eq!(explain(phrase).shows(0, &[]).out.lines().next(), Some(heading), "{phrase}");
    }
    explain("memory leak").shows(0, &["\nleak.cycle\n"]);
}

#[test]
fn explain_takes_the_fields_words_in_any_spelling() {
    for (words, heading) in [
        (&["retain", "cycle"][..], "leak.cycle"),
        (&["What is a Retain Cycle?"], "leak.cycle"),
        (&["DANGLING", "POINTERS"], "object.dead"),
        (&["\"use-after-free\""], "object.dead"),
        (&["zOmBiEs"], "object.dead"),
        (&["overreleased"], "destroy.held"),
    ] {
        let ran = poolproof(&[&["explain"], words].concat());
        assert_eq!(ran.shows(0, &[]).out.lines().next(), Some(heading), "{words:?}");
    }
}

#[test]
fn each_name_in_a_list_opens_a_passage() {
    for query in ["questions", "leak", "parent link", "destructor zebra"] {
        let list = explain(query).shows(0, &["Open one by the name on its left"]).out.clone();
        let rows = list.lines().filter_map(|line| line.strip_prefix("  "));
        let names: Vec<_> = rows.filter_map(|row| Some(row.split_once("  ")?.0)).collect();
        assert!(names.len() > 2, "{list}");
        for name in names.into_iter().filter(|name| !name.is_empty()) {
            assert!(!explain(name).shows(0, &[]).out.contains("best matches"), "{name}");
        }
    }
    explain("destructor zebra").shows(0, &["No passage has all of these words"]);
}

#[test]
fn explain_refuses_what_it_cannot_find() {
    explain("pool.drain.ord").shows(2, &["there is no rule", "did you mean pool.drain.order"]);
    explain("retian").shows(2, &["did you mean retain"]);
    explain("question 999").shows(2, &["no question 999"]);
    for query in ["", "the", "(", "场景", "\u{1b}[31mzebra"] {
        assert!(!explain(query).shows(2, &["there is no rule"]).err.contains('\u{1b}'));
    }
}
