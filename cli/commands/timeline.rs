//! `poolproof timeline`

use crate::args::Timeline;
use crate::console::{Console, Status, Unusable, printable};
use crate::input;
use crate::render::svg;
use poolproof_harness::timeline::timeline;

pub fn run(args: &Timeline, console: &mut Console) -> Result<Status, Unusable> {
    let document = input::pick(&args.pick)?;
    if args
        .output
        .canonicalize()
        .is_ok_and(|output| args.pick.file.canonicalize().is_ok_and(|file| file == output))
    {
        return Err(Unusable::new(format!("{} is the scenario itself", printable(&args.output))));
    }
    let scenario = &document.scenarios[0];
    if let several @ 2.. = document.scenarios.len() {
        console.aside(format!(
            "note: drawing the first of {several} scenarios; --scenario TITLE picks another"
        ));
    }
    let engine = args.engine.clone().unwrap_or_else(|| scenario.engines().swap_remove(0));
    let timeline = timeline(scenario, &engine);
    let picture = svg::draw(
        &timeline,
        &format!("{} (engine {engine})", scenario.title().unwrap_or(&document.name)),
    );
    if input::is_dash(&args.output) {
        console.say(picture);
        return Ok(Status::Fine);
    }
    super::write(&args.output, &(picture + "\n"))?;
    let (steps, objects) =
        ((timeline.rows.len(), timeline.steps), (timeline.lanes.len(), timeline.objects));
    let path = printable(&args.output);
    console.say(if steps.0 == steps.1 && objects.0 == objects.1 {
        format!("wrote {path}")
    } else {
        format!(
            "wrote {path}; too large to draw whole, it shows {} of {} steps and {} of {} objects",
            steps.0, steps.1, objects.0, objects.1
        )
    });
    Ok(Status::Fine)
}
