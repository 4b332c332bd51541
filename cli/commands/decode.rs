//! `poolproof decode`

use crate::console::{Console, Status, Unusable};
use crate::input;
use poolproof_harness::RuntimeSubject;
use poolproof_harness::conform::Counterexample;
use poolproof_harness::generate::AnyProgram;
use std::path::Path;

pub fn run(path: &Path, console: &mut Console) -> Result<Status, Unusable> {
    let AnyProgram(program) = AnyProgram::from_tape(&input::bytes(path)?);
    let (scenario, status) = match Counterexample::search(&program, RuntimeSubject::default) {
        Some(counterexample) => (counterexample.to_string(), Status::Failed),
        None => (format!("# The runtime agrees with the model.\n{program}"), Status::Fine),
    };
    console.say(scenario.trim_end());
    Ok(status)
}
