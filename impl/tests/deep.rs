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
