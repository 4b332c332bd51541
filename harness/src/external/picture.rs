//! The state of a subject, as its answers in one program have described it.

use super::answer::{Answer, MALFORMED};
use crate::program::{Fault, FaultKind, Id, excerpt, short_name_id};
use crate::subject::Observation;

#[derive(Debug, Default)]
pub(super) struct Picture {
    /// One for each object that the program has introduced.
    objects: Vec<Described>,
    pub(super) depth: u32,
    /// The counts of the latest answer, each followed by a comma.
    listed: String,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Described {
    pub(super) count: u32,
    pub(super) holders: u32,
    pub(super) parent: Option<Id>,
    pub(super) children: Vec<Id>,
    /// Whether `children` is out of date, because the subject has put off a long list.
    pub(super) children_put_off: bool,
    /// Whether the latest answer counted it.
    is_listed: bool,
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
            let object = &mut self.objects[id.0 as usize];
            // A full list has the last word on the count.
            let count = if only_changes { 0 } else { object.count };
            *object = Described { count, is_listed: object.is_listed, ..Described::default() };
            seen.destroyed.push(id);
        }
        for fault in answer.faults.split_terminator(',') {
            seen.faults.push(self.fault(fault)?);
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
        let mut listed = pairs.to_owned();
        if !listed.is_empty() && !listed.ends_with(',') {
            listed.push(',');
        }
        let earlier = std::mem::take(&mut self.listed);
        let (old, new) =
            if only_changes { (&*earlier, &*listed) } else { differing(&earlier, &listed) };
        let mut unlisted = Vec::new();
        for pair in old.split_terminator(',') {
            let (id, _) = self.pair(pair)?;
            self.objects[id.0 as usize].is_listed = false;
            unlisted.push(id);
        }
        for pair in new.split_terminator(',') {
            self.update_count(pair, seen)?;
        }
        for id in unlisted {
            if !only_changes && !self.objects[id.0 as usize].is_listed {
                self.change(id, seen).count = 0;
            }
        }
        self.listed = listed;
        Ok(())
    }

    fn update_count(&mut self, pair: &str, seen: &mut Observation) -> Result<(), String> {
        let (name, count) = pair.split_once(':').ok_or(MALFORMED)?;
        let count = count.parse().ok().filter(|&count| count > 0);
        let count = count.ok_or("but a live object's count is from 1 to 4294967295")?;
        let id = self.id(name)?;
        let object = &mut self.objects[id.0 as usize];
        if std::mem::replace(&mut object.is_listed, true) {
            return Err(format!("which counts `{name}` twice"));
        }
        if object.count != count {
            self.change(id, seen).count = count;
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

    fn fault(&self, text: &str) -> Result<Fault, String> {
        let (rule, name) = text.split_once(':').ok_or_else(|| {
            format!(
                "but the fault `{}` is not of the form `destroy.held:a` or `pool.underflow:`",
                excerpt(text, 40)
            )
        })?;
        let kind = FaultKind::named(rule)
            .ok_or_else(|| format!("but `{}` is not the rule id of a fault", excerpt(rule, 40)))?;
        Ok(Fault(kind, if name.is_empty() { None } else { Some(self.id(name)?) }))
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

/// Two lists without the items that they share at the start and at the end. A subject that lists
/// thousands of counts changes one or two, and only those need to be read.
fn differing<'a>(one: &'a str, other: &'a str) -> (&'a str, &'a str) {
    const BLOCK: usize = 64;
    let is_comma = |&byte: &u8| byte == b',';
    let (left, right) = (one.as_bytes(), other.as_bytes());
    let blocks = left.chunks_exact(BLOCK).zip(right.chunks_exact(BLOCK));
    let shared = BLOCK * blocks.take_while(|(left, right)| left == right).count();
    let start = left[..shared].iter().rposition(is_comma).map_or(0, |comma| comma + 1);

    let (left, right) = (&left[start..], &right[start..]);
    let blocks = left.rchunks_exact(BLOCK).zip(right.rchunks_exact(BLOCK));
    let shared = BLOCK * blocks.take_while(|(left, right)| left == right).count();
    let tail = &left[left.len() - shared..];
    let end = tail.iter().position(is_comma).map_or(0, |comma| shared - comma - 1);
    (&one[start..one.len() - end], &other[start..other.len() - end])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::program::short_name;

    const OBJECTS: u32 = 200;

    fn answer(picture: &mut Picture, counts: &[(u32, u32)]) -> Result<(), String> {
        let pairs: Vec<_> =
            counts.iter().map(|&(id, count)| format!("{}:{count}", short_name(Id(id)))).collect();
        let line = format!("ok destroyed= counts={}", pairs.join(","));
        picture.update(&Answer::parse(&line, &[])?, false, &mut Observation::default())
    }

    #[test]
    fn a_change_anywhere_in_a_long_list_is_read() {
        let all: Vec<_> = (0..OBJECTS).map(|id| (id, 1)).collect();
        for id in 0..OBJECTS {
            let mut picture = Picture::default();
            picture.introduce(Id(OBJECTS - 1));
            let total = |picture: &Picture| picture.objects.iter().map(|it| it.count).sum::<u32>();
            let mut changed = all.clone();
            answer(&mut picture, &changed).unwrap();

            changed[id as usize].1 = 11;
            answer(&mut picture, &changed).unwrap();
            assert_eq!((picture.objects[id as usize].count, total(&picture)), (11, OBJECTS + 10));

            changed.remove(id as usize);
            answer(&mut picture, &changed).unwrap();
            assert_eq!((picture.objects[id as usize].count, total(&picture)), (0, OBJECTS - 1));

            changed.insert(id as usize, ((id + 100) % OBJECTS, 1));
            assert!(answer(&mut picture, &changed).unwrap_err().contains("twice"));
        }
    }
}
