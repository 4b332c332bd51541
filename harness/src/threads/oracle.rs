//! Every outcome that the model allows a program, over all orders of SPEC.md's atomic steps.
//!
//! The model decides every count, fault and death. It has one pool stack and no threads, so each
//! holder's reference is an item of one container here, and this file keeps only whose it is.

use super::outcome::{Outcome, Seen};
use super::program::{Call, LANES, OBJECTS, Program};
use crate::program::Rule;
use poolproof_model::{Event, Fault, Holder, Id, Model, Op, RuleSet, Verb};
use std::collections::{BTreeSet, HashSet};
use std::mem;

const HOLDERS: Id = Id(OBJECTS as u32);

type Answer = Result<usize, Rule>;

/// What a thread has yet to do. Other threads may run between any two of these.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    /// The call's first step, which schedules the others.
    Begin(Call),
    /// Object, lane.
    Enqueue(usize, usize),
    /// A holder's release.
    LetGo(usize),
    EndUse(usize),
    Destructor(usize),
    Return(Call),
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Thread {
    /// Next step last.
    agenda: Vec<Step>,
    /// The answers of the calls in progress, innermost last.
    answers: Vec<Answer>,
    pool: Vec<usize>,
    retained: Vec<usize>,
    seen: Vec<Seen>,
}

/// All that the model does not know.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Threads {
    each: Vec<Thread>,
    lanes: [Vec<usize>; LANES],
    in_use: [bool; OBJECTS],
    uses: [usize; OBJECTS],
}

#[derive(Clone)]
struct World<'a> {
    program: &'a Program,
    max_count: u32,
    model: Model,
    threads: Threads,
}

pub(super) fn allowed(program: &Program, max_count: u32) -> BTreeSet<Outcome> {
    let mut start = World::new(program, max_count);
    start.run_alone(&program.setup);
    for (thread, calls) in program.threads.iter().enumerate() {
        start.schedule(thread, calls.iter().copied().map(Step::Begin));
    }
    let (mut open, mut visited, mut outcomes) = (vec![start], HashSet::new(), BTreeSet::new());
    while let Some(mut world) = open.pop() {
        let holders: Vec<Id> = world.model.ledger().objects(Holder::Items(HOLDERS)).collect();
        if !visited.insert((world.threads.clone(), world.counts(), holders)) {
            continue;
        }
        for thread in (0..program.threads.len()).filter(|&thread| world.can_step(thread)) {
            let mut next = world.clone();
            next.step(thread);
            open.push(next);
        }
        if world.threads.each.iter().all(|thread| thread.agenda.is_empty()) {
            world.run_alone(&program.ending);
            let seen = world.threads.each.iter().map(|thread| thread.seen.clone()).collect();
            let counts = program.owners.is_none().then(|| world.counts());
            outcomes.insert(Outcome { seen, counts });
        }
    }
    outcomes
}

impl World<'_> {
    fn new(program: &Program, max_count: u32) -> World<'_> {
        let mut rules = RuleSet::V3_5.rules();
        rules.max_count = max_count;
        let mut model = Model::new(rules);
        for id in 0..=HOLDERS.0 {
            model.apply(Op::Call(Verb::New, Id(id)));
        }
        for object in 0..OBJECTS {
            for _ in 1..program.first_count(object) {
                model.apply(Op::Call(Verb::Retain, id(object)));
            }
        }
        let each = vec![Thread::default(); program.threads.len()];
        World { program, max_count, model, threads: Threads { each, ..Threads::default() } }
    }

    fn counts(&self) -> [u32; OBJECTS] {
        std::array::from_fn(|x| self.model.count(id(x)))
    }

    fn run_alone(&mut self, calls: &[Call]) {
        self.schedule(0, calls.iter().copied().map(Step::Begin));
        while self.can_step(0) {
            self.step(0);
        }
    }

    /// Puts `steps` before whatever `thread` had yet to do.
    fn schedule(&mut self, thread: usize, steps: impl IntoIterator<Item = Step>) {
        self.threads.each[thread].agenda.extend(Vec::from_iter(steps).into_iter().rev());
    }

    /// `thread.use`: a use waits for another use of the same object. Nothing else waits.
    fn can_step(&self, thread: usize) -> bool {
        match self.threads.each[thread].agenda.last() {
            Some(&Step::Begin(Call::Use(x))) => !self.threads.in_use[x],
            next => next.is_some(),
        }
    }

    /// `thread.steps`
    fn step(&mut self, thread: usize) {
        let this = &mut self.threads.each[thread];
        match this.agenda.pop().unwrap() {
            Step::Begin(call) => {
                this.answers.push(Ok(0));
                this.agenda.push(Step::Return(call));
                self.begin(thread, call);
            }
            Step::Enqueue(x, lane) => self.threads.lanes[lane].push(x),
            Step::LetGo(x) => _ = self.apply(thread, Op::Erase(HOLDERS, id(x))),
            Step::EndUse(x) => {
                self.threads.in_use[x] = false;
                this.agenda.extend((self.model.count(id(x)) == 0).then_some(Step::Destructor(x)));
            }
            Step::Destructor(x) => {
                this.seen.push(Seen::Destructor(x, self.threads.uses[x]));
                this.agenda.extend(self.program.destructors[x].map(Step::Begin));
            }
            Step::Return(call) => {
                // An exit has no way to report a fault.
                let answer = this.answers.pop().filter(|_| call != Call::Exit);
                this.seen.push(Seen::Answer(call, answer.unwrap_or(Ok(0))));
            }
        }
    }

    fn begin(&mut self, thread: usize, call: Call) -> Option<()> {
        match call {
            Call::Retain(x) => self.apply(thread, Op::Call(Verb::Retain, id(x)))?,
            Call::Release(x) => self.apply(thread, Op::Call(Verb::Release, id(x)))?,
            Call::Use(x) => {
                self.apply(thread, Op::Call(Verb::Use, id(x)))?;
                *self.answer(thread) = Ok(self.threads.uses[x]);
                self.threads.uses[x] += 1;
                self.threads.in_use[x] = true;
                self.schedule(thread, [Step::EndUse(x)]);
            }
            Call::Hold(x) => {
                self.apply(thread, Op::Insert(HOLDERS, id(x)))?;
                self.threads.each[thread].retained.push(x);
            }
            Call::LetGo => {
                let newest = self.threads.each[thread].retained.pop();
                self.schedule(thread, newest.map(Step::LetGo));
            }
            Call::AutoreleaseLocal(x) => {
                self.entrust(thread, x)?;
                self.threads.each[thread].pool.push(x);
            }
            Call::Autorelease(x, lane) => {
                self.entrust(thread, x)?;
                self.schedule(thread, [Step::Enqueue(x, lane)]);
            }
            Call::DrainLocal | Call::Exit => {
                let taken = mem::take(&mut self.threads.each[thread].pool);
                self.release_entries(thread, taken);
            }
            Call::Drain => {
                let taken = mem::take(&mut self.threads.lanes).concat();
                self.release_entries(thread, taken);
            }
        }
        Some(())
    }

    fn release_entries(&mut self, thread: usize, entries: Vec<usize>) {
        *self.answer(thread) = Ok(entries.len());
        self.schedule(thread, entries.into_iter().map(Step::LetGo));
    }

    /// Moves a reference from the caller to a holder, in the order that stays within the count.
    fn entrust(&mut self, thread: usize, x: usize) -> Option<()> {
        let (insert, release) = (Op::Insert(HOLDERS, id(x)), Op::Call(Verb::Release, id(x)));
        let full = self.model.count(id(x)) == self.max_count;
        let ops = if full { [release, insert] } else { [insert, release] };
        ops.into_iter().try_for_each(|op| self.apply(thread, op))
    }

    /// Asks the model. `None` means a fault, which becomes the running call's answer.
    fn apply(&mut self, thread: usize, op: Op) -> Option<()> {
        for event in self.model.apply(op).to_vec() {
            if let Event::Fault(Fault(kind, _)) = event {
                *self.answer(thread) = Err(Rule::of_fault(kind));
                return None;
            }
            if let Event::Destroyed(Id(x)) = event
                && !self.threads.in_use[x as usize]
            {
                self.schedule(thread, [Step::Destructor(x as usize)]);
            }
        }
        Some(())
    }

    fn answer(&mut self, thread: usize) -> &mut Answer {
        self.threads.each[thread].answers.last_mut().unwrap()
    }
}

fn id(object: usize) -> Id {
    Id(object as u32)
}
