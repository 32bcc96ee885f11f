//! The GPU's copies of a setup's views, made as bindings ask for them.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::scene::Bottoms;
use super::transfer::Image;
use crate::gpu::Failure;
use crate::gpu::device::Device;
use crate::gpu::device::bind::{Bound, storage_usage};
use crate::gpu::device::formats::{texture_format, view_dimension};
use crate::gpu::device::trial::DEPTH_FORMAT;
use crate::gpu::protocol::Job;
use crate::inputs::{BufferView, Bytes, Outputs, View, ViewId};
use crate::interface::{
    Access, Binding, BindingKind, Contents, SampleType, Slot, Source, TEXTURE_HEADER_BYTES,
    TextureShape,
};
use crate::profile::Format;

/// wgpu does not let a pass both write a resource and hold it as read-only, so a view has a copy
/// for each role, which all its bindings in that role share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Role {
    Uniform,
    ReadOnly,
    Writable,
    /// A writable texture that the translation keeps in a buffer, after a header.
    WritableTexels,
    Counter,
}

pub struct Resources<'a> {
    device: &'a Device,
    job: &'a Job,
    /// The size that the most demanding binding of each view needs.
    min_sizes: FxHashMap<ViewId, u32>,
    /// Each with the number of its bytes that are not padding.
    buffers: FxHashMap<(ViewId, Role), (wgpu::Buffer, usize)>,
    textures: FxHashMap<(ViewId, Role, TextureFormat), wgpu::Texture>,
    bottoms: Bottoms,
    /// What earlier dispatches of the same run left in the views.
    earlier: Option<&'a Outputs>,
    notes: BTreeSet<String>,
}

fn elements(job: &Job) -> impl Iterator<Item = (&Binding, ViewId, &BufferView)> {
    let bindings = job.shaders.iter().flat_map(|shader| &shader.interface.bindings);
    bindings.flat_map(move |binding| {
        (0..binding.count.unwrap_or(1)).filter_map(move |it| {
            match job.setup.bound_to(binding, it)? {
                (id, View::Buffer(view)) => Some((binding, id, view)),
                _ => None,
            }
        })
    })
}

impl<'a> Resources<'a> {
    pub fn new(device: &'a Device, job: &'a Job) -> Self {
        let mut min_sizes = FxHashMap::default();
        for (binding, id, _) in elements(job) {
            if let BindingKind::Uniform { size, .. } | BindingKind::Storage { min_size: size, .. } =
                binding.kind
            {
                min_sizes.entry(id).and_modify(|it| *it = size.max(*it)).or_insert(size);
            }
        }
        Self {
            device,
            job,
            min_sizes,
            buffers: Default::default(),
            textures: Default::default(),
            bottoms: Bottoms::default(),
            earlier: None,
            notes: BTreeSet::new(),
        }
    }

    pub fn note(&mut self, note: &str) {
        self.notes.insert(note.to_owned());
    }

    pub fn after(self, earlier: &'a Outputs) -> Self {
        Self { earlier: Some(earlier), ..self }
    }

    fn bytes(&self, id: ViewId, view: &BufferView) -> &'a [u8] {
        let written = self.earlier.and_then(|it| it.views.iter().find(|(other, _)| *other == id));
        written.map_or(self.job.setup.bytes(view), |(_, bytes)| &bytes.0)
    }

    fn counter(&self, id: ViewId) -> u32 {
        let mut counters = self.earlier.into_iter().flat_map(|it| &it.counters);
        counters.find(|(other, _)| *other == id).map_or(0, |&(_, value)| value)
    }

    /// The bindings of textures whose format this adapter cannot filter.
    pub fn unfilterable(&self) -> Result<BTreeSet<Slot>, Failure> {
        let mut slots = BTreeSet::new();
        for (binding, _, view) in elements(self.job) {
            if let BindingKind::Texture { sample: sample @ SampleType::Float, .. } = binding.kind {
                let flags = self.device.format_features(self.sampled_format(view, sample)?)?.flags;
                if !flags.contains(wgpu::TextureFormatFeatureFlags::FILTERABLE) {
                    slots.insert(binding.slot);
                }
            }
        }
        Ok(slots)
    }

    /// `None` where the setup has nothing for this element.
    pub fn get(
        &mut self,
        binding: &Binding,
        element: u32,
        may_filter: bool,
    ) -> Result<Option<Bound>, Failure> {
        let name = &binding.name;
        if binding.source == Source::Host && self.job.setup.bound_to(binding, element).is_none() {
            return Err(Failure::unsupported(format!("a run has nothing to put in {name}")));
        }
        let (id, view) = match self.job.setup.bound_to(binding, element) {
            None => return Ok(None),
            Some((id, View::Buffer(view))) => (id, view),
            Some((_, View::Sampler(sampler))) => {
                return Ok(Some(Bound::Sampler(self.device.sampler(
                    sampler,
                    may_filter,
                    self.job.profile,
                )?)));
            }
            Some((_, &View::Scene(id))) => {
                let scene = self.device.scene(&self.job.setup.scenes, id, &mut self.bottoms)?;
                return Ok(Some(Bound::Scene(Box::new(scene))));
            }
        };
        if view.mapped_bytes.is_some() {
            return Err(Failure::unsupported(format!(
                "{name} has unmapped tiles, and wgpu has no tiled resources"
            )));
        }
        let bound = match binding.kind {
            BindingKind::Uniform { .. } => self.buffer(binding, id, view, Role::Uniform),
            BindingKind::Storage { contents: Contents::Counter, .. } => {
                self.buffer(binding, id, view, Role::Counter)
            }
            BindingKind::Storage {
                is_writable: true, contents: Contents::Texture { .. }, ..
            } if view.is_texture() => self.buffer(binding, id, view, Role::WritableTexels),
            BindingKind::Storage { is_writable: true, .. } => {
                self.buffer(binding, id, view, Role::Writable)
            }
            BindingKind::Storage { .. } => self.buffer(binding, id, view, Role::ReadOnly),
            BindingKind::Texture { shape, sample } => {
                let key = (id, Role::ReadOnly, self.sampled_format(view, sample)?);
                self.texture(key, view, shape, TextureUsages::TEXTURE_BINDING)
            }
            BindingKind::StorageTexture { shape, format, access } => {
                let role = if access == Access::Read { Role::ReadOnly } else { Role::Writable };
                self.texture(
                    (id, role, texture_format(format)?),
                    view,
                    shape,
                    storage_usage(access),
                )
            }
            BindingKind::Sampler { .. } | BindingKind::AccelerationStructure => return Ok(None),
        };
        bound.map(Some)
    }

    fn buffer(
        &mut self,
        binding: &Binding,
        id: ViewId,
        view: &BufferView,
        role: Role,
    ) -> Result<Bound, Failure> {
        if let Some((buffer, _)) = self.buffers.get(&(id, role)) {
            return Ok(Bound::Buffer(buffer.clone()));
        }
        let texture = self.texture_with_header(binding, id, view);
        let counter = self.counter(id).to_le_bytes();
        let mut bytes = match &texture {
            Some(texture) => &texture[..],
            None if role == Role::Counter => &counter,
            None => self.bytes(id, view),
        };
        let min_size =
            self.min_sizes.get(&id).filter(|_| role != Role::Counter).map_or(0, |&it| it as usize);
        let usage = if role == Role::Uniform {
            // The shader cannot see past what it declares.
            bytes = &bytes[..bytes.len().min(min_size)];
            BufferUsages::UNIFORM
        } else {
            self.device.check_limit(
                &binding.name,
                "maxStorageBufferBindingSize",
                bytes.len() as u64,
            )?;
            BufferUsages::STORAGE | BufferUsages::COPY_SRC
        };
        let buffer = self.device.upload(bytes, min_size, usage);
        let is_constants = matches!(
            binding.kind,
            BindingKind::Uniform { .. }
                | BindingKind::Storage { contents: Contents::Constants, .. }
        );
        if buffer.size() != bytes.len() as u64 && !is_constants && texture.is_none() {
            let name = &self.job.setup.buffers[view.buffer.0].name;
            self.notes.insert(format!(
                "{name} is padded with zeros from {} to {} bytes, which the shader takes for its size",
                bytes.len(),
                buffer.size()
            ));
        }
        self.buffers.insert((id, role), (buffer.clone(), bytes.len()));
        Ok(Bound::Buffer(buffer))
    }

    /// The bytes of [`Contents::Texture`]. A view that is no texture is taken to have its header.
    fn texture_with_header(
        &self,
        binding: &Binding,
        id: ViewId,
        view: &BufferView,
    ) -> Option<Vec<u8>> {
        let is_wanted =
            matches!(binding.kind, BindingKind::Storage { contents: Contents::Texture { .. }, .. });
        let extent = self.job.setup.buffers[view.buffer.0]
            .extent
            .filter(|_| is_wanted && view.is_texture())?;
        let header = [extent.width, extent.height, extent.depth, 1].map(u32::to_le_bytes);
        Some([header.as_flattened(), self.bytes(id, view)].concat())
    }

    fn sampled_format(
        &self,
        view: &BufferView,
        sample: SampleType,
    ) -> Result<TextureFormat, Failure> {
        match (self.job.setup.sampled_format(view, sample), sample) {
            (Some(Format::R32Float), SampleType::Depth) => Ok(DEPTH_FORMAT),
            (None, _) | (_, SampleType::Depth) => {
                let name = &self.job.setup.buffers[view.buffer.0].name;
                Err(Failure::unsupported(format!(
                    "{name} is compared as depth, which needs one 32-bit float channel"
                )))
            }
            (Some(format), _) => texture_format(format),
        }
    }

    fn texture(
        &mut self,
        key @ (id, _, format): (ViewId, Role, TextureFormat),
        view: &BufferView,
        shape: TextureShape,
        usage: TextureUsages,
    ) -> Result<Bound, Failure> {
        let buffer = &self.job.setup.buffers[view.buffer.0];
        let extent = buffer.extent.filter(|_| !shape.is_multisampled).ok_or_else(|| {
            Failure::unsupported(format!(
                "{} is multisampled, and a description has no samples",
                buffer.name
            ))
        })?;
        let bytes = self.bytes(id, view);
        let texture = match self.textures.entry(key) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                // Another binding of this view may need more than this one.
                let others = elements(self.job).filter(|&(_, other, _)| other == id);
                let usage = others.fold(usage, |all, (binding, ..)| match binding.kind {
                    BindingKind::StorageTexture { format: it, access, .. }
                        if texture_format(it).ok() == Some(format) =>
                    {
                        all | storage_usage(access)
                    }
                    _ => all,
                });
                let image =
                    Image { name: &buffer.name, format, extent, is_volume: view.is_volume() };
                entry.insert(self.device.upload_texture(&image, bytes, usage)?)
            }
        };
        Ok(Bound::Texture(texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(view_dimension(shape.dimension)),
            mip_level_count: usage.contains(TextureUsages::STORAGE_BINDING).then_some(1),
            ..Default::default()
        })))
    }

    pub fn read_back(self) -> Result<Outputs, Failure> {
        let mut outputs = Outputs { notes: self.notes.into_iter().collect(), ..Outputs::default() };
        for (&(id, role), (buffer, size)) in &self.buffers {
            match role {
                Role::Writable => {
                    outputs.views.push((id, Bytes(self.device.download(buffer, *size)?)))
                }
                Role::WritableTexels => {
                    let texels = self
                        .device
                        .download(buffer, *size)?
                        .split_off(TEXTURE_HEADER_BYTES as usize);
                    outputs.views.push((id, Bytes(texels)));
                }
                Role::Counter => {
                    let word = self.device.download(buffer, *size)?.first_chunk().copied();
                    outputs.counters.extend(word.map(|word| (id, u32::from_le_bytes(word))));
                }
                Role::Uniform | Role::ReadOnly => {}
            }
        }
        for (&(id, ..), texture) in self.textures.iter().filter(|(key, _)| key.1 == Role::Writable)
        {
            outputs.views.push((id, self.device.download_texture(texture)?));
        }
        Ok(outputs)
    }
}
