//! Handles and scopes keep the balance right.

use poolproof_runtime::{Error, Handle, RuleSet, Runtime};
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

type Log = Rc<RefCell<Vec<&'static str>>>;

struct Logged(&'static str, Log, Option<Handle>);

impl Drop for Logged {
    fn drop(&mut self) {
        self.1.borrow_mut().push(self.0);
        self.2.take();
    }
}

#[test]
fn dropped_handles_are_released_around_the_next_drain() {
    for drain in [Runtime::drain, Runtime::frame, Runtime::pop, Runtime::shutdown] {
        let (mut game, log) = (Runtime::default(), Log::default());
        let data = |name, handle| Logged(name, log.clone(), handle);
        game.push();
        let member = game.own(data("member", None));
        game.create(data("owner", Some(member)));
        game.create(data("pooled", None));
        let (first, second) = (game.own(data("first", None)), game.own(data("second", None)));
        drop((first, second));
        assert!(log.borrow().is_empty());

        drain(&mut game).unwrap();
        assert_eq!(*log.borrow(), ["first", "second", "owner", "pooled", "member"]);
    }
}

#[test]
fn a_handle_takes_one_reference_and_can_hand_it_over() {
    let mut game = Runtime::default();
    let id = game.create(());
    let handle = game.hold(id).unwrap();
    assert_eq!((handle.id(), format!("{handle:?}")), (id, "Handle(0v0)".to_owned()));
    game.frame().unwrap();
    assert_eq!(handle.into_id(), id);
    game.frame().unwrap();
    assert_eq!(game.count(id), 1);
}

#[test]
fn the_next_drain_reports_the_fault_of_a_dropped_handle() {
    let mut game = Runtime::default();
    let handle = game.own(());
    game.release(handle.id()).unwrap();
    drop(handle);
    let error = game.frame().unwrap_err();
    assert_eq!((error.rule(), error.was_refused()), ("object.dead", false));
}

#[test]
fn a_scope_closes_on_early_return_and_on_panic() {
    fn load(game: &mut Runtime<u8>, panics: bool) -> Result<(), Error> {
        let mut game = game.scope();
        let tile = game.create(1);
        game.push();
        game.create(2);
        assert_eq!(game.nested_pools(), 3);
        assert!(!panics);
        game.add_child(tile, tile)?;
        unreachable!()
    }
    for rules in [RuleSet::V2_2, RuleSet::V3_5] {
        let mut game = Runtime::new(rules);
        game.push();
        let outer = game.create(0);
        assert_eq!(load(&mut game, false).unwrap_err().rule(), "tree.cycle");
        assert!(catch_unwind(AssertUnwindSafe(|| load(&mut game, true))).is_err());
        assert!(game.iter().eq([(outer, &0)]) && game.nested_pools() == 1);
    }
}

#[test]
fn a_scope_reports_on_close_or_at_the_next_drain() {
    for closes in [true, false] {
        let mut game = Runtime::default();
        let bystander = game.alloc(());
        let mut scope = game.scope();
        let id = scope.create(());
        scope.autorelease(id).unwrap();
        let at_close = if closes {
            scope.close().is_err()
        } else {
            drop(scope);
            false
        };
        assert_eq!(game.release(bystander), Ok(()));
        assert_eq!((at_close, game.frame().is_err()), (closes, !closes));
    }
}

#[test]
fn a_scope_whose_pool_is_gone_closes_no_other() {
    let mut game = Runtime::new(RuleSet::V2_2);
    let outer = game.create(());
    let mut scope = game.scope();
    scope.frame().unwrap();
    assert_eq!(scope.close(), Ok(()));
    assert_eq!(game.count(outer), 1);
}

#[test]
fn a_clone_retains_at_once() {
    for release in [Runtime::release, Runtime::autorelease] {
        let mut game = Runtime::default();
        let first = game.own(());
        let (id, second, third) = (first.id(), first.clone(), first.clone());
        assert_eq!((game.count(id), game.census()[0].count), (3, 3));
        release(&mut game, first.into_id()).unwrap();
        drop(second);
        game.frame().unwrap();
        assert_eq!(game.count(id), 1);
        drop(third.clone());
        drop(third);
        game.frame().unwrap();
        assert_eq!(game.count(id), 0);
    }
}

#[test]
fn a_clone_that_a_destructor_makes_outlives_the_original() {
    let (mut game, kept) = (Runtime::new(RuleSet::V2_2), Rc::new(RefCell::new(None)));
    let (original, owner, keeper) = (game.own(()), game.create(()), kept.clone());
    let id = original.id();
    game.on_destroy(owner, move |(), context| {
        keeper.replace(Some(original.clone()));
        context.autorelease(original.into_id());
    })
    .unwrap();
    game.frame().unwrap();
    assert_eq!(game.count(id), 1);
}

#[test]
fn a_clone_past_the_maximum_counts_and_is_reported() {
    let mut game = Runtime::with_max_count(RuleSet::V3_5, 2.try_into().unwrap());
    let handles = vec![game.own(()); 3];
    assert_eq!(game.frame().unwrap_err().rule(), "count.overflow");
    drop(handles);
    assert_eq!((game.frame(), game.census()), (Ok(()), vec![]));
}

#[test]
#[expect(clippy::mutable_key_type, reason = "only the id is hashed")]
fn handles_compare_and_hash_by_identity() {
    let mut game = Runtime::default();
    let (one, twin) = (game.own(7), game.own(7));
    let again = game.hold(one.id()).unwrap();
    assert!(one == again && one != twin);
    let set = std::collections::HashSet::from([one.clone(), again, twin]);
    assert!(set.len() == 2 && set.contains(&one.id()));
}

#[test]
fn a_failed_init_may_have_taken_and_dropped_handles() {
    let mut game = Runtime::<Logged>::default();
    let data = || Logged("", Log::default(), None);
    let failed = game.create_with(data(), |game, id| -> Result<(), Box<dyn std::error::Error>> {
        let handle = game.hold(id)?;
        game[id].2 = Some(handle.clone());
        Err("no texture".into())
    });
    assert_eq!(failed.unwrap_err().to_string(), "no texture");
    let heir = game.own(data());
    assert_eq!((game.frame(), game.count(heir.id())), (Ok(()), 1));
}

#[test]
fn a_delete_settles_only_the_handles_that_were_dropped_before_it() {
    let mut game = Runtime::default();
    let late = game.own(());
    drop((late.clone(), late.clone()));
    game.delete(late.id()).unwrap();
    drop(late);
    assert_eq!(game.frame().unwrap_err().faults().len(), 1);
}

#[test]
fn a_handle_in_the_data_of_a_deleted_object_is_dropped_too_late() {
    for has_destructor in [false, true] {
        let mut game = Runtime::default();
        let id = game.alloc(Logged("", Log::default(), None));
        game[id].2 = game.hold(id).ok();
        if has_destructor {
            game.on_destroy(id, |_, _| {}).unwrap();
        }
        game.delete(id).unwrap();
        assert_eq!(game.frame().unwrap_err().rule(), "object.dead");
    }
}

#[test]
fn a_destructors_call_sees_a_clone_that_data_made_as_it_died() {
    struct Clones(Option<Rc<RefCell<Vec<Handle>>>>);

    impl Drop for Clones {
        fn drop(&mut self) {
            if let Some(handles) = &self.0 {
                let clone = handles.borrow()[0].clone();
                handles.borrow_mut().push(clone);
            }
        }
    }

    let mut game = Runtime::default();
    let handle = game.own(Clones(None));
    let kept = handle.id();
    let handles = Rc::new(RefCell::new(vec![handle]));
    let cloner = game.alloc(Clones(Some(Rc::clone(&handles))));
    let owner = game.alloc(Clones(None));
    game.on_destroy(owner, move |_, context| {
        context.release(cloner);
        context.release(kept);
    })
    .unwrap();
    game.release(owner).unwrap();
    assert_eq!(game.count(kept), 1);
}
