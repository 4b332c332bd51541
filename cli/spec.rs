//! SPEC.md, which is built into the command, cut at its headings.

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
    let mut passages: Vec<Passage> = Vec::new();
    let (mut body_start, mut end) = (0, 0);
    let mut in_example = false;
    let mut anchor = None;
    let mut chapter = "";
    let mut questions = 0;
    for line in spec.split_inclusive('\n') {
        end += line.len();
        in_example ^= line.starts_with("```");
        if let Some((id, _)) = line.strip_prefix("<a id=\"").and_then(|rest| rest.split_once('"')) {
            anchor = Some(id);
            continue;
        }
        let anchor = anchor.take();
        match line.trim_end().split_once(' ') {
            Some((level @ ("#" | "##" | "###"), heading)) if !in_example => {
                let kind = if level != "###" {
                    chapter = heading;
                    Kind::Chapter
                } else if anchor == Some(heading) {
                    Kind::Rule
                } else if heading.ends_with('?') {
                    questions += 1;
                    Kind::Question(questions)
                } else {
                    Kind::Topic
                };
                let anchor = anchor.map_or_else(|| slug(heading), str::to_owned);
                let is_part = level == "#";
                passages.push(Passage { kind, is_part, heading, anchor, chapter, body: "" });
                body_start = end;
            }
            _ => {
                if let Some(passage) = passages.last_mut() {
                    passage.body = spec[body_start..end].trim();
                }
            }
        }
    }
    passages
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
    pub fn examples(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.body.split("```pool\n").skip(1).filter_map(|block| block.split("```").next())
    }
}
