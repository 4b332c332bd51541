//! The order of a node's children, which is the order of walks and of their release.

use crate::error::Error;
use crate::runtime::Runtime;
use crate::store::Id;
use std::iter::successors;

impl<T> Runtime<T> {
    /// Moves `node` to just before `sibling`, in O(1), and says whether the two have the same parent.
    /// If they do not, nothing changes.
    ///
    /// # Errors
    /// `object.dead`
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn place_before(&mut self, node: Id, sibling: Id) -> Result<bool, Error> {
        self.slab.call_sites.enter();
        let Some(parent) = self.common_parent(node, sibling)? else { return Ok(false) };
        self.slab.move_before(parent, node.index(), Some(sibling.index()));
        Ok(true)
    }

    /// The same, but to just after `sibling`.
    ///
    /// # Errors
    /// `object.dead`
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn place_after(&mut self, node: Id, sibling: Id) -> Result<bool, Error> {
        self.slab.call_sites.enter();
        let Some(parent) = self.common_parent(node, sibling)? else { return Ok(false) };
        self.slab.move_before(parent, node.index(), self.slab.next_sibling(sibling.index()));
        Ok(true)
    }

    /// `sortAllChildren`: sorts the children by a key of their data. Those with equal keys keep
    /// their order, as in the engine. Children that are in order already cost one pass.
    ///
    /// ```
    /// # let mut game = poolproof_runtime::Runtime::default();
    /// let layer = game.alloc(0);
    /// for z in [5, -1, 2] {
    ///     let sprite = game.create(z);
    ///     game.add_child(layer, sprite)?;
    /// }
    /// game.sort_children_by_key(layer, |&z| z)?;
    /// assert!(game.children(layer)?.rev().map(|sprite| game[sprite]).eq([5, 2, -1]));
    /// # Ok::<(), poolproof_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// `object.dead`
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn sort_children_by_key<K: Ord>(
        &mut self,
        parent: Id,
        mut key: impl FnMut(&T) -> K,
    ) -> Result<(), Error> {
        self.slab.call_sites.enter();
        self.slab.find(parent)?;
        let slab = &self.slab;
        let children = successors(slab.first_child(parent.index()), |&it| slab.next_sibling(it));
        let mut key = |child| key(slab.data(child));
        if children.clone().is_sorted_by_key(&mut key) {
            return Ok(());
        }
        let mut keyed = Vec::with_capacity(slab.child_count(parent.index()) as usize);
        keyed.extend(children.map(|child| (key(child), child)));
        keyed.sort_by(|(one, _), (other, _)| one.cmp(other));
        let sorted: Vec<u32> = keyed.into_iter().map(|(_, child)| child).collect();
        self.slab.reorder(parent.index(), &sorted);
        Ok(())
    }

    #[cfg_attr(feature = "call-sites", track_caller)]
    fn common_parent(&self, one: Id, other: Id) -> Result<Option<u32>, Error> {
        let parents = (self.parent(one)?, self.parent(other)?);
        Ok(parents.0.filter(|_| parents.0 == parents.1).map(Id::index))
    }
}
