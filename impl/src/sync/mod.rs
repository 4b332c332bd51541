//! Pools across threads.
