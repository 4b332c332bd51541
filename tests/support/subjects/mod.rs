//! Subjects that go wrong on request, to show that a check can fail.
#![allow(dead_code, reason = "each test program uses a part")]

pub mod defect;
pub mod liar;
pub mod naive;
