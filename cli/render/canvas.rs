//! The elements of an SVG picture.

use super::legend::Term;
use poolproof_harness::program::steers_terminal;
use std::collections::BTreeSet;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

const STYLE: &str = "text{font:12px 'DejaVu Sans Mono',Menlo,Consolas,monospace;fill:#1f2328}\
    .dim{fill:#59636e}.bold{font-weight:bold}.count{fill:#fff;font-weight:bold;text-anchor:middle}";
const PAPER: &str = "#ffffff";
pub const RULE: &str = "#afb8c1";

pub fn shorten(text: &str, most_cells: usize) -> String {
    if text.width() <= most_cells {
        return text.to_owned();
    }
    let mut used = 0;
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used < most_cells
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

fn escape(text: &str) -> String {
    // A picture reorders text as a terminal does.
    let is_illegal = |c| steers_terminal(c) || matches!(c, '\n' | '\t' | '\u{fffe}' | '\u{ffff}');
    let legal = text.replace(is_illegal, "\u{fffd}");
    legal.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

type Point = (usize, usize);

#[derive(Default)]
pub struct Canvas {
    pub elements: Vec<String>,
    /// What the legend has to explain.
    pub terms: BTreeSet<Term>,
}

impl Canvas {
    pub fn rect(&mut self, (x, y): Point, (width, height): Point, fill: &str, radius: usize) {
        self.elements.push(format!(
            "<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" rx=\"{radius}\" fill=\"{fill}\"/>"
        ));
    }

    pub fn line(&mut self, (x1, y1): Point, (x2, y2): Point, stroke: &str, dashes: &str) {
        let dashes = if dashes.is_empty() { "none" } else { dashes };
        self.elements.push(format!(
            "<path d=\"M{x1} {y1}L{x2} {y2}\" stroke=\"{stroke}\" stroke-dasharray=\"{dashes}\"/>"
        ));
    }

    /// Each part is a text and its colour, or no colour to take that of `class`.
    pub fn text(&mut self, (x, y): Point, class: &str, parts: &[(&str, &str)]) {
        let span = |&(text, colour): &(&str, &str)| match colour {
            "" => escape(text),
            _ => format!("<tspan fill=\"{colour}\">{}</tspan>", escape(text)),
        };
        if parts.iter().any(|(text, _)| text.contains('…')) {
            self.terms.insert(Term::Ellipsis);
        }
        let spans: String = parts.iter().map(span).collect();
        self.elements.push(format!(
            "<text x=\"{x}\" y=\"{y}\" class=\"{class}\" xml:space=\"preserve\">{spans}</text>"
        ));
    }

    pub fn curve(&mut self, points: impl Iterator<Item = Point>, stroke: &str, dashes: &str) {
        let points = Vec::from_iter(points.map(|(x, y)| format!("{x},{y}"))).join(" ");
        let dashes = if dashes.is_empty() { "none" } else { dashes };
        self.elements.push(format!(
            "<polyline points=\"{points}\" fill=\"none\" stroke=\"{stroke}\" stroke-width=\"2\" stroke-dasharray=\"{dashes}\"/>"
        ));
    }

    pub fn finish(self, (width, height): Point, title: &str) -> String {
        let mut paper = Canvas::default();
        paper.rect((0, 0), (width, height), PAPER, 6);
        let body = [paper.elements, self.elements].concat().join("\n");
        let title = escape(title);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" role=\"img\">\n<title>{title}</title>\n\
         <style>{STYLE}</style>\n{body}\n</svg>"
        )
    }
}
