//! `poolproof conform`

use crate::args::Conform;
use crate::console::{Console, Status, Unusable, counted, printable};
use crate::render::table::table;
use crate::spec;
use indicatif::ProgressBar;
use poolproof_harness::conform::{Campaign, Counterexample, Inquiry, Probing, Tally};
use poolproof_harness::external::Command;
use poolproof_harness::generate::Space;
use poolproof_harness::scenario::{Source, parse};
use poolproof_harness::{
    Abilities, Engine, Keyword, Rule, RuleSet, RuntimeSubject, Subject, versions_of,
};
use std::num::NonZeroUsize;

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
        let campaign = plan(args, Space::new(rule_set, abilities.clone()));
        let bar = progress_bar(&campaign)?;
        let outcome = campaign.run(&RuntimeSubject::default, |done| bar.inc(done));
        bar.finish_and_clear();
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
    let mut inquiry = Inquiry::default();
    inquiry.engine.clone_from(&args.engine);
    inquiry.include_known_failures = args.include_known_failures;
    let mut example_ids = Vec::new();
    for section in spec::sections() {
        for example in section.examples() {
            inquiry.examples.extend(parse(&Source::decode(example.as_bytes())).unwrap_or_default());
            example_ids.resize(inquiry.examples.len(), section.id);
        }
    }
    let bar = progress_bar(&plan(args, Space::new(RuleSet::V3_5, make().abilities())))?;
    let detection = inquiry.run(&make, |space| plan(args, space), |done| bar.inc(done));
    bar.finish_and_clear();

    for probing in &detection.probings {
        console.say(examples_passed(probing, &example_ids));
    }
    for failure in &detection.avoided {
        console.say(format!(
            "avoided, as a known engine failure: {}; --include-known-failures sends it",
            failure.description()
        ));
    }
    let passed = detection.followed;
    let versions =
        |rule_set| format!("{} (--engine {})", versions_of(rule_set), Engine::for_rules(rule_set));
    if let Some((rule_set, found)) = detection.departures {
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

/// `ids` has the rule of each example.
fn examples_passed(probing: &Probing, ids: &[&str]) -> String {
    let mut failed: Vec<&str> = probing.failed().map(|position| ids[position]).collect();
    let mut line = format!(
        "as {}: passes {} of {} examples from SPEC.md",
        versions_of(probing.rule_set()),
        probing.passed(),
        probing.passed() + failed.len()
    );
    failed.dedup();
    if !failed.is_empty() {
        line += &format!("; fails those of {}", failed.join(", "));
    }
    if probing.gave_up() {
        line += ", and was sent no more";
    }
    line
}

fn plan(args: &Conform, space: Space) -> Campaign {
    let mut campaign = Campaign::new(space, 10_000);
    if !args.subject.command.is_empty() {
        campaign.programs = 1_000;
        campaign.jobs = NonZeroUsize::MIN;
    }
    campaign.programs = args.programs.unwrap_or(campaign.programs);
    campaign.jobs = args.jobs.unwrap_or(campaign.jobs);
    campaign.seed = args.seed;
    campaign.shard = args.shard.unwrap_or_default();
    campaign
}

/// It is drawn on standard error, and only if that is a terminal.
fn progress_bar(campaign: &Campaign) -> Result<ProgressBar, Unusable> {
    match campaign.programs_here() {
        0 => Err(Unusable::new("this shard has no program to run; raise --programs")),
        programs => Ok(ProgressBar::new(programs)),
    }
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
