//! `poolproof conform`

use crate::args::{Conform, Omission};
use crate::console::{Console, Status, Unusable, counted, printable};
use crate::guard::Output;
use crate::render::coverage;
use crate::spec;
use indicatif::ProgressBar;
use poolproof_harness::conform::{Campaign, Counterexample, Shortfall, Tally};
use poolproof_harness::external::{Command, Offer};
use poolproof_harness::external::{Detection, Inquiry, Probing};
use poolproof_harness::generate::Space;
use poolproof_harness::scenario::{Scenario, Source, parse};
use poolproof_harness::{
    Abilities, Aspect, Edition, Engine, Extension, RuleSet, RuntimeSubject, Subject, versions_from,
    versions_of,
};
use std::num::NonZeroUsize;

pub fn run(args: &Conform, console: &mut Console) -> Result<Status, Unusable> {
    if let Some(path) = &args.save {
        Output::Scenario.check(path)?;
    }
    if let Some(path) = &args.record {
        Output::Transcript.check(path)?;
    }
    let mut run = Run { args, console, abilities: Abilities::default(), left_out: Vec::new() };
    match super::greet(&args.subject)? {
        None => run.runtime(),
        Some((mut command, None)) => {
            let offered = command.subject().abilities();
            run.settle_abilities(offered)?;
            command.lacks.clone_from(&run.abilities.lacks);
            command.offers.retain(|offer| !matches!(offer, Offer::Extension(_)));
            command.offers.extend(run.abilities.extensions.iter().copied().map(Offer::Extension));
            run.external(&command)
        }
        Some((_, Some(failure))) => {
            let rule_set = args.engine.clone().unwrap_or_default().rule_set();
            let found = [Counterexample::of_greeting(rule_set, failure)];
            run.fail(&found, "the subject does not answer an empty program properly")
        }
    }
}

struct Run<'a> {
    args: &'a Conform,
    console: &'a mut Console,
    /// What the subject can be sent, less what the user left out.
    abilities: Abilities,
    /// The lines that go with the verdict, and say what it does not cover.
    left_out: Vec<String>,
}

impl Run<'_> {
    fn runtime(&mut self) -> Result<Status, Unusable> {
        let args = self.args;
        self.settle_abilities(RuntimeSubject::default().abilities())?;
        let (mut passed, mut untested) = (Vec::new(), Vec::new());
        let rule_sets =
            args.engine.as_ref().map_or(RuleSet::ALL.to_vec(), |engine| vec![engine.rule_set()]);
        for rule_set in rule_sets {
            let campaign = plan(args, Space::new(rule_set, self.abilities.clone()));
            let bar = progress_bar(&campaign)?;
            let outcome = campaign.run(&RuntimeSubject::default, |done| bar.inc(done));
            bar.finish_and_clear();
            if let Some(found) = outcome.counterexample {
                let verdict = format!("the runtime breaks the rules of {}", versions_of(rule_set));
                return self.fail(&[found], &verdict);
            }
            match Shortfall::of_tally(&outcome.tally) {
                Some(shortfall) => untested.push((rule_set.edition(), shortfall)),
                None => passed.push((rule_set.edition(), outcome.tally)),
            }
        }
        self.note_untested(&passed, &untested)?;
        self.say_programs(&passed);
        self.pass(&passed, "the runtime agrees with the model")
    }

    fn external(&mut self, command: &Command) -> Result<Status, Unusable> {
        let args = self.args;
        let make = || command.subject();
        let mut inquiry = Inquiry::default();
        inquiry.engine.clone_from(&args.engine);
        // What goes on after a fault is no real engine, and has none of their failures.
        inquiry.include_known_failures =
            args.include_known_failures || self.abilities.reports_faults;
        inquiry.only = args.only;
        inquiry.max_size = Some(args.max_size);
        let mut example_ids = Vec::new();
        for section in spec::sections() {
            for example in section.examples() {
                inquiry
                    .examples
                    .extend(parse(&Source::decode(example.as_bytes())).unwrap_or_default());
                example_ids.resize(inquiry.examples.len(), section.id);
            }
        }
        let bar = progress_bar(&plan(args, Space::new(RuleSet::V3_5, make().abilities())))?;
        if self.tries_all_rules() {
            bar.set_length(bar.length().unwrap_or(0).saturating_mul(RuleSet::ALL.len() as u64));
        }
        let detection = inquiry.run(&make, |space| plan(args, space), |done| bar.inc(done));
        bar.finish_and_clear();
        super::note_bad_exit(command, self.console);

        for failure in &detection.avoided {
            self.left_out.push(format!(
                "avoided, as a known engine failure: {}; --include-known-failures sends it",
                failure.description()
            ));
        }
        if !detection.unspecified.is_empty() {
            let what: Vec<_> = detection.unspecified.iter().map(|it| it.description()).collect();
            self.left_out.push(format!("avoided, as unspecified: {}", what.join("; ")));
        }
        let Some((edition, found)) = &detection.departures else {
            return self.external_passes(&detection, &example_ids);
        };
        for probing in &detection.probings {
            self.console.say(examples_passed(
                probing,
                &self.versions(probing.edition()),
                &example_ids,
            ));
        }
        let verdict = match &args.engine {
            Some(engine) => format!(
                "the subject breaks the rules of {}, which {} follows",
                self.versions_and_flag(*edition),
                engine.title()
            ),
            None if self.tries_all_rules() => {
                "the subject breaks the rules that it is sent, as shown above".to_owned()
            }
            None => format!(
                "the subject follows no rule set; the nearest is {}, and it departs as shown above",
                self.versions_and_flag(*edition)
            ),
        };
        self.fail(found, &verdict)
    }

    /// Whether the subject is told every rule set and their mixtures, so that none is detected.
    fn tries_all_rules(&self) -> bool {
        self.abilities.takes_rules && self.args.engine.is_none()
    }

    fn external_passes(
        &mut self,
        detection: &Detection,
        example_ids: &[&str],
    ) -> Result<Status, Unusable> {
        let passed = &detection.followed;
        self.note_untested(passed, &detection.untested)?;
        let is_followed =
            |probing: &&Probing| passed.iter().any(|(edition, _)| *edition == probing.edition());
        let (own, others): (Vec<_>, Vec<_>) = detection.probings.iter().partition(is_followed);
        for probing in &own {
            self.console.say(examples_passed(
                probing,
                &self.versions(probing.edition()),
                example_ids,
            ));
        }
        self.say_programs(passed);
        self.say_faults_and_mixtures(passed);
        for probing in others.iter().filter(|probing| probing.failed().len() > 0) {
            let differing = failed_rules(probing, example_ids);
            self.console.say(format!(
                "told apart from {} by {differing}",
                self.versions(probing.edition())
            ));
        }

        let is_unseen = |aspect: &&Aspect| !own.iter().any(|probing| probing.covers(**aspect));
        let unseen: Vec<_> = Aspect::ALL.iter().filter(is_unseen).map(Aspect::to_string).collect();
        if !unseen.is_empty() {
            self.left_out
                .push(format!("not compared, as the subject gave none: {}", unseen.join(", ")));
        }
        if passed.len() > 1 && !self.tries_all_rules() {
            self.left_out
                .push("the operations that are left cannot tell these rule sets apart".to_owned());
        }
        self.record(&own)?;
        if self.tries_all_rules() {
            return self.pass(passed, "the subject follows the rules that it is sent");
        }
        let followed: Vec<_> =
            passed.iter().map(|(edition, _)| self.versions_and_flag(*edition)).collect();
        self.pass(
            passed,
            &format!("the subject follows the rules of {}", followed.join(" and of ")),
        )
    }

    /// The subject agreed on these programs, so the model's answers are its answers.
    fn record(&mut self, followed: &[&Probing]) -> Result<(), Unusable> {
        const MOST_PROGRAMS: usize = 100;
        const MOST_OPERATIONS: usize = 400;
        let (Some(path), Some(probing)) = (&self.args.record, followed.first()) else {
            return Ok(());
        };
        let campaign = plan(self.args, probing.space().clone());
        let programs = (0..campaign.programs_here()).map(|at| (at, campaign.program(at)));
        let short = programs.filter(|(_, program)| program.ops.len() <= MOST_OPERATIONS);
        let print = |(at, program)| {
            Scenario::transcript(&format!("random-{}-{at}", campaign.seed), &program).to_string()
        };
        let scenarios: Vec<_> = short.take(MOST_PROGRAMS).map(print).collect();
        Output::Transcript.write(path, &scenarios.join("\n"), self.console)?;
        let programs = counted(scenarios.len() as u64, "program");
        self.console.say(format!("recorded {programs} in {}", printable(path)));
        Ok(())
    }

    /// Takes `--without` from what the subject offers, and notes what that leaves untested.
    fn settle_abilities(&mut self, offered: Abilities) -> Result<(), Unusable> {
        let omit = |abilities: Abilities, omission: &Omission| match *omission {
            Omission::Operation(keyword) => abilities.without([keyword]),
            Omission::Extension(extension) => abilities.without_extension(extension),
        };
        let abilities = self.args.without.iter().fold(offered, omit);
        if let Some(shortfall) = Shortfall::of_abilities(&abilities) {
            return Err(Unusable::new(shortfall));
        }
        if let Some(only) = self.args.only.filter(|&only| !abilities.has(only)) {
            return Err(Unusable::new(format!(
                "--only {only} leaves no program: the subject does not offer `{only}`, or --without leaves it out"
            )));
        }
        let absent = Extension::ALL.iter().filter(|&&extension| !abilities.has(extension));
        let absent: Vec<_> = absent.map(|extension| extension.word()).collect();
        if !absent.is_empty() {
            self.left_out.push(format!("extensions not tested: {}", absent.join(", ")));
        }
        if !abilities.lacks.is_empty() {
            let lacks: Vec<_> = abilities.lacks.iter().map(|keyword| keyword.spelling()).collect();
            self.left_out.push(format!("left out, and so not tested: {}", lacks.join(", ")));
        }
        self.abilities = abilities;
        Ok(())
    }

    /// The versions that `edition` stands for. Only the services tell Axmol from cocos2d-x.
    fn versions(&self, edition: Edition) -> String {
        if edition >= Edition::Axmol || self.abilities.has(Extension::Services) {
            versions_from(edition, edition)
        } else {
            versions_of(edition.rule_set()).to_owned()
        }
    }

    fn versions_and_flag(&self, edition: Edition) -> String {
        format!("{} (--engine {})", self.versions(edition), Engine::of(edition))
    }

    fn note_untested(
        &mut self,
        passed: &[(Edition, Tally)],
        untested: &[(Edition, Shortfall)],
    ) -> Result<(), Unusable> {
        for (edition, shortfall) in untested {
            if passed.is_empty() {
                self.say_left_out();
                return Err(Unusable::new(format!("nothing was tested: {shortfall}")));
            }
            self.left_out.push(format!("not tested as {}: {shortfall}", self.versions(*edition)));
        }
        Ok(())
    }

    fn say_programs(&mut self, passed: &[(Edition, Tally)]) {
        for (edition, tally) in passed {
            let programs = counted(tally.programs, "generated program");
            self.console.say(format!("as {}: passes {programs}", self.versions(*edition)));
            for &extension in Extension::ALL.iter().filter(|&&it| tally.programs_over(it) > 0) {
                let programs = counted(tally.programs_over(extension), "program");
                let operations = counted(tally.operations_over(extension), "operation");
                self.console.say(format!("  over {extension}: {programs}, {operations}"));
            }
        }
    }

    fn say_faults_and_mixtures(&mut self, passed: &[(Edition, Tally)]) {
        let programs = |of: fn(&Tally) -> u64| {
            counted(passed.iter().map(|(_, tally)| of(tally)).sum(), "program")
        };
        if self.abilities.reports_faults {
            self.console.say(format!("with faults: {}", programs(|it| it.programs_with_faults)));
        }
        if self.abilities.takes_rules {
            self.console.say(format!("under mixed rules: {}", programs(|it| it.mixed_programs)));
        }
    }

    fn say_left_out(&mut self) {
        for line in &self.left_out {
            self.console.say(line);
        }
    }

    fn pass(&mut self, passed: &[(Edition, Tally)], verdict: &str) -> Result<Status, Unusable> {
        match self.args.only {
            None => self.console.say(format!("\n{}\n", coverage::sizes(passed))),
            Some(only) => {
                self.console.say("");
                self.left_out
                    .push(format!("only programs over {only} were generated, and no large one"));
            }
        }
        if self.args.rules {
            self.console.say(format!("{}\n", coverage::rules(passed, &self.abilities)));
        }
        let (exercised, applying) = coverage::rules_exercised(passed, &self.abilities);
        if exercised < applying {
            let missed = applying - exercised;
            self.left_out
                .push(format!("not exercised: {missed} of {applying} rules; --rules shows which"));
        }
        self.say_left_out();
        self.console.say(format!("ok: {verdict} on {}", work(self.args, passed)));
        Ok(Status::Fine)
    }

    fn fail(&mut self, found: &[Counterexample], verdict: &str) -> Result<Status, Unusable> {
        for counterexample in found {
            self.console.say(format!("\n{}", counterexample.to_string().trim_end()));
        }
        self.console.say("");
        let saved = self.save(found);
        self.say_left_out();
        self.console.say(format!("FAILED: {verdict} (seed {})", self.args.seed));
        saved.map(|()| Status::Failed)
    }

    /// A failure before the first operation has no scenario to show it, and the file may hold one.
    fn save(&mut self, found: &[Counterexample]) -> Result<(), Unusable> {
        let Some(path) = &self.args.save else { return Ok(()) };
        let Some(first) = found.iter().find(|found| found.divergence.sent > 0) else {
            self.console.say(format!(
                "left {} alone, because the subject failed before any operation",
                printable(path)
            ));
            return Ok(());
        };
        Output::Scenario.write(path, &first.to_string(), self.console)?;
        let subject = if self.args.subject.command.is_empty() { "" } else { " -- COMMAND" };
        let replay = match first.reproducible {
            true => format!("`poolproof check FILE{subject}` replays it"),
            false => "alone it does not fail, so repeat this command to see the failure".to_owned(),
        };
        self.console.say(format!("saved the shortest scenario to {}; {replay}", printable(path)));
        Ok(())
    }
}

/// `ids` has the rule of each example.
fn failed_rules(probing: &Probing, ids: &[&str]) -> String {
    let mut failed: Vec<&str> = probing.failed().map(|position| ids[position]).collect();
    failed.dedup();
    failed.join(", ")
}

fn examples_passed(probing: &Probing, versions: &str, ids: &[&str]) -> String {
    let failed = probing.failed().len();
    let mut line = format!(
        "as {versions}: passes {} of {} examples from SPEC.md",
        probing.passed(),
        probing.passed() + failed
    );
    if failed > 0 {
        line += &format!("; fails those of {}", failed_rules(probing, ids));
    }
    if probing.gave_up() {
        line += ", and was sent no more";
    }
    line
}

fn plan(args: &Conform, space: Space) -> Campaign {
    let mut campaign = Campaign::new(space, 10_000);
    campaign.warnings = poolproof_check::warnings_earned;
    if !args.subject.command.is_empty() {
        campaign.programs = 1_000;
        campaign.jobs = NonZeroUsize::MIN;
    }
    campaign.programs = args.programs.unwrap_or(campaign.programs);
    campaign.jobs = args.jobs.unwrap_or(campaign.jobs);
    campaign.space.max_size = args.max_size;
    campaign.space.only = args.only;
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

fn work(args: &Conform, tallies: &[(Edition, Tally)]) -> String {
    let total = |of: fn(&Tally) -> u64| tallies.iter().map(|(_, tally)| of(tally)).sum();
    let (programs, operations) = (total(|tally| tally.programs), total(|tally| tally.operations));
    format!(
        "{}, {} (seed {})",
        counted(programs, "program"),
        counted(operations, "operation"),
        args.seed
    )
}
