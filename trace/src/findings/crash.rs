//! The finding for a game that crashed.

use super::case::Case;
use super::docket::{Docket, Rank};
use crate::format::{Ending, FrameId, Kind, StackId};
use crate::report::{Finding, Level};
use crate::sites::{Code, Function, Role};

/// A game that stopped is never fine, even if no account explains why.
pub fn crash(case: &Case, docket: &mut Docket) {
    if !case.has_stopped() || docket.has_fault() {
        return;
    }
    let (header, stop) = (&case.trace.header, case.ledger.stop);
    let stack = stop.map_or(StackId(0), |stop| stop.stack);
    let mut finding = Finding::new(Level::Fault, "object.dead", String::new(), 1);
    let crashed = format!("the game crashed with signal {}", header.signal);
    if header.ending == Ending::DeadUse || stop.is_some_and(|stop| stop.kind == Kind::DeadUsed) {
        finding.message =
            "the game used freed memory that is no object of this recording".to_owned();
    } else if docket.has(Rank::Overdrawn) {
        finding.rule = None;
        finding.message = format!("{crashed}, perhaps because of the warning above");
    } else if let Some(line) = deleting_line(case, stack) {
        finding.rule = None;
        finding.message = format!("{crashed} inside a `delete`");
        finding.blame(case.place(Some(line)), "this destroys an object whatever holds it");
        finding.advise("", "if the object has a parent or another holder, remove it from there and do not `delete` it");
    } else {
        finding.rule = None;
        finding.message = format!("{crashed}, and no count explains it");
        finding.advise(
            "",
            "a plain read of a dead object is not recorded: record again with AddressSanitizer",
        );
    }
    finding.related.extend(case.remark(case.sites.at(stack).line(), "it stopped here"));
    docket.add(Rank::Crash, finding);
}

/// The start of a `delete` is not recorded, and the engine's destructors may assert before its end.
fn deleting_line(case: &Case, stack: StackId) -> Option<FrameId> {
    let is_counted =
        |f: &Function| f.role == Role::Destructor && case.sites.lineage.is_counted(f.owner);
    let first = case.sites.functions(stack).position(is_counted)?;
    let chain = case.sites.functions(stack).skip(first).take_while(|f| is_counted(f)).count();
    let caller = *case.trace.frames(stack).get(first + chain)?;
    (case.sites.codes.function(caller).code == Code::Game && !case.sites.has_tail_calls)
        .then_some(caller)
}
