//! Which rules a program exercised.
//!
//! The model cites each rule where it has a say, so this only counts.

mod sizes;

use crate::generate::Dimension;
use crate::program::{Keyword, Model, Op, Program, Rule};
use sizes::{Gauge, Largest};

/// How often each rule was exercised, and at what sizes each kind of operation was.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coverage {
    times: [u64; Rule::ALL.len()],
    largest: Largest,
}

impl Default for Coverage {
    fn default() -> Coverage {
        Coverage { times: [0; Rule::ALL.len()], largest: Largest::default() }
    }
}

impl Coverage {
    /// The coverage of one program. It leaves out the warnings, which are the checker's.
    pub fn of(program: &Program) -> Coverage {
        let (mut meter, mut model) = (Meter::default(), program.setup.model());
        for &op in &program.ops {
            model.apply(op);
            meter.observe(op, &model);
        }
        meter.coverage
    }

    /// How often `rule` was exercised.
    pub fn times(&self, rule: Rule) -> u64 {
        self.times[rule as usize]
    }

    /// The largest size at which an operation of this kind was applied to the structure that
    /// `dimension` measures. 0 if it never was, or cannot be.
    pub fn largest(&self, keyword: Keyword, dimension: Dimension) -> u32 {
        self.largest.get(keyword, dimension)
    }

    pub(crate) fn add(&mut self, other: &Coverage) {
        self.largest.merge(&other.largest);
        self.times.iter_mut().zip(other.times).for_each(|(total, more)| *total += more);
    }

    fn count(&mut self, rules: &[Rule]) {
        rules.iter().for_each(|&rule| self.times[rule as usize] += 1);
    }
}

/// Follows one program as it runs, to find the warnings that it earns.
pub trait Warner {
    /// Sees the model after each operation, up to the last that is compared.
    fn observe(&mut self, op: Op, model: &Model);

    /// The rule of each warning so far, once for each time.
    fn finish(self: Box<Self>) -> Vec<Rule>;
}

/// Makes the [`Warner`] for a program.
pub type Warnings = fn(&Program) -> Box<dyn Warner>;

/// Measures the coverage of one program as it runs.
#[derive(Default)]
pub(crate) struct Meter {
    gauge: Gauge,
    warner: Option<Box<dyn Warner>>,
    coverage: Coverage,
}

impl Meter {
    pub(crate) fn new(program: &Program, warnings: Option<Warnings>) -> Meter {
        Meter { warner: warnings.map(|warnings| warnings(program)), ..Meter::default() }
    }

    /// Call this after each operation.
    pub(crate) fn observe(&mut self, op: Op, model: &Model) {
        self.coverage.count(model.cited());
        self.gauge.observe(op, model, &mut self.coverage.largest);
        if let Some(warner) = &mut self.warner {
            warner.observe(op, model);
        }
    }

    /// The coverage, with the warnings that the program earned as far as it was observed.
    pub(crate) fn finish(mut self) -> Coverage {
        if let Some(warner) = self.warner {
            self.coverage.count(&warner.finish());
        }
        self.coverage
    }
}
