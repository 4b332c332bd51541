//! `poolproof-runtime` as a subject, through its public API alone.

use super::contract::{Failure, Observation, Subject};
use crate::program::{
    Abilities, Callback, Fault, FaultKind, Id, Line, Member, Op, Rule, RuleSet, Setup, Verb, Word,
};
use foldhash::HashMap;
use poolproof_runtime as runtime;
use runtime::{Context, Runtime};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

/// The optimized runtime, as a [`Subject`]. It can be sent everything but the services.
#[derive(Debug, Default)]
pub struct RuntimeSubject {
    runtime: Runtime<Tag>,
    book: Rc<RefCell<Book>>,
    /// The model's ids by the runtime's. Only faults need it, so it is filled on demand.
    numbers: HashMap<runtime::Id, Id>,
    audit: Option<Audit>,
}

/// When to check the store's invariants. A check costs as much as the store is large, which the
/// operations so far bound, so a long program is checked at ever longer strides.
#[derive(Debug, Default)]
struct Audit {
    operations: usize,
    next: usize,
}

impl Audit {
    /// Each of this many operations is checked, then every second of as many, and so on.
    const STRETCH: usize = 320;

    /// Call this once for each operation.
    fn is_due(&mut self) -> bool {
        let is_due = self.operations == self.next;
        if is_due {
            self.next += 1 + self.operations / Audit::STRETCH;
        }
        self.operations += 1;
        is_due
    }
}

/// What the subject and its destructors share.
#[derive(Debug, Default)]
struct Book {
    /// The runtime's ids by the model's.
    ids: Vec<Option<runtime::Id>>,
    /// The objects that are not yet in `RuntimeSubject::numbers`.
    unnumbered: Vec<(runtime::Id, Id)>,
    /// The destructor lines that have yet to run.
    lines: HashMap<Id, VecDeque<Line>>,
    /// How many lines would make each object. Of several, the first to run does.
    makers: HashMap<Id, usize>,
    destroyed: Vec<Id>,
    /// Lends ids to objects that are yet to be made. The runtime must refuse them as foreign.
    elsewhere: Runtime<()>,
}

impl Book {
    fn known(&self, id: Id) -> Option<runtime::Id> {
        self.ids.get(id.0 as usize).copied().flatten()
    }

    fn resolve(&mut self, id: Id) -> runtime::Id {
        self.known(id).unwrap_or_else(|| {
            let foreign = self.elsewhere.alloc(());
            self.unnumbered.push((foreign, id));
            foreign
        })
    }

    fn bind(&mut self, id: Id, made: runtime::Id) {
        self.ids.resize(self.ids.len().max(id.0 as usize + 1), None);
        self.ids[id.0 as usize] = Some(made);
        self.unnumbered.push((made, id));
    }

    /// Whether the line means the same before the cascades of earlier lines as after them.
    fn can_ask_early(&self, line: Line) -> bool {
        if let Line::Call(Verb::New | Verb::Create, id) = line {
            return self.makers.get(&id) == Some(&1);
        }
        line.op().operands().all(|id| self.known(id).is_some())
    }

    fn waiting_lines(&self, id: Id) -> usize {
        self.lines.get(&id).map_or(0, VecDeque::len)
    }
}

/// An object's data. It logs the object's death when a destructor first sees it, or on `Drop`.
#[derive(Debug)]
struct Tag {
    id: Id,
    logged: bool,
    book: Rc<RefCell<Book>>,
}

impl Tag {
    fn new(id: Id, book: &Rc<RefCell<Book>>) -> Tag {
        Tag { id, logged: false, book: Rc::clone(book) }
    }

    fn log(&mut self) {
        if !std::mem::replace(&mut self.logged, true) {
            self.book.borrow_mut().destroyed.push(self.id);
        }
    }
}

impl Drop for Tag {
    fn drop(&mut self) {
        self.log();
    }
}

/// One such destructor is added for each line. It asks for as many calls at once as it can, to
/// exercise the runtime's queue, and leaves to the next any whose operand a cascade may yet make.
fn run_lines(tag: &mut Tag, context: &mut Context<'_, Tag>) {
    tag.log();
    let mut book = tag.book.borrow_mut();
    let Some(mut lines) = book.lines.remove(&tag.id) else { return };
    let mut first = true;
    while let Some(line) = lines.pop_front_if(|line| first || book.can_ask_early(*line)) {
        first = false;
        ask(line, &tag.book, &mut book, context);
    }
    if !lines.is_empty() {
        book.lines.insert(tag.id, lines);
    }
}

/// `book` is `shared`, borrowed.
fn ask(line: Line, shared: &Rc<RefCell<Book>>, book: &mut Book, context: &mut Context<'_, Tag>) {
    let mut real = |id| book.resolve(id);
    match line {
        Line::Call(verb, id) => ask_call(verb, id, shared, book, context),
        Line::Delete(id) => context.delete(real(id)),
        Line::AddChild(parent, child) => context.add_child(real(parent), real(child)),
        Line::RemoveChild(parent, child) => context.remove_child(real(parent), real(child)),
        Line::RemoveChildren(parent) => context.remove_children(real(parent)),
        Line::RemoveFromParent(child) => context.remove_from_parent(real(child)),
        Line::Insert(container, item) => context.insert(real(container), real(item)),
        Line::Erase(container, item) => context.erase(real(container), real(item)),
        Line::Member(Member::Set(owner, Word(field), value)) => {
            context.set(real(owner), field, value.map(real));
        }
        Line::Member(Member::Put(map, Word(key), value)) => {
            context.put(real(map), key, real(value));
        }
        Line::Member(Member::EraseKey(map, Word(key))) => context.erase_key(real(map), key),
        Line::Member(Member::PurgeUnused(cache)) => context.purge_unused(real(cache)),
        Line::Service(_) => unreachable!("the runtime has no services: {line:?}"),
    }
}

fn ask_call(
    verb: Verb,
    id: Id,
    shared: &Rc<RefCell<Book>>,
    book: &mut Book,
    context: &mut Context<'_, Tag>,
) {
    match verb {
        Verb::New | Verb::Create if book.known(id).is_some() => {}
        Verb::New | Verb::Create => {
            let tag = Tag::new(id, shared);
            let made = if verb == Verb::New { context.alloc(tag) } else { context.create(tag) };
            book.bind(id, made);
            (0..book.waiting_lines(id)).for_each(|_| context.on_destroy(made, run_lines));
        }
        Verb::Retain => context.retain(book.resolve(id)),
        Verb::Release => context.release(book.resolve(id)),
        Verb::Autorelease => context.autorelease(book.resolve(id)),
        Verb::Use => context.touch(book.resolve(id)),
    }
}

impl RuntimeSubject {
    /// For the project's own tests: a subject that also checks the invariants of the runtime's store.
    #[doc(hidden)]
    pub fn audited() -> RuntimeSubject {
        RuntimeSubject { audit: Some(Audit::default()), ..RuntimeSubject::default() }
    }

    fn call(&mut self, verb: Verb, id: Id) -> Result<(), runtime::Error> {
        let (runtime, book) = (&mut self.runtime, &self.book);
        let real = |id| book.borrow_mut().resolve(id);
        match verb {
            Verb::New | Verb::Create if book.borrow().known(id).is_some() => Ok(()),
            Verb::New | Verb::Create => {
                let tag = Tag::new(id, book);
                let made = if verb == Verb::New { runtime.alloc(tag) } else { runtime.create(tag) };
                book.borrow_mut().bind(id, made);
                let waiting = book.borrow().waiting_lines(id);
                (0..waiting).try_for_each(|_| runtime.on_destroy(made, run_lines))
            }
            Verb::Retain => runtime.retain(real(id)),
            Verb::Release => runtime.release(real(id)),
            Verb::Autorelease => runtime.autorelease(real(id)),
            Verb::Use => {
                assert_eq!(runtime.get(real(id))?.id, id);
                Ok(())
            }
        }
    }

    fn operation(&mut self, op: Op) -> Result<(), runtime::Error> {
        let (runtime, book) = (&mut self.runtime, &self.book);
        let real = |id| book.borrow_mut().resolve(id);
        match op {
            Op::Call(verb, id) => self.call(verb, id),
            Op::Delete(id) => runtime.delete(real(id)),
            Op::AddChild(parent, child) => runtime.add_child(real(parent), real(child)),
            Op::RemoveChild(parent, child) => runtime.remove_child(real(parent), real(child)),
            Op::RemoveChildren(parent) => runtime.remove_children(real(parent)),
            Op::RemoveFromParent(child) => runtime.remove_from_parent(real(child)),
            Op::Insert(container, item) => runtime.insert(real(container), real(item)),
            Op::Erase(container, item) => runtime.erase(real(container), real(item)),
            Op::Push => {
                runtime.push();
                Ok(())
            }
            Op::Pop => runtime.pop(),
            Op::Drain => runtime.drain(),
            Op::Frame => runtime.frame(),
            Op::Shutdown => runtime.shutdown(),
            Op::OnDestroy(owner, verb, operand) => self.add_line(owner, Line::Call(verb, operand)),
            Op::On(Callback::Destroy, owner, line) => self.add_line(owner, line),
            Op::Member(Member::Set(owner, Word(field), value)) => {
                runtime.set(real(owner), field, value.map(real))
            }
            Op::Member(Member::Put(map, Word(key), value)) => {
                runtime.put(real(map), key, real(value))
            }
            Op::Member(Member::EraseKey(map, Word(key))) => runtime.erase_key(real(map), key),
            Op::Member(Member::PurgeUnused(cache)) => runtime.purge_unused(real(cache)),
            Op::On(..) | Op::Service(_) | Op::Touch(_) | Op::Quit => {
                unreachable!("the runtime has no services: {op:?}")
            }
        }
    }

    fn add_line(&mut self, owner: Id, line: Line) -> Result<(), runtime::Error> {
        let mut book = self.book.borrow_mut();
        if let Some(owner) = book.known(owner) {
            self.runtime.on_destroy(owner, run_lines)?;
        }
        book.lines.entry(owner).or_default().push_back(line);
        if let Line::Call(Verb::New | Verb::Create, made) = line {
            *book.makers.entry(made).or_default() += 1;
        }
        Ok(())
    }

    fn live(&self, id: Id) -> runtime::Id {
        self.book.borrow().known(id).expect("only a live object is asked about")
    }

    #[inline(always)]
    fn number(&self, node: runtime::Id) -> Id {
        self.runtime.get(node).expect("a link leads to a live node").id
    }

    fn translate(&mut self, fault: &runtime::Fault) -> Fault {
        self.numbers.extend(self.book.borrow_mut().unnumbered.drain(..));
        Fault(model_kind(fault), fault.object.map(|id| self.numbers[&id]))
    }
}

/// The model's name for the kind of a fault of the runtime.
pub(crate) fn model_kind(fault: &runtime::Fault) -> FaultKind {
    let kind = match fault.kind {
        runtime::FaultKind::Dead => FaultKind::Dead,
        runtime::FaultKind::Held => FaultKind::Held,
        runtime::FaultKind::Busy => FaultKind::Busy,
        runtime::FaultKind::Reparent => FaultKind::Reparent,
        runtime::FaultKind::Cycle => FaultKind::Cycle,
        runtime::FaultKind::Underflow => FaultKind::Underflow,
        runtime::FaultKind::Overflow => FaultKind::Overflow,
        runtime::FaultKind::HolderBusy => FaultKind::HolderBusy,
        _ => unreachable!("the runtime has a fault that the model lacks: {fault}"),
    };
    assert_eq!(fault.kind.rule(), Rule::of_fault(kind).id());
    kind
}

/// The runtime's name for a rule set of the model.
pub(crate) fn runtime_rules(rule_set: RuleSet) -> runtime::RuleSet {
    match rule_set {
        RuleSet::V2_2 => runtime::RuleSet::V2_2,
        RuleSet::V3_0 => runtime::RuleSet::V3_0,
        RuleSet::V3_5 => runtime::RuleSet::V3_5,
    }
}

impl Subject for RuntimeSubject {
    fn start(&mut self, setup: Setup) -> Result<(), Failure> {
        self.runtime = Runtime::with_max_count(runtime_rules(setup.rule_set), setup.max_count);
        if setup.edition.services().put_releases_first {
            self.runtime.release_first_in_put();
        }
        self.numbers.clear();
        if let Some(audit) = &mut self.audit {
            *audit = Audit::default();
        }
        let mut book = self.book.borrow_mut();
        book.ids.clear();
        book.unnumbered.clear();
        book.lines.clear();
        book.makers.clear();
        book.destroyed.clear();
        book.elsewhere = Runtime::default();
        Ok(())
    }

    fn apply(&mut self, op: Op, seen: &mut Observation) -> Result<(), Failure> {
        if let Err(error) = self.operation(op) {
            seen.faults.extend(error.faults().iter().map(|fault| self.translate(fault)));
        }
        seen.destroyed.append(&mut self.book.borrow_mut().destroyed);
        if self.audit.as_mut().is_some_and(Audit::is_due) {
            self.runtime.check_invariants();
        }
        Ok(())
    }

    fn count(&self, id: Id) -> u32 {
        self.book.borrow().known(id).map_or(0, |id| self.runtime.count(id))
    }

    fn counts(&self, counts: &mut [u32]) {
        let ids = &self.book.borrow().ids;
        let (known, unmade) = counts.split_at_mut(ids.len().min(counts.len()));
        for (count, id) in known.iter_mut().zip(ids) {
            *count = id.map_or(0, |id| self.runtime.count(id));
        }
        unmade.fill(0);
    }

    fn abilities(&self) -> Abilities {
        Abilities::of_runtime()
    }

    fn holder_count(&self, id: Id) -> Option<u32> {
        Some(self.book.borrow().known(id).map_or(0, |id| self.runtime.holder_count(id)))
    }

    fn parent_of(&self, id: Id) -> Option<Option<Id>> {
        let parent = self.runtime.parent(self.live(id)).expect("a live node has a parent link");
        Some(parent.map(|parent| self.number(parent)))
    }

    fn children_of(&self, id: Id) -> Option<Vec<Id>> {
        let node = self.live(id);
        let children = self.runtime.children(node).expect("a live node has a child list");
        let mut numbers = Vec::with_capacity(self.runtime.child_count(node).unwrap_or(0));
        children.for_each(|child| numbers.push(self.number(child)));
        Some(numbers)
    }

    fn pool_depth(&self) -> Option<u32> {
        Some(self.runtime.nested_pools() as u32)
    }

    fn finish(&mut self) -> Result<(), Failure> {
        if self.audit.is_some() {
            self.runtime.check_invariants();
        }
        Ok(())
    }
}
