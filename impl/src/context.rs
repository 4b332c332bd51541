//! Destructors that reach other objects.

use crate::destroy::Task;
use crate::slab::Slab;
use crate::{Error, Id, Runtime};
use std::fmt;

pub(crate) type Destructor<T> = Box<dyn FnOnce(&mut T, &mut Context<'_, T>)>;

/// A call that a destructor has asked for.
pub(crate) enum Call<T> {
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
    /// See [`Runtime::get`].
    ///
    /// # Errors
    /// `object.dead`
    pub fn get(&self, id: Id) -> Result<&T, Error> {
        Ok(&self.slab.find(id)?.data)
    }

    /// See [`Runtime::get_mut`].
    ///
    /// # Errors
    /// `object.dead`
    pub fn get_mut(&mut self, id: Id) -> Result<&mut T, Error> {
        Ok(&mut self.slab.find_mut(id)?.data)
    }

    /// See [`Runtime::alloc`]. The id can be used in the calls that follow.
    #[must_use = "the object leaks unless it is released"]
    pub fn alloc(&mut self, data: T) -> Id {
        let id = self.slab.reserve();
        self.ask(Call::Fill(id.index(), data));
        id
    }

    /// See [`Runtime::create`]. The id can be used in the calls that follow.
    pub fn create(&mut self, data: T) -> Id {
        let id = self.alloc(data);
        self.autorelease(id);
        id
    }

    /// See [`Runtime::retain`].
    pub fn retain(&mut self, id: Id) {
        self.ask(Call::Retain(id));
    }

    /// See [`Runtime::release`].
    pub fn release(&mut self, id: Id) {
        self.ask(Call::Release(id));
    }

    /// See [`Runtime::autorelease`]. During a drain, 3.x may lose the reference: see
    /// `pool.drain.reentry` and `pool.pop.reentry` in SPEC.md.
    pub fn autorelease(&mut self, id: Id) {
        self.ask(Call::Autorelease(id));
    }

    /// Reports `object.dead` unless the object is alive when this call's turn comes.
    pub fn touch(&mut self, id: Id) {
        self.ask(Call::Touch(id));
    }

    /// See [`Runtime::on_destroy`].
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

impl<T> Runtime<T> {
    /// Adds a destructor. When the object dies, its destructors run in the order in which they were
    /// added, its data is dropped, and its items and then its children are released.
    ///
    /// ```
    /// # let mut game = poolproof_runtime::Runtime::default();
    /// let texture = game.alloc("texture");
    /// let sprite = game.create("sprite");
    /// game.on_destroy(sprite, move |_sprite, context| context.release(texture))?;
    /// game.frame()?;
    /// assert_eq!(game.count(texture), 0);
    /// # Ok::<(), poolproof_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// `object.dead`
    pub fn on_destroy(
        &mut self,
        id: Id,
        destructor: impl FnOnce(&mut T, &mut Context<'_, T>) + 'static,
    ) -> Result<(), Error> {
        self.slab.find(id)?;
        self.add_destructor(id.index(), Box::new(destructor));
        Ok(())
    }

    fn add_destructor(&mut self, index: u32, destructor: Destructor<T>) {
        self.extras.claim(&mut self.slab.slots[index as usize].traits).destructors.push(destructor);
    }

    /// Makes the call, and leaves any cascade on the task stack.
    pub(crate) fn carry_out(&mut self, call: Call<T>) {
        if let Err(refusal) = self.attempt(call) {
            self.faults.extend(refusal.faults());
        }
    }

    fn attempt(&mut self, call: Call<T>) -> Result<(), Error> {
        match call {
            Call::Fill(index, data) => self.slab.fill(index, 0, data),
            Call::Retain(id) => self.retain(id)?,
            Call::Autorelease(id) => self.autorelease(id)?,
            Call::Touch(id) => drop(self.slab.find(id)?),
            Call::Release(id) => {
                self.slab.find(id)?;
                if !self.slab.release(id.index(), 0, &mut self.unwind) {
                    self.destroy_or_spare(id.index());
                }
            }
            Call::OnDestroy(id, destructor) => {
                if let Err(refusal) = self.slab.find(id) {
                    // What the closure captured may panic when dropped.
                    self.unwind.guard(|| drop(destructor));
                    return Err(refusal);
                }
                self.add_destructor(id.index(), destructor);
            }
        }
        Ok(())
    }
}
