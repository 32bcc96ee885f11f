//! Pipelines and execution on the local adapter.
//!
//! The `host` resolves each piece of work to a `submission`, which is plain WebGPU data. A shader
//! can hang or crash a driver, so a `child` process executes that: this program as a `worker`,
//! whose `device` is all that touches wgpu, or a script that drives Dawn.

mod adapter;
#[cfg(test)]
mod apart;
mod child;
mod device;
mod host;
mod layouts;
mod local;
mod protocol;
mod queue;
mod report;
mod submission;
mod worker;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use child::{Child, Worker};
use host::Shader;
use queue::Queue;

use crate::document::{Linked, Prepared, Translation};
use crate::profile::Profile;
use crate::run::Outputs;

pub use adapter::Adapter;
pub use report::{Failure, GpuError, PipelineReport, Problem, Verdict};
pub use worker::serve_gpu;

/// The argument that makes the `dxlens` executable a GPU process.
pub const WORKER_COMMAND: &str = "gpu-worker";

/// Requests from several threads run side by side in at most this many processes.
const MAX_CHILDREN: usize = 4;

/// The local adapter. Every method blocks.
pub struct Gpu {
    worker: Option<Worker>,
    /// The device is in this process, and there are no others.
    is_local: bool,
    time_limit: Duration,
    children: [Mutex<Option<Child>>; MAX_CHILDREN],
    next_child: AtomicUsize,
    adapter: OnceLock<Result<Adapter, GpuError>>,
    /// Whether the driver ends long loops early.
    cuts_loops: OnceLock<bool>,
    #[cfg(test)]
    tamper: Option<local::Tamper>,
}

impl Gpu {
    const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(60);

    fn with_worker(worker: Option<Worker>) -> Self {
        Self {
            worker,
            is_local: false,
            time_limit: Self::DEFAULT_TIME_LIMIT,
            children: Default::default(),
            next_child: AtomicUsize::new(0),
            adapter: OnceLock::new(),
            cuts_loops: OnceLock::new(),
            #[cfg(test)]
            tamper: None,
        }
    }

    /// Works through a second copy of the running executable, which starts at the first request.
    pub(crate) fn apart() -> Self {
        Self::with_worker(std::env::current_exe().ok().map(Worker::Wgpu))
    }

    /// Works through another executable, since a test's or a benchmark's own is no `dxlens`.
    #[cfg(feature = "gui")]
    pub(crate) fn with_executable(path: impl Into<std::path::PathBuf>) -> Self {
        Self::with_worker(Some(Worker::Wgpu(path.into())))
    }

    /// Starts the GPU process now. For a run under the browser's profile, `DXLENS_DAWN` may name
    /// `scripts/dawn-worker`, which then takes its place.
    pub(crate) fn open_apart(
        run: Option<Profile>,
        time_limit: Option<Duration>,
    ) -> Result<Self, GpuError> {
        let script = std::env::var_os("DXLENS_DAWN")
            .filter(|it| run == Some(Profile::Browser) && !it.is_empty());
        let gpu =
            script.map_or_else(Self::apart, |it| Self::with_worker(Some(Worker::Dawn(it.into()))));
        let gpu = Self { time_limit: time_limit.unwrap_or(Self::DEFAULT_TIME_LIMIT), ..gpu };
        gpu.adapter()?;
        Ok(gpu)
    }

    pub(crate) fn adapter(&self) -> Result<&Adapter, GpuError> {
        let opened = self.adapter.get_or_init(|| {
            let (child, adapter) = self.start()?;
            *self.free_child() = Some(child);
            Ok(adapter)
        });
        opened.as_ref().map_err(GpuError::clone)
    }

    /// Creates a pipeline from a translation's text, making up all that the shader leaves open.
    pub(crate) fn create_pipeline(
        &self,
        translation: &Translation,
    ) -> Result<PipelineReport, GpuError> {
        let mut report = match Shader::new(translation) {
            Ok(shader) => host::try_pipeline(&self.queue()?, &shader, None),
            Err(failure) => PipelineReport::new(Err(failure), Vec::new()),
        };
        locate(&mut report.problems, translation);
        Ok(report)
    }

    /// Creates one pipeline from both stages. Its problems have no place in either text.
    pub(crate) fn create_linked_pipeline(
        &self,
        linked: &Linked,
    ) -> Result<PipelineReport, GpuError> {
        let mut report = match (Shader::new(&linked.vertex), Shader::new(&linked.pixel)) {
            (Ok(vertex), Ok(pixel)) => host::try_pipeline(&self.queue()?, &vertex, Some(&pixel)),
            (Err(failure), _) | (_, Err(failure)) => PipelineReport::new(Err(failure), Vec::new()),
        };
        for problem in &mut report.problems {
            (problem.wgsl, problem.instruction) = (None, None);
        }
        Ok(report)
    }

    /// Runs the stages of one pipeline, once.
    pub(crate) fn run(
        &self,
        prepared: &Prepared,
        profile: Profile,
    ) -> Result<Result<Outputs, Failure>, GpuError> {
        Ok(host::run(&self.queue()?, prepared, profile))
    }

    fn start(&self) -> Result<(Child, Adapter), GpuError> {
        let unknown = || GpuError::Start("the path of this program is unknown".into());
        Child::start(self.worker.as_ref().ok_or_else(unknown)?)
    }

    fn free_child(&self) -> MutexGuard<'_, Option<Child>> {
        self.children.iter().find_map(|child| child.try_lock().ok()).unwrap_or_else(|| {
            let turn = self.next_child.fetch_add(1, Ordering::Relaxed) % MAX_CHILDREN;
            self.children[turn].lock().unwrap_or_else(PoisonError::into_inner)
        })
    }

    fn queue(&self) -> Result<Queue<'_>, GpuError> {
        let (adapter, mut child) = (self.adapter()?, self.free_child());
        if !self.is_local && !child.as_mut().is_some_and(Child::is_alive) {
            *child = Some(self.start()?.0);
        }
        Ok(Queue::new(self, adapter, child))
    }
}

/// Adds the DXIL instruction to each problem that has a place in the WGSL.
fn locate(problems: &mut [Problem], translation: &Translation) {
    for problem in problems {
        let place = problem.wgsl.as_ref().and_then(|span| translation.instruction_at(span));
        problem.instruction = problem.instruction.or(place);
    }
}
