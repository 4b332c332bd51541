//! Who still pointed at a dead object when it was used.

use super::analysis::Analysis;
use super::memory::Memory;
use crate::format::{Area, Block, FrameId, Occasion};
use crate::ledger::{DeadUse, Shape};
use crate::sites::{Code, Function, Role, Word};
use rustc_hash::FxHashSet;
use std::cmp::Reverse;

/// Of more pointers than this, the rest are not looked into.
const MOST: usize = 256;

/// A pointer to the dead object in memory that is still in use.
pub struct StalePointer {
    /// The member or static in which it lies, or from which its block hangs.
    pub holder: String,
    /// Whether that is the game's own.
    pub is_games: bool,
    /// Whether it lies in a list, a map or a lambda of that holder.
    pub is_in_block: bool,
    /// Whether its holder's class was on the stack of the use, beyond a lambda that it had called.
    pub is_of_a_caller: bool,
    /// The line that allocated its block, if that is younger than the object.
    pub stored: Option<FrameId>,
    /// The line that put it where a callback is called from.
    pub registration: Option<FrameId>,
    /// The engine's class that allocated its block.
    pub service: Option<Word>,
}

/// The likeliest to have been used comes first.
pub fn stale_pointers(analysis: &Analysis, shape: &Shape) -> Vec<StalePointer> {
    let search = shape.dead_use.and_then(|used| {
        let entry =
            analysis.trace.tables.snapshots.last().filter(|it| it.occasion == Occasion::AtUse)?;
        let memory = Memory::read(analysis, entry)?;
        let is_it = |block: &Block| block.area == Area::DeadObject && block.object == used.address;
        let dead = memory.blocks.iter().position(is_it)?;
        Some(Search { analysis, memory, used, dead, class: analysis.class(shape) })
    });
    search.map_or(Vec::new(), |search| search.run())
}

struct Search<'a> {
    analysis: &'a Analysis<'a>,
    memory: Memory<'a>,
    used: DeadUse,
    dead: usize,
    class: Option<Word>,
}

impl Search<'_> {
    fn run(&self) -> Vec<StalePointer> {
        let memory = &self.memory;
        let mut found = Vec::new();
        // A callback may reach the object through another that is dead too.
        let (mut dead, mut next) = (vec![self.dead], 0);
        while let Some(&target) = dead.get(next).filter(|_| next < MOST) {
            for at in memory.to(target).take(MOST) {
                let from = memory.pointers[at].from;
                let area = memory.blocks[from].area;
                if area == Area::DeadObject && !dead.contains(&from) {
                    dead.push(from);
                } else if area != Area::DeadObject && !area.is_stack() {
                    let is_on_stack = memory
                        .to(from)
                        .any(|it| memory.blocks[memory.pointers[it].from].area == Area::OwnStack);
                    found.extend(self.describe(at, target).map(|it| {
                        (
                            (
                                next > 0,
                                it.registration.is_none(),
                                !is_on_stack,
                                !it.is_games,
                                Reverse(memory.blocks[from].serial),
                            ),
                            it,
                        )
                    }));
                }
            }
            next += 1;
        }
        found.sort_by_key(|&(rank, _)| rank);
        found.into_iter().map(|(_, pointer)| pointer).collect()
    }

    fn describe(&self, pointer: usize, target: usize) -> Option<StalePointer> {
        let memory = &self.memory;
        let (from, owning) = (memory.pointers[pointer].from, self.owning_pointer(pointer)?);
        let site = memory.site(from);
        let is_in_block = memory.blocks[from].area == Area::Plain;
        let is_younger = self.is_younger(from, target);
        let sites = &self.analysis.sites;
        let user = sites.at(self.used.stack).game.iter().map(|caller| caller.function.owner);
        let is_holders = |class| memory.belongs_to(from, class);
        Some(StalePointer {
            is_of_a_caller: !user.into_iter().any(is_holders)
                && sites.functions(self.used.stack).any(|it| is_holders(it.owner)),
            stored: site.line().filter(|_| is_in_block && is_younger),
            holder: memory.describe(&memory.pointers[owning]),
            is_games: !memory.is_engines(from),
            is_in_block,
            registration: self.registration(from, target),
            service: site.owner().filter(|_| memory.is_engines(from)),
        })
    }

    /// A dead object that was not kept, as under AddressSanitizer, has no serial number.
    fn is_younger(&self, block: usize, dead: usize) -> bool {
        (1..self.memory.blocks[block].serial).contains(&self.memory.blocks[dead].serial)
    }

    /// The nearest pointer in an object, a static or a stack from which the block of this one hangs.
    fn owning_pointer(&self, pointer: usize) -> Option<usize> {
        let memory = &self.memory;
        let area = |at: usize| memory.blocks[memory.pointers[at].from].area;
        let (mut pointers, mut next, mut seen) = (vec![pointer], 0, FxHashSet::default());
        while let Some(&at) = pointers.get(next) {
            next += 1;
            match area(at) {
                Area::Plain if seen.insert(memory.pointers[at].from) => {
                    pointers.extend(memory.to(memory.pointers[at].from))
                }
                Area::Object | Area::Statics | Area::ThreadLocals => return Some(at),
                _ => {}
            }
        }
        pointers.into_iter().find(|&at| area(at).is_stack())
    }

    /// The scan knows who allocated a block, and not who wrote the pointer. So the line counts only if
    /// it ran for this object, and what it registered with is what made the call.
    fn registration(&self, block: usize, target: usize) -> Option<FrameId> {
        let (memory, sites) = (&self.memory, &self.analysis.sites);
        let site = memory.site(block);
        let is_of_its_class = |function: &Function| {
            !function.is_free && sites.lineage.is_a(self.class, function.owner)
        };
        let by_itself = site.game.iter().find(|caller| is_of_its_class(&caller.function));
        let is_younger = self.is_younger(block, target);
        let is_games_object =
            memory.blocks[block].area == Area::Object && !memory.is_engines(block);
        if is_games_object || (by_itself.is_none() && !is_younger) {
            return None;
        }
        let line = by_itself.or(site.game.first())?;

        let allocators = sites.functions(memory.blocks[block].stack);
        let mut allocators = allocators.take_while(|it| it.name != line.function.name);
        let callers = || {
            sites
                .trace
                .frames(self.used.stack)
                .iter()
                .take_while(|it| !sites.main_loop.contains(it))
        };
        let callers = || callers().map(|&frame| sites.codes.function(frame));
        let is_keeper = |it: &Function| {
            matches!(it.code, Code::Game | Code::Engine)
                && !is_of_its_class(it)
                && it.role != Role::Singleton
        };
        let is_called_by_its_keeper =
            allocators.any(|it| is_keeper(it) && callers().any(|caller| caller.owner == it.owner));
        let outermost = |function: &Function| sites.codes.text(function.name).split('(').next();
        let is_its_lambda = callers().any(|caller| {
            let name = sites.codes.text(caller.name);
            caller.code == Code::Game
                && outermost(caller) == outermost(&line.function)
                && (name.contains("{lambda") || name.contains("::$_"))
        });
        let is_callback = memory.is_engines(block) || memory.is_closure(block);
        let has_no_caller_of_the_game =
            || callers().filter(|it| it.code == Code::Game).all(is_of_its_class);
        let is_registered = is_called_by_its_keeper
            || is_its_lambda
            || (is_callback && has_no_caller_of_the_game())
            || (self.used.is_write && by_itself.is_some());
        is_registered.then_some(line.frame)
    }
}
