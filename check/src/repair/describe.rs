//! A repair in words.

use super::judge::Remainder;

use crate::repair::edit::{Change, Editable, Repair};
use poolproof_harness::program::{Edition, Engine, Keyword, Member, Op, Rule, Verb, call_in, deed};
use poolproof_harness::scenario::Scenario;

/// The repair that is offered.
pub(crate) struct Best {
    pub(super) changes: Vec<Change>,
    pub(super) remainder: Remainder,
    /// The editions under which it does harm.
    pub(super) broken: Vec<Edition>,
    /// What it relies on.
    pub(super) caution: Option<String>,
}

/// What the search for a repair came to.
pub(crate) enum Remedy {
    Found(Best),
    /// `idle_release` is a callback line that would have released the leaked object, had it run.
    NoneKnown {
        idle_release: Option<u32>,
    },
    CutShort,
}

/// The fix in words and as edits, for a finding under `rule` about the object `name`. `amiss` says
/// what is wrong, and stands if no repair was found.
pub(crate) fn describe(
    remedy: &Remedy,
    scenario: &Scenario,
    rule: Rule,
    name: &str,
    amiss: &str,
) -> (String, Option<Repair>) {
    let why_none = match remedy {
        Remedy::Found(best) => {
            return (in_words(scenario, rule, name, best), Some(scenario.repair(&best.changes)));
        }
        Remedy::NoneKnown { idle_release: None } => "no small edit is known to be safe".to_owned(),
        Remedy::NoneKnown { idle_release: Some(line) } => format!(
            "line {line} would give it up, but that callback never ran; no small edit is known to be safe"
        ),
        Remedy::CutShort => {
            "the search for a repair was cut short, so try a smaller scenario".to_owned()
        }
    };
    (format!("{amiss}; {why_none}"), None)
}

fn in_words(scenario: &Scenario, rule: Rule, name: &str, best: &Best) -> String {
    let Best { changes, remainder, broken, caution } = best;
    let mut text =
        condition(name, changes).filter(|_| rule == Rule::LeakUnreleased).unwrap_or_default();
    text += &steps(scenario, changes).join(", and ");
    if changes.iter().filter_map(|change| change.added()).any(keeps_in_field) {
        text += ", which is a new `RefPtr` member, or one with a setter that retains";
    }
    if let Some(caution) = caution {
        text += "; ";
        text += caution;
    }
    if rule == Rule::ObjectDead && changes.iter().any(|&change| keeps_alive(change)) {
        text += &format!("; or, if `{name}` is meant to be gone by then, stop using it");
    }
    if rule == Rule::LeakCycle
        && let [Change::Remove(line)] = changes[..]
        && scenario.op_at(line).is_some_and(|op| Keyword::of(deed(op)) == Keyword::Set)
    {
        text += ", which makes that pointer a raw one; or, if its owner is a node in a scene, set it in `on-enter` and clear it in `on-exit`";
    }
    if !broken.is_empty() {
        let engines = scenario.named_engines().iter().filter(|it| broken.contains(&it.edition()));
        let titles: Vec<String> = engines.map(Engine::title).collect();
        text += "; this suits this engine, but breaks the scenario under ";
        text += &titles.join(" and ");
    } else if remainder.errors > 0 {
        text += "; the scenario then still fails for another reason";
    }
    text
}

/// A scenario cannot tell a member from `static Foo* s_instance`. To release the second is to crash
/// the next `getInstance()`.
fn condition(name: &str, changes: &[Change]) -> Option<String> {
    let shortens_life = |change: &Change| match *change {
        Change::Remove(_) => false,
        Change::Replace(_, op) | Change::Before(_, op) | Change::After(_, op) => {
            matches!(call_in(op), Some((Verb::Release | Verb::Create, _)))
        }
    };
    changes.iter().any(shortens_life).then(|| {
        format!(
            "if `{name}` is a singleton or is kept in a static, change nothing, or its next use will crash; only if it belongs to one object and should die with it, "
        )
    })
}

fn keeps_in_field(op: Op) -> bool {
    matches!(op, Op::Member(Member::Set(_, _, Some(_))))
}

pub(super) fn keeps_alive(change: Change) -> bool {
    match change {
        Change::Remove(_) => false,
        Change::Replace(_, op) | Change::Before(_, op) | Change::After(_, op) => {
            matches!(call_in(op), Some((Verb::Retain | Verb::New, _))) || keeps_in_field(op)
        }
    }
}

fn steps(scenario: &Scenario, changes: &[Change]) -> Vec<String> {
    let code = |op: Op| format!("`{}`", scenario.spell(op));
    let mut steps = Vec::new();
    let mut rest = changes.iter().copied().peekable();
    while let Some(change) = rest.next() {
        let old = scenario.op_at(change.line());
        let old_code = old.map(code).unwrap_or_default();
        let puts_it_back = |next: &Change| matches!(*next, Change::Before(_, op) | Change::After(_, op) if Some(op) == old);
        steps.push(match change {
            Change::Remove(line) => match rest.next_if(puts_it_back) {
                Some(next) => format!("move {old_code} from line {line} to {}", place(next)),
                None => format!("remove {old_code} on line {line}"),
            },
            Change::Replace(line, op) => {
                format!("write {} in place of {old_code} on line {line}", code(op))
            }
            Change::Before(_, op) | Change::After(_, op) => {
                format!("add {} {}", code(op), place(change))
            }
        });
    }
    steps
}

fn place(change: Change) -> String {
    let side = if matches!(change, Change::Before(..)) { "before" } else { "after" };
    format!("{side} line {}", change.line())
}
