//! Chooses the guilty frame of a stack. A function that serves healthy objects is not guilty; the
//! first caller that they do not share is.

use super::analysis::Analysis;
use crate::format::FrameId;
use crate::ledger::Shape;
use crate::pairing::{Context, Pairing};
use crate::report::Call;
use crate::sites::{CallSite, Caller, Ownership, Role, Word};

impl Analysis<'_> {
    /// The line to blame for a call with no partner. If `discard(shot)` is right for other shots,
    /// that is the caller of `discard`, and not the `release` in it.
    pub(super) fn unpaired_line(&self, pairing: &Pairing, at: usize) -> Option<FrameId> {
        let item = &pairing.items[at];
        let familiar = self.norms.familiar_depth(Context::Paired(item.line.call), item.site);
        let answers_itself = |caller: &Caller| {
            caller.function.role == Role::Destructor || self.norms.is_settled(caller.frame)
        };
        let game = &item.site.game;
        match game.get(familiar) {
            Some(caller) if !game[..familiar].iter().any(answers_itself) => Some(caller.frame),
            Some(_) | None => item.site.line(),
        }
    }

    /// The line that received a new object from `site`, and so had to keep it. `user` is the class
    /// that went on to use it.
    pub(super) fn receiving_line(
        &self,
        site: &CallSite,
        class: Option<Word>,
        user: Option<Word>,
    ) -> Option<FrameId> {
        let game = &site.game;
        let familiar = self.norms.familiar_depth(Context::Kept, site);
        let users = game.iter().position(|caller| Some(caller.function.owner) == user);
        let passes_it_on = |(depth, caller): (usize, &Caller)| {
            let function = caller.function;
            let is_own_class = self.sites.lineage.is_a(class, function.owner);
            let is_below_user = users.is_some_and(|users| depth < users);
            // Whatever its name, a function autoreleases an object in order to return it.
            let is_factory = depth == 0 && site.ownership == Ownership::Own;
            match function.role {
                Role::Create => is_own_class || depth < familiar || is_below_user,
                Role::Maker if is_own_class || is_below_user => true,
                Role::Constructor | Role::Init | Role::Setter | Role::Enter | Role::Singleton => {
                    false
                }
                Role::Maker | Role::Destructor | Role::Exit | Role::Capture | Role::Other => {
                    (depth < familiar && familiar < game.len())
                        || (is_below_user && (function.is_free || is_factory))
                }
            }
        };
        let depth = game.iter().enumerate().take_while(|&caller| passes_it_on(caller)).count();
        game.get(depth).or(game.last()).map(|caller| caller.frame)
    }

    /// The line that received the object from its factory.
    pub fn maker(&self, shape: &Shape) -> Option<FrameId> {
        let site = self.sites.of(Call::New, shape.making()?);
        self.receiving_line(site, self.class(shape), self.user(shape))
    }

    /// The class that used the object after its death.
    pub(super) fn user(&self, shape: &Shape) -> Option<Word> {
        let mut owners = self.sites.at(shape.dead_use?.stack).game.iter().map(|c| c.function.owner);
        let innermost = owners.clone().next();
        owners.find(|&owner| !self.sites.lineage.is_a(self.class(shape), owner)).or(innermost)
    }
}
