//! The words by which a text is found.

/// Words that say nothing about the subject of a question.
const EMPTY: &str = "a all an and are as at be by can cc do does for happen happens how i if in is it \
    its may me my of on or that the this to what when which why will with";

/// The telling words of `text`, in lower case. `removeChild` and `remove-child` are two, `3.17` one.
pub(super) fn words(text: &str) -> Vec<String> {
    let chars: Vec<char> = text.chars().collect();
    let mut spaced = String::new();
    for (at, &c) in chars.iter().enumerate() {
        let before = at.checked_sub(1).map_or(' ', |at| chars[at]);
        let after = chars.get(at + 1).copied().unwrap_or(' ');
        if c.is_uppercase() && (before.is_lowercase() || after.is_lowercase()) {
            spaced.push(' ');
        }
        let is_in_number = c == '.' && before.is_ascii_digit() && after.is_ascii_digit();
        spaced.push(if c.is_alphanumeric() || is_in_number { c } else { ' ' });
    }
    let is_telling = |word: &&str| !EMPTY.split(' ').any(|empty| empty == *word);
    spaced.to_lowercase().split_whitespace().filter(is_telling).map(str::to_owned).collect()
}

/// The [`words`] without their endings, so that "removing" finds "removal".
pub(super) fn stems(text: &str) -> Vec<String> {
    words(text).iter().map(|word| stem(word)).collect()
}

/// What the spellings of one phrase have in common, as "Over-released" and "overrelease" do.
pub(super) fn phrase_key(text: &str) -> String {
    stem(&words(&text.to_lowercase()).concat())
}

fn stem(word: &str) -> String {
    const SHORTEST: usize = 3;
    let mut stem = word;
    for endings in [&["s", "ren"][..], &["ing", "ion", "ed", "al", "er", "ie", "e", "y"]] {
        let shorter = endings.iter().find_map(|ending| stem.strip_suffix(ending));
        stem = shorter.filter(|shorter| shorter.len() >= SHORTEST).unwrap_or(stem);
    }
    let mut letters: Vec<char> = stem.chars().collect();
    letters.dedup_by(|one, other| one == other && one.is_alphabetic());
    letters.into_iter().collect()
}
