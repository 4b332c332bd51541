//! The recorder and `blame` together, on the game of tests/game. `--nocapture` prints the scores.
//! Each build takes seconds, so all but one are left to .ci/run.
#![cfg(target_os = "linux")]

use crate::support::command::poolproof;
use crate::support::game::{
    Build, ENGINE_SOURCES, Game, Played, bugs, folder_with_recorder, in_repository, place,
};
use poolproof_trace::{ClassId, Event, Frame, StackId, Trace, Writer};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

/// Each bug's run, and the clean one under the empty name.
type Runs = BTreeMap<String, Played>;

static PLAIN: LazyLock<Runs> = LazyLock::new(|| play_all(&Build::PLAIN.make("wrap-O0")));

fn play_all(game: &Game) -> Runs {
    let names = bugs("guilty").into_keys().chain([String::new()]);
    names.map(|name| (name.clone(), game.play(&name))).collect()
}

#[track_caller]
fn assert_clean(played: &Played) {
    played.run.shows(0, &["the game exited with status 0"]);
    assert!(played.mistakes.is_empty(), "{:#?}", played.mistakes);
}

fn assert_score(title: &str, runs: &Runs) {
    let bugs = bugs("guilty");
    let (mut first, mut innocent) = (0, 0);
    for (name, guilty) in &bugs {
        let causes = runs[name].causes();
        innocent += causes.iter().filter(|cause| !guilty.contains(cause)).count();
        if runs[name].blames_first(guilty) {
            first += 1;
        } else {
            println!("{title}: {name} is at {guilty:?}, but {causes:?} was blamed");
        }
    }
    let total = bugs.len();
    println!(
        "{title}: the guilty line is first for {first} of {total}; {innocent} innocent findings"
    );
    assert_clean(&runs[""]);
    assert_eq!((first, innocent), (total, 0), "{title}");
    let row = format!("| [tests/game](../../tests/game/README.md) | | {first} of {total} |");
    assert!(fs::read_to_string("docs/evidence/blame.md").unwrap().contains(&row), "{row}");
}

fn assert_build_scores(name: &str, build: Build) {
    assert_score(name, &play_all(&build.make(name)));
}

#[test]
fn the_guilty_line_is_first_by_wrap() {
    assert_score("wrap-O0", &PLAIN);
}

#[test]
#[ignore = "builds the game again; .ci/run runs it"]
fn the_guilty_line_is_first_by_wrap_when_optimized() {
    assert_build_scores("wrap-O2", Build { opt_level: 2, ..Build::PLAIN });
}

#[test]
#[ignore = "builds the game again; .ci/run runs it"]
fn the_guilty_line_is_first_by_hooks() {
    assert_build_scores("hooks-O0", Build { hooks: true, ..Build::PLAIN });
}

#[test]
#[ignore = "builds the game again; .ci/run runs it"]
fn the_guilty_line_is_first_by_hooks_when_optimized() {
    assert_build_scores("hooks-O2", Build { hooks: true, opt_level: 2, ..Build::PLAIN });
}

#[test]
#[ignore = "builds the game again; .ci/run runs it"]
fn split_debug_information_is_read_from_its_files_or_their_package() {
    // GNU dwp cannot pack version 5.
    let more_flags = &["-gsplit-dwarf", "-gdwarf-4"];
    let game = Build { opt_level: 2, more_flags, ..Build::PLAIN }.make("split");
    assert_score("split", &play_all(&game));

    let folder = game.program.parent().unwrap();
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let parts: Vec<_> = files.filter(|file| file.extension() == Some("dwo".as_ref())).collect();
    let package = folder.join("game.dwp");
    assert!(Command::new("dwp").arg("-o").arg(&package).args(&parts).status().unwrap().success());
    parts.iter().for_each(|part| fs::remove_file(part).unwrap());
    assert_works(&game);

    fs::remove_file(package).unwrap();
    game.play("").run.shows(2, &["`.dwo` files are missing"]);
}

#[test]
#[ignore = "builds the game twice; .ci/run runs it"]
fn tail_calls_give_neither_a_false_alarm_nor_a_false_green() {
    let remedy = "-fno-optimize-sibling-calls";
    for (name, hooks) in [("wrap-tail-calls", false), ("hooks-tail-calls", true)] {
        let more_flags = &["-foptimize-sibling-calls"];
        let build = Build { hooks, opt_level: 2, more_flags, ..Build::PLAIN };
        let clean = assert_no_false_green(name, build, remedy).play("");
        clean.run.shows(2, &[remedy]);
        assert_eq!(clean.causes(), [""; 0]);
    }
}

#[test]
#[ignore = "builds the game again; .ci/run runs it"]
fn the_guilty_line_is_first_beside_address_sanitizer() {
    assert_build_scores("sanitizer", Build { more_flags: &["-fsanitize=address"], ..Build::PLAIN });
}

/// Each run gets the right answer, or else is refused or marked with `remedy`.
fn assert_no_false_green(name: &str, build: Build, remedy: &str) -> Game {
    // A healthy build does not mention it, so the mark means something.
    assert!(!PLAIN[""].run.out.contains(remedy));
    let game = build.make(name);
    let (mut right, mut refused, mut marked) = (0, 0, 0);
    for (bug, guilty) in bugs("guilty") {
        let played = game.play(&bug);
        let run = &played.run;
        if played.blames_first(&guilty) {
            right += 1;
        } else if run.status == 2 && run.err.contains(remedy) {
            refused += 1;
        } else {
            assert!(run.out.contains(remedy), "{bug} is missed without `{remedy}`: {run:#?}");
            marked += 1;
        }
    }
    println!("{name}: {right} right, {refused} refused and {marked} marked");
    game
}

#[test]
#[ignore = "builds the game again; .ci/run runs it"]
fn wrap_with_link_time_optimization_is_no_false_green() {
    let build = Build { opt_level: 2, more_flags: &["-flto"], ..Build::PLAIN };
    assert_no_false_green("wrap-lto", build, "-fno-lto");
}

#[test]
#[ignore = "builds the game again; .ci/run runs it"]
fn a_build_without_frame_pointers_is_no_false_green() {
    let build = Build { opt_level: 2, flags: &["-g", "-fomit-frame-pointer"], ..Build::PLAIN };
    let game = assert_no_false_green("no-frame-pointers", build, "-fno-omit-frame-pointer");
    // Nor may broken stacks make correct code look guilty.
    assert_eq!(game.play("").causes(), [""; 0]);
}

#[test]
#[ignore = "builds the game again; .ci/run runs it"]
fn a_build_without_symbols_is_no_false_green() {
    assert_no_false_green("stripped", Build { more_flags: &["-s"], ..Build::PLAIN }, "-g");
    assert_no_false_green("no-lines", Build { more_flags: &["-g0"], ..Build::PLAIN }, "-g");
}

#[track_caller]
fn assert_works(game: &Game) {
    assert_clean(&game.play(""));
    for bug in ["release-created", "action-not-retained", "new-never-released"] {
        let played = game.play(bug);
        assert!(
            played.blames_first(&bugs("guilty")[bug]),
            "{}, {bug}: {:#?}",
            game.name,
            played.run
        );
    }
}

#[test]
#[ignore = "builds the game three times; .ci/run runs it"]
fn the_other_families_are_recorded() {
    let old = Build { flavour: "-DSTANDIN_2_2", engine: "2.2", ..Build::PLAIN };
    assert_works(&old.make("2.2-wrap"));
    assert_works(&Build { hooks: true, ..old }.make("2.2-hooks"));
    assert_works(&Build { flavour: "-DSTANDIN_AXMOL", engine: "axmol", ..old }.make("axmol"));
}

#[test]
#[ignore = "builds the game again; .ci/run runs it"]
fn an_autorelease_in_a_destructor_is_a_mistake_only_where_the_engine_loses_it() {
    let (bug, guilty) = bugs("guilty in 3.2").pop_first().unwrap();
    let game = Build { flavour: "-DSTANDIN_3_2", engine: "3.2", ..Build::PLAIN }.make("3.2");
    assert_clean(&game.play(""));
    let played = game.play(&bug);
    assert!(played.blames_first(&guilty), "{:#?}", played.run);
    assert_eq!(played.mistakes[0]["rule"], "pool.lost");
    assert_clean(&Build::PLAIN.make("3.17").play(&bug));
}

#[test]
#[ignore = "needs CMake, and builds the game again; .ci/run runs it"]
fn two_lines_of_cmake_are_enough_even_for_a_release_build_with_link_time_optimization() {
    let folder = folder_with_recorder("cmake", "3.17");
    let root = env!("CARGO_MANIFEST_DIR");
    let sources = ENGINE_SOURCES.map(|source| format!("\"{root}/{source}\"")).join(" ");
    let project = format!(
        "cmake_minimum_required(VERSION 3.10)
         project(Game CXX)
         set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
         add_library(cocos2d STATIC {sources})
         target_include_directories(cocos2d PUBLIC \"{root}/tests/standin\")
         target_compile_definitions(cocos2d PUBLIC STANDIN_3_17)
         add_executable(game \"{root}/tests/game/main.cpp\")
         target_link_libraries(game cocos2d pthread)

         include(poolproof/poolproof.cmake)
         poolproof_record(game)\n"
    );
    fs::write(folder.join("CMakeLists.txt"), project).unwrap();
    for args in [&["-S.", "-Bbuild", "-DCMAKE_BUILD_TYPE=Release"][..], &["--build", "build"]] {
        let output = Command::new("cmake").args(args).current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    assert_works(&Game::native("cmake", folder.join("build/game")));
}

/// Scenarios have one thread, and nothing in them grows without a leak.
const BEYOND_SCENARIOS: [&str; 5] = [
    "count-race",
    "create-on-worker-thread",
    "history-never-trimmed",
    "listener-never-removed",
    "scenes-pile-up",
];

#[test]
fn a_saved_finding_breaks_the_same_rule_under_check() {
    let mut wrong = Vec::new();
    for (bug, played) in PLAIN.iter() {
        let saved = format!("{}.pool", played.trace);
        let run = poolproof(&["blame", &played.trace, "--save", &saved]);
        assert_eq!(run.status, played.run.status);
        if played.mistakes.is_empty() || BEYOND_SCENARIOS.contains(&bug.as_str()) {
            assert!(run.err.contains("was not written") && !Path::new(&saved).exists(), "{bug}");
            continue;
        }
        let checked = poolproof(&["check", &saved, "--format", "json"]);
        let checked = Played::new(saved.clone(), checked);
        let rule = &played.mistakes[0]["rule"];
        if !checked.mistakes.iter().any(|finding| finding["rule"] == *rule) {
            wrong.push(format!("{bug}: {}", run.err));
            continue;
        }
        let scenario = fs::read_to_string(&saved).unwrap();
        assert!(
            scenario.contains(&played.causes()[0]) && scenario.lines().count() <= 40,
            "{scenario}"
        );
        poolproof(&["compare", &saved]).shows(0, &[]);
        poolproof(&["timeline", &saved, "-o", "-"]).shows(0, &["<svg"]);
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

const EXAMPLE: &str = "examples/extra_release.trace";
const EXAMPLE_BUG: &str = "release-created";

/// The same events with nothing of this machine: no modules, no code addresses, objects numbered
/// in order, and only the files that are in the repository.
fn portable(trace: &Trace) -> Vec<u8> {
    let mut writer = Writer::new();
    writer.header.ending = trace.header.ending;
    let mut addresses = BTreeMap::from([(0, 0)]);
    let mut sources = BTreeSet::new();
    for event in trace.events() {
        let frame = |&id| {
            let Frame { function, file, line } = trace.frame(id).clone();
            match in_repository(&file) {
                outside if Path::new(outside).is_absolute() => {
                    Frame { function, ..Frame::default() }
                }
                inside => Frame { function, file: inside.to_owned(), line },
            }
        };
        let frames: Vec<Frame> = trace.frames(event.stack).iter().map(frame).collect();
        for Frame { file, .. } in &frames {
            if !file.is_empty() && sources.insert(file.clone()) {
                writer.source(file, &fs::read(file).unwrap());
            }
        }
        let stack = if frames.is_empty() { StackId(0) } else { writer.stack(&frames) };
        let class = trace.class(event.class).map_or(ClassId(0), |name| writer.class(name));
        let unused = 0x1000 * addresses.len() as u64;
        let address = *addresses.entry(event.address).or_insert(unused);
        writer.event(Event { stack, class, address, ..event });
    }
    writer.into_bytes()
}

#[test]
fn the_shipped_trace_matches_the_source() {
    let fresh = &PLAIN[EXAMPLE_BUG];
    if std::env::var_os("POOLPROOF_REMAKE_EXAMPLE").is_some() {
        fs::write(EXAMPLE, portable(&Trace::open(&fresh.trace).unwrap())).unwrap();
    }
    let shipped =
        Played::new(EXAMPLE.to_owned(), poolproof(&["blame", EXAMPLE, "--format", "json"]));
    let lines = |played: &Played| {
        let lists = ["candidates", "related", "account"].map(|key| &played.mistakes[0][key]);
        let items = lists.into_iter().flat_map(|list| list.as_array().unwrap());
        let mut lines = played.causes();
        lines.extend(items.map(|item| place(&item["file"], &item["line"])));
        lines
    };
    let remedy = "make it again with POOLPROOF_REMAKE_EXAMPLE=1 cargo test --test engines shipped";
    assert_eq!(lines(&shipped), lines(fresh), "{remedy}");
    assert!(!poolproof(&["blame", EXAMPLE]).out.contains("= source:"), "{remedy}");
    assert!(shipped.blames_first(&bugs("guilty")[EXAMPLE_BUG]));

    let trace = Trace::open(EXAMPLE).unwrap();
    for id in trace.events().flat_map(|event| trace.frames(event.stack)) {
        let file = Path::new(&trace.frame(*id).file);
        assert!(
            file == Path::new("") || file.is_relative() && file.is_file(),
            "{file:?}: {remedy}"
        );
    }
}
