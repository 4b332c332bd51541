//! What is run: operations, their setup, versions, rule ids, and questions about events.

mod abilities;
mod causes;
mod engine;
mod events;
mod operation;
mod rows;
mod rule;
mod sequence;
mod wording;

pub use abilities::Abilities;
pub use engine::{Engine, UnknownEngine, versions_of};
pub use operation::{Keyword, rename};
pub use poolproof_model::{
    Activity, Event, Fault, FaultKind, Held, Holder, Id, Model, Op, RuleSet, Rules, Verb,
};
pub use rule::Rule;
pub use sequence::{Program, Setup};
pub use wording::near;

pub(crate) use causes::{Cause, Causes, was_refused};
pub(crate) use events::{all_ids, destroyed, faults, holder_object, involved, is_overdraft};
pub(crate) use operation::{
    VERBS, call_in, introduced, mentioned, same_keyword, short_name, short_name_id, spell,
};
pub(crate) use rows::{differing_rows, one_row_from, with_rows_from};
pub(crate) use wording::{LONG_LIST, excerpt, list};
