//! A census as an SVG: the lines whose objects rose most, over the frames.

use super::census::{caption, label};
use crate::render::canvas::{Canvas, RULE, shorten};
use poolproof_trace::{Call, Census, Tally};

/// Apart for most kinds of colour blindness.
const COLOURS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#1f2328"];
const LEFT: usize = 72;
const TOP: usize = 56;
const WIDTH: usize = 760;
const HEIGHT: usize = 280;
const ROW: usize = 18;
const LONGEST_TEXT: usize = 104;

pub fn draw(census: &Census) -> String {
    let tallies: Vec<&Tally> =
        census.tallies.iter().filter(|it| it.line.is_some()).take(COLOURS.len()).collect();
    let most = tallies.iter().flat_map(|it| &it.counts).copied().max().unwrap_or(0).max(1);
    let last = census.frames.last().copied().unwrap_or(0).max(1);
    let x = |frame: u64| LEFT + (frame * WIDTH as u64 / last) as usize;
    let y = |count: u64| {
        TOP + HEIGHT - (u128::from(count) * HEIGHT as u128 / u128::from(most)) as usize
    };

    let mut svg = Canvas::default();
    svg.text((16, 24), "bold", &[(&shorten(&caption(census), LONGEST_TEXT), "")]);
    for count in [0, most / 2, most] {
        svg.line((LEFT, y(count)), (LEFT + WIDTH, y(count)), RULE, "");
        svg.text((8, y(count) + 4), "dim", &[(&format!("{count:>8}"), "")]);
    }
    for frame in [0, last / 2, last] {
        svg.text((x(frame) - 24, TOP + HEIGHT + ROW), "dim", &[(&format!("frame {frame}"), "")]);
    }
    let mut free_from = 0;
    for visit in &census.visits {
        let at = x(census.frames[visit.sample]);
        svg.line((at, TOP), (at, TOP + HEIGHT), RULE, "3 3");
        if at >= free_from {
            svg.text((at - 7, TOP - 6), "dim", &[(&format!("#{}", visit.number), "")]);
            free_from = at + 36;
        }
    }
    let mut bottom = TOP + HEIGHT + 2 * ROW;
    for (tally, colour) in tallies.iter().zip(COLOURS) {
        // The references of a line often equal the objects of another, and both must show.
        let is_retain = tally.line.as_ref().is_some_and(|line| line.0 == Call::Retain);
        let (what, dashes) =
            if is_retain { ("references from", "6 6") } else { ("objects from", "") };
        let points =
            census.frames.iter().zip(&tally.counts).map(|(&frame, &count)| (x(frame), y(count)));
        svg.curve(points, colour, dashes);
        bottom += ROW;
        svg.curve([(16, bottom - 4), (46, bottom - 4)].into_iter(), colour, dashes);
        svg.text(
            (54, bottom),
            "",
            &[(&shorten(&format!("{what} {}", label(tally)), LONGEST_TEXT), "")],
        );
    }
    svg.finish((LEFT + WIDTH + 80, bottom + ROW), &caption(census))
}
