//! However a game crashes, neither `record` nor a later `blame` calls it fine.

use super::{Desk, line};
use crate::support::command::{Run, poolproof};
use poolproof_trace::Trace;
use std::fs;
use std::process::Command;

const CRASHED: &str = "error: the game crashed with signal";

impl Desk {
    /// Records a shell's script, in which `$0` is the game. `blame` must then say the same.
    #[track_caller]
    fn script(&self, flags: &[&str], script: &str) -> Run {
        println!("{script}");
        let trace = self.path("trace");
        let command = ["--", "sh", "-c", script, &self.path("game")];
        let run = poolproof(&[&["record", "-o", &trace], flags, &command].concat());
        let later = poolproof(&["blame", &trace]);
        assert_eq!((later.status, &*later.out), (run.status, &*run.out.replace("playing\n", "")));
        run
    }

    fn on_a_device(&self, steps: &[&str]) {
        let mut game = Command::new(self.path("game"));
        game.args(steps).env("POOLPROOF_TRACE", self.path("trace")).output().unwrap();
    }

    fn blame(&self, name: &str) -> Run {
        poolproof(&["blame", &self.path(name)])
    }
}

#[test]
fn a_crash_fails_although_the_status_hides_it() {
    let desk = Desk::new();
    for steps in [
        "close-files busy null",
        "handler-leaves null",
        "handler-leaves abort",
        "handler-exits null",
        "handler-returns abort",
        "handler-once null",
        "handler-chains null",
        "mended-fault null",
        "throw",
        "terminate-exits throw",
        "terminate-leaves throw",
        "handler-plays illegal",
        "jump-from-null busy",
        "probe null",
        "thread-overflows",
        "pipe",
        "alarm",
        "crash-at-exit",
        "in-child null",
        "in-child close-files busy handler-leaves abort",
        "in-background busy null",
        "restart handler-leaves null",
    ] {
        desk.script(&[], &format!("$0 {steps}; true")).shows(1, &[CRASHED, "FAILED"]);
    }
}

#[test]
fn a_broken_pipe_is_not_put_down_to_a_dead_object() {
    let run = Desk::new().script(&[], "$0 pipe");
    assert!(!run.shows(1, &["for which it has no handler"]).out.contains("dead object"));
}

#[test]
fn a_crash_fails_under_a_launcher() {
    let desk = Desk::new();
    for script in ["$0 null || $0", "$0; $0 null; $0", "$0 null & $0 & wait", "$0; $0 null &"] {
        desk.script(&[], script).shows(1, &[CRASHED, "another process of the game"]);
    }
}

#[test]
fn a_crash_fails_after_the_recording_has_ended() {
    let desk = Desk::new();
    for (script, words) in [
        ("$0 busy null; true", "crashed with signal 11 after the recording had reached its size"),
        ("$0 busy handler-leaves abort", "crashed with signal 6 after"),
        ("$0 busy in-child null", "a process that the game forked crashed with signal 11"),
        ("exec $0 busy blocked null", "crashed with signal 11 after"),
        ("ulimit -f 200; $0 busy null; true", "after the disk was full"),
    ] {
        desk.script(&["--limit-mb", "1"], script).shows(1, &[words]);
    }
    desk.script(&["--limit-mb", "1"], "$0 busy").shows(0, &["ok: ", "its size limit"]);
    desk.script(&["--limit-mb", "1"], "$0 busy fail").shows(0, &["exited with status 3"]);
}

#[test]
fn a_crash_that_the_recorder_cannot_see_is_taken_from_the_status() {
    let desk = Desk::new();
    for script in ["exec $0 blocked null", "$0 blocked null; exit $?"] {
        desk.script(&[], script).shows(1, &["signal 11, and this trace does not show where"]);
    }
    for script in ["$0 give-up", "$0 give-up; true"] {
        desk.script(&[], script).shows(1, &["the game failed with status 4"]);
    }
}

#[test]
fn a_process_that_vanished_leaves_no_verdict() {
    let desk = Desk::new();
    for script in ["$0 blocked null; true", "$0 blocked null || $0", "$0 killed; $0"] {
        desk.script(&[], script).shows(2, &["no verdict: ", "crashed unseen"]);
    }
    desk.on_a_device(&["killed"]);
    desk.blame("trace").shows(2, &["no verdict: "]);
}

#[test]
fn a_game_that_jumps_out_of_a_probe_has_not_crashed() {
    let desk = Desk::new();
    for steps in ["probe", "probe probe busy", "probe-in-thread", "probe leave"] {
        desk.script(&[], &format!("$0 {steps}")).shows(0, &["ok: "]);
    }
}

#[test]
fn a_crash_fails_in_a_recording_that_is_otherwise_refused() {
    let desk = Desk::new();
    desk.script(&["--stacks", "none"], "$0").shows(2, &["was not checked"]);
    desk.script(&["--stacks", "none"], "$0 handler-leaves abort").shows(1, &[CRASHED]);
}

#[test]
fn a_game_that_did_not_crash_stays_fine() {
    let desk = Desk::new();
    for script in ["$0 in-child busy", "$0 in-background", "$0 restart", "$0; $0", "$0 & $0; wait"]
    {
        let run = desk.script(&["--deny-warnings"], script);
        assert!(run.shows(0, &["ok: "]).out.ends_with(" frame\n"), "{run:?}");
        assert!(!run.out.contains("note: "), "{run:?}");
    }
    for script in ["$0 close-files busy", "$0 mended-fault busy"] {
        let run = desk.script(&[], script);
        assert!(run.shows(0, &["ok: 60"]).out.ends_with(" frame\n"));
        assert!(!run.out.contains("note: "), "{run:?}");
    }
    desk.script(&[], "$0 exit-in-catch").shows(0, &["ok: "]);
    desk.script(&[], "$0 terminated; true").shows(0, &["killed by signal 15"]);
    desk.script(&[], "$0 leave").shows(0, &["left through `_exit`"]);
    desk.script(&[], "$0 terminated; exit $?").shows(0, &["killed by signal 15"]);
}

#[test]
fn a_null_pointer_is_called_null_and_has_its_stack() {
    let desk = Desk::new();
    let run = desk.script(&[], "$0 null");
    run.shows(1, &["on a null pointer, at address 0x0", "it stopped here", "called from here"]);
    assert!(!run.out.contains("dead object"), "{run:?}");
    let json = poolproof(&["blame", &desk.path("trace"), "--format", "json"]).out;
    let crash: serde_json::Value = serde_json::from_str(json.lines().next().unwrap()).unwrap();
    assert_eq!(crash["related"][0]["line"], line("write"));
    assert_eq!(crash["related"][1]["line"], line("null"));

    desk.script(&[], "$0 far-member").shows(1, &["on a null pointer, at address 0x20000"]);

    // The system gives the address 0 for these too.
    for script in ["$0 crash", "$0 wild"] {
        let run = desk.script(&[], script);
        assert!(!run.shows(1, &["no count explains it"]).out.contains("null pointer"));
    }
}

#[test]
fn on_a_device_each_earlier_trace_is_kept_and_a_crash_is_not_lost() {
    let desk = Desk::new();
    desk.on_a_device(&["handler-leaves", "null"]);
    let crashed = desk.bytes();
    desk.on_a_device(&[]);
    assert_eq!(fs::read(desk.path("trace.1")).unwrap(), crashed);
    desk.blame("trace.1").shows(1, &[CRASHED]);
    desk.blame("trace").shows(0, &["the run before this one crashed", "`.1`"]);

    desk.on_a_device(&["in-child", "null"]);
    desk.blame("trace").shows(1, &["a process that the game forked crashed with signal 11"]);
    desk.blame("trace.2").shows(0, &[]);
    desk.blame("trace.3").shows(1, &["on a null pointer"]);
}

#[test]
fn record_keeps_each_earlier_trace_and_a_refused_run_displaces_none() {
    let desk = Desk::new();
    desk.record(&[], "null").shows(1, &[]);
    let crashed = desk.bytes();
    desk.record(&["--stacks", "none"], "").shows(2, &["was left alone", "trace.1 was not checked"]);
    assert_eq!(desk.bytes(), crashed);

    desk.record(&[], "").shows(0, &["kept the earlier"]);
    assert_eq!(fs::read(desk.path("trace.2")).unwrap(), crashed);
    assert!(!Trace::open(desk.path("trace")).unwrap().header.ended_badly());
    assert_eq!(desk.files(), 4);
}
