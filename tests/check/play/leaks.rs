//! Which of the objects that quitting leaves behind are leaks.

use super::{assert_clean, found, in_scene};

#[test]
fn what_a_waiting_reply_would_release_is_no_leak() {
    assert_clean(&in_scene("event ask scene;new job;later reply;release job;end;end"));
    let forgotten = in_scene("event ask scene;new job;later reply;use job;end;end");
    assert_eq!(found(&forgotten), ["leak.unreleased at 3 after ask scene, quit"]);
}

#[test]
fn a_leak_is_what_four_more_events_cannot_lessen() {
    let chain = |replies| {
        let (open, close) = ("later reply;".repeat(replies), ";end".repeat(replies));
        in_scene(&format!("new job;{open}release job{close}"))
    };
    assert_clean(&chain(4));
    assert_eq!(found(&chain(5)), ["leak.unreleased at 2 after quit"]);
}

#[test]
fn what_an_immortal_holds_or_owns_is_no_leak() {
    let cache = "new cache;immortal cache;create held;insert cache held;new owned";
    assert_clean(&in_scene(&format!("{cache};when destroy cache;release owned;end")));
    assert_eq!(found(&in_scene(cache)), ["leak.unreleased at 6 after quit"]);
}

#[test]
fn what_piles_up_in_an_immortal_is_growth_unless_an_event_clears_it() {
    let log = "new log;immortal log;event note scene;create entry;add-child log entry;end";
    let order = ["note scene"; 4].join(", ");
    assert_eq!(found(&in_scene(log)), [format!("leak.growth at 5 after {order}")]);
    assert_clean(&in_scene(&format!("{log};event flush;remove-children log;end")));
}
