//! SPEC.md's theorems, as predicates. Each scans the state, and trusts none of the model's indexes.

use crate::program::{
    Event, Held, Holder, Id, Keeper, Model, Op, all_ids, destroyed, holder_object,
};

/// The state in the middle of an operation, or at its end.
#[derive(Clone, Copy, Debug)]
pub struct Snapshot<'a> {
    /// The model before the operation.
    pub before: &'a Model,
    /// The operation.
    pub op: Op,
    /// The model now.
    pub model: &'a Model,
    /// Whether the operation is over.
    pub finished: bool,
    /// By id, a counter that rises with each entry made and falls with each released or dropped.
    pub pending: &'a [i64],
}

/// A claim about every state.
#[derive(Clone, Copy, Debug)]
pub struct Theorem {
    /// Its id, such as `theorem.count`.
    pub id: &'static str,
    /// Whether it holds in one state.
    pub holds: fn(&Snapshot) -> bool,
}

impl Theorem {
    /// The theorems of SPEC.md.
    pub const ALL: &[Theorem] = &[
        Theorem::new("theorem.count", count_is_explained),
        Theorem::new("theorem.dangling", nothing_dangles),
        Theorem::new("theorem.once", death_is_final),
        Theorem::new("theorem.forest", parents_form_a_forest),
        Theorem::new("theorem.leak", every_leak_has_a_reason),
        Theorem::new("theorem.pending", counter_equals_scan),
    ];

    /// A theorem of your own.
    pub const fn new(id: &'static str, holds: fn(&Snapshot) -> bool) -> Theorem {
        Theorem { id, holds }
    }
}

pub(super) fn update_pending(pending: &mut Vec<i64>, events: &[Event]) {
    for event in events {
        let (Id(id), change) = if let Event::Took(Holder::Pool(_), Held::Object(id)) = *event {
            (id, 1)
        } else if let Event::LetGo(Holder::Pool(_), Held::Object(id)) | Event::Dropped(id) = *event
        {
            (id, -1)
        } else {
            continue;
        };
        pending.resize(pending.len().max(id as usize + 1), 0);
        pending[id as usize] += change;
    }
}

fn holders(model: &Model, id: Id) -> impl Iterator<Item = Holder> {
    model
        .ledger()
        .all()
        .filter(move |&(_, held)| held == Held::Object(id))
        .map(|(holder, _)| holder)
}

fn keepers(model: &Model, id: Id) -> impl Iterator<Item = Keeper> {
    model.ledger().all_kept().filter(move |&(_, kept)| kept == id).map(|(keeper, _)| keeper)
}

/// The object whose field or key this is.
fn member_of(keeper: Keeper) -> Option<Id> {
    let (Keeper::Field(owner, _) | Keeper::Key(owner, _)) = keeper else { return None };
    Some(owner)
}

fn count_is_explained(&Snapshot { model, .. }: &Snapshot) -> bool {
    all_ids(model).zip(model.objects()).filter(|(_, object)| object.count > 0).all(
        |(id, object)| {
            let held = (holders(model, id).count() + keepers(model, id).count()) as i64;
            i64::from(object.count) == held + object.balance + object.lost + object.spared
        },
    )
}

fn nothing_dangles(snapshot: &Snapshot) -> bool {
    no_holder_dangles(snapshot) && no_keeper_dangles(snapshot)
}

fn no_keeper_dangles(&Snapshot { model, finished, .. }: &Snapshot) -> bool {
    model.ledger().all_kept().all(|(keeper, kept)| {
        let keeper_remains = if let Keeper::Actions(target) = keeper {
            keepers(model, target).any(|keeper| keeper == Keeper::Targets)
        } else {
            keeper != Keeper::Stepping
                && member_of(keeper).is_none_or(|owner| model.count(owner) > 0)
        };
        model.count(kept) > 0 && (keeper_remains || !finished)
    })
}

fn no_holder_dangles(&Snapshot { model, finished, .. }: &Snapshot) -> bool {
    let pooled = |node| model.ledger().all().any(|(_, held)| held == Held::ChildList(node));
    model.ledger().all().all(|(holder, held)| {
        let target_lives = !matches!(held, Held::Object(id) if model.count(id) == 0);
        let holder_remains = match holder {
            Holder::Pool(depth) => depth <= model.current_pool(),
            Holder::Items(container) => model.count(container) > 0,
            Holder::Children(node) => model.count(node) > 0 || pooled(node),
        };
        target_lives && (holder_remains || !finished)
    })
}

fn death_is_final(&Snapshot { before, model, .. }: &Snapshot) -> bool {
    all_ids(model).zip(model.objects()).all(|(id, object)| {
        let was_dead =
            before.objects().get(id.0 as usize).is_some_and(|was| was.made && was.count == 0);
        let deaths =
            destroyed(model.events()).filter(|&dead| dead == id).count() + usize::from(was_dead);
        deaths == usize::from(object.made && object.count == 0)
    })
}

fn parents_form_a_forest(&Snapshot { model, finished, .. }: &Snapshot) -> bool {
    let parent = |id: &Id| model.objects()[id.0 as usize].parent;
    all_ids(model).all(|id| {
        let reaches_a_root =
            std::iter::successors(Some(id), parent).nth(model.objects().len()).is_none();
        let listed_under = holders(model, id).filter_map(|holder| match holder {
            Holder::Children(node) if model.count(node) > 0 => Some(node),
            Holder::Children(_) | Holder::Items(_) | Holder::Pool(_) => None,
        });
        reaches_a_root && (!finished || listed_under.eq(parent(&id)))
    })
}

fn every_leak_has_a_reason(&Snapshot { model, op, finished, .. }: &Snapshot) -> bool {
    let live = || model.objects().iter().filter(|object| object.count > 0);
    let settled = || live().all(|object| (object.balance, object.lost, object.spared) == (0, 0, 0));
    let services_hold = || model.ledger().all_kept().any(|(keeper, _)| member_of(keeper).is_none());
    !(finished && op == Op::Shutdown && settled())
        || services_hold()
        || live().count() == 0
        || has_cycle(model)
}

/// Peels off objects that no remaining object holds. Whatever is left over contains a cycle.
fn has_cycle(model: &Model) -> bool {
    let mut left: Vec<Id> = all_ids(model).collect();
    let is_held = |left: &[Id], id| {
        let lists = holders(model, id).filter_map(holder_object);
        lists.chain(keepers(model, id).filter_map(member_of)).any(|by| left.contains(&by))
    };
    while let Some(free) = left.iter().position(|&id| !is_held(&left, id)) {
        left.remove(free);
    }
    !left.is_empty()
}

fn counter_equals_scan(&Snapshot { model, pending, .. }: &Snapshot) -> bool {
    all_ids(model).all(|id| {
        let scanned = holders(model, id).filter(|holder| matches!(holder, Holder::Pool(_))).count();
        pending.get(id.0 as usize).copied().unwrap_or(0) == scanned as i64
    })
}
