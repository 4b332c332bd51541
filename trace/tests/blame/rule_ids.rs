//! A finding's rule is a link into SPEC.md.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

/// The literals of the form `"chapter.rule"`.
fn ids_in(source: &str) -> impl Iterator<Item = &str> {
    let is_word =
        |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_lowercase() || c == '-');
    source.split('"').filter(move |text| {
        text.split_once('.').is_some_and(|(chapter, rule)| is_word(chapter) && is_word(rule))
    })
}

#[test]
fn each_rule_id_of_the_analysis_is_in_the_specification() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let spec = fs::read_to_string(root.join("../SPEC.md")).unwrap();
    let mut ids = BTreeSet::new();
    for folder in ["src/findings", "src/findings/holding", "src/ledger"] {
        let entries = fs::read_dir(root.join(folder)).unwrap().map(|entry| entry.unwrap().path());
        for file in entries.filter(|path| path.is_file()) {
            let source = fs::read_to_string(file).unwrap();
            ids.extend(ids_in(&source).map(str::to_owned));
        }
    }
    assert!(ids.contains("destroy.held") && ids.contains("count.retain"), "{ids:?}");
    ids.retain(|id| !spec.contains(&format!("<a id=\"{id}\">")));
    assert_eq!(ids, BTreeSet::new());
}
