//! The messages between dxlens and a GPU process: one line of JSON each.

use std::io::{self, BufRead, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::submission::Readback;
use super::{Adapter, Failure, GpuError};

/// Starts each message, to tell it from what a driver prints.
const MARK: &str = "\u{1}dxlens ";

/// Each request is a [`Submission`](super::submission::Submission).
#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    /// Sent once, unasked.
    Opened(Result<Adapter, GpuError>),
    Executed(Result<Readback, Failure>),
}

pub fn send(pipe: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let line = format!("{MARK}{}\n", serde_json::to_string(message)?);
    pipe.write_all(line.as_bytes())?;
    pipe.flush()
}

/// The messages in a pipe, until it closes or holds a damaged one.
pub fn receive<T: DeserializeOwned>(pipe: impl BufRead) -> impl Iterator<Item = T> {
    let messages = pipe.split(b'\n').map_while(Result::ok).filter_map(|line| {
        let line = String::from_utf8_lossy(&line);
        line.split_once(MARK).map(|(_, json)| serde_json::from_str(json))
    });
    messages.map_while(Result::ok)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_survive_a_talkative_driver() {
        let mut pipe = b"warning \xff\nno line end".to_vec();
        send(&mut pipe, &"first\nline").unwrap();
        pipe.extend(b"more noise\n");
        send(&mut pipe, &"second").unwrap();
        assert_eq!(receive::<String>(&pipe[..]).collect::<Vec<_>>(), ["first\nline", "second"]);
    }
}
