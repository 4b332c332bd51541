//! A process that speaks only the protocol of 0.1.

use crate::support::command::poolproof;
use crate::support::cpp::compile;

const REQUESTS: &str = "new create retain release autorelease use delete add-child remove-child \
    remove-children remove-from-parent insert erase push pop drain frame shutdown on-destroy reset";

#[test]
fn the_old_adapter_passes_and_is_sent_nothing_new() {
    let source = "tests/released/adapter/poolproof_adapter.cpp";
    let adapter = compile(source, "released-adapter", 0, &["-DSTANDIN_3_17"]);
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("requests");
    // The adapter refuses what it does not know. The log also shows a refusal that was forgiven.
    let logged = [
        "--",
        "sh",
        "-c",
        r#"tee -a "$0" | "$1""#,
        log.to_str().unwrap(),
        adapter.to_str().unwrap(),
    ];
    for arguments in [
        "conform --programs 20",
        "conform --programs 5 --engine 3.17 --include-known-failures --without insert,erase",
        "check tests/stored/statements.pool --engine 3.17 --timeout 20",
    ] {
        let arguments: Vec<_> = arguments.split(' ').chain(logged).collect();
        poolproof(&arguments).shows(0, &[]);
    }
    poolproof(&["conform", "--engine", "3.2", "--programs", "1", "--", "false"]).shows(1, &[]);

    let log = std::fs::read_to_string(log).unwrap();
    let mut sent: Vec<_> = log.lines().map(|line| line.split(' ').next().unwrap()).collect();
    sent.sort_unstable();
    sent.dedup();
    let mut known: Vec<_> = REQUESTS.split(' ').collect();
    known.sort_unstable();
    assert_eq!(sent, known);
}
