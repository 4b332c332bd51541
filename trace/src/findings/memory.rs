//! A snapshot of the game's memory, with what the stacks and the symbols say of its blocks.

use super::analysis::Analysis;
use crate::format::{Area, Block, Member, Occasion, Pointer, Snapshot, SnapshotEntry, StackId};
use crate::sites::{CallSite, Code, Ownership, Word, is_engines_class, short_class_name};
use rustc_hash::FxHashSet;

pub struct Memory<'a> {
    analysis: &'a Analysis<'a>,
    pub blocks: Vec<Block>,
    /// Sorted by their targets.
    pub pointers: Vec<Pointer>,
    /// By class id.
    classes: Vec<Option<Word>>,
    short_names: Vec<String>,
    is_engines: Vec<bool>,
    engine_classes: FxHashSet<&'a str>,
}

impl<'a> Memory<'a> {
    pub fn read(analysis: &'a Analysis<'a>, entry: &SnapshotEntry) -> Option<Self> {
        let trace = analysis.trace;
        let Snapshot { blocks, mut pointers } = trace.snapshot(entry)?;
        // Once `main` has returned, the stack has only debris.
        let is_debris = entry.occasion == Occasion::AtExit
            && !analysis.sites.functions(entry.stack).any(|function| function.code == Code::Game);
        pointers.retain(|pointer| !(is_debris && blocks[pointer.from].area == Area::OwnStack));
        pointers.sort_by_key(|pointer| (pointer.to, blocks[pointer.from].area.is_stack()));
        let names = || std::iter::once("").chain(trace.tables.classes.iter().map(String::as_str));
        let codes = &analysis.sites.codes;
        let of_engine = codes.functions().iter().filter(|it| it.code == Code::Engine);
        Some(Memory {
            analysis,
            blocks,
            pointers,
            classes: names().map(|name| analysis.sites.codes.known_class(name)).collect(),
            short_names: names().map(short_class_name).collect(),
            engine_classes: of_engine.map(|it| codes.text(it.owner)).collect(),
            is_engines: names().map(is_engines_class).collect(),
        })
    }

    /// The indices of the pointers to a block.
    pub fn to(&self, block: usize) -> std::ops::Range<usize> {
        self.pointers.partition_point(|pointer| pointer.to < block)
            ..self.pointers.partition_point(|pointer| pointer.to <= block)
    }

    /// Where a block was allocated.
    pub fn site(&self, block: usize) -> &'a CallSite {
        self.analysis.sites.at(self.blocks[block].stack)
    }

    /// Whether a block is an object of `class`, or memory that a method of `class` allocated.
    pub fn belongs_to(&self, block: usize, class: Word) -> bool {
        match self.blocks[block].area {
            Area::Object => self.analysis.sites.lineage.is_a(self.class(block), class),
            Area::Plain => self.site(block).owner() == Some(class),
            _ => false,
        }
    }

    pub fn class(&self, block: usize) -> Option<Word> {
        let id = usize::from(self.blocks[block].class.0);
        self.classes.get(id).copied().flatten().filter(|_| id > 0)
    }

    /// Whether a block is an object of one of the engine's own classes, or memory that it allocated.
    pub fn is_engines(&self, block: usize) -> bool {
        let Block { area, class, stack, .. } = self.blocks[block];
        match area {
            // It is from before the recording began, and may be anyone's.
            Area::Plain if stack == StackId(0) => false,
            Area::Plain => self.site(block).ownership == Ownership::Engine,
            _ => self.is_engines.get(usize::from(class.0)).is_some_and(|&it| it),
        }
    }

    /// Whether a block is where a `std::function` keeps a lambda that is too large to lie inside it.
    pub fn is_closure(&self, block: usize) -> bool {
        let sites = &self.analysis.sites;
        let functions = sites.functions(self.blocks[block].stack);
        let mut library = functions.take_while(|function| function.code == Code::Library);
        self.blocks[block].area == Area::Plain
            && library.any(|it| {
                sites.codes.text(it.name).starts_with("std::")
                    && sites.codes.text(it.owner) == "function"
            })
    }

    /// The member in which a pointer lies.
    pub fn member(&self, pointer: &Pointer) -> Option<Member<'a>> {
        let class = self.short_names.get(usize::from(self.blocks[pointer.from].class.0))?;
        self.analysis.trace.symbols.layouts.member(class, pointer.offset)
    }

    /// Whether a pointer lies in a member that the engine declares, such as `_parent`.
    pub fn is_in_engines_member(&self, pointer: &Pointer) -> bool {
        self.member(pointer).is_some_and(|it| self.engine_classes.contains(it.declared_by))
    }

    /// Where a pointer lies, as in `Level::_enemies`.
    pub fn describe(&self, pointer: &Pointer) -> String {
        let (trace, block) = (self.analysis.trace, &self.blocks[pointer.from]);
        match block.area {
            Area::Object | Area::DeadObject => {
                let class = trace.class(block.class).unwrap_or("counted object");
                match self.member(pointer) {
                    Some(member) => format!("{class}::{}", member.name),
                    None => format!("{class}, at byte {}", pointer.offset),
                }
            }
            Area::Statics => {
                let frames =
                    trace.symbols.frames_at(block.start.wrapping_add(pointer.offset.into()));
                match frames.first().map(|&frame| trace.frame(frame).function.as_str()) {
                    None | Some("") => "a static variable".to_owned(),
                    Some(name) => format!("static {}", without_parameters(name)),
                }
            }
            Area::ThreadLocals => "a thread-local variable".to_owned(),
            Area::OwnStack | Area::OtherStack => "a local variable".to_owned(),
            Area::Plain => "a block of memory".to_owned(),
        }
    }
}

/// A static in a function has that function's whole name, as in `Cache::get(int)::entries`.
fn without_parameters(name: &str) -> String {
    let name = name.replace("(anonymous namespace)::", "");
    match (name.find('('), name.rfind("::")) {
        (Some(start), Some(end)) if start < end => format!("{}(){}", &name[..start], &name[end..]),
        _ => name,
    }
}
