use crate::play::{Play, assert_blames, assert_clean};
use poolproof_trace::Level;

#[test]
fn a_second_thread_may_make_an_object_but_not_autorelease_it() {
    let run = |autoreleases| {
        let mut play = Play::default();
        play.frame();
        play.worker = 1;
        let image = if autoreleases {
            play.create("Image", "Loader::run:10")
        } else {
            play.new_object("Image", "Loader::run:10")
        };
        play.worker = 0;
        if !autoreleases {
            play.autorelease(image, "Loader::finish:20");
        }
        play.frame();
        play.report()
    };
    assert_clean(&run(false));
    assert_blames(&run(true), Level::Warning, "thread.confined", 10);
}

#[test]
fn a_hand_over_and_back_is_fine_and_a_race_is_not() {
    let run = |turns, loses_a_retain: bool| {
        let mut play = Play::default();
        let map = play.create("Map", "Level::init:10");
        for _ in 0..turns {
            for (worker, function) in [(1, "Loader::run"), (0, "Level::draw")] {
                play.worker = worker;
                play.retain(map, &format!("{function}:20"));
                *play.counts.get_mut(&map).unwrap() += u32::from(loses_a_retain);
                play.release(map, &format!("{function}:21"));
            }
        }
        play.frame();
        play.report()
    };
    let lent = run(1, false);
    assert_clean(&lent);
    let note = lent.findings.iter().find(|finding| finding.rule == Some("thread.confined"));
    assert_eq!(note.unwrap().cause.as_ref().unwrap().function, "Loader::run()");
    let finding = assert_blames(&run(5, false), Level::Warning, "thread.confined", 20);
    assert_eq!(finding.cause.unwrap().function, "Loader::run()");
    assert_blames(&run(1, true), Level::Fault, "thread.confined", 21);
}
