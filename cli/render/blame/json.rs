//! A recorded finding as one line of JSON. docs/output.md lists the keys.

use crate::render::json::escaped;
use poolproof_trace::{Entry, Finding, Level, PathStep, Place, Remark};
use serde_json::{Value, json};

pub fn finding(finding: &Finding, engine: &str) -> String {
    let remark = |remark: &Remark| at(Some(&remark.place), json!({ "text": remark.text }));
    let entry = |entry: &Entry| {
        let (call, times, unmatched) = (entry.call.name(), entry.times, entry.unmatched);
        at(entry.place.as_ref(), json!({ "call": call, "times": times, "unmatched": unmatched }))
    };
    let step = |step: &PathStep| {
        at(step.place.as_ref(), json!({ "holder": step.holder, "held": step.held }))
    };
    let cause = at(finding.cause.as_ref(), json!({}));
    let mut line = blank(finding.level, &finding.message, engine);
    line["rule"] = json!(finding.rule);
    line["type"] = text(&finding.class);
    line["count"] = json!(finding.count);
    line["cause_file"] = cause["file"].clone();
    line["cause_line"] = cause["line"].clone();
    line["cause_function"] = cause["function"].clone();
    line["label"] = text(&finding.label);
    line["candidates"] = finding.candidates.iter().map(remark).collect();
    line["related"] = finding.related.iter().map(remark).collect();
    line["account"] = finding.account.iter().map(entry).collect();
    line["object"] = json!(finding.object);
    line["path"] = finding.path.iter().map(step).collect();
    line["engine_would"] = text(&finding.engine_would);
    line["fix"] = text(&finding.fix);
    escaped(&line.to_string())
}

pub fn caveat(caveat: &str, engine: &str) -> String {
    let mut line = blank(Level::Note, caveat, engine);
    line["caveat"] = json!(true);
    escaped(&line.to_string())
}

/// Every line has every key.
fn blank(level: Level, message: &str, engine: &str) -> Value {
    json!({
        "level": level.name(),
        "rule": null,
        "type": null,
        "count": 0,
        "message": message,
        "cause_file": null,
        "cause_line": null,
        "cause_function": null,
        "label": null,
        "candidates": [],
        "related": [],
        "account": [],
        "object": null,
        "path": [],
        "engine": engine,
        "engine_would": null,
        "fix": null,
        "caveat": false,
    })
}

/// `object` with the keys of a place, which are null where it is not known.
pub(super) fn at(place: Option<&Place>, mut object: Value) -> Value {
    object["file"] = place.map_or(Value::Null, |place| text(&place.file));
    object["line"] = json!(place.map(|place| place.line).filter(|line| *line > 0));
    object["function"] = place.map_or(Value::Null, |place| text(&place.function));
    object
}

fn text(text: &str) -> Value {
    if text.is_empty() { Value::Null } else { json!(text) }
}
