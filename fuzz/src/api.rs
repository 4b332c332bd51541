//! The whole of the runtime's API, with what the model has no words for: handles, scopes, fallible
//! constructors, foreign ids and panics. The oracle is a set of invariants.

use super::script::{Call, Deed, Script};
use poolproof_runtime::{Context, Error, Handle, Holder, Id, RuleSet, Runtime};
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;

const RULE_SETS: [RuleSet; 3] = [RuleSet::V2_2, RuleSet::V3_0, RuleSet::V3_5];

/// The invariants are checked after every call, at a cost that grows with the scene.
const MOST_CALLS: usize = 200;

/// So few that fields and keys are often replaced.
const NAMES: u8 = 3;

/// The payload of a planned panic. `resume_unwind` skips the hook by which a fuzzer aborts.
struct Planned;

/// An object's id, and how often its data was dropped.
type Record = (Option<Id>, u32);

/// The records, by serial number.
#[derive(Clone, Default)]
struct Registry(Rc<RefCell<Vec<Record>>>);

struct Data {
    serial: usize,
    registry: Registry,
    handles: Vec<Handle>,
    panics_on_drop: bool,
}

impl Drop for Data {
    fn drop(&mut self) {
        self.registry.0.borrow_mut()[self.serial].1 += 1;
        if self.panics_on_drop {
            resume_unwind(Box::new(Planned));
        }
    }
}

impl Registry {
    fn data(&self, panics_on_drop: bool) -> Data {
        self.0.borrow_mut().push((None, 0));
        let serial = self.0.borrow().len() - 1;
        Data { serial, registry: self.clone(), handles: Vec::new(), panics_on_drop }
    }

    /// Records the id of the latest data.
    fn note(&self, id: Id) {
        let mut objects = self.0.borrow_mut();
        assert!(objects.iter().all(|object| object.0 != Some(id)), "{id} was issued twice");
        objects.last_mut().expect("data comes first").0 = Some(id);
    }

    /// Counts back from the newest. The oldest is from another runtime.
    fn pick(&self, number: u8) -> Id {
        let objects = self.0.borrow();
        objects[objects.len() - 1 - usize::from(number) % objects.len()].0.expect("it was noted")
    }
}

struct Driver {
    registry: Registry,
    handles: Vec<Handle>,
    calls: usize,
}

/// Runs `script`.
///
/// # Panics
/// If an id reaches the wrong object, data is dropped other than exactly once, or the links, the
/// holder counts and the census disagree.
pub fn runtime_api(script: Script) {
    let registry = Registry::default();
    let mut elsewhere = Runtime::default();
    registry.note(elsewhere.create(registry.data(false)));
    drop(elsewhere);

    let rule_set = RULE_SETS[usize::from(script.rule_set) % RULE_SETS.len()];
    let mut runtime = Runtime::new(rule_set);
    let mut driver = Driver { registry: registry.clone(), handles: Vec::new(), calls: 0 };
    for call in script.calls {
        absorb_planned_panic(|| driver.call(&mut runtime, call));
        driver.check(&runtime);
    }
    absorb_planned_panic(|| drop(runtime));
    assert!(registry.0.borrow().iter().all(|object| object.1 == 1), "data was not dropped once");
}

fn absorb_planned_panic(code: impl FnOnce()) {
    match catch_unwind(AssertUnwindSafe(code)) {
        Err(panic) if !panic.is::<Planned>() => resume_unwind(panic),
        _ => {}
    }
}

impl Driver {
    fn call(&mut self, runtime: &mut Runtime<Data>, call: Call) {
        self.calls += 1;
        if self.calls <= MOST_CALLS {
            let plain = !matches!(call, Call::CreateWith { .. });
            let before = runtime.census();
            if self.attempt(runtime, call).is_err_and(|error| error.was_refused() && plain) {
                assert_eq!(before, runtime.census(), "a refused call changed something");
            }
        }
    }

    fn attempt(&mut self, runtime: &mut Runtime<Data>, call: Call) -> Result<(), Error> {
        let registry = self.registry.clone();
        let id = |number| registry.pick(number);
        match call {
            Call::Alloc { panics_on_drop } => {
                registry.note(runtime.alloc(registry.data(panics_on_drop)))
            }
            Call::Create => registry.note(runtime.create(registry.data(false))),
            Call::CreateWith { init, fails } => {
                runtime.create_with(registry.data(false), |runtime, made| {
                    registry.note(made);
                    init.into_iter().for_each(|call| self.call(runtime, call));
                    if fails {
                        runtime.retain(registry.0.borrow()[0].0.unwrap_or(made))
                    } else {
                        Ok(())
                    }
                })?;
            }
            Call::Own => {
                let handle = runtime.own(registry.data(false));
                registry.note(handle.id());
                self.handles.push(handle);
            }
            Call::Hold(one) => self.handles.push(runtime.hold(id(one))?),
            Call::DropHandle(_) if self.handles.is_empty() => {}
            Call::DropHandle(at) => drop(self.handles.remove(usize::from(at) % self.handles.len())),
            Call::GiveHandleTo(one) => runtime.get_mut(id(one))?.handles.extend(self.handles.pop()),
            Call::Retain(one) => runtime.retain(id(one))?,
            Call::Release(one) => runtime.release(id(one))?,
            Call::Autorelease(one) => runtime.autorelease(id(one))?,
            Call::Delete(one) => runtime.delete(id(one))?,
            Call::AddChild(one, other) => runtime.add_child(id(one), id(other))?,
            Call::RemoveChild(one, other) => runtime.remove_child(id(one), id(other))?,
            Call::RemoveChildren(one) => runtime.remove_children(id(one))?,
            Call::RemoveFromParent(one) => runtime.remove_from_parent(id(one))?,
            Call::Insert(one, other) => runtime.insert(id(one), id(other))?,
            Call::Erase(one, other) => runtime.erase(id(one), id(other))?,
            Call::CloneHandle => self.handles.extend(self.handles.last().cloned()),
            Call::Set(one, name, other) => runtime.set(id(one), name % NAMES, other.map(id))?,
            Call::Put(one, name, other) => runtime.put(id(one), name % NAMES, id(other))?,
            Call::EraseKey(one, name) => runtime.erase_key(id(one), name % NAMES)?,
            Call::Purge(one) => runtime.purge_unused(id(one))?,
            Call::PurgeKeys(one) => runtime.purge_unused_keys(id(one))?,
            Call::PlaceBefore(one, other) => _ = runtime.place_before(id(one), id(other))?,
            Call::OnDestroy(one, deeds) => {
                runtime.on_destroy(id(one), |data, context| act(data, context, deeds))?;
            }
            Call::Scope(calls) => {
                let mut scope = runtime.scope();
                calls.into_iter().for_each(|call| self.call(&mut scope, call));
            }
            Call::Push => runtime.push(),
            Call::Pop => runtime.pop()?,
            Call::Drain => runtime.drain()?,
            Call::Frame => runtime.frame()?,
            Call::Shutdown => runtime.shutdown()?,
        }
        Ok(())
    }

    fn check(&self, runtime: &Runtime<Data>) {
        if self.calls > MOST_CALLS {
            return;
        }
        for (serial, &(id, drops)) in self.registry.0.borrow().iter().enumerate() {
            let reached = id.and_then(|id| runtime.get(id).ok()).map(|data| data.serial);
            assert!(matches!((reached, drops), (None, 1)) || (reached, drops) == (Some(serial), 0));
        }
        let mut walked = 0;
        for alive in runtime.census() {
            assert!(alive.count > 0);
            assert_eq!(alive.holders.len(), runtime.holder_count(alive.id) as usize);
            let parent = runtime.parent(alive.id).expect("it is alive");
            let listed_under =
                alive.holders.iter().filter(|holder| matches!(holder, Holder::Parent(_)));
            assert!(listed_under.copied().eq(parent.map(Holder::Parent)));
            walked += if parent.is_none() {
                runtime.walk(alive.id).map_or(0, Iterator::count)
            } else {
                0
            };
        }
        assert_eq!(walked, runtime.iter().count(), "the trees do not cover the objects");
        let report = runtime.leak_report(|data| data.serial);
        assert_eq!(report.is_empty(), walked == 0, "{report}");
    }
}

fn act(data: &mut Data, context: &mut Context<'_, Data>, deeds: Vec<Deed>) {
    let registry = &data.registry;
    let id = |number| registry.pick(number);
    assert_eq!(registry.0.borrow()[data.serial].0, Some(context.id()));
    for deed in deeds.into_iter().take(8) {
        match deed {
            Deed::Alloc => registry.note(context.alloc(registry.data(false))),
            Deed::Create => registry.note(context.create(registry.data(false))),
            Deed::Retain(one) => context.retain(id(one)),
            Deed::Release(one) => context.release(id(one)),
            Deed::Autorelease(one) => context.autorelease(id(one)),
            Deed::Read(one) => {
                let id = id(one);
                let reached = context.get(id).map(|other| registry.0.borrow()[other.serial].0);
                assert!(reached.is_err() || reached == Ok(Some(id)));
            }
            Deed::OnDestroy(one, deeds) => {
                context.on_destroy(id(one), |data, context| act(data, context, deeds));
            }
            Deed::Delete(one) => context.delete(id(one)),
            Deed::AddChild(one, other) => context.add_child(id(one), id(other)),
            Deed::RemoveChild(one, other) => context.remove_child(id(one), id(other)),
            Deed::RemoveChildren(one) => context.remove_children(id(one)),
            Deed::RemoveFromParent(one) => context.remove_from_parent(id(one)),
            Deed::Insert(one, other) => context.insert(id(one), id(other)),
            Deed::Erase(one, other) => context.erase(id(one), id(other)),
            Deed::RemoveOwnChildren => context.remove_children(context.id()),
            Deed::Panic => resume_unwind(Box::new(Planned)),
        }
    }
}
