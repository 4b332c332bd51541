//! Catching a subject's panics, and keeping them from the panic hook.
//!
//! libFuzzer's hook aborts before anything can be caught, and the usual one would print every panic
//! of shrinking.

use crate::subject::{Failure, panic_message};
use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::thread;

/// A subject may destroy a deep chain by recursion.
const STACK: usize = 32 << 20;

thread_local! {
    static IS_QUIET: Cell<bool> = const { Cell::new(false) };
    static LATEST_PLACE: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// The result of `work`, or the message of its panic.
pub(crate) fn attempt<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|panic| panic_message(&*panic).to_owned())
}

pub(super) fn failure_of(part: &str) -> impl Fn(String) -> Failure {
    move |message| Failure::new(format!("panicked in {part}: {message}"))
}

/// Where the latest panic under [`quietly`] was raised, if there was one since the last call.
pub(super) fn take_place() -> Option<String> {
    LATEST_PLACE.take()
}

/// Runs `work` with this thread's panics kept from the hook. One that escapes it is raised again.
pub(crate) fn quietly<T>(work: impl FnOnce() -> T) -> T {
    static WRAP_HOOK: Once = Once::new();
    WRAP_HOOK.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if IS_QUIET.get() {
                LATEST_PLACE.set(info.location().map(ToString::to_string));
            } else {
                earlier(info);
            }
        }));
    });
    let was_quiet = IS_QUIET.replace(true);
    let result = attempt(work);
    IS_QUIET.set(was_quiet);
    result.unwrap_or_else(|message| panic!("{message}\n{}", take_place().unwrap_or_default()))
}

/// [`quietly`], on a thread with a large stack.
pub(super) fn quietly_with_room<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK).spawn_scoped(scope, || quietly(work));
        let result = worker.expect("a thread can be started").join();
        result.unwrap_or_else(|panic| panic::resume_unwind(panic))
    })
}
