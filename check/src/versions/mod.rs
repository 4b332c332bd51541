//! One scenario under every version: where they first differ, and because of which rule.
//!
//! The rule is found by experiment. The scenario runs again with some rows of the tables of version
//! differences taken from the other column, and the fewest that give its result are to blame.

mod column;
mod comparison;
mod design;
mod effects;
mod experiment;
mod spans;

pub use column::{Column, FirstFinding};
pub use comparison::{ComparedStep, Comparison, Parting, side_by_side};
pub use design::{DesignComparison, Verdict, compare_design, diagnose_releases};
pub use spans::{Span, differing_releases};
