//! The game as MSVC and MinGW build it, under Wine.

use crate::msvc::{Build, Machine};
use crate::score::assert_within_one_of_linux;
use crate::support::command::poolproof;
use crate::support::game::{ENGINE_SOURCES, Game, folder_with_recorder};
use crate::support::holders::{
    KEEP_LITTLE, assert_names_each_use, assert_names_every_leak, assert_sees_into_a_deque,
};
use crate::tools::run;
use crate::wine;
use std::process::Command;

fn assert_scores(name: &str, build: Build) {
    let game = build.make(name);
    assert_within_one_of_linux(name, |bug| game.play(bug));
}

#[test]
#[ignore = "needs .ci/cross-tools"]
fn a_static_engine() {
    assert_scores("msvc-static", Build::STATIC);
}

#[test]
#[ignore = "needs .ci/cross-tools"]
fn an_engine_in_a_dll() {
    assert_scores("msvc-dll", Build { is_dll: true, ..Build::STATIC });
}

#[test]
#[ignore = "needs .ci/cross-tools"]
fn an_engine_in_a_32_bit_dll() {
    assert_scores("msvc-dll-32", Build { is_dll: true, machine: Machine::X86, ..Build::STATIC });
}

#[test]
#[ignore = "needs .ci/cross-tools"]
fn the_scan_sees_the_memory_of_the_game_from_a_32_bit_dll() {
    let main = "tests/platforms/msvc/holders.cpp";
    let game = Build { main, is_dll: true, machine: Machine::X86, flags: &["-Itests"] }
        .make("msvc-holders");
    assert_names_every_leak(&game.play("every-leak"));
    assert_names_each_use(|bug| game.play_with(bug, KEEP_LITTLE));
}

#[test]
#[ignore = "needs .ci/cross-tools"]
fn mingw() {
    let folder = folder_with_recorder("mingw", "3.17");
    let (recorder, program) = (folder.join("poolproof"), folder.join("game.exe"));
    let flags =
        "-std=c++11 -Wall -Werror -g -static -DSTANDIN_3_17 -DPOOLPROOF_HOOKS -Itests/standin";
    run(Command::new("x86_64-w64-mingw32-g++-posix")
        .args(flags.split(' '))
        .arg(format!("-I{}", recorder.display()))
        .args(ENGINE_SOURCES)
        .arg("tests/game/main.cpp")
        .arg(recorder.join("poolproof_recorder.cpp"))
        .arg("-o")
        .arg(&program));
    let game = Game { name: "mingw".to_owned(), program, runner: wine::runner() };
    assert_within_one_of_linux("mingw", |bug| game.play(bug));
}

#[test]
#[ignore = "needs .ci/cross-tools"]
fn a_game_starts_the_recorder_that_is_in_its_dll() {
    let main = "tests/engines/start/app.cpp";
    let game = Build { main, is_dll: true, ..Build::STATIC }.make("msvc-start");
    let folder = game.program.with_file_name("游戏");
    std::fs::create_dir(&folder).unwrap();
    run(Command::new("env").args(&game.runner).arg(&game.program).arg(".").current_dir(&folder));
    let trace = folder.join("poolproof.trace");
    poolproof(&["blame", trace.to_str().unwrap()]).shows(0, &["10001 objects"]);
}

#[test]
#[ignore = "needs .ci/cross-tools"]
fn the_scan_knows_the_deque_of_llvms_library() {
    let build = Build { main: "tests/holders/deque.cpp", ..Build::STATIC };
    assert_sees_into_a_deque(&build.make("msvc-deque"));
}
