//! Handles, from a range, a binding, a library's global or a descriptor heap.

use super::{Handle, Lifted, Lifter, Outcome, Refusal, malformed};
use crate::bitcode::Operand;
use crate::dxil::{self, DxOp, Register, ResourceClass, ResourceKind, ResourceShape};
use crate::finding::{Code, Site};
use crate::interface::{Lookup, Source};
use crate::ir::{Math, Op, Resource, ResourceId, Type, Value};

/// The bytes in a row of a constant buffer or a tbuffer.
pub const ROW_BYTES: u32 = 16;

impl Lifter<'_> {
    pub(super) fn handle_op(&mut self, op: DxOp, operands: &[Operand]) -> Outcome {
        let resources = &self.shader.program.resources;
        let undeclared = || malformed("the handle names no declared resource");
        let class = |code: u64| u32::try_from(code).ok().and_then(ResourceClass::from_code);
        match op {
            DxOp::CreateHandle => {
                let (class, range) =
                    (class(self.immediate(operands[0])?), self.immediate(operands[1])?);
                let id = class.and_then(|class| resources.by_range(class, range as u32));
                self.handle_at_register(id.ok_or_else(undeclared)?, operands[2], operands[3])
            }
            DxOp::CreateHandleFromBinding => {
                let field =
                    |index| self.source.const_member(operands[0], index).ok_or_else(undeclared);
                let (index, space) = (field(0)? as u32, field(2)? as u32);
                let id = class(field(3)?)
                    .and_then(|class| resources.by_register(Register { class, space, index }));
                self.handle_at_register(id.ok_or_else(undeclared)?, operands[1], operands[2])
            }
            DxOp::CreateHandleFromHeap => {
                let is_sampler = self.immediate(operands[1])? != 0;
                let index = self.index(operands[0])?;
                Ok(Lifted::Handle(Handle::Heap { is_sampler }, self.flagged(index, operands[2])))
            }
            _ => match self.operand(operands[0])? {
                Lifted::Handle(Handle::Heap { is_sampler }, index)
                    if op == DxOp::AnnotateHandle =>
                {
                    self.heap_handle(is_sampler, index, operands[1])
                }
                handle @ Lifted::Handle(..) => Ok(handle),
                _ => Err(undeclared()),
            },
        }
    }

    fn handle_at_register(
        &mut self,
        id: dxil::ResourceId,
        register: Operand,
        flag: Operand,
    ) -> Outcome {
        let first = self.shader.program.resources[id].lower_bound.unwrap_or(0);
        let mut element = self.index(register)?;
        if first != 0 {
            element = self.b.math_with(Math::IAdd, element, first.wrapping_neg().into());
        }
        let element = self.flagged(element, flag);
        Ok(self.declared_handle(id, element))
    }

    pub(super) fn declared_handle(&mut self, id: dxil::ResourceId, element: Value) -> Lifted {
        let resource = match self.shared.declared.get(&id) {
            Some(&known) => known,
            None => {
                let resource = self.describe(id);
                *self.shared.declared.entry(id).or_insert(self.b.module.add_resource(resource))
            }
        };
        let element =
            if self.b.module[resource].count == Some(1) { Value::ABSENT } else { element };
        Lifted::Handle(
            Handle::Resource(resource),
            self.b.emit(Op::Handle(resource), Type::Handle, &[element]),
        )
    }

    fn describe(&mut self, id: dxil::ResourceId) -> Resource {
        let (declared, reflected) =
            (&self.shader.program.resources[id], &self.shader.reflection[id]);
        let register = self.shader.program.resources.linked_register(id);
        let name = reflected.name.clone().unwrap_or_else(|| register.to_string());
        if declared.lower_bound.is_none() {
            let message =
                format!("`{}` has no register yet; assuming {register}", name.escape_debug());
            self.findings.report(
                Code::AssumedRegister,
                Site::Resource(register.to_string()),
                message,
            );
        }
        Resource {
            name,
            class: declared.class(),
            shape: with_row_stride(declared.shape),
            source: Source::Register(register),
            count: declared.count,
            layout: reflected.layout.clone(),
            lookup: Lookup::Fixed,
            array: None,
        }
    }

    fn heap_handle(&mut self, is_sampler: bool, index: Value, properties: Operand) -> Outcome {
        let word = |position| Some(self.source.const_member(properties, position)? as u32);
        let shape =
            word(0).zip(word(1)).and_then(|words| ResourceShape::from_properties(words.into()));
        let shape = shape.ok_or_else(|| malformed("the annotation names no type of resource"))?;
        let source = match shape.class {
            ResourceClass::Sampler => Source::SamplerHeap(0),
            _ => Source::ResourceHeap(0),
        };
        if is_sampler != (shape.class == ResourceClass::Sampler) {
            let message = format!("a {shape} is taken from the other descriptor heap");
            self.findings.report(Code::WrongHeap, self.b.site(), message);
        }
        let shape = ResourceShape { has_counter: false, ..with_row_stride(shape) };
        let resource = *self.shared.heaps.entry(shape).or_insert_with(|| {
            self.b.module.add_resource(Resource {
                name: format!("heap {shape}"),
                class: shape.class,
                shape,
                source,
                count: None,
                layout: None,
                lookup: Lookup::Fixed,
                array: None,
            })
        });
        Ok(Lifted::Handle(
            Handle::Resource(resource),
            self.b.emit(Op::Handle(resource), Type::Handle, &[index]),
        ))
    }

    /// A handle operand, with one of the resources that it may be.
    pub(super) fn handle(&mut self, operand: Operand) -> Outcome<(ResourceId, Value)> {
        match self.operand(operand)? {
            Lifted::Handle(Handle::Resource(resource), value) => Ok((resource, value)),
            Lifted::Handle(Handle::Unknown, _) | Lifted::Nothing => Err(Refusal::Inherited),
            Lifted::Handle(Handle::Heap { .. }, _) => {
                Err(malformed("a heap handle is used before it is annotated"))
            }
            _ => Err(malformed("a handle is expected")),
        }
    }

    pub(super) fn common_handle(&self, first: Handle, second: Handle) -> Outcome<Handle> {
        let kind = |id: ResourceId| (self.b.module[id].class, self.b.module[id].shape.kind);
        match (first, second) {
            (Handle::Unknown, only) | (only, Handle::Unknown) => Ok(only),
            (Handle::Resource(a), Handle::Resource(b)) if kind(a) == kind(b) => Ok(first),
            _ if first == second => Ok(first),
            _ => Err(malformed("a handle may be either of two kinds of resource")),
        }
    }
}

/// A tbuffer is read like a structured buffer of rows.
fn with_row_stride(shape: ResourceShape) -> ResourceShape {
    match shape.kind {
        ResourceKind::TBuffer => ResourceShape { stride: Some(ROW_BYTES), ..shape },
        _ => shape,
    }
}
