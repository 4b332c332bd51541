//! The pages that are made from the sources: the index of the rules, and the guide's `Subject`.

#[allow(dead_code)]
#[path = "../../cli/spec.rs"]
mod reader;

use poolproof_model::{FaultKind, Rule};
use std::collections::BTreeSet;
use std::{env, fs};
use walkdir::WalkDir;

const PAGE: &str = "docs/rules.md";
const REMAKE: &str = "POOLPROOF_REMAKE_INDEX";
const HEAD: &str = "\
# Index of the rules

Each rule of [SPEC.md](../SPEC.md), with the code that cites it, the Lean that names it, and its tests. The example
under a rule runs as a test. A file is listed if it names the rule, and the model's file is the one that decides it. The runtime
names only some of the rules that it obeys. The checker gives the warnings and the rules of designs, and Lean has the core, the caller's balance and the theorems.
A theorem with no test is only proved.

A test makes this page from the sources: `POOLPROOF_REMAKE_INDEX=1 cargo test --test command index::`
";
/// The code that applies rules or checks theorems, and does not only speak of them.
const CODE: [&str; 6] = [
    "model/src",
    "check/src/play",
    "check/src/warnings",
    "impl/src",
    "trace/src/findings",
    "harness/src/explore/theorem.rs",
];
/// It lists every id, so it says nothing of where a rule is applied.
const LIST_OF_IDS: &str = "model/src/aside/rule.rs";

struct File {
    path: String,
    text: String,
}

fn files(folders: &[&str]) -> Vec<File> {
    let mut files = Vec::new();
    for folder in folders {
        for entry in WalkDir::new(folder).sort_by_file_name() {
            let entry = entry.unwrap();
            let path = entry.path().to_str().unwrap().replace('\\', "/");
            let is_source = path.ends_with(".rs") || path.ends_with(".lean");
            if is_source && path != LIST_OF_IDS {
                files.push(File { text: fs::read_to_string(&path).unwrap(), path });
            }
        }
    }
    files
}

/// Whether `text` has `name`, other than as the start of a longer name.
fn has_name(text: &str, name: &str) -> bool {
    let mut rests = text.match_indices(name).map(|(at, _)| &text[at + name.len()..]);
    rests.any(|rest| !rest.starts_with(char::is_alphanumeric))
}

fn cites(file: &File, id: &str) -> bool {
    let has = |name: String| has_name(&file.text, &name);
    let rule = Rule::ALL.iter().find(|rule| rule.id() == id);
    // The model raises a fault by its kind, and cites the rule for all of them in one place.
    let fault = FaultKind::named(id).filter(|_| file.path.starts_with("model/"));
    has(format!("`{id}`"))
        || has(format!("\"{id}\""))
        || rule.is_some_and(|rule| has(format!("Rule::{rule:?}")))
        || fault.is_some_and(|kind| has(format!("FaultKind::{kind:?}")))
}

fn link(path: &str) -> String {
    format!("[{}](../{path})", path.replace("/src/", "/"))
}

fn citing(files: &[File], id: &str) -> Vec<String> {
    files.iter().filter(|file| cites(file, id)).map(|file| link(&file.path)).collect()
}

fn tests_of(section: &reader::Section) -> Vec<String> {
    let example =
        section.examples().next().map(|_| format!("[example](../SPEC.md#{})", section.id));
    let citations = section.body.split("Checked by `").skip(1);
    let paths: BTreeSet<&str> =
        citations.map(|citation| citation.split(['(', ')']).nth(1).unwrap()).collect();
    example.into_iter().chain(paths.into_iter().map(link)).collect()
}

fn index() -> String {
    let (code, lean) = (files(&CODE), files(&["proof/Rules", "proof/Statements.lean"]));
    let mut page = HEAD.to_owned();
    let mut chapter = "";
    for section in reader::sections() {
        if section.chapter != chapter {
            chapter = section.chapter;
            page +=
                &format!("\n## {chapter}\n\n| Rule | Code | Lean | Tests |\n|---|---|---|---|\n");
        }
        let id = section.id;
        let cells = [citing(&code, id), citing(&lean, id), tests_of(&section)];
        let cells = cells.map(|links| links.join(", ")).join(" | ");
        page += &format!("| [{id}](../SPEC.md#{id}) | {cells} |\n");
    }
    page
}

#[test]
fn the_index_of_the_rules_is_current() {
    let index = index();
    if env::var_os(REMAKE).is_some() {
        fs::write(PAGE, &index).unwrap();
    }
    let is_current = fs::read_to_string(PAGE).unwrap() == index;
    assert!(is_current, "{PAGE} is out of date: run this test with {REMAKE}=1");
}

#[test]
fn the_code_cites_every_rule_that_a_program_can_exercise() {
    let code = files(&CODE);
    for rule in Rule::ALL {
        assert!(code.iter().any(|file| cites(file, rule.id())), "no code cites {rule}");
    }
}

#[test]
fn the_rust_guide_shows_the_whole_example() {
    let example = fs::read_to_string("examples/rc_subject.rs").unwrap();
    let (_, below_its_docs) = example.split_once("\n\n").unwrap();
    let (program, _) = below_its_docs.split_once("\n#[test]").unwrap();
    let guide = fs::read_to_string("docs/rust.md").unwrap();
    assert!(
        guide.contains(&format!("```rust\n{program}```\n")),
        "docs/rust.md should have this block:\n{program}"
    );
}
