//! From an id to its object, or to the fault that refuses the operation.

use crate::error::{Error, FaultKind};
use crate::store::{Id, Live, Slab};

impl<T> Slab<T> {
    /// `object.dead`
    #[inline]
    pub(crate) fn find(&self, id: Id) -> Result<&Live<T>, Error> {
        self.get(id).ok_or_else(|| self.refusal(FaultKind::Dead, id))
    }

    /// For a fault that the calls on the object may explain.
    #[inline(always)]
    pub(crate) fn refusal(&self, kind: FaultKind, id: Id) -> Error {
        Error::refused(kind, Some(id)).explained(&self.call_sites)
    }

    #[inline]
    pub(crate) fn find_mut(&mut self, id: Id) -> Result<&mut Live<T>, Error> {
        self.find(id)?;
        Ok(self.live(id.index()))
    }
}
