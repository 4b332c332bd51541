//! The one comparison. Every driver, the explorer, `check` and `conform` go through it.

use crate::program::{
    Abilities, Event, Fault, Held, Id, Model, Op, Program, Rule, Setup, all_ids, destroyed, faults,
    involved, list, short_name, spell,
};
use crate::subject::{Failure, Observation, Subject};
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Every count is compared after each of a program's first this many operations.
const SHORT_PROGRAM: usize = 1024;

/// The first point at which a subject and the model disagree.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Divergence {
    /// How many operations had been sent, the last of which showed the difference.
    pub sent: usize,
    /// That operation. `None` if the subject failed before the first or after the last.
    pub op: Option<Op>,
    /// How they disagree.
    pub mismatch: Mismatch,
}

/// How a subject and the model disagree. In each pair the model's answer comes first.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mismatch {
    /// The operation's faults.
    Faults(Vec<Fault>, Vec<Fault>),
    /// What it destroyed, in order.
    Destroyed(Vec<Id>, Vec<Id>),
    /// This object's count.
    Count(Id, u32, u32),
    /// How many hold this object.
    Holders(Id, u32, u32),
    /// The subject gave no answer.
    Failure(Failure),
}

impl Mismatch {
    /// "the model ..., but the subject ...", with objects called by `name`.
    pub(crate) fn describe(&self, name: impl Fn(Id) -> String) -> String {
        let destroyed = |ids: &[Id]| list(ids.iter().map(|&id| name(id)), "nothing");
        let faults = |faults: &[Fault]| {
            let each = faults.iter().map(|&Fault(kind, object)| match object {
                Some(id) => format!("{} on {}", Rule::of_fault(kind), name(id)),
                None => Rule::of_fault(kind).to_string(),
            });
            list(each, "no fault")
        };
        let (model, subject) = match self {
            Mismatch::Faults(model, subject) => {
                (format!("reports {}", faults(model)), format!("reported {}", faults(subject)))
            }
            Mismatch::Destroyed(model, subject) => (
                format!("destroys {}", destroyed(model)),
                format!("destroyed {}", destroyed(subject)),
            ),
            Mismatch::Count(id, model, subject) => {
                (format!("gives {} count {model}", name(*id)), format!("gave it count {subject}"))
            }
            Mismatch::Holders(id, model, subject) => {
                (format!("has {model} holders of {}", name(*id)), format!("counted {subject}"))
            }
            Mismatch::Failure(failure) => ("expects an answer".to_owned(), failure.what.clone()),
        };
        format!("the model {model}, but the subject {subject}")
    }

    /// The end of what a failed subject wrote to standard error. Otherwise empty.
    pub fn last_words(&self) -> &str {
        if let Mismatch::Failure(failure) = self { &failure.last_words } else { "" }
    }
}

impl fmt::Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.op {
            Some(op) => write!(f, "at operation {} (`{}`)", self.sent, spell(op, short_name))?,
            None if self.sent == 0 => f.write_str("at start-up")?,
            None => f.write_str("after the last operation")?,
        }
        write!(f, ", {}", self.mismatch.describe(short_name))
    }
}

impl std::error::Error for Divergence {}

/// How much of a program was compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Compared {
    /// The operations that the subject was sent, and on which it agreed.
    pub operations: usize,
    /// The rest: the first that is beyond the subject's [`Abilities`], and all after it.
    pub withheld: usize,
    /// How many objects the operations that were sent destroyed.
    pub destructions: usize,
}

/// Runs `program` on the model and on `subject` in lockstep.
///
/// After each operation it compares the faults, the order of destruction and the counts of the
/// objects involved. All counts are compared after each of the first 1,024 operations, from then on
/// once in as many operations as there are objects, and at the end. A subject is sent nothing from
/// the first operation on that is beyond its [`Abilities`], so `Ok` may mean that little or nothing
/// was compared. [`compare_counted`] says how much.
///
/// # Errors
/// The first disagreement.
pub fn compare(program: &Program, subject: &mut impl Subject) -> Result<(), Divergence> {
    compare_counted(program, subject).map(drop)
}

/// [`compare`], which also says how much of the program reached the subject.
///
/// # Errors
/// The first disagreement.
pub fn compare_counted(
    program: &Program,
    subject: &mut impl Subject,
) -> Result<Compared, Divergence> {
    compare_watched(program, subject, |_, _| {})
}

/// [`compare_counted`], showing `watch` each operation that agreed and the model after it.
pub(crate) fn compare_watched(
    program: &Program,
    subject: &mut impl Subject,
    mut watch: impl FnMut(Op, &Model),
) -> Result<Compared, Divergence> {
    let mut lockstep = Lockstep::start(program.setup, subject)?;
    for &op in &program.ops {
        lockstep.step(op)?;
        if lockstep.following {
            watch(op, &lockstep.model);
        }
    }
    lockstep.finish()?;
    Ok(lockstep.compared)
}

pub(crate) struct Lockstep<'a, S> {
    pub(crate) model: Model,
    subject: &'a mut S,
    abilities: Abilities,
    /// False from the first operation that the subject cannot be sent.
    pub(crate) following: bool,
    pub(crate) compared: Compared,
    sent: usize,
    next_full_comparison: usize,
    seen: Observation,
}

impl<'a, S: Subject> Lockstep<'a, S> {
    pub(crate) fn start(setup: Setup, subject: &'a mut S) -> Result<Self, Divergence> {
        Self::resume(setup, &[], setup.model(), subject)
    }

    /// Starts from `model`, which `past` led to. The subject replays `past` without comparison.
    pub(crate) fn resume(
        setup: Setup,
        past: &[Op],
        model: Model,
        subject: &'a mut S,
    ) -> Result<Self, Divergence> {
        let mut lockstep = Lockstep {
            model,
            subject,
            abilities: Abilities::default(),
            following: true,
            compared: Compared::default(),
            sent: past.len(),
            next_full_comparison: 0,
            seen: Observation::default(),
        };
        lockstep.consult(None, |this| {
            this.subject.start(setup).map_err(Mismatch::Failure)?;
            this.abilities = this.subject.abilities();
            past.iter().try_for_each(|&op| this.send(op))
        })?;
        Ok(lockstep)
    }

    pub(crate) fn step(&mut self, op: Op) -> Result<(), Divergence> {
        self.step_watched(op, |_, _| {})
    }

    /// `watch` sees the model after each of its small steps.
    pub(crate) fn step_watched(
        &mut self,
        op: Op,
        watch: impl FnMut(&Model, &[Event]),
    ) -> Result<(), Divergence> {
        self.model.apply_watched(op, watch);
        self.following &= self.abilities.missing(op).is_none()
            && self.model.events().iter().all(|event| self.abilities.bears(event));
        if !self.following {
            self.compared.withheld += 1;
            return Ok(());
        }
        self.sent += 1;
        self.compared.operations += 1;
        self.compared.destructions += destroyed(self.model.events()).count();
        self.consult(Some(op), |this| {
            this.send(op)?;
            this.compare_outcome()?;
            if this.sent <= SHORT_PROGRAM || this.sent >= this.next_full_comparison {
                this.next_full_comparison = this.sent + this.model.objects().len();
                return this.compare_counts(all_ids(&this.model));
            }
            this.compare_counts(op.operands().chain(involved(this.model.events())))
        })
    }

    pub(crate) fn finish(&mut self) -> Result<(), Divergence> {
        if !self.following {
            return Ok(());
        }
        self.consult(None, |this| {
            this.compare_counts(all_ids(&this.model))?;
            this.compare_holders()?;
            this.subject.finish().map_err(Mismatch::Failure)
        })
    }

    fn send(&mut self, op: Op) -> Result<(), Mismatch> {
        self.seen.destroyed.clear();
        self.seen.faults.clear();
        self.subject.apply(op, &mut self.seen).map_err(Mismatch::Failure)
    }

    fn compare_outcome(&self) -> Result<(), Mismatch> {
        let (events, seen) = (self.model.events(), &self.seen);
        if !faults(events).eq(seen.faults.iter().copied()) {
            return Err(Mismatch::Faults(faults(events).collect(), seen.faults.clone()));
        }
        if !destroyed(events).eq(seen.destroyed.iter().copied()) {
            return Err(Mismatch::Destroyed(destroyed(events).collect(), seen.destroyed.clone()));
        }
        Ok(())
    }

    fn compare_counts(&self, mut ids: impl Iterator<Item = Id>) -> Result<(), Mismatch> {
        ids.try_for_each(|id| match (self.model.count(id), self.subject.count(id)) {
            (model, subject) if model != subject => Err(Mismatch::Count(id, model, subject)),
            _ => Ok(()),
        })
    }

    fn compare_holders(&self) -> Result<(), Mismatch> {
        all_ids(&self.model).try_for_each(|id| {
            let Some(subject) = self.subject.holder_count(id) else { return Ok(()) };
            let model = self.model.ledger().holders(Held::Object(id)).count() as u32;
            if model == subject { Ok(()) } else { Err(Mismatch::Holders(id, model, subject)) }
        })
    }

    /// Runs code that calls the subject, and turns a panic into a divergence.
    fn consult(
        &mut self,
        op: Option<Op>,
        question: impl FnOnce(&mut Self) -> Result<(), Mismatch>,
    ) -> Result<(), Divergence> {
        let answer = catch_unwind(AssertUnwindSafe(|| question(self))).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
            Err(Mismatch::Failure(Failure::new(format!("panicked: {text}"))))
        });
        answer.map_err(|mismatch| Divergence { sent: self.sent, op, mismatch })
    }
}
