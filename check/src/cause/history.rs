//! The second pass: replays a scenario to put each incident into words, with its object's history.

use crate::cause::circumstances::{Circumstances, Standing};
use crate::cause::moment::Moment;
use crate::cause::trail::Trail;
use crate::finding::{Finding, HistoryLine, Remark};
use crate::warnings::incident::{Incident, Repeated, Trouble};
use crate::warnings::lines::CallbackLines;
use crate::warnings::members::promise_in;
use crate::wording::advice::word;
use poolproof_harness::program::{
    Causes, Edition, Id, LONG_LIST, Model, Op, Rule, faults, introduced,
};
use poolproof_harness::scenario::{Cursor, Names, Scenario};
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
    standing: Standing,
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
        self.standing.entries += moment.entries();
        self.standing.deleted |= moment.is_deletion();
        self.standing.last_holder = self.standing.last_holder.or(moment.last_holder());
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

    fn tell(&self, finding: &mut Finding, names: &Names) {
        let kept = self.first.iter().chain(&self.overdrafts).chain(&self.last);
        let mut next = 0;
        for (position, moment) in kept.copied().collect::<BTreeMap<_, _>>() {
            let (line, count, text) = (moment.line, moment.count, moment.describe(names));
            finding.history.push(HistoryLine { skipped: position - next, line, count, text });
            next = position + 1;
        }
        let blamed = finding.cause.as_ref().map(|cause| cause.line);
        for (_, moment) in self.overdrafts.iter().filter(|(_, moment)| Some(moment.line) != blamed)
        {
            let text = "this also gave away a reference that the caller did not own".to_owned();
            finding.related.push(Remark { line: moment.line, text });
        }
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
    fn tell(&self, incident: &Incident, names: &Names) -> Vec<Remark> {
        let push = self.pushes.last().filter(|_| incident.rule() == Rule::PoolOpen);
        let push = push.map(|&line| Remark { line, text: "the pool is opened here".to_owned() });
        let link = |(holder, held)| {
            let text = format!("`{}` holds `{}`", names.of(holder), names.of(held));
            Some(Remark { line: self.links[&(holder, held)]?, text })
        };
        push.into_iter().chain(links_of(incident).filter_map(link)).collect()
    }
}

/// What the second pass remembers from one operation to the next.
struct Narrator {
    edition: Edition,
    histories: HashMap<Id, History>,
    origins: Origins,
    callback_lines: CallbackLines,
    findings: Vec<Finding>,
}

/// A finding for each of `incidents`, which are in the order of their steps.
pub(crate) fn narrate(
    scenario: &Scenario,
    edition: Edition,
    incidents: &[Repeated],
) -> Vec<Finding> {
    let mut histories: HashMap<Id, History> = HashMap::new();
    for Repeated { incident, .. } in incidents {
        if let Some(object) = incident.object() {
            let history = histories.entry(object).or_default();
            history.shows_methods |= ABOUT_RUNNING.contains(&incident.rule());
        }
    }
    let links = incidents.iter().flat_map(|repeated| links_of(&repeated.incident));
    let mut narrator = Narrator {
        edition,
        histories,
        origins: Origins { pushes: Vec::new(), links: links.map(|link| (link, None)).collect() },
        callback_lines: CallbackLines::default(),
        findings: Vec::new(),
    };
    let mut cursor = Cursor::new(scenario);
    let mut model = scenario.setup(edition).model();
    let mut rest = incidents;
    for step in 1.. {
        let Some((line, op)) = cursor.next_op().filter(|_| !rest.is_empty()) else { break };
        let now;
        (now, rest) = rest.split_at(rest.iter().take_while(|it| it.incident.step == step).count());
        narrator.operation(&mut model, line, op, &cursor.names, now);
    }
    narrator.findings
}

impl Narrator {
    /// A fault is told as things stood when it struck, and most warnings after their operation.
    fn operation(&mut self, model: &mut Model, line: u32, op: Op, names: &Names, now: &[Repeated]) {
        let edition = self.edition;
        let mut due = now.iter().filter(|repeated| repeated.incident.is_fault()).peekable();
        let mut causes = Causes::default();
        let mut trail = Trail::default();
        trail.start(op, line);
        let before = Circumstances { model, names, edition, trail: &trail, in_drain: false };
        for repeated in now.iter().filter(|repeated| repeated.incident.precedes) {
            self.tell(repeated, &before);
        }
        let mut read = 0;
        model.apply_watched(op, |model, events| {
            let journal = &model.events()[read..];
            read += journal.len();
            for &event in journal {
                trail.read(event, model, &self.callback_lines);
            }
            let moment = Moment::read(model, journal, &mut causes, &trail, &self.callback_lines);
            if let Some(moment) = moment {
                self.remember(moment);
            }
            for fault in faults(events) {
                let is_it = |repeated: &&Repeated| {
                    repeated.incident.trouble == Trouble::Fault(fault.0)
                        && repeated.incident.object() == fault.1
                };
                if let Some(repeated) = due.next_if(is_it) {
                    let in_drain = causes.in_drain();
                    let now = Circumstances { model, names, edition, trail: &trail, in_drain };
                    self.tell(repeated, &now);
                }
            }
        });
        self.callback_lines.record(op, line, model);
        if let Some(history) = introduced(op).and_then(|id| self.histories.get_mut(&id)) {
            history.standing.maker = op.callback().map(|(callback, ..)| callback);
        }
        if let Some((owner, member, 1..)) = promise_in(op)
            && let Some(made) = self.origins.links.get_mut(&(owner, member))
        {
            *made = Some(line);
        }
        let after = Circumstances { model, names, edition, trail: &trail, in_drain: false };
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

    fn tell(&mut self, repeated: &Repeated, circumstances: &Circumstances) {
        let Repeated { incident, expected, count } = repeated;
        let standing = incident.object().map(|object| self.histories[&object].standing);
        let mut finding = word(incident, standing.unwrap_or_default(), circumstances);
        finding.count = *count;
        finding.expected = *expected;
        if let Some(object) = incident.object() {
            self.histories[&object].tell(&mut finding, circumstances.names);
        }
        finding.related.extend(self.origins.tell(incident, circumstances.names));
        self.findings.push(finding);
    }
}
