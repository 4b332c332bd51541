//! What a subject can do beyond the basic protocol.

use crate::program::Extension;

/// A word that a subject may list after `offers=`. It takes effect when the subject is sent `enable`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offer {
    /// `counts=` lists only the counts that have changed.
    Changes,
    /// `parents=` lists the parent links that have changed.
    Parents,
    /// `children=` lists the child lists that have changed.
    Children,
    /// `depth=` is the number of nested pools.
    Depth,
    /// `holders=` lists the holder counts that have changed.
    Holders,
    /// It takes the statements of this extension.
    Extension(Extension),
    /// It takes programs that fault, lists their faults in `faults=`, and obeys `max-count`.
    Faults,
    /// It follows the rules that the request `rules` gives it.
    Rules,
}

impl Offer {
    const FIELDS: [Offer; 5] =
        [Self::Changes, Self::Parents, Self::Children, Self::Depth, Self::Holders];

    pub(super) fn word(self) -> &'static str {
        match self {
            Offer::Changes => "changes",
            Offer::Parents => "parents",
            Offer::Children => "children",
            Offer::Depth => "depth",
            Offer::Holders => "holders",
            Offer::Faults => "faults",
            Offer::Rules => "rules",
            Offer::Extension(extension) => extension.word(),
        }
    }

    /// Words that we do not know are ignored, so that a subject can also serve a later version.
    pub(super) fn known_among(words: &str) -> Vec<Offer> {
        let is_listed = |offer: &Offer| words.split(',').any(|word| word == offer.word());
        let extensions = Extension::ALL.iter().copied().map(Offer::Extension);
        let known =
            Offer::FIELDS.into_iter().chain(extensions).chain([Offer::Faults, Offer::Rules]);
        known.filter(is_listed).collect()
    }
}
