//! A program as a series of phrases, and the lines for the callbacks that they set off.

use super::draft::{Draft, Phrase};
use super::{busy, core, members, services};
use crate::generate::space::Space;
use crate::program::{
    Activity, Callback, Event, Extension, Held, Holder, Id, Kind, Member, Op, Program, Service,
    Verb, Word, introduced,
};

/// No move starts once a program has this many operations, or this many objects.
const MOST_OPS: usize = 160;
const MOST_OBJECTS: usize = 44;
/// A program ends after this many moves, however many of them were taken back.
const MOST_MOVES: usize = 150;

/// A callback that is about to be called.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Occasion {
    callback: Callback,
    owner: Id,
    /// The node that it is about: for an action, its target.
    node: Id,
}

/// Each phrase as often as its weight.
#[derive(Default)]
struct Menu {
    top_level: Vec<Phrase>,
    lines: Vec<Phrase>,
}

/// The program over `extension` that `tape` stands for.
pub(crate) fn compose(space: &Space, extension: Extension, tape: &[u8]) -> Program {
    let mut draft = Draft::new(space, extension, tape);
    let d = &mut draft;
    let menu = Menu::draw(d);
    let length = MOST_OPS / 4 * (1 + d.below(4));
    if extension == Extension::Services && !d.once_in(8) {
        play(d, &menu, services::change_scene);
        play(d, &menu, core::frame);
    }
    for _ in 0..MOST_MOVES {
        if !d.has_room(length, MOST_OBJECTS) || d.model.services().has_quit() {
            break;
        }
        let is_empty = d.ids().all(|id| d.model.count(id) == 0);
        let phrase = d.one_of(&menu.top_level).filter(|_| !is_empty);
        play(d, &menu, phrase.unwrap_or(core::make));
    }
    tear_down(d, &menu);
    draft.close()
}

impl Menu {
    /// A program leaves out about a sixth of the phrases, so that the rest go deeper.
    fn draw(d: &mut Draft) -> Menu {
        let skips_members = d.once_in(2);
        let tables: &[_] = match d.extension {
            Extension::Destructors => &[core::PHRASES],
            Extension::Members => &[core::PHRASES, members::PHRASES, members::PHRASES],
            Extension::Services if skips_members => &[core::PHRASES, services::PHRASES],
            Extension::Services => &[core::PHRASES, members::PHRASES, services::PHRASES],
        };
        let mut menu = Menu::default();
        for &(weight, phrase) in tables.iter().copied().flatten() {
            if !d.once_in(6) {
                menu.lines.extend(std::iter::repeat_n(phrase, weight));
            }
        }
        menu.top_level.clone_from(&menu.lines);
        let of_services =
            if d.extension == Extension::Services { services::TOP_LEVEL } else { &[] };
        for &(weight, phrase) in core::TOP_LEVEL.iter().chain(of_services) {
            menu.top_level.extend(std::iter::repeat_n(phrase, weight));
        }
        if d.extension == Extension::Services && d.is_hostile() {
            menu.top_level.extend(services::HOSTILE);
        }
        if d.is_hostile() {
            menu.top_level.extend([busy::disturbed_family as Phrase; 3]);
        }
        menu
    }
}

/// Most programs quit and let go of what they own, so that the order of every list shows.
fn tear_down(d: &mut Draft, menu: &Menu) {
    let quits = d.extension == Extension::Services && !d.once_in(3);
    let quits_first = d.once_in(2);
    if quits && quits_first {
        play(d, menu, |_| Some(vec![Op::Quit]));
    }
    if !d.once_in(6) {
        for id in d.ids() {
            for _ in 0..d.owned(id) {
                play(d, menu, |_| Some(vec![Op::Call(Verb::Release, id)]));
            }
        }
    }
    if quits && !quits_first {
        play(d, menu, |_| Some(vec![Op::Quit]));
    }
}

/// One move: a phrase, after any lines for the callbacks that it calls. All of it stays, or none.
fn play(d: &mut Draft, menu: &Menu, phrase: impl FnOnce(&mut Draft) -> Option<Vec<Op>>) {
    d.begin_move();
    d.attempt(|d| {
        let (makings, deeds): (Vec<Op>, Vec<Op>) =
            phrase(d)?.into_iter().partition(|&op| introduced(op).is_some());
        d.emit(&makings)?;
        let mut journal = d.rehearse(&deeds).or_else(|| sign_off(d, &deeds))?;
        let rounds = if d.once_in(4) { 0 } else { 1 + d.below(5) };
        let mut occasion = None;
        for _ in 0..rounds {
            // Staying with one callback gives it several lines, and moving on nests them.
            if occasion.is_none() || d.once_in(2) {
                occasion = choose_occasion(d, &deeds, &journal);
            }
            let Some(occasion) = occasion.filter(|_| d.has_room(2 * MOST_OPS, MOST_OBJECTS + 8))
            else {
                break;
            };
            d.cast = cast(d, occasion, &deeds);
            journal = d.attempt(|d| add_lines(d, menu, occasion, &deeds)).unwrap_or(journal);
        }
        if d.once_in(12) {
            d.attempt(|d| add_lines_for_later(d, menu, &deeds));
        }
        d.emit(&deeds)
    });
}

/// Saves `deeds` from `destroy.registered`, if that is what stands in their way.
fn sign_off(d: &mut Draft, deeds: &[Op]) -> Option<Vec<Event>> {
    let mut model = d.model.clone();
    let mut lines = Vec::new();
    for &op in deeds {
        for &event in model.apply(op) {
            if let Event::Destroyed(node) = event {
                lines.extend(as_lines(Callback::Destroy, node, &services::sign_off(d, node))?);
            }
        }
    }
    lines.first()?;
    d.emit(&lines)?;
    d.rehearse(deeds)
}

fn as_lines(callback: Callback, owner: Id, ops: &[Op]) -> Option<Vec<Op>> {
    ops.iter().map(|op| Some(Op::on(callback, owner, op.line()?))).collect()
}

/// Returns the journal that `deeds` will leave with the new lines.
fn add_lines(d: &mut Draft, menu: &Menu, occasion: Occasion, deeds: &[Op]) -> Option<Vec<Event>> {
    let phrase = d.one_of(&menu.lines)?;
    d.in_callback = true;
    let ops = match d.below(10) {
        0 if occasion.callback == Callback::Destroy => Some(own_destructor(d, occasion.owner)),
        0 | 1 if occasion.callback != Callback::Destroy => Some(leave(d, occasion.node)),
        _ => phrase(d),
    };
    d.in_callback = false;
    d.emit(&as_lines(occasion.callback, occasion.owner, &ops?)?)?;
    d.rehearse(deeds)
}

/// `destroy.own`
fn own_destructor(d: &mut Draft, owner: Id) -> Vec<Op> {
    let ledger = d.model.ledger();
    let mut calls = vec![Op::Call(Verb::Use, owner)];
    calls.extend(ledger.objects(Holder::Items(owner)).map(|item| Op::Erase(owner, item)));
    calls.extend(ledger.members(owner).filter_map(|(member, _)| {
        let (Holder::Field(_, word) | Holder::Key(_, word)) = member else { return None };
        let is_field = member == Holder::Field(owner, word);
        Some(Op::Member(match is_field {
            true => Member::Set(owner, word, None),
            false => Member::EraseKey(owner, word),
        }))
    }));
    if d.kind(owner) != Kind::Action {
        calls.extend(ledger.objects(Holder::Children(owner)).map(|it| Op::RemoveChild(owner, it)));
        calls.extend([Op::RemoveChildren(owner), Op::RemoveFromParent(owner)]);
        if d.extension == Extension::Services {
            calls.push(Op::Service(Service::StopActions(owner)));
        }
    }
    if let Some(other) = d.pick(&[Kind::Node], |_, node| node != owner) {
        calls.extend([Op::Insert(owner, other), Op::Erase(other, owner)]);
        if d.kind(owner) != Kind::Action {
            calls.extend([Op::AddChild(owner, other), Op::RemoveChild(other, owner)]);
        }
        if d.extension >= Extension::Members {
            let (field, key) =
                (Member::Set(owner, Word(0), Some(other)), Member::Put(owner, Word(0), other));
            calls.extend([field, key, Member::PurgeUnused(owner)].map(Op::Member));
        }
    }
    let mut ops = services::sign_off(d, owner);
    for _ in 0..=d.below(3) {
        ops.extend(d.one_of(&calls));
    }
    ops
}

/// A node removes itself, with or without a guard.
fn leave(d: &mut Draft, node: Id) -> Vec<Op> {
    let (guard, removal) = (Op::Call(Verb::Retain, node), Op::RemoveFromParent(node));
    match d.below(4) {
        0 => vec![guard, removal, Op::Call(Verb::Release, node)],
        1 => vec![guard, Op::Call(Verb::Autorelease, node), removal],
        _ => vec![removal],
    }
}

/// Lines that wait for whatever calls them, in a state that nobody planned.
fn add_lines_for_later(d: &mut Draft, menu: &Menu, deeds: &[Op]) -> Option<Vec<Event>> {
    use Callback::{Destroy, Done, Enter, Exit, Touch, Update};
    let node = d.node(|_, _| true)?;
    let callback = match d.extension {
        Extension::Services => d.one_of(&[Destroy, Enter, Exit, Exit, Update, Touch, Done])?,
        Extension::Destructors | Extension::Members => Destroy,
    };
    let owner = if callback == Done { d.pick(&[Kind::Action], |_, _| true)? } else { node };
    let occasion = Occasion { callback, owner, node };
    d.cast = cast(d, occasion, &[]);
    add_lines(d, menu, occasion, deeds)
}

/// Each kind of callback that `deeds` call is as likely as any other, however many there are of it.
fn choose_occasion(d: &mut Draft, deeds: &[Op], journal: &[Event]) -> Option<Occasion> {
    let mut occasions = occasions(d, deeds, journal);
    let mut callbacks: Vec<_> = occasions.iter().map(|occasion| occasion.callback).collect();
    callbacks.sort_unstable();
    callbacks.dedup();
    let callback = d.one_of(&callbacks)?;
    occasions.retain(|occasion| occasion.callback == callback);
    d.one_of(&occasions)
}

fn occasions(d: &Draft, deeds: &[Op], journal: &[Event]) -> Vec<Occasion> {
    let own = |callback, owner| Occasion { callback, owner, node: owner };
    let mut occasions = Vec::new();
    let mut turn = None;
    for &event in journal {
        if let Event::Destroyed(id) = event {
            occasions.push(own(Callback::Destroy, id));
        } else if let Event::Began(Activity::Enter(node)) = event {
            occasions.push(own(Callback::Enter, node));
        } else if let Event::Began(Activity::Exit(node)) = event {
            occasions.push(own(Callback::Exit, node));
        } else if let Event::Began(Activity::Turn(target)) = event {
            turn = Some(target);
        } else if let Event::LetGo(Holder::Actions(node), Held::Object(owner)) = event
            && turn == Some(node)
        {
            occasions.push(Occasion { callback: Callback::Done, owner, node });
        }
    }
    for &op in deeds {
        if let Op::Touch(node) = op {
            occasions.push(own(Callback::Touch, node));
        } else if op == Op::Frame {
            let services = d.model.services();
            let due = d.ids().filter(|&id| services.is_scheduled(id) && services.is_running(id));
            occasions.extend(due.map(|node| own(Callback::Update, node)));
        }
    }
    occasions
}

/// The objects on which a line is most likely to meet what the engine is in the middle of.
fn cast(d: &Draft, occasion: Occasion, deeds: &[Op]) -> Vec<Id> {
    let Occasion { owner, node, .. } = occasion;
    let ledger = d.model.ledger();
    let mut cast = vec![owner, node];
    cast.extend(deeds.iter().flat_map(|op| op.operands()));
    cast.extend(ledger.objects(Holder::Children(node)));
    cast.extend(std::iter::successors(d.parent(node), |&id| d.parent(id)));
    for (holder, _) in ledger.holders(Held::Object(node)) {
        if let Some(object) = holder.owner() {
            cast.push(object);
            cast.extend(ledger.objects(holder));
        }
    }
    let lines = d.model.objects().get(owner.0 as usize).into_iter().flat_map(|it| &it.lines);
    cast.extend(lines.filter_map(|(_, line)| introduced(line.op())));
    cast
}
