//! What FXC, the compiler of Shader Model 5.1, demands beyond DXC.

mod limits;
mod races;
mod struct_arrays;

pub use limits::is_sure_to_compile;
pub use struct_arrays::localise_struct_arrays;
