//! Finds the lines of a clean run in another build of the game, where they may have moved.

use crate::format::{FrameId, StackId, Trace};
use crate::sites::{Code, Codes};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// How far a line may have moved against the rest of its function.
const DRIFT: i64 = 8;
/// How many lines of a function vote on how far the whole of it has moved.
const VOTERS: usize = 64;

/// From the frames of one trace to those of another.
pub struct Alignment(FxHashMap<FrameId, FrameId>);

/// A line from which calls were made.
#[derive(Default)]
struct CallingLine<'a> {
    frame: FrameId,
    /// The functions that it called. The engine's counting functions are the empty name.
    callees: BTreeSet<&'a str>,
}

type Function<'a> = BTreeMap<i64, CallingLine<'a>>;

impl Alignment {
    /// `codes` are those of `to`. Only the game's frames are aligned.
    pub fn new(from: &Trace, to: &Trace, codes: &Codes) -> Self {
        let targets = functions(to);
        let common: Vec<_> = functions(from)
            .into_iter()
            .filter_map(|(name, function)| Some((name.1, function, targets.get(&name)?)))
            .collect();
        // Nothing has moved above a function that is where it was, so a line that differs there is
        // another branch of the same source.
        let mut unmoved = FxHashMap::<&str, i64>::default();
        for (file, function, target) in &common {
            if let Some(&first) =
                function.keys().next().filter(|_| function.keys().eq(target.keys()))
            {
                let last = unmoved.entry(file).or_default();
                *last = first.max(*last);
            }
        }
        let mut frames = FxHashMap::default();
        for (file, function, target) in &common {
            if function.keys().next_back() <= unmoved.get(file) {
                let same = function
                    .iter()
                    .filter_map(|(at, line)| Some((line.frame, target.get(at)?.frame)));
                frames.extend(same);
            } else {
                align(function, target, &mut frames);
            }
        }
        frames.retain(|_, &mut frame| codes.function(frame).code == Code::Game);
        Alignment(frames)
    }

    pub fn frame(&self, frame: FrameId) -> Option<FrameId> {
        self.0.get(&frame).copied()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// By the function's name and its file's, without the folders, which differ between machines.
fn functions(trace: &Trace) -> FxHashMap<(&str, &str), Function<'_>> {
    let mut calls = FxHashSet::default();
    for stack in 1..=trace.stack_count() {
        let frames = trace.frames(StackId(stack as u32));
        let callees = std::iter::once(FrameId(0)).chain(frames.iter().copied());
        calls.extend(frames.iter().copied().zip(callees));
    }
    let mut functions = FxHashMap::<_, Function>::default();
    for (id, callee) in calls {
        let frame = trace.frame(id);
        let file = frame.file.rsplit(['/', '\\']).next().unwrap_or_default();
        let function = functions.entry((frame.function.as_str(), file)).or_default();
        let line = function.entry(frame.line.into()).or_default();
        line.frame = id;
        line.callees.insert(&trace.frame(callee).function);
    }
    functions
}

fn align(from: &Function, to: &Function, frames: &mut FxHashMap<FrameId, FrameId>) {
    let is_alike = |a: &CallingLine, b: &CallingLine| !a.callees.is_disjoint(&b.callees);
    let mut votes = BTreeMap::<i64, usize>::new();
    for (old, line) in from.iter().take(VOTERS) {
        for (new, _) in to.iter().take(VOTERS).filter(|(_, other)| is_alike(line, other)) {
            *votes.entry(new - old).or_default() += 1;
        }
    }
    let best = votes.into_iter().max_by_key(|&(shift, votes)| (votes, Reverse(shift.abs())));
    let Some((shift, _)) = best else { return };

    let mut taken = FxHashSet::default();
    for drift in (0..=DRIFT).flat_map(|drift| [drift, -drift]) {
        for (old, line) in from {
            if let Some(other) = to.get(&(old + shift + drift))
                && is_alike(line, other)
                && !frames.contains_key(&line.frame)
                && taken.insert(other.frame)
            {
                frames.insert(line.frame, other.frame);
            }
        }
    }
}
