//! The file of findings that a team knows of, so that CI fails only on new ones.
//!
//! A line has a finding's rule, file, class and function. It has no line number and no folder, so it
//! survives edits and other checkouts. Each line stands for one finding.

use crate::console::{Unusable, printable};
use crate::input;
use crate::render::blame::plain;
use poolproof_harness::scenario::Source;
use poolproof_trace::{Finding, Level};
use std::path::Path;

const SEPARATOR: &str = " | ";

/// The lines that no finding has used yet, each with its number.
#[derive(Default)]
pub struct Known(Vec<(usize, String)>);

impl Known {
    pub fn read(path: &Path) -> Result<Known, Unusable> {
        let source = Source::decode(&input::bytes(path)?);
        let mut entries = Vec::new();
        for (number, line) in (1..).zip(source.text().lines()) {
            // A lambda's name has a `#` too, but after no space.
            let entry = format!(" {line}").replace('\t', " ");
            let entry = entry.split(" #").next().unwrap_or_default();
            let fields: Vec<&str> = entry.splitn(4, '|').map(str::trim).collect();
            match fields[..] {
                [""] => {}
                [_, _, _, _] => entries.push((number, fields.join(SEPARATOR))),
                _ => {
                    return Err(Unusable::new(format!(
                        "{}:{number}: write `RULE | FILE | CLASS | FUNCTION`, as --list-new prints it",
                        printable(path)
                    )));
                }
            }
        }
        Ok(Known(entries))
    }

    /// Uses up the line for this finding, if there is one.
    pub fn take(&mut self, finding: &Finding) -> bool {
        let position =
            entry(finding).and_then(|entry| self.0.iter().position(|(_, it)| *it == entry));
        position.map(|at| self.0.remove(at)).is_some()
    }

    pub fn unused_lines(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|&(number, _)| number)
    }
}

/// Only a warning can be known. After a fault, the rest of the run shows nothing.
pub fn entry(finding: &Finding) -> Option<String> {
    let cause = finding.cause.as_ref().filter(|_| finding.level == Level::Warning)?;
    let file = cause.file.rsplit(['/', '\\']).next().unwrap_or_default();
    // Parameters and the numbers of lambdas differ between compilers and edits.
    let function = cause.function.replace("(anonymous namespace)::", "");
    let function = function.split('(').next().unwrap_or_default();
    let field = |text: &str| plain(text).replace(['|', '#'], "_").trim().to_owned();
    Some([finding.rule?, file, &finding.class, function].map(field).join(SEPARATOR))
}
