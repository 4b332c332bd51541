//! The state of a subject, as its answers in one program have described it.

use super::answer::{Answer, MALFORMED};
use crate::program::{Id, excerpt, short_name_id};
use crate::subject::contract::Observation;

#[derive(Debug, Default)]
pub(super) struct Picture {
    /// One for each object that the program has introduced.
    objects: Vec<Described>,
    pub(super) depth: u32,
    /// The objects that the latest answer counted.
    counted: Vec<Id>,
    answers: u64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Described {
    pub(super) count: u32,
    pub(super) holders: u32,
    pub(super) parent: Option<Id>,
    pub(super) children: Vec<Id>,
    /// Whether `children` is out of date, because the subject has put off a long list.
    pub(super) children_put_off: bool,
    /// The number of the latest answer that counted it.
    counted_in: u64,
}

impl Picture {
    pub(super) fn object(&self, id: Id) -> Option<&Described> {
        self.objects.get(id.0 as usize)
    }

    pub(super) fn objects(&self) -> usize {
        self.objects.len()
    }

    pub(super) fn introduce(&mut self, id: Id) {
        self.objects.resize(self.objects.len().max(id.0 as usize + 1), Described::default());
    }

    /// With `only_changes`, an object that is not counted keeps its count; otherwise it is dead.
    /// The error continues "answered `...`, ".
    pub(super) fn update(
        &mut self,
        answer: &Answer<'_>,
        only_changes: bool,
        seen: &mut Observation,
    ) -> Result<(), String> {
        for name in answer.destroyed.split_terminator(',') {
            let id = self.id(name)?;
            self.objects[id.0 as usize] = Described::default();
            seen.destroyed.push(id);
        }
        self.update_counts(answer.counts, only_changes, seen)?;
        for pair in answer.holders.split_terminator(',') {
            let (id, holders) = self.pair(pair)?;
            self.change(id, seen).holders = number(holders)?;
        }
        for pair in answer.parents.split_terminator(',') {
            let (id, parent) = self.pair(pair)?;
            let parent = if parent.is_empty() { None } else { Some(self.id(parent)?) };
            self.change(id, seen).parent = parent;
        }
        for pair in answer.children.split_terminator(',') {
            let (id, names) = self.pair(pair)?;
            self.change(id, seen).children_put_off = names == "*";
            if names != "*" {
                let children = names.split_terminator('+').map(|name| self.id(name));
                self.objects[id.0 as usize].children = children.collect::<Result<_, _>>()?;
            }
        }
        if !answer.depth.is_empty() {
            self.depth = number(answer.depth)?;
        }
        Ok(())
    }

    fn update_counts(
        &mut self,
        pairs: &str,
        only_changes: bool,
        seen: &mut Observation,
    ) -> Result<(), String> {
        self.answers += 1;
        let earlier = self.counted.len();
        for pair in pairs.split_terminator(',') {
            let (name, count) = pair.split_once(':').ok_or(MALFORMED)?;
            let count = count.parse().ok().filter(|&count| count > 0);
            let count = count.ok_or("but a live object's count is from 1 to 4294967295")?;
            let id = self.id(name)?;
            let object = &mut self.objects[id.0 as usize];
            if object.counted_in == self.answers {
                return Err(format!("which counts `{name}` twice"));
            }
            object.counted_in = self.answers;
            if object.count != count {
                self.change(id, seen).count = count;
            }
            self.counted.push(id);
        }
        for id in self.counted.drain(..earlier) {
            let object = &mut self.objects[id.0 as usize];
            if !only_changes && object.counted_in != self.answers {
                object.count = 0;
                seen.changed.push(id);
            }
        }
        Ok(())
    }

    fn change(&mut self, id: Id, seen: &mut Observation) -> &mut Described {
        seen.changed.push(id);
        &mut self.objects[id.0 as usize]
    }

    fn id(&self, name: &str) -> Result<Id, String> {
        let id = short_name_id(name).filter(|id| (id.0 as usize) < self.objects.len());
        id.ok_or_else(|| format!("but the program has no object `{}`", excerpt(name, 40)))
    }

    fn pair<'a>(&self, pair: &'a str) -> Result<(Id, &'a str), String> {
        let unpaired = || format!("but `{}` has no `:`", excerpt(pair, 40));
        let (name, value) = pair.split_once(':').ok_or_else(unpaired)?;
        Ok((self.id(name)?, value))
    }
}

fn number(text: &str) -> Result<u32, String> {
    text.parse().map_err(|_| format!("but `{}` is not a number", excerpt(text, 40)))
}
