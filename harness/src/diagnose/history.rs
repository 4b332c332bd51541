//! The second pass: replays a scenario to put each incident into words, with its object's history.

use super::advice::{self, Scene};
use super::finding::{Finding, HistoryLine, Remark};
use super::log::Tallied;
use super::moment::{ActionLines, Moment};
use super::watcher::Incident;
use crate::program::{Event, Id, LONG_LIST, Rule, RuleSet, faults, holder_object};
use crate::source::scenario::{Cursor, Names, Scenario};
use std::collections::{BTreeMap, HashMap, VecDeque};

/// A long history keeps this many moments from its start, from its end, and among its overdrafts.
const FIRST: usize = 3;
const LAST: usize = 6;
const OVERDRAFTS: usize = 4;

/// Moments, each with its position in the whole history.
#[derive(Default)]
struct History {
    length: u64,
    first: Vec<(u64, Moment)>,
    last: VecDeque<(u64, Moment)>,
    /// The earliest overdraft, which is often the real mistake, and the latest on other lines.
    overdrafts: Vec<(u64, Moment)>,
}

impl History {
    fn add(&mut self, moment: Moment) {
        let entry = (self.length, moment);
        self.length += 1;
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
        let push = self.pushes.last().filter(|_| incident.rule == Rule::PoolOpen);
        let push = push.map(|&line| Remark { line, text: "the pool is opened here".to_owned() });
        let link = |(holder, held)| {
            let text = format!("`{}` holds `{}`", names.of(holder), names.of(held));
            Some(Remark { line: self.links[&(holder, held)]?, text })
        };
        push.into_iter().chain(links_of(incident).filter_map(link)).collect()
    }
}

pub(crate) fn narrate(
    scenario: &Scenario,
    rule_set: RuleSet,
    incidents: &[Tallied],
) -> Vec<Finding> {
    let subjects = incidents.iter().filter_map(|tallied| tallied.incident.objects.first());
    let mut histories: HashMap<Id, History> =
        subjects.map(|&id| (id, History::default())).collect();
    let (mut cursor, mut model) = (Cursor::new(scenario), scenario.setup(rule_set).model());
    let (mut actions, mut findings) = (ActionLines::default(), Vec::new());
    let links = incidents.iter().flat_map(|tallied| links_of(&tallied.incident));
    let mut origins =
        Origins { pushes: Vec::new(), links: links.map(|link| (link, None)).collect() };
    let mut rest = incidents;

    for step in 1.. {
        let Some((line, op)) = cursor.next_op().filter(|_| !rest.is_empty()) else { break };
        let now;
        (now, rest) = rest.split_at(rest.iter().take_while(|t| t.incident.step == step).count());
        let names = &cursor.names;
        let tell = |tallied: &Tallied, scene: &Scene, histories: &HashMap<Id, History>| {
            let mut finding = advice::finding(&tallied.incident, scene);
            (finding.count, finding.expected) = (tallied.count, tallied.expected);
            if let Some(object) = tallied.incident.objects.first() {
                histories[object].tell(&mut finding, names);
            }
            finding
        };

        // A fault is told as things stood when it struck, and a warning after its operation.
        let is_fault = |tallied: &&Tallied| Rule::FAULTS.contains(&tallied.incident.rule);
        let mut due = now.iter().filter(is_fault).peekable();
        let mut draining = false;
        model.apply_watched(op, |model, events| {
            draining |= matches!(events, [Event::Drain(_)]);
            if let Some(moment) = Moment::of(model, events, line, &actions) {
                histories.entry(moment.object).and_modify(|history| history.add(moment));
                if let Some(holder) = moment.took.and_then(holder_object) {
                    origins
                        .links
                        .entry((holder, moment.object))
                        .and_modify(|made| *made = Some(line));
                }
            }
            for fault in faults(events) {
                let struck = (Rule::of_fault(fault.0), fault.1);
                let is_it =
                    |t: &&Tallied| (t.incident.rule, t.incident.objects.first().copied()) == struck;
                if let Some(tallied) = due.next_if(is_it) {
                    findings.push(tell(
                        tallied,
                        &Scene { model, names, op, rule_set, draining },
                        &histories,
                    ));
                }
            }
        });
        actions.record(op, line, model.events());
        for tallied in now.iter().filter(|tallied| !is_fault(tallied)) {
            let mut finding =
                tell(tallied, &Scene { model: &model, names, op, rule_set, draining }, &histories);
            finding.related.extend(origins.tell(&tallied.incident, names));
            findings.push(finding);
        }
        origins.pushes.resize(model.current_pool() as usize, line);
    }
    findings
}
