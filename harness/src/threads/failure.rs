//! Why a search did not pass.

use super::verdict::Verdict;
use std::fmt;

/// A broken rule, a panic, or a search that proved nothing. It prints as a whole report.
pub struct Failure {
    rule: Option<&'static str>,
    report: String,
}

impl Failure {
    /// `case` is the program and the way to replay it.
    pub(super) fn of_program(verdict: Verdict, case: &str) -> Failure {
        let Verdict { rule, summary, evidence } = verdict;
        let broken = rule.map(|rule| format!("the pool breaks {rule}: ")).unwrap_or_default();
        Failure { rule, report: format!("{broken}{summary}\n\n{evidence}\n{case}") }
    }

    pub(super) fn untested(reason: &str) -> Failure {
        Failure { rule: None, report: format!("nothing was tested: {reason}") }
    }

    /// The id in SPEC.md of the rule that was broken, if one was.
    pub fn rule(&self) -> Option<&'static str> {
        self.rule
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.report)
    }
}

/// The report, so that `unwrap` and `?` in a test show it.
impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.report)
    }
}

impl std::error::Error for Failure {}
