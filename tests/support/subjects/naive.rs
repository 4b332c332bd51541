//! A third implementation, as plain as can be: vectors, scans and recursion. It obeys the rules
//! unless one of its defects is switched on.

mod members;

use super::defect::Defect::{self, *};
use poolproof_harness::{
    Abilities, Extension, Failure, Fault, FaultKind, Id, Observation, Op, RuleSet, Setup, Subject,
    Verb, Word,
};
use std::collections::VecDeque;
use std::mem::take;

#[derive(Clone, Default)]
struct Object {
    made: bool,
    count: u32,
    parent: Option<Id>,
    children: Vec<Id>,
    items: Vec<Id>,
    fields: Vec<(Word, Option<Id>)>,
    keys: Vec<(Word, Id)>,
    actions: Vec<Op>,
    had_child: bool,
    most_children: usize,
    erasures: u32,
}

#[derive(Clone, Copy)]
struct Entry {
    id: Id,
    /// The entry is for the child list of `id`.
    list: bool,
    /// It was in its pool when the running drain of that pool began.
    claimed: bool,
}

#[derive(Default)]
pub struct Naive {
    defect: Option<Defect>,
    fault_free_only: bool,
    has_extensions: bool,
    setup: Option<Setup>,
    objects: Vec<Object>,
    pools: Vec<Vec<Entry>>,
    /// Pushes that `PoolDepthCapped` has ignored.
    phantom_pools: u32,
    frames: u32,
    /// The destructions that are under way.
    depth: u32,
    /// The autoreleases during the running drain.
    late: u32,
    draining: bool,
    losing: bool,
    busy: Option<Id>,
    /// Under `BreadthFirst`, the dead objects that have yet to release what they hold.
    queue: VecDeque<Id>,
    seen: Observation,
}

type Verdict = Result<(), Fault>;

fn refuse_if(wrong: bool, kind: FaultKind, id: Id) -> Verdict {
    if wrong { Err(Fault(kind, Some(id))) } else { Ok(()) }
}

impl Naive {
    pub fn with(defect: Defect) -> Naive {
        Naive { defect: Some(defect), ..Naive::default() }
    }

    /// Asks to be treated like an external engine.
    pub fn fault_free_only(self) -> Naive {
        Naive { fault_free_only: true, ..self }
    }

    /// Also asks for members and for destructors that change lists. It has none of their faults.
    pub fn with_extensions(self) -> Naive {
        Naive { has_extensions: true, ..self.fault_free_only() }
    }

    pub fn has(&self, defect: Defect) -> bool {
        self.defect == Some(defect)
    }

    fn is(&self, rule_set: RuleSet) -> bool {
        self.setup.unwrap().rule_set == rule_set
    }

    fn old(&self) -> bool {
        self.is(RuleSet::V2_2)
    }

    fn at(&mut self, Id(id): Id) -> &mut Object {
        self.objects.resize(self.objects.len().max(id as usize + 1), Object::default());
        &mut self.objects[id as usize]
    }

    fn alive(&self, ids: &[Id]) -> Verdict {
        // A destructor may name its own object, and a program over the extensions has no faults.
        if self.has_extensions {
            return Ok(());
        }
        ids.iter().try_for_each(|&id| refuse_if(self.count(id) == 0, FaultKind::Dead, id))
    }

    fn run(&mut self, op: Op) -> Verdict {
        match op {
            Op::Call(verb, id) => self.call(verb, id)?,
            Op::Delete(id) if self.has(DeleteReleases) => self.call(Verb::Release, id)?,
            Op::Delete(id) => self.alive(&[id]).and_then(|()| self.destroy(id))?,
            Op::AddChild(parent, child) => self.add_child(parent, child)?,
            Op::RemoveChild(parent, child) => self.remove_child(parent, child)?,
            Op::RemoveFromParent(child) => {
                self.alive(&[child])?;
                self.at(child).parent.map_or(Ok(()), |parent| self.remove_child(parent, child))?;
            }
            Op::RemoveChildren(parent) => {
                self.alive(&[parent])?;
                self.busy = Some(parent);
                self.disown(parent);
                self.release_all(parent, |object| &mut object.children);
            }
            Op::Insert(container, item) => {
                self.alive(&[container, item])?;
                if !(self.has(DuplicateSkipped) && self.at(container).items.contains(&item)) {
                    self.retain(item)?;
                    self.at(container).items.push(item);
                }
            }
            Op::Erase(container, item) => self.erase(container, item)?,
            Op::Push => self.push(),
            Op::Pop => self.pop()?,
            Op::Frame if self.has(FrameSkipped) && self.frames.is_multiple_of(16) => {}
            Op::Frame if self.pools.len() > 1 && self.frame_pops() => self.pop()?,
            Op::Drain | Op::Frame => {
                let lossy =
                    self.is(RuleSet::V3_0) && !self.has(ReentryKept) || self.has(ReentryLost);
                self.drain(self.pools.len() - 1, lossy);
            }
            Op::Shutdown => self.shutdown(),
            Op::Member(call) => self.member(call)?,
            Op::OnDestroy(..) | Op::On(..) => {
                let (_, owner, line) = op.callback().unwrap();
                if self.at(owner).made {
                    self.alive(&[owner])?;
                }
                if !(self.has(LinesCapped) && self.at(owner).actions.len() == 100) {
                    self.at(owner).actions.push(line.op());
                }
            }
            _ => unimplemented!("{op:?}"),
        }
        Ok(())
    }

    fn call(&mut self, verb: Verb, mut id: Id) -> Verdict {
        if matches!(verb, Verb::New | Verb::Create) {
            (self.at(id).made, self.at(id).count) = (true, 1);
        } else if self.has(StaleIdReused) && self.count(id) == 0 {
            id = Id(self.objects.len().saturating_sub(1) as u32);
        }
        if !(verb == Verb::Use && self.has(StaleUseAccepted)) {
            self.alive(&[id])?;
        }
        match verb {
            Verb::New | Verb::Use => {}
            Verb::Retain => self.retain(id)?,
            Verb::Release if self.has(ReleaseIgnored) && self.count(id) > 1 => {}
            Verb::Release => self.release(id),
            Verb::Create | Verb::Autorelease => {
                let base = self.has(AutoreleaseIntoBase)
                    || verb == Verb::Create && self.has(CreateIntoBase);
                let pool = if base { 0 } else { self.pools.len() - 1 };
                let merged = self.has(EntriesMerged) && self.pools[pool].iter().any(|e| e.id == id);
                self.late += u32::from(self.draining);
                let overflows = self.has(LateEntriesCapped) && self.draining && self.late > 128;
                if !self.losing && !merged && !overflows {
                    self.pools[pool].push(Entry { id, list: false, claimed: false });
                }
            }
        }
        Ok(())
    }

    fn retain(&mut self, id: Id) -> Verdict {
        let most =
            self.setup.unwrap().max_count.get().saturating_add(self.has(OverflowLate).into());
        refuse_if(self.count(id) == most, FaultKind::Overflow, id)?;
        self.at(id).count += u32::from(!(self.has(CountSaturates) && self.count(id) == 255));
        Ok(())
    }

    fn release(&mut self, id: Id) {
        if self.count(id) > 1 {
            self.at(id).count -= 1;
        } else if let Err(fault) = self.destroy(id) {
            self.seen.faults.push(fault);
        }
    }

    fn held(&self, id: Id) -> bool {
        let droppable = |pool: usize, entry: &Entry| {
            (self.old() && !self.has(EntriesNotDropped))
                && (pool == self.pools.len() - 1 || self.has(OuterEntriesDropped))
                && (!entry.claimed || self.has(ClaimedEntriesDropped))
        };
        let holds = |pool, entry: &Entry| entry.id == id && !entry.list && !droppable(pool, entry);
        let pooled =
            self.pools.iter().enumerate().any(|(at, pool)| pool.iter().any(|e| holds(at, e)));
        pooled && !(self.draining && self.has(HeldCheckOffInDrain))
            || self.objects.iter().any(|object| object.children.contains(&id))
            || self.objects.iter().any(|o| o.items.contains(&id) && !self.has(HeldCheckSkipsItems))
    }

    fn destroy(&mut self, id: Id) -> Verdict {
        refuse_if(self.held(id), FaultKind::Held, id)?;
        let checks_busy = !self.has(NoBusyCheck) && !self.has_extensions;
        refuse_if(self.busy == Some(id) && checks_busy, FaultKind::Busy, id)?;
        self.pools.iter_mut().for_each(|pool| pool.retain(|entry| entry.id != id || entry.list));
        self.at(id).count = 0;
        self.seen.destroyed.push(id);
        if !self.has(BreadthFirst) {
            self.depth += 1;
            if !(self.has(CascadeStops) && self.depth >= 16) {
                self.dismantle(id);
            }
            self.depth -= 1;
            return Ok(());
        }
        self.queue.push_back(id);
        let outermost = self.queue.len() == 1;
        while let Some(&next) = self.queue.front().filter(|_| outermost) {
            self.dismantle(next);
            self.queue.pop_front();
        }
        Ok(())
    }

    fn dismantle(&mut self, id: Id) {
        let actions: fn(&mut Naive, Id) = |this, id| {
            let mut actions = take(&mut this.at(id).actions);
            if this.has(ActionsReversed) {
                actions.reverse();
            }
            for line in actions.into_iter().filter(|&line| line != Op::Call(Verb::Use, id)) {
                let refusal = this.run(line).err();
                this.seen.faults.extend(refusal);
            }
        };
        let items: fn(&mut Naive, Id) = |this, id| {
            if !this.has(FieldsAfterItems) {
                this.release_fields(id);
            }
            this.release_all(id, |object| &mut object.items);
            this.release_fields(id);
            this.release_keys(id);
        };
        let children: fn(&mut Naive, Id) = |this, id| {
            if !this.has(OrphanKeepsParent) {
                this.disown(id);
            }
            this.release_child_list(id);
        };
        let parts = match self.defect {
            Some(ChildrenLeak) => vec![actions, items],
            Some(ItemsLeak) => vec![actions, children],
            Some(ChildrenBeforeItems) => vec![actions, children, items],
            Some(ActionsLast) => vec![items, children, actions],
            _ => vec![actions, items, children],
        };
        parts.into_iter().for_each(|part| part(self, id));
    }

    fn disown(&mut self, parent: Id) {
        for child in self.at(parent).children.clone() {
            self.at(child).parent.take_if(|linked| *linked == parent);
        }
    }

    fn release_child_list(&mut self, node: Id) {
        if self.count(node) == 0 && !self.pools.iter().flatten().any(|e| e.list && e.id == node) {
            self.release_all(node, |object| &mut object.children);
        }
    }

    fn release_all(&mut self, holder: Id, list: fn(&mut Object) -> &mut Vec<Id>) {
        let backwards = self.old() != self.has(ReleaseOrderReversed);
        while let Some(last) = list(self.at(holder)).len().checked_sub(1) {
            let next = list(self.at(holder)).remove(if backwards { last } else { 0 });
            self.release(next);
        }
    }

    fn add_child(&mut self, parent: Id, child: Id) -> Verdict {
        self.alive(&[parent, child])?;
        let reach = match self.defect {
            Some(CycleCheckShallow) => 1,
            Some(CycleCheckBounded) => 64,
            _ => self.objects.len(),
        };
        let ancestors =
            std::iter::successors(Some(parent), |id| self.objects[id.0 as usize].parent);
        let cycle = refuse_if(ancestors.take(reach).any(|id| id == child), FaultKind::Cycle, child);
        let reparent = refuse_if(self.at(child).parent.is_some(), FaultKind::Reparent, child);
        if self.has(CycleBeforeReparent) { cycle.and(reparent) } else { reparent.and(cycle) }?;
        self.retain(child)?;
        let refilled = self.has(ChildListPooledAgain) && self.at(parent).children.is_empty();
        if self.old() && !self.has(ChildListNotPooled) && (!self.at(parent).had_child || refilled) {
            self.pools.last_mut().unwrap().push(Entry { id: parent, list: true, claimed: false });
        }
        (self.at(parent).had_child, self.at(child).parent) = (true, Some(parent));
        let parent = self.at(parent);
        parent.children.push(child);
        parent.most_children = parent.most_children.max(parent.children.len());
        Ok(())
    }

    fn remove_child(&mut self, parent: Id, child: Id) -> Verdict {
        self.alive(&[parent, child])?;
        let Object { ref children, most_children, .. } = *self.at(parent);
        let width = children.len();
        let swap = self.has(SiblingSwapped) || self.has(SiblingSwappedWhenWide) && width > 8;
        let shrinks =
            self.has(ShrinkingLosesChild) && most_children >= 32 && width == most_children / 4;
        let children = &mut self.at(parent).children;
        if let Some(at) = children.iter().position(|&listed| listed == child) {
            _ = if swap { children.swap_remove(at) } else { children.remove(at) };
            if shrinks {
                children.pop();
            }
            (self.busy, self.at(child).parent) = (Some(parent), None);
            self.release(child);
        } else if self.has(StrangerReleased) {
            self.release(child);
        }
        Ok(())
    }

    fn erase(&mut self, container: Id, item: Id) -> Verdict {
        self.alive(&[container, item])?;
        self.busy = (self.old() && !self.has(EraseNotBusy)).then_some(container);
        let (defect, items) = (self.defect, &mut self.at(container).items);
        let before = items.len();
        let found: Vec<usize> = (0..before).filter(|&at| items[at] == item).collect();
        match (defect, found.as_slice()) {
            (_, []) => {}
            (Some(EraseAll), _) => items.retain(|&listed| listed != item),
            (Some(ItemSwapped), &[first, ..]) => _ = items.swap_remove(first),
            (Some(ItemSwappedWhenLong), &[first, ..]) if before > 64 => {
                _ = items.swap_remove(first)
            }
            (Some(EraseLast), &[.., at]) | (_, &[at, ..]) => _ = items.remove(at),
        }
        let releases = (before - items.len()).max(usize::from(defect == Some(AbsentItemReleased)));
        self.at(container).erasures += releases as u32;
        if !(self.has(EraseWearsOut) && self.at(container).erasures == 256) {
            (0..releases).for_each(|_| self.release(item));
        }
        Ok(())
    }

    fn frame_pops(&self) -> bool {
        self.old() && !self.has(FrameDrains) || self.has(FramePops)
    }

    fn push(&mut self) {
        if self.has(PushDrains) {
            self.drain(self.pools.len() - 1, false);
        }
        if self.has(PoolDepthCapped) && self.pools.len() == 3 {
            self.phantom_pools += 1;
        } else {
            self.pools.push(Vec::new());
        }
    }

    fn pop(&mut self) -> Verdict {
        let current = self.pools.len() - 1;
        if current == 0 && !self.old() {
            return if self.has(UnderflowIgnored) {
                Ok(())
            } else {
                Err(Fault(FaultKind::Underflow, None))
            };
        }
        self.drain(current, !self.old() && !self.has(PopHandsDown));
        if self.phantom_pools > 0 {
            self.phantom_pools -= 1;
        } else if current > 0 {
            let late = self.pools.remove(current);
            self.pools[current - 1].extend(late);
            if self.has(PopDrainsOuter) || self.has(DeepPopDrainsOuter) && current > 32 {
                self.drain(current - 1, false);
            }
        }
        Ok(())
    }

    fn shutdown(&mut self) {
        if self.old() && !self.has(ShutdownReversed) {
            (0..self.pools.len()).for_each(|pool| self.drain(pool, false));
        } else {
            let outermost = if self.has(ShutdownSkipsOuter) { self.pools.len() - 1 } else { 0 };
            for pool in (outermost..self.pools.len()).rev() {
                self.pools.truncate(pool + 1);
                self.drain(pool, !self.old());
            }
        }
        (self.pools, self.phantom_pools) = (vec![Vec::new()], 0);
    }

    fn drain(&mut self, pool: usize, lossy: bool) {
        (self.draining, self.losing) = (true, lossy);
        self.pools[pool].iter_mut().for_each(|entry| entry.claimed = true);
        if self.has(DrainCapped) {
            self.pools[pool].truncate(150);
        }
        self.late = 0;
        if self.has(DrainInBlocks) && self.pools[pool].len() > 2048 {
            self.pools[pool].rotate_left(2048);
        }
        if self.has(DrainSortedByName) {
            self.pools[pool].sort_by_key(|entry| entry.id);
        }
        let takes_late = self.old() || self.has(ReentryReleased);
        let newest_first = self.old() != self.has(DrainReversed);
        loop {
            let (mut entries, due) =
                (self.pools[pool].iter(), |entry: &Entry| entry.claimed || takes_late);
            let Some(at) =
                (if newest_first { entries.rposition(due) } else { entries.position(due) })
            else {
                break;
            };
            let Entry { id, list, .. } = self.pools[pool].remove(at);
            if list { self.release_child_list(id) } else { self.release(id) }
        }
        (self.draining, self.losing) = (false, false);
    }
}

impl Subject for Naive {
    fn start(&mut self, setup: Setup) -> Result<(), Failure> {
        let Naive { defect, fault_free_only, has_extensions, .. } = *self;
        let (setup, pools) = (Some(setup), vec![Vec::new()]);
        *self = Naive { defect, fault_free_only, has_extensions, setup, pools, ..Naive::default() };
        Ok(())
    }

    fn apply(&mut self, op: Op, seen: &mut Observation) -> Result<(), Failure> {
        self.busy = None;
        self.frames += u32::from(op == Op::Frame);
        let refusal = self.run(op).err();
        self.seen.faults.extend(refusal);
        *seen = take(&mut self.seen);
        Ok(())
    }

    fn count(&self, id: Id) -> u32 {
        self.objects.get(id.0 as usize).map_or(0, |object| object.count)
    }

    fn abilities(&self) -> Abilities {
        match (self.has_extensions, self.fault_free_only) {
            (true, _) => Abilities::default().with([Extension::Destructors, Extension::Members]),
            (false, true) => Abilities::default(),
            (false, false) => Abilities::core(),
        }
    }
}
