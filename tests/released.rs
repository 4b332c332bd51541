//! What users of 0.1 wrote still works. See released/README.md before you change anything here.
#![allow(deprecated, reason = "a deprecated item still works")]

#[path = "released/api/mod.rs"]
mod api;
#[path = "released/commands.rs"]
mod commands;
#[cfg(unix)]
#[path = "released/protocol.rs"]
mod protocol;
#[path = "released/runtime.rs"]
mod runtime;
#[path = "released/subject.rs"]
mod subject;
mod support;
