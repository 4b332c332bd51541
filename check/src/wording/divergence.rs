//! What came of the comparison with the subject as a finding, in the scenario's own names.

use crate::finding::{Diagnosis, Finding, Level};
use poolproof_harness::lockstep::Divergence;
use poolproof_harness::program::{Id, list, short_name};
use poolproof_harness::scenario::{Names, Replay, Unsent};

/// The `divergence` that ended `replay`.
pub(crate) fn diverged(divergence: &Divergence, replay: &Replay) -> Finding {
    let message = replay.describe(divergence);
    let mut finding = Finding::new(Level::Divergence, None, replay.line, message);
    let last_words = divergence.mismatch.last_words();
    if !last_words.is_empty() {
        finding.last_words = last_words.to_owned() + &aliases(replay.names());
    }
    finding
}

/// The note that the subject was not sent all of a scenario.
impl From<Unsent> for Diagnosis {
    fn from(unsent: Unsent) -> Diagnosis {
        let note = Finding::new(Level::Note, None, unsent.line, unsent.message());
        Diagnosis::reported(Finding { label: unsent.reason(), ..note })
    }
}

/// A subject's own words use the names that it was sent.
fn aliases(names: &Names) -> String {
    let pairs = (0..names.objects() as u32).map(|id| (short_name(Id(id)), names.numbered(Id(id))));
    let differing = pairs.filter(|(sent, own)| sent != own);
    match list(differing.map(|(sent, own)| format!("{sent}={own}")), "") {
        pairs if pairs.is_empty() => pairs,
        pairs => format!("\n(the subject knows the objects by other names: {pairs})"),
    }
}
