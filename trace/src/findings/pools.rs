//! Findings about pools: one that is left open, and the largest drain.

use super::analysis::Analysis;
use super::ranking::{Findings, Rank};
use crate::report::{Finding, Level};
use crate::sites::Ownership;

/// Pools that the game opened and that the main loop drained.
pub fn open_pools(analysis: &Analysis, found: &mut Findings) {
    let log = &analysis.ledger.pools;
    for &(drain, push) in &log.nested_drains {
        let ends_a_frame = log.frame_stacks.contains(&drain)
            || analysis.is_asked_by(analysis.sites.at(drain), "Director");
        let push = analysis.sites.at(push);
        if ends_a_frame && push.ownership == Ownership::Own {
            let mut finding = Finding::new(Level::Warning, "pool.open", String::new(), 1);
            finding.message = "a frame ended while a nested pool was open".to_owned();
            finding.blame(
                analysis.place(push.line()),
                "this pool is still open at the end of the frame",
            );
            finding.advise(
                "drain this pool at the end of the frame, and not the one beneath it",
                "close the pool in the frame that opens it",
            );
            found.add(
                if analysis.ledger.rules.frame_pops { Rank::Disorder } else { Rank::Overdrawn },
                finding,
            );
        }
    }
}

pub fn peak(analysis: &Analysis, found: &mut Findings) {
    let peak = analysis.ledger.pools.peak;
    if peak.entries < 2 {
        return;
    }
    let mut finding = Finding::new(Level::Note, "pool.drain", String::new(), peak.entries as u64);
    finding.message = format!(
        "the largest drain released {} entries, in frame {}",
        peak.entries,
        u64::from(peak.frame) + 1
    );
    let (stack, entries) = peak.busiest;
    let line = analysis.receiving_line(analysis.sites.at(stack), None, None);
    finding.related.extend(analysis.remark(line, format!("{entries} of them came from here")));
    found.add(Rank::Background, finding);
}
