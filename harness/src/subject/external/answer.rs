//! Reading one line from a subject.

use crate::program::{Id, Keyword, excerpt, short_name_id};
use std::collections::HashMap;

pub(super) struct Answer {
    pub(super) destroyed: Vec<Id>,
    pub(super) counts: HashMap<Id, u32>,
    pub(super) lacks: Vec<Keyword>,
}

impl Answer {
    /// `objects` is how many the program has introduced. The error continues "answered `...`, ".
    pub(super) fn parse(line: &str, objects: u32) -> Result<Answer, String> {
        let malformed = || "which is not of the form `ok destroyed=a,b counts=c:1,d:2`".to_owned();
        let mut fields = line.split_ascii_whitespace();
        if fields.next() != Some("ok") {
            return Err(malformed());
        }
        let mut list =
            |key| fields.next().map(|field| field.strip_prefix(key).ok_or_else(malformed));
        let destroyed = list("destroyed=").ok_or_else(malformed)??;
        let counted = list("counts=").ok_or_else(malformed)??;
        let lacks = list("lacks=").transpose()?.unwrap_or("");
        if fields.next().is_some() {
            return Err(malformed());
        }

        let object = |name| {
            let id = short_name_id(name).filter(|id| id.0 < objects);
            id.ok_or_else(|| format!("but the program has no object `{}`", excerpt(name, 40)))
        };
        let mut counts = HashMap::new();
        for pair in counted.split_terminator(',') {
            let (name, count) = pair.split_once(':').ok_or_else(malformed)?;
            let count = count.parse().ok().filter(|&count| count > 0);
            let count = count.ok_or("but a live object's count is from 1 to 4294967295")?;
            if counts.insert(object(name)?, count).is_some() {
                return Err(format!("which counts `{name}` twice"));
            }
        }
        let optional = |word| match Keyword::parse(word) {
            Some(Keyword::Shutdown) => Err("but every subject must have `shutdown`".to_owned()),
            found => {
                found.ok_or_else(|| format!("but `{}` is not an operation", excerpt(word, 40)))
            }
        };
        Ok(Answer {
            destroyed: destroyed.split_terminator(',').map(object).collect::<Result<_, _>>()?,
            lacks: lacks.split_terminator(',').map(optional).collect::<Result<_, _>>()?,
            counts,
        })
    }
}
