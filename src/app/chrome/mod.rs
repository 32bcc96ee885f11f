//! The bars and sheets around the panes.

pub mod details;
pub mod findings;
pub mod help;
pub mod resources;
pub mod sidebar;
pub mod status;
pub mod toolbar;
