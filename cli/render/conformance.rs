//! The sentences of `conform`.

use super::shared::titles;
use crate::console::{counted, printable};
use poolproof_harness::conform::{Shortfall, Tally};
use poolproof_harness::external::{Detection, Probing};
use poolproof_harness::generate::Space;
use poolproof_harness::{
    Abilities, Aspect, Edition, Engine, Extension, RuleSet, versions_from, versions_of,
};
use std::path::Path;

pub const BAD_GREETING: &str = "the subject does not answer an empty program properly";
pub const RUNTIME_AGREES: &str = "the runtime agrees with the model";
pub const FOLLOWS_RULES_SENT: &str = "the subject follows the rules that it is sent";
pub const BREAKS_RULES_SENT: &str = "the subject breaks the rules that it is sent, as shown above";
pub const CANNOT_TELL_APART: &str =
    "the operations that are left cannot tell these rule sets apart";

/// The sentences that depend on what the subject is sent.
#[derive(Default)]
pub struct Wording {
    pub abilities: Abilities,
    /// The rule of each example from SPEC.md.
    pub example_ids: Vec<&'static str>,
}

impl Wording {
    pub fn follows(&self, passed: &[(Edition, Tally)]) -> String {
        let followed: Vec<_> =
            passed.iter().map(|(edition, _)| self.versions_and_flag(*edition)).collect();
        format!("the subject follows the rules of {}", followed.join(" and of "))
    }

    pub fn breaks(&self, edition: Edition, engine: &Engine) -> String {
        let rules = self.versions_and_flag(edition);
        format!("the subject breaks the rules of {rules}, which {} follows", engine.title())
    }

    pub fn follows_none(&self, nearest: Edition) -> String {
        format!(
            "the subject follows no rule set; the nearest is {}, and it departs as shown above",
            self.versions_and_flag(nearest)
        )
    }

    pub fn examples_passed(&self, probing: &Probing) -> String {
        let (passed, failed) = (probing.passed(), probing.failed().len());
        let mut line = format!(
            "as {}: passes {passed} of {} examples from SPEC.md",
            self.versions(probing.edition()),
            passed + failed
        );
        if failed > 0 {
            line += &format!("; fails those of {}", self.failed_rules(probing));
        }
        if probing.gave_up() {
            line += ", and was sent no more";
        }
        line
    }

    pub fn told_apart(&self, probing: &Probing) -> String {
        let versions = self.versions(probing.edition());
        format!("told apart from {versions} by {}", self.failed_rules(probing))
    }

    pub fn programs_passed(&self, passed: &[(Edition, Tally)]) -> Vec<String> {
        let mut lines = Vec::new();
        for (edition, tally) in passed {
            let programs = counted(tally.programs, "generated program");
            lines.push(format!("as {}: passes {programs}", self.versions(*edition)));
            for &extension in Extension::ALL.iter().filter(|&&it| tally.programs_over(it) > 0) {
                let programs = counted(tally.programs_over(extension), "program");
                let operations = counted(tally.operations_over(extension), "operation");
                lines.push(format!("  over {extension}: {programs}, {operations}"));
            }
        }
        lines
    }

    pub fn faults_and_mixtures(&self, passed: &[(Edition, Tally)]) -> Vec<String> {
        let mut lines = Vec::new();
        if self.abilities.reports_faults {
            let programs = total(passed, |it| it.programs_with_faults, "program");
            lines.push(format!("with faults: {programs}"));
        }
        if self.abilities.takes_rules {
            let programs = total(passed, |it| it.mixed_programs, "program");
            lines.push(format!("under mixed rules: {programs}"));
        }
        lines
    }

    /// The extensions and operations that the subject is not sent.
    pub fn unsent(&self) -> Vec<String> {
        let abilities = &self.abilities;
        let mut lines = Vec::new();
        let absent = Extension::ALL.iter().filter(|&&extension| !abilities.has(extension));
        let absent: Vec<_> = absent.map(|extension| extension.word()).collect();
        if !absent.is_empty() {
            lines.push(format!("extensions not tested: {}", absent.join(", ")));
        }
        if !abilities.lacks.is_empty() {
            let lacks: Vec<_> = abilities.lacks.iter().map(|keyword| keyword.spelling()).collect();
            lines.push(format!("left out, and so not tested: {}", lacks.join(", ")));
        }
        lines
    }

    pub fn untested(&self, edition: Edition, shortfall: &Shortfall) -> String {
        format!("not tested as {}: {shortfall}", self.versions(edition))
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

    fn failed_rules(&self, probing: &Probing) -> String {
        let mut failed: Vec<_> = probing.failed().map(|at| self.example_ids[at]).collect();
        failed.dedup();
        failed.join(", ")
    }
}

pub fn runtime_breaks(rule_set: RuleSet) -> String {
    format!("the runtime breaks the rules of {}", versions_of(rule_set))
}

/// `tried` are the only editions that detection tells apart.
pub fn others_need_engine(tried: &[Probing]) -> String {
    let engines: Vec<_> = tried.iter().map(|probing| Engine::of(probing.edition())).collect();
    let tried = titles(&engines.iter().collect::<Vec<_>>());
    format!("tried only the services of {tried}; any other version needs --engine")
}

pub fn avoided(detection: &Detection) -> Vec<String> {
    let mut lines = Vec::new();
    for failure in &detection.avoided {
        lines.push(format!(
            "avoided, as a known engine failure: {}; --include-known-failures sends it",
            failure.description()
        ));
    }
    if !detection.unspecified.is_empty() {
        let what: Vec<_> = detection.unspecified.iter().map(|it| it.description()).collect();
        lines.push(format!("avoided, as unspecified: {}", what.join("; ")));
    }
    lines
}

/// The aspects that the subject reported in none of `probings`.
pub fn not_compared(probings: &[&Probing]) -> Option<String> {
    let is_unseen = |aspect: &&Aspect| !probings.iter().any(|probing| probing.covers(**aspect));
    let unseen: Vec<_> = Aspect::ALL.iter().filter(is_unseen).map(Aspect::to_string).collect();
    (!unseen.is_empty())
        .then(|| format!("not compared, as the subject gave none: {}", unseen.join(", ")))
}

pub fn kept_small(max_size: u32) -> String {
    let usual = Space::DEFAULT_MAX_SIZE;
    format!(
        "sizes were kept to {max_size}, as the subject lists every count; offer `changes`, or wait for --max-size {usual}"
    )
}

pub fn only_over(extension: Extension) -> String {
    format!("only programs over {extension} were generated, and no large one")
}

pub fn not_exercised(missed: usize, applying: usize) -> String {
    format!("not exercised: {missed} of {applying} rules; --rules shows which")
}

pub fn recorded(programs: usize, path: &Path) -> String {
    format!("recorded {} in {}", counted(programs as u64, "program"), printable(path))
}

pub fn saved(path: &Path, is_reproducible: bool, has_command: bool) -> String {
    let subject = if has_command { " -- COMMAND" } else { "" };
    let replay = match is_reproducible {
        true => format!("`poolproof check FILE{subject}` replays it"),
        false => "alone it does not fail, so repeat this command to see the failure".to_owned(),
    };
    format!("saved the shortest scenario to {}; {replay}", printable(path))
}

pub fn not_saved(path: &Path) -> String {
    format!("left {} alone, because the subject failed before any operation", printable(path))
}

pub fn ok(verdict: &str, passed: &[(Edition, Tally)], seed: u64) -> String {
    let programs = total(passed, |tally| tally.programs, "program");
    let operations = total(passed, |tally| tally.operations, "operation");
    format!("ok: {verdict} on {programs}, {operations} (seed {seed})")
}

pub fn failed(verdict: &str, seed: u64) -> String {
    format!("FAILED: {verdict} (seed {seed})")
}

fn total(passed: &[(Edition, Tally)], of: fn(&Tally) -> u64, noun: &str) -> String {
    counted(passed.iter().map(|(_, tally)| of(tally)).sum(), noun)
}
