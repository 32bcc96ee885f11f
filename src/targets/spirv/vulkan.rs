//! Rules of Vulkan that naga's SPIR-V would break.

use rspirv::spirv::{BuiltIn, Capability, Decoration, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{HEADER_WORDS, instructions};
use crate::targets::mend::overrides::Override;

const BOUND_WORD: usize = 3;

/// What it takes to reach the one word of a mask.
struct Mask {
    word_pointer: u32,
    zero: u32,
}

/// `SampleMask` must be an array of words, and naga declares a word.
pub fn make_sample_masks_arrays(words: &[u32]) -> Vec<u32> {
    let Some(header) = words.get(..HEADER_WORDS) else { return words.to_vec() };
    let (mut out, mut bound) = (header.to_vec(), header[BOUND_WORD]);
    let mut new_id = || {
        bound += 1;
        bound - 1
    };
    let (mut decorated, mut pointees) = (FxHashSet::default(), FxHashMap::default());
    let mut masks = FxHashMap::<u32, Mask>::default();
    for (op, instruction) in instructions(words) {
        let mut instruction = instruction.to_vec();
        match (op, &mut instruction[1..]) {
            (Some(Op::Decorate), &mut [id, decoration, built_in])
                if decoration == Decoration::BuiltIn as u32
                    && built_in == BuiltIn::SampleMask as u32 =>
            {
                decorated.insert(id);
            }
            (Some(Op::TypePointer), &mut [id, _, pointee]) => drop(pointees.insert(id, pointee)),
            (Some(Op::Variable), &mut [word_pointer, id, class, ..]) if decorated.contains(&id) => {
                let word = pointees[&word_pointer];
                let [zero, one, array, pointer] = [(); 4].map(|()| new_id());
                push(&mut out, Op::Constant, &[word, zero, 0]);
                push(&mut out, Op::Constant, &[word, one, 1]);
                push(&mut out, Op::TypeArray, &[array, word, one]);
                push(&mut out, Op::TypePointer, &[pointer, class, array]);
                push(&mut out, Op::Variable, &[pointer, id, class]);
                masks.insert(id, Mask { word_pointer, zero });
                continue;
            }
            (Some(Op::Load), [_, _, pointer, ..]) | (Some(Op::Store), [pointer, ..]) => {
                if let Some(mask) = masks.get(pointer) {
                    let word = new_id();
                    push(
                        &mut out,
                        Op::AccessChain,
                        &[mask.word_pointer, word, *pointer, mask.zero],
                    );
                    *pointer = word;
                }
            }
            _ => {}
        }
        out.extend(instruction);
    }
    out[BOUND_WORD] = bound;
    out
}

/// naga counts an image's layers at level 0, though storage and multisampled images have no levels.
pub fn query_sizes_without_levels(words: &[u32]) -> Vec<u32> {
    const STORAGE: u32 = 2;
    let mut out: Vec<_> = words.iter().copied().take(HEADER_WORDS).collect();
    // Such types, and values of them.
    let mut flat = FxHashSet::default();
    for (op, instruction) in instructions(words) {
        match (op, &instruction[1..]) {
            (Some(Op::TypeImage), &[id, _, _, _, _, multisampled, usage, ..])
                if multisampled != 0 || usage == STORAGE =>
            {
                flat.insert(id);
            }
            (Some(Op::Load | Op::FunctionParameter), &[ty, id, ..]) if flat.contains(&ty) => {
                flat.insert(id);
            }
            (Some(Op::ImageQuerySizeLod), &[ty, id, image, _]) if flat.contains(&image) => {
                push(&mut out, Op::ImageQuerySize, &[ty, id, image]);
                continue;
            }
            _ => {}
        }
        out.extend(instruction);
    }
    out
}

/// naga declares the built-ins for a draw's start without their capability.
pub fn declare_draw_parameters(mut words: Vec<u32>) -> Vec<u32> {
    let starts = [BuiltIn::BaseVertex, BuiltIn::BaseInstance]
        .map(|it| [Decoration::BuiltIn as u32, it as u32]);
    let is_start = |(op, instruction): (_, &[u32])| {
        op == Some(Op::Decorate) && starts.iter().any(|start| instruction.get(2..) == Some(start))
    };
    if instructions(&words).any(is_start) {
        let mut capability = Vec::new();
        push(&mut capability, Op::Capability, &[Capability::DrawParameters as u32]);
        words.splice(HEADER_WORDS..HEADER_WORDS, capability);
    }
    words
}

/// Makes each override a specialisation constant, whose id is its position among them.
pub fn specialise(words: &[u32], overrides: &[Override]) -> Vec<u32> {
    let mut out: Vec<_> = words.iter().copied().take(HEADER_WORDS).collect();
    let (mut decorations, mut first_type) = (Vec::new(), None);
    let (mut unsigned, mut open) = (None, FxHashSet::default());
    for (op, instruction) in instructions(words) {
        if op.is_some_and(Op::is_type) {
            first_type.get_or_insert(out.len());
        }
        match (op, &instruction[1..]) {
            (Some(Op::TypeInt), &[id, 32, 0]) => unsigned = Some(id),
            (Some(Op::Constant), &[ty, id, value])
                if unsigned == Some(ty)
                    && let Some(position) =
                        overrides.iter().position(|it| it.stand_in == value) =>
            {
                open.insert(id);
                push(
                    &mut decorations,
                    Op::Decorate,
                    &[id, Decoration::SpecId as u32, position as u32],
                );
                push(&mut out, Op::SpecConstant, &[ty, id, overrides[position].default]);
                continue;
            }
            (Some(Op::ConstantComposite), operands @ [_, id, parts @ ..])
                if parts.iter().any(|part| open.contains(part)) =>
            {
                open.insert(*id);
                push(&mut out, Op::SpecConstantComposite, operands);
                continue;
            }
            _ => {}
        }
        out.extend(instruction);
    }
    let at = first_type.unwrap_or(out.len());
    out.splice(at..at, decorations);
    out
}

fn push(out: &mut Vec<u32>, op: Op, operands: &[u32]) {
    out.push((operands.len() as u32 + 1) << 16 | op as u32);
    out.extend(operands);
}
