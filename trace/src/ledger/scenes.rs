//! When the Director changed the running scene.

use super::account::Moment;
use crate::format::{ClassId, StackId, Trace};
use rustc_hash::FxHashSet;

/// A scene began to run.
#[derive(Clone, Copy, Debug)]
pub struct SceneChange {
    pub moment: Moment,
    /// The event that made the scene.
    pub scene: u64,
    pub class: ClassId,
    pub making: Option<StackId>,
}

/// The stacks from which the Director retains the scene that is to run.
pub fn stacks_that_change_scenes(trace: &Trace) -> FxHashSet<StackId> {
    let changes_scenes = |stack: &StackId| {
        let innermost = trace.frames(*stack).first();
        innermost.is_some_and(|&it| trace.frame(it).function.contains("Director::setNextScene("))
    };
    (1..=trace.stack_count() as u32).map(StackId).filter(changes_scenes).collect()
}
