//! Declares resources, and gives a type to each handle that a variable must hold.

use rustc_hash::FxHashMap;

use super::{Context, Outcome, layouts, opaque, refuse};
use crate::dxil::{
    self, ComponentType, DxOp, ElementType, Layout, Register, ResourceClass, ResourceKind,
    ResourceShape,
};
use crate::finding::{Code, Site};
use crate::hlsl::memory::Packing;
use crate::hlsl::names::claim_exactly;
use crate::hlsl::types::block;
use crate::interface::Source;
use crate::ir::*;

/// How the code names a resource.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reference {
    Variable(String),
    /// A `cbuffer` or a `tbuffer`, whose members are global.
    Block,
    Heap(&'static str),
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub reference: Reference,
    pub shape: ResourceShape,
    /// That of a variable which holds it.
    pub ty: Type,
    /// What a good name for such a variable would be.
    pub role: &'static str,
    /// Of a texture or a typed buffer, as declared.
    pub element: Option<ElementType>,
    /// Of a constant buffer, or of one element of a structured buffer.
    pub contents: Option<(Layout, Type)>,
}

fn role_of(shape: ResourceShape) -> &'static str {
    match (shape.kind, shape.class == ResourceClass::Uav) {
        (ResourceKind::CBuffer | ResourceKind::TBuffer, _) => "Constants",
        (ResourceKind::Sampler, _) if shape.comparison => "cmpSampler",
        (ResourceKind::Sampler, _) => "samp",
        (ResourceKind::AccelerationStructure, _) => "scene",
        (kind, _) if kind.is_feedback() => "feedback",
        (kind, false) if kind.is_texture() => "tex",
        (kind, true) if kind.is_texture() => "rwTex",
        (_, false) => "buf",
        (_, true) => "rwBuf",
    }
}

/// The resource behind each handle of a function. A phi or a select gets one of those it may be.
pub fn resources_of_handles(function: &Function) -> FxHashMap<Value, ResourceId> {
    let (mut known, mut users) = (FxHashMap::default(), FxHashMap::<Value, Vec<Value>>::default());
    let mut pending = Vec::new();
    for block in &function.blocks {
        for &value in block.insts.iter().filter(|&&it| function[it].ty == Type::Handle) {
            match function[value].op {
                Op::Handle(id) => pending.push((value, id)),
                _ => function[value]
                    .args
                    .iter()
                    .for_each(|&arg| users.entry(arg).or_default().push(value)),
            }
        }
        for edge in block.terminator.edges() {
            let pairs = function[edge.target].params.iter().zip(&edge.args);
            for (&param, &arg) in pairs.filter(|it| function[*it.0].ty == Type::Handle) {
                users.entry(arg).or_default().push(param);
            }
        }
    }
    while let Some((value, id)) = pending.pop() {
        known.insert(value, id);
        pending.extend(users.remove(&value).into_iter().flatten().map(|user| (user, id)));
    }
    known
}

/// One resource, with all that is known of it.
pub struct Wanted<'a> {
    pub name: String,
    pub shape: ResourceShape,
    pub declared: Option<(dxil::ResourceId, &'a dxil::Resource)>,
    pub lifted: Option<ResourceId>,
}

impl Context<'_> {
    /// Those that no code uses are declared too, since a library lists them.
    pub(super) fn declare_resources(
        &mut self,
        module: &mut Module,
        lifted: &FxHashMap<dxil::ResourceId, ResourceId>,
    ) {
        let input = self.input;
        let mut wanted = Vec::new();
        for (id, resource) in input.program.resources.iter() {
            let Register { index, space, .. } = input.program.resources.linked_register(id);
            let role = role_of(resource.shape);
            let name = input.reflection[id].name.clone().unwrap_or_else(|| match space {
                0 => format!("{role}{index}"),
                _ => format!("{role}{index}_space{space}"),
            });
            let name = if name == GLOBALS { name } else { claim_exactly(&mut module.names, &name) };
            wanted.push(Wanted {
                name,
                shape: resource.shape,
                declared: Some((id, resource)),
                lifted: lifted.get(&id).copied(),
            });
        }
        for (id, resource) in (0..).map(ResourceId).zip(&module.resources) {
            if !matches!(resource.source, Source::Register(_)) {
                wanted.push(Wanted {
                    name: String::new(),
                    shape: resource.shape,
                    declared: None,
                    lifted: Some(id),
                });
            }
        }
        let handles: Vec<_> = module.functions.iter().map(resources_of_handles).collect();
        let finder = layouts::Finder::new(input, module, &handles, lifted);
        let mut bindings = vec![None; module.resources.len()];
        for wanted in &wanted {
            let (layout, wide) =
                (finder.layout(wanted), has_wide_atomics(module, &handles, wanted));
            let place = self.out.resources.len();
            let binding = self.declare(module, wanted, layout.clone(), wide);
            if wanted.declared.is_some() {
                let text = self.out.resources.get(place).cloned().unwrap_or_default();
                let name = wanted.name.clone();
                self.out.declared.push(crate::hlsl::DeclaredResource { name, layout, text });
            }
            wanted.lifted.into_iter().for_each(|id| bindings[id.index()] = Some(binding.clone()));
        }
        self.out.bindings = bindings.into_iter().flatten().collect();
        for (function, handles) in module.functions.iter_mut().zip(handles) {
            let mut handles: Vec<_> = handles.into_iter().collect();
            handles.sort_unstable();
            for (value, id) in handles {
                let binding = &self.out.bindings[id.index()];
                let is_passed = !matches!(function[value].op, Op::Handle(_));
                if is_passed && binding.reference == Reference::Block {
                    let site = module.origins.site(function[value].origin);
                    self.findings.report(
                        Code::NotImplemented,
                        site,
                        "a cbuffer is chosen at run time",
                    );
                } else if is_passed || matches!(binding.reference, Reference::Heap(_)) {
                    function[value].ty = binding.ty;
                    self.resource_of_type.insert(binding.ty, id);
                }
            }
        }
    }

    /// `wide` is the type of the 64-bit atomics on it, which only they may reveal.
    fn declare(
        &mut self,
        module: &mut Module,
        wanted: &Wanted<'_>,
        layout: Option<Layout>,
        wide: Option<ComponentType>,
    ) -> Binding {
        let shape = wanted.shape;
        let declared =
            wanted.declared.and_then(|it| self.input.reflection[it.0].element).or(shape.element);
        let element = match (declared, wide) {
            (Some(element), Some(component)) if element.component.bits() < 64 => {
                Some(ElementType { component, count: Some(1) })
            }
            _ => declared.map(|it| ElementType { count: it.count.or(Some(4)), ..it }),
        };
        let is_rows = matches!(shape.kind, ResourceKind::CBuffer | ResourceKind::TBuffer);
        let role = if is_rows { "constants" } else { role_of(shape) };
        let (mut layout, mut contents) = (layout, None);
        let argument = match &mut layout {
            Some(Layout::Struct { name, members, size }) if is_rows && is_block(wanted, name) => {
                let ty = self.declare_block(module, wanted, members, *size);
                let contents = layout.map(|it| (it, ty));
                return Binding {
                    reference: Reference::Block,
                    shape,
                    ty: Type::Handle,
                    role,
                    element,
                    contents,
                };
            }
            Some(layout) => {
                let packing = if is_rows { Packing::Rows } else { Packing::Natural };
                packing.pad(layout);
                let spelled = self.out.types.of_layout(module, layout, packing);
                contents = Some((layout.clone(), spelled.ty));
                Some(spelled.base + &spelled.extents)
            }
            None if shape.records_regions => Some("SAMPLER_FEEDBACK_MIP_REGION_USED".to_owned()),
            None if shape.kind.is_feedback() => Some("SAMPLER_FEEDBACK_MIN_MIP".to_owned()),
            None => {
                element.map(|it| self.out.types.components(it.component, it.count.unwrap_or(4)))
            }
        };
        let stem = match shape.kind {
            ResourceKind::CBuffer => "ConstantBuffer".to_owned(),
            ResourceKind::TBuffer => "TextureBuffer".to_owned(),
            _ => ResourceShape { element: None, ..shape }.to_string(),
        };
        let coherence = if shape.globally_coherent { "globallycoherent " } else { "" };
        let samples = shape.sample_count.map(|it| format!(", {it}")).unwrap_or_default();
        let argument = argument.map(|it| format!("<{it}{samples}>")).unwrap_or_default();
        let name = format!("{coherence}{stem}{argument}");
        let reference = match wanted.declared {
            Some((_, resource)) => {
                let extent = match resource.count {
                    Some(1) => String::new(),
                    Some(count) => format!("[{count}]"),
                    None => "[]".to_owned(),
                };
                self.out.resources.push(format!(
                    "{name} {}{extent}{};",
                    wanted.name,
                    register(resource)
                ));
                Reference::Variable(wanted.name.clone())
            }
            None if shape.class == ResourceClass::Sampler => {
                Reference::Heap("SamplerDescriptorHeap")
            }
            None => Reference::Heap("ResourceDescriptorHeap"),
        };
        Binding { reference, shape, ty: opaque(module, name), role, element, contents }
    }

    fn declare_block(
        &mut self,
        module: &mut Module,
        wanted: &Wanted<'_>,
        members: &mut Vec<dxil::Member>,
        size: u32,
    ) -> Type {
        members.iter_mut().for_each(|it| Packing::Rows.pad(&mut it.layout));
        // The compiler takes the size from the last member.
        if Packing::Rows.end_of(members).saturating_add(4) <= size && size.is_multiple_of(4) {
            let layout = Layout::Scalar(dxil::Scalar { component: ComponentType::U32, size: 4 });
            members.push(dxil::Member { name: "unused".to_owned(), offset: size - 4, layout });
        }
        if members.iter().any(|it| !it.offset.is_multiple_of(4))
            || Packing::Rows.end_of(members) < size
        {
            let mut whole =
                Layout::Struct { name: String::new(), members: std::mem::take(members), size };
            Packing::Rows.pad(&mut whole);
            if let Layout::Struct { members: padded, .. } = whole {
                *members = padded;
            }
        }
        let has_offsets = !Packing::Rows.is_tight(members);
        let (mut lines, mut parts) = (Vec::new(), Vec::new());
        for member in members.iter() {
            let spelled = self.out.types.of_layout(module, &member.layout, Packing::Rows);
            let name = claim_exactly(&mut module.names, &member.name);
            let (row, lane) =
                (member.offset / 16, ["", ".y", ".z", ".w"][member.offset as usize % 16 / 4]);
            let offset =
                if has_offsets { format!(" : packoffset(c{row}{lane})") } else { String::new() };
            lines.push(spelled.declare(&name) + &offset);
            parts.push(Member::new(name, spelled.ty));
        }
        let resource = wanted.declared.map(|it| it.1);
        if wanted.name == GLOBALS
            && !has_offsets
            && resource.is_some_and(|it| self.is_first_free(it))
        {
            self.out
                .resources
                .push(lines.iter().map(|it| format!("{it};")).collect::<Vec<_>>().join("\n"));
        } else {
            let keyword =
                if wanted.shape.kind == ResourceKind::TBuffer { "tbuffer" } else { "cbuffer" };
            let name = if wanted.name == GLOBALS {
                module.names.claim(GLOBALS)
            } else {
                wanted.name.clone()
            };
            let register = resource.map(register).unwrap_or_default();
            self.out.resources.push(block(&format!("{keyword} {name}{register}"), &lines));
        }
        module.declare(TypeDecl::Struct {
            name: wanted.name.clone(),
            members: parts,
            is_predeclared: true,
        })
    }

    /// Whether the compiler gives loose constants this register, which no source can ask for.
    fn is_first_free(&self, resource: &dxil::Resource) -> bool {
        let resources = &self.input.program.resources;
        resource.register().is_none_or(|own| {
            own.space == 0
                && !self.input.program.is_library()
                && (0..own.index)
                    .all(|index| resources.by_register(Register { index, ..own }).is_some())
        })
    }

    pub(super) fn binding(&self, b: &Builder<'_>, handle: Value) -> Outcome<&Binding> {
        let id = b
            .handle(handle)
            .map(|it| it.0)
            .or_else(|| self.resource_of_type.get(&b.ty(handle)).copied());
        id.and_then(|id| self.out.bindings.get(id.index()))
            .map_or_else(|| refuse("a handle leads to no resource"), Ok)
    }

    pub(super) fn report(&mut self, reason: impl Into<String>) {
        self.findings.report(Code::NotImplemented, Site::Module, reason);
    }
}

/// The constant buffer that holds the constants which are declared outside any.
const GLOBALS: &str = "$Globals";

/// Reflection names the struct of a `cbuffer` after the buffer, and that of a `ConstantBuffer<T>` after `T`.
fn is_block(wanted: &Wanted<'_>, contents: &str) -> bool {
    wanted.declared.is_some_and(|it| !it.1.is_array()) && contents == wanted.name
}

fn register(resource: &dxil::Resource) -> String {
    let letter =
        if resource.shape.kind == ResourceKind::TBuffer { 't' } else { resource.class().letter() };
    match (resource.lower_bound, resource.space) {
        (None, 0) => String::new(),
        (None, space) => format!(" : register(space{space})"),
        (Some(index), 0) => format!(" : register({letter}{index})"),
        (Some(index), space) => format!(" : register({letter}{index}, space{space})"),
    }
}

fn has_wide_atomics(
    module: &Module,
    handles: &[FxHashMap<Value, ResourceId>],
    wanted: &Wanted<'_>,
) -> Option<ComponentType> {
    let id = wanted
        .lifted
        .filter(|_| wanted.shape.class == ResourceClass::Uav && wanted.shape.kind.is_typed())?;
    let mut found = None;
    for (function, handles) in
        module.functions.iter().zip(handles).filter(|it| it.0.may_hold(Kind::UnusualWidth))
    {
        for inst in function
            .insts()
            .filter(|it| it.ty == Type::Scalar(Scalar::U64) && handles.get(&it.arg(0)) == Some(&id))
        {
            let code =
                function.const_bits(inst.arg(1)).filter(|_| inst.op == Op::Dx(DxOp::AtomicBinOp));
            let is_signed =
                matches!(code.and_then(Atomic::from_code), Some(Atomic::SMin | Atomic::SMax));
            found = if is_signed {
                Some(ComponentType::I64)
            } else {
                found.or(Some(ComponentType::U64))
            };
        }
    }
    found
}
