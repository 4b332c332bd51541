//! Diagnostics as Markdown, for a review.

use super::diagnostic::{Column, Diagnostic, Mark, MarkedPlace, Marks, Note, Row, Table, Text};
use super::order::in_code;

/// The blocks of a diagnostic after its heading, in the order of these fields.
#[derive(Default)]
struct Blocks {
    /// What stands above the marked lines.
    lead: Vec<String>,
    evidence: Vec<String>,
    /// The lines of a list, with a diff after an item that has one.
    advice: Vec<String>,
}

pub fn render(diagnostic: &Diagnostic, spec_url: &str) -> String {
    let Diagnostic { level, rule, headline, marks, notes, .. } = diagnostic;
    let link = rule.map(|id| rule_link(id, spec_url)).unwrap_or_default();
    let heading = format!("### {}{link}: {}", level.name(), inline(headline));
    let mut blocks = Blocks { evidence: Vec::from_iter(marked_lines(marks)), ..Blocks::default() };
    notes.iter().for_each(|note| blocks.add(note));
    let advice = blocks.advice.join("\n").trim_end().to_owned();
    let mut all = [vec![heading], blocks.lead, blocks.evidence, vec![advice]].concat();
    all.retain(|block| !block.is_empty());
    all.join("\n\n") + "\n"
}

/// A note that belongs to no finding.
pub fn caveat(caveat: &Text) -> String {
    format!("**Note:** {}\n", inline(caveat))
}

impl Blocks {
    fn add(&mut self, note: &Note) {
        match note {
            Note::Scenario { file, line, title, engines } => {
                let title = title.as_ref().map(|title| format!(", scenario {}", text(title)));
                let title = title.unwrap_or_default();
                self.lead.push(format!("In {}, line {line}{title}, {engines}.", text(file)));
            }
            Note::Class(class) => self.lead.push(format!("Class {}.", text(class))),
            Note::Assumption(clause) => self.lead.push(format!("**Note:** {clause}.")),
            Note::Unquoted(reasons) => {
                self.evidence.extend(reasons.iter().map(|it| format!("**Source:** {}.", text(it))));
            }
            Note::Order { versions, events } => {
                self.lead.push(format!("**Order{versions}:** {}.", prose(&in_code(events))));
            }
            Note::Table(rows) => self.evidence.push(table(rows)),
            Note::LastWords { versions, words } => {
                self.evidence.push(format!("The subject's last words{versions}:"));
                self.evidence.push(fenced("text", words));
            }
            Note::Suspects(clause) => self.advice.push(format!("- **Suspects:** {clause}.")),
            Note::EngineWould { versions, would } => {
                self.advice.push(format!("- **The engine**{versions} would {}.", inline(would)));
            }
            Note::Fix { versions, fix, diff } => {
                self.advice.push(format!("- **Fix{versions}:** {}.", inline(fix)));
                self.advice.extend(diff.iter().map(|diff| format!("\n{}\n", fenced("diff", diff))));
            }
        }
    }
}

fn marked_lines(marks: &Marks) -> Option<String> {
    let mut rows = Vec::new();
    match marks {
        Marks::InFile { source, marks, .. } => {
            for Mark { line, span, label, .. } in marks {
                let code = &source.line(*line)[span.clone()];
                let arrow = if label.is_empty() { "" } else { "  <- " };
                rows.push(format!("{line:>4} | {code}{arrow}{label}"));
            }
        }
        Marks::AtPlaces { places, left_out } => {
            for MarkedPlace { description, code, mark, .. } in places {
                rows.push(description.clone());
                rows.extend(code.iter().map(|code| format!("    {}", code.trim_start())));
                if !mark.label.is_empty() {
                    rows.push(format!("    ^ {}", mark.label));
                }
            }
            rows.extend(left_out.iter().map(|words| format!("... {words}")));
        }
    }
    (!rows.is_empty()).then(|| fenced("text", &rows.join("\n")))
}

fn table(Table { columns, rows, .. }: &Table) -> String {
    let heading_and_ruler = |column: &Column| match column {
        Column::Numbers(heading) => ((*heading).to_owned(), "--:"),
        Column::Words(heading) => (in_cell(heading), "---"),
    };
    let (headings, rulers): (Vec<_>, Vec<_>) = columns.iter().map(heading_and_ruler).unzip();
    let mut lines =
        vec![format!("| {} |", headings.join(" | ")), format!("|{}|", rulers.join("|"))];
    lines.extend(rows.iter().map(|row| match row {
        Row::Entry { cells, .. } => {
            format!("| {} |", cells.iter().map(in_cell).collect::<Vec<_>>().join(" | "))
        }
        Row::Gap(words) => format!("{}({words}) |", "| ".repeat(columns.len())),
    }));
    lines.join("\n")
}

/// A link to the rule, after a space.
pub(super) fn rule_link(id: &str, spec_url: &str) -> String {
    let escape = |c: char| match c {
        '\0'..=' ' | '(' | ')' | '<' | '>' | '\\' | '`' | '|' => format!("%{:02X}", u32::from(c)),
        _ => c.to_string(),
    };
    let url: String = spec_url.chars().map(escape).collect();
    format!(" [`{id}`]({url}#{id})")
}

/// Anyone's text, with nothing in it that Markdown or HTML would act on.
pub fn text(raw: &str) -> String {
    let escape = |(at, c): (usize, char)| match c {
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '\n' => " ".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '!' | '#' | '$' | '@' | ':' => {
            format!("\\{c}")
        }
        // GitHub makes a link of a bare `www.`.
        '.' if ends_in_www(&raw[..at]) => "\\.".to_owned(),
        _ => c.to_string(),
    };
    raw.char_indices().map(escape).collect()
}

fn ends_in_www(text: &str) -> bool {
    text.as_bytes().last_chunk::<3>().is_some_and(|end| end.eq_ignore_ascii_case(b"www"))
}

/// A sentence with code between backticks.
pub fn prose(sentence: &str) -> String {
    inline(&Text::Prose(sentence.to_owned()))
}

fn inline(words: &Text) -> String {
    with_code(words, |code| format!("`{code}`"))
}

fn in_cell(words: &Text) -> String {
    with_code(words, code_in_cell)
}

fn with_code(words: &Text, code: impl Fn(&str) -> String) -> String {
    let raw = words.as_str();
    // Backticks side by side would be read as a longer delimiter.
    let has_spans = raw.matches('`').count().is_multiple_of(2) && !raw.contains("``");
    if matches!(words, Text::Plain(_)) || !has_spans {
        return text(raw);
    }
    let parts = raw.split('`').zip([false, true].into_iter().cycle());
    // A colon before a space starts neither an emoji nor a link.
    let part =
        |(part, is_code)| if is_code { code(part) } else { text(part).replace("\\: ", ": ") };
    parts.map(part).collect()
}

/// A `|` ends a table's cell even in code, and readers disagree on how to escape it there, so code
/// that has one is written as text.
pub(super) fn code_in_cell(code: &str) -> String {
    if code.contains('|') { text(code) } else { format!("`{code}`") }
}

fn fenced(language: &str, content: &str) -> String {
    let longest_run = content.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{content}\n{fence}")
}
