//! What is alive in a recorded game, from one visit of a scene to the next. It needs no exit.

use crate::blame::rules;
use crate::findings::{Analysis, Soundness};
use crate::format::{FrameId, Trace};
use crate::ledger::{Ledger, SceneChange, Shape};
use crate::report::{Call, Place};
use crate::sites::Ownership;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

/// Of more visits than this, only the latest are counted.
const VISITS: usize = 64;
/// How many frames, evenly spaced, are counted beside the visits.
const SAMPLES: u64 = 100;

/// The live objects of a recording, counted at some of its frames.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Census {
    /// The scene whose visits are counted. Empty if the recording shows no change of scene.
    pub scene: String,
    /// Every scene that ran, with how often.
    pub scenes: Vec<(String, usize)>,
    /// The latest visits of `scene`.
    pub visits: Vec<Visit>,
    /// The frames at whose ends the counts were taken. The last stands for the end of the recording.
    pub frames: Vec<u64>,
    /// Those that rose most come first.
    pub tallies: Vec<Tally>,
}

/// One time that a scene began to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Visit {
    /// From 1.
    pub number: usize,
    /// The index of its first frame in [`Census::frames`].
    pub sample: usize,
}

/// One thing that is counted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tally {
    /// The class of the objects.
    pub class: String,
    /// None for all objects of the class. With [`Call::New`] it counts those that a line made, and
    /// with [`Call::Retain`] the references that a line of the game took and has not given back.
    pub line: Option<(Call, Place)>,
    /// One for each of [`Census::frames`].
    pub counts: Vec<u64>,
    /// From the first visit to the last or, with fewer than two, over the whole recording.
    pub change: i64,
}

/// Counts at the visits of the scene whose name has `scene` in it, or else of the most visited.
///
/// # Errors
/// A sentence, if the recording supports no count or has no such scene.
pub fn census(trace: &Trace, scene: Option<&str>) -> Result<Census, String> {
    let analysis = Analysis::new(trace, rules(&trace.header));
    if let Some(flaw) = Soundness::of(&analysis).flaw {
        return Err(flaw);
    }
    let mut scenes = IndexMap::<String, Vec<u64>>::new();
    for change in &analysis.ledger.scene_changes {
        if !trace.class(change.class).is_some_and(|class| class.contains("Transition")) {
            let first_frame = u64::from(change.moment.frame) + 1;
            scenes.entry(scene_name(&analysis, change)).or_default().push(first_frame);
        }
    }
    let fitting = scenes.iter().filter(|(name, _)| scene.is_none_or(|part| name.contains(part)));
    let chosen =
        fitting.rev().max_by_key(|(name, frames)| (Some(name.as_str()) == scene, frames.len()));
    if let (Some(scene), None) = (scene, chosen) {
        let names = Vec::from_iter(scenes.keys().map(String::as_str)).join("; ");
        return Err(format!("no scene has `{scene}` in its name; those that ran are: {names}"));
    }
    let (name, visited) = chosen.map_or(("", &[][..]), |(name, frames)| (name, frames));

    let ends = &analysis.ledger.frame_ends;
    let last = ends.len() as u64;
    let recent = || {
        (1..).zip(visited).skip(visited.len().saturating_sub(VISITS)).filter(|&(_, &it)| it <= last)
    };
    let mut frames: Vec<u64> = (0..=SAMPLES).map(|it| (it * last / SAMPLES).max(1)).collect();
    frames.extend(recent().map(|(_, &frame)| frame));
    frames.retain(|&frame| frame <= last);
    frames.sort_unstable();
    frames.dedup();
    let visit =
        |(number, &frame)| Visit { number, sample: frames.partition_point(|&it| it < frame) };
    let visits: Vec<Visit> = recent().map(visit).collect();
    let mut moments: Vec<u64> = frames.iter().map(|&frame| ends[frame as usize - 1]).collect();
    moments.push(trace.event_count());
    frames.push(last);

    let (first, last) = match visits[..] {
        [first, .., last] => (first.sample, last.sample),
        _ => (0, frames.len() - 1),
    };
    let mut tallies = count(&analysis, &moments);
    tallies.iter_mut().for_each(|it| it.change = it.counts[last] as i64 - it.counts[first] as i64);
    tallies.sort_by_key(|it| std::cmp::Reverse((it.change, it.counts.last().copied())));
    let scene = name.to_owned();
    let scenes = scenes.into_iter().map(|(name, frames)| (name, frames.len())).collect();
    Ok(Census { scene, scenes, visits, frames, tallies })
}

/// A plain `Scene` is known by the function that made it.
fn scene_name(analysis: &Analysis, change: &SceneChange) -> String {
    let (class, line) = analysis.scene_of(change);
    let class = analysis.trace.class(class).unwrap_or("a scene");
    match analysis.place(line) {
        Some(place) => format!("{class}, from {}", place.function),
        None => class.to_owned(),
    }
}

fn count(analysis: &Analysis, moments: &[u64]) -> Vec<Tally> {
    let mut tallies = IndexMap::<(String, Option<(Call, FrameId)>), Vec<u64>>::new();
    // What one object of a shape adds to which tallies.
    let mut shares = FxHashMap::<Shape, Vec<(usize, u64)>>::default();
    let mut sample = 0;
    Ledger::replay(analysis.trace, analysis.ledger.rules, moments, |shapes| {
        for shape in shapes {
            if !shares.contains_key(shape) {
                let index = |(line, times)| {
                    let entry = tallies.entry((analysis.class_name(shape), line));
                    let index = entry.index();
                    entry.or_insert_with(|| vec![0; moments.len()]);
                    (index, times)
                };
                shares.insert(
                    shape.clone(),
                    lines_of(analysis, shape).into_iter().map(index).collect(),
                );
            }
            shares[shape].iter().for_each(|&(index, times)| tallies[index][sample] += times);
        }
        sample += 1;
    });
    let tally = |((class, line), counts): ((_, Option<(Call, FrameId)>), _)| {
        let line = line.map(|(call, frame)| (call, analysis.sites.place(frame)));
        Tally { class, line, counts, change: 0 }
    };
    tallies.into_iter().map(tally).collect()
}

fn lines_of(analysis: &Analysis, shape: &Shape) -> Vec<(Option<(Call, FrameId)>, u64)> {
    let mut lines = vec![(None, 1)];
    let maker =
        analysis.maker(shape).or_else(|| analysis.sites.of(Call::New, shape.making()?).line());
    lines.extend(maker.map(|line| (Some((Call::New, line)), 1)));
    for (_, item) in analysis.pair(shape).open_credits() {
        if item.line.call == Call::Retain && item.site.ownership != Ownership::Engine {
            lines.extend(
                item.site.line().map(|line| (Some((Call::Retain, line)), item.open.into())),
            );
        }
    }
    lines
}
