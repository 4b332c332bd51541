//! The `poolproof` command: argument parsing and rendering over `poolproof-harness`.

mod args;
mod commands;
mod console;
mod game;
mod guard;
mod input;
mod known;
mod lookup;
mod progress;
mod render;
mod replace;
mod save;
mod signals;
mod spec;
mod traces;

use args::{Args, Command};
use clap::{CommandFactory, Parser};
use console::{Console, Status};
use std::process::ExitCode;

fn main() -> ExitCode {
    let mut console = Console::new();
    let args = match Args::try_parse() {
        Ok(args) => args,
        Err(help) if !help.use_stderr() => help.exit(),
        // It quotes the argument, which may hold anything.
        Err(error) => {
            console.aside(error.render().to_string().trim_end());
            return ExitCode::from(Status::Unusable as u8);
        }
    };
    let result = match args.command {
        Command::Check(args) => commands::check::run(&args, &mut console),
        Command::Conform(args) => commands::conform::run(&args, &mut console),
        Command::Explore(args) => commands::explore::run(&args, &mut console),
        Command::Compare(args) => commands::compare::run(&args, &mut console),
        Command::Explain { words } => commands::explain::run(&words, &mut console),
        Command::Timeline(args) => commands::timeline::run(&args, &mut console),
        Command::Decode { input } => commands::decode::run(&input, &mut console),
        Command::Adapter { dir, force } => commands::adapter::run(&dir, force, &mut console),
        Command::Recorder(args) => commands::recorder::run(&args, &mut console),
        Command::Record(args) => commands::record::run(&args, &mut console),
        Command::Blame(args) => commands::blame::run(&args, &mut console),
        Command::Census(args) => commands::census::run(&args, &mut console),
        Command::History(args) => commands::history::run(&args, &mut console),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "poolproof", &mut script);
            console.say(String::from_utf8_lossy(&script).trim_end());
            Ok(Status::Fine)
        }
    };
    let status = result.unwrap_or_else(|unusable| console.complain(&unusable));
    ExitCode::from(console.close(status) as u8)
}
