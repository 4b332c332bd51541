//! Reading a scenario file, with help for pasted C++ and with the mistakes of its designs.

use crate::cpp::{help_for, names};
use crate::play::compile::{CompileError, compile};
use poolproof_harness::scenario::{
    Hint, MAX_ERRORS, ParseError, Scenario, Source, parse_with_hints, words,
};

/// Reads every scenario of a file. The error for a line of C++ says which statements to write.
///
/// # Errors
/// The file's errors in the order of their lines.
pub fn parse(source: &Source) -> Result<Vec<Scenario>, Vec<ParseError>> {
    let scenarios = parse_with_hints(source, |code| {
        let names = names(code).map(|(_, name, _)| name.to_owned()).filter(|name| name != "null");
        Some(Hint { help: help_for(code)?, names: names.collect() })
    })?;
    let designs = scenarios.iter().filter(|scenario| scenario.is_design());
    let mut mistakes: Vec<_> =
        designs.filter_map(|design| compile(design).err()).flatten().collect();
    if mistakes.is_empty() {
        return Ok(scenarios);
    }
    mistakes.sort_by_key(|mistake| mistake.line);
    Err(mistakes.into_iter().take(MAX_ERRORS).map(|mistake| placed(mistake, source)).collect())
}

fn placed(CompileError { line, word, message, help }: CompileError, source: &Source) -> ParseError {
    let statement = source.statement_span(line);
    let words = words::split(&source.line(line)[..statement.end]).skip(1);
    let at_fault = words.filter(|it| Some(&*it.text) == word.as_deref()).last();
    ParseError {
        line,
        span: at_fault.map_or(statement, |word| word.span),
        message,
        help: Some(help),
    }
}
