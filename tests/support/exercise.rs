//! Whether a driver's programs put the whole runtime to work.

use poolproof_harness::*;

/// The statements beyond a call on one object that a destructor can make.
const DESTRUCTOR_STATEMENTS: [Keyword; 11] = {
    use Keyword::*;
    [
        Delete,
        AddChild,
        RemoveChild,
        RemoveChildren,
        RemoveFromParent,
        Insert,
        Erase,
        Set,
        Put,
        EraseKey,
        PurgeUnused,
    ]
};

/// Asserts that `programs` exercise each rule that the runtime has under `rule_sets`, and that each
/// statement runs in a destructor.
#[track_caller]
pub fn assert_whole_runtime(rule_sets: &[RuleSet], programs: impl IntoIterator<Item = Program>) {
    // Spelt out, so that a subject which claims less cannot lower the bar.
    let runtime = Abilities::core().with([Extension::Destructors, Extension::Members]);
    let applies = |rule: Rule| rule_sets.iter().any(|&rule_set| rule.applies_to(rule_set));
    let mut rules: Vec<Rule> =
        Rule::ALL.iter().copied().filter(|&rule| runtime.reaches(rule) && applies(rule)).collect();
    let mut statements = DESTRUCTOR_STATEMENTS.to_vec();
    for program in programs {
        let exercised = super::exercised(&program);
        rules.retain(|rule| !exercised.contains(rule));
        let run = run_by_destructors(&program);
        statements.retain(|keyword| !run.contains(keyword));
        if rules.is_empty() && statements.is_empty() {
            return;
        }
    }
    panic!("no program exercised {rules:?}, and no destructor ran {statements:?}");
}

fn run_by_destructors(program: &Program) -> Vec<Keyword> {
    let mut model = program.setup.model();
    let mut keywords = Vec::new();
    for &op in &program.ops {
        model.apply(op);
        for &event in model.events() {
            if let Event::Line(owner, index) = event {
                keywords.push(Keyword::of(model.object(owner).lines[index].1.op()));
            }
        }
    }
    keywords
}
