//! What the comparison with the runtime and with Lean cannot see.

mod events;
mod mixtures;
mod rings;
