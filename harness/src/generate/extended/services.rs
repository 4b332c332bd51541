//! Phrases about scenes, actions, updates and touches.

use super::core::frame;
use super::draft::{Draft, MOST_STEPS, Phrase, any};
use crate::program::{Callback, Holder, Id, Kind, Line, Op, Service, Verb};
use std::num::NonZeroU32;

/// Each phrase with its weight.
pub(super) const PHRASES: &[(usize, Phrase)] = &[
    (6, change_scene),
    (3, pop_scene),
    (4, add_active_child),
    (8, run_action),
    (3, stop_actions),
    (2, restart_actions),
    (5, schedule),
    (3, unschedule),
    (5, listen),
    (2, unlisten),
];

/// Those that no callback may say.
pub(super) const TOP_LEVEL: &[(usize, Phrase)] = &[(18, frame), (7, touch)];

/// Ways to faults that chance seldom finds.
pub(super) const HOSTILE: &[Phrase] = &[enter_with_dying_child, lose_camera];

/// A running node, more often than not.
fn actor(d: &mut Draft) -> Option<Id> {
    let running = d.node(|d, id| d.model.services().is_running(id));
    running.filter(|_| !d.once_in(3)).or_else(|| d.node(any))
}

pub(super) fn change_scene(d: &mut Draft) -> Option<Vec<Op>> {
    let has_begun = d.model.services().running_scene().is_some();
    let call = match d.below(8) {
        0..=5 if !has_begun && !d.in_callback => Service::RunScene,
        0..=3 | 7 => Service::ReplaceScene,
        _ => Service::PushScene,
    };
    if d.once_in(5) {
        return Some(vec![Op::Service(call(d.pick(&[Kind::Scene], any)?))]);
    }
    Some(d.with_new(Kind::Scene, |d, scene| {
        let mut ops = if d.once_in(3) { activity(d, scene) } else { Vec::new() };
        for _ in 0..d.below(if d.in_callback { 2 } else { 3 }) {
            ops.extend(active_child(d, scene));
        }
        ops.push(Op::Service(call(scene)));
        ops
    }))
}

/// Popping the last scene ends the game, so that is seldom done.
fn pop_scene(d: &mut Draft) -> Option<Vec<Op>> {
    let has_more = d.model.ledger().objects(Holder::Stack).nth(1).is_some();
    (has_more || d.once_in(12)).then(|| vec![Op::Service(Service::PopScene)])
}

/// Registers `node` with one of the services.
fn activity(d: &mut Draft, node: Id) -> Vec<Op> {
    match d.below(4) {
        0 => new_action(d, node),
        1 => vec![Op::Service(Service::Schedule(node))],
        2 => vec![Op::Service(Service::Listen(node))],
        _ => Vec::new(),
    }
}

fn active_child(d: &mut Draft, parent: Id) -> Vec<Op> {
    d.with_new(Kind::Node, |d, child| {
        let mut ops = activity(d, child);
        let position = if d.once_in(2) { 0 } else { ops.len() };
        ops.insert(position, Op::AddChild(parent, child));
        ops
    })
}

fn add_active_child(d: &mut Draft) -> Option<Vec<Op>> {
    let parent = actor(d)?;
    Some(active_child(d, parent))
}

fn run(d: &mut Draft, node: Id, action: Id) -> Op {
    let steps = if d.once_in(3) { 1 } else { d.below(MOST_STEPS + 1) };
    Op::Service(Service::RunAction(node, action, NonZeroU32::new(steps as u32)))
}

fn new_action(d: &mut Draft, node: Id) -> Vec<Op> {
    d.with_new(Kind::Action, |d, action| vec![run(d, node, action)])
}

fn is_target(d: &Draft, node: Id) -> bool {
    d.model.ledger().services_holding(node).any(|holder| holder == Holder::Targets)
}

fn run_action(d: &mut Draft) -> Option<Vec<Op>> {
    let node = d.node(is_target).filter(|_| d.once_in(2)).or_else(|| actor(d))?;
    if d.once_in(4) {
        // A callback may find an action free that is running now.
        let is_free =
            |d: &Draft, id| d.in_callback || d.model.ledger().services_holding(id).next().is_none();
        if let Some(action) = d.pick(&[Kind::Action], is_free) {
            return Some(vec![run(d, node, action)]);
        }
    }
    Some(new_action(d, node))
}

fn stop_actions(d: &mut Draft) -> Option<Vec<Op>> {
    Some(vec![Op::Service(Service::StopActions(d.node(is_target)?))])
}

fn restart_actions(d: &mut Draft) -> Option<Vec<Op>> {
    let node = d.node(is_target)?;
    let mut ops = vec![Op::Service(Service::StopActions(node))];
    for _ in 0..=d.below(2) {
        ops.extend(new_action(d, node));
    }
    Some(ops)
}

fn schedule(d: &mut Draft) -> Option<Vec<Op>> {
    Some(vec![Op::Service(Service::Schedule(actor(d)?))])
}

fn unschedule(d: &mut Draft) -> Option<Vec<Op>> {
    let node = d.node(|d, id| d.model.services().is_scheduled(id))?;
    let mut ops = vec![Op::Service(Service::Unschedule(node))];
    if d.once_in(4) {
        ops.push(Op::Service(Service::Schedule(node)));
    }
    Some(ops)
}

fn listen(d: &mut Draft) -> Option<Vec<Op>> {
    let call = if d.once_in(3) { Service::ListenFixed } else { Service::Listen };
    Some(vec![Op::Service(call(actor(d)?))])
}

fn listens(d: &Draft, node: Id) -> bool {
    d.model.services().has_tied_listener(node) || d.model.services().has_fixed_listener(node)
}

fn unlisten(d: &mut Draft) -> Option<Vec<Op>> {
    let node = d.node(listens)?;
    let mut ops = vec![Op::Service(Service::Unlisten(node))];
    if d.once_in(4) {
        let again = if d.once_in(2) { Service::ListenFixed } else { Service::Listen };
        ops.push(Op::Service(again(node)));
    }
    Some(ops)
}

fn touch(d: &mut Draft) -> Option<Vec<Op>> {
    Some(vec![Op::Touch(d.node(listens)?)])
}

/// A child's destructor adds its former parent, which still lists it, to a running node.
fn enter_with_dying_child(d: &mut Draft) -> Option<Vec<Op>> {
    let stage = actor(d)?;
    Some(d.with_new(Kind::Node, |d, parent| {
        let child = d.fresh(Kind::Node);
        vec![
            Op::Call(Verb::New, child),
            Op::AddChild(parent, child),
            Op::Call(Verb::Release, child),
            Op::on(Callback::Destroy, child, Line::AddChild(stage, parent)),
            Op::RemoveChildren(parent),
        ]
    }))
}

fn lose_camera(d: &mut Draft) -> Option<Vec<Op>> {
    let scene = d.model.services().running_scene()?;
    Some(vec![Op::Service(Service::RemoveChildrenNoCleanup(scene)), Op::RemoveChildren(scene)])
}

/// The usual fix for a node that would die while a service still points at it.
pub(super) fn sign_off(d: &Draft, node: Id) -> Vec<Op> {
    let mut ops = Vec::new();
    if d.model.services().has_fixed_listener(node) {
        ops.push(Op::Service(Service::Unlisten(node)));
    }
    if d.model.services().is_scheduled(node) {
        ops.push(Op::Service(Service::Unschedule(node)));
    }
    ops
}
