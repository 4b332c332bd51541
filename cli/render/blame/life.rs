//! The history of one recorded object.

use super::json::at;
use super::names::{describe, name};
use crate::console::counted;
use crate::render::json::escaped;
use crate::render::table::table;
use poolproof_trace::{Call, Frame, Life, LifeEvent, Place, Trace};
use serde_json::json;

/// Without `--all`, this many calls are shown from each end.
const FROM_EACH_END: usize = 12;

pub fn text(life: &Life, trace: &Trace, shows_all: bool) -> String {
    let is_threaded = life.events.iter().any(|event| event.thread != 1);
    let row = |event: &LifeEvent| {
        let thread =
            if is_threaded { format!(", on thread {}", event.thread) } else { String::new() };
        let place = event.place.as_ref().map(describe).unwrap_or_default();
        vec![event.frame.to_string(), call(event), event.count.to_string(), place + &thread]
    };
    let mut rows = vec![["frame", "call", "count", "where"].map(str::to_owned).to_vec()];
    let skipped = if shows_all { 0 } else { life.events.len().saturating_sub(2 * FROM_EACH_END) };
    let (start, rest) = life.events.split_at(FROM_EACH_END.min(life.events.len()));
    rows.extend(start.iter().map(row));
    if skipped > 0 {
        let gap = format!("{}; --all shows them", counted(skipped as u64, "more call"));
        rows.push(vec!["...".to_owned(), String::new(), String::new(), gap]);
    }
    rows.extend(rest[skipped..].iter().map(row));

    let fate = if life.events.iter().any(|it| it.call == Call::Delete) {
        ""
    } else {
        ", which is still alive"
    };
    let mut parts = vec![
        format!("object {}, of class {}{fate}", life.number, name(&life.class)),
        table(&rows, usize::MAX),
    ];
    for event in &life.events {
        let heading = match event.call {
            _ if event.is_after_death => "used after its death",
            Call::New => "made",
            Call::Delete => "destroyed",
            _ => continue,
        };
        let frames: String =
            stack(event, trace).map(|place| format!("\n  {}", describe(&place))).collect();
        let rest = if trace.is_cut_short(event.stack) { "\n  ..." } else { "" };
        let frames = if frames.is_empty() { " no stack was recorded" } else { &frames };
        parts.push(format!("{heading} in frame {}:{frames}{rest}", event.frame));
    }
    parts.join("\n\n")
}

fn call(event: &LifeEvent) -> String {
    match event.call {
        call if event.is_after_death => format!("{} (dead)", call.name()),
        Call::Delete => "dies".to_owned(),
        call => call.name().to_owned(),
    }
}

fn stack(event: &LifeEvent, trace: &Trace) -> impl Iterator<Item = Place> {
    let frames = trace.frames(event.stack).iter().map(|&frame| trace.frame(frame).clone());
    frames.map(|Frame { function, file, line }| Place { file, line, function })
}

/// One object a line, for each call.
pub fn json(life: &Life, trace: &Trace) -> impl Iterator<Item = String> {
    life.events.iter().map(|event| {
        let object = json!({
            "object": life.number,
            "type": life.class,
            "frame": event.frame,
            "call": event.call.name(),
            "dead": event.is_after_death,
            "count": event.count,
            "thread": event.thread,
            "stack": Vec::from_iter(stack(event, trace).map(|place| at(Some(&place), json!({})))),
        });
        escaped(&at(event.place.as_ref(), object).to_string())
    })
}
