//! Who holds each object, step by step: the data behind `poolproof timeline`.

mod run;

pub use crate::diagnose::{Cell, Owner, Row, Timeline};
pub use run::timeline;
