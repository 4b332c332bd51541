//! What a stack says: whose code asked, for whom, and on which line of the game.

mod code;
mod flaw;
mod lineage;
mod name;
mod site;

pub(crate) use code::{
    Code, Codes, Function, TAIL_CALL, Word, changes_a_count, is_engines_class, short_class_name,
};
pub(crate) use flaw::StackFlaw;
pub(crate) use name::Role;
pub(crate) use site::{CallSite, CallSites, Caller, Ownership};
