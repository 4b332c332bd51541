//! Reaching objects' data.

use crate::error::Error;
use crate::runtime::Runtime;
use crate::store::Id;
use std::ops::{Index, IndexMut};

impl<T> Runtime<T> {
    /// Whether the object has been made in this runtime, and its destruction has not begun.
    #[inline]
    pub fn is_alive(&self, id: Id) -> bool {
        self.slab.get(id).is_some()
    }

    /// The object's data. `game[id]` is the same, but panics where this gives an error.
    ///
    /// # Errors
    /// `object.dead`
    #[inline]
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn get(&self, id: Id) -> Result<&T, Error> {
        self.slab.call_sites.enter();
        Ok(&self.slab.find(id)?.data)
    }

    /// The object's data, to change.
    ///
    /// # Errors
    /// `object.dead`
    #[inline]
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn get_mut(&mut self, id: Id) -> Result<&mut T, Error> {
        self.slab.call_sites.enter();
        Ok(&mut self.slab.find_mut(id)?.data)
    }

    /// The data of several objects at once. `None` if one is dead, or is named twice.
    ///
    /// ```
    /// # let mut game = poolproof_runtime::Runtime::default();
    /// let [hero, potion] = [70, 30].map(|health| game.create(health));
    /// if let Some([hero, potion]) = game.get_disjoint_mut([hero, potion]) {
    ///     *hero += std::mem::take(potion);
    /// }
    /// assert_eq!((game[hero], game[potion]), (100, 0));
    /// assert_eq!(game.get_disjoint_mut([hero, hero]), None);
    /// ```
    #[inline]
    pub fn get_disjoint_mut<const N: usize>(&mut self, ids: [Id; N]) -> Option<[&mut T; N]> {
        if !ids.iter().all(|&id| self.is_alive(id)) {
            return None;
        }
        let slots = self.slab.slots.get_disjoint_mut(ids.map(|id| id.index() as usize)).ok()?;
        Some(slots.map(|slot| &mut slot.live.as_mut().expect("each is alive").data))
    }

    /// Every live object with its data, in no particular order. It passes over the places that an
    /// earlier call has found empty, so a peak in the number of objects slows it only once.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (Id, &T)> {
        self.slab.iter()
    }

    /// Every live object with its data to change, in no particular order.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Id, &mut T)> {
        self.slab.iter_mut()
    }
}

impl<T> Index<Id> for Runtime<T> {
    type Output = T;

    /// # Panics
    /// On `object.dead`.
    #[inline]
    #[track_caller]
    fn index(&self, id: Id) -> &T {
        match self.get(id) {
            Ok(data) => data,
            Err(error) => panic!("{error}"),
        }
    }
}

impl<T> IndexMut<Id> for Runtime<T> {
    /// # Panics
    /// On `object.dead`.
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, id: Id) -> &mut T {
        match self.get_mut(id) {
            Ok(data) => data,
            Err(error) => panic!("{error}"),
        }
    }
}
