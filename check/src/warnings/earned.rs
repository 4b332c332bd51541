//! Which warnings a program earns, for coverage.

use crate::watcher::Watcher;
use poolproof_harness::{Model, Op, Program, Rule, RuleKind, Warner};

/// What finds the warnings of `program`, for a campaign.
pub fn warner(program: &Program) -> Box<dyn Warner> {
    let watcher = Watcher::new(program.setup.rule_set);
    Box::new(Earned { watcher, operations_left: program.ops.len(), rules: Vec::new() })
}

struct Earned {
    watcher: Watcher,
    operations_left: usize,
    rules: Vec<Rule>,
}

impl Warner for Earned {
    fn observe(&mut self, op: Op, model: &Model) {
        self.watcher.observe(op, 1, model, |incident| self.rules.push(incident.rule()));
        self.operations_left -= 1;
        if self.operations_left == 0 {
            self.watcher.finish(model, |incident| self.rules.push(incident.rule()));
        }
    }

    fn finish(mut self: Box<Self>) -> Vec<Rule> {
        if self.operations_left > 0 {
            self.watcher.find_overdrawn(|incident| self.rules.push(incident.rule()));
        }
        self.rules.retain(|rule| rule.kind() == RuleKind::Warning);
        self.rules
    }
}
