//! A scenario under every version, as a table and a verdict.

use super::Origin;
use super::markdown::{code_in_cell, rule_link, text};
use super::shared::in_words;
use super::table::table;
use crate::console::counted;
use poolproof_check::Level;
use poolproof_check::versions::{Column, ComparedStep, Comparison, FirstFinding, Parting, Span};
use poolproof_harness::{Edition, Engine, Rule};

enum Row<'a> {
    /// With its mark.
    Step(&'static str, &'a ComparedStep),
    /// How many steps are left out, in words.
    Gap(String),
}

fn rows(comparison: &Comparison) -> Vec<Row<'_>> {
    let gap = |steps: usize| Row::Gap(format!("({})", counted(steps as u64, "step")));
    let mut rows = Vec::new();
    let mut next = 0;
    for step in &comparison.steps {
        if step.position > next {
            rows.push(gap(step.position - next));
        }
        next = step.position + 1;
        let mark = if comparison.partings.iter().any(|parting| parting.position == step.position) {
            "=>"
        } else if step.results.iter().any(|result| *result != step.results[0]) {
            "!"
        } else {
            ""
        };
        rows.push(Row::Step(mark, step));
    }
    if comparison.length > next {
        rows.push(gap(comparison.length - next));
    }
    rows
}

pub fn human(comparison: &Comparison, origin: &Origin) -> String {
    let versions = comparison.columns.iter().map(|column| column.versions);
    let mut lines = vec![["", "line", ""].into_iter().chain(versions).map(str::to_owned).collect()];
    for row in rows(comparison) {
        match row {
            Row::Gap(words) => lines.push(vec![String::new(), String::new(), words]),
            Row::Step(mark, step) => lines.extend(step_lines(mark, step)),
        }
    }
    let mut blocks = vec![heading(origin), table(&lines, usize::MAX)];
    let style = Style { versions: &|it| format!("[{it}]"), rule: &|rule| rule.id().to_owned() };
    blocks.extend(style.verdict(comparison).iter().map(|sentences| sentences.join("\n")));
    blocks.extend(fixed_rows(origin));
    blocks.join("\n\n")
}

pub(super) fn heading(origin: &Origin) -> String {
    let title = origin.scenario.title().map(|title| format!(", scenario `{title}`"));
    format!("{}{}", origin.document.name, title.unwrap_or_default())
}

pub(super) fn markdown_heading(origin: &Origin) -> String {
    let title = origin.scenario.title().map(|title| format!(", scenario {}", text(title)));
    format!("### {}{}", text(&origin.document.name), title.unwrap_or_default())
}

/// Without this, an agreement that the scenario forces would pass for the engines' own.
fn fixed_rows(origin: &Origin) -> Option<String> {
    let mut engines = Edition::RUN.iter().copied().map(Engine::of);
    engines.any(|engine| origin.scenario.is_mixed_under(&engine)).then(|| {
        "The scenario's `rule` lines apply in every column, so real versions may differ more."
            .to_owned()
    })
}

/// As many lines as the step's fullest cell needs.
fn step_lines(mark: &str, step: &ComparedStep) -> Vec<Vec<String>> {
    let line = |depth: usize| {
        let (mut cells, nothing) = match depth {
            0 => (vec![mark.to_owned(), format!("{:>4}", step.line), step.statement.clone()], "-"),
            _ => (vec![String::new(); 3], ""),
        };
        let results = step.results.iter().map(|result| result.get(depth));
        cells.extend(results.map(|part| part.map_or(nothing, String::as_str).to_owned()));
        cells
    };
    (0..step.results.iter().map(Vec::len).fold(1, usize::max)).map(line).collect()
}

/// The verdict comes first, as a reviewer may read no further.
pub fn markdown(comparison: &Comparison, origin: &Origin, spec_url: &str) -> String {
    let mut blocks = vec![markdown_heading(origin)];
    let style = Style {
        versions: &|versions| format!("**{versions}**"),
        rule: &|rule| rule_link(rule.id(), spec_url).trim_start().to_owned(),
    };
    let sentences = style.verdict(comparison).concat().into_iter().chain(fixed_rows(origin));
    let items = sentences.map(|sentence| format!("- {}.", sentence.trim_end_matches('.')));
    blocks.push(items.collect::<Vec<_>>().join("\n"));
    if comparison.length == 0 {
        return blocks.join("\n\n");
    }

    let versions: Vec<_> = comparison.columns.iter().map(|column| column.versions).collect();
    let mut lines = vec![
        format!("| | Line | Statement | {} |", versions.join(" | ")),
        format!("|---|--:|---|{}", "---|".repeat(versions.len())),
    ];
    let cell = |result: &Vec<String>| {
        result.iter().map(|part| code_in_cell(part)).collect::<Vec<_>>().join("<br>")
    };
    for row in rows(comparison) {
        lines.push(match row {
            Row::Gap(words) => format!("| | | {words} |{}", " |".repeat(versions.len())),
            Row::Step(mark, step) => {
                let cells: Vec<_> = step.results.iter().map(cell).collect();
                let statement = code_in_cell(&step.statement);
                format!("| {mark} | {} | {statement} | {} |", step.line, cells.join(" | "))
            }
        });
    }
    blocks.push(lines.join("\n"));
    blocks.push(format!(
        "`a=2` is a new count, `=>` marks a first difference, and `!` any other. From poolproof {}.",
        env!("CARGO_PKG_VERSION")
    ));
    blocks.join("\n\n")
}

/// How a format writes the names in a sentence.
struct Style<'a> {
    versions: &'a dyn Fn(&str) -> String,
    rule: &'a dyn Fn(Rule) -> String,
}

impl Style<'_> {
    /// Paragraphs of sentences: what goes wrong in each version, and where the versions differ.
    fn verdict(&self, comparison: &Comparison) -> Vec<Vec<String>> {
        let Comparison { columns, partings, .. } = comparison;
        if comparison.length == 0 {
            return vec![vec!["It has no operation, so nothing was compared.".to_owned()]];
        }
        let mut paragraphs = Vec::new();
        if columns.iter().any(|column| !column.findings.is_empty()) {
            let troubles = |column: &Column| self.findings(column.versions, &column.findings);
            paragraphs.push(columns.iter().map(troubles).collect());
        }
        if comparison.has_services {
            paragraphs.push(self.of_services(comparison));
            paragraphs.push(self.of_all_versions(&comparison.spans));
        } else if partings.is_empty() {
            paragraphs.push(vec!["All rule sets agree on every step.".to_owned()]);
        } else {
            paragraphs.push(partings.iter().map(|one| self.partings(&[one], columns)).collect());
        }
        paragraphs
    }

    /// Four columns make six pairs, so those that differ alike from one column share a sentence.
    fn of_services(&self, Comparison { columns, partings, .. }: &Comparison) -> Vec<String> {
        let is_alike = |one: &Parting, other: &Parting| {
            (one.columns.0, one.position) == (other.columns.0, other.position)
                && (one.only_faults, &one.rules) == (other.only_faults, &other.rules)
        };
        let mut groups: Vec<Vec<&Parting>> = Vec::new();
        for parting in partings {
            match groups.iter_mut().find(|group| is_alike(group[0], parting)) {
                Some(group) => group.push(parting),
                None => groups.push(vec![parting]),
            }
        }
        let mut sentences: Vec<_> = groups.iter().map(|it| self.partings(it, columns)).collect();
        let differ = |pair| partings.iter().any(|parting| parting.columns == pair);
        let oldest_alike = |column| (0..column).find(|&older| !differ((older, column)));
        for first in 0..columns.len() {
            let alike =
                (first..columns.len()).filter(|&it| oldest_alike(it).unwrap_or(it) == first);
            let names: Vec<_> = alike.map(|it| (self.versions)(columns[it].versions)).collect();
            if names.len() > 1 {
                sentences.push(format!("{} agree on every step", in_words(&names)));
            }
        }
        sentences
    }

    fn of_all_versions(&self, spans: &[Span]) -> Vec<String> {
        if spans.len() == 1 {
            return vec![
                "By their source, the other versions have the same faults and warnings.".into(),
            ];
        }
        let sentences = spans.iter().map(|span| self.findings(&span.versions, &span.findings));
        let mut sentences: Vec<_> = sentences.collect();
        sentences[0].insert_str(0, "With the versions that were read and not run, ");
        sentences
    }

    fn findings(&self, versions: &str, troubles: &[FirstFinding]) -> String {
        let trouble = |trouble: &FirstFinding| {
            let FirstFinding { level, rule, line, .. } = *trouble;
            let level = if level == Level::Fault { "the fault" } else { "the warning" };
            format!("{level} {} at line {line}", (self.rule)(rule))
        };
        let troubles: Vec<_> = troubles.iter().map(trouble).collect();
        let what = if troubles.is_empty() {
            "no fault or warning".to_owned()
        } else {
            in_words(&troubles)
        };
        format!("{} has {what}", (self.versions)(versions))
    }

    /// `alike` differ only in their newer column.
    fn partings(&self, alike: &[&Parting], columns: &[Column]) -> String {
        let parting = alike[0];
        let name = |column: usize| (self.versions)(columns[column].versions);
        let older = name(parting.columns.0);
        let newer: Vec<_> = alike.iter().map(|parting| name(parting.columns.1)).collect();
        let newer =
            format!("{}{}", if newer.len() > 1 { "each of " } else { "" }, in_words(&newer));
        let how = if parting.only_faults { " in a fault" } else { "" };
        let rules: Vec<_> = parting.rules.iter().map(|&rule| (self.rule)(rule)).collect();
        format!(
            "{older} and {newer} first differ{how} at line {}, by {}",
            parting.line,
            rules.join(" and ")
        )
    }
}
