//! What is alive, and who holds it.

use crate::runtime::Runtime;
use crate::store::{Id, V2_2Entry};

/// Something that holds a reference and will release it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Holder {
    /// The pool at this depth. The base pool is 0.
    Pool(usize),
    /// The object's parent.
    Parent(Id),
    /// A container.
    Container(Id),
    /// (2.2) The child list of a dead parent, which waits in the pool at this depth.
    ChildList(usize),
    /// A field of this object.
    Field(Id),
    /// A key of this map.
    Key(Id),
}

/// One line of a [`census`](Runtime::census).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Alive {
    /// The object.
    pub id: Id,
    /// Its count. What the holders do not explain was taken by `alloc`, `retain` or a handle.
    pub count: u32,
    /// Its holders, once for each reference.
    pub holders: Vec<Holder>,
}

impl<T> Runtime<T> {
    /// How many pool entries, parents, containers, fields and keys hold the object, in O(1). 0 if it is dead.
    #[inline]
    pub fn holder_count(&self, id: Id) -> u32 {
        self.slab.get(id).map_or(0, |live| live.counts.holds())
    }

    /// Every live object with its holders, in no particular order. After
    /// [`shutdown`](Self::shutdown), these have leaked, and
    /// [`leak_report`](Self::leak_report) says why.
    ///
    /// ```
    /// use poolproof_runtime::{Holder, Runtime};
    ///
    /// let mut game = Runtime::default();
    /// let layer = game.create("layer");
    /// game.insert(layer, layer)?;
    /// game.shutdown()?;
    /// assert_eq!(game.census()[0].holders, [Holder::Container(layer)]);
    /// # Ok::<(), poolproof_runtime::Error>(())
    /// ```
    pub fn census(&self) -> Vec<Alive> {
        let mut holders = vec![Vec::new(); self.slab.slots.len()];
        let pool_at = |position| self.marks.partition_point(|&mark| mark <= position);
        for (position, &index) in self.slab.lists.entries().iter().enumerate() {
            holders[index as usize].push(Holder::Pool(pool_at(position)));
        }
        for (position, entry) in self.v2_2.entries().iter().enumerate() {
            let pool = pool_at(position);
            match entry {
                V2_2Entry::Object { index, .. } => {
                    holders[*index as usize].push(Holder::Pool(pool))
                }
                V2_2Entry::Orphans(children) => {
                    for &child in children {
                        holders[child as usize].push(Holder::ChildList(pool));
                    }
                }
                V2_2Entry::ChildList(_) | V2_2Entry::Blank => {}
            }
        }
        for (id, _) in self.iter() {
            for child in self.children(id).into_iter().flatten() {
                holders[child.index() as usize].push(Holder::Parent(id));
            }
            for item in self.items(id).into_iter().flatten() {
                holders[item.index() as usize].push(Holder::Container(id));
            }
            for (_, value) in self.extras.fields(self.slab.slots[id.index() as usize].attachments) {
                holders[value as usize].push(Holder::Field(id));
            }
            for extra in self.extra_of(id).into_iter().flatten() {
                for (_, value) in extra.keys.iter() {
                    holders[value as usize].push(Holder::Key(id));
                }
            }
        }
        let mut census = Vec::new();
        for (id, _) in self.iter() {
            let holders = std::mem::take(&mut holders[id.index() as usize]);
            census.push(Alive { id, count: self.count(id), holders });
        }
        census
    }
}
