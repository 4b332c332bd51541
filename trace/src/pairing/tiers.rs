//! The result of pairing, and the one step of which it is made.

use crate::ledger::CallGroup;
use crate::report::Call;
use crate::sites::{CallSite, Ownership};

/// Why a credit and a debit were paired, the surest reason first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// One call of a function took the reference and gave it up.
    OneCall,
    /// One function did, in different calls, as a setter does.
    OneFunction,
    /// A class took it, and gave it up in its destructor or on leaving the stage.
    Lifetime,
    /// A class, or a kind of container, took it and gave it up.
    OneClass,
    /// Callers of the two are one call or one class.
    Callers,
    /// Nothing relates them but that both were left.
    HandOver,
}

/// A line of an account.
pub struct Item<'a> {
    pub line: CallGroup,
    pub site: &'a CallSite,
    /// How many of its calls have no partner.
    pub open: u32,
    pub is_after_death: bool,
    /// How much of its context healthy objects share. The familiar are paired first.
    pub familiarity: u8,
}

impl Item<'_> {
    pub fn is_credit(&self) -> bool {
        matches!(self.line.call, Call::New | Call::Retain)
    }

    /// A drain is neither: the autorelease gave that reference up.
    pub fn is_debit(&self) -> bool {
        matches!(self.line.call, Call::Release | Call::Autorelease)
    }

    pub fn is_own(&self) -> bool {
        self.site.ownership == Ownership::Own
    }

    /// Whether a container, a parent or a service of the engine holds this reference.
    pub fn is_holders(&self) -> bool {
        !self.is_own() && self.line.call == Call::Retain
    }
}

/// Two items, by index, of which some calls are partners.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub credit: usize,
    pub debit: usize,
    pub tier: Tier,
}

/// An account, paired.
pub struct Pairing<'a> {
    /// One for each line of the shape.
    pub items: Vec<Item<'a>>,
    pub pairs: Vec<Pair>,
}

impl<'a> Pairing<'a> {
    pub fn open_credits(&self) -> impl DoubleEndedIterator<Item = (usize, &Item<'a>)> + Clone {
        self.items.iter().enumerate().filter(|(_, item)| item.open > 0 && item.is_credit())
    }

    pub fn open_debits(&self) -> impl DoubleEndedIterator<Item = (usize, &Item<'a>)> {
        self.items.iter().enumerate().filter(|(_, item)| item.open > 0 && item.is_debit())
    }

    /// The pairs whose reference outlasted the call that took it.
    pub fn lasting(&self) -> impl DoubleEndedIterator<Item = &Pair> {
        self.pairs.iter().filter(|pair| pair.tier != Tier::OneCall)
    }

    /// Whether anything but a pool ever kept the object.
    pub fn was_kept(&self) -> bool {
        self.lasting().next().is_some() || self.open_credits().next().is_some()
    }

    /// Pairs the references that end with their function's call. Its local variables come first, and
    /// what outlives the call is copied from them, so a debit closes the earliest credit.
    pub(super) fn pair_scoped(&mut self) {
        let scope = |item: &Item| {
            let asker = item.site.asker.filter(|_| !item.is_own())?;
            Some((asker.invocation, item.site.container, item.line.epoch))
        };
        let line = |item: &Item| item.site.asker.map_or(0, |asker| asker.function.line);
        let mut keyed: Vec<_> = self
            .items
            .iter()
            .enumerate()
            .filter_map(|(at, item)| Some((scope(item)?, at)))
            .collect();
        keyed.sort_unstable();
        for group in keyed.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1) {
            let indices = || group.iter().map(|&(_, at)| at);
            let debits: Vec<usize> = indices().filter(|&at| self.items[at].is_debit()).collect();
            let mut credits: Vec<usize> =
                indices().rev().filter(|&at| self.items[at].is_credit()).collect();
            // GCC puts a lambda's captures on the function's last line, which would mislead.
            let end = debits.iter().map(|&at| line(&self.items[at])).max();
            credits.sort_by_key(|&at| Some(line(&self.items[at])) >= end);
            for debit in debits {
                self.close(debit, &mut credits);
            }
        }
    }

    /// Pairs open credits and debits that have equal keys. A debit closes the latest credit before
    /// it, so what is left is the earliest credit, or the debit that overdrew.
    pub(super) fn pair_by<K: Ord + Copy>(
        &mut self,
        credit_key: impl Fn(&Item) -> Option<K>,
        debit_key: impl Fn(&Item) -> Option<K>,
    ) {
        let debits = self.open_debits().filter_map(|(at, item)| Some((debit_key(item)?, at)));
        let mut keyed: Vec<(K, usize)> = debits.collect();
        if keyed.is_empty() {
            return;
        }
        keyed.extend(self.open_credits().filter_map(|(at, item)| Some((credit_key(item)?, at))));
        keyed.sort_unstable();
        for group in keyed.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1) {
            let group: Vec<usize> = group.iter().map(|&(_, at)| at).collect();
            let mut ranks: Vec<u8> = group.iter().map(|&at| self.items[at].familiarity).collect();
            ranks.sort_unstable_by(|a, b| b.cmp(a));
            ranks.dedup();
            for &least_debit in &ranks {
                for &least_credit in &ranks {
                    self.sweep(&group, least_credit, least_debit);
                }
            }
        }
    }

    fn sweep(&mut self, group: &[usize], least_credit: u8, least_debit: u8) {
        let mut credits = Vec::new();
        let mut early_debits = Vec::new();
        for &at in group {
            let item = &self.items[at];
            if item.is_credit() && item.open > 0 && item.familiarity >= least_credit {
                credits.push(at);
            } else if item.is_debit() && item.familiarity >= least_debit {
                // Its other calls may have come after later credits.
                let mut latest = Vec::from_iter(credits.pop());
                self.close(at, &mut latest);
                credits.extend(latest);
                early_debits.push(at);
            }
        }
        // The object lived to see these credits, so its count allowed a debit before them.
        for debit in early_debits {
            self.close(debit, &mut credits);
        }
    }

    fn close(&mut self, debit: usize, credits: &mut Vec<usize>) {
        while let Some(&credit) = credits.last().filter(|_| self.items[debit].open > 0) {
            let times = self.items[credit].open.min(self.items[debit].open);
            self.items[credit].open -= times;
            self.items[debit].open -= times;
            if times > 0 {
                let tier = Tier::between(&self.items[credit], &self.items[debit]);
                self.pairs.push(Pair { credit, debit, tier });
            }
            if self.items[credit].open == 0 {
                credits.pop();
            }
        }
    }
}

impl Tier {
    fn between(credit: &Item, debit: &Item) -> Tier {
        use crate::sites::Role::{Destructor, Exit};
        let (Some(took), Some(gave)) = (credit.site.asker, debit.site.asker) else {
            return Tier::HandOver;
        };
        let is_one_class = took.function.owner == gave.function.owner;
        let callers_meet = || {
            let givers = debit.site.game.iter().take(Self::CALLERS);
            let mut takers = credit.site.game.iter().take(Self::CALLERS);
            takers.any(|taker| givers.clone().any(|g| g.function.owner == taker.function.owner))
        };
        if credit.is_own() != debit.is_own() {
            Tier::HandOver
        } else if took.invocation == gave.invocation && credit.line.epoch == debit.line.epoch {
            Tier::OneCall
        } else if took.function.name == gave.function.name {
            Tier::OneFunction
        } else if is_one_class && matches!(gave.function.role, Destructor | Exit) {
            Tier::Lifetime
        } else if is_one_class || !credit.is_own() {
            Tier::OneClass
        } else if callers_meet() {
            Tier::Callers
        } else {
            Tier::HandOver
        }
    }

    /// How many of the game's frames are searched for related callers.
    pub(super) const CALLERS: usize = 3;
}
