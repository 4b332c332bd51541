//! The rules of cocos2d-x memory management as plain code, to be read beside SPEC.md.
//!
//! Start with the vocabulary (`op`, `rules`, `event`), the state (`ledger`, `state`) and the loop
//! (`step`). The rules follow in the order of SPEC.md: `count`, `pool`, `tree`, `container`,
//! `destroy`, `busy`. That is the core. The second part of SPEC.md is in `services`, which schedules
//! the core's steps. Each function or arm names the rules that it implements.
//!
//! ```
//! use poolproof_model::{Event, Id, Model, Op, RuleSet, Verb};
//!
//! let mut model = Model::new(RuleSet::V3_5.rules());
//! model.apply(Op::Call(Verb::Create, Id(0)));
//! assert!(model.apply(Op::Frame).contains(&Event::Destroyed(Id(0))));
//! ```

#![warn(clippy::wildcard_enum_match_arm)]

mod ancestry;
mod busy;
mod container;
mod count;
mod destroy;
mod event;
mod identity;
mod ledger;
mod op;
mod pool;
mod rules;
mod services;
mod state;
mod step;
mod tree;
mod unused;

pub use event::{Activity, Event, Fault, FaultKind};
pub use ledger::{Held, Holder, Keeper, Ledger, Order};
pub use op::{Callback, Id, Line, Op, Service, Verb, Word};
pub use rules::{Reentry, RuleSet, Rules};
pub use services::edition::{Edition, ServiceRules};
pub use services::state::Services;
pub use state::{Model, Object};
