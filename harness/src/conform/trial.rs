//! What the calls for proptest, quickcheck and fuzzers share: tapes in, a verdict out.

use super::assertion::divergence_message;
use super::counterexample::Counterexample;
use super::guarded::{Guarded, abilities_of};
use super::panics::take_place;
use super::shortfall::Shortfall;
use crate::coverage::Coverage;
use crate::generate::Space;
use crate::lockstep::{compare, compare_counted};
use crate::program::{Edition, Rule};
use crate::subject::Subject;

/// The programs for one subject, and what they have shown so far.
pub(crate) struct Trial {
    pub(crate) space: Space,
    shortfall: Option<Shortfall>,
}

impl Trial {
    pub(crate) fn new<S: Subject>(edition: Edition, make: &impl Fn() -> S) -> Result<Self, String> {
        let abilities = abilities_of(make).map_err(|failure| {
            let found = Counterexample::of_greeting(edition.rule_set(), failure);
            divergence_message(&found) + &place_of_panic()
        })?;
        if let Some(shortfall) = Shortfall::of_abilities(&abilities) {
            return Err(format!("nothing was tested: {shortfall}"));
        }
        Ok(Trial { space: Space::new(edition, abilities), shortfall: Some(Shortfall::NoProgram) })
    }

    /// Runs the program that `tape` stands for. The error has the shrunk scenario.
    pub(crate) fn run<S: Subject>(
        &mut self,
        tape: &[u8],
        make: &impl Fn() -> S,
    ) -> Result<(), String> {
        let program = self.space.generate(tape);
        let guarded = || Guarded::new(make, &self.space.abilities);
        let compared = compare_counted(&program, &mut guarded()).map_err(|divergence| {
            let found = Counterexample::shrink(&self.space, program.clone(), divergence, &guarded);
            // Shrinking met other panics, so one more run finds the place of this scenario's.
            take_place();
            let mut subject = guarded();
            _ = compare(&self.space.fit(found.program.setup, &found.program.ops), &mut subject);
            divergence_message(&found) + &place_of_panic()
        })?;
        if compared.withheld > 0 {
            return Err(format!(
                "{} operations were not sent, because the subject's abilities changed",
                compared.withheld
            ));
        }
        if self.shortfall.is_some() {
            let frees_nothing = Coverage::of(&program).times(Rule::DestroyZero) == 0;
            self.shortfall = frees_nothing.then_some(Shortfall::NoDestruction);
        }
        Ok(())
    }

    /// Whether the programs that agreed so far amount to a pass.
    pub(crate) fn verdict(&self) -> Result<(), String> {
        self.shortfall.map_or(Ok(()), |shortfall| Err(format!("nothing was tested: {shortfall}")))
    }
}

fn place_of_panic() -> String {
    take_place().map_or(String::new(), |place| format!("# The panic was at {place}.\n"))
}
