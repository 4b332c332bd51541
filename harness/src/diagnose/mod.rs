//! From events to findings: who is to blame, an object's history, leaks, repairs, and the timeline.

mod advice;
mod busy_advice;
mod circumstances;
mod divergence;
mod expect;
mod finding;
mod groups;
mod history;
mod incident;
mod leaks;
mod lines;
mod log;
mod members;
mod moment;
mod own_destructor;
mod registry;
mod repair;
mod service_advice;
mod stranded;
mod timeline;
mod trail;
mod unrun;
mod watcher;

pub use finding::{Finding, HistoryLine, Level, Remark, Report};
pub use timeline::{Cell, Owner, Row, Timeline};

pub(crate) use divergence::{diverged, withheld};
pub(crate) use expect::{Census, Observed};
pub(crate) use incident::Incident;
pub(crate) use log::Log;
pub(crate) use repair::advise;
pub(crate) use timeline::chart;
pub(crate) use unrun::Unrun;
pub(crate) use watcher::Watcher;
