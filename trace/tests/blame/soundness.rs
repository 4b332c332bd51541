use crate::play::{Play, assert_blames, assert_clean, mistakes};
use poolproof_trace::{ClassId, Ending, Event, Frame, Kind, Level, StackId, Stacks, blame};

fn healthy(play: &mut Play) {
    for _ in 0..3 {
        let coin = play.create("Coin", "Level::drop:10");
        play.retain(coin, "Level::drop:11");
        play.release(coin, "Level::drop:12");
    }
}

#[track_caller]
fn assert_refuses(play: Play, words: &str) {
    let report = play.report();
    assert!(report.refusal.as_ref().is_some_and(|why| why.contains(words)), "{report:?}");
    assert!(report.findings.is_empty());
}

#[test]
fn a_healthy_run_has_only_its_peak() {
    let mut play = Play::default();
    healthy(&mut play);
    play.frame();
    let report = play.report();
    assert_clean(&report);
    assert_eq!((report.objects, report.frames, report.engine.as_str()), (3, 1, "3.17"));
    assert_eq!((report.findings[0].count, report.caveats.len()), (3, 0));
}

#[test]
fn a_recording_that_could_show_nothing_is_refused_with_its_cure() {
    assert_refuses(Play::default(), "-fno-lto");

    let spoiled = |spoil: fn(&mut Play)| {
        let mut play = Play::default();
        healthy(&mut play);
        play.frame();
        spoil(&mut play);
        play
    };
    assert_refuses(spoiled(|play| play.writer.header.stacks = Stacks::None), "--stacks frames");
    assert_refuses(spoiled(|play| play.writer.header.has_symbols = false), "build with -g");

    let mut inlined = Play::default();
    healthy(&mut inlined);
    inlined.counts.insert(16, 2);
    inlined.frame();
    assert_refuses(inlined, "calls that were not recorded");

    let mut engine_only = Play::default();
    let frame = |line| Frame { function: "cocos2d::run()".into(), file: "e.cpp".into(), line };
    let stack = engine_only.writer.stack(&[frame(1), frame(2)]);
    for (kind, count) in [(Kind::Made, 0), (Kind::Retain, 1)] {
        engine_only.writer.event(Event {
            kind,
            stack,
            address: 16,
            count,
            class: ClassId(0),
            thread: 1,
        });
    }
    assert_refuses(engine_only, "no stack has a line of the game");
}

#[test]
fn a_crash_that_nothing_explains_is_still_a_fault() {
    let mut play = Play::default();
    healthy(&mut play);
    play.event(Kind::Crash, 0, 11, "Level::draw:40");
    play.writer.header.ending = Ending::Signal;
    let report = play.report();
    let [crash] = mistakes(&report)[..] else { panic!("{report:?}") };
    assert_eq!((crash.level, &crash.cause, crash.related[0].place.line), (Level::Fault, &None, 40));
}

#[test]
fn an_engine_that_drains_wrongly_diverges() {
    let run = |defect: fn(&mut Vec<u64>)| {
        let mut play = Play::default();
        healthy(&mut play);
        defect(&mut play.pool);
        play.frame();
        play.report()
    };
    assert_blames(&run(|pool| pool.reverse()), Level::Divergence, "pool.drain.order", 0);
    assert_blames(&run(|pool| pool.truncate(2)), Level::Divergence, "pool.drain", 0);
}

#[test]
fn an_engine_whose_autorelease_retains_diverges() {
    let mut play = Play::default();
    for _ in 0..3 {
        let coin = play.create("Coin", "Level::drop:10");
        *play.counts.get_mut(&coin).unwrap() += 1;
        play.retain(coin, "Level::drop:11");
        play.release(coin, "Level::drop:12");
    }
    play.frame();
    assert_blames(&play.report(), Level::Divergence, "pool.autorelease", 0);
}

#[test]
fn an_engine_that_destroys_too_soon_diverges() {
    let mut play = Play::default();
    let coin = play.new_object("Coin", "Level::drop:10");
    play.retain(coin, "Level::drop:11");
    play.release(coin, "Level::drop:12");
    play.delete(coin, "cocos2d::Ref::release:1 < Level::drop:12");
    assert_blames(&play.report(), Level::Divergence, "destroy.zero", 0);
}

#[test]
fn no_sequence_of_events_makes_it_panic() {
    use Kind::*;
    let kinds = [
        Made,
        Made,
        Retain,
        Retain,
        Release,
        Release,
        Autorelease,
        Autorelease,
        Destroyed,
        PoolPushed,
        PoolClosed,
        DrainBegan,
        DrainEnded,
        DrainBegan,
        DrainEnded,
        DeadUsed,
        Shutdown,
        Named,
    ];
    for seed in 0..1500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut play = Play::default();
        play.writer.header.engine_version =
            [0x0002_0203, 0x0003_0200, 0x0003_1700][random.usize(..3)];
        let calls = [
            "A::A:1 < B::B:2",
            "A::~A:3 < B::f:4",
            "cocos2d::Node::addChild:1 < A::init:5",
            "B::create:6",
        ];
        let mut stacks = calls.map(|calls| play.stack(calls)).to_vec();
        stacks.push(StackId(0));
        let classes = [ClassId(0), play.writer.class("A"), play.writer.class("B")];
        // Half of the runs keep true counts, so that they get past the refusal.
        let mut counts = [None::<u32>; 6];
        for _ in 0..random.usize(..120) {
            let (mut kind, object) =
                (kinds[random.usize(..kinds.len())], random.usize(..counts.len()));
            let mut count = random.u32(..4);
            if seed % 2 == 0 && matches!(kind, Made | Retain | Release | Autorelease | Destroyed) {
                count = counts[object].unwrap_or(0);
                kind = match counts[object] {
                    None => Made,
                    Some(0) => Destroyed,
                    Some(_) if kind == Made => Retain,
                    Some(_) => kind,
                };
                counts[object] = (kind != Destroyed).then(|| {
                    count + u32::from(matches!(kind, Made | Retain)) - u32::from(kind == Release)
                });
            }
            let (stack, class) = (stacks[random.usize(..stacks.len())], classes[random.usize(..3)]);
            let thread = 1 + u16::from(random.u8(..) < 4);
            play.writer.event(Event {
                kind,
                stack,
                address: 16 * object as u64,
                count,
                class,
                thread,
            });
        }
        let trace = play.trace();
        let report =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| blame(&trace, Some(&trace))));
        assert_eq!(report.unwrap_or_else(|_| panic!("seed {seed}")).events, trace.event_count());
    }
}

#[test]
fn tail_calls_that_could_be_anywhere_allow_no_verdict() {
    let mut play = Play::default();
    let coin = play.create("Coin", "Level::drop:10");
    play.add_child(coin, "Level::drop:11");
    play.frame();
    play.event(Kind::Release, coin, 1, "Level::sweep:20");
    play.event(Kind::Destroyed, coin, 0, "Level::sweep:20");
    assert_refuses(play, "-fno-optimize-sibling-calls");
}

#[test]
fn a_stack_that_ends_in_a_destructor_is_not_put_down_to_tail_calls() {
    let mut play = Play::default();
    let coin = play.create("Coin", "Level::drop:10");
    play.add_child(coin, "Level::drop:11");
    play.frame();
    play.event(Kind::Release, coin, 1, "Level::sweep:20");
    let destructor = Frame { function: "Coin::~Coin()".into(), file: "game.cpp".into(), line: 5 };
    let (stack, class) = (play.writer.stack(&[destructor]), play.writer.class("Coin"));
    let kind = Kind::Destroyed;
    play.writer.event(Event { kind, stack, address: coin, count: 0, class, thread: 1 });
    assert_refuses(play, "-funwind-tables");
}

/// A healthy run, and a child whose parent lets go of it from a stack that starts with `frames`.
fn with_a_removal_from(frames: &[(&str, u32)]) -> (Play, u64) {
    let mut play = Play::default();
    healthy(&mut play);
    let coin = play.create("Coin", "Level::drop:20");
    play.add_child(coin, "Level::drop:21");
    play.frame();
    let frame = |&(function, line): &(&str, u32)| Frame {
        function: function.into(),
        file: "game.cpp".into(),
        line,
    };
    let stack = play.writer.stack(&frames.iter().map(frame).collect::<Vec<_>>());
    let class = play.writer.class("Coin");
    play.writer.event(Event {
        kind: Kind::Release,
        stack,
        address: coin,
        count: 1,
        class,
        thread: 1,
    });
    play.event(Kind::Destroyed, coin, 0, "Coin::~Coin:5 < cocos2d::Ref::release:1");
    play.counts.insert(coin, 0);
    (play, coin)
}

const FLAWED_STACKS: [(&[(&str, u32)], &str); 4] = [
    (&[("Level::drop()", 0), ("Level::sweep()", 30)], "merged equal calls"),
    (&[("{tail call}", 0), ("Level::sweep()", 30)], "-fno-optimize-sibling-calls"),
    (&[("cocos2d::Vector<Coin*>::erase(long)", 3)], "-fno-omit-frame-pointer"),
    (&[("", 0), ("Level::sweep()", 30)], "with -g"),
];

#[test]
fn a_stack_that_hides_who_asked_gives_no_finding_and_no_ok() {
    for (frames, cure) in FLAWED_STACKS {
        assert_refuses(with_a_removal_from(frames).0, "1 of 4 objects were not judged");
        assert_refuses(with_a_removal_from(frames).0, cure);
    }
}

#[test]
fn a_dead_object_with_such_a_stack_is_a_fault_without_a_line() {
    for (frames, cure) in FLAWED_STACKS {
        let (mut play, coin) = with_a_removal_from(frames);
        play.use_dead(coin, 0, "Level::draw:40");
        let finding = assert_blames(&play.report(), Level::Fault, "object.dead", 0);
        assert!(finding.fix.contains(cure) && finding.candidates.is_empty(), "{finding:?}");
    }
}

#[test]
fn objects_with_sound_stacks_are_judged_beside_those() {
    for (frames, cure) in FLAWED_STACKS {
        let (mut play, _) = with_a_removal_from(frames);
        let gem = play.create("Gem", "Level::mine:50");
        play.release(gem, "Level::mine:51");
        play.frame();
        let report = play.report();
        assert_blames(&report, Level::Fault, "destroy.held", 51);
        assert!(report.caveats[0].contains(cure), "{report:?}");
    }
}

#[test]
fn a_create_that_ends_in_another_is_not_blamed() {
    let mut play = Play::default();
    let ant = play.new_object("Ant", "Ant::create:2 < Level::spawn:10");
    play.autorelease(ant, "Bee::create:3 < Level::spawn:20");
    play.retain(ant, "Level::spawn:21");
    play.frame();
    play.shut_down();
    assert_refuses(play, "-fno-crossjumping");
}

/// A copy, whose making gives no event.
fn copy(play: &mut Play, class: &str) -> u64 {
    let mut unrecorded = Play::default();
    std::mem::swap(&mut play.writer, &mut unrecorded.writer);
    let copy = play.new_object(class, "Level::copy:1");
    play.writer = unrecorded.writer;
    copy
}

fn with_copies(class: &str, mut handle: impl FnMut(&mut Play, u64)) -> Play {
    let mut play = Play::default();
    let original = play.new_object("Card", "Level::deal:10");
    for _ in 0..5 {
        let card = copy(&mut play, class);
        handle(&mut play, card);
        play.frame();
    }
    play.release(original, "Level::deal:19");
    play.shut_down();
    play
}

#[test]
fn copies_are_not_taken_for_inlined_constructors() {
    let cloned = |play: &mut Play, card| play.autorelease(card, "Card::clone:5 < Level::deal:11");
    assert_clean(&with_copies("Card", cloned).report());
    assert_refuses(with_copies("Dice", cloned), "-fno-lto");
}

#[test]
fn copies_that_leak_are_not_ok() {
    let clones = with_copies("Card", |play, card| {
        play.autorelease(card, "Card::clone:5 < Level::deal:11");
        play.retain(card, "Level::deal:12");
    });
    let report = clones.report();
    let leak = report.findings.iter().find(|finding| finding.rule == Some("leak.unreleased"));
    assert_eq!(leak.and_then(|leak| leak.cause.as_ref()).map(|cause| cause.line), Some(12));

    let kept = with_copies("Card", |play, card| play.retain(card, "Level::deal:12"));
    assert_refuses(kept, "copy constructor");
}

#[test]
fn an_arena_that_is_used_again_is_no_gap_unless_a_pool_held_its_object() {
    let run = |is_pooled| {
        let mut play = Play::default();
        healthy(&mut play);
        let stat = play.new_object("Stat", "Arena::place:20");
        if is_pooled {
            play.autorelease(stat, "Arena::place:21");
        }
        play.event(Kind::Made, stat, 0, "Stat::Stat:1 < Arena::place:20");
        play
    };
    let report = run(false).report();
    assert_clean(&report);
    assert!(report.caveats.iter().any(|caveat| caveat.contains("arena")), "{report:?}");
    assert_refuses(run(true), "calls that were not recorded");
}
