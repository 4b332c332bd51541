//! A steady frame allocates nothing.

use poolproof_runtime::{Id, RuleSet, Runtime, Walker};

fn frame(game: &mut Runtime<[u64; 4]>, registry: Id, walker: &mut Walker) {
    let (root, handle) = (game.alloc([0; 4]), game.own([0; 4]));
    for _ in 0..20 {
        let mut game = game.scope();
        let [group, leaf, _spark] = [(); 3].map(|()| game.create([1; 4]));
        game.add_child(root, group).unwrap();
        game.add_child(group, leaf).unwrap();
        game.insert(group, handle.id()).unwrap();
        game.set(leaf, "texture", handle.clone().id()).unwrap();
        game.put(leaf, 7, handle.id()).unwrap();
        game.on_destroy(leaf, |_, context| _ = context.create([2; 4])).unwrap();
        game.insert(registry, registry).unwrap();
        game.erase(registry, registry).unwrap();
    }
    walker.restart(game, root).unwrap();
    while let Some(node) = walker.next(game) {
        game[node][0] += 1;
    }
    game.walk_mut(root, |_, _, data| data[0] += 1).unwrap();
    drop(handle);
    game.frame().unwrap();
    game.release(root).unwrap();
}

#[test]
fn a_steady_frame_allocates_nothing() {
    for rules in [RuleSet::V2_2, RuleSet::V3_0, RuleSet::V3_5] {
        let mut game = Runtime::new(rules);
        let registry = game.alloc([0; 4]);
        (0..100).for_each(|_| game.insert(registry, registry).unwrap());
        let mut walker = Walker::default();
        let mut hundred_frames = || {
            allocation_counter::measure(|| {
                (0..100).for_each(|_| frame(&mut game, registry, &mut walker))
            })
            .count_total
        };
        assert!(hundred_frames() > 0);
        assert_eq!(hundred_frames(), 0, "{rules:?}");
    }
}
