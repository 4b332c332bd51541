//! SPEC.md is checked like code: every example runs, and every rule has evidence.

#[allow(dead_code)]
#[path = "../cli/spec.rs"]
mod spec;

use poolproof_harness::check::check;
use poolproof_harness::explore::Theorem;
use poolproof_harness::scenario::{Source, parse};
use poolproof_harness::{Coverage, Edition, Engine, Rule, RuntimeSubject};
use std::collections::BTreeSet;
use std::fs::{read_dir, read_to_string};

/// Runs an example with warnings denied, and returns what it exercises.
fn run(example: &str) -> Vec<Coverage> {
    let mut coverage = Vec::new();
    for scenario in parse(&Source::decode(example.as_bytes())).unwrap() {
        let everywhere = Edition::ALL.iter().map(|&edition| Engine::for_edition(edition)).collect();
        for engine in if example.contains("engine ") { scenario.engines() } else { everywhere } {
            let report = check(&scenario, &engine, &mut RuntimeSubject::extended());
            let surprise = report.findings.iter().find(|finding| !finding.expected);
            assert!(surprise.is_none(), "under {engine}: {surprise:?}\n{example}");
            assert!(report.expectations > 0, "it expects nothing:\n{example}");
            coverage.push(Coverage::of(&scenario.program_under(engine.edition())));
        }
    }
    coverage
}

#[test]
fn every_example_passes() {
    let text = read_to_string("SPEC.md").unwrap();
    let examples = text.split("```pool\n").skip(1).map(|block| block.split("```").next().unwrap());
    assert!(examples.map(run).count() > Rule::ALL.len());
}

#[test]
fn every_rule_of_the_harness_has_an_example_that_exercises_it() {
    let sections = spec::sections();
    for &rule in Rule::ALL {
        let section = sections.iter().find(|section| section.id == rule.id());
        let mut coverage =
            section.unwrap_or_else(|| panic!("{rule} is missing")).examples().flat_map(run);
        assert!(coverage.any(|coverage| coverage.times(rule) > 0), "{rule}");
    }
}

#[test]
fn every_other_rule_has_an_example_or_cites_a_test_that_exists() {
    for section in spec::sections() {
        let citations: Vec<_> = section.body.split("Checked by `").skip(1).collect();
        assert!(section.examples().count() + citations.len() > 0, "{} has no evidence", section.id);
        for citation in citations {
            let (test, rest) = citation.split_once('`').unwrap();
            let file = rest.split(['(', ')']).nth(1).unwrap();
            assert!(
                read_to_string(file).unwrap().contains(&format!("fn {test}(")),
                "{test} in {file}"
            );
        }
    }
}

#[test]
fn every_rule_is_well_formed_and_every_theorem_is_checked() {
    let (text, sections) = (read_to_string("SPEC.md").unwrap(), spec::sections());
    let ids: BTreeSet<&str> = sections.iter().map(|section| section.id).collect();
    let rule_headings =
        text.lines().filter(|line| line.starts_with("### ") && !line.ends_with('?'));
    assert_eq!(
        [ids.len(), text.matches("<a id=").count(), rule_headings.count()],
        [sections.len(); 3]
    );

    let theorems = sections.iter().filter(|section| section.chapter == "Theorems");
    assert!(theorems.map(|section| section.id).eq(Theorem::ALL.iter().map(|theorem| theorem.id)));
}

#[test]
fn the_model_names_every_rule_that_it_implements_and_no_unknown_one() {
    let folders = ["model/src", "model/src/services"].map(|folder| read_dir(folder).unwrap());
    let files = folders.into_iter().flatten().map(|file| file.unwrap().path());
    let source: String =
        files.filter(|path| path.is_file()).map(|path| read_to_string(path).unwrap()).collect();
    let is_id = |word: &&str| {
        word.contains('.') && word.chars().all(|c| c == '.' || c.is_ascii_lowercase())
    };
    let named: BTreeSet<&str> = source.split('`').filter(is_id).collect();
    let elsewhere =
        ["Warnings", "Theorems", "Leaks through services", "The Rust runtime", "Threads"];
    let implemented =
        spec::sections().into_iter().filter(|section| !elsewhere.contains(&section.chapter));
    assert_eq!(named, implemented.map(|section| section.id).collect());
}
