//! The sizes at which a program applied each kind of operation.
//!
//! A size counts as it was before the operation, and only if the operation named the structure or
//! changed it. Totals for the whole program, such as the frames so far, count for every operation.
//! All is kept up from events, so an operation costs no more here than it did in the model.

use crate::generate::Dimension;
use crate::program::{
    Activity, Callback, Event, Held, Holder, Id, Keyword, Model, Nesting, Op, Verb, involved,
};
use foldhash::HashMap;

/// A size in each dimension.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Sizes([u32; Dimension::ALL.len()]);

impl Sizes {
    fn of(&mut self, dimension: Dimension) -> &mut u32 {
        &mut self.0[dimension as usize]
    }

    fn reach(&mut self, dimension: Dimension, size: u32) {
        *self.of(dimension) = size.max(*self.of(dimension));
    }

    fn merge(&mut self, other: &Sizes) {
        self.0.iter_mut().zip(other.0).for_each(|(size, other)| *size = other.max(*size));
    }
}

/// The largest sizes for each kind of operation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Largest(Vec<Sizes>);

impl Default for Largest {
    fn default() -> Largest {
        Largest(Keyword::all().map(|_| Sizes::default()).collect())
    }
}

impl Largest {
    pub(super) fn get(&self, keyword: Keyword, dimension: Dimension) -> u32 {
        self.0[keyword as usize].0[dimension as usize]
    }

    pub(super) fn merge(&mut self, other: &Largest) {
        self.0.iter_mut().zip(&other.0).for_each(|(sizes, other)| sizes.merge(other));
    }
}

/// A node's children, or a container's items.
#[derive(Clone, Copy, Default)]
struct List {
    length: u32,
    removals: u32,
}

#[derive(Clone, Copy, Default)]
struct Shape {
    count: u32,
    holders: u32,
    entries: u32,
    children: List,
    items: List,
    generation: u32,
    uses: u32,
}

/// Follows the sizes of one program as it runs.
#[derive(Default)]
pub(super) struct Gauge {
    objects: Vec<Shape>,
    /// The entries in each pool.
    pools: Vec<u32>,
    /// How often each container lists each item.
    listed: HashMap<(Id, Id), u32>,
    /// The sizes of the program as a whole.
    totals: Sizes,
    nesting: Nesting<Depths>,
}

impl Gauge {
    /// Call this after each operation.
    pub(super) fn observe(&mut self, op: Op, model: &Model, largest: &mut Largest) {
        let named = op.operands().map(|id| id.0 as usize + 1).max().unwrap_or(0);
        let objects = self.objects.len().max(model.objects().len()).max(named);
        self.objects.resize(objects, Shape::default());
        self.pools.resize(self.pools.len().max(model.current_pool() as usize + 1), 0);
        let sizes = &mut largest.0[Keyword::of(op) as usize];
        sizes.merge(&self.totals);
        self.measure_structures(op, model, sizes);
        measure_nesting(&mut self.nesting, model.events(), sizes);
        self.update(op, model, sizes);
    }

    fn measure_structures(&self, op: Op, model: &Model, sizes: &mut Sizes) {
        op.operands().for_each(|id| self.measure_object(id, sizes));
        if let Some((Callback::Destroy, owner, _)) = op.callback()
            && let Some(owner) = model.objects().get(owner.0 as usize)
        {
            sizes.reach(Dimension::DestructorLines, owner.lines.len().saturating_sub(1) as u32);
        }
        if op == Op::Push {
            self.measure_holder(Holder::Pool(model.current_pool() - 1), sizes);
        }
        for &event in model.events() {
            involved(&[event]).for_each(|id| self.measure_object(id, sizes));
            if let Event::Took(holder, held) | Event::LetGo(holder, held) = event {
                self.measure_holder(holder, sizes);
                if let (Holder::Items(container), Held::Object(item)) = (holder, held) {
                    let times = self.listed.get(&(container, item));
                    sizes.reach(Dimension::Duplicates, times.copied().unwrap_or(0));
                }
            } else if let Event::Line(_, line) = event {
                sizes.reach(Dimension::DestructorLines, line as u32 + 1);
            }
        }
    }

    fn measure_object(&self, id: Id, sizes: &mut Sizes) {
        let shape = &self.objects[id.0 as usize];
        sizes.reach(Dimension::Count, shape.count);
        sizes.reach(Dimension::Holders, shape.holders);
        sizes.reach(Dimension::RepeatedEntries, shape.entries);
        sizes.reach(Dimension::Uses, shape.uses);
    }

    fn measure_holder(&self, holder: Holder, sizes: &mut Sizes) {
        match holder {
            Holder::Pool(pool) => sizes.reach(Dimension::Entries, self.pools[pool as usize]),
            Holder::Children(Id(node)) => {
                let children = self.objects[node as usize].children;
                sizes.reach(Dimension::Children, children.length);
                sizes.reach(Dimension::ChildTurnover, children.removals);
            }
            Holder::Items(Id(container)) => {
                let items = self.objects[container as usize].items;
                sizes.reach(Dimension::Items, items.length);
                sizes.reach(Dimension::ItemTurnover, items.removals);
            }
            // No dimension measures a member or a service.
            _ => {}
        }
    }

    fn update(&mut self, op: Op, model: &Model, sizes: &mut Sizes) {
        let mut maker: Option<Id> = None;
        for &event in model.events() {
            match event {
                Event::Took(holder, Held::Object(id)) => self.link(holder, id, 1),
                Event::LetGo(holder, Held::Object(id)) => self.link(holder, id, -1),
                Event::Dropped(id) => self.unlink_dropped(id, model),
                Event::Line(owner, _) => maker = Some(owner),
                Event::Call(Verb::New | Verb::Create, Id(id), _) => {
                    *self.totals.of(Dimension::LiveObjects) += 1;
                    *self.totals.of(Dimension::ObjectsMade) += 1;
                    let generation =
                        maker.map_or(0, |by| self.objects[by.0 as usize].generation + 1);
                    self.objects[id as usize].generation = generation;
                }
                Event::Destroyed(Id(id)) => {
                    *self.totals.of(Dimension::LiveObjects) -= 1;
                    sizes.reach(Dimension::Generations, self.objects[id as usize].generation);
                }
                _ => {}
            }
            involved(&[event]).for_each(|id| self.objects[id.0 as usize].count = model.count(id));
        }
        *self.totals.of(Dimension::NestedPools) = model.current_pool();
        match op {
            Op::Frame => *self.totals.of(Dimension::Frames) += 1,
            Op::Drain => *self.totals.of(Dimension::Drains) += 1,
            Op::Pop => *self.totals.of(Dimension::Pops) += 1,
            Op::Shutdown => *self.totals.of(Dimension::Shutdowns) += 1,
            Op::Call(Verb::Use, Id(id)) => self.objects[id as usize].uses += 1,
            _ => {}
        }
        if op == Op::Frame {
            let is_empty = involved(model.events()).next().is_none();
            let in_a_row = self.totals.of(Dimension::EmptyFrames);
            *in_a_row = if is_empty { *in_a_row + 1 } else { 0 };
        }
    }

    /// A dropped entry was in the pool that was current before the operation, or is now.
    fn unlink_dropped(&mut self, id: Id, model: &Model) {
        let before = *self.totals.of(Dimension::NestedPools);
        self.link(Holder::Pool(before.max(model.current_pool())), id, -1);
    }

    fn link(&mut self, holder: Holder, id: Id, change: i32) {
        let adjust = |size: &mut u32| *size = size.saturating_add_signed(change);
        let list = match holder {
            Holder::Pool(pool) => {
                adjust(&mut self.pools[pool as usize]);
                adjust(&mut self.objects[id.0 as usize].entries);
                return;
            }
            Holder::Children(node) => &mut self.objects[node.0 as usize].children,
            Holder::Items(container) => {
                adjust(self.listed.entry((container, id)).or_default());
                &mut self.objects[container.0 as usize].items
            }
            _ => return,
        };
        adjust(&mut list.length);
        list.removals += u32::from(change < 0);
        adjust(&mut self.objects[id.0 as usize].holders);
    }
}

/// The sizes that exist only while an operation runs.
fn measure_nesting(nesting: &mut Nesting<Depths>, events: &[Event], sizes: &mut Sizes) {
    // Each activity that an earlier operation began has ended, so `nesting` is as good as new.
    // What made the latest release, and so leads to the destruction that follows it.
    let mut link = None;
    let mut drain_autoreleases = 0;
    for &event in events {
        let depths = nesting.read(event);
        match event {
            Event::LetGo(Holder::Children(_), _) => link = Some(Dimension::TreeDepth),
            Event::LetGo(Holder::Items(_), _) => link = Some(Dimension::ContainerDepth),
            Event::LetGo(..) => link = None,
            Event::Line(..) => link = Some(Dimension::DestructorDepth),
            Event::Began(Activity::Destruction(_)) => {
                if let Some(dimension) = link {
                    *depths.sizes.of(dimension) += 1;
                    sizes.reach(dimension, *depths.sizes.of(dimension));
                }
            }
            Event::Began(Activity::Drain(_)) => (depths.in_drain, drain_autoreleases) = (true, 0),
            Event::Call(Verb::Create | Verb::Autorelease, ..) if depths.in_drain => {
                drain_autoreleases += 1;
                sizes.reach(Dimension::DrainAutoreleases, drain_autoreleases);
            }
            _ => {}
        }
    }
}

/// How many destructions of each kind are under way, and whether within a drain.
#[derive(Clone, Default)]
struct Depths {
    sizes: Sizes,
    in_drain: bool,
}
