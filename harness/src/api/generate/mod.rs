//! Programs from a tape of bytes, which proptest, quickcheck or a fuzzer supplies.

mod large;
mod small;
mod tape;

use super::program::Program;
use arbitrary::{Arbitrary, Unstructured};
use poolproof_model::RuleSet;
use std::num::NonZeroU32;
use tape::Tape;

/// The longest random tape: about 100 calls.
#[cfg(any(feature = "proptest", feature = "quickcheck"))]
const LONGEST_TAPE: usize = 600;
/// A tape that starts with this byte stands for a large program.
const LARGE: u8 = 0xA5;

impl Program {
    /// The program that `tape` stands for, under any rule set. One random tape in 256 stands for a
    /// [large](Self::large) program.
    pub fn from_tape(tape: &[u8]) -> Program {
        if let [LARGE, size, low, high, ..] = *tape {
            // Only these bytes count, so a fuzzer gains nothing by dwelling on the rest.
            let size = Program::SIZES[usize::from(size) % Program::SIZES.len()];
            return Program::large(size, u16::from_le_bytes([low, high]).into());
        }
        let mut tape = Tape::new(tape);
        let mut program = Program::empty(tape.one_of(RuleSet::ALL));
        program.release_first_in_put = tape.once_in(4);
        if tape.once_in(6) {
            program.max_count = NonZeroU32::MIN.saturating_add(tape.one_of(&[0, 1, 1, 2, 3]));
        }
        small::compose(program, tape)
    }

    /// Sizes for [`large`](Self::large), each just past one at which a runtime may change its ways.
    pub const SIZES: &[u32] = &[9, 21, 33, 65, 129, 257, 513, 1025, 4097];

    /// A program that builds, changes and destroys crowds of at least `size` objects, several times
    /// over. The rule sets take turns with the `seed`.
    pub fn large(size: u32, seed: u64) -> Program {
        let mut random = fastrand::Rng::with_seed(seed ^ u64::from(size) << 32).fork();
        let mut program = Program::empty(RuleSet::ALL[(seed % RuleSet::ALL.len() as u64) as usize]);
        program.release_first_in_put = random.u8(..4) == 0;
        Program { calls: large::compose(size.max(1), random), ..program }
    }

    /// Any program, as a proptest strategy.
    #[cfg(feature = "proptest")]
    pub fn strategy() -> impl proptest::strategy::Strategy<Value = Program> {
        use proptest::prelude::{Strategy, any, prop};
        prop::collection::vec(any::<u8>(), 0..=LONGEST_TAPE).prop_map(|it| Program::from_tape(&it))
    }
}

impl<'a> Arbitrary<'a> for Program {
    fn arbitrary(input: &mut Unstructured<'a>) -> arbitrary::Result<Program> {
        input.arbitrary().map(Program::from_tape)
    }

    fn arbitrary_take_rest(input: Unstructured<'a>) -> arbitrary::Result<Program> {
        Ok(Program::from_tape(input.take_rest()))
    }
}

#[cfg(feature = "quickcheck")]
impl quickcheck::Arbitrary for Program {
    fn arbitrary(random: &mut quickcheck::Gen) -> Program {
        let mut random = fastrand::Rng::with_seed(quickcheck::Arbitrary::arbitrary(random));
        let mut tape = vec![0; random.usize(..=LONGEST_TAPE)];
        random.fill(&mut tape);
        Program::from_tape(&tape)
    }

    fn shrink(&self) -> Box<dyn Iterator<Item = Program>> {
        Box::new(self.simpler().into_iter())
    }
}
