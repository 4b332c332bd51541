//! The `Rc` peer. It has no parent links and no checks, which is in its favour.

use crate::rc_game::Shooter;
use crate::workloads::{self, Payload, Side};
use std::cell::RefCell;
use std::rc::Rc;

pub fn measure(workload: &str) -> (f64, u64) {
    match workload {
        "game" => crate::game::measure::<Shooter>(),
        _ => workloads::measure(Pool::default(), workload),
    }
}

struct Node {
    payload: Payload,
    children: RefCell<Vec<Rc<Node>>>,
}

#[inline]
fn node(payload: Payload) -> Rc<Node> {
    Rc::new(Node { payload, children: RefCell::default() })
}

fn walk(node: &Node, visit: &mut impl FnMut(&Payload)) {
    visit(&node.payload);
    for child in node.children.borrow().iter() {
        walk(child, visit);
    }
}

#[derive(Default)]
struct Pool(Vec<Rc<Node>>);

impl Pool {
    #[inline(always)]
    fn autoreleased(&mut self, payload: Payload) -> Rc<Node> {
        let node = node(payload);
        self.0.push(Rc::clone(&node));
        node
    }
}

impl Side for Pool {
    type Root = Rc<Node>;
    /// An address to compare with, so that remembering a child costs no count.
    type Child = *const Node;

    #[inline]
    fn create(&mut self, payload: Payload) {
        self.0.push(node(payload));
    }

    fn new_root(&mut self, payload: Payload) -> Rc<Node> {
        node(payload)
    }

    #[inline]
    fn add_group(
        &mut self,
        root: &Rc<Node>,
        group: Payload,
        leaves: impl Iterator<Item = Payload>,
    ) {
        let group = self.autoreleased(group);
        for leaf in leaves {
            self.add(&group, leaf);
        }
        root.children.borrow_mut().push(group);
    }

    #[inline]
    fn add_tree(&mut self, root: &Rc<Node>, nodes: impl Iterator<Item = (Option<usize>, Payload)>) {
        for (parent, payload) in nodes {
            let child = self.autoreleased(payload);
            parent.map_or(root, |parent| &self.0[parent]).children.borrow_mut().push(child);
        }
    }

    #[inline(always)]
    fn add(&mut self, root: &Rc<Node>, payload: Payload) -> *const Node {
        let child = self.autoreleased(payload);
        let address = Rc::as_ptr(&child);
        root.children.borrow_mut().push(child);
        address
    }

    #[inline]
    fn remove(&mut self, root: &Rc<Node>, child: *const Node) {
        let mut children = root.children.borrow_mut();
        if let Some(at) = children.iter().position(|listed| Rc::as_ptr(listed) == child) {
            children.remove(at);
        }
    }

    #[inline]
    fn visit(&mut self, root: &Rc<Node>, mut visit: impl FnMut(&Payload)) {
        walk(root, &mut visit);
    }

    fn release(&mut self, root: Rc<Node>) {
        drop(root);
    }

    fn frame(&mut self) {
        self.0.clear();
    }
}
