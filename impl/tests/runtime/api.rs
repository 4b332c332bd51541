//! The parts of the API that the differential tests do not see: data, iteration and errors.

use poolproof_runtime::{Error, FaultKind, Holder, Id, RuleSet, Runtime};

const RULE_SETS: [RuleSet; 3] = [RuleSet::V2_2, RuleSet::V3_0, RuleSet::V3_5];

fn kinds(result: Result<(), Error>) -> (Vec<FaultKind>, bool) {
    let error = result.unwrap_err();
    (error.faults().iter().map(|fault| fault.kind).collect(), error.was_refused())
}

#[test]
fn a_stale_or_foreign_id_reaches_nothing() {
    let (mut game, mut other) = (Runtime::default(), Runtime::default());
    let stale = game.alloc("first");
    game.release(stale).unwrap();
    let (reuser, parent) = (game.alloc("second"), game.alloc("parent"));
    game.add_child(parent, reuser).unwrap();
    let early = other.alloc("foreign");
    other.release(early).unwrap();
    let foreign = other.alloc("foreign");
    assert_eq!((stale.to_string(), reuser.to_string()), ("0v0".into(), "0v1".into()));
    assert_eq!(foreign.to_string(), reuser.to_string());

    for id in [stale, foreign] {
        assert_eq!((game.count(id), game.holder_count(id)), (0, 0));
        for result in [
            game.get(id).map(drop),
            game.get_mut(id).map(drop),
            game.parent(id).map(drop),
            game.children(id).map(drop),
            game.walk(id).map(drop),
            game.items(id).map(drop),
            game.hold(id).map(drop),
            game.release(id),
            game.add_child(parent, id),
            game.on_destroy(id, |_, _| unreachable!()),
        ] {
            assert_eq!(kinds(result), (vec![FaultKind::Dead], true));
        }
    }
    assert_eq!((game.get(reuser), game.count(reuser)), (Ok(&"second"), 2));
}

#[test]
fn an_error_lists_every_fault_and_says_whether_the_operation_went_on() {
    let mut game = Runtime::default();
    let [a, b] = [game.create(()), game.create(())];
    let refusal = game.delete(a).unwrap_err();
    assert_eq!(
        refusal.to_string(),
        "destroy.held: object 0v0 would be destroyed while something holds it (refused)"
    );
    assert_eq!(
        game.pop().unwrap_err().to_string(),
        "pool.underflow: no nested pool is open (refused)"
    );

    game.autorelease(a).unwrap();
    game.autorelease(b).unwrap();
    let error = game.frame().unwrap_err();
    assert!(error.faults().iter().map(|fault| fault.object).eq([Some(a), Some(b)]));
    assert!(error.to_string().ends_with("holds it, and 1 more (the operation went on)"));
    assert_eq!((error.rule(), error.was_refused()), ("destroy.held", false));
    assert_eq!(game.frame(), Ok(()));
}

#[test]
fn data_can_be_read_and_changed_by_the_caller_and_by_destructors() {
    let mut game = Runtime::default();
    let (score, coin) = (game.alloc(10), game.create(1));
    *game.get_mut(coin).unwrap() += 4;
    let collect = move |value: &mut i32, context: &mut poolproof_runtime::Context<i32>| {
        assert_eq!(format!("{context:?}"), "Context { .. }");
        assert_eq!(context.get(coin).unwrap_err().rule(), "object.dead");
        *context.get_mut(score).unwrap() = context.get(score).unwrap() + *value;
    };
    game.on_destroy(coin, collect).unwrap();
    game.frame().unwrap();
    assert!(game.iter().eq([(score, &15)]));
    assert_eq!(format!("{game:?}"), "Runtime { rules: V3_5, alive: 1, nested_pools: 0, .. }");
}

#[test]
fn children_keep_their_order_through_any_removal() {
    for removed in 0..4 {
        let mut game = Runtime::default();
        let parent = game.alloc(());
        let mut children: Vec<Id> = (0..4).map(|_| game.alloc(())).collect();
        children.iter().for_each(|&child| game.add_child(parent, child).unwrap());
        let child = children.remove(removed);
        game.remove_from_parent(child).unwrap();
        assert!(game.children(parent).unwrap().eq(children.clone()));
        assert_eq!((game.parent(child), game.parent(children[0])), (Ok(None), Ok(Some(parent))));
        game.add_child(parent, child).unwrap();
        assert_eq!(game.children(parent).unwrap().next_back(), Some(child));
    }
}

#[test]
fn a_walk_stays_below_its_root() {
    let mut game = Runtime::default();
    let [top, root, a, a1, b, uncle] = [(); 6].map(|()| game.create(()));
    for (parent, child) in [(top, root), (top, uncle), (root, a), (a, a1), (root, b)] {
        game.add_child(parent, child).unwrap();
    }
    assert!(game.walk(root).unwrap().eq([(0, root), (1, a), (2, a1), (1, b)]));
}

#[test]
fn a_long_container_lists_its_items_like_a_vector() {
    let mut game = Runtime::default();
    let list = game.alloc(());
    let items: Vec<Id> = (0..37).map(|_| game.alloc(())).collect();
    let mut expected = Vec::new();
    for step in 0..1200usize {
        let item = items[step * step / 7 % items.len()];
        if step % 300 < 100 || step % 5 == 0 {
            game.insert(list, item).unwrap();
            expected.push(item);
        } else {
            game.erase(list, item).unwrap();
            expected.iter().position(|&listed| listed == item).map(|at| expected.remove(at));
        }
        assert!(game.items(list).unwrap().eq(expected.iter().copied()), "step {step}");
        assert_eq!(
            game.count(item) as usize,
            1 + expected.iter().filter(|&&id| id == item).count()
        );
    }
}

#[test]
fn the_census_names_every_holder() {
    for rules in RULE_SETS {
        let mut game = Runtime::new(rules);
        let [object, parent, list] = [game.create(()), game.alloc(()), game.alloc(())];
        game.push();
        game.autorelease(object).unwrap();
        game.add_child(parent, object).unwrap();
        game.insert(list, object).unwrap();
        let line =
            |game: &Runtime<()>| game.census().into_iter().find(|line| line.id == object).unwrap();
        let holders =
            [Holder::Pool(0), Holder::Pool(1), Holder::Parent(parent), Holder::Container(list)];
        assert_eq!(
            (line(&game).count, line(&game).holders, game.holder_count(object)),
            (3, holders.to_vec(), 4)
        );

        game.release(parent).unwrap();
        assert_eq!(line(&game).holders.contains(&Holder::ChildList(1)), rules == RuleSet::V2_2);
    }
}

#[test]
fn a_failed_init_deletes_and_a_successful_one_autoreleases() {
    type Failure = Box<dyn std::error::Error>;
    let mut game = Runtime::default();
    let made = game.create_with("made", |_, _| Ok::<(), Failure>(())).unwrap();
    assert_eq!((game.count(made), game.holder_count(made)), (1, 1));

    let failed = game.create_with("failed", |game, id| -> Result<(), Failure> {
        game.retain(id)?;
        Err("no texture".into())
    });
    assert_eq!((failed.unwrap_err().to_string(), game.iter().count()), ("no texture".into(), 1));

    let attached = game.create_with("attached", |game, id| -> Result<(), Failure> {
        game.add_child(made, id)?;
        Err("no texture".into())
    });
    assert!(attached.unwrap_err().to_string().starts_with("destroy.held"));
    game.frame().unwrap();
    assert_eq!(game.iter().count(), 0, "the parent had the only reference");
}

#[test]
fn a_fault_in_the_clean_up_of_a_failed_init_is_reported() {
    let mut game = Runtime::default();
    let pooled = game.create(());
    let failed = game.create_with((), |game, id| {
        game.on_destroy(id, move |_, context| context.release(pooled))?;
        game.pop()
    });
    assert_eq!(kinds(failed.map(drop)), (vec![FaultKind::Held], false));
}

#[test]
fn a_second_child_overflows_like_a_first() {
    let mut game = Runtime::with_max_count(RuleSet::V3_5, 2.try_into().unwrap());
    let [parent, first, full] = [(); 3].map(|()| game.alloc(()));
    game.add_child(parent, first).unwrap();
    game.retain(full).unwrap();
    assert_eq!(kinds(game.add_child(parent, full)), (vec![FaultKind::Overflow], true));
    assert!(game.children(parent).unwrap().eq([first]));
}

#[test]
fn a_long_container_erases_an_item_no_more_often_than_it_has_it() {
    let mut game = Runtime::default();
    let [list, item] = [game.alloc(()), game.alloc(())];
    (0..100).for_each(|_| game.insert(list, list).unwrap());
    game.insert(list, item).unwrap();
    (0..2).for_each(|_| game.erase(list, item).unwrap());
    assert_eq!((game.count(item), game.items(list).unwrap().count()), (1, 100));
}
