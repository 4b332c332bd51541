//! A finding as one line of JSON. docs/output.md lists the keys.

use super::Origin;
use poolproof_check::Edit;
use poolproof_check::{Extent, Finding, HistoryLine, Remark, Search};
use poolproof_harness::program::steers_terminal;
use poolproof_harness::{Engine, Rule};
use serde_json::{Value, json};

/// `stand_in` is the version whose services `engine` was assumed to have. `search` is for the
/// note on how far it went.
pub fn finding(
    finding: &Finding,
    origin: &Origin,
    engine: &Engine,
    stand_in: Option<&Engine>,
    search: Option<&Search>,
) -> String {
    let text = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
    let remark = |remark: &Remark| json!({ "line": remark.line, "text": remark.text });
    let change = |entry: &HistoryLine| json!({ "line": entry.line, "count": entry.count, "text": entry.text, "skipped": entry.skipped });
    let edit = |edit: Edit| json!({ "line": edit.line, "text": edit.text });
    let source = &origin.document.source;
    let mut edits = finding.repair.as_ref().map(|repair| repair.edits(source));
    let mut fix = finding.fix.clone();
    if edits.take_if(|edits| !edits.iter().all(|edit| source.can_write_back(&edit.text))).is_some()
    {
        fix += "; `edits` would garble a comment that is not in UTF-8, so make the change by hand, or save the file as UTF-8";
    }
    let mut object = json!({
        "file": origin.document.name,
        "scenario": origin.scenario.title(),
        "engine": engine.to_string(),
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
        "fix": text(&fix),
        "edits": edits.map(|edits| edits.into_iter().map(edit).collect::<Vec<_>>()),
        "last_words": text(&finding.last_words),
        "order": finding.order.as_ref().map(|order| &order.events),
    });
    if let Some(stand_in) = stand_in {
        object["assumed_services"] = json!(stand_in.to_string());
    }
    if let Some(Search { whole, features, .. }) = search {
        let features = features.iter().map(|(line, it)| extent(it, json!({ "line": line })));
        object["search"] = extent(whole, json!({}));
        object["search"]["features"] = features.collect();
    }
    escaped(&object.to_string())
}

/// `object` with the keys for `extent`.
fn extent(extent: &Extent, mut object: Value) -> Value {
    object["states"] = json!(extent.states);
    object["longest"] = json!(extent.longest);
    object["crowded_lines"] = json!(extent.crowded_lines);
    object
}

/// The same JSON with nothing in it for a terminal to act on. A reader gets the very same text.
pub(super) fn escaped(json: &str) -> String {
    let mut safe = String::with_capacity(json.len());
    for c in json.chars() {
        if steers_terminal(c) {
            safe += &format!("\\u{:04x}", u32::from(c));
        } else {
            safe.push(c);
        }
    }
    safe
}
