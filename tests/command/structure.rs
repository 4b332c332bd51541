//! Imports flow one way: no circle among a crate's files, and the harness's folders in their order.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use walkdir::WalkDir;

/// Each module, as its path from the crate's root, with the modules that it imports.
type Graph = BTreeMap<Vec<String>, BTreeSet<Vec<String>>>;

const ROOMS: [&str; 6] = ["program", "source", "subject", "lockstep", "diagnose", "drive"];

fn graph(source: &str) -> Graph {
    let files = WalkDir::new(source).into_iter().map(|entry| entry.unwrap().into_path());
    let texts: BTreeMap<Vec<String>, String> = files
        .filter(|file| file.extension().is_some_and(|extension| extension == "rs"))
        .map(|file| {
            (module(file.strip_prefix(source).unwrap()), std::fs::read_to_string(file).unwrap())
        })
        .collect();
    imports(&texts)
}

fn module(file: &Path) -> Vec<String> {
    let stem = file.with_extension("");
    let parts = stem.iter().map(|part| part.to_str().unwrap().to_owned());
    parts.filter(|part| part != "mod" && part != "lib").collect()
}

fn imports(texts: &BTreeMap<Vec<String>, String>) -> Graph {
    let of_module = |(from, text): (&Vec<String>, &String)| {
        let shipped = text.split("#[cfg(test)]").next().unwrap();
        let code: String = shipped.lines().map(|line| line.split("//").next().unwrap()).collect();
        let paths = paths_in(&code).into_iter();
        let targets = paths.filter_map(|path| resolve(from, &path, texts));
        (from.clone(), targets.filter(|to| to != from).collect())
    };
    texts.iter().map(of_module).collect()
}

/// Every path of two or more parts, with `a::{b, c}` as `a::b` and `a::c`.
fn paths_in(code: &str) -> Vec<Vec<String>> {
    let in_path = |c: char| c.is_alphanumeric() || c == '_' || c == ':';
    let mut written: Vec<String> = code.split(|c| !in_path(c)).map(str::to_owned).collect();
    for (at, _) in code.match_indices("::{") {
        let stem = code[..at].rsplit(|c| !in_path(c)).next().unwrap();
        let members = code[at + 3..].split('}').next().unwrap().split(',').map(str::trim);
        written
            .extend(members.filter(|name| !name.is_empty()).map(|name| format!("{stem}::{name}")));
    }
    let whole = written.iter().filter(|path| path.contains("::") && !path.ends_with(':'));
    whole.map(|path| path.split("::").map(str::to_owned).collect()).collect()
}

/// The module of this crate that `path` reaches into, if any.
fn resolve(
    from: &[String],
    path: &[String],
    modules: &BTreeMap<Vec<String>, String>,
) -> Option<Vec<String>> {
    let mut target = match path[0].as_str() {
        "crate" => path[1..].to_vec(),
        "super" => [&from[..from.len() - 1], &path[1..]].concat(),
        _ => Some([from, &path[..1]].concat()).filter(|child| modules.contains_key(child))?,
    };
    while !modules.contains_key(&target) {
        target.pop();
    }
    Some(target)
}

/// The modules that are left when those that import nothing are peeled off, again and again.
fn tangled(mut graph: Graph) -> Vec<String> {
    let imports_nothing = |graph: &Graph| {
        let is_leaf = |(_, to): &(_, &BTreeSet<_>)| !to.iter().any(|to| graph.contains_key(to));
        graph.iter().find(is_leaf).map(|(leaf, _)| leaf.clone())
    };
    while let Some(leaf) = imports_nothing(&graph) {
        graph.remove(&leaf);
    }
    graph.keys().map(|module| module.join("::")).collect()
}

#[test]
fn no_files_import_each_other() {
    for source in ["model/src", "impl/src", "harness/src", "trace/src"] {
        let mut graph = graph(source);
        assert!(graph.values().map(BTreeSet::len).sum::<usize>() > 20, "{source}");
        // Loom compiles these files under another root, so they share names through their own.
        graph.retain(|module, _| module.first().is_none_or(|folder| folder != "sync"));
        assert_eq!(tangled(graph), [""; 0], "{source}");
    }
}

#[test]
fn each_folder_of_the_harness_uses_only_those_before_it() {
    let room = |module: &[String]| ROOMS.iter().position(|room| *room == module[0]).unwrap();
    for (from, targets) in graph("harness/src").iter().filter(|(from, _)| !from.is_empty()) {
        for to in targets {
            assert!(room(to) <= room(from), "{from:?} uses {to:?}");
        }
    }
}

#[test]
fn a_planted_circle_is_found() {
    let files =
        [("", "mod a; mod b;"), ("a", "use crate::b::{B};"), ("b", "fn f() { super::a::g() }")];
    let texts = files.map(|(file, text)| (module(Path::new(file)), text.to_owned()));
    assert_eq!(tangled(imports(&texts.into())), ["a", "b"]);
}

/// The core's theorems hold for the services only as long as this does.
#[test]
fn the_services_change_no_count_and_no_row_of_the_ledger() {
    let forbidden = [
        "object_mut",
        ".objects[",
        "ledger.add",
        "ledger.remove",
        "self.take(",
        // These trust their callers to have made the kernel's checks, or book to the program.
        "self.autorelease(",
        "self.destroy(",
        "self.call(",
        "drop_entries(",
    ];
    let files: Vec<_> = std::fs::read_dir("model/src/services").unwrap().collect();
    assert!(files.len() > 5);
    for path in files.into_iter().map(|file| file.unwrap().path()) {
        let source = std::fs::read_to_string(&path).unwrap();
        assert_eq!(forbidden.iter().find(|call| source.contains(*call)), None, "{path:?}");
    }
}
