//! Arrays of descriptors without a length. naga writes valid code only for those with one, so they
//! get a length that no real array has, and lose it afterwards.

use naga::back::spv::{BindingInfo, BindingMap};
use rspirv::binary::Assemble;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Capability, Op};

use crate::interface::{Interface, Lookup, Slot};

const MARK: u32 = 0x7fff_fff1;

pub fn marked(interface: &Interface) -> BindingMap {
    let arrays = interface.bindings.iter().filter(|it| matches!(it.lookup, Lookup::Unsized { .. }));
    let mark = |Slot { group, binding }| {
        let info = BindingInfo { descriptor_set: group, binding, binding_array_size: Some(MARK) };
        (naga::ResourceBinding { group, binding }, info)
    };
    arrays.map(|it| mark(it.slot)).collect()
}

pub fn declare(words: Vec<u32>) -> Vec<u32> {
    let loaded = words.contains(&MARK).then(|| rspirv::dr::load_words(&words).ok());
    let Some(mut module) = loaded.flatten() else { return words };
    let is_mark = |it: &&Instruction| {
        it.class.opcode == Op::Constant && it.operands == [Operand::LiteralBit32(MARK)]
    };
    let marks = module.types_global_values.iter().filter(is_mark);
    let marks: Vec<_> = marks.filter_map(|it| it.result_id.map(Operand::IdRef)).collect();
    for ty in module.types_global_values.iter_mut().filter(|it| it.class.opcode == Op::TypeArray) {
        if let [element, length] = &ty.operands[..]
            && marks.contains(length)
        {
            *ty = Instruction::new(Op::TypeRuntimeArray, None, ty.result_id, vec![element.clone()]);
        }
    }
    let capability = Operand::Capability(Capability::RuntimeDescriptorArray);
    module.capabilities.push(Instruction::new(Op::Capability, None, None, vec![capability]));
    let name = vec![Operand::LiteralString("SPV_EXT_descriptor_indexing".into())];
    if module.extensions.iter().all(|it| it.operands != name) {
        module.extensions.push(Instruction::new(Op::Extension, None, None, name));
    }
    module.assemble()
}
