//! Leak reports and errors say what a reader needs.

use poolproof_runtime::{Handle, Id, LeakKind, RuleSet, Runtime};

struct Node(&'static str, Vec<Handle>);

fn child(game: &mut Runtime<Node>, parent: Id, name: &'static str) -> Id {
    let child = game.create(Node(name, vec![]));
    game.add_child(parent, child).unwrap();
    child
}

/// The report, less the lines that only the feature `call-sites` adds.
fn text(game: &Runtime<Node>) -> Vec<String> {
    let report = game.leak_report(|node| node.0).to_string();
    let names_a_call = |line: &&str| line.contains(file!());
    report.lines().filter(|line| !names_a_call(line)).map(String::from).collect()
}

#[test]
fn one_extra_retain_is_one_root() {
    let mut game = Runtime::default();
    let level = game.create(Node("Level", vec![]));
    for _ in 0..4 {
        let enemy = child(&mut game, level, "Enemy");
        child(&mut game, enemy, "Gun");
        child(&mut game, enemy, "Gun");
        let texture = game.own(Node("Tex\nture", vec![]));
        game[enemy].1.push(texture);
    }
    game.retain(level).unwrap();
    game.shutdown().unwrap();
    let expected = [
        "17 objects still alive",
        "root: Level (0v0) has 1 reference that nothing will release",
        "  keeps 12 more: 8 x Gun, 4 x Enemy",
        "handles, perhaps in the data of the above, keep 4 more: 4 x Tex\\nture",
    ];
    assert_eq!(text(&game), expected);

    game.release(level).unwrap();
    assert_eq!(text(&game), ["4 objects still alive", "waiting for a drain: 4 objects"]);
    game.frame().unwrap();
    assert_eq!(text(&game), ["nothing is alive"]);
}

#[test]
fn a_cycle_is_spelled_out_and_like_leaks_are_counted() {
    let mut game = Runtime::default();
    for _ in 0..3 {
        let menu = game.create(Node("Menu", vec![]));
        let button = child(&mut game, menu, "Button");
        child(&mut game, button, "Label");
        game.set(button, "delegate", menu).unwrap();
    }
    game.shutdown().unwrap();
    let expected = [
        "9 objects still alive",
        "cycle: Menu (6v0) holds Button (7v0) as a child, which holds Menu (6v0) in the field \"delegate\"",
        "  and 2 more like it",
        "  keeps 3 more: 3 x Label",
    ];
    assert_eq!(text(&game), expected);
}

#[test]
fn a_handle_that_still_exists_is_named() {
    let mut game = Runtime::default();
    let scene = game.own(Node("Scene", vec![]));
    let _copy = scene.clone();
    game.shutdown().unwrap();
    assert_eq!(text(&game)[1], "handle: Scene (0v0) is kept by a handle that still exists");
    assert!(text(&game)[2].ends_with("and form a cycle"));
}

#[test]
fn a_root_that_a_destructor_may_release_is_not_simply_accused() {
    let mut game = Runtime::default();
    let [scene, music] = ["Scene", "Music"].map(|name| game.alloc(Node(name, vec![])));
    let is_qualified = |game: &Runtime<Node>| text(game).concat().contains("which have not run");
    assert!(!is_qualified(&game));
    game.on_destroy(scene, move |_, context| context.release(music)).unwrap();
    assert!(is_qualified(&game));
}

/// The report is true if doing what it says frees everything, and if it says nothing needless.
#[test]
fn mending_what_the_report_names_frees_everything() {
    let mut cycles = 0;
    for seed in 0..2000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut game = Runtime::new([RuleSet::V2_2, RuleSet::V3_5][random.usize(..2)]);
        let objects: Vec<Id> = (0..random.usize(1..9)).map(|_| game.create(())).collect();
        let mut retained = Vec::new();
        for name in 0..random.u32(..10) {
            let [a, b] = [(); 2].map(|()| objects[random.usize(..objects.len())]);
            match random.u8(..4) {
                0 => retained.extend(game.retain(a).map(|()| a)),
                1 => game.insert(a, b).unwrap(),
                _ => game.put(a, name, b).unwrap(),
            }
        }
        game.shutdown().unwrap();
        let report = game.leak_report(|()| "");
        let mut named: Vec<Id> = Vec::new();
        let mut roots = Vec::new();
        for leak in report.leaks() {
            named.extend(leak.objects.iter().chain(&leak.hanging));
            if let LeakKind::Root(references) = leak.kind {
                roots.extend(vec![leak.objects[0]; references as usize]);
            } else {
                cycles += 1;
                let holds_all = |&it: &Id| leak.objects.iter().all(|&to| holds(&game, it, to));
                assert!(leak.objects.iter().all(holds_all), "seed {seed}");
            }
        }
        assert!(game.iter().all(|(id, ())| named.contains(&id)), "seed {seed}");
        roots.sort();
        retained.sort();
        assert_eq!(roots, retained, "seed {seed}");

        for leak in report.leaks().iter().filter(|leak| leak.kind == LeakKind::Cycle) {
            for &member in &leak.objects {
                game.retain(member).unwrap();
                roots.push(member);
            }
            leak.objects.iter().for_each(|&member| empty(&mut game, member, &report));
        }
        roots.into_iter().for_each(|root| game.autorelease(root).unwrap());
        game.frame().unwrap();
        assert_eq!(game.census(), [], "seed {seed}");
    }
    assert!(cycles > 500);
}

fn contents(game: &Runtime<()>, holder: Id) -> Vec<Id> {
    let values = game.entries(holder).unwrap().map(|(_, value)| value);
    game.items(holder).unwrap().chain(values).collect()
}

fn holds(game: &Runtime<()>, from: Id, to: Id) -> bool {
    let mut reached = contents(game, from);
    for _ in 0..8 {
        reached.extend(reached.clone().into_iter().flat_map(|it| contents(game, it)));
        reached.sort();
        reached.dedup();
    }
    reached.contains(&to)
}

/// Takes from `holder` whatever is in a cycle with it.
fn empty(game: &mut Runtime<()>, holder: Id, report: &poolproof_runtime::LeakReport) {
    let mut cycles = report.leaks().iter().filter(|leak| leak.kind == LeakKind::Cycle);
    let knot = &cycles.find(|leak| leak.objects.contains(&holder)).unwrap().objects;
    for item in contents(game, holder).into_iter().filter(|item| knot.contains(item)) {
        game.erase(holder, item).unwrap();
    }
    for name in 0..10 {
        if game.value(holder, name).unwrap().is_some_and(|value| knot.contains(&value)) {
            game.erase_key(holder, name).unwrap();
        }
    }
}

#[test]
fn a_long_cycle_has_a_short_report() {
    let mut game = Runtime::default();
    let ring: Vec<Id> = (0..100_000).map(|_| game.create(Node("Link", vec![]))).collect();
    for (at, &link) in ring.iter().enumerate() {
        game.set(link, "next", ring[(at + 1) % ring.len()]).unwrap();
    }
    game.shutdown().unwrap();
    let lines = text(&game);
    assert!(lines.len() == 2 && lines[1].ends_with("and so on for 100000 links"));
}

#[test]
fn an_error_that_main_returns_names_every_fault_and_the_rule() {
    let mut game = Runtime::default();
    for _ in 0..12 {
        let twice = game.create(());
        game.autorelease(twice).unwrap();
    }
    let printed = format!("{:?}", game.frame().unwrap_err());
    assert!(printed.starts_with("destroy.held: object 0v0 would be destroyed while"), "{printed}");
    assert!(printed.contains("\n  then destroy.held: object 9v0 "), "{printed}");
    assert!(printed.contains("\n  and 2 more\n") && printed.contains("SPEC.md#destroy.held"));
}

#[cfg(not(feature = "call-sites"))]
#[test]
fn without_call_sites_a_handle_is_no_larger() {
    assert_eq!(size_of::<Handle>(), size_of::<(Id, usize)>());
}

#[cfg(feature = "call-sites")]
mod call_sites {
    use super::*;

    /// Makes the call, and says where.
    macro_rules! place_of {
        ($call:expr) => {{
            _ = $call;
            format!("at {}:{}:", file!(), line!())
        }};
    }

    #[track_caller]
    fn assert_names(report: impl std::fmt::Debug, call: &str, place: &str) {
        let text = format!("{report:?}");
        assert!(text.contains(&format!("{call} {place}")), "{text}");
    }

    #[test]
    fn a_leak_names_the_retain() {
        let mut game = Runtime::default();
        let level = game.create_with("Level", |_, _| Ok::<(), poolproof_runtime::Error>(()));
        let level = level.unwrap();
        drop(game.hold(level));
        let place = place_of!(game.retain(level));
        game.shutdown().unwrap();
        assert_names(game.leak_report(|name| *name), "unbalanced: no release for `retain`", &place);
    }

    #[test]
    fn a_leak_lists_the_calls_that_it_cannot_tell_apart() {
        let mut game = Runtime::default();
        let level = game.own("Level").into_id();
        let place = place_of!(game.retain(level));
        game.release(level).unwrap();
        let report = game.leak_report(|name| *name);
        assert_names(&report, "1 of these was never released: `into_id`", "at");
        assert_names(&report, ", `retain`", &place);
    }

    #[test]
    fn a_fault_at_the_frame_names_the_autorelease() {
        let mut game = Runtime::default();
        let sprite = game.create(());
        let place = place_of!(game.autorelease(sprite));
        assert_names(game.frame().unwrap_err(), "unbalanced: `autorelease`", &place);
    }

    #[test]
    fn a_reference_that_is_yet_to_be_released_is_no_cause_of_a_fault() {
        let mut game = Runtime::default();
        let [layer, ship] = [game.alloc(()), game.alloc(())];
        game.add_child(layer, ship).unwrap();
        for error in [game.delete(ship), game.add_child(ship, layer)].map(Result::unwrap_err) {
            assert!(!format!("{error:?}").contains("unbalanced"), "{error:?}");
        }
    }

    #[test]
    fn a_lost_reference_is_told_from_an_unreleased_one() {
        let mut game = Runtime::default();
        let owner = game.create("Owner");
        game.on_destroy(owner, |_, context| _ = context.create("Late")).unwrap();
        game.shutdown().unwrap();
        let report = game.leak_report(|name| *name).to_string();
        assert!(report.contains("pool.pop.reentry") && !report.contains("unbalanced"), "{report}");
    }

    #[test]
    fn every_error_names_the_call_that_failed() {
        let mut game = Runtime::default();
        let [parent, child, dead, twice] = [(); 4].map(|()| game.alloc(()));
        game.add_child(parent, child).unwrap();
        game.release(dead).unwrap();
        (0..2).for_each(|_| game.autorelease(twice).unwrap());
        let failures = [
            (game.add_child(parent, child).err(), line!()),
            (game.add_child(child, parent).err(), line!()),
            (game.get(dead).err(), line!()),
            (game.walker(dead).err(), line!()),
            (game.child_count(dead).err(), line!()),
            (game.place_after(child, dead).err(), line!()),
            (game.remove_from_parent(dead).err(), line!()),
            (game.set(parent, "field", dead).err(), line!()),
            (game.purge_unused_keys(dead).err(), line!()),
            (game.pop().err(), line!()),
            (game.frame().err(), line!()),
        ];
        for (error, line) in failures {
            assert_names(error.unwrap(), "failed", &format!("at {}:{line}:", file!()));
        }
    }

    #[test]
    fn a_destructors_release_is_named() {
        let mut game = Runtime::default();
        let (owner, pooled) = (game.alloc(()), game.create(()));
        let line = line!() + 1;
        game.on_destroy(owner, move |(), context| context.release(pooled)).unwrap();
        let place = format!("at {}:{line}:", file!());
        assert_names(game.release(owner).unwrap_err(), "unbalanced: `release`", &place);
    }

    #[test]
    fn a_dead_object_is_remembered_after_its_slot_is_reused() {
        let mut game = Runtime::default();
        let mut sprite = None;
        let place = place_of!(sprite.insert(game.create(())));
        for _ in 0..100 {
            game.frame().unwrap();
            game.create(());
        }
        assert_names(game.get(sprite.unwrap()).unwrap_err(), "calls: `create`", &place);
    }
}
