//! What came of the comparison with the subject as a finding, in the scenario's own names.

use super::finding::{Finding, Level};
use crate::lockstep::Divergence;
use crate::program::{Id, list, short_name};
use crate::source::scenario::Names;

/// `line` is that of the latest of the scenario's `operations` to have run.
pub(crate) fn diverged(
    divergence: &Divergence,
    line: u32,
    operations: u64,
    names: &Names,
) -> Finding {
    let when = match divergence.op {
        _ if divergence.sent == 0 => "at start-up, ",
        Some(_) if divergence.sent as u64 <= operations => "",
        Some(_) => "in the `shutdown` that is sent after this line, ",
        None => "after this line, ",
    };
    let message = when.to_owned() + &divergence.mismatch.describe(|id| names.numbered(id));
    let mut finding = Finding::new(Level::Divergence, None, line, message);
    let last_words = divergence.mismatch.last_words();
    if !last_words.is_empty() {
        finding.last_words = last_words.to_owned() + &aliases(names);
    }
    finding
}

/// The note that the subject was sent only `sent` of a scenario's `operations`, up to `line`.
pub(crate) fn withheld(line: u32, sent: u64, operations: u64) -> Finding {
    let message = format!(
        "the subject was sent {sent} of {operations} operations; from here on only the model ran"
    );
    let label = "this is beyond what the subject can be sent".to_owned();
    Finding { label, ..Finding::new(Level::Note, None, line, message) }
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
