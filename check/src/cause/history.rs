//! The second pass: replays a scenario to put each incident into words, with its object's history.

use crate::cause::call_stack::CallStack;
use crate::cause::context::{Context, Past};
use crate::cause::detail::Detail;
use crate::cause::lines::CallbackLines;
use crate::cause::moment::Moment;
use crate::finding::{Diagnosis, Facts, Finding, HistoryLine, Level, Mistake, Remark, Role};
use crate::incident::{Incident, IncidentKind, Repeated};
use crate::playback::Playback;
use crate::repair::describe;
use crate::warnings::members::promise_in;
use crate::wording::advice::{advice, blame_text, role_text};
use poolproof_harness::program::{Edition, Id, LONG_LIST, Model, Op, Rule, faults, introduced};
use poolproof_harness::scenario::{Names, Scenario};
use std::collections::{BTreeMap, HashMap, VecDeque};

/// A long history keeps this many moments from its start, from its end, and among its overdrafts.
const FIRST: usize = 3;
const LAST: usize = 6;
const OVERDRAFTS: usize = 4;

/// The findings whose histories show `onEnter` and `onExit`.
const ABOUT_RUNNING: [Rule; 4] =
    [Rule::DestroyRunning, Rule::DestroyBusy, Rule::RegisterTwice, Rule::LeakService];

/// Moments, each with its position in the whole history.
#[derive(Default)]
struct History {
    length: u64,
    past: Past,
    shows_methods: bool,
    first: Vec<(u64, Moment)>,
    last: VecDeque<(u64, Moment)>,
    /// The earliest overdraft, which is often the real mistake, and the latest on other lines.
    overdrafts: Vec<(u64, Moment)>,
}

impl History {
    fn add(&mut self, moment: Moment) {
        if moment.method.is_some() && !self.shows_methods {
            return;
        }
        let entry = (self.length, moment);
        self.length += 1;
        self.past.entries += moment.entries();
        self.past.deleted |= moment.is_deletion();
        self.past.last_holder = self.past.last_holder.or(moment.last_holder());
        if self.first.len() < FIRST {
            self.first.push(entry);
        } else {
            self.last.push_back(entry);
            self.last.drain(..self.last.len().saturating_sub(LAST));
        }
        if moment.overdraft && self.overdrafts.iter().all(|(_, known)| known.line != moment.line) {
            if self.overdrafts.len() == OVERDRAFTS {
                self.overdrafts.remove(1);
            }
            self.overdrafts.push(entry);
        }
    }

    fn lines(&self, names: &Names) -> Vec<HistoryLine> {
        let kept = self.first.iter().chain(&self.overdrafts).chain(&self.last);
        let mut lines = Vec::new();
        let mut next = 0;
        for (position, moment) in kept.copied().collect::<BTreeMap<_, _>>() {
            let (line, count, text) = (moment.line, moment.count, moment.describe(names));
            lines.push(HistoryLine { skipped: position - next, line, count, text });
            next = position + 1;
        }
        lines
    }
}

/// The lines that opened the pools of a `pool.open`, and that made the links of a `leak.cycle`.
struct Origins {
    pushes: Vec<u32>,
    /// By holder and held object, for the links that will be shown.
    links: HashMap<(Id, Id), Option<u32>>,
}

fn links_of(incident: &Incident) -> impl Iterator<Item = (Id, Id)> {
    let path = incident.objects[..incident.path].iter().copied();
    path.clone().zip(path.cycle().skip(1)).take(LONG_LIST)
}

impl Origins {
    fn of(&self, incident: &Incident, names: &Names) -> Vec<(Role, u32)> {
        let push = self.pushes.last().filter(|_| incident.rule() == Rule::PoolOpen);
        let push = push.map(|&line| (Role::Push, line));
        let link = |(holder, held)| {
            Some((
                Role::Link(names.origin(holder), names.origin(held)),
                self.links[&(holder, held)]?,
            ))
        };
        push.into_iter().chain(links_of(incident).filter_map(link)).collect()
    }
}

/// What the second pass remembers from one operation to the next.
struct Narrator<'a> {
    scenario: &'a Scenario,
    edition: Edition,
    histories: HashMap<Id, History>,
    origins: Origins,
    callback_lines: CallbackLines,
    findings: Vec<Diagnosis>,
}

/// A finding for each of `incidents`, which are in the order of their steps.
pub(crate) fn narrate(
    scenario: &Scenario,
    edition: Edition,
    incidents: &[Repeated],
) -> Vec<Diagnosis> {
    let mut histories: HashMap<Id, History> = HashMap::new();
    for Repeated { incident, .. } in incidents {
        if let Some(object) = incident.object() {
            let history = histories.entry(object).or_default();
            history.shows_methods |= ABOUT_RUNNING.contains(&incident.rule());
        }
    }
    let links = incidents.iter().flat_map(|repeated| links_of(&repeated.incident));
    let mut narrator = Narrator {
        scenario,
        edition,
        histories,
        origins: Origins { pushes: Vec::new(), links: links.map(|link| (link, None)).collect() },
        callback_lines: CallbackLines::default(),
        findings: Vec::new(),
    };
    let mut playback = Playback::new(scenario, edition);
    let mut rest = incidents;
    for step in 1..=incidents.last().map_or(0, |last| last.incident.step) {
        let now;
        (now, rest) = rest.split_at(rest.iter().take_while(|it| it.incident.step == step).count());
        playback
            .step_with(|model, line, op, names| narrator.operation(model, line, op, names, now));
    }
    narrator.findings
}

impl Narrator<'_> {
    /// A fault is told as things stood when it struck, and most warnings after their operation.
    fn operation(&mut self, model: &mut Model, line: u32, op: Op, names: &Names, now: &[Repeated]) {
        let edition = self.edition;
        let mut due = now.iter().filter(|repeated| repeated.incident.is_fault()).peekable();
        let mut stack = CallStack::new(op, line);
        let before = Context { model, names, edition, stack: &stack };
        for repeated in now.iter().filter(|repeated| repeated.incident.precedes) {
            self.tell(repeated, &before);
        }

        model.apply_watched(op, |model, events| {
            if let Some(moment) = Moment::read(model, events, &mut stack, &self.callback_lines) {
                self.remember(moment);
            }
            for fault in faults(events) {
                let is_it = |repeated: &&Repeated| {
                    repeated.incident.kind == IncidentKind::Fault(fault.0)
                        && repeated.incident.object() == fault.1
                };
                if let Some(repeated) = due.next_if(is_it) {
                    let now = Context { model, names, edition, stack: &stack };
                    self.tell(repeated, &now);
                }
            }
        });
        self.callback_lines.record(op, line, model);
        if let Some(history) = introduced(op).and_then(|id| self.histories.get_mut(&id)) {
            history.past.maker = op.callback().map(|(callback, ..)| callback);
        }
        if let Some((owner, member, 1..)) = promise_in(op)
            && let Some(made) = self.origins.links.get_mut(&(owner, member))
        {
            *made = Some(line);
        }
        let after = Context { model, names, edition, stack: &stack };
        for repeated in now.iter().filter(|it| !it.incident.is_fault() && !it.incident.precedes) {
            self.tell(repeated, &after);
        }
        self.origins.pushes.resize(model.current_pool() as usize, line);
    }

    fn remember(&mut self, moment: Moment) {
        if let Some(history) = self.histories.get_mut(&moment.object) {
            history.add(moment);
        }
        if let Some(holder) = moment.taker()
            && let Some(made) = self.origins.links.get_mut(&(holder, moment.object))
        {
            *made = Some(moment.line);
        }
    }

    /// The lines other than the cause that played a part.
    fn related(&self, incident: &Incident, names: &Names) -> Vec<(Role, u32)> {
        let callback =
            incident.callback_line.map(|(callback, line)| (Role::Callback(callback), line));
        let overdrafts =
            incident.object().into_iter().flat_map(|id| &self.histories[&id].overdrafts);
        let overdrafts = overdrafts.map(|(_, moment)| (Role::Overdraft, moment.line));
        let blamed = incident.cause.map(|(_, line)| line);
        let others =
            callback.into_iter().chain(overdrafts).filter(|&(_, line)| Some(line) != blamed);
        others.chain(self.origins.of(incident, names)).collect()
    }

    /// The one place where a fault or a warning is put into words.
    fn tell(&mut self, repeated: &Repeated, now: &Context) {
        let Repeated { ref incident, expected, count, ref remedy } = *repeated;
        let Incident { kind, line, cause, .. } = *incident;
        let names = now.names;
        let history = incident.object().map(|object| &self.histories[&object]);
        let past = history.map(|history| history.past).unwrap_or_default();
        let detail = Detail::of(incident, past, now);
        let objects = incident.objects.iter().map(|&id| names.origin(id));
        let objects: Vec<Id> = objects.chain(detail.other(incident.object(), now)).collect();
        let related = self.related(incident, names);

        let name = incident.object().map_or("", |object| names.of(object));
        let advice = advice(incident, &detail, past, now);
        let (fix, repair) = match remedy {
            Some(remedy) => describe(remedy, self.scenario, incident.rule(), name, &advice.fix),
            None => (advice.fix, None),
        };
        let finding = Finding {
            level: if incident.is_fault() { Level::Fault } else { Level::Warning },
            rule: Some(incident.rule()),
            line,
            message: advice.message,
            label: advice.label.to_owned(),
            objects: objects.iter().map(|&name| names.word(name).to_owned()).collect(),
            cause: cause.map(|(blame, line)| Remark { line, text: blame_text(blame, name) }),
            related: related
                .iter()
                .map(|&(role, line)| Remark { line, text: role_text(role, names) })
                .collect(),
            history: history.map(|history| history.lines(names)).unwrap_or_default(),
            engine_would: advice.engine_would.to_owned(),
            fix,
            repair,
            last_words: String::new(),
            count,
            expected,
            order: None,
        };
        let facts = Facts::Incident { kind, detail, objects, cause, related, expected };
        let mistake = Mistake { line, count, facts };
        self.findings.push(Diagnosis { mistake, finding, incident: Some(incident.clone()) });
    }
}
