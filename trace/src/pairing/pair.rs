//! The order in which partners are sought.
//!
//! The game's own references and those of holders are paired apart, because a release by the game
//! that cancels a parent's retain is the very mistake that we look for.

use super::norms::Norms;
use super::tiers::{Item, Pairing, Tier};
use crate::ledger::{CallGroup, Origin, Shape};
use crate::report::Call;
use crate::sites::{CallSites, Ownership, Role};
use rustc_hash::FxHashSet;

/// Pairs the lines of an account.
pub fn pair<'a>(shape: &Shape, sites: &'a CallSites, norms: &Norms) -> Pairing<'a> {
    let making = shape.making().map(|stack| sites.of(Call::New, stack));
    let item = |(at, &line): (usize, &CallGroup)| {
        let site = sites.of(line.call, line.stack);
        // The count that an object on the stack starts with is nobody's to give up.
        let is_scope = line.call == Call::New && shape.origin == Origin::Stack;
        Item {
            line,
            site,
            open: if is_scope || line.call == Call::Drain { 0 } else { line.times },
            is_after_death: shape.is_after_death(at),
            familiarity: norms.familiarity(making, line.call, site),
        }
    };
    let items = shape.lines.iter().enumerate().map(item).collect();
    let mut pairing = Pairing { items, pairs: Vec::new() };
    pair_holders(&mut pairing);
    if pairing.open_debits().next().is_some() {
        pair_own(&mut pairing, norms);
    }
    if !shape.is_misused() {
        pair_adoptions(&mut pairing);
    }
    pairing
}

fn pair_holders(pairing: &mut Pairing) {
    let held = |item: &Item| item.site.asker.filter(|_| !item.is_own());
    pairing.pair_scoped();
    // A lambda that dies took its pointer from a variable. The copy that is stored is what stays.
    let is_copy = |item: &Item| {
        item.site.ownership == Ownership::Container && item.site.role() == Role::Capture
    };
    let one_member = |item: &Item| Some((held(item)?.function.owner, item.site.container));
    pairing.pair_by(
        |item| one_member(item).filter(|_| !is_copy(item)),
        |item| one_member(item).filter(|_| is_copy(item)),
    );
    pairing.pair_by(one_member, one_member);
    let one_kind = |item: &Item| item.site.container.filter(|_| !item.is_own());
    pairing.pair_by(one_kind, one_kind);
    let one_class = |item: &Item| Some(held(item)?.function.owner);
    pairing.pair_by(one_class, one_class);
    let any = |item: &Item| (!item.is_own()).then_some(());
    pairing.pair_by(any, any);
}

fn pair_own(pairing: &mut Pairing, norms: &Norms) {
    let own = |item: &Item| item.site.asker.filter(|_| item.is_own());
    let class = |item: &Item| Some(own(item)?.function.owner);
    let class_in =
        |item: &Item, roles: &[Role]| class(item).filter(|_| roles.contains(&item.site.role()));
    let call = |item: &Item| Some((own(item)?.invocation, item.line.epoch));
    let call_of = |item: &Item, kind: Call| call(item).filter(|_| item.line.call == kind);

    pair_learned(pairing, norms);
    pairing.pair_by(|item| call_of(item, Call::New), |item| call_of(item, Call::Autorelease));
    pairing.pair_by(call, call);
    let destructor = |item: &Item| class_in(item, &[Role::Destructor]);
    // A `new` comes before a `retain` here: of the two, it is the retain that is to spare.
    let is_new = |item: &Item| item.line.call == Call::New;
    let set_up = |item: &Item| class_in(item, &[Role::Constructor, Role::Init]);
    pairing.pair_by(|item| set_up(item).filter(|_| is_new(item)), destructor);
    pairing.pair_by(set_up, destructor);
    pairing.pair_by(class, destructor);
    let function = |item: &Item| Some(own(item)?.function.name);
    pairing.pair_by(function, function);
    pairing.pair_by(class, class);

    let caller =
        |item: &Item, depth: usize| item.site.game.get(depth).copied().filter(|_| item.is_own());
    let mut depths: Vec<_> = (0..Tier::CALLERS)
        .flat_map(|took| (0..Tier::CALLERS).map(move |gave| (took, gave)))
        .collect();
    depths.sort_by_key(|&(took, gave)| took + gave);
    for (took, gave) in depths {
        pairing.pair_by(
            |item| Some(caller(item, took)?.invocation),
            |item| Some(caller(item, gave)?.invocation),
        );
        pairing.pair_by(
            |item| Some(caller(item, took)?.function.owner),
            |item| Some(caller(item, gave)?.function.owner),
        );
    }
    let any = |item: &Item| own(item).map(|_| ());
    pairing.pair_by(any, any);
}

fn pair_learned(pairing: &mut Pairing, norms: &Norms) {
    let anchor = |item: &Item| Some((item.line.call, item.site.line()?));
    let mut debits: Vec<_> = pairing
        .open_debits()
        .filter_map(|(at, item)| Some((item.familiarity, at, anchor(item)?)))
        .collect();
    debits.sort_by_key(|&(familiarity, at, _)| (std::cmp::Reverse(familiarity), at));
    let mut seen = FxHashSet::default();
    for (_, _, debit) in debits {
        if norms.has_partners(debit) && seen.insert(debit) {
            pairing.pair_by(
                |item| anchor(item).filter(|&credit| norms.pairs(credit, debit)).map(drop),
                |item| anchor(item).filter(|&other| other == debit).map(drop),
            );
        }
    }
}

/// References that change purse: the engine returns a new object for the game to release, or a
/// pointer takes over the game's reference. On a misused object, neither is assumed.
fn pair_adoptions(pairing: &mut Pairing) {
    // What a cache makes, it keeps.
    let is_returned = |item: &Item| {
        item.line.call == Call::New
            && matches!(item.site.role(), Role::Create | Role::Maker)
            && !item.site.game.is_empty()
    };
    pairing.pair_by(|item| (item.is_own() || is_returned(item)).then_some(()), |_| Some(()));
}
