//! Why scenes pile up: one was pushed and then replaced, which leaves the one beneath it.

use super::analysis::Analysis;
use crate::format::FrameId;
use crate::ledger::CallGroup;
use crate::report::{Call, Remark};
use crate::sites::Code;
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

/// Words in the names of scenes that are meant to be returned from.
const OVERLAYS: [&str; 5] = ["Pause", "Option", "Setting", "Dialog", "Popup"];

/// The push and the replacement, the likelier mistake first. A push is right if the game ever
/// returns from it.
pub fn stacked_scenes(analysis: &Analysis) -> Vec<Remark> {
    let calls = |line: &CallGroup, name: &str| {
        analysis.sites.functions(line.stack).any(|function| {
            function.code == Code::Engine && analysis.sites.codes.text(function.name).contains(name)
        })
    };
    let is_push = |line: &&CallGroup| {
        line.call == Call::Retain && calls(line, "::pushScene(") && !calls(line, "::runWithScene(")
    };
    let caller =
        |line: &CallGroup| analysis.sites.at(line.stack).game.first().map(|caller| caller.frame);
    let mut replaced = IndexMap::<(Option<FrameId>, FrameId), u64>::new();
    let mut returned_from = FxHashSet::default();
    for (scene, objects) in
        analysis.shapes().filter(|(shape, _)| analysis.is_scene(analysis.class(shape)))
    {
        let mut later = scene.lines.iter().skip_while(|line| !is_push(line));
        let Some(push) = later.next().map(caller) else { continue };
        let mut releases = later.filter(|line| line.call == Call::Release);
        let name = analysis.class_name(scene);
        if releases.clone().any(|line| calls(line, "::popScene(") || calls(line, "::popTo"))
            || OVERLAYS.iter().any(|word| name.contains(word))
        {
            returned_from.insert(push);
        }
        if let Some(replace) = releases.find(|line| calls(line, "::replaceScene(")).and_then(caller)
        {
            *replaced.entry((push, replace)).or_default() += objects;
        }
    }
    let Some(((push, replace), _)) = replaced.into_iter().max_by_key(|&(_, scenes)| scenes) else {
        return Vec::new();
    };
    let mut candidates = [
        analysis
            .remark(push, "this pushes a scene that is replaced, and leaves the one beneath it"),
        analysis
            .remark(Some(replace), "this replaces a pushed scene, and leaves the one beneath it"),
    ];
    if returned_from.contains(&push) {
        candidates.reverse();
    }
    candidates.into_iter().flatten().collect()
}
