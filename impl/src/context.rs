//! What a destructor is given, and the tasks that it adds to.
//!
//! A task can hold a destructor, whose context holds the tasks, so these types share a file.

use crate::error::Error;
use crate::store::{Attachments, Deed, Extras, Id, Key, Siblings, Slab};
use std::fmt;

pub(crate) type Destructor<T> = Box<dyn FnOnce(&mut T, &mut Context<'_, T>)>;

/// An object whose destructors are running.
pub(crate) struct Dying<T> {
    pub(crate) id: Id,
    pub(crate) data: T,
}

/// An object that a destructor has asked for.
pub(crate) struct Unborn<T> {
    pub(crate) index: u32,
    pub(crate) data: T,
}

/// Something that the running operation has yet to do. The newest task is done first.
pub(crate) enum Task<T> {
    /// Runs on the innermost of `Runtime::dying`.
    Destructor(Destructor<T>),
    /// Drops the innermost of `Runtime::dying`, and goes on as `Contents`.
    EndDestructors {
        row: u32,
        owner: u32,
    },
    Call(Call<T>),
    /// Releases the fields, items and keys in this row, each from the end, and then buries the dead
    /// object in this slot.
    Contents {
        row: u32,
        owner: u32,
    },
    /// Releases former children, which are still linked.
    Children(Siblings),
    /// The same, after a destructor has had to see them without a parent.
    Unparented(std::vec::IntoIter<u32>),
    /// Notes that the innermost removal has more than one child to release.
    PassFirstChild,
    EndRemoval,
    EndErasing(u32),
    Member(MemberTask),
}

/// What is left of a call on a field, a key or a cache.
pub(crate) enum MemberTask {
    Unpin(u32),
    UnlockField {
        owner: u32,
        position: usize,
    },
    UnlockKeys(u32),
    /// Gives a key of this map its value, under the rules that release the old one first.
    Put(u32, Key<'static>, Id),
    Purge {
        cache: u32,
        from: usize,
    },
}

/// A call that a destructor has asked for.
pub(crate) enum Call<T> {
    /// Makes the last of `Runtime::unborn`, whose data would make every task large.
    Fill,
    Retain(Id),
    Release(Id),
    Autorelease(Id),
    Touch(Id),
    OnDestroy(Id, Destructor<T>),
    Delete(Id),
    AddChild(Id, Id),
    RemoveChild(Id, Id),
    RemoveChildren(Id),
    RemoveFromParent(Id),
    Insert(Id, Id),
    Erase(Id, Id),
    /// Boxed, since every task is as large as the largest.
    Member(Box<MemberCall>),
}

pub(crate) enum MemberCall {
    Set(Id, Key<'static>, Option<Id>),
    Put(Id, Key<'static>, Id),
    EraseKey(Id, Key<'static>),
    PurgeUnused(Id),
}

/// What a destructor may do.
///
/// [`get`](Self::get), [`get_mut`](Self::get_mut), [`field`](Self::field) and [`value`](Self::value)
/// answer at once, also for an object that this destructor has just made. The other calls are carried out
/// when the destructor returns, in order, each cascade finishing before the next call; their faults
/// are reported by the operation that destroyed the object. Nothing recurses, so a chain of
/// destructors may be of any length.
///
/// The dying object is dead, but its children are its own until its destructors have run and its
/// items are released:
///
/// ```
/// # let mut game = poolproof_runtime::Runtime::default();
/// let [scene, menu, cursor] = ["scene", "menu", "cursor"].map(|name| game.alloc(name));
/// game.add_child(menu, cursor)?;
/// game.on_destroy(menu, move |_menu, context| {
///     context.remove_children(context.id());
///     context.add_child(scene, cursor);
/// })?;
/// game.release(menu)?;
/// assert_eq!(game.parent(cursor)?, Some(scene));
/// # Ok::<(), poolproof_runtime::Error>(())
/// ```
///
/// # During a removal
///
/// A child list is *releasing* until a removal from it has ended, with all that the removal destroys.
/// Under 2.2, so are a container's items during an `erase`. The engines do not survive a change to
/// such a list, so these calls are refused with `holder.busy`, which names the list's owner:
///
/// - `add_child`, `remove_children` or `insert` on it.
/// - A removal or `erase` of something that is in it. Once a list has released more than one child,
///   any `remove_child` on it.
/// - The removal of a tree that contains it. The destructor of the only child that the list has
///   released so far may do that.
///
/// Nor may a destructor change a field while its old value is being released, a map while one of
/// its values is, or a cache during its purge.
///
/// ```
/// # let mut game = poolproof_runtime::Runtime::default();
/// let [layer, ship, shadow] = ["layer", "ship", "shadow"].map(|name| game.alloc(name));
/// game.add_child(layer, ship)?;
/// game.add_child(layer, shadow)?;
/// game.release(ship)?;
/// game.on_destroy(ship, move |_ship, context| context.remove_from_parent(shadow))?;
///
/// assert_eq!(game.remove_child(layer, ship).unwrap_err().rule(), "holder.busy");
/// assert_eq!(game.parent(shadow)?, Some(layer));
/// # Ok::<(), poolproof_runtime::Error>(())
/// ```
///
/// To check the last case for a node that has children, the runtime may climb from the owner of each
/// releasing list to its root. Removals that are nested in each other share that climb.
pub struct Context<'a, T> {
    pub(crate) id: Id,
    pub(crate) slab: &'a mut Slab<T>,
    pub(crate) extras: &'a Extras<Destructor<T>>,
    pub(crate) tasks: &'a mut Vec<Task<T>>,
    pub(crate) unborn: &'a mut Vec<Unborn<T>>,
    /// Where the objects that this destructor makes begin among those.
    pub(crate) first_unborn: usize,
}

impl<T> Context<'_, T> {
    /// The dying object. Its own destructors may still read and change its fields, keys, items and
    /// children, [`touch`](Self::touch) it, and remove it from wherever it is not. To a call that
    /// would change its count it is `object.dead`, as it is to other objects' destructors.
    pub fn id(&self) -> Id {
        self.id
    }

    /// See [`Runtime::get`](crate::Runtime::get).
    ///
    /// # Errors
    /// `object.dead`
    pub fn get(&self, id: Id) -> Result<&T, Error> {
        match self.waiting_place(id) {
            Some(place) => Ok(&self.unborn[place].data),
            None => Ok(&self.slab.find(id)?.data),
        }
    }

    /// See [`Runtime::get_mut`](crate::Runtime::get_mut).
    ///
    /// # Errors
    /// `object.dead`
    pub fn get_mut(&mut self, id: Id) -> Result<&mut T, Error> {
        match self.waiting_place(id) {
            Some(place) => Ok(&mut self.unborn[place].data),
            None => Ok(&mut self.slab.find_mut(id)?.data),
        }
    }

    /// See [`Runtime::field`](crate::Runtime::field). `owner` may be the dying object, whose fields
    /// hold their values until its destructors have run.
    ///
    /// # Errors
    /// `object.dead`
    pub fn field<'k>(&self, owner: Id, field: impl Into<Key<'k>>) -> Result<Option<Id>, Error> {
        let value = self.extras.field(self.attachments(owner)?, &field.into());
        Ok(value.map(|value| self.slab.id(value)))
    }

    /// See [`Runtime::value`](crate::Runtime::value). `map` may be the dying object.
    ///
    /// # Errors
    /// `object.dead`
    pub fn value<'k>(&self, map: Id, key: impl Into<Key<'k>>) -> Result<Option<Id>, Error> {
        let value =
            self.extras.of(self.attachments(map)?).and_then(|extra| extra.keys.value(&key.into()));
        Ok(value.map(|value| self.slab.id(value)))
    }

    fn attachments(&self, id: Id) -> Result<Attachments, Error> {
        if id != self.id {
            self.get(id)?;
        }
        Ok(self.slab.slots[id.index() as usize].attachments)
    }

    /// Where its data waits, if this destructor has asked for the object to be made.
    fn waiting_place(&self, id: Id) -> Option<usize> {
        self.slab.current(id)?;
        let place = self.first_unborn.checked_add(self.slab.waiting_place(id.index()) as usize)?;
        (self.unborn.get(place)?.index == id.index()).then_some(place)
    }

    /// See [`Runtime::alloc`](crate::Runtime::alloc).
    /// The id can be used in the calls that follow.
    #[must_use = "the object leaks unless it is released"]
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn alloc(&mut self, data: T) -> Id {
        self.make(Deed::ALLOC, data)
    }

    #[cfg_attr(feature = "call-sites", track_caller)]
    fn make(&mut self, deed: Deed, data: T) -> Id {
        let id = self.slab.reserve();
        self.slab.call_sites.note_making(deed, id);
        self.slab.note_waiting_place(id.index(), (self.unborn.len() - self.first_unborn) as u32);
        self.unborn.push(Unborn { index: id.index(), data });
        self.ask(Call::Fill);
        id
    }

    /// See [`Runtime::create`](crate::Runtime::create).
    /// The id can be used in the calls that follow.
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn create(&mut self, data: T) -> Id {
        let id = self.make(Deed::CREATE, data);
        self.ask(Call::Autorelease(id));
        id
    }

    /// See [`Runtime::retain`](crate::Runtime::retain).
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn retain(&mut self, id: Id) {
        self.slab.call_sites.note(Deed::RETAIN, id);
        self.ask(Call::Retain(id));
    }

    /// See [`Runtime::release`](crate::Runtime::release).
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn release(&mut self, id: Id) {
        self.slab.call_sites.note(Deed::RELEASE, id);
        self.ask(Call::Release(id));
    }

    /// See [`Runtime::autorelease`](crate::Runtime::autorelease). During a drain, 3.x may lose the
    /// reference: see `pool.drain.reentry` and `pool.pop.reentry` in SPEC.md.
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn autorelease(&mut self, id: Id) {
        self.slab.call_sites.note(Deed::AUTORELEASE, id);
        self.ask(Call::Autorelease(id));
    }

    /// See [`Runtime::delete`](crate::Runtime::delete).
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn delete(&mut self, id: Id) {
        self.slab.call_sites.note(Deed::DELETE, id);
        self.ask(Call::Delete(id));
    }

    /// See [`Runtime::add_child`](crate::Runtime::add_child).
    pub fn add_child(&mut self, parent: Id, child: Id) {
        self.ask(Call::AddChild(parent, child));
    }

    /// See [`Runtime::remove_child`](crate::Runtime::remove_child).
    pub fn remove_child(&mut self, parent: Id, child: Id) {
        self.ask(Call::RemoveChild(parent, child));
    }

    /// See [`Runtime::remove_children`](crate::Runtime::remove_children).
    pub fn remove_children(&mut self, parent: Id) {
        self.ask(Call::RemoveChildren(parent));
    }

    /// See [`Runtime::remove_from_parent`](crate::Runtime::remove_from_parent).
    /// The parent may be dying, if it has yet to disown its children.
    pub fn remove_from_parent(&mut self, child: Id) {
        self.ask(Call::RemoveFromParent(child));
    }

    /// See [`Runtime::insert`](crate::Runtime::insert).
    pub fn insert(&mut self, container: Id, item: Id) {
        self.ask(Call::Insert(container, item));
    }

    /// See [`Runtime::erase`](crate::Runtime::erase).
    pub fn erase(&mut self, container: Id, item: Id) {
        self.ask(Call::Erase(container, item));
    }

    /// See [`Runtime::set`](crate::Runtime::set).
    pub fn set(&mut self, owner: Id, field: impl Into<Key<'static>>, value: impl Into<Option<Id>>) {
        self.ask_member(MemberCall::Set(owner, field.into(), value.into()));
    }

    /// See [`Runtime::put`](crate::Runtime::put).
    pub fn put<'k>(&mut self, map: Id, key: impl Into<Key<'k>>, value: Id) {
        self.ask_member(MemberCall::Put(map, key.into().into_owned(), value));
    }

    /// See [`Runtime::erase_key`](crate::Runtime::erase_key).
    pub fn erase_key<'k>(&mut self, map: Id, key: impl Into<Key<'k>>) {
        self.ask_member(MemberCall::EraseKey(map, key.into().into_owned()));
    }

    /// See [`Runtime::purge_unused`](crate::Runtime::purge_unused).
    pub fn purge_unused(&mut self, cache: Id) {
        self.ask_member(MemberCall::PurgeUnused(cache));
    }

    /// Reports `object.dead` unless the object is alive when this call's turn comes, or is the dying one.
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

    fn ask_member(&mut self, call: MemberCall) {
        self.ask(Call::Member(Box::new(call)));
    }

    #[inline]
    fn ask(&mut self, call: Call<T>) {
        self.tasks.push(Task::Call(call));
    }
}

impl<T> fmt::Debug for Context<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").finish_non_exhaustive()
    }
}
