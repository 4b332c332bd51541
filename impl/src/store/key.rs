//! What fields and the entries of maps are called.

use std::borrow::Cow;
use std::fmt;

/// The name of a field or the key of a map: text or a number, made with `into`.
///
/// Text and numbers never equal each other.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Key<'a> {
    /// Text, as in a `Map<std::string, T>`.
    Text(Cow<'a, str>),
    /// A number, as in a `Map<int, T>`.
    Number(i64),
}

/// The name of a field, declared once. A misspelt constant does not compile, where misspelt text
/// would read as null and leave the old value retained.
///
/// ```
/// use poolproof_runtime::{Field, Runtime};
///
/// const WEAPON: Field = Field::new("weapon");
///
/// let mut game = Runtime::default();
/// let [hero, sword] = ["hero", "sword"].map(|name| game.create(name));
/// game.set(hero, WEAPON, sword)?;
/// assert_eq!(game.field(hero, WEAPON)?, Some(sword));
/// # Ok::<(), poolproof_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field(&'static str);

impl Field {
    /// Two fields with the same name are one field, which that text names too.
    #[must_use]
    pub const fn new(name: &'static str) -> Field {
        Field(name)
    }
}

impl From<Field> for Key<'_> {
    #[inline]
    fn from(Field(name): Field) -> Self {
        name.into()
    }
}

/// `==`, which for one literal need not read it.
#[inline(always)]
pub(super) fn is_same(one: &str, other: &str) -> bool {
    std::ptr::eq(one, other) || one == other
}

impl Key<'_> {
    /// `==`, by [`is_same`].
    #[inline(always)]
    pub(super) fn is(&self, other: &Key<'_>) -> bool {
        match (self, other) {
            (Key::Text(one), Key::Text(other)) => is_same(one, other),
            _ => self == other,
        }
    }

    /// The same key, with a copy of any text that it borrows.
    #[must_use]
    pub fn into_owned(self) -> Key<'static> {
        match self {
            Key::Text(text) => Key::Text(Cow::Owned(text.into_owned())),
            Key::Number(number) => Key::Number(number),
        }
    }
}

impl<'a> From<&'a str> for Key<'a> {
    #[inline]
    fn from(text: &'a str) -> Self {
        Key::Text(Cow::Borrowed(text))
    }
}

impl<'a> From<&'a String> for Key<'a> {
    #[inline]
    fn from(text: &'a String) -> Self {
        Key::Text(Cow::Borrowed(text))
    }
}

impl From<String> for Key<'_> {
    #[inline]
    fn from(text: String) -> Self {
        Key::Text(Cow::Owned(text))
    }
}

impl<'a> From<&'a Key<'_>> for Key<'a> {
    #[inline]
    fn from(key: &'a Key<'_>) -> Self {
        match key {
            Key::Text(text) => Key::Text(Cow::Borrowed(text)),
            Key::Number(number) => Key::Number(*number),
        }
    }
}

macro_rules! from_numbers {
    ($($number:ty),*) => {$(
        impl From<$number> for Key<'_> {
            #[inline]
            fn from(number: $number) -> Self {
                Key::Number(number.into())
            }
        }
    )*};
}

from_numbers!(u8, u16, u32, i32, i64);

impl fmt::Display for Key<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Key::Text(text) => text.fmt(f),
            Key::Number(number) => number.fmt(f),
        }
    }
}
