//! What recording adds to a call of the engine, and what a snapshot costs: `cargo bench --bench recorder`.

#[path = "../tests/support/cpp.rs"]
mod cpp;

use poolproof_trace::{Trace, blame, find_symbols};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

/// Calls between `main` and the workload. A game's stacks are about this deep.
const DEPTH: &str = "16";
const RECORDER: &str = "recorder/poolproof_recorder.cpp";
const ROUNDS: usize = 7;

fn build(name: &str, opt_level: u32, more: &[&str]) -> PathBuf {
    let mut flags = vec!["-fno-omit-frame-pointer", "-fno-optimize-sibling-calls", "-pthread"];
    flags.extend(["-Irecorder", "-Itests/recorder"]);
    flags.extend(["tests/recorder/ref.cpp", "tests/recorder/pool.cpp"]);
    flags.extend(more);
    cpp::compile("benches/recorder.cpp", &format!("speed-{name}-{opt_level}"), opt_level, &flags)
}

/// The least time for an event, in nanoseconds. Without `stacks`, the recorder is idle.
fn time(program: &Path, workload: &str, stacks: Option<&str>) -> f64 {
    let folder = tempfile::tempdir().unwrap();
    let events = if stacks == Some("unwind") { "20000" } else { "1000000" };
    let mut command = Command::new(program);
    command.args([workload, DEPTH, events]).env_remove("POOLPROOF_TRACE");
    if let Some(stacks) = stacks {
        command.env("POOLPROOF_TRACE", folder.path().join("trace")).env("POOLPROOF_STACKS", stacks);
    }
    let mut least = f64::INFINITY;
    for _ in 0..ROUNDS {
        let output = command.output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        least = least.min(String::from_utf8(output.stdout).unwrap().trim().parse().unwrap());
    }
    least
}

/// What snapshots cost, at the size of a real game and at ten times that.
fn snapshots() {
    let program = build("snapshots", 2, &["-g", RECORDER, "@recorder/flags/3.x.flags"]);
    println!("| Blocks | Longest pause | One snapshot | The game's peak memory | `blame` |");
    println!("|--:|--:|--:|--:|--:|");
    for blocks in [20_000, 200_000] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("trace");
        let run = |_| {
            let mut command = Command::new(&program);
            command.args(["pause", DEPTH, &blocks.to_string()]).env("POOLPROOF_TRACE", &path);
            let printed = String::from_utf8(command.output().unwrap().stdout).unwrap();
            Vec::from_iter(printed.split_whitespace().map(|it| it.parse::<f64>().unwrap()))
        };
        let best = (0..ROUNDS).map(run).min_by(|one, other| one[0].total_cmp(&other[0])).unwrap();
        let mut trace = Trace::open(&path).unwrap();
        find_symbols(&mut trace, &[]);
        let start = Instant::now();
        assert_eq!(blame(&trace, None).refusal, None);
        let (seconds, (count, bytes)) = (start.elapsed().as_secs_f64(), trace.snapshot_totals());
        let size = bytes as f64 / count as f64 / 1e6;
        println!(
            "| {blocks} | {:.1} ms | {size:.1} MB | {:.0} MB | {seconds:.2} s |",
            best[0], best[1]
        );
    }
    println!();
}

fn main() {
    snapshots();
    println!("Nanoseconds an event, and the ratio to the same program without the recorder.\n");
    println!("| Build | Way in | Stacks | Retain and release | Whole lives |");
    println!("|---|---|---|--:|--:|");
    for opt_level in [2, 0] {
        let plain = build("plain", opt_level, &[]);
        let wrap = build("wrap", opt_level, &[RECORDER, "@recorder/flags/3.x.flags"]);
        let hooks = build("hooks", opt_level, &[RECORDER, "-DPOOLPROOF_HOOKS"]);
        let peers = ["counts", "lives"].map(|workload| (workload, time(&plain, workload, None)));
        println!("| -O{opt_level} | no recorder | | {:.1} | {:.1} |", peers[0].1, peers[1].1);
        let rows = [
            ("wrap", &wrap, None),
            ("wrap", &wrap, Some("frames")),
            ("wrap", &wrap, Some("unwind")),
            ("hooks", &hooks, None),
            ("hooks", &hooks, Some("frames")),
        ];
        for (way_in, program, stacks) in rows {
            print!("| -O{opt_level} | {way_in} | {} |", stacks.unwrap_or("idle"));
            for (workload, peer) in peers {
                let nanoseconds = time(program, workload, stacks);
                print!(" {nanoseconds:.1} ({:.1}x) |", nanoseconds / peer);
            }
            println!();
        }
    }
}
