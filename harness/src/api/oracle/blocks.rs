//! The calls that have the program's own in the middle: `scope` and `create_with`.

use super::{Oracle, Reply};
use crate::api::outcome::{Answer, Failure, Panic};
use crate::api::verb::Ending;
use poolproof_model::{Id, Op, Verb};

pub(super) enum Block {
    /// A scope inside so many nested pools.
    Scope(u32),
    /// The `init` of this object. `None` if it had been made already.
    Init(Option<Id>),
}

impl Oracle {
    pub(super) fn begin_scope(&mut self) {
        self.blocks.push(Block::Scope(self.model.current_pool()));
        self.run(Op::Push);
    }

    pub(super) fn begin_init(&mut self, number: u32) {
        let made = self.name(number);
        if let Some(id) = made {
            self.run(Op::Call(Verb::New, id));
        }
        self.blocks.push(Block::Init(made));
    }

    pub(super) fn end_block(&mut self, ending: Ending) -> Reply {
        let reply = match (self.blocks.pop(), ending) {
            (None | Some(Block::Init(None)), _) => return Ok(Answer::Nothing),
            (Some(Block::Scope(outside)), Ending::Ok) => self.close_scope(outside),
            (Some(Block::Scope(outside)), _) => self.drop_scope(outside),
            (Some(Block::Init(Some(id))), Ending::Ok) => {
                self.apply(Op::Call(Verb::Autorelease, id)).and(Ok(Answer::Object(Some(id))))
            }
            (Some(Block::Init(Some(id))), _) => self.abandon(id),
        };
        if ending == Ending::Panic {
            self.panic = Some(Panic::Caller);
        }
        reply
    }

    /// `handle.scope`
    fn close_scope(&mut self, outside: u32) -> Reply {
        match self.model.current_pool().saturating_sub(outside) {
            0 => Ok(Answer::Nothing),
            open => self.drain_by(&vec![Op::Pop; open as usize]),
        }
    }

    fn drop_scope(&mut self, outside: u32) -> Reply {
        let mut unreported = std::mem::take(&mut self.unreported);
        if let (Err(Failure::WentOn(faults)), None) = (self.close_scope(outside), self.panic) {
            unreported.extend(faults);
        }
        self.unreported.splice(..0, unreported);
        Ok(Answer::Nothing)
    }

    /// An object that cannot be deleted is left to its holders.
    fn abandon(&mut self, id: Id) -> Reply {
        let deleted = self.apply(Op::Delete(id));
        if let Err(Failure::Refused(_)) = deleted {
            self.apply(Op::Call(Verb::Release, id))?;
        } else {
            self.settle_handles(id);
        }
        deleted.and(Err(Failure::Init))
    }
}
