//! Every public path of 0.1, with the types of its fields and the signatures of its functions.
//! The check is that this compiles.
#![allow(unused, clippy::all, reason = "these functions are compiled and never called")]

#[rustfmt::skip]
mod check;
#[rustfmt::skip]
mod conform;
#[rustfmt::skip]
mod explore;
#[rustfmt::skip]
mod external;
#[rustfmt::skip]
mod fuzz;
#[rustfmt::skip]
mod generate;
#[rustfmt::skip]
mod harness;
#[rustfmt::skip]
mod model;
#[rustfmt::skip]
mod runtime;
#[rustfmt::skip]
mod scenario;
#[rustfmt::skip]
mod sync;
#[rustfmt::skip]
mod timeline;
#[rustfmt::skip]
mod versions;

mod standard {
    pub use std::ffi::OsString;
    pub use std::fmt::{Debug, Display};
    pub use std::hash::Hash;
    pub use std::io;
    pub use std::num::{NonZeroU32, NonZeroUsize};
    pub use std::ops::{Deref, DerefMut, Range};
    pub use std::str::FromStr;
    pub use std::time::Duration;
}
