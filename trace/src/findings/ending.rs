//! What the way in which a recording ended leaves unchecked.

use super::case::Case;
use crate::format::Ending;

pub fn ending(case: &Case) -> Option<String> {
    let why = match (&case.trace.damage, case.trace.header.ending) {
        (Some(damage), _) => format!("the file is damaged ({damage})"),
        (None, Ending::Exit) => return None,
        (None, Ending::Signal | Ending::DeadUse) => {
            return Some("the game did not reach its exit, so leaks were not checked".to_owned());
        }
        (None, Ending::Unknown) => "the game was killed, or is still running".to_owned(),
        (None, Ending::SizeLimit) => {
            "it reached its size limit, which --limit-mb raises".to_owned()
        }
        (None, Ending::DiskFull) => "the disk was full".to_owned(),
    };
    Some(format!(
        "the recording ended early, so neither leaks nor what came later were checked: {why}"
    ))
}
