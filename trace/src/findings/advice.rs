//! The advice that several kinds of finding share.
//!
//! A trace has the calls that change a count. It has no other use of a live object, and does not say
//! who keeps a plain pointer. So it cannot show that a reference is to spare, nor tell a missing retain
//! from a callback that should have been cancelled, for which a retain is a leak.

use super::case::Case;
use crate::format::FrameId;
use crate::report::Call;
use crate::sites::Purse;
use rustc_hash::FxHashSet;

pub const FOR_A_STALE_POINTER: &str = "if a listener, observer, timer, async load or lambda has the \
    pointer, cancel that before the object dies; if not, the pointer is kept too long or the object \
    goes too soon, and the trace does not show which";

pub const FOR_AN_OPEN_REFERENCE: &str = "give this reference back after the object's last use, which \
    the trace does not show; until then it may be all that keeps the object alive";

/// For a line that may be right at other times. `call` is `release` or `autorelease`.
pub fn to_skip(call: Call) -> String {
    format!("skip the {} where this code has no reference to give up, and only there", call.name())
}

/// The lines of the game through which a reference was rightly given up, with the call that did it.
pub struct NeededDebits(FxHashSet<(Call, FrameId)>);

impl NeededDebits {
    pub fn of(case: &Case) -> Self {
        let mut calls = FxHashSet::default();
        for ((shape, tally), &is_cleared) in case.ledger.shapes.iter().zip(&case.is_cleared) {
            if is_cleared || !shape.is_whole() {
                calls.extend(shape.lines.iter().map(|line| (line.call, line.stack)));
            } else if tally.objects > 0 {
                let items = case.pair(shape).items;
                let paired = items.iter().filter(|item| item.open < item.line.times);
                calls.extend(paired.map(|item| (item.line.call, item.line.stack)));
            }
        }
        let mut lines = FxHashSet::default();
        for (call, stack) in calls {
            let is_debit = matches!(call, Call::Release | Call::Autorelease);
            if is_debit && case.sites.at(stack).purse == Purse::Own {
                lines.extend(case.sites.at(stack).game.iter().map(|caller| (call, caller.frame)));
            }
        }
        NeededDebits(lines)
    }

    /// Whether some object would leak without this line.
    pub fn has(&self, call: Call, line: FrameId) -> bool {
        self.0.contains(&(call, line))
    }
}
