//! One scenario under every rule set: where they part, and because of which rule.
//!
//! The rule is found by experiment. The scenario runs again with one row of the table of version
//! differences at a time taken from the other rule set, and a row that changes the result is to blame.

mod comparison;

pub use comparison::{Comparison, Parting, Step, side_by_side};
