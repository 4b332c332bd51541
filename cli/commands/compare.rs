//! `poolproof compare`

use crate::args::{Compare, TextFormat};
use crate::console::{Console, Status, Unusable};
use crate::input;
use crate::progress::Progress;
use crate::render::{Origin, comparison, verdicts};
use poolproof_check::versions::{compare_design, side_by_side};

pub fn run(args: &Compare, console: &mut Console) -> Result<Status, Unusable> {
    let document = input::pick(&args.pick)?;
    let progress = Progress::start("comparing", "scenario");
    let mut blocks = Vec::new();
    for scenario in &document.scenarios {
        let origin = Origin { document: &document, scenario };
        blocks.push(if scenario.is_design() {
            let count = |states| progress.add_states(states);
            let compared = compare_design(scenario, args.search.limits(&count));
            match args.format {
                TextFormat::Human => verdicts::human(&compared, &origin),
                TextFormat::Markdown => verdicts::markdown(&compared, &origin, &args.spec_url),
            }
        } else {
            let compared = side_by_side(scenario);
            match args.format {
                TextFormat::Human => comparison::human(&compared, &origin),
                TextFormat::Markdown => comparison::markdown(&compared, &origin, &args.spec_url),
            }
        });
        progress.advance();
    }
    drop(progress);
    console.say(blocks.join("\n\n"));
    Ok(Status::Fine)
}
