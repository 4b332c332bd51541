//! A finding as one line of JSON. docs/output.md lists the keys.

use super::Origin;
use poolproof_harness::Rule;
use poolproof_harness::check::{Finding, HistoryLine, Remark};
use serde_json::json;

pub fn finding(finding: &Finding, origin: &Origin) -> String {
    let text = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
    let remark = |remark: &Remark| json!({ "line": remark.line, "text": remark.text });
    let change = |entry: &HistoryLine| json!({ "line": entry.line, "count": entry.count, "text": entry.text, "skipped": entry.skipped });
    let object = json!({
        "file": origin.document.name,
        "scenario": origin.scenario.title(),
        "engine": origin.engine.to_string(),
        "level": finding.level.name(),
        "rule": finding.rule.map(Rule::id),
        "line": finding.line,
        "objects": finding.objects,
        "cause_line": finding.cause.as_ref().map(|cause| cause.line),
        "message": finding.message,
        "count": finding.count,
        "expected": finding.expected,
        "related": finding.related.iter().map(remark).collect::<Vec<_>>(),
        "history": finding.history.iter().map(change).collect::<Vec<_>>(),
        "engine_would": text(&finding.engine_would),
        "fix": text(&finding.fix),
        "last_words": text(&finding.last_words),
    });
    object.to_string()
}
