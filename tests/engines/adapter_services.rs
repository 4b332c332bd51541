//! The adapter's answers to the statements of its offers `destructors`, `members` and `services`,
//! on the stand-in engine. Each real engine of docs/evidence/engines.md gave the same answers.
#![cfg(unix)]

use crate::support;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

fn build(name: &str, flags: &[&str]) -> PathBuf {
    let flags = [flags, &["-Itests/standin"]].concat();
    support::cpp::compile("tests/standin/adapter.cpp", name, 0, &flags)
}

fn with_services(flavour: &str) -> PathBuf {
    let flag = format!("-DSTANDIN_{flavour}");
    build(&format!("services-{flavour}"), &[&flag, "-DPOOLPROOF_SERVICES"])
}

static OLD: LazyLock<PathBuf> = LazyLock::new(|| with_services("2_2"));
static NEW: LazyLock<PathBuf> = LazyLock::new(|| with_services("3_17"));

/// Sends the request on each line of `script`. After `=>`, a line has the answer that it must get,
/// without `ok` and empty fields. A line without one must be accepted.
fn answers(adapter: &Path, script: &str) {
    let lines: Vec<_> = script.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let mut process =
        Command::new(adapter).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = process.stdin.take().unwrap();
    for line in &lines {
        writeln!(input, "{}", line.split("=>").next().unwrap()).unwrap();
    }
    drop(input);
    let output = process.wait_with_output().unwrap();
    let answers = String::from_utf8(output.stdout).unwrap();
    for (line, answer) in lines.iter().zip(answers.lines()) {
        let told: Vec<_> =
            answer.split(' ').filter(|word| *word != "ok" && !word.ends_with('=')).collect();
        match line.split_once("=>") {
            Some((_, expected)) => assert_eq!(told.join(" "), expected.trim(), "{line}"),
            None => assert!(answer.starts_with("ok "), "{line}: {answer}"),
        }
    }
    assert_eq!(answers.lines().count(), lines.len());
    assert!(output.status.success());
}

/// It ends with a running scene, an action and a listener, which `reset` has to clear away.
const SCENES: &str = "
    enable changes children destructors members services
    director                      =>
    create s scene                => counts=s:1
    create n
    add-child s n                 => counts=n:2 children=s:n
    on-enter n create a action
    on-enter n run-action n a 2
    on-done a new done
    run-scene s                   => counts=s:2
    frame                         => counts=a:1
    frame                         =>
    frame                         => destroyed=a counts=n:1,done:1
    on-update n release done
    schedule n
    frame                         => destroyed=done
    unschedule n
    retain n
    on-exit n new gone
    remove-children s no-cleanup  => counts=n:1,gone:1 children=s:
    create t scene
    replace-scene t               => counts=s:1,t:2
    frame                         => destroyed=s
    create b action
    run-action n b forever        => counts=n:2,b:2
    listen t fixed
    shutdown
    reset                         => offers=changes,parents,children,depth,destructors,members,services
    director
    create s scene
    push-scene s                  => counts=s:2
    frame                         =>
    create n
    quit                          => destroyed=s
    frame                         => error the Director has quit;
    shutdown                      => destroyed=n
    reset
    create a
    frame                         => destroyed=a
";

#[test]
#[ignore = "builds more stand-ins; .ci/run runs it"]
fn each_flavour_runs_scenes_actions_and_callbacks() {
    for adapter in [&OLD, &NEW, &with_services("3_2"), &with_services("AXMOL")] {
        answers(adapter, SCENES);
    }
}

#[test]
fn a_node_that_removes_itself_in_its_touch_callback_is_held_only_by_2_2() {
    let script = "
        enable changes
        director
        create s scene
        create n
        add-child s n
        listen n
        listen s
        run-scene s
        frame
        on-touch n remove-from-parent n
        on-touch n use n
        touch s =>
        touch n =>";
    answers(&OLD, &format!("{script} destroyed=n"));
    answers(&NEW, &format!("{script} error n is not alive; destroyed=n"));
}

#[test]
fn a_dying_object_runs_its_lines_and_then_releases_fields_items_keys_and_children() {
    let script = "
        enable changes
        new o
        create child
        add-child o child
        create key
        put o w0 key
        create item
        insert o item
        set o w1 null
        create second
        set o w0 second
        create first
        set o w1 first
        new line
        on-destroy o delete line
        frame
        release o => destroyed=o,line,second,first,item,key,child";
    answers(&OLD, script);
    answers(&NEW, script);
}

#[test]
fn among_many_objects_a_replaced_or_purged_value_is_reported_at_once() {
    let crowd: String = (0..200).map(|index| format!("new x{index}\n")).collect();
    let script = format!(
        "enable changes
        {crowd}
        new o
        new a
        new b
        set o w0 a
        put o w0 a
        set o w0 b     => counts=b:2,a:2
        erase-key o w0 => counts=a:1
        insert o a
        insert o b
        release a
        purge-unused o => destroyed=a
        release o      => destroyed=o counts=b:1"
    );
    answers(&OLD, &script);
    answers(&NEW, &script);
}

#[test]
fn a_statement_that_does_not_fit_is_refused() {
    let script = "
        enable changes
        new a
        schedule a        => error schedule needs a program that begins with director;
        on-enter a use a  => error on-enter needs a program that begins with director;
        director          => error director must begin its program;
        reset
        director
        new a action
        new n
        add-child n a     => error a is not a node;
        run-scene n       => error n is not a scene;
        run-action n n    => error n is not an action;
        run-action n a 0  => error 0 cannot end run-action;
        on-exit n frame   => error on-exit takes a name, then an operation that a callback may run;";
    answers(&NEW, script);
}

#[test]
#[ignore = "builds more stand-ins; .ci/run runs it"]
fn an_engine_without_members_offers_only_destructors() {
    let adapter = build("no-members", &["-DSTANDIN_3_2", "-DPOOLPROOF_NO_MEMBERS"]);
    let script = "
        reset           => offers=changes,parents,children,depth,destructors
        enable members  => error this build does not offer members;
        director        => error this build lacks director;";
    answers(&adapter, script);
}
