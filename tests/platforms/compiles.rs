//! The recorder compiles for Apple's systems, where nothing here can run it.

use crate::tools::run;
use std::path::Path;
use std::process::Command;

const FLAGS: &str = "-std=c++11 -Wall -Wextra -Werror -DPOOLPROOF_HOOKS -DSTANDIN_3_17 \
    -Itests/standin -fsyntax-only recorder/poolproof_recorder.cpp";

#[test]
#[ignore = "needs .ci/cross-tools"]
fn the_recorder_compiles_for_macos_and_ios() {
    let python = ["-c", "import ziglang; print(ziglang.__path__[0], end='')"];
    let zig = Path::new(&run(Command::new("python3").args(python))).join("zig");
    // Zig has only the headers of macOS, which declare what iOS has too.
    let headers = ["libcxx/include", "libcxxabi/include", "include", "libc/include/any-macos-any"];
    let headers = headers.map(|folder| zig.with_file_name("lib").join(folder));
    for target in ["x86_64-apple-macos11", "arm64-apple-macos11", "arm64-apple-ios13"] {
        let mut clang = Command::new(&zig);
        clang.args(["clang", "-nostdinc", "-target", target]).args(LIBRARY.split_whitespace());
        for folder in &headers {
            clang.arg("-isystem").arg(folder);
        }
        assert_eq!(run(clang.args(FLAGS.split_whitespace())), "", "{target}");
    }
}

/// The settings that a build of LLVM's C++ library would have written into its headers.
const LIBRARY: &str = "-D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE -D_LIBCPP_HAS_THREADS=1 \
    -D_LIBCPP_ABI_VERSION=1 -D_LIBCPP_ABI_NAMESPACE=__1 -D_LIBCPP_HAS_MONOTONIC_CLOCK=1 \
    -D_LIBCPP_HAS_WIDE_CHARACTERS=1 -D_LIBCPP_HAS_LOCALIZATION=1 -D_LIBCPP_PSTL_BACKEND_SERIAL";
