//! The messages between dxlens and its GPU process: one line of JSON each.

use std::io::{self, BufRead, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Adapter, Failure, PipelineReport, Verdict};
use crate::document::Translation;
use crate::inputs::{Outputs, Setup};
use crate::interface::Interface;
use crate::profile::Profile;

/// Starts each message, to tell it from what a driver prints.
const MARK: &str = "\u{1}dxlens ";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shader {
    pub wgsl: String,
    pub interface: Interface,
}

impl Shader {
    pub fn new(translation: &Translation) -> Result<Self, Failure> {
        translation.wgsl().ok_or_else(|| Failure::failed("the translation is incomplete"))?;
        Ok(Self {
            wgsl: translation.naga_text().into(),
            interface: translation.interface().clone(),
        })
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Job {
    pub shaders: Vec<Shader>,
    pub setup: Setup,
    /// A run for a browser uses none of wgpu's extensions on the host's side either.
    pub profile: Profile,
}

#[derive(Debug, Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "one is made at a time, and sent at once")]
pub enum Request {
    Pipeline(Shader),
    Linked { vertex: Shader, pixel: Shader },
    Run(Box<Job>),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    /// Sent once, unasked: the adapter, or why there is none.
    Opened(Result<Adapter, String>),
    Pipeline(PipelineReport),
    Run(Result<Outputs, Failure>),
}

impl Reply {
    pub fn is_failure(&self) -> bool {
        match self {
            Self::Opened(opened) => opened.is_err(),
            Self::Pipeline(report) => report.verdict == Verdict::Failed,
            Self::Run(result) => result.as_ref().is_err_and(|it| it.verdict == Verdict::Failed),
        }
    }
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
