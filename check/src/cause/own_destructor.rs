//! A destructor line that would retain, release or register its own dying object.

use crate::cause::circumstances::{Advice, Circumstances};
use poolproof_harness::program::{Callback, Id};

/// `usual`, the words for `object.dead`, as they read if `object`'s own destructor names it.
pub(crate) fn reword(usual: Advice, object: Id, now: &Circumstances) -> Advice {
    let name = now.names.of(object);
    let fix = format!(
        "a destructor may not retain, release or register its own object, since nothing can keep `{name}` now"
    );
    Advice { fix, ..usual }
}

/// Whether the running line is one of `object`'s destructor.
pub(crate) fn is_running(object: Id, now: &Circumstances) -> bool {
    let deed = now.trail.deed();
    deed.callback == Some(Callback::Destroy) && deed.owner == Some(object)
}
