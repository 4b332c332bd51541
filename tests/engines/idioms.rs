//! No warning may come from the correct program of tests/idioms, however it ends.
#![cfg(target_os = "linux")]

use crate::support::game::{Build, Game};
use std::fs;

const IDIOMS: Build = Build { main: "tests/idioms/main.cpp", ..Build::PLAIN };
const FRAMES: usize = 610;

/// Plays it to its exit, and kills it at every `step`th frame.
fn assert_no_warning(game: &Game, step: usize) {
    game.play("").run.shows(0, &["idioms: 69", &format!("frames: {FRAMES}")]);
    let kills = (1..=FRAMES).rev().step_by(step).map(|frame| frame.to_string());
    let endings: Vec<String> = kills.chain([String::new()]).collect();
    let warnings = |ending: &String| {
        let played = game.play(ending);
        fs::remove_file(&played.trace).unwrap();
        // So early, too little may have been recorded for a verdict.
        assert!(played.run.status != 2 || ending.len() == 1, "{ending}: {:#?}", played.run);
        played.causes().into_iter().map(|cause| format!("{ending}: {cause}")).collect::<Vec<_>>()
    };
    // The longer plays take longer, so two threads take turns.
    let every_other = |first| endings.iter().skip(first).step_by(2).flat_map(warnings);
    let warned = std::thread::scope(|scope| {
        let halves = [0, 1].map(|first| scope.spawn(move || Vec::from_iter(every_other(first))));
        halves.map(|half| half.join().unwrap()).concat()
    });
    assert!(warned.is_empty(), "{warned:#?}");
}

#[test]
#[ignore = "plays 611 times; .ci/run runs it"]
fn correct_idioms_earn_no_warning_whenever_the_game_is_killed() {
    assert_no_warning(&IDIOMS.make("idioms"), 1);
}

#[test]
#[ignore = "builds the game twice; .ci/run runs it"]
fn nor_when_it_is_optimized_or_has_hooks() {
    assert_no_warning(&Build { opt_level: 2, ..IDIOMS }.make("idioms-O2"), 37);
    assert_no_warning(&Build { hooks: true, ..IDIOMS }.make("idioms-hooks"), 37);
}
