//! Running the built `poolproof`.

use snapbox::cmd::Command;
use std::ffi::OsStr;
use std::process::Output;

pub const POOLPROOF: &str = env!("CARGO_BIN_EXE_poolproof");

#[derive(Debug, PartialEq)]
pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

pub fn poolproof(args: &[impl AsRef<OsStr>]) -> Run {
    with_input(args, b"")
}

pub fn with_input(args: &[impl AsRef<OsStr>], input: impl AsRef<[u8]>) -> Run {
    let command = Command::new(POOLPROOF).args(args).env_remove("CLICOLOR_FORCE");
    Run::from(command.stdin(input.as_ref()).output().unwrap())
}

impl From<Output> for Run {
    fn from(output: Output) -> Run {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            status: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }
}

impl Run {
    /// Asserts the exit status, and that each of `parts` was printed to either stream.
    #[track_caller]
    pub fn shows(&self, status: i32, parts: &[&str]) -> &Run {
        let printed = format!("{}{}", self.out, self.err);
        assert_eq!(self.status, status, "{printed}");
        for part in parts {
            assert!(printed.contains(part), "`{part}` is not in:\n{printed}");
        }
        self
    }
}
