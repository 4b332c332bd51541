//! The warning about the caller's own references.

use crate::cause::blame::Suspects;
use crate::incident::{At, Blame, Incident, Warning};

/// `owner.overdrawn`, once `step` operations have run and no more will.
pub(crate) fn overdrawn(suspects: &Suspects, step: usize) -> impl Iterator<Item = Incident> {
    suspects.overdrawn().map(move |(id, line)| Incident {
        cause: Some((Blame::Overdrew, line)),
        ..Incident::warning(Warning::Overdrawn, At { step, line }, Some(id))
    })
}
