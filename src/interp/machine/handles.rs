//! Handles: made from a range, a binding, a library's variable or a heap, and then looked up.

use super::Machine;
use crate::dxil::{DxOp, Register, ResourceClass, ResourceId, ResourceShape};
use crate::finding::Code;
use crate::interface::Source;
use crate::interp::Mask;
use crate::interp::code::{Op, Slot, Space};
use crate::interp::report::{Fault, Outcome};
use crate::interp::resources::{Bound, Handle};

impl Machine<'_, '_> {
    pub(super) fn handle_op(&mut self, op: &Op, dx: DxOp) -> Outcome {
        self.demand(op, op.args.iter().flat_map(|span| span.slots()), "chooses a resource by");
        let mut rest = self.wave.active;
        while let Some(lane) = rest.first() {
            let alike = self.alike(op.args.iter().flat_map(|span| span.slots()), lane, rest);
            let handle = self.new_handle(op, dx, lane);
            let handle = handle.ok_or_else(|| Fault::malformed("the handle names no resource"))?;
            let bits = self.world.resources.intern(handle);
            op.result.slots().for_each(|slot| self.wave.registers.fill(slot, alike, bits));
            rest = rest - alike;
        }
        Ok(())
    }

    /// Those of `lanes` that have what one lane has in `slots`. Most waves agree on their handles.
    pub(super) fn alike(
        &self,
        slots: impl IntoIterator<Item = Slot>,
        lane: usize,
        lanes: Mask,
    ) -> Mask {
        let registers = &self.wave.registers;
        let narrow = |lanes, slot| registers.matching(slot, registers.get(slot, lane), lanes);
        slots.into_iter().fold(lanes, narrow)
    }

    fn new_handle(&self, op: &Op, dx: DxOp, lane: usize) -> Option<Handle> {
        let (declared, stage) = (&self.code.shader.program.resources, self.code.stage());
        let field = |arg, index| self.bits(op.span(arg).slot(index), lane) as u32;
        let at_register = |id: ResourceId, index: u32| {
            let (resource, first) = (&declared[id], declared.linked_register(id));
            Handle {
                source: Source::Register(Register { index, ..first }),
                stage,
                shape: Some(resource.shape),
                is_required: !resource.is_array() && index == first.index,
            }
        };
        Some(match dx {
            DxOp::CreateHandle => {
                let class = ResourceClass::from_code(self.word(op, 0, lane))?;
                at_register(
                    declared.by_range(class, self.word(op, 1, lane))?,
                    self.word(op, 2, lane),
                )
            }
            DxOp::CreateHandleFromBinding => {
                let class = ResourceClass::from_code(field(0, 3))?;
                let first = Register { class, space: field(0, 2), index: field(0, 0) };
                at_register(declared.by_register(first)?, self.word(op, 1, lane))
            }
            DxOp::CreateHandleFromHeap => {
                let is_sampler = self.word(op, 1, lane) != 0;
                let heap = if is_sampler { Source::SamplerHeap } else { Source::ResourceHeap };
                Handle {
                    source: heap(self.word(op, 0, lane)),
                    stage,
                    shape: None,
                    is_required: false,
                }
            }
            DxOp::CreateHandleForLib => {
                let pointer = self.bits(op.arg(0), lane);
                let variable =
                    self.code.variables.get(((pointer >> 32) as usize).checked_sub(1)?)?;
                let Space::Resource(id) = variable.space else { return None };
                at_register(id, declared.linked_register(id).index.wrapping_add(pointer as u32))
            }
            _ => {
                let handle = self.world.resources.bound(self.bits(op.arg(0), lane))?.handle;
                let annotated = || ResourceShape::from_properties([field(1, 0), field(1, 1)]);
                let shape = handle.shape.or_else(annotated);
                // The type decides between the heaps, whichever of them was indexed.
                let source = match (handle.source, shape.map(|it| it.class)) {
                    (Source::ResourceHeap(at), Some(ResourceClass::Sampler)) => {
                        Source::SamplerHeap(at)
                    }
                    (Source::SamplerHeap(at), Some(class)) if class != ResourceClass::Sampler => {
                        Source::ResourceHeap(at)
                    }
                    (source, _) => source,
                };
                Handle { source, shape, ..handle }
            }
        })
    }

    /// What a handle operand stands for. An element of an array or a heap that has nothing bound
    /// is flagged, and acts as Direct3D's null descriptor.
    pub(super) fn bound(
        &mut self,
        op: &Op,
        arg: usize,
        lane: usize,
    ) -> Outcome<(Bound, ResourceShape)> {
        let bound = self.world.resources.bound(self.bits(op.arg(arg), lane));
        let (bound, shape) = bound
            .and_then(|bound| Some((bound, bound.handle.shape?)))
            .ok_or_else(|| Fault::malformed("a handle is used that names no type of resource"))?;
        if bound.view.is_none() {
            let source = bound.handle.source;
            if bound.handle.is_required {
                let message = format!("the shader needs {source} to be a {shape}");
                return Err(Fault::new(Code::MissingInput, message));
            }
            self.out_of_bounds(op, lane, || format!("uses {source}, where no {shape} is bound"));
        }
        Ok((bound, shape))
    }
}
