//! What the scan of memory has to find in the game of tests/holders.

use super::game::{Game, Played, bugs_in};
use std::collections::{BTreeMap, BTreeSet};

pub const KEEP_LITTLE: &[&str] = &["--keep-mb", "1"];

pub const LEAKS: [&str; 8] = [
    "behind-a-leak",
    "cycle",
    "listeners",
    "needed-retain",
    "owner",
    "pile",
    "plain-owner",
    "static-function",
];
/// Each use of a dead object, with words from its message or its help.
const USES: [(&str, &str); 7] = [
    ("listener", "unregister this with `removeEventListener`"),
    ("observer", "unregister this before"),
    ("setter", "retain the new object before you release the old one"),
    ("loop", "finish the loop first"),
    ("member", "clear Street::target_ when"),
    ("late-use", "Street::boss_ keeps the pointer and no reference"),
    ("write", "was written to after its death"),
];

pub fn guilty() -> BTreeMap<String, Vec<String>> {
    bugs_in("tests/holders", "guilty")
}

pub fn assert_names_every_leak(played: &Played) {
    let wanted: BTreeSet<String> = LEAKS.iter().flat_map(|&name| guilty()[name].clone()).collect();
    assert_eq!(BTreeSet::from_iter(played.causes()), wanted, "{:#?}", played.mistakes);
}

/// `play` keeps only 1 MB of dead objects, so that those in use have to be found by the scan.
pub fn assert_names_each_use(play: impl Fn(&str) -> Played) {
    assert_eq!(play("").causes(), [""; 0]);
    for (name, words) in USES {
        let played = play(name);
        assert_eq!(played.causes(), guilty()[name], "{name}: {:#?}", played.mistakes);
        let said = format!("{} {}", played.mistakes[0]["message"], played.mistakes[0]["fix"]);
        assert!(said.contains(words), "{name}: {said}");
    }
}

/// For a build of tests/holders/deque.cpp.
pub fn assert_sees_into_a_deque(game: &Game) {
    assert_eq!(game.play("").causes(), [""; 0]);
    let rules = |bug| Vec::from_iter(game.play(bug).mistakes.iter().map(|it| it["rule"].clone()));
    assert_eq!(rules("never-popped"), ["leak.growth"]);
    let popped = game.play("popped-unreleased");
    assert_eq!(popped.causes(), ["tests/holders/deque.cpp:22"]);
    assert_eq!(popped.mistakes[0]["count"], 138);
}
