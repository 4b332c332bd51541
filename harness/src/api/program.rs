//! Programs, and the steps that they unroll to.

use super::verb::{Ending, Spelling, Verb};
use poolproof_model::{RuleSet, Word};
use std::num::NonZeroU32;
use std::rc::Rc;

/// Operands wrap round at this, since memory grows with the highest number of an object.
const OPERANDS: u64 = 1 << 20;
/// Names wrap round at this.
pub(super) const NAMES: u32 = 1 << 13;
/// A `scope` or `create_with` inside so many others is left out, since each takes the stack.
const MOST_NESTED: usize = 40;

/// Calls on one runtime. Every program has a meaning, so any part of one can be left out.
///
/// `Display` and `Debug` print what `parse` reads.
#[derive(Clone, PartialEq, Eq)]
pub struct Program {
    pub(super) rule_set: RuleSet,
    pub(super) max_count: NonZeroU32,
    pub(super) release_first_in_put: bool,
    pub(super) calls: Vec<Call>,
}

/// One line of a program, with its body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Call {
    pub(super) verb: Verb,
    pub(super) terms: Vec<Term>,
    pub(super) body: Vec<Call>,
}

/// `base + i * step % modulus / divisor`, where `i` counts the turns of the innermost `repeat`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Term {
    pub(super) base: u32,
    pub(super) step: u32,
    pub(super) modulus: Option<NonZeroU32>,
    pub(super) divisor: NonZeroU32,
}

impl Term {
    pub(super) fn at(self, turn: u32) -> u32 {
        let offset = u64::from(turn) * u64::from(self.step);
        let offset = self.modulus.map_or(offset, |modulus| offset % u64::from(modulus.get()));
        ((u64::from(self.base) + offset / u64::from(self.divisor.get())) % OPERANDS) as u32
    }
}

impl From<u32> for Term {
    fn from(base: u32) -> Term {
        Term { base, step: 0, modulus: None, divisor: NonZeroU32::MIN }
    }
}

/// A call whose operands are numbers.
#[derive(Clone, Debug)]
pub(super) struct Step {
    pub(super) verb: Verb,
    /// Those that the verb lacks are 0.
    pub(super) operands: [u32; 4],
    pub(super) destructor: Option<Destructor>,
}

pub(super) type Destructor = Rc<[Step]>;

impl Step {
    pub(super) fn new(verb: Verb, given: &[u32]) -> Step {
        let operands = std::array::from_fn(|at| given.get(at).copied().unwrap_or(0));
        Step { verb, operands, destructor: None }
    }

    /// The spelling and the name of a call on a field or a key.
    pub(super) fn name(&self) -> (Spelling, u32) {
        (Spelling::ALL[self.operands[1] as usize], self.operands[2] % NAMES)
    }

    /// The model's name for that field or key: even for a number, and odd for text.
    pub(super) fn word(&self) -> Word {
        let (spelling, name) = self.name();
        Word(name * 2 + u32::from(spelling != Spelling::Number))
    }

    pub(super) fn ending(&self) -> Ending {
        Ending::ALL[self.operands[0] as usize]
    }
}

impl Call {
    pub(super) fn new(verb: Verb, terms: impl IntoIterator<Item = impl Into<Term>>) -> Call {
        Call { verb, terms: terms.into_iter().map(Into::into).collect(), body: Vec::new() }
    }

    pub(super) fn around(self, body: Vec<Call>) -> Call {
        Call { body, ..self }
    }

    pub(super) fn unroll(&self, turn: u32, steps: &mut Vec<Step>) {
        let operands = std::array::from_fn(|at| self.terms.get(at).map_or(0, |it| it.at(turn)));
        if self.verb == Verb::Repeat {
            for turn in 0..operands[0] {
                self.body.iter().for_each(|call| call.unroll(turn, steps));
            }
            return;
        }
        let destructor = (self.verb == Verb::OnDestroy).then(|| {
            let mut body = Vec::new();
            self.body.iter().for_each(|call| call.unroll(turn, &mut body));
            body.into()
        });
        steps.push(Step { verb: self.verb, operands, destructor });
    }
}

impl Program {
    pub(super) fn empty(rule_set: RuleSet) -> Program {
        Program { rule_set, max_count: NonZeroU32::MAX, release_first_in_put: false, calls: vec![] }
    }

    /// The steps, each with the index of its call. Each `scope` and `create_with` has one `end`.
    pub(super) fn steps(&self) -> Vec<(usize, Step)> {
        let (mut steps, mut unrolled, mut open) = (Vec::new(), Vec::new(), 0);
        for (index, call) in self.calls.iter().enumerate() {
            call.unroll(0, &mut unrolled);
            for step in unrolled.drain(..) {
                match step.verb {
                    Verb::Scope | Verb::CreateWith if open == MOST_NESTED => continue,
                    Verb::Scope | Verb::CreateWith => open += 1,
                    Verb::End if open == 0 => continue,
                    Verb::End => open -= 1,
                    _ => {}
                }
                steps.push((index, step));
            }
        }
        let end = (self.calls.len(), Step::new(Verb::End, &[Ending::Ok as u32]));
        steps.extend(std::iter::repeat_n(end, open));
        steps
    }
}
