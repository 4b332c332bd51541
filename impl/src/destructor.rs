//! Adding destructors, and carrying out the calls that they ask for.

use crate::context::{Call, Context, Destructor, Unborn};
use crate::error::Error;
use crate::runtime::Runtime;
use crate::store::{Id, Owner, Release};

impl<T> Runtime<T> {
    /// Adds a destructor. When the object dies, its destructors run in the order in which they were
    /// added, its data is dropped, and its fields, items, keys and children are released, in that order.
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
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn on_destroy(
        &mut self,
        id: Id,
        destructor: impl FnOnce(&mut T, &mut Context<'_, T>) + 'static,
    ) -> Result<(), Error> {
        self.slab.call_sites.enter();
        self.slab.find(id)?;
        self.add_destructor(id.index(), Box::new(destructor));
        Ok(())
    }

    #[inline]
    fn add_destructor(&mut self, index: u32, destructor: Destructor<T>) {
        let attachments = &mut self.slab.slots[index as usize].attachments;
        self.extras.claim(attachments).destructors.push(destructor);
    }

    /// Makes the call, and leaves any cascade on the task stack.
    pub(crate) fn carry_out(&mut self, call: Call<T>) {
        // Data that an earlier call dropped may have cloned a handle.
        self.book_clones();
        if let Err(refusal) = self.attempt(call) {
            self.faults.extend(refusal.faults());
        }
    }

    fn attempt(&mut self, call: Call<T>) -> Result<(), Error> {
        match call {
            Call::Fill => {
                let Unborn { index, data } = self.unborn.pop().expect("its data waits");
                self.slab.fill(index, Owner::Caller, data);
            }
            Call::Retain(id) => self.take_reference(id)?,
            Call::Autorelease(id) => self.give_to_pool(id)?,
            Call::Touch(id) => self.check_usable(id)?,
            Call::Release(id) => {
                self.slab.find(id)?;
                if self.release_one(id.index(), Owner::Caller) == Release::MustDestroy {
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
            Call::Delete(id) => self.begin_deleting(id)?,
            Call::AddChild(parent, child) => self.nested_add_child(parent, child)?,
            Call::RemoveChild(parent, child) => self.nested_remove_child(parent, child)?,
            Call::RemoveChildren(parent) => self.nested_remove_children(parent)?,
            Call::RemoveFromParent(child) => self.nested_remove_from_parent(child)?,
            Call::Insert(container, item) => self.nested_insert(container, item)?,
            Call::Erase(container, item) => self.nested_erase(container, item)?,
            Call::Member(call) => self.begin_member_call(*call)?,
        }
        Ok(())
    }
}
