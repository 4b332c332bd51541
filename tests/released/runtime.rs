//! A program on the runtime of 0.1.

use poolproof_runtime::sync::{self, PoolStack, Retained, SharedPool};
use poolproof_runtime::{Error, FaultKind, Holder, RuleSet, Runtime};
use std::cell::RefCell;
use std::rc::Rc;

#[test]
fn a_scene_lives_and_dies() -> Result<(), Error> {
    let log = Rc::new(RefCell::new(Vec::new()));
    let mut game = Runtime::new(RuleSet::V3_5);
    let scene = game.own("scene");
    let hero = game.create("hero");
    let texture = game.alloc("texture");
    game.add_child(scene.id(), hero)?;
    game.insert(hero, texture)?;
    let deaths = Rc::clone(&log);
    game.on_destroy(hero, move |name, context| {
        deaths.borrow_mut().push(*name);
        context.release(texture);
    })?;

    let mut scope = game.scope();
    let spark = scope.create("spark");
    scope.close()?;
    assert_eq!(game.get(spark).unwrap_err().rule(), "object.dead");

    game.frame()?;
    assert_eq!(game.children(scene.id())?.collect::<Vec<_>>(), [hero]);
    assert_eq!(game.count(texture), 2);
    let alive = game.census().into_iter().find(|alive| alive.id == hero).unwrap();
    assert_eq!(alive.holders, [Holder::Parent(scene.id())]);

    drop(scene);
    game.frame()?;
    assert_eq!(*log.borrow(), ["hero"]);
    game.shutdown()?;
    assert!(game.census().is_empty());
    Ok(())
}

#[test]
fn a_fault_is_an_error_that_names_its_rule() {
    for rule_set in [RuleSet::V2_2, RuleSet::V3_0, RuleSet::V3_5] {
        let mut game = Runtime::new(rule_set);
        let node = game.alloc(());
        let error = game.add_child(node, node).unwrap_err();
        assert_eq!(error.rule(), "tree.cycle");
        assert_eq!(error.faults()[0].kind, FaultKind::Cycle);
        assert!(error.was_refused());
        assert_eq!(game.count(node), 1);
    }
}

#[test]
fn an_object_crosses_threads() -> Result<(), sync::Fault> {
    let pool = SharedPool::new();
    let lane = pool.lane();
    let loader = std::thread::spawn(move || {
        let image = Retained::new(7);
        let handle = image.handle().clone();
        lane.adopt(image);
        handle
    });
    let image = loader.join().unwrap();
    let stack = PoolStack::new();
    stack.adopt(image.hold()?);
    pool.drain()?;
    assert_eq!(image.with(|pixels| *pixels)?, 7);
    stack.drain()?;
    assert_eq!(image.retain(), Err(sync::Fault::Dead));
    Ok(())
}
