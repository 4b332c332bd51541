//! `POOLPROOF_START`, with which an app begins its own recording.
#![cfg(target_os = "linux")]

use crate::support::command::poolproof;
use crate::support::game::{Build, Game};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

static APP: LazyLock<Game> =
    LazyLock::new(|| Build { main: "tests/engines/start/app.cpp", ..Build::PLAIN }.make("start"));

fn folder(name: &str) -> PathBuf {
    let folder = APP.program.with_file_name(name);
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// Gives what the app logged.
fn open(folder: &Path, when: &str) -> String {
    let output = Command::new(&APP.program).arg(folder).arg(when).output().unwrap();
    String::from_utf8(output.stderr).unwrap()
}

#[test]
#[ignore = "builds a game; .ci/run runs it"]
fn what_came_before_the_call_is_in_the_trace() {
    for (when, status, words) in
        [("clean", 0, "10001 objects"), ("before", 1, "object.dead"), ("after", 1, "object.dead")]
    {
        let folder = folder(when);
        assert!(open(&folder, when).contains("poolproof.trace is being recorded"));
        poolproof(&[Path::new("blame"), &folder.join("poolproof.trace")]).shows(status, &[words]);
    }
}

#[test]
#[ignore = "builds a game; .ci/run runs it"]
fn under_record_the_call_does_nothing() {
    let folder = folder("recorded");
    let trace = APP.program.with_file_name("recorded.trace");
    let record = ["record", "-o"].map(Path::new);
    poolproof(&[&record[..], &[&trace, Path::new("--"), &APP.program, &folder]].concat())
        .shows(0, &["10001 objects"]);
    assert_eq!(fs::read_dir(folder).unwrap().count(), 0);
}

#[test]
#[ignore = "builds a game; .ci/run runs it"]
fn an_app_that_cannot_record_says_why() {
    assert!(open(&folder("there").join("missing"), "").contains("cannot be written"));
    assert!(open(&folder("never"), "never").contains("has not reached its POOLPROOF_START"));
}
