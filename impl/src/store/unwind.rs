//! Panics in users' code.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// The first panic of the running operation, kept until the runtime is consistent again.
#[derive(Default)]
pub(crate) struct Unwind(pub(crate) Option<Box<dyn Any + Send>>);

impl Unwind {
    #[inline(always)]
    pub(crate) fn guard(&mut self, user_code: impl FnOnce()) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(user_code)) {
            self.0.get_or_insert(panic);
        }
    }

    #[inline(always)]
    pub(crate) fn resume(&mut self) {
        if self.0.is_some() {
            self.resume_panic();
        }
    }

    #[cold]
    fn resume_panic(&mut self) {
        if let Some(panic) = self.0.take() {
            resume_unwind(panic);
        }
    }
}
