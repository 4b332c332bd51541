//! `poolproof adapter`

use super::shipped::write_out;
use crate::console::{Console, Status, Unusable};
use std::path::Path;

const FILES: [(&str, &str); 2] = [
    ("poolproof_adapter.cpp", include_str!("../../adapter/poolproof_adapter.cpp")),
    ("poolproof_adapter.md", include_str!("../../adapter/README.md")),
];

pub fn run(dir: &Path, force: bool, console: &mut Console) -> Result<Status, Unusable> {
    write_out(&FILES, dir, force, console)?;
    console.say("Build the .cpp with your engine, as the .md says, then run: poolproof conform -- ./adapter");
    Ok(Status::Fine)
}
