//! The runtime's keys for the program's names.
//!
//! Names come in pairs that a shortcut would confuse: two numbers differ only above bit 31, and one
//! literal is the start of the other, at the same address. Half of the texts read like the numbers.

use crate::api::program::{NAMES, Step};
use crate::api::verb::Spelling;
use poolproof_model::Word;
use poolproof_runtime::{Field, Key};
use std::sync::LazyLock;

const TAIL: &str = " and a tail that is too long to be kept in place";

/// Each long text twice, since equal literals need not share an address.
static TEXTS: LazyLock<Vec<[String; 2]>> = LazyLock::new(|| {
    (0..NAMES / 2).map(|pair| [(); 2].map(|()| format!("{pair}{TAIL}"))).collect()
});

fn text(name: u32, copy: usize) -> &'static str {
    let long = &TEXTS[name as usize / 2][copy];
    if name % 2 == 1 { long } else { &long[..long.len() - TAIL.len()] }
}

/// The key for a call that may keep it.
pub(super) fn key(step: &Step) -> Key<'static> {
    match step.name() {
        (Spelling::Number, name) => (i64::from(name / 2) - (i64::from(name % 2) << 32)).into(),
        (Spelling::Literal, name) => text(name, 0).into(),
        (Spelling::Declared, name) => Field::new(text(name, 0)).into(),
        (Spelling::Borrowed, name) => text(name, 1).into(),
        (Spelling::Owned, name) => text(name, 0).to_owned().into(),
    }
}

/// The key for a call that takes text of any lifetime. The next text is likely to get its address.
pub(super) fn lent_key<'a>(step: &Step, buffer: &'a mut String) -> Key<'a> {
    let (Spelling::Borrowed, name) = step.name() else { return key(step) };
    buffer.push_str(text(name, 0));
    buffer.as_str().into()
}

/// The inverse of [`key`], as [`Step::word`] gives it.
pub(super) fn word(key: &Key<'_>) -> Word {
    if let Key::Number(number) = *key {
        return Word((number as u32 * 2 + u32::from(number < 0)) * 2);
    }
    let text = key.to_string();
    let pair: u32 = text.trim_end_matches(TAIL).parse().expect("the program gave this key");
    Word((pair * 2 + u32::from(text.ends_with(TAIL))) * 2 + 1)
}
