//! The runtime against its peers. docs/performance.md has the method.
//!
//! Every measurement is a fresh process, so that no side inherits another's heap. With the argument
//! `workloads`, `threads` or `scale`, only that part runs.

#[path = "../../tests/support/cpp.rs"]
mod cpp;
mod ours;
mod rc;
mod threads;
mod workloads;

use poolproof_runtime::Runtime;
use std::path::Path;
use std::process::{Command, Stdio};
use workloads::{Payload, WORKLOADS};

const ROUNDS: usize = 15;
const SIDES: [&str; 4] = ["poolproof", "cpp", "rc", "rc-mimalloc"];

fn main() {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--side", "poolproof", workload] => workloads::serve::<Runtime<Payload>>(workload),
        ["--side", "rc", workload] => workloads::serve::<rc::Pool>(workload),
        ["workloads", "--bench"] => compare(),
        ["threads", "--bench"] => threads::run(),
        ["scale", "--bench"] => scale(),
        [.., "--bench"] => {
            compare();
            threads::run();
            scale();
        }
        // `cargo test --all-targets` runs benchmarks without `--bench`.
        _ => {}
    }
}

fn other_bench(name: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args(["bench", "--quiet", "--package", "poolproof", "--bench", name, "--"]);
    command
}

/// It counts allocations, and its allocator would slow the peers down.
fn scale() {
    assert!(other_bench("scale").status().expect("cargo runs").success());
}

fn measure(side: &str, workload: &str, cpp: &Path) -> (f64, u64) {
    let mut command = match side {
        "cpp" => Command::new(cpp),
        "rc-mimalloc" => other_bench(side),
        _ => {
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
    let cpp = cpp::compile("benches/peers/engine.cpp", "cpp-peer", 3, &[]);
    for workload in WORKLOADS {
        let rounds: Vec<_> =
            (0..ROUNDS).map(|_| SIDES.map(|side| measure(side, workload, &cpp))).collect();
        let checksum = rounds[0][0].1;
        assert!(
            rounds.iter().flatten().all(|result| result.1 == checksum),
            "the sides differ: {rounds:?}"
        );
        let times: Vec<f64> = (0..SIDES.len())
            .map(|side| median(rounds.iter().map(|round| round[side].0).collect()))
            .collect();
        for (side, time) in SIDES.iter().zip(&times) {
            println!("{workload:8} {side:12} {time:8.2} ns per object, checksum {checksum:016x}");
        }
        if workload == "churn" {
            println!(
                "{workload:8} {:12} {:8.2} ns per object",
                "vec-floor",
                median((0..ROUNDS).map(|_| floor()).collect())
            );
        }
        for (side, time) in SIDES.iter().zip(&times).skip(1) {
            println!("ratio {workload} {side} {:.2}", time / times[0]);
        }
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
