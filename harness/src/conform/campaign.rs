//! Many seeded programs on all cores, with a result that does not depend on the number of cores.

use super::counterexample::Counterexample;
use crate::coverage::{Coverage, Meter, Warnings};
use crate::generate::Space;
use crate::lockstep::{Divergence, compare_watched};
use crate::program::{Extension, Program, faults};
use crate::subject::Subject;
use std::collections::BTreeMap;
use std::num::{NonZeroU64, NonZeroUsize};
use std::ops::Range;
use std::panic::resume_unwind;
use std::str::FromStr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread;

/// The programs that a worker takes at a time.
const BLOCK: u64 = 32;
/// A worker's stack in bytes, and what it gains for each level to which a subject may recurse.
const STACK: usize = 16 << 20;
const STACK_PER_LEVEL: usize = 4 << 10;

/// One of several equal parts of a campaign, written `I/N` with `I` from 1 to `N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// It takes the programs whose numbers leave this remainder.
    remainder: u64,
    parts: NonZeroU64,
}

impl Default for Shard {
    fn default() -> Shard {
        Shard { remainder: 0, parts: NonZeroU64::MIN }
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, &'static str> {
        let read = || {
            let (part, parts) = text.split_once('/')?;
            let (remainder, parts) =
                (part.parse::<u64>().ok()?.checked_sub(1)?, parts.parse().ok()?);
            Some(Shard { remainder, parts }).filter(|_| remainder < NonZeroU64::get(parts))
        };
        read().ok_or("write I/N, with I from 1 to N, as in 2/4")
    }
}

/// What to run.
#[derive(Clone, Debug)]
pub struct Campaign {
    /// Where the programs come from.
    pub space: Space,
    /// How many programs there are, over all shards.
    pub programs: u64,
    /// Which sequence of programs. The default is 1.
    pub seed: u64,
    /// The part of the sequence to run here. The default is all of it.
    pub shard: Shard,
    /// How many subjects run at once. The default is one for each core.
    pub jobs: NonZeroUsize,
    /// Adds the warnings to the coverage. By default there are none, as they are the checker's.
    pub warnings: Option<Warnings>,
}

/// The work done, up to and including the first divergence.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// How many programs ran.
    pub programs: u64,
    /// How many operations were compared.
    pub operations: u64,
    /// How often the programs that passed exercised each rule, and at what sizes.
    pub coverage: Coverage,
    /// The programs and the operations in them, by the widest extension that they use.
    extended: BTreeMap<Extension, (u64, u64)>,
    /// How many of the programs that passed had a fault in what the subject was sent.
    pub programs_with_faults: u64,
    /// How many of the programs ran under a mixture of rule sets.
    pub mixed_programs: u64,
}

impl Tally {
    /// How many of the programs had `extension` as the widest that they used.
    pub fn programs_over(&self, extension: Extension) -> u64 {
        self.extended.get(&extension).map_or(0, |&(programs, _)| programs)
    }

    /// How many operations were compared in those.
    pub fn operations_over(&self, extension: Extension) -> u64 {
        self.extended.get(&extension).map_or(0, |&(_, operations)| operations)
    }

    fn count(&mut self, program: &Program, operations: usize) {
        self.programs += 1;
        self.mixed_programs += u64::from(program.setup.is_mixed());
        self.operations += operations as u64;
        if let Some(extension) = Extension::of_all(&program.ops) {
            self.count_extended(extension, 1, operations as u64);
        }
    }

    fn count_extended(&mut self, extension: Extension, programs: u64, operations: u64) {
        let totals = self.extended.entry(extension).or_default();
        totals.0 += programs;
        totals.1 += operations;
    }

    fn add(&mut self, other: &Tally) {
        self.programs += other.programs;
        self.operations += other.operations;
        self.programs_with_faults += other.programs_with_faults;
        self.mixed_programs += other.mixed_programs;
        self.coverage.add(&other.coverage);
        for (&extension, &(programs, operations)) in &other.extended {
            self.count_extended(extension, programs, operations);
        }
    }
}

/// The result of a campaign.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The work done.
    pub tally: Tally,
    /// The first program that diverged, shrunk.
    pub counterexample: Option<Counterexample>,
}

/// The work on some programs, up to the first that failed.
#[derive(Default)]
struct Block {
    tally: Tally,
    failure: Option<(Program, Divergence)>,
}

/// Adds blocks up in their own order, whatever the order in which they arrive.
#[derive(Default)]
struct Totals {
    sum: Block,
    next: u64,
    early: BTreeMap<u64, Block>,
}

impl Totals {
    fn add(&mut self, number: u64, block: Block) {
        self.early.insert(number, block);
        while self.sum.failure.is_none()
            && let Some(Block { tally, failure }) = self.early.remove(&self.next)
        {
            self.sum.tally.add(&tally);
            self.sum.failure = failure;
            self.next += 1;
        }
    }
}

impl Campaign {
    /// `programs` programs from `space`.
    pub fn new(space: Space, programs: u64) -> Campaign {
        let jobs = thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        Campaign { warnings: None, space, programs, seed: 1, shard: Shard::default(), jobs }
    }

    /// How many programs fall to this shard.
    pub fn programs_here(&self) -> u64 {
        self.programs.saturating_sub(self.shard.remainder).div_ceil(self.shard.parts.get())
    }

    /// The program that this shard runs at `position`, from 0.
    pub fn program(&self, position: u64) -> Program {
        self.space.seeded(self.seed, position * self.shard.parts.get() + self.shard.remainder)
    }

    /// Runs until the first divergence, on one subject from `make` for each job. `progress` is told
    /// of each batch of programs that is done.
    pub fn run<S: Subject>(
        &self,
        make: &(impl Fn() -> S + Sync),
        progress: impl Fn(u64) + Sync,
    ) -> Outcome {
        let (programs, totals) = (self.programs_here(), Mutex::new(Totals::default()));
        let blocks = programs.div_ceil(BLOCK);
        // Relaxed: these only hand out work. The results travel under the lock.
        let (next, end) = (AtomicU64::new(0), AtomicU64::new(blocks));
        let work = || {
            let mut subject = make();
            loop {
                let number = next.fetch_add(1, Ordering::Relaxed);
                if number >= end.load(Ordering::Relaxed) {
                    return;
                }
                let start = number * BLOCK;
                let block =
                    self.run_block(start..programs.min(start.saturating_add(BLOCK)), &mut subject);
                if block.failure.is_some() {
                    end.fetch_min(number, Ordering::Relaxed);
                }
                progress(block.tally.programs);
                totals.lock().unwrap_or_else(PoisonError::into_inner).add(number, block);
            }
        };
        self.on_threads(blocks.clamp(1, self.jobs.get() as u64), work);
        let Block { tally, failure } =
            totals.into_inner().unwrap_or_else(PoisonError::into_inner).sum;
        let counterexample = failure.and_then(|(program, divergence)| {
            let shrink =
                || Counterexample::shrink(&self.space, program.clone(), divergence.clone(), make);
            self.on_threads(1, shrink).pop()
        });
        Outcome { tally, counterexample }
    }

    /// Runs `work` on each of several threads, with stacks that let a subject destroy by recursion.
    fn on_threads<T: Send>(&self, threads: u64, work: impl Fn() -> T + Sync) -> Vec<T> {
        let levels = 2 * self.space.max_size.min(Space::LARGEST_SIZE) as usize;
        thread::scope(|scope| {
            let spawn = |_| {
                let builder = thread::Builder::new().stack_size(STACK + levels * STACK_PER_LEVEL);
                builder.spawn_scoped(scope, &work).ok()
            };
            let running: Vec<_> = (0..threads).map_while(spawn).collect();
            if running.is_empty() {
                return vec![work()];
            }
            let results = running.into_iter().map(|thread| thread.join());
            results.map(|result| result.unwrap_or_else(|panic| resume_unwind(panic))).collect()
        })
    }

    fn run_block(&self, positions: Range<u64>, subject: &mut dyn Subject) -> Block {
        let mut tally = Tally::default();
        for position in positions {
            let program = self.program(position);
            let mut meter = Meter::new(&program, self.warnings);
            let mut has_fault = false;
            let result = compare_watched(&program, subject, |op, model| {
                meter.observe(op, model);
                has_fault |= faults(model.events()).next().is_some();
            });
            match result {
                Ok(compared) => tally.count(&program, compared.operations),
                Err(divergence) => {
                    tally.count(&program, divergence.sent);
                    return Block { tally, failure: Some((program, divergence)) };
                }
            }
            tally.programs_with_faults += u64::from(has_fault);
            tally.coverage.add(&meter.finish());
        }
        Block { tally, failure: None }
    }
}
