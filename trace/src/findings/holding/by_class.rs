//! The holders of a recording that has no snapshot.
//!
//! An event names no holder. But the function that asked belongs to a class, so the holder is taken
//! to be the youngest object of that class that was there, and is alive still.

use super::{Holdings, Link, Reference};
use crate::report::Call;
use crate::sites::{Caller, Role};
use rustc_hash::FxHashMap;

/// One holder with so many references from a line that never gives any back has lost track of them.
const TOO_MANY: usize = 32;

impl Holdings<'_> {
    pub(super) fn link_by_class(&mut self) {
        let mut kept = FxHashMap::<_, Vec<usize>>::default();
        for at in 0..self.references.len() {
            let reference = self.references[at];
            let (item, holder) = (self.item(&reference), self.holder(&reference));
            let is_lost = self.is_games(&reference)
                && match holder {
                    _ if self.is_returned_for_others(&reference) => true,
                    Some(_) => false,
                    None if self.is_singletons(&reference) => false,
                    None => self.has_closed_its_scenes || self.has_outlived_its_taker(&reference),
                };
            if item.is_own()
                && holder.is_some()
                && self.analysis.norms.returns(item).is_none()
                && !self.is_singletons(&reference)
            {
                kept.entry((holder, item.line.stack)).or_default().push(at);
            }
            match holder {
                _ if is_lost => self.references[at].lost = item.open,
                Some(from) => self.links.push(Link {
                    from,
                    to: reference.object,
                    reference: Some(at),
                    pointer: None,
                    is_doubtful: false,
                }),
                None => self.is_root[reference.object] = true,
            }
        }
        for at in kept.into_values().filter(|it| it.len() >= TOO_MANY).flatten() {
            self.references[at].lost = 1;
        }
    }

    /// Whether other objects got this reference back within the same call, or younger ones far sooner.
    fn is_returned_for_others(&self, reference: &Reference) -> bool {
        let (item, norms) = (self.item(reference), &self.analysis.norms);
        let taken = self.taken(reference).last;
        let age = u64::from(self.ledger.now.frame - taken.frame);
        let is_overtaken = norms.returned(item).is_some_and(|others| {
            others.last_made > taken.event
                && age > 2 * u64::from(others.longest) + 2
                && self.to(reference.object).len() == 1
        });
        item.is_own() && (is_overtaken || norms.returns(item).is_some_and(|it| it.is_local))
    }

    fn holder(&self, reference: &Reference) -> Option<usize> {
        let (item, lineage) = (self.item(reference), &self.analysis.sites.lineage);
        let object = reference.object;
        let classes = self.takers(reference).iter().map(|caller| caller.function.owner);
        if !self.is_games(reference) {
            // `addChild` in a method of a node is most likely that node's own.
            let service = item.site.owner()?;
            let mut classes =
                classes.filter(|&it| lineage.is_a(Some(it), service)).chain([service]);
            return classes.find_map(|class| {
                let not_a_part = self
                    .present(class, reference)
                    .take(TOO_MANY)
                    .find(|&it| !self.is_part_of(it, object));
                not_a_part.or(self.present(class, reference).next())
            });
        }
        let class = classes.into_iter().find(|&class| lineage.is_counted(class))?;
        let may_be_itself =
            item.line.call == Call::Retain && lineage.is_a(self.class(object), class);
        self.present(class, reference).next().or(may_be_itself.then_some(object))
    }

    /// Whether `part` was made while an object of the class of `whole` was being set up.
    fn is_part_of(&self, part: usize, whole: usize) -> bool {
        let sets_up = |caller: &Caller| {
            matches!(caller.function.role, Role::Constructor | Role::Init)
                && Some(caller.function.owner) == self.class(whole)
        };
        part > whole
            && self
                .pairing(part)
                .items
                .first()
                .is_some_and(|making| making.site.game.iter().any(sets_up))
    }
}
