//! From a recording to a report. docs/evidence/blame.md describes the method.

use crate::findings::{self, Analysis, Findings, Soundness};
use crate::format::{Family, Header, Trace};
use crate::report::{Level, Report};
use poolproof_model::{RuleSet, Rules};

/// Holds a recording against the rules, and names the lines of the game that break them.
///
/// `baseline` is a recording of a run without the mistake, perhaps of another build. It shows which
/// calls belong together, and what is meant to outlive the game.
pub fn blame(trace: &Trace, baseline: Option<&Trace>) -> Report {
    let mut analysis = Analysis::new(trace, rules(&trace.header));
    let Soundness { flaw, mut caveats } = Soundness::of(&analysis);
    if let Some(baseline) = baseline {
        caveats.extend(learn_from(baseline, &mut analysis));
    }
    caveats.extend(findings::other_endings(&trace.header));
    analysis.learn();
    let doubt = Soundness::doubt(&analysis);

    let mut found = Findings::default();
    findings::threads(&analysis, &mut found);
    findings::open_pools(&analysis, &mut found);
    findings::misuse(&analysis, flaw.is_none(), &mut found);
    findings::crash(&analysis, &mut found);
    if flaw.is_none() {
        findings::divergences(&analysis, &mut found);
        let mut left_out = findings::leaks(&analysis, &mut found);
        left_out.extend(analysis.flawed_makings());
        // A pile is blamed on a call of the engine's, and a tail call may have removed its line.
        if doubt.is_none() || !analysis.sites.has_tail_calls {
            findings::growth(&analysis, &left_out, &mut found);
        }
        findings::loans(&analysis, &mut found);
        findings::peak(&analysis, &mut found);
    }

    let mut report = Report {
        findings: found.into_findings(),
        refusal: None,
        caveats,
        ending: findings::unusual_ending(trace),
        events: trace.event_count(),
        objects: analysis.ledger.objects,
        frames: analysis.ledger.pools.frames.into(),
        engine: engine(&trace.header),
    };
    let has = |level| report.findings.iter().any(|finding| finding.level == level);
    let stands = has(Level::Fault) || (flaw.is_none() && has(Level::Warning));
    let doubt = flaw.or(doubt);
    if trace.changed_while_read() {
        report.refusal = Some("the recording changed while it was read".to_owned());
    } else if stands {
        report.caveats.splice(..0, doubt);
    } else {
        report.refusal = doubt;
    }
    if report.refusal.is_some() {
        report.findings.clear();
    }
    report
}

/// Gives a caveat if the baseline is of no use.
fn learn_from(baseline: &Trace, analysis: &mut Analysis) -> Option<String> {
    let clean = Analysis::new(baseline, rules(&baseline.header));
    let why = if let Some(flaw) = Soundness::of(&clean).flaw {
        flaw
    } else if clean.has_stopped() || baseline.header.ended_badly() {
        "its game crashed, so it is no clean run".to_owned()
    } else if !analysis.learn_from(&clean) {
        "it has no function of the game in common with this recording".to_owned()
    } else {
        return None;
    };
    Some(format!("the baseline was not used: {why}"))
}

/// Major and minor. cocos2d-x writes its numbers so that they read as decimal in hex: 3.17 is
/// 0x031700.
fn version(header: &Header) -> (u32, u32) {
    let decimal = |byte: u32| (byte >> 4 & 0xf) * 10 + (byte & 0xf);
    (decimal(header.engine_version >> 16), decimal(header.engine_version >> 8))
}

pub(crate) fn rules(header: &Header) -> Rules {
    let rule_set = match (header.family, version(header)) {
        (Family::Cocos2dx, (..=2, _)) => RuleSet::V2_2,
        (Family::Cocos2dx, (3, ..=4)) => RuleSet::V3_0,
        (Family::Cocos2dx | Family::Axmol, _) => RuleSet::V3_5,
    };
    rule_set.rules()
}

/// The nearest version that a scenario can name.
fn engine(header: &Header) -> String {
    match (header.family, version(header)) {
        (Family::Axmol, _) => "axmol".to_owned(),
        (Family::Cocos2dx, (..=2, _)) => "2.2".to_owned(),
        (Family::Cocos2dx, (3, minor)) => format!("3.{}", minor.min(17)),
        (Family::Cocos2dx, _) => "4.0".to_owned(),
    }
}
