//! The finding for a game that crashed.

use super::analysis::Analysis;
use super::ending::{DISK_FULL, SIZE_LIMIT};
use super::ranking::{Findings, Rank};
use crate::format::{Ending, Event, FrameId, Header, Kind, StackId, Trace};
use crate::report::{Finding, Level, Remark};
use crate::sites::{Code, Function, Role};

/// An address below this, and below every program, is a member's offset from null.
const LARGEST_OFFSET: u64 = 16 << 20;
/// SIGSEGV, and SIGBUS as Linux and Apple's systems number it.
const BAD_ACCESS: [u32; 3] = [11, 7, 10];
/// SIGPIPE, SIGALRM, and those for limits and timers. No dead object causes these.
const BROKEN_PIPE_OR_TIMER: [u32; 6] = [13, 14, 24, 25, 26, 27];
/// So that the game's own line is among those that are shown.
const MOST_ENGINE_FRAMES: usize = 3;

/// A game that crashed is never fine, even if no account explains why.
pub fn crash(analysis: &Analysis, found: &mut Findings) {
    let header = &analysis.trace.header;
    if !(analysis.has_stopped() || header.ended_badly()) || found.has_fault() {
        return;
    }
    let mut finding = Finding::new(Level::Fault, "object.dead", String::new(), 1);
    finding.rule = None;
    let stop = analysis.ledger.stop;
    let stack = stop.map_or(StackId(0), |stop| stop.stack);
    let crashed = what_happened(header, stop);
    finding.related.extend(analysis.remark(analysis.sites.at(stack).line(), "it stopped here"));
    if header.ending == Ending::DeadUse || stop.is_some_and(|stop| stop.kind == Kind::DeadUsed) {
        finding.rule = Some("object.dead");
        finding.message =
            "the game used freed memory that is no object of this recording".to_owned();
    } else if let Some(address) = stop.and_then(|stop| null_address(analysis.trace, stop)) {
        finding.message = format!("{crashed} on a null pointer, at address {address:#x}");
        finding.related = whole_stack(analysis, stack);
    } else if stop.is_none() && header.ending == Ending::SizeLimit {
        finding.message = format!("{crashed} after {SIZE_LIMIT}");
        finding.advise("", "record again with a higher --limit-mb");
    } else if stop.is_none() && header.ending == Ending::DiskFull {
        finding.message = format!("{crashed} after {DISK_FULL}");
        finding.advise("", "record again on a disk with more room");
    } else if stop.is_some_and(|stop| BROKEN_PIPE_OR_TIMER.contains(&stop.signal())) {
        finding.message = format!("{crashed}, for which it has no handler");
    } else if found.has(Rank::Overdrawn) {
        finding.message = format!("{crashed}, perhaps because of the warning above");
    } else if stop.is_none() {
        finding.message = format!("{crashed}, and this trace does not show where");
    } else if let Some(line) = deleting_line(analysis, stack) {
        finding.message = format!("{crashed} inside a `delete`");
        finding.blame(analysis.place(Some(line)), "this destroys an object whatever holds it");
        finding.advise("", "if the object has a parent or another holder, remove it from there and do not `delete` it");
    } else {
        finding.message = format!("{crashed}, and no count explains it");
        finding.advise(
            "",
            "a plain read of a dead object is not recorded: record again with AddressSanitizer",
        );
    }
    found.add(Rank::Crash, finding);
}

fn what_happened(header: &Header, stop: Option<Event>) -> String {
    if stop.is_some() || header.has_crashed() {
        let signal = stop.map_or(header.signal, |stop| stop.signal());
        format!("the game crashed with signal {signal}")
    } else if let Some(status) = header.failure_status() {
        format!("the game failed with status {status}")
    } else {
        format!("a process that the game forked crashed with signal {}", header.child_signal)
    }
}

/// An address of 0 may also mean that the system gave none, as for a very wild pointer.
fn null_address(trace: &Trace, crash: Event) -> Option<u64> {
    let is_known = trace.header.has_fault_address || crash.address != 0;
    let programs = trace.tables.modules.iter().map(|module| module.addresses.start);
    let limit = programs.filter(|&start| start > 0).fold(LARGEST_OFFSET, u64::min);
    (is_known && BAD_ACCESS.contains(&crash.signal()) && crash.address < limit)
        .then_some(crash.address)
}

fn whole_stack(analysis: &Analysis, stack: StackId) -> Vec<Remark> {
    let code = |frame: &&FrameId| analysis.sites.codes.function(**frame).code;
    let frames = analysis.trace.frames(stack);
    let game = frames.iter().position(|frame| code(&frame) == Code::Game);
    let (inner, outer) = frames.split_at(game.unwrap_or(0));
    let is_known = |frame: &&FrameId| code(frame) != Code::Library;
    let inner = inner.iter().filter(is_known).take(MOST_ENGINE_FRAMES);
    let labels = std::iter::once("it stopped here").chain(std::iter::repeat("called from here"));
    let shown = inner.chain(outer.iter().filter(is_known)).zip(labels);
    shown.filter_map(|(&frame, label)| analysis.remark(Some(frame), label)).collect()
}

/// The start of a `delete` is not recorded, and the engine's destructors may assert before its end.
fn deleting_line(analysis: &Analysis, stack: StackId) -> Option<FrameId> {
    let is_counted =
        |f: &Function| f.role == Role::Destructor && analysis.sites.lineage.is_counted(f.owner);
    let first = analysis.sites.functions(stack).position(is_counted)?;
    let chain = analysis.sites.functions(stack).skip(first).take_while(|f| is_counted(f)).count();
    let caller = *analysis.trace.frames(stack).get(first + chain)?;
    (analysis.sites.codes.function(caller).code == Code::Game && !analysis.sites.has_tail_calls)
        .then_some(caller)
}
