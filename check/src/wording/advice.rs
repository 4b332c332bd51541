//! The words of a diagnosis: what happened, what the real engine would do, and what is amiss.
//!
//! Nothing here tells the user what to edit, since only a replayed repair may do that.

use crate::cause::circumstances::{Advice, Circumstances, Standing};
use crate::cause::moment::callback_name;
use crate::cause::own_destructor;
use crate::finding::{Finding, Level, Remark};
use crate::warnings::incident::{Blame, Incident, TOO_FEW_REFERENCES, Trouble, Warning};
use crate::wording::busy_advice::{destroy_busy, holder_busy};
use crate::wording::service_advice::{
    action_running, camera, registered, running, scene_state, stranded, twice,
};
use poolproof_harness::program::{
    Callback, Edition, FaultKind, Held, Holder, Id, Keyword, LONG_LIST, Op, RuleSet, Verb,
};
use poolproof_harness::scenario::Names;
use poolproof_harness::scenario::holder_name;

/// `incident` in words, without its history.
pub(crate) fn word(incident: &Incident, standing: Standing, now: &Circumstances) -> Finding {
    let object = incident.object();
    let is_dead = incident.trouble == Trouble::Fault(FaultKind::Dead);
    let dying = object.filter(|&object| is_dead && own_destructor::is_running(object, now));
    let (level, mut advice) = match incident.trouble {
        Trouble::Fault(kind) => (Level::Fault, fault(kind, object, standing, now)),
        Trouble::Warning(kind) => (Level::Warning, warning(kind, incident, now)),
    };
    if let Some(object) = dying {
        advice = own_destructor::reword(advice, object, now);
    }
    let name = object.map_or("", |object| now.names.of(object));
    let mut finding = Finding::new(level, Some(incident.rule()), incident.line, advice.message);
    finding.step = incident.step;
    finding.subject = object;
    let concerned = incident.objects.iter().chain(&advice.other);
    finding.objects = concerned.map(|&id| now.names.of(id).to_owned()).collect();
    finding.label = advice.label.into();
    finding.engine_would = advice.engine_would.into();
    finding.fix = match incident.cause {
        Some((Blame::Overdrew, line))
            if dying.is_none() && TOO_FEW_REFERENCES.contains(&incident.rule()) =>
        {
            format!("by line {line}, more references to `{name}` are given away than were taken")
        }
        _ => advice.fix,
    };
    finding.cause = incident.cause.map(|(blame, line)| Remark { line, text: charge(blame, name) });
    let blamed = incident.cause.map(|cause| cause.1);
    if let Some((callback, line)) = incident.callback_line.filter(|it| Some(it.1) != blamed) {
        let text = if callback == Callback::Destroy {
            "it happens in this destructor line".to_owned()
        } else {
            format!("it happens in this line of the {}", callback_name(callback))
        };
        finding.related.push(Remark { line, text });
    }
    finding
}

/// What the blamed line did. `name` is that of the finding's object.
fn charge(blame: Blame, name: &str) -> String {
    match blame {
        Blame::Overdrew => "this gives away a reference that the caller does not own".to_owned(),
        Blame::Killed => format!("`{name}` is destroyed here"),
        Blame::Attached => format!("`{name}` gets its parent here"),
        Blame::Opened => "this reference is never given back".to_owned(),
        Blame::LetGo => format!("this callback line would destroy `{name}`"),
        Blame::Disturbed => "this callback line makes the change".to_owned(),
        Blame::Entered => format!("`{name}` gets its `onEnter` here"),
        Blame::MissedExit => format!("this takes `{name}` out of the tree, yet it stays running"),
        Blame::Listened => format!("this registers `{name}` with the touch dispatcher"),
        Blame::Scheduled => format!("this registers `{name}` with the scheduler"),
        Blame::Started => format!("`{name}` starts here"),
        Blame::Animated => format!("this makes the action manager hold `{name}`"),
        Blame::SkippedCleanup => "this removal skips cleanup".to_owned(),
        Blame::SuspendedScene => "this switch leaves the old scene without cleanup".to_owned(),
        Blame::DroppedScene => "this drops a waiting scene without cleanup".to_owned(),
        Blame::RanScene => "this chose the scene that is running".to_owned(),
        Blame::SceneWaits => "this scene starts to run only in the next frame".to_owned(),
        Blame::PoppedLast => "this pops the last scene, which ends the Director".to_owned(),
        Blame::Blinded => format!("this drops the default camera of `{name}`"),
        Blame::Quit => "the Director ends here".to_owned(),
    }
}

fn fault(kind: FaultKind, object: Option<Id>, standing: Standing, now: &Circumstances) -> Advice {
    let Circumstances { model, names, edition, .. } = *now;
    let name = object.map_or("", |object| names.of(object));
    let record = object.and_then(|object| model.objects().get(object.0 as usize));
    let first_operand = now.trail.deed().op.operands().next();
    let (owner, object) = (object, || object.expect("this kind of fault has an object"));
    match kind {
        FaultKind::Dead if !model.account(object()).made => unmade(name, standing),
        FaultKind::Dead if matches!(now.trail.deed().op, Op::Touch(_)) => Advice {
            message: format!("`{name}` is touched after it was destroyed"),
            label: "touched here",
            engine_would: "not call the node at all, once its listeners are gone",
            fix: format!(
                "no touch can reach a dead node that has no listener, so if `{name}` is meant to be gone by now, remove this line"
            ),
            other: None,
        },
        FaultKind::Dead => Advice {
            message: format!("`{name}` is used after it was destroyed"),
            label: "used here",
            engine_would: if !standing.deleted && checks_count(object(), now) {
                "assert in a debug build if the count still reads 0, and otherwise use freed or half-destroyed memory"
            } else {
                "use freed or half-destroyed memory, with no check; it may crash now, later or never"
            },
            fix: if standing.deleted {
                format!(
                    "`delete` destroys `{name}` whatever its count, so no reference can keep it; nothing may use it afterwards"
                )
            } else if let Some(holder) = standing.last_holder {
                let holder = holder_name(holder, names);
                format!("{holder} had the last reference, and {}", dangling(name))
            } else {
                dangling(name)
            },
            other: None,
        },
        FaultKind::Held => held(object(), standing, now),
        FaultKind::Busy => destroy_busy(object(), now),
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
            let object = object();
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
                },
                fix: "a node can be added only to a node outside its own tree".to_owned(),
                other: Some(parent).filter(|&parent| parent != object),
            }
        }
        FaultKind::Underflow => underflow(),
        FaultKind::Overflow => Advice {
            message: format!(
                "the count of `{name}` would pass its maximum of {}",
                model.count(object())
            ),
            label: "one reference too many",
            engine_would: "let its 32-bit count wrap round, and later free an object that is in use",
            fix: format!("references to `{name}` are taken faster than they are given back"),
            other: None,
        },
        FaultKind::HolderBusy => holder_busy(owner, now),
        FaultKind::Running => running(object(), now),
        FaultKind::Registered => registered(object(), now),
        FaultKind::ActionRunning => action_running(object(), now),
        FaultKind::SceneState => scene_state(now),
        FaultKind::Camera => camera(object(), now),
        FaultKind::Twice => twice(object(), now),
    }
}

/// Only the user knows which of the two it is, and the remedy for either does harm to the other.
fn dangling(name: &str) -> String {
    format!(
        "a pointer keeps nothing alive: if `{name}` is meant to be gone by now, withdraw the callback or clear the pointer that still reaches it; if it is stored for later use, whatever stores it has to take a reference and give it back in its destructor"
    )
}

fn unmade(name: &str, standing: Standing) -> Advice {
    let maker = standing.maker.unwrap_or(Callback::Destroy);
    let callback = callback_name(maker);
    Advice {
        message: format!("`{name}` is used before the {callback} that makes it has run"),
        label: "it does not exist yet",
        engine_would: "use a null or uninitialized pointer",
        fix: if maker == Callback::Destroy {
            format!("`{name}` exists only once the object whose destructor makes it is destroyed")
        } else {
            format!("`{name}` exists only once the {callback} that makes it has run")
        },
        other: None,
    }
}

/// Whether the call that names the dead `object` retains or releases it. Both assert a count above 0.
fn checks_count(object: Id, now: &Circumstances) -> bool {
    use Keyword::{
        AddChild, Frame, Insert, PushScene, Put, ReplaceScene, RunAction, RunScene, Set,
    };
    let op = now.trail.deed().op;
    let keyword = Keyword::of(op);
    let retains_second = matches!(keyword, AddChild | Insert | RunAction | Set | Put);
    let retains_scene = matches!(keyword, RunScene | ReplaceScene | PushScene | Frame);
    let Op::Call(verb, _) = op else {
        return retains_scene || retains_second && op.operands().next() != Some(object);
    };
    match verb {
        Verb::Retain | Verb::Release => true,
        // 2.2's pool retains what it is given.
        Verb::Autorelease => now.edition < Edition::V3_0,
        Verb::New | Verb::Create | Verb::Use => false,
    }
}

/// The way from `root` down to `leaf` and round again. Only the end of a long one is walked.
fn ancestry(root: Id, leaf: Id, now: &Circumstances) -> String {
    let up = std::iter::successors(Some(leaf), |id| now.model.object(*id).parent);
    let mut path: Vec<Id> = up.take(LONG_LIST).collect();
    path.reverse();
    if path[0] == root {
        return round_trip(&path, now.names);
    }
    let stops: Vec<String> = path.iter().map(|&id| now.names.numbered(id)).collect();
    format!("`{0} -> ... -> {1} -> {0}`", now.names.numbered(root), stops.join(" -> "))
}

fn held(object: Id, standing: Standing, now: &Circumstances) -> Advice {
    let Circumstances { model, names, edition, in_drain, .. } = *now;
    let name = names.of(object);
    let holders = || model.ledger().holders(Held::Object(object)).map(|(holder, _)| holder);
    // A pool's entry would soon go anyway, so any other holder says more.
    let lasting = holders().find(|holder| !matches!(holder, Holder::Pool(_)));
    let holder = lasting.or(holders().next()).unwrap_or(Holder::Pool(0));
    let deleted = now.trail.deed().op == Op::Delete(object);
    // From 3.0, a last release looks through the pools, unless the current one is being drained.
    let asserts = standing.entries > 0 && !deleted && !in_drain && edition >= Edition::V3_0;
    let is_running = model.services().is_running(object) && edition >= Edition::V3_0;
    let holder_text = match holder {
        Holder::Children(node) if model.count(node) == 0 => {
            format!("the child list of the dead `{}`", names.of(node))
        }
        _ => holder_name(holder, names),
    };
    Advice {
        message: format!("`{name}` would be destroyed while {holder_text} still holds it"),
        label: if deleted { "deleted here" } else { "its count reaches 0 here" },
        engine_would: match (lasting.is_none(), asserts) {
            (_, false) if is_running => {
                "assert \"Node still marked as running\" in a debug build, and otherwise use the freed memory when a holder reaches it"
            }
            (false, true) => {
                "assert in a debug build, as a pool holds it too, and otherwise use the freed memory when a holder reaches it"
            }
            (false, false) => {
                "free it with no check, and use the freed memory when the holder is next used"
            }
            (true, false) => {
                "free it with no assertion, and use the freed memory when the pool reaches its entry"
            }
            (true, true) => {
                "assert in a debug build, and otherwise use the freed memory at the pool's next drain"
            }
        },
        fix: format!("`{name}` has to live until {holder_text} lets go of it"),
        other: holder.owner().filter(|&owner| owner != object),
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
        Warning::Service => return stranded(incident, &hanging, now),
        Warning::Overdrawn => (
            format!("the caller gave away more references to `{name}` than it took"),
            "",
            "do nothing in this run; in another order or version, the same line causes a use after free",
            String::new(),
        ),
        Warning::Lost => (
            format!("a destructor's autorelease of `{name}` is lost, so it can never die"),
            "this drain forgets what is autoreleased while it runs",
            if edition.rule_set() == RuleSet::V3_0 {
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
            if edition < Edition::V3_0 {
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
            format!(
                "if `{name}` is meant to last until the process ends, as a singleton is, it needs no change; otherwise whatever keeps the pointer has to take one reference and give it back in its destructor, since any earlier line may come before another use"
            ),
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
