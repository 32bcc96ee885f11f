//! Local, static and groupshared memory, and payloads.

use rustc_hash::FxHashMap;

use super::{Context, Outcome, Use, call, immediate, interlocked, refuse};
use crate::bitcode::TypeId;
use crate::dxil::Layout;
use crate::hlsl::memory::{self, Access, Packing, Role, Spot, TypeReader, Users};
use crate::ir::*;
use crate::opt::members::Linear;

const NO_MEMBER: &str = "the address lies outside the variable's type";

/// What the code does with a variable.
#[derive(Default)]
struct Usage {
    /// It goes to another shader, which expects its type.
    is_passed: bool,
    is_signed: bool,
    is_written: bool,
    accesses: Vec<Access>,
}

fn survey(module: &Module) -> Vec<Option<Usage>> {
    let mut usages: Vec<Option<Usage>> = module.variables.iter().map(|_| None).collect();
    for function in &module.functions {
        let users = std::cell::LazyCell::new(|| Users::new(function));
        for &value in function.blocks.iter().flat_map(|it| &it.insts) {
            let inst = &function[value];
            let (Op::VariableLoad(id)
            | Op::VariableStore(id)
            | Op::VariableAtomic(id, _)
            | Op::VariableAddress(id)) = inst.op
            else {
                continue;
            };
            let (usage, cell) = (usages[id.index()].get_or_insert_default(), module[id].cell);
            usage.is_passed |= matches!(inst.op, Op::VariableAddress(_));
            usage.is_written |= !matches!(inst.op, Op::VariableLoad(_));
            usage.is_signed |=
                matches!(inst.op, Op::VariableAtomic(_, Atomic::SMin | Atomic::SMax));
            let role = if inst.ty == Type::Void { Role::Value } else { users.role(value) };
            let offset = Linear::default().plus(function, inst.arg(0), cell.bytes());
            usage.accesses.push(Access { offset, scalar: cell, role, factors: Vec::new() });
        }
    }
    usages
}

/// The variables that were vectors or structs. The others stay for [`Context::declare_variables`].
pub fn declare_aggregates(module: &mut Module) {
    let first = module.globals.len();
    super::passes::run(&[crate::opt::AGGREGATES, crate::opt::DEAD_CODE], module);
    for global in &mut module.globals[first..] {
        if global.space == AddressSpace::Function && global.initializer.is_some() {
            global.space = AddressSpace::Private;
        }
    }
}

impl Context<'_> {
    pub(super) fn declare_variables(
        &mut self,
        module: &mut Module,
        types: &FxHashMap<VariableId, TypeId>,
    ) {
        let mut usages = survey(module);
        // Shaders that share a payload must agree on the names of its members.
        let mut accesses: FxHashMap<TypeId, Vec<Access>> = FxHashMap::default();
        for (id, usage) in (0..).map(VariableId).zip(&mut usages) {
            if let Some((usage, &ty)) = usage.as_mut().zip(types.get(&id)) {
                accesses.entry(ty).or_default().append(&mut usage.accesses);
            }
        }
        for (id, usage) in (0..).map(VariableId).zip(usages) {
            let variable = module[id].clone();
            let is_argument = matches!(variable.kind, VariableKind::Argument(_));
            let Some(usage) = usage.or_else(|| is_argument.then(Usage::default)) else { continue };
            let space = match variable.kind {
                VariableKind::Local if variable.initializer.is_none() => AddressSpace::Function,
                VariableKind::Argument(_) if !usage.is_written => AddressSpace::Uniform,
                VariableKind::Local | VariableKind::Argument(_) => AddressSpace::Private,
                VariableKind::Table => AddressSpace::Constant,
                VariableKind::Shared => AddressSpace::Workgroup,
            };
            let (ty, layout, initializer) = if is_argument || usage.is_passed {
                let Some(mut layout) =
                    types.get(&id).and_then(|&ty| self.layout_in_cells(ty, variable.cell))
                else {
                    self.report(format!(
                        "the type of `{}` is not one of HLSL's",
                        variable.name.escape_debug()
                    ));
                    continue;
                };
                if variable.initializer.iter().flatten().any(|&bits| bits != 0) {
                    self.report("a static payload has an initial value");
                }
                let accesses = types.get(&id).and_then(|it| accesses.get(it));
                memory::name_members(&mut layout, accesses.map_or(&[], Vec::as_slice));
                (self.out.types.of_layout(module, &layout, Packing::Cells).ty, Some(layout), None)
            } else {
                let is_negative =
                    |&bits: &u64| (-0xffff..0).contains(&variable.cell.sign_extend(bits));
                let is_signed =
                    usage.is_signed || variable.initializer.iter().flatten().any(is_negative);
                let element = Type::Scalar(variable.cell.with_sign(is_signed));
                let ty = match variable.cells {
                    1 => element,
                    count => module.declare(TypeDecl::Array { element, count: Some(count) }),
                };
                (ty, None, variable.initializer)
            };
            let name = match (is_argument, variable.name.as_str()) {
                (true, name) => self.parameter_name(module, name),
                (false, "local") if usage.is_passed => module.names.claim("data"),
                (false, name) => module.names.claim(name),
            };
            let global = module.add_global(Global {
                initializer,
                ..Global::new(name, ty, space, variable.origin)
            });
            self.out.parameters.extend(is_argument.then_some(global));
            self.variables.insert(id, (global, layout));
        }
    }

    /// As the lifter lays it out: each scalar takes at least one cell.
    fn layout_in_cells(&self, ty: TypeId, cell: Scalar) -> Option<Layout> {
        let integer = if self.out.types.is_native() { cell.bytes() } else { cell.bytes().max(4) };
        TypeReader::new(
            self.input.module,
            self.input.reflection,
            Packing::Cells,
            [cell.bytes(), integer],
        )
        .read(ty)
    }

    fn variable(
        &self,
        b: &mut Builder<'_>,
        id: VariableId,
        cell: Value,
    ) -> Outcome<(Value, Option<(&Layout, Linear)>)> {
        let Some((global, layout)) = self.variables.get(&id) else { return refuse(NO_MEMBER) };
        let offset =
            |layout| (layout, Linear::default().plus(b.function, cell, b.module[id].cell.bytes()));
        let typed = layout.as_ref().map(offset);
        Ok((b.global(*global), typed))
    }

    pub(super) fn variable_access(&self, b: &mut Builder<'_>, inst: &Inst, used: Use) -> Outcome {
        let (Op::VariableLoad(id) | Op::VariableStore(id) | Op::VariableAtomic(id, _)) = inst.op
        else {
            return refuse(NO_MEMBER);
        };
        let (root, typed) = self.variable(b, id, inst.arg(0))?;
        let place = match (typed, inst.op) {
            (Some((layout, offset)), Op::VariableLoad(_)) => {
                let cell = b.module[id].cell;
                let is_mutable =
                    matches!(b[root].op, Op::Global(it) if b.module[it].space.is_mutable());
                return memory::load(b, (root, layout), is_mutable, &offset, cell)
                    .map_or_else(|| refuse(NO_MEMBER), Ok);
            }
            (Some((layout, offset)), Op::VariableStore(_)) => {
                let stored = memory::store(b, (root, layout), &offset, &[inst.arg(1)]);
                return stored.map_or_else(|| refuse(NO_MEMBER), |()| Ok(Value::ABSENT));
            }
            (Some((layout, offset)), _) => match Spot::find(layout, &offset) {
                Some(spot) => spot.place(b, root),
                None => return refuse(NO_MEMBER),
            },
            (None, _) if b.module[id].cells == 1 => root,
            (None, _) => b.index(root, inst.arg(0)),
        };
        match inst.op {
            Op::VariableAtomic(_, atomic) => {
                let held = b.ty(place).scalar().unwrap_or(Scalar::U32);
                interlocked(b, atomic, (&[place], held), [inst.arg(1), inst.arg(2)], used)
            }
            Op::VariableStore(_) => Ok(b.store(place, inst.arg(1), Value::ABSENT)),
            _ => Ok(b.read(place)),
        }
    }

    /// The struct that an op passes on. Its address and its size in words are the last operands.
    pub(super) fn payload(&self, b: &mut Builder<'_>, inst: &Inst) -> Outcome {
        let [.., address, words] = inst.args[..] else { return refuse(NO_MEMBER) };
        let (Op::VariableAddress(id), cell) = (b[address].op, b[address].arg(0)) else {
            return refuse("a payload is undefined");
        };
        let (root, Some((layout, offset))) = self.variable(b, id, cell)? else {
            return refuse(NO_MEMBER);
        };
        let size = (immediate(b, words)? as u32).saturating_mul(4);
        memory::find_struct(b, (root, layout), offset, size).map_or_else(|| refuse(NO_MEMBER), Ok)
    }

    pub(super) fn dispatch_mesh(&self, b: &mut Builder<'_>, inst: &Inst) -> Outcome {
        let [x, y, z] = [0, 1, 2].map(|at| b.or_zero(inst.arg(at), Type::U32));
        let payload = self.payload(b, inst)?;
        Ok(call(b, "DispatchMesh", Effect::Barrier, Type::Void, &[x, y, z, payload]))
    }

    /// Each function that has such a parameter calls it the same.
    pub(super) fn parameter_name(&mut self, module: &mut Module, hint: &str) -> String {
        self.parameter_names
            .entry(hint.to_owned())
            .or_insert_with(|| module.names.claim(hint))
            .clone()
    }
}
