//! Reads recordings of cocos2d-x games, and names the line that broke a rule of memory management.

mod blame;
mod findings;
mod format;
mod ledger;
mod pairing;
mod report;
mod scenario;
mod sites;
mod sources;
mod symbols;

pub use blame::blame;
pub use format::{
    ClassId, CommandEnd, Damage, Ending, Event, Family, Frame, FrameId, Header, Kind, Leaving,
    MAGIC, StackId, Stacks, Trace, Unreadable, WayIn, Writer,
};
pub use report::{Call, Entry, Finding, Level, Place, Remark, Report, StoryStep};
pub use scenario::scenario;
pub use sources::{NoSource, source_line};
pub use symbols::find_symbols;
