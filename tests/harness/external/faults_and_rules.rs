//! The offers `faults` and `rules`, and programs under mixed rules.

use super::puppet;
use crate::support::command::{POOLPROOF, Run, poolproof, with_input};
use crate::support::seed;
use poolproof_check::{Level, check};
use poolproof_harness::generate::Space;
use poolproof_harness::scenario::{Scenario, Source, parse};
use poolproof_harness::{
    Abilities, Event, Extension, Fault, FaultKind, Model, Op, Program, RuleSet, RuntimeSubject,
};
use std::process::Command;

const EVERYTHING: &str = "destructors,faults,rules";

const MIXED: &str = "engine 3.17
rule pool.drain.order 2.2
max-count 1
create a
create b
retain a
expect fault count.overflow
frame
expect destroyed b a
";

fn run_on(subject: &[String], args: &[&str], input: &str) -> Run {
    let subject = subject.iter().map(String::as_str);
    with_input(&args.iter().copied().chain(["--"]).chain(subject).collect::<Vec<_>>(), input)
}

fn conform(offers: &str, defect: &str, more: &[&str]) -> Run {
    let seed = seed().to_string();
    let args = ["conform", "--programs", "60", "--max-size", "20", "--seed", &seed];
    run_on(&puppet::command(offers, defect), &[&args, more].concat(), "")
}

fn programs_after(label: &str, run: &Run) -> Option<u64> {
    let rest = run.out.lines().find_map(|line| line.strip_prefix(label))?;
    rest.split(' ').next()?.parse().ok()
}

#[test]
fn a_faithful_subject_passes() {
    puppet::serve_if_asked();
    let run = conform(EVERYTHING, "", &[]);
    run.shows(0, &["as 2.2: passes 60", "as 3.0 to 3.4: passes 60", "it is sent on 180 programs"]);
    assert!(programs_after("with faults: ", &run) > Some(30), "{}", run.out);
    assert!((60..120).contains(&programs_after("under mixed rules: ", &run).unwrap()));
    assert!(!run.out.contains("known engine failure"), "{}", run.out);
}

#[test]
fn each_offer_works_alone() {
    let run = conform("faults", "", &[]);
    run.shows(0, &["follows the rules of 3.5", "with faults: "]);
    assert!(!run.out.contains("mixed") && !run.out.contains("known engine"), "{}", run.out);

    let run = conform("rules", "", &[]);
    run.shows(0, &["follows the rules that it is sent", "known engine failure"]);
    assert!(programs_after("under mixed rules: ", &run) > Some(0));
    assert_eq!(programs_after("with faults: ", &run), None);
}

#[test]
fn an_engine_leaves_the_mixtures_out() {
    conform(EVERYTHING, "tied-rows", &["--engine", "2.2"])
        .shows(0, &["under mixed rules: 0 programs", "follows the rules of 2.2"]);
}

#[test]
fn a_wrong_fault_is_caught() {
    conform(EVERYTHING, "wrong-fault", &[])
        .shows(1, &["reports tree.cycle on a, but the subject reported tree.reparent on a"]);
}

#[test]
fn a_missing_fault_is_caught() {
    conform(EVERYTHING, "missing-fault", &[])
        .shows(1, &["count.overflow on a, but the subject reported no fault", "\nmax-count "]);
}

#[test]
#[ignore = "slow; .ci/run runs it"]
fn a_row_that_is_ignored_is_caught_and_explained() {
    conform(EVERYTHING, "fixed-row", &[]).shows(
        1,
        &["would pass if `pool.drain.order` were as in 3.0", "breaks the rules that it is sent"],
    );
}

#[test]
fn a_difference_that_needs_a_mixture_shrinks_to_one_row_and_replays() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("found.pool");
    let file = file.to_str().unwrap();
    conform(EVERYTHING, "tied-rows", &["--save", file]).shows(1, &["replays it"]);
    let saved = std::fs::read_to_string(file).unwrap();
    assert_eq!(saved.lines().filter(|line| line.starts_with("rule ")).count(), 1, "{saved}");

    let replay = |defect| run_on(&puppet::command(EVERYTHING, defect), &["check", file], "");
    replay("tied-rows").shows(1, &["error[divergence]"]);
    replay("").shows(0, &[]);
    poolproof(&["check", file]).shows(0, &["under mixed rules ran on the model alone"]);
}

#[test]
fn check_sends_faults_and_rules_only_to_a_subject_that_offers_them() {
    let check = |offers, defect| run_on(&puppet::command(offers, defect), &["check", "-"], MIXED);
    assert!(!check(EVERYTHING, "").shows(0, &[]).out.contains("not sent"));
    check(EVERYTHING, "missing-fault").shows(1, &["reported no fault"]);
    check(EVERYTHING, "fixed-row").shows(1, &["destroys b a"]);
    check("rules", "").shows(0, &["2 operations not sent"]);
    check("faults", "").shows(2, &["mixes rules, so the subject has to offer `rules`"]);
}

#[test]
fn a_rule_line_that_changes_nothing_still_reaches_the_runtime() {
    let run = with_input(&["check", "-", "--engine", "2.2"], MIXED);
    assert!(!run.shows(0, &[]).out.contains("model alone"));
}

#[test]
fn a_bad_rule_line_is_explained() {
    for (text, message) in [
        ("rule pool.drain.ordre 2.2\nnew a", "pool.drain.order"),
        ("rule map.put 2.2\nnew a", "unknown row of the table of versions"),
        ("rule frame.end\nnew a", "a version is missing"),
        ("rule frame.end 5.0\nnew a", "unknown engine version"),
        ("new a\nrule frame.end 2.2", "`rule` comes after an operation"),
        ("rule frame.end 2.2\nrule frame.end 3.2\nnew a", "has a `rule` line already"),
        ("rule frame.end 2.2\nscenario one\nnew a", "`rule` is in no scenario"),
        ("rule frame.end 2.2\nnew a\nschedule a", "uses the services"),
    ] {
        with_input(&["check", "-"], text).shows(2, &[message]);
    }
}

/// Gives `faults` in its answer to `request`, and otherwise lists nothing.
fn faulting_at(request: &str, offers: &str, faults: &str) -> Vec<String> {
    let script = format!(
        "while read op rest; do case $op in
           {request}) echo 'ok destroyed= counts= faults={faults}';;
           *) echo 'ok destroyed= counts= offers={offers}';;
         esac; done"
    );
    vec!["sh".to_owned(), "-c".to_owned(), script]
}

#[test]
fn a_malformed_fault_is_explained() {
    for (request, offers, faults, message) in [
        ("pop", "faults", "pool.underflow", "`pool.underflow` is not of the form `destroy.held:a`"),
        ("pop", "faults", "pool.open:", "`pool.open` is not the rule id of a fault"),
        ("pop", "faults", "object.dead:z", "has no object `z`"),
        ("pop", "faults", "pool.underflow: faults=", "has `faults=` twice"),
        ("push", "rules", "pool.underflow:", "`faults` has not been enabled"),
        ("rules", "faults,rules", "pool.underflow:", "`rules` cannot fault here"),
    ] {
        run_on(&faulting_at(request, offers, faults), &["check", "-"], "push\npop")
            .shows(1, &[message]);
    }
}

fn mixed_programs(count: usize) -> impl Iterator<Item = Program> {
    let abilities = Abilities::core().with(Extension::ALL.iter().copied()).with_any_rules();
    let (mut space, seed) = (Space::new(RuleSet::V3_5, abilities), seed());
    space.max_size = 20;
    (0..).map(move |index| space.seeded(seed, index)).filter(|it| it.setup.is_mixed()).take(count)
}

#[test]
fn a_mixed_program_prints_as_a_scenario_that_passes_on_the_model() {
    for program in mixed_programs(25) {
        assert!(Extension::of_all(&program.ops) <= Some(Extension::Destructors), "{program}");
        let text = Scenario::transcript("mixed", &program).to_string();
        let scenario = parse(&Source::decode(text.as_bytes())).unwrap().remove(0);
        assert_eq!(scenario.program(RuleSet::V3_5), program);
        let report = check(&scenario, &scenario.engines()[0], &mut RuntimeSubject::default());
        assert_eq!(report.unsent.unwrap().operations, report.operations);
        assert!(
            report.findings.iter().all(|it| it.expected || it.level == Level::Warning),
            "{text}"
        );
    }
}

/// For each line that `holder.busy` refused in the latest operation, its case in SPEC.md, from 0.
fn busy_cases(model: &Model) -> impl Iterator<Item = usize> {
    model.events().windows(2).filter_map(|pair| {
        let [Event::Line(owner, index), Event::Fault(Fault(FaultKind::HolderBusy, Some(list)))] =
            *pair
        else {
            return None;
        };
        // A removal's own list is its parent's, and the walk meets only those further down.
        match model.object(owner).lines[index].1.op() {
            Op::AddChild(..) | Op::Insert(..) => Some(0),
            Op::RemoveChildren(parent) => Some(if parent == list { 0 } else { 2 }),
            Op::RemoveChild(holder, _) | Op::Erase(holder, _) if holder == list => Some(1),
            Op::RemoveFromParent(child) if child == list => Some(2),
            _ => None,
        }
    })
}

#[test]
fn mixed_programs_reach_every_case_of_holder_busy() {
    let (mut cases, mut overflows) = ([0; 3], 0);
    for program in mixed_programs(600).filter(|it| Extension::of_all(&it.ops).is_some()) {
        let mut model = program.setup.model();
        for &op in &program.ops {
            let is_overflow =
                |it: &&Event| matches!(it, Event::Fault(Fault(FaultKind::Overflow, _)));
            overflows += model.apply(op).iter().filter(is_overflow).count();
            busy_cases(&model).for_each(|case| cases[case] += 1);
        }
    }
    println!("the three cases were met {cases:?} times");
    assert!(cases.iter().all(|&times| times >= 3) && overflows > 0, "{cases:?}, {overflows}");
}

fn compare_script(poolproof: &str, subject: &[String]) -> Run {
    let output = Command::new("proof/compare").arg(poolproof).args(subject).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run {
        status: output.status.code().unwrap(),
        out: text(output.stdout),
        err: text(output.stderr),
    }
}

#[test]
fn the_comparison_script_keeps_status_1_for_a_wrong_answer() {
    let crash = ["false".to_owned()];
    compare_script(POOLPROOF, &puppet::command(EVERYTHING, "wrong-fault")).shows(1, &["diverges"]);
    compare_script(POOLPROOF, &crash).shows(2, &["exited with status 1"]);
    compare_script(POOLPROOF, &[]).shows(2, &["usage"]);
    // These two stand in for a poolproof that reports nothing.
    compare_script("false", &crash).shows(2, &["could not be completed"]);
    compare_script("true", &crash).shows(
        2,
        &["too few operations", "with faults: 0", "mixed rules: 0", "uses of fault.spared: 0"],
    );
}
