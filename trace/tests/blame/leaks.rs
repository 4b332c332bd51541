use crate::play::{Play, assert_blames, assert_clean};
use poolproof_trace::{Ending, Level, Report, blame};

/// A Hud retains a banner, which has a child. The Hud dies if `ends`.
fn hud(ends: bool, releases: bool) -> Play {
    let mut play = Play::default();
    let hud = play.create("Hud", "Game::start:1");
    play.retain(hud, "cocos2d::Director::run:1 < Game::start:2");
    let banner = play.create("Banner", "Hud::init:10");
    play.retain(banner, "Hud::init:11");
    let glow = play.create("Glow", "Banner::init:20");
    play.add_child(glow, "Banner::init:21");
    play.frame();
    if ends {
        play.release_and(hud, "cocos2d::Director::end:1", |play, inside| {
            if releases {
                play.release_and(banner, inside, |play, inside| play.remove_child(glow, inside));
            }
        });
    }
    play
}

#[test]
fn a_leak_is_reported_by_its_root() {
    assert_clean(&hud(true, true).report());
    let finding = assert_blames(&hud(true, false).report(), Level::Warning, "leak.unreleased", 11);
    assert!(finding.message.contains("keeps 1 more object alive"), "{}", finding.message);
}

#[test]
fn what_is_in_use_at_exit_is_no_leak() {
    let mut play = hud(false, false);
    play.new_object("Audio", "Audio::getInstance:40");
    assert_clean(&play.report());
}

#[test]
fn a_recording_that_ended_early_proves_no_leak_and_says_so() {
    for ending in [Ending::Unknown, Ending::SizeLimit, Ending::DiskFull] {
        let mut play = hud(true, false);
        play.writer.header.ending = ending;
        let report = play.report();
        assert_clean(&report);
        assert!(report.caveats[0].contains("ended early"), "{report:?}");
    }
}

#[test]
fn what_outlives_the_clean_run_too_is_no_leak() {
    assert_clean(&blame(&hud(true, false).trace(), Some(&hud(true, false).trace())));
}

#[test]
fn a_reference_that_siblings_gave_back_is_a_leak_while_the_game_still_runs() {
    let mut play = hud(false, false);
    for returns_early in [false, true, false] {
        let file = play.new_object("File", "Hud::load:30");
        if !returns_early {
            play.release(file, "Hud::load:35");
        }
    }
    assert_blames(&play.report(), Level::Warning, "leak.unreleased", 30);
}

#[test]
fn a_cycle_is_blamed_on_the_link_that_points_back() {
    let mut play = Play::default();
    let ship = play.create("Ship", "Game::start:1");
    let drone = play.create("Drone", "Ship::init:10");
    play.retain(ship, "Drone::follow:20 < Ship::init:11");
    play.retain(drone, "Ship::init:12");
    play.frame();
    play.shut_down();
    let finding = assert_blames(&play.report(), Level::Warning, "leak.cycle", 20);
    assert!(finding.message.contains("Ship holds Drone holds Ship"), "{}", finding.message);
    // The link is a guess, and may be the one that owns its object.
    assert!(finding.fix.contains("after the object's last use"), "{}", finding.fix);
}

#[test]
fn an_autorelease_in_a_drain_is_lost_only_in_the_early_3_x() {
    let run = |version, is_lost| {
        let mut play = Play::default();
        play.writer.header.engine_version = version;
        let inner = play.new_object("Inner", "Outer::init:10");
        play.create("Outer", "Game::start:1");
        play.frame_and(|play, inside| play.autorelease(inner, inside));
        if is_lost {
            play.pool.clear();
        }
        play.frame();
        play.report()
    };
    assert_clean(&run(0x0003_1700, false));
    assert_blames(&run(0x0003_0200, true), Level::Warning, "pool.lost", 5);
}

/// One object is added in each of 100 frames, up to `limit`, and all are freed at the end.
fn pile(limit: usize) -> Report {
    let mut play = Play::default();
    let mut marks = Vec::new();
    for _ in 0..100 {
        if marks.len() < limit {
            let mark = play.create("Mark", "Level::update:10");
            play.add_child(mark, "Level::update:11");
            marks.push(mark);
        }
        play.frame();
    }
    for mark in marks {
        play.remove_child(mark, "Level::end:20");
    }
    play.report()
}

#[test]
fn only_growth_that_never_levels_off_is_a_warning() {
    let finding = assert_blames(&pile(100), Level::Warning, "leak.growth", 11);
    assert!(finding.message.contains("held by Node"), "{}", finding.message);
    let bounded = pile(50);
    assert_clean(&bounded);
    assert!(bounded.findings.iter().any(|finding| finding.rule == Some("leak.growth")));
}

#[test]
fn scenes_that_pile_up_are_blamed_on_the_line_that_buries_them() {
    let stack = "cocos2d::Vector<cocos2d::Scene*>::change:1 < cocos2d::Director";
    let mut play = Play::default();
    for _ in 0..4 {
        let level = play.create("LevelScene", "Menu::start:10");
        play.retain(level, &format!("{stack}::replaceScene:2 < Menu::start:11"));
        let pause = play.create("PauseScene", "LevelScene::pause:20");
        play.retain(pause, &format!("{stack}::pushScene:3 < LevelScene::pause:21"));
        (0..5).for_each(|_| play.frame());
        play.release(pause, &format!("{stack}::replaceScene:4 < PauseScene::quit:30"));
        (0..5).for_each(|_| play.frame());
    }
    assert_eq!(assert_blames(&play.report(), Level::Warning, "leak.growth", 30).count, 4);
}

#[test]
fn a_live_holder_can_lose_track_of_a_reference() {
    let run = |forgotten| {
        let mut play = hud(false, false);
        for serial in 0..10 {
            let toast = play.new_object("Toast", "Hud::show:30");
            play.frame();
            if serial != forgotten {
                play.release(toast, "Hud::hide:40");
            }
        }
        play.report()
    };
    assert_clean(&run(9));
    assert_blames(&run(1), Level::Warning, "leak.unreleased", 30);
}

#[test]
fn a_push_is_guilty_if_the_game_never_returns_from_it() {
    let run = |returns| {
        let stack = "cocos2d::Vector<cocos2d::Scene*>::change:1 < cocos2d::Director";
        let mut play = Play::default();
        for round in 0..5 {
            let level = play.create("LevelScene", "Menu::start:10");
            play.retain(level, &format!("{stack}::replaceScene:2 < Menu::start:11"));
            let score = play.create("ScoreScene", "LevelScene::win:20");
            play.retain(score, &format!("{stack}::pushScene:3 < LevelScene::win:21"));
            (0..5).for_each(|_| play.frame());
            let leave = if returns && round == 0 {
                "popScene:5 < ScoreScene::back:40"
            } else {
                "replaceScene:4 < ScoreScene::next:30"
            };
            play.release(score, &format!("{stack}::{leave}"));
            (0..5).for_each(|_| play.frame());
        }
        play.report()
    };
    assert_blames(&run(false), Level::Warning, "leak.growth", 21);
    assert_blames(&run(true), Level::Warning, "leak.growth", 30);
}

#[test]
fn a_pile_that_goes_only_with_its_holder_is_a_warning() {
    let run = |leave: &str| {
        let mut play = Play::default();
        for _ in 0..2 {
            let mut marks = Vec::new();
            for _ in 0..40 {
                let mark = play.create("Mark", "Level::update:10");
                play.add_child(mark, "Level::update:11");
                marks.push(mark);
                play.frame();
            }
            for mark in marks {
                play.remove_child(mark, leave);
            }
            (0..20).for_each(|_| play.frame());
        }
        play.report()
    };
    assert_clean(&run("Level::sweep:20"));
    assert_blames(&run("Level::~Level:20"), Level::Warning, "leak.growth", 11);
}

#[test]
fn objects_that_come_and_go_are_a_pile_only_if_their_number_rises_beyond_chance() {
    let report_with = |most_alive: fn(usize) -> usize| {
        let mut play = Play::default();
        let mut shots = std::collections::VecDeque::new();
        for frame in 0..400 {
            for _ in 0..4 {
                let shot = play.create("Shot", "Level::fire:10");
                play.add_child(shot, "Level::fire:11");
                shots.push_back(shot);
            }
            play.frame();
            for shot in shots.drain(..shots.len().saturating_sub(most_alive(frame))) {
                play.release(shot, "cocos2d::Node::removeChild:3 < Level::sweep:20");
            }
        }
        play.report()
    };
    assert_clean(&report_with(|frame| 20 + frame / 10));
    assert_blames(&report_with(|frame| frame), Level::Warning, "leak.growth", 11);
}

#[test]
fn without_a_snapshot_a_few_that_an_uncounted_singleton_keeps_are_no_leak() {
    let report_with = |kept| {
        let mut play = Play::default();
        for _ in 0..kept {
            let bullet = play.create("Bullet", "BulletPool::obtain:10");
            play.retain(bullet, "BulletPool::obtain:11");
            play.add_child(bullet, "Level::fire:20");
            play.frame();
            play.release(bullet, "cocos2d::Node::removeChild:3 < Level::sweep:21");
        }
        play.shut_down();
        play.report()
    };
    assert_clean(&report_with(3));
    assert_blames(&report_with(40), Level::Warning, "leak.unreleased", 11);
}

#[test]
fn actions_that_pile_up_are_told_to_stop() {
    let mut play = Play::default();
    for _ in 0..100 {
        let action = play.create("Spin", "Level::drop:10");
        play.retain(action, "cocos2d::ActionManager::addAction:3 < Level::drop:11");
        play.frame();
    }
    let finding = assert_blames(&play.report(), Level::Warning, "leak.growth", 11);
    assert!(finding.fix.starts_with("stop this action"), "{}", finding.fix);
}

#[test]
fn a_setter_of_the_engines_can_close_a_cycle() {
    let mut play = Play::default();
    let island = play.create("Island", "Game::start:1");
    let chest = play.create("Chest", "Game::start:2");
    play.retain(chest, "cocos2d::Node::addChild:5 < Game::start:3");
    play.retain(island, "cocos2d::Node::setUserObject:6 < Game::start:4");
    play.frame();
    play.shut_down();
    assert_blames(&play.report(), Level::Warning, "leak.cycle", 4);
}

#[test]
fn a_setter_that_serves_other_objects_is_not_blamed_for_a_cycle() {
    let mut play = Play::default();
    let full = play.new_object("Chest", "Game::fill:50");
    let loot = play.create("Loot", "Game::fill:51");
    play.retain(loot, "Chest::setContent:20 < Game::fill:52");
    play.release_and(full, "Game::open:53", |play, inside| play.release(loot, inside));
    play.frame();
    let island = play.create("Island", "Game::start:1");
    let chest = play.create("Chest", "Game::start:2");
    play.retain(chest, "cocos2d::Node::addChild:5 < Game::start:3");
    play.retain(island, "Chest::setContent:20 < Game::start:4");
    play.frame();
    play.shut_down();
    assert_blames(&play.report(), Level::Warning, "leak.cycle", 4);
}

#[test]
fn a_child_with_children_that_retains_its_parent_is_a_cycle() {
    let mut play = Play::default();
    let panel = play.create("Panel", "Game::start:1");
    let badge = play.create("Badge", "Game::start:2");
    play.retain(panel, "Badge::init:20 < Game::start:2");
    let icon = play.create("Icon", "Badge::init:21 < Game::start:2");
    play.add_child(icon, "Badge::init:22 < Game::start:2");
    play.add_child(badge, "Game::start:3");
    play.frame();
    play.shut_down();
    assert_blames(&play.report(), Level::Warning, "leak.cycle", 20);
}

#[test]
fn what_a_leaked_object_shares_with_its_dead_siblings_hangs_from_it() {
    let mut play = Play::default();
    let route = play.new_object("Route", "Game::start:1");
    for is_leaked in [true, false] {
        let ship = play.create("Ship", "Game::launch:2");
        play.retain(route, "Ship::init:10 < Ship::create:2 < Game::launch:2");
        if is_leaked {
            play.retain(ship, "Ship::init:11 < Ship::create:2 < Game::launch:2");
        }
        play.frame_and(|play, inside| play.release(route, inside));
    }
    play.release(route, "Game::end:3");
    play.shut_down();
    assert_blames(&play.report(), Level::Warning, "leak.unreleased", 11);
}

/// Without the loader's reference, a mob would die between the list and its parent.
#[test]
fn a_leaked_reference_is_not_to_be_removed_or_given_back_before_the_last_use() {
    for (is_retained, line) in [(true, 11), (false, 10)] {
        let list = "cocos2d::Vector<Mob*>";
        let mut play = Play::default();
        let loader = play.new_object("Loader", "Game::start:1");
        let mob = play.new_object("Mob", "Loader::preload:10");
        if is_retained {
            play.autorelease(mob, "Loader::preload:10");
            play.retain(mob, "Loader::preload:11");
        }
        play.retain(mob, &format!("{list}::pushBack:1 < Loader::preload:12"));
        play.release(loader, "Game::start:2");
        play.frame();
        play.release(mob, &format!("{list}::popBack:2 < Game::spawn:20"));
        play.add_child(mob, "Game::spawn:21");
        play.remove_child(mob, "Game::end:30");
        play.shut_down();
        let fix = assert_blames(&play.report(), Level::Warning, "leak.unreleased", line).fix;
        assert!(fix.contains("after the object's last use") && !fix.contains("remove"), "{fix}");
    }
}

#[test]
fn what_may_be_meant_to_last_gets_no_advice() {
    let mut play = hud(true, true);
    play.new_object("Atlas", "loadAtlas:10");
    play.shut_down();
    let report = play.report();
    let kept = report.findings.iter().find(|finding| finding.class == "Atlas");
    let kept = kept.unwrap_or_else(|| panic!("{report:#?}"));
    assert_eq!((kept.level, kept.fix.as_str()), (Level::Note, ""));
}
