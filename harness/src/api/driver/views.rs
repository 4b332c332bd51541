//! The runtime's calls that change nothing.

use super::keys::{lent_key, word};
use super::variables::{Data, Error, Variables};
use crate::api::outcome::{Answer, Holding, Leak};
use crate::api::program::Step;
use crate::api::verb::{Verb, takes_from_back};
use poolproof_model::Id;
use poolproof_runtime::{self as runtime, Holder, LeakKind, Runtime};

/// No program makes a list so long. Without a bound, a broken ring would fill the memory.
const ENDLESS: usize = 1 << 22;

impl Variables {
    pub(super) fn view(&self, runtime: &Runtime<Data>, step: &Step) -> Result<Answer, Error> {
        let (id, number) = (self.id(step.operands[0]), step.operands[1]);
        let buffer = &mut String::new();
        let object = |id: Option<_>| Answer::Object(id.map(|id| self.object(id)));
        Ok(match step.verb {
            Verb::Get => {
                let data = runtime.get(id)?;
                assert!(std::ptr::eq(data, &runtime[id]), "indexing is `get`");
                Answer::Data(vec![(data.object, data.number)])
            }
            Verb::Iter => {
                Answer::Data(sorted(runtime.iter().map(|(id, data)| self.entry(id, data))))
            }
            Verb::Counts => Answer::Counts {
                is_alive: runtime.is_alive(id),
                count: runtime.count(id),
                holders: runtime.holder_count(id) as usize,
            },
            Verb::Parent => object(runtime.parent(id)?),
            Verb::Children => {
                let mut children = runtime.children(id)?;
                let take = |turn| match takes_from_back(number, turn) {
                    true => children.next_back(),
                    false => children.next(),
                };
                let taken = self.objects((0..ENDLESS).map_while(take));
                assert_eq!((children.next(), children.next_back()), (None, None));
                Answer::Objects(taken)
            }
            Verb::ChildCount => Answer::Number(runtime.child_count(id)?),
            Verb::Walk => {
                let nodes = listed(runtime.walk(id)?, number).into_iter();
                Answer::Nodes(nodes.map(|(depth, id)| (depth, self.object(id))).collect())
            }
            Verb::Items => Answer::Objects(self.objects(listed(runtime.items(id)?, number))),
            Verb::Entries => {
                let entries = runtime.entries(id)?;
                Answer::Entries(entries.map(|(key, id)| (word(key), self.object(id))).collect())
            }
            Verb::Field => object(runtime.field(id, lent_key(step, buffer))?),
            Verb::Value => object(runtime.value(id, lent_key(step, buffer))?),
            Verb::NestedPools => Answer::Number(runtime.nested_pools()),
            Verb::Census => Answer::Census(sorted(runtime.census().iter().map(|alive| {
                let holders = alive.holders.iter().map(|&holder| self.holding(holder));
                (self.object(alive.id), alive.count, sorted(holders))
            }))),
            Verb::LeakReport => self.leak_report(runtime),
            verb => unreachable!("`{}` is no view", verb.word()),
        })
    }

    /// One item of `iter` or `iter_mut`.
    pub(super) fn entry(&self, id: runtime::Id, data: &Data) -> (Id, u32) {
        assert_eq!(self.object(id), data.object, "an id comes with its own data");
        (data.object, data.number)
    }

    fn objects(&self, ids: impl IntoIterator<Item = runtime::Id>) -> Vec<Id> {
        ids.into_iter().map(|id| self.object(id)).collect()
    }

    fn holding(&self, holder: Holder) -> Holding {
        match holder {
            Holder::Pool(depth) => Holding::Pool(depth),
            Holder::Parent(id) => Holding::Parent(self.object(id)),
            Holder::Container(id) => Holding::Container(self.object(id)),
            Holder::ChildList(depth) => Holding::ChildList(depth),
            Holder::Field(id) => Holding::Field(self.object(id)),
            Holder::Key(id) => Holding::Key(self.object(id)),
            _ => unreachable!("the runtime has a holder that the model lacks: {holder:?}"),
        }
    }

    fn leak_report(&self, runtime: &Runtime<Data>) -> Answer {
        let report = runtime.leak_report(|data| data.number);
        assert_eq!(report.to_string() == "nothing is alive", report.is_empty());
        let leaks = report.leaks().iter().map(|leak| {
            let kind = match leak.kind {
                LeakKind::Root(references) => Leak::Root(references),
                LeakKind::Cycle => Leak::Cycle,
                LeakKind::Handle => Leak::Handle,
                kind => unreachable!("the runtime has a leak that the model lacks: {kind:?}"),
            };
            (kind, sorted(leak.objects.iter().map(|&id| self.object(id))))
        });
        let hanging = report.leaks().iter().flat_map(|leak| &leak.hanging);
        let hanging = sorted(hanging.map(|&id| self.object(id)));
        Answer::Leaks { leaks: sorted(leaks), hanging, is_empty: report.is_empty() }
    }
}

pub(super) fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items
}

/// Takes `singly` items by `next` and the rest by `fold`, which an iterator may do its own way.
fn listed<T>(mut items: impl Iterator<Item = T>, singly: u32) -> Vec<T> {
    let (least, most) = items.size_hint();
    let mut list: Vec<T> = (0..singly).map_while(|_| items.next()).collect();
    items.for_each(|item| {
        assert!(list.len() < ENDLESS, "the iterator does not end");
        list.push(item);
    });
    assert!((least..=most.unwrap_or(ENDLESS)).contains(&list.len()), "the size hint is wrong");
    list
}
