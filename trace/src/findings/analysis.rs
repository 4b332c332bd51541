//! What every kind of finding starts from: the accounts, the call sites and the norms.

use crate::format::{ClassId, Ending, FrameId, StackId, Trace};
use crate::ledger::{CallGroup, End, Ledger, Origin, SceneChange, Shape};
use crate::pairing::{Alignment, Item, Norms, Pairing, SampleRun, Tier, pair};
use crate::report::{Call, Place, Remark};
use crate::sites::{CallSite, CallSites, Code, Ownership, Role, StackFlaw, Word, is_engines_class};
use poolproof_model::Rules;
use rustc_hash::FxHashSet;

pub struct Analysis<'a> {
    pub trace: &'a Trace,
    pub ledger: Ledger,
    pub sites: CallSites<'a>,
    pub norms: Norms,
    /// For each shape, whether its objects are healthy beyond doubt.
    pub(super) is_healthy: Vec<bool>,
    /// The stacks from which a second thread used a pool.
    pub(super) foreign: FxHashSet<StackId>,
    /// The kinds of function that each class of the game's has on the stacks.
    roles: FxHashSet<(Word, Role)>,
}

impl<'a> Analysis<'a> {
    pub fn new(trace: &'a Trace, rules: Rules) -> Self {
        let mut ledger = Ledger::of(trace, rules);
        let frame_ends = ledger.pools.frame_stacks.iter();
        let main_loop = frame_ends.flat_map(|&stack| trace.frames(stack)).copied().collect();
        let clones = ledger.shapes.keys().filter(|shape| shape.origin == Origin::Clone);
        let clones: FxHashSet<_> = clones.filter_map(Shape::making).collect();
        let (cloned, made) = ledger.census.makings().partition(|(stack, _)| clones.contains(stack));
        let mut sites = CallSites::new(trace, made, main_loop);
        sites.note_clones(cloned);
        let main = ledger.pools.main_thread();
        let uses = ledger.pools.uses.keys();
        let foreign =
            uses.filter(|&&(thread, _)| thread != main).map(|&(_, stack)| stack).collect();

        sites.note_destruction(ledger.first_destruction);
        ledger.mark_flawed_stacks(|shape| flaw_of(shape, &sites).is_some());
        let norms = Norms::default();
        let methods =
            sites.codes.functions().iter().filter(|it| it.code == Code::Game && !it.is_free);
        let roles = methods.map(|method| (method.owner, method.role)).collect();
        Analysis { trace, ledger, sites, norms, is_healthy: Vec::new(), foreign, roles }
    }

    /// Learns from this run's healthy objects.
    pub fn learn(&mut self) {
        let mut norms = std::mem::take(&mut self.norms);
        self.is_healthy = self.add_norms(&mut norms, None);
        self.norms = norms;
    }

    /// Learns from a clean run, and says whether that has any line in common with this one.
    pub fn learn_from(&mut self, baseline: &Analysis) -> bool {
        let alignment = Alignment::new(baseline.trace, self.trace, &self.sites.codes);
        baseline.add_norms(&mut self.norms, Some(&alignment));
        !alignment.is_empty()
    }

    /// Gives, for each shape, whether it needs no second look.
    fn add_norms(&self, norms: &mut Norms, alignment: Option<&Alignment>) -> Vec<bool> {
        let sample = SampleRun { sites: &self.sites, alignment };
        let no_norms = Norms::default();
        // If `bullet->update()` stops the run on one dead bullet, other bullets with the same calls
        // have died too soon as well, and were just not used yet.
        let used = self.shapes().filter(|(shape, _)| shape.dead_use.is_some());
        let like_the_misused: FxHashSet<_> = used.map(|(shape, _)| shape.lines_in_life()).collect();
        let mut is_healthy = vec![false; self.ledger.shapes.len()];
        for (index, (shape, population)) in self.ledger.shapes.iter().enumerate() {
            let is_alive = shape.end == End::Alive;
            if population.objects == 0
                || shape.is_misused()
                || !shape.is_whole()
                || self.is_foreign(shape)
            {
                continue;
            }
            let pairing = pair(shape, &self.sites, &no_norms);
            let is_open = !is_alive && pairing.open_credits().next().is_some();
            let is_overdrawn = pairing.open_debits().next().is_some();
            if is_open
                || is_overdrawn
                || (!is_alive && like_the_misused.contains(shape.lines_in_life()))
            {
                continue;
            }
            norms.learn(sample, &pairing, (!is_alive).then_some(population));
            is_healthy[index] = !is_alive || pairing.pairs.iter().all(|p| p.tier < Tier::HandOver);
        }
        is_healthy
    }

    /// Each shape, and how many objects have it.
    pub(super) fn shapes(&self) -> impl Iterator<Item = (&Shape, u64)> {
        let shapes =
            self.ledger.shapes.iter().map(|(shape, population)| (shape, population.objects));
        shapes.filter(|&(_, objects)| objects > 0)
    }

    pub fn pair(&self, shape: &Shape) -> Pairing<'_> {
        pair(shape, &self.sites, &self.norms)
    }

    /// The first of its lines whose stack does not show who asked, and why.
    pub(super) fn flaw(&self, shape: &Shape) -> Option<(StackFlaw, StackId)> {
        flaw_of(shape, &self.sites)
    }

    /// The makings of the objects that cannot be judged for their stacks.
    pub fn flawed_makings(&self) -> impl Iterator<Item = StackId> {
        let flawed = self.shapes().filter(|(shape, _)| shape.has_flawed_stack);
        flawed.filter_map(|(shape, _)| shape.making())
    }

    /// Whether a second thread autoreleased it.
    pub(super) fn is_foreign(&self, shape: &Shape) -> bool {
        let mut autoreleases = shape.lines.iter().filter(|line| line.call == Call::Autorelease);
        !self.foreign.is_empty() && autoreleases.any(|line| self.foreign.contains(&line.stack))
    }

    /// Whether the recording runs to the game's own exit.
    pub(super) fn is_complete(&self) -> bool {
        self.trace.header.ending == Ending::Exit
            && self.trace.damage.is_none()
            && !self.has_stopped()
    }

    /// Whether the game crashed, or was stopped at a use of a dead object.
    pub fn has_stopped(&self) -> bool {
        self.ledger.stop.is_some()
            || matches!(self.trace.header.ending, Ending::Signal | Ending::DeadUse)
    }

    pub(super) fn class(&self, shape: &Shape) -> Option<Word> {
        self.sites.class_made_at(shape.making()?)
    }

    pub fn class_name(&self, shape: &Shape) -> String {
        let guessed = || self.class(shape).map(|class| self.sites.codes.text(class));
        self.trace.class(shape.class).or_else(guessed).unwrap_or("counted object").to_owned()
    }

    pub(super) fn is_scene(&self, class: Option<Word>) -> bool {
        let mut classes = self.sites.lineage.of(class);
        classes.any(|class| matches!(self.sites.codes.text(class), "Scene" | "CCScene"))
    }

    /// How many healthy objects had a call from the line of this debit, and so would leak without it.
    pub(super) fn objects_that_need(&self, debit: &Item) -> u64 {
        let is_it = |line: &CallGroup| {
            let site = self.sites.at(line.stack);
            line.call == debit.line.call
                && site.ownership == Ownership::Own
                && site.line() == debit.site.line()
        };
        let shapes = self.ledger.shapes.iter().zip(&self.is_healthy);
        let needing =
            shapes.filter(|((shape, _), is_healthy)| **is_healthy && shape.lines.iter().any(is_it));
        needing.map(|((_, population), _)| population.objects).sum()
    }

    /// What tells one scene from another: its class and, for one of the engine's, the line that made it.
    pub(crate) fn scene_of(&self, change: &SceneChange) -> (ClassId, Option<FrameId>) {
        let site = change.making.map(|making| self.sites.of(Call::New, making));
        let is_plain = self.trace.class(change.class).is_none_or(is_engines_class);
        (change.class, site.and_then(|site| site.line()).filter(|_| is_plain))
    }

    /// Whether a destructor of this class of the game's is on some stack.
    pub(super) fn was_destroyed(&self, class: Word) -> bool {
        self.roles.contains(&(class, Role::Destructor))
    }

    pub(super) fn is_lasting_singleton(&self, class: Word) -> bool {
        self.roles.contains(&(class, Role::Singleton)) && !self.was_destroyed(class)
    }

    /// Whether the name of the class that asked ends in `ending`.
    pub(super) fn is_asked_by(&self, site: &CallSite, ending: &str) -> bool {
        site.owner().is_some_and(|owner| self.sites.codes.text(owner).ends_with(ending))
    }

    pub fn place(&self, frame: Option<FrameId>) -> Option<Place> {
        frame.map(|frame| self.sites.place(frame))
    }

    pub(super) fn remark(&self, frame: Option<FrameId>, text: impl Into<String>) -> Option<Remark> {
        Some(Remark { place: self.place(frame)?, text: text.into() })
    }
}

fn flaw_of(shape: &Shape, sites: &CallSites) -> Option<(StackFlaw, StackId)> {
    // A drain's release is paired with nothing, so its stack does not matter.
    let mut paired = shape.lines.iter().filter(|line| line.call != Call::Drain);
    let hidden = paired.find_map(|line| Some((sites.flaw(line.call, line.stack)?, line.stack)));
    hidden
        .or_else(|| Some((sites.unseen_flaw?, shared_call(shape, sites)?)))
        .or_else(|| Some((StackFlaw::Merged, merged_call(shape, sites)?)))
}

/// Where any stack may lack its asker: the first call that gives the object an owner other than
/// the game's `new`. With that owner alone, every release is its own.
fn shared_call(shape: &Shape, sites: &CallSites) -> Option<StackId> {
    let shared = shape.lines.iter().find(|line| {
        line.call == Call::Retain
            || (line.call == Call::New
                && sites.of(Call::New, line.stack).ownership != Ownership::Own)
    });
    shared.map(|line| line.stack)
}

/// A merged autorelease, if it could put the blame for another of the game's calls on a wrong line.
fn merged_call(shape: &Shape, sites: &CallSites) -> Option<StackId> {
    let [making, autorelease, later @ ..] = &shape.lines[..] else { return None };
    let is_at_stake = (shape.end == End::Alive || shape.is_misused())
        && later.iter().any(|line| sites.at(line.stack).ownership == Ownership::Own);
    let is_merged = (making.call, autorelease.call) == (Call::New, Call::Autorelease)
        && sites.are_merged(making.stack, autorelease.stack);
    (is_at_stake && is_merged).then_some(autorelease.stack)
}
