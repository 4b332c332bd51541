//! `poolproof timeline`

use crate::args::Timeline;
use crate::console::{Console, Status, Unusable, printable};
use crate::guard::Output;
use crate::input;
use crate::progress::Progress;
use crate::render::svg;
use poolproof_check::timeline::timeline_within;
use poolproof_check::{assumed_services, play_line};

pub fn run(args: &Timeline, console: &mut Console) -> Result<Status, Unusable> {
    let document = input::pick(&args.pick)?;
    let scenario = &document.scenarios[0];
    if let several @ 2.. = document.scenarios.len() {
        console.aside(format!(
            "note: drawing the first of {several} scenarios; --scenario TITLE picks another"
        ));
    }
    let engine = args.engine.clone().unwrap_or_else(|| scenario.engines().swap_remove(0));
    let progress = Progress::start("drawing", "picture");
    let count = |states| progress.add_states(states);
    let timeline = timeline_within(scenario, &engine, args.search.limits(&count));
    drop(progress);
    if timeline.finding.is_none() && play_line(scenario).is_some() {
        console.aside("note: no order that was tried has a finding, so this draws the set-up");
    }
    let is_assumed = assumed_services(scenario, &engine).is_some();
    let version = engine.title() + if is_assumed { ", whose services were not run" } else { "" };
    let title = scenario.title().unwrap_or(&document.name);
    let picture = svg::draw(&timeline, &format!("{title} ({version})"));
    if input::is_dash(&args.output) {
        console.say(picture);
        return Ok(Status::Fine);
    }
    Output::Picture.write(&args.output, &(picture + "\n"), console)?;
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
