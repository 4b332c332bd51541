//! `poolproof compare`

use crate::args::{Compare, TextFormat};
use crate::console::{Console, Status, Unusable};
use crate::input;
use crate::progress::Progress;
use crate::render::{Origin, comparison};
use poolproof_check::versions::side_by_side;

pub fn run(args: &Compare, console: &mut Console) -> Result<Status, Unusable> {
    let document = input::pick(&args.pick)?;
    let progress = Progress::start("comparing", "scenario");
    let mut blocks = Vec::new();
    for scenario in &document.scenarios {
        let compared = side_by_side(scenario);
        let origin = Origin { document: &document, scenario };
        blocks.push(match args.format {
            TextFormat::Human => comparison::human(&compared, &origin),
            TextFormat::Markdown => comparison::markdown(&compared, &origin, &args.spec_url),
        });
        progress.advance();
    }
    drop(progress);
    console.say(blocks.join("\n\n"));
    Ok(Status::Fine)
}
