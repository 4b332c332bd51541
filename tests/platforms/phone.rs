//! The game as an Android app would have it, but on glibc and under qemu: a stripped library that
//! starts its own recording, with its symbols deep in a build folder.

use crate::score::assert_within_one_of_linux;
use crate::support::command::poolproof;
use crate::support::game::{ENGINE_SOURCES, Played, bugs, folder_with_recorder};
use crate::support::holders::{assert_names_each_use, assert_names_every_leak};
use crate::tools::run;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

struct Machine {
    abi: &'static str,
    target: &'static str,
    flags: &'static [&'static str],
    qemu: &'static [&'static str],
}

const ARM64: Machine = Machine {
    abi: "arm64-v8a",
    target: "aarch64-linux-gnu",
    flags: &["-mbranch-protection=pac-ret"],
    qemu: &["qemu-aarch64", "-cpu", "max,pauth-impdef=on"],
};

const ARM: Machine = Machine {
    abi: "armeabi-v7a",
    target: "arm-linux-gnueabihf",
    flags: &["-mthumb", "-funwind-tables"],
    qemu: &["qemu-arm"],
};

static GAME: LazyLock<App> = LazyLock::new(|| App::make(ARM64, "game"));

struct App {
    machine: Machine,
    folder: PathBuf,
    keep_mb: &'static str,
}

impl App {
    /// `game` is a folder of tests/.
    fn make(machine: Machine, game: &str) -> App {
        let folder = folder_with_recorder(&format!("{game}-{}", machine.abi), "3.17");
        let (build, recorder) =
            (folder.join("app/build/intermediates/cxx/Debug/1a2b/obj"), folder.join("poolproof"));
        let library = build.join(machine.abi).join("libMyGame.so");
        fs::create_dir_all(library.parent().unwrap()).unwrap();
        let clang = || {
            let mut clang = Command::new("clang++");
            clang.arg(format!("--target={}", machine.target)).args(machine.flags);
            clang.args(["-std=c++11", "-Wall", "-Werror", "-fuse-ld=lld"]);
            clang
        };
        run(clang()
            .arg("tests/platforms/phone/activity.cpp")
            .arg("-o")
            .arg(folder.join("activity")));
        run(clang()
            .args("-g -fno-omit-frame-pointer -fPIC -shared -DSTANDIN_3_17".split(' '))
            .args(["-Itests/standin", &format!("-Itests/{game}")])
            .arg(format!("-I{}", recorder.display()))
            .arg(format!("@{}/link.flags", recorder.display()))
            .args(["-Wl,--wrap=_ZN7cocos2d8Director8mainLoopEv", "tests/platforms/phone/app.cpp"])
            .args(ENGINE_SOURCES)
            .arg(recorder.join("poolproof_recorder.cpp"))
            .arg("-o")
            .arg(&library));
        run(Command::new("llvm-strip").arg(&library).arg("-o").arg(folder.join("libMyGame.so")));
        App { machine, folder, keep_mb: "64" }
    }

    /// Opens the app, whose writable folder has the name `files`. Gives the trace and what it printed.
    fn open(&self, files: &str, ending: &str, bug: &str) -> (PathBuf, String) {
        let files = self.folder.join("files").join(files);
        fs::create_dir_all(&files).unwrap();
        let mut qemu = Command::new(self.machine.qemu[0]);
        qemu.args(&self.machine.qemu[1..])
            .arg("-L")
            .arg(Path::new("/usr").join(self.machine.target));
        qemu.args(["./activity", "./libMyGame.so"])
            .arg(&files)
            .args(Some(bug).filter(|bug| !bug.is_empty()));
        // Debian's own libraries for that machine may be installed too, and are of another version.
        qemu.env("QEMU_SET_ENV", format!("LD_LIBRARY_PATH=/usr/{}/lib", self.machine.target));
        qemu.env("POOLPROOF_KEEP_MB", self.keep_mb);
        let output = qemu.current_dir(&self.folder).env("APP", ending).output().unwrap();
        (files.join("poolproof.trace"), String::from_utf8(output.stderr).unwrap())
    }

    fn blame(&self, trace: &Path) -> Played {
        let (trace, build) = (trace.to_str().unwrap(), self.folder.join("app/build"));
        let run =
            poolproof(&["blame", trace, "--symbols", build.to_str().unwrap(), "--format", "json"]);
        Played::new(trace.to_owned(), run)
    }

    fn play(&self, ending: &str, bug: &str) -> Played {
        self.blame(&self.open(&format!("{ending}-{bug}"), ending, bug).0)
    }
}

#[test]
#[ignore = "needs .ci/cross-tools"]
fn arm64_with_tagged_and_signed_pointers() {
    assert_within_one_of_linux("arm64", |bug| GAME.play("exit", bug));
}

#[test]
#[ignore = "needs .ci/cross-tools"]
fn arm_with_32_bits() {
    let app = App::make(ARM, "game");
    assert_within_one_of_linux("arm", |bug| app.play("exit", bug));
}

#[test]
#[ignore = "needs .ci/cross-tools"]
fn leaks_are_judged_although_the_app_is_killed() {
    let clean = GAME.play("killed", "");
    clean.run.shows(0, &["the app is still running, or was killed"]);
    assert_eq!(clean.causes(), [""; 0]);

    let leaks = [
        "destructor-forgets",
        "early-return",
        "history-never-trimmed",
        "lambda-holds-owner",
        "new-never-released",
        "pool-forgets-busy",
        "retain-cycle",
        "scenes-pile-up",
        "setter-keeps-old",
        "smart-pointer-to-new",
    ];
    let guilty = bugs("guilty");
    for leak in leaks {
        let played = GAME.play("killed", leak);
        assert!(played.blames_first(&guilty[leak]), "{leak}: {:#?}", played.run);
    }
}

#[test]
#[ignore = "needs .ci/cross-tools"]
fn a_kill_gets_no_verdict_if_a_crash_would_not_have_been_seen() {
    GAME.play("reporter", "").run.shows(2, &["crashed unseen"]);
}

#[test]
#[ignore = "needs .ci/cross-tools"]
fn opening_the_app_again_keeps_the_trace_of_the_crash() {
    GAME.open("again", "crashed", "");
    let (trace, log) = GAME.open("again", "killed", "");
    assert!(log.contains("poolproof.trace.1 is the trace of the last run, which crashed"), "{log}");
    GAME.blame(&trace).run.shows(0, &["the run before this one crashed"]);
    GAME.blame(&trace.with_extension("trace.1")).run.shows(1, &["null pointer", "app.cpp"]);
}

#[test]
#[ignore = "needs .ci/cross-tools"]
fn the_scan_follows_tagged_pointers() {
    let app = App { keep_mb: "1", ..App::make(ARM64, "holders") };
    assert_names_every_leak(&app.play("as written", "every-leak"));
    assert_names_each_use(|bug| app.play("as written", bug));
}
