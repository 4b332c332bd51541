//! `poolproof explain`

use crate::console::{Console, Status, Unusable};
use crate::lookup::{Answer, Hit, first_sentence, for_terminal, look_up};
use crate::render::table::table;
use crate::spec::{Kind, Passage, Section, passages, sections};

/// A list names this many passages, or fewer below one that is printed whole.
const MOST_LISTED: usize = 8;
const MOST_LISTED_BELOW: usize = 5;
/// Only this many characters of an excerpt are shown.
const WIDEST_EXCERPT: usize = 110;

pub fn run(words: &[String], console: &mut Console) -> Result<Status, Unusable> {
    if words.is_empty() {
        console.say(index(&sections()));
        return Ok(Status::Fine);
    }
    let passages = passages();
    let answer = look_up(&passages, &words.join(" ")).map_err(Unusable::new)?;
    let mut blocks = Vec::from_iter(answer.lead.clone());
    blocks.extend(answer.whole.iter().map(|passage| whole(passage, &passages)));
    if !answer.hits.is_empty() {
        blocks.push(list(&answer));
    }
    console.say(blocks.join("\n\n"));
    Ok(Status::Fine)
}

fn index(sections: &[Section]) -> String {
    let chapter = |rules: &[Section]| {
        let row = |rule: &Section| vec![format!("  {:22}", rule.id), first_sentence(rule.body)];
        let rows: Vec<_> = rules.iter().map(row).collect();
        format!("{}\n{}", rules[0].chapter, table(&rows, usize::MAX))
    };
    let chapters = sections.chunk_by(|one, next| one.chapter == next.chapter);
    chapters.map(chapter).collect::<Vec<_>>().join("\n\n")
}

fn contents(passages: &[&Passage]) -> String {
    let row = |passage: &&Passage| {
        let gist = match passage.kind {
            Kind::Rule => first_sentence(passage.body),
            Kind::Chapter | Kind::Question(_) | Kind::Topic => passage.heading.to_owned(),
        };
        vec![format!("  {:22}", passage.key()), gist]
    };
    table(&passages.iter().map(row).collect::<Vec<_>>(), usize::MAX)
}

/// A part ends with a list of its chapters, and a chapter with a list of what is in it.
fn whole(passage: &Passage, all: &[Passage]) -> String {
    let mut blocks = vec![passage.heading.to_owned(), for_terminal(passage.body)];
    let after = all.iter().skip_while(|other| !std::ptr::eq(*other, passage)).skip(1);
    let is_chapter = |other: &&Passage| other.kind == Kind::Chapter;
    let members: Vec<_> = if passage.is_part {
        after.take_while(|other| !other.is_part).filter(is_chapter).collect()
    } else {
        after.take_while(|other| !is_chapter(other)).collect()
    };
    if let (Kind::Chapter, Some(first)) = (passage.kind, members.first()) {
        blocks.extend([contents(&members), how_to_open(first)]);
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n")
}

fn list(answer: &Answer) -> String {
    let (title, most) = if answer.is_partial {
        ("No passage has all of these words. These have some:", MOST_LISTED)
    } else if answer.whole.is_empty() {
        ("The best matches in SPEC.md:", MOST_LISTED)
    } else {
        ("See also:", MOST_LISTED_BELOW)
    };
    let row = |hit: &Hit| {
        let shown: String = hit.excerpt.chars().take(WIDEST_EXCERPT).collect();
        let rest = if shown.len() < hit.excerpt.len() { "..." } else { "" };
        vec![format!("  {}", hit.passage.key()), shown + rest]
    };
    let mut rows: Vec<_> = answer.hits.iter().take(most).map(row).collect();
    if answer.hits.len() > most {
        rows.push(vec![format!("  and {} more", answer.hits.len() - most)]);
    }
    format!("{title}\n{}\n\n{}", table(&rows, usize::MAX), how_to_open(answer.hits[0].passage))
}

fn how_to_open(example: &Passage) -> String {
    format!("Open one by the name on its left, as in `poolproof explain {}`.", example.key())
}
