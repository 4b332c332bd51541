//! What a recording cannot show. Saying that all is well needs a recording that could show otherwise.

use super::analysis::Analysis;
use super::ending::ending;
use crate::format::{ClassId, Stacks};
use crate::ledger::{End, Origin, Shape};
use crate::platform::Platform;
use crate::sites::{Code, StackFlaw};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

const INLINED: &str =
    "build without link-time optimization (-fno-lto), or use the recorder's hooks";

pub struct Soundness {
    /// Why only a crash or a use of a dead object can be believed.
    pub flaw: Option<String>,
    pub caveats: Vec<String>,
}

impl Soundness {
    pub fn of(analysis: &Analysis) -> Soundness {
        let flaw = missing_events(analysis)
            .or_else(|| missing_lines(analysis))
            .or_else(|| living_copies(analysis));
        let mut caveats: Vec<String> = ending(analysis).into_iter().collect();
        if flaw.is_none() {
            caveats.extend(limits(analysis));
        }
        Soundness { flaw, caveats }
    }

    /// Why some objects were not judged. Findings on the others stand, but their absence says nothing.
    pub fn doubt(analysis: &Analysis) -> Option<String> {
        let mut flaws = BTreeMap::new();
        for (shape, objects) in analysis.shapes().filter(|(shape, _)| shape.has_flawed_stack) {
            let Some((flaw, stack)) = analysis.flaw(shape) else { continue };
            flaws.entry(flaw).or_insert((0, stack)).0 += objects;
        }
        let sentence = |(flaw, (objects, stack))| {
            let place =
                analysis.place(analysis.sites.at(stack).line()).filter(|place| place.line > 0);
            let place = place.map(|place| format!(", as beneath {}:{}", place.file, place.line));
            let (total, place) = (analysis.ledger.objects, place.unwrap_or_default());
            format!(
                "{objects} of {total} objects were not judged{place}, because {}",
                explain(flaw, analysis)
            )
        };
        let sentences: Vec<String> = flaws.into_iter().map(sentence).collect();
        (!sentences.is_empty()).then(|| sentences.join("; "))
    }
}

/// The flaw and its cure.
pub(super) fn explain(flaw: StackFlaw, analysis: &Analysis) -> String {
    let platform = Platform::of(&analysis.trace.tables.modules);
    match flaw {
        StackFlaw::TailCall => format!(
            "tail calls hide who asked: build the game and the engine {}{}",
            platform.without_tail_calls(),
            symbol_notes(analysis)
        ),
        StackFlaw::Broken => format!(
            "stacks end before the function that asked: build the game and the engine {}",
            platform.with_whole_stacks()
        ),
        StackFlaw::Merged => format!(
            "the optimizer has merged equal calls on different lines: build {}",
            platform.without_merging()
        ),
        StackFlaw::NoLine => format!(
            "the function that asked has no line: build its file {} and the other flags of the recorder's instructions{}",
            platform.with_lines(),
            symbol_notes(analysis)
        ),
    }
}

fn symbol_notes(analysis: &Analysis) -> String {
    analysis.trace.symbol_notes().iter().map(|note| format!("; {note}")).collect()
}

fn limits(analysis: &Analysis) -> Vec<String> {
    let (ledger, trace) = (&analysis.ledger, analysis.trace);
    let mut caveats = trace.symbol_notes().to_vec();
    if ledger.gaps > 0 && !has_count_departure(analysis) {
        caveats.push(format!("the counts of {} objects show calls that were not recorded, so those were not judged: {INLINED}", ledger.gaps));
    }
    if let overwritten @ 1.. = ledger.overwritten {
        caveats.push(format!("the memory of {overwritten} objects was used again with no destruction recorded, as in an arena, so those were not judged"));
    }
    if let unseen @ 1.. = objects(analysis, |shape| shape.origin == Origin::Unseen) {
        caveats.push(format!("{unseen} objects were copied, or made before the recording began, so only their use after death would show"));
    }
    if ledger.pools.frames == 0 && ledger.pools.peak.entries == 0 {
        caveats.push("no frame ended, so neither the drains nor growth were checked".to_owned());
    }
    if ledger.pools.unchecked > 0 {
        caveats.push(format!(
            "{} drains were too large to hold against the model",
            ledger.pools.unchecked
        ));
    }
    if let let_go @ 1.. = trace.header.dead_let_go {
        caveats.push(format!("the memory of {let_go} dead objects was given back, so a use of those could go unseen: raise --keep-mb"));
    }
    caveats
}

fn objects(analysis: &Analysis, wanted: impl Fn(&Shape) -> bool) -> u64 {
    analysis.shapes().filter(|(shape, _)| wanted(shape)).map(|(_, objects)| objects).sum()
}

/// How many objects have no recorded making, and cannot be copies since none of their class has one.
fn without_original(analysis: &Analysis) -> u64 {
    let is_made = |shape: &Shape| matches!(shape.origin, Origin::Heap | Origin::Stack);
    let originals = analysis.shapes().filter(|(shape, _)| is_made(shape));
    let classes: FxHashSet<_> = originals.map(|(shape, _)| analysis.class(shape)).collect();
    let has_original = |shape: &Shape| match shape.class {
        ClassId(0) => !classes.is_empty(),
        class => analysis.sites.class_of(class).is_some_and(|class| classes.contains(&Some(class))),
    };
    objects(analysis, |shape| !is_made(shape) && !has_original(shape))
}

/// Whether a copy has leaked cannot be told without the line that made it.
fn living_copies(analysis: &Analysis) -> Option<String> {
    let alive =
        objects(analysis, |shape| shape.origin == Origin::Unseen && shape.end == End::Alive);
    (alive * 2 > analysis.ledger.objects).then(|| {
        "most objects are copies that were never destroyed, and the making of a copy is not recorded: give their class a copy constructor that calls the counted base's default constructor".to_owned()
    })
}

fn has_count_departure(analysis: &Analysis) -> bool {
    let mut rules = analysis.ledger.departures.iter().map(|departure| departure.rule);
    rules.any(|rule| rule.starts_with("count.") || rule == "pool.autorelease")
}

fn missing_events(analysis: &Analysis) -> Option<String> {
    let ledger = &analysis.ledger;
    let what = if ledger.objects == 0 {
        "the recording has no event on any object".to_owned()
    } else if without_original(analysis) * 2 > ledger.objects {
        "the making of most objects was not recorded".to_owned()
    } else if objects(analysis, |shape| shape.lines.len() > 1) == 0 {
        "the recording has no retain, release or autorelease".to_owned()
    } else if ledger.gaps * 100 > ledger.objects && !has_count_departure(analysis) {
        format!(
            "the counts of {} of {} objects show calls that were not recorded",
            ledger.gaps, ledger.objects
        )
    } else if ledger.first_destruction.is_none()
        && !analysis.has_stopped()
        && objects(analysis, |shape| matches!(shape.end, End::Released { .. })) > 1
    {
        "counts reached 0, but no destruction was recorded".to_owned()
    } else {
        return None;
    };
    Some(format!("{what}: link with the recorder's link.flags, and {INLINED}"))
}

fn missing_lines(analysis: &Analysis) -> Option<String> {
    let trace = analysis.trace;
    let codes = || analysis.sites.codes.functions().iter().map(|function| function.code);
    let notes = symbol_notes(analysis);
    let platform = Platform::of(&trace.tables.modules);
    let (with_lines, with_whole_stacks) = (platform.with_lines(), platform.with_whole_stacks());
    if trace.header.stacks == Stacks::None || trace.stack_count() == 0 {
        Some(
            "the recording has no stacks, so no release can be paired: record with --stacks frames"
                .to_owned(),
        )
    } else if codes().all(|code| code == Code::Library) {
        // A note has the cure for the very file that is missing.
        Some(match notes.strip_prefix("; ") {
            Some(notes) => format!("the recording has no symbols: {notes}"),
            None => format!(
                "the recording has no symbols: build {with_lines}, do not strip the program, and record with `poolproof record` or name it with --symbols"
            ),
        })
    } else if trace.has_mostly_stacks_of_one_call() {
        Some(format!(
            "most stacks end after one frame: build the game and the engine {with_whole_stacks}"
        ))
    } else if codes().all(|code| code != Code::Game) {
        let cure = format!(
            "build the game {with_lines} and outside the engine's namespace, and build the game and the engine {with_whole_stacks}"
        );
        Some(match notes.strip_prefix("; ") {
            Some(notes) => {
                format!("no stack has a line of the game: {notes}; if that is not why, {cure}")
            }
            None => format!("no stack has a line of the game: {cure}"),
        })
    } else {
        None
    }
}
