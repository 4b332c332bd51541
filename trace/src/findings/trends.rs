//! The makings whose live objects grow in number.

use super::analysis::Analysis;
use crate::format::{FrameId, StackId};
use crate::ledger::End;
use crate::report::Call;
use crate::sites::{Role, Word};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

/// Fewer samples than this show no trend.
const SAMPLES: usize = 8;
/// The least rise that is looked into. Scenes are large, and few are ever needed.
const LEAST_RISE: u32 = 4;
const SCENES: u32 = 3;
/// In how many samples a pile must rise within the life of one holder.
const SAWTOOTH_STEPS: usize = 5;

/// Over which part of the run a pile rose.
#[derive(Clone, Copy)]
pub enum Stretch {
    WholeRun,
    /// So may the objects of a level that is still being played.
    EndOfRun,
    LifeOfItsHolder,
}

/// The objects of one class from one line.
pub struct Pile {
    pub makings: Vec<StackId>,
    pub is_of_scenes: bool,
    /// The sample at which it was last near its greatest.
    pub top: usize,
    pub rise: u32,
    /// Whether it rose to the end, without slowing.
    pub is_steady: bool,
    /// Whether it rose, after its first quarter, by more than objects that come and go would vary.
    pub is_beyond_chance: bool,
    pub stretch: Stretch,
}

pub fn piles(analysis: &Analysis, leaked: &FxHashSet<StackId>, samples: usize) -> Vec<Pile> {
    let census = &analysis.ledger.census;
    let mut groups = IndexMap::<(Option<Word>, Option<FrameId>), Vec<StackId>>::new();
    for (making, _) in census.makings().filter(|(making, _)| !leaked.contains(making)) {
        let (site, class) =
            (analysis.sites.of(Call::New, making), analysis.sites.class_made_at(making));
        groups.entry((class, analysis.receiving_line(site, class, None))).or_default().push(making);
    }
    let pile = |((class, _), makings): ((Option<Word>, _), Vec<StackId>)| {
        trend(&series(analysis, &makings, samples), analysis.is_scene(class), makings)
    };
    if samples < SAMPLES { Vec::new() } else { groups.into_iter().filter_map(pile).collect() }
}

fn series(analysis: &Analysis, makings: &[StackId], samples: usize) -> Vec<u32> {
    let mut series = vec![0; samples];
    for &making in makings {
        series
            .iter_mut()
            .zip(analysis.ledger.census.series(making))
            .for_each(|(sum, alive)| *sum += alive);
    }
    series
}

/// Objects that pile up for as long as their holder lives, and go only with it. A change of scene
/// hides such a pile from the trend of the whole run.
pub fn sawteeth(analysis: &Analysis, leaked: &FxHashSet<StackId>, samples: usize) -> Vec<Pile> {
    let is_dying = |stack| analysis.sites.functions(stack).any(|f| f.role == Role::Destructor);
    let mut removed = FxHashSet::default();
    for (shape, _) in analysis.shapes() {
        let is_removed = match shape.end {
            End::Alive => false,
            // An object from `create()` in its holder's last frame dies in the next drain.
            End::Released { by_drain: true, .. } => {
                !shape.lines.iter().any(|line| line.call == Call::Release && is_dying(line.stack))
            }
            End::Released { stack, .. } => !is_dying(stack),
            End::Deleted { .. } => true,
        };
        if is_removed {
            removed.insert(shape.making());
        }
    }
    let mut groups = IndexMap::<_, Vec<StackId>>::new();
    for (making, _) in
        analysis.ledger.census.makings().filter(|(making, _)| !leaked.contains(making))
    {
        let site = analysis.sites.of(Call::New, making);
        // The label that `Enemy::init` makes lives as long as its enemy, so it is no pile of its own.
        let class = analysis.sites.class_made_at(making);
        let is_part = site
            .game
            .iter()
            .any(|caller| matches!(caller.function.role, Role::Constructor | Role::Init));
        if !site.game.is_empty() && !is_part && !analysis.is_scene(class) {
            let lines: Vec<_> = site.game.iter().take(2).map(|caller| caller.frame).collect();
            groups.entry((class, lines)).or_default().push(making);
        }
    }
    let never_removed = groups
        .into_values()
        .filter(|makings| makings.iter().all(|&making| !removed.contains(&Some(making))));
    never_removed
        .filter_map(|makings| sawtooth(&series(analysis, &makings, samples), makings))
        .collect()
}

/// The tallest stretch of a series that rises at nearly every sample, up to a fall.
fn sawtooth(series: &[u32], makings: Vec<StackId>) -> Option<Pile> {
    let mut end = 0;
    let mut tallest: Option<(u32, usize)> = None;
    for stretch in series.chunk_by(|before, after| before <= after) {
        end += stretch.len();
        let rising = &stretch[stretch.partition_point(|&alive| alive == stretch[0]) - 1..];
        let steps = rising.windows(2).filter(|pair| pair[0] < pair[1]).count();
        let last = rising.len() - 1;
        let rise = rising[last] - rising[0];
        let keeps_pace = rising[last] - rising[last * 3 / 4] >= rise / 8;
        if end < series.len() && steps >= SAWTOOTH_STEPS && steps * 4 >= last * 3 && keeps_pace {
            tallest = tallest.max(Some((rise, end - 1)));
        }
    }
    let (rise, top) = tallest?;
    Some(Pile {
        makings,
        is_of_scenes: false,
        top,
        rise,
        is_steady: true,
        is_beyond_chance: true,
        stretch: Stretch::LifeOfItsHolder,
    })
}

/// Looks at the floor of a series: what is made and never goes, beneath whatever comes and goes.
fn trend(series: &[u32], is_of_scenes: bool, makings: Vec<StackId>) -> Option<Pile> {
    let greatest = u64::from(*series.iter().max()?);
    let top = series.iter().rposition(|&alive| u64::from(alive) * 10 >= greatest * 9)?;
    let mut floor = series[..=top].to_vec();
    for at in (0..top).rev() {
        floor[at] = floor[at].min(floor[at + 1]);
    }
    let steps = floor.windows(2).filter(|pair| pair[0] < pair[1]).count();
    let start = if is_of_scenes { 0 } else { floor.partition_point(|&it| it == floor[0]) - 1 };
    let at_quarter = |quarter: usize| floor[start + (top - start) * quarter / 4];
    let quarters = [1, 2, 3, 4].map(|quarter| at_quarter(quarter) - at_quarter(quarter - 1));
    let stretch = if start * 4 < top { Stretch::WholeRun } else { Stretch::EndOfRun };
    let lasts = top * 4 >= (series.len() - 1) * 3;
    let rise = floor[top] - if is_of_scenes { 0 } else { floor[0] };
    let is_pile =
        if is_of_scenes { rise >= SCENES && steps >= 2 } else { rise >= LEAST_RISE && steps >= 3 };
    // A texture cache fills ever more slowly and a pool of bullets stops, so neither keeps pace.
    let keeps_pace = quarters.iter().all(|&quarter| quarter > 0) && quarters[3] >= rise / 8;
    let is_steady = if is_of_scenes { quarters[2] + quarters[3] > 0 } else { keeps_pace };
    // A number that varies by chance does so by about its square root.
    let is_beyond_chance = floor[top] - at_quarter(1) > 8 * floor[top].isqrt();
    let pile = Pile { makings, is_of_scenes, top, rise, is_steady, is_beyond_chance, stretch };
    (lasts && is_pile).then_some(pile)
}
