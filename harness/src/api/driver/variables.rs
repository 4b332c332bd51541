//! What the program and its destructors share, and the data of its objects.

use crate::api::outcome::{Answer, FOREIGN, Failure, Note, Outcome, Panic};
use crate::subject::model_kind;
use poolproof_model::{Fault, Id};
use poolproof_runtime::{self as runtime, Handle, Runtime};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;

pub(in crate::api) struct Data {
    pub(super) object: Id,
    pub(super) number: u32,
    pub(super) handles: Vec<Handle>,
    pub(super) panics: bool,
    pub(super) variables: Rc<Variables>,
}

impl Drop for Data {
    fn drop(&mut self) {
        self.variables.note(Note::Dropped(self.object));
        if self.panics {
            raise(Panic::Data(self.object));
        }
    }
}

/// Panics without the hook, which would print, or abort a fuzzer.
pub(super) fn raise(panic: Panic) -> ! {
    resume_unwind(Box::new(panic))
}

/// Why a call gave no answer.
pub(super) enum Error {
    Runtime(runtime::Error),
    Init,
}

impl From<runtime::Error> for Error {
    fn from(error: runtime::Error) -> Error {
        Error::Runtime(error)
    }
}

pub(in crate::api) struct Variables {
    ids: RefCell<BTreeMap<u32, runtime::Id>>,
    objects: RefCell<BTreeMap<runtime::Id, Id>>,
    handles: RefCell<BTreeMap<u32, Handle>>,
    log: RefCell<Vec<Note>>,
    pub(super) elsewhere: Runtime<()>,
    /// The first ids of `elsewhere`, which are likely to match live ones in all but the runtime.
    foreign: [runtime::Id; 4],
}

impl Variables {
    pub(super) fn new() -> Variables {
        let mut elsewhere = Runtime::default();
        let foreign = std::array::from_fn(|_| elsewhere.alloc(()));
        let objects = RefCell::new(foreign.map(|id| (id, FOREIGN)).into());
        let (ids, handles, log) = Default::default();
        Variables { ids, objects, handles, log, elsewhere, foreign }
    }

    pub(super) fn id(&self, number: u32) -> runtime::Id {
        let foreign = self.foreign[number as usize % self.foreign.len()];
        self.ids.borrow().get(&number).copied().unwrap_or(foreign)
    }

    pub(super) fn object(&self, id: runtime::Id) -> Id {
        *self.objects.borrow().get(&id).unwrap_or_else(|| panic!("the id {id} was never issued"))
    }

    /// The data for an object, unless it has been made.
    pub(super) fn data(self: &Rc<Self>, number: u32) -> Option<Data> {
        (!self.ids.borrow().contains_key(&number)).then(|| {
            let variables = Rc::clone(self);
            Data { object: Id(number), number, handles: Vec::new(), panics: false, variables }
        })
    }

    /// Makes an object by `make`, unless it has been made.
    pub(super) fn make(self: &Rc<Self>, number: u32, make: impl FnOnce(Data) -> runtime::Id) {
        if let Some(data) = self.data(number) {
            self.bind(number, make(data));
        }
    }

    pub(super) fn bind(&self, number: u32, id: runtime::Id) {
        self.ids.borrow_mut().insert(number, id);
        let earlier = self.objects.borrow_mut().insert(id, Id(number));
        assert_eq!(earlier, None, "the id {id} was issued twice");
    }

    pub(super) fn take_handle(&self, variable: u32) -> Option<Handle> {
        self.handles.borrow_mut().remove(&variable)
    }

    pub(super) fn assign(&self, variable: u32, handle: Option<Handle>) {
        drop(self.take_handle(variable));
        self.handles.borrow_mut().extend(handle.map(|handle| (variable, handle)));
    }

    pub(super) fn clone_handle(&self, from: u32, to: u32) {
        let clone = self.handles.borrow().get(&from).cloned();
        for (_, other) in self.handles.borrow().range(from..).take(2) {
            let is_same = clone.as_ref().map(Handle::id) == Some(other.id());
            assert_eq!(
                clone.as_ref() == Some(other),
                is_same,
                "handles are equal as their ids are"
            );
        }
        self.assign(to, clone);
    }

    pub(super) fn note(&self, note: Note) {
        self.log.borrow_mut().push(note);
    }

    /// Makes a call. A panic that the program did not ask for passes through.
    pub(super) fn observe(&self, call: impl FnOnce() -> Result<Answer, Error>) -> Outcome {
        let result = match catch_unwind(AssertUnwindSafe(call)) {
            Ok(result) => result.map_err(|error| self.failure(error)),
            Err(payload) => match payload.downcast() {
                Ok(panic) => Err(Failure::Panic(*panic)),
                Err(other) => resume_unwind(other),
            },
        };
        Outcome { result, log: self.log.take() }
    }

    pub(super) fn failure(&self, error: Error) -> Failure {
        let Error::Runtime(error) = error else { return Failure::Init };
        assert_eq!(error.rule(), error.faults()[0].kind.rule());
        let faults = error.faults().iter().map(|fault| self.fault(fault)).collect();
        if error.was_refused() { Failure::Refused(faults) } else { Failure::WentOn(faults) }
    }

    fn fault(&self, fault: &runtime::Fault) -> Fault {
        Fault(model_kind(fault), fault.object.map(|id| self.object(id)))
    }
}
