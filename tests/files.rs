//! The files that a command reads and writes: none is lost, and a stray one does no harm.
#![cfg(unix)]

mod support;

use std::fs;
use std::os::unix::fs::symlink;
use support::command::{POOLPROOF, poolproof};

#[test]
fn a_dangling_link_fails_a_folder_only_if_it_is_named_like_a_scenario() {
    let folder = tempfile::tempdir().unwrap();
    let check = || poolproof(&["check", folder.path().to_str().unwrap()]);
    fs::write(folder.path().join("a.pool"), "create a\nshutdown").unwrap();
    symlink("user@host.1234", folder.path().join(".#a.pool")).unwrap();
    symlink("gone", folder.path().join("latest")).unwrap();
    check().shows(0, &["1 scenario"]);

    symlink("gone", folder.path().join("b.pool")).unwrap();
    check().shows(2, &["b.pool"]);
}

#[test]
fn a_timeline_replaces_no_scenario() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    let scenarios = [path("input.txt"), path("other.pool")];
    scenarios.iter().for_each(|file| fs::write(file, "create a").unwrap());
    fs::hard_link(path("input.txt"), path("hard.svg")).unwrap();
    symlink("other.pool", path("soft.svg")).unwrap();

    for output in ["input.txt", "hard.svg", "other.pool", "soft.svg", "new.POOL"] {
        poolproof(&["timeline", &path("input.txt"), "-o", &path(output)]).shows(2, &["scenario"]);
    }
    let mut redirected = std::process::Command::new(POOLPROOF);
    redirected.args(["timeline", "-", "-o", &path("input.txt")]);
    redirected.stdin(fs::File::open(path("input.txt")).unwrap());
    assert_eq!(redirected.output().unwrap().status.code(), Some(2));

    assert!(scenarios.iter().all(|file| fs::read_to_string(file).unwrap() == "create a"));
    poolproof(&["timeline", &path("input.txt"), "-o", &path("new.svg")]).shows(0, &["wrote"]);
}

#[test]
fn save_replaces_a_scenario_of_any_name_and_no_other_file() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("subject.txt");
    let conform = || poolproof(&["conform", "--programs", "9", "--save", file.to_str().unwrap()]);
    fs::write(&file, "while read request; do echo; done").unwrap();
    conform().shows(2, &["--save would replace"]);
    fs::write(&file, "create a").unwrap();
    conform().shows(0, &[]);
}
