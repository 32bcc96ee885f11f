//! Executes submissions on wgpu. It runs in the GPU process only.

mod capabilities;
mod choice;
mod formats;
mod layout;
mod objects;
mod pass;
mod pipeline;
mod scene;

use std::collections::VecDeque;
use std::error::Error;
use std::sync::{Arc, OnceLock};

use pollster::block_on;

use super::submission::{Pipeline, Readback, Submission};
use super::{Adapter, Failure, GpuError};
pub use capabilities::{raise_limit, wgpu_features};
pub use layout::layout_entry;

/// The rounds of a ray-tracing run use the same pipelines again and again.
const KEPT_PIPELINES: usize = 16;

pub struct Device {
    adapter: wgpu::Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// Why the device was lost. From then on, wgpu raises no errors.
    loss: Arc<OnceLock<String>>,
    /// The most recent last.
    pipelines: VecDeque<(Pipeline, pipeline::Compiled)>,
    pub description: Adapter,
}

impl Device {
    /// Opens the default adapter with all its features and limits. wgpu's environment variables
    /// choose another.
    pub fn open() -> Result<Self, GpuError> {
        let adapter = choice::choose_adapter()?;
        let (device, queue) = block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            required_features: adapter.features() - wgpu::Features::MAPPABLE_PRIMARY_BUFFERS,
            required_limits: adapter.limits(),
            experimental_features: experimental_features(),
            ..Default::default()
        }))
        .map_err(|error| GpuError::NoAdapter(error.to_string()))?;
        let description = capabilities::describe(&adapter);
        let loss = Arc::new(OnceLock::new());
        let noted = Arc::clone(&loss);
        device.set_device_lost_callback(move |_, reason| drop(noted.set(reason)));
        Ok(Self { adapter, device, queue, loss, pipelines: VecDeque::new(), description })
    }

    pub fn execute(&mut self, submission: &Submission) -> Result<Readback, Failure> {
        let pipelines = submission.pipelines.iter().map(|it| self.kept_pipeline(it));
        let pipelines = pipelines.collect::<Result<Vec<_>, _>>()?;
        let objects = self.checked(|| self.create_objects(submission))?;
        self.checked(|| {
            let mut encoder = self.encoder();
            for pass in &submission.passes {
                let (at, compiled) = (pass.pipeline.0, &pipelines[pass.pipeline.0]);
                let layout = &submission.pipelines[at].layout;
                self.checked(|| self.encode(&mut encoder, pass, (layout, compiled), &objects))?;
            }
            self.read_back(encoder, submission, &objects)
        })
    }

    fn kept_pipeline(&mut self, wanted: &Pipeline) -> Result<pipeline::Compiled, Failure> {
        if let Some((_, compiled)) = self.pipelines.iter().find(|(it, _)| it == wanted) {
            return Ok(compiled.clone());
        }
        let compiled = self.checked(|| self.create_pipeline(wanted))?;
        if self.pipelines.len() == KEPT_PIPELINES {
            self.pipelines.pop_front();
        }
        self.pipelines.push_back((wanted.clone(), compiled.clone()));
        Ok(compiled)
    }

    /// Runs `work`, and turns an error that wgpu raises meanwhile into a failure.
    fn checked<T>(&self, work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, OutOfMemory, Internal].map(|it| self.device.push_error_scope(it));
        let result = work();
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|it| block_on(it.pop())).collect();
        if let Some(reason) = self.loss.get() {
            return Err(Failure::failed(format!("the driver lost the device: {reason}")));
        }
        errors.first().map_or(result, |error| Err(Failure::failed(one_line(error))))
    }

    fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    fn submit(&self, encoder: wgpu::CommandEncoder) -> Result<(), Failure> {
        self.checked(|| Ok(self.queue.submit([encoder.finish()])))?;
        self.wait()
    }

    fn wait(&self) -> Result<(), Failure> {
        let waited = self.device.poll(wgpu::PollType::wait_indefinitely());
        waited.map(drop).map_err(|error| Failure::failed(error.to_string()))
    }
}

#[expect(unsafe_code, reason = "ray queries and mesh shaders are experimental in wgpu")]
fn experimental_features() -> wgpu::ExperimentalFeatures {
    // SAFETY: this accepts that wgpu may have faults in them. They stay within the GPU process.
    unsafe { wgpu::ExperimentalFeatures::enabled() }
}

/// An error and its causes, without the source excerpt that naga draws.
fn one_line(error: &wgpu::Error) -> String {
    let causes = std::iter::successors(error.source(), |&cause| cause.source());
    let mut parts: Vec<String> = causes
        .filter_map(|cause| {
            let text = cause.to_string();
            text.lines().map(str::trim).find(|line| !line.is_empty()).map(str::to_owned)
        })
        .collect();
    parts.dedup();
    if parts.is_empty() { error.to_string() } else { parts.join(": ") }
}
