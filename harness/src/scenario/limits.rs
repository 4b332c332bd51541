//! The limits of a scenario file.

/// The largest file that is read, in bytes.
pub const MAX_FILE_BYTES: usize = 256 << 20;
/// How deep `repeat` may nest.
pub const MAX_NESTING: usize = 100;
/// The most steps in one file once `repeat` is expanded. A step is an operation, an `expect` line
/// or a name in one.
pub const MAX_STEPS: u64 = 25_000_000;
/// The most versions that one scenario runs under.
pub(super) const MAX_ENGINES: usize = 32;
/// How many errors of one file are reported.
pub const MAX_ERRORS: usize = 20;
