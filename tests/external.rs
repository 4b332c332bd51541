//! Subjects that misbehave. Each is a few lines of shell.
#![cfg(unix)]

mod support;

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use support::command::{POOLPROOF, Run, poolproof};

const NOTHING: &str = "echo 'ok destroyed= counts='";

fn conform(script: &str) -> Run {
    poolproof(&["conform", "--engine", "3.17", "--timeout", "1", "--", "sh", "-c", script])
}

/// Answers properly until it is asked to make an object, and then does `misdeed`.
fn on_first_object(misdeed: &str) -> String {
    format!("while read op name; do case $op in new|create) {misdeed};; *) {NOTHING};; esac; done")
}

#[test]
fn a_subject_that_cannot_be_started_is_unusable() {
    poolproof(&["conform", "--", "./no-such-subject"])
        .shows(2, &["cannot start the subject ./no-such-subject"]);
    poolproof(&["check", "examples", "--", "./README.md"]).shows(2, &["cannot start the subject"]);
}

#[test]
fn a_subject_that_fails_its_greeting_diverges() {
    conform("echo 'no display' >&2; exit 3")
        .shows(1, &["at start-up", "exited with status 3", "no display"]);
    conform("cat").shows(1, &["answered `shutdown`, which is not of the form"]);
    conform("exec >&-; sleep 60").shows(1, &["closed its standard input or output"]);
    conform("sleep 60").shows(1, &["no answer within 1s"]);
}

#[test]
fn each_misdeed_is_named_and_shrunk_to_one_operation() {
    for (misdeed, message) in [
        (
            "echo 'ERROR: AddressSanitizer: heap-use-after-free' >&2; seq 99 >&2; kill -SEGV $$",
            "heap-use-after-free",
        ),
        ("kill -ABRT $$", "SIGABRT"),
        ("echo waiting >&2; sleep 60", "no answer within 1s"),
        ("printf 'ok \\033[2J\\377\\n'", "which is not of the form"),
        ("echo 'ok destroyed= counts=ghost:1'", "has no object `ghost`"),
        ("echo \"ok destroyed= counts=$name:1,$name:1\"", "twice"),
        ("echo \"ok destroyed= counts=$name:0\"", "count is from 1"),
        (NOTHING, "gives a count 1, but the subject gave it count 0"),
        ("yes | tr -d '\\n'", "answered without end"),
        ("yes flood | head -c 3000000 >&2; echo 'the end' >&2; exit 1", "the end"),
    ] {
        let run = conform(&on_first_object(misdeed));
        run.shows(1, &[message, "\nnew a\nexpect live a=1\n"]);
        assert!(run.out.len() < 8000 && !run.out.contains('\u{1b}'), "{misdeed}");
    }
}

#[test]
fn a_subject_that_does_not_forget_on_reset_diverges() {
    let script = format!(
        "while read op name; do case $op in new) kept=$name:1;; esac; echo \"ok destroyed= counts=$kept\"; done; {NOTHING}"
    );
    let run = support::command::with_input(&["check", "-", "--", "sh", "-c", &script], "new a");
    run.shows(1, &["error[divergence]", "still listed objects in its answer to `reset`"]);
}

fn wait_until(what: &str, condition: impl Fn() -> bool) {
    let met = (0..1000).any(|_| {
        std::thread::sleep(Duration::from_millis(20));
        condition()
    });
    assert!(met, "gave up waiting until {what}");
}

/// A zombie has ended, and waits only for init to notice.
fn all_have_ended(pid_file: &Path) -> bool {
    std::fs::read_to_string(pid_file).unwrap().split_whitespace().all(|pid| {
        let state = Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
        state.trim_ascii().first().is_none_or(|&state| state == b'Z')
    })
}

#[test]
fn no_process_outlives_a_timeout_or_ctrl_c() {
    for (timeout, interrupt, status) in [("0.5", false, 1), ("600", true, 130)] {
        let pids = tempfile::NamedTempFile::new().unwrap();
        let script = "trap '' INT TERM; sleep 600 & echo $$ $! >> \"$0\"; wait";
        let mut command = Command::new(POOLPROOF);
        command.args(["conform", "--timeout", timeout, "--", "sh", "-c", script]).arg(pids.path());
        let mut running = command.stdout(Stdio::null()).spawn().unwrap();
        wait_until("the subject has started", || pids.path().metadata().unwrap().len() > 0);
        if interrupt {
            assert!(!all_have_ended(pids.path()));
            Command::new("sh")
                .args(["-c", "kill -INT $0", &running.id().to_string()])
                .status()
                .unwrap();
        }
        assert_eq!(running.wait().unwrap().code(), Some(status));
        wait_until("the subject and its child have ended", || all_have_ended(pids.path()));
    }
}

#[test]
fn check_is_not_green_for_a_subject_that_ran_nothing() {
    let faults_at_once = "pop\nexpect fault pool.underflow\nframe";
    let check = |script: &str| {
        support::command::with_input(&["check", "-", "--", "sh", "-c", script], faults_at_once)
    };
    check("exit 1").shows(1, &["at start-up, the subject exited with status 1"]);
    check(&on_first_object("exit")).shows(0, &["2 operations not sent to the subject"]);
}

#[test]
fn a_failure_after_the_last_line_is_placed_and_a_bad_exit_is_noted() {
    let check = |script: &str| {
        support::command::with_input(&["check", "-", "--", "sh", "-c", script], "create hero")
    };
    let keeps_it = "while read op name; do case $op in create) kept=$name:1;; esac; echo \"ok destroyed= counts=$kept\"; done";
    check(keeps_it)
        .shows(1, &["in the `shutdown` that is sent after this line, the model destroys hero"]);
    check(&on_first_object("echo \"bad $name\" >&2; exit"))
        .shows(1, &["bad a", "other names: a=hero"]);

    let script = format!("{}; echo leaked >&2; exit 23", on_first_object("exit"));
    let run = support::command::with_input(&["check", "-", "--", "sh", "-c", &script], "frame");
    run.shows(0, &["after its input had ended, the subject exited with status 23\nleaked"]);
}
