//! `poolproof timeline`

use crate::args::Timeline;
use crate::console::{Console, Status, Unusable, printable};
use crate::guard::{is_same_file, is_standard_input};
use crate::input;
use crate::progress::Progress;
use crate::render::svg;
use poolproof_harness::check::assumed_services;
use poolproof_harness::timeline::timeline;

pub fn run(args: &Timeline, console: &mut Console) -> Result<Status, Unusable> {
    refuse_to_replace_a_scenario(args)?;
    let document = input::pick(&args.pick)?;
    let scenario = &document.scenarios[0];
    if let several @ 2.. = document.scenarios.len() {
        console.aside(format!(
            "note: drawing the first of {several} scenarios; --scenario TITLE picks another"
        ));
    }
    let engine = args.engine.clone().unwrap_or_else(|| scenario.engines().swap_remove(0));
    let progress = Progress::start("drawing", "picture");
    let timeline = timeline(scenario, &engine);
    drop(progress);
    let is_assumed = assumed_services(scenario, &engine).is_some();
    let version = engine.title() + if is_assumed { ", whose services were not run" } else { "" };
    let title = scenario.title().unwrap_or(&document.name);
    let picture = svg::draw(&timeline, &format!("{title} ({version})"));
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

fn refuse_to_replace_a_scenario(args: &Timeline) -> Result<(), Unusable> {
    let output = &args.output;
    if input::is_dash(output) {
        return Ok(());
    }
    let file = &args.pick.file;
    let is_input =
        if input::is_dash(file) { is_standard_input(output) } else { is_same_file(file, output) };
    let objection = if output.is_file() && is_input {
        "is the scenario itself"
    } else if input::is_scenario_name(output)
        || output.canonicalize().is_ok_and(|target| input::is_scenario_name(&target))
    {
        "names a scenario file; the picture is an .svg"
    } else {
        return Ok(());
    };
    Err(Unusable::new(format!("{} {objection}", printable(output))))
}
