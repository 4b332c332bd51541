//! A subject that offers nothing is sent only the basic requests.
#![cfg(unix)]

use crate::support::command::poolproof;

const REQUESTS: &str = "new create retain release autorelease use delete add-child remove-child \
    remove-children remove-from-parent insert erase push pop drain frame shutdown on-destroy reset";

#[test]
fn a_subject_without_offers_is_sent_only_the_basic_requests() {
    let adapter = &*super::adapter::NEW;
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("requests");
    // The adapter would take more, so the log has to show what it was sent.
    let logged = [
        "--",
        "sh",
        "-c",
        r#"tee -a "$0" | "$1" | sed -u 's/ offers=.*//'"#,
        log.to_str().unwrap(),
        adapter,
    ];
    for arguments in [
        "conform --programs 20",
        "conform --programs 5 --engine 3.17 --include-known-failures --without insert,erase",
        "check tests/stored/statements.pool --engine 3.17 --timeout 20",
    ] {
        let arguments: Vec<_> = arguments.split(' ').chain(logged).collect();
        poolproof(&arguments).shows(0, &[]);
    }
    let conform = |flags: &[&str]| {
        poolproof(&[&["conform", "--engine", "3.17", "--programs", "5"], flags, &logged].concat())
    };
    conform(&[]).shows(0, &["sizes were kept to 300"]);
    assert!(!conform(&["--max-size", "40"]).out.contains("sizes were kept"));
    poolproof(&["conform", "--engine", "3.2", "--programs", "1", "--", "false"]).shows(1, &[]);

    let log = std::fs::read_to_string(log).unwrap();
    let mut sent: Vec<_> = log.lines().map(|line| line.split(' ').next().unwrap()).collect();
    sent.sort_unstable();
    sent.dedup();
    let mut known: Vec<_> = REQUESTS.split(' ').collect();
    known.sort_unstable();
    assert_eq!(sent, known);
}
