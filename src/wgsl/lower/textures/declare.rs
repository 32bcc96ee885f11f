//! Declares the binding behind each texture, sampler and typed buffer on its first use.

use super::texel_buffer::TexelBuffer;
use super::texture::{Form, Texture, shape_of};
use super::usage::{self, Action, Usage};
use super::{Outcome, Refusal, Textures, formats, malformed};
use crate::dxil::{ResourceClass, ResourceKind};
use crate::finding::Code;
use crate::interface::{Access, BindingKind, SampleType, Slot, Source};
use crate::ir::*;
use crate::profile::{Feature, Format, Profile};
use crate::wgsl::lower::bindings::{Role, bound_place, site_of};
use crate::wgsl::stated;

#[derive(Clone, Copy)]
pub enum View {
    Texture(Texture),
    Buffer(TexelBuffer),
}

/// Each needs a binding of another type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum SamplerUse {
    Filtering,
    Nearest,
    Comparison,
}

impl Textures<'_, '_> {
    pub(super) fn find_filtering_samplers(&mut self, module: &Module) {
        for (function, inst) in module.insts() {
            if usage::action(inst.op) == Some(Action::Read)
                && let [Op::Handle(texture), Op::Handle(sampler)] =
                    [0, 1].map(|at| function[inst.arg(at)].op)
                && self.is_filterable(module, texture)
            {
                self.usage.entry(sampler).or_default().filters = true;
            }
        }
    }

    /// A texture that is compared has a depth format, which WebGPU filters only in a comparison.
    fn is_filterable(&self, module: &Module, id: ResourceId) -> bool {
        formats::declared_scalar(module[id].shape).is_float()
            && !self.usage.get(&id).is_some_and(|usage| usage.is_compared)
            && self.named_format(module, id).ok().flatten().is_none_or(|it| self.can_filter(it))
    }

    fn can_filter(&self, format: Format) -> bool {
        let options = self.cx.options;
        !format.is_wide_float()
            || options.profile != Profile::Browser
            || options.allows(Feature::Float32Filterable)
    }

    /// The device must be asked for the feature, or no pass can filter the texture.
    fn list_filtering(&mut self, resource: &Resource, format: Format) {
        if format.is_wide_float()
            && self.cx.options.profile == Profile::Browser
            && self.can_filter(format)
        {
            let needed_by = format!("filtering the {} texture {}", format.name(), resource.name);
            self.cx.require(Feature::Float32Filterable, site_of(resource), &needed_by);
        }
    }

    /// The binding for comparisons, or the one for all else. They are the same unless the texture is
    /// both compared and read, which no WGSL type allows.
    pub(super) fn view(
        &mut self,
        b: &mut Builder<'_>,
        id: ResourceId,
        is_comparison: bool,
    ) -> Outcome<View> {
        let usage = self.usage.get(&id).copied().unwrap_or_default();
        let is_depth = usage.is_compared && (is_comparison || !usage.is_read);
        if let Some(&known) = self.views.get(&(id, is_depth)) {
            return Ok(known);
        }
        let shape = b.module[id].shape;
        let view = match shape.kind {
            ResourceKind::TypedBuffer => {
                let format = self.format(b.module, id, usage, |_| true)?;
                View::Buffer(TexelBuffer::bind(self.cx, b, id, usage, format, None)?)
            }
            ResourceKind::Texture2DMsArray => {
                let format = self.format(b.module, id, usage, Format::exists_for_textures)?;
                self.texture_in_buffer(
                    b,
                    id,
                    usage,
                    format,
                    "WGSL has no multisampled array textures".to_owned(),
                )?
            }
            _ if shape.class == ResourceClass::Uav => self.writable_texture(b, id, usage)?,
            _ => View::Texture(self.sampled_texture(b, id, usage, is_depth)?),
        };
        self.views.insert((id, is_depth), view);
        Ok(view)
    }

    fn sampled_texture(
        &mut self,
        b: &mut Builder<'_>,
        id: ResourceId,
        usage: Usage,
        is_depth: bool,
    ) -> Outcome<Texture> {
        let resource = &b.module[id];
        let shape = shape_of(resource.shape.kind);
        let (class, scalar, sample) = match formats::declared_scalar(resource.shape) {
            _ if is_depth => (TextureClass::Depth, Scalar::F32, SampleType::Depth),
            Scalar::F32 => (TextureClass::Sampled, Scalar::F32, SampleType::Float),
            Scalar::I32 => (TextureClass::Sampled, Scalar::I32, SampleType::Sint),
            _ => (TextureClass::Sampled, Scalar::U32, SampleType::Uint),
        };
        let format = self.named_format(b.module, id).ok().flatten();
        if format.is_none() && usage.loads_alpha && !is_depth {
            let message = "its format is taken to have alpha, so that reads 0 out of bounds, not 1";
            self.cx.findings.report(Code::AssumedFormat, site_of(resource), message);
        }
        if let Some(format) = format.filter(|_| !usage.is_compared) {
            self.list_filtering(resource, format);
        }
        let channels = format.map_or(4, Format::channel_count);
        let role = self.role(resource, is_depth && usage.is_read, "depth");
        let kind = BindingKind::Texture { shape, sample };
        Ok(self.bind_texture(b, id, role, kind, Form { shape, class, scalar }, channels))
    }

    fn writable_texture(
        &mut self,
        b: &mut Builder<'_>,
        id: ResourceId,
        usage: Usage,
    ) -> Outcome<View> {
        let resource = &b.module[id];
        let shape = shape_of(resource.shape.kind);
        let access = match (usage.is_read, usage.is_written) {
            _ if usage.atomic.is_some() => Access::Atomic,
            (true, true) => Access::ReadWrite,
            (true, false) => Access::Read,
            (false, _) => Access::Write,
        };
        let options = self.cx.options;
        // naga applies a texture atomic to a whole `binding_array`, whichever element it names.
        let is_atomic_array = access == Access::Atomic && resource.count != Some(1);
        let needs = |format: Format| match access {
            _ if shape.is_multisampled || usage.needs_buffer_atomics || is_atomic_array => None,
            Access::Atomic => (matches!(format, Format::R32Uint | Format::R32Sint)
                && formats::scalar_of(format) == formats::declared_scalar(resource.shape))
            .then_some(Some(Feature::TextureAtomics)),
            _ => format.storage_feature(access != Access::Write, access != Access::Read),
        };
        let is_offered =
            |format| needs(format).is_some_and(|it| it.is_none_or(|it| options.allows(it)));
        let is_portable =
            |format| is_offered(format) && needs(format) != Some(Some(Feature::AdapterFormats));
        // What one pass writes, the next samples.
        let filterable: Vec<_> = formats::candidates(resource.shape, usage)
            .into_iter()
            .filter(|&it| is_portable(it) && self.can_filter(it))
            .collect();
        let format = self.format(b.module, id, usage, |it| {
            is_portable(it) && (filterable.is_empty() || filterable.contains(&it))
        })?;
        if !is_offered(format) {
            let reason = match needs(format).flatten() {
                Some(feature) => {
                    format!("this use of a {} texture needs `{}`", format.name(), feature.name())
                }
                None if shape.is_multisampled => {
                    "WGSL has no writable multisampled textures".to_owned()
                }
                None if is_atomic_array => {
                    "wgpu's texture atomics cannot choose from an array of textures".to_owned()
                }
                None if access == Access::Atomic => {
                    "wgpu's texture atomics are 32 bits wide, give no old value and cannot exchange"
                        .to_owned()
                }
                None => format!("WGSL does not allow this use of a {} texture", format.name()),
            };
            return self.texture_in_buffer(b, id, usage, format, reason);
        }
        if let Some(feature) = needs(format).flatten() {
            self.cx.require(
                feature,
                site_of(resource),
                &format!("the {} texture {}", format.name(), resource.name),
            );
        }
        self.list_filtering(resource, format);
        let writes_coherently = |(&id, usage): (&ResourceId, &Usage)| {
            b.module[id].shape.globally_coherent && (usage.is_written || usage.atomic.is_some())
        };
        if resource.shape.globally_coherent
            && usage.is_read
            && self.usage.iter().any(writes_coherently)
        {
            let message =
                "a load from a storage texture need not see what other workgroups have written";
            self.cx.findings.report(Code::IncoherentTexture, site_of(resource), message);
        }
        let form = Form {
            shape,
            class: TextureClass::Storage(format, access),
            scalar: formats::scalar_of(format),
        };
        let kind = BindingKind::StorageTexture { shape, format, access };
        Ok(View::Texture(self.bind_texture(b, id, Role::Main, kind, form, format.channel_count())))
    }

    fn texture_in_buffer(
        &mut self,
        b: &mut Builder<'_>,
        id: ResourceId,
        usage: Usage,
        format: Format,
        reason: String,
    ) -> Outcome<View> {
        if !self.cx.options.emulation {
            return Err(Refusal(Code::UnsupportedTexture, reason));
        }
        let resource = &b.module[id];
        let message = format!("{reason}, so the texels are in a storage buffer");
        self.cx.findings.report(Code::TextureInBuffer, site_of(resource), message);
        let shape = Some(shape_of(resource.shape.kind));
        TexelBuffer::bind(self.cx, b, id, usage, format, shape).map(View::Buffer)
    }

    fn bind_texture(
        &mut self,
        b: &mut Builder<'_>,
        id: ResourceId,
        role: Role,
        kind: BindingKind,
        form: Form,
        channels: usize,
    ) -> Texture {
        let ty = b.module.declare(TypeDecl::Texture(form.ty()));
        let global = self.cx.bind(b, id, role, kind, ty);
        let is_filterable = self.is_filterable(b.module, id);
        Texture {
            global,
            slot: slot_of(b, global),
            form,
            channels,
            is_filterable,
            element: Value::ABSENT,
        }
    }

    /// The sampler behind a handle, recorded as one that `texture` is sampled through.
    pub(super) fn sampler(
        &mut self,
        b: &mut Builder<'_>,
        (id, element): (ResourceId, Value),
        texture: Texture,
    ) -> Outcome {
        if b.module[id].class != ResourceClass::Sampler {
            return Err(malformed(format!("a {} is used as a sampler", b.module[id].shape)));
        }
        let is_comparison = texture.form.class == TextureClass::Depth;
        let never_filters = self.cx.sampler_state(&b.module[id]).is_some_and(|it| !it.filters());
        let usage = self.usage.get(&id).copied().unwrap_or_default();
        let (used, is_second, word) = match () {
            () if is_comparison => (SamplerUse::Comparison, usage.is_read, "comparison"),
            () if never_filters || !texture.is_filterable => {
                (SamplerUse::Nearest, usage.filters && !never_filters, "nearest")
            }
            () => (SamplerUse::Filtering, false, ""),
        };
        let global = match self.samplers.get(&(id, used)) {
            Some(&known) => known,
            None => {
                let role = self.role(&b.module[id], is_second, word);
                let ty = b.module.declare(TypeDecl::Sampler { is_comparison });
                let kind =
                    BindingKind::Sampler { is_comparison, is_nearest: used == SamplerUse::Nearest };
                let global = self.cx.bind(b, id, role, kind, ty);
                *self.samplers.entry((id, used)).or_insert(global)
            }
        };
        let pair = (texture.slot, slot_of(b, global));
        if self.pairs.insert(pair) {
            self.cx.interface.sampled.push(pair);
        }
        Ok(bound_place(b, global, element))
    }

    fn role(&mut self, resource: &Resource, is_second: bool, word: &'static str) -> Role {
        if !is_second {
            return Role::Main;
        }
        let message =
            format!("no one WGSL type serves all its uses, so it has a second, {word} binding");
        self.cx.findings.report(Code::SecondBinding, site_of(resource), message);
        Role::Extra(word)
    }

    /// The format that the caller names, or else the closest to the declared type that `fits`.
    fn format(
        &mut self,
        module: &Module,
        id: ResourceId,
        usage: Usage,
        fits: impl Fn(Format) -> bool,
    ) -> Outcome<Format> {
        if let Some(named) = self.named_format(module, id)? {
            return Ok(named);
        }
        let resource = &module[id];
        let candidates = formats::candidates(resource.shape, usage);
        let exact = candidates
            .iter()
            .find(|it| !resource.shape.kind.is_texture() || it.exists_for_textures());
        let chosen = candidates.iter().find(|&&format| fits(format)).or(exact);
        let format =
            *chosen.ok_or_else(|| malformed(format!("no format holds a {}", resource.shape)))?;
        let message =
            format!("the format of this {} is taken to be {}", resource.shape, format.name());
        self.cx.findings.report(Code::AssumedFormat, site_of(resource), message);
        Ok(format)
    }

    fn named_format(&self, module: &Module, id: ResourceId) -> Outcome<Option<Format>> {
        let resource = &module[id];
        // The format of an array's first register holds for all its elements.
        let by_register = |id: ResourceId| match module[id].source {
            Source::Register(register) => self.cx.options.formats.get(&register).copied(),
            _ => None,
        };
        let by_name = stated::of(&self.cx.options.formats_by_name, module, id);
        let Some(format) =
            by_name.or_else(|| by_register(id)).or_else(|| by_register(resource.array?))
        else {
            return Ok(None);
        };
        let is_float = formats::declared_scalar(resource.shape).is_float();
        let is_same_kind = formats::scalar_of(format).is_float() == is_float;
        let fits = match resource.shape.kind {
            // Whole words pass unconverted, whatever they are said to be.
            ResourceKind::TypedBuffer => is_same_kind || format.channel_bits()[0] == 32,
            _ => is_same_kind && format.exists_for_textures(),
        };
        if fits {
            return Ok(Some(format));
        }
        let reason = format!(
            "`{}` is a {}, which cannot have the format {}",
            resource.name.escape_debug(),
            resource.shape,
            format.name()
        );
        Err(Refusal(Code::WrongFormat, reason))
    }
}

pub(super) fn slot_of(b: &Builder<'_>, global: GlobalId) -> Slot {
    b.module[global].slot.unwrap_or(Slot { group: 0, binding: 0 })
}
