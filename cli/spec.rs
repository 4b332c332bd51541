//! The rules of SPEC.md, which is built into the command.

const SPEC: &str = include_str!("../SPEC.md");

/// One rule: an anchor, a heading with the same id, and text up to the next heading.
pub struct Section {
    pub id: &'static str,
    /// The heading of the chapter that it is in.
    pub chapter: &'static str,
    /// Markdown, without the heading.
    pub body: &'static str,
}

pub fn sections() -> Vec<Section> {
    let chapters = SPEC.split("\n## ").skip(1).filter_map(|chapter| chapter.split_once('\n'));
    let in_chapter = |(chapter, text): (&'static str, &'static str)| {
        text.split("<a id=\"").skip(1).filter_map(move |rule| {
            let (id, rest) = rule.split_once("\"></a>\n### ")?;
            Some(Section { id, chapter, body: rest.strip_prefix(id)?.trim() })
        })
    };
    chapters.flat_map(in_chapter).collect()
}

impl Section {
    /// The scenarios in its `pool` code blocks.
    pub fn examples(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.body.split("```pool\n").skip(1).filter_map(|block| block.split("```").next())
    }
}
