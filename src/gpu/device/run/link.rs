//! Stages are translated apart. This edits their attributes where wgpu needs them to agree.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::gpu::Failure;
use crate::gpu::protocol::Shader;
use crate::interface::{Binding, PipelineStage, Slot};

/// Two stages may want one slot for different things. The later one moves.
pub fn separate_bindings(shaders: &mut [Shader]) -> Result<(), Failure> {
    let all = shaders.iter().flat_map(|shader| &shader.interface.bindings);
    let mut taken: FxHashSet<Slot> = all.map(|binding| binding.slot).collect();
    let mut earlier = FxHashMap::default();
    let attributes = |slot: Slot| format!("@group({}) @binding({})", slot.group, slot.binding);
    for Shader { wgsl, interface } in shaders {
        for Binding { slot, source, kind, count, name } in &mut interface.bindings {
            let (old, meaning) = (*slot, (*source, *kind, *count));
            if *earlier.entry(old).or_insert(meaning) == meaning {
                continue;
            }
            let free = (0..).map(|binding| Slot { binding, ..old }).find(|&it| taken.insert(it));
            *slot = free.filter(|_| wgsl.contains(&attributes(old))).ok_or_else(|| {
                Failure::failed(format!("{name} has the binding of another stage's resource"))
            })?;
            *wgsl = wgsl.replacen(&attributes(old), &attributes(*slot), 1);
            let paired =
                interface.sampled.iter_mut().flat_map(|(texture, sampler)| [texture, sampler]);
            paired.filter(|it| **it == old).for_each(|it| *it = *slot);
        }
    }
    Ok(())
}

/// In Direct3D the pixel shader alone says how a value is interpolated.
pub fn match_interpolation(shaders: &mut [Shader]) {
    let is = |shader: &Shader, stage| shader.interface.stage == stage;
    let Some(pixel) = shaders.iter().find(|it| is(it, PipelineStage::Fragment)) else { return };
    let inputs = pixel.interface.inputs.clone();
    let Some(vertex) = shaders.iter_mut().find(|it| is(it, PipelineStage::Vertex)) else { return };
    for output in &vertex.interface.outputs {
        let Some(input) = inputs.iter().find(|it| it.location == output.location) else { continue };
        let [old, new] =
            [output, input].map(|it| format!("{} {}:", it.wgsl_attributes(true), output.name));
        // An attribute may read the same, but only the outputs share a struct with the position.
        let position = vertex.wgsl.find("@builtin(position)");
        let start = position.and_then(|at| vertex.wgsl[..at].rfind('{'));
        if let Some(at) = start.and_then(|start| Some(start + vertex.wgsl[start..].find(&old)?)) {
            vertex.wgsl.replace_range(at..at + old.len(), &new);
        }
    }
}
