//! The events of an order, in words.

const NO_EVENT: &str = "the set-up alone, with no event";

/// "touch hero, frame"
pub fn in_text(events: &[String]) -> String {
    if events.is_empty() { NO_EVENT.to_owned() } else { events.join(", ") }
}

/// The same with each event between backticks.
pub fn in_code(events: &[String]) -> String {
    in_text(&events.iter().map(|event| format!("`{event}`")).collect::<Vec<_>>())
}
