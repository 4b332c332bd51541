//! `poolproof_harness::external` as 0.1 had it.

use super::standard::*;
use poolproof_harness::{Failure, Keyword, Subject};
use poolproof_harness::external::{Command, External, kill_all};

fn type_command(it: Command) {
    fn has<X: Clone + Debug>() {} let _ = has::<Command>;
    let _: OsString = it.program;
    let _: Vec<OsString> = it.arguments;
    let _: Duration = it.timeout;
    let _: Vec<Keyword> = it.lacks;
}
fn type_external(it: External) {
    fn has<X: Debug>() {} let _ = has::<External>;
}
fn external_is_subject(it: External) -> impl Subject { it }
fn command_new(program: impl Into<OsString>, arguments: impl IntoIterator<Item = OsString>) -> Command {
    Command::new(program, arguments)
}
fn command_bad_exit(it: &Command) -> Option<&Failure> { Command::bad_exit(it) }
fn command_greet(it: &mut Command) -> io::Result<Result<(), Failure>> { Command::greet(it) }
fn command_subject(it: &Command) -> External { Command::subject(it) }
fn call_kill_all() { kill_all() }
