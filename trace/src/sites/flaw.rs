//! Stacks that do not show who asked. Pairing their calls would blame correct lines.

use super::code::{Code, Function, TAIL_CALL};
use super::name::Role;
use super::site::CallSites;
use crate::format::StackId;
use crate::report::Call;

/// Why a stack cannot be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum StackFlaw {
    /// The function that asked jumped to the engine, and so is not on the stack.
    TailCall,
    /// It ends before the function that asked.
    Broken,
    /// The function that asked has no line, so it could be anyone's.
    NoLine,
    /// The optimizer has made one call of equal calls on several lines.
    Merged,
}

impl CallSites<'_> {
    /// What is wrong with the stack of a call, if anything.
    pub fn flaw(&self, call: Call, stack: StackId) -> Option<StackFlaw> {
        let acts_for_caller = |function: &&Function| match call == Call::New {
            true => function.role == Role::Constructor && function.code != Code::Library,
            false => function.code == Code::Container,
        };
        let Some(asker) = self.functions(stack).find(|function| !acts_for_caller(function)) else {
            return (!self.trace.is_cut_short(stack)).then_some(StackFlaw::Broken);
        };
        if call == Call::New {
            // A prebuilt engine's static objects are made by functions outside its namespace.
            return (asker.is_unknown && asker.role != Role::Singleton)
                .then(|| without_a_line(asker));
        }
        // Whatever lies beneath a container, the reference is a holder's.
        let innermost = self.functions(stack).next()?;
        if self.codes.text(innermost.name) == TAIL_CALL {
            Some(StackFlaw::TailCall)
        } else {
            innermost.is_unknown.then(|| without_a_line(innermost))
        }
    }

    /// Whether one call of a function made an object in one class's `create`, and autoreleased it
    /// in another's. That is the trace of two branches whose equal ends were merged.
    pub fn are_merged(&self, making: StackId, autorelease: StackId) -> bool {
        let sites = [self.of(Call::New, making), self.at(autorelease)];
        let ([maker, first, ..], [releaser, second, ..]) = (&sites[0].game[..], &sites[1].game[..])
        else {
            return false;
        };
        let class = self.class_made_at(making);
        [maker, releaser].iter().all(|caller| caller.function.role == Role::Create)
            && !self.lineage.is_a(class, releaser.function.owner)
            && maker.function.owner != releaser.function.owner
            && first.invocation == second.invocation
            && first.frame != second.frame
    }
}

fn without_a_line(function: &Function) -> StackFlaw {
    if function.is_described { StackFlaw::Merged } else { StackFlaw::NoLine }
}
