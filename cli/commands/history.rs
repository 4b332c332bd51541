//! `poolproof history`

use crate::args::{Format, History};
use crate::console::{Console, Status, Unusable, printable};
use crate::render::blame::{life, plain};
use crate::traces;

pub fn run(args: &History, console: &mut Console) -> Result<Status, Unusable> {
    let question = &args.question;
    let trace = traces::open(&question.trace, &question.symbols)?;
    let found = poolproof_trace::life(&trace, &args.object)
        .map_err(|why| Unusable::new(format!("{}: {}", printable(&question.trace), plain(&why))))?;
    traces::note_limits(&trace, console);
    match question.format {
        Format::Json => life::json(&found, &trace).for_each(|line| console.say(line)),
        Format::Human | Format::Markdown => console.say(life::text(&found, &trace, question.all)),
    }
    Ok(Status::Fine)
}
