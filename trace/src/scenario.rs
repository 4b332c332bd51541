//! A finding's story as a scenario file, whose comments give the lines of C++.

use crate::report::{Call, Finding, Place, StoryStep};

/// Stands for every parent, container and service that the story does not follow.
const HOLDER: &str = "holder";

/// The text of a scenario that makes the same mistake as `finding`, if it has a story.
/// `engine` is the [report's](crate::Report::engine).
pub fn scenario(finding: &Finding, engine: &str) -> Option<String> {
    if finding.story.is_empty() {
        return None;
    }
    let mut script = Script { name: name_for(&finding.class), rows: Vec::new(), held: Vec::new() };
    if finding.story.iter().any(|step| step.by_holder && step.other.is_none()) {
        let meaning = "any parent, container or service of the engine";
        script.rows.push((format!("new {HOLDER}"), meaning.to_owned()));
    }
    let has_holder = !script.rows.is_empty();
    for step in &finding.story {
        if step.call == Call::Shutdown && has_holder {
            script.rows.push((format!("release {HOLDER}"), String::new()));
        }
        let place = step.place.as_ref().map(describe).unwrap_or_default();
        let is_cause = step.place.is_some() && step.place == finding.cause;
        let mark = if is_cause { "  <- the line to change" } else { "" };
        script.add(step, place + mark);
    }

    let width = script.rows.iter().map(|(statement, _)| statement.len()).max().unwrap_or(0);
    let mut text = format!("# From a recorded game: {}\n", comment(&finding.message));
    // The story may be told from inside a factory, of which this line is the caller.
    if let Some(cause) = &finding.cause {
        text += &format!("# The line to change: {}\n", comment(&describe(cause)));
    }
    text += &format!("engine {engine}\n\n");
    for (statement, remark) in &script.rows {
        text += &if remark.is_empty() {
            format!("{statement}\n")
        } else {
            format!("{statement:width$}  # {}\n", comment(remark))
        };
    }
    Some(text)
}

struct Script {
    /// The first object's name.
    name: String,
    /// Each statement, with its comment.
    rows: Vec<(String, String)>,
    /// Each holder and item that `insert` has joined and `erase` has yet to part.
    held: Vec<String>,
}

impl Script {
    fn add(&mut self, step: &StoryStep, mut remark: String) {
        for statement in self.statements(step) {
            self.rows.push((statement, std::mem::take(&mut remark)));
        }
    }

    fn statements(&mut self, step: &StoryStep) -> Vec<String> {
        let object = self.name_of(step.object);
        let holder = step.other.map_or(HOLDER.to_owned(), |other| self.name_of(other));
        let link = format!("{holder} {object}");
        let on_object = |keyword: &str| format!("{keyword} {object}");
        match step.call {
            Call::New if step.by_holder => {
                vec![on_object("new"), self.insert(link), on_object("release")]
            }
            Call::Retain if step.by_holder => vec![self.insert(link)],
            Call::Release if step.by_holder && self.held.contains(&link) => vec![self.erase(link)],
            Call::Autorelease if step.by_holder && self.held.contains(&link) => {
                vec![on_object("retain"), self.erase(link), on_object("autorelease")]
            }
            Call::New
            | Call::Retain
            | Call::Release
            | Call::Autorelease
            | Call::Delete
            | Call::Use => {
                vec![on_object(step.call.name())]
            }
            Call::Drain => vec!["frame".to_owned()],
            Call::Shutdown => vec!["shutdown".to_owned()],
        }
    }

    fn insert(&mut self, link: String) -> String {
        self.held.push(link.clone());
        format!("insert {link}")
    }

    fn erase(&mut self, link: String) -> String {
        if let Some(position) = self.held.iter().position(|held| *held == link) {
            self.held.swap_remove(position);
        }
        format!("erase {link}")
    }

    fn name_of(&self, object: usize) -> String {
        if object == 0 { self.name.clone() } else { format!("other{object}") }
    }
}

/// `sprite` for `cocos2d::Sprite`. It never is another object's name.
fn name_for(class: &str) -> String {
    let unscoped =
        class.split('<').next().unwrap_or_default().rsplit("::").next().unwrap_or_default();
    let is_word = (1..=30).contains(&unscoped.len())
        && unscoped.starts_with(|c: char| c.is_ascii_alphabetic())
        && unscoped.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let name = unscoped.to_ascii_lowercase();
    if is_word && name != HOLDER && !name.starts_with("other") { name } else { "object".to_owned() }
}

fn describe(place: &Place) -> String {
    match (place.file.is_empty(), place.function.is_empty()) {
        (true, _) => place.function.clone(),
        (false, true) => format!("{}:{}", place.file, place.line),
        (false, false) => format!("{}:{}, in {}", place.file, place.line, place.function),
    }
}

/// Anyone's text, which must neither end its comment nor steer the terminal that prints the file.
fn comment(text: &str) -> String {
    let is_layout = |c| matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace(|c: char| c.is_control() || is_layout(c), "\u{fffd}")
}
