//! Whatever is printed as a counterexample can be read back, and fails again in the same way.

use crate::support;
use fastrand::Rng;
use poolproof_harness::conform::{Counterexample, assert_replays};
use poolproof_harness::generate::Space;
use poolproof_harness::scenario::{Source, parse};
use poolproof_harness::*;

/// A subject's message ends up in comments, and must not get out of them.
const MESSAGE: &str = "planted\nuse nobody\r\u{0}\u{2028}frame";

/// An operation's kind and its line's, its first fault, and whether it names what was never made.
type Signature = (Keyword, Option<Keyword>, Option<FaultKind>, bool);

/// The model as a subject. It fails once it has been sent some number of one sort of operation.
struct Brittle {
    abilities: Abilities,
    fails_at: Option<(Signature, usize)>,
    model: Model,
    history: Vec<Signature>,
}

impl Brittle {
    fn new(abilities: &Abilities, fails_at: Option<(Signature, usize)>) -> Brittle {
        let model = Setup::new(RuleSet::V3_5).model();
        Brittle { abilities: abilities.clone(), fails_at, model, history: Vec::new() }
    }
}

impl Subject for Brittle {
    fn start(&mut self, setup: Setup) -> Result<(), Failure> {
        self.model = setup.model();
        self.history.clear();
        Ok(())
    }

    fn apply(&mut self, op: Op, seen: &mut Observation) -> Result<(), Failure> {
        for &event in self.model.apply(op) {
            match event {
                Event::Destroyed(id) => seen.destroyed.push(id),
                Event::Fault(fault) => seen.faults.push(fault),
                _ => {}
            }
        }
        let is_unmade = |id| !self.model.account(id).made;
        let line = op.callback().map(|(.., line)| Keyword::of(line.op()));
        let fault = seen.faults.first().map(|fault| fault.0);
        let signature = (Keyword::of(op), line, fault, op.operands().any(is_unmade));
        self.history.push(signature);
        let times = || self.history.iter().filter(|&&it| it == signature).count();
        match self.fails_at {
            Some((fatal, limit)) if fatal == signature && times() == limit => {
                Err(Failure::new(MESSAGE))
            }
            _ => Ok(()),
        }
    }

    fn count(&self, id: Id) -> u32 {
        self.model.count(id)
    }

    fn abilities(&self) -> Abilities {
        self.abilities.clone()
    }
}

#[track_caller]
fn read(text: &str) -> Program {
    let scenarios = parse(&Source::decode(text.as_bytes()));
    let scenario = scenarios.unwrap_or_else(|errors| panic!("{errors:?}\n{text}")).remove(0);
    scenario.program(scenario.engines()[0].edition())
}

/// Plants a defect that some operation of `program` meets, and follows its counterexample.
fn assert_its_counterexample_replays(program: &Program, abilities: &Abilities, random: &mut Rng) {
    let mut sound = Brittle::new(abilities, None);
    compare(&read(&program.to_string()), &mut sound).unwrap();
    let Some(&signature) = random.choice(&sound.history) else { return };
    let times = sound.history.iter().filter(|&&it| it == signature).count();
    let limit = if random.u8(..8) == 0 { times } else { 1 };
    let broken = || Brittle::new(abilities, Some((signature, limit)));

    let found = Counterexample::search(program, broken);
    let found = found.unwrap_or_else(|| panic!("{signature:?} went unseen in {program:?}"));
    let text = found.to_string();
    assert_eq!(read(&text), found.program, "{text}");
    assert_eq!(compare(&read(&text), &mut broken()), Err(found.divergence), "{text}");
    let on_broken = std::panic::catch_unwind(|| assert_replays(&text, broken));
    assert!(on_broken.unwrap_err().downcast::<String>().unwrap().contains("planted"), "{text}");
    assert_replays(&text, || Brittle::new(abilities, None));
}

fn check_generated_programs(programs: u64) {
    let seed = support::seed();
    let mut random = Rng::with_seed(seed);
    let subjects = [
        RuntimeSubject::default().abilities(),
        Abilities::disciplined(),
        Abilities::default().with([Extension::Services]),
        Abilities::core().with([Extension::Services]),
        Abilities::core().with([Extension::Destructors]).with_any_rules(),
    ];
    for index in 0..programs {
        let mut abilities = random.choice(&subjects).unwrap().clone();
        if random.bool() {
            // Moves then give up half way, some with an id that they have handed out.
            abilities = abilities.without([random.choice(OMISSIONS).unwrap()]);
        }
        let mut space = Space::new(*random.choice(Edition::ALL).unwrap(), abilities.clone());
        space.max_size = 120;
        let program = space.seeded(seed, index * 7);
        assert_eq!(read(&program.to_string()), program);
        assert_its_counterexample_replays(&program, &abilities, &mut random);
    }
}

const OMISSIONS: [Keyword; 5] =
    [Keyword::New, Keyword::Create, Keyword::Release, Keyword::AddChild, Keyword::OnDestroy];

#[test]
fn a_counterexample_from_a_generated_program_replays() {
    check_generated_programs(60);
}

#[test]
#[ignore = "takes long; .ci/run runs it"]
fn counterexamples_from_many_generated_programs_replay() {
    check_generated_programs(1000);
}

/// Its ids have gaps, and may be made late, twice or never. Its keys have gaps too.
fn blind_program(random: &mut Rng) -> Program {
    let statements = "new a; new a; create a; create a; retain a; release a; release a; use a; \
        autorelease a; delete a; add-child a a; remove-from-parent a; insert a a; erase a a; push; \
        pop; frame; purge-unused a";
    let mut statements = support::program(RuleSet::V3_5, statements).ops;
    let (any, key) = (Id(0), Word(random.u32(..100)));
    statements
        .extend([Member::Set(any, key, Some(any)), Member::Put(any, key, any)].map(Op::Member));

    let mut program = Program::new(Setup::new(*random.choice(RuleSet::ALL).unwrap()), []);
    for _ in 0..random.usize(1..40) {
        let statement = *random.choice(&statements).unwrap();
        let is_line = random.u8(..3) == 0;
        let mut id = || Id(9 * random.u32(..5));
        let op = statement.rename(|_| id());
        let line = op.line().filter(|_| is_line);
        program.ops.push(line.map_or(op, |line| Op::on(Callback::Destroy, id(), line)));
    }
    program
}

#[test]
fn a_counterexample_from_a_blind_program_replays() {
    let mut random = Rng::with_seed(support::seed());
    let abilities = RuntimeSubject::default().abilities();
    for _ in 0..200 {
        assert_its_counterexample_replays(&blind_program(&mut random), &abilities, &mut random);
    }
}

/// For each of the last `length` operations: its faults, and the sorted counts of the live objects.
fn outcomes(
    program: &Program,
    length: usize,
    is_own: impl Fn(Id) -> bool,
) -> Vec<(Vec<FaultKind>, Vec<u32>)> {
    let mut subject = RuntimeSubject::default();
    subject.start(program.setup).unwrap();
    let outcome = |&op: &Op| {
        let mut seen = Observation::default();
        subject.apply(op, &mut seen).unwrap();
        let counts = (0..40).map(Id).filter(|&id| is_own(id)).map(|id| subject.count(id));
        let mut counts: Vec<u32> = counts.filter(|&count| count > 0).collect();
        counts.sort_unstable();
        (seen.faults.iter().map(|fault| fault.0).collect(), counts)
    };
    program.ops.iter().map(outcome).collect::<Vec<_>>().split_off(program.ops.len() - length)
}

#[test]
fn a_blind_program_prints_as_one_that_does_the_same() {
    let mut random = Rng::with_seed(support::seed());
    for _ in 0..1000 {
        let program = blind_program(&mut random);
        let (printed, length) = (read(&program.to_string()), program.ops.len());
        let added = &printed.ops[..printed.ops.len() - length];
        let is_own = |id| !added.contains(&Op::Call(Verb::New, id));
        let expected = outcomes(&program, length, |_| true);
        assert_eq!(outcomes(&printed, length, is_own), expected, "{:?}", program.ops);
    }
}

#[test]
fn a_program_holds_nothing_that_the_parser_refuses() {
    let (node, action) = (Id(0), Id(1));
    let made = [node, action].map(|id| Op::Call(Verb::New, id));
    let plain = Setup::new(RuleSet::V3_5);
    let mixed = plain.with_rows([(Rule::PoolDrainOrder, RuleSet::V2_2)]);
    for (setup, refused) in [
        (plain, Op::Service(Service::RunAction(action, action, None))),
        (mixed, Op::Member(Member::Put(node, Word(0), action))),
    ] {
        let program = Program::new(setup, made.into_iter().chain([refused]));
        assert_eq!(program.ops, made);
        assert_eq!(read(&program.to_string()), program);
    }
}
