//! A `Subject` that knows only the operations of 0.1, under each way of sending it programs.

use poolproof_harness::conform::{Campaign, assert_conforms};
use poolproof_harness::explore::{Alphabet, Theorem, explore};
use poolproof_harness::generate::{AnyProgram, Space};
use poolproof_harness::{
    Abilities, Event, Failure, Id, Mismatch, Model, Observation, Op, Program, RuleSet, Setup,
    Subject, Verb, compare,
};

const RULE_SETS: [RuleSet; 3] = [RuleSet::V2_2, RuleSet::V3_0, RuleSet::V3_5];

/// It takes its answers from the model: what is tested is what it is sent.
struct Old {
    model: Model,
    abilities: Abilities,
}

impl Old {
    fn with(abilities: Abilities) -> Old {
        Old { model: Model::new(RuleSet::V3_5.rules()), abilities }
    }

    fn full() -> Old {
        Old::with(Abilities::full())
    }
}

fn is_known(op: Op) -> bool {
    use Verb::{Autorelease, Create, New, Release, Retain, Use};
    matches!(
        op,
        Op::Call(New | Create | Retain | Release | Autorelease | Use, _)
            | Op::OnDestroy(_, New | Create | Retain | Release | Autorelease | Use, _)
            | Op::Delete(_)
            | Op::AddChild(_, _)
            | Op::RemoveChild(_, _)
            | Op::RemoveChildren(_)
            | Op::RemoveFromParent(_)
            | Op::Insert(_, _)
            | Op::Erase(_, _)
            | Op::Push
            | Op::Pop
            | Op::Drain
            | Op::Frame
            | Op::Shutdown
    )
}

impl Subject for Old {
    fn start(&mut self, setup: Setup) -> Result<(), Failure> {
        self.model = setup.model();
        Ok(())
    }

    fn apply(&mut self, op: Op, seen: &mut Observation) -> Result<(), Failure> {
        assert!(is_known(op), "0.1 did not have {op:?}");
        for event in self.model.apply(op) {
            match *event {
                Event::Destroyed(id) => seen.destroyed.push(id),
                Event::Fault(fault) => seen.faults.push(fault),
                _ => {}
            }
        }
        assert!(self.abilities.reports_faults || seen.faults.is_empty(), "it was sent a fault");
        Ok(())
    }

    fn count(&self, id: Id) -> u32 {
        self.model.count(id)
    }

    fn abilities(&self) -> Abilities {
        self.abilities.clone()
    }
}

/// It has only the methods that 0.1 required, and never destroys anything.
struct Idle;

impl Subject for Idle {
    fn start(&mut self, _: Setup) -> Result<(), Failure> {
        Ok(())
    }

    fn apply(&mut self, _: Op, _: &mut Observation) -> Result<(), Failure> {
        Ok(())
    }

    fn count(&self, _: Id) -> u32 {
        1
    }
}

#[test]
fn it_conforms_with_each_kind_of_abilities() {
    for rule_set in RULE_SETS {
        for abilities in [Idle.abilities(), Abilities::disciplined(), Abilities::full()] {
            assert_conforms(rule_set, 20, || Old::with(abilities.clone()));
        }
    }
}

#[test]
fn it_passes_a_campaign() {
    let mut campaign = Campaign::new(Space::new(RuleSet::V3_0, Abilities::full()), 30);
    campaign.seed = 7;
    let outcome = campaign.run(&Old::full, |_| {});
    assert_eq!(outcome.counterexample.map(|found| found.to_string()), None);
    assert_eq!(outcome.tally.programs, 30);
}

#[test]
fn it_passes_programs_from_a_fuzzers_tape() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..30 {
        let tape: Vec<u8> = (0..400).map(|_| random.u8(..)).collect();
        let AnyProgram(program) = AnyProgram::from_tape(&tape);
        compare(&program, &mut Old::full()).unwrap();
    }
}

#[test]
fn compare_tells_a_right_subject_from_a_wrong_one() {
    let ops = [Op::Call(Verb::Create, Id(0)), Op::Frame];
    let program = Program::new(Setup::new(RuleSet::V3_5), ops);
    compare(&program, &mut Old::full()).unwrap();
    let divergence = compare(&program, &mut Idle).unwrap_err();
    assert_eq!(divergence.op, Some(Op::Frame));
    assert!(matches!(divergence.mismatch, Mismatch::Destroyed(..)));
}

#[test]
fn it_passes_a_search_of_each_alphabet() {
    use Alphabet::{Containers, Destructors, Mixed, Pools, Tree};
    for alphabet in [Pools, Tree, Containers, Destructors, Mixed] {
        let mut bounds = alphabet.bounds();
        bounds.objects = 1;
        let found = explore(RuleSet::V3_5, bounds, Theorem::ALL, Old::full);
        assert!(found.refutation.is_none(), "{:?}", found.refutation);
        assert!(found.states > 1);
    }
}
