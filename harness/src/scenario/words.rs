//! Splitting a line into words.

use super::control::CONTROLS;
use crate::program::same_keyword;
use std::borrow::Cow;
use std::cell::LazyCell;
use std::ops::Range;
use unicode_normalization::UnicodeNormalization;

/// One word of a line.
pub struct Word<'a> {
    /// In Unicode's compatibility form, so that `é` is one name however it was typed, and
    /// full-width letters and digits are the plain ones.
    pub text: Cow<'a, str>,
    /// Its bytes in the line.
    pub span: Range<usize>,
}

/// The statements that are not operations.
pub(super) const DIRECTIVES: [&str; 7] =
    ["expect", "repeat", "end", "scenario", "engine", "max-count", "rule"];

pub(super) fn directive(word: &Word) -> Option<&'static str> {
    DIRECTIVES.into_iter().chain(CONTROLS).find(|spelling| same_keyword(&word.text, spelling))
}

/// Whether the word means a null pointer, where one may stand.
pub(super) fn is_null(word: &Word) -> bool {
    ["null", "nullptr"].iter().any(|spelling| same_keyword(&word.text, spelling))
}

/// Unicode's spaces, and the invisible ones that come with pasted text or joined files.
pub fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')
}

/// The part of a line before its comment. In a title, `#` directly before a digit is text.
pub(super) fn code(line: &str) -> &str {
    if line.is_ascii() && memchr::memchr2(b'/', b'#', line.as_bytes()).is_none() {
        return line;
    }
    let is_title = LazyCell::new(|| {
        split(line).next().is_some_and(|first| same_keyword(&first.text, "scenario"))
    });
    let starts_comment = |&(at, c): &(usize, char)| match c {
        '/' => line[at..].starts_with("//"),
        '#' | '＃' => !(line[at + c.len_utf8()..].starts_with(is_digit) && *is_title),
        _ => false,
    };
    line.char_indices().find(starts_comment).map_or(line, |(at, _)| &line[..at])
}

fn is_digit(c: char) -> bool {
    matches!(c, '0'..='9' | '０'..='９')
}

/// Spaces and commas separate words, and `=` is a word of its own.
pub fn split(code: &str) -> impl Iterator<Item = Word<'_>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        if end == code.len() {
            return None;
        }
        let word = plain_word_at(code, end).or_else(|| any_word_from(code, end))?;
        end = word.span.end;
        Some(word)
    })
}

/// Nearly every word is ASCII between single spaces, which needs no decoding.
#[inline]
fn plain_word_at(code: &str, at: usize) -> Option<Word<'_>> {
    let start = at + usize::from(code.as_bytes()[at] == b' ');
    let rest = &code.as_bytes()[start..];
    let length = rest.iter().position(|&byte| !matches!(byte, b'-'..=b'9' | b'A'..=b'z'));
    let span = start..start + length.unwrap_or(rest.len());
    let is_whole = !span.is_empty() && length.is_none_or(|length| rest[length] == b' ');
    is_whole.then(|| Word { text: Cow::Borrowed(&code[span.clone()]), span })
}

#[cold]
fn any_word_from(code: &str, from: usize) -> Option<Word<'_>> {
    let separates = |c| is_space(c) || matches!(c, ',' | '，');
    let is_equals = |c| matches!(c, '=' | '＝');
    let start = from + code[from..].find(|c| !separates(c))?;
    let rest = &code[start..];
    let length = match rest.find(|c| separates(c) || is_equals(c)) {
        Some(0) => rest.chars().next()?.len_utf8(),
        found => found.unwrap_or(rest.len()),
    };
    let raw = &rest[..length];
    let text = if raw.is_ascii() { Cow::Borrowed(raw) } else { raw.nfkc().collect() };
    Some(Word { text, span: start..start + length })
}

/// The first character that keeps `text` from being a field or a key, or a space if it is empty.
/// Quotes and `;` would silently make `"a"` and `a;` other keys than `a`. The rest would not be read
/// back as one word, and normalization can bring them in: U+FE5F becomes `#`.
pub fn flaw_in_plain_word(text: &str) -> Option<char> {
    let is_flaw = |&c: &char| is_space(c) || "\"'`“”‘’;,=#".contains(c);
    let comment = text.contains("//").then_some('/');
    text.nfkc().find(is_flaw).or(comment).or(text.is_empty().then_some(' '))
}

/// Whether a name may contain `c`.
pub fn is_name_char(c: char) -> bool {
    unicode_ident::is_xid_continue(c)
}
