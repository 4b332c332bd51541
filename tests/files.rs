//! The files that a command reads and writes: none is lost, and a stray one does no harm.
#![cfg(unix)]

mod support;

use std::fs;
use std::os::unix::fs::symlink;
use support::command::poolproof;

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
