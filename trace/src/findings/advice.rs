//! The advice that several kinds of finding share.
//!
//! A trace has the calls that change a count, and no other use of a live object. So it cannot show
//! by itself that a reference is to spare.

use super::holding::{Holdings, Reference};
use crate::report::Call;
use crate::sites::is_engines_class;

pub const FOR_A_STALE_POINTER: &str = "if a listener, observer, timer, async load or lambda has the \
    pointer, cancel that before the object dies; if not, the pointer is kept too long or the object \
    goes too soon, and the trace does not show which";

pub const FOR_A_STALE_CALLBACK: &str = "unregister or cancel this callback before the object dies; \
    if it is meant to reach the object, clear the pointer that it uses when the object is let go";

pub const FOR_A_CALLBACK_WITHOUT_OWNER: &str = "cancel the callback in the object's destructor; and \
    if the object is meant to outlast its first frame, give it an owner that retains and releases it";

pub const FOR_AN_OPEN_REFERENCE: &str = "give this reference back after the object's last use, which \
    the trace does not show; until then it may be all that keeps the object alive";

/// For a line that may be right at other times. `call` is `release` or `autorelease`.
pub fn to_skip(call: Call) -> String {
    format!("skip the {} where this code has no reference to give up, and only there", call.name())
}

/// For a call with no partner. On a path that was not played, the same line may be needed.
pub fn to_skip_or_retain(call: Call) -> String {
    format!(
        "{}; or, if it is meant to own the object, add the missing retain where it gets it",
        to_skip(call)
    )
}

/// A leak can hide a mistake in a destructor, so that mending it brings a crash.
pub fn with_untried_destructor(holdings: &Holdings, leaked: &Reference, fix: &str) -> String {
    let analysis = holdings.analysis;
    let is_in_use = holdings.in_use();
    let mut is_held = is_in_use.clone();
    holdings.reach([leaked.object], &mut is_held);
    let kept = (0..holdings.object_count()).filter(|&it| is_held[it] && !is_in_use[it]);
    let untried =
        kept.filter(|&it| holdings.class(it).is_some_and(|it| !analysis.was_destroyed(it)));
    let mut classes = untried.map(|object| analysis.class_name(holdings.shape(object)));
    match classes.find(|class| !is_engines_class(class)) {
        Some(class) => format!("{fix}; then record again, since no {class} has been destroyed yet"),
        None => fix.to_owned(),
    }
}
