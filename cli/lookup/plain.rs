//! The Markdown of SPEC.md as plain text.

use crate::render::table::table;
use unicode_width::UnicodeWidthStr;

/// A table that is wider than this is printed row by row.
const WIDEST_TABLE: usize = 120;

/// A stretch of lines of one kind, with links reduced to their text.
pub(super) enum Block {
    Prose(String),
    Example(String),
    /// The head, and then the rows.
    Table(Vec<Vec<String>>),
}

pub(super) fn blocks(body: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    for (position, part) in body.split("```").enumerate() {
        if position % 2 == 1 {
            let code = part.split_once('\n').map_or(part, |(_language, code)| code);
            blocks.push(Block::Example(code.trim_end().to_owned()));
            continue;
        }
        for paragraph in part.split("\n\n").map(str::trim).filter(|text| !text.is_empty()) {
            let text = without_links(paragraph);
            blocks.push(if text.starts_with('|') {
                Block::Table(rows(&text))
            } else {
                Block::Prose(text)
            });
        }
    }
    blocks
}

fn rows(markdown: &str) -> Vec<Vec<String>> {
    let is_ruler = |line: &str| line.chars().all(|c| matches!(c, '|' | '-' | ':' | ' '));
    let cells = |line: &str| {
        let inner = line.trim().trim_matches('|');
        inner.split('|').map(|cell| cell.trim().to_owned()).collect()
    };
    markdown.lines().filter(|line| !is_ruler(line)).map(cells).collect()
}

/// Indents the examples in place of their fences, and lays out the tables.
pub fn for_terminal(body: &str) -> String {
    let indented = |line: &str| format!("    {line}").trim_end().to_owned();
    let block = |block| match block {
        Block::Prose(text) => text,
        Block::Example(code) => code.lines().map(indented).collect::<Vec<_>>().join("\n"),
        Block::Table(rows) => laid_out(&rows),
    };
    blocks(body).into_iter().map(block).collect::<Vec<_>>().join("\n\n")
}

fn laid_out(rows: &[Vec<String>]) -> String {
    let in_columns = table(rows, usize::MAX);
    if in_columns.lines().all(|line| line.width() <= WIDEST_TABLE) {
        return in_columns;
    }
    let head = &rows[0];
    let record = |row: &Vec<String>| {
        if let [name, meaning] = &row[..] {
            return format!("{name}\n    {meaning}");
        }
        let cells = head.iter().zip(row).skip(1);
        let lines: Vec<_> =
            cells.map(|(column, cell)| vec![format!("    {column}:"), cell.clone()]).collect();
        format!("{}\n{}", row[0], table(&lines, usize::MAX))
    };
    rows[1..].iter().map(record).collect::<Vec<_>>().join("\n")
}

pub(super) fn sentences(paragraph: &str) -> Vec<String> {
    let line = paragraph.replace('\n', " ");
    line.split_inclusive(". ").map(|sentence| sentence.trim_end().to_owned()).collect()
}

pub fn first_sentence(body: &str) -> String {
    let paragraph = without_links(body.split("\n\n").next().unwrap_or(""));
    sentences(&paragraph).into_iter().next().unwrap_or_default()
}

/// `[text](target)` becomes `text`.
fn without_links(markdown: &str) -> String {
    let mut parts = markdown.split('[');
    let start = parts.next().unwrap_or("").to_owned();
    parts.fold(start, |text, part| {
        match part.split_once("](").and_then(|(label, rest)| Some((label, rest.split_once(')')?.1)))
        {
            Some((label, rest)) => text + label + rest,
            None => text + "[" + part,
        }
    })
}
