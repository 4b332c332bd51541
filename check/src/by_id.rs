//! A value for each object. Ids count up from 0, so this is quicker than a hash map.

use poolproof_harness::program::Id;

#[derive(Default)]
pub(crate) struct ById<T>(Vec<T>);

impl<T: Default> ById<T> {
    /// `None` stands for the default too.
    pub(crate) fn get(&self, Id(id): Id) -> Option<&T> {
        self.0.get(id as usize)
    }

    pub(crate) fn entry(&mut self, Id(id): Id) -> &mut T {
        if self.0.len() <= id as usize {
            self.0.resize_with(id as usize + 1, T::default);
        }
        &mut self.0[id as usize]
    }
}
