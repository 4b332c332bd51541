//! The Markdown of SPEC.md as plain text.

use crate::render::table::table;
use crate::spec::code;
use pulldown_cmark::{Event, OffsetIter, Options, Parser, Tag, TagEnd};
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

fn events(markdown: &str) -> OffsetIter<'_> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter()
}

/// What is neither code nor a table is prose, and stays as it is written.
pub(super) fn blocks(body: &str) -> Vec<Block> {
    let body = without_links(body);
    let mut events = events(&body);
    let mut blocks = Vec::new();
    let mut prose_start = 0;
    while let Some((event, range)) = events.next() {
        let block = match event {
            Event::Start(Tag::CodeBlock(_)) => {
                Block::Example(code(events.by_ref().map(|(event, _)| event)).trim_end().to_owned())
            }
            Event::Start(Tag::Table(_)) => Block::Table(rows(&mut events, &body)),
            _ => continue,
        };
        blocks.extend(paragraphs(&body[prose_start..range.start]));
        blocks.push(block);
        prose_start = range.end;
    }
    blocks.extend(paragraphs(&body[prose_start..]));
    blocks
}

fn paragraphs(prose: &str) -> impl Iterator<Item = Block> {
    let texts = prose.split("\n\n").map(str::trim).filter(|text| !text.is_empty());
    texts.map(|text| Block::Prose(text.to_owned()))
}

/// The rows of the table whose start was the last of `events` to be taken.
fn rows(events: &mut OffsetIter, markdown: &str) -> Vec<Vec<String>> {
    let (mut rows, mut cells) = (Vec::new(), Vec::new());
    for (event, range) in events {
        match event {
            Event::Start(Tag::TableCell) => cells.push(markdown[range].trim().to_owned()),
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => {
                rows.push(std::mem::take(&mut cells))
            }
            Event::End(TagEnd::Table) => break,
            _ => {}
        }
    }
    rows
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

/// The phrases in bold, with their marks.
pub(super) fn bold_phrases(body: &str) -> impl Iterator<Item = &str> {
    let bold = events(body).filter(|(event, _)| *event == Event::Start(Tag::Strong));
    bold.map(|(_, range)| &body[range])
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
    let mut text = String::new();
    let (mut copied, mut label_end) = (0, 0);
    for (event, range) in events(markdown) {
        match event {
            Event::Start(Tag::Link { .. }) => {
                text += &markdown[copied..range.start];
                copied = range.start + "[".len();
                label_end = copied;
            }
            Event::End(TagEnd::Link) => {
                text += &markdown[copied..label_end];
                copied = range.end;
            }
            _ => label_end = range.end,
        }
    }
    text + &markdown[copied..]
}
