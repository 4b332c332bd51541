//! Holding a type of your own against the model: 3.17's pools and containers, built on `Rc`.
//!
//! `cargo test --example rc_subject`

use poolproof_harness::conform::assert_conforms;
use poolproof_harness::{
    Abilities, Failure, Id, Keyword, Observation, Op, RuleSet, Setup, Subject, Verb,
};
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::{Rc, Weak};

pub(crate) struct Object {
    id: Id,
    items: RefCell<Vec<Rc<Object>>>,
    log: Rc<RefCell<Vec<Id>>>,
}

impl Drop for Object {
    fn drop(&mut self) {
        self.log.borrow_mut().push(self.id);
    }
}

#[derive(Default)]
pub(crate) struct RcEngine {
    names: HashMap<Id, Weak<Object>>,
    /// The references that the program itself owns.
    owned: HashMap<Id, Vec<Rc<Object>>>,
    pub(crate) pools: Vec<Vec<Rc<Object>>>,
    log: Rc<RefCell<Vec<Id>>>,
}

impl RcEngine {
    fn make(&mut self, id: Id) -> Rc<Object> {
        let object = Rc::new(Object { id, items: RefCell::default(), log: self.log.clone() });
        self.names.insert(id, Rc::downgrade(&object));
        object
    }

    fn get(&self, id: Id) -> Rc<Object> {
        self.names[&id].upgrade().expect("the program has no fault")
    }

    fn keep(&mut self, object: Rc<Object>) {
        self.owned.entry(object.id).or_default().push(object);
    }

    fn give_up(&mut self, id: Id) -> Rc<Object> {
        self.owned.get_mut(&id).and_then(Vec::pop).expect("the program is disciplined")
    }

    pub(crate) fn pool(&mut self) -> &mut Vec<Rc<Object>> {
        self.pools.last_mut().expect("there is a base pool")
    }
}

impl Subject for RcEngine {
    /// `Rc` cannot release a reference that it does not have, nor delete, so it asks for neither.
    fn abilities(&self) -> Abilities {
        Abilities::disciplined()
            .without(Keyword::TREE)
            .without([Keyword::Delete, Keyword::OnDestroy])
    }

    fn start(&mut self, _: Setup) -> Result<(), Failure> {
        *self = RcEngine { pools: vec![Vec::new()], ..RcEngine::default() };
        Ok(())
    }

    fn apply(&mut self, op: Op, seen: &mut Observation) -> Result<(), Failure> {
        match op {
            Op::Call(verb, id) => {
                let reference = match verb {
                    Verb::New | Verb::Create => self.make(id),
                    Verb::Retain | Verb::Use => self.get(id),
                    Verb::Release | Verb::Autorelease => self.give_up(id),
                };
                match verb {
                    Verb::New | Verb::Retain => self.keep(reference),
                    Verb::Create | Verb::Autorelease => self.pool().push(reference),
                    Verb::Release | Verb::Use => drop(reference),
                }
            }
            Op::Insert(list, item) => self.get(list).items.borrow_mut().push(self.get(item)),
            Op::Erase(list, item) => {
                let at = self.get(list).items.borrow().iter().position(|listed| listed.id == item);
                drop(at.map(|at| self.get(list).items.borrow_mut().remove(at)));
            }
            Op::Push => self.pools.push(Vec::new()),
            Op::Pop => drop(self.pools.pop()),
            Op::Drain | Op::Frame => self.pool().clear(),
            Op::Shutdown => std::mem::replace(&mut self.pools, vec![Vec::new()])
                .into_iter()
                .rev()
                .for_each(drop),
            _ => return Err(Failure::new(format!("lacks {op:?}"))),
        }
        seen.destroyed = self.log.take();
        Ok(())
    }

    fn count(&self, id: Id) -> u32 {
        self.names.get(&id).map_or(0, |object| object.strong_count() as u32)
    }
}

fn main() {
    assert_conforms(RuleSet::V3_5, 2000, RcEngine::default);
    println!("it follows the rules of 3.17 on 2000 programs");
}

#[test]
fn it_follows_3_17() {
    assert_conforms(RuleSet::V3_5, 100, RcEngine::default);
}

#[test]
#[ignore = "slow; .ci/run runs it"]
fn it_follows_3_17_at_every_size() {
    assert_conforms(RuleSet::V3_5, 2000, RcEngine::default);
}

#[test]
#[should_panic(expected = "the subject diverges from the model")]
fn it_does_not_follow_2_2() {
    assert_conforms(RuleSet::V2_2, 2000, RcEngine::default);
}
