//! The device in this process, for programs whose executable cannot serve as a GPU process.

use std::sync::{LazyLock, Mutex, PoisonError};

use super::device::Device;
use super::submission::{Readback, Submission};
use super::{Failure, Gpu, GpuError};
use crate::document::on_large_stack;

static DEVICE: LazyLock<Result<Mutex<Device>, GpuError>> =
    LazyLock::new(|| Device::open().map(Mutex::new));

/// Changes the WGSL of each run, as a fault of the translator would.
#[cfg(test)]
pub type Tamper = fn(&str) -> String;

impl Gpu {
    /// Opens the best adapter in this process. Unlike the `dxlens` program, it cannot stop a shader
    /// that never ends, nor outlive a driver that crashes.
    pub fn open() -> Result<Self, GpuError> {
        let device = DEVICE.as_ref().map_err(GpuError::clone)?;
        let adapter = device.lock().unwrap_or_else(PoisonError::into_inner).description.clone();
        Ok(Self { adapter: Ok(adapter).into(), is_local: true, ..Self::with_worker(None) })
    }

    #[cfg(test)]
    pub(crate) fn in_this_process(tamper: Tamper) -> Self {
        Self { tamper: Some(tamper), ..Self::open().expect("these tests need an adapter") }
    }
}

pub fn execute(submission: &Submission) -> Result<Readback, Failure> {
    let device = DEVICE.as_ref().map_err(|error| Failure::failed(error.to_string()))?;
    on_large_stack(|| device.lock().unwrap_or_else(PoisonError::into_inner).execute(submission))
        .unwrap_or_else(|panic| Err(Failure::failed(panic.to_string())))
}
