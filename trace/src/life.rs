//! Everything that happened to one object, in order.

use crate::blame::rules;
use crate::findings::Analysis;
use crate::format::{ClassId, Event, Kind, StackId, Trace};
use crate::ledger::Shape;
use crate::report::{Call, Place};
use crate::sites::{Code, Function, Role, short_class_name};

/// The recorded life of an object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Life {
    /// That of the event that made it.
    pub number: u64,
    /// Its class, as far as that is known.
    pub class: String,
    /// The oldest first.
    pub events: Vec<LifeEvent>,
}

/// One call on an object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LifeEvent {
    /// From 1.
    pub frame: u64,
    /// [`Call::Delete`] is its death, whatever brought that about, and [`Call::Drain`] a pool's release.
    pub call: Call,
    /// Whether it was dead by then.
    pub is_after_death: bool,
    /// Its count afterwards.
    pub count: u32,
    /// Threads are numbered from 1.
    pub thread: u16,
    /// The game's line behind the call, or else the engine's.
    pub place: Option<Place>,
    /// For [`Trace::frames`].
    pub stack: StackId,
}

/// `object` is a number, or a class. Of a class it takes one that was misused, or else the oldest that
/// is still alive, or else the last that was made.
///
/// # Errors
/// A sentence, if there is no such object.
pub fn life(trace: &Trace, object: &str) -> Result<Life, String> {
    let analysis = Analysis::new(trace, rules(&trace.header));
    let number = object.parse().ok().or_else(|| first_of_class(&analysis, object));
    let number = number.ok_or_else(|| format!("no object of the class `{object}` was recorded"))?;
    let mut later = (1..).zip(trace.events()).skip_while(|&(at, _)| at < number);
    let is_first = |(at, event): &(u64, Event)| {
        *at == number
            && matches!(event.kind, Kind::Made | Kind::Retain | Kind::Release | Kind::Autorelease)
    };
    let first = later
        .next()
        .filter(is_first)
        .ok_or_else(|| format!("no object has the number {number}"))?;
    let own = later.filter(|(_, event)| event.address == first.1.address);
    let own = own.take_while(|(_, event)| event.kind != Kind::Made);
    let (mut class, mut events) = (ClassId(0), Vec::new());
    for (at, event) in [first].into_iter().chain(own) {
        class = if event.class == ClassId(0) { class } else { event.class };
        events.extend(describe(&analysis, at, &event));
    }
    Ok(Life { number, class: trace.class(class).unwrap_or("counted object").to_owned(), events })
}

fn first_of_class(analysis: &Analysis, class: &str) -> Option<u64> {
    let ledger = &analysis.ledger;
    let is_it = |shape: &Shape| {
        let name = analysis.class_name(shape);
        name == class || short_class_name(&name) == class
    };
    let shapes = || ledger.shapes.iter().filter(|(shape, all)| all.objects > 0 && is_it(shape));
    let misused = shapes().find(|(shape, _)| shape.is_misused()).map(|(_, all)| all.first_made);
    let alive =
        || ledger.survivors.iter().find(|it| is_it(ledger.shape(it.shape))).map(|it| it.made.event);
    misused.or_else(alive).or_else(|| shapes().map(|(_, all)| all.last_made).max())
}

fn describe(analysis: &Analysis, number: u64, event: &Event) -> Option<LifeEvent> {
    let sites = &analysis.sites;
    let direct =
        |function: &&Function| function.code != Code::Game && function.role != Role::Destructor;
    let mut callers = sites.functions(event.stack).take_while(direct);
    let is_drain = callers.any(|it| sites.codes.text(it.owner).ends_with("AutoreleasePool"));
    let (call, count) = match event.kind {
        Kind::Made => (Call::New, 1),
        Kind::Retain => (Call::Retain, event.count.saturating_add(1)),
        Kind::Release if is_drain => (Call::Drain, event.count.saturating_sub(1)),
        Kind::Release => (Call::Release, event.count.saturating_sub(1)),
        Kind::Autorelease => (Call::Autorelease, event.count),
        Kind::Destroyed => (Call::Delete, 0),
        Kind::DeadUsed => (event.dead_call(), 0),
        _ => return None,
    };
    let line = match event.kind {
        Kind::Destroyed => {
            sites.beneath_destructors(event.stack, sites.class_of(event.class)).0.line()
        }
        _ => sites.of(call, event.stack).line(),
    };
    Some(LifeEvent {
        frame: 1 + analysis.ledger.frame_ends.partition_point(|&end| end < number) as u64,
        call,
        is_after_death: event.kind == Kind::DeadUsed,
        count,
        thread: event.thread,
        place: analysis.place(line),
        stack: event.stack,
    })
}
