//! Makes the first function a WGSL entry point: its attributes, parameters and result.
//!
//! Needs: wave, quad and derivative ops still as `Op::Dx`, since they decide the thread layout.
//! Leaves: outputs in local variables, which are read at each return.

mod amplification;
mod built_ins;
mod compute;
mod evaluation;
mod flow;
mod harness;
mod inputs;
mod mesh;
mod outputs;
mod pixel;
mod varyings;
mod vertex;

use crate::dxil::{Stage, StageState};
use crate::finding::{Code, Site};
use crate::interface::Need;
use crate::ir::*;
use crate::wgsl::Context;

pub use amplification::lower_dispatch;
pub use built_ins::forward_built_ins;

pub fn lower(module: &mut Module, cx: &mut Context<'_>) {
    cx.interface.entry = module[Module::ENTRY].name.clone();
    if let Some(size) = cx.entry.wave_size {
        let need = Need::WaveSize { min: size.min, max: size.max };
        cx.list(need, &Site::Module, "the WaveSize attribute");
    }
    match cx.entry.stage {
        Stage::Vertex if cx.options.harness_vertices => harness::lower(module, cx),
        Stage::Vertex => vertex::lower(module, cx),
        Stage::Pixel => pixel::lower(module, cx),
        Stage::Hull | Stage::Domain | Stage::Geometry => harness::lower(module, cx),
        Stage::Mesh if let StageState::Mesh(state) = cx.entry.state => {
            mesh::lower(module, cx, state)
        }
        Stage::Amplification => amplification::lower(module, cx),
        Stage::Compute => compute::lower(module, cx),
        Stage::Node => compute::lower_node(module, cx),
        stage if stage.is_ray_tracing() => harness::rays::lower(module, cx),
        other => {
            let message = format!("{other} shaders are not translated");
            cx.findings.report(Code::NotImplemented, Site::Module, message);
        }
    }
}

/// Builds in the entry block, where every lane is still active.
pub fn in_entry_block<T>(b: &mut Builder<'_>, build: impl FnOnce(&mut Builder<'_>) -> T) -> T {
    let block = std::mem::replace(&mut b.block, BlockId::ENTRY);
    let built = build(b);
    b.block = block;
    built
}
