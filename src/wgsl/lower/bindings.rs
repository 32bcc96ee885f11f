//! Gives each resource its group and binding, and declares its global.
//!
//! A slot follows from the resource alone, so stages that are translated apart agree. Only when two
//! resources of one shader want the same slot does the later one move, with a note.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::dxil::{ResourceClass, Stage};
use crate::finding::{Code, Site};
use crate::interface::{Binding, BindingKind, Contents, Lookup, Slot, Source};
use crate::ir::*;
use crate::profile::{Options, Profile};
use crate::wgsl::{Context, stated};

/// WebGPU's default `maxBindingsPerBindGroup`.
const BINDINGS_PER_GROUP: u32 = 1000;
/// The registers of spaces 1 to 4 that get a block of bindings each.
const REGISTERS_PER_SPACE: u32 = 100;
const FIRST_SCATTERED: u32 = 500;
/// The bindings of elements that the host chooses, and of what it fills itself.
const FIRST_RESOLVED: u32 = 600;
const RESOLVED_PER_STAGE: u32 = 100;
const FIRST_OF_HOST: u32 = 900;
const HOST_SLOTS_PER_STAGE: u32 = 20;
/// Beyond any device, so that the limit refuses it.
const MAX_GROUP: u32 = 32;
const COUNTER_GROUP: u32 = 4;
const SAMPLER_GROUP: u32 = 2;

#[derive(Default)]
pub struct Slots {
    taken: FxHashSet<Slot>,
    /// The bindings of the pipeline's next stage that this one does not share yet.
    reserved: FxHashMap<Source, Vec<Binding>>,
}

/// Which of a resource's bindings is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Main,
    Counter,
    /// A further binding of the same view; the word goes on the end of its name.
    Extra(&'static str),
}

impl Context<'_> {
    /// Declares a binding of `resource`, once: the caller keeps the global.
    ///
    /// `ty` is the type of one element. A resource that is still an array becomes a `binding_array`.
    pub fn bind(
        &mut self,
        b: &mut Builder<'_>,
        id: ResourceId,
        role: Role,
        kind: BindingKind,
        ty: Type,
    ) -> GlobalId {
        let mut binding = self.describe(b.module, id, role, kind);
        let Binding { source, count, .. } = binding;
        let may_share = binding.lookup == Lookup::Fixed
            && self.next_stage.is_some_and(|next| (next.shares)(source));
        let shared = may_share.then(|| self.slots.share(source, kind, count)).flatten();
        binding.slot = shared.unwrap_or_else(|| self.take_slot(b.module, id, role, kind));
        let mut ty = ty;
        if count.is_some() {
            ty =
                b.module.declare(TypeDecl::BindingArray { element: ty, count: b.module[id].count });
            b.module.enable(Extension::BindingArrays);
        }
        self.declare(b, binding, ty)
    }

    /// A binding of the resource, with a name of its own and the slot that it would like.
    pub fn describe(
        &self,
        module: &mut Module,
        id: ResourceId,
        role: Role,
        kind: BindingKind,
    ) -> Binding {
        let resource = &module[id];
        let name_hint = match role {
            Role::Main => resource.name.clone(),
            Role::Counter => format!("{}_counter", resource.name),
            Role::Extra(word) => format!("{}_{word}", resource.name),
        };
        let count = match resource.lookup {
            Lookup::Unsized { least } => Some(least),
            Lookup::Every { .. } => None,
            _ => resource.count.filter(|&count| count > 1),
        };
        let sampler = self
            .sampler_state(resource)
            .map(|it| if self.emulates(&it) { it.for_webgpu() } else { it });
        // The slots of one array take one format.
        let named =
            resource.array.filter(|_| matches!(resource.lookup, Lookup::Slot { .. })).unwrap_or(id);
        Binding {
            slot: self.preferred_slot(module, id, role, kind),
            source: resource.source,
            kind,
            count,
            lookup: resource.lookup.clone(),
            resource: module[named].name.clone(),
            sampler,
            name: module.names.claim(&name_hint),
        }
    }

    /// Declares a binding that no Direct3D view stands behind, at a slot of the caller's choice.
    pub fn bind_host(
        &mut self,
        b: &mut Builder<'_>,
        name_hint: &str,
        slot: Slot,
        (kind, lookup): (BindingKind, Lookup),
        ty: Type,
    ) -> GlobalId {
        let slot = self.slots.take(slot, |it| is_mapped(self.options, it)).unwrap_or(slot);
        let binding = Binding::of_host(b.module.names.claim(name_hint), slot, kind, lookup);
        self.declare(b, binding, ty)
    }

    /// A slot in `group` for what the host fills. Each stage has its own, so that stages that are
    /// translated apart do not meet there.
    pub fn host_slot(&self, group: u32) -> Slot {
        Slot { group, binding: FIRST_OF_HOST + HOST_SLOTS_PER_STAGE * self.side() }
    }

    /// Declares rows of four words that the host fills.
    pub fn bind_host_rows(
        &mut self,
        b: &mut Builder<'_>,
        name_hint: &str,
        lookup: Lookup,
        rows: u32,
    ) -> GlobalId {
        let row = Type::Vector(Scalar::U32, 4);
        let ty = if rows == 1 {
            row
        } else {
            b.module.declare(TypeDecl::Array { element: row, count: Some(rows) })
        };
        let kind = BindingKind::Uniform { size: 16 * rows, contents: Contents::FromHost };
        self.bind_host(b, name_hint, self.host_slot(0), (kind, lookup), ty)
    }

    /// 1 after the rasteriser, and 0 before it.
    fn side(&self) -> u32 {
        (self.entry.stage == Stage::Pixel).into()
    }

    fn declare(&mut self, b: &mut Builder<'_>, binding: Binding, ty: Type) -> GlobalId {
        let space = match binding.kind {
            BindingKind::Uniform { .. } => AddressSpace::Uniform,
            BindingKind::Storage { is_writable, .. } => AddressSpace::Storage { is_writable },
            _ => AddressSpace::Handle,
        };
        let global = Global::new(binding.name.clone(), ty, space, b.origin);
        let id = b.module.add_global(Global { slot: Some(binding.slot), ..global });
        self.interface.bindings.push(binding);
        id
    }

    fn preferred_slot(
        &self,
        module: &Module,
        id: ResourceId,
        role: Role,
        kind: BindingKind,
    ) -> Slot {
        let slot = usual_slot(&module[id], role, kind, self.options.profile);
        match module[id].lookup {
            Lookup::Computed(_) | Lookup::Slot { .. } => {
                Slot { binding: FIRST_RESOLVED + RESOLVED_PER_STAGE * self.side(), ..slot }
            }
            _ => slot,
        }
    }

    fn take_slot(
        &mut self,
        module: &Module,
        id: ResourceId,
        role: Role,
        kind: BindingKind,
    ) -> Slot {
        let (resource, all, options) = (&module[id], &module.resources, self.options);
        if let Some(slot) = mapped_slot(options, module, id).filter(|_| role == Role::Main) {
            if !self.slots.taken.insert(slot) {
                let message = format!("binding {} of group {} is taken", slot.binding, slot.group);
                self.findings.report(Code::BindingClash, site_of(resource), message);
            }
            return slot;
        }
        let preferred = self.preferred_slot(module, id, role, kind);
        let is_resolved = matches!(resource.lookup, Lookup::Computed(_) | Lookup::Slot { .. });
        // One that makes way must not push the other registers of its own stage along.
        let is_spared = |slot: Slot| {
            let mut others = all
                .iter()
                .filter(|other| other.class == resource.class && other.lookup == Lookup::Fixed);
            let is_own = |other: &Resource| preferred_binding(other, false) == slot.binding;
            let makes_way = is_resolved || self.next_stage.is_some() && slot != preferred;
            is_mapped(options, slot) || makes_way && others.any(is_own)
        };
        let slot = self.slots.take(preferred, is_spared);
        // The linking pass explains a register that has a binding in each stage.
        let mut of_next_stage = self.slots.reserved.get(&resource.source).into_iter().flatten();
        let is_explained = of_next_stage.any(|binding| binding.slot == preferred);
        let (code, message) = match slot {
            Some(slot) if slot == preferred || is_explained || is_resolved => return slot,
            Some(Slot { group, binding }) => (
                Code::MovedBinding,
                format!(
                    "binding {} of group {group} is taken, so it has binding {binding}",
                    preferred.binding
                ),
            ),
            None => (Code::TooLarge, format!("group {} has no binding left", preferred.group)),
        };
        self.findings.report(code, site_of(resource), message);
        slot.unwrap_or(preferred)
    }
}

impl Slots {
    /// Keeps the slots of another stage's `bindings` for the views that both use in the same way.
    pub fn reserve(&mut self, bindings: &[Binding]) {
        for binding in bindings {
            self.taken.insert(binding.slot);
            self.reserved.entry(binding.source).or_default().push(binding.clone());
        }
    }

    fn share(&mut self, source: Source, kind: BindingKind, count: Option<u32>) -> Option<Slot> {
        let reserved = self.reserved.get_mut(&source)?;
        let at = reserved
            .iter()
            .position(|it| it.kind == kind && it.count == count && it.lookup == Lookup::Fixed)?;
        Some(reserved.remove(at).slot)
    }

    /// The first binding from `preferred` on, wrapping around, that is free and not spared.
    fn take(&mut self, preferred: Slot, is_spared: impl Fn(Slot) -> bool) -> Option<Slot> {
        let bindings =
            (0..BINDINGS_PER_GROUP).map(|step| (preferred.binding + step) % BINDINGS_PER_GROUP);
        bindings
            .map(|binding| Slot { binding, ..preferred })
            .find(|&slot| !is_spared(slot) && self.taken.insert(slot))
    }
}

/// The binding itself, or the element of a `binding_array`.
pub fn bound_place(b: &mut Builder<'_>, global: GlobalId, element: Value) -> Value {
    let place = b.global(global);
    if element == Value::ABSENT { place } else { b.index(place, element) }
}

/// Where a finding about a whole resource belongs.
pub fn site_of(resource: &Resource) -> Site {
    Site::Resource(match resource.source {
        Source::Register(register) => register.to_string(),
        _ => resource.name.clone(),
    })
}

/// Where the binding map puts it. The elements of an array follow each other from the array's binding.
fn mapped_slot(options: &Options, module: &Module, id: ResourceId) -> Option<Slot> {
    let resource = &module[id];
    let of_element = || {
        let array = &module[resource.array.filter(|_| resource.lookup == Lookup::Fixed)?];
        let ([group, first], step) =
            (stated::of_one(&options.bindings, array)?, resource.source.after(array.source)?);
        Some([group, first.checked_add(step)?])
    };
    let [group, binding] = stated::of_one(&options.bindings, resource).or_else(of_element)?;
    Some(Slot { group: group.min(MAX_GROUP), binding })
}

fn is_mapped(options: &Options, slot: Slot) -> bool {
    options.bindings.values().any(|&it| it == [slot.group, slot.binding])
}

fn usual_slot(resource: &Resource, role: Role, kind: BindingKind, profile: Profile) -> Slot {
    let group = match (resource.class, kind) {
        (_, BindingKind::Storage { contents: Contents::Constants, .. }) => 1,
        (ResourceClass::Cbv, _) => 0,
        (ResourceClass::Srv, _) => 1,
        (ResourceClass::Sampler, _) => SAMPLER_GROUP,
        (ResourceClass::Uav, _) => 3,
    };
    let is_guest =
        matches!(role, Role::Extra(_)) || group == 1 && resource.class == ResourceClass::Cbv;
    let binding = preferred_binding(resource, is_guest);
    match (role, profile) {
        (Role::Counter, Profile::Native) => Slot { group: COUNTER_GROUP, binding },
        (Role::Counter, _) => {
            Slot { group: SAMPLER_GROUP, binding: BINDINGS_PER_GROUP - 1 - binding }
        }
        _ => Slot { group, binding },
    }
}

/// A guest is a binding beside the resource's own, or in another class's group.
fn preferred_binding(resource: &Resource, is_guest: bool) -> u32 {
    match resource.source {
        Source::Register(register) if is_guest => scattered([register.space, register.index, 1], 0),
        Source::Register(register) => match (register.space, register.index) {
            (0, index) if index < BINDINGS_PER_GROUP => index,
            (space @ 1..5, index) if index < REGISTERS_PER_SPACE => {
                space * REGISTERS_PER_SPACE + index
            }
            (space, index) => scattered([space, 0, 0], index),
        },
        Source::ResourceHeap(index) | Source::SamplerHeap(index) => {
            let shape = resource.shape;
            let component = shape.element.map_or(0, |element| element.component as u32);
            let variant = u32::from(shape.comparison) + 2 * u32::from(is_guest) + 4;
            scattered([shape.kind as u32, shape.stride.unwrap_or(component), variant], index)
        }
        Source::Host => FIRST_SCATTERED,
    }
}

/// A binding in the upper half: consecutive in `index`, from a start that `key` picks.
fn scattered(key: [u32; 3], index: u32) -> u32 {
    let [a, b, c] = key.map(u64::from);
    let position = a * 137 + b * 59 + c * 211 + u64::from(index);
    FIRST_SCATTERED + (position % u64::from(BINDINGS_PER_GROUP - FIRST_SCATTERED)) as u32
}
