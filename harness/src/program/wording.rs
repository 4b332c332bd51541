//! Small pieces of wording that several messages share.

/// The longest list, in items, that a message spells out.
pub const LONG_LIST: usize = 16;

/// The items with spaces between them, cut short if there are many, or else `empty`.
pub fn list(items: impl IntoIterator<Item = String>, empty: &str) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(LONG_LIST).collect::<Vec<_>>().join(" ");
    match items.count() {
        0 if shown.is_empty() => empty.to_owned(),
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// Whether a terminal would act on `c`, or reorder the text round it.
pub fn steers_terminal(c: char) -> bool {
    let is_bidi = matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    is_bidi || c.is_control() && !matches!(c, '\n' | '\t')
}

/// Foreign text, short enough for a message and harmless to a terminal.
pub fn excerpt(text: &str, most_chars: usize) -> String {
    let visible = |c: char| if c == '\n' || steers_terminal(c) { '\u{fffd}' } else { c };
    let mut chars = text.chars();
    let shown: String = chars.by_ref().take(most_chars).map(visible).collect();
    if chars.next().is_some() { shown + "..." } else { shown }
}

/// Up to three of `known` that `word` may be a slip for, the likeliest first.
pub fn near<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    const LONGEST: usize = 80;
    if word.len() > LONGEST {
        return Vec::new();
    }
    let word = word.to_lowercase();
    let allowed = (word.chars().count() + 1) / 3;
    let distance = |candidate: &'a str| {
        let lower = candidate.to_lowercase();
        let edits = strsim::osa_distance(&word, &lower);
        let part_of_it = word.len() >= 3 && lower.contains(&word);
        (edits <= allowed || part_of_it).then_some((edits, candidate))
    };
    let mut close: Vec<_> =
        known.into_iter().filter(|known| known.len() <= LONGEST).filter_map(distance).collect();
    close.sort_unstable();
    close.into_iter().take(3).map(|(_, candidate)| candidate).collect()
}
