//! From an id to its object, or to the fault that refuses the operation.

use crate::error::{Error, FaultKind};
use crate::store::{Id, Live, Slab};

impl<T> Slab<T> {
    /// `object.dead`
    #[inline]
    pub(crate) fn find(&self, id: Id) -> Result<&Live<T>, Error> {
        self.get(id).ok_or_else(|| Error::refused(FaultKind::Dead, Some(id)))
    }

    #[inline]
    pub(crate) fn find_mut(&mut self, id: Id) -> Result<&mut Live<T>, Error> {
        self.find(id)?;
        Ok(self.live(id.index()))
    }
}
