//! Chains of a million links are destroyed on a 256 KB stack.

use poolproof_runtime::{Handle, Id, RuleSet, Runtime};

const LINKS: usize = 1_000_000;

type Game = Runtime<Option<Handle>>;

fn destroy_chain(link: fn(&mut Game, Id, Id)) {
    let run = move || {
        for rules in [RuleSet::V2_2, RuleSet::V3_5] {
            let mut game = Runtime::new(rules);
            let head = game.alloc(None);
            (0..LINKS).fold(head, |holder, _| {
                let next = game.create(None);
                link(&mut game, holder, next);
                next
            });
            game.frame().unwrap();
            assert_eq!(game.iter().count(), LINKS + 1);
            game.release(head).unwrap();
            game.frame().unwrap();
            assert_eq!(game.iter().count(), 0);
        }
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(run).unwrap().join().unwrap();
}

#[test]
fn through_children() {
    destroy_chain(|game, parent, child| game.add_child(parent, child).unwrap());
}

#[test]
fn through_items() {
    destroy_chain(|game, container, item| game.insert(container, item).unwrap());
}

#[test]
fn through_destructors() {
    destroy_chain(|game, owner, member| {
        game.retain(member).unwrap();
        game.on_destroy(owner, move |_, context| context.release(member)).unwrap();
    });
}

#[test]
fn through_handles() {
    destroy_chain(|game, owner, member| *game.get_mut(owner).unwrap() = game.hold(member).ok());
}

/// Quadratic time would take minutes at this length.
const REMOVALS: usize = 100_000;

/// Runs `test` on two spines, each a chain of children that the frame has left to their parents.
fn with_spines(test: fn(&mut Game, &[Id], &[Id])) {
    let run = move || {
        for rules in [RuleSet::V2_2, RuleSet::V3_5] {
            let mut game = Runtime::new(rules);
            let [one, other] = [(); 2].map(|()| {
                let mut spine = vec![game.alloc(None)];
                for depth in 0..REMOVALS {
                    spine.push(grow(&mut game, spine[depth]));
                }
                spine
            });
            game.frame().unwrap();
            test(&mut game, &one, &other);
        }
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(run).unwrap().join().unwrap();
}

fn grow(game: &mut Game, parent: Id) -> Id {
    let child = game.create(None);
    game.add_child(parent, child).unwrap();
    child
}

#[test]
fn through_nested_removals_from_a_deep_tree() {
    with_spines(|game, spine, _| {
        let twigs: Vec<Id> = spine.iter().map(|&node| grow(game, node)).collect();
        for pair in twigs.windows(2) {
            let next = pair[1];
            grow(game, next);
            game.on_destroy(pair[0], move |_, context| context.remove_from_parent(next)).unwrap();
        }
        game.frame().unwrap();
        game.remove_from_parent(twigs[0]).unwrap();
        assert_eq!(game.iter().count(), 2 * spine.len());
    });
}

#[test]
fn through_nodes_that_remove_their_own_children() {
    with_spines(|game, above, below| {
        for &node in below {
            grow(game, node);
            game.on_destroy(node, |_, context| context.remove_children(context.id())).unwrap();
        }
        game.add_child(above[REMOVALS], below[0]).unwrap();
        game.release(below[0]).unwrap();
        game.frame().unwrap();
        game.remove_from_parent(below[0]).unwrap();
        assert_eq!(game.iter().count(), above.len());
    });
}

/// Copying the earlier faults at each drop would take 10¹¹ steps.
#[test]
fn many_dropped_scopes_may_each_fault() {
    let mut game = Runtime::default();
    let mut spared = Vec::new();
    for _ in 0..300_000 {
        let mut scope = game.scope();
        let twice = scope.create(());
        scope.autorelease(twice).unwrap();
        spared.push(Some(twice));
    }
    assert!(game.frame().unwrap_err().faults().iter().map(|fault| fault.object).eq(spared));
}
