//! Reads recordings of cocos2d-x games, and names the line that broke a rule of memory management.

#![warn(clippy::wildcard_enum_match_arm)]

#[expect(dead_code, reason = "nothing looks up symbols yet")]
mod format;

pub use format::{
    ClassId, Damage, Ending, Event, Family, Frame, FrameId, Header, Kind, StackId, Stacks, Trace,
    Unreadable, WayIn, Writer,
};
