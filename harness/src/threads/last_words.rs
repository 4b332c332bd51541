//! Says which program was running, even if loom goes on to abort the process.

use std::cell::Cell;
use std::io::{self, Write};
use std::panic;
use std::sync::Once;

thread_local!(static WORDS: Cell<Option<String>> = const { Cell::new(None) });

/// Has this thread's next panic print `words`, and returns those that it replaces. They go straight
/// to standard error, because an abort loses a test's captured output.
pub(super) fn say_on_panic(words: Option<String>) -> Option<String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            // Loom ends its threads with a panic that has no message.
            let words = panic.payload_as_str().and_then(|_| WORDS.try_with(Cell::take).ok()?);
            if let Some(words) = words {
                let _ = writeln!(io::stderr(), "{panic}\n\n{words}");
            }
            usual(panic);
        }));
    });
    WORDS.replace(words)
}
