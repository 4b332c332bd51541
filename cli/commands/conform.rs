//! `poolproof conform`

use crate::args::{Conform, Omission};
use crate::console::{Console, Status, Unusable};
use crate::guard::Output;
use crate::render::conformance::{self as words, Wording};
use crate::render::coverage;
use crate::spec;
use indicatif::ProgressBar;
use poolproof_harness::conform::{Campaign, Counterexample, Shortfall, Tally};
use poolproof_harness::external::{Command, Offer};
use poolproof_harness::external::{Detection, Inquiry, Probing};
use poolproof_harness::generate::Space;
use poolproof_harness::scenario::{Scenario, Source, parse};
use poolproof_harness::{Abilities, Edition, Extension, RuleSet, RuntimeSubject, Subject};
use std::num::NonZeroUsize;

/// The default size for a subject that lists every count, whose time grows with the square of it.
const MAX_SIZE_WITHOUT_CHANGES: u32 = 300;

pub fn run(args: &Conform, console: &mut Console) -> Result<Status, Unusable> {
    if let Some(path) = &args.save {
        Output::Scenario.check(path)?;
    }
    if let Some(path) = &args.record {
        Output::Transcript.check(path)?;
    }
    let max_size = args.max_size.unwrap_or(Space::DEFAULT_MAX_SIZE);
    let mut run =
        Run { args, max_size, console, wording: Wording::default(), left_out: Vec::new() };
    match super::greet(&args.subject)? {
        None => run.runtime(),
        Some((mut command, None)) => {
            let offered = command.subject().abilities();
            run.settle_abilities(offered)?;
            command.lacks.clone_from(&run.abilities().lacks);
            command.offers.retain(|offer| !matches!(offer, Offer::Extension(_)));
            command.offers.extend(run.abilities().extensions.iter().copied().map(Offer::Extension));
            if args.max_size.is_none() && !command.offers.contains(&Offer::Changes) {
                run.max_size = MAX_SIZE_WITHOUT_CHANGES;
            }
            run.external(&command)
        }
        Some((_, Some(failure))) => {
            let rule_set = args.engine.clone().unwrap_or_default().rule_set();
            let found = [Counterexample::of_greeting(rule_set, failure)];
            run.fail(&found, words::BAD_GREETING)
        }
    }
}

struct Run<'a> {
    args: &'a Conform,
    max_size: u32,
    console: &'a mut Console,
    wording: Wording,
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
            let campaign = self.plan(Space::new(rule_set, self.abilities().clone()));
            let bar = progress_bar(&campaign)?;
            let outcome = campaign.run(&RuntimeSubject::default, |done| bar.inc(done));
            bar.finish_and_clear();
            if let Some(found) = outcome.counterexample {
                return self.fail(&[found], &words::runtime_breaks(rule_set));
            }
            match Shortfall::of_tally(&outcome.tally) {
                Some(shortfall) => untested.push((rule_set.edition(), shortfall)),
                None => passed.push((rule_set.edition(), outcome.tally)),
            }
        }
        self.note_untested(&passed, &untested)?;
        self.say(self.wording.programs_passed(&passed));
        self.pass(&passed, words::RUNTIME_AGREES)
    }

    fn external(&mut self, command: &Command) -> Result<Status, Unusable> {
        let args = self.args;
        let make = || command.subject();
        let mut inquiry = Inquiry::default();
        inquiry.engine.clone_from(&args.engine);
        // What goes on after a fault is no real engine, and has none of their failures.
        inquiry.include_known_failures =
            args.include_known_failures || self.abilities().reports_faults;
        inquiry.only = args.only;
        inquiry.max_size = Some(self.max_size);
        for section in spec::sections() {
            for example in section.examples() {
                inquiry
                    .examples
                    .extend(parse(&Source::decode(example.as_bytes())).unwrap_or_default());
                self.wording.example_ids.resize(inquiry.examples.len(), section.id);
            }
        }
        let bar = progress_bar(&self.plan(Space::new(RuleSet::V3_5, make().abilities())))?;
        if self.tries_all_rules() {
            bar.set_length(bar.length().unwrap_or(0).saturating_mul(RuleSet::ALL.len() as u64));
        }
        let detection = inquiry.run(&make, |space| self.plan(space), |done| bar.inc(done));
        bar.finish_and_clear();
        super::note_bad_exit(command, self.console);

        self.left_out.extend(words::avoided(&detection));
        let Some((edition, found)) = &detection.departures else {
            return self.external_passes(&detection);
        };
        for probing in &detection.probings {
            self.console.say(self.wording.examples_passed(probing));
        }
        let had_to_detect = args.engine.is_none() && !self.tries_all_rules();
        if had_to_detect && self.abilities().has(Extension::Services) {
            self.left_out.push(words::others_need_engine(&detection.probings));
        }
        let verdict = match &args.engine {
            Some(engine) => self.wording.breaks(*edition, engine),
            None if self.tries_all_rules() => words::BREAKS_RULES_SENT.to_owned(),
            None => self.wording.follows_none(*edition),
        };
        self.fail(found, &verdict)
    }

    /// Whether the subject is told every rule set and their mixtures, so that none is detected.
    fn tries_all_rules(&self) -> bool {
        self.abilities().takes_rules && self.args.engine.is_none()
    }

    fn external_passes(&mut self, detection: &Detection) -> Result<Status, Unusable> {
        let passed = &detection.followed;
        self.note_untested(passed, &detection.untested)?;
        let is_followed =
            |probing: &&Probing| passed.iter().any(|(edition, _)| *edition == probing.edition());
        let (own, others): (Vec<_>, Vec<_>) = detection.probings.iter().partition(is_followed);
        for probing in &own {
            self.console.say(self.wording.examples_passed(probing));
        }
        self.say(self.wording.programs_passed(passed));
        self.say(self.wording.faults_and_mixtures(passed));
        for probing in others.iter().filter(|probing| probing.failed().len() > 0) {
            self.console.say(self.wording.told_apart(probing));
        }

        self.left_out.extend(words::not_compared(&own));
        if passed.len() > 1 && !self.tries_all_rules() {
            self.left_out.push(words::CANNOT_TELL_APART.to_owned());
        }
        self.record(&own)?;
        if self.tries_all_rules() {
            return self.pass(passed, words::FOLLOWS_RULES_SENT);
        }
        self.pass(passed, &self.wording.follows(passed))
    }

    /// The subject agreed on these programs, so the model's answers are its answers.
    fn record(&mut self, followed: &[&Probing]) -> Result<(), Unusable> {
        const MOST_PROGRAMS: usize = 100;
        const MOST_OPERATIONS: usize = 400;
        let (Some(path), Some(probing)) = (&self.args.record, followed.first()) else {
            return Ok(());
        };
        let campaign = self.plan(probing.space().clone());
        let programs = (0..campaign.programs_here()).map(|at| (at, campaign.program(at)));
        let short = programs.filter(|(_, program)| program.ops.len() <= MOST_OPERATIONS);
        let print = |(at, program)| {
            Scenario::transcript(&format!("random-{}-{at}", campaign.seed), &program).to_string()
        };
        let scenarios: Vec<_> = short.take(MOST_PROGRAMS).map(print).collect();
        Output::Transcript.write(path, scenarios.join("\n"), self.console)?;
        self.console.say(words::recorded(scenarios.len(), path));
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
        self.wording.abilities = abilities;
        self.left_out.extend(self.wording.unsent());
        Ok(())
    }

    /// What the subject can be sent, less what the user left out.
    fn abilities(&self) -> &Abilities {
        &self.wording.abilities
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
            self.left_out.push(self.wording.untested(*edition, shortfall));
        }
        Ok(())
    }

    fn say(&mut self, lines: Vec<String>) {
        lines.into_iter().for_each(|line| self.console.say(line));
    }

    fn say_left_out(&mut self) {
        for line in &self.left_out {
            self.console.say(line);
        }
    }

    fn pass(&mut self, passed: &[(Edition, Tally)], verdict: &str) -> Result<Status, Unusable> {
        match self.args.only {
            None => {
                self.console.say(format!("\n{}\n", coverage::sizes(passed)));
                if self.args.max_size.is_none() && self.max_size < Space::DEFAULT_MAX_SIZE {
                    self.left_out.push(words::kept_small(self.max_size));
                }
            }
            Some(only) => {
                self.console.say("");
                self.left_out.push(words::only_over(only));
            }
        }
        if self.args.rules {
            self.console.say(format!("{}\n", coverage::rules(passed, self.abilities())));
        }
        let (exercised, applying) = coverage::rules_exercised(passed, self.abilities());
        if exercised < applying {
            self.left_out.push(words::not_exercised(applying - exercised, applying));
        }
        self.say_left_out();
        self.console.say(words::ok(verdict, passed, self.args.seed));
        Ok(Status::Fine)
    }

    fn fail(&mut self, found: &[Counterexample], verdict: &str) -> Result<Status, Unusable> {
        for counterexample in found {
            self.console.say(format!("\n{}", counterexample.to_string().trim_end()));
        }
        self.console.say("");
        let saved = self.save(found);
        self.say_left_out();
        self.console.say(words::failed(verdict, self.args.seed));
        saved.map(|()| Status::Failed)
    }

    /// A failure before the first operation has no scenario to show it, and the file may hold one.
    fn save(&mut self, found: &[Counterexample]) -> Result<(), Unusable> {
        let Some(path) = &self.args.save else { return Ok(()) };
        let Some(first) = found.iter().find(|found| found.divergence.sent > 0) else {
            self.console.say(words::not_saved(path));
            return Ok(());
        };
        Output::Scenario.write(path, first.to_string(), self.console)?;
        let has_command = !self.args.subject.command.is_empty();
        self.console.say(words::saved(path, first.reproducible, has_command));
        Ok(())
    }

    fn plan(&self, space: Space) -> Campaign {
        let args = self.args;
        let mut campaign = Campaign::new(space, 10_000);
        campaign.warnings = Some(poolproof_check::warner);
        if !args.subject.command.is_empty() {
            campaign.programs = 1_000;
            campaign.jobs = NonZeroUsize::MIN;
        }
        campaign.programs = args.programs.unwrap_or(campaign.programs);
        campaign.jobs = args.jobs.unwrap_or(campaign.jobs);
        campaign.space.max_size = self.max_size;
        campaign.space.only = args.only;
        campaign.seed = args.seed;
        campaign.shard = args.shard.unwrap_or_default();
        campaign
    }
}

/// It is drawn on standard error, and only if that is a terminal.
fn progress_bar(campaign: &Campaign) -> Result<ProgressBar, Unusable> {
    match campaign.programs_here() {
        0 => Err(Unusable::new("this shard has no program to run; raise --programs")),
        programs => Ok(ProgressBar::new(programs)),
    }
}
