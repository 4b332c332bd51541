//! `poolproof check`

mod totals;

use crate::args::{Check, Format};
use crate::console::{Console, Status, Unusable};
use crate::input::{self, Document};
use crate::progress::Progress;
use crate::render::check::diagnostic;
use crate::render::shared::{Gathered, Shared, in_words, titles};
use crate::render::{MOST_SHOWN, Origin, human, json, markdown, more};
use poolproof_check::versions::differing_releases;
use poolproof_check::{Level, assumed_services, diagnose};
use poolproof_harness::scenario::Scenario;
use poolproof_harness::{Abilities, Engine, Extension, Keyword, RuntimeSubject, Subject};
use std::collections::BTreeSet;
use totals::Totals;

pub fn run(args: &Check, console: &mut Console) -> Result<Status, Unusable> {
    let mut checker = Checker { args, console, totals: Totals::default() };
    match super::greet(&args.subject)? {
        Some((command, failure)) => {
            if let Some(failure) = failure {
                checker
                    .console
                    .aside(format!("error: at start-up, {failure}\n{}", failure.last_words));
                checker.totals.divergences += 1;
            }
            checker.paths(&mut command.subject());
            super::note_bad_exit(&command, checker.console);
        }
        None => checker.paths(&mut RuntimeSubject::default()),
    }
    let Checker { totals, .. } = checker;
    if totals.reached_nothing() {
        let message = "no operation reached the subject, so nothing about it was checked";
        console.complain(&Unusable::new(message));
    }
    let status = totals.status(args);
    if args.format != Format::Json && totals.scenarios > 0 {
        console.say(totals.summary(status, args.format));
    } else {
        // JSON has no summary.
        totals.caveats().iter().for_each(|caveat| console.aside(format!("note: {caveat}")));
    }
    Ok(status)
}

/// A version under which a scenario is checked.
struct Run {
    engine: Engine,
    /// `expect` lines describe one release, and not each that their `engine` line may mean.
    judges_expectations: bool,
}

struct Checker<'a> {
    args: &'a Check,
    console: &'a mut Console,
    totals: Totals,
}

impl Checker<'_> {
    fn paths(&mut self, subject: &mut impl Subject) {
        let progress = Progress::start("checking", "scenario");
        for path in &self.args.paths {
            let in_folder = !input::is_dash(path) && path.is_dir();
            let files = if in_folder { input::files_in(path) } else { vec![Ok(path.clone())] };
            for file in files {
                let read = || file.and_then(|file| input::read(&file)).and_then(with_work);
                // Standard input may be typed at the terminal.
                match if input::is_dash(path) { progress.suspend(read) } else { read() } {
                    Ok(document) => self.document(&document, in_folder, subject, &progress),
                    Err(unusable) => progress.suspend(|| self.refuse(&unusable)),
                }
            }
        }
    }

    fn document(
        &mut self,
        document: &Document,
        in_folder: bool,
        subject: &mut impl Subject,
        progress: &Progress,
    ) {
        for scenario in &document.scenarios {
            self.scenario(&Origin { document, scenario }, in_folder, subject, progress);
            progress.advance();
        }
    }

    fn scenario(
        &mut self,
        origin: &Origin,
        in_folder: bool,
        subject: &mut impl Subject,
        progress: &Progress,
    ) {
        let Check { engine: chosen, format, show_expected, .. } = self.args;
        let engines = if chosen.is_empty() { origin.scenario.engines() } else { chosen.clone() };
        let is_runtime = self.args.subject.command.is_empty();
        let runs: Vec<_> =
            engines.iter().flat_map(|it| self.runs(origin.scenario, it, is_runtime)).collect();
        let mut gathered = Gathered::default();
        let mut unsent = BTreeSet::new();
        let mut leaks_unchecked = false;
        let mut model_alone = false;
        let mut mixture_unsent = false;
        let mut unrun = BTreeSet::new();
        for Run { engine, judges_expectations } in &runs {
            let mut report = diagnose(origin.scenario, engine, subject);
            if !judges_expectations {
                report.findings.retain(|it| it.finding.level != Level::Expectation);
                report.expectations = 0;
            }
            let is_unsent =
                origin.scenario.is_mixed_under(engine) && !subject.abilities().takes_rules;
            mixture_unsent |= is_unsent;
            // The runtime is no game engine, so that it lacks the services is nobody's mistake.
            let missing = report.unsent.and_then(|it| Some((it.line, it.missing?)));
            let lacks_services = is_runtime && missing.is_some();
            model_alone |= lacks_services;
            if lacks_services || is_runtime && is_unsent {
                report.unsent = None;
            }
            self.totals.add(&report);
            leaks_unchecked |= report.leaks_unchecked;
            unsent.extend(missing.filter(|_| !is_runtime));
            unrun.extend(report.unrun_lines);
            let stand_in = assumed_services(origin.scenario, engine);
            if stand_in.is_some() {
                self.totals.assumed.add(engine);
            }
            let shown =
                report.findings.into_iter().filter(|it| *show_expected || !it.finding.expected);
            for diagnosis in shown.chain(report.unsent.map(Into::into)) {
                if *format == Format::Json {
                    let line = json::finding(&diagnosis.finding, origin, engine, stand_in.as_ref());
                    progress.suspend(|| self.console.say(line));
                } else {
                    gathered.add(diagnosis, engine, stand_in.is_some());
                }
            }
        }
        self.totals.model_alone += u64::from(model_alone);
        self.totals.mixed_on_model_alone += u64::from(mixture_unsent && is_runtime);
        self.totals.scenarios += 1;
        self.totals.unrun_lines += unrun.len() as u64;
        if let Some(line) = unrun.first() {
            let name = &origin.document.name;
            let name = if *format == Format::Markdown { &markdown::text(name) } else { name };
            self.totals.first_unrun.get_or_insert_with(|| format!("{name}:{line}"));
        }
        self.totals.leaks_unchecked += u64::from(leaks_unchecked);
        let findings = gathered.by_line();
        if !findings.is_empty() {
            progress.suspend(|| self.print(findings, origin, in_folder));
        }
        if mixture_unsent && !is_runtime {
            let title = origin.scenario.title().map(|title| format!(" `{title}`"));
            let message = format!(
                "{}: the scenario{} mixes rules, so the subject has to offer `rules`",
                origin.document.name,
                title.unwrap_or_default()
            );
            progress.suspend(|| self.refuse(&Unusable::new(message)));
        }
        for (line, keyword) in unsent {
            let message = format!(
                "{}:{line}: the subject lacks `{keyword}`, so the replay stops here{}",
                origin.document.name,
                offers_needed(origin.scenario, keyword, &subject.abilities())
            );
            progress.suspend(|| self.refuse(&Unusable::new(message)));
        }
    }

    /// One run, or one for each release that `engine` may mean if their answers differ. An engine
    /// under test is one release.
    fn runs(&mut self, scenario: &Scenario, engine: &Engine, is_runtime: bool) -> Vec<Run> {
        let releases = if is_runtime { differing_releases(scenario, engine) } else { Vec::new() };
        if releases.is_empty() {
            return vec![Run { engine: engine.clone(), judges_expectations: true }];
        }
        self.totals.open_versions.insert(format!(
            "the answer for {} depends on its release, so {} were each checked",
            engine.title(),
            titles(&releases.iter().collect::<Vec<_>>())
        ));
        let run = |release: Engine| Run {
            judges_expectations: release.edition() == engine.edition(),
            engine: release,
        };
        releases.into_iter().map(run).collect()
    }

    /// In the human or the Markdown form.
    fn print(&mut self, findings: Vec<Shared>, origin: &Origin, in_folder: bool) {
        let Check { format, deny_warnings, warnings, spec_url, .. } = self.args;
        let is_human = *format == Format::Human;
        let (notes, mut shown): (Vec<_>, Vec<_>) =
            findings.into_iter().partition(|shared| shared.finding.level == Level::Note);
        let mut unshown = 0;
        if is_human {
            if in_folder && !deny_warnings && !warnings {
                let before = shown.len();
                shown.retain(|Shared { finding, .. }| {
                    finding.level != Level::Warning || finding.expected
                });
                self.totals.unprinted_warnings |= shown.len() < before;
            }
            // Failures go first, so that no number of warnings can push one out.
            shown.sort_by_key(|Shared { finding, .. }| {
                finding.expected || finding.level == Level::Warning
            });
            unshown = shown.drain(MOST_SHOWN.min(shown.len())..).len();
            shown.sort_by_key(|shared| shared.finding.line);
        }
        self.totals.has_shared |=
            shown.iter().any(|shared| shared.engines.len() > 1 && !shared.finding.expected);
        // For a folder, the human form's summary is enough.
        if !is_human || !in_folder {
            shown.extend(notes);
        }
        for shared in &shown {
            self.console.say(if is_human {
                human::render(&diagnostic(shared, origin), *deny_warnings)
            } else {
                markdown::render(&diagnostic(shared, origin), spec_url)
            });
        }
        if unshown > 0 {
            self.console.say(format!("... and {}\n", more(unshown, "finding")));
        }
    }

    fn refuse(&mut self, unusable: &Unusable) {
        self.console.complain(unusable);
        self.totals.unusable += 1;
    }
}

/// A clause on what the subject has to offer, if that is why it was not sent `keyword`.
fn offers_needed(scenario: &Scenario, keyword: Keyword, abilities: &Abilities) -> String {
    let is_needed =
        |extension: &&Extension| scenario.uses(**extension) && !abilities.has(**extension);
    let needed: Vec<_> =
        Extension::ALL.iter().filter(is_needed).map(|it| format!("`{it}`")).collect();
    if needed.is_empty() || abilities.lacks.contains(&keyword) {
        return String::new();
    }
    format!("; for this scenario it has to offer {}", in_words(&needed))
}

/// A file that runs nothing would pass whatever its author meant.
fn with_work(document: Document) -> Result<Document, Unusable> {
    if document.scenarios.iter().any(Scenario::has_operation) {
        Ok(document)
    } else {
        Err(Unusable::new(format!("{} has no operation to run", document.name)))
    }
}
