//! Which classes an object belongs to, read from the constructors on the stack of its making.
//!
//! Those frames may run on into the constructor of the object's owner. The class that `typeid` gave
//! says where the object's own end.

use super::code::{Code, Codes, Word};
use super::name::Role;
use crate::format::FrameId;
use rustc_hash::FxHashMap;

/// The base of each counted class.
#[derive(Default)]
pub struct Lineage {
    bases: FxHashMap<Word, Option<Word>>,
}

impl Lineage {
    /// Learns from the making of an object, and gives its class and how many of `frames` belong to
    /// its own construction.
    pub fn learn(
        &mut self,
        codes: &Codes,
        frames: &[FrameId],
        class: Option<Word>,
    ) -> (Option<Word>, usize) {
        let mut chain: Vec<(Word, usize)> = Vec::new();
        for (at, &frame) in frames.iter().enumerate() {
            let function = codes.function(frame);
            let last = chain.last().map(|&(class, _)| class);
            if function.role != Role::Constructor || function.code == Code::Library {
                break;
            }
            if last != Some(function.owner) {
                let has_other_base = |base| last.is_some() && base != last;
                let is_owner = match class {
                    Some(_) => last == class,
                    None => self.bases.get(&function.owner).copied().is_some_and(has_other_base),
                };
                if is_owner {
                    break;
                }
            }
            chain.push((function.owner, at + 1));
        }
        let mut base = None;
        for word in chain.iter().map(|&(word, _)| word).chain(class) {
            if base != Some(word) {
                self.bases.entry(word).or_insert(base);
                base = Some(word);
            }
        }
        (base, chain.last().map_or(0, |&(_, end)| end))
    }

    /// Whether any object of this class, or of one derived from it, was made.
    pub fn is_counted(&self, class: Word) -> bool {
        self.bases.contains_key(&class)
    }

    /// The class, and then its bases.
    pub fn of(&self, class: Option<Word>) -> impl Iterator<Item = Word> {
        // Classes of one name in two namespaces could make a circle.
        std::iter::successors(class, |class| self.bases.get(class).copied().flatten()).take(32)
    }

    pub fn is_a(&self, class: Option<Word>, base: Word) -> bool {
        self.of(class).any(|ancestor| ancestor == base)
    }
}
