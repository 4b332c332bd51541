//! Subjects in another process. Those here misbehave, and each is a few lines of shell.
#![cfg(unix)]

mod faults_and_rules;
mod puppet;

use crate::support;
use crate::support::command::{POOLPROOF, Run, poolproof};
use poolproof_harness::external;
use poolproof_harness::{Divergence, Id, Mismatch, RuleSet, compare};
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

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
#[ignore = "slow"]
fn each_misdeed_is_named_and_shrunk_to_one_operation() {
    let misdeeds = [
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
    ];
    // Most of the time is spent in waiting, so they run side by side.
    std::thread::scope(|scope| {
        for (misdeed, message) in misdeeds {
            scope.spawn(move || {
                let run = conform(&on_first_object(misdeed));
                run.shows(1, &[message, "\nnew a\nexpect live a=1\n"]);
                assert!(run.out.len() < 8000 && !run.out.contains('\u{1b}'), "{misdeed}");
            });
        }
    });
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
    fs::read_to_string(pid_file).unwrap().split_whitespace().all(|pid| {
        let state = Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
        state.trim_ascii().first().is_none_or(|&state| state == b'Z')
    })
}

fn signal(name: &str, process: &std::process::Child) {
    let id = process.id().to_string();
    assert!(
        Command::new("sh").args(["-c", "kill -s $0 $1", name, &id]).status().unwrap().success()
    );
}

#[test]
fn no_process_outlives_a_timeout_or_a_signal() {
    for name in [None, Some("INT"), Some("QUIT"), Some("TERM")] {
        let (timeout, status) = if name.is_some() { ("600", 130) } else { ("0.5", 1) };
        let pids = tempfile::NamedTempFile::new().unwrap();
        let script = "trap '' INT TERM; sleep 600 & echo $$ $! >> \"$0\"; wait";
        let mut command = Command::new(POOLPROOF);
        command.args(["conform", "--timeout", timeout, "--", "sh", "-c", script]).arg(pids.path());
        let mut running = command.stdout(Stdio::null()).spawn().unwrap();
        wait_until("the subject has started", || pids.path().metadata().unwrap().len() > 0);
        if let Some(name) = name {
            assert!(!all_have_ended(pids.path()));
            signal(name, &running);
        }
        assert_eq!(running.wait().unwrap().code(), Some(status));
        wait_until("the subject and its child have ended", || all_have_ended(pids.path()));
    }
}

#[test]
fn nohup_protects_a_run() {
    let script = "kill -s HUP $PPID; sleep 0.2; exit 7";
    let run = Command::new("nohup").args([POOLPROOF, "conform", "--", "sh", "-c", script]).output();
    let run = run.unwrap();
    assert_eq!(run.status.code(), Some(1));
    assert!(String::from_utf8(run.stdout).unwrap().contains("exited with status 7"));
}

#[test]
fn check_is_not_green_for_a_subject_that_ran_nothing() {
    let faults_at_once = "pop\nexpect fault pool.underflow\nframe";
    let check = |script: &str| {
        support::command::with_input(&["check", "-", "--", "sh", "-c", script], faults_at_once)
    };
    check("exit 1").shows(1, &["at start-up, the subject exited with status 1"]);
    check(&on_first_object("exit")).shows(
        2,
        &["no operation reached the subject", "FAILED", "2 operations not sent to the subject"],
    );
}

#[test]
fn every_format_says_when_only_part_of_a_run_reached_the_subject() {
    let script = on_first_object("exit");
    let check = |format, text| {
        support::command::with_input(
            &["check", "-", "--format", format, "--", "sh", "-c", &script],
            text,
        )
    };
    let partly = "frame\npop\nexpect fault pool.underflow\nframe";
    for format in ["human", "markdown", "json"] {
        check(format, partly).shows(0, &["note", "the subject was sent 1 of 3 operations"]);
        check(format, "pop\nexpect fault pool.underflow").shows(2, &["no operation reached"]);
        check(format, "pop").shows(1, &["no operation reached"]);
    }
    check("json", partly).shows(0, &[r#""level":"note","rule":null,"line":2"#]);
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

fn greeted(script: &str, argument: &Path) -> external::Command {
    let mut command = external::Command::new("sh", ["-c".into(), script.into(), argument.into()]);
    command.timeout = Duration::from_secs(1);
    command.greet().unwrap().unwrap();
    command
}

fn divergence(command: &external::Command, text: &str) -> Option<Divergence> {
    compare(&support::program(RuleSet::V3_5, text), &mut command.subject()).err()
}

#[test]
fn a_failure_and_its_last_words_belong_to_their_request_when_later_ones_are_on_their_way() {
    for (misdeed, what) in
        [("exit 9", "status 9"), ("sleep 60", "no answer"), ("echo bad", "`bad`")]
    {
        let script = format!(
            "while read op; do echo \"in $op\" >&2; case $op in drain) {misdeed};; *) {NOTHING};; esac; done"
        );
        let text = "push; pop; drain; repeat 20000; frame; end; shutdown";
        let found = divergence(&greeted(&script, Path::new("sh")), text).unwrap();
        assert!(found.sent == 3 && found.to_string().contains(what), "{found}");
        assert_eq!(found.mismatch.last_words(), "in push\nin pop\nin drain");
    }
}

#[test]
fn requests_are_written_ahead_but_not_past_what_may_be_sent() {
    let log = tempfile::NamedTempFile::new().unwrap();
    // It answers `push` only when it has the next request too.
    let script = format!(
        "while read op; do echo $op >> \"$0\"; \
         case $op in push) read op; echo $op >> \"$0\"; {NOTHING};; esac; {NOTHING}; done"
    );
    let command = greeted(&script, log.path());
    assert_eq!(divergence(&command, "push; pop; frame; pop; drain; shutdown"), None);
    assert_eq!(fs::read_to_string(log.path()).unwrap(), "shutdown\nreset\npush\npop\nframe\n");
}

#[test]
fn a_subject_that_loses_waiting_input_is_sent_one_request_at_a_time() {
    let script = format!("while [ -n \"$(dd bs=512 count=1 2>/dev/null)\" ]; do {NOTHING}; done");
    let command = greeted(&script, Path::new("sh"));
    assert!(!command.writes_ahead);
    assert_eq!(divergence(&command, "push; pop; frame; shutdown"), None);
}

#[test]
fn only_known_offers_are_enabled_and_then_they_are_compared() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let script = format!(
        "while read op rest; do case $op in \
         reset) echo 'ok destroyed= counts= offers=telepathy,holders';; \
         enable) echo $rest > \"$0\"; {NOTHING};; \
         create) echo 'ok destroyed= counts=a:1 holders=a:2';; \
         new) echo 'ok destroyed= counts=a:1 depth=0';; *) {NOTHING};; esac; done"
    );
    let command = greeted(&script, log.path());
    assert_eq!(divergence(&command, "create a").unwrap().mismatch, Mismatch::Holders(Id(0), 1, 2));
    assert_eq!(fs::read_to_string(log.path()).unwrap(), "holders\n");
    assert!(divergence(&command, "new a").unwrap().to_string().contains("has not been enabled"));
}

#[test]
fn a_subject_that_only_makes_objects_does_not_pass() {
    let lacks = "create,retain,release,autorelease,use,delete,add-child,remove-child,\
        remove-children,remove-from-parent,insert,erase,push,pop,drain,frame,on-destroy";
    let script = format!(
        "while read op name; do case $op in new) kept=$kept$name:1,;; reset) kept=;; esac; \
         echo \"ok destroyed= counts=$kept lacks={lacks}\"; done"
    );
    let run =
        poolproof(&["conform", "--programs", "5", "--max-size", "9", "--", "sh", "-c", &script]);
    assert!(!run.shows(2, &["nothing was tested: no count reached zero"]).out.contains("ok"));
}

#[test]
fn saving_loses_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (folder.path().join("kept.pool"), folder.path().join("link.pool"));
    let (file, link) = (file.to_str().unwrap(), link.to_str().unwrap());
    let script = on_first_object("exit");
    fs::write(file, &script).unwrap();
    std::os::unix::fs::symlink(file, link).unwrap();
    let save = |command: &[&str]| {
        poolproof(&[&["conform", "--engine", "3.17", "--save", link, "--"], command].concat())
    };
    for command in [&[file][..], &["sh", file], &["true", &format!("--script={file}")]] {
        save(command).shows(2, &["will not replace"]);
    }
    assert_eq!(fs::read_to_string(file).unwrap(), script);

    fs::write(file, "").unwrap();
    save(&["sh", "-c", &script]).shows(1, &["saved the shortest scenario"]);
    save(&["env", "./no-such-subject"]).shows(1, &["alone, because the subject failed"]);
    assert!(fs::read_to_string(file).unwrap().contains("\nnew a\n"));
    assert!(Path::new(link).is_symlink() && fs::read_dir(&folder).unwrap().count() == 2);
}

#[test]
fn a_subject_with_services_that_follows_no_detected_version_is_told_of_the_flag() {
    let hint = "2.2, 3.2, 3.17 and Axmol 2.2; any other version needs --engine";
    let run = |flags: &[&str], offers: &str| {
        let script = format!("while read op; do echo 'ok destroyed= counts={offers}'; done");
        let run = poolproof(&[&["conform"], flags, &["--", "sh", "-c", &script]].concat());
        run.shows(1, &["FAILED"]).out.contains(hint)
    };
    assert!(run(&[], " offers=services"));
    assert!(!run(&["--engine", "3.6"], " offers=services"));
    assert!(!run(&[], ""));
}
