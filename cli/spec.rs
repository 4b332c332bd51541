//! SPEC.md, which is built into the command, cut at its headings.

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Parser, Tag};

const SPEC: &str = include_str!("../SPEC.md");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Under `#` or `##`, up to the first rule or question.
    Chapter,
    /// Under a `###` that repeats the anchor above it.
    Rule,
    /// Under a `###` that asks something. They are numbered from 1.
    Question(usize),
    /// Under any other `###`.
    Topic,
}

/// A heading, and the text up to the next.
pub struct Passage {
    pub kind: Kind,
    /// Whether it is under `#`, and so opens several chapters.
    pub is_part: bool,
    /// For a rule, its id.
    pub heading: &'static str,
    /// What follows `#` in a link to it.
    pub anchor: String,
    /// The heading of the chapter that it is in.
    pub chapter: &'static str,
    /// Markdown, without the heading.
    pub body: &'static str,
}

impl Passage {
    /// What to write after `poolproof explain` to get it.
    pub fn key(&self) -> String {
        match self.kind {
            Kind::Question(number) => format!("question {number}"),
            Kind::Chapter | Kind::Rule | Kind::Topic => self.anchor.clone(),
        }
    }
}

pub fn passages() -> Vec<Passage> {
    cut(SPEC)
}

pub fn cut(spec: &'static str) -> Vec<Passage> {
    let headings = headings(spec);
    let mut passages = Vec::new();
    let mut chapter = "";
    let mut questions = 0;
    for (position, &Heading { level, text, anchor, end, .. }) in headings.iter().enumerate() {
        let kind = if level < HeadingLevel::H3 {
            chapter = text;
            Kind::Chapter
        } else if anchor == Some(text) {
            Kind::Rule
        } else if text.ends_with('?') {
            questions += 1;
            Kind::Question(questions)
        } else {
            Kind::Topic
        };
        let next = headings.get(position + 1).map_or(spec.len(), |next| next.start);
        passages.push(Passage {
            kind,
            is_part: level == HeadingLevel::H1,
            heading: text,
            anchor: anchor.map_or_else(|| slug(text), str::to_owned),
            chapter,
            body: spec[end..next].trim(),
        });
    }
    passages
}

struct Heading {
    level: HeadingLevel,
    text: &'static str,
    /// The id of an `<a>` on the line above.
    anchor: Option<&'static str>,
    /// The bytes that it takes, with that line.
    start: usize,
    end: usize,
}

/// The headings down to `###`.
fn headings(spec: &'static str) -> Vec<Heading> {
    let mut headings = Vec::new();
    let mut last_anchor = None;
    for (event, range) in Parser::new(spec).into_offset_iter() {
        let source = &spec[range.clone()];
        match event {
            Event::InlineHtml(_) => {
                let id = source.strip_prefix("<a id=\"").and_then(|id| id.strip_suffix("\">"));
                last_anchor = id.map(|id| (id, range.start)).or(last_anchor);
            }
            Event::Start(Tag::Heading { level, .. }) if level <= HeadingLevel::H3 => {
                let above = last_anchor
                    .take()
                    .filter(|&(_, at)| spec[at..range.start].lines().count() == 1);
                headings.push(Heading {
                    level,
                    text: source.trim_start_matches('#').trim(),
                    anchor: above.map(|(id, _)| id),
                    start: above.map_or(range.start, |(_, at)| at),
                    end: range.end,
                });
            }
            _ => {}
        }
    }
    headings
}

/// The anchor that GitHub gives a heading.
pub fn slug(heading: &str) -> String {
    let is_kept = |c: &char| c.is_alphanumeric() || matches!(c, '-' | '_');
    heading.to_lowercase().replace(' ', "-").chars().filter(is_kept).collect()
}

/// One rule.
pub struct Section {
    pub id: &'static str,
    pub chapter: &'static str,
    pub body: &'static str,
}

pub fn sections() -> Vec<Section> {
    let rules = passages().into_iter().filter(|passage| passage.kind == Kind::Rule);
    rules.map(|rule| Section { id: rule.heading, chapter: rule.chapter, body: rule.body }).collect()
}

impl Section {
    /// The scenarios in its `pool` code blocks.
    pub fn examples(&self) -> impl Iterator<Item = String> + use<> {
        let mut events = Parser::new(self.body);
        let opens_example = |event: Event| {
            event == Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced("pool".into())))
        };
        std::iter::from_fn(move || events.any(opens_example).then(|| code(&mut events)))
    }
}

/// The text of the code block whose start was the last of `events` to be taken.
pub fn code<'a>(events: impl Iterator<Item = Event<'a>>) -> String {
    let text = |event| if let Event::Text(text) = event { Some(text.into_string()) } else { None };
    events.map_while(text).collect()
}
