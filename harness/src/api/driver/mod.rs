//! Makes a program's calls on the runtime, through its public API alone.

mod destructor;
mod keys;
mod variables;
mod views;

pub(super) use variables::Data;

use super::outcome::{Answer, Note, Outcome, Panic};
use super::program::{Program, Step};
use super::verb::{Ending, Verb, sort_key};
use crate::subject::runtime_rules;
use destructor::destructor;
use keys::{key, lent_key};
use poolproof_runtime::{self as runtime, Runtime, Scope, Walker};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::rc::Rc;
use variables::{Error, Variables, raise};

pub(super) struct Driver {
    variables: Rc<Variables>,
    walkers: RefCell<BTreeMap<u32, Walker>>,
}

pub(super) fn new_runtime(program: &Program) -> Runtime<Data> {
    let rules = runtime_rules(program.rule_set);
    let mut runtime = match program.max_count {
        NonZeroU32::MAX => Runtime::new(rules),
        max_count => Runtime::with_max_count(rules, max_count),
    };
    if program.release_first_in_put {
        runtime.release_first_in_put();
    }
    runtime
}

impl Driver {
    pub(super) fn new() -> Driver {
        Driver { variables: Rc::new(Variables::new()), walkers: RefCell::default() }
    }

    pub(super) fn call(&self, runtime: &mut Runtime<Data>, step: &Step) -> Outcome {
        self.variables.observe(|| self.reply(runtime, step))
    }

    pub(super) fn end_scope(&self, scope: Scope<'_, Data>, ending: Ending) -> Outcome {
        self.variables.observe(move || {
            match ending {
                Ending::Ok => scope.close()?,
                Ending::Early => drop(scope),
                Ending::Panic => raise(Panic::Caller),
            }
            Ok(Answer::Nothing)
        })
    }

    /// If the object has been made already, only `init` runs.
    pub(super) fn create_with(
        &self,
        runtime: &mut Runtime<Data>,
        number: u32,
        init: impl FnOnce(&mut Runtime<Data>) -> Ending,
    ) -> Outcome {
        self.variables.observe(|| {
            let Some(data) = self.variables.data(number) else {
                init(runtime);
                return Ok(Answer::Nothing);
            };
            let made = runtime.create_with(data, |runtime, id| {
                self.variables.bind(number, id);
                match init(runtime) {
                    Ending::Ok => Ok(()),
                    Ending::Early => Err(Error::Init),
                    Ending::Panic => raise(Panic::Caller),
                }
            })?;
            Ok(Answer::Object(Some(self.variables.object(made))))
        })
    }

    pub(super) fn drop_runtime(&self, runtime: Runtime<Data>) -> Outcome {
        self.variables.observe(move || {
            drop(runtime);
            Ok(Answer::Nothing)
        })
    }

    fn reply(&self, runtime: &mut Runtime<Data>, step: &Step) -> Result<Answer, Error> {
        let variables = &self.variables;
        let ([first, second, _, fourth], buffer) = (step.operands, &mut String::new());
        let (one, other) = (variables.id(first), variables.id(second));
        match step.verb {
            Verb::Alloc => variables.make(first, |data| runtime.alloc(data)),
            Verb::Create => variables.make(first, |data| runtime.create(data)),
            Verb::Retain => runtime.retain(one)?,
            Verb::Release => runtime.release(one)?,
            Verb::Autorelease => runtime.autorelease(one)?,
            Verb::Delete => runtime.delete(one)?,
            Verb::AddChild => runtime.add_child(one, other)?,
            Verb::CreateChild => self.create_child(runtime, one, second)?,
            Verb::RemoveChild => runtime.remove_child(one, other)?,
            Verb::RemoveChildren => runtime.remove_children(one)?,
            Verb::RemoveFromParent => runtime.remove_from_parent(one)?,
            Verb::Insert => runtime.insert(one, other)?,
            Verb::Erase => runtime.erase(one, other)?,
            Verb::Set => runtime.set(one, key(step), variables.id(fourth))?,
            Verb::Unset => runtime.set(one, key(step), None)?,
            Verb::Put => runtime.put(one, lent_key(step, buffer), variables.id(fourth))?,
            Verb::EraseKey => runtime.erase_key(one, lent_key(step, buffer))?,
            Verb::PurgeUnused => runtime.purge_unused(one)?,
            Verb::PurgeUnusedKeys => runtime.purge_unused_keys(one)?,
            Verb::Push => runtime.push(),
            Verb::Pop => runtime.pop()?,
            Verb::Drain => runtime.drain()?,
            Verb::Frame => runtime.frame()?,
            Verb::Shutdown => runtime.shutdown()?,
            Verb::OnDestroy => runtime.on_destroy(one, destructor(step))?,
            Verb::Arm => runtime.get_mut(one)?.panics = true,

            Verb::Own => variables.make(first, |data| {
                let handle = runtime.own(data);
                let id = handle.id();
                variables.assign(second, Some(handle));
                id
            }),
            Verb::Hold => variables.assign(second, Some(runtime.hold(one)?)),
            Verb::Clone => variables.clone_handle(first, second),
            Verb::Drop => variables.assign(first, None),
            Verb::IntoId => {
                let id = variables.take_handle(first).map(|handle| handle.into_id());
                return Ok(Answer::Object(id.map(|id| variables.object(id))));
            }
            Verb::Give => runtime.get_mut(one)?.handles.extend(variables.take_handle(second)),
            Verb::Take => variables.assign(second, runtime.get_mut(one)?.handles.pop()),

            Verb::PlaceBefore => return Ok(Answer::Flag(runtime.place_before(one, other)?)),
            Verb::PlaceAfter => return Ok(Answer::Flag(runtime.place_after(one, other)?)),
            Verb::Sort => runtime.sort_children_by_key(one, |it| sort_key(it.number, second))?,

            Verb::Walker => _ = self.walkers.borrow_mut().insert(first, runtime.walker(other)?),
            Verb::Restart => self.with_walker(first, |walker| walker.restart(runtime, other))?,
            Verb::Next => {
                let next =
                    |walker: &mut Walker| walker.next(runtime).map(|id| (walker.depth(), id));
                let node = self.with_walker(first, next);
                let node = node.map(|(depth, id)| (depth, variables.object(id)));
                return Ok(Answer::Nodes(node.into_iter().collect()));
            }
            Verb::SkipChildren => self.with_walker(first, Walker::skip_children),
            Verb::Fork => {
                let clone = self.with_walker(first, |walker| walker.clone());
                self.walkers.borrow_mut().insert(second, clone);
            }
            Verb::NextElsewhere => {
                let node = self.with_walker(first, |it| it.clone().next(&variables.elsewhere));
                return Ok(Answer::Object(node.map(|id| variables.object(id))));
            }

            Verb::WalkMut => self.walk_mut(runtime, one, second)?,
            Verb::Write => {
                runtime.get_mut(one)?.number = second;
                assert!(
                    std::ptr::eq(&raw mut runtime[one], runtime.get(one)?),
                    "indexing is `get`"
                );
            }
            Verb::Swap => {
                let both = runtime.get_disjoint_mut([one, other]);
                let swap = |[one, other]: [&mut Data; 2]| {
                    assert_eq!([one.object.0, other.object.0], [first, second]);
                    std::mem::swap(&mut one.number, &mut other.number);
                };
                return Ok(Answer::Flag(both.map(swap).is_some()));
            }
            Verb::IterMut => {
                return Ok(Answer::Data(views::sorted(runtime.iter_mut().map(|(id, data)| {
                    data.number += 1;
                    variables.entry(id, data)
                }))));
            }
            _ => return variables.view(runtime, step),
        }
        Ok(Answer::Nothing)
    }

    fn create_child(
        &self,
        runtime: &mut Runtime<Data>,
        parent: runtime::Id,
        number: u32,
    ) -> Result<(), runtime::Error> {
        let Some(data) = self.variables.data(number) else { return Ok(()) };
        let result = runtime.create_child(parent, data);
        // After an error, only a search finds the object.
        let search = || runtime.iter().find(|(_, data)| data.object.0 == number).map(|(id, _)| id);
        let child = result.as_ref().ok().copied().or_else(search);
        self.variables.bind(number, child.expect("the object is made in any case"));
        result.map(drop)
    }

    fn walk_mut(
        &self,
        runtime: &mut Runtime<Data>,
        root: runtime::Id,
        panics_at: u32,
    ) -> Result<(), runtime::Error> {
        let mut turn = 0;
        runtime.walk_mut(root, |depth, id, data| {
            self.variables.note(Note::Visited(depth, self.variables.entry(id, data).0));
            data.number += 1;
            turn += 1;
            if turn == panics_at {
                raise(Panic::Caller);
            }
        })
    }

    fn with_walker<R>(&self, variable: u32, call: impl FnOnce(&mut Walker) -> R) -> R {
        call(self.walkers.borrow_mut().entry(variable).or_default())
    }
}
