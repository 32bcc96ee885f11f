//! Reading and writing files, for the command line and the window alike.

mod batch;
mod data;
mod description;
mod open;
mod protected;
mod write;

pub use batch::{Batch, Blockers, Event, Facts, PassedOver, Progress, Query, Verdict};
#[cfg(feature = "gui")]
pub use batch::{Blocker, Row, survey};
pub use data::read_data;
pub use description::{beside, read_description, store_large_buffers};
#[cfg(any(fuzzing, test))]
pub use open::containers_in;
#[cfg(feature = "gui")]
pub use open::includes;
pub use open::{
    Choices, CompileError, Form, Model, OpenError, Opened, Origin, Pick, locate, open, open_each,
};
pub use protected::open_input;
pub use write::write_atomically;
#[cfg(feature = "gui")]
pub use write::write_back;
