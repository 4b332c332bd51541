//! Asks the model what a drain should have released, and in which order.

use poolproof_model::{Event, Held, Holder, Id, Model, Op, Rules, Verb};
use rustc_hash::{FxHashMap, FxHashSet};

/// Remembered answers are forgotten once they name this many objects in all.
const REMEMBERED: usize = 1 << 20;

/// A drain, with its objects numbered from 0 in the order of their first entries.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Question {
    /// The entries of each pool that takes part, outermost first.
    pub pools: Vec<Vec<Id>>,
    /// What destructors autoreleased meanwhile: the dying object, and the other.
    pub reentries: Vec<(Id, Id)>,
    /// `Drain`, `Pop` or `Shutdown`.
    pub op: Op,
}

#[derive(Default)]
pub struct Answer {
    pub released: Vec<Id>,
    pub lost: Vec<Id>,
    pub kept: Vec<Id>,
}

/// The model. Most frames ask what an earlier one has asked, so it remembers its answers.
pub struct Oracle {
    rules: Rules,
    answers: FxHashMap<Question, Answer>,
    size: usize,
}

impl Oracle {
    pub fn new(rules: Rules) -> Self {
        Oracle { rules, answers: FxHashMap::default(), size: 0 }
    }

    pub fn ask(&mut self, question: Question) -> &Answer {
        if self.size > REMEMBERED {
            self.answers.clear();
            self.size = 0;
        }
        self.answers.entry(question).or_insert_with_key(|question| {
            let entries: usize = question.pools.iter().map(Vec::len).sum();
            self.size += 16 + entries + question.reentries.len();
            run(self.rules, question)
        })
    }
}

fn run(rules: Rules, question: &Question) -> Answer {
    let dying: FxHashSet<Id> = question.reentries.iter().map(|&(dying, _)| dying).collect();
    let mut made = FxHashSet::default();
    // Only objects whose destructors matter die here. The rest get a reference to spare.
    let mut calls_for_entry = |id: Id| -> &[Verb] {
        match (made.insert(id), dying.contains(&id)) {
            (true, true) => &[Verb::Create],
            (true, false) => &[Verb::Create, Verb::Retain],
            (false, _) => &[Verb::Retain, Verb::Autorelease],
        }
    };
    let mut model = Model::new(rules);
    for (depth, entries) in question.pools.iter().enumerate() {
        if depth > 0 || question.op == Op::Pop {
            model.apply(Op::Push);
        }
        for &id in entries {
            for &verb in calls_for_entry(id) {
                model.apply(Op::Call(verb, id));
            }
        }
    }
    for &(dying, id) in &question.reentries {
        for &verb in calls_for_entry(id) {
            model.apply(Op::OnDestroy(dying, verb, id));
        }
    }

    let mut answer = Answer::default();
    for event in model.apply(question.op) {
        if let Event::LetGo(Holder::Pool(_), Held::Object(id)) = *event {
            answer.released.push(id);
        } else if let Event::Lost(id) = *event {
            answer.lost.push(id);
        }
    }
    answer.kept.extend(model.ledger().objects(Holder::Pool(0)));
    answer
}
