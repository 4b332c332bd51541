//! `poolproof explain`

use crate::console::{Console, Status, Unusable};
use crate::render::table::table;
use crate::spec::{Section, sections};
use poolproof_harness::near;

pub fn run(rule: Option<&str>, console: &mut Console) -> Result<Status, Unusable> {
    let sections = sections();
    let Some(wanted) = rule.map(|rule| rule.trim_start_matches("SPEC.md").trim_start_matches('#'))
    else {
        console.say(index(&sections));
        return Ok(Status::Fine);
    };
    let Some(section) = sections.iter().find(|section| section.id.eq_ignore_ascii_case(wanted))
    else {
        let hint = match near(wanted, sections.iter().map(|section| section.id)).join(", ") {
            ids if ids.is_empty() => "`poolproof explain` lists them".to_owned(),
            ids => format!("did you mean {ids}?"),
        };
        return Err(Unusable::new(format!("there is no rule `{wanted}`; {hint}")));
    };
    console.say(format!("{}\n\n{}", section.id, for_terminal(section.body)));
    Ok(Status::Fine)
}

fn index(sections: &[Section]) -> String {
    let chapter = |rules: &[Section]| {
        let row = |rule: &Section| vec![format!("  {:22}", rule.id), first_sentence(rule.body)];
        format!(
            "{}\n{}",
            rules[0].chapter,
            table(&rules.iter().map(row).collect::<Vec<_>>(), usize::MAX)
        )
    };
    sections
        .chunk_by(|one, next| one.chapter == next.chapter)
        .map(chapter)
        .collect::<Vec<_>>()
        .join("\n\n")
}

fn first_sentence(body: &str) -> String {
    let paragraph = without_links(body.split("\n\n").next().unwrap_or("")).replace('\n', " ");
    paragraph.split_inclusive(". ").next().unwrap_or("").trim_end().to_owned()
}

/// Indents the examples in place of their fences.
fn for_terminal(body: &str) -> String {
    let mut in_example = false;
    let text = without_links(body);
    let lines = text.lines().filter_map(|line| {
        in_example ^= line.starts_with("```");
        let indent = if in_example && !line.is_empty() { "    " } else { "" };
        (!line.starts_with("```")).then(|| format!("{indent}{line}"))
    });
    lines.collect::<Vec<_>>().join("\n")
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
