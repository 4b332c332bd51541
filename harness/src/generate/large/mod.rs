//! A large program: it grows a structure, works on it, and tears it down.

mod calls;
mod ending;
mod growth;
pub(super) mod schedule;
mod structure;
mod visits;

use super::builder::Builder;
use super::dimension::Dimension;
use super::phrases::Menu;
use super::small::{play_series, tear_down};
use super::space::{KnownFailure, SAFE_DEPTH, Space};
use super::tape::Tape;
use crate::program::{Id, Op, Program, Verb};
use ending::{Ending, make_room};
use fastrand::Rng;
use growth::{GROWTHS, Growth};
use structure::{Place, Structure};

/// The bytes from which a large program makes its lesser choices.
const TAPE: usize = 4096;
/// The operations that a series of moves adds.
const SERIES: usize = 60;
/// The most children, items and destructor lines that a root gets beside its own structure.
const MOST_FILLED: u32 = 130;
/// The smallest size that is drawn. Small programs cover what is below it.
const SMALLEST: u32 = 4;

/// What a large program is to do.
pub(super) struct Plan {
    /// One or two dimensions with their sizes. The ending is that of the first.
    parts: Vec<(&'static Growth, u32)>,
    ending: Ending,
    /// Whether nothing that is left to chance may keep it from its size and its ending.
    exact: bool,
}

impl Plan {
    /// Plan `number` of those that take each dimension to `size`, once for each of its endings.
    pub(super) fn exact(number: usize, size: u32) -> Option<Plan> {
        let each = |growth: &'static Growth| growth.endings.iter().map(move |&end| (growth, end));
        let (growth, ending) = GROWTHS.iter().flat_map(each).nth(number)?;
        Some(Plan { parts: vec![(growth, size)], ending, exact: true })
    }

    /// Any plan with sizes up to `most`.
    pub(super) fn random(random: &mut Rng, most: u32) -> Plan {
        let parts = if random.u8(..3) == 0 { 2 } else { 1 };
        let part = |_| (&GROWTHS[random.usize(..GROWTHS.len())], size(random, most));
        let parts: Vec<_> = (0..parts).map(part).collect();
        let endings = if random.u8(..3) == 0 { Ending::GENERAL } else { parts[0].0.endings };
        Plan { parts, ending: endings[random.usize(..endings.len())], exact: false }
    }

    pub(super) fn compose(&self, space: &Space, random: &mut Rng) -> Program {
        let mut tape = [0; TAPE];
        random.fill(&mut tape);
        let mut tape = Tape::new(&tape);
        let behaviour =
            if self.exact { space.worst_behaviour() } else { space.draw_behaviour(&mut tape) };
        let mut b = Builder::new(space, behaviour, tape);
        let menu = Menu::draw(&mut b);
        if let Some(structures) = self.build(&mut b) {
            b.focus = structures.iter().flat_map(Structure::key_objects).collect();
            if !self.exact && b.tape.once_in(3) {
                play_series(&mut b, &menu, SERIES);
            }
            self.end(&mut b, structures);
            if self.ending == Ending::Shutdown && space.avoids(KnownFailure::AfterShutdown) {
                return b.close();
            }
            // These show what the ending left in the pool, or should not have.
            make_room(&mut b);
            b.run([Op::Frame, Op::Frame]);
            b.keep();
        }
        play_series(&mut b, &menu, SERIES);
        make_room(&mut b);
        tear_down(&mut b, &menu);
        b.close()
    }

    fn build(&self, b: &mut Builder) -> Option<Vec<Structure>> {
        if self.ending == Ending::Pop || !self.exact && b.tape.once_in(4) {
            b.run([Op::Push]);
        }
        let mut root = b.owned()?;
        let mut structures = Vec::new();
        for &(growth, size) in &self.parts {
            let mut it = Structure::new(b, root)?;
            let size = size.min(self.limit(b.space, growth.dimension));
            grow(b, growth, &mut it, size);
            // The second structure hangs from the end of the first.
            if b.model.count(it.tip) > 0 {
                root = it.tip;
            }
            structures.push(it);
        }
        Some(structures)
    }

    fn limit(&self, space: &Space, dimension: Dimension) -> u32 {
        use Dimension::{ContainerDepth, DestructorDepth, Generations, TreeDepth};
        let may_recurse = [TreeDepth, ContainerDepth, DestructorDepth, Generations];
        if may_recurse.contains(&dimension) && space.avoids(KnownFailure::DeepCascade) {
            // Side branches and ordinary moves add a little.
            (SAFE_DEPTH - 100) / self.parts.len() as u32
        } else {
            Space::LARGEST_SIZE
        }
    }

    fn end(&self, b: &mut Builder, mut structures: Vec<Structure>) {
        if self.ending == Ending::Unwind {
            let (growth, size) = self.parts[0];
            unwind(b, growth, &mut structures[0], size);
        }
        if !self.exact && b.tape.once_in(4) {
            fill_root(b, structures[0].root, self.parts[0].1);
        }
        for it in &structures {
            b.give_up(it.shared);
        }
        // While a pool has a node's list, the node's death does not reach its children.
        let lists_are_pooled = b.space.setup().rules().pools_child_list;
        if lists_are_pooled && !self.ending.drains() && (self.exact || !b.tape.once_in(4)) {
            b.run([Op::Drain]);
        }
        b.keep();
        self.ending.play(b, &structures[0]);
    }
}

fn grow(b: &mut Builder, growth: &Growth, it: &mut Structure, size: u32) -> Option<()> {
    // A visit can hide a defect as well as show one, so some programs grow undisturbed.
    // A run of empty frames would not survive one.
    let visits_on_the_way = !b.tape.once_in(4) && growth.dimension != Dimension::EmptyFrames;
    let usual_place = Place::any(b);
    for reached in 1..=size {
        it.place = usual_place;
        (growth.grow)(b, it)?;
        if visits_on_the_way && is_near_round(reached) {
            visit_once(b, growth, it);
        }
    }
    for place in [Place::First, Place::Last, Place::Middle, Place::any(b)] {
        it.place = place;
        let first = b.tape.below(growth.visits.len().max(1));
        for visit in growth.visits.iter().cycle().skip(first).take(growth.visits.len()) {
            visit(b, it);
        }
    }
    Some(())
}

/// Shrinks it to an eighth or less. Some is left, so that its order can still show.
fn unwind(b: &mut Builder, growth: &Growth, it: &mut Structure, size: u32) -> Option<()> {
    let shrink = growth.shrink?;
    let left = (size >> (3 + b.tape.below(6))).max(3);
    // Each of these takes constant time.
    let usual_place = [Place::First, Place::Last, Place::At(1)][b.tape.below(3)];
    for reached in (left..size).rev() {
        it.place = usual_place;
        shrink(b, it)?;
        if is_near_round(reached) {
            visit_once(b, growth, it);
        }
    }
    // It grows again, into whatever room the shrinking left.
    (0..left).try_for_each(|_| (growth.grow)(b, it))
}

/// Gives the root many of each thing that its destruction goes through, so that their order shows.
fn fill_root(b: &mut Builder, root: Id, size: u32) -> Option<()> {
    for _ in 0..size.min(MOST_FILLED) {
        b.held_by(root, Op::AddChild);
        b.held_by(root, Op::Insert);
        let member = b.owned()?;
        b.run([Op::OnDestroy(root, Verb::Release, member)]);
    }
    Some(())
}

fn visit_once(b: &mut Builder, growth: &Growth, it: &mut Structure) {
    it.place = Place::any(b);
    if let Some(visit) = growth.visits.get(b.tape.below(growth.visits.len().max(1))) {
        visit(b, it);
    }
}

/// Whether an implementation is likely to change its method or its storage at this size.
fn is_round(size: u32) -> bool {
    let leading = size / 10_u32.pow(size.max(1).ilog10());
    let is_decimal =
        size == leading * 10_u32.pow(size.max(1).ilog10()) && [1, 2, 5].contains(&leading);
    let is_capacity = size.is_multiple_of(150) && (size / 150).is_power_of_two();
    size >= 8 && (size.is_power_of_two() || is_decimal || is_capacity)
}

fn is_near_round(size: u32) -> bool {
    is_round(size) || is_round(size.saturating_sub(1))
}

/// A size on a logarithmic scale. Half of them are moved down to a round number, or just past it.
fn size(random: &mut Rng, most: u32) -> u32 {
    let most = most.max(SMALLEST);
    let octave = random.u32(SMALLEST.ilog2()..=(most - 1).ilog2().max(SMALLEST.ilog2()));
    let size = random.u32(1 << octave..=most.min(2 << octave));
    let round = (1..=size).rev().find(|&size| is_round(size)).filter(|_| random.bool());
    round.map_or(size, |round| most.min(round + random.u32(..3)))
}
