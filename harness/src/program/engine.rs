//! Engine versions, and the rule set that each follows.

use poolproof_model::{Edition, RuleSet};
use std::fmt;
use std::str::FromStr;

const AXMOL: &str = "axmol";

/// An engine version as a user names it: `2.2`, `2.2.3`, `3.4`, `3.17.2`, `4.0`, `axmol` or
/// `axmol-2.2.1`. A bare number is a version of cocos2d-x.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Engine {
    name: String,
    /// Major and minor. Axmol counts as 4.0, from which it was forked.
    release: (u32, u32),
}

impl Engine {
    /// The version that stands for a rule set in a generated scenario.
    pub fn for_rules(rule_set: RuleSet) -> Engine {
        let release = match rule_set {
            RuleSet::V2_2 => (2, 2),
            RuleSet::V3_0 => (3, 2),
            RuleSet::V3_5 => (3, 17),
            _ => unreachable!("the harness does not know {rule_set:?}"),
        };
        Engine { name: format!("{}.{}", release.0, release.1), release }
    }

    /// The rules that this version follows.
    pub fn rule_set(&self) -> RuleSet {
        match self.release {
            (2, _) => RuleSet::V2_2,
            (3, ..=4) => RuleSet::V3_0,
            _ => RuleSet::V3_5,
        }
    }

    /// The version that stands for an edition in a generated scenario.
    pub fn for_edition(edition: Edition) -> Engine {
        if edition == Edition::Axmol {
            return Engine { name: AXMOL.to_owned(), release: (4, 0) };
        }
        Engine::for_rules(edition.rule_set())
    }

    /// The services that this version has, or [is assumed](Self::services_are_assumed) to have.
    pub fn edition(&self) -> Edition {
        if self.is_axmol() { Edition::Axmol } else { self.rule_set().edition() }
    }

    /// Whether its services were never run, and are taken to be those of its edition.
    pub fn services_are_assumed(&self) -> bool {
        match self.name.strip_prefix(AXMOL) {
            Some(version) => {
                !["", "-2", "-2.2"].contains(&version) && !version.starts_with("-2.2.")
            }
            None => !matches!(self.release, (2, 2) | (3, 2 | 17) | (4, 0)),
        }
    }

    /// Its name in a sentence, such as "cocos2d-x 2.2.1" or "Axmol 2.2.1". The two share numbers.
    pub fn title(&self) -> String {
        match self.name.strip_prefix(AXMOL) {
            Some(version) => format!("Axmol{}", version.replace('-', " ")),
            None => format!("cocos2d-x {}", self.name),
        }
    }

    /// Whether this is a version of Axmol.
    pub fn is_axmol(&self) -> bool {
        self.name.starts_with(AXMOL)
    }

    /// Whether this is 3.0 or 3.1, whose `shutdown` fails while a nested pool is open.
    pub fn has_base_pool_twice(&self) -> bool {
        matches!(self.release, (3, ..=1))
    }
}

/// The versions that follow `rule_set`, for a heading.
pub fn versions_of(rule_set: RuleSet) -> &'static str {
    match rule_set {
        RuleSet::V2_2 => "2.2",
        RuleSet::V3_0 => "3.0 to 3.4",
        RuleSet::V3_5 => "3.5 to 3.17, 4.0, Axmol",
        _ => unreachable!("the harness does not know {rule_set:?}"),
    }
}

impl Default for Engine {
    fn default() -> Engine {
        Engine::for_rules(RuleSet::V3_5)
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}

/// A version that no rule set covers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnknownEngine;

impl fmt::Display for UnknownEngine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the known versions are 2.2, 3.0 to 3.17 and 4.0 of cocos2d-x, as in 2.2.3, and axmol, as in axmol-2.2.1")
    }
}

impl std::error::Error for UnknownEngine {}

impl FromStr for Engine {
    type Err = UnknownEngine;

    fn from_str(text: &str) -> Result<Engine, UnknownEngine> {
        let lower = text.to_ascii_lowercase();
        if lower == AXMOL {
            return Ok(Engine { name: lower, release: (4, 0) });
        }
        if let Some(version) = lower.strip_prefix(AXMOL) {
            let (name, numbers) = version_number(version.trim_start_matches(['-', '_', ' ']))?;
            return match numbers[..] {
                [1..=3] | [1..=3, _] | [1..=3, _, _] => {
                    Ok(Engine { name: format!("{AXMOL}-{name}"), release: (4, 0) })
                }
                _ => Err(UnknownEngine),
            };
        }
        let version =
            lower.strip_prefix("cocos2d-x").map(|rest| rest.trim_start_matches(['-', '_', ' ']));
        let (name, numbers) = version_number(version.unwrap_or(&lower))?;
        match numbers[..] {
            [major, minor] | [major, minor, _]
                if matches!((major, minor), (2, 2) | (3, ..=17) | (4, 0)) =>
            {
                Ok(Engine { name: name.to_owned(), release: (major, minor) })
            }
            _ => Err(UnknownEngine),
        }
    }
}

/// A version without its `v`, and its numbers.
fn version_number(text: &str) -> Result<(&str, Vec<u32>), UnknownEngine> {
    let name = text.strip_prefix('v').unwrap_or(text);
    let numbers: Result<_, _> = name.split('.').map(str::parse).collect();
    Ok((name, numbers.map_err(|_| UnknownEngine)?))
}
