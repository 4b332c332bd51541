//! Walking through a scenario: `repeat` is expanded, and names become objects.

use super::syntax::{Expectation, Scenario, Statement};
use crate::program::{
    Edition, Id, Op, Program, Word, introduced, rename_introducing, spell_with_words,
};
use foldhash::HashMap;

/// Which object each name stands for, and what each object is called.
pub struct Names<'a> {
    words: &'a [String],
    fields_and_keys: &'a [String],
    /// For each name: its object, and how many objects have had it.
    bindings: Vec<(Id, u32)>,
    /// For each object: its name, and how many objects had had it, this one included.
    objects: Vec<(Id, u32)>,
    /// For each object but the first of its name: the one that had the name before.
    earlier: Vec<Id>,
}

impl<'a> Names<'a> {
    /// How `name` is written.
    pub fn word(&self, name: Id) -> &'a str {
        &self.words[name.0 as usize]
    }

    /// The object that `name` stands for now.
    pub fn object(&self, name: Id) -> Id {
        self.bindings[name.0 as usize].0
    }

    /// The name that `object` was made with.
    pub fn origin(&self, object: Id) -> Id {
        self.objects[object.0 as usize].0
    }

    /// The objects that a list of names stands for. A name that is listed k times stands for the
    /// latest k objects that had it, oldest first, and for `None` if there were fewer.
    pub fn listed(&self, names: impl DoubleEndedIterator<Item = Id>) -> Vec<Option<Id>> {
        let mut next: HashMap<Id, Option<Id>> = HashMap::default();
        let take = |name| {
            let next = next.entry(name).or_insert(Some(self.object(name)));
            let has_earlier = |object: &Id| self.objects[object.0 as usize].1 > 1;
            let taken = *next;
            *next = taken.filter(has_earlier).map(|object| self.earlier[object.0 as usize]);
            taken
        };
        let mut objects: Vec<_> = names.rev().map(take).collect();
        objects.reverse();
        objects
    }

    /// A subject may speak of an object that does not exist.
    pub fn of(&self, object: Id) -> &'a str {
        self.objects.get(object.0 as usize).map_or("?", |&(name, _)| self.word(name))
    }

    /// The name, numbered if several objects have had it: `bullet#3`.
    pub fn numbered(&self, object: Id) -> String {
        match self.objects.get(object.0 as usize) {
            Some(&(name, ordinal)) if self.bindings[name.0 as usize].1 > 1 => {
                format!("{}#{ordinal}", self.word(name))
            }
            _ => self.of(object).to_owned(),
        }
    }

    /// How many objects have been introduced.
    pub fn objects(&self) -> usize {
        self.objects.len()
    }

    /// A statement whose operands are objects.
    pub fn spell(&self, op: Op) -> String {
        spell_with_words(op, |id| self.of(id), |word| self.field_or_key(word)).to_string()
    }

    /// How a field or key is written.
    pub fn field_or_key(&self, word: Word) -> &'a str {
        &self.fields_and_keys[word.0 as usize]
    }

    fn resolve(&mut self, op: Op) -> Op {
        let Some(name) = introduced(op) else { return op.rename(|name| self.object(name)) };
        let fresh = Id(self.objects.len() as u32);
        let resolved = rename_introducing(op, fresh, |name| self.object(name));
        let binding = &mut self.bindings[name.0 as usize];
        self.earlier.push(binding.0);
        *binding = (fresh, binding.1 + 1);
        self.objects.push((name, binding.1));
        resolved
    }
}

/// A place in the expanded scenario.
#[derive(Clone)]
struct Position<'a> {
    scenario: &'a Scenario,
    next: usize,
    /// For each open `repeat`: where its body starts, and the passes that are left.
    loops: Vec<(usize, u64)>,
}

impl<'a> Position<'a> {
    /// Moves to the next operation or expectation, and returns it without passing it.
    #[inline]
    fn peek(&mut self) -> Option<(u32, &'a Statement)> {
        loop {
            match self.scenario.statements.get(self.next)? {
                Statement::Repeat(0, end) => self.next = end + 1,
                Statement::Repeat(times, _) => {
                    self.next += 1;
                    self.loops.push((self.next, *times));
                }
                Statement::Control(_) => return None,
                Statement::End => match self.loops.pop()? {
                    (_, 1) => self.next += 1,
                    (start, left) => {
                        self.next = start;
                        self.loops.push((start, left - 1));
                    }
                },
                statement @ (Statement::Op(_) | Statement::Expect(_)) => {
                    return Some((self.scenario.lines[self.next], statement));
                }
            }
        }
    }

    #[inline]
    fn next_expectation(&mut self) -> Option<(u32, &'a Expectation)> {
        let (line, Statement::Expect(expectation)) = self.peek()? else { return None };
        self.next += 1;
        Some((line, expectation))
    }
}

/// Yields the operations and expectations of a scenario, in the order in which they run.
/// In a design it ends at the first [`Control`](super::Control).
pub struct Cursor<'a> {
    position: Position<'a>,
    /// The names as the operations so far have bound them.
    pub names: Names<'a>,
}

impl<'a> Cursor<'a> {
    /// A cursor at the start.
    pub fn new(scenario: &'a Scenario) -> Cursor<'a> {
        let bindings = vec![(Id(0), 0); scenario.names.len()];
        let names = Names {
            words: &scenario.names,
            fields_and_keys: &scenario.words,
            bindings,
            objects: Vec::new(),
            earlier: Vec::new(),
        };
        Cursor { position: Position { scenario, next: 0, loops: Vec::new() }, names }
    }

    /// The next operation and its line. Expectations on the way are skipped.
    pub fn next_op(&mut self) -> Option<(u32, Op)> {
        loop {
            let (line, statement) = self.position.peek()?;
            self.position.next += 1;
            if let Statement::Op(op) = statement {
                return Some((line, self.names.resolve(*op)));
            }
        }
    }

    /// The next expectation and its line, unless an operation comes first.
    #[inline]
    pub fn next_expectation(&mut self) -> Option<(u32, &'a Expectation)> {
        self.position.next_expectation()
    }

    /// The expectations before the next operation, without passing them.
    pub fn expectations_ahead(&self) -> impl Iterator<Item = (u32, &'a Expectation)> + use<'a> {
        let mut position = self.position.clone();
        std::iter::from_fn(move || position.next_expectation())
    }
}

impl Scenario {
    /// Its operations, with `repeat` expanded.
    pub fn program(&self, edition: impl Into<Edition>) -> Program {
        let mut cursor = Cursor::new(self);
        let ops = std::iter::from_fn(|| cursor.next_op()).map(|(_, op)| op).collect();
        Program { setup: self.setup(edition.into()), ops }
    }
}
