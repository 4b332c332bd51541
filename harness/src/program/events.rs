//! Questions about the model and its events.

use poolproof_model::{Event, Fault, Held, Holder, Id, Model, Verb};

/// The faults among `events`, in order.
pub fn faults(events: &[Event]) -> impl Iterator<Item = Fault> {
    events
        .iter()
        .filter_map(|event| if let Event::Fault(fault) = *event { Some(fault) } else { None })
}

/// The objects that `events` destroy, in order.
pub fn destroyed(events: &[Event]) -> impl Iterator<Item = Id> {
    events
        .iter()
        .filter_map(|event| if let Event::Destroyed(id) = *event { Some(id) } else { None })
}

/// The objects whose counts these events may have changed, with repeats.
pub fn involved(events: &[Event]) -> impl Iterator<Item = Id> {
    events.iter().filter_map(|event| {
        let (Event::Call(_, id, _)
        | Event::Took(_, Held::Object(id))
        | Event::LetGo(_, Held::Object(id))
        | Event::Destroyed(id)) = *event
        else {
            return None;
        };
        Some(id)
    })
}

/// Whether the caller gives away a reference that it does not own.
pub fn is_overdraft(event: &Event) -> bool {
    matches!(event, Event::Call(Verb::Release | Verb::Autorelease, _, ..=0))
}

/// Whether the Director has a scene, running or not.
pub fn has_scene(model: &Model) -> bool {
    model.services().running_scene().is_some()
        || model.ledger().objects(Holder::Stack).next().is_some()
}

/// Whether the latest operation was refused: its first event is a fault.
pub fn was_refused(model: &Model) -> bool {
    matches!(model.events().first(), Some(Event::Fault(_)))
}
