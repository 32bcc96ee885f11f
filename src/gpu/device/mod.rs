//! All that touches wgpu. It runs in the GPU process only.

mod bind;
mod capabilities;
mod formats;
mod layout;
mod made_up;
mod run;
#[cfg(test)]
mod tests;
mod trial;

use std::error::Error;
use std::sync::{Arc, OnceLock};

use pollster::block_on;

use super::protocol::Shader;
use super::{Adapter, Failure, Problem, Verdict};
use crate::document::validate;

pub struct Device {
    adapter: wgpu::Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// Why the device was lost. From then on, wgpu raises no errors.
    loss: Arc<OnceLock<String>>,
    pub description: Adapter,
}

impl Device {
    /// Opens the default adapter with all its features and limits. wgpu's environment variables
    /// choose another.
    pub fn open() -> Result<Self, String> {
        let mut settings = wgpu::InstanceDescriptor::new_without_display_handle();
        // The same flags in debug and release builds, so that verdicts are the same.
        settings.flags = wgpu::InstanceFlags::empty();
        let instance = wgpu::Instance::new(settings.with_env());
        let adapter = choose_adapter(&instance)?;
        let (device, queue) = block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            required_features: adapter.features() - wgpu::Features::MAPPABLE_PRIMARY_BUFFERS,
            required_limits: adapter.limits(),
            experimental_features: experimental_features(),
            ..Default::default()
        }))
        .map_err(|error| error.to_string())?;
        let description = capabilities::describe(&adapter);
        let loss = Arc::new(OnceLock::new());
        let noted = Arc::clone(&loss);
        device.set_device_lost_callback(move |_, reason| drop(noted.set(reason)));
        Ok(Self { adapter, device, queue, loss, description })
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

    fn check_requirements(&self, shader: &Shader) -> Result<(), Failure> {
        let problems = self.description.shortfalls(&shader.interface);
        if problems.is_empty() {
            return Ok(());
        }
        Err(Failure { verdict: Verdict::Unsupported, problems })
    }

    fn check_limit(&self, needed_by: &str, name: &str, value: u64) -> Result<(), Failure> {
        match self.description.lacks_limit(name, value) {
            Some(lack) => Err(Failure::unsupported(format!("{needed_by} needs {lack}"))),
            None => Ok(()),
        }
    }

    fn compile(&self, wgsl: &str, entry: &str) -> Result<wgpu::ShaderModule, Failure> {
        let descriptor = wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(wgsl.into()),
        };
        self.checked(|| Ok(self.device.create_shader_module(descriptor))).map_err(|failure| {
            // wgpu points at the whole function, naga itself at the expression.
            let Err(rejection) = validate(wgsl, entry, self.description.features.capabilities())
            else {
                return failure;
            };
            let problem = Problem { wgsl: rejection.span, ..Problem::new(rejection.message) };
            Failure { problems: vec![problem], ..failure }
        })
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

    fn compute_pipeline(
        &self,
        shader: &Shader,
        layout: &layout::Layout,
    ) -> Result<wgpu::ComputePipeline, Failure> {
        let module = self.compile(&shader.wgsl, &shader.interface.entry)?;
        self.checked(|| {
            Ok(self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&layout.pipeline),
                module: &module,
                entry_point: Some(&shader.interface.entry),
                compilation_options: Default::default(),
                cache: None,
            }))
        })
    }
}

fn choose_adapter(instance: &wgpu::Instance) -> Result<wgpu::Adapter, String> {
    if let Ok(wanted) = std::env::var("WGPU_ADAPTER_NAME") {
        let is_wanted = |adapter: &wgpu::Adapter| {
            adapter.get_info().name.to_lowercase().contains(&wanted.to_lowercase())
        };
        let found = block_on(instance.enumerate_adapters(wgpu::Backends::all()))
            .into_iter()
            .find(is_wanted);
        return found.ok_or_else(|| format!("none matches WGPU_ADAPTER_NAME={wanted}"));
    }
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::from_env()
            .unwrap_or(wgpu::PowerPreference::HighPerformance),
        ..Default::default()
    };
    block_on(instance.request_adapter(&options)).map_err(|_| "no driver offers one".into())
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
