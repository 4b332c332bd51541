//! `poolproof census`

use crate::args::{Census, Format};
use crate::console::{Console, Status, Unusable, printable};
use crate::guard::Output;
use crate::render::blame::{census, census_chart, plain};
use crate::{input, traces};

pub fn run(args: &Census, console: &mut Console) -> Result<Status, Unusable> {
    let question = &args.question;
    let file = args.output.as_ref().filter(|path| !input::is_dash(path));
    file.map_or(Ok(()), |path| Output::Picture.check(path))?;
    let trace = traces::open(&question.trace, &question.symbols)?;
    let counts = poolproof_trace::census(&trace, args.scene.as_deref()).map_err(|why| {
        Unusable::new(format!("{} was not counted: {}", printable(&question.trace), plain(&why)))
    })?;
    traces::note_limits(&trace, console);
    console.say(match question.format {
        _ if args.output.is_some() && file.is_none() => census_chart::draw(&counts),
        Format::Json => census::json(&counts),
        Format::Human | Format::Markdown => census::text(&counts, question.all),
    });
    if let Some(path) = file {
        Output::Picture.write(path, &(census_chart::draw(&counts) + "\n"), console)?;
        console.aside(format!("wrote {}", printable(path)));
    }
    Ok(Status::Fine)
}
