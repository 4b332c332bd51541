//! Ways to keep an object alive that leak on no path. A `retain` at its birth and a `release` at its
//! last use are in different functions of a game, and the second may never run.

use super::site::{FEW, NumberedOp, Proposals, Site, each, is_event};
use crate::repair::edit::Change::{After, Before};
use poolproof_harness::program::{Keyword, Member, Op, Verb};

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
        ends.map(|(line, _): NumberedOp| vec![retain, After(line, Op::Call(Verb::Release, name))])
            .collect(),
    )
}

/// The object's owner holds it in a new field.
pub(super) fn keep_in_member(site: &Site) -> Option<Proposals> {
    let birth = site.problem.birth?;

    let owner = site.owner(birth, birth.line)?;
    let field = site.scenario.field_named_after(birth.name)?;
    Some(each([After(birth.line, Op::Member(Member::Set(owner, field, Some(birth.name))))]))
}
