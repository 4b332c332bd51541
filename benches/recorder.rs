//! What recording adds to a call of the engine: `cargo bench --bench recorder`.

#[path = "../tests/support/cpp.rs"]
mod cpp;

use std::path::{Path, PathBuf};
use std::process::Command;

/// Calls between `main` and the workload. A game's stacks are about this deep.
const DEPTH: &str = "16";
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

fn main() {
    const RECORDER: &str = "recorder/poolproof_recorder.cpp";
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
