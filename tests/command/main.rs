//! The command: its arguments, its files, the docs' programs and what earlier releases stored.

#[path = "../support/mod.rs"]
mod support;

mod cli;
mod designs;
mod docs;
mod files;
mod index;
mod snippets;
mod stored;
