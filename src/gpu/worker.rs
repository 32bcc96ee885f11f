//! The GPU process: answers requests until its parent goes away.

use std::io;
use std::process::{self, ExitCode};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use super::device::Device;
use super::protocol::{self, Reply};
use super::submission::Submission;

/// naga recurses on the nesting of its input.
const STACK_BYTES: usize = 256 << 20;
const EXIT_LIMIT: Duration = Duration::from_secs(2);

/// Serves a [`Gpu`](super::Gpu) over standard input and output. An executable that is given to
/// one must call this when its argument is [`WORKER_COMMAND`](super::WORKER_COMMAND).
pub fn serve_gpu() -> ExitCode {
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        protocol::receive(io::stdin().lock()).all(|request| sender.send(request).is_ok());
        // The parent has gone. A driver's exit handlers may wait for a shader that never ends.
        thread::spawn(|| {
            thread::sleep(EXIT_LIMIT);
            process::abort()
        });
        process::exit(0)
    });
    let server = thread::Builder::new().stack_size(STACK_BYTES).spawn(|| answer(requests));
    match server.map(|server| server.join()) {
        Ok(Ok(Ok(()))) => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}

fn answer(requests: Receiver<Submission>) -> io::Result<()> {
    let device = Device::open();
    let opened = device.as_ref().map(|device| device.description.clone()).map_err(Clone::clone);
    protocol::send(&mut io::stdout(), &Reply::Opened(opened))?;
    let Ok(mut device) = device else { return Ok(()) };
    for request in requests {
        protocol::send(&mut io::stdout(), &Reply::Executed(device.execute(&request)))?;
    }
    Ok(())
}
