//! The part of the format that the offload suite's own runner takes.

use std::collections::{BTreeMap, BTreeSet};

use super::description::{Place, Resource, RootParameter, Target, kind_name};
use super::{
    Buffer, BufferId, Bytes, Capture, DataFormat, Description, Notation, Sampler, Setup, View, Work,
};
use crate::container::root_signature::{ParameterKind, Range};
use crate::dxil::{Register, ResourceClass, ResourceKind, Stage};
use crate::interface::first_register;
use crate::interface::{Declarations, Source, Visibility};

/// A longer range is filled only as far as the shaders use it.
const MAX_FILLED: u32 = 256;
/// The smallest constant buffer that Direct3D can view.
const FILLER_BYTES: usize = 256;

impl Description {
    /// A generated description with a set for each table of the root signature, and the other
    /// parameters by name, if the shaders then find the same views.
    pub fn with_root_parameters(&self, shaders: &[Declarations]) -> Option<Self> {
        let signature = Declarations::root_signature_of(shaders)?;
        let mut made = Self { sets: Vec::new(), binds_by_register: false, ..self.clone() };
        let is_all_tables =
            signature.parameters.iter().all(|it| matches!(it.kind, ParameterKind::Table(_)));
        for parameter in &signature.parameters {
            let visibility = Visibility::from_code(parameter.visibility);
            let given = match &parameter.kind {
                ParameterKind::Table(ranges) => {
                    let mut set = made.table(self, ranges, visibility)?;
                    // The runner takes no sampler beside RootParameters, so fillers would stop it.
                    let is_used = |it: &Resource| {
                        self.sets.iter().flatten().any(|own| own.target == it.target)
                    };
                    if !is_all_tables
                        && set.iter().all(|it| it.class == ResourceClass::Sampler && !is_used(it))
                    {
                        made.samplers.truncate(self.samplers.len());
                        set.clear();
                    }
                    made.sets.push(set);
                    RootParameter::Table
                }
                &ParameterKind::Constants { ref register, count } => {
                    let own = self.resource_at(first_register(register), visibility);
                    RootParameter::Constants(made.constants(own, 4 * count as usize, shaders)?)
                }
                ParameterKind::Descriptor { register, .. } => {
                    match made.given_or_filler(self, first_register(register), visibility) {
                        Resource { class, target: Target::Buffer { buffer, kind, .. }, .. }
                            if !kind.is_typed() =>
                        {
                            RootParameter::Descriptor { buffer, class, kind }
                        }
                        _ => return None,
                    }
                }
            };
            made.root_parameters.extend((!is_all_tables).then_some((self.sets_line, given)));
        }
        for resource in self.sets.iter().flatten().filter(|it| matches!(it.place, Place::Heap(_))) {
            if made.sets.is_empty() && is_all_tables {
                made.sets.push(Vec::new());
            }
            made.sets.last_mut()?.push(resource.clone());
        }
        let [before, after] = [self, &made].map(|it| Setup::new(it, shaders).ok());
        let is_same = declared_views(&before?, shaders) == declared_views(&after?, shaders);
        is_same.then_some(made)
    }

    fn resource_at(&self, register: Register, visibility: Visibility) -> Option<&Resource> {
        let mut all = self.sets.iter().flatten();
        all.find(|it| it.place == Place::Register(register) && it.visibility.overlaps(visibility))
    }

    /// The descriptors of a table, with none left out. Where ranges overlap, the first one in use wins.
    fn table(
        &mut self,
        given: &Self,
        ranges: &[Range],
        visibility: Visibility,
    ) -> Option<Vec<Resource>> {
        let (mut registers, mut next) = (BTreeMap::new(), 0);
        for Range { registers: range, offset, .. } in ranges {
            let (start, offset) = (first_register(range), offset.unwrap_or(next));
            let at = |step: u32| Register { index: start.index + step, ..start };
            let is_used = |register| given.resource_at(register, visibility).is_some();
            let count = match range.last - range.first {
                more @ 0..MAX_FILLED => more + 1,
                more => (0..=more.min(u32::from(u16::MAX)))
                    .rfind(|&it| is_used(at(it)))
                    .map_or(0, |it| it + 1),
            };
            next = offset.checked_add(count)?;
            for step in 0..count {
                let register = registers.entry(offset + step).or_insert(at(step));
                if !is_used(*register) {
                    *register = at(step);
                }
            }
        }
        let length = registers.keys().last().map_or(0, |last| last + 1);
        let descriptor = |offset| {
            let register = *registers.range(offset..).next()?.1;
            Some(match registers.contains_key(&offset) {
                true => self.given_or_filler(given, register, visibility),
                false => self.filler(register),
            })
        };
        (length as usize <= registers.len() + MAX_FILLED as usize)
            .then(|| (0..length).map(descriptor).collect())?
    }

    /// The root signature gives the visibility.
    fn given_or_filler(
        &mut self,
        given: &Self,
        register: Register,
        visibility: Visibility,
    ) -> Resource {
        match given.resource_at(register, visibility) {
            Some(it) => Resource { visibility: Visibility::All, ..it.clone() },
            None => self.filler(register),
        }
    }

    fn filler(&mut self, register: Register) -> Resource {
        let class = register.class;
        let target = if class == ResourceClass::Sampler {
            let name = "Unused.sampler";
            if self.samplers.last().is_none_or(|it| it.name != name) {
                self.samplers.push(Sampler::plain(name.into()));
            }
            Target::Sampler(self.samplers.len() - 1)
        } else {
            let kind = if class == ResourceClass::Cbv {
                ResourceKind::CBuffer
            } else {
                ResourceKind::RawBuffer
            };
            Target::Buffer {
                buffer: self.zeros(FILLER_BYTES),
                kind,
                has_counter: false,
                mapped_tiles: None,
            }
        };
        let (place, visibility) = (Place::Register(register), Visibility::All);
        Resource { line: self.sets_line, class, target, place, visibility }
    }

    /// No resource of a shader has a name like this.
    fn zeros(&mut self, size: usize) -> BufferId {
        let name = format!("Unused.{size}");
        BufferId(self.buffers.iter().position(|it| it.name == name).unwrap_or_else(|| {
            let (line, format, data) =
                (self.sets_line, DataFormat::WORD, vec![Bytes(vec![0; size])]);
            self.buffers.push(Buffer {
                name,
                line,
                format,
                channels: 1,
                stride: None,
                data: data.into(),
                extent: None,
            });
            self.buffers.len() - 1
        }))
    }

    /// The runner sets every word of the buffer, so the padding of its last row has to go.
    fn constants(
        &mut self,
        own: Option<&Resource>,
        size: usize,
        shaders: &[Declarations],
    ) -> Option<BufferId> {
        let (buffer, register) = match own {
            Some(&Resource {
                target: Target::Buffer { buffer, .. },
                place: Place::Register(it),
                ..
            }) => (buffer, it),
            _ => return (size <= FILLER_BYTES).then(|| self.zeros(size.max(4))),
        };
        let users = shaders
            .iter()
            .filter(|it| own.is_some_and(|own| own.visibility.includes(it.entry.stage)));
        let sizes =
            users.filter_map(|it| it.resources[it.resources.by_register(register)?].shape.size);
        let kept = sizes.fold(size, |kept, it| kept.max(it as usize));
        let Buffer { format, data, .. } = &mut self.buffers[buffer.0];
        data.first_mut()?.0.truncate(kept.next_multiple_of(format.bytes.max(4).into()));
        Some(buffer)
    }

    /// What this has that the suite's parser or its runner for Direct3D lacks, a phrase each.
    pub fn beyond_the_suite(&self) -> Vec<String> {
        let resources = || self.sets.iter().flatten();
        let in_tables = |is_sampler| {
            let own =
                resources().filter(move |it| (it.class == ResourceClass::Sampler) == is_sampler);
            own.filter(|it| matches!(it.place, Place::Register(_))).count()
        };
        let (has_parameters, slots) =
            (!self.root_parameters.is_empty(), [false, true].map(in_tables));
        let is_in_a_table = |it: &Resource| matches!(it.place, Place::Heap(at) if (at as usize) < slots[usize::from(it.class == ResourceClass::Sampler)]);
        let draw = if let Work::Draw(draw) = &self.work { Some(draw) } else { None };
        let meshes = if let Work::DrawMeshes(draw) = &self.work { Some(draw) } else { None };
        let captured = draw.map(|it| &it.captures).or(meshes.map(|it| &it.captures));
        let captures = |is: fn(Capture) -> bool| captured.into_iter().flatten().any(|it| is(it.0));
        let mut attributes = draw.iter().flat_map(|it| &it.attributes);
        let table = if let Work::Rays { table, .. } = &self.work { Some(table) } else { None };
        let is_lone = |stage| matches!(&self.shaders[..], [only] if only.stage == stage);
        let lacks = [
            (is_lone(Stage::Pixel), "a lone pixel shader"),
            (table.is_some_and(|it| it.camera().is_some()), "a `Camera`"),
            (table.is_some_and(|it| it.is_lenient), "a `Lenient` shader table"),
            (matches!(self.work, Work::Records(_)), "a lone harnessed stage"),
            (captures(|it| it == Capture::Vertices), "`VertexOutputs`"),
            (captures(|it| it == Capture::Primitives), "`PrimitiveOutputs`"),
            (captures(|it| it == Capture::Launches), "`Launches`"),
            (meshes.is_some_and(|it| it.payload.is_some()), "`Payload`"),
            (captures(|it| it == Capture::Depth), "`DepthBuffer`"),
            (captures(|it| matches!(it, Capture::Target(_))), "`MoreTargets`"),
            (
                attributes.any(|it| it.name.ends_with(|it: char| it.is_ascii_digit())),
                "an attribute with a semantic index",
            ),
            (resources().any(|it| it.visibility != Visibility::All), "`Visibility`"),
            (self.binds_by_register, "`BindByRegister`"),
            (has_parameters && draw.is_some(), "`RootParameters` in a draw"),
            (has_parameters && slots[1] > 0, "samplers beside `RootParameters`"),
            (resources().any(is_in_a_table), "a `HeapIndex` among the slots of the tables"),
        ];
        let lacks = lacks.into_iter().filter(|it| it.0).map(|it| it.1.to_owned());
        let views: BTreeSet<_> =
            resources().filter_map(|it| self.view_beyond_the_suite(it)).collect();
        let keys = self.samplers.iter().flat_map(super::write::own_keys);
        let keys: BTreeSet<_> = keys.map(|(key, _)| format!("`{key}`")).collect();
        lacks.chain(views).chain(keys).collect()
    }

    fn view_beyond_the_suite(&self, resource: &Resource) -> Option<String> {
        let Target::Buffer { buffer, kind, .. } = resource.target else { return None };
        if kind.is_texture() && kind != ResourceKind::Texture2D {
            return Some(format!(
                "`Kind: {}`",
                kind_name(kind, resource.class == ResourceClass::Uav)
            ));
        }
        if self.buffers[buffer.0].extent.is_some_and(|it| it.samples > 1) {
            return Some("`SampleCount`".into());
        }
        match self.buffers[buffer.0].format {
            _ if !kind.is_typed() => None,
            DataFormat { notation: Notation::Hex, .. } => Some("a view of `Hex` data".into()),
            it @ DataFormat { notation: Notation::Float, bytes: 2 | 8 } => {
                Some(format!("a view of `Float{}` data", it.bits()))
            }
            _ => None,
        }
    }
}

/// What the shaders find in each register that they declare.
fn declared_views(setup: &Setup, shaders: &[Declarations]) -> Vec<(Source, View)> {
    let bound = shaders.iter().flat_map(|it| {
        it.resources.iter().flat_map(|(_, resource)| setup.sources.of(resource, it.entry.stage))
    });
    bound.map(|(source, id)| (source, setup[id].clone())).collect()
}
