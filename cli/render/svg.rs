//! A timeline as a self-contained SVG. Time runs down, beside the statements; each object has a lane.
//!
//! The picture paints its own background, so it reads the same on a light page and a dark one.

use poolproof_harness::Op;
use poolproof_harness::check::{Finding, Level};
use poolproof_harness::timeline::{Cell, Owner, Row, Timeline};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

const STYLE: &str = "text{font:12px 'DejaVu Sans Mono',Menlo,Consolas,monospace;fill:#1f2328}\
    .dim{fill:#59636e}.bold{font-weight:bold}.count{fill:#fff;font-weight:bold;text-anchor:middle}";
const PAPER: &str = "#ffffff";
const RULE: &str = "#afb8c1";
const INK: &str = "#1f2328";
const FAULT: (&str, &str) = ("#cf222e", "#ffe0de");
const CAUSE: (&str, &str) = ("#9a6700", "#fff3c4");
const POOL: &str = "#0969da";

/// In pixels. A character cell is a little wider than in any of the fonts.
const CELL: f64 = 7.4;
const ROW: usize = 26;
const MARGIN: usize = 16;
/// In character cells.
const LONGEST_NAME: usize = 24;
const LONGEST_STATEMENT: usize = 44;
const LONGEST_CAPTION: usize = 150;
const MOST_SHARES: usize = 3;
const MOST_POOL_BARS: u32 = 4;

pub fn draw(timeline: &Timeline, title: &str) -> String {
    let captions = captions(timeline, title);
    let layout = Layout::new(timeline, &captions);
    let mut svg = Canvas(Vec::new());
    svg.rect((0, 0), (layout.width, layout.height), PAPER, 6);
    for (at, (caption, colour)) in captions.iter().enumerate() {
        svg.text(
            (MARGIN, MARGIN + 10 + 18 * at),
            if at == 0 { "bold" } else { "" },
            &[(caption, colour)],
        );
    }
    for (name, &x) in timeline.lanes.iter().zip(&layout.lanes) {
        svg.text((x, layout.top - 10), "bold", &[(&shorten(name, LONGEST_NAME), INK)]);
    }
    svg.line((MARGIN, layout.top), (layout.width - MARGIN, layout.top), RULE, "");
    for (at, row) in timeline.rows.iter().enumerate() {
        draw_statement(&mut svg, &layout, at, row, timeline.finding.as_ref());
    }
    for (lane, &x) in layout.lanes.iter().enumerate() {
        let cells: Vec<&Cell> = timeline.rows.iter().map(|row| &row.cells[lane]).collect();
        draw_lane(&mut svg, (x + 10, layout.top), &cells);
    }
    svg.text((MARGIN, layout.height - MARGIN + 2), "", &[(LEGEND, "#59636e")]);

    let (Layout { width, height, .. }, title, body) =
        (layout, escape(&captions[0].0), svg.0.join("\n"));
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" role=\"img\">\n<title>{title}</title>\n\
         <style>{STYLE}</style>\n{body}\n</svg>"
    )
}

const LEGEND: &str = "circle: count, then its holders   dashes: end of frame   bars: nested pools";

fn captions(timeline: &Timeline, title: &str) -> Vec<(String, &'static str)> {
    let mut captions = vec![(title.to_owned(), INK)];
    if let Some(finding) = &timeline.finding {
        let rule = finding.rule.map_or("", |rule| rule.id());
        captions.push((format!("{rule}: {}", finding.message.replace('`', "")), accent(finding).0));
        if let Some(cause) =
            finding.cause.as_ref().filter(|_| !timeline.rows.iter().any(|row| row.is_cause))
        {
            captions.push((
                format!("The cause is on line {}, outside the steps shown.", cause.line),
                CAUSE.0,
            ));
        }
    }
    let Timeline { rows, lanes, steps, objects, .. } = timeline;
    if let (Some(first), Some(last), true) =
        (rows.first(), rows.last(), rows.len() < *steps || lanes.len() < *objects)
    {
        let (from, to, shown) = (first.position + 1, last.position + 1, lanes.len());
        let note = format!(
            "Too large to draw whole: showing steps {from} to {to} of {steps}, and {shown} of {objects} objects."
        );
        captions.push((note, INK));
    }
    captions.into_iter().map(|(text, colour)| (shorten(&text, LONGEST_CAPTION), colour)).collect()
}

fn accent(finding: &Finding) -> (&'static str, &'static str) {
    if finding.level == Level::Fault { FAULT } else { CAUSE }
}

/// Where things go, in pixels.
struct Layout {
    top: usize,
    tags: usize,
    statements: usize,
    pool_bars: usize,
    lanes: Vec<usize>,
    width: usize,
    height: usize,
}

fn pixels(cells: usize) -> usize {
    (cells as f64 * CELL).ceil() as usize
}

impl Layout {
    fn new(timeline: &Timeline, captions: &[(String, &str)]) -> Layout {
        let widest =
            |width: &dyn Fn(&Row) -> usize| timeline.rows.iter().map(width).max().unwrap_or(0);
        let top = MARGIN + 18 * captions.len() + 30;
        let pool_bars = MARGIN + pixels(widest(&|row| row.line.to_string().len())) + 8;
        let statements =
            pool_bars + 6 * widest(&|row| row.nested_pools.min(MOST_POOL_BARS) as usize) + 4;
        let mut x =
            statements + pixels(widest(&|row| row.statement.width().min(LONGEST_STATEMENT))) + 24;
        let mut lanes = Vec::new();
        for (lane, name) in timeline.lanes.iter().enumerate() {
            lanes.push(x);
            let label = |row: &Row| label(&row.cells[lane]).iter().map(|part| part.0.width()).sum();
            x += pixels(name.width().min(LONGEST_NAME)).max(26 + pixels(widest(&label))) + 18;
        }
        let longest_text =
            captions.iter().map(|caption| caption.0.width()).fold(LEGEND.len(), usize::max);
        let width = (x + pixels("warning".len()) + MARGIN).max(2 * MARGIN + pixels(longest_text));
        let tags = width - MARGIN - pixels("warning".len());
        Layout {
            top,
            tags,
            statements,
            pool_bars,
            lanes,
            width,
            height: top + ROW * timeline.rows.len() + 2 * MARGIN + 10,
        }
    }
}

fn draw_statement(
    svg: &mut Canvas,
    layout: &Layout,
    at: usize,
    row: &Row,
    finding: Option<&Finding>,
) {
    let (top, baseline) = (layout.top + ROW * at, layout.top + ROW * at + 17);
    let tag = match finding {
        Some(finding) if row.is_finding => Some((finding.level.name(), accent(finding))),
        _ => row.is_cause.then_some(("cause", CAUSE)),
    };
    if let Some((tag, (strong, pale))) = tag {
        svg.rect((MARGIN - 6, top + 1), (layout.width - 2 * MARGIN + 12, ROW - 2), pale, 4);
        svg.text((layout.tags, baseline), "bold", &[(tag, strong)]);
    }
    for depth in 0..row.nested_pools.min(MOST_POOL_BARS) as usize {
        svg.rect((layout.pool_bars + 6 * depth, top), (3, ROW), POOL, 0);
    }
    let drains = matches!(row.op, Op::Push | Op::Pop | Op::Drain | Op::Frame | Op::Shutdown);
    svg.text((MARGIN, baseline), "dim", &[(&row.line.to_string(), "")]);
    let statement = shorten(&row.statement, LONGEST_STATEMENT);
    svg.text((layout.statements, baseline), "", &[(&statement, if drains { POOL } else { INK })]);
    if row.op == Op::Frame {
        svg.line((MARGIN, top + ROW), (layout.width - MARGIN, top + ROW), POOL, "5 4");
    }
}

fn draw_lane(svg: &mut Canvas, (x, top): (usize, usize), cells: &[&Cell]) {
    let middle = |at: usize| top + ROW * at + ROW / 2;
    for (at, _) in cells.iter().enumerate().filter(|(_, cell)| cell.count > 0) {
        svg.rect(
            (x - 2, middle(at)),
            (4, if at + 1 < cells.len() { ROW } else { ROW / 2 }),
            RULE,
            0,
        );
    }
    for (at, cell) in cells.iter().enumerate() {
        let before =
            at.checked_sub(1).map(|at| (cells[at].count, &cells[at].shares, cells[at].made));
        if cell.faulted || cell.made && before != Some((cell.count, &cell.shares, cell.made)) {
            let colour = if cell.faulted {
                FAULT.0
            } else if cell.count == 0 {
                "#6e7781"
            } else {
                INK
            };
            let count = if cell.count > 99 { "+".to_owned() } else { cell.count.to_string() };
            svg.0.push(format!(
                "<circle cx=\"{x}\" cy=\"{}\" r=\"10\" fill=\"{colour}\"/>",
                middle(at)
            ));
            svg.text((x, middle(at) + 4), "count", &[(&count, "")]);
            let label = label(cell);
            let parts: Vec<_> =
                label.iter().map(|(text, colour)| (text.as_str(), *colour)).collect();
            svg.text((x + 16, middle(at) + 4), "", &parts);
        }
    }
}

/// The holders, each in the colour of its kind.
fn label(cell: &Cell) -> Vec<(String, &'static str)> {
    if cell.count == 0 {
        return vec![(if cell.made { "destroyed" } else { "not made" }.to_owned(), "#59636e")];
    }
    let share = |(owner, times): &(Owner, i64)| {
        let (name, colour) = match owner {
            Owner::Caller if *times < 0 => return (format!("caller owes {}", -times), FAULT.0),
            Owner::Caller => ("caller".to_owned(), INK),
            Owner::Pool(0) => ("pool".to_owned(), POOL),
            Owner::Pool(depth) => (format!("pool {depth}"), POOL),
            Owner::Parent(name) => (format!("under {}", shorten(name, LONGEST_NAME)), "#1a7f37"),
            Owner::ChildList(name) => {
                (format!("list of {}", shorten(name, LONGEST_NAME)), "#1a7f37")
            }
            Owner::Container(name) => (format!("in {}", shorten(name, LONGEST_NAME)), "#8250df"),
            Owner::Others => ("others".to_owned(), INK),
            Owner::Nobody => ("nobody".to_owned(), FAULT.0),
            _ => unreachable!("the command does not know {owner:?}"),
        };
        (if *times > 1 { format!("{name} ×{times}") } else { name }, colour)
    };
    let mut parts: Vec<_> = cell.shares.iter().take(MOST_SHARES).map(share).collect();
    if cell.shares.len() > MOST_SHARES {
        let references: i64 = cell.shares[MOST_SHARES..].iter().map(|(_, times)| times).sum();
        parts.push((format!("{references} more"), INK));
    }
    if cell.count > 99 {
        parts.push((format!("count {}", cell.count), INK));
    }
    let last = parts.len().saturating_sub(1);
    parts[..last].iter_mut().for_each(|part| part.0 += ", ");
    parts
}

fn shorten(text: &str, most_cells: usize) -> String {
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
    let legal =
        text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}");
    legal.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

type Point = (usize, usize);

struct Canvas(Vec<String>);

impl Canvas {
    fn rect(&mut self, (x, y): Point, (width, height): Point, fill: &str, radius: usize) {
        self.0.push(format!(
            "<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" rx=\"{radius}\" fill=\"{fill}\"/>"
        ));
    }

    fn line(&mut self, (x1, y1): Point, (x2, y2): Point, stroke: &str, dashes: &str) {
        let dashes = if dashes.is_empty() { "none" } else { dashes };
        self.0.push(format!(
            "<path d=\"M{x1} {y1}L{x2} {y2}\" stroke=\"{stroke}\" stroke-dasharray=\"{dashes}\"/>"
        ));
    }

    /// Each part is a text and its colour, or no colour to take that of `class`.
    fn text(&mut self, (x, y): Point, class: &str, parts: &[(&str, &str)]) {
        let span = |&(text, colour): &(&str, &str)| match colour {
            "" => escape(text),
            _ => format!("<tspan fill=\"{colour}\">{}</tspan>", escape(text)),
        };
        let spans: String = parts.iter().map(span).collect();
        self.0.push(format!(
            "<text x=\"{x}\" y=\"{y}\" class=\"{class}\" xml:space=\"preserve\">{spans}</text>"
        ));
    }
}
