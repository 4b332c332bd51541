//! Why a run without a divergence is still no pass.

use super::campaign::Tally;
use crate::program::{Abilities, Keyword, Rule};
use std::fmt;

/// Why a campaign showed nothing about its subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortfall {
    /// The subject lacks both `new` and `create`.
    NoObject,
    /// The subject cannot report faults, so its programs end with `shutdown`, which it lacks.
    NoShutdown,
    /// There was no program to run.
    NoProgram,
    /// No count reached zero, so a subject that never frees would have agreed.
    NoDestruction,
}

impl Shortfall {
    /// What rules out a pass before anything has run.
    pub fn of_abilities(abilities: &Abilities) -> Option<Shortfall> {
        let lacks = |keyword| abilities.lacks.contains(&keyword);
        if lacks(Keyword::New) && lacks(Keyword::Create) {
            Some(Shortfall::NoObject)
        } else if lacks(Keyword::Shutdown) && !abilities.reports_faults {
            Some(Shortfall::NoShutdown)
        } else {
            None
        }
    }

    /// What keeps a campaign that found no divergence from being a pass.
    pub fn of_tally(tally: &Tally) -> Option<Shortfall> {
        if tally.programs == 0 {
            Some(Shortfall::NoProgram)
        } else if tally.coverage.times(Rule::DestroyZero) == 0 {
            Some(Shortfall::NoDestruction)
        } else {
            None
        }
    }
}

impl fmt::Display for Shortfall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Shortfall::NoObject => "without `new` and `create` there is no object to test",
            Shortfall::NoShutdown => {
                "a subject that cannot report faults needs `shutdown`, which ends each of its programs"
            }
            Shortfall::NoProgram => "there was no program to run",
            Shortfall::NoDestruction => {
                "no count reached zero in any program, so a subject that never frees would agree; \
                 it takes more programs, or more operations such as `release`"
            }
        })
    }
}
