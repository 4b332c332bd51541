//! A destructor's calls on its `Context`.

use super::keys::{key, lent_key};
use super::variables::{Data, raise};
use crate::api::outcome::{Answer, Note, Panic};
use crate::api::program::Step;
use crate::api::verb::Verb;
use poolproof_runtime::{Context, Error};

/// The destructor that an `on_destroy` adds.
pub(super) fn destructor(step: &Step) -> impl FnOnce(&mut Data, &mut Context<'_, Data>) + use<> {
    let steps = step.destructor.clone().unwrap_or_default();
    move |data, context| {
        assert_eq!(data.variables.object(context.id()), data.object);
        data.variables.note(Note::Destructor(data.object, data.number));
        steps.iter().for_each(|step| ask(step, data, context));
    }
}

fn ask(step: &Step, dying: &Data, context: &mut Context<'_, Data>) {
    let variables = &dying.variables;
    let ([first, second, ..], buffer) = (step.operands, &mut String::new());
    let [one, other, _, value] = step.operands.map(|number| variables.id(number));
    let read = |reply: Result<Answer, Error>| {
        variables.note(Note::Read(reply.map_err(|error| variables.failure(error.into()))));
    };
    let object = |id: Option<_>| Answer::Object(id.map(|id| variables.object(id)));
    match step.verb {
        Verb::Alloc => variables.make(first, |data| context.alloc(data)),
        Verb::Create => variables.make(first, |data| context.create(data)),
        Verb::Retain => context.retain(one),
        Verb::Release => context.release(one),
        Verb::Autorelease => context.autorelease(one),
        Verb::Delete => context.delete(one),
        Verb::AddChild => context.add_child(one, other),
        Verb::RemoveChild => context.remove_child(one, other),
        Verb::RemoveChildren => context.remove_children(one),
        Verb::RemoveFromParent => context.remove_from_parent(one),
        Verb::Insert => context.insert(one, other),
        Verb::Erase => context.erase(one, other),
        Verb::Set => context.set(one, key(step), value),
        Verb::Unset => context.set(one, key(step), None),
        Verb::Put => context.put(one, lent_key(step, buffer), value),
        Verb::EraseKey => context.erase_key(one, lent_key(step, buffer)),
        Verb::PurgeUnused => context.purge_unused(one),
        Verb::OnDestroy => context.on_destroy(one, destructor(step)),
        Verb::Touch => context.touch(one),
        Verb::Panic => raise(Panic::Destructor(dying.object)),
        Verb::Clone => variables.clone_handle(first, second),
        Verb::Drop => variables.assign(first, None),
        Verb::Get => read(context.get(one).map(|it| Answer::Data(vec![(it.object, it.number)]))),
        Verb::Write => {
            read(context.get_mut(one).map(|data| data.number = second).and(Ok(Answer::Nothing)));
        }
        Verb::Field => read(context.field(one, lent_key(step, buffer)).map(object)),
        Verb::Value => read(context.value(one, lent_key(step, buffer)).map(object)),
        verb => unreachable!("a destructor cannot call `{}`", verb.word()),
    }
}
