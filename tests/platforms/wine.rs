//! Running Windows programs under Wine.

use crate::tools::run;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

const PREFIX: &str = concat!("WINEPREFIX=", env!("CARGO_TARGET_TMPDIR"), "/wine");

/// No debugger waits at a crash, and nothing offers to download a runtime.
const SETTINGS: [&str; 3] =
    [PREFIX, "WINEDEBUG=-all", "WINEDLLOVERRIDES=winedbg.exe,winemenubuilder.exe,mscoree,mshtml="];

/// Wine's services would otherwise start with each game, and keep its output open.
static IS_BOOTED: LazyLock<()> = LazyLock::new(|| {
    run(Command::new("wine").arg("--version"));
    std::fs::create_dir_all(PREFIX.trim_start_matches("WINEPREFIX=")).unwrap();
    for words in [["wineserver", "--persistent=120"], ["wineboot", "--init"]] {
        let mut command = Command::new("env");
        command.args(SETTINGS).args(words).stdout(Stdio::null()).stderr(Stdio::null());
        command.status().unwrap();
    }
});

/// The words that `env` needs before a Windows program.
pub fn runner() -> Vec<String> {
    LazyLock::force(&IS_BOOTED);
    SETTINGS.into_iter().chain(["wine"]).map(String::from).collect()
}
