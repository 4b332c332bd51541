//! Many sorted maps in one vector, which is quick to copy. No rule is here.
//!
//! Each map is a treap: a search tree by key, and a heap by a hash of where its nodes are stored,
//! which keeps it shallow. Its nodes are also linked in the order of their keys.

use super::copy::clone_by_field;
use crate::Order;
use std::ops::{Index, IndexMut, RangeInclusive};

/// Which map: one of the forest's `KINDS`, and a number that is dense among those of its kind.
pub(crate) type Tree = (usize, u32);

#[derive(Debug)]
pub(crate) struct Forest<K, V, const KINDS: usize> {
    roots: Vec<[Link; KINDS]>,
    nodes: Vec<Node<K, V>>,
    /// The first unused node. Each has the next one beside it.
    free: Link,
    len: usize,
}

clone_by_field! {
    [K: Clone, V: Clone, const KINDS: usize] Forest<K, V, KINDS> { roots, nodes, free, len }
}

/// A place in `nodes`.
type Link = u32;
const NONE: Link = Link::MAX;

/// The two sides of a node.
const LESS: usize = 0;
const MORE: usize = 1;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Node<K, V> {
    key: K,
    value: V,
    below: [Link; 2],
    beside: [Link; 2],
}

impl<K: Copy + Ord, V: Copy, const KINDS: usize> Forest<K, V, KINDS> {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// Every value, by kind, number and key.
    pub(crate) fn values(&self) -> impl Iterator<Item = V> {
        let roots = (0..KINDS).flat_map(|kind| self.roots.iter().map(move |roots| roots[kind]));
        roots.filter(|&root| root != NONE).flat_map(|root| {
            let ends = [LESS, MORE].map(|side| self.nearest(root, side, |_| true));
            Run { nodes: &self.nodes, ends }
        })
    }

    #[inline]
    pub(crate) fn value(&self, tree: Tree, key: K) -> Option<V> {
        self.find(tree, key).map(|(link, _)| self[link].value)
    }

    /// The value of the least of these keys, or of the greatest, and whether there are others.
    #[inline]
    pub(crate) fn end(
        &self,
        tree: Tree,
        keys: RangeInclusive<K>,
        order: Order,
    ) -> Option<(V, bool)> {
        let root = self.root(tree);
        let (end, inward) = match order {
            Order::OldestFirst => (self.nearest(root, LESS, |key| key >= keys.start()), MORE),
            Order::NewestFirst => (self.nearest(root, MORE, |key| key <= keys.end()), LESS),
        };
        let in_range = |link| self.get(link).filter(|node| keys.contains(&node.key));
        in_range(end).map(|node| (node.value, in_range(node.beside[inward]).is_some()))
    }

    /// The values of these keys, in order.
    #[inline]
    pub(crate) fn range(&self, tree: Tree, keys: RangeInclusive<K>) -> Run<'_, K, V> {
        let root = self.root(tree);
        let first = self.nearest(root, LESS, |key| key >= keys.start());
        let ends = match self.get(first) {
            Some(node) if node.key <= *keys.end() => {
                [first, self.nearest(root, MORE, |key| key <= keys.end())]
            }
            _ => [NONE; 2],
        };
        Run { nodes: &self.nodes, ends }
    }

    /// The key must be new.
    pub(crate) fn insert(&mut self, tree: Tree, key: K, value: V) {
        let new = self.store(Node { key, value, below: [NONE; 2], beside: [NONE; 2] });
        *self.root_mut(tree) = self.insert_below(self.root(tree), new);
        let [before, after] = self[new].beside;
        self.set_beside(before, new);
        self.set_beside(new, after);
        self.len += 1;
    }

    pub(crate) fn remove(&mut self, tree: Tree, key: K) -> Option<V> {
        let (old, above) = self.find(tree, key)?;
        let Node { value, below: [less, more], beside: [before, after], .. } = self[old];
        let rest = self.join(less, more);
        match above {
            Some((parent, side)) => self[parent].below[side] = rest,
            None => *self.root_mut(tree) = rest,
        }
        self.set_beside(before, after);
        self[old].beside[MORE] = std::mem::replace(&mut self.free, old);
        self.len -= 1;
        Some(value)
    }

    /// The node with this key, and the node and the side that it hangs from.
    #[inline]
    fn find(&self, tree: Tree, key: K) -> Option<(Link, Option<(Link, usize)>)> {
        let (mut link, mut above) = (self.root(tree), None);
        while self.get(link)?.key != key {
            let side = usize::from(self[link].key < key);
            (link, above) = (self[link].below[side], Some((link, side)));
        }
        Some((link, above))
    }

    /// The node furthest to `side` whose key fits. All keys to the other side of it must fit too.
    #[inline]
    fn nearest(&self, mut top: Link, side: usize, fits: impl Fn(&K) -> bool) -> Link {
        let mut nearest = NONE;
        while let Some(node) = self.get(top) {
            if fits(&node.key) {
                (nearest, top) = (top, node.below[side]);
            } else {
                top = node.below[1 - side];
            }
        }
        nearest
    }

    /// Notes the neighbours of `new` on the way down, and returns the new top.
    fn insert_below(&mut self, top: Link, new: Link) -> Link {
        let Some(node) = self.get(top) else { return new };
        let side = usize::from(node.key < self[new].key);
        let subtree = node.below[side];
        self[new].beside[1 - side] = top;
        let child = self.insert_below(subtree, new);
        if child == new && height(new) > height(top) {
            self[top].below[side] = std::mem::replace(&mut self[new].below[1 - side], top);
            return new;
        }
        self[top].below[side] = child;
        top
    }

    /// One tree from two, whose keys do not interleave.
    fn join(&mut self, less: Link, more: Link) -> Link {
        if less == NONE || more == NONE {
            less.min(more)
        } else if height(less) > height(more) {
            self[less].below[MORE] = self.join(self[less].below[MORE], more);
            less
        } else {
            self[more].below[LESS] = self.join(less, self[more].below[LESS]);
            more
        }
    }

    fn set_beside(&mut self, before: Link, after: Link) {
        if before != NONE {
            self[before].beside[MORE] = after;
        }
        if after != NONE {
            self[after].beside[LESS] = before;
        }
    }

    fn store(&mut self, node: Node<K, V>) -> Link {
        let link = self.free;
        if link == NONE {
            self.nodes.push(node);
            return self.nodes.len() as Link - 1;
        }
        self.free = std::mem::replace(&mut self[link], node).beside[MORE];
        link
    }

    fn get(&self, link: Link) -> Option<&Node<K, V>> {
        self.nodes.get(link as usize)
    }

    fn root(&self, (kind, number): Tree) -> Link {
        self.roots.get(number as usize).map_or(NONE, |roots| roots[kind])
    }

    fn root_mut(&mut self, (kind, number): Tree) -> &mut Link {
        if self.roots.len() <= number as usize {
            self.roots.resize(number as usize + 1, [NONE; KINDS]);
        }
        &mut self.roots[number as usize][kind]
    }
}

/// A node lies above all that are lower. This only has to look random.
fn height(link: Link) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let spread = u64::from(link).wrapping_mul(ODD);
    (spread ^ spread >> 32).wrapping_mul(ODD)
}

/// The values of neighbouring nodes.
pub(crate) struct Run<'a, K, V> {
    nodes: &'a [Node<K, V>],
    ends: [Link; 2],
}

impl<K, V: Copy> Run<'_, K, V> {
    fn take_from(&mut self, side: usize) -> Option<V> {
        let node = self.nodes.get(self.ends[side] as usize)?;
        if self.ends[LESS] == self.ends[MORE] {
            self.ends = [NONE; 2];
        } else {
            self.ends[side] = node.beside[1 - side];
        }
        Some(node.value)
    }
}

impl<K, V: Copy> Iterator for Run<'_, K, V> {
    type Item = V;

    fn next(&mut self) -> Option<V> {
        self.take_from(LESS)
    }
}

impl<K, V: Copy> DoubleEndedIterator for Run<'_, K, V> {
    fn next_back(&mut self) -> Option<V> {
        self.take_from(MORE)
    }
}

impl<K, V, const KINDS: usize> Index<Link> for Forest<K, V, KINDS> {
    type Output = Node<K, V>;

    fn index(&self, link: Link) -> &Node<K, V> {
        &self.nodes[link as usize]
    }
}

impl<K, V, const KINDS: usize> IndexMut<Link> for Forest<K, V, KINDS> {
    fn index_mut(&mut self, link: Link) -> &mut Node<K, V> {
        &mut self.nodes[link as usize]
    }
}

impl<K, V, const KINDS: usize> Default for Forest<K, V, KINDS> {
    fn default() -> Self {
        Forest { roots: Vec::new(), nodes: Vec::new(), free: NONE, len: 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeMap;

    #[test]
    fn it_answers_as_one_sorted_map_does() {
        let (mut forest, mut map) = (Forest::<u64, u32, 2>::default(), BTreeMap::new());
        for step in 0..20_000 {
            let draw = |which: u32, bound: u64| (height(step * 4 + which) >> 32) % bound;
            let (tree, key) = ((draw(0, 2) as usize, draw(1, 3) as u32), draw(2, 200));
            let removed = map.remove(&(tree, key));
            assert_eq!(forest.remove(tree, key), removed);
            if removed.is_none() {
                map.insert((tree, key), step);
                forest.insert(tree, key, step);
            }
            let keys = key / 2..=key / 2 + draw(3, 20);
            let wanted = map.range((tree, *keys.start())..=(tree, *keys.end())).map(|(_, &it)| it);
            let end = |order| forest.end(tree, keys.clone(), order);
            let with_others = |value| (value, wanted.clone().count() > 1);
            assert_eq!(end(Order::OldestFirst), wanted.clone().next().map(with_others));
            assert_eq!(end(Order::NewestFirst), wanted.clone().next_back().map(with_others));
            assert_eq!(forest.value(tree, key), map.get(&(tree, key)).copied());
            assert!(forest.range(tree, keys.clone()).eq(wanted.clone()));
            assert!(forest.range(tree, keys).rev().eq(wanted.rev()));
        }
        assert!(forest.values().eq(map.values().copied()));
        assert_eq!(forest.len(), map.len());
        assert!(forest.nodes.len() <= 2 * 3 * 200, "nodes are used again");
    }

    #[test]
    fn keys_that_come_in_order_make_a_shallow_tree() {
        fn depth(forest: &Forest<u32, (), 1>, top: Link) -> u32 {
            let deepest = |[less, more]: [Link; 2]| depth(forest, less).max(depth(forest, more));
            forest.get(top).map_or(0, |node| 1 + deepest(node.below))
        }
        let mut forest = Forest::default();
        (0..100_000).for_each(|key| forest.insert((0, 0), key, ()));
        assert!(depth(&forest, forest.root((0, 0))) < 60);
    }
}
