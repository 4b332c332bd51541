//! Comparing the state after an operation, at a cost in proportion to what the operation did.

use super::compared::{Aspect, Compared};
use super::divergence::Mismatch;
use crate::program::{Event, Held, Holder, Id, Model, Op, involved};
use crate::subject::Subject;

/// Every count is compared after each of a program's first this many operations.
const SHORT_PROGRAM: usize = 1024;
/// So is everything else, while there are no more objects than this.
const FEW_OBJECTS: usize = 64;
/// Each time that a node is involved, it earns the comparison of this many children.
const CHILDREN_PER_VISIT: u32 = 64;

/// Decides what to compare, and compares it.
#[derive(Default)]
pub(super) struct Inspector {
    notes: Vec<Notes>,
    /// How many operations have been inspected.
    round: usize,
    next_sweep: usize,
    /// The objects that the latest operation touched, and room for the subject's counts.
    touched: Vec<Id>,
    counts: Vec<u32>,
}

/// What is kept for one object. The two sums spare a scan of the ledger.
#[derive(Clone, Copy, Default)]
struct Notes {
    holders: u32,
    children: u32,
    /// How many children it has earned since its list was last compared.
    credit: u32,
    /// The round in which it was last visited.
    visited: usize,
}

/// The two sides of a comparison, and its record.
pub(super) struct Sides<'a> {
    pub(super) model: &'a Model,
    pub(super) subject: &'a dyn Subject,
    pub(super) compared: &'a mut Compared,
}

impl Inspector {
    /// Takes its sums from the ledger.
    pub(super) fn recount(&mut self, model: &Model) {
        self.notes.clear();
        self.notes.resize(model.objects().len(), Notes::default());
        for (holder, held) in model.ledger().all() {
            self.add(holder, held, 1);
        }
    }

    fn add(&mut self, holder: Holder, held: Held, change: i32) {
        let Held::Object(id) = held else { return };
        let adjust = |sum: &mut u32| *sum = sum.strict_add_signed(change);
        adjust(&mut self.notes[id.0 as usize].holders);
        if let Holder::Children(parent) = holder {
            adjust(&mut self.notes[parent.0 as usize].children);
        }
    }

    /// Keeps the sums up, and lists what the operation touched.
    fn follow(&mut self, op: Op, model: &Model, changed: &[Id]) {
        self.notes.resize(model.objects().len(), Notes::default());
        self.touched.clear();
        op.operands().for_each(|id| self.touch(id));
        for &event in model.events() {
            match event {
                Event::Took(holder, held) => self.add(holder, held, 1),
                Event::LetGo(holder, held) => self.add(holder, held, -1),
                Event::Dropped(id) => self.notes[id.0 as usize].holders -= 1,
                _ => {}
            }
            involved(&[event]).for_each(|id| self.touch(id));
        }
        changed.iter().for_each(|&id| self.touch(id));
    }

    fn touch(&mut self, id: Id) {
        // Most repeats follow each other.
        if self.touched.last() != Some(&id) {
            self.touched.push(id);
        }
    }

    /// `changed` has the objects that the subject itself names.
    pub(super) fn after(
        &mut self,
        op: Op,
        changed: &[Id],
        mut sides: Sides<'_>,
    ) -> Result<(), Mismatch> {
        let model = sides.model;
        self.follow(op, model, changed);
        self.round += 1;
        let is_early = self.round <= SHORT_PROGRAM;
        let is_due = self.round >= self.next_sweep;

        // Counts come first, so that a subject that gives more is told the same about them.
        let mut compared = 0;
        if is_early || is_due {
            sides.every_count(&mut self.counts)?;
            compared = self.counts.len();
        }
        let mut others = self.touched.iter().filter(|id| id.0 as usize >= compared);
        others.try_for_each(|&id| sides.count(id))?;
        sides.pool_depth()?;

        for position in 0..self.touched.len() {
            self.visit(self.touched[position], &mut sides)?;
        }
        for &event in model.events() {
            if let Event::LetGo(Holder::Children(parent), _) = event {
                self.visit(parent, &mut sides)?;
            } else if let Event::Destroyed(parent) = event
                && self.notes[parent.0 as usize].children > 0
            {
                // `tree.list.pooled`: these lose their parent without an event of their own.
                let mut orphans = model.ledger().objects(Holder::Children(parent));
                orphans.try_for_each(|orphan| self.visit(orphan, &mut sides))?;
            }
        }
        if is_due || (is_early && self.notes.len() <= FEW_OBJECTS) {
            self.next_sweep = self.round + self.notes.len();
            let mut alive = model.ids().filter(|&id| model.count(id) > 0);
            alive.try_for_each(|id| self.visit(id, &mut sides))?;
        }
        Ok(())
    }

    /// Compares everything, with sums that come straight from the ledger.
    pub(super) fn at_end(&mut self, mut sides: Sides<'_>) -> Result<(), Mismatch> {
        self.recount(sides.model);
        self.round += 1;
        self.notes.iter_mut().for_each(|notes| notes.credit = notes.children);
        sides.every_count(&mut self.counts)?;
        sides.model.ids().try_for_each(|id| self.visit(id, &mut sides))
    }

    #[inline(always)]
    fn visit(&mut self, id: Id, sides: &mut Sides<'_>) -> Result<(), Mismatch> {
        let unvisited = |notes: &&mut Notes| notes.visited != self.round;
        let Some(notes) = self.notes.get_mut(id.0 as usize).filter(unvisited) else {
            return Ok(());
        };
        notes.visited = self.round;
        sides.holders(id, notes.holders)?;
        if sides.model.count(id) == 0 {
            return Ok(());
        }
        sides.parent(id)?;
        notes.credit = notes.credit.saturating_add(CHILDREN_PER_VISIT);
        if notes.credit >= notes.children && sides.children(id, notes.children)? {
            notes.credit = 0;
        }
        Ok(())
    }
}

impl Sides<'_> {
    fn count(&self, id: Id) -> Result<(), Mismatch> {
        let (model, subject) = (self.model.count(id), self.subject.count(id));
        if model == subject { Ok(()) } else { Err(Mismatch::Count(id, model, subject)) }
    }

    fn every_count(&self, counts: &mut Vec<u32>) -> Result<(), Mismatch> {
        counts.resize(self.model.objects().len(), 0);
        self.subject.counts(counts);
        match self.model.ids().zip(&*counts).find(|&(id, &count)| self.model.count(id) != count) {
            Some((id, &subject)) => Err(Mismatch::Count(id, self.model.count(id), subject)),
            None => Ok(()),
        }
    }

    fn pool_depth(&mut self) -> Result<(), Mismatch> {
        let Some(subject) = self.subject.pool_depth() else { return Ok(()) };
        let model = self.model.current_pool();
        self.compared.note_if(model > 0, Aspect::PoolDepth);
        if model == subject { Ok(()) } else { Err(Mismatch::PoolDepth(model, subject)) }
    }

    fn holders(&mut self, id: Id, model: u32) -> Result<(), Mismatch> {
        let Some(subject) = self.subject.holder_count(id) else { return Ok(()) };
        self.compared.note_if(model > 0, Aspect::Holders);
        if model == subject { Ok(()) } else { Err(Mismatch::Holders(id, model, subject)) }
    }

    fn parent(&mut self, id: Id) -> Result<(), Mismatch> {
        let Some(subject) = self.subject.parent_of(id) else { return Ok(()) };
        let model = self.model.object(id).parent;
        self.compared.note_if(model.is_some(), Aspect::Parents);
        if model == subject { Ok(()) } else { Err(Mismatch::Parent(id, model, subject)) }
    }

    /// Returns whether the subject gave them. The model has `length` of them.
    #[inline]
    fn children(&mut self, id: Id, length: u32) -> Result<bool, Mismatch> {
        let Some(subject) = self.subject.children_of(id) else { return Ok(false) };
        let model = || self.model.ledger().objects(Holder::Children(id));
        self.compared.note_if(length > 1, Aspect::ChildOrder);
        let is_alike = || model().zip(&subject).all(|(model, &subject)| model == subject);
        if subject.len() == length as usize && (length == 0 || is_alike()) {
            return Ok(true);
        }
        Err(Mismatch::Children(id, model().collect(), subject))
    }
}
