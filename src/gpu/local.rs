//! For tests, whose executable cannot serve as a GPU process: the device in their own.

use std::sync::{LazyLock, Mutex, PoisonError};

use super::device::Device;
use super::submission::{Readback, Submission};
use super::{Failure, Gpu};

/// Changes the WGSL of each run, as a fault of the translator would.
pub type Tamper = fn(&str) -> String;

static DEVICE: LazyLock<Mutex<Device>> =
    LazyLock::new(|| Mutex::new(Device::open().expect("these tests need an adapter")));

impl Gpu {
    pub fn in_this_process(tamper: Tamper) -> Self {
        let adapter = DEVICE.lock().unwrap_or_else(PoisonError::into_inner).description.clone();
        Self { adapter: Ok(adapter).into(), tamper: Some(tamper), ..Self::default() }
    }
}

pub fn execute(submission: &Submission) -> Result<Readback, Failure> {
    DEVICE.lock().unwrap_or_else(PoisonError::into_inner).execute(submission)
}
