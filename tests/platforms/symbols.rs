//! Finding the symbols of the build that ran, in PDBs and in ELF's separate files.

use crate::msvc::{self, Machine};
use crate::support::command::poolproof;
use crate::support::game::{Build, Game, Played, bugs, place};
use crate::tools::run;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

static ELF: LazyLock<Game> =
    LazyLock::new(|| Build { more_flags: &["-Wl,--build-id"], ..Build::PLAIN }.make("symbols-elf"));
static HOLDERS: LazyLock<Game> = LazyLock::new(|| {
    let flags = &["-DSIGKILL=SIGTERM"];
    msvc::Build { main: "tests/holders/main.cpp", flags, ..msvc::Build::STATIC }.make("symbols-pdb")
});

/// A folder with a trace that has no symbols yet.
struct Desk(PathBuf);

impl Desk {
    fn new(game: &Game, name: &str) -> Desk {
        Desk(game.program.with_file_name(name))
    }

    /// The path of a file whose folder exists.
    fn at(&self, path: &str) -> PathBuf {
        let path = self.0.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    /// Runs `program` as on a device, and then removes it.
    fn record(&self, game: &Game, program: &Path, bug: &str) {
        let mut command = Command::new("env");
        command.args(&game.runner).arg(program).args(Some(bug).filter(|bug| !bug.is_empty()));
        command.env("POOLPROOF_TRACE", self.at("trace")).output().unwrap();
        fs::remove_file(program).unwrap();
    }

    fn blame(&self, symbols: &str) -> Played {
        let [trace, symbols] =
            ["trace", symbols].map(|it| self.at(it).to_str().unwrap().to_owned());
        let run = poolproof(&["blame", &trace, "--format", "json", "--symbols", &symbols]);
        Played::new(trace, run)
    }

    #[track_caller]
    fn assert_has_lines(&self, symbols: &str) {
        let played = self.blame(symbols);
        assert!(played.blames_first(&first_bug().1), "{:#?}", played.run);
        assert!(!played.run.out.contains("--symbols"), "{:#?}", played.run);
    }
}

fn first_bug() -> (String, Vec<String>) {
    bugs("guilty").pop_first().unwrap()
}

/// Were this process to write a program, another test's child could inherit it open, and so busy.
fn copy(from: &Path, to: PathBuf) -> PathBuf {
    run(Command::new("cp").arg(from).arg(&to));
    to
}

fn objcopy(flags: &[&str], from: &Path, to: PathBuf) -> PathBuf {
    run(Command::new("objcopy").args(flags).arg(from).arg(&to));
    to
}

/// Copies a file as if it were of another build than that with `id`.
fn copy_as_stale(from: &Path, id: &[u8], to: PathBuf) {
    let mut bytes = fs::read(from).unwrap();
    let at = bytes.windows(id.len()).position(|it| it == id).unwrap();
    bytes[at] ^= 1;
    fs::write(to, bytes).unwrap();
}

fn build_id(desk: &Desk) -> Vec<u8> {
    let note = objcopy(&["-Obinary", "-j.note.gnu.build-id"], &ELF.program, desk.at("note"));
    fs::read(note).unwrap().split_off(16)
}

#[test]
#[ignore = "needs .ci/cross-tools"]
fn gradles_folder_gives_the_unstripped_library_of_the_build_that_ran() {
    let desk = Desk::new(&ELF, "gradle");
    let library = |folder: &str| desk.at(&format!("app/build/intermediates/{folder}/libMyGame.so"));
    let stripped =
        objcopy(&["-S"], &ELF.program, library("stripped_native_libs/out/lib/arm64-v8a"));
    let installed = copy(&stripped, desk.at("data/app/base.apk!/lib/arm64-v8a/libMyGame.so"));
    desk.record(&ELF, &installed, &first_bug().0);
    desk.blame("app").run.shows(1, &["has no debug information", "Gradle", "NDK_DEBUG=1"]);

    for other in ["cxx/Debug/1a2b/obj/arm64-v8a", "cxx/Debug/3c4d/obj/x86"] {
        copy_as_stale(&ELF.program, &build_id(&desk), library(other));
    }
    desk.blame("app").run.shows(1, &["is not the build that was recorded"]);
    copy(&ELF.program, library("cxx/Debug/3c4d/obj/arm64-v8a"));
    desk.assert_has_lines("app");
}

#[test]
#[ignore = "needs .ci/cross-tools"]
fn separate_debug_information_is_found_by_name_or_by_build_id() {
    let desk = Desk::new(&ELF, "separate");
    desk.record(&ELF, &copy(&ELF.program, desk.at("libMyGame.so")), &first_bug().0);
    let id: String = build_id(&desk).iter().map(|byte| format!("{byte:02x}")).collect();
    let by_id = format!(".build-id/{}/{}.debug", &id[..2], &id[2..]);
    for (number, name) in ["x86/libMyGame.so.dbg", "libMyGame.so.sym", &by_id].iter().enumerate() {
        objcopy(&["--only-keep-debug"], &ELF.program, desk.at(&format!("{number}/{name}")));
        desk.assert_has_lines(&number.to_string());
    }
}

#[test]
#[ignore = "needs .ci/cross-tools"]
fn without_a_build_id_a_debug_link_is_checked_by_its_sum() {
    let desk = Desk::new(&ELF, "link");
    let whole = objcopy(&["-R.note.gnu.build-id"], &ELF.program, desk.at("whole"));
    let debug = objcopy(&["--only-keep-debug"], &whole, desk.at("kept/.debug/lines"));
    let link = format!("--add-gnu-debuglink={}", debug.display());
    let stripped = objcopy(&["-S", &link], &whole, desk.at("kept/game"));
    desk.record(&ELF, &copy(&stripped, desk.at("game")), &first_bug().0);
    desk.assert_has_lines("kept/game");

    fs::write(&debug, [fs::read(&debug).unwrap(), vec![0]].concat()).unwrap();
    desk.blame("kept/game").run.shows(1, &["lines is not the build that was recorded"]);
}

#[test]
#[ignore = "needs .ci/cross-tools"]
fn without_a_build_id_a_choice_between_two_programs_is_not_silent() {
    let desk = Desk::new(&ELF, "rivals");
    let one = objcopy(&["-R.note.gnu.build-id"], &ELF.program, desk.at("build/debug/game"));
    copy(&one, desk.at("build/release/game"));
    desk.record(&ELF, &copy(&one, desk.at("game")), &first_bug().0);
    desk.assert_has_lines("build/debug");
    desk.blame("build").run.shows(1, &["cannot be checked against the trace"]);
}

#[test]
#[ignore = "needs .ci/cross-tools"]
fn a_pdb_names_the_members_and_statics_that_hold_a_leak() {
    let played = HOLDERS.play("every-leak");
    let steps = played.mistakes.iter().flat_map(|it| it["path"].as_array().unwrap());
    let holders: Vec<&str> = steps.map(|step| step["holder"].as_str().unwrap()).collect();
    let of_a_base = "Tower::children_";
    let statics = ["static Shop::getInstance()::instance", "static cocos2d::sharedDirector"];
    for holder in [of_a_base, "Shop::receipts_"].iter().chain(&statics) {
        assert!(holders.contains(holder), "{holder} is not among {holders:?}");
    }
}

#[test]
#[ignore = "needs .ci/cross-tools"]
fn a_pdb_alone_is_enough_if_it_is_whole_and_of_the_build_that_ran() {
    let desk = Desk::new(&HOLDERS, "visual-studio");
    desk.record(&HOLDERS, &copy(&HOLDERS.program, desk.at("Game.exe")), "late-use");
    let pdb = HOLDERS.program.with_extension("pdb");
    let program = fs::read(&HOLDERS.program).unwrap();
    let guid = &program[program.windows(4).rposition(|it| it == b"RSDS").unwrap() + 4..][..16];
    copy_as_stale(&pdb, guid, desk.at("proj.win32/Debug.win32/GAME.pdb"));
    desk.blame("proj.win32").run.shows(1, &["GAME.pdb is not the build that was recorded"]);

    let kept = copy(&pdb, desk.at("proj.win32/x64/Release/renamed.pdb"));
    desk.blame("proj.win32").run.shows(1, &["Street::boss_ keeps the pointer"]);

    let bytes = fs::read(pdb).unwrap();
    let kept = kept.with_file_name("game.pdb");
    for length in [0, 40, 5000, bytes.len() / 2] {
        fs::write(&kept, &bytes[..length]).unwrap();
        desk.blame("proj.win32/x64/Release/game.pdb").run.shows(1, &["game.pdb cannot be read"]);
    }
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..10 {
        let mut damaged = bytes.clone();
        (0..200).for_each(|_| damaged[random.usize(..bytes.len())] = 0xff);
        fs::write(&kept, damaged).unwrap();
        let run = desk.blame("proj.win32/x64/Release/game.pdb").run;
        assert!(run.status == 1 && !run.err.contains("panicked"), "{run:#?}");
    }
}

#[test]
#[ignore = "needs .ci/cross-tools"]
fn tail_calls_under_msvc_give_neither_a_false_alarm_nor_a_false_green() {
    let release = msvc::Build { flags: &["-O2"], ..msvc::Build::STATIC };
    let in_a_dll = msvc::Build { is_dll: true, machine: Machine::X86, ..release };
    for (name, build) in [("msvc-O2", release), ("msvc-O2-dll-32", in_a_dll)] {
        let game = build.make(name);
        assert_hides_tail_calls(&game.play(""), "/Od");
        let mut right = 0;
        for (bug, guilty) in bugs("guilty") {
            let played = game.play(&bug);
            right += usize::from(played.blames_first(&guilty));
            let is_marked = [&played.run.out, &played.run.err].iter().any(|it| it.contains("/Od"));
            let suspects =
                played.mistakes.iter().flat_map(|it| it["candidates"].as_array().unwrap());
            let is_suspected =
                suspects.map(|it| place(&it["file"], &it["line"])).any(|it| guilty.contains(&it));
            assert!(
                played.blames_first(&guilty) || is_suspected || is_marked,
                "{bug}: {:#?}",
                played.run
            );
        }
        println!("{name}: {right} right, and the others suspected, refused or marked");

        let desk = Desk::new(&game, "only-the-pdb");
        if !build.is_dll {
            desk.record(&game, &copy(&game.program, desk.at("game.exe")), "");
            copy(&game.program.with_extension("pdb"), desk.at("kept/game.pdb"));
            assert_hides_tail_calls(&desk.blame("kept"), "give `--symbols` that program too");
        }
    }
}

#[test]
#[ignore = "needs .ci/cross-tools"]
fn tail_calls_give_no_false_alarm_from_debug_information_alone() {
    let more_flags = &["-foptimize-sibling-calls", "-Wl,--build-id"];
    let game = Build { hooks: true, opt_level: 2, more_flags, ..Build::PLAIN }.make("symbols-O2");
    let desk = Desk::new(&game, "no-code");
    desk.record(&game, &copy(&game.program, desk.at("game")), "");
    objcopy(&["--only-keep-debug"], &game.program, desk.at("kept/game.debug"));
    assert_hides_tail_calls(&desk.blame("kept"), "give `--symbols` that program too");
    objcopy(&["-S"], &game.program, desk.at("kept/game"));
    let with_code = desk.blame("kept");
    assert_hides_tail_calls(&with_code, "-fno-optimize-sibling-calls");
    assert!(!with_code.run.err.contains("--symbols"), "{:#?}", with_code.run);
}

#[track_caller]
fn assert_hides_tail_calls(clean: &Played, cure: &str) {
    assert_eq!(clean.causes(), [""; 0], "{:#?}", clean.mistakes);
    clean.run.shows(2, &["tail calls hide who asked", cure]);
}
