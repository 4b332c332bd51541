//! A platform's score against that of Linux, where every guilty line is first.

use crate::support::game::{Played, bugs};

/// `play` records the bug that it is given, or the clean run for the empty name.
#[track_caller]
pub fn assert_within_one_of_linux(title: &str, play: impl Fn(&str) -> Played) {
    let clean = play("");
    clean.run.shows(0, &[]);
    assert!(clean.mistakes.is_empty(), "{title}: {:#?}", clean.mistakes);

    let bugs = bugs("guilty");
    let mut missed = Vec::new();
    for (bug, guilty) in &bugs {
        let played = play(bug);
        let causes = played.causes();
        if causes.is_empty() || causes.iter().any(|cause| !guilty.contains(cause)) {
            missed.push(format!("{bug} is at {guilty:?}, but {causes:?} was blamed"));
        }
    }
    let right = bugs.len() - missed.len();
    println!("{title}: only guilty lines are named for {right} of {}; {missed:#?}", bugs.len());
    assert!(missed.len() <= 1, "{title}: {missed:#?}");
}
