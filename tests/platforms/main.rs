//! The game of tests/game on other platforms, as far as Linux can build and run them.
//! .ci/cross-tools installs what these tests need. `--nocapture` prints the scores.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

#[path = "../support/mod.rs"]
mod support;

mod apple;
mod command;
mod compiles;
mod msvc;
mod phone;
mod relocation;
mod score;
mod symbols;
mod tools;
mod windows;
mod wine;
