//! One line for each finding of `blame`.

use super::names::{file_and_line, name, plain};
use crate::console::counted;
use crate::render::table::table;
use poolproof_trace::{Finding, Level};

/// A longer message is cut. The details have all of it.
const LONGEST_MESSAGE: usize = 64;
const MOST_NOTES: usize = 8;

/// Each finding comes with its number. The notes are last, and if it `is_brief` only a few are listed.
pub fn lines(findings: &[(usize, &Finding)], is_brief: bool) -> String {
    let mistakes =
        findings.iter().rposition(|(_, it)| it.level != Level::Note).map_or(0, |at| at + 1);
    let listed = if is_brief { findings.len().min(mistakes + MOST_NOTES) } else { findings.len() };
    let rest = match findings.len() - listed {
        0 => String::new(),
        notes => format!("\n... and {}; `--all` lists them", counted(notes as u64, "more note")),
    };
    let row = |&(number, finding): &(usize, &Finding)| {
        let level = if finding.level == Level::Fault { "error" } else { finding.level.name() };
        let rule = finding.rule.map(|rule| format!("[{rule}]")).unwrap_or_default();
        let place = finding.cause.as_ref().map_or("-".to_owned(), file_and_line);
        let gist = finding.message.split(": ").next().unwrap_or_default();
        let gist = match gist.char_indices().nth(LONGEST_MESSAGE) {
            Some((end, _)) => format!("{}...", gist[..end].trim_end()),
            None => gist.to_owned(),
        };
        let count = if finding.count > 1 && finding.cause.is_some() {
            format!(" (x{})", finding.count)
        } else {
            String::new()
        };
        vec![format!("{number}."), format!("{level}{rule}"), name(&place), plain(&gist) + &count]
    };
    table(&Vec::from_iter(findings[..listed].iter().map(row)), usize::MAX) + &rest
}

/// Whether `--only TEXT` asks for this finding.
pub fn is_asked_for(text: &str, number: usize, finding: &Finding) -> bool {
    if let Ok(wanted) = text.parse::<usize>() {
        return wanted == number;
    }
    let cause = finding
        .cause
        .iter()
        .flat_map(|it| [format!("{}:{}", it.file, it.line), it.function.clone()]);
    let own =
        [finding.rule.unwrap_or_default(), finding.level.name(), &finding.class].map(str::to_owned);
    cause.chain(own).any(|field| field.contains(text))
}
