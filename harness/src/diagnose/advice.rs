//! The words of a diagnosis: what happened, what the real engine would do, and the fix.

use super::finding::{Finding, Level, Remark};
use super::incident::{Blame, Incident, Trouble, Warning};
use super::moment::holder_name;
use crate::program::{
    Cause, Event, FaultKind, Held, Holder, Id, LONG_LIST, Model, Op, Rule, RuleSet, Verb,
    holder_object,
};
use crate::source::scenario::Names;

/// How things stood when an incident happened.
pub(super) struct Circumstances<'a> {
    pub(super) model: &'a Model,
    pub(super) names: &'a Names<'a>,
    pub(super) op: Op,
    pub(super) rule_set: RuleSet,
    pub(super) cause: Cause,
    pub(super) in_drain: bool,
}

const CURED_BY_A_REFERENCE: [Rule; 4] =
    [Rule::ObjectDead, Rule::DestroyHeld, Rule::DestroyBusy, Rule::OwnerOverdrawn];

struct Advice {
    message: String,
    label: &'static str,
    engine_would: &'static str,
    fix: String,
    /// Another object that the message names.
    other: Option<Id>,
}

/// `incident` in words, without its history.
pub(super) fn word(incident: &Incident, now: &Circumstances) -> Finding {
    let object = incident.object();
    let (level, advice) = match incident.trouble {
        Trouble::Fault(kind) => (Level::Fault, fault(kind, object, now)),
        Trouble::Warning(kind) => (Level::Warning, warning(kind, incident, now)),
    };
    let name = object.map_or("", |object| now.names.of(object));
    let mut finding = Finding::new(level, Some(incident.rule()), incident.line, advice.message);
    finding.step = incident.step;
    finding.subject = object;
    let concerned = incident.objects.iter().chain(&advice.other);
    finding.objects = concerned.map(|&id| now.names.of(id).to_owned()).collect();
    finding.label = advice.label.into();
    finding.engine_would = advice.engine_would.into();
    finding.fix = match incident.cause {
        Some((Blame::Overdrew, line)) if CURED_BY_A_REFERENCE.contains(&incident.rule()) => {
            format!(
                "remove the release or autorelease on line {line}, or `retain {name}` before it"
            )
        }
        _ => advice.fix,
    };
    finding.cause = incident.cause.map(|(blame, line)| {
        let text = match blame {
            Blame::Overdrew => {
                "this gives away a reference that the caller does not own".to_owned()
            }
            Blame::Killed => format!("`{name}` is destroyed here"),
            Blame::Attached => format!("`{name}` gets its parent here"),
            Blame::Opened => "this reference is never given back".to_owned(),
        };
        Remark { line, text }
    });
    let blamed = incident.cause.map(|cause| cause.1);
    if let Some(line) = incident.destructor_line.filter(|&line| Some(line) != blamed) {
        finding.related.push(Remark { line, text: "it happens in this destructor line".into() });
    }
    finding
}

fn fault(kind: FaultKind, object: Option<Id>, now: &Circumstances) -> Advice {
    let Some(object) = object else { return underflow() };
    let Circumstances { model, names, op, rule_set, .. } = *now;
    let (name, record) = (names.of(object), model.objects().get(object.0 as usize));
    let first_operand = op.operands().next();
    match kind {
        FaultKind::Dead if record.is_none_or(|record| !record.made) => Advice {
            message: format!("`{name}` is used before the destructor that makes it has run"),
            label: "it does not exist yet",
            engine_would: "use a null or uninitialized pointer",
            fix: format!(
                "use `{name}` only after the object whose destructor makes it is destroyed"
            ),
            other: None,
        },
        FaultKind::Dead => Advice {
            message: format!("`{name}` is used after it was destroyed"),
            label: "used here",
            engine_would: "use freed or half-destroyed memory, with no check; it may crash now, later or never",
            fix: fix_for_dead(object, now),
            other: None,
        },
        FaultKind::Held => held(object, now),
        FaultKind::Busy => Advice {
            message: format!(
                "`{name}` would be destroyed while something is being removed from it"
            ),
            label: "its last reference goes in the middle of this",
            engine_would: "go on with the removal in freed memory, or assert",
            fix: format!("`retain {name}` before the removal and `release {name}` after it"),
            other: None,
        },
        FaultKind::Reparent => {
            let parent = record.and_then(|record| record.parent);
            Advice {
                message: format!(
                    "`{name}` already has the parent `{}`",
                    parent.map_or("", |id| names.of(id))
                ),
                label: "added a second time",
                engine_would: "assert in a debug build, and otherwise list it under both parents",
                fix: format!(
                    "`retain {name}`, `remove-from-parent {name}`, add it, then `release {name}`"
                ),
                other: parent,
            }
        }
        FaultKind::Cycle => {
            let parent = first_operand.unwrap_or(object);
            let up =
                std::iter::successors(Some(parent), |id| model.objects()[id.0 as usize].parent);
            let path: Vec<Id> = up.collect::<Vec<_>>().into_iter().rev().collect();
            Advice {
                message: format!(
                    "`{name}` would become its own ancestor: {}",
                    round_trip(&path, names)
                ),
                label: "this closes the cycle",
                engine_would: match rule_set {
                    RuleSet::V3_0 | RuleSet::V3_5 if parent != object => {
                        "assert, leak the cycle or overflow its stack; we have not run this case"
                    }
                    RuleSet::V3_0 => {
                        "hang (3.1) or overflow its stack (3.2) on a node added to itself"
                    }
                    RuleSet::V2_2 => {
                        "accept it; the cycle leaks, or overflows the stack at removal"
                    }
                    RuleSet::V3_5 => {
                        "accept a node added to itself, which leaks or overflows the stack at removal"
                    }
                    _ => unreachable!("the harness does not know {rule_set:?}"),
                },
                fix: "add it to a node outside its own tree".to_owned(),
                other: Some(parent).filter(|&parent| parent != object),
            }
        }
        FaultKind::Underflow => underflow(),
        FaultKind::Overflow => Advice {
            message: format!(
                "the count of `{name}` would pass its maximum of {}",
                model.count(object)
            ),
            label: "one reference too many",
            engine_would: "let its 32-bit count wrap round, and later free an object that is in use",
            fix: format!(
                "find the reference to `{name}` that is taken again and again and never released"
            ),
            other: None,
        },
        _ => unreachable!("the harness does not know {kind:?}"),
    }
}

fn fix_for_dead(object: Id, now: &Circumstances) -> String {
    let Circumstances { model, names, op, cause, .. } = *now;
    let name = names.of(object);
    let verb = match (cause, op) {
        (Cause::Line(owner, index), _) => Some(model.objects()[owner.0 as usize].actions[index].0),
        (_, Op::Call(verb, _)) => Some(verb),
        _ => None,
    };
    // Only `delete` can kill an object to which the caller still has a reference.
    if model.objects()[object.0 as usize].balance > 0 {
        format!("`release {name}` in place of the `delete`, once its last user is done with it")
    } else if matches!(verb, Some(Verb::Release | Verb::Autorelease)) || op == Op::Delete(object) {
        format!("remove this: the caller has no reference to `{name}` left to give up")
    } else if matches!(cause, Cause::Line(..)) && model.events().contains(&Event::Destroyed(object))
    {
        format!(
            "do not touch `{name}` from this destructor, which runs after its destruction has begun"
        )
    } else {
        format!("`retain {name}` while it is alive and `release {name}` after its last use")
    }
}

fn held(object: Id, now: &Circumstances) -> Advice {
    let Circumstances { model, names, op, rule_set, in_drain, .. } = *now;
    let name = names.of(object);
    let holder =
        model.ledger().holders(Held::Object(object)).next().map_or(Holder::Pool(0), |h| h.0);
    let deleted = op == Op::Delete(object);
    let holder_text = match holder {
        Holder::Children(node) if model.count(node) == 0 => {
            format!("the child list of the dead `{}`", names.of(node))
        }
        Holder::Children(_) | Holder::Items(_) | Holder::Pool(_) => holder_name(holder, names),
    };
    Advice {
        message: format!("`{name}` would be destroyed while {holder_text} still holds it"),
        label: if deleted { "deleted here" } else { "its count reaches 0 here" },
        engine_would: match holder {
            Holder::Children(_) | Holder::Items(_) => {
                "free it with no check, and use the freed memory when the holder is next used"
            }
            Holder::Pool(_) if deleted || in_drain || rule_set == RuleSet::V2_2 => {
                "free it with no assertion, and use the freed memory when the pool reaches its entry"
            }
            Holder::Pool(_) => {
                "assert in a debug build, and otherwise use the freed memory at the pool's next drain"
            }
        },
        fix: format!(
            "do not `delete {name}`: release your own reference, if any, and let {holder_text} release the rest"
        ),
        other: holder_object(holder).filter(|&holder| holder != object),
    }
}

fn underflow() -> Advice {
    Advice {
        message: "`pop` has no nested pool to close".to_owned(),
        label: "only the base pool is open",
        engine_would: "be left without a current pool; this `pop` matches no scope in real code",
        fix: "add the matching `push`, or write `drain` to empty the base pool".to_owned(),
        other: None,
    }
}

fn warning(kind: Warning, incident: &Incident, now: &Circumstances) -> Advice {
    let Circumstances { names, rule_set, .. } = *now;
    let name = incident.objects.first().map_or("", |&object| names.of(object));
    let hanging = match incident.hanging {
        0 => String::new(),
        1 => ", and 1 more object hangs from it".to_owned(),
        more => format!(", and {more} more objects hang from it"),
    };
    let (message, label, engine_would, fix) = match kind {
        Warning::Overdrawn => (
            format!("the caller gave away more references to `{name}` than it took"),
            "",
            "do nothing in this run; in another order or version, the same line causes a use after free",
            String::new(),
        ),
        Warning::Lost => (
            format!("a destructor's autorelease of `{name}` is lost, so it can never die"),
            "this drain forgets what is autoreleased while it runs",
            if rule_set == RuleSet::V3_0 {
                "leak it, or use freed memory if the pool's vector is full"
            } else {
                "leak it"
            },
            "in a destructor, write `release` and not `autorelease`, and `new` and not `create`"
                .to_owned(),
        ),
        Warning::PoolOpen => (
            "a nested pool is still open at the end of the frame".to_owned(),
            "this frame reaches the nested pool only",
            if rule_set == RuleSet::V2_2 {
                "close that pool itself, so that your own `pop` drains the one below early"
            } else {
                "drain only that pool; what the outer pools hold piles up"
            },
            "`pop` each pool before the frame in which it was pushed ends".to_owned(),
        ),
        Warning::Unreleased => (
            format!("`{name}` leaks: the caller still holds a reference{hanging}"),
            "still alive after this",
            "leak it silently",
            format!("`release {name}` when it is no longer needed"),
        ),
        Warning::Cycle => (
            format!(
                "a cycle leaks: {}{hanging}",
                round_trip(&incident.objects[..incident.path], names)
            ),
            "still alive after this",
            "leak the whole cycle silently",
            "break the cycle with `erase` or `remove-child` first, or keep a plain pointer one way"
                .to_owned(),
        ),
    };
    Advice { message, label, engine_would, fix, other: None }
}

/// `a -> b -> a`, where each holds the next.
fn round_trip(path: &[Id], names: &Names) -> String {
    let mut stops: Vec<String> =
        path.iter().take(LONG_LIST).map(|&id| names.numbered(id)).collect();
    if path.len() > LONG_LIST {
        stops.push(format!("({} more)", path.len() - LONG_LIST));
    }
    stops.extend(path.first().map(|&id| names.numbered(id)));
    format!("`{}`", stops.join(" -> "))
}
