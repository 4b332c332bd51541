//! Ways to keep an object alive that leak on no path. A `retain` at its birth and a `release` at its
//! last use are in different functions of a game, and the second may never run.

use super::site::{FEW, Line, Proposals, Site, each};
use crate::program::{Extension, Keyword, Op, Service, Verb, deed};
use crate::source::scenario::Change::{After, Before};

/// Whether the engine, and so other functions of the game, run during `op`.
pub(super) fn is_event(op: Op) -> bool {
    matches!(op, Op::Frame | Op::Touch(_))
}

/// For a removal that is followed at once by a use, as when a node changes its parent.
pub(super) fn hold_across_removal(site: &Site) -> Option<Proposals> {
    let name = site.problem.birth?.name;
    let (removal, op) = site.blamed()?;
    let removes =
        [Keyword::Erase, Keyword::EraseKey, Keyword::Put, Keyword::Set, Keyword::StopActions];
    if !removes.contains(&Keyword::of(op)) && !Keyword::TREE.contains(&Keyword::of(op)) {
        return None;
    }
    let same_function =
        site.operations().filter(|it| it.0 > removal).take_while(|it| !is_event(it.1));
    let ends = same_function.filter(|it| it.0 >= site.problem.line).take(FEW);
    let retain = Before(removal, Op::Call(Verb::Retain, name));
    Some(
        ends.map(|(line, _): Line| vec![retain, After(line, Op::Call(Verb::Release, name))])
            .collect(),
    )
}

/// Whoever uses the object later holds it in a new field. A scenario of the core stays in the core.
pub(super) fn keep_in_member(site: &Site) -> Option<Proposals> {
    let birth = site.problem.birth?;
    site.operations().find(|it| Extension::of(it.1) >= Some(Extension::Members))?;
    let (_, op) = site.acting()?;
    let field = site.scenario.field_named_after(birth.name)?;
    let users = op.callback().map(|(_, owner, _)| owner).into_iter().chain(deed(op).operands());
    let mut places = Vec::new();
    for user in users.filter(|&user| user != birth.name) {
        let made = site
            .outcome
            .births
            .iter()
            .rfind(|it| it.name == user && it.line <= site.problem.line)?;
        let keep = Op::Service(Service::Set(user, field, Some(birth.name)));
        places.push(After(made.line.max(birth.line), keep));
    }
    Some(each(places))
}
