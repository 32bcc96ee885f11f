//! Pipelines and execution on the local adapter.
//!
//! A shader can hang or crash a driver, so all that touches wgpu (`device`) runs in a child
//! process (`worker`), and [`Gpu`] is the parent's handle to it.

mod adapter;
mod child;
mod device;
#[cfg(test)]
mod local;
mod protocol;
mod report;
mod worker;

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use child::Child;
use protocol::{Job, Reply, Request, Shader};

use crate::document::{Linked, Prepared, Translation};
use crate::inputs::Outputs;
use crate::profile::Profile;

pub use adapter::Adapter;
pub use report::{Failure, GpuError, PipelineReport, Problem, Verdict};
pub use worker::serve_gpu;

/// The argument that makes the `dxlens` executable a GPU process.
pub const WORKER_COMMAND: &str = "gpu-worker";

/// Requests from several threads run side by side in at most this many processes.
const MAX_CHILDREN: usize = 4;

/// The local adapter. Its process starts at the first request, serves the following ones, and is
/// replaced after a failure. Every method blocks.
pub struct Gpu {
    executable: Option<PathBuf>,
    time_limit: Duration,
    children: [Mutex<Option<Child>>; MAX_CHILDREN],
    next_child: AtomicUsize,
    adapter: OnceLock<Result<Adapter, GpuError>>,
    #[cfg(test)]
    tamper: Option<local::Tamper>,
}

impl Default for Gpu {
    /// Works through a second copy of the running executable.
    fn default() -> Self {
        Self {
            executable: std::env::current_exe().ok(),
            time_limit: Self::DEFAULT_TIME_LIMIT,
            children: Default::default(),
            next_child: AtomicUsize::new(0),
            adapter: OnceLock::new(),
            #[cfg(test)]
            tamper: None,
        }
    }
}

impl Gpu {
    pub const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(60);

    /// Works through another executable, since a test's or a benchmark's own is no `dxlens`.
    #[cfg(feature = "gui")]
    pub fn with_executable(path: impl Into<PathBuf>) -> Self {
        Self { executable: Some(path.into()), ..Self::default() }
    }

    /// Sets how long one request may take.
    #[must_use]
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    pub fn adapter(&self) -> Result<&Adapter, GpuError> {
        let opened = self.adapter.get_or_init(|| {
            let (child, adapter) = self.start()?;
            *self.free_child() = Some(child);
            Ok(adapter)
        });
        opened.as_ref().map_err(GpuError::clone)
    }

    /// Creates a pipeline from a translation's text, making up all that the shader leaves open.
    pub fn create_pipeline(&self, translation: &Translation) -> Result<PipelineReport, GpuError> {
        let shader = match Shader::new(translation) {
            Ok(shader) => shader,
            Err(failure) => return Ok(PipelineReport::new(Err(failure), Vec::new())),
        };
        let mut report = match self.ask(Request::Pipeline(shader))? {
            Ok(Reply::Pipeline(report)) => report,
            other => PipelineReport::new(Err(unanswered(other)), Vec::new()),
        };
        locate(&mut report.problems, translation);
        Ok(report)
    }

    /// Creates one pipeline from both stages. Its problems have no place in either text.
    pub fn create_linked_pipeline(&self, linked: &Linked) -> Result<PipelineReport, GpuError> {
        let request = match (Shader::new(&linked.vertex), Shader::new(&linked.pixel)) {
            (Ok(vertex), Ok(pixel)) => Request::Linked { vertex, pixel },
            (Err(failure), _) | (_, Err(failure)) => {
                return Ok(PipelineReport::new(Err(failure), Vec::new()));
            }
        };
        let mut report = match self.ask(request)? {
            Ok(Reply::Pipeline(report)) => report,
            other => PipelineReport::new(Err(unanswered(other)), Vec::new()),
        };
        for problem in &mut report.problems {
            (problem.wgsl, problem.instruction) = (None, None);
        }
        Ok(report)
    }

    /// Runs the stages of one pipeline, once.
    pub fn run(
        &self,
        prepared: &Prepared,
        profile: Profile,
    ) -> Result<Result<Outputs, Failure>, GpuError> {
        let job = match prepared.translations.iter().map(Shader::new).collect() {
            Ok(shaders) => Job { shaders, setup: prepared.setup.clone(), profile },
            Err(failure) => return Ok(Err(failure)),
        };
        Ok(match self.ask(Request::Run(Box::new(job)))? {
            Ok(Reply::Run(result)) => result,
            other => Err(unanswered(other)),
        })
    }

    fn start(&self) -> Result<(Child, Adapter), GpuError> {
        let unknown = || GpuError::Start("the path of this program is unknown".into());
        Child::start(self.executable.as_deref().ok_or_else(unknown)?)
    }

    fn free_child(&self) -> MutexGuard<'_, Option<Child>> {
        self.children.iter().find_map(|child| child.try_lock().ok()).unwrap_or_else(|| {
            let turn = self.next_child.fetch_add(1, Ordering::Relaxed) % MAX_CHILDREN;
            self.children[turn].lock().unwrap_or_else(PoisonError::into_inner)
        })
    }

    /// The inner error is a crash or the time limit, which costs this request alone.
    fn ask(&self, request: Request) -> Result<Result<Reply, String>, GpuError> {
        #[cfg(test)]
        if let Some(tamper) = self.tamper {
            return Ok(Ok(local::ask(request, tamper)));
        }
        self.adapter()?;
        let mut slot = self.free_child();
        let mut child = match slot.take().and_then(|mut it| it.is_alive().then_some(it)) {
            Some(child) => child,
            None => self.start()?.0,
        };
        let reply = child.ask(request, self.time_limit);
        // A failure may have cost the child its device.
        if reply.as_ref().is_ok_and(|reply| !reply.is_failure()) {
            *slot = Some(child);
        }
        Ok(reply)
    }
}

fn unanswered(reply: Result<Reply, String>) -> Failure {
    Failure::failed(reply.err().unwrap_or_else(|| "the GPU process spoke out of turn".into()))
}

/// Adds the DXIL instruction to each problem that has a place in the WGSL.
fn locate(problems: &mut [Problem], translation: &Translation) {
    for problem in problems {
        let place = problem.wgsl.as_ref().and_then(|span| translation.instruction_at(span));
        problem.instruction = problem.instruction.or(place);
    }
}
