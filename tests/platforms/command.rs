//! The command itself on Windows.

use crate::msvc::{Build, Machine};
use crate::support::command::Run;
use crate::tools::run;
use crate::wine;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const TARGET: &str = "x86_64-pc-windows-msvc";

/// `folder` gets poolproof.exe, and the one library of Windows that Wine 8 lacks.
fn build_in(folder: &Path) -> PathBuf {
    let machine = Machine::X64;
    let part = |name: &str, flags: &[&str]| {
        let source = Path::new("tests/platforms/msvc").join(name).with_extension("cpp");
        machine.compile(&source, folder.join(name).with_extension("obj"), flags)
    };
    machine.link(&folder.join("bcryptprimitives.dll"), &[part("random", &[])]);
    let runtime = part("runtime", &[]);
    let same =
        ["kernel32", "ntdll", "userenv", "ws2_32", "dbghelp", "advapi32", "credui", "secur32"];
    let renamed = [("ucrtbase", "msvcrt"), ("ucrtbase", "legacy_stdio_definitions")];
    let libraries = same.map(|name| (name, name)).into_iter().chain(renamed);
    for (wines, wanted) in libraries {
        let library = machine.system_libraries().join(format!("lib{wines}.a"));
        fs::copy(library, folder.join(wanted).with_extension("lib")).unwrap();
    }
    let sysroot = std::env::var("POOLPROOF_WINDOWS_SYSROOT").expect(".ci/cross-tools prints it");
    let flags = [
        format!("--sysroot={sysroot}"),
        "-Clinker=lld-link".to_owned(),
        "-Copt-level=0".to_owned(),
        format!("-Clink-arg={}", runtime.display()),
        format!("-Clink-arg=/libpath:{}", folder.display()),
    ];
    let built = Path::new(env!("CARGO_TARGET_TMPDIR")).join("windows");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--locked", "--bin", "poolproof", "--target", TARGET, "--target-dir"]);
    run(cargo.arg(&built).env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f")));
    let program = folder.join("poolproof.exe");
    fs::copy(built.join(TARGET).join("debug/poolproof.exe"), &program).unwrap();
    program
}

#[test]
#[ignore = "needs .ci/cross-tools, and builds the command again"]
fn the_command_checks_records_and_blames_on_windows_at_length() {
    let game = Build { is_dll: true, ..Build::STATIC }.make("windows-command");
    let folder = game.program.parent().unwrap();
    let program = build_in(folder);
    let poolproof = |words: &[&str]| {
        let mut command = Command::new("env");
        command.args(wine::runner()).arg(&program).args(words).current_dir(folder);
        Run::from(command.output().unwrap())
    };

    fs::copy("examples/turret.pool", folder.join("turret.pool")).unwrap();
    poolproof(&["check", "turret.pool"]).shows(1, &["error[object.dead]", "= help: add"]);
    poolproof(&["record", "-o", "游戏.trace", "--", "game.exe"]).shows(0, &["ok: "]);
    let guilty = ["hud.h:58", "heart->release();"];
    poolproof(&["record", "-o", "游戏.trace", "--", "game.exe", "release-created"])
        .shows(1, &guilty);
    poolproof(&["blame", "游戏.trace"]).shows(1, &guilty);
    poolproof(&["blame", "游戏.trace.1"]).shows(0, &["ok: "]);
}
