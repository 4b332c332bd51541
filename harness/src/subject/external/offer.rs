//! What a subject can do beyond the basic protocol.

/// A word that a subject may list after `offers=`. It takes effect when the subject is sent `enable`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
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
}

impl Offer {
    const ALL: [Offer; 5] =
        [Self::Changes, Self::Parents, Self::Children, Self::Depth, Self::Holders];

    pub(super) fn word(self) -> &'static str {
        match self {
            Offer::Changes => "changes",
            Offer::Parents => "parents",
            Offer::Children => "children",
            Offer::Depth => "depth",
            Offer::Holders => "holders",
        }
    }

    /// Words that we do not know are ignored, so that a subject can also serve a later version.
    pub(super) fn known_among(words: &str) -> Vec<Offer> {
        let is_listed = |offer: &Offer| words.split(',').any(|word| word == offer.word());
        Offer::ALL.into_iter().filter(is_listed).collect()
    }
}
