//! `poolproof record`, and the symbols and the reading of what it records.
#![cfg(target_os = "linux")]

mod endings;

use crate::support;
use crate::support::command::{POOLPROOF, Run, poolproof};
use crate::support::cpp::compile;
use poolproof_trace::{Ending, Frame, Kind, Trace, blame, find_symbols};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use tempfile::TempDir;

const SOURCE: &str = "tests/engines/record/game.cpp";

/// Optimized and position-independent, with hooks, and with a shared library.
static GAME: LazyLock<PathBuf> = LazyLock::new(|| {
    let common = "-g -fno-omit-frame-pointer -fno-optimize-sibling-calls -fPIC -Wl,--build-id \
        -DSTANDIN_3_17 -DSTANDIN_CORE_ONLY -DPOOLPROOF_HOOKS -Itests/standin -Irecorder";
    let build = |name, flags: &str| {
        let flags: Vec<_> = common.split(' ').chain(flags.split(' ')).collect();
        compile(SOURCE, name, 1, &flags)
    };
    build("librecord-plugin.so", "-shared -DPLUGIN");
    build(
        "record-game",
        &format!(
            "-pie -rdynamic -pthread recorder/poolproof_recorder.cpp tests/standin/ref.cpp \
             tests/standin/pools.cpp -Wl,--no-as-needed {}/librecord-plugin.so",
            env!("CARGO_TARGET_TMPDIR")
        ),
    )
});

/// A folder with a copy of the game.
struct Desk(TempDir);

impl Desk {
    fn new() -> Desk {
        let desk = Desk(TempDir::new().unwrap());
        // Were this process to write it, another test's child could inherit it open, and so busy.
        tool("cp", &[GAME.to_str().unwrap(), &desk.path("game")]);
        desk
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_owned()
    }

    fn record(&self, flags: &[&str], ending: &str) -> Run {
        let game = ["--", &self.path("game"), ending];
        poolproof(&[&["record", "-o", &self.path("trace")], flags, &game].concat())
    }

    /// As on a device.
    fn record_raw(&self) -> Vec<u8> {
        let mut game = Command::new(self.path("game"));
        assert!(game.env("POOLPROOF_TRACE", self.path("trace")).output().unwrap().status.success());
        self.bytes()
    }

    fn bytes(&self) -> Vec<u8> {
        fs::read(self.path("trace")).unwrap()
    }

    fn trace(&self) -> Trace {
        Trace::open(self.path("trace")).unwrap()
    }

    fn with_symbols(&self, places: &[&str]) -> Trace {
        let mut trace = self.trace();
        let places: Vec<_> = places.iter().map(|name| self.path(name).into()).collect();
        find_symbols(&mut trace, &places);
        trace
    }

    fn files(&self) -> usize {
        fs::read_dir(self.0.path()).unwrap().count()
    }
}

fn tool(program: &str, args: &[&str]) {
    assert!(Command::new(program).args(args).status().unwrap().success(), "{program} {args:?}");
}

fn line(mark: &str) -> u32 {
    let source = fs::read_to_string(SOURCE).unwrap();
    source.lines().position(|line| line.ends_with(&format!("// at: {mark}"))).unwrap() as u32 + 1
}

/// The frames of each retain.
fn retains(trace: &Trace) -> Vec<Vec<&Frame>> {
    let frames = |stack| trace.frames(stack).iter().map(|&id| trace.frame(id)).collect();
    trace
        .events()
        .filter(|event| event.kind == Kind::Retain)
        .map(|event| frames(event.stack))
        .collect()
}

#[test]
fn a_recorded_trace_names_lines_and_classes_without_the_game() {
    let desk = Desk::new();
    desk.record(&[], "").shows(0, &["playing", "the game exited with status 0", "recorded "]);
    fs::remove_file(desk.path("game")).unwrap();
    assert_eq!(desk.files(), 1);

    let trace = desk.trace();
    let retains = retains(&trace);
    let expected = [
        ("template", "shop::Purse<shop::Coin>::weigh("),
        ("local", "shop::(anonymous namespace)::Till::count("),
        ("lambda", "shop::Keeper::sell(shop::Coin*)::"),
        ("plugin", "pluginHolds(cocos2d::Ref*)"),
    ];
    assert_eq!(retains.len(), expected.len());
    for (frames, (mark, function)) in retains.iter().zip(expected) {
        assert!(frames[0].function.starts_with(function), "{frames:?}");
        assert_eq!(frames[0].line, line(mark), "{frames:?}");
        assert!(Path::new(&frames[0].file).ends_with(SOURCE), "{frames:?}");
    }
    let inliner = retains[0][1];
    assert_eq!(inliner.function, "shop::Keeper::sell(shop::Coin*)");
    assert_eq!(inliner.line, line("inliner"));
    assert!(trace.events().any(|event| trace.class(event.class) == Some("shop::Coin")));
    assert_eq!(trace.symbol_notes(), [""; 0]);
    assert_eq!(self::retains(&desk.with_symbols(&["."])), retains);
}

#[test]
fn a_raw_trace_takes_lines_only_from_the_build_that_ran() {
    let desk = Desk::new();
    let raw = desk.record_raw();
    assert_eq!(retains(&desk.with_symbols(&[]))[0][0].line, line("template"));

    fs::create_dir(desk.path("kept")).unwrap();
    fs::rename(desk.path("game"), desk.path("kept/game")).unwrap();
    assert!(desk.with_symbols(&[]).symbol_notes()[0].contains("is not here"));

    tool("objcopy", &["-R", ".note.gnu.build-id", &desk.path("kept/game"), &desk.path("game")]);
    let rebuilt = desk.with_symbols(&[]);
    assert!(rebuilt.symbol_notes()[0].contains("is not the build that was recorded"));
    assert_eq!(retains(&rebuilt)[0][0], &Frame::default());

    for place in ["kept", "kept/game"] {
        assert_eq!(retains(&desk.with_symbols(&[place]))[0][0].line, line("template"));
    }
    poolproof(&["blame", &desk.path("trace"), "--symbols", &desk.path("kept")]).shows(0, &[]);
    poolproof(&["blame", &desk.path("trace"), "--symbols", "nowhere"]).shows(2, &["nowhere"]);
    assert_eq!(desk.bytes(), raw);
}

#[test]
fn without_debug_information_functions_come_from_the_symbol_table() {
    let desk = Desk::new();
    tool("objcopy", &["--strip-debug", &desk.path("game")]);
    desk.record(&[], "");
    let trace = desk.trace();
    let function = "shop::Keeper::sell(shop::Coin*)".to_owned();
    assert_eq!(retains(&trace)[0][0], &Frame { function, ..Frame::default() });
    assert!(trace.symbol_notes()[0].contains("build with `-g`"));

    let mended = desk.with_symbols(&[GAME.to_str().unwrap()]);
    assert_eq!(retains(&mended)[0][0].line, line("template"));
    assert_eq!(mended.symbol_notes(), [""; 0]);
}

#[test]
fn without_a_build_id_a_program_newer_than_the_trace_gives_no_lines() {
    let desk = Desk::new();
    tool("objcopy", &["-R", ".note.gnu.build-id", &desk.path("game")]);
    desk.record_raw();
    assert_eq!(retains(&desk.with_symbols(&[]))[0][0].line, line("template"));
    tool("touch", &["-d", "tomorrow", &desk.path("game")]);
    let rebuilt = desk.with_symbols(&[]);
    assert_eq!(retains(&rebuilt)[0][0], &Frame::default());
    assert!(rebuilt.symbol_notes()[0].contains("has changed since the recording"));
}

#[test]
fn a_crash_is_kept_in_the_trace_even_if_the_recorder_missed_it() {
    let desk = Desk::new();
    for ending in ["crash", "unhandled"] {
        desk.record(&[], ending).shows(1, &["the game crashed with signal: 11"]);
        let header = desk.trace().header;
        assert_eq!((header.ending, header.signal), (Ending::Signal, 11));
    }
    desk.record(&[], "fail").shows(0, &["exited with status 3, and nothing in the trace"]);
}

#[test]
fn an_interrupt_ends_the_game_and_leaves_the_report() {
    let desk = Desk::new();
    for (ending, as_a_terminal, signal) in
        [("wait", true, "SIGINT"), ("wait", false, "SIGINT"), ("stubborn", false, "SIGKILL")]
    {
        let mut record = Command::new(POOLPROOF);
        record.args(["record", "-o", &desk.path("trace"), "--", &desk.path("game"), ending]);
        record.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut record = record.spawn().unwrap();
        let mut lines = BufReader::new(record.stdout.take().unwrap()).lines().map(Result::unwrap);
        let send = if as_a_terminal { kill_process_group } else { kill_process };
        assert_eq!(lines.next().unwrap(), "playing");
        send(Pid::from_child(&record), Signal::INT).unwrap();
        if ending == "stubborn" {
            assert_eq!(lines.next().unwrap(), "no");
            send(Pid::from_child(&record), Signal::INT).unwrap();
        }
        assert!(lines.count() > 0, "no report");
        let output = record.wait_with_output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(said.contains("was stopped by") && said.contains(signal), "{said}");
        assert_eq!(output.status.code(), Some(0), "{said}");
        assert_eq!(retains(&desk.trace()).len(), 4);
        fs::remove_file(desk.path("trace")).unwrap();
    }
}

#[test]
fn json_is_not_mixed_with_the_games_output() {
    let run = Desk::new().record(&["--format", "json"], "crash");
    assert!(run.err.contains("playing") && !run.out.is_empty(), "{run:?}");
    for line in run.out.lines() {
        serde_json::from_str::<serde_json::Value>(line).unwrap();
    }
}

#[test]
fn an_earlier_trace_is_neither_reported_nor_lost() {
    let desk = Desk::new();
    let earlier = desk.record_raw();
    let record = |game| poolproof(&["record", "-o", &desk.path("trace"), "--", game]);
    record("true").shows(2, &["left no trace", "poolproof recorder DIR", "from an earlier run"]);
    record("./mistyped").shows(2, &["cannot run the game ./mistyped"]);
    assert_eq!(desk.bytes(), earlier);
    assert_eq!(desk.files(), 2);
}

#[test]
fn an_output_that_would_lose_a_file_is_refused_before_the_game_starts() {
    let desk = Desk::new();
    let earlier = desk.record_raw();
    let [game, trace, notes, new] = ["game", "trace", "notes", "new"].map(|name| desk.path(name));
    fs::write(&notes, "mine").unwrap();
    let cases: [(&[&str], &str); 8] = [
        (&["-o", &game, "--", &game], "is not a trace"),
        (&["-o", &notes, "--", &game], "is not a trace"),
        (&["-o", &desk.path("."), "--", &game], "is not a trace"),
        (&["-o", "-", "--", &game], "a trace needs a file"),
        (&["-o", &desk.path("no/trace"), "--", &game], "cannot write"),
        (&["-o", &new, "--save", &trace, "--", &game], "will not replace"),
        (&["-o", &new, "--save", &game, "--", &game], "will not replace"),
        (&["-o", &new, "--baseline", &notes, "--", &game], "it is not a trace"),
    ];
    for (args, reason) in cases {
        assert_eq!(poolproof(&[&["record"], args].concat()).shows(2, &[reason]).out, "");
    }
    assert_eq!(desk.bytes(), earlier);
    assert_eq!(fs::read_to_string(notes).unwrap(), "mine");
    assert_eq!(desk.files(), 3);
}

#[test]
fn a_trace_that_is_also_an_input_is_not_lost() {
    let desk = Desk::new();
    let earlier = desk.record_raw();
    let [game, trace, link] = ["game", "trace", "link"].map(|name| desk.path(name));
    std::os::unix::fs::symlink(&trace, &link).unwrap();
    poolproof(&["record", "-o", &link, "--baseline", &trace, "--", &game]).shows(0, &["kept"]);
    assert_eq!(fs::read(desk.path("trace.1")).unwrap(), earlier);
    assert!(Path::new(&link).is_symlink() && desk.trace().header.has_symbols);
}

#[test]
fn a_cut_trace_says_so_and_gives_the_events_before_the_cut() {
    let desk = Desk::new();
    let mut raw = desk.record_raw();
    // The recorder's last event ends in a thread's number, and zeros follow.
    raw.truncate(raw.iter().rposition(|&byte| byte != 0).unwrap() + 2);
    desk.record(&[], "");
    for whole in [[&raw[..], &[0; 4]].concat(), desk.bytes()] {
        let events: Vec<_> = Trace::from_bytes(whole.clone()).unwrap().events().collect();
        let mut kept = 0;
        for length in 64..whole.len() {
            let cut = Trace::from_bytes(whole[..length].to_vec()).unwrap();
            assert!(cut.damage.is_some(), "cut at {length}");
            let read: Vec<_> = cut.events().collect();
            assert!(events.starts_with(&read) && read.len() >= kept, "cut at {length}");
            kept = read.len();
        }
        assert_eq!(kept, events.len());
    }
}

#[test]
fn a_corrupted_trace_never_panics_and_its_damage_is_reported() {
    let desk = Desk::new();
    desk.record(&[], "crash");
    let whole = desk.bytes();
    let mut random = fastrand::Rng::with_seed(support::seed());
    let mut noticed = 0;
    for _ in 0..3000 {
        let mut bytes = whole.clone();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..bytes.len() - 8);
            match random.u8(..3) {
                0 => bytes[at] ^= 1 << random.u8(..8),
                1 => bytes[at..at + 8].fill(if random.bool() { 0 } else { 0xff }),
                _ => bytes[at..at + 8].copy_from_slice(&whole[random.usize(..=at)..][..8]),
            }
        }
        let Ok(trace) = Trace::from_bytes(bytes) else { continue };
        let report = blame(&trace, None);
        if trace.damage.is_some() {
            assert!(report.refusal.is_some() || !report.caveats.is_empty());
            noticed += 1;
        }
    }
    assert!(noticed > 300, "{noticed}");
}
