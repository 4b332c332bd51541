//! Reading a scenario file, with help for pasted C++.

use crate::cpp::{help_for, names};
use poolproof_harness::scenario::{Hint, ParseError, Scenario, Source, parse_with_hints};

/// Reads every scenario of a file. The error for a line of C++ says which statements to write.
///
/// # Errors
/// The file's errors in the order of their lines.
pub fn parse(source: &Source) -> Result<Vec<Scenario>, Vec<ParseError>> {
    parse_with_hints(source, |code| {
        let names = names(code).map(|(_, name, _)| name.to_owned()).filter(|name| name != "null");
        Some(Hint { help: help_for(code)?, names: names.collect() })
    })
}
