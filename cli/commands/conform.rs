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
use poolproof_harness::{Abilities, Engine, Rule, RuleSet, RuntimeSubject, Subject, versions_of};
use std::num::NonZeroUsize;

/// A subject that fails this many of SPEC.md's examples under a rule set is not sent the rest.
const PATIENCE: usize = 12;

pub fn run(args: &Conform, console: &mut Console) -> Result<Status, Unusable> {
    match super::greet(&args.subject)? {
        None => runtime(args, console),
        Some((command, None)) => external(args, command, console),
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
    say_left_out(&abilities, console);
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

fn external(
    args: &Conform,
    mut command: Command,
    console: &mut Console,
) -> Result<Status, Unusable> {
    command.lacks.extend(&args.without);
    let make = || command.subject();
    say_left_out(&make().abilities(), console);
    let (space, probing) = nearest(args, &mut make(), console);
    for failure in &space.avoid {
        console.say(format!(
            "avoided, as a known engine failure: {}; --include-known-failures sends it",
            failure.description()
        ));
    }

    let mut found = probing.counterexamples(&make);
    let mut campaign = Campaign::new(space.clone(), 1_000);
    campaign.jobs = NonZeroUsize::MIN;
    let outcome = run_campaign(args, campaign, &make)?;
    outcome.counterexample.into_iter().for_each(|one_more| one_more.add_to(&mut found));

    let versions =
        format!("{} (--engine {})", versions_of(space.rule_set), Engine::for_rules(space.rule_set));
    if !found.is_empty() {
        found.sort_by_key(|found| found.program.ops.len());
        let verdict = match args.engine {
            Some(_) => format!("the subject breaks the rules of {versions}"),
            None => format!(
                "the subject follows no rule set; the nearest is {versions}, and it departs as shown above"
            ),
        };
        return fail(args, &found, &verdict, console);
    }
    let tallies = [(space.rule_set, outcome.tally)];
    console.say(coverage(&tallies));
    console.say(format!(
        "ok: the subject follows the rules of {versions} on {}",
        work(args, &tallies)
    ));
    Ok(Status::Fine)
}

/// Tries SPEC.md's examples under each candidate rule set, and picks the one with fewest failures.
fn nearest(args: &Conform, subject: &mut impl Subject, console: &mut Console) -> (Space, Probing) {
    let (ids, probes): (Vec<&str>, Vec<Scenario>) = (spec::sections().iter())
        .flat_map(|section| section.examples().map(|example| (section.id, example)))
        .flat_map(|(id, example)| {
            parse(&Source::decode(example.as_bytes())).into_iter().flatten().map(move |s| (id, s))
        })
        .unzip();
    let try_rules = |rule_set| {
        let mut space = Space::new(rule_set, subject.abilities());
        let is_spared = |failure| {
            failure == KnownFailure::NestedShutdown
                && args.engine.as_ref().is_some_and(|e| !e.has_base_pool_twice())
        };
        space.avoid = KnownFailure::of(rule_set);
        space.avoid.retain(|&failure| !args.include_known_failures && !is_spared(failure));
        let probing = probe(&space, &probes, PATIENCE, subject);
        let mut failed: Vec<&str> = probing.failed().map(|position| ids[position]).collect();
        failed.dedup();
        let (passed, tried) = (probing.passed(), probing.passed() + probing.failed().len());
        let failed = if failed.is_empty() {
            String::new()
        } else {
            format!("; fails those of {}", failed.join(", "))
        };
        console.say(format!(
            "as {}: passes {passed} of {tried} examples from SPEC.md{failed}",
            versions_of(rule_set)
        ));
        (space, probing)
    };
    let tried: Vec<_> = rule_sets(args).into_iter().map(try_rules).collect();
    // Of equals the last wins, which is the newest.
    let best = tried
        .into_iter()
        .max_by_key(|(_, p)| (std::cmp::Reverse(p.failed().len()), p.passed() * p.failed().len()));
    best.expect("there is a rule set")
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

fn say_left_out(abilities: &Abilities, console: &mut Console) {
    if !abilities.lacks.is_empty() {
        let lacks: Vec<_> = abilities.lacks.iter().map(|keyword| keyword.spelling()).collect();
        console.say(format!("left out, and so not tested: {}", lacks.join(", ")));
    }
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
        console.say(format!(
            "saved the first scenario to {}; `poolproof check FILE{subject}` replays it",
            printable(path)
        ));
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
