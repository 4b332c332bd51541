//! `poolproof explore`

use crate::args::Explore;
use crate::console::{Console, Status, Unusable};
use crate::progress::Progress;
use poolproof_harness::explore::{Alphabet, Bounds, Broken, Theorem, explore};
use poolproof_harness::{Engine, RuleSet, RuntimeSubject};

pub fn run(args: &Explore, console: &mut Console) -> Result<Status, Unusable> {
    let rule_sets =
        args.engine.as_ref().map_or(RuleSet::ALL.to_vec(), |engine| vec![engine.rule_set()]);
    let alphabets = if args.alphabet.is_empty() { Alphabet::ALL } else { &args.alphabet };
    let (mut states, mut transitions) = (0, 0);
    console.say("alphabet     engine  objects  pools  entries  max-count  items  actions  strays     states  transitions");
    let progress = Progress::start("searching", "row");
    for &alphabet in alphabets {
        let bounds @ Bounds { objects, pools, entries, count, items, actions, strays, .. } =
            bounds(args, alphabet);
        for &rule_set in &rule_sets {
            let found = explore(rule_set, bounds, Theorem::ALL, RuntimeSubject::default);
            progress.advance();
            let (name, engine) = (alphabet.name(), Engine::for_rules(rule_set));
            let row = format!(
                "{name:11}  {engine:6}  {objects:7}  {pools:5}  {entries:7}  {count:9}  {items:5}  {actions:7}  {strays:6}  {:9}  {:11}",
                found.states, found.transitions
            );
            progress.suspend(|| console.say(row));
            states += found.states;
            transitions += found.transitions;
            if let Some((program, broken)) = found.refutation {
                drop(progress);
                let what = match broken {
                    Broken::Subject(divergence) => format!("The runtime diverges {divergence}."),
                    Broken::Theorem(id) => format!("The last operation refutes {id}."),
                    Broken::NothingDestroyed => {
                        let reason =
                            "within these bounds no count reaches zero, so nothing was tested";
                        return Err(Unusable::new(reason));
                    }
                    _ => unreachable!("the command does not know {broken:?}"),
                };
                console.say(format!(
                    "\n# {what}\n{program}\nFAILED: the scenario above is a counterexample"
                ));
                return Ok(Status::Failed);
            }
        }
    }
    drop(progress);
    let ids: Vec<_> = Theorem::ALL.iter().map(|theorem| theorem.id).collect();
    console.say(format!("\nchecked: {}", ids.join(", ")));
    console.say(format!(
        "ok: within these bounds they hold in all {states} states, and the runtime agrees on all {transitions} transitions"
    ));
    Ok(Status::Fine)
}

fn bounds(args: &Explore, alphabet: Alphabet) -> Bounds {
    let mut bounds = alphabet.bounds();
    bounds.count = args.max_count.unwrap_or(bounds.count);
    for (bound, flag) in [
        (&mut bounds.objects, args.objects),
        (&mut bounds.pools, args.pools),
        (&mut bounds.entries, args.entries),
        (&mut bounds.items, args.items),
        (&mut bounds.actions, args.actions),
        (&mut bounds.strays, args.strays),
    ] {
        *bound = flag.unwrap_or(*bound);
    }
    bounds
}
