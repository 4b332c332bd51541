//! A subject that offers `faults` and `rules`. It is the model behind the protocol, so it differs
//! only where a defect is planted, or where poolproof fails to tell it something.

use poolproof_harness::{Callback, Event, Fault, Id, Model, Op, Rule, RuleSet, Setup, Verb};
use std::fs::File;
use std::io::{Write, stdin};

/// The command of a subject with these offers and this defect. It is this test binary, whose test
/// runner owns standard output, so the answers go to descriptor 3.
pub fn command(offers: &str, defect: &str) -> Vec<String> {
    let script = format!(
        "PUPPET='{offers} {defect}' exec \"$0\" --exact external::faults_and_rules::a_faithful_subject_passes 3>&1 >/dev/null"
    );
    let binary = std::env::current_exe().unwrap().display().to_string();
    vec!["sh".to_owned(), "-c".to_owned(), script, binary]
}

/// In a process that [`command`] started, this answers every request and exits.
pub fn serve_if_asked() {
    let Ok(orders) = std::env::var("PUPPET") else { return };
    let (offers, defect) = orders.split_once(' ').unwrap();
    let mut answers = File::options().write(true).open("/dev/fd/3").unwrap();
    let mut puppet = Puppet::new(defect);
    for request in stdin().lines().map(Result::unwrap) {
        let words: Vec<_> = request.split(' ').collect();
        let mut answer = "ok destroyed= counts=".to_owned();
        match words[..] {
            ["enable", ..] => {}
            ["reset"] => {
                puppet = Puppet::new(defect);
                answer += &format!(" offers={offers}");
            }
            ["rules", ref cells @ ..] if offers.contains("rules") => puppet.take_rules(cells),
            ["max-count", most] if offers.contains("faults") => {
                puppet.setup.max_count = most.parse().unwrap();
                puppet.model = puppet.setup.model();
            }
            _ => answer = puppet.apply(&words),
        }
        answers.write_all(format!("{answer}\n").as_bytes()).unwrap();
    }
    std::process::exit(0);
}

struct Puppet<'a> {
    defect: &'a str,
    setup: Setup,
    model: Model,
    names: Vec<String>,
}

impl<'a> Puppet<'a> {
    fn new(defect: &'a str) -> Puppet<'a> {
        let setup = Setup::new(RuleSet::V3_5);
        Puppet { defect, setup, model: setup.model(), names: Vec::new() }
    }

    fn take_rules(&mut self, cells: &[&str]) {
        assert_eq!(cells.len(), 10);
        let column = |row: Rule| match cells
            .iter()
            .find_map(|cell| cell.strip_prefix(&format!("{row}=")))
            .unwrap()
        {
            "2.2" => RuleSet::V2_2,
            "3.0" => RuleSet::V3_0,
            "3.5" => RuleSet::V3_5,
            other => panic!("`{other}` is no column"),
        };
        // No rule set shows this defect, since it only ties two rows together.
        let is_tied = |row| self.defect == "tied-rows" && row == Rule::DestroyOrder;
        let cell = |(row, _)| (row, column(if is_tied(row) { Rule::PoolDrainOrder } else { row }));
        self.setup = self.setup.with_rows(self.setup.rows().map(cell));
        if self.defect == "fixed-row" {
            self.setup = self.setup.with_rows([(Rule::PoolDrainOrder, RuleSet::V3_5)]);
        }
        self.model = self.setup.model();
    }

    fn apply(&mut self, words: &[&str]) -> String {
        let op = self.operation(words);
        self.model.apply(op);
        let (mut destroyed, mut faults) = (Vec::new(), Vec::new());
        for &event in self.model.events() {
            match event {
                Event::Destroyed(Id(id)) => destroyed.push(self.names[id as usize].as_str()),
                Event::Fault(fault) => faults.extend(self.report(fault)),
                _ => {}
            }
        }
        let counts = self.names.iter().zip(0..).map(|(name, id)| (name, self.model.count(Id(id))));
        let live = counts.filter(|&(_, count)| count > 0);
        let counts: Vec<_> = live.map(|(name, count)| format!("{name}:{count}")).collect();
        let answer = format!("ok destroyed={} counts={}", destroyed.join(","), counts.join(","));
        if faults.is_empty() { answer } else { format!("{answer} faults={}", faults.join(",")) }
    }

    fn report(&self, Fault(kind, object): Fault) -> Option<String> {
        let rule = match (self.defect, Rule::of_fault(kind)) {
            ("wrong-fault", Rule::TreeCycle) => Rule::TreeReparent,
            ("missing-fault", Rule::CountOverflow) => return None,
            (_, rule) => rule,
        };
        Some(format!("{rule}:{}", object.map_or("", |Id(id)| &self.names[id as usize])))
    }

    fn operation(&mut self, words: &[&str]) -> Op {
        match *words {
            ["on-destroy", owner, ref line @ ..] => {
                Op::on(Callback::Destroy, self.id(owner), self.operation(line).line().unwrap())
            }
            ["new", name] => Op::Call(Verb::New, self.id(name)),
            ["create", name] => Op::Call(Verb::Create, self.id(name)),
            ["retain", name] => Op::Call(Verb::Retain, self.id(name)),
            ["release", name] => Op::Call(Verb::Release, self.id(name)),
            ["autorelease", name] => Op::Call(Verb::Autorelease, self.id(name)),
            ["use", name] => Op::Call(Verb::Use, self.id(name)),
            ["delete", name] => Op::Delete(self.id(name)),
            ["add-child", parent, child] => Op::AddChild(self.id(parent), self.id(child)),
            ["remove-child", parent, child] => Op::RemoveChild(self.id(parent), self.id(child)),
            ["remove-children", parent] => Op::RemoveChildren(self.id(parent)),
            ["remove-from-parent", child] => Op::RemoveFromParent(self.id(child)),
            ["insert", container, item] => Op::Insert(self.id(container), self.id(item)),
            ["erase", container, item] => Op::Erase(self.id(container), self.id(item)),
            ["push"] => Op::Push,
            ["pop"] => Op::Pop,
            ["drain"] => Op::Drain,
            ["frame"] => Op::Frame,
            ["shutdown"] => Op::Shutdown,
            _ => panic!("{words:?} was not offered"),
        }
    }

    fn id(&mut self, name: &str) -> Id {
        let position = self.names.iter().position(|known| known == name).unwrap_or_else(|| {
            self.names.push(name.to_owned());
            self.names.len() - 1
        });
        Id(position as u32)
    }
}
