//! Reads recordings of cocos2d-x games, and names the line that broke a rule of memory management.

mod blame;
mod census;
mod findings;
mod format;
mod ledger;
mod life;
mod pairing;
mod paths;
mod platform;
mod report;
mod scenario;
mod sites;
mod sources;
mod symbols;

pub use blame::blame;
pub use census::{Census, Tally, Visit, census};
pub use format::{
    ClassId, CommandEnd, Damage, Ending, Event, Family, Frame, FrameId, Header, Kind, Leaving,
    MAGIC, StackId, Stacks, Trace, Unreadable, WayIn, Writer,
};
pub use life::{Life, LifeEvent, life};
pub use report::{Call, Entry, Finding, Level, PathStep, Place, Remark, Report, StoryStep};
pub use scenario::scenario;
pub use sources::{NoSource, source_line};
pub use symbols::find_symbols;
