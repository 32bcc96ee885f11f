//! The parent's end of one GPU process.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{self, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::protocol::{self, Reply};
use super::submission::{Readback, Submission};
use super::{Adapter, Failure, GpuError, WORKER_COMMAND};
use crate::files::windowless_command;

/// Opening a device does not count towards a request's time limit.
const START_LIMIT: Duration = Duration::from_secs(60);
const EXIT_LIMIT: Duration = Duration::from_secs(2);
const KEPT_LINES: usize = 4;

/// A program that executes submissions.
pub enum Worker {
    /// A `dxlens` executable, which uses wgpu.
    Wgpu(PathBuf),
    /// `scripts/dawn-worker`.
    Dawn(PathBuf),
}

/// When a piece of GPU work must be over.
#[derive(Clone, Copy)]
pub struct Deadline {
    start: Instant,
    limit: Duration,
}

impl Deadline {
    pub fn after(limit: Duration) -> Self {
        Self { start: Instant::now(), limit }
    }

    /// The time that is left.
    pub fn check(self) -> Result<Duration, String> {
        self.limit.checked_sub(self.start.elapsed()).ok_or_else(|| self.missed())
    }

    fn missed(self) -> String {
        format!("the GPU did not finish within the time limit of {} s", self.limit.as_secs_f64())
    }
}

pub struct Child {
    process: process::Child,
    requests: Sender<Submission>,
    replies: Receiver<Reply>,
    /// The end of its standard error, sent when that closes.
    last_words: Receiver<String>,
}

impl Child {
    pub fn start(worker: &Worker) -> Result<(Self, Adapter), GpuError> {
        let (program, argument) = match worker {
            Worker::Wgpu(executable) => (executable.as_os_str(), WORKER_COMMAND.as_ref()),
            Worker::Dawn(script) if script.is_file() => ("node".as_ref(), script.as_os_str()),
            Worker::Dawn(script) => {
                return Err(GpuError::Start(format!("{} is no file", script.display())));
            }
        };
        let mut process = windowless_command(program)
            .arg(argument)
            .env("RUST_BACKTRACE", "0")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|error| GpuError::Start(format!("{}: {error}", program.display())))?;

        // A thread for each pipe, so that a stuck child can block none of the caller's.
        let (requests, outgoing) = mpsc::channel();
        let (incoming, replies) = mpsc::channel();
        let (noise, last_words) = mpsc::channel();
        if let Some(mut pipe) = process.stdin.take() {
            thread::spawn(move || {
                outgoing.iter().try_for_each(|it| protocol::send(&mut pipe, &it))
            });
        }
        if let Some(pipe) = process.stdout.take().map(BufReader::new) {
            thread::spawn(move || protocol::receive(pipe).all(|it| incoming.send(it).is_ok()));
        }
        if let Some(pipe) = process.stderr.take().map(BufReader::new) {
            thread::spawn(move || noise.send(last_lines(pipe)));
        }

        let mut child = Self { process, requests, replies, last_words };
        match child.reply(Deadline::after(START_LIMIT)).map_err(GpuError::Start)? {
            Reply::Opened(opened) => Ok((child, opened?)),
            _ => Err(GpuError::Start("it spoke out of turn".into())),
        }
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.process.try_wait(), Ok(None))
    }

    /// After a verdict of `failed`, the child is of no more use.
    pub fn execute(&mut self, work: Submission, deadline: Deadline) -> Result<Readback, Failure> {
        // A closed pipe shows as a missing reply, which says more.
        self.requests.send(work).ok();
        match self.reply(deadline).map_err(Failure::failed)? {
            Reply::Executed(result) => result,
            Reply::Opened(_) => Err(Failure::failed("the GPU process spoke out of turn")),
        }
    }

    fn reply(&mut self, deadline: Deadline) -> Result<Reply, String> {
        self.replies.recv_timeout(deadline.check()?).map_err(|error| match error {
            RecvTimeoutError::Timeout => deadline.missed(),
            RecvTimeoutError::Disconnected => self.cause_of_death(),
        })
    }

    fn cause_of_death(&mut self) -> String {
        let words = self.last_words.recv_timeout(EXIT_LIMIT).unwrap_or_default();
        self.process.kill().ok();
        let status = self.process.wait().map_or_else(|e| e.to_string(), |it| it.to_string());
        let separator = if words.is_empty() { "" } else { ": " };
        format!("the GPU process crashed ({status}){separator}{words}")
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

fn last_lines(pipe: impl BufRead) -> String {
    let mut lines = Vec::new();
    for line in pipe.split(b'\n').map_while(Result::ok) {
        let line: String = String::from_utf8_lossy(&line).trim().chars().take(400).collect();
        if !line.is_empty() && !line.contains("RUST_BACKTRACE") {
            lines.push(line);
        }
        if lines.len() > KEPT_LINES {
            lines.remove(0);
        }
    }
    lines.join(" ")
}
