//! Who holds each object, step by step: the data behind `poolproof timeline`.

mod chart;
mod run;

pub use chart::{Cell, Owner, Row, Timeline};
pub use run::{timeline, timeline_within};
