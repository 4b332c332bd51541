//! Matches the pointers of a snapshot to the references that are open.
//!
//! A pointer is not a hold: `_parent` and `_target` keep nothing alive. So each reference takes one
//! pointer, first from the class that asked for it, and the pointers that are left hold nothing.

use super::{Holdings, Link};
use crate::findings::memory::Memory;
use crate::format::{Area, Pointer};
use crate::sites::{Ownership, Role};
use rustc_hash::FxHashMap;

/// The matching for one object.
struct Matching {
    object: usize,
    /// The pointers to it, each with the reference that has taken it.
    pointers: Vec<(usize, Option<usize>)>,
    /// Its references, each with how many pointers it still needs.
    needs: Vec<(usize, u32)>,
    /// A reference for which the class that asked has too few pointers.
    handed_over: Option<usize>,
}

impl<'a> Holdings<'a> {
    /// A game with an `operator new` of its own may make its objects unseen.
    pub(super) fn are_most_in(&self, memory: &Memory) -> bool {
        memory.blocks.iter().filter(|block| block.area == Area::Object).count() * 2
            >= self.object_count()
    }

    pub(super) fn link_by_memory(&mut self, memory: Memory<'a>) {
        let objects = self.object_count();
        let survivors = self.ledger.survivors.iter().enumerate();
        let mut unseen: FxHashMap<u64, usize> =
            survivors.map(|(at, it)| (it.address, at)).collect();
        let mut nodes = Vec::new();
        for (at, block) in memory.blocks.iter().enumerate() {
            let object =
                (block.area == Area::Object).then(|| unseen.remove(&block.object)).flatten();
            nodes.push(object.unwrap_or(objects + at));
            self.is_root.push(object.is_none() && block.area != Area::Plain);
        }
        // An object on a stack, in a static or inside another block goes with that.
        unseen.into_values().for_each(|object| self.is_root[object] = true);

        for (block, &node) in nodes.iter().enumerate() {
            if node < objects {
                self.match_pointers(&memory, &nodes, block);
            } else {
                self.links.extend(memory.to(block).map(|at| Link {
                    from: nodes[memory.pointers[at].from],
                    to: node,
                    reference: None,
                    pointer: Some(at),
                    is_doubtful: false,
                }));
            }
        }
        self.give_listeners_to_their_nodes(&memory, &nodes);
        self.memory = Some(memory);
    }

    fn match_pointers(&mut self, memory: &Memory, nodes: &[usize], block: usize) {
        let object = nodes[block];
        let has_exact = memory
            .to(block)
            .any(|at| memory.pointers[at].is_exact && memory.pointers[at].from != block);
        let pointers = memory.to(block).filter(|&at| memory.pointers[at].is_exact || !has_exact);
        let mut needs: Vec<_> =
            self.to(object).map(|at| (at, self.item(&self.references[at]).open)).collect();
        // A container always has its pointer, and a line that gives its references back is likely to.
        needs.sort_by_key(|&(at, _)| {
            let item = self.item(&self.references[at]);
            (item.is_own(), self.analysis.norms.returns(item).is_none())
        });
        let mut matching = Matching {
            object,
            pointers: pointers.map(|at| (at, None)).collect(),
            needs,
            handed_over: None,
        };

        self.take_pointers(&mut matching, memory, nodes, Round::OfTheAsker);
        let unmatched = matching.needs.iter().filter(|&&(_, missing)| missing > 0);
        matching.handed_over = unmatched.map(|&(at, _)| at).next_back();
        self.take_pointers(&mut matching, memory, nodes, Round::Any);
        self.take_pointers(&mut matching, memory, nodes, Round::Spare);
        for (reference, missing) in matching.needs {
            if self.item(&self.references[reference]).is_own() {
                self.references[reference].lost = missing;
            } else {
                // Its pointer is in memory that the scan cannot see.
                self.is_root[object] |= missing > 0;
            }
        }
    }

    fn take_pointers(
        &mut self,
        matching: &mut Matching,
        memory: &Memory,
        nodes: &[usize],
        round: Round,
    ) {
        for (reference, missing) in &mut matching.needs {
            let is_doubtful = round == Round::Any
                || (round == Round::Spare && matching.handed_over == Some(*reference));
            for (pointer, taker) in
                matching.pointers.iter_mut().filter(|(_, taker)| taker.is_none())
            {
                if *missing == 0 && round != Round::Spare {
                    break;
                }
                let from = memory.pointers[*pointer].from;
                if self.can_hold(memory, &memory.pointers[*pointer], *reference, is_doubtful) {
                    *taker = Some(*reference);
                    *missing = missing.saturating_sub(1);
                    self.links.push(Link {
                        from: nodes[from],
                        to: matching.object,
                        reference: Some(*reference),
                        pointer: Some(*pointer),
                        is_doubtful,
                    });
                }
            }
        }
    }

    /// Whether a pointer can stand for a reference.
    fn can_hold(
        &self,
        memory: &Memory,
        pointer: &Pointer,
        reference: usize,
        may_be_anywhere: bool,
    ) -> bool {
        let (reference, from) = (&self.references[reference], pointer.from);
        let site = self.item(reference).site;
        let is_list =
            site.container.is_some_and(|kind| self.analysis.sites.codes.text(kind) != "RefPtr");
        let is_own = site.ownership == Ownership::Own;
        if (is_list && memory.blocks[from].area != Area::Plain) || (is_own && from == pointer.to) {
            return false;
        }
        // A member of the engine's may have a lambda of the game's in it, and no other reference.
        if self.is_games(reference)
            && site.role() != Role::Capture
            && memory.is_in_engines_member(pointer)
        {
            return false;
        }
        if may_be_anywhere {
            // The engine never gives back a reference that the game took.
            return !(is_own && memory.is_engines(from));
        }
        let taker = self.takers(reference).first().filter(|_| is_own).map(|it| it.function.owner);
        taker.or(site.owner()).is_some_and(|class| memory.belongs_to(from, class))
            || matches!(memory.blocks[from].area, Area::Statics | Area::ThreadLocals)
            || (site.role() == Role::Capture && memory.is_closure(from))
    }

    /// The dispatcher lets go of such a listener when its node dies, and no sooner.
    fn give_listeners_to_their_nodes(&mut self, memory: &Memory, nodes: &[usize]) {
        let Some(listener) = self.analysis.sites.codes.known_class("EventListener") else { return };
        let mut owners = FxHashMap::default();
        for pointer in &memory.pointers {
            let is_in_listener = memory.blocks[pointer.from].area == Area::Object
                && memory.belongs_to(pointer.from, listener);
            if is_in_listener && memory.member(pointer).is_some_and(|it| it.name == "_node") {
                owners.insert(nodes[pointer.from], nodes[pointer.to]);
            }
        }
        for link in &mut self.links {
            if let Some(&owner) = owners.get(&link.to) {
                *link = Link { from: owner, pointer: None, ..*link };
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Round {
    /// Pointers in the class that asked, and in statics.
    OfTheAsker,
    /// Any that is left, since a reference may have been handed over.
    Any,
    /// Further pointers of the kind that a reference took. Any of them may be the one that holds.
    Spare,
}
