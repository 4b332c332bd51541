//! The order of a design's finding, as the file that `--save` writes.

use crate::render::Origin;
use crate::render::order::in_text;
use crate::save::breaks;
use poolproof_check::{Finding, written_order};
use poolproof_harness::{Engine, Rule};

/// The text, or why no plain scenario has the finding.
pub fn as_scenario(finding: &Finding, origin: &Origin, engine: &Engine) -> Result<String, String> {
    let rule = finding.rule.map_or("", Rule::id);
    let place = format!("{}:{}", origin.document.name, finding.line);
    let unsaved = |reason: &str| format!("the first finding is `{rule}` at {place}, and {reason}");
    let order = finding.order.clone().unwrap_or_else(|| written_order(origin.scenario, engine));
    let text = order.saved.map_err(|reason| unsaved(&reason))?;
    let text = format!("# {rule} at {place}\n# Order: {}\n{text}", in_text(&order.events));
    if breaks(&text, rule) {
        Ok(text)
    } else {
        Err(unsaved("its order does not break that rule as a plain scenario"))
    }
}
