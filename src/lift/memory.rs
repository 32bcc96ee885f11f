//! Local, static and groupshared memory.
//!
//! A variable whose scalars all have one type is an array of that type. Any other is an array of
//! words, in which a 64-bit scalar takes two and every other one.

use super::aliases::Declaration;
use super::operands::{Extend, Lanes};
use super::{Lifted, Lifter, Outcome, Refusal, Target, malformed};
use crate::bitcode::{self, AtomicOp, ConstKind, GlobalId, Operand, TypeId};
use crate::dxil::demangle;
use crate::finding::Code;
use crate::ir::{Atomic, Math, Op, Scalar, Type, Value, Variable, VariableId, VariableKind};

const GROUPSHARED_SPACE: u32 = 3;

impl Lifter<'_> {
    pub(super) fn variable(
        &mut self,
        name: &str,
        kind: VariableKind,
        ty: TypeId,
    ) -> Outcome<VariableId> {
        self.leaf_count(ty)?;
        let mut element = ty;
        while let bitcode::Type::Array { element: inner, len: 1.. } = self.source[element] {
            element = inner;
        }
        let leaves = self.leaves(element)?;
        let only = leaves.first().copied().filter(|first| leaves.iter().all(|leaf| leaf == first));
        let is_argument = matches!(kind, VariableKind::Argument(_));
        let cell = only.filter(|&only| only != Scalar::Bool && !is_argument).unwrap_or(Scalar::U32);
        // The DXBC converter declares groupshared memory as bytes, and casts the pointers.
        let is_bytes = matches!(self.source[ty], bitcode::Type::Array { element, .. }
            if self.source[element] == bitcode::Type::Int(8));
        let is_bytes = is_bytes && kind == VariableKind::Shared;
        let cells =
            if is_bytes { self.size(ty, 1)?.div_ceil(4) } else { self.size(ty, cell.bytes())? };
        self.charge(cells as usize / 16)?;
        let (name, origin) = (name.to_owned(), self.b.origin);
        let id = self.b.module.add_variable(Variable {
            name,
            kind,
            cell,
            cells: cells.max(1),
            initializer: None,
            origin,
        });
        if self.shared.is_for_direct3d {
            self.shared.variable_types.insert(id, ty);
        }
        if is_bytes {
            self.shared.byte_addressed.insert(id);
        }
        Ok(id)
    }

    pub(super) fn alloca(&mut self, ty: TypeId, count: Operand) -> Outcome {
        if self.immediate(count)? != 1 {
            return Err(malformed("an alloca must make one object"));
        }
        let declaration = Declaration::Alloca(self.b.site());
        self.pointer_to(declaration, |this| {
            let variable = this.variable("local", VariableKind::Local, ty)?;
            let id = this.b.module.origins.main(this.b.origin);
            this.describe_local(variable, ty, id.and_then(|id| this.shader.debug.storage_of(id)));
            Ok(variable)
        })
    }

    pub(super) fn global_pointer(&mut self, id: GlobalId) -> Outcome {
        if let Some(known) = self.globals.get(&id) {
            return Ok(known.clone());
        }
        let pointer = match self.shader.program.resources.by_global(id) {
            Some(resource) => Lifted::Pointer(Target::Resource(resource), self.b.u32(0)),
            None => self.pointer_to(Declaration::Global(id), |this| this.declare_global(id))?,
        };
        self.globals.insert(id, pointer.clone());
        Ok(pointer)
    }

    fn declare_global(&mut self, id: GlobalId) -> Outcome<VariableId> {
        let global = &self.source[id];
        let kind = match (global.address_space, global.constant) {
            (GROUPSHARED_SPACE, _) => VariableKind::Shared,
            (_, true) => VariableKind::Table,
            (_, false) => VariableKind::Local,
        };
        let variable = self.variable(&variable_name(&global.name), kind, global.value_type)?;
        self.describe_global(variable, &global.name, global.value_type);
        // Its initialiser may refer to it.
        self.globals.insert(id, Lifted::Pointer(Target::Variable(variable), self.b.u32(0)));
        let initializer = global.initializer.filter(|&initializer| {
            let constant = self.source.constant(initializer).map(|constant| &constant.kind);
            kind != VariableKind::Shared
                && !matches!(constant, Some(ConstKind::Undef | ConstKind::Null))
        });
        let Variable { cell, cells, .. } = self.b.module[variable];
        let mut bits = Vec::new();
        for value in
            initializer.map(|initializer| self.lanes(initializer)).transpose()?.unwrap_or_default()
        {
            for part in self.split_into_cells(value, cell)? {
                bits.push(
                    self.b
                        .const_bits(part)
                        .ok_or_else(|| malformed("an initialiser is not constant"))?,
                );
            }
        }
        // HLSL gives a local variable no value of its own.
        let is_static = kind == VariableKind::Local && self.shared.is_for_direct3d;
        if initializer.is_some() || kind == VariableKind::Table || is_static {
            bits.resize(cells as usize, 0);
            self.b.module.variables[variable.index()].initializer = Some(bits);
        }
        Ok(variable)
    }

    pub(super) fn pointer(&mut self, operand: Operand) -> Outcome<(Target, Value)> {
        match self.operand(operand)? {
            Lifted::Pointer(target, offset) => Ok((target, offset)),
            Lifted::Nothing => Err(Refusal::Inherited),
            _ => Err(malformed("a pointer is expected")),
        }
    }

    /// The variable that a pointer leads into, and the cell.
    pub(super) fn cell_pointer(&mut self, operand: Operand) -> Outcome<(VariableId, Value)> {
        match self.pointer(operand)? {
            (Target::Variable(id), bytes) if self.shared.byte_addressed.contains(&id) => {
                let pointee = self.source[self.type_of(operand)].pointee();
                if pointee.is_some_and(|pointee| self.declared_bits(pointee) < 32) {
                    return Err(malformed("groupshared bytes are accessed in less than a word"));
                }
                Ok((id, self.b.math_with(Math::LShr, bytes, 2)))
            }
            (Target::Variable(id), cell) => Ok((id, cell)),
            (Target::Resource(_), _) => Err(malformed("a resource is used as plain memory")),
            (Target::Unknown, _) => Err(Refusal::Inherited),
        }
    }

    pub(super) fn element_pointer(
        &mut self,
        source: TypeId,
        base: Operand,
        indices: &[Operand],
    ) -> Outcome {
        let (target, mut offset) = self.pointer(base)?;
        let unit = match target {
            Target::Variable(id) if self.shared.byte_addressed.contains(&id) => Some(1),
            Target::Variable(id) => Some(self.b.module[id].cell.bytes()),
            Target::Resource(_) | Target::Unknown => None,
        };
        let mut ty = source;
        for (position, &index) in indices.iter().enumerate() {
            let step = if position > 0 && matches!(self.source[ty], bitcode::Type::Struct { .. }) {
                let (start, member) =
                    self.member_offset(ty, self.immediate(index)?, unit.unwrap_or(1))?;
                ty = member;
                self.b.u32(start)
            } else {
                if position > 0 {
                    ty = self.source[ty]
                        .member(0)
                        .ok_or_else(|| malformed("a scalar is indexed"))?;
                }
                let stride = unit.map_or(Ok(self.resources_in(ty)), |unit| self.size(ty, unit))?;
                let index = self.index(index)?;
                if stride == 1 { index } else { self.b.math_with(Math::IMul, index, stride.into()) }
            };
            offset = self.add(offset, step);
        }
        Ok(Lifted::Pointer(target, offset))
    }

    /// An addition that leaves no `+ 0` behind, even in plain output.
    pub(super) fn add(&mut self, a: Value, b: Value) -> Value {
        match (self.b.const_bits(a), self.b.const_bits(b)) {
            (Some(0), _) => b,
            (_, Some(0)) => a,
            _ => self.b.math(Math::IAdd, &[a, b]),
        }
    }

    fn resources_in(&self, mut ty: TypeId) -> u32 {
        let mut count = 1u32;
        while let bitcode::Type::Array { element, len } = self.source[ty] {
            (count, ty) = (count.wrapping_mul(len as u32), element);
        }
        count
    }

    pub(super) fn load(&mut self, pointer: Operand, ty: TypeId) -> Outcome {
        if let (Target::Resource(resource), element) = self.pointer(pointer)? {
            let element = self.flagged_by_pointer(element, pointer);
            return Ok(self.declared_handle(resource, element));
        }
        let (variable, start) = self.cell_pointer(pointer)?;
        if let Some(scalar) = self.whole_type(ty) {
            let value = self.load_scalar(variable, start, &mut 0, scalar)?;
            return self.assemble(ty, &[value]);
        }
        let (mut next, mut scalars) = (0, Lanes::new());
        for &scalar in &*self.leaves(ty)? {
            self.charge(1)?;
            scalars.push(self.load_scalar(variable, start, &mut next, scalar)?);
        }
        self.assemble(ty, &scalars)
    }

    /// Reads one scalar `next` cells after `start`, and moves `next` past it.
    pub(super) fn load_scalar(
        &mut self,
        variable: VariableId,
        start: Value,
        next: &mut u32,
        scalar: Scalar,
    ) -> Outcome<Value> {
        let cell = self.b.module[variable].cell;
        let mut read = |this: &mut Self| {
            let step = this.b.u32(std::mem::replace(next, *next + 1));
            let position = this.add(start, step);
            this.b.emit(Op::VariableLoad(variable), Type::Scalar(cell), &[position])
        };
        let first = read(self);
        Ok(match (cell.bits(), scalar.bits()) {
            (held, wanted) if held == wanted => self.b.bitcast(scalar, first),
            (32, 64) => {
                let words = [first, read(self)].map(|word| self.b.bitcast(Scalar::U32, word));
                self.b.join_words(scalar, words)
            }
            (32, narrow) => {
                let word = self.b.bitcast(Scalar::U32, first);
                if narrow == 1 {
                    return Ok(self.b.math_with(Math::INe, word, 0));
                }
                let bits = self.b.convert(Math::UResize, Scalar::U16, word);
                self.b.bitcast(scalar, bits)
            }
            _ => return Err(mismatched_access(cell, scalar)),
        })
    }

    pub(super) fn store(&mut self, pointer: Operand, value: Operand) -> Outcome {
        let (variable, start) = self.cell_pointer(pointer)?;
        let scalars = self.extended_lanes(value, Extend::No)?;
        self.store_scalars(variable, start, &scalars)
    }

    pub(super) fn store_scalars(
        &mut self,
        variable: VariableId,
        start: Value,
        scalars: &[Value],
    ) -> Outcome {
        if self.b.module[variable].kind == VariableKind::Table {
            return Err(malformed("a constant is written"));
        }
        let mut next = 0;
        for &scalar in scalars {
            for part in self.split_into_cells(scalar, self.b.module[variable].cell)? {
                let step = self.b.u32(next);
                let position = self.add(start, step);
                self.b.emit(Op::VariableStore(variable), Type::Void, &[position, part]);
                next += 1;
            }
        }
        Ok(Lifted::Nothing)
    }

    fn split_into_cells(&mut self, value: Value, cell: Scalar) -> Outcome<Lanes> {
        let scalar = self.b.ty(value).scalar().ok_or(Refusal::Inherited)?;
        let parts: &[Value] = match (cell.bits(), scalar.bits()) {
            (held, given) if held == given => &[value],
            (32, 64) => &self.b.split_words(value),
            (32, narrow) => {
                let bits = if narrow == 1 { value } else { self.b.bitcast(Scalar::U16, value) };
                &[self.b.convert(Math::UResize, Scalar::U32, bits)]
            }
            _ => return Err(mismatched_access(cell, scalar)),
        };
        Ok(parts.iter().map(|&part| self.b.bitcast(cell, part)).collect())
    }

    pub(super) fn read_modify_write(
        &mut self,
        op: AtomicOp,
        pointer: Operand,
        value: Operand,
        ty: TypeId,
    ) -> Outcome {
        let atomic = match op {
            AtomicOp::Exchange => Atomic::Exchange,
            AtomicOp::Add => Atomic::Add,
            AtomicOp::Sub => Atomic::Sub,
            AtomicOp::And => Atomic::And,
            AtomicOp::Or => Atomic::Or,
            AtomicOp::Xor => Atomic::Xor,
            AtomicOp::Max => Atomic::SMax,
            AtomicOp::Min => Atomic::SMin,
            AtomicOp::UMax => Atomic::UMax,
            AtomicOp::UMin => Atomic::UMin,
            AtomicOp::Nand => return Err(malformed("DXIL has no atomic nand")),
        };
        let old = self.atomic(atomic, pointer, &[value])?;
        self.assemble(ty, &[old])
    }

    pub(super) fn compare_exchange(
        &mut self,
        pointer: Operand,
        expected: Operand,
        replacement: Operand,
        ty: TypeId,
    ) -> Outcome {
        let old = self.atomic(Atomic::CompareExchange, pointer, &[replacement, expected])?;
        let expected = self.typed(expected, self.scalar(self.type_of(replacement))?)?;
        let is_exchanged = self.b.math(Math::IEq, &[old, expected]);
        self.assemble(ty, &[old, is_exchanged])
    }

    fn atomic(&mut self, atomic: Atomic, pointer: Operand, values: &[Operand]) -> Outcome<Value> {
        let (variable, position) = self.cell_pointer(pointer)?;
        let (scalar, Variable { cell, kind, .. }) =
            (self.scalar(self.type_of(values[0]))?, &self.b.module[variable]);
        if !matches!(scalar, Scalar::U32 | Scalar::U64) || *kind != VariableKind::Shared {
            return Err(malformed("an atomic needs a 32- or 64-bit integer in groupshared memory"));
        }
        if cell.bits() != scalar.bits() {
            let message =
                "a 64-bit atomic works on a groupshared variable that holds other types too";
            return Err(Refusal::New(Code::MixedAtomics, message.to_owned()));
        }
        let mut args = Lanes::from_slice(&[position]);
        for &value in values {
            args.push(self.typed(value, scalar)?);
        }
        Ok(self.b.emit(Op::VariableAtomic(variable, atomic), Type::Scalar(scalar), &args))
    }
}

fn mismatched_access(cell: Scalar, scalar: Scalar) -> Refusal {
    malformed(format!("memory of type {} is accessed as {}", cell.name(), scalar.name()))
}

/// The HLSL name, without what DXC appends as it flattens a variable.
fn variable_name(symbol: &str) -> String {
    let (stem, suffixes) = symbol.split_once('.').unwrap_or((symbol, ""));
    let kept = suffixes.split('.').filter(|part| !matches!(*part, "" | "v" | "1dim" | "hca"));
    kept.fold(demangle(stem).to_string(), |name, part| format!("{name}_{part}"))
}
