//! What the docs show is what the command prints, and their links lead somewhere.

use crate::support;
use crate::support::command::poolproof;
use std::fs;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

fn pages() -> Vec<(PathBuf, String)> {
    let in_docs = WalkDir::new("docs").into_iter().map(|entry| entry.unwrap().into_path());
    let others = ["README.md", "SPEC.md", "CHANGELOG.md", "tests/recorded/README.md"];
    let paths = in_docs
        .chain(others.map(PathBuf::from))
        .filter(|path| path.extension().is_some_and(|ext| ext == "md"));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let starts = page
        .match_indices("```")
        .filter_map(|(at, _)| page[at + 3..].strip_prefix(language)?.strip_prefix('\n'));
    starts.map(|block| &block[..block.find("\n```\n").unwrap() + 1]).collect()
}

/// In a `console` block, `$ poolproof ...` and `$ cat FILE` are run, and `...` stands for any lines.
#[test]
fn every_console_block_shows_real_output() {
    let mut commands = 0;
    for (_, page) in pages() {
        for shown in
            blocks(&page, "console").iter().flat_map(|block| block[2..].split_inclusive("\n$ "))
        {
            let (command, expected) = shown.trim_end_matches("$ ").split_once('\n').unwrap();
            let actual = match command.split(' ').collect::<Vec<_>>()[..] {
                ["cat", file] => fs::read_to_string(file).unwrap(),
                ["poolproof", ref args @ ..] => poolproof(args).out,
                _ => panic!("cannot run `{command}`"),
            };
            snapbox::Assert::new().normalize_paths(false).eq(actual, expected);
            commands += 1;
        }
    }
    assert!(commands >= 6);
}

#[test]
fn every_scenario_in_the_docs_passes() {
    let pages = pages();
    let in_docs = pages.iter().filter(|(path, _)| path.starts_with("docs"));
    let scenarios: Vec<_> = in_docs.flat_map(|(_, page)| blocks(page, "pool")).collect();
    assert!(!scenarios.is_empty());
    for scenario in scenarios {
        support::command::with_input(&["check", "-", "--deny-warnings"], scenario).shows(0, &[]);
    }
}

#[test]
fn the_readmes_picture_is_current() {
    let drawn = poolproof(&["timeline", "examples/double_autorelease.pool", "-o", "-"]).out;
    assert_eq!(fs::read_to_string("docs/timeline.svg").unwrap(), drawn);
}

#[test]
fn every_link_leads_to_a_file_and_an_anchor() {
    let slug = |heading: &str| {
        heading
            .trim_start_matches(['#', ' '])
            .to_lowercase()
            .replace(' ', "-")
            .replace(['`', '?', ','], "")
    };
    for (path, page) in pages() {
        let prose: String = page.split("```").step_by(2).collect();
        for link in prose.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                path.clone()
            } else {
                path.parent().unwrap_or(Path::new("")).join(file)
            };
            assert!(target.exists(), "{link} in {path:?}");
            if !anchor.is_empty() {
                let text = fs::read_to_string(target).unwrap();
                let is_heading =
                    text.lines().any(|line| line.starts_with('#') && slug(line) == anchor);
                assert!(
                    is_heading || text.contains(&format!("<a id=\"{anchor}\">")),
                    "{link} in {path:?}"
                );
            }
        }
    }
}
