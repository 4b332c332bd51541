//! A destructor line that names its own dying object, where the rules are stricter than C++.

use super::circumstances::{Advice, Circumstances};
use crate::program::{Callback, Id, Keyword, Op, Service};

const ALLOWED: &str = "the rules allow a destructor only `remove-children`, `unschedule` and `unlisten` on its own object";

/// Whether a real destructor may make this call on its own object. These neither count a reference
/// to it nor leave a pointer to it anywhere.
pub(super) fn is_harmless(call: Op) -> bool {
    use Keyword::{Erase, EraseKey, PurgeUnused, RemoveChild, RemoveFromParent, StopActions, Use};
    let harmless = [Use, StopActions, RemoveChild, RemoveFromParent, Erase, EraseKey, PurgeUnused];
    harmless.contains(&Keyword::of(call)) || matches!(call, Op::Service(Service::Set(_, _, None)))
}

/// `usual`, the words for `object.dead`, as they read if `object`'s own destructor names it.
pub(super) fn reword(usual: Advice, object: Id, now: &Circumstances) -> Advice {
    let name = now.names.of(object);
    if !is_harmless(now.trail.deed().op) {
        return Advice { fix: format!("{ALLOWED}, and nothing can keep `{name}` now"), ..usual };
    }
    Advice {
        message: format!("`{name}` is used in its own destructor"),
        label: "its destructor runs here",
        engine_would: "carry on, as this call is harmless in a destructor; the rules are stricter",
        fix: format!(
            "{ALLOWED}; the line can be left out of the scenario, because destruction releases the fields, items, keys and children of `{name}` anyway"
        ),
        other: None,
    }
}

/// Whether the running line is one of `object`'s destructor.
pub(super) fn is_running(object: Id, now: &Circumstances) -> bool {
    let deed = now.trail.deed();
    deed.callback == Some(Callback::Destroy) && deed.owner == Some(object)
}
