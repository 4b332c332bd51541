//! Findings that several versions have in common.

use poolproof_check::{Diagnosis, Finding, HistoryLine, Mistake, Repair};
use poolproof_harness::Engine;
use std::collections::HashMap;

/// One mistake, under every version that shows it. What may differ between them is kept for each.
pub struct Shared<'a> {
    /// As the first version has it.
    pub finding: Finding,
    pub engines: Vec<&'a Engine>,
    pub assumed: Assumed,
    pub order: ByVersion<'a, Option<Vec<String>>>,
    pub history: ByVersion<'a, Vec<HistoryLine>>,
    pub engine_would: ByVersion<'a, String>,
    /// The fix in words, and as edits.
    pub advice: ByVersion<'a, (String, Option<Repair>)>,
    pub last_words: ByVersion<'a, String>,
}

/// The forms that one part of a finding takes, each with the versions in which it does.
#[derive(Default)]
pub struct ByVersion<'a, T>(Vec<(T, Vec<&'a Engine>)>);

impl<'a, T: PartialEq> ByVersion<'a, T> {
    fn add(&mut self, value: T, engine: &'a Engine) {
        match self.0.iter_mut().find(|(known, _)| *known == value) {
            Some((_, engines)) => engines.push(engine),
            None => self.0.push((value, vec![engine])),
        }
    }

    /// Each form with " in" and its versions, or with nothing if all have the same.
    pub fn forms(&self) -> impl Iterator<Item = (&T, String)> {
        self.0.iter().map(|(value, engines)| match self.0.len() {
            1 => (value, String::new()),
            _ => (value, format!(" in {}", titles(engines))),
        })
    }
}

/// Versions whose services were never run.
#[derive(Default)]
pub struct Assumed(Vec<Engine>);

impl Assumed {
    pub fn add(&mut self, engine: &Engine) {
        if !self.0.contains(engine) {
            self.0.push(engine.clone());
        }
    }

    pub fn clauses(&self) -> impl Iterator<Item = String> {
        let (unread, read): (Vec<_>, Vec<_>) = self.0.iter().partition(|it| it.is_unread());
        let clauses = [
            (read, "are read from the source, and were not run"),
            (unread, "are assumed to be those of Axmol 2.11 or 3"),
        ];
        let clauses = clauses.into_iter().filter(|(engines, _)| !engines.is_empty());
        clauses.map(|(engines, how)| format!("the services of {} {how}", titles(&engines)))
    }
}

/// "cocos2d-x 2.2, 3.17 and Axmol"
pub fn titles(engines: &[&Engine]) -> String {
    let (axmol, cocos): (Vec<&Engine>, Vec<_>) = engines.iter().partition(|it| it.is_axmol());
    let mut names = Vec::new();
    for (position, engine) in cocos.iter().enumerate() {
        names.push(if position == 0 { engine.title() } else { engine.to_string() });
    }
    names.extend(axmol.iter().map(|engine| engine.title()));
    in_words(&names)
}

/// "a, b and c"
pub fn in_words(items: &[String]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}

/// The findings of one scenario, gathered version by version.
#[derive(Default)]
pub struct Gathered<'a> {
    findings: Vec<Shared<'a>>,
    /// By the mistake and the line of its cause.
    positions: HashMap<(Mistake, Option<u32>), usize>,
}

impl<'a> Gathered<'a> {
    /// `is_assumed` says whether the finding rests on services that were never run.
    pub fn add(&mut self, diagnosis: Diagnosis, engine: &'a Engine, is_assumed: bool) {
        let Diagnosis { mistake, finding, .. } = diagnosis;
        let cause = finding.cause.as_ref().map(|cause| cause.line);
        let position = *self.positions.entry((mistake, cause)).or_insert(self.findings.len());
        if position == self.findings.len() {
            self.findings.push(Shared {
                finding: finding.clone(),
                engines: Vec::new(),
                assumed: Assumed::default(),
                order: ByVersion::default(),
                history: ByVersion::default(),
                engine_would: ByVersion::default(),
                advice: ByVersion::default(),
                last_words: ByVersion::default(),
            });
        }
        let shared = &mut self.findings[position];
        if !shared.engines.contains(&engine) {
            shared.engines.push(engine);
            if is_assumed {
                shared.assumed.add(engine);
            }
            shared.order.add(finding.order.map(|order| order.events), engine);
            shared.history.add(finding.history, engine);
            shared.engine_would.add(finding.engine_would, engine);
            shared.advice.add((finding.fix, finding.repair), engine);
            shared.last_words.add(finding.last_words, engine);
        }
    }

    /// In the order in which they were first added.
    pub fn into_findings(self) -> Vec<Shared<'a>> {
        self.findings
    }
}
