//! Random scenarios over all the services.

use super::{STAGE, repaired};
use crate::support::{self, findings, scenario};
use poolproof_check::{Finding, Level};
use poolproof_harness::Rule;
use std::collections::HashSet;

/// Statements of every kind. `N` is a node, `S` a scene, `A` an action and `X` any object.
const DEEDS: &str = "retain X;release X;autorelease X;use X;delete X;create X;new X;add-child N N;\
    add-child S N;remove-child N N;remove-from-parent N;remove-children N;insert X X;erase X X;\
    remove-from-parent N no-cleanup;remove-children N no-cleanup;remove-child S N no-cleanup;\
    run-scene S;replace-scene S;push-scene S;pop-scene;run-action N A;run-action N A forever;\
    stop-actions N;schedule N;unschedule N;listen N;listen N fixed;unlisten N;set X f X;\
    set X f null;put X k X;erase-key X k;purge-unused X";
const EVENTS: &str = "on-destroy X;on-enter N;on-exit N;on-update N;on-touch N;on-done A";

fn random_scenario(rng: &mut fastrand::Rng) -> String {
    let pick = |rng: &mut fastrand::Rng, list: &'static str| {
        rng.choice(list.split(';').collect::<Vec<_>>()).unwrap()
    };
    let engine = pick(rng, "2.2;3.2;3.17;axmol");
    let mut text = format!("engine {engine};{STAGE};create t;create m;create p;create a;create b");
    for _ in 0..rng.usize(1..12) {
        let statement = match rng.u8(..10) {
            0 => pick(rng, "frame;frame;touch N;drain;push;pop;quit;shutdown").to_owned(),
            1..4 => format!("{} {}", pick(rng, EVENTS), pick(rng, DEEDS)),
            _ => pick(rng, DEEDS).to_owned(),
        };
        text.push(';');
        for letter in statement.chars() {
            match letter {
                'N' => text += pick(rng, "n;n;m;p;s"),
                'S' => text += pick(rng, "s;t"),
                'A' => text += pick(rng, "a;b"),
                'X' => text += pick(rng, "n;m;p;s;t;a;b"),
                _ => text.push(letter),
            }
        }
    }
    text + rng.choice(["", ";frame", ";frame;frame", ";frame;quit;shutdown"]).unwrap()
}

/// How many objects are alive at the end.
fn survivors(text: &str) -> usize {
    let scenario = scenario(text);
    let program = scenario.program(scenario.engines()[0].edition());
    let mut model = program.setup.model();
    for op in program.ops {
        model.apply(op);
    }
    model.accounts().filter(|object| object.count > 0).count()
}

#[test]
fn random_scenarios_get_whole_findings_and_advice_that_does_no_harm() {
    let mut rng = fastrand::Rng::with_seed(support::seed());
    let cases = std::env::var("POOLPROOF_CASES").map_or(300, |text| text.parse().unwrap());
    let mut mended = HashSet::new();
    for _ in 0..cases {
        let text = random_scenario(&mut rng);
        let found = std::panic::catch_unwind(|| findings(&text)).expect(&text);
        if found.is_empty() && text.ends_with("quit;shutdown") {
            assert_eq!(survivors(&text), 0, "a leak was missed: {text}");
        }
        let is_sound = found.iter().all(|it| it.level != Level::Fault);
        for finding in &found {
            let words = [&finding.message, &finding.engine_would, &finding.fix];
            assert!(words.iter().all(|it| !it.is_empty() && !it.contains("``")), "{text}");
            if finding.rule == Some(Rule::LeakService) {
                assert!(finding.cause.is_some(), "{text}");
                let later = if text.contains("quit") { "" } else { ";frame" };
                let gone = format!("{text}{later};expect count {} 0", finding.objects[0]);
                let makes = |verb| text.matches(&format!("{verb} {}", finding.objects[0])).count();
                let after = findings(&gone);
                let play: Vec<&str> = text.split(';').take(finding.line as usize - 1).collect();
                let in_play = format!("{};expect count {} 0", play.join(";"), finding.objects[0]);
                let after =
                    if finding.label.contains("quits") { findings(&in_play) } else { after };
                let lives = after.iter().any(|it| it.level != Level::Warning);
                assert!(lives || makes("create") + makes("new") > 1, "a false alarm: {text}");
            }
            let Some(after) = repaired(&text, finding) else { continue };
            let left = findings(&after);
            let alike = |all: &[Finding]| {
                all.iter()
                    .filter(|it| {
                        (it.rule, it.objects.first()) == (finding.rule, finding.objects.first())
                    })
                    .count()
            };
            assert!(!is_sound || alike(&left) < alike(&found), "{text}\n{after}");
            assert!(!is_sound || left.iter().all(|it| it.level != Level::Fault), "{text}\n{after}");
            mended.extend(finding.rule);
        }
    }
    assert!(mended.len() >= 6, "{mended:?}");
}
