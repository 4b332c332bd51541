//! Tells a leaked reference from one that is simply still in use when the game exits.

use super::holders::{Holder, Holdings, Reference};
use crate::pairing::Item;
use crate::report::Call;
use crate::sites::{Code, Ownership, Role, Word};
use rustc_hash::FxHashSet;

/// What an open reference amounts to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// Its holder was meant to give it back, as this says.
    Leaked(&'static str),
    /// It is probably leaked, unless its holder, which cannot be seen, hangs from another leak.
    ProbablyLeaked(&'static str),
    /// The game has kept it to the end, and nothing shows whether on purpose.
    Kept,
    InUse,
    /// It is leaked only if the survivor that holds it is, as a child is with its parent.
    Hanging,
}

/// How the game left things.
pub struct Exit<'a> {
    holdings: &'a Holdings<'a>,
    /// Whether it closed its scenes. If not, whatever they use is alive with good reason.
    pub closed_its_scenes: bool,
    singletons: FxHashSet<Word>,
    /// The game's classes whose destructors are on some stack.
    destroyed: FxHashSet<Word>,
}

impl<'a> Exit<'a> {
    pub fn new(holdings: &'a Holdings<'a>) -> Self {
        let analysis = holdings.analysis;
        let classes_with = |role| {
            let functions = analysis.sites.codes.functions().iter();
            functions
                .filter(|f| f.role == role && f.code == Code::Game && !f.is_free)
                .map(|f| f.owner)
                .collect()
        };
        let is_on_stage = |reference: &Reference| {
            let site = holdings.item(reference).site;
            let by_main = site
                .asker
                .is_some_and(|asker| analysis.sites.codes.text(asker.function.name) == "main");
            by_main
                || (analysis.is_asked_by(site, "Director")
                    && analysis.is_scene(holdings.class(reference.object)))
        };
        Exit {
            holdings,
            closed_its_scenes: analysis.ledger.pools.has_shut_down
                || !holdings.references.iter().any(is_on_stage),
            singletons: classes_with(Role::Singleton),
            destroyed: classes_with(Role::Destructor),
        }
    }

    pub fn standing(&self, reference: &Reference) -> Standing {
        let (holdings, analysis) = (self.holdings, self.holdings.analysis);
        let item = holdings.item(reference);
        let blameless = if matches!(reference.holder, Holder::Alive(_)) {
            Standing::Hanging
        } else {
            Standing::InUse
        };
        if !holdings.shape(reference.object).is_whole() || analysis.norms.lasts_in_baseline(item) {
            return blameless;
        }
        if item.site.ownership == Ownership::Engine {
            let reason = "it has left the scene, and the engine still holds it for this line";
            return if self.is_forgotten(reference) { Standing::Leaked(reason) } else { blameless };
        }
        let returns = analysis.norms.returns(item);
        if item.is_own() && returns.is_some_and(|returns| returns.is_local) {
            return Standing::Leaked(
                "for other objects, the same call of this function gives the reference back",
            );
        }
        match reference.holder {
            Holder::Alive(_) => Standing::Hanging,
            Holder::Gone | Holder::Unknown if self.is_singletons(reference) => Standing::InUse,
            Holder::Gone => Standing::Leaked(
                "the object that took the reference has died without giving it back",
            ),
            Holder::Unknown if !self.closed_its_scenes => Standing::InUse,
            Holder::Unknown if returns.is_some() => {
                Standing::ProbablyLeaked("other objects from this line gave the reference back")
            }
            Holder::Unknown if self.has_ended(reference) => {
                Standing::ProbablyLeaked("what took the reference has ended without giving it back")
            }
            Holder::Unknown => Standing::Kept,
        }
    }

    /// A node that has lost its parent, and that only a service of the engine still holds.
    fn is_forgotten(&self, reference: &Reference) -> bool {
        let (holdings, analysis) = (self.holdings, self.holdings.analysis);
        let object = reference.object;
        let is_parents = |item: &Item| {
            item.site
                .owner()
                .is_some_and(|owner| analysis.sites.lineage.is_a(holdings.class(object), owner))
        };
        let is_services = |reference: &Reference| {
            let site = holdings.item(reference).site;
            site.ownership == Ownership::Engine
                && !site.game.is_empty()
                && analysis.is_asked_by(site, "Manager")
        };
        let last_touched = || holdings.survivor(object).latest.iter().map(|at| at.frame).max();
        is_services(reference)
            && holdings.to(object).iter().all(is_services)
            && holdings.former_holders(object).any(is_parents)
            && last_touched().is_some_and(|frame| analysis.ledger.now.frame - frame > 2)
    }

    /// Nothing else holds the object, and later objects from the same line have died since.
    pub fn is_overtaken(&self, reference: &Reference) -> bool {
        let holdings = self.holdings;
        let taken = holdings.taken(reference);
        let age = holdings.ledger.now.frame - taken.frame;
        let Some(siblings) = holdings.analysis.norms.returned(holdings.item(reference)) else {
            return false;
        };
        holdings.item(reference).is_own()
            && !holdings.analysis.norms.lasts_in_baseline(holdings.item(reference))
            && siblings.last_made > taken.event
            && u64::from(age) > 2 * u64::from(siblings.longest) + 2
            && holdings.to(reference.object).len() == 1
    }

    /// Whether the object is a singleton, or belongs to one that was never destroyed.
    pub fn is_singletons(&self, reference: &Reference) -> bool {
        let (holdings, object) = (self.holdings, reference.object);
        let item = holdings.item(reference);
        let makes_itself = item.line.call == Call::New
            && item.site.owner() == holdings.class(object)
            && item.site.role() != Role::Create
            && holdings.is_only_one(object);
        let has_outlasted =
            |owner| self.singletons.contains(&owner) && !self.destroyed.contains(&owner);
        let is_made_once =
            item.site.game.iter().any(|caller| caller.function.role == Role::Singleton);
        let is_static = reference.holder == Holder::Unknown
            && (is_made_once || item.site.owner().is_some_and(has_outlasted));
        makes_itself || is_static || item.site.role() == Role::Singleton
    }

    /// Whether a holder that is not counted seems to have been made and destroyed.
    fn has_ended(&self, reference: &Reference) -> bool {
        let (holdings, object) = (self.holdings, reference.object);
        let item = holdings.item(reference);
        let Some(asker) = item.site.asker else { return false };
        let lineage = &holdings.analysis.sites.lineage;
        let is_new = item.line.call == Call::New;
        let was_dropped = holdings.former_holders(object).next().is_some();
        let serves_the_dead =
            item.site.game.iter().any(|caller| lineage.is_counted(caller.function.owner));
        let may_be_singleton = is_new && holdings.is_only_one(object);
        matches!(asker.function.role, Role::Constructor | Role::Create)
            || self.destroyed.contains(&asker.function.owner)
            || (was_dropped && (is_new || asker.function.is_free))
            || (asker.function.is_free && serves_the_dead && !may_be_singleton)
    }
}
