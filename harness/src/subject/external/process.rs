//! A child process that can neither block us nor outlive us.
//!
//! Threads do its blocking reads and writes, so that the caller can wait with a deadline. On Unix it
//! leads a process group, which is killed whole.

use super::command::Command;
use super::last_words::LastWords;
use crate::subject::contract::Failure;
use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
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

/// Why there is no answer.
pub(super) enum Silence {
    Timeout,
    /// The line, which starts like this, is longer than any answer can be.
    Endless(String),
    Closed,
}

#[derive(Debug)]
pub(super) struct Process {
    id: u32,
    /// Each request with the length of its longest answer. `None` once the input is closed.
    requests: Option<Sender<(String, u64)>>,
    answers: Receiver<Result<String, Silence>>,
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

        let ((requests, to_send), (received, answers), (open, last_words_end)) =
            (channel(), channel(), channel());
        let mut last_words = LastWords::default();
        let process = Process {
            id,
            requests: Some(requests),
            answers,
            last_words: last_words.clone(),
            last_words_end,
        };
        thread::Builder::new().spawn(move || converse(input, output, &to_send, &received))?;
        thread::Builder::new().spawn(move || {
            let _ = io::copy(&mut errors, &mut last_words);
            drop::<Sender<()>>(open);
        })?;
        Ok(process)
    }

    /// Sends one line, and waits for one that speaks of up to `objects` objects.
    pub(super) fn exchange(
        &mut self,
        request: &str,
        patience: Duration,
        objects: u32,
    ) -> Result<String, Silence> {
        let longest = (64 << 10) + 32 * u64::from(objects);
        let requests = self.requests.as_ref().ok_or(Silence::Closed)?;
        requests.send((format!("{request}\n"), longest)).map_err(|_| Silence::Closed)?;
        match self.answers.recv_timeout(patience) {
            Ok(answer) => answer,
            Err(RecvTimeoutError::Timeout) if self.status(Duration::ZERO).is_none() => {
                Err(Silence::Timeout)
            }
            Err(_) => Err(Silence::Closed),
        }
    }

    /// What became of a process that closed its output, as it reads after "the subject".
    pub(super) fn fate(&self, patience: Duration) -> String {
        match self.status(patience.min(GRACE)) {
            Some(status) => match status.code() {
                Some(code) => format!("exited with status {code}"),
                None => format!("crashed with {status}"),
            },
            None => "closed its standard input or output".to_owned(),
        }
    }

    fn status(&self, patience: Duration) -> Option<ExitStatus> {
        let began = Instant::now();
        loop {
            let status = children().get_mut(&self.id)?.try_wait().ok()?;
            if status.is_some() || began.elapsed() >= patience {
                return status;
            }
            thread::sleep(Duration::from_millis(1));
        }
    }

    /// Ends its input, and gives it a moment to exit by itself. Says so if it then fails.
    pub(super) fn close(mut self) -> Option<Failure> {
        self.requests = None;
        self.status(GRACE).filter(|status| !status.success())?;
        Some(Failure { what: self.fate(GRACE), last_words: self.kill() })
    }

    /// Kills it, and returns its last words.
    pub(super) fn kill(self) -> String {
        self.stop();
        let _ = self.last_words_end.recv_timeout(GRACE);
        self.last_words.text()
    }

    fn stop(&self) {
        let mut running = children();
        running.remove(&self.id).iter_mut().for_each(kill);
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.stop();
    }
}

fn converse(
    mut input: ChildStdin,
    output: ChildStdout,
    requests: &Receiver<(String, u64)>,
    answers: &Sender<Result<String, Silence>>,
) {
    let mut output = BufReader::new(output);
    for (request, longest) in requests {
        // If the write fails, the read still says whether the process answered before it went.
        let _ = input.write_all(request.as_bytes());
        let mut line = Vec::new();
        let length = output.by_ref().take(longest).read_until(b'\n', &mut line).unwrap_or(0);
        let text = String::from_utf8_lossy(&line).into_owned();
        let answer = match line.last() {
            Some(b'\n') => Ok(text),
            _ if length as u64 == longest => Err(Silence::Endless(text)),
            _ => Err(Silence::Closed),
        };
        if answers.send(answer).is_err() {
            return;
        }
    }
}
