//! Slots for values and constants, and places for variables.

use half::f16;

use super::{Decoder, Slot, Space, Span, Variable, offset_pointer, pointer_to, too_large};
use crate::bitcode::{Body, ConstKind, GlobalId, InstKind, Operand, Type, TypeId};
use crate::dxil::demangle;
use crate::interp::report::{Fault, Outcome};
use crate::interp::{Kind, math};

const MAX_SLOTS: usize = 1 << 22;
const MAX_MEMORY_BYTES: usize = 64 << 20;
const MAX_CONSTANT_DEPTH: u32 = 64;
const GROUPSHARED_SPACE: u32 = 3;

/// A `getelementptr`: a constant distance, and the indices that add to it, with their strides.
pub type Distance = (i64, Vec<(Operand, i64)>);

impl Decoder<'_> {
    pub(super) fn allocate(&mut self, kinds: impl IntoIterator<Item = Kind>) -> Outcome<Span> {
        let first = self.code.kinds.len();
        self.code.kinds.extend(kinds);
        if self.code.kinds.len() > MAX_SLOTS {
            return Err(too_large("the shader"));
        }
        Ok(Span { first, len: self.code.kinds.len() - first })
    }

    pub(super) fn allocate_for(&mut self, ty: TypeId) -> Outcome<Span> {
        let leaves = self.leaves(ty)?;
        self.allocate(leaves.into_iter().map(|(kind, _)| kind))
    }

    pub(super) fn scalar_constant(&mut self, kind: Kind, bits: Option<u64>) -> Outcome<Span> {
        if let Some(&span) = self.scalars.get(&(kind, bits)) {
            return Ok(span);
        }
        let span = self.allocate([kind])?;
        self.code.constants.push((span.slot(0), bits));
        Ok(*self.scalars.entry((kind, bits)).or_insert(span))
    }

    /// The slots of an operand that belongs to no function.
    pub(super) fn constant(&mut self, operand: Operand) -> Outcome<Span> {
        let Operand::Const(id) = operand else {
            let bits = self.evaluate(operand, 0)?.first().copied().flatten();
            return self.scalar_constant(Kind::Pointer, bits);
        };
        if let Some(&span) = self.constants.get(&id) {
            return Ok(span);
        }
        let (ty, values) = (self.code.shader.module[id].ty, self.evaluate(operand, 0)?);
        let span = match (self.scalar_kind(ty), &values[..]) {
            (Some(kind), &[bits]) => self.scalar_constant(kind, bits)?,
            _ => {
                let span = self.allocate_for(ty)?;
                self.code.constants.extend(span.slots().zip(values));
                span
            }
        };
        Ok(*self.constants.entry(id).or_insert(span))
    }

    /// The bits of each scalar; `None` for `undef`.
    fn evaluate(&mut self, operand: Operand, depth: u32) -> Outcome<Vec<Option<u64>>> {
        let module = self.code.shader.module;
        let constant = match operand {
            _ if depth > MAX_CONSTANT_DEPTH => return Err(too_large("a constant")),
            Operand::Const(id) => &module[id],
            Operand::Global(id) => return Ok(vec![Some(self.global(id, depth)?)]),
            _ => return Ok(vec![None]),
        };
        let mut element = constant.ty;
        while let Type::Array { element: inner, .. } | Type::Vector { element: inner, .. } =
            module[element]
        {
            element = inner;
        }
        let is_widened =
            module[element] == Type::Half && self.scalar_kind(element) == Some(Kind::Float);
        let held = |bits: u64| match is_widened {
            true => Some(f16::from_bits(bits as u16).to_f32().to_bits().into()),
            false => Some(bits),
        };
        Ok(match &constant.kind {
            ConstKind::Undef => vec![None; self.shape(constant.ty)?.scalars],
            ConstKind::Null => vec![Some(0); self.shape(constant.ty)?.scalars],
            ConstKind::Int(low) if self.scalar_kind(constant.ty).is_none() => {
                vec![Some(*low), Some(0)]
            }
            ConstKind::Int(bits) | ConstKind::Float(bits) => vec![held(*bits)],
            ConstKind::Data(elements) => elements.iter().copied().map(held).collect(),
            ConstKind::Aggregate(members) => {
                let mut values = Vec::with_capacity(self.shape(constant.ty)?.scalars);
                for &member in members {
                    values.extend(self.evaluate(member, depth + 1)?);
                }
                values
            }
            ConstKind::Expr(expression) => vec![self.expression(expression, constant.ty, depth)?],
        })
    }

    fn expression(&mut self, kind: &InstKind, ty: TypeId, depth: u32) -> Outcome<Option<u64>> {
        let unsupported = || Fault::malformed("DXIL has no such constant expression");
        let (module, no_body) = (self.code.shader.module, Body::default());
        let first = kind.operands().next().ok_or_else(unsupported)?;
        let Some(&Some(value)) = self.evaluate(first, depth + 1)?.first() else { return Ok(None) };
        let number = |this: &Self, ty| Some(this.code.number(this.scalar_kind(ty)?));
        match kind {
            InstKind::GetElementPtr { source, base, indices, .. } => {
                match self.distance(*source, indices, self.is_resource(&no_body, *base))? {
                    (distance, rest) if rest.is_empty() => {
                        Ok(Some(offset_pointer(value, distance)))
                    }
                    _ => Err(unsupported()),
                }
            }
            InstKind::Cast { op, .. } => {
                let numbers = number(self, module.type_of(&no_body, first)).zip(number(self, ty));
                let kernel = numbers.and_then(|(from, to)| math::cast(*op, from, to));
                Ok(Some(math::apply(&kernel.ok_or_else(unsupported)?, value, 0)))
            }
            _ => Err(unsupported()),
        }
    }

    pub(super) fn distance(
        &mut self,
        source: TypeId,
        indices: &[Operand],
        counts_resources: bool,
    ) -> Outcome<Distance> {
        let module = self.code.shader.module;
        let (mut ty, mut constant, mut terms) = (source, 0i64, Vec::new());
        for (position, &index) in indices.iter().enumerate() {
            if position > 0 && matches!(module[ty], Type::Struct { .. }) {
                let member = self.member(ty, module.const_int(index).unwrap_or(u64::MAX))?;
                (ty, constant) = (member.ty, constant.saturating_add(member.byte.into()));
                continue;
            }
            if position > 0 {
                ty = module[ty].member(0).ok_or_else(|| Fault::malformed("a scalar is indexed"))?;
            }
            let stride = if counts_resources {
                self.resource_count(ty)
            } else {
                self.shape(ty)?.bytes.into()
            };
            match module.const_signed(index) {
                Some(count) => constant = constant.saturating_add(count.saturating_mul(stride)),
                None => terms.push((index, stride)),
            }
        }
        Ok((constant, terms))
    }

    /// Whether a pointer leads into the variable that stands for a library's resource.
    pub(super) fn is_resource(&self, body: &Body, mut pointer: Operand) -> bool {
        let shader = self.code.shader;
        for _ in 0..MAX_CONSTANT_DEPTH {
            let kind = match (pointer, shader.module.constant(pointer).map(|it| &it.kind)) {
                (Operand::Global(id), _) => {
                    return shader.program.resources.by_global(id).is_some();
                }
                (Operand::Inst(id), _) => &body[id].kind,
                (_, Some(ConstKind::Expr(kind))) => &**kind,
                _ => return false,
            };
            pointer = match kind {
                InstKind::GetElementPtr { base, .. } | InstKind::Cast { value: base, .. } => *base,
                _ => return false,
            };
        }
        false
    }

    fn global(&mut self, id: GlobalId, depth: u32) -> Outcome<u64> {
        if let Some(&pointer) = self.globals.get(&id) {
            return Ok(pointer);
        }
        let global = &self.code.shader.module[id];
        let space = match self.code.shader.program.resources.by_global(id) {
            Some(resource) => Space::Resource(resource),
            None if global.address_space == GROUPSHARED_SPACE => Space::Shared,
            None if global.constant => Space::Constant,
            None => Space::Private,
        };
        let stem = global.name.split('.').next().unwrap_or_default();
        let name = format!("`{}`", demangle(stem).escape_debug());
        let variable = self.variable(name, space, global.value_type)?;
        self.globals.insert(id, pointer_to(variable));

        let initializer = global.initializer.filter(|_| !matches!(space, Space::Resource(_)));
        if let Some(initializer) = initializer.filter(|_| space != Space::Shared) {
            let (values, leaves) =
                (self.evaluate(initializer, depth + 1)?, self.leaves(global.value_type)?);
            let start = self.code.variables[variable].bytes.start;
            let memory =
                if global.constant { &mut self.code.constant } else { &mut self.code.private };
            for ((kind, offset), bits) in leaves.into_iter().zip(values) {
                let (at, size) = (start + offset as usize, kind.bytes() as usize);
                memory.bytes[at..at + size]
                    .copy_from_slice(&bits.unwrap_or(0).to_le_bytes()[..size]);
                memory.is_defined[at..at + size].fill(bits.is_some());
            }
        }
        Ok(pointer_to(variable))
    }

    fn variable(&mut self, name: String, space: Space, ty: TypeId) -> Outcome<usize> {
        let size = if let Space::Resource(_) = space { 0 } else { self.shape(ty)?.bytes as usize };
        let memory = match space {
            Space::Private => &mut self.code.private,
            Space::Shared => &mut self.code.shared,
            Space::Constant | Space::Resource(_) => &mut self.code.constant,
        };
        let bytes = memory.bytes.len()..memory.bytes.len() + size;
        if bytes.end > MAX_MEMORY_BYTES {
            return Err(too_large("the shader's memory"));
        }
        memory.bytes.resize(bytes.end, 0);
        memory.is_defined.resize(bytes.end, false);
        let element = if space == Space::Shared { self.element(ty)? } else { (Vec::new(), 0) };
        self.code.variables.push(Variable { name, space, bytes, element });
        Ok(self.code.variables.len() - 1)
    }

    /// Gives each pointer that the entry point takes a variable to point to.
    pub(super) fn place_arguments(&mut self) -> Outcome {
        let (module, parameters) =
            (self.code.shader.module, self.code.functions[0].parameters.clone());
        for (&ty, span) in module[self.called[0]].params.iter().zip(parameters) {
            let Some(pointee) = module[ty].pointee() else { continue };
            let pointer =
                pointer_to(self.variable("an argument".into(), Space::Private, pointee)?);
            let leaves = self.leaves(pointee)?.into();
            self.code.constants.push((span.slot(0), Some(pointer)));
            self.code.arguments.push((pointer, leaves));
        }
        Ok(())
    }

    /// The slot that holds the pointer to a mesh shader's payload.
    pub(super) fn payload(&mut self, ty: TypeId) -> Outcome<Slot> {
        let variable = match self.code.payload {
            Some(known) => known,
            None => self.variable("the payload".into(), Space::Shared, ty)?,
        };
        self.code.payload = Some(variable);
        Ok(self.scalar_constant(Kind::Pointer, Some(pointer_to(variable)))?.slot(0))
    }

    /// The slot that holds the pointer to a new local variable.
    pub(super) fn local(&mut self, ty: TypeId) -> Outcome<Slot> {
        let variable = self.variable("a local variable".into(), Space::Private, ty)?;
        Ok(self.scalar_constant(Kind::Pointer, Some(pointer_to(variable)))?.slot(0))
    }
}
