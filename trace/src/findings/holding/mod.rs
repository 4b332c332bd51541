//! Who holds each reference that is open at some moment.

mod accumulation;
mod by_class;
mod by_memory;
mod paths;

pub use accumulation::Accumulation;

use super::analysis::Analysis;
use super::memory::Memory;
use crate::format::{Occasion, SnapshotEntry};
use crate::ledger::{Ledger, Shape, Span, Survivor};
use crate::pairing::{Item, Pairing};
use crate::report::Call;
use crate::sites::{Caller, Ownership, Role, Word};
use rustc_hash::FxHashMap;

/// The open credits of one line of a survivor's account.
#[derive(Clone, Copy)]
pub struct Reference {
    /// The survivor that is held.
    pub object: usize,
    /// The line in its account.
    pub line: usize,
    /// How many of them have no holder.
    pub lost: u32,
}

/// One node keeps another alive. The first nodes are the survivors, and the rest are other memory.
#[derive(Clone, Copy)]
pub struct Link {
    pub from: usize,
    pub to: usize,
    /// The reference that it stands for, if it leads to an object.
    pub reference: Option<usize>,
    /// The pointer in the snapshot.
    pub pointer: Option<usize>,
    /// Whether it is taken to hold only for want of a pointer in the class that asked.
    pub is_doubtful: bool,
}

/// The survivors of a ledger, their references, and what holds those.
pub struct Holdings<'a> {
    pub analysis: &'a Analysis<'a>,
    pub ledger: &'a Ledger,
    /// Without it, the links are inferred from the classes that asked.
    pub memory: Option<Memory<'a>>,
    /// By shape.
    pairings: FxHashMap<usize, Pairing<'a>>,
    /// The survivors of each class and of those derived from it, oldest first.
    by_class: FxHashMap<Word, Vec<usize>>,
    /// Sorted by object.
    pub references: Vec<Reference>,
    /// Sorted by holder.
    pub links: Vec<Link>,
    /// By node: statics, stacks, and the objects that cannot be judged.
    pub is_root: Vec<bool>,
    /// If not, whatever they use is alive with good reason.
    pub has_closed_its_scenes: bool,
    /// If not, the game may yet break a cycle.
    pub is_at_exit: bool,
}

impl Analysis<'_> {
    /// The last snapshot up to an event that shows what is in use. One that is taken at a use of a
    /// dead object may come in the middle of any change.
    pub(super) fn snapshot_until(&self, event: u64) -> Option<&SnapshotEntry> {
        let mut snapshots = self.trace.tables.snapshots.iter();
        snapshots.rfind(|it| it.event <= event && it.occasion != Occasion::AtUse)
    }
}

impl<'a> Holdings<'a> {
    /// `ledger` is that of the snapshot's moment, if there is one.
    pub fn new(
        analysis: &'a Analysis<'a>,
        ledger: &'a Ledger,
        snapshot: Option<&SnapshotEntry>,
    ) -> Self {
        let mut holdings = Holdings {
            analysis,
            ledger,
            memory: None,
            pairings: FxHashMap::default(),
            by_class: FxHashMap::default(),
            references: Vec::new(),
            links: Vec::new(),
            is_root: Vec::new(),
            has_closed_its_scenes: false,
            is_at_exit: analysis.is_complete()
                && snapshot.is_none_or(|it| it.occasion == Occasion::AtExit),
        };
        let mut can_be_judged = FxHashMap::default();
        for (object, survivor) in ledger.survivors.iter().enumerate() {
            let shape = ledger.shape(survivor.shape);
            let pairing =
                holdings.pairings.entry(survivor.shape).or_insert_with(|| analysis.pair(shape));
            let is_judged = *can_be_judged
                .entry(survivor.shape)
                .or_insert_with(|| shape.is_whole() && analysis.flaw(shape).is_none());
            let open = pairing.open_credits().filter(|_| is_judged);
            holdings.references.extend(open.map(|(line, _)| Reference { object, line, lost: 0 }));
            let is_held = pairing.open_credits().next().is_some() || shape.lost > 0;
            holdings.is_root.push(!is_judged || !is_held || shape.pending > 0);
            for class in analysis.sites.lineage.of(analysis.class(shape)) {
                holdings.by_class.entry(class).or_default().push(object);
            }
        }
        holdings.has_closed_its_scenes = holdings.has_closed_its_scenes();
        match snapshot.and_then(|entry| Memory::read(analysis, entry)) {
            Some(memory) if holdings.are_most_in(&memory) => holdings.link_by_memory(memory),
            Some(_) | None => holdings.link_by_class(),
        }
        holdings.links.sort_by_key(|link| link.from);
        holdings
    }

    fn has_closed_its_scenes(&self) -> bool {
        let analysis = self.analysis;
        let is_on_stage = |reference: &Reference| {
            let site = self.item(reference).site;
            site.asker.is_some_and(|asker| analysis.sites.codes.text(asker.function.name) == "main")
                || (analysis.is_asked_by(site, "Director")
                    && analysis.is_scene(self.class(reference.object)))
        };
        analysis.ledger.pools.has_shut_down || !self.references.iter().any(is_on_stage)
    }

    pub fn object_count(&self) -> usize {
        self.ledger.survivors.len()
    }

    pub fn survivor(&self, object: usize) -> &'a Survivor {
        &self.ledger.survivors[object]
    }

    pub fn shape(&self, object: usize) -> &'a Shape {
        self.ledger.shape(self.survivor(object).shape)
    }

    pub fn class(&self, object: usize) -> Option<Word> {
        self.analysis.class(self.shape(object))
    }

    pub fn pairing(&self, object: usize) -> &Pairing<'a> {
        &self.pairings[&self.survivor(object).shape]
    }

    pub fn item(&self, reference: &Reference) -> &Item<'a> {
        &self.pairing(reference.object).items[reference.line]
    }

    pub fn is_games(&self, reference: &Reference) -> bool {
        self.item(reference).site.ownership != Ownership::Engine
    }

    pub fn taken(&self, reference: &Reference) -> Span {
        self.survivor(reference.object).spans[reference.line]
    }

    /// The retains of the parents and containers that once held the object, and have let go.
    pub fn former_holders(&self, object: usize) -> impl Iterator<Item = &Item<'a>> {
        let pairing = self.pairing(object);
        pairing.lasting().map(|pair| &pairing.items[pair.credit]).filter(|item| item.is_holders())
    }

    /// The indices of the references to one survivor.
    pub fn to(&self, object: usize) -> std::ops::Range<usize> {
        self.references.partition_point(|reference| reference.object < object)
            ..self.references.partition_point(|reference| reference.object <= object)
    }

    /// The game's callers for whom a reference was taken. A factory makes an object for its caller.
    pub fn takers(&self, reference: &Reference) -> &'a [Caller] {
        let (item, lineage) = (self.item(reference), &self.analysis.sites.lineage);
        let is_factory = |caller: &&Caller| {
            item.line.call == Call::New
                && matches!(caller.function.role, Role::Create | Role::Maker)
                && (caller.function.is_free
                    || lineage.is_a(self.class(reference.object), caller.function.owner))
        };
        &item.site.game[item.site.game.iter().take_while(is_factory).count()..]
    }

    /// The other survivors of a class that were there when a reference was taken, youngest first.
    fn present(&self, class: Word, reference: &Reference) -> impl Iterator<Item = usize> {
        let objects = self.by_class.get(&class).map_or(&[][..], Vec::as_slice);
        let (taken, except) = (self.taken(reference).last, reference.object);
        let there = objects.partition_point(|&object| self.survivor(object).made < taken);
        objects[..there].iter().rev().copied().filter(move |&object| object != except)
    }

    /// Whether the class that took a reference is counted, and all its objects of that time have died.
    pub fn has_outlived_its_taker(&self, reference: &Reference) -> bool {
        self.takers(reference).first().is_some_and(|taker| {
            let (class, lineage) = (taker.function.owner, &self.analysis.sites.lineage);
            lineage.is_counted(class)
                && !lineage.is_a(self.class(reference.object), class)
                && self.present(class, reference).next().is_none()
        })
    }

    /// Whether a reference is a singleton's, by the names of the functions that took it.
    pub fn is_singletons(&self, reference: &Reference) -> bool {
        let item = self.item(reference);
        item.site.game.iter().any(|caller| caller.function.role == Role::Singleton)
            || item.site.owner().is_some_and(|owner| self.analysis.is_lasting_singleton(owner))
    }
}

pub fn with_more(hanging: u64) -> String {
    match hanging {
        0 => String::new(),
        1 => ", and keeps 1 more object alive".to_owned(),
        _ => format!(", and keeps {hanging} more objects alive"),
    }
}
