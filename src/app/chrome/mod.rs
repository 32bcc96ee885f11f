//! The bars and schemas around the panes.

pub mod compile;
pub mod details;
pub mod entry_picker;
pub mod help;
pub mod link;
pub mod palette;
mod pdb_paths;
pub mod resources;
pub mod sidebar;
pub mod status;
pub mod toolbar;
