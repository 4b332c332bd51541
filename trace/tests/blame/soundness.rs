use crate::play::{Play, assert_blames, assert_clean, mistakes};
use poolproof_trace::{ClassId, Ending, Event, Kind, Level, StackId, Stacks, blame};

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
    let frame = |line| poolproof_trace::Frame {
        function: "cocos2d::run()".into(),
        file: "e.cpp".into(),
        line,
    };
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
fn tail_calls_are_marked_and_raise_no_false_alarm() {
    let mut play = Play::default();
    let coin = play.create("Coin", "Level::drop:10");
    play.add_child(coin, "Level::drop:11");
    play.frame();
    play.event(Kind::Release, coin, 1, "Level::sweep:20");
    play.event(Kind::Destroyed, coin, 0, "Level::sweep:20");
    let report = play.report();
    assert_clean(&report);
    assert!(report.caveats[0].contains("-fno-optimize-sibling-calls"), "{report:?}");
}
