//! The files that a command reads and writes: none is lost, and a stray one does no harm.
#![cfg(unix)]

use crate::support::command::{POOLPROOF, poolproof};
use std::fs;
use std::os::unix::fs::symlink;

const TRACE: &str = "examples/extra_release.trace";
const SCENARIO: &str = "examples/double_autorelease.pool";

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

    for output in ["input.txt", "hard.svg", "other.pool", "soft.svg"] {
        poolproof(&["timeline", &path("input.txt"), "-o", &path(output)])
            .shows(2, &["will not replace"]);
    }
    let mut redirected = std::process::Command::new(POOLPROOF);
    redirected.args(["timeline", "-", "-o", &path("input.txt")]);
    redirected.stdin(fs::File::open(path("input.txt")).unwrap());
    assert_eq!(redirected.output().unwrap().status.code(), Some(2));

    assert!(scenarios.iter().all(|file| fs::read_to_string(file).unwrap() == "create a"));
    poolproof(&["timeline", &path("input.txt"), "-o", &path("new.svg")]).shows(0, &["wrote"]);
}

#[test]
fn no_output_replaces_a_file_of_the_users() {
    let folder = tempfile::tempdir().unwrap();
    let commands: [(&[&str], &[&str]); 6] = [
        (&["timeline", SCENARIO, "-o"], &[]),
        (&["blame", TRACE, "--save"], &[]),
        (&["conform", "--programs", "1", "--save"], &[]),
        (&["conform", "--record"], &["--", "true"]),
        (&["record", "-o", "unused.trace", "--save"], &["--", "true"]),
        (&["record", "-o"], &["--", "true"]),
    ];
    for (name, bytes) in [
        ("main.cpp", b"int main() {}".to_vec()),
        ("mine.pool", b"create a\n".to_vec()),
        ("logo.svg", b"<svg/>\n".to_vec()),
        ("crash.trace", fs::read(TRACE).unwrap()),
    ] {
        let file = folder.path().join(name);
        fs::write(&file, &bytes).unwrap();
        for (before, after) in commands {
            let run = poolproof(&[before, &[file.to_str().unwrap()], after].concat());
            let is_recording = name == "crash.trace" && before == ["record", "-o"];
            run.shows(2, &[if is_recording { "left alone" } else { "will not replace" }]);
            assert_eq!(fs::read(&file).unwrap(), bytes, "{before:?} {name}");
        }
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 4);
}

#[test]
fn an_output_replaces_its_own_kind_until_that_is_edited() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("output");
    let file = file.to_str().unwrap();
    let (draw, save) = (["timeline", SCENARIO, "-o", file], ["blame", TRACE, "--save", file]);
    for (command, status, other) in [(draw, 0, save), (save, 1, draw)] {
        poolproof(&command).shows(status, &[]);
        poolproof(&command).shows(status, &[]);
        poolproof(&other).shows(2, &["will not replace"]);
        let written = fs::read_to_string(file).unwrap();
        if command == draw {
            roxmltree::Document::parse(&written).unwrap();
        }
        for edited in [written.replacen("sprite", "spryte", 1), written.clone() + "\n"] {
            fs::write(file, &edited).unwrap();
            poolproof(&command).shows(2, &["will not replace"]);
            assert_eq!(fs::read_to_string(file).unwrap(), edited);
        }
        fs::remove_file(file).unwrap();
    }
}

#[test]
fn force_keeps_each_edited_file_beside_the_shipped_one() {
    for (command, name) in [("adapter", "poolproof_adapter.cpp"), ("recorder", "link.flags")] {
        let folder = tempfile::tempdir().unwrap();
        let (dir, file) = (folder.path().to_str().unwrap(), folder.path().join(name));
        for edit in ["1", "2"] {
            fs::write(&file, edit).unwrap();
            poolproof(&[command, dir]).shows(2, &["will not replace", "--force"]);
            poolproof(&[command, dir, "--force"]).shows(0, &["kept the earlier"]);
        }
        assert_eq!(poolproof(&[command, dir, "--force"]).shows(0, &[]).err, "");
        for edit in ["1", "2"] {
            assert_eq!(fs::read_to_string(file.with_added_extension(edit)).unwrap(), edit);
        }
    }
}
