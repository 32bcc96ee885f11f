//! SPIR-V for Vulkan, and its disassembly.

mod runtime_arrays;
mod vulkan;

use std::fmt::Write;
use std::ops::Range;

use naga::back::spv::{self, WriterFlags};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::Capabilities;
use rspirv::binary::Disassemble;
use rspirv::spirv::Op;
use rustc_hash::FxHashSet;

use super::lines::{Extent, LineMap};
use super::marks::Marks;
use super::mend::draw_start;
use super::mend::hazards::{self, Hazard};
use super::mend::overrides::Override;
use super::{CLAMPED, Input, Refusal, Target, Written, support};

const HEADER_WORDS: usize = 5;

pub fn write(
    mut module: naga::Module,
    overrides: &[Override],
    input: Input<'_>,
) -> Result<Written, Refusal> {
    let is_recent = support::needs(&module, Capabilities::RAY_QUERY | Capabilities::MESH_SHADER);
    let minor = if is_recent { 4 } else { 3 };
    support::mend(
        &mut module,
        Target::Spirv,
        &[&|module, info| hazards::mend(module, info, &[Hazard::LongShift]), &|module, info| {
            draw_start::subtract(module, info, &[draw_start::VERTICES, draw_start::INSTANCES])
        }],
    )?;
    let marks = Marks::as_spans(&mut module, input.wgsl);
    let info = support::check(&module, Target::Spirv, spv::supported_capabilities())?;
    let one_line = " ".repeat(marks.count() + 1);
    let options = spv::Options {
        lang_version: (1, minor),
        flags: WriterFlags::DEBUG
            | WriterFlags::LABEL_VARYINGS
            | WriterFlags::ADJUST_COORDINATE_SPACE
            | WriterFlags::FORCE_POINT_SIZE
            | WriterFlags::CLAMP_FRAG_DEPTH,
        // That is: the descriptor set is the group, and the binding stays.
        fake_missing_bindings: true,
        binding_map: runtime_arrays::marked(input.interface),
        // A stray texel load is harmless in Vulkan, and naga's clamp is invalid on storage images.
        bounds_check_policies: BoundsCheckPolicies {
            image_load: BoundsCheckPolicy::Unchecked,
            ..CLAMPED
        },
        force_loop_bounding: false,
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
        debug_info: Some(spv::DebugInfo {
            source_code: &one_line,
            file_name: "",
            language: spv::SourceLanguage::Unknown,
        }),
        ..spv::Options::default()
    };
    let marked = spv::write_vec(&module, &info, &options, None)
        .map_err(|error| Refusal::by_back_end(Target::Spirv, error))?;
    let marked = vulkan::query_sizes_without_levels(&vulkan::make_sample_masks_arrays(&marked));
    let marked = vulkan::specialise(&vulkan::declare_draw_parameters(marked), overrides);
    let marked = runtime_arrays::declare(marked);
    let (words, sources) = take_out_lines(&marked, &marks);
    let text = disassemble(&words)?;
    let comments = text.lines().take_while(|line| line.starts_with(';')).map(|_| None);
    let sources: Vec<_> = comments.chain(sources).collect();
    let lines = LineMap::new(&sources, input.map, Extent::Operation);
    Ok(Written { text, words, version: format!("SPIR-V 1.{minor}"), lines, loss: None })
}

/// Each instruction's opcode, and all its words.
fn instructions(words: &[u32]) -> impl Iterator<Item = (Option<Op>, &[u32])> {
    let mut rest = words.get(HEADER_WORDS..).unwrap_or_default();
    std::iter::from_fn(move || {
        let first = *rest.first()?;
        let instruction = rest.split_off(..(first as usize >> 16).max(1))?;
        Some((Op::from_u32(first & 0xffff), instruction))
    })
}

/// The module without its source and lines, and the WGSL behind each instruction that is left.
fn take_out_lines(marked: &[u32], marks: &Marks) -> (Vec<u32>, Vec<Option<Range<usize>>>) {
    let mut words: Vec<_> = marked.iter().copied().take(HEADER_WORDS).collect();
    let (mut sources, mut current) = (Vec::new(), None);
    for (op, instruction) in instructions(marked) {
        match (op, instruction) {
            (Some(Op::Line), &[_, _, _, column]) => {
                current = (column as usize).checked_sub(1).and_then(|mark| marks.source(mark));
                continue;
            }
            (Some(Op::String | Op::Source | Op::SourceContinued), _) => continue,
            (Some(Op::Label | Op::FunctionEnd), _) => current = None,
            _ => {}
        }
        words.extend(instruction);
        sources.push(current.clone().filter(|_| op != Some(Op::Branch)));
    }
    (words, sources)
}

/// One line an instruction, with the opcodes in a column.
fn disassemble(words: &[u32]) -> Result<String, Refusal> {
    let module = rspirv::dr::load_words(words)
        .map_err(|error| Refusal::by_back_end(Target::Spirv, error))?;
    let width = module.header.as_ref().map_or(0, |header| format!("%{} =", header.bound).len());
    let mut halves = FxHashSet::default();
    let (mut text, mut instructions) = (String::new(), instructions(words));
    for line in module.disassemble().lines() {
        if line.starts_with(';') {
            let _ = writeln!(text, "{line}");
            continue;
        }
        let mut line = line.replace("  ", " ");
        match instructions.next() {
            Some((Some(Op::TypeFloat), &[_, id, 16])) => drop(halves.insert(id)),
            // rspirv would read these bits as a 32-bit float.
            Some((Some(Op::Constant), &[_, ty, id, bits])) if halves.contains(&ty) => {
                line = format!("%{id} = OpConstant %{ty} {}", half::f16::from_bits(bits as u16));
            }
            _ => {}
        }
        let (result, operation) = line.split_at(line.find("Op").unwrap_or(0));
        let _ = writeln!(text, "{:>width$} {}", result.trim_end(), operation.trim_end());
    }
    Ok(text)
}
