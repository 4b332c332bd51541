//! A leak report, and its text.

use crate::store::Id;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::fmt;

/// How many kinds of leak, labels in one list, and links of one cycle the text spells out.
const MOST_SHOWN: usize = 20;

const UNSEEN_HANDLES: &str = "if no variable has these handles, they are in the data of these \
    objects, and form a cycle";
const UNSEEN_DESTRUCTORS: &str = "some of these objects have destructors, which have not run; a root \
    that one of them would release needs no mending of its own";

/// What keeps a [`Leak`] alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LeakKind {
    /// This many references that nothing will release: from `alloc` or `retain`, or lost or spared.
    Root(u32),
    /// The objects hold each other.
    Cycle,
    /// A [`Handle`](crate::Handle) that still exists, in a variable or in some object's data.
    Handle,
}

/// One reason for which objects are alive.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Leak {
    /// The reason.
    pub kind: LeakKind,
    /// The one object that it applies to, or all that hold each other.
    pub objects: Vec<Id>,
    /// What those hold, directly or not. An object hangs from one leak only.
    pub hanging: Vec<Id>,
    pub(super) cycle: Vec<(Id, String)>,
    pub(super) calls: Vec<String>,
}

/// See [`Runtime::leak_report`](crate::Runtime::leak_report). It is an error that `main` can return.
#[derive(Clone, PartialEq, Eq)]
pub struct LeakReport {
    pub(super) leaks: Vec<Leak>,
    pub(super) labels: HashMap<Id, String>,
    /// How many objects only pools and dropped handles keep.
    pub(super) waiting: usize,
    /// Whether a live object has a destructor, which might release a root.
    pub(super) has_destructors: bool,
}

impl LeakReport {
    /// The roots, then the cycles, then what only handles keep.
    pub fn leaks(&self) -> &[Leak] {
        &self.leaks
    }

    /// Whether no object is alive. One that waits for a drain is no leak yet, but it is alive.
    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    /// A label stays on its line, and cannot drive the terminal.
    fn label(&self, id: Id) -> String {
        let plain = |it: char| match it {
            '"' | '\'' | '\\' => it.to_string(),
            _ => it.escape_debug().to_string(),
        };
        self.labels[&id].chars().map(plain).collect()
    }

    fn name(&self, id: Id) -> String {
        format!("{} ({id})", self.label(id))
    }

    /// Leaks of one kind, label and origin, in the order of the first of each.
    fn groups(&self) -> Vec<Vec<&Leak>> {
        let mut places = HashMap::new();
        let mut groups: Vec<Vec<&Leak>> = Vec::new();
        for leak in &self.leaks {
            let cycle: Vec<_> =
                leak.cycle.iter().map(|(id, way)| (&self.labels[id], way)).collect();
            let likeness = (leak.kind, &self.labels[&leak.objects[0]], &leak.calls, cycle);
            let place = *places.entry(likeness).or_insert(groups.len());
            groups.resize(groups.len().max(place + 1), Vec::new());
            groups[place].push(leak);
        }
        groups
    }

    fn write_group(&self, f: &mut fmt::Formatter<'_>, group: &[&Leak]) -> fmt::Result {
        let leak = group[0];
        let name = self.name(leak.objects[0]);
        match leak.kind {
            LeakKind::Root(references) => {
                let references = plural(references as usize, "reference");
                write!(f, "\nroot: {name} has {references} that nothing will release")?;
            }
            LeakKind::Cycle => self.write_cycle(f, leak)?,
            LeakKind::Handle => {
                write!(f, "\nhandle: {name} is kept by a handle that still exists")?
            }
        }
        if group.len() > 1 {
            write!(f, "\n  and {} more like it", group.len() - 1)?;
        }
        for line in &leak.calls {
            write!(f, "\n  {line}")?;
        }
        let hanging: Vec<Id> = group.iter().flat_map(|leak| &leak.hanging).copied().collect();
        if !hanging.is_empty() {
            write!(f, "\n  keeps {} more: {}", hanging.len(), self.tally(&hanging))?;
        }
        Ok(())
    }

    fn write_cycle(&self, f: &mut fmt::Formatter<'_>, leak: &Leak) -> fmt::Result {
        write!(f, "\ncycle: {}", self.name(leak.objects[0]))?;
        for (at, (id, way)) in leak.cycle.iter().take(MOST_SHOWN).enumerate() {
            let joint = if at == 0 { "" } else { ", which" };
            write!(f, "{joint} holds {} {way}", self.name(*id))?;
        }
        if leak.cycle.len() > MOST_SHOWN {
            write!(f, ", and so on for {} links", leak.cycle.len())?;
        }
        if leak.objects.len() > leak.cycle.len() {
            let (number, tally) = (leak.objects.len(), self.tally(&leak.objects));
            write!(f, "\n  it is one of several cycles among {number} objects: {tally}")?;
        }
        Ok(())
    }

    fn tally(&self, objects: &[Id]) -> String {
        let mut numbers: BTreeMap<String, usize> = BTreeMap::new();
        for &id in objects {
            *numbers.entry(self.label(id)).or_default() += 1;
        }
        let mut numbers: Vec<_> = numbers.into_iter().collect();
        numbers.sort_by_key(|&(_, number)| Reverse(number));
        let shown = numbers.iter().take(MOST_SHOWN).map(|(label, n)| format!("{n} x {label}"));
        let rest = (numbers.len() > MOST_SHOWN).then(|| "and others".to_owned());
        shown.chain(rest).collect::<Vec<_>>().join(", ")
    }
}

fn plural(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

impl fmt::Display for LeakReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() {
            return f.write_str("nothing is alive");
        }
        write!(f, "{} still alive", plural(self.labels.len(), "object"))?;
        let groups = self.groups();
        let (handles, causes): (Vec<_>, Vec<_>) =
            groups.iter().partition(|group| group[0].kind == LeakKind::Handle);
        // Handles often only follow from a cause, so beside one they get a single line.
        let spelled = if causes.is_empty() { &handles } else { &causes };
        for group in spelled.iter().take(MOST_SHOWN) {
            self.write_group(f, group)?;
        }
        if spelled.len() > MOST_SHOWN {
            let rest = spelled[MOST_SHOWN..].iter().map(|group| group.len()).sum();
            write!(f, "\nand {}", plural(rest, "more leak"))?;
        }
        if !causes.is_empty() && !handles.is_empty() {
            let leaks = handles.iter().copied().flatten();
            let kept: Vec<Id> =
                leaks.flat_map(|leak| leak.objects.iter().chain(&leak.hanging)).copied().collect();
            let (number, tally) = (kept.len(), self.tally(&kept));
            write!(f, "\nhandles, perhaps in the data of the above, keep {number} more: {tally}")?;
        }
        if causes.is_empty() && !handles.is_empty() {
            write!(f, "\nnote: {UNSEEN_HANDLES}")?;
        }
        let has_root = self.leaks.iter().any(|leak| matches!(leak.kind, LeakKind::Root(_)));
        if self.has_destructors && has_root && self.leaks.len() > 1 {
            write!(f, "\nnote: {UNSEEN_DESTRUCTORS}")?;
        }
        if self.waiting > 0 {
            write!(f, "\nwaiting for a drain: {}", plural(self.waiting, "object"))?;
        }
        Ok(())
    }
}

impl fmt::Debug for LeakReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for LeakReport {}
