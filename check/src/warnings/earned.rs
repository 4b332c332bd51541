//! Which warnings a program earns, for coverage.

use crate::watcher::Watcher;
use poolproof_harness::{Program, Rule, RuleKind};

/// The rule of each warning that the first `operations` of `program` earn.
pub fn warnings_earned(program: &Program, operations: usize) -> Vec<Rule> {
    let (mut watcher, mut model) = (Watcher::new(program.setup.rule_set), program.setup.model());
    let mut rules = Vec::new();
    for &op in program.ops.iter().take(operations) {
        model.apply(op);
        watcher.observe(op, 1, &model, |incident| rules.push(incident.rule()));
    }
    if operations < program.ops.len() {
        watcher.find_overdrawn(|incident| rules.push(incident.rule()));
    } else if operations > 0 {
        watcher.finish(&model, |incident| rules.push(incident.rule()));
    }
    rules.retain(|rule| rule.kind() == RuleKind::Warning);
    rules
}
