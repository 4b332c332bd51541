//! Operations whose result the engines leave open. The model has an answer, but no subject is held
//! to it: the generator avoids them, and a comparison stops at the first.

use super::events::involved;
use super::extension::Extension;
use poolproof_model::{Activity, Edition, Event, Id, Keeper, Model, Op};
use std::collections::BTreeSet;

/// What an operation may depend on that no rule decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unspecified {
    /// From 3.0: the order in which a dying map releases its values.
    KeyOrder,
    /// Axmol: the order in which the action manager visits its targets.
    TargetOrder,
    /// Axmol: a target that is added while the action manager visits them.
    NewTarget,
    /// All: a call on a service once `quit` has purged the Director.
    AfterQuit,
}

impl Unspecified {
    const ALL: [Unspecified; 4] =
        [Self::KeyOrder, Self::NewTarget, Self::TargetOrder, Self::AfterQuit];

    /// What programs over `extension` could meet in `edition`.
    pub fn of(edition: Edition, extension: Extension) -> Vec<Unspecified> {
        let all = Unspecified::ALL.into_iter();
        all.filter(|it| it.applies_to(edition) && it.extension() <= extension).collect()
    }

    /// What such a program depends on, for a report.
    pub fn description(self) -> &'static str {
        match self {
            Unspecified::KeyOrder => "the order in which a dying map releases (from 3.0)",
            Unspecified::TargetOrder => "the order of the action manager's targets (Axmol)",
            Unspecified::NewTarget => "a new target during the action manager's update (Axmol)",
            Unspecified::AfterQuit => "a call on a service after `quit`",
        }
    }

    fn applies_to(self, edition: Edition) -> bool {
        match self {
            Unspecified::KeyOrder => edition >= Edition::V3_0,
            Unspecified::TargetOrder | Unspecified::NewTarget => edition >= Edition::Axmol,
            Unspecified::AfterQuit => true,
        }
    }

    fn extension(self) -> Extension {
        if self == Unspecified::KeyOrder { Extension::Members } else { Extension::Services }
    }

    /// What `op`, the model's latest operation, depended on.
    pub(crate) fn met_by(op: Op, model: &Model, edition: Edition) -> Option<Unspecified> {
        let journal = model.journal();
        let is_met = |what: &Unspecified| match what {
            Unspecified::KeyOrder => shows_key_order(journal),
            Unspecified::TargetOrder => shows_target_order(journal),
            Unspecified::NewTarget => turns(journal).any(|(_, turn)| turn.iter().any(adds_target)),
            Unspecified::AfterQuit => calls_after_quit(op, model),
        };
        Unspecified::ALL.into_iter().filter(|what| what.applies_to(edition)).find(is_met)
    }
}

/// Releases commute unless two objects die of them, or one whose destructor has lines.
fn shows_key_order(journal: &[Event]) -> bool {
    // For each map that is releasing: the values so far, and the weight of what came before it.
    let mut maps: Vec<(Id, usize, usize)> = Vec::new();
    let mut weight = 0;
    for &event in journal {
        if let Event::Began(Activity::Keys(map)) = event {
            maps.push((map, 0, weight));
        } else if let Event::Destroyed(_) | Event::Action(..) | Event::Fault(_) = event {
            weight += 1;
        } else if let Event::KeeperLetGo(Keeper::Key(owner, _), _) = event
            && let Some((_, values, _)) = maps.last_mut().filter(|(map, ..)| *map == owner)
        {
            *values += 1;
        } else if let Event::Ended(Activity::Keys(_)) = event
            && maps.pop().is_some_and(|(_, values, before)| values > 1 && weight > before + 1)
        {
            return true;
        }
    }
    false
}

/// Each target, with what happened in its turn. Turns do not nest.
fn turns(journal: &[Event]) -> impl Iterator<Item = (Id, &[Event])> {
    journal.iter().enumerate().filter_map(|(at, &event)| {
        let Event::Began(Activity::Turn(target)) = event else { return None };
        let end = Event::Ended(Activity::Turn(target));
        Some((target, journal[at + 1..].split(|&event| event == end).next()?))
    })
}

fn adds_target(event: &Event) -> bool {
    matches!(event, Event::KeeperTook(Keeper::Targets, _))
}

/// Turns commute if something happens in only one, and that leaves the other targets alone.
fn shows_target_order(journal: &[Event]) -> bool {
    let mut eventful = turns(journal).filter(|(_, turn)| !turn.is_empty());
    let Some((target, turn)) = eventful.next() else { return false };
    let mut others: BTreeSet<Id> = turns(journal).map(|(target, _)| target).collect();
    others.remove(&target);
    let disturbs = |&event: &Event| {
        if let Event::KeeperLetGo(Keeper::Targets, node)
        | Event::KeeperTook(Keeper::Actions(node), _) = event
        {
            return node != target;
        }
        matches!(event, Event::Began(Activity::Enter(node) | Activity::Exit(node)) if others.contains(&node))
    };
    eventful.next().is_some()
        || turn.iter().any(disturbs)
        || involved(turn).any(|id| others.contains(&id))
}

/// A call that the rules refuse is specified: it is `scene.state`.
fn calls_after_quit(op: Op, model: &Model) -> bool {
    let journal = model.journal();
    if !model.services().has_quit() || matches!(journal.first(), Some(Event::Fault(_))) {
        return false;
    }
    let is_service = |op| Extension::of(op) == Some(Extension::Services);
    let runs_service = |&event: &Event| {
        let Event::Action(Id(owner), index) = event else { return false };
        is_service(model.objects()[owner as usize].lines[index].1.op())
    };
    let is_the_quit = journal.contains(&Event::Began(Activity::Quit));
    !is_the_quit && (is_service(op) || journal.iter().any(runs_service))
}
