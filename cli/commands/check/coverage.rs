//! The notes on how much of one design was checked.

use crate::args::Format;
use crate::render::shared::titles;
use crate::render::{Origin, markdown};
use poolproof_check::{Finding, Search};
use poolproof_harness::Engine;
use std::collections::HashMap;

/// Each note once, with the versions that it is true of.
#[derive(Default)]
pub struct Coverage<'a> {
    notes: Vec<(u32, String, Vec<&'a Engine>)>,
    positions: HashMap<(u32, String), usize>,
}

impl<'a> Coverage<'a> {
    pub fn add(&mut self, Finding { line, message, .. }: Finding, engine: &'a Engine) {
        let position = *self.positions.entry((line, message.clone())).or_insert(self.notes.len());
        if position == self.notes.len() {
            self.notes.push((line, message, Vec::new()));
        }
        self.notes[position].2.push(engine);
    }

    /// The design was checked under so many `versions`. A note that is true of all names none.
    pub fn sentences(&self, origin: &Origin, versions: usize, format: Format) -> Vec<String> {
        let sentence = |(line, message, engines): &(u32, String, Vec<&Engine>)| {
            let message = match engines.len() == versions {
                true => message.clone(),
                false => format!("in {}, {message}", titles(engines)),
            };
            let name = &origin.document.name;
            match format {
                Format::Markdown => {
                    format!("{}:{line}: {}", markdown::text(name), markdown::prose(&message))
                }
                Format::Human | Format::Json => format!("{name}:{line}: {message}"),
            }
        };
        self.notes.iter().map(sentence).collect()
    }
}

/// Whether some orders were left out.
pub fn is_partial(Search { whole, .. }: &Search) -> bool {
    whole.longest.is_some() || !whole.crowded_lines.is_empty()
}
