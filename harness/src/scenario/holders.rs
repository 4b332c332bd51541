//! What holders are called in messages.

use super::expand::Names;
use crate::program::{Holder, Keeper};

/// As a noun phrase, with the scenario's own names.
pub fn keeper_name(keeper: Keeper, names: &Names) -> String {
    match keeper {
        Keeper::Field(owner, field) => {
            format!("field `{}` of `{}`", names.field_or_key(field), names.of(owner))
        }
        Keeper::Key(map, key) => {
            format!("key `{}` of `{}`", names.field_or_key(key), names.of(map))
        }
        Keeper::Stack => "the Director's stack".to_owned(),
        Keeper::RunningScene => "the Director's running-scene pointer".to_owned(),
        Keeper::Targets | Keeper::Actions(_) | Keeper::Stepping => "the action manager".to_owned(),
        Keeper::Scheduler => "the scheduler".to_owned(),
        Keeper::Handler(_) => "the touch dispatcher".to_owned(),
        _ => unreachable!("the harness does not know {keeper:?}"),
    }
}

/// As a noun phrase, with the scenario's own names.
pub fn holder_name(holder: Holder, names: &Names) -> String {
    match holder {
        Holder::Pool(0) => "the base pool".to_owned(),
        Holder::Pool(depth) => format!("nested pool {depth}"),
        Holder::Children(parent) => format!("parent `{}`", names.of(parent)),
        Holder::Items(container) => format!("container `{}`", names.of(container)),
    }
}
