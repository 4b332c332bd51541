//! Infers who holds each reference that is still open.
//!
//! An event names no holder. But the function that asked belongs to a class, and a holder of that
//! class must have been made before the call, and be alive still.

use super::advice;
use super::analysis::Analysis;
use crate::ledger::{Ledger, Moment, Shape, Survivor};
use crate::pairing::{Item, Pairing};
use crate::report::{Call, Finding, Level};
use crate::sites::{Caller, Ownership, Role, Word};
use rustc_hash::FxHashMap;

/// How many of an object's own parts are passed over in the search for its parent.
const PARTS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    /// This survivor.
    Alive(usize),
    /// An object that has died since.
    Gone,
    /// Something that is not counted, or static.
    Unknown,
}

/// An open credit of a survivor.
#[derive(Clone, Copy)]
pub struct Reference {
    /// The survivor that is held.
    pub object: usize,
    /// The credit's line in its account.
    pub line: usize,
    pub holder: Holder,
}

/// The survivors of a ledger, and their references.
pub struct Holdings<'a> {
    pub analysis: &'a Analysis<'a>,
    pub ledger: &'a Ledger,
    /// By shape.
    pairings: FxHashMap<usize, Pairing<'a>>,
    /// The survivors of each class and of those derived from it, oldest first.
    by_class: FxHashMap<Word, Vec<usize>>,
    /// For each class: when the first was made, and how many were.
    made: FxHashMap<Word, (u64, u64)>,
    /// Sorted by object.
    pub references: Vec<Reference>,
}

impl<'a> Holdings<'a> {
    pub fn new(analysis: &'a Analysis<'a>, ledger: &'a Ledger) -> Self {
        let mut holdings = Holdings {
            analysis,
            ledger,
            pairings: FxHashMap::default(),
            by_class: FxHashMap::default(),
            made: FxHashMap::default(),
            references: Vec::new(),
        };
        for (shape, population) in &analysis.ledger.shapes {
            for class in analysis.sites.lineage.of(analysis.class(shape)) {
                let (first, objects) = holdings.made.entry(class).or_insert((u64::MAX, 0));
                *first = population.first_made.min(*first);
                *objects += population.objects;
            }
        }
        for (object, survivor) in ledger.survivors.iter().enumerate() {
            let shape = ledger.shape(survivor.shape);
            holdings.pairings.entry(survivor.shape).or_insert_with(|| analysis.pair(shape));
            for class in analysis.sites.lineage.of(analysis.class(shape)) {
                holdings.by_class.entry(class).or_default().push(object);
            }
        }
        let mut references = Vec::new();
        for (object, survivor) in ledger.survivors.iter().enumerate() {
            for (line, item) in holdings.pairing(object).open_credits() {
                let holder = holdings.infer(object, item, survivor.latest[line]);
                references.push(Reference { object, line, holder });
            }
        }
        Holdings { references, ..holdings }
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

    pub fn taken(&self, reference: &Reference) -> Moment {
        self.survivor(reference.object).latest[reference.line]
    }

    /// Whether no other object of its class was ever made.
    pub fn is_only_one(&self, object: usize) -> bool {
        self.class(object)
            .and_then(|class| self.made.get(&class))
            .is_some_and(|&(_, made)| made == 1)
    }

    /// The retains of the parents and containers that once held the object, and have let go.
    pub fn former_holders(&self, object: usize) -> impl Iterator<Item = &Item<'a>> {
        let pairing = self.pairing(object);
        pairing.lasting().map(|pair| &pairing.items[pair.credit]).filter(|item| item.is_holders())
    }

    /// The references to one survivor.
    pub fn to(&self, object: usize) -> &[Reference] {
        let start = self.references.partition_point(|reference| reference.object < object);
        let end = self.references.partition_point(|reference| reference.object <= object);
        &self.references[start..end]
    }

    /// For each survivor, those that it holds.
    pub fn held(&self) -> Vec<Vec<usize>> {
        let mut held = vec![Vec::new(); self.ledger.survivors.len()];
        for reference in &self.references {
            if let Holder::Alive(holder) = reference.holder {
                held[holder].push(reference.object);
            }
        }
        held
    }

    fn infer(&self, object: usize, item: &Item, taken: Moment) -> Holder {
        let lineage = &self.analysis.sites.lineage;
        let class = self.class(object);
        if item.site.ownership == Ownership::Engine {
            let Some(service) = item.site.owner() else { return Holder::Unknown };
            // `addChild` in a method of a node is most likely that node's own.
            let callers = item.site.game.iter().map(|caller| caller.function.owner);
            let mut classes =
                callers.filter(|&caller| lineage.is_a(Some(caller), service)).chain([service]);
            let holder = classes.find_map(|class| {
                let mut nearest = self.youngest(class, taken, object).take(PARTS);
                nearest
                    .find(|&holder| !self.is_part_of(holder, object))
                    .or(self.latest(class, taken, object))
            });
            return holder.map_or(Holder::Unknown, Holder::Alive);
        }

        // A factory makes an object for its caller.
        let is_factory = |caller: &&Caller| {
            item.line.call == Call::New
                && matches!(caller.function.role, Role::Create | Role::Maker)
                && (caller.function.is_free || lineage.is_a(class, caller.function.owner))
        };
        let callers = &item.site.game[item.site.game.iter().take_while(is_factory).count()..];
        let mut owners = callers.iter().map(|caller| caller.function.owner).enumerate();
        let Some((depth, owner)) = owners.find(|&(_, owner)| lineage.is_counted(owner)) else {
            return Holder::Unknown;
        };
        let is_being_made = callers.iter().any(|caller| {
            caller.function.owner == owner
                && matches!(caller.function.role, Role::Constructor | Role::Create)
        });
        // Only the time of a line's last call is known, and any of its calls may be the open one.
        let is_fresh = |&holder: &usize| {
            self.survivor(holder).made.frame == taken.frame
                || (item.line.times > 1 && holder > object)
        };
        let other =
            self.latest(owner, taken, object).filter(|holder| !is_being_made || is_fresh(holder));
        let may_be_itself = item.line.call == Call::Retain && lineage.is_a(class, owner);
        let was_there = self.made.get(&owner).is_some_and(|&(first, _)| first < taken.event);
        match other {
            Some(holder) if !(may_be_itself && is_being_made && holder < object) => {
                Holder::Alive(holder)
            }
            _ if may_be_itself => Holder::Alive(object),
            _ if depth == 0 && was_there => Holder::Gone,
            _ => Holder::Unknown,
        }
    }

    /// The youngest survivor of a class that was there at `moment`.
    pub fn latest(&self, class: Word, moment: Moment, except: usize) -> Option<usize> {
        self.youngest(class, moment, except).next()
    }

    /// Whether `part` was made while an object of the class of `whole` was being set up.
    fn is_part_of(&self, part: usize, whole: usize) -> bool {
        let Some(making) = self.pairing(part).items.first() else { return false };
        let sets_up = |caller: &Caller| {
            matches!(caller.function.role, Role::Constructor | Role::Init)
                && Some(caller.function.owner) == self.class(whole)
        };
        part > whole && making.site.game.iter().any(sets_up)
    }

    fn youngest(&self, class: Word, moment: Moment, except: usize) -> impl Iterator<Item = usize> {
        let objects = self.by_class.get(&class).map_or(&[][..], Vec::as_slice);
        let there = objects.partition_point(|&object| self.survivor(object).made < moment);
        objects[..there].iter().rev().copied().filter(move |&object| object != except)
    }

    /// A finding about one open reference.
    pub fn leak(&self, reference: &Reference, level: Level, count: u64, hanging: u64) -> Finding {
        let analysis = self.analysis;
        let (shape, pairing) = (self.shape(reference.object), self.pairing(reference.object));
        let item = self.item(reference);
        let mut finding = Finding::new(level, "leak.unreleased", analysis.class_name(shape), count);
        finding.message = format!("{} is never released{}", finding.subject(), with_more(hanging));
        let line = analysis.unpaired_line(pairing, reference.line);
        finding.blame(analysis.place(line), "nothing gives back the reference that this takes");
        let fix = match item.site.ownership {
            Ownership::Own => advice::FOR_AN_OPEN_REFERENCE,
            Ownership::Container if item.site.role() == Role::Capture => {
                "if the object keeps this lambda, they keep each other: clear the callback after the object's last use"
            }
            Ownership::Container => {
                "after the object's last use, remove it from this container or see that the container is destroyed"
            }
            Ownership::Engine => {
                "if the node is not used again, stop what this line starts when it is removed, as a removal with cleanup does"
            }
        };
        finding.advise("keep the memory until the game exits, and say nothing", fix);
        if line != item.site.line() {
            finding
                .related
                .extend(analysis.remark(item.site.line(), "the reference is taken here"));
        }
        let returned = analysis.norms.returns(item).and_then(|returns| returns.by);
        finding.related.extend(analysis.remark(returned, "other objects are given back here"));
        for rival in pairing.lasting().map(|pair| &pairing.items[pair.credit]) {
            if item.is_own()
                && rival.is_own()
                && rival.familiarity == 0
                && rival.site.owner() == item.site.owner()
            {
                finding.candidates.extend(
                    analysis.remark(rival.site.line(), "or this is the one never given back"),
                );
            }
        }
        finding.account = analysis.account(shape, pairing);
        finding.story = analysis.story(shape, pairing);
        if !item.is_own() {
            finding.story.iter_mut().for_each(|step| step.by_holder = false);
        }
        finding.story.push(analysis.step(Call::Shutdown, None));
        finding
    }
}

pub fn with_more(hanging: u64) -> String {
    match hanging {
        0 => String::new(),
        1 => ", and keeps 1 more object alive".to_owned(),
        _ => format!(", and keeps {hanging} more objects alive"),
    }
}

/// Marks `roots` and all that they hold, and says how many were not marked before.
pub fn reach(
    held: &[Vec<usize>],
    roots: impl IntoIterator<Item = usize>,
    marks: &mut [bool],
) -> u64 {
    let mut waiting: Vec<usize> = roots.into_iter().collect();
    let mut reached = 0;
    while let Some(object) = waiting.pop() {
        if !std::mem::replace(&mut marks[object], true) {
            reached += 1;
            waiting.extend(&held[object]);
        }
    }
    reached
}
