//! Advice is taken as a sceptical user takes it: apply the edits to the text, and check again.

use crate::support;
use poolproof_check::Edit;
use poolproof_check::{Finding, Level, check};
use poolproof_harness::scenario::{Source, parse};
use poolproof_harness::{Event, Rule, RuleSet, RuntimeSubject};

/// What the first scenario does not expect, under its first engine.
fn findings(text: &str) -> Vec<Finding> {
    support::findings(text).into_iter().filter(|finding| !finding.expected).collect()
}

/// The fault if there is one, and else the first warning.
fn foremost(text: &str) -> Option<Finding> {
    findings(text).into_iter().min_by_key(|finding| finding.level != Level::Fault)
}

fn edits(text: &str, finding: &Finding) -> Option<Vec<Edit>> {
    Some(finding.repair.as_ref()?.edits(&Source::decode(text.replace(';', "\n").as_bytes())))
}

/// In `text` and in the result, `;` ends a line.
fn apply(text: &str, edits: &[Edit]) -> String {
    let mut lines: Vec<String> = text.split(';').map(str::to_owned).collect();
    for edit in edits.iter().rev() {
        let at = edit.line as usize - 1;
        lines.splice(at..=at, edit.text.lines().map(str::to_owned));
    }
    lines.join(";")
}

#[track_caller]
fn mended(text: &str) -> String {
    let finding = foremost(text).expect(text);
    apply(text, &edits(text, &finding).unwrap_or_else(|| panic!("{text}: {}", finding.fix)))
}

/// Each case is a scenario in which `-` marks a line that goes and `+` one that comes.
#[track_caller]
fn assert_diffs(cases: &[&str]) {
    let mut wrong = Vec::new();
    for case in cases {
        let side = |other: char| {
            let lines = case.split(';').filter(|line| !line.starts_with(other));
            lines.map(|line| line.trim_start_matches(['+', '-'])).collect::<Vec<_>>().join(";")
        };
        let actual = mended(&side('+'));
        if actual != side('-') {
            wrong.push(format!("{case}\n  became {actual}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_obvious_advice_is_not_given_where_it_would_do_harm() {
    let text = include_str!("advice.pool");
    let source = Source::decode(text.as_bytes());
    let wanted = [
        (
            Rule::LeakUnreleased,
            "if `owner` is meant to last until the process ends, as a singleton is, it needs no change; otherwise whatever keeps the pointer has to take one reference and give it back in its destructor, since any earlier line may come before another use; no small edit is known to be safe",
        ),
        (
            Rule::LeakCycle,
            "remove `retain a` on line 14, and remove `on-destroy b release a` on line 17",
        ),
        (
            Rule::ObjectDead,
            "add `retain texture` after line 24; or, if `texture` is meant to be gone by then, stop using it",
        ),
        (Rule::ObjectDead, "remove `release x` on line 39"),
        (Rule::ObjectDead, "remove `delete image` on line 45"),
        (Rule::ObjectDead, "remove `delete a` on line 51"),
        (
            Rule::PoolLost,
            "write `on-destroy a new b` in place of `on-destroy a create b` on line 58, and add `on-destroy a release b` after line 58",
        ),
        (Rule::ObjectDead, "remove `autorelease scene` on line 65"),
    ];
    let run = |scenario: &poolproof_harness::scenario::Scenario| {
        check(scenario, &scenario.engines()[0], &mut RuntimeSubject::default()).findings
    };
    let mut all_edits = Vec::new();
    let mut given = Vec::new();
    for scenario in parse(&source).unwrap() {
        for finding in run(&scenario) {
            all_edits.extend(finding.repair.iter().flat_map(|repair| repair.edits(&source)));
            given.push((finding.rule.unwrap(), finding.fix));
        }
    }
    assert_eq!(given, wanted.map(|(rule, fix)| (rule, fix.to_owned())));

    let after = apply(&text.replace(';', ",").replace('\n', ";"), &all_edits).replace(';', "\n");
    for scenario in &parse(&Source::decode(after.as_bytes())).unwrap()[1..] {
        assert!(run(scenario).is_empty(), "{scenario}");
    }
}

#[test]
fn a_missing_reference_is_mended_by_undoing_the_mistake() {
    assert_diffs(&[
        "create a;-autorelease a;frame",
        "create a;-autorelease a",
        "create a;-autorelease a;-autorelease a;-autorelease a;frame",
        "new a;-release a;use a;+release a",
        "new a;-delete a;use a;+delete a;shutdown",
        "new p;new a;add-child p a;-delete a;+release a",
        "create a;+retain a;frame;use a;release a",
        "new p;create c;add-child p c;frame;-release p;use c;+release p",
        "new o;on-destroy o new b;on-destroy o release b;-on-destroy o release b;release o",
        "create p;+retain p;create c;add-child p c;frame;use c;release p",
        "create x;repeat 3;create u;+retain x;on-destroy u release x;end;frame",
        "new p;create c;add-child p c;frame;on-destroy c release p;+retain p;remove-children p;+release p",
    ]);
}

#[test]
fn leaks_pools_and_parents_are_mended() {
    assert_diffs(&[
        "new p;-new a;+create a;add-child p a;frame;use a;release p;shutdown",
        "new o;create a;retain a;on-destroy o use a;+on-destroy o release a;release o;shutdown",
        "engine 3.2;new t;create u;-on-destroy u autorelease t;+on-destroy u release t;frame",
        "new a;create b;insert a b;insert b a;+erase a b;release a;shutdown",
        "new p;new q;create c;add-child p c;+remove-from-parent c;add-child q c",
        "new p;new q;create c;add-child p c;frame;+retain c;+remove-from-parent c;add-child q c;+release c",
        "push;create a;+pop;frame",
        "push;create a;+pop;frame;-pop",
        "frame;+push;create a;use a;pop",
    ]);
}

#[test]
fn a_repair_is_judged_on_the_scenario_as_written() {
    assert_diffs(&[
        // Loops, and names that pass to other objects.
        "create a;+retain a;repeat 3;frame;use a;end;release a;shutdown",
        "new p;repeat 3;-new a;+create a;add-child p a;end;release p;shutdown",
        "new a;-release a;use a;+release a;create a;use a;shutdown",
        "new a;-release a;use a;+release a;repeat 0;new b;use a;end",
        // Expectations that hold stay true.
        "create a;expect count a 1;+retain a;frame;use a;release a",
        "new a;-release a;use a;+release a;expect count a 0",
        "pop;expect fault pool.underflow;create p;-new a;+create a;add-child p a;shutdown",
        "push;frame;expect warning pool.open;create p;-new a;+create a;add-child p a;shutdown",
        // A mistake that the first one hides is left for the next check.
        "create a;-autorelease a;frame;create b;frame;use b",
        "create a;-autorelease a;frame;new b;shutdown",
        "new p;create a;+retain a;+on-destroy p release a;frame;add-child p a;add-child p a",
    ]);
    let fix = foremost("create a;autorelease a;frame;pop").unwrap().fix;
    assert!(fix.ends_with("line 2; the scenario then still fails for another reason"), "{fix}");
}

#[test]
fn a_repair_suits_every_engine_that_is_named() {
    // 2.2 releases children last to first, so there `a` needs `b` for longer than it lives.
    let scene = "new p;create a;create b;add-child p a;add-child p b;frame;on-destroy a use b;delete p;use p";
    assert!(mended(&format!("engine 3.2;{scene}")).ends_with("use p;delete p"));
    let fix = foremost(&format!("engine 3.2 2.2;{scene}")).unwrap().fix;
    assert!(fix.ends_with("no small edit is known to be safe"), "{fix}");

    // Under 2.2 the child list is pooled, so `c` outlives `p`.
    let scene = "new p;new c;add-child p c;delete c;delete p;use c";
    assert!(mended(&format!("engine 2.2;{scene}")).ends_with("p c;release c;delete p;use c"));
    assert!(mended(&format!("engine 2.2 3.2;{scene}")).ends_with("p c;delete p;use c"));
}

#[test]
fn a_fault_is_not_put_off_until_after_the_last_line() {
    // `autorelease p` would put it off, and to drop the release would only keep `c` from dying.
    let found = foremost("new p;create c;add-child p c;on-destroy c use p;frame;release p");
    assert_eq!(found.unwrap().repair, None);
}

#[test]
fn comments_indentation_and_spelling_are_kept() {
    assert_eq!(mended("create a;  Auto_Release a  # why;frame"), "create a;  # why;frame");
    assert_eq!(
        mended("\tCreate  a // made;frame;  USE a;release a"),
        "\tCreate  a // made;\tretain a;frame;  USE a;release a"
    );
    assert_eq!(
        mended("engine 3.2;new t;create u; onDestroy u,  AutoRelease t # ~U;frame"),
        "engine 3.2;new t;create u; onDestroy u,  release t # ~U;frame"
    );
}

#[test]
fn without_a_repair_the_fix_explains_and_says_why() {
    for (text, ending) in [
        // No function of the game runs just before `shutdown`.
        ("create a;create b;insert a b;insert b a;shutdown", "no small edit is known to be safe"),
        ("new a;add-child a a", "its own tree; no small edit is known to be safe"),
        (
            "create a;frame;expect destroyed a;use a",
            "in its destructor; no small edit is known to be safe",
        ),
        ("create a;frame;use a;expect fault object.dead", "give it back in its destructor"),
        ("create a;frame;use a;repeat 200000;frame;end", "cut short, so try a smaller scenario"),
    ] {
        let finding = support::findings(text).remove(0);
        assert!(
            finding.repair.is_none() && finding.fix.ends_with(ending),
            "{text}: {}",
            finding.fix
        );
    }
}

#[test]
fn a_call_is_added_at_the_first_place_that_works_however_far_that_is() {
    let drains = "drain;".repeat(20);
    assert_diffs(&[
        "new a;-release a;repeat 3;use a;end;+release a;frame;shutdown",
        "new a;-release a;repeat 2;repeat 2;use a;end;end;+release a;frame;shutdown",
        &format!("new a;-release a;repeat 2;use a;{drains}end;+release a;frame"),
        &format!("new a;new o;on-destroy o use a;-release a;{drains}release o;+release a;frame"),
        "new a;-delete a;use a;+delete a",
    ]);
}

#[test]
fn each_kind_of_repair_is_put_into_words() {
    for (text, fix) in [
        ("new a;release a;use a", "move `release a` from line 2 to after line 3"),
        (
            "new p;new a;add-child p a;delete a",
            "write `release a` in place of `delete a` on line 4",
        ),
        ("push;frame;pop", "move `pop` from line 3 to before line 2"),
        ("create a;use a;pop", "add `push` before line 1"),
        ("push;pop;create a;pop;frame", "add `push` before line 3"),
        ("frame;pop", "add `push` before line 2"),
        (
            "new v;create a;frame;insert v a;release a",
            "add `retain a` after line 2; or, if `a` is meant to be gone by then, stop using it",
        ),
        ("create a;new o;on-destroy o release a;release o", "add `retain a` after line 1"),
        (
            "new a;create b;insert a b;insert b a;release a;shutdown",
            "add `erase a b` before line 5",
        ),
    ] {
        assert_eq!(foremost(text).unwrap().fix, fix, "{text}");
    }
}

#[test]
fn a_repair_may_leave_or_lessen_another_problem() {
    let family = "create p;+retain p;create c;add-child p c;frame;use p";
    assert_diffs(&[
        "new b;expect count b 7;release b;create a;-autorelease a;frame",
        "push;+pop;frame;-pop;push;frame;pop",
        "+push;pop;frame;pop",
        &format!("{family};repeat 2;use c;remove-from-parent c;end;release p"),
        "create a;new v;+retain a;+on-destroy v release a;frame;insert v a;erase v a;repeat 2;expect count a 1;insert v a;end",
        "new p;create a;+retain a;+on-destroy p release a;frame;add-child p a;add-child p a;expect fault tree.reparent",
    ]);
}

#[test]
fn a_repair_neither_brings_a_problem_nor_makes_one_more_frequent() {
    // Once `p` lives on, `c` still has a parent when `q` takes it.
    assert_diffs(&[
        "create p;+retain p;new c;add-child p c;frame;new q;+remove-from-parent c;add-child q c;use p;release p;release q;release c;shutdown",
    ]);
    // Releasing `p` alone would make the first `use c` a fault too.
    let text = "new p;create c;add-child p c;shutdown;repeat 2;use c;remove-from-parent c;end";
    let leak = findings(text).remove(0);
    assert_eq!(leak.rule, Some(Rule::LeakUnreleased));
    assert!(leak.repair.is_none(), "{}", leak.fix);
    // Keeping `a` would lose the warning that the scenario asks for.
    let text = "engine 3.2;create a;on-destroy a create b;frame;expect warning pool.lost;use a";
    let fault = foremost(text).unwrap();
    assert!(fault.repair.is_none(), "{}", fault.fix);
}

#[test]
fn a_repair_joins_up_to_four_proposals() {
    let text =
        |extra| format!("create a;{}frame;expect destroyed a", "autorelease a;".repeat(extra));
    assert_eq!(mended(&text(4)), text(0));
    assert!(foremost(&text(5)).unwrap().repair.is_none());
}

#[test]
fn the_search_reaches_long_scenarios_and_stops_at_its_stated_bound() {
    let fix =
        |rest: &str| foremost(&format!("create a;autorelease a;frame;new b;{rest}")).unwrap().fix;
    assert_eq!(fix(&"use b;".repeat(2000)), "remove `autorelease a` on line 2");
    assert_eq!(fix("repeat 20000;use b;end"), "remove `autorelease a` on line 2");
    assert!(fix("repeat 50000;use b;end").ends_with("cut short, so try a smaller scenario"));
}

/// Whether the lines run without a fault, on the model alone.
fn is_sound(lines: &[String], rule_set: RuleSet) -> bool {
    let program = support::program(rule_set, &lines.join(";"));
    let mut model = program.setup.model();
    let is_fault = |event: &Event| matches!(event, Event::Fault(_) | Event::Lost(_));
    program.ops.iter().all(|&op| !model.apply(op).iter().any(is_fault))
}

/// A program in the idioms of a game, which may yet leak.
fn draft(random: &mut fastrand::Rng, engine: &str, rule_set: RuleSet) -> Vec<String> {
    let mut lines = vec![format!("engine {engine}"), "new o0".to_owned()];
    let mut owned = vec![0];
    let mut objects = 1;
    for _ in 0..random.usize(8..30) {
        let (a, b) = (random.usize(..objects), random.usize(..objects));
        let (older, newer) = (a.min(b), a.max(b));
        let mut now_owned = owned.clone();
        let idiom = match random.u8(..14) {
            0 | 1 => format!("create o{objects}"),
            2 => format!("create o{objects};add-child o{a} o{objects}"),
            3 => {
                now_owned.push(objects);
                format!("new o{objects}")
            }
            4 => {
                now_owned.push(a);
                format!("retain o{a}")
            }
            5 if !owned.is_empty() => {
                let verb = random.choice(["release", "autorelease"]).unwrap();
                format!("{verb} o{}", now_owned.swap_remove(random.usize(..owned.len())))
            }
            6 if a != b => format!("insert o{older} o{newer}"),
            7 if a != b => format!("retain o{newer};on-destroy o{older} release o{newer}"),
            8 => format!("remove-from-parent o{a}"),
            9 => format!("repeat 3;create shot;add-child o{a} shot;frame;use shot;end"),
            10 => format!("push;new temp;insert temp o{a};autorelease temp;pop"),
            11 => "frame".to_owned(),
            _ => format!("use o{a}"),
        };
        let longer = [lines.clone(), idiom.split(';').map(str::to_owned).collect()].concat();
        if is_sound(&longer, rule_set) {
            objects += usize::from(idiom.contains(&format!(" o{objects}")));
            lines = longer;
            owned = now_owned;
        }
    }
    lines.extend(owned.iter().map(|object| format!("release o{object}")));
    lines.push(random.choice(["shutdown", "shutdown", "frame"]).unwrap().to_owned());
    lines
}

/// Makes one ordinary mistake, and returns its line. A forgotten call leaves a blank line.
fn plant(random: &mut fastrand::Rng, lines: &mut Vec<String>) -> Option<u32> {
    let at = random.usize(1..lines.len());
    let line = lines[at].clone();
    let (verb, name) = (line.split(' ').next()?, line.rsplit_once(' ')?.1);
    let is_call = matches!(verb, "retain" | "release" | "autorelease" | "on-destroy");
    match (random.u8(..6), verb) {
        (_, "repeat") => return None,
        (0, _) if is_call => lines[at].clear(),
        (1, "new") => lines[at] = format!("create {name}"),
        (1, "create") => lines[at] = format!("new {name}"),
        (1, "release") => lines[at] = format!("delete {name}"),
        (1, "autorelease") => lines[at] = format!("release {name}"),
        (2, "release") => {
            let sooner = random.usize(1..=at);
            lines[sooner..=at].rotate_right(1);
            return Some(sooner as u32 + 1);
        }
        (3, _) => {
            let verb = random.choice(["retain", "release", "autorelease", "delete"])?;
            lines.insert(at + 1, format!("{verb} {name}"));
            return Some(at as u32 + 2);
        }
        _ => return None,
    }
    Some(at as u32 + 1)
}

fn work(text: &str) -> Vec<&str> {
    let lifetime =
        ["new", "create", "retain", "release", "autorelease", "delete", "on-destroy", ""];
    text.split(';').filter(|line| !lifetime.contains(&line.split(' ').next().unwrap())).collect()
}

#[test]
fn a_planted_mistake_is_mended_and_no_advice_does_harm() {
    const MISTAKES: u32 = 600;
    let mut random = fastrand::Rng::with_seed(support::seed());
    let engines = [("2.2", RuleSet::V2_2), ("3.2", RuleSet::V3_0), ("3.17", RuleSet::V3_5)];
    let [mut planted, mut clean, mut owner_unknown, mut with_a_line, mut named] = [0; 5];
    while planted < MISTAKES {
        let (engine, rule_set) = random.choice(engines).unwrap();
        let original = draft(&mut random, engine, rule_set);
        if !findings(&original.join(";")).is_empty() {
            continue;
        }
        for _ in 0..10 {
            let mut lines = original.clone();
            let Some(line) = plant(&mut random, &mut lines) else { continue };
            if parse(&Source::decode(lines.join("\n").as_bytes())).is_err() {
                continue;
            }
            let text = lines.join(";");
            let Some(finding) = foremost(&text) else { continue };
            planted += 1;
            let is_leak = finding.rule == Some(Rule::LeakUnreleased);
            let Some(edits) = edits(&text, &finding) else {
                owner_unknown += u32::from(is_leak || finding.rule == Some(Rule::ObjectDead));
                continue;
            };
            let after = apply(&text, &edits);
            for call in [";retain", ";release"].into_iter().filter(|_| is_leak) {
                assert_eq!(after.matches(call).count(), text.matches(call).count(), "{text}");
            }
            let mut kept = work(&after).into_iter();
            assert!(work(&text).iter().all(|line| kept.any(|it| it == *line)), "{text}\n{after}");
            let left = findings(&after);
            assert!(
                left.is_empty(),
                "{text}\n{after}\n{:?}",
                left.iter().map(|it| &it.message).collect::<Vec<_>>()
            );
            clean += 1;
            if !lines[line as usize - 1].is_empty() {
                with_a_line += 1;
                let blamed = finding.cause.is_some_and(|cause| cause.line == line);
                named += u32::from(blamed || edits.iter().any(|edit| edit.line == line));
            }
        }
    }
    println!("{clean} of {planted} mistakes were mended");
    println!("the planted line was blamed or edited in {named} of the {with_a_line} that have one");
    println!("{owner_unknown} leaks and uses of a dead object got no edit");
    assert!((clean + owner_unknown) * 100 >= planted * 95, "too many others got no edit");
    assert!(clean * 100 >= planted * 65, "only {clean} of {planted} were mended");
    assert!(named * 100 >= with_a_line * 65, "only {named} of {with_a_line} were named");
}
