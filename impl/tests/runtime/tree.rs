//! Walking and ordering the tree, against plain lists that do the same.

use poolproof_runtime::{Id, RuleSet, Runtime};
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

const RULE_SETS: [RuleSet; 3] = [RuleSet::V2_2, RuleSet::V3_0, RuleSet::V3_5];

#[test]
fn a_walker_gives_exactly_the_nodes_that_are_still_in_place() {
    let (mut given, mut left_out) = (0, 0);
    for seed in 0..3000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut game = Runtime::new(RULE_SETS[random.usize(..3)]);
        let mut nodes = vec![game.alloc(())];
        for _ in 0..random.usize(..14) {
            let node = if random.bool() { game.create(()) } else { game.alloc(()) };
            game.add_child(nodes[random.usize(..nodes.len())], node).unwrap();
            nodes.push(node);
        }
        let plan: Vec<_> = game.walk(nodes[0]).unwrap().collect();
        let parents: HashMap<_, _> = nodes.iter().map(|&id| (id, game.parent(id))).collect();
        let mut walker = game.walker(nodes[0]).unwrap();
        // The nodes at which the walk has found the tree broken, or was told to skip.
        let mut closed = Vec::new();
        let mut latest = None;
        let mut turns = plan.iter();
        loop {
            let path = |node| std::iter::successors(node, |id| parents[id].clone().unwrap());
            let is_in_place = |id: &Id| {
                game.is_alive(*id) && (*id == nodes[0] || game.parent(*id) == parents[id])
            };
            closed.extend(path(latest).filter(|id| !is_in_place(id)));
            let expected = turns.find(|&&(_, node)| {
                let is_open = path(Some(node)).all(|id| is_in_place(&id) && !closed.contains(&id));
                if !is_open {
                    closed.push(node);
                    left_out += 1;
                }
                is_open
            });
            latest = walker.next(&game);
            assert_eq!(latest.map(|node| (walker.depth(), node)), expected.copied(), "seed {seed}");
            let Some(node) = latest else { break };
            given += 1;
            if random.u8(..10) == 0 {
                walker.skip_children();
                closed.push(node);
            }
            disturb(&mut game, &nodes, &mut random);
        }
    }
    assert!(given > 5000 && left_out > 5000, "{given} given, {left_out} left out");
}

/// Many of these calls are refused, which is as good a test.
fn disturb(game: &mut Runtime<()>, nodes: &[Id], random: &mut fastrand::Rng) {
    for _ in 0..random.u8(..4) {
        let [a, b] = [(); 2].map(|()| nodes[random.usize(..nodes.len())]);
        _ = match random.u8(..9) {
            0 | 1 => game.remove_from_parent(a),
            2 => game.remove_children(a),
            3 | 4 => game.add_child(a, b),
            5 => game.release(a),
            6 => game.frame(),
            7 => game.place_before(a, b).map(drop),
            _ => {
                let newcomer = game.create(());
                game.add_child(a, newcomer)
            }
        };
    }
}

#[test]
fn a_walker_ends_in_another_runtime_and_after_a_refused_restart() {
    let (mut game, mut other) = (Runtime::default(), Runtime::default());
    let (root, foreign) = (game.alloc(()), other.alloc(()));
    assert_eq!(game.walker(root).unwrap().next(&other), None);
    let mut walker = game.walker(root).unwrap();
    assert_eq!(walker.restart(&game, foreign).unwrap_err().rule(), "object.dead");
    assert_eq!(walker.next(&game), None);
}

#[test]
fn placed_and_sorted_children_are_where_a_list_has_them() {
    for seed in 0..500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut game = Runtime::default();
        let (parent, stranger) = (game.alloc(0), game.alloc(0));
        let mut list: Vec<Id> = (0..random.u8(1..7)).map(|_| game.create(random.u8(..3))).collect();
        list.iter().for_each(|&child| game.add_child(parent, child).unwrap());
        for _ in 0..10 {
            let [node, sibling] = [(); 2].map(|()| list[random.usize(..list.len())]);
            assert!(!game.place_before(node, stranger).unwrap());
            assert!(!game.place_after(parent, stranger).unwrap());
            let is_after = random.bool();
            let place = if is_after { Runtime::place_after } else { Runtime::place_before };
            assert!(place(&mut game, node, sibling).unwrap());
            if node != sibling {
                list.retain(|&listed| listed != node);
                let at = list.iter().position(|&listed| listed == sibling).unwrap();
                list.insert(at + usize::from(is_after), node);
            }
            if random.u8(..4) == 0 {
                game.sort_children_by_key(parent, |&z| z).unwrap();
                list.sort_by_key(|&child| game[child]);
            }
            assert_eq!(game.child_count(parent), Ok(list.len()));
            let (mut ours, mut theirs) = (game.children(parent).unwrap(), list.iter().copied());
            for _ in 0..=list.len() {
                if random.bool() {
                    assert_eq!(ours.next(), theirs.next(), "seed {seed}");
                } else {
                    assert_eq!(ours.next_back(), theirs.next_back(), "seed {seed}");
                }
            }
        }
    }
}

#[test]
fn data_is_reached_only_while_its_object_lives() {
    let mut game = Runtime::default();
    let [kept, gone] = [1, 2].map(|data| game.alloc(data));
    game.release(gone).unwrap();
    let heir = game.alloc(3);
    game.iter_mut().for_each(|(id, data)| *data += if id == heir { 10 } else { 20 });

    assert_eq!((game[kept], game[heir]), (21, 13));
    assert_eq!([kept, gone, heir].map(|id| game.is_alive(id)), [true, false, true]);
    assert_eq!(game.get_disjoint_mut([kept, gone]), None);
    let panic = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| game[gone])).unwrap_err();
    assert!(panic.downcast::<String>().unwrap().starts_with("object.dead"));
}

#[test]
fn walk_mut_visits_what_walk_gives_from_any_node() {
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut game = Runtime::default();
        let mut nodes = vec![game.alloc(0)];
        for _ in 0..random.usize(..30) {
            let node = game.alloc(0);
            game.add_child(nodes[random.usize(..nodes.len())], node).unwrap();
            nodes.push(node);
        }
        game.remove_from_parent(nodes[random.usize(..nodes.len())]).unwrap();
        for (turn, &root) in (1..).zip(&nodes) {
            let mut visited = Vec::new();
            game.walk_mut(root, |depth, node, data| {
                visited.push((depth, node));
                *data = turn;
            })
            .unwrap();
            assert_eq!(visited, Vec::from_iter(game.walk(root).unwrap()), "seed {seed}");
            assert!(visited.iter().all(|&(_, node)| game[node] == turn), "seed {seed}");
        }
    }
}

#[test]
fn hundreds_of_children_die_in_order_and_free_their_slots() {
    struct Logged(usize, Rc<RefCell<Vec<usize>>>);
    impl Drop for Logged {
        fn drop(&mut self) {
            self.1.borrow_mut().push(self.0);
        }
    }
    for (rules, children) in
        RULE_SETS.into_iter().flat_map(|r| [128, 129, 130, 700].map(|n| (r, n)))
    {
        let (mut game, log) = (Runtime::new(rules), Rc::default());
        let logged = |serial| Logged(serial, Rc::clone(&log));
        let root = game.alloc(logged(0));
        for serial in 1..=children {
            let child = game.create(logged(serial));
            game.add_child(root, child).unwrap();
        }
        game.frame().unwrap();
        game.release(root).unwrap();

        let mut expected = Vec::from_iter(0..=children);
        if rules == RuleSet::V2_2 {
            expected[1..].reverse();
        }
        assert_eq!(*log.borrow(), expected, "{rules:?}");
        let is_second_in_its_slot = |id: Id| id.to_string().ends_with("v1");
        assert!((0..=children).map(|serial| game.alloc(logged(serial))).all(is_second_in_its_slot));
    }
}
