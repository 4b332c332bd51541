//! The words for `holder.busy` and `destroy.busy`, which say what the engine was in the middle of.

use crate::cause::circumstances::{Advice, Circumstances};
use crate::cause::trail::Stage;
use poolproof_harness::program::{Activity, Edition, Id, Keyword, Member, Op, Service};

/// The node that a walk of the tree has reached at this stage, and the method that it calls.
fn visit(stage: &Stage) -> Option<(Id, &'static str)> {
    match stage.activity? {
        Activity::Enter(node) => Some((node, "onEnter")),
        Activity::Exit(node) => Some((node, "onExit")),
        Activity::Cleanup(node) => Some((node, "cleanup")),
        _ => None,
    }
}

/// `destroy.busy`
pub(crate) fn destroy_busy(object: Id, now: &Circumstances) -> Advice {
    let name = now.names.of(object);
    let mut stages = now.trail.stages().iter().rev();
    let (during, engine_would, until) = stages.find_map(|it| use_of(object, it, now)).unwrap_or((
        "while something is being removed from it".to_owned(),
        "go on with the removal in freed memory, or assert",
        "the removal is over",
    ));
    Advice {
        message: format!("`{name}` would be destroyed {during}"),
        label: "its last reference goes in the middle of this",
        engine_would,
        fix: format!("something has to hold `{name}` until {until}"),
        other: None,
    }
}

/// What `stage` does with `object` other than remove from it: when, with what result, until when.
fn use_of(
    object: Id,
    stage: &Stage,
    now: &Circumstances,
) -> Option<(String, &'static str, &'static str)> {
    const GOES_ON: &str = "free it, and then go on with the call in freed memory";
    const RETURNS: &str = "the call has returned";
    if let Some((_, method)) = visit(stage).filter(|&(node, _)| node == object) {
        return Some((format!("during its own `{method}`"), GOES_ON, RETURNS));
    }
    let op = stage.own_deed()?;
    let is_first = op.operands().next() == Some(object);
    let (during, engine_would) = match op {
        Op::Member(Member::Set(_, field, _)) if is_first => {
            let field = now.names.field_or_key(field);
            (format!("while its field `{field}` is being set"), "store the pointer in freed memory")
        }
        Op::Member(Member::Put(_, key, _) | Member::EraseKey(_, key)) if is_first => {
            (format!("while its key `{}` is being changed", now.names.field_or_key(key)), GOES_ON)
        }
        Op::Member(Member::Put(map, _, value))
            if value == object && now.model.rules().services.put_releases_first =>
        {
            (
                format!("while it is being put into `{}`", now.names.of(map)),
                "release the old value first, and then store and retain freed memory; 3.9 and later retain first",
            )
        }
        Op::Member(Member::PurgeUnused(_)) if is_first => {
            ("while it is being purged".to_owned(), GOES_ON)
        }
        Op::Service(Service::Unschedule(_)) if is_first => {
            ("while the scheduler, which has its last reference, lets go of it".to_owned(), GOES_ON)
        }
        Op::Service(Service::ReplaceScene(_)) if is_first => (
            "while it replaces the top scene".to_owned(),
            "release the scene that it replaces first, and then retain freed memory",
        ),
        Op::Service(Service::StopActions(_)) if is_first && now.edition >= Edition::Axmol => (
            "while the action manager, which has its last reference, stops its actions".to_owned(),
            "release it while it is still listed, so that its destructor releases it again",
        ),
        Op::AddChild(_, child) if is_first => {
            (format!("while its new child `{}` is entering", now.names.of(child)), GOES_ON)
        }
        _ => return None,
    };
    Some((during, engine_would, RETURNS))
}

/// `holder.busy`. `owner` is that of the list, unless the list is a service's own.
pub(crate) fn holder_busy(owner: Option<Id>, now: &Circumstances) -> Advice {
    let (message, engine_would) = match owner {
        Some(owner) => objects_list(owner, now),
        None => services_list(now),
    };
    Advice {
        message,
        label: "the engine is in the middle of this",
        engine_would,
        fix: "the callback's change has to wait until the engine is done, or come before it begins"
            .to_owned(),
        other: None,
    }
}

fn objects_list(owner: Id, now: &Circumstances) -> (String, &'static str) {
    let name = now.names.of(owner);
    let stage = now.trail.innermost();
    let keyword = Keyword::of(stage.deed.op);
    if matches!(stage.activity, Some(Activity::Cleanup(_)))
        || matches!(keyword, Keyword::RunAction | Keyword::StopActions)
    {
        (
            format!("the actions of `{name}` are changed while the action manager releases them"),
            "change or free the list that it is working through, and may release an action twice",
        )
    } else if let Op::Member(Member::Set(_, field, _)) = stage.deed.op {
        let field = now.names.field_or_key(field);
        (
            format!("field `{field}` of `{name}` is set while it releases its old value"),
            "still find the old value in the field, and so release it twice or overwrite the new one",
        )
    } else if matches!(keyword, Keyword::Put | Keyword::EraseKey) {
        (
            format!("the map `{name}` is changed while it releases a value"),
            "go on with an entry that the change may have moved or freed",
        )
    } else if matches!(keyword, Keyword::Insert | Keyword::Erase | Keyword::PurgeUnused) {
        (
            format!("the container `{name}` is changed while it releases an item"),
            "go on from a position that the change may have made stale, with no check",
        )
    } else {
        child_list(owner, now)
    }
}

fn child_list(parent: Id, now: &Circumstances) -> (String, &'static str) {
    const STALE_WALK: &str = "go on with the bounds that it fixed beforehand, and so may skip a child, visit one twice or use freed memory";
    let name = now.names.of(parent);
    let removed = now.trail.deed().op.operands().last();
    for pair in now.trail.stages().windows(2).rev() {
        let Some((child, _)) = visit(&pair[1]) else { continue };
        let walk = |method| {
            format!("the children of `{name}` are changed while its `{method}` is walking them")
        };
        if let Some((_, method)) = visit(&pair[0]).filter(|&(node, _)| node == parent) {
            return (walk(method), STALE_WALK);
        }
        let is_child = now.model.object(child).parent == Some(parent);
        let keyword = pair[0].own_deed().filter(|_| is_child).map(Keyword::of);
        if keyword == Some(Keyword::RemoveChildren) {
            return (walk("removeAllChildren"), STALE_WALK);
        }
        if matches!(keyword, Some(Keyword::RemoveChild | Keyword::RemoveFromParent)) {
            let leaving = now.names.of(child);
            if removed == Some(child) || removed == Some(parent) {
                return (
                    format!("`{leaving}` is removed from `{name}` again during its own removal"),
                    "remove it twice over; the outer removal then goes on with a child that is gone",
                );
            }
            return (
                format!(
                    "an earlier child of `{name}` is removed during the removal of `{leaving}`"
                ),
                "erase by the index that it found before the callback, and so release another child or overrun the list; 2.2 looks the child up again",
            );
        }
    }
    (
        format!("the child list of `{name}` is used while it releases a child"),
        "still list what it has released, and so may use freed memory, or release the wrong child",
    )
}

fn services_list(now: &Circumstances) -> (String, &'static str) {
    let stage = now.trail.innermost();
    let keyword = stage.own_deed().map(Keyword::of);
    let is_cleanup = matches!(stage.activity, Some(Activity::Cleanup(_)));
    // The action manager takes no turn during `quit`, and only `quit` clears the scheduler.
    let (message, engine_would) = if keyword == Some(Keyword::Unschedule)
        || is_cleanup && now.model.services().has_quit()
    {
        (
            "an update is unscheduled while the scheduler is being cleared",
            "go on to the entry that it had already fetched, which is freed",
        )
    } else if keyword == Some(Keyword::StopActions) || is_cleanup {
        (
            "actions are stopped while the action manager lets go of a target",
            "go on to the target that it had already fetched, whose entry may be freed",
        )
    } else if matches!(
        keyword,
        Some(Keyword::RunScene | Keyword::ReplaceScene | Keyword::PushScene | Keyword::PopScene)
    ) {
        (
            "the Director's stack is changed while it releases a scene",
            "still refer to the dying scene, and so may release it twice or lose the new one",
        )
    } else {
        (
            "the touch dispatcher's delegates are changed while it releases one",
            "search a list that still has the dying handler, and may use freed memory",
        )
    };
    (message.to_owned(), engine_would)
}
