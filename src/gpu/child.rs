//! The parent's end of one GPU process.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{self, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use super::protocol::{self, Reply, Request};
use super::{Adapter, GpuError, WORKER_COMMAND};

/// Opening a device does not count towards a request's time limit.
const START_LIMIT: Duration = Duration::from_secs(60);
const EXIT_LIMIT: Duration = Duration::from_secs(2);
const KEPT_LINES: usize = 4;

pub struct Child {
    process: process::Child,
    requests: Sender<Request>,
    replies: Receiver<Reply>,
    /// The end of its standard error, sent when that closes.
    last_words: Receiver<String>,
}

impl Child {
    pub fn start(executable: &Path) -> Result<(Self, Adapter), GpuError> {
        let mut process = Command::new(executable)
            .arg(WORKER_COMMAND)
            .env("RUST_BACKTRACE", "0")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|error| GpuError::Start(format!("{}: {error}", executable.display())))?;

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
        match child.reply(START_LIMIT).map_err(GpuError::Start)? {
            Reply::Opened(opened) => Ok((child, opened.map_err(GpuError::NoAdapter)?)),
            _ => Err(GpuError::Start("it spoke out of turn".into())),
        }
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.process.try_wait(), Ok(None))
    }

    /// After an error the child is of no more use.
    pub fn ask(&mut self, request: Request, limit: Duration) -> Result<Reply, String> {
        // A closed pipe shows as a missing reply, which says more.
        self.requests.send(request).ok();
        self.reply(limit)
    }

    fn reply(&mut self, limit: Duration) -> Result<Reply, String> {
        self.replies.recv_timeout(limit).map_err(|error| match error {
            RecvTimeoutError::Timeout => {
                format!("the GPU did not finish within the time limit of {} s", limit.as_secs_f64())
            }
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
