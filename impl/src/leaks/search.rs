//! Gives each live object to the root, cycle or handle that keeps it.

use super::graph::Graph;
use super::report::{Leak, LeakKind, LeakReport};
use crate::census::{Alive, Holder};
use crate::runtime::Runtime;
use crate::store::Id;
use std::fmt::Display;

impl<T> Runtime<T> {
    /// Why objects are still alive, for after [`shutdown`](Self::shutdown). `label` gives an object's
    /// type or name; objects with the same label are counted together.
    ///
    /// ```
    /// # let mut game = poolproof_runtime::Runtime::default();
    /// let level = game.create("Level");
    /// for _ in 0..3 {
    ///     let coin = game.create("Coin");
    ///     game.add_child(level, coin)?;
    /// }
    /// game.retain(level)?;
    /// game.shutdown()?;
    ///
    /// let report = game.leak_report(|name| *name);
    /// assert_eq!(report.leaks()[0].objects, [level]);
    /// assert!(report.to_string().contains("keeps 3 more: 3 x Coin"));
    /// # Ok::<(), poolproof_runtime::Error>(())
    /// ```
    ///
    /// The runtime cannot see into data or closures. So an object that only a destructor would release
    /// is a root of its own, and one that a [`Handle`](crate::Handle) in leaked data keeps is listed
    /// last, as [`LeakKind::Handle`]. A [field](Self::set) has neither problem.
    pub fn leak_report<L: Display>(&self, mut label: impl FnMut(&T) -> L) -> LeakReport {
        let census = self.census();
        let graph = Graph::of(&census);
        let those = |is_wanted: &dyn Fn(&Alive) -> bool| -> Vec<usize> {
            (0..census.len()).filter(|&object| is_wanted(&census[object])).collect()
        };
        let mut claimed = vec![false; census.len()];
        let mut leaks = Vec::new();
        let mut explain = |tops: Vec<(LeakKind, Vec<usize>)>, claimed: &mut [bool]| {
            tops.iter().flat_map(|(_, objects)| objects).for_each(|&object| claimed[object] = true);
            for (kind, objects) in tops {
                let ids = |objects: &[usize]| objects.iter().map(|&it| census[it].id).collect();
                let first = census[objects[0]].id;
                let (calls, cycle) = match kind {
                    LeakKind::Root(_) => (self.slab.call_sites.describe_root(first), vec![]),
                    LeakKind::Cycle => (vec![], graph.cycle_in(&objects)),
                    LeakKind::Handle => (self.slab.call_sites.describe_calls(first), vec![]),
                };
                let link = |(held, holder): (usize, Holder)| {
                    (census[held].id, self.way_of_holding(holder, census[held].id))
                };
                leaks.push(Leak {
                    kind,
                    hanging: ids(&graph.claim_below(&objects, claimed)),
                    calls,
                    cycle: cycle.into_iter().map(link).collect(),
                    objects: ids(&objects),
                });
            }
        };

        let roots = those(&|alive| self.unreleased(alive) > 0).into_iter();
        let roots = roots.map(|root| (LeakKind::Root(self.unreleased(&census[root])), vec![root]));
        let cycles = graph.knots().into_iter().map(|knot| (LeakKind::Cycle, knot));
        explain(roots.chain(cycles).collect(), &mut claimed);

        let mut kept = those(&|alive| self.mailbox.tally(alive.id).live > 0);
        kept.retain(|&object| !claimed[object]);
        explain(kept.into_iter().map(|it| (LeakKind::Handle, vec![it])).collect(), &mut claimed);

        let labels = self.iter().map(|(id, data)| (id, label(data).to_string())).collect();
        let waiting = claimed.iter().filter(|&&is_claimed| !is_claimed).count();
        let mut extras = census.iter().filter_map(|alive| self.extra_of(alive.id).ok()?);
        let has_destructors = extras.any(|extra| !extra.destructors.is_empty());
        LeakReport { leaks, labels, waiting, has_destructors }
    }

    fn way_of_holding(&self, holder: Holder, held: Id) -> String {
        let (owner, place) = match holder {
            Holder::Parent(_) => return "as a child".to_owned(),
            Holder::Container(_) => return "as an item".to_owned(),
            Holder::Field(owner) => (owner, "in the field"),
            Holder::Key(owner) => (owner, "under the key"),
            Holder::Pool(_) | Holder::ChildList(_) => return "in a pool".to_owned(),
        };
        let name = if holder == Holder::Field(owner) {
            let mut fields =
                self.extras.fields(self.slab.slots[owner.index() as usize].attachments);
            fields.find(|(_, value)| *value == held.index()).map(|(name, _)| name.to_string())
        } else {
            let mut entries = self.entries(owner).into_iter().flatten();
            entries.find(|(_, value)| *value == held).map(|(key, _)| key.to_string())
        };
        format!("{place} {:?}", name.expect("it holds"))
    }

    /// The references that neither a holder nor a handle has.
    fn unreleased(&self, alive: &Alive) -> u32 {
        let handles = self.mailbox.tally(alive.id);
        let explained = alive.holders.len() as u64 + handles.live + handles.dropped;
        u64::from(alive.count).saturating_sub(explained) as u32
    }
}
