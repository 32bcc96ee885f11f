//! Chooses each buffer's layout: the best known one in which all its accesses can be found.

use rustc_hash::FxHashMap;

use super::buffers::offset_of;
use super::resources::Wanted;
use crate::bitcode::{self, TypeId};
use crate::dxil::{self, Layout, ResourceKind, declared_types};
use crate::hlsl::Input;
use crate::hlsl::memory::{self, Access, Packing, Role, Spot, TypeReader, Users};
use crate::ir::*;

/// Larger ones are not real, and filling their gaps would take long.
const MAX_BYTES: u32 = 1 << 24;

pub struct Finder<'a> {
    input: Input<'a>,
    types: Vec<Option<TypeId>>,
    declared: &'a FxHashMap<dxil::ResourceId, ResourceId>,
    /// Indexed by the module's resources.
    accesses: Vec<Vec<Access>>,
}

impl<'a> Finder<'a> {
    pub fn new(
        input: Input<'a>,
        module: &Module,
        handles: &[FxHashMap<Value, ResourceId>],
        declared: &'a FxHashMap<dxil::ResourceId, ResourceId>,
    ) -> Self {
        let mut accesses = vec![Vec::new(); module.resources.len()];
        for (function, handles) in module.functions.iter().zip(handles) {
            let users = Users::new(function);
            for &value in function.blocks.iter().flat_map(|it| &it.insts) {
                let inst = &function[value];
                if let Some(&id) = handles
                    .get(&inst.arg(0))
                    .filter(|it| module[**it].shape.kind != ResourceKind::RawBuffer)
                {
                    note(
                        function,
                        &users,
                        (value, module[id].shape.kind),
                        &mut accesses[id.index()],
                    );
                }
            }
        }
        Self { input, types: declared_types(input.module), declared, accesses }
    }

    pub fn layout(&self, wanted: &Wanted<'_>) -> Option<Layout> {
        let (packing, size) = match wanted.shape.kind {
            ResourceKind::StructuredBuffer => (Packing::Natural, wanted.shape.stride),
            ResourceKind::CBuffer | ResourceKind::TBuffer => (Packing::Rows, wanted.shape.size),
            _ => return None,
        };
        let accesses = wanted.lifted.map_or(&[][..], |id| &self.accesses[id.index()]);
        let fits = |layout: &Layout| {
            accesses.iter().all(|it| {
                Spot::exists(layout, &it.offset, it.scalar)
                    && Spot::find(layout, &it.offset).is_some_and(|it| it.is_addressable(packing))
            })
        };
        let reflected = wanted.declared.and_then(|it| self.input.reflection[it.0].layout.clone());
        let is_single = wanted.declared.is_some_and(|it| !it.1.is_array());
        let name = match packing {
            Packing::Rows if is_single => &wanted.name,
            Packing::Rows => "Constants",
            _ => "Element",
        };
        if let Some(mut layout) = reflected.clone().filter(fits) {
            // The buffer may have had to take another name.
            if let (Layout::Struct { name: own, .. }, Some((id, _))) =
                (&mut layout, wanted.declared)
                && packing == Packing::Rows
                && self.input.reflection[id].name.as_ref() == Some(own)
            {
                name.clone_into(own);
            }
            return Some(layout);
        }
        let typed = self
            .of_type(wanted, packing, name)
            .filter(|it| size.is_none_or(|size| it.size() == size));
        let last_used = accesses
            .iter()
            .filter_map(|it| it.fixed_offset()?.checked_add(it.scalar.bytes()))
            .max();
        let size = size
            .or(reflected.map(|it| it.size()))
            .or(last_used)
            .unwrap_or(memory::ROW_BYTES)
            .min(MAX_BYTES);
        let guessed = || Some(memory::guess(name, accesses, size, packing)).filter(fits);
        let mut layout = typed
            .filter(fits)
            .or_else(guessed)
            .unwrap_or_else(|| memory::flat(name, accesses, size, packing));
        memory::name_members(
            &mut layout,
            &self.accesses_of_type(wanted).unwrap_or_else(|| accesses.to_vec()),
        );
        Some(match layout {
            // `StructuredBuffer<float4>` needs no struct.
            Layout::Struct { ref name, ref members, size }
                if packing == Packing::Natural
                    && name == "Element"
                    && let [only] = &members[..]
                    && only.layout.size() == size
                    && !matches!(only.layout, Layout::Array { .. }) =>
            {
                only.layout.clone()
            }
            layout => layout,
        })
    }

    /// Those of all buffers of the same struct, which must come out as one.
    fn accesses_of_type(&self, wanted: &Wanted<'_>) -> Option<Vec<Access>> {
        let module = self.input.module;
        let element = |id: dxil::ResourceId| {
            let is_structured =
                self.input.program.resources[id].shape.kind == ResourceKind::StructuredBuffer;
            module[(*self.types.get(id.index())?)?]
                .member(0)
                .filter(|&it| is_structured && module[it].struct_name().is_some())
        };
        let own = element(wanted.declared?.0)?;
        let alike = self.declared.iter().filter(|it| element(*it.0) == Some(own));
        Some(alike.flat_map(|it| &self.accesses[it.1.index()]).cloned().collect())
    }

    fn of_type(&self, wanted: &Wanted<'_>, packing: Packing, name: &str) -> Option<Layout> {
        let Input { module, reflection, program, .. } = self.input;
        let mut ty = (*self.types.get(wanted.declared?.0.index())?)?;
        if packing == Packing::Natural {
            ty = module[ty].member(0)?;
        }
        // Converted DXBC has stand-in types.
        if matches!(module[ty], bitcode::Type::Array { .. }) {
            return None;
        }
        let least = if program.flags.native_low_precision() { 2 } else { 4 };
        let mut layout = TypeReader::new(module, reflection, packing, [least; 2]).read(ty)?;
        if let (Layout::Struct { name: own, members, .. }, Packing::Rows) = (&mut layout, packing) {
            if let [only] = &members[..]
                && matches!(only.layout, Layout::Struct { .. })
            {
                return Some(only.layout.clone());
            }
            name.clone_into(own);
        }
        Some(layout)
    }
}

fn note(
    function: &Function,
    users: &Users<'_>,
    (value, kind): (Value, ResourceKind),
    accesses: &mut Vec<Access>,
) {
    let inst = &function[value];
    let scalar_of = |value: Value| function[value].ty.scalar().unwrap_or(Scalar::U32);
    let access = |offset, scalar, role| Access { offset, scalar, role, factors: Vec::new() };
    match inst.op {
        Op::ConstantLoad | Op::BufferLoad => {
            let scalar = scalar_of(value).with_sign(users.is_signed(value));
            let plain = access(offset_of(function, inst, kind), scalar, users.role(value));
            accesses.push(Access { factors: users.factors(value), ..plain });
        }
        Op::BufferAtomic(atomic) => {
            let scalar = scalar_of(value).with_sign(matches!(atomic, Atomic::SMin | Atomic::SMax));
            let role = if atomic == Atomic::Add { Role::Count } else { Role::Result };
            accesses.push(access(offset_of(function, inst, kind), scalar, role));
        }
        Op::BufferStore => {
            let mut offset = offset_of(function, inst, kind);
            for scalar in inst.args.iter().skip(3).map(|&it| scalar_of(it).with_sign(false)) {
                accesses.push(access(offset.clone(), scalar, Role::Result));
                offset.constant = offset.constant.wrapping_add(scalar.bytes());
            }
        }
        _ => {}
    }
}
