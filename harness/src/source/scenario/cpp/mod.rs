//! The statements that a pasted line of C++ stands for.

mod advice;
mod call;
mod expression;
mod line;
mod methods;

pub(super) use line::advice_for;
pub use line::keyword_for_call;
