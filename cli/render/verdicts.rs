//! A design under several versions: what each search found, and how far it went.

use super::Origin;
use super::comparison::{heading, markdown_heading};
use super::markdown::{prose, rule_link};
use super::order::in_code;
use poolproof_check::Finding;
use poolproof_check::versions::{DesignComparison, Verdict};

pub fn human(comparison: &DesignComparison, origin: &Origin) -> String {
    let paragraph = |verdict: &Verdict| {
        let sentences = sentences(verdict, &str::to_owned, &|id| format!(" {id}"));
        format!("[{}]\n  {}", verdict.versions, sentences.join("\n  "))
    };
    let paragraphs = comparison.verdicts.iter().map(paragraph).collect();
    [vec![heading(origin)], paragraphs, vec![conclusion(comparison)]].concat().join("\n\n")
}

/// The conclusion comes first, as a reviewer may read no further.
pub fn markdown(comparison: &DesignComparison, origin: &Origin, spec_url: &str) -> String {
    let item = |verdict: &Verdict| {
        let sentences = sentences(verdict, &prose, &|id| rule_link(id, spec_url));
        format!("- **{}**\n  - {}", verdict.versions, sentences.join("\n  - "))
    };
    let items: Vec<_> = comparison.verdicts.iter().map(item).collect();
    [markdown_heading(origin), conclusion(comparison), items.join("\n")].join("\n\n")
}

/// `rule` gives a rule's id after a space.
fn sentences(
    verdict: &Verdict,
    words: &dyn Fn(&str) -> String,
    rule: &dyn Fn(&str) -> String,
) -> Vec<String> {
    let found = |finding: &Finding| {
        let id = finding.rule.map(|it| rule(it.id())).unwrap_or_default();
        let order = finding.order.as_ref().map(|it| format!("; order: {}", in_code(&it.events)));
        let order = words(&order.unwrap_or_default());
        format!("the {}{id} at line {}{order}", finding.level.name(), finding.line)
    };
    let mut sentences: Vec<_> = verdict.findings.iter().map(found).collect();
    if sentences.is_empty() {
        sentences.push("no fault or warning was found".to_owned());
    }
    let noted = |note: &Finding| words(&format!("line {}: {}", note.line, note.message));
    sentences.extend(verdict.coverage.iter().map(noted));
    sentences
}

fn conclusion(comparison: &DesignComparison) -> String {
    let agreement = match comparison.agree {
        true => "The same faults and warnings were found in all four.",
        false => "These versions differ in the faults and warnings that were found.",
    };
    format!("{agreement} For any other version, run `check --engine V`.")
}
