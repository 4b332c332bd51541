//! The search of a design merges states that have the same facts, so a missing fact would hide a bug.

use crate::support::program;
use poolproof_model::{Facts, Id, Model, RuleSet};
use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

#[derive(Default, PartialEq)]
struct Hashes(BTreeSet<u64>);

impl Facts for Hashes {
    fn number(&self, id: Id) -> Id {
        id
    }

    fn add(&mut self, fact: impl Hash) {
        let mut hasher = DefaultHasher::new();
        fact.hash(&mut hasher);
        self.0.insert(hasher.finish());
    }
}

fn facts(lines: &str) -> Hashes {
    let (mut model, mut hashes) = (Model::new(RuleSet::V3_5.rules()), Hashes::default());
    for op in program(RuleSet::V3_5, &format!("new p; new q; new a; new b; {lines}")).ops {
        model.apply(op);
    }
    model.state_facts(&mut hashes);
    hashes
}

#[test]
fn states_with_the_same_counts_and_different_futures_have_different_facts() {
    for (one, other) in [
        ("insert p a", "insert q a"),
        ("insert p a; insert p b", "insert p b; insert p a"),
        ("add-child p a; add-child p b", "add-child p b; add-child p a"),
        ("autorelease a; autorelease b", "autorelease b; autorelease a"),
        ("set p f a; set p g b", "set p f b; set p g a"),
        ("on-destroy p release a", "on-destroy p release b"),
        ("schedule p; on-update p release a", "schedule p; on-update p release b"),
    ] {
        assert!(facts(one) != facts(other), "`{one}` and `{other}`");
    }
    assert!(facts("insert p a; insert q b") == facts("insert q b; insert p a"));
}
