//! The words of a diagnosis: what happened, what the real engine would do, and what is amiss.
//!
//! Nothing here tells the user what to edit, since only a replayed repair may do that.

use super::finding::{Finding, Level, Remark};
use super::incident::{Blame, Incident, TOO_FEW_REFERENCES, Trouble, Warning};
use super::moment::holder_name;
use crate::program::{
    Cause, Edition, FaultKind, Held, Holder, Id, LONG_LIST, Model, Op, Rule, RuleSet, Verb,
    holder_object,
};
use crate::source::scenario::Names;

/// How things stood when an incident happened.
pub(super) struct Circumstances<'a> {
    pub(super) model: &'a Model,
    pub(super) names: &'a Names<'a>,
    pub(super) op: Op,
    pub(super) edition: Edition,
    pub(super) cause: Cause,
    pub(super) in_drain: bool,
}

/// What an object's history tells that the model does not.
#[derive(Clone, Copy, Default)]
pub(super) struct Standing {
    /// How many pool entries it has.
    pub(super) entries: i64,
    /// Whether `delete` destroyed it, which leaves the engine's count above 0.
    pub(super) deleted: bool,
}

struct Advice {
    message: String,
    label: &'static str,
    engine_would: &'static str,
    /// What is amiss, which stands as the `fix` unless a repair is found.
    fix: String,
    /// Another object that the message names.
    other: Option<Id>,
}

/// `incident` in words, without its history.
pub(super) fn word(incident: &Incident, standing: Standing, now: &Circumstances) -> Finding {
    let object = incident.object();
    let (level, advice) = match incident.trouble {
        Trouble::Fault(kind) => (Level::Fault, fault(kind, object, standing, now)),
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
        Some((Blame::Overdrew, line)) if TOO_FEW_REFERENCES.contains(&incident.rule()) => {
            format!("by line {line}, more references to `{name}` are given away than were taken")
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

fn fault(kind: FaultKind, object: Option<Id>, standing: Standing, now: &Circumstances) -> Advice {
    let Some(object) = object else {
        return if kind == FaultKind::Underflow { underflow() } else { by_rule(kind) };
    };
    let Circumstances { model, names, op, edition, .. } = *now;
    let (name, record) = (names.of(object), model.objects().get(object.0 as usize));
    let first_operand = op.operands().next();
    match kind {
        FaultKind::Dead if record.is_none_or(|record| !record.made) => Advice {
            message: format!("`{name}` is used before the destructor that makes it has run"),
            label: "it does not exist yet",
            engine_would: "use a null or uninitialized pointer",
            fix: format!(
                "`{name}` exists only once the object whose destructor makes it is destroyed"
            ),
            other: None,
        },
        FaultKind::Dead => Advice {
            message: format!("`{name}` is used after it was destroyed"),
            label: "used here",
            engine_would: if !standing.deleted && checks_count(object, now) {
                "assert in a debug build if the count still reads 0, and otherwise use freed or half-destroyed memory"
            } else {
                "use freed or half-destroyed memory, with no check; it may crash now, later or never"
            },
            fix: if standing.deleted {
                format!(
                    "`delete` destroys `{name}` whatever its count, so no reference can keep it; nothing may use it afterwards"
                )
            } else {
                format!(
                    "a pointer keeps nothing alive: either something holds `{name}` until here, or the program stops using it"
                )
            },
            other: None,
        },
        FaultKind::Held => held(object, standing, now),
        FaultKind::Busy => Advice {
            message: format!(
                "`{name}` would be destroyed while something is being removed from it"
            ),
            label: "its last reference goes in the middle of this",
            engine_would: "go on with the removal in freed memory, or assert",
            fix: format!("something has to hold `{name}` until the removal is over"),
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
                    "a node has one parent, so `{name}` has to leave the first, and survive that"
                ),
                other: parent,
            }
        }
        FaultKind::Cycle => {
            let parent = first_operand.unwrap_or(object);
            Advice {
                message: format!(
                    "`{name}` would become its own ancestor: {}",
                    ancestry(object, parent, now)
                ),
                label: "this closes the cycle",
                engine_would: match edition.rule_set() {
                    RuleSet::V3_5 if parent != object => {
                        "assert in a debug build of 3.17.2, 4.0 or Axmol, and otherwise leak the cycle or overflow its stack"
                    }
                    RuleSet::V3_0 if parent != object => {
                        "leak the cycle or overflow its stack, with no assertion; we have not run this case"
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
                    _ => unreachable!("the harness does not know {edition:?}"),
                },
                fix: "a node can be added only to a node outside its own tree".to_owned(),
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
            fix: format!("references to `{name}` are taken faster than they are given back"),
            other: None,
        },
        FaultKind::HolderBusy
        | FaultKind::Running
        | FaultKind::Registered
        | FaultKind::ActionRunning
        | FaultKind::SceneState
        | FaultKind::Camera
        | FaultKind::Twice => by_rule(kind),
        _ => unreachable!("the harness does not know {kind:?}"),
    }
}

fn by_rule(kind: FaultKind) -> Advice {
    Advice {
        message: format!("this breaks `{}`", Rule::of_fault(kind)),
        label: "here",
        engine_would: "assert or use freed memory",
        fix: String::new(),
        other: None,
    }
}

/// Whether the call that names the dead `object` retains or releases it. Both assert a count above 0.
fn checks_count(object: Id, now: &Circumstances) -> bool {
    let verb = match (now.cause, now.op) {
        (Cause::Line(owner, index), _) => {
            let (_, line) = now.model.objects()[owner.0 as usize].lines[index];
            let Op::Call(verb, _) = line.op() else { return false };
            verb
        }
        (_, Op::Call(verb, _)) => verb,
        (_, Op::AddChild(holder, _) | Op::Insert(holder, _)) if holder != object => Verb::Retain,
        _ => return false,
    };
    match verb {
        Verb::Retain | Verb::Release => true,
        // 2.2's pool retains what it is given.
        Verb::Autorelease => now.edition == Edition::V2_2,
        Verb::New | Verb::Create | Verb::Use => false,
    }
}

/// The way from `root` down to `leaf` and round again. Only the end of a long one is walked.
fn ancestry(root: Id, leaf: Id, now: &Circumstances) -> String {
    let up = std::iter::successors(Some(leaf), |id| now.model.objects()[id.0 as usize].parent);
    let mut path: Vec<Id> = up.take(LONG_LIST).collect();
    path.reverse();
    if path[0] == root {
        return round_trip(&path, now.names);
    }
    let stops: Vec<String> = path.iter().map(|&id| now.names.numbered(id)).collect();
    format!("`{0} -> ... -> {1} -> {0}`", now.names.numbered(root), stops.join(" -> "))
}

fn held(object: Id, standing: Standing, now: &Circumstances) -> Advice {
    let Circumstances { model, names, op, edition, in_drain, .. } = *now;
    let name = names.of(object);
    let holder =
        model.ledger().holders(Held::Object(object)).next().map_or(Holder::Pool(0), |h| h.0);
    let deleted = op == Op::Delete(object);
    // From 3.0, a last release looks through the pools, unless the current one is being drained.
    let asserts = standing.entries > 0 && !deleted && !in_drain && edition != Edition::V2_2;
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
            Holder::Children(_) | Holder::Items(_) if asserts => {
                "assert in a debug build, as a pool holds it too, and otherwise use the freed memory when a holder reaches it"
            }
            Holder::Children(_) | Holder::Items(_) => {
                "free it with no check, and use the freed memory when the holder is next used"
            }
            Holder::Pool(_) if !asserts => {
                "free it with no assertion, and use the freed memory when the pool reaches its entry"
            }
            Holder::Pool(_) => {
                "assert in a debug build, and otherwise use the freed memory at the pool's next drain"
            }
        },
        fix: format!("`{name}` has to live until {holder_text} lets go of it"),
        other: holder_object(holder).filter(|&holder| holder != object),
    }
}

fn underflow() -> Advice {
    Advice {
        message: "`pop` has no nested pool to close".to_owned(),
        label: "only the base pool is open",
        engine_would: "be left without a current pool; this `pop` matches no scope in real code",
        fix: "each `pop` needs a `push` of its own; what empties the base pool is `drain`"
            .to_owned(),
        other: None,
    }
}

fn warning(kind: Warning, incident: &Incident, now: &Circumstances) -> Advice {
    let Circumstances { names, edition, .. } = *now;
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
            if edition == Edition::V3_2 {
                "leak it, or use freed memory if the pool's vector is full"
            } else {
                "leak it"
            },
            "a destructor that runs in this drain cannot rely on the pool to release anything"
                .to_owned(),
        ),
        Warning::PoolOpen => (
            "a nested pool is still open at the end of the frame".to_owned(),
            "this frame reaches the nested pool only",
            if edition == Edition::V2_2 {
                "close that pool itself, so that your own `pop` drains the one below early"
            } else {
                "drain only that pool; what the outer pools hold piles up"
            },
            "a pool has to be closed within the frame in which it was pushed".to_owned(),
        ),
        Warning::Unreleased => (
            format!("`{name}` leaks: the caller still holds a reference{hanging}"),
            "still alive after this",
            "leak it silently",
            format!("each `new` or `retain` of `{name}` needs one `release` or `autorelease`"),
        ),
        Warning::Cycle => (
            format!(
                "a cycle leaks: {}{hanging}",
                round_trip(&incident.objects[..incident.path], names)
            ),
            "still alive after this",
            "leak the whole cycle silently",
            "each of these waits for another to die, so one link has to be undone, or be a plain pointer"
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
