use crate::play::{Play, assert_blames, assert_clean};
use poolproof_trace::{Call, Level, blame};

#[test]
fn a_release_of_a_child_is_blamed_although_nothing_crashed() {
    let mut play = Play::default();
    for _ in 0..3 {
        let coin = play.create("Coin", "Level::drop:10");
        play.add_child(coin, "Level::drop:11");
        play.release(coin, "Level::drop:12");
    }
    play.frame();
    let finding = assert_blames(&play.report(), Level::Fault, "destroy.held", 12);
    assert_eq!((finding.class.as_str(), finding.count), ("Coin", 3));
    let story: Vec<_> = finding.story.iter().map(|step| step.call).collect();
    assert_eq!(story, [Call::New, Call::Autorelease, Call::Retain, Call::Release, Call::Drain]);
}

#[test]
fn what_died_with_its_parent_is_blamed_on_the_parents_extra_release() {
    let mut play = Play::default();
    let panel = play.create("Panel", "Level::open:10");
    let title = play.create("Title", "Panel::init:30");
    play.add_child(title, "Panel::init:31");
    play.add_child(panel, "Level::open:11");
    play.retain(panel, "Tutorial::begin:20");
    play.frame();
    play.release(panel, "Level::hide:12");
    play.release_and(panel, "Tutorial::end:21", |play, inside| {
        let clearing = "cocos2d::Vector<cocos2d::Node*>::clear:1 < cocos2d::Node::~Node:2";
        play.release(title, &format!("{clearing} < {inside}"));
    });
    play.use_dead(title, 0, "Level::update:40");
    assert_blames(&play.report(), Level::Fault, "destroy.held", 12);
}

#[test]
fn a_second_autorelease_is_blamed_and_not_the_factorys() {
    let mut play = Play::default();
    let coin = play.create("Coin", "Level::drop:10");
    play.autorelease(coin, "Level::drop:11");
    play.frame();
    assert_blames(&play.report(), Level::Fault, "destroy.held", 11);
}

#[test]
fn an_entry_that_2_2_drops_is_a_warning() {
    let mut play = Play::default();
    play.writer.header.engine_version = 0x0002_0203;
    let coin = play.create("Coin", "Level::drop:10");
    play.release(coin, "Level::drop:11");
    play.pool.clear();
    play.frame();
    assert_blames(&play.report(), Level::Warning, "owner.overdrawn", 11);
}

#[test]
fn a_release_too_many_shows_when_the_holder_dies_in_a_destructor() {
    let mut play = Play::default();
    let texture = play.new_object("Texture", "cocos2d::Cache::add:1 < Level::init:10");
    play.retain(texture, "cocos2d::Sprite::setTexture:1 < Level::init:11");
    play.release(texture, "Level::init:12");
    play.release(texture, "cocos2d::Sprite::~Sprite:1 < Level::end:20");
    play.release(texture, "cocos2d::Cache::~Cache:1");
    assert_blames(&play.report(), Level::Fault, "object.dead", 12);
}

#[test]
fn a_helper_that_serves_healthy_objects_is_not_guilty() {
    let mut play = Play::default();
    for is_harmed in [false, true] {
        let shot = play.new_object("Shot", "Gun::fire:10");
        if is_harmed {
            play.release(shot, "discard:50 < Wall::absorb:30");
        }
        play.release(shot, "discard:50 < Level::sweep:20");
    }
    assert_blames(&play.report(), Level::Fault, "object.dead", 30);
}

#[test]
fn of_two_releases_in_one_class_the_destructors_is_the_rightful_one() {
    let mut play = Play::default();
    let banner = play.create("Banner", "Hud::init:10");
    play.retain(banner, "Hud::init:11");
    play.frame();
    play.release(banner, "Hud::hide:20");
    play.release(banner, "Hud::~Hud:30");
    let finding = assert_blames(&play.report(), Level::Fault, "object.dead", 20);
    assert_eq!(finding.candidates[0].place.line, 30);
    assert_eq!(finding.candidates.len(), 1);
}

#[test]
fn a_missing_retain_is_blamed_on_the_factorys_caller() {
    let mut play = Play::default();
    let kept = play.create("Spark", "makeSpark:50 < Level::init:10");
    play.add_child(kept, "Level::init:11");
    let spark = play.create("Spark", "makeSpark:50 < Ship::init:20");
    play.frame();
    play.use_dead(spark, 0, "Ship::update:30");
    let finding = assert_blames(&play.report(), Level::Fault, "object.dead", 20);
    assert!(finding.related.iter().any(|remark| remark.place.line == 30));
}

#[test]
fn a_use_after_removal_is_blamed_on_the_removal() {
    let mut play = Play::default();
    let ship = play.create("Ship", "Level::init:10");
    play.add_child(ship, "Level::init:11");
    play.frame();
    play.remove_child(ship, "Level::land:20");
    play.add_child(ship, "Level::land:21");
    assert_blames(&play.report(), Level::Fault, "object.dead", 20);
}

#[test]
fn only_a_delete_of_a_held_object_is_a_fault() {
    let run = |is_held| {
        let mut play = Play::default();
        let failed = play.new_object("Ship", "Ship::create:2");
        play.delete(failed, "Ship::create:4");
        let ship = play.create("Ship", "Level::init:10");
        if is_held {
            play.add_child(ship, "Level::init:11")
        } else {
            play.retain(ship, "Level::init:11")
        }
        play.frame();
        play.delete(ship, "Level::end:20");
        play.report()
    };
    assert_clean(&run(false));
    assert_blames(&run(true), Level::Fault, "destroy.held", 20);
}

#[test]
fn an_object_on_the_stack_may_be_held_only_while_it_lasts() {
    let run = |is_removed| {
        let mut play = Play::default();
        let path = play.make("Path", true, "Level::plan:10");
        play.add_child(path, "Level::plan:11");
        if is_removed {
            play.remove_child(path, "Level::plan:12");
        }
        play.delete(path, "Level::plan:13");
        play.report()
    };
    assert_clean(&run(true));
    assert_blames(&run(false), Level::Fault, "destroy.held", 11);
}

#[test]
fn a_baseline_tells_two_releases_apart_although_its_lines_have_moved() {
    let run = |shift, has_bug| {
        let mut play = Play::default();
        play.shift = shift;
        let job = play.new_object("Job", "Queue::add:10");
        if has_bug {
            play.release(job, "Log::note:20");
        }
        play.release(job, "Worker::finish:30");
        play.trace()
    };
    assert_blames(&blame(&run(7, true), None), Level::Fault, "object.dead", 37);
    assert_blames(&blame(&run(7, true), Some(&run(0, false))), Level::Fault, "object.dead", 27);
    let with_crashed = blame(&run(7, true), Some(&run(0, true)));
    assert!(with_crashed.caveats.iter().any(|caveat| caveat.contains("baseline was not used")));
}

#[test]
fn the_game_may_release_what_the_engine_returns_but_not_what_it_caches() {
    let run = |function: &str| {
        let mut play = Play::default();
        let image = play.new_object("Image", &format!("cocos2d::{function}:1 < Level::init:10"));
        play.retain(image, "cocos2d::Sprite::setImage:1 < Level::init:11");
        play.release(image, "Level::init:12");
        play.report()
    };
    assert_clean(&run("Device::newImage"));
    assert_blames(&run("Cache::addImage"), Level::Warning, "owner.overdrawn", 12);
}

#[test]
fn a_stranger_may_not_release_what_a_singleton_set_up() {
    let mut play = Play::default();
    let font = play.new_object("Font", "Fonts::Fonts:10 < Fonts::getInstance:11");
    play.frame();
    play.release(font, "Credits::show:20");
    assert_blames(&play.report(), Level::Warning, "owner.overdrawn", 20);
}

#[test]
fn a_function_template_in_a_namespace_acts_for_its_caller() {
    let mut play = Play::default();
    let coin = play.new_object("Coin", "util::spawn<Coin>:50 < Level::drop:10");
    play.autorelease(coin, "util::spawn<Coin>:51 < Level::drop:10");
    play.frame();
    play.use_dead(coin, 0, "Hud::update:30");
    assert_blames(&play.report(), Level::Fault, "object.dead", 10);
}

#[test]
fn a_method_that_autoreleases_for_the_user_is_a_factory_whatever_its_name() {
    let mut play = Play::default();
    let ticket = play.new_object("Ticket", "Booth::sell:50 < Level::enter:10");
    play.autorelease(ticket, "Booth::sell:51 < Level::enter:10");
    play.frame();
    play.use_dead(ticket, 0, "Level::update:30");
    assert_blames(&play.report(), Level::Fault, "object.dead", 10);
}

#[test]
fn a_function_that_removes_and_then_uses_is_guilty_before_an_earlier_release() {
    let mut play = Play::default();
    let ship = play.create("Ship", "Level::init:10");
    play.add_child(ship, "Level::init:11");
    play.retain(ship, "Level::init:12");
    play.frame();
    play.release(ship, "Level::forget:15");
    play.remove_child(ship, "Level::land:20");
    play.add_child(ship, "Level::land:21");
    assert_blames(&play.report(), Level::Fault, "object.dead", 20);
}

#[test]
fn a_release_that_leaves_a_handed_over_pointer_for_the_destructor_is_guilty() {
    let mut play = Play::default();
    let map = play.new_object("Map", "Loader::read:10");
    play.frame();
    play.release(map, "Level::skip:20");
    play.release(map, "Level::~Level:30");
    assert_blames(&play.report(), Level::Fault, "object.dead", 20);
}

#[test]
fn a_routine_release_of_an_object_on_the_stack_is_blamed_and_not_its_declaration() {
    let mut play = Play::default();
    let job = play.new_object("Job", "Queue::add:10");
    play.release(job, "Worker::finish:30");
    let local = play.make("Job", true, "Level::plan:20");
    play.release(local, "Worker::finish:30");
    assert_blames(&play.report(), Level::Warning, "owner.overdrawn", 30);
}

#[test]
fn a_callback_that_outlived_its_target_gets_no_advice_to_retain() {
    let lambda = "Lamp::Lamp()::{lambda()#1}::operator():30 < std::function<void ()>::operator():1";
    let callbacks = [
        &format!("{lambda} < Bus::fire:31"),
        "Level::notifyObservers:30",
        "cocos2d::Timer::trigger:1 < cocos2d::Scheduler::update:2",
        "Lamp::onLoaded:30 < cocos2d::TextureCache::addImageAsyncCallBack:1",
    ];
    for callback in callbacks {
        // A virtual call, a retain, a release and an autorelease.
        for how in 0..4 {
            for end in ["drain", "removal", "release", "delete"] {
                let mut play = Play::default();
                let lamp = play.create("Lamp", "Level::init:10");
                match end {
                    "removal" => play.add_child(lamp, "Level::init:11"),
                    "release" | "delete" => play.retain(lamp, "Level::init:11"),
                    _ => {}
                }
                play.frame();
                match end {
                    "removal" => play.remove_child(lamp, "Level::clear:20"),
                    "release" => play.release(lamp, "Level::clear:20"),
                    "delete" => play.delete(lamp, "Level::clear:20"),
                    _ => {}
                }
                play.use_dead(lamp, how, callback);
                let fix = &play.report().findings[0].fix;
                assert!(
                    !fix.is_empty() && !fix.contains("retain"),
                    "{callback} {how} {end}: {fix}"
                );
                assert!(how > 1 || fix.contains("cancel"), "{callback} {how} {end}: {fix}");
            }
        }
    }
}

#[test]
fn a_retain_is_advised_where_a_destructor_releases_what_was_never_retained() {
    let mut play = Play::default();
    let banner = play.create("Banner", "Hud::init:10");
    play.frame();
    play.release(banner, "Hud::~Hud:30");
    let finding = assert_blames(&play.report(), Level::Fault, "object.dead", 10);
    assert!(finding.fix.starts_with("retain the object where it is stored"), "{}", finding.fix);
}

#[test]
fn a_release_with_no_partner_may_be_needed_on_another_path() {
    let mut play = Play::default();
    let item = play.create("Item", "Level::init:10");
    play.add_child(item, "Level::init:11");
    play.frame();
    play.release(item, "Slot::clear:20");
    let fix = assert_blames(&play.report(), Level::Fault, "destroy.held", 20).fix;
    assert!(fix.starts_with("skip the release where") && fix.contains("missing retain"), "{fix}");
}

#[test]
fn an_object_on_the_stack_is_not_to_be_moved_to_the_heap_with_no_owner() {
    let mut play = Play::default();
    let path = play.make("Path", true, "Level::plan:10");
    play.add_child(path, "Level::plan:11");
    play.delete(path, "Level::plan:13");
    let finding = assert_blames(&play.report(), Level::Fault, "destroy.held", 11);
    assert!(finding.fix.ends_with("have its holder let go before it ends"), "{}", finding.fix);
}

#[test]
fn a_callback_that_outlived_its_target_is_the_head_and_the_removal_is_not_offered() {
    let mut play = Play::default();
    let lamp = play.create("Lamp", "Level::init:10");
    play.add_child(lamp, "Level::init:11");
    play.frame();
    play.remove_child(lamp, "Level::clear:20");
    play.use_dead(lamp, 0, "Lamp::Lamp()::{lambda()#1}::operator():30 < Level::clear:21");
    assert_eq!(assert_blames(&play.report(), Level::Fault, "object.dead", 30).candidates, []);
}
