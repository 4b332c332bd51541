//! The leaks that a `shutdown` shows. Each looks only at what has changed since the last, so a
//! leak is reported once.

use crate::cause::blame::Suspects;
use crate::cause::call_stack::CallStack;
use crate::incident::{At, Incident, Warning};
use crate::warnings::graph::{self, Cycle, Graph};
use crate::warnings::groups::Edge;
use crate::warnings::members::{Members, promise_in};
use foldhash::HashSet;
use poolproof_harness::program::{Activity, Event, Held, Id, Model, Op, Verb, has_scene};
use std::mem::take;

/// How many of a scenario's shutdowns ask what `quit` would free. Each copies the whole model.
const MOST_FORECASTS: u32 = 16;

/// What the next `shutdown` has to look at.
#[derive(Default)]
struct Unchecked {
    /// The objects to which the caller has taken a reference.
    objects: Vec<Id>,
    links: Vec<Edge>,
}

#[derive(Default)]
pub(crate) struct Leaks {
    pub(crate) members: Members,
    unchecked: Unchecked,
    /// What a shutdown passed over because `quit` was to free it.
    until_quit: Unchecked,
    /// The objects that a shutdown passed over, as destructors were to give back all references.
    excused: HashSet<Id>,
    /// The leaked objects, and those that were counted as hanging from one.
    reported: HashSet<Id>,
    forecasts: u32,
}

impl Leaks {
    /// Call this for each top-level operation that is carried out.
    pub(crate) fn accept(&mut self, op: Op) {
        if let Some((owner, member, change)) = promise_in(op) {
            self.members.add_line(owner, member, change);
            self.unchecked.links.push((owner, member));
        }
    }

    /// Call this for each event, once `stack` has read it.
    #[inline(always)]
    pub(crate) fn read(&mut self, event: Event, stack: &CallStack, model: &Model) {
        let Unchecked { objects, links } = &mut self.unchecked;
        match event {
            Event::Call(verb, id, balance) => {
                let opens = matches!(verb, Verb::New | Verb::Retain) && balance == 0;
                if opens || verb == Verb::Retain && balance != -1 && self.excused.contains(&id) {
                    objects.push(id);
                }
                if matches!(verb, Verb::New | Verb::Create) && stack.acting_callback().is_some() {
                    // It may have been given destructor lines before it was made.
                    links.extend(self.members.of(id, model).map(|member| (id, member)));
                }
            }
            Event::Took(holder, Held::Object(id)) => {
                links.extend(holder.owner().map(|owner| (owner, id)))
            }
            Event::Destroyed(id) => self.members.forget(id),
            Event::Ended(Activity::Quit) => {
                objects.append(&mut self.until_quit.objects);
                links.append(&mut self.until_quit.links);
            }
            _ => {}
        }
    }

    /// Whether a reference that was taken since the last `shutdown` may yet turn out to leak.
    pub(crate) fn has_unchecked_references(&self, model: &Model) -> bool {
        let is_link = |&(holder, held): &Edge| model.count(holder) > 0 && model.count(held) > 0;
        self.unchecked.objects.iter().any(|&id| is_owned(id, model))
            || self.unchecked.links.iter().any(is_link)
    }

    pub(crate) fn at_shutdown(
        &mut self,
        model: &Model,
        suspects: &Suspects,
        at: At,
        mut raise: impl FnMut(Incident),
    ) {
        let mut leaked = self.unreleased(model);
        let mut cycles = self.cycle(model);
        if !leaked.is_empty() || !cycles.is_empty() {
            self.spare_until_quit(model, &mut leaked, &mut cycles);
        }
        let graph = Graph { model, members: &self.members };
        self.reported.extend(leaked.iter().chain(cycles.iter().flat_map(|cycle| &cycle.members)));
        for id in leaked {
            let hanging = graph::hanging_from(graph, &[id], &mut self.reported);
            let cause = suspects.why_unreleased(id);
            raise(Incident {
                cause,
                hanging,
                ..Incident::warning(Warning::Unreleased, at, Some(id))
            });
        }
        for Cycle { members: objects, path } in cycles {
            let hanging = graph::hanging_from(graph, &objects, &mut self.reported);
            raise(Incident {
                objects,
                path,
                hanging,
                ..Incident::warning(Warning::Cycle, at, None)
            });
        }
    }

    /// `leak.unreleased`: the caller has a reference that no destructor will give back.
    fn unreleased(&mut self, model: &Model) -> Vec<Id> {
        let mut owned = take(&mut self.unchecked.objects);
        owned.retain(|&id| is_owned(id, model));
        owned.sort_unstable();
        owned.dedup();
        let mut leaked = Vec::new();
        for id in owned {
            if !self.excused.remove(&id) {
                // `_member->retain()` completes the link that `~Owner() { _member->release(); }` began.
                self.unchecked
                    .links
                    .extend(self.members.owners_of(id, model).map(|owner| (owner, id)));
            }
            if self.members.unpromised(id, model) > 0 {
                leaked.push(id);
            } else {
                self.excused.insert(id);
            }
        }
        leaked
    }

    /// `leak.cycle`
    fn cycle(&mut self, model: &Model) -> Vec<Cycle> {
        graph::cycles(Graph { model, members: &self.members }, &take(&mut self.unchecked.links))
    }

    /// Takes out what is no leak because the scenes will give it up as they end, as in `onExit`.
    fn spare_until_quit(&mut self, model: &Model, leaked: &mut Vec<Id>, cycles: &mut Vec<Cycle>) {
        if !has_scene(model) || self.forecasts == MOST_FORECASTS {
            return;
        }
        self.forecasts += 1;
        let mut ended = model.clone();
        ended.apply(Op::Quit);
        ended.apply(Op::Shutdown);
        self.until_quit.objects.extend(leaked.extract_if(.., |&mut id| !is_owned(id, &ended)));
        let is_undone = |cycle: &mut Cycle| cycle.members.iter().all(|&id| ended.count(id) == 0);
        for Cycle { members, path } in cycles.extract_if(.., is_undone) {
            self.until_quit.links.push((members[path - 1], members[0]));
        }
    }
}

fn is_owned(id: Id, model: &Model) -> bool {
    model.count(id) > 0 && model.account(id).balance > 0
}
