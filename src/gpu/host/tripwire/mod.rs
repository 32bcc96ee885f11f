//! Catches llvmpipe, the software driver, where it goes wrong without a word.
//!
//! - Mesa 22 gives all the loops of a shader 65,535 turns together, and after that each runs once.
//!   So each loop counts the threads that enter it, and those that take one of its exits.
//! - Mesa 22 and 26 keep 80 levels of branches. Deeper arms run for threads that did not take them,
//!   and not for those that did. A `switch` may nest once for each case, and so may the code after a
//!   jump. So each branch that may be that deep counts the threads that reach its arms.
//! - Without multisampling, both give helper lanes coverage. So a shader that reads coverage
//!   first looks for one in its quad. That only casts doubt, since the driver also makes
//!   harmless helpers where it clips a triangle into several.

mod text;

use text::{BUFFER_BYTES, MAX_NESTING, Outline};

use super::encoder::{Bindings, Encoder};
use crate::gpu::Failure;
use crate::gpu::queue::Queue;
use crate::gpu::submission::*;
use crate::interface::PipelineStage;
use crate::profile::Feature;

const MAX_TURNS: u32 = 65535;
/// WebGPU's default `maxBindingsPerBindGroup`.
const BINDINGS_PER_GROUP: u32 = 1000;

const POSING_HELPERS: &str = "this driver gives helper lanes coverage, which the shader reads, \
    and the interpreter's results differ; use a GPU, or the interpreter";

/// Submits work, and fails it if the driver trips. Also gives any doubt about the results.
pub fn submit(
    queue: &Queue,
    mut encoder: Encoder,
) -> Result<(Readback, Option<&'static str>), Failure> {
    let adapter = queue.adapter;
    if !adapter.name.contains("llvmpipe") && !adapter.driver.contains("llvmpipe") {
        return Ok((queue.submit(encoder.submission)?, None));
    }
    let flags = encoder.buffer(&[], BUFFER_BYTES, BufferUsage::Storage);
    encoder.read_back(flags);
    let mut submission = encoder.submission;
    for (at, pipeline) in submission.pipelines.iter_mut().enumerate() {
        if arm(queue, pipeline)? {
            for pass in submission.passes.iter_mut().filter(|pass| pass.pipeline.0 == at) {
                pass.groups.resize(pipeline.layout.len(), Vec::new());
                pass.groups[0].push(vec![Resource::Buffer(flags)]);
            }
        }
    }
    let readback = queue.submit(submission)?;
    match readback.words(flags)[..] {
        [_, 0, 0, _, posing] => Ok((readback, (posing != 0).then_some(POSING_HELPERS))),
        [_, _, 0, ..] => Err(Failure::unsupported(format!(
            "this driver ends a shader's loops after {MAX_TURNS} turns in all, so the results \
             would be wrong; use a newer Mesa, or the interpreter"
        ))),
        _ => Err(Failure::unsupported(format!(
            "this driver loses track of branches, or cases of a switch, that nest about \
             {MAX_NESTING} deep, so the results may be wrong; use a GPU, or the interpreter"
        ))),
    }
}

/// Whether any stage needed a tripwire, whose buffer is then the last entry of group 0.
fn arm(queue: &Queue, Pipeline { layout, kind }: &mut Pipeline) -> Result<bool, Failure> {
    let is_free = |&binding: &u32| layout.iter().take(1).flatten().all(|it| it.binding != binding);
    let binding = (0..BINDINGS_PER_GROUP).rev().find(is_free).unwrap_or_default();
    let mut visibility = Vec::new();
    for (stage, module) in kind.modules().filter(|(_, module)| !module.is_made_up) {
        let outline = Outline::new(&module.code, &module.entry_point);
        let checks_loops = outline.has_loops() && cuts_loops(queue)?;
        if let Some(code) = outline.armed(binding, checks_loops) {
            check_room(queue, layout, stage)?;
            module.code = code;
            visibility.push(stage);
        }
    }
    if visibility.is_empty() {
        return Ok(false);
    }
    layout.resize(layout.len().max(1), Vec::new());
    layout[0].push(storage_entry(binding, visibility));
    Ok(true)
}

fn storage_entry(binding: u32, visibility: Vec<PipelineStage>) -> LayoutEntry {
    let layout = BindingLayout::Buffer { r#type: BufferType::Storage, min_binding_size: 0 };
    LayoutEntry { label: "the tripwire".into(), binding, visibility, count: None, layout }
}

fn check_room(
    queue: &Queue,
    layout: &[Vec<LayoutEntry>],
    stage: PipelineStage,
) -> Result<(), Failure> {
    const USER: &str = "checking that this driver runs the shader whole";
    let can_write = queue.adapter.features.contains(Feature::VertexWritableStorage);
    if stage == PipelineStage::Vertex && !can_write {
        return Err(Failure::unsupported(format!("{USER} needs a vertex stage that can write")));
    }
    let buffers = layout.iter().flatten().filter(|entry| {
        let is_storage =
            matches!(entry.layout, BindingLayout::Buffer { r#type, .. } if r#type != BufferType::Uniform);
        is_storage && entry.count.is_none() && entry.visibility.contains(&stage)
    });
    queue.adapter.check_limit(USER, "maxStorageBuffersPerShaderStage", buffers.count() as u64 + 1)
}

/// Tries a long loop, once for each adapter.
fn cuts_loops(queue: &Queue) -> Result<bool, Failure> {
    const PROBE: &str = "
@group(0) @binding(0) var<storage, read_write> word: u32;
@compute @workgroup_size(1) fn count() {
    var turns = 0u;
    while turns < word { turns++; }
    word = turns;
}";
    if let Some(&known) = queue.gpu.cuts_loops.get() {
        return Ok(known);
    }
    let (mut encoder, turns) = (Encoder::new(queue.adapter), 2 * MAX_TURNS);
    let word = encoder.buffer(&turns.to_le_bytes(), 0, BufferUsage::Storage);
    encoder.read_back(word);
    let bindings = Bindings {
        layout: vec![vec![storage_entry(0, vec![PipelineStage::Compute])]],
        groups: vec![vec![vec![Resource::Buffer(word)]]],
    };
    let module = Module { code: PROBE.into(), entry_point: "count".into(), is_made_up: true };
    encoder.dispatch(module, bindings, [1; 3]);
    let counted = queue.submit(encoder.submission)?.words(word);
    Ok(*queue.gpu.cuts_loops.get_or_init(|| counted != [turns]))
}
