//! What healthy objects show to be normal, in this run or in a clean one.

use super::align::Alignment;
use super::tiers::{Item, Pairing, Tier};
use crate::format::FrameId;
use crate::ledger::Population;
use crate::report::{Call, Place};
use crate::sites::{CallSite, CallSites, Caller, Ownership, Role};
use rustc_hash::{FxHashMap, FxHashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

/// How many of the game's frames tell the making of one kind of object from that of another.
const CHAIN_DEPTH: usize = 3;
/// How many ways of keeping an object are remembered for each making.
const KEEPERS: usize = 4;

/// A call and its line.
type Anchor = (Call, FrameId);

/// What a chain of callers was seen to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Context {
    /// It made this call, which found its partner.
    Paired(Call),
    /// It made or autoreleased an object that something then kept.
    Kept,
    /// It made a holder let go of an object that nobody missed.
    LetGo,
}

/// How the references that one line took were given back.
#[derive(Clone, Copy, Debug)]
pub struct Returns {
    /// Whether each went back within the call that took it.
    pub is_local: bool,
    /// The surest tier in which any was paired.
    pub surest: Tier,
    /// A line that gave one back.
    pub by: Option<FrameId>,
}

/// A retain by the game that kept an object alive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Keeper {
    pub place: Place,
    pub class: String,
    /// The line in this run, if any event came from it.
    pub frame: Option<FrameId>,
    /// Whether it came before the object's first drain.
    pub is_prompt: bool,
    pub is_from_baseline: bool,
}

/// The run from which norms are taken: this one, or the baseline.
#[derive(Clone, Copy)]
pub struct SampleRun<'a> {
    pub sites: &'a CallSites<'a>,
    /// From its lines to those of the run that is judged, if that is another.
    pub alignment: Option<&'a Alignment>,
}

impl SampleRun<'_> {
    fn frame(&self, frame: FrameId) -> Option<FrameId> {
        self.alignment.map_or(Some(frame), |alignment| alignment.frame(frame))
    }

    fn frames(&self, site: &CallSite) -> Vec<FrameId> {
        site.game.iter().map_while(|caller| self.frame(caller.frame)).collect()
    }

    fn anchor(&self, item: &Item) -> Option<Anchor> {
        Some((item.line.call, self.frame(item.site.line()?)?))
    }
}

#[derive(Default)]
pub struct Norms {
    /// By debit, and then by credit.
    pairs: FxHashMap<Anchor, FxHashSet<Anchor>>,
    /// Hashes of a context with each inner part of its chain of callers.
    contexts: FxHashSet<u64>,
    /// Hashes of a making with a call that its objects had.
    sibling_calls: FxHashSet<u64>,
    /// Lines whose function or class answers for the reference, so that their callers do not.
    settled: FxHashSet<FrameId>,
    returns: FxHashMap<Anchor, Returns>,
    /// By the hash of a credit's whole chain: the objects whose reference was given back.
    returned: FxHashMap<u64, Population>,
    keepers: FxHashMap<u64, Vec<Keeper>>,
    /// References that are still open at the end of the clean run.
    lasting: FxHashSet<Anchor>,
}

/// Only the hash is kept, so it has to be a strong one.
fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

fn frames(callers: &[Caller]) -> Vec<FrameId> {
    callers.iter().map(|caller| caller.frame).collect()
}

fn chain_hash(frames: &[FrameId]) -> u64 {
    hash(&frames[..frames.len().min(CHAIN_DEPTH)])
}

impl Norms {
    /// Learns from healthy objects. `population` is given if their lives are over: while
    /// one is alive, only what went back within one call is sure to be right.
    pub fn learn(&mut self, sample: SampleRun, pairing: &Pairing, population: Option<&Population>) {
        let making =
            pairing.items.first().map_or(0, |first| chain_hash(&sample.frames(first.site)));
        let is_baseline = sample.alignment.is_some();
        for pair in &pairing.pairs {
            let (credit, debit) = (&pairing.items[pair.credit], &pairing.items[pair.debit]);
            if population.is_some() && !is_baseline && pair.tier != Tier::OneCall {
                self.note_context(Context::LetGo, &sample.frames(debit.site));
            }
            let is_engines =
                [credit, debit].iter().all(|item| item.site.ownership == Ownership::Engine);
            if is_engines || (population.is_none() && !is_baseline && pair.tier != Tier::OneCall) {
                continue;
            }
            for item in [credit, debit] {
                let frames = sample.frames(item.site);
                self.note_context(Context::Paired(item.line.call), &frames);
                self.sibling_calls.insert(hash((making, item.line.call, chain_hash(&frames))));
            }
            self.note_pair(sample, credit, debit, pair.tier);
            if let Some(population) = population.filter(|_| !is_baseline) {
                let chain = hash((credit.line.call, frames(&credit.site.game)));
                let known = self.returned.entry(chain).or_insert(*population);
                known.last_made = known.last_made.max(population.last_made);
                known.longest = known.longest.max(population.longest);
            }
        }
        if pairing.was_kept() {
            self.note_keepers(sample, pairing, making);
        }
        if is_baseline && population.is_none() {
            self.lasting.extend(pairing.open_credits().filter_map(|(_, item)| sample.anchor(item)));
        }
    }

    fn note_context(&mut self, context: Context, frames: &[FrameId]) {
        self.contexts.extend((1..=frames.len()).map(|depth| hash((context, &frames[..depth]))));
    }

    fn note_pair(&mut self, sample: SampleRun, credit: &Item, debit: &Item, tier: Tier) {
        let (took, gave) = (sample.anchor(credit), sample.anchor(debit));
        // What a constructor takes, its destructor gives back: it is the object that can be lost.
        if tier <= Tier::Lifetime && credit.site.role() != Role::Constructor {
            self.settled.extend([took, gave].into_iter().flatten().map(|(_, frame)| frame));
        }
        let Some(took) = took else { return };
        let by = gave.map(|(_, frame)| frame);
        let returns =
            self.returns.entry(took).or_insert(Returns { is_local: true, surest: tier, by });
        returns.surest = returns.surest.min(tier);
        returns.is_local &= tier == Tier::OneCall && credit.site.role() != Role::Setter;

        let Some(gave) = gave.filter(|_| credit.is_own() || debit.is_own()) else { return };
        // Two calls that nothing else relates may be a mistake, unless the run is a clean one.
        if tier < Tier::Callers || sample.alignment.is_some() {
            self.pairs.entry(gave).or_default().insert(took);
        }
    }

    fn note_keepers(&mut self, sample: SampleRun, pairing: &Pairing, making: u64) {
        let is_making = |item: &&Item| matches!(item.line.call, Call::New | Call::Autorelease);
        for item in pairing.items.iter().filter(is_making) {
            self.note_context(Context::Kept, &sample.frames(item.site));
        }
        let first_drain = pairing.items.iter().position(|item| item.line.call == Call::Drain);
        let open = pairing.open_credits().map(|(at, _)| at);
        for at in pairing.lasting().map(|pair| pair.credit).chain(open) {
            let item = &pairing.items[at];
            let is_games =
                item.line.call == Call::Retain && item.site.ownership != Ownership::Engine;
            let Some(line) = item.site.line().filter(|_| is_games) else { continue };
            let keepers = self.keepers.entry(making).or_default();
            if keepers.len() == KEEPERS {
                return;
            }
            let keeper = Keeper {
                place: sample.sites.place(line),
                class: sample.sites.codes.text(sample.sites.codes.function(line).owner).to_owned(),
                frame: sample.frame(line),
                is_prompt: first_drain.is_none_or(|drain| at < drain),
                is_from_baseline: sample.alignment.is_some(),
            };
            if !keepers.contains(&keeper) {
                keepers.push(keeper);
            }
        }
    }

    /// 3 if objects from the same making had this call, 2 if any had it with the same callers, 1 if
    /// any had it from the same line, and else 0.
    pub(super) fn familiarity(&self, making: Option<&CallSite>, call: Call, site: &CallSite) -> u8 {
        if self.contexts.is_empty() || site.ownership == Ownership::Engine {
            return 0;
        }
        let making = making.map_or(0, |making| chain_hash(&frames(&making.game)));
        match self.familiar_depth(Context::Paired(call), site) {
            0 => 0,
            _ if self.sibling_calls.contains(&hash((
                making,
                call,
                chain_hash(&frames(&site.game)),
            ))) =>
            {
                3
            }
            depth if depth >= site.game.len().min(CHAIN_DEPTH) => 2,
            _ => 1,
        }
    }

    /// How many of the game's frames in `site`, from the innermost on, healthy objects share.
    pub fn familiar_depth(&self, context: Context, site: &CallSite) -> usize {
        let frames = frames(&site.game);
        let is_known = |&depth: &usize| self.contexts.contains(&hash((context, &frames[..depth])));
        (1..=frames.len()).take_while(is_known).count()
    }

    pub(super) fn has_partners(&self, debit: Anchor) -> bool {
        self.pairs.contains_key(&debit)
    }

    pub(super) fn pairs(&self, credit: Anchor, debit: Anchor) -> bool {
        self.pairs.get(&debit).is_some_and(|credits| credits.contains(&credit))
    }

    /// Whether these two calls are known to belong together.
    pub fn is_sure_of(&self, credit: &Item, debit: &Item) -> bool {
        let anchor = |item: &Item| Some((item.line.call, item.site.line()?));
        anchor(credit).zip(anchor(debit)).is_some_and(|(credit, debit)| self.pairs(credit, debit))
    }

    pub fn is_settled(&self, frame: FrameId) -> bool {
        self.settled.contains(&frame)
    }

    /// How healthy objects got back what this line took, if any did.
    pub fn returns(&self, credit: &Item) -> Option<Returns> {
        self.returns.get(&(credit.line.call, credit.site.line()?)).copied()
    }

    /// The objects of this run that had this credit from the same callers, and gave it back.
    pub fn returned(&self, credit: &Item) -> Option<&Population> {
        self.returned.get(&hash((credit.line.call, frames(&credit.site.game))))
    }

    /// The retains that kept other objects from this making.
    pub fn keepers(&self, making: &CallSite) -> &[Keeper] {
        self.keepers.get(&chain_hash(&frames(&making.game))).map_or(&[], Vec::as_slice)
    }

    /// Whether the clean run never gave this reference back either.
    pub fn lasts_in_baseline(&self, credit: &Item) -> bool {
        credit.site.line().is_some_and(|line| self.lasting.contains(&(credit.line.call, line)))
    }
}
