//! Compiling a C++ program, for tests and benchmarks.

use std::path::{Path, PathBuf};
use std::process::Command;

/// Compiles `source` as C++11 with warnings denied, and returns the path of the program.
pub fn compile(source: &str, name: &str, opt_level: u32, flags: &[&str]) -> PathBuf {
    let host = Command::new("rustc").args(["--print", "host-tuple"]).output().unwrap().stdout;
    let host = String::from_utf8(host).unwrap();
    let mut build = cc::Build::new();
    build.cpp(true).std("c++11").warnings(true).warnings_into_errors(true);
    build
        .target(host.trim())
        .host(host.trim())
        .opt_level(opt_level)
        .debug(false)
        .cargo_metadata(false);
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let mut compiler = build.get_compiler().to_command();
    let status = compiler.args(flags).arg(source).arg("-o").arg(&program).status();
    assert!(status.expect("a C++ compiler is needed").success(), "{source} did not compile");
    program
}
