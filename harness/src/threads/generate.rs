//! Makes a program from a seed, out of the calls that a pool has.

use super::pool::Ability;
use super::program::{Call, LANES, OBJECTS, Owner, Program};
use fastrand::Rng;
use std::{array, iter};

/// How often a draw is repeated when it may be that nothing fits.
const TRIES: usize = 100;

pub(super) struct Generator<'a> {
    rng: Rng,
    abilities: &'a [Ability],
    /// How many calls race on each thread.
    shape: &'a [usize],
}

impl<'a> Generator<'a> {
    pub fn new(seed: u64, abilities: &'a [Ability], shape: &'a [usize]) -> Generator<'a> {
        Generator { rng: Rng::with_seed(seed), abilities, shape }
    }

    pub fn with_mistakes(&mut self) -> Program {
        self.draft(|_, _| true)
    }

    /// A program that gives up exactly the references that it owns, and stays within `max_count`.
    pub fn without_mistakes(&mut self, max_count: u32) -> Option<Program> {
        // Only x may own y, so that there is no cycle.
        let fits = |object, call| {
            call == Call::Drain
                || object == 0 && matches!(call, Call::Release(1) | Call::Autorelease(1, _))
        };
        let mut programs = (0..TRIES).map(|_| balance(self.draft(fits)));
        programs.find(|program| (0..OBJECTS).all(|x| references(program, x) <= max_count as usize))
    }

    fn draft(&mut self, fits_destructor: fn(usize, Call) -> bool) -> Program {
        let (preparations, shape) = (self.rng.usize(..=3), self.shape);
        let setup = self.calls(preparation).take(preparations).collect();
        let threads = shape.iter().map(|&calls| self.calls(call).take(calls).collect()).collect();
        let destructors = array::from_fn(|object| {
            let makes_call = self.rng.bool() && self.abilities.contains(&Ability::Reentry);
            let tries = if makes_call { TRIES } else { 0 };
            self.calls(destructor_call).take(tries).find(|&call| fits_destructor(object, call))
        });
        let ending = Vec::from_iter(Some(Call::Drain).filter(|&call| can(self.abilities, call)));
        Program { owners: None, setup, threads, ending, destructors }
    }

    /// Never stalls, because each kind of draw has a retain, which every pool can do.
    fn calls(&mut self, draw: fn(&mut Rng) -> Call) -> impl Iterator<Item = Call> {
        let Generator { rng, abilities, .. } = self;
        iter::repeat_with(move || draw(rng)).filter(|&call| can(abilities, call))
    }
}

fn can(abilities: &[Ability], call: Call) -> bool {
    let needs: &[Ability] = match call {
        Call::Retain(_) | Call::Release(_) => &[],
        Call::Use(_) => &[Ability::Use],
        Call::Hold(_) | Call::LetGo => &[Ability::Hold],
        Call::AutoreleaseLocal(_) | Call::DrainLocal | Call::Exit => &[Ability::LocalPools],
        Call::Autorelease(_, 0) | Call::Drain => &[Ability::SharedPool],
        Call::Autorelease(..) => &[Ability::SharedPool, Ability::Lanes],
    };
    needs.iter().all(|ability| abilities.contains(ability))
}

/// Gives each owner the references that its calls need, and adds calls that release what is left.
fn balance(mut program: Program) -> Program {
    let mut owners: [Vec<Owner>; OBJECTS] = Default::default();
    let mut ending = Vec::new();
    for (thread, racing) in program.threads.iter_mut().enumerate() {
        let setup = if thread == 0 { &program.setup[..] } else { &[] };
        let calls = [setup, racing].concat();
        let mut owned = [0; OBJECTS];
        for (object, change) in calls.iter().filter_map(|&call| operand(call)) {
            if owned[object] == 0 {
                owners[object].push(Owner::Thread(thread));
                owned[object] = 1;
            }
            owned[object] += change;
        }
        ending.extend((0..OBJECTS).flat_map(|x| (0..owned[x]).map(move |_| Call::Release(x))));
        racing.extend(cleanup(&calls));
    }
    for (object, owners) in owners.iter_mut().enumerate() {
        let gives_it_up = |x: &usize| {
            program.destructors[*x].and_then(operand).is_some_and(|(other, _)| other == object)
        };
        owners.extend((0..OBJECTS).filter(gives_it_up).map(Owner::Destructor));
        if owners.is_empty() {
            owners.push(Owner::Thread(0));
            ending.push(Call::Release(object));
        }
    }
    // The drain comes twice, for a destructor in the first may autorelease.
    ending.extend(program.ending.repeat(2));
    Program { owners: Some(owners), ending, ..program }
}

/// The calls that leave a thread holding nothing, and with an empty pool, after `calls`.
fn cleanup(calls: &[Call]) -> impl Iterator<Item = Call> {
    let (mut held, mut pooled) = (0_usize, false);
    for call in calls {
        match call {
            Call::Hold(_) => held += 1,
            Call::LetGo => held = held.saturating_sub(1),
            Call::AutoreleaseLocal(_) => pooled = true,
            Call::DrainLocal | Call::Exit => pooled = false,
            Call::Retain(_) | Call::Release(_) | Call::Use(_) => {}
            Call::Autorelease(..) | Call::Drain => {}
        }
    }
    iter::repeat_n(Call::LetGo, held).chain(pooled.then_some(Call::Exit))
}

/// The object that the caller must own, and how many more references it has afterwards.
fn operand(call: Call) -> Option<(usize, i32)> {
    match call {
        Call::Retain(x) => Some((x, 1)),
        Call::Use(x) | Call::Hold(x) => Some((x, 0)),
        Call::Release(x) | Call::AutoreleaseLocal(x) | Call::Autorelease(x, _) => Some((x, -1)),
        Call::LetGo | Call::DrainLocal | Call::Drain | Call::Exit => None,
    }
}

/// How many references `object` ever has.
fn references(program: &Program, object: usize) -> usize {
    let calls = program.setup.iter().chain(program.threads.iter().flatten());
    let retains = calls.filter(|call| [Call::Retain(object), Call::Hold(object)].contains(call));
    program.first_count(object) + retains.count()
}

/// Mostly object 0, because calls on different objects do not race.
fn object(rng: &mut Rng) -> usize {
    usize::from(rng.usize(..4) == 0)
}

fn preparation(rng: &mut Rng) -> Call {
    match rng.usize(..6) {
        0 | 1 => Call::Retain(object(rng)),
        2 => Call::Hold(object(rng)),
        3 => Call::AutoreleaseLocal(object(rng)),
        _ => Call::Autorelease(object(rng), rng.usize(..LANES)),
    }
}

fn call(rng: &mut Rng) -> Call {
    match rng.usize(..14) {
        0 => Call::Retain(object(rng)),
        1..=3 => Call::Release(object(rng)),
        4 => Call::Use(object(rng)),
        5 => Call::Hold(object(rng)),
        6 => Call::LetGo,
        7 => Call::AutoreleaseLocal(object(rng)),
        8 => Call::DrainLocal,
        9 | 10 => Call::Autorelease(object(rng), rng.usize(..LANES)),
        11 | 12 => Call::Drain,
        _ => Call::Exit,
    }
}

fn destructor_call(rng: &mut Rng) -> Call {
    let object = rng.usize(..OBJECTS);
    match rng.usize(..6) {
        0 => Call::Retain(object),
        1 => Call::Release(object),
        2 => Call::Use(object),
        3 => Call::AutoreleaseLocal(object),
        4 => Call::Autorelease(object, rng.usize(..LANES)),
        _ => Call::Drain,
    }
}
