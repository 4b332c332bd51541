//! A child process that can neither block us nor outlive us.
//!
//! Threads do its blocking reads and writes, so that the caller can wait with a deadline and a full
//! pipe in one direction never stops the other. On Unix it leads a process group, which is killed whole.

use super::command::Command;
use super::last_words::LastWords;
use super::lines::{Lines, Silence};
use crate::subject::Failure;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::process::{Child, ChildStdin, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

/// How long a process gets to exit, or its standard error to end, once it is expected to.
const GRACE: Duration = Duration::from_millis(500);

/// Every running child, by process id.
static CHILDREN: Mutex<BTreeMap<u32, Child>> = Mutex::new(BTreeMap::new());

fn children() -> MutexGuard<'static, BTreeMap<u32, Child>> {
    CHILDREN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Kills every subject's process, and blocks any thread that would start or stop another. Call it
/// from a Ctrl-C handler, and then exit.
pub fn kill_all() {
    let mut running = children();
    running.values_mut().for_each(kill);
    std::mem::forget(running);
}

/// Failures are ignored: they mean that the process has gone already.
fn kill(child: &mut Child) {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    }
    let _ = child.kill();
    let _ = child.wait();
}

#[derive(Debug)]
pub(super) struct Process {
    id: u32,
    /// `None` once the input is closed.
    requests: Option<Sender<String>>,
    answers: Lines,
    last_words: LastWords,
    /// Disconnects when standard error ends.
    last_words_end: Receiver<()>,
}

impl Process {
    pub(super) fn start(command: &Command) -> io::Result<Process> {
        let mut launch = std::process::Command::new(&command.program);
        launch.args(&command.arguments);
        launch.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut launch, 0);

        // Under the lock, so that `kill_all` cannot miss it.
        let mut running = children();
        let mut child = launch.spawn()?;
        let (id, pipes) =
            (child.id(), (child.stdin.take(), child.stdout.take(), child.stderr.take()));
        running.insert(id, child);
        drop(running);
        let (Some(input), Some(output), Some(mut errors)) = pipes else {
            unreachable!("all three are piped")
        };

        let answers = Lines::of(output).inspect_err(|_| stop(id))?;
        let (requests, to_send) = channel();
        let (open, last_words_end) = channel();
        let mut last_words = LastWords::default();
        let process = Process {
            id,
            requests: Some(requests),
            answers,
            last_words: last_words.clone(),
            last_words_end,
        };
        thread::Builder::new().spawn(move || write_requests(input, &to_send))?;
        thread::Builder::new().spawn(move || {
            let _ = io::copy(&mut errors, &mut last_words);
            drop::<Sender<()>>(open);
        })?;
        Ok(process)
    }

    /// Sends whole lines, without waiting. If that fails, `receive` says what became of the process.
    pub(super) fn send(&self, lines: String) {
        if let Some(requests) = &self.requests {
            let _ = requests.send(lines);
        }
    }

    /// Waits for one line, which speaks of up to this many objects and faults.
    pub(super) fn receive(&mut self, patience: Duration, items: usize) -> Result<String, Silence> {
        match self.answers.next(patience, (64 << 10) + 96 * items) {
            Ok(line) => Ok(String::from_utf8_lossy(line).into_owned()),
            // A descendant keeps the output of a dead process open.
            Err(Silence::Timeout) if status(self.id, Duration::ZERO).is_some() => {
                Err(Silence::Closed)
            }
            Err(silence) => Err(silence),
        }
    }

    /// What became of a process that closed its output, as it reads after "the subject".
    pub(super) fn fate(&self, patience: Duration) -> String {
        match status(self.id, patience.min(GRACE)) {
            Some(status) => match status.code() {
                Some(code) => format!("exited with status {code}"),
                None => format!("crashed with {status}"),
            },
            None => "closed its standard input or output".to_owned(),
        }
    }

    /// Ends its input, and gives it a moment to exit by itself. Says so if it then fails.
    pub(super) fn close(mut self) -> Option<Failure> {
        self.requests = None;
        status(self.id, GRACE).filter(|status| !status.success())?;
        Some(Failure { what: self.fate(GRACE), last_words: self.kill() })
    }

    /// Kills it, and returns its last words.
    pub(super) fn kill(self) -> String {
        stop(self.id);
        let _ = self.last_words_end.recv_timeout(GRACE);
        self.last_words.text()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        stop(self.id);
    }
}

fn status(id: u32, patience: Duration) -> Option<ExitStatus> {
    let began = Instant::now();
    loop {
        let status = children().get_mut(&id)?.try_wait().ok()?;
        if status.is_some() || began.elapsed() >= patience {
            return status;
        }
        thread::sleep(Duration::from_millis(1));
    }
}

fn stop(id: u32) {
    let mut running = children();
    running.remove(&id).iter_mut().for_each(kill);
}

fn write_requests(mut input: ChildStdin, requests: &Receiver<String>) {
    let _ = requests.iter().try_for_each(|lines| input.write_all(lines.as_bytes()));
}
