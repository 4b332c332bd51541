//! The calls that change nothing, read from the model's ledger.

use super::{Oracle, Reply};
use crate::api::outcome::{Answer, Holding};
use crate::api::program::Step;
use crate::api::verb::{Verb, takes_from_back};
use poolproof_model::{Held, Holder, Id, Word};

impl Oracle {
    pub(super) fn view(&self, step: &Step) -> Reply {
        let id = self.id(step.operands[0]);
        Ok(match step.verb {
            Verb::Counts => Answer::Counts {
                is_alive: self.is_alive(id),
                count: self.model.count(id),
                holders: self.holders(id).count(),
            },
            Verb::Iter => {
                Answer::Data(self.alive().map(|id| (id, self.data[&id].number)).collect())
            }
            Verb::NestedPools => Answer::Number(self.model.current_pool() as usize),
            Verb::Census => Answer::Census(self.alive().map(|id| self.census_line(id)).collect()),
            Verb::LeakReport => self.leak_report(),
            _ => return self.view_of(id, step),
        })
    }

    fn view_of(&self, id: Id, step: &Step) -> Reply {
        self.require_alive(id)?;
        Ok(match step.verb {
            Verb::Get => Answer::Data(vec![(id, self.data[&id].number)]),
            Verb::Parent => Answer::Object(self.model.object(id).parent),
            Verb::Children => {
                let mut children = self.children(id);
                let take = |turn| match takes_from_back(step.operands[1], turn) {
                    true => children.next_back(),
                    false => children.next(),
                };
                Answer::Objects((0..).map_while(take).collect())
            }
            Verb::ChildCount => Answer::Number(self.children(id).count()),
            Verb::Walk => {
                Answer::Nodes(self.walk(id)?.iter().map(|it| (it.depth, it.id)).collect())
            }
            Verb::Items => {
                Answer::Objects(self.model.ledger().objects(Holder::Items(id)).collect())
            }
            Verb::Entries => Answer::Entries(self.entries(id)),
            Verb::Field | Verb::Value => self.member(id, step),
            verb => unreachable!("`{}` is no view", verb.word()),
        })
    }

    pub(in crate::api) fn alive(&self) -> impl DoubleEndedIterator<Item = Id> {
        self.objects().filter(|&id| self.is_alive(id))
    }

    pub(in crate::api) fn children(&self, parent: Id) -> impl DoubleEndedIterator<Item = Id> {
        self.model.ledger().objects(Holder::Children(parent))
    }

    pub(in crate::api) fn holders(&self, id: Id) -> impl Iterator<Item = Holder> {
        self.model.ledger().holders(Held::Object(id)).map(|(holder, _)| holder)
    }

    /// The answer of `field` or `value`.
    pub(super) fn member(&self, owner: Id, step: &Step) -> Answer {
        let holder = if step.verb == Verb::Field { Holder::Field } else { Holder::Key };
        Answer::Object(self.model.ledger().objects(holder(owner, step.word())).next())
    }

    /// In the order in which the keys took their values.
    pub(super) fn entries(&self, map: Id) -> Vec<(Word, Id)> {
        let ledger = self.model.ledger();
        let entries = ledger.members(map).filter_map(|(holder, value)| {
            let Holder::Key(_, key) = holder else { return None };
            let (_, time) = ledger.holders_from(Held::Object(value), holder).next()?;
            Some((time, key, value))
        });
        let mut entries: Vec<_> = entries.collect();
        entries.sort_unstable();
        entries.into_iter().map(|(_, key, value)| (key, value)).collect()
    }

    fn census_line(&self, id: Id) -> (Id, u32, Vec<Holding>) {
        let mut holders: Vec<_> = self.holders(id).map(|holder| self.holding(holder)).collect();
        holders.sort_unstable();
        (id, self.model.count(id), holders)
    }

    fn holding(&self, holder: Holder) -> Holding {
        match holder {
            Holder::Pool(depth) => Holding::Pool(depth as usize),
            Holder::Children(parent) if self.is_alive(parent) => Holding::Parent(parent),
            Holder::Children(dead) => {
                match self.model.ledger().holders(Held::ChildList(dead)).next() {
                    Some((Holder::Pool(depth), _)) => Holding::ChildList(depth as usize),
                    _ => unreachable!("only a pool keeps the list of a dead node"),
                }
            }
            Holder::Items(container) => Holding::Container(container),
            Holder::Field(owner, _) => Holding::Field(owner),
            Holder::Key(map, _) => Holding::Key(map),
            _ => unreachable!("no service is in use"),
        }
    }
}
