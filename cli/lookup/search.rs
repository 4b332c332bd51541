//! Ranking passages by the words of a query, with BM25.

use super::plain::{Block, blocks, sentences};
use super::words::stems;
use crate::spec::{Kind, Passage};
use std::collections::{BTreeSet, HashMap};

/// What a word counts for in a heading and in an example. In the text it counts 1.
const IN_HEADING: f64 = 4.0;
const IN_EXAMPLE: f64 = 0.25;
/// BM25's usual constants: how soon repeats stop counting, and how much a passage's length does.
const SATURATION: f64 = 1.2;
const LENGTH_PENALTY: f64 = 0.75;

/// A passage that has words of the query.
pub struct Hit<'a> {
    pub passage: &'a Passage,
    /// The question, or else the sentence or row that has the most of them.
    pub excerpt: String,
    pub(super) has_all: bool,
    pub(super) has_all_in_heading: bool,
    score: f64,
}

struct Indexed<'a> {
    passage: &'a Passage,
    /// Its sentences, and the rows of its tables.
    lines: Vec<String>,
    weights: HashMap<String, f64>,
    length: f64,
}

impl Indexed<'_> {
    fn new(passage: &Passage) -> Indexed<'_> {
        let mut weights = HashMap::new();
        let mut length = 0.0;
        let mut count = |text: &str, weight: f64| {
            for stem in stems(text) {
                *weights.entry(stem).or_default() += weight;
                length += weight;
            }
        };
        count(passage.heading, IN_HEADING);
        let mut lines = Vec::new();
        for block in blocks(passage.body) {
            match block {
                // The names of tests and the list of chapters say nothing themselves.
                Block::Prose(text) if text.starts_with("Checked by") || text.contains(" · ") => {}
                Block::Prose(text) => lines.extend(sentences(&text)),
                Block::Table(rows) => lines.extend(rows.iter().map(|row| row.join(" | "))),
                Block::Example(code) => {
                    let statements = code.lines().filter(|line| !line.starts_with("engine "));
                    statements.for_each(|line| count(line, IN_EXAMPLE));
                }
            }
        }
        lines.iter().for_each(|line| count(line, 1.0));
        Indexed { passage, lines, weights, length }
    }

    fn excerpt(&self, wanted: &BTreeSet<String>) -> String {
        // A rule that is named for the words is best told by its first sentence.
        let heading = stems(self.passage.heading);
        let shared = |line: &&String| {
            let stems = stems(line);
            wanted.iter().filter(|stem| stems.contains(stem) && !heading.contains(stem)).count()
        };
        match (self.passage.kind, self.lines.iter().rev().max_by_key(shared)) {
            (Kind::Question(_), _) | (_, None) => self.passage.heading.to_owned(),
            (_, Some(line)) => line.clone(),
        }
    }
}

/// The passages that have every word of `query` or, if none has, any of them. The best come first.
pub(super) fn search<'a>(passages: &'a [Passage], query: &str) -> Vec<Hit<'a>> {
    let wanted: BTreeSet<String> = stems(query).into_iter().collect();
    let index: Vec<Indexed> = passages.iter().map(Indexed::new).collect();
    let total = index.len() as f64;
    let usual_length = index.iter().map(|entry| entry.length).sum::<f64>() / total;
    let rarity = |stem: &String| {
        let having = index.iter().filter(|entry| entry.weights.contains_key(stem)).count() as f64;
        (1.0 + (total - having + 0.5) / (having + 0.5)).ln()
    };
    let mut hits = Vec::new();
    for entry in &index {
        let found: Vec<_> =
            wanted.iter().filter(|stem| entry.weights.contains_key(*stem)).collect();
        if found.is_empty() {
            continue;
        }
        let damping =
            SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * entry.length / usual_length);
        let worth = |stem: &&String| {
            let weight = entry.weights[*stem];
            rarity(stem) * weight / (weight + damping)
        };
        let heading = stems(entry.passage.heading);
        hits.push(Hit {
            passage: entry.passage,
            excerpt: entry.excerpt(&wanted),
            has_all: found.len() == wanted.len(),
            has_all_in_heading: wanted.iter().all(|stem| heading.contains(stem)),
            score: found.iter().map(worth).sum(),
        });
    }
    if hits.iter().any(|hit| hit.has_all) {
        hits.retain(|hit| hit.has_all);
    }
    hits.sort_by(|one, other| {
        let by_heading = other.has_all_in_heading.cmp(&one.has_all_in_heading);
        by_heading.then(other.score.total_cmp(&one.score))
    });
    hits
}
