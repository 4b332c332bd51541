//! The runtime against its peers. docs/evidence/performance.md has the method.
//!
//! Every measurement is a fresh process, so that no side inherits another's heap. With the argument
//! `workloads`, `calls`, `threads` or `scale`, only that part runs.

mod arena;
mod calls;
#[path = "../../tests/support/cpp.rs"]
mod cpp;
mod game;
mod ours;
mod rc;
mod rc_game;
mod threads;
mod workloads;

use std::path::PathBuf;
use std::process::{Command, Stdio};
use workloads::Payload;

const ROUNDS: usize = 15;
const WORKLOADS: [&str; 6] = ["churn", "scene", "bullets", "game", "swarm", "bushy"];

/// How a side is started.
enum Program {
    This,
    Bench,
    Cpp(PathBuf),
}

fn main() {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--side", "poolproof", workload] => workloads::report(ours::measure::<false>(workload)),
        ["--side", "fused", workload] => workloads::report(ours::measure::<true>(workload)),
        ["--side", "walker", _] => workloads::report(ours::measure::<false>("game-walker")),
        ["--side", "rc", workload] => workloads::report(rc::measure(workload)),
        ["--side", "indextree", workload] => workloads::report(arena::measure(workload)),
        ["workloads", "--bench"] => compare(),
        ["calls", "--bench"] => calls::run(),
        ["threads", "--bench"] => threads::run(),
        ["scale", "--bench"] => scale(),
        [.., "--bench"] => {
            compare();
            calls::run();
            threads::run();
            scale();
        }
        // `cargo test --all-targets` runs benchmarks without `--bench`.
        _ => {}
    }
}

fn other_bench(name: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args(["bench", "--quiet", "--package", "poolproof", "--bench", name]);
    command.args(["--features", "bench-mimalloc", "--"]);
    command
}

/// It counts allocations, and its allocator would slow the peers down.
fn scale() {
    assert!(other_bench("scale").status().expect("cargo runs").success());
}

fn measure((side, program): &(&str, Program), workload: &str) -> (f64, u64) {
    let mut command = match program {
        Program::Cpp(path) => Command::new(path),
        Program::Bench => other_bench(side),
        Program::This => {
            let mut this = Command::new(std::env::current_exe().expect("the benchmark has a path"));
            this.args(["--side", side]);
            this
        }
    };
    let output = command.arg(workload).stderr(Stdio::inherit()).output().expect("the side runs");
    let text = String::from_utf8_lossy(&output.stdout);
    let read = |(time, sum): (&str, &str)| Some((time.parse().ok()?, sum.parse().ok()?));
    text.trim().split_once(' ').and_then(read).unwrap_or_else(|| panic!("{side} printed `{text}`"))
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn compare() {
    let cpp = |name, flags| Program::Cpp(cpp::compile("benches/peers/engine.cpp", name, 3, flags));
    let sides = [
        ("poolproof", Program::This),
        ("cpp", cpp("cpp-peer", &[])),
        ("cpp-tuned", cpp("cpp-tuned-peer", &["-DTUNED"])),
        ("rc", Program::This),
        ("rc-mimalloc", Program::Bench),
        ("indextree", Program::This),
        // These two are ours again, through other calls.
        ("fused", Program::This),
        ("walker", Program::This),
    ];
    for workload in WORKLOADS {
        compare_on(workload, &sides[..sides.len() - usize::from(workload != "game")]);
    }
    let sides = [
        ("poolproof", Program::This),
        ("cpp", cpp("cpp-peer-2.2", &["-DLAST_TO_FIRST"])),
        ("cpp-tuned", cpp("cpp-tuned-peer-2.2", &["-DLAST_TO_FIRST", "-DTUNED"])),
    ];
    compare_on("scene-2.2", &sides);
}

/// The first side is ours.
fn compare_on(workload: &str, sides: &[(&str, Program)]) {
    let round = |_| sides.iter().map(|side| measure(side, workload)).collect();
    let rounds: Vec<Vec<_>> = (0..ROUNDS).map(round).collect();
    let checksum = rounds[0][0].1;
    assert!(
        rounds.iter().flatten().all(|result| result.1 == checksum),
        "the sides differ: {rounds:?}"
    );
    let times: Vec<f64> = (0..sides.len())
        .map(|side| median(rounds.iter().map(|round| round[side].0).collect()))
        .collect();
    for ((side, _), time) in sides.iter().zip(&times) {
        println!("{workload:9} {side:12} {time:8.2} ns per object, checksum {checksum:016x}");
    }
    if workload == "churn" {
        let time = median((0..ROUNDS).map(|_| floor()).collect());
        println!("{workload:9} {:12} {time:8.2} ns per object", "vec-floor");
    }
    for ((side, _), time) in sides.iter().zip(&times).skip(1) {
        println!("ratio {workload} {side} {:.2}", time / times[0]);
    }
}

/// The least that churn can cost: push the payloads onto a `Vec`, and clear it.
fn floor() -> f64 {
    let mut payloads = Vec::new();
    workloads::time(400, 10_000, || {
        for serial in 0..10_000 {
            payloads.push(Payload::new(serial));
        }
        std::hint::black_box(&mut payloads).clear();
    })
}
