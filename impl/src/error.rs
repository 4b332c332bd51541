//! Faults, as values.

use crate::store::{CallSites, Id};
use std::fmt;
use std::panic::Location;

/// How many faults of one operation `Debug` spells out.
const MOST_FAULTS_SHOWN: usize = 10;

/// A rule of SPEC.md that can be broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FaultKind {
    /// `object.dead`: the id is stale, is from another runtime, or its object is yet to be made.
    Dead,
    /// `destroy.held`: a pool, parent, container, field or key still holds the object.
    Held,
    /// `destroy.busy`: a call that is in progress, such as a removal from the object, will still touch it.
    Busy,
    /// `tree.reparent`: the child already has a parent.
    Reparent,
    /// `tree.cycle`: the child is the parent, or the parent's root.
    Cycle,
    /// `pool.underflow`: no nested pool is open.
    Underflow,
    /// `count.overflow`: the count is at its maximum.
    Overflow,
    /// `holder.busy`: a destructor would disturb the object's children, items or members during a removal.
    HolderBusy,
}

impl FaultKind {
    /// The rule's id in SPEC.md, such as `"destroy.held"`.
    pub fn rule(self) -> &'static str {
        self.wording().0
    }

    fn wording(self) -> (&'static str, &'static str) {
        match self {
            FaultKind::Dead => ("object.dead", "is not alive in this runtime"),
            FaultKind::Held => ("destroy.held", "would be destroyed while something holds it"),
            FaultKind::Busy => ("destroy.busy", "would be destroyed during a removal from it"),
            FaultKind::Reparent => ("tree.reparent", "already has a parent"),
            FaultKind::Cycle => ("tree.cycle", "would become its own ancestor"),
            FaultKind::Underflow => ("pool.underflow", "no nested pool is open"),
            FaultKind::Overflow => ("count.overflow", "is at the maximum count"),
            FaultKind::HolderBusy => ("holder.busy", "would be disturbed during a removal from it"),
        }
    }
}

/// One broken rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// Which rule.
    pub kind: FaultKind,
    /// The dead, endangered or busy object, or the child. `None` for `pool.underflow`.
    pub object: Option<Id>,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rule, sentence) = self.kind.wording();
        match self.object {
            Some(id) => write!(f, "{rule}: object {id} {sentence}"),
            None => write!(f, "{rule}: {sentence}"),
        }
    }
}

/// Every fault of one operation. The runtime is intact and usable afterwards.
///
/// `Display` is one line, which no feature changes. `Debug`, which `main` and `unwrap` print, adds the other faults and where
/// to read the rule. With the feature `call-sites`, `Debug` also names the call that failed and, where a miscount
/// may be the cause, the calls on the first fault's object.
///
/// ```
/// use poolproof_runtime::{RuleSet, Runtime};
///
/// let mut game = Runtime::new(RuleSet::V3_5);
/// let sprite = game.create("sprite");
/// let error = game.release(sprite).unwrap_err(); // the only reference is the pool's
///
/// assert_eq!(error.rule(), "destroy.held");
/// assert_eq!(error.faults()[0].object, Some(sprite));
/// assert!(!error.was_refused()); // the release happened, and the sprite was spared
/// assert_eq!(game.count(sprite), 1);
/// ```
#[derive(Clone)]
pub struct Error(Kept);

/// A plain refusal allocates nothing, because `get` is how a weak reference is read.
#[derive(Clone)]
enum Kept {
    Refusal(Fault),
    Report(Box<Report>),
}

#[derive(Clone)]
struct Report {
    /// Never empty.
    faults: Vec<Fault>,
    refused: bool,
    /// What is known of the calls on the first fault's object, the most telling first.
    calls: Vec<String>,
    /// The call that failed.
    place: Option<&'static Location<'static>>,
}

/// A feature must not change which errors are equal.
impl PartialEq for Error {
    fn eq(&self, other: &Error) -> bool {
        (self.faults(), self.was_refused()) == (other.faults(), other.was_refused())
    }
}

impl Eq for Error {}

impl Error {
    /// The id in SPEC.md of the first rule that was broken.
    pub fn rule(&self) -> &'static str {
        self.faults()[0].kind.rule()
    }

    /// The faults in the order in which they happened: at least one.
    pub fn faults(&self) -> &[Fault] {
        match &self.0 {
            Kept::Refusal(fault) => std::slice::from_ref(fault),
            Kept::Report(report) => &report.faults,
        }
    }

    /// Whether the operation was refused and changed nothing. Otherwise it ran to its end, sparing
    /// the objects that could not die and skipping the destructors' calls that were refused.
    pub fn was_refused(&self) -> bool {
        self.report().is_none_or(|report| report.refused)
    }

    fn report(&self) -> Option<&Report> {
        match &self.0 {
            Kept::Refusal(_) => None,
            Kept::Report(report) => Some(report),
        }
    }

    #[inline(always)]
    pub(crate) fn refused(kind: FaultKind, object: Option<Id>) -> Error {
        std::hint::cold_path();
        Error(Kept::Refusal(Fault { kind, object }))
    }

    pub(crate) fn went_on(faults: Vec<Fault>) -> Error {
        let report = Report { faults, refused: false, calls: Vec::new(), place: None };
        Error(Kept::Report(Box::new(report)))
    }

    #[inline(always)]
    pub(crate) fn explained(self, call_sites: &CallSites) -> Error {
        if !cfg!(feature = "call-sites") {
            return self;
        }
        let (faults, refused) = (self.faults().to_vec(), self.was_refused());
        let calls = match faults[0] {
            Fault {
                kind: FaultKind::Dead | FaultKind::Held | FaultKind::Overflow,
                object: Some(object),
            } => call_sites.describe_fault(object),
            _ => Vec::new(),
        };
        Error(Kept::Report(Box::new(Report {
            faults,
            refused,
            calls,
            place: call_sites.running(),
        })))
    }

    fn outcome(&self) -> &'static str {
        if self.was_refused() { "refused" } else { "the operation went on" }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.faults()[0])?;
        if self.faults().len() > 1 {
            write!(f, ", and {} more", self.faults().len() - 1)?;
        }
        write!(f, " ({})", self.outcome())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (faults, report) = (self.faults(), self.report());
        writeln!(f, "{} ({})", faults[0], self.outcome())?;
        if let Some(place) = report.and_then(|report| report.place) {
            writeln!(f, "  failed at {place}")?;
        }
        for line in report.iter().flat_map(|report| &report.calls) {
            writeln!(f, "  {line}")?;
        }
        for fault in faults.iter().take(MOST_FAULTS_SHOWN).skip(1) {
            writeln!(f, "  then {fault}")?;
        }
        if faults.len() > MOST_FAULTS_SHOWN {
            writeln!(f, "  and {} more", faults.len() - MOST_FAULTS_SHOWN)?;
        }
        if !cfg!(feature = "call-sites") {
            writeln!(f, "  the feature `call-sites` of poolproof-runtime names the lines")?;
        }
        write!(f, "  rule: SPEC.md#{0}, or `poolproof explain {0}`", self.rule())
    }
}

impl std::error::Error for Error {}
