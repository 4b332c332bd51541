//! Destructors that delete, and change trees and containers.

use poolproof_runtime::{Context, Error, FaultKind, Id, RuleSet, Runtime};

const RULE_SETS: [RuleSet; 3] = [RuleSet::V2_2, RuleSet::V3_0, RuleSet::V3_5];

type Game = Runtime<()>;

fn objects<const N: usize>(game: &mut Game) -> [Id; N] {
    [(); N].map(|()| game.alloc(()))
}

/// Leaves each child to its parent alone, with no child list in a pool.
fn adopt(game: &mut Game, parent: Id, children: &[Id]) {
    for &child in children {
        game.add_child(parent, child).unwrap();
        game.release(child).unwrap();
    }
    game.frame().unwrap();
}

fn at_death(game: &mut Game, id: Id, lines: impl FnOnce(&mut Context<'_, ()>) + 'static) {
    game.on_destroy(id, |(), context| lines(context)).unwrap();
}

fn faults(result: Result<(), Error>) -> Vec<(FaultKind, Id)> {
    let Err(error) = result else { return Vec::new() };
    error.faults().iter().map(|fault| (fault.kind, fault.object.unwrap())).collect()
}

fn children(game: &Game, parent: Id) -> Vec<Id> {
    game.children(parent).unwrap().collect()
}

#[test]
fn a_destructor_makes_each_call_in_its_turn() {
    for rules in RULE_SETS {
        let mut game = Game::new(rules);
        let [owner, layer, list, a, b, doomed] = objects(&mut game);
        at_death(&mut game, owner, move |context| {
            let made = context.alloc(());
            context.add_child(layer, made);
            context.delete(made);
            context.release(made);
            context.remove_children(layer);
            context.add_child(layer, a);
            context.add_child(layer, b);
            context.remove_child(layer, a);
            context.insert(list, a);
            context.insert(list, b);
            context.erase(list, b);
            context.delete(doomed);
        });
        let kinds: Vec<_> = faults(game.release(owner)).iter().map(|fault| fault.0).collect();
        assert_eq!(kinds, [FaultKind::Held]);
        assert_eq!(children(&game, layer), [b]);
        assert!(game.items(list).unwrap().eq([a]));
        assert_eq!(game.iter().count(), 4);
    }
}

#[test]
fn a_dying_node_keeps_its_children_until_its_destructors_have_run() {
    for rules in RULE_SETS {
        let mut game = Game::new(rules);
        let [parent, other, a, b, member] = objects(&mut game);
        adopt(&mut game, parent, &[a, b]);
        at_death(&mut game, member, move |context| context.remove_children(parent));
        at_death(&mut game, a, move |context| context.remove_from_parent(b));
        at_death(&mut game, parent, move |context| {
            assert_eq!(context.id(), parent);
            let made = context.create(());
            context.add_child(other, a);
            context.add_child(parent, made);
            context.retain(parent);
            context.release(member);
            context.remove_from_parent(a);
            context.touch(b);
            context.remove_children(parent);
            context.touch(b);
        });
        let dead = (FaultKind::Dead, parent);
        let busy = (FaultKind::HolderBusy, parent);
        assert_eq!(
            faults(game.release(parent)),
            [(FaultKind::Reparent, a), dead, dead, busy, (FaultKind::Dead, b)]
        );
    }
}

#[test]
fn a_child_that_waits_for_its_release_can_be_adopted() {
    let mut game = Game::default();
    let [parent, other, a, b, c, d] = objects(&mut game);
    adopt(&mut game, parent, &[a, b, c, d]);
    at_death(&mut game, a, move |context| {
        context.remove_from_parent(b);
        context.add_child(other, c);
    });
    game.release(parent).unwrap();
    assert_eq!(children(&game, other), [c]);
    assert_eq!([b, c, d].map(|id| game.count(id)), [0, 1, 0]);
}

#[test]
fn a_releasing_child_list_refuses_changes() {
    let mut game = Game::default();
    let [parent, stranger, a, b] = objects(&mut game);
    adopt(&mut game, parent, &[a, b]);
    at_death(&mut game, a, move |context| {
        context.add_child(parent, parent);
        context.remove_children(parent);
        context.remove_child(parent, b);
        context.remove_child(parent, stranger);
        context.remove_from_parent(b);
        context.insert(parent, stranger);
    });
    at_death(&mut game, b, move |context| context.remove_child(parent, stranger));
    assert_eq!(faults(game.remove_children(parent)), [(FaultKind::HolderBusy, parent); 4]);
    assert_eq!(game.add_child(parent, stranger), Ok(()));
    assert_eq!(game.count(stranger), 3);
}

#[test]
fn only_2_2_refuses_changes_to_a_container_during_an_erase() {
    for (rules, others) in RULE_SETS.into_iter().flat_map(|rules| [(rules, 1), (rules, 100)]) {
        let mut game = Game::new(rules);
        let [list, item, other, stranger] = objects(&mut game);
        game.insert(list, item).unwrap();
        game.release(item).unwrap();
        (0..others).for_each(|_| game.insert(list, other).unwrap());
        at_death(&mut game, item, move |context| {
            context.erase(list, stranger);
            context.erase(list, other);
            context.insert(list, stranger);
        });
        let refused = if rules == RuleSet::V2_2 { 2 } else { 0 };
        assert_eq!(faults(game.erase(list, item)), vec![(FaultKind::HolderBusy, list); refused]);
        assert_eq!(game.insert(list, stranger), Ok(()));
    }
}

#[test]
fn only_the_removed_child_may_remove_a_tree_that_is_releasing() {
    let mut game = Game::default();
    let [root, top, layer, child, member] = objects(&mut game);
    adopt(&mut game, root, &[top]);
    adopt(&mut game, top, &[layer]);
    adopt(&mut game, layer, &[child]);
    game.retain(top).unwrap();
    at_death(&mut game, member, move |context| {
        context.remove_from_parent(layer);
        context.remove_child(root, top);
        context.remove_children(root);
    });
    at_death(&mut game, child, move |context| {
        context.release(member);
        context.remove_from_parent(top);
    });
    assert_eq!(faults(game.remove_from_parent(child)), [(FaultKind::HolderBusy, layer); 3]);
    assert_eq!((children(&game, root), children(&game, top)), (vec![], vec![layer]));
}

#[test]
fn removals_nest_and_the_innermost_is_reported() {
    let mut game = Game::default();
    let [new_root, root, outer, inner, a, b, member] = objects(&mut game);
    adopt(&mut game, root, &[outer, inner]);
    adopt(&mut game, outer, &[a]);
    adopt(&mut game, inner, &[b]);
    at_death(&mut game, member, move |context| context.remove_children(root));
    at_death(&mut game, b, move |context| {
        context.release(member);
        context.add_child(new_root, root);
        context.remove_children(new_root);
    });
    at_death(&mut game, a, move |context| {
        context.remove_from_parent(b);
        context.remove_from_parent(outer);
    });
    assert_eq!(
        faults(game.remove_from_parent(a)),
        [(FaultKind::HolderBusy, inner), (FaultKind::HolderBusy, outer), (FaultKind::Busy, outer)]
    );
    assert_eq!(game.remove_children(new_root), Ok(()));
}

#[test]
fn the_removed_child_may_not_remove_a_tree_that_leads_back_to_itself() {
    let mut game = Game::default();
    let [layer, child, grandchild] = objects(&mut game);
    adopt(&mut game, layer, &[child]);
    adopt(&mut game, child, &[grandchild]);
    at_death(&mut game, child, move |context| {
        context.add_child(grandchild, layer);
        context.remove_children(child);
    });
    assert_eq!(faults(game.remove_child(layer, child)), [(FaultKind::HolderBusy, layer)]);
}

#[test]
fn a_destructor_reaches_the_data_of_what_it_has_just_made() {
    let mut game = Runtime::default();
    let [scene, ship, gone] = [0, 1, 2].map(|data| game.alloc(data));
    game.release(gone).unwrap();
    let destructor = move |_: &mut u32, context: &mut poolproof_runtime::Context<u32>| {
        let sparks = [10, 20].map(|data| context.create(data));
        for spark in sparks {
            context.add_child(scene, spark);
        }
        *context.get_mut(sparks[0]).unwrap() += 5;
        assert_eq!(sparks.map(|spark| context.get(spark).copied()), [Ok(15), Ok(20)]);
        assert!(context.get(gone).is_err() && context.get(context.id()).is_err());
    };
    game.on_destroy(ship, destructor).unwrap();
    game.release(ship).unwrap();
    assert!(game.children(scene).unwrap().map(|spark| game[spark]).eq([15, 20]));
}

#[test]
fn a_destructor_reads_its_own_fields_and_the_keys_of_a_live_map() {
    let mut game = Runtime::default();
    let [cache, sprite, texture] = [0; 3].map(|uses| game.alloc(uses));
    game.put(cache, "hero.png", texture).unwrap();
    game.set(sprite, "texture", texture).unwrap();
    let destructor = move |_: &mut u32, context: &mut poolproof_runtime::Context<u32>| {
        let own = context.field(context.id(), "texture").unwrap();
        assert_eq!(own, context.value(cache, "hero.png").unwrap());
        assert_eq!(context.field(cache, "hero.png"), Ok(None));
        *context.get_mut(own.unwrap()).unwrap() += 1;
    };
    game.on_destroy(sprite, destructor).unwrap();
    game.release(sprite).unwrap();
    assert_eq!(game[texture], 1);
}
