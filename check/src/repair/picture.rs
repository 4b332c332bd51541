//! What a player could notice of a game at one moment.

use poolproof_harness::program::{Held, Holder, Id, Model, Word};
use std::collections::BTreeSet;

/// An object, in terms that an edit leaves alone: where it comes from, and which of those it is.
pub(super) type Key = (u32, u32, u32);

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Node {
    key: Key,
    parent: Option<Key>,
    is_scheduled: bool,
    hears_touches: bool,
    /// Where its actions come from.
    actions: BTreeSet<u32>,
}

#[derive(Debug, Default)]
pub(super) struct Picture {
    /// The running scene and all below it.
    tree: BTreeSet<Node>,
    /// The object, its field or key unless it is a container, and the node of the tree in there.
    links: BTreeSet<(Key, Option<Word>, Key)>,
    /// The objects of the `use` lines that have run since the last picture.
    uses: Vec<Key>,
}

impl Picture {
    pub(super) fn of(model: &Model, keys: &[Key], used: impl IntoIterator<Item = Id>) -> Picture {
        let key = |Id(id): Id| keys[id as usize];
        let (ledger, services) = (model.ledger(), model.services());
        let mut picture =
            Picture { uses: used.into_iter().map(key).collect(), ..Picture::default() };
        picture.uses.sort_unstable();
        let mut waiting = Vec::from_iter(services.running_scene());
        while let Some(node) = waiting.pop() {
            let is_new = picture.tree.insert(Node {
                key: key(node),
                parent: model.object(node).parent.map(key),
                is_scheduled: services.is_scheduled(node),
                hears_touches: model.hears_touches(node),
                actions: ledger.objects(Holder::Actions(node)).map(|it| key(it).0).collect(),
            });
            waiting.extend(ledger.objects(Holder::Children(node)).filter(|_| is_new));
            picture.links.extend(ledger.holders(Held::Object(node)).filter_map(|(holder, _)| {
                let (owner, word) = match holder {
                    Holder::Items(owner) => (owner, None),
                    Holder::Field(owner, word) | Holder::Key(owner, word) => (owner, Some(word)),
                    _ => return None,
                };
                Some((key(owner), word, key(node)))
            }));
        }
        picture
    }

    pub(super) fn size(&self) -> u64 {
        (self.tree.len() + self.links.len() + self.uses.len()) as u64
    }

    /// Whether `edited` shows all that this does. It has made the `raw` fields plain pointers, which
    /// point where they did but are not in the model.
    pub(super) fn is_kept_in(&self, edited: &Picture, raw: &[Word]) -> bool {
        let mut lost = self.links.difference(&edited.links);
        (&self.tree, &self.uses) == (&edited.tree, &edited.uses)
            && lost.all(|(_, word, _)| word.is_some_and(|word| raw.contains(&word)))
    }
}
