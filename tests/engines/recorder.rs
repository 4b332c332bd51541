//! The recorder that `poolproof recorder` writes out, built into the small games of tests/recorder.
#![cfg(target_os = "linux")]

use crate::support::command::poolproof;
use crate::support::cpp::compile;
use poolproof_trace::{Ending, Event, Kind, Level, Stacks, Trace, blame, find_symbols};
use std::collections::BTreeSet;
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

const SIGABRT: i32 = 6;
const SIGKILL: i32 = 9;
const SIGSEGV: i32 = 11;

static FOLDER: LazyLock<String> = LazyLock::new(|| {
    let folder = format!("{}/recorder-written", env!("CARGO_TARGET_TMPDIR"));
    poolproof(&["recorder", &folder, "--force"]).shows(0, &["link.flags"]);
    folder
});
// C++11 has only the unsized `operator delete`, so one build asks for the sized one.
static WRAP: LazyLock<PathBuf> = LazyLock::new(|| build("wrap", &[&link_flags()]));
static HOOKS: LazyLock<PathBuf> =
    LazyLock::new(|| build("hooks", &["-DPOOLPROOF_HOOKS", "-fsized-deallocation"]));

fn link_flags() -> String {
    format!("@{}/link.flags", *FOLDER)
}

fn build(name: &str, more: &[&str]) -> PathBuf {
    let include = format!("-I{}", *FOLDER);
    let recorder = format!("{}/poolproof_recorder.cpp", *FOLDER);
    let mut flags = vec!["-g1", "-fno-omit-frame-pointer", "-pthread", "-Itests/recorder"];
    flags.extend([&include, &recorder, "tests/recorder/ref.cpp", "tests/recorder/pool.cpp"]);
    flags.extend(more);
    compile("tests/recorder/cases.cpp", &format!("recorded-{name}"), 0, &flags)
}

fn both_ways() -> [&'static Path; 2] {
    [&WRAP, &HOOKS]
}

struct Played {
    output: Output,
    trace: Trace,
    events: Vec<Event>,
}

fn play(game: &Path, case: &str, settings: &[(&str, &str)]) -> Played {
    record(Command::new(game).arg(case).envs(settings.iter().copied()))
}

fn record(command: &mut Command) -> Played {
    println!("{command:?}");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("trace");
    let output = command.env("POOLPROOF_TRACE", &path).output().unwrap();
    let trace = Trace::from_bytes(fs::read(path).unwrap()).unwrap();
    assert!(trace.damage.is_none(), "{:?}", trace.damage);
    Played { output, events: trace.events().collect(), trace }
}

impl Played {
    fn with_symbols(mut self) -> Self {
        find_symbols(&mut self.trace, &[]);
        self
    }

    fn kinds(&self) -> Vec<Kind> {
        self.events.iter().map(|event| event.kind).collect()
    }

    fn all(&self, kind: Kind) -> Vec<Event> {
        self.events.iter().copied().filter(|event| event.kind == kind).collect()
    }

    /// Innermost first, without parameters.
    fn functions(&self, event: Event) -> Vec<&str> {
        let frames = self.trace.frames(event.stack).iter();
        frames.map(|&frame| self.trace.frame(frame).function.split('(').next().unwrap()).collect()
    }

    fn said(&self) -> String {
        String::from_utf8_lossy(&self.output.stderr).into_owned()
    }

    #[track_caller]
    fn ended_well(&self) {
        assert!(self.output.status.success() && self.said().is_empty(), "{:?}", self.output);
        assert_eq!(self.trace.header.ending, Ending::Exit);
    }
}

fn assert_pools_are_recorded(played: Played) {
    use Kind::{Autorelease, Destroyed, DrainBegan, DrainEnded, Made, Named, Release};
    let played = played.with_symbols();
    played.ended_well();
    let drain = [DrainBegan, Release, Destroyed, DrainEnded];
    let nested = [&[Kind::PoolPushed, Made, Autorelease][..], &drain, &[Kind::PoolClosed]].concat();
    assert_eq!(played.kinds(), [&nested[..], &[Made, Made, Autorelease, Named], &drain].concat());
    let closes: Vec<u32> = played.all(DrainBegan).iter().map(|event| event.count).collect();
    assert_eq!(closes, [1, 0]);

    let autorelease = played.all(Autorelease)[0];
    assert_eq!(played.functions(autorelease)[..2], ["pools", "main"]);
    assert_eq!((played.trace.class(autorelease.class), autorelease.count), (Some("Ship"), 1));
    assert_eq!(played.trace.class(played.all(Named)[0].class), Some("Radar"));
    let death = played.functions(played.all(Destroyed)[1]);
    assert!(death.contains(&"pools"), "{death:?}");
    assert!(!death.iter().any(|name| name.contains("wrap") || name.contains("poolproof")));
}

#[test]
fn both_ways_in_and_both_kinds_of_stack_give_the_same_events() {
    for game in both_ways() {
        for (setting, stacks) in [("frames", Stacks::FramePointers), ("unwind", Stacks::Unwinder)] {
            let played = play(game, "pools", &[("POOLPROOF_STACKS", setting)]);
            assert_eq!(played.trace.header.stacks, stacks);
            assert_pools_are_recorded(played);
        }
    }
}

#[test]
fn deaths_are_seen_after_main_and_where_no_destructor_can_be_wrapped() {
    for game in both_ways() {
        for case in ["afterMain", "bare"] {
            let played = play(game, case, &[]);
            played.ended_well();
            let kinds = played.kinds().into_iter().filter(|&kind| kind != Kind::Named);
            assert_eq!(kinds.collect::<Vec<_>>(), [Kind::Made, Kind::Release, Kind::Destroyed]);
        }
    }
}

#[test]
fn idle_it_changes_nothing() {
    for game in both_ways() {
        let idle = Command::new(game).arg("surroundings").output().unwrap();
        assert_eq!(idle.stdout, b"handler 0, signal stack 0, reused 1\n");
        assert!(idle.stderr.is_empty());
        let recording = play(game, "surroundings", &[]).output;
        assert_eq!(recording.stdout, b"handler 1, signal stack 1, reused 0\n");
    }
}

#[test]
fn sigkill_loses_no_event() {
    let played = play(&WRAP, "killed", &[]);
    assert_eq!(played.output.status.signal(), Some(SIGKILL));
    assert_eq!((played.events.len(), played.trace.header.ending), (40_001, Ending::Unknown));
}

#[test]
fn a_crash_is_recorded_with_its_place_and_still_ends_the_game() {
    let cases = [
        ("segfault", SIGSEGV, "segfault"),
        ("aborts", SIGABRT, "aborts"),
        ("callNull", SIGSEGV, "callNull"),
        ("overflow", SIGSEGV, "recurse"),
    ];
    for (case, signal, function) in cases {
        let played = play(&WRAP, case, &[]).with_symbols();
        assert_eq!(played.output.status.signal(), Some(signal));
        assert_eq!(played.kinds(), [Kind::Made, Kind::Retain, Kind::Release, Kind::Crash]);
        let header = &played.trace.header;
        assert_eq!((header.ending, header.signal), (Ending::Signal, signal.cast_unsigned()));
        let functions = played.functions(played.events[3]);
        assert!(functions.contains(&function), "{functions:?}");
    }
}

#[test]
fn an_earlier_signal_handler_still_runs() {
    let played = play(&WRAP, "segfault", &[("OWN_HANDLER", "1")]);
    assert_eq!(played.output.status.code(), Some(42));
    assert_eq!(played.all(Kind::Crash)[0].address, 16);
}

#[test]
fn the_size_limit_or_a_full_disk_ends_only_the_recording() {
    let limited = play(&WRAP, "many", &[("POOLPROOF_LIMIT_MB", "0.5")]);
    let full = play(&WRAP, "smallDisk", &[]);
    for (played, ending, room) in
        [(limited, Ending::SizeLimit, 524_288), (full, Ending::DiskFull, 400_000)]
    {
        assert!(played.output.status.success());
        assert_eq!(played.output.stdout, b"went on\n");
        assert_eq!(played.trace.header.ending, ending);
        assert_eq!(played.said().matches("the recording ends here").count(), 1);
        assert!((room - 8192..room).contains(&(played.events.len() * 24)));
    }
}

#[test]
fn only_a_trace_is_moved_aside() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    let run = |case| Command::new(&*WRAP).arg(case).env("POOLPROOF_TRACE", &path).output().unwrap();
    for text in ["a saved game", "PP"] {
        fs::write(&path, text).unwrap();
        let output = run("pools");
        assert!(output.status.success());
        assert!(String::from_utf8_lossy(&output.stderr).contains("is not a trace"));
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
    fs::remove_file(&path).unwrap();
    run("many");
    run("bare");
    assert_eq!(Trace::open(&path).unwrap().event_count(), 3);

    let in_use = fs::File::open(&path).unwrap();
    in_use.lock().unwrap();
    assert!(String::from_utf8_lossy(&run("many").stderr).contains("another process"));
    assert_eq!(Trace::open(&path).unwrap().event_count(), 3);
}

#[test]
fn children_leave_the_trace_alone() {
    let played = play(&WRAP, "children", &[]);
    assert_eq!(played.trace.header.ending, Ending::Exit);
    assert!(played.output.status.success() && played.said().contains("recorded beside it"));
    assert_eq!(played.output.stdout, b"went on\n");
    assert_eq!(played.kinds(), [Kind::Made, Kind::Retain, Kind::Release].repeat(2));
}

#[test]
fn each_thread_keeps_its_events_in_order() {
    let played = play(&WRAP, "threads", &[("POOLPROOF_KEEP_MB", "0.01")]);
    played.ended_well();
    let events = || played.events.iter().filter(|event| event.kind != Kind::Named);
    assert_eq!(events().map(|event| event.thread).collect::<BTreeSet<_>>(), [1, 2, 3, 4].into());
    for thread in 1..=4 {
        let own = events().filter(|event| event.thread == thread).map(|event| event.kind);
        assert!(own.eq([Kind::Made, Kind::Release, Kind::Destroyed].repeat(2000)));
    }
}

#[test]
fn a_library_loaded_later_has_its_frames() {
    let plugin = compile("tests/recorder/plugin.cpp", "plugin.so", 0, &["-shared", "-g1"]);
    let played = record(Command::new(&*WRAP).arg("plugin").arg(plugin)).with_symbols();
    let functions = played.functions(played.all(Kind::Retain)[1]);
    assert_eq!(functions[..4], ["touch", "touchNew", "callFromPlugin", "plugin"]);
}

#[test]
fn stacks_that_are_too_deep_or_broken_are_cut() {
    let deep = play(&WRAP, "deep", &[]);
    assert!(deep.trace.is_cut_short(deep.events[0].stack));
    let wild = play(&WRAP, "wildFrames", &[]).with_symbols();
    wild.ended_well();
    assert_eq!(wild.all(Kind::Retain).len(), 9);
    for retain in wild.all(Kind::Retain) {
        assert_eq!(wild.functions(retain)[..3], ["touch", "touchNew", "wildFrames"]);
    }
}

#[test]
fn a_fiber_has_its_frames() {
    for game in both_ways() {
        for settings in [&[][..], &[("POOLPROOF_STACKS", "unwind")]] {
            let played = play(game, "fiber", settings).with_symbols();
            played.ended_well();
            let functions = played.functions(played.all(Kind::Retain)[0]);
            assert_eq!(functions[..5], ["touch", "touchNew", "recurse", "recurse", "script"]);
            assert!(!functions.contains(&"main"), "{functions:?}");
        }
    }
}

#[test]
fn objects_that_went_with_their_arena_are_not_read() {
    for game in both_ways() {
        let played = play(game, "arenas", &[]);
        played.ended_well();
        let named: Vec<u64> = played.all(Kind::Named).iter().map(|event| event.address).collect();
        assert_eq!(named, [played.all(Kind::Made)[2].address]);
    }
}

/// Each case, how it uses its dead object as the format numbers that, and the object's class.
const USES: [(&str, u32, &str); 12] = [
    ("retainDead", 1, "Ship"),
    ("releaseDead", 2, "Radar"),
    ("autoreleaseDead", 3, "Ship"),
    ("deleteDead", 4, "Ship"),
    ("callDead", 0, "Ship"),
    ("callDeadForValue", 0, "Ship"),
    ("callAfterReuse", 0, "Ship"),
    ("callFirstBase", 0, "Radar"),
    ("callLastBase", 0, "Radar"),
    ("releaseVirtualBase", 2, "Shared"),
    ("releaseDeadLocal", 2, "Ship"),
    ("releaseDeadMember", 2, "Ship"),
];

#[track_caller]
fn assert_stopped_at_use(played: Played, case: &str, how: u32, class: &str) {
    let played = played.with_symbols();
    assert_eq!(played.trace.header.ending, Ending::DeadUse, "{:?}", played.output);
    let used = *played.events.last().unwrap();
    assert_eq!((used.kind, used.count), (Kind::DeadUsed, how));
    assert_eq!(used.address, played.all(Kind::Destroyed)[0].address);
    assert_eq!(played.trace.class(used.class), Some(class));
    assert_eq!(played.functions(used)[0], case);
}

#[test]
fn a_use_of_a_dead_object_stops_the_game_there() {
    for game in both_ways() {
        for (case, how, class) in USES {
            let played = play(game, case, &[]);
            assert_eq!(played.output.status.signal(), Some(SIGABRT));
            assert_eq!(played.said().lines().count(), 1);
            assert_stopped_at_use(played, case, how, class);
        }
    }
}

#[test]
fn a_copy_at_a_dead_objects_address_stops_nothing() {
    for game in both_ways() {
        for budget in ["0", "0.001", "64"] {
            let played = play(game, "copies", &[("POOLPROOF_KEEP_MB", budget)]);
            played.ended_well();
            assert_eq!(played.all(Kind::Retain).len(), 2000);
            assert!(played.all(Kind::DeadUsed).is_empty());
        }
    }
}

#[test]
fn dead_objects_are_kept_only_within_the_budget() {
    let addresses = |played: &Played| {
        played.all(Kind::Made).iter().map(|event| event.address).collect::<BTreeSet<_>>().len()
    };
    for game in both_ways() {
        let ample = play(game, "churn", &[]);
        assert_eq!((addresses(&ample), ample.trace.header.dead_let_go), (2000, 0));
        let tight = play(game, "churn", &[("POOLPROOF_KEEP_MB", "0.01")]);
        assert!(addresses(&tight) < 200 && tight.trace.header.dead_let_go > 1800);
    }
}

#[test]
#[ignore = "three more builds"]
fn large_objects_count_at_their_size_whatever_allocates_them() {
    let builds: [&[&str]; 3] = [
        &["-static-libstdc++"],
        &["-static-libstdc++", "-fsized-deallocation"],
        &["tests/recorder/allocator.cpp"],
    ];
    for flags in builds {
        let game = build("allocator", &[&[link_flags().as_str()], flags].concat());
        let played = play(&game, "largeObjects", &[("POOLPROOF_KEEP_MB", "1")]);
        played.ended_well();
        // A megabyte holds 15 of the 100.
        assert_eq!(played.trace.header.dead_let_go, 85, "{flags:?}");
        assert_stopped_at_use(play(&game, "callAfterReuse", &[]), "callAfterReuse", 0, "Ship");
    }
}

#[test]
fn the_link_flags_follow_the_engine() {
    let folder = tempfile::tempdir().unwrap();
    let dir = folder.path().to_str().unwrap();
    let flags = || fs::read_to_string(folder.path().join("link.flags")).unwrap();
    poolproof(&["recorder", dir, "--engine", "2.2.3"]).shows(0, &[]);
    assert!(flags().contains("8CCObject7release"));
    poolproof(&["recorder", dir, "--engine", "axmol"]).shows(2, &["link.flags", "--force"]);
    poolproof(&["recorder", dir, "--engine", "axmol", "--force"]).shows(0, &[]);
    assert!(flags().contains("2ax6Object7release") && flags().contains("2ax3Ref7release"));
}

#[test]
#[ignore = "one more build, with AddressSanitizer"]
fn address_sanitizer_keeps_the_memory_and_its_report_is_recorded() {
    let game = build("sanitized", &[&link_flags(), "-fsanitize=address"]);
    let settings = [("ASAN_OPTIONS", "detect_leaks=0:symbolize=0")];
    assert_pools_are_recorded(play(&game, "pools", &settings));
    play(&game, "copies", &settings).ended_well();
    let uses = [("readDead", 5, "Ship"), ("callLastBase", 5, "Radar"), ("retainDead", 1, "Ship")];
    for (case, how, class) in uses {
        let played = play(&game, case, &settings);
        assert!(played.said().contains("heap-use-after-free"));
        assert_stopped_at_use(played, case, how, class);
    }
}

#[test]
#[ignore = "one more build"]
fn it_needs_neither_rtti_nor_exceptions() {
    let flags = [&link_flags(), "-fno-rtti", "-fno-exceptions", "-fsized-deallocation"];
    let game = build("without-rtti", &flags);
    play(&game, "copies", &[("POOLPROOF_KEEP_MB", "0.001")]).ended_well();
    for case in ["callDead", "callFirstBase"] {
        let used = play(&game, case, &[]).all(Kind::DeadUsed);
        assert_eq!((used.len(), used[0].class.0), (1, 0));
    }
}

#[test]
#[ignore = "one more build"]
fn a_static_game_starts_threads_and_exits() {
    let game = build("static", &[&link_flags(), "-static"]);
    play(&game, "threads", &[]).ended_well();
}

#[test]
#[ignore = "six more builds"]
fn the_other_families_give_the_same_events_both_ways() {
    use Kind::{Autorelease, Destroyed, DrainBegan, DrainEnded, Made, Release};
    let life = [Made, Autorelease, DrainBegan, Release, Destroyed, DrainEnded];
    let ending = [Kind::PoolClosed, Made, Autorelease, Kind::Shutdown];
    let expected = [&life[..], &[Kind::PoolPushed], &life, &ending, &life[2..]].concat();
    for (flavour, family) in [("2_2", "2.2"), ("AXMOL", "axmol"), ("AXMOL_REF", "axmol")] {
        let flavour = format!("-DSTANDIN_{flavour}");
        for way_in in [&format!("@recorder/flags/{family}.flags"), "-DPOOLPROOF_HOOKS"] {
            let mut flags = vec![&flavour, way_in, "-DSTANDIN_CORE_ONLY", "-pthread"];
            flags.extend(["-Itests/standin", "-Irecorder", "recorder/poolproof_recorder.cpp"]);
            flags.extend(["tests/standin/ref.cpp", "tests/standin/pools.cpp"]);
            flags.push("tests/standin/node.cpp");
            let game = compile("tests/recorder/families.cpp", "recorded-family", 0, &flags);
            let played = record(&mut Command::new(game));
            played.ended_well();
            assert_eq!(played.kinds(), expected, "{flavour} {way_in}");
        }
    }
}

/// Builds the game `name` of tests/recorder at -O2 in `folder`.
fn build_with_cmake(folder: &Path, name: &str, definitions: &[&str]) -> PathBuf {
    let run = |command: &mut Command| {
        let output = command.output().expect("CMake is needed");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    };
    let recorder = folder.join("the recorder");
    poolproof(&[Path::new("recorder"), &recorder]).shows(0, &[]);
    let build = folder.join("build");
    run(Command::new("cmake")
        .args(["-S", "tests/recorder", "-DCMAKE_CXX_FLAGS=-O2", "-B"])
        .arg(&build)
        .args([format!("-DRECORDER={}", recorder.display()), format!("-DGAME={name}")])
        .args(definitions));
    run(Command::new("cmake").arg("--build").arg(&build));
    build.join("game")
}

#[test]
#[ignore = "needs CMake, and builds four times"]
fn two_lines_of_cmake_serve_static_and_shared_engines_despite_lto() {
    for shared in ["-DBUILD_SHARED_LIBS=OFF", "-DBUILD_SHARED_LIBS=ON"] {
        for options in ["-DOPTIONS=", "-DOPTIONS=HOOKS"] {
            let folder = tempfile::tempdir().unwrap();
            let game = build_with_cmake(folder.path(), "cases", &[shared, options]);
            assert_pools_are_recorded(play(&game, "pools", &[]));
            assert_stopped_at_use(play(&game, "releaseDead", &[]), "releaseDead", 2, "Radar");
        }
    }
}

#[test]
#[ignore = "needs CMake, and builds twice"]
fn two_lines_of_cmake_keep_equal_code_apart() {
    let source = fs::read_to_string("tests/recorder/optimized.cpp").unwrap();
    let folding = "-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=gold -Wl,--icf=all";
    let sections = "-DCMAKE_CXX_FLAGS=-O2 -ffunction-sections";
    for definitions in [&[][..], &[sections, folding]] {
        let folder = tempfile::tempdir().unwrap();
        let game = build_with_cmake(folder.path(), "optimized", definitions);
        for case in ["a", "b", "c", "first", "second"] {
            let is_guilty = |line: &str| line.ends_with(&format!("// guilty: {case}"));
            let guilty = source.lines().position(is_guilty).unwrap() as u32 + 1;
            let report = blame(&play(&game, case, &[]).with_symbols().trace, None);
            let cause = report.findings[0].cause.as_ref();
            assert_eq!(cause.map(|cause| cause.line), Some(guilty), "{report:#?}");
        }
        let report = blame(&play(&game, "clones", &[]).with_symbols().trace, None);
        let is_clean = report.findings.iter().all(|finding| finding.level == Level::Note);
        assert!(is_clean && report.refusal.is_none(), "{report:#?}");
    }
}
