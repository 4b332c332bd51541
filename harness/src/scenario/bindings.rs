//! The names, fields and keys that a scenario has used so far.

use super::problem::{Problem, quoted};
use super::words::Word;
use crate::program::{self, Id, near};
use foldhash::HashMap;

/// The names of one scenario.
#[derive(Default)]
pub(super) struct Bindings {
    pub(super) names: Vec<String>,
    /// In a design a name may be read above its assignment, so its scope is for the checker to judge.
    pub(super) is_design: bool,
    positions: HashMap<String, Id>,
    bound: Vec<bool>,
    /// The bound names in the order of their first binding, so that `repeat 0` can be undone.
    order: Vec<Id>,
    /// The fields and keys.
    pub(super) words: Vec<String>,
    word_positions: HashMap<String, program::Word>,
}

impl Bindings {
    pub(super) fn bind(&mut self, name: &str) -> Id {
        let id = self.positions.get(name).copied().unwrap_or_else(|| {
            let id = Id(self.names.len() as u32);
            self.positions.insert(name.to_owned(), id);
            self.names.push(name.to_owned());
            self.bound.push(false);
            id
        });
        if !std::mem::replace(&mut self.bound[id.0 as usize], true) {
            self.order.push(id);
        }
        id
    }

    pub(super) fn word(&mut self, text: &str) -> program::Word {
        *self.word_positions.entry(text.to_owned()).or_insert_with(|| {
            self.words.push(text.to_owned());
            program::Word(self.words.len() as u32 - 1)
        })
    }

    pub(super) fn mark(&self) -> usize {
        self.order.len()
    }

    pub(super) fn unbind_since(&mut self, mark: usize) {
        self.order.drain(mark..).for_each(|id| self.bound[id.0 as usize] = false);
    }

    pub(super) fn is_bound(&self, name: &str) -> bool {
        self.positions.get(name).is_some_and(|id| self.bound[id.0 as usize])
    }

    pub(super) fn look_up(&mut self, word: &Word) -> Result<Id, Problem> {
        if self.is_design {
            return Ok(self.bind(&word.text));
        }
        let known = self.positions.get(&*word.text).filter(|id| self.bound[id.0 as usize]);
        known.copied().ok_or_else(|| {
            let message = format!("no object is named {}", quoted(word));
            let problem = Problem { is_unknown_name: true, ..Problem::new(&word.span, message) };
            let bound = self.order.iter().map(|id| self.names[id.0 as usize].as_str());
            match near(&word.text, bound).first() {
                Some(nearest) => problem.help(format!("did you mean `{nearest}`?")),
                None => problem.help("make it on an earlier line, with `new` or `create`"),
            }
        })
    }
}
