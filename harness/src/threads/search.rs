//! Many generated programs, each in every interleaving.

use super::failure::Failure;
use super::generate::Generator;
use super::interleave::{Found, interleave};
use super::last_words::say_on_panic;
use super::oracle::allowed;
use super::outcome::{Outcome, Seen};
use super::pool::{Ability, Pool};
use super::program::Program;
use super::verdict::{UNSEEN, Verdict};
use std::collections::BTreeSet;
use std::ops::Range;
use std::{env, fmt, thread};

const SEEDS: &str = "POOLPROOF_SEEDS";

/// Runs `programs` programs of two threads with two calls each on `P`, for use in a `#[test]`. If it
/// has [`Ability::Faults`], as many again make mistakes. [`Search`] has other sizes.
///
/// # Panics
/// On a [`Failure`], with the program, the rule that was broken, and how to replay it.
#[track_caller]
pub fn assert_conforms<P: Pool>(programs: u64) {
    let search = Search::new(&[2, 2], programs);
    let mistakes = P::ABILITIES.contains(&Ability::Faults).then(|| search.clone().with_mistakes());
    for search in [search].into_iter().chain(mistakes) {
        if let Err(failure) = search.run::<P>() {
            panic!("{failure}");
        }
    }
}

/// Which programs to run.
///
/// The variable `POOLPROOF_SEEDS`, as in `7..8`, takes the place of the number of programs, to
/// replay one or to search further.
#[derive(Clone, Debug)]
#[must_use = "a search does nothing until it is run"]
pub struct Search {
    shape: Vec<usize>,
    programs: u64,
    mistakes: bool,
    exact: bool,
}

/// What a search that passed has compared.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Tally {
    /// The programs that were run.
    pub programs: u64,
    /// Those in which loom found more than one outcome.
    pub racy: u64,
    /// The different outcomes of each program, added up.
    pub outcomes: u64,
    /// The interleavings that were run.
    pub executions: u64,
    /// Everything that any thread saw.
    pub seen: BTreeSet<Seen>,
}

impl Search {
    /// The programs of seeds `0..programs`. `shape` has the number of calls on each of two to four
    /// threads, and each call more multiplies the time.
    ///
    /// They make no mistakes: each thread gives up only the references that it owns, and calls are
    /// added so that in the end every object must have been destroyed.
    pub fn new(shape: &[usize], programs: u64) -> Search {
        Search { shape: shape.to_vec(), programs, mistakes: false, exact: false }
    }

    /// Lets the programs over-release and use dead objects. The pool needs [`Ability::Faults`].
    pub fn with_mistakes(self) -> Search {
        Search { mistakes: true, ..self }
    }

    /// Also fails if loom never finds an outcome that the model allows. A correct pool with coarser
    /// locks than SPEC.md's atomic steps has fewer outcomes, and should not ask for this.
    pub fn exact(self) -> Search {
        Search { exact: true, ..self }
    }

    /// Runs each program on `P` in every interleaving, with no bound on preemptions.
    ///
    /// Loom can abort the process after a deadlock or a panic. So this adds a panic hook, which
    /// first prints the running program and leaves all other panics alone.
    ///
    /// # Errors
    /// The first program that breaks a rule or panics, or a search in which no race was run.
    pub fn run<P: Pool>(&self) -> Result<Tally, Failure> {
        self.check_fit::<P>().map_err(Failure::untested)?;
        let chosen = chosen_seeds()?;
        let (mut tally, mut may_race) = (Tally::default(), false);
        for seed in chosen.clone().unwrap_or(0..self.programs) {
            let Some(program) = self.program::<P>(seed) else { continue };
            let (allowed, case) = (allowed(&program, P::MAX_COUNT), case(&program, seed));
            say_on_panic(Some(case.clone()));
            let found = interleave::<P>(&program, &allowed);
            say_on_panic(None);
            let found = found.and_then(|found| self.check_complete(found, &allowed));
            tally.add(&found.map_err(|verdict| Failure::of_program(verdict, &case))?);
            may_race |= allowed.len() > 1;
        }
        // A program that is replayed after a repair need not have a race.
        let is_replay = chosen.is_some() && tally.programs == 1;
        match tally.racy {
            0 if tally.programs == 0 => Err(Failure::untested("no program was run")),
            0 if may_race => Err(Failure::untested(UNSEEN)),
            0 if !is_replay => Err(Failure::untested("no program has a race; run more of them")),
            _ => Ok(tally),
        }
    }

    fn check_fit<P: Pool>(&self) -> Result<(), &'static str> {
        let has = |ability| P::ABILITIES.contains(&ability);
        if !(2..=4).contains(&self.shape.len()) || self.shape.contains(&0) {
            Err("a shape has two to four threads, each with at least one call")
        } else if P::MAX_COUNT < 3 {
            Err("`Pool::MAX_COUNT` is less than 3")
        } else if self.mistakes && !has(Ability::Faults) {
            Err("programs with mistakes need `Ability::Faults`")
        } else if has(Ability::Lanes) && !has(Ability::SharedPool) {
            Err("`Ability::Lanes` needs `Ability::SharedPool`")
        } else {
            Ok(())
        }
    }

    fn program<P: Pool>(&self, seed: u64) -> Option<Program> {
        let mut generator = Generator::new(seed, P::ABILITIES, &self.shape);
        if self.mistakes {
            Some(generator.with_mistakes())
        } else {
            generator.without_mistakes(P::MAX_COUNT)
        }
    }

    fn check_complete(&self, found: Found, allowed: &BTreeSet<Outcome>) -> Result<Found, Verdict> {
        match allowed.difference(&found.outcomes).next().filter(|_| self.exact) {
            None => Ok(found),
            Some(outcome) => Err(Verdict {
                rule: None,
                summary: "loom never found an outcome that the model allows. The pool has coarser \
                          steps, or a primitive that is not loom's"
                    .into(),
                evidence: format!("the outcome:\n{outcome}"),
            }),
        }
    }
}

fn chosen_seeds() -> Result<Option<Range<u64>>, Failure> {
    let Some(text) = env::var_os(SEEDS) else { return Ok(None) };
    let range = |(from, to): (&str, &str)| Some(from.parse().ok()?..to.parse().ok()?);
    let seeds = text.to_str().and_then(|text| text.split_once("..")).and_then(range);
    seeds.map(Some).ok_or_else(|| Failure::untested(&format!("{SEEDS} is {text:?}, not like 7..8")))
}

/// The program, and how to replay it.
fn case(program: &Program, seed: u64) -> String {
    let again = match thread::current().name() {
        // The test runner names each thread after its test.
        Some(test) if test != "main" => format!("the test {test}"),
        _ => "this".to_owned(),
    };
    format!("the program:\n{program}\nto replay it, run {again} with {SEEDS}={seed}..{}", seed + 1)
}

impl Tally {
    fn add(&mut self, found: &Found) {
        self.programs += 1;
        self.racy += u64::from(found.outcomes.len() > 1);
        self.outcomes += found.outcomes.len() as u64;
        self.executions += found.executions;
        self.seen.extend(found.outcomes.iter().flat_map(Outcome::events));
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tally { programs, racy, outcomes, executions, .. } = self;
        write!(f, "{programs} programs, {racy} with a race, ")?;
        write!(f, "{outcomes} outcomes, {executions} executions")
    }
}
