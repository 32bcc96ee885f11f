//! Constant buffers: a named struct where reflection allows, else an array of rows.
//!
//! Needs: resolved handles. In Direct3D an index outside an array reads the members around it, and 0
//! outside the buffer. So a struct is used only if each index stays in its array, or a helper can spell
//! out what lies around it.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bindings::{Role, bound_place, site_of};
use super::layout::{Converter, find_scalars_in_use};
use super::overrun::{Overrun, fill_gaps};
use super::rows::{Rows, Way, fill_all_gaps};
use super::storage::{guarded, wrap_in_struct, zero_text};
use super::words;
use crate::dxil::ResourceClass;
use crate::finding::Code;
use crate::interface::{BindingKind, Contents, Source};
use crate::ir::*;
use crate::opt::members::{Linear, Path, Shape, Step, follow};
use crate::opt::ranges::Ranges;
use crate::wgsl::{Context, stated};

const ROW_BYTES: u32 = 16;
/// Direct3D's limit, and WebGPU's default.
const MAX_BYTES: u32 = 65536;

struct Buffer {
    /// `None` for an array of rows.
    shape: Option<Shape>,
    rows: u32,
    declared_bytes: u32,
    is_bound_larger: bool,
    is_size_stated: bool,
    /// The offsets of the arrays whose index may wrap around, as a negative one does.
    wrapping: FxHashSet<u32>,
    /// The rows that a helper must be able to put together from the members.
    reached: Option<RangeInclusive<u32>>,
    global: Option<GlobalId>,
}

type Load<'a> = (&'a Function, &'a Ranges, &'a Inst);

pub fn lower(module: &mut Module, cx: &mut Context<'_>) {
    find_scalars_in_use(module, cx);
    if !module.may_hold(Kind::ConstantLoad) {
        return;
    }
    let is_load = |inst: &Inst| inst.op == Op::ConstantLoad;
    read_pooled_as_raw(module, cx);
    let mut buffers: FxHashMap<ResourceId, Buffer> = FxHashMap::default();
    let ranges_of = |function: &Function| {
        function.insts().any(is_load).then(|| Ranges::with_loops(function, cx.entry.thread_group))
    };
    let all_ranges: Vec<_> = module.functions.iter().map(ranges_of).collect();
    let mut loads: BTreeMap<ResourceId, Vec<Load<'_>>> = BTreeMap::new();
    for (function, ranges) in module.functions.iter().zip(&all_ranges) {
        for (inst, ranges) in
            function.insts().filter(|inst| is_load(inst)).zip(ranges.iter().cycle())
        {
            let Op::Handle(resource) = function[inst.arg(0)].op else { continue };
            loads.entry(resource).or_default().push((function, ranges, inst));
        }
    }
    for (resource, loads) in loads {
        buffers.entry(resource).or_insert(Buffer::new(cx, module, resource)).settle(&loads);
    }
    let mut all_ranges = all_ranges.into_iter();
    module.for_each_function(|module, function| {
        let Some(ranges) = all_ranges.next().flatten() else { return };
        function.rewrite_if(module, is_load, |b, inst| {
            let (resource, slot) = b.handle(inst.arg(0))?;
            buffers.get_mut(&resource)?.load(cx, b, &ranges, (resource, slot), inst)
        });
    });
}

fn holds(path: &Path, inst: &Inst) -> bool {
    inst.ty.scalar().is_some_and(|scalar| path.can_hold(scalar))
}

/// A pool holds plain words, so `buffers` takes over.
fn read_pooled_as_raw(module: &mut Module, cx: &Context<'_>) {
    if !module
        .resources
        .iter()
        .any(|it| it.class == ResourceClass::Cbv && cx.is_pooled(it, Role::Main))
    {
        return;
    }
    module.rewrite_if(
        |inst| inst.op == Op::ConstantLoad,
        |b, inst| {
            b.handle(inst.arg(0)).filter(|&(id, _)| cx.is_pooled(&b.module[id], Role::Main))?;
            let row = b.math_with(Math::UMin, inst.arg(1), (MAX_BYTES / ROW_BYTES).into());
            let start = b.math_with(Math::IMul, row, ROW_BYTES.into());
            Some(b.emit(Op::BufferLoad, inst.ty, &[inst.arg(0), start, inst.arg(2)]))
        },
    );
}

impl Buffer {
    fn new(cx: &mut Context<'_>, module: &Module, id: ResourceId) -> Self {
        let resource = &module[id];
        let declared = resource.shape.size.unwrap_or(0);
        let bound = match resource.source {
            Source::Register(register) => cx.options.bound.get(&register).copied(),
            _ => None,
        };
        let by_name = || {
            stated::of_one(&cx.options.bounds_by_name, resource)
                .filter(|_| resource.count == Some(1))
        };
        let (is_size_stated, bound) = bound.or_else(by_name).map_or((false, 0), |it| (true, it));
        if declared > MAX_BYTES {
            let message = format!(
                "the constant buffer declares {declared} bytes, of which a shader can see {MAX_BYTES}"
            );
            cx.findings.report(Code::ClampedConstants, site_of(resource), message);
        }
        let rows = declared.max(bound).clamp(1, MAX_BYTES).div_ceil(ROW_BYTES);
        let converter = Converter { cx, is_uniform: true };
        let shape = resource
            .layout
            .as_ref()
            .and_then(|layout| converter.shape(layout, rows * ROW_BYTES, 2 * ROW_BYTES));
        let shape = shape.filter(|shape| matches!(shape, Shape::Struct { .. }));
        let is_bound_larger = rows > declared.div_ceil(ROW_BYTES);
        let wrapping = FxHashSet::default();
        Self {
            shape,
            rows,
            declared_bytes: declared,
            is_bound_larger,
            is_size_stated,
            wrapping,
            reached: None,
            global: None,
        }
    }

    fn path(&self, function: &Function, inst: &Inst) -> Option<Path> {
        self.find(function, inst).filter(|path| holds(path, inst))
    }

    fn find(&self, function: &Function, inst: &Inst) -> Option<Path> {
        let offset =
            Linear::default().plus(function, inst.arg(1), ROW_BYTES).plus(function, inst.arg(2), 1);
        // A row so high that its byte offset wraps must not be taken for a low one.
        let is_far = function.const_bits(inst.arg(1)).is_some_and(|row| row >= self.rows.into());
        Path::find(self.shape.as_ref()?, offset).filter(|_| !is_far)
    }

    /// Gives up the struct unless each load can follow it and get Direct3D's answer for every index.
    fn settle(&mut self, loads: &[Load<'_>]) {
        let Some(reflected) = self.shape.clone() else { return };
        let admits_all = |this: &mut Self| {
            loads
                .iter()
                .all(|&(function, ranges, inst)| this.admit(function, ranges, inst).is_some())
        };
        let fill = |this: &mut Self| match &mut this.shape {
            Some(Shape::Struct { fields, .. }) => fill_gaps(fields),
            _ => false,
        };
        if admits_all(self) || fill(self) && admits_all(self) {
            return;
        }
        self.shape = Some(reflected).filter(|_| !self.is_bound_larger);
        let bytes = self.declared_bytes.min(MAX_BYTES);
        let can_reach = self.reach_all(loads).is_some()
            || self.shape.as_mut().is_some_and(|shape| fill_all_gaps(shape, bytes))
                && self.reach_all(loads).is_some();
        self.shape.take_if(|_| !can_reach);
    }

    /// Finds the rows that the loads may read which no small helper can serve.
    fn reach_all(&mut self, loads: &[Load<'_>]) -> Option<()> {
        // One index that wraps can take the small helper from the other loads of its array.
        loads.iter().for_each(|&(function, ranges, inst)| _ = self.admit(function, ranges, inst));
        let (mut first, mut last) = (u32::MAX, 0);
        for &(function, ranges, inst) in loads {
            if self.admit(function, ranges, inst).is_some() {
                continue;
            }
            // The member that it names must not lose bits on the way, as a float may.
            let row = Linear::default().plus(function, inst.arg(1), 1);
            (!row.terms.is_empty()
                && self.find(function, inst).is_none_or(|path| holds(&path, inst)))
            .then_some(())?;
            let most = u32::try_from(row.reach(function, ranges)).ok();
            first = first.min(most.map_or(0, |_| row.constant));
            last = last.max(most.unwrap_or(u32::MAX));
        }
        self.reached = Some(first..=last);
        self.any_row()?.can_spell().then_some(())
    }

    fn any_row(&self) -> Option<Rows<'_>> {
        let (reached, declared_bytes) = (self.reached.clone()?, self.declared_bytes.min(MAX_BYTES));
        Some(Rows { shape: self.shape.as_ref()?, reached, declared_bytes })
    }

    fn admit(&mut self, function: &Function, ranges: &Ranges, inst: &Inst) -> Option<()> {
        let path = self.path(function, inst)?;
        match (path.first_unproven(function, ranges, 0), &path.steps[..], &self.shape) {
            (None, ..) => Some(()),
            (
                Some(1),
                [Step::Member(member), Step::Element(index, count), ..],
                Some(Shape::Struct { fields, .. }),
            ) if path.first_unproven(function, ranges, 2).is_none() => {
                let array = fields.get(*member as usize)?;
                let rows = u64::from((array.shape.size() / count).div_ceil(ROW_BYTES));
                let last_row = index.reach(function, ranges).saturating_add(1).saturating_mul(rows);
                if last_row > (u32::MAX - self.rows).into() {
                    self.wrapping.insert(array.offset);
                }
                self.overrun(*member).map(drop)
            }
            _ => None,
        }
    }

    fn overrun(&self, member: u32) -> Option<Overrun<'_>> {
        let Some(Shape::Struct { fields, .. }) = &self.shape else { return None };
        let may_wrap = self.wrapping.contains(&fields.get(member as usize)?.offset);
        Overrun::of(fields, member as usize, self.declared_bytes, may_wrap)
            .filter(|_| !self.is_bound_larger)
    }

    fn bind(
        &mut self,
        cx: &mut Context<'_>,
        b: &mut Builder<'_>,
        resource: ResourceId,
    ) -> GlobalId {
        let is_array = b.module[resource].count != Some(1);
        let ty = match &self.shape {
            // naga's SPIR-V is invalid where an array's struct is also used elsewhere.
            Some(Shape::Struct { name, fields, size }) if is_array => {
                let name = format!("{name}_element");
                Shape::Struct { name, fields: fields.clone(), size: *size }.declare(b.module)
            }
            Some(shape) => shape.declare(b.module),
            None => {
                let rows = TypeDecl::Array {
                    element: Type::Vector(Scalar::U32, 4),
                    count: Some(self.rows),
                };
                let rows = b.module.declare(rows);
                if is_array { wrap_in_struct(b.module, resource, rows) } else { rows }
            }
        };
        // A cbuffer has one name in HLSL; the struct has just taken it.
        if let Some(Shape::Struct { name, .. }) = &self.shape
            && b.module[resource].name.trim_start_matches('$') == name
        {
            cx.slots.variable_names.insert(resource, variable_name(name));
        }
        let (size, contents) = (self.rows * ROW_BYTES, Contents::Constants);
        // wgpu has no binding arrays of uniform buffers.
        let kind = match is_array {
            true => BindingKind::Storage { is_writable: false, min_size: size, contents },
            false => BindingKind::Uniform { size, contents },
        };
        *self.global.insert(cx.bind(b, resource, Role::Main, kind, ty))
    }

    fn note_open_end(&self, cx: &mut Context<'_>, resource: &Resource) {
        if !self.is_size_stated && self.rows * ROW_BYTES < MAX_BYTES {
            let message = format!(
                "an index may pass its {} declared bytes, and reads 0 there",
                self.declared_bytes
            );
            cx.findings.report(Code::AssumedBound, site_of(resource), message);
        }
    }

    fn load(
        &mut self,
        cx: &mut Context<'_>,
        b: &mut Builder<'_>,
        ranges: &Ranges,
        (resource, slot): (ResourceId, Value),
        inst: &Inst,
    ) -> Option<Value> {
        let global = self.global.unwrap_or_else(|| self.bind(cx, b, resource));
        let scalar = inst.ty.scalar()?;
        let is_far = self.reached.is_some() && self.admit(b.function, ranges, inst).is_none();
        if let Some(rows) = self.any_row().filter(|_| is_far) {
            self.note_open_end(cx, &b.module[resource]);
            let near = self.path(b.function, inst).and_then(|path| {
                let is_unproven =
                    |&at: &usize| path.first_unproven(b.function, ranges, at).is_some();
                let (way, rest) =
                    path.steps.split_at((0..path.steps.len()).rfind(is_unproven)? + 1);
                let element = rows.element(b, (global, slot), &Way::along(rows.shape, way)?);
                Some(path.read(b, element, rest, scalar))
            });
            return near.or_else(|| {
                let row = rows.row(b, (global, slot), inst.arg(1));
                Some(read_from_row(b, row, inst.arg(2), scalar))
            });
        }
        if self.shape.is_some() {
            let path = self.path(b.function, inst)?;
            let (base, rest) = match (path.first_unproven(b.function, ranges, 0), &path.steps[..]) {
                (Some(1), [Step::Member(member), Step::Element(index, count), rest @ ..]) => {
                    self.note_open_end(cx, &b.module[resource]);
                    let index = index.build(b);
                    let array = Array {
                        member: Some(*member),
                        count: *count,
                        overrun: self.overrun(*member),
                    };
                    (guarded_element(b, (global, slot), array, index), rest)
                }
                (_, steps) => (bound_place(b, global, slot), steps),
            };
            return Some(path.read(b, base, rest, scalar));
        }
        let (index, byte) = (inst.arg(1), inst.arg(2));
        let member = (slot != Value::ABSENT).then_some(0);
        let row = if ranges.is_below(b.function, index, self.rows) {
            let buffer = bound_place(b, global, slot);
            let rows = follow(b, buffer, member.map(Step::Member).as_slice());
            b.index(rows, index)
        } else {
            self.note_open_end(cx, &b.module[resource]);
            let array = Array { member, count: self.rows, overrun: None };
            guarded_element(b, (global, slot), array, index)
        };
        Some(read_from_row(b, row, byte, scalar))
    }
}

fn read_from_row(b: &mut Builder<'_>, row: Value, byte: Value, scalar: Scalar) -> Value {
    let first = b.math_with(Math::LShr, byte, 2);
    let word = |b: &mut Builder<'_>, word: u32| {
        let lane = b.math_with(Math::Or, first, word.into());
        match b.const_bits(lane) {
            Some(lane) => b.lane(row, lane as usize & 3),
            None => b.index(row, lane),
        }
    };
    words::read(b, scalar, Scalar::U32, |_| byte, word)
}

/// The buffer itself, or one of its members.
struct Array<'a> {
    member: Option<u32>,
    count: u32,
    overrun: Option<Overrun<'a>>,
}

/// An element of an array, and zero past the end of the buffer.
fn guarded_element(
    b: &mut Builder<'_>,
    (global, slot): (GlobalId, Value),
    Array { member, count, overrun }: Array<'_>,
    index: Value,
) -> Value {
    let has_slot = slot != Value::ABSENT;
    let whole = b.module[global].ty;
    let mut ty = if has_slot { b.module.part_type(whole, 0) } else { whole };
    let (mut name_hint, mut path) = (format!("load {}", b.module[global].name), String::new());
    if let (Some(member), Type::Declared(id)) = (member, ty)
        && let TypeDecl::Struct { members, .. } = &b.module[id]
    {
        let member = &members[member as usize];
        (path, ty) = (format!(".{}", member.name), member.ty);
        if overrun.is_some() {
            name_hint = format!("{name_hint} {}", member.name);
        }
    }
    let first = usize::from(!has_slot);
    b.call_helper(&name_hint, Effect::Pure, &[slot, index][first..], |w| {
        let buffer = w.global(global) + if has_slot { "[slot]" } else { "" };
        let (wrap, index) = match overrun.as_ref().and_then(|overrun| overrun.index_mask) {
            Some(mask) => (format!("    let wrapped = index & {mask:#x};\n"), "wrapped"),
            None => (String::new(), "index"),
        };
        let later = overrun.map(|it| it.text(w, &buffer, index)).unwrap_or_default();
        let element = w.module.part_type(ty, 0);
        let body =
            guarded(&format!("{index} < {count}"), &format!("return {buffer}{path}[{index}];"));
        let signature = w.signature(&[("slot", Type::U32), ("index", Type::U32)][first..], element);
        format!("{signature} {{\n{wrap}{body}\n{later}    return {};\n}}", zero_text(w, element))
    })
}

/// `SceneConstants` gives `scene_constants`, and `CB0` gives `cb0`.
fn variable_name(type_name: &str) -> String {
    let letters: Vec<char> = type_name.chars().collect();
    let mut name = String::new();
    for (position, letter) in letters.iter().enumerate() {
        let is_lower = |at: Option<usize>| {
            at.and_then(|at| letters.get(at)).is_some_and(char::is_ascii_lowercase)
        };
        if letter.is_ascii_uppercase()
            && position > 0
            && (is_lower(position.checked_sub(1)) || is_lower(Some(position + 1)))
        {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}
