//! What a destructor is given, and the tasks that it adds to.
//!
//! A task can hold a destructor, whose context holds the tasks, so these types share a file.

use crate::error::Error;
use crate::store::{Id, Siblings, Slab};
use std::fmt;

pub(crate) type Destructor<T> = Box<dyn FnOnce(&mut T, &mut Context<'_, T>)>;

/// Something that the running operation has yet to do. The newest task is done first.
pub(crate) enum Task<T> {
    /// Runs on the innermost of `Runtime::dying`.
    Destructor(Destructor<T>),
    /// Drops the innermost of `Runtime::dying`.
    DropData,
    Call(Call<T>),
    /// Releases this row's items, from the end.
    Items(u32),
    Children(Siblings),
}

/// A call that a destructor has asked for.
pub(crate) enum Call<T> {
    /// Makes the object for which this slot is reserved.
    Fill(u32, T),
    Retain(Id),
    Release(Id),
    Autorelease(Id),
    Touch(Id),
    OnDestroy(Id, Destructor<T>),
}

/// What a destructor may do.
///
/// [`get`](Self::get) and [`get_mut`](Self::get_mut) answer at once. The other calls are carried out
/// when the destructor returns, in order, each cascade finishing before the next call; their faults
/// are reported by the operation that destroyed the object. Nothing recurses, so a chain of
/// destructors may be of any length.
pub struct Context<'a, T> {
    pub(crate) slab: &'a mut Slab<T>,
    pub(crate) tasks: &'a mut Vec<Task<T>>,
}

impl<T> Context<'_, T> {
    /// See [`Runtime::get`](crate::Runtime::get).
    ///
    /// # Errors
    /// `object.dead`
    pub fn get(&self, id: Id) -> Result<&T, Error> {
        Ok(&self.slab.find(id)?.data)
    }

    /// See [`Runtime::get_mut`](crate::Runtime::get_mut).
    ///
    /// # Errors
    /// `object.dead`
    pub fn get_mut(&mut self, id: Id) -> Result<&mut T, Error> {
        Ok(&mut self.slab.find_mut(id)?.data)
    }

    /// See [`Runtime::alloc`](crate::Runtime::alloc).
    /// The id can be used in the calls that follow.
    #[must_use = "the object leaks unless it is released"]
    pub fn alloc(&mut self, data: T) -> Id {
        let id = self.slab.reserve();
        self.ask(Call::Fill(id.index(), data));
        id
    }

    /// See [`Runtime::create`](crate::Runtime::create).
    /// The id can be used in the calls that follow.
    pub fn create(&mut self, data: T) -> Id {
        let id = self.alloc(data);
        self.autorelease(id);
        id
    }

    /// See [`Runtime::retain`](crate::Runtime::retain).
    pub fn retain(&mut self, id: Id) {
        self.ask(Call::Retain(id));
    }

    /// See [`Runtime::release`](crate::Runtime::release).
    pub fn release(&mut self, id: Id) {
        self.ask(Call::Release(id));
    }

    /// See [`Runtime::autorelease`](crate::Runtime::autorelease). During a drain, 3.x may lose the
    /// reference: see `pool.drain.reentry` and `pool.pop.reentry` in SPEC.md.
    pub fn autorelease(&mut self, id: Id) {
        self.ask(Call::Autorelease(id));
    }

    /// Reports `object.dead` unless the object is alive when this call's turn comes.
    pub fn touch(&mut self, id: Id) {
        self.ask(Call::Touch(id));
    }

    /// See [`Runtime::on_destroy`](crate::Runtime::on_destroy).
    pub fn on_destroy(
        &mut self,
        id: Id,
        destructor: impl FnOnce(&mut T, &mut Context<'_, T>) + 'static,
    ) {
        self.ask(Call::OnDestroy(id, Box::new(destructor)));
    }

    fn ask(&mut self, call: Call<T>) {
        self.tasks.push(Task::Call(call));
    }
}

impl<T> fmt::Debug for Context<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").finish_non_exhaustive()
    }
}
