//! Splitting one line from a subject into its fields.

use super::offer::Offer;
use crate::program::{Keyword, excerpt};

pub(super) const MALFORMED: &str = "which is not of the form `ok destroyed=a,b counts=c:1,d:2`";

/// The text of each field. One that was left out is empty.
#[derive(Default)]
pub(super) struct Answer<'a> {
    pub(super) destroyed: &'a str,
    pub(super) counts: &'a str,
    pub(super) parents: &'a str,
    pub(super) children: &'a str,
    pub(super) depth: &'a str,
    pub(super) holders: &'a str,
    pub(super) faults: &'a str,
    lacks: &'a str,
    offers: &'a str,
}

/// What a subject says about itself.
pub(super) struct Declaration {
    pub(super) lacks: Vec<Keyword>,
    pub(super) offers: Vec<Offer>,
}

impl<'a> Answer<'a> {
    /// Each error here continues "answered `...`, ".
    pub(super) fn parse(line: &'a str, enabled: &[Offer]) -> Result<Answer<'a>, String> {
        let mut fields = line.split_ascii_whitespace();
        if fields.next() != Some("ok") {
            return Err(MALFORMED.to_owned());
        }
        let mut required = |key| fields.next().and_then(|field| field.strip_prefix(key));
        let destroyed = required("destroyed=").ok_or(MALFORMED)?;
        let counts = required("counts=").ok_or(MALFORMED)?;
        let mut answer = Answer { destroyed, counts, ..Answer::default() };
        for field in fields {
            let (key, text) = field.split_once('=').ok_or(MALFORMED)?;
            let (place, offer) = match key {
                "lacks" => (&mut answer.lacks, None),
                "offers" => (&mut answer.offers, None),
                "parents" => (&mut answer.parents, Some(Offer::Parents)),
                "children" => (&mut answer.children, Some(Offer::Children)),
                "depth" => (&mut answer.depth, Some(Offer::Depth)),
                "holders" => (&mut answer.holders, Some(Offer::Holders)),
                "faults" => (&mut answer.faults, Some(Offer::Faults)),
                _ => return Err(MALFORMED.to_owned()),
            };
            if offer.is_some_and(|offer| !enabled.contains(&offer)) {
                return Err(format!("but `{key}` has not been enabled"));
            }
            if !std::mem::replace(place, text).is_empty() {
                return Err(format!("which has `{key}=` twice"));
            }
        }
        Ok(answer)
    }

    pub(super) fn declaration(&self) -> Result<Declaration, String> {
        let optional = |word| match Keyword::parse(word) {
            Some(Keyword::Shutdown) => Err("but every subject must have `shutdown`".to_owned()),
            found => {
                found.ok_or_else(|| format!("but `{}` is not an operation", excerpt(word, 40)))
            }
        };
        let lacks = self.lacks.split_terminator(',').map(optional).collect::<Result<_, _>>()?;
        Ok(Declaration { lacks, offers: Offer::known_among(self.offers) })
    }
}
