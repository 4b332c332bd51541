//! The names and places in a trace, made safe to print.

use poolproof_harness::program::steers_terminal;
use poolproof_trace::Place;
use std::path::Path;

/// A longer name is cut: a template's can run to pages.
const LONGEST_NAME: usize = 100;

/// Anyone's text as one line that cannot steer a terminal.
pub fn plain(text: &str) -> String {
    text.replace('\t', " ").replace(|c| c == '\n' || steers_terminal(c), "\u{fffd}")
}

pub fn name(text: &str) -> String {
    let kept: String = text.chars().take(LONGEST_NAME).collect();
    plain(&kept) + if kept.len() < text.len() { "..." } else { "" }
}

/// The file, from the current folder if it lies below that.
pub fn file(place: &Place) -> String {
    let folder = std::env::current_dir().unwrap_or_default();
    let path = Path::new(&place.file);
    plain(&path.strip_prefix(folder).unwrap_or(path).to_string_lossy())
}

/// Without the folder, as in `Level.cpp:12`.
pub fn file_and_line(place: &Place) -> String {
    plain(&format!("{}:{}", place.file.rsplit(['/', '\\']).next().unwrap_or_default(), place.line))
}

/// As much as is known of `file:line, in function`.
pub fn describe(place: &Place) -> String {
    let line = if place.line > 0 { format!(":{}", place.line) } else { String::new() };
    match (place.file.is_empty(), place.function.is_empty()) {
        (true, true) => "an unknown place".to_owned(),
        (true, false) => name(&place.function),
        (false, true) => format!("{}{line}", file(place)),
        (false, false) => format!("{}{line}, in {}", file(place), name(&place.function)),
    }
}
