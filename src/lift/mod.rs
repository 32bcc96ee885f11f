//! DXIL to IR, with Direct3D's meaning and no thought of a target.

use crate::finding::Findings;
use crate::{bitcode, dxil, ir};

/// What the lifter reads.
#[derive(Clone, Copy)]
pub struct Shader<'a> {
    pub module: &'a bitcode::Module,
    pub program: &'a dxil::Program,
    pub entry: &'a dxil::EntryPoint,
}

pub fn lift(_shader: Shader<'_>, _is_plain: bool, _findings: &mut Findings) -> ir::Module {
    ir::Module::default()
}
