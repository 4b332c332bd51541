//! The trace file, which docs/trace-format.md describes.

mod demangle;
mod event;
mod fields;
mod fingerprint;
mod header;
mod layouts;
mod microsoft;
mod problem;
mod records;
mod snapshot;
mod symbol_table;
mod tables;
mod trace;
mod writer;

pub use event::{ClassId, Event, Kind, StackId};
pub use header::{CommandEnd, Ending, Family, Header, Leaving, MAGIC, Stacks, WayIn};
pub use problem::{Damage, Unreadable};
pub use symbol_table::{Frame, FrameId};
pub use trace::Trace;
pub use writer::Writer;

pub(crate) use demangle::function as demangle_function;
pub(crate) use fingerprint::{Fingerprint, SourceText};
pub(crate) use layouts::{Field, Layouts, Member};
pub(crate) use snapshot::{Area, Block, Occasion, Pointer, Snapshot, SnapshotEntry};
pub(crate) use tables::Module;
