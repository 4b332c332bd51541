//! The orders of the designs in tests/designs, and what the search may not merge or skip.

use crate::support::{scenario, seed};
use poolproof_check::{Level, Limits, Orders, Report, check_design, check_without_repairs, parse};
use poolproof_harness::scenario::{Scenario, Source};
use poolproof_harness::{Engine, Rule, RuntimeSubject};

/// Each file has a faulty design, which expects its finding, and then its correct twin.
fn pairs() -> Vec<[Scenario; 2]> {
    let files = std::fs::read_dir("tests/designs").unwrap();
    let mut paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    paths.sort();
    assert!(paths.len() >= 13);
    let read = |path| parse(&Source::decode(&std::fs::read(path).unwrap())).unwrap();
    paths.into_iter().map(|path| read(path).try_into().unwrap()).collect()
}

fn search(design: &Scenario) -> Report {
    check_design(design, &Engine::default(), Limits { states: 500, ..Limits::default() })
}

fn rules(report: &Report) -> Vec<Option<Rule>> {
    report.findings.iter().map(|finding| finding.rule).collect()
}

fn check_plain(text: &str) -> Report {
    check_without_repairs(&scenario(text), &Engine::default(), &mut RuntimeSubject::default())
}

#[test]
fn the_saved_order_of_a_faulty_design_has_its_finding() {
    for [faulty, _] in pairs() {
        let report = search(&faulty);
        let [finding] = &report.findings[..] else { panic!("{faulty}{:?}", rules(&report)) };
        assert!(finding.expected, "{faulty}");
        let saved = finding.order.as_ref().unwrap().saved.as_ref().unwrap();
        let plain = check_plain(saved);
        assert!(rules(&plain).contains(&finding.rule), "{saved}");
    }
}

#[test]
fn a_correct_twin_is_covered_in_every_order() {
    for [_, correct] in pairs() {
        let report = search(&correct);
        assert_eq!(rules(&report), [], "{correct}");
        assert!(report.unrun_lines.is_empty(), "{correct}");
        assert_eq!(report.search.unwrap().whole.longest, None, "{correct}");
    }
}

#[test]
fn random_orders_of_correct_designs_have_no_fault() {
    let orders_of_each = 10;
    let (engine, first) = (Engine::default(), seed().wrapping_mul(orders_of_each));
    let mut events = 0;
    for [_, correct] in pairs() {
        let orders = Orders::new(&correct, &engine);
        for order in (0..orders_of_each).map(|it| orders.random(first.wrapping_add(it), 30)) {
            assert_eq!(order.fault, None, "{correct}{:?}", order.events);
            let saved = order.saved.unwrap();
            // Quitting in the middle of something may leak.
            let findings = check_plain(&saved).findings;
            assert!(findings.iter().all(|it| it.level == Level::Warning), "{saved}{findings:?}");
            events += order.events.len() as u64;
        }
    }
    assert!(events > 100 * orders_of_each);
}

#[test]
fn an_action_that_starts_again_in_each_update_never_ends() {
    let design = "create scene; create gone; schedule scene
        when update scene
          stop-actions this; create idle; run-action this idle 10
          when done idle; use gone; end
        end
        run-scene scene; play";
    assert_eq!(rules(&search(&scenario(design))), []);
}

/// When `intro` is done, `level` has 10 frames left. When it is skipped, `level` outlasts `shot`.
#[test]
fn a_state_is_not_merged_with_one_in_which_a_new_action_would_end_later() {
    let design = "create scene; create gone; create title; add-child scene title
        let asked false; let ready false; let over false
        create level; run-action scene level 100
        when done level; let over true; end
        create intro; run-action title intro 90
        when done intro; let asked false; let ready true; end
        event ask scene; if not ready; let asked true; end; end
        event skip scene; if asked; stop-actions title; let asked false; let ready true; end; end
        event fire scene
          if ready
            let ready false; create shot; run-action scene shot 45
            when done shot; if not over; use gone; end; end
          end
        end
        run-scene scene; play";
    assert_eq!(rules(&search(&scenario(design))), [Some(Rule::ObjectDead)]);
}

#[test]
fn what_a_chain_of_actions_releases_at_its_end_is_no_leak() {
    let design = "create scene; immortal scene; new prize
        create rise; run-action scene rise 10
        when done rise
          create hover; run-action scene hover 10
          when done hover
            create fall; run-action scene fall 10
            when done fall; release prize; end
          end
        end
        run-scene scene; play";
    assert_eq!(rules(&search(&scenario(design))), []);
}

#[test]
fn a_large_design_is_searched_less_far_and_says_so() {
    let design = "create scene
        repeat 3000
          create tile; add-child scene tile; listen tile
          when touch tile; remove-from-parent this; end
        end
        run-scene scene; play";
    let report = check_design(&scenario(design), &Engine::default(), Limits::default());
    let whole = report.search.unwrap().whole;
    assert!(whole.states < 100 && whole.longest.is_some(), "{whole:?}");
}
