//! `poolproof conform`

use crate::args::Conform;
use crate::console::{Console, Status, Unusable, counted, printable};
use crate::render::table::table;
use crate::spec;
use indicatif::ProgressBar;
use poolproof_harness::conform::{Campaign, Counterexample, Outcome, Probing, Tally, probe};
use poolproof_harness::external::Command;
use poolproof_harness::generate::{KnownFailure, Space};
use poolproof_harness::scenario::{Scenario, Source, parse};
use poolproof_harness::{
    Abilities, Engine, Keyword, Mismatch, Rule, RuleSet, RuntimeSubject, Subject, versions_of,
};
use std::cmp::Reverse;
use std::num::NonZeroUsize;

/// A subject that fails this many of SPEC.md's examples under a rule set is not sent the rest.
const PATIENCE: usize = 12;

pub fn run(args: &Conform, console: &mut Console) -> Result<Status, Unusable> {
    match super::greet(&args.subject)? {
        None => runtime(args, console),
        Some((mut command, None)) => {
            command.lacks.extend(&args.without);
            let status = external(args, &command, console);
            super::note_bad_exit(&command, console);
            status
        }
        Some((_, Some(failure))) => {
            let rule_set = args.engine.clone().unwrap_or_default().rule_set();
            let found = [Counterexample::of_greeting(rule_set, failure)];
            fail(args, &found, "the subject does not answer an empty program properly", console)
        }
    }
}

fn rule_sets(args: &Conform) -> Vec<RuleSet> {
    args.engine.as_ref().map_or(RuleSet::ALL.to_vec(), |engine| vec![engine.rule_set()])
}

fn runtime(args: &Conform, console: &mut Console) -> Result<Status, Unusable> {
    let abilities = Abilities::full().without(args.without.iter().copied());
    say_left_out(&abilities, console)?;
    let mut tallies = Vec::new();
    for rule_set in rule_sets(args) {
        let campaign = Campaign::new(Space::new(rule_set, abilities.clone()), 10_000);
        let outcome = run_campaign(args, campaign, &RuntimeSubject::default)?;
        if let Some(found) = outcome.counterexample {
            let verdict = format!("the runtime breaks the rules of {}", versions_of(rule_set));
            return fail(args, &[found], &verdict, console);
        }
        tallies.push((rule_set, outcome.tally));
    }
    console.say(coverage(&tallies));
    console.say(format!("ok: the runtime agrees with the model on {}", work(args, &tallies)));
    Ok(Status::Fine)
}

fn external(args: &Conform, command: &Command, console: &mut Console) -> Result<Status, Unusable> {
    let make = || command.subject();
    say_left_out(&make().abilities(), console)?;
    let (mut passed, mut departures) = (Vec::new(), None);
    for (space, probing) in nearest(args, &mut make(), console) {
        for failure in &space.avoid {
            console.say(format!(
                "avoided, as a known engine failure: {}; --include-known-failures sends it",
                failure.description()
            ));
        }
        let mut found = probing.counterexamples(&make);
        // After a crash or a hang, generated programs would only meet it again, and slowly.
        if !found.iter().any(|found| matches!(found.divergence.mismatch, Mismatch::Failure(_))) {
            let mut campaign = Campaign::new(space.clone(), 1_000);
            campaign.jobs = NonZeroUsize::MIN;
            let outcome = run_campaign(args, campaign, &make)?;
            outcome.counterexample.into_iter().for_each(|one_more| one_more.add_to(&mut found));
            passed.extend(found.is_empty().then_some((space.rule_set, outcome.tally)));
        }
        found.sort_by_key(|found| found.program.ops.len());
        departures = Some((space.rule_set, found));
    }

    let versions =
        |rule_set| format!("{} (--engine {})", versions_of(rule_set), Engine::for_rules(rule_set));
    if let Some((rule_set, found)) = departures.filter(|_| passed.is_empty()) {
        let verdict = match args.engine {
            Some(_) => format!("the subject breaks the rules of {}", versions(rule_set)),
            None => format!(
                "the subject follows no rule set; the nearest is {}, and it departs as shown above",
                versions(rule_set)
            ),
        };
        return fail(args, &found, &verdict, console);
    }
    console.say(coverage(&passed));
    if passed.len() > 1 {
        console.say("the operations that are left cannot tell these rule sets apart");
    }
    let followed: Vec<_> = passed.iter().map(|(rule_set, _)| versions(*rule_set)).collect();
    console.say(format!(
        "ok: the subject follows the rules of {} on {}",
        followed.join(" and of "),
        work(args, &passed)
    ));
    Ok(Status::Fine)
}

/// Tries SPEC.md's examples under each candidate rule set. Returns those without a failure, or else
/// the one with the fewest, and of equals the newest.
fn nearest(
    args: &Conform,
    subject: &mut impl Subject,
    console: &mut Console,
) -> Vec<(Space, Probing)> {
    let (ids, probes): (Vec<&str>, Vec<Scenario>) = (spec::sections().iter())
        .flat_map(|section| section.examples().map(|example| (section.id, example)))
        .flat_map(|(id, example)| {
            parse(&Source::decode(example.as_bytes())).into_iter().flatten().map(move |s| (id, s))
        })
        .unzip();
    let try_rules = |rule_set| {
        let space = space(args, rule_set, subject.abilities());
        let probing = probe(&space, &probes, PATIENCE, subject);
        let mut failed: Vec<&str> = probing.failed().map(|position| ids[position]).collect();
        let (passed, tried) = (probing.passed(), probing.passed() + failed.len());
        let ending = if failed.len() == PATIENCE { ", and was sent no more" } else { "" };
        failed.dedup();
        let failed = if failed.is_empty() {
            String::new()
        } else {
            format!("; fails those of {}{ending}", failed.join(", "))
        };
        console.say(format!(
            "as {}: passes {passed} of {tried} examples from SPEC.md{failed}",
            versions_of(rule_set)
        ));
        (space, probing)
    };
    let tried = rule_sets(args).into_iter().map(try_rules);
    let (clean, flawed): (Vec<_>, Vec<_>) =
        tried.partition(|(_, probing)| probing.failed().len() == 0);
    let best = flawed
        .into_iter()
        .max_by_key(|(_, probing)| (Reverse(probing.failed().len()), probing.passed()));
    if clean.is_empty() { Vec::from_iter(best) } else { clean }
}

fn space(args: &Conform, rule_set: RuleSet, abilities: Abilities) -> Space {
    let mut space = Space::new(rule_set, abilities);
    if !args.include_known_failures {
        space.avoid = KnownFailure::of(rule_set);
    }
    if args.engine.as_ref().is_some_and(|engine| !engine.has_base_pool_twice()) {
        space.avoid.retain(|&failure| failure != KnownFailure::NestedShutdown);
    }
    space
}

fn run_campaign<S: Subject>(
    args: &Conform,
    mut campaign: Campaign,
    make: &(impl Fn() -> S + Sync),
) -> Result<Outcome, Unusable> {
    campaign.programs = args.programs.unwrap_or(campaign.programs);
    campaign.jobs = args.jobs.unwrap_or(campaign.jobs);
    (campaign.seed, campaign.shard) = (args.seed, args.shard.unwrap_or_default());
    if campaign.programs_here() == 0 {
        return Err(Unusable::new("this shard has no program to run; raise --programs"));
    }
    // It is drawn on standard error, and only if that is a terminal.
    let bar = ProgressBar::new(campaign.programs_here());
    let outcome = campaign.run(make, |done| bar.inc(done));
    bar.finish_and_clear();
    Ok(outcome)
}

fn say_left_out(abilities: &Abilities, console: &mut Console) -> Result<(), Unusable> {
    if [Keyword::New, Keyword::Create].iter().all(|maker| abilities.lacks.contains(maker)) {
        return Err(Unusable::new("without `new` and `create` there is no object to test"));
    }
    if !abilities.lacks.is_empty() {
        let lacks: Vec<_> = abilities.lacks.iter().map(|keyword| keyword.spelling()).collect();
        console.say(format!("left out, and so not tested: {}", lacks.join(", ")));
    }
    Ok(())
}

fn fail(
    args: &Conform,
    found: &[Counterexample],
    verdict: &str,
    console: &mut Console,
) -> Result<Status, Unusable> {
    found.iter().for_each(|found| console.say(format!("\n{}", found.to_string().trim_end())));
    console.say(format!("\nFAILED: {verdict} (seed {})", args.seed));
    if let Some(path) = &args.save {
        super::write(path, &found[0].to_string())?;
        let subject = if args.subject.command.is_empty() { "" } else { " -- COMMAND" };
        let replay = match found[0].reproducible {
            true => format!("`poolproof check FILE{subject}` replays it"),
            false => "alone it does not fail, so repeat this command to see the failure".to_owned(),
        };
        console.say(format!("saved the first scenario to {}; {replay}", printable(path)));
    }
    Ok(Status::Failed)
}

/// A dash marks a rule that the rule set does not have.
fn coverage(tallies: &[(RuleSet, Tally)]) -> String {
    let engines = tallies.iter().map(|(rule_set, _)| Engine::for_rules(*rule_set).to_string());
    let mut rows = vec![["times exercised".to_owned()].into_iter().chain(engines).collect()];
    for &rule in Rule::ALL {
        let times = tallies.iter().map(|(rule_set, tally)| match rule.applies_to(*rule_set) {
            true => tally.coverage.times(rule).to_string(),
            false => "-".to_owned(),
        });
        rows.push([rule.id().to_owned()].into_iter().chain(times).collect());
    }
    format!("{}\n", table(&rows, 1))
}

fn work(args: &Conform, tallies: &[(RuleSet, Tally)]) -> String {
    let total = |of: fn(&Tally) -> u64| tallies.iter().map(|(_, tally)| of(tally)).sum();
    let (programs, operations) = (total(|tally| tally.programs), total(|tally| tally.operations));
    format!(
        "{}, {} (seed {})",
        counted(programs, "program"),
        counted(operations, "operation"),
        args.seed
    )
}
