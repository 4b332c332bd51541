//! The C++: the adapter on a stand-in engine, recordings of real engines, and recorded games.

#[path = "../support/mod.rs"]
mod support;

mod adapter;
mod adapter_services;
mod basic_protocol;
mod blame;
mod build_files;
mod game;
mod holders;
mod idioms;
mod patch;
mod record;
mod recorded;
mod recorder;
mod sources;
mod start;
