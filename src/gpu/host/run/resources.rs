//! One submission of a run: the GPU's copies of a setup's views, made as bindings ask for them.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::pools::Pool;
use super::{Job, sampler, samples};
use crate::gpu::Failure;
use crate::gpu::host::encoder::{Bindings, Encoder, Image};
use crate::gpu::host::layout::{Entry, Layout, storage_usage};
use crate::gpu::host::{Shader, tripwire};
use crate::gpu::submission::{
    BufferIndex, BufferUsage, Readback, Resource, TextureFormat, TextureIndex, TextureUsage,
    TextureView,
};
use crate::interface::{
    Access, Binding, BindingKind, Contents, RecordBuffer, Records, SampleType, Slot, Source,
    TEXTURE_HEADER_BYTES, TextureShape,
};
use crate::profile::Format;
use crate::run::{BufferView, Bytes, Elements, Filling, Outputs, View, ViewId};

/// WebGPU does not let a pass both write a resource and hold it as read-only, so a view has a copy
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
    pub encoder: Encoder<'a>,
    copies: Copies<'a>,
}

struct Copies<'a> {
    job: &'a Job<'a>,
    /// What earlier submissions of the same run left in the views.
    earlier: &'a Outputs,
    /// The size that the most demanding binding of each view needs.
    min_sizes: FxHashMap<ViewId, u32>,
    /// Each with the number of its bytes that are not padding.
    buffers: FxHashMap<(ViewId, Role), (BufferIndex, usize)>,
    textures: FxHashMap<(ViewId, Role, TextureFormat), TextureIndex>,
    /// The buffers of a harness, where the description does not give them.
    records: BTreeMap<Records, BufferIndex>,
    /// The writable ones.
    pools: Vec<(BufferIndex, Pool)>,
    notes: BTreeSet<String>,
}

/// Each binding, with each view that one of its elements is bound to.
pub fn bound_views(shader: &Shader) -> impl Iterator<Item = (&Binding, ViewId)> {
    shader.interface.bindings.iter().zip(&shader.fillings).flat_map(|(binding, filling)| {
        match filling {
            Filling::Views(views) => views.iter().flatten().map(|&id| (binding, id)).collect(),
            Filling::Pool(members) => {
                let members = binding.members().iter().zip(members);
                members
                    .flat_map(|(member, elements)| elements.iter().map(move |it| (member, it.1)))
                    .collect()
            }
            Filling::Words(_) => Vec::new(),
        }
    })
}

impl<'a> Resources<'a> {
    pub fn new(job: &'a Job<'a>, earlier: &'a Outputs) -> Self {
        let mut min_sizes = FxHashMap::default();
        for (binding, id) in job.shaders.iter().flat_map(bound_views) {
            if let BindingKind::Uniform { size, .. } | BindingKind::Storage { min_size: size, .. } =
                binding.kind
            {
                min_sizes.entry(id).and_modify(|it| *it = size.max(*it)).or_insert(size);
            }
        }
        let (buffers, textures, records, pools, notes) = Default::default();
        let copies = Copies { job, earlier, min_sizes, buffers, textures, records, pools, notes };
        Self { encoder: Encoder::new(job.queue.adapter), copies }
    }

    pub fn note(&mut self, note: String) {
        self.copies.notes.insert(note);
    }

    /// Gives a harness one of its buffers, with room for `count` records.
    pub fn add_records(
        &mut self,
        layout: &RecordBuffer,
        words: &[u32],
        count: usize,
    ) -> Result<BufferIndex, Failure> {
        let size = count as u64 * u64::from(layout.stride());
        let limit = "maxStorageBufferBindingSize";
        self.encoder.adapter.check_limit(&layout.records.name(), limit, size)?;
        let buffer = self.encoder.buffer(&bytes_of(words), size, BufferUsage::Storage);
        if layout.is_output {
            self.encoder.read_back(buffer);
        }
        self.copies.records.insert(layout.records, buffer);
        Ok(buffer)
    }

    pub fn dispatch(&mut self, shader: &Shader, counts: [u32; 3]) -> Result<(), Failure> {
        let bindings = self.bind(&[shader])?;
        self.encoder.dispatch(shader.module(), bindings, counts);
        Ok(())
    }

    /// Binds the views of the stages of one pipeline.
    pub fn bind(&mut self, stages: &[&Shader]) -> Result<Bindings, Failure> {
        let interfaces: Vec<_> = stages.iter().map(|it| &it.interface).collect();
        let layout = Layout::new(self.encoder.adapter, &interfaces, &self.unfilterable(stages)?)?;
        let all = stages.iter().flat_map(|it| it.interface.bindings.iter().zip(&it.fillings));
        let fillings: FxHashMap<_, _> =
            all.map(|(binding, filling)| (binding.slot, filling)).collect();
        layout.bind(&mut self.encoder, |encoder, entry @ &Entry { binding, .. }, element| {
            let buffer = match (fillings.get(&binding.slot), binding.kind) {
                (Some(Filling::Words(words)), BindingKind::Uniform { size, .. }) => {
                    encoder.buffer(&bytes_of(words), size.into(), BufferUsage::Uniform)
                }
                (Some(Filling::Words(words)), _) => {
                    encoder.buffer(&bytes_of(words), 0, BufferUsage::Storage)
                }
                (Some(Filling::Pool(members)), _) => self.copies.pool(encoder, binding, members)?,
                (Some(Filling::Views(views)), _) => {
                    return self.copies.get(encoder, entry, views.get(element).copied().flatten());
                }
                (None, _) => return Ok(None),
            };
            Ok(Some(Resource::Buffer(buffer)))
        })
    }

    /// The bindings of textures whose format this adapter cannot filter.
    fn unfilterable(&self, stages: &[&Shader]) -> Result<BTreeSet<Slot>, Failure> {
        let mut slots = BTreeSet::new();
        for (binding, id) in stages.iter().flat_map(|it| bound_views(it)) {
            if let BindingKind::Texture { sample: sample @ SampleType::Float, .. } = binding.kind
                && let View::Buffer(view) = &self.copies.job.setup[id]
                && let TextureFormat::Colour(format) = self.copies.sampled_format(view, sample)?
                && self.encoder.adapter.unfilterable_formats.contains(&format)
            {
                slots.insert(binding.slot);
            }
        }
        Ok(slots)
    }

    /// Gives what the views hold after this submission and the earlier ones.
    pub fn submit(mut self) -> Result<(Outputs, Readback), Failure> {
        let written = self.copies.textures.iter().filter(|(key, _)| key.1 == Role::Writable);
        let downloads = written.map(|(key, &it)| Ok((key.0, self.encoder.download(it)?)));
        let downloads = downloads.collect::<Result<Vec<_>, Failure>>()?;
        let Copies { job, earlier, buffers, pools, notes, .. } = &self.copies;
        let (readback, doubt) = tripwire::submit(job.queue, self.encoder)?;

        let mut outputs =
            Outputs { notes: notes.iter().cloned().collect(), doubt, ..Outputs::default() };
        for (&(id, role), &(buffer, size)) in buffers {
            let start = if role == Role::WritableTexels { TEXTURE_HEADER_BYTES } else { 0 };
            let bytes = readback.bytes(buffer).get(start as usize..size).unwrap_or_default();
            match role {
                Role::Writable => outputs.views.push((id, Bytes(bytes.to_vec()))),
                Role::WritableTexels => {
                    let buffer =
                        job.setup.buffer_view(id).map(|it| &job.setup.buffers[it.buffer.0]);
                    outputs.views.extend(buffer.map(|it| (id, Bytes(samples::apart(it, bytes)))));
                }
                Role::Counter => {
                    outputs.counters.extend(readback.words(buffer).first().map(|&it| (id, it)));
                }
                Role::Uniform | Role::ReadOnly => {}
            }
        }
        for (id, download) in downloads {
            // A shader writes the first mip level alone.
            let mut bytes = download.texels(&readback);
            if let View::Buffer(view) = &job.setup[id] {
                bytes.extend(job.setup.bytes(view).get(bytes.len()..).unwrap_or_default());
            }
            outputs.views.push((id, Bytes(bytes)));
        }
        for (buffer, pool) in pools {
            pool.read_back(readback.bytes(*buffer), job.setup, &mut outputs)?;
        }
        Ok((outputs.after(earlier), readback))
    }
}

impl<'a> Copies<'a> {
    fn bytes(&self, id: ViewId, view: &BufferView) -> &'a [u8] {
        let written = self.earlier.views.iter().find(|(other, _)| *other == id);
        written.map_or(self.job.setup.bytes(view), |(_, bytes)| &bytes.0)
    }

    fn counter(&self, id: ViewId) -> u32 {
        self.earlier.counters.iter().find(|(other, _)| *other == id).map_or(0, |&(_, value)| value)
    }

    fn pool(
        &mut self,
        encoder: &mut Encoder,
        binding: &Binding,
        members: &[Elements],
    ) -> Result<BufferIndex, Failure> {
        let pool = Pool::new(binding.members(), members, |member, id| {
            let Some(view) = self.job.setup.buffer_view(id) else { return Ok(Vec::new()) };
            match self.texture_with_header(member, id, view) {
                _ if member.is_counter() => Ok(self.counter(id).to_le_bytes().to_vec()),
                Some(texture) => Ok(texture),
                None => Ok(view
                    .bytes_for(member, self.bytes(id, view))
                    .map_err(Failure::unsupported)?
                    .into_owned()),
            }
        })?;
        encoder.adapter.check_limit(
            &binding.name,
            "maxStorageBufferBindingSize",
            pool.bytes.len() as u64,
        )?;
        let buffer = encoder.buffer(&pool.bytes, 0, BufferUsage::Storage);
        if matches!(binding.kind, BindingKind::Storage { is_writable: true, .. }) {
            encoder.read_back(buffer);
            self.pools.push((buffer, pool));
        }
        Ok(buffer)
    }

    /// `None` where the setup has nothing for an element.
    fn get(
        &mut self,
        encoder: &mut Encoder,
        &Entry { binding, filters, .. }: &Entry,
        id: Option<ViewId>,
    ) -> Result<Option<Resource>, Failure> {
        let (name, setup) = (&binding.name, self.job.setup);
        if let BindingKind::Storage { contents: Contents::Records(records), .. } = binding.kind
            && let Some(&buffer) = self.records.get(&records)
        {
            return Ok(Some(Resource::Buffer(buffer)));
        }
        let (id, view) = match id.map(|id| (id, &setup[id])) {
            None if binding.source == Source::Host => {
                return Err(Failure::unsupported(format!("a run has nothing to put in {name}")));
            }
            None => return Ok(None),
            Some((id, View::Buffer(view))) => (id, view),
            Some((_, View::Sampler(it))) => {
                let state = sampler::resolve(self.job, binding, it, filters)?;
                return Ok(Some(Resource::Sampler(encoder.sampler(state))));
            }
            Some((_, &View::Scene(id))) => {
                if encoder.submission.scenes.tops.is_empty() {
                    encoder.submission.scenes = setup.scenes.clone();
                }
                return Ok(Some(Resource::Scene(Some(id))));
            }
        };
        if view.mapped_bytes.is_some() {
            return Err(Failure::unsupported(format!(
                "{name} has unmapped tiles, and WebGPU has no tiled resources"
            )));
        }
        let role = match binding.kind {
            BindingKind::Uniform { .. } => Role::Uniform,
            BindingKind::Storage { contents: Contents::Counter, .. } => Role::Counter,
            BindingKind::Storage {
                is_writable: true, contents: Contents::Texture { .. }, ..
            } if view.is_texture() => Role::WritableTexels,
            BindingKind::Storage { is_writable: true, .. } => Role::Writable,
            BindingKind::Storage { .. } => Role::ReadOnly,
            BindingKind::Texture { shape, sample } => {
                let key = (id, Role::ReadOnly, self.sampled_format(view, sample)?);
                let texture = self.texture(encoder, key, view, shape)?;
                encoder.add_usage(texture, &[TextureUsage::TextureBinding]);
                return Ok(Some(Resource::View(texture.view(shape.dimension))));
            }
            BindingKind::StorageTexture { shape, format, access } => {
                let role = if access == Access::Read { Role::ReadOnly } else { Role::Writable };
                let key = (id, role, TextureFormat::Colour(format));
                let texture = self.texture(encoder, key, view, shape)?;
                encoder.add_usage(texture, storage_usage(access));
                let view =
                    TextureView { mip_level_count: Some(1), ..texture.view(shape.dimension) };
                return Ok(Some(Resource::View(view)));
            }
            BindingKind::Sampler { .. } | BindingKind::AccelerationStructure => return Ok(None),
        };
        Ok(Some(Resource::Buffer(self.buffer(encoder, binding, (id, role), view)?)))
    }

    fn buffer(
        &mut self,
        encoder: &mut Encoder,
        binding: &Binding,
        key @ (id, role): (ViewId, Role),
        view: &BufferView,
    ) -> Result<BufferIndex, Failure> {
        if let Cow::Owned(converted) =
            view.bytes_for(binding, self.bytes(id, view)).map_err(Failure::unsupported)?
        {
            return Ok(encoder.buffer(&converted, 16, BufferUsage::Storage));
        }
        if let Some(&(buffer, _)) = self.buffers.get(&key) {
            return Ok(buffer);
        }
        let texture = self.texture_with_header(binding, id, view);
        let counter = self.counter(id).to_le_bytes();
        let mut bytes = match &texture {
            Some(texture) => &texture[..],
            None if role == Role::Counter => &counter,
            None => self.bytes(id, view),
        };
        let min_size =
            self.min_sizes.get(&id).filter(|_| role != Role::Counter).map_or(0, |&it| it);
        let usage = if role == Role::Uniform {
            // The shader cannot see past what it declares.
            bytes = &bytes[..bytes.len().min(min_size as usize)];
            BufferUsage::Uniform
        } else {
            let limit = "maxStorageBufferBindingSize";
            encoder.adapter.check_limit(&binding.name, limit, bytes.len() as u64)?;
            BufferUsage::Storage
        };
        let buffer = encoder.buffer(bytes, min_size.into(), usage);
        if !matches!(role, Role::Uniform | Role::ReadOnly) {
            encoder.read_back(buffer);
        }
        let is_constants = matches!(
            binding.kind,
            BindingKind::Uniform { .. }
                | BindingKind::Storage { contents: Contents::Constants, .. }
        );
        if encoder.size_of(buffer) != bytes.len() as u64 && !is_constants && texture.is_none() {
            let name = &self.job.setup.buffers[view.buffer.0].name;
            self.notes.insert(format!(
                "{name} is padded with zeros from {} to {} bytes, which the shader takes for its size",
                bytes.len(),
                encoder.size_of(buffer)
            ));
        }
        self.buffers.insert(key, (buffer, bytes.len()));
        Ok(buffer)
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
        let buffer = &self.job.setup.buffers[view.buffer.0];
        let extent = buffer.extent.filter(|_| is_wanted && view.is_texture())?;
        let header = bytes_of(&[extent.width, extent.height, extent.layers(), extent.samples]);
        Some([header, samples::together(buffer, self.bytes(id, view))].concat())
    }

    fn sampled_format(
        &self,
        view: &BufferView,
        sample: SampleType,
    ) -> Result<TextureFormat, Failure> {
        match (self.job.setup.sampled_format(view, sample), sample) {
            (Some(Format::R32Float), SampleType::Depth) => Ok(TextureFormat::Depth),
            (None, _) | (_, SampleType::Depth) => {
                let name = &self.job.setup.buffers[view.buffer.0].name;
                Err(Failure::unsupported(format!(
                    "{name} is compared as depth, which needs one 32-bit float channel"
                )))
            }
            (Some(format), _) => Ok(TextureFormat::Colour(format)),
        }
    }

    fn texture(
        &mut self,
        encoder: &mut Encoder,
        key @ (id, _, format): (ViewId, Role, TextureFormat),
        view: &BufferView,
        shape: TextureShape,
    ) -> Result<TextureIndex, Failure> {
        let buffer = &self.job.setup.buffers[view.buffer.0];
        let extent = buffer.extent.filter(|it| shape.is_multisampled == (it.samples > 1));
        let extent = extent.ok_or_else(|| {
            Failure::unsupported(format!(
                "{} is multisampled, for which WebGPU needs a `SampleCount` above 1",
                buffer.name
            ))
        })?;
        if let Some(&texture) = self.textures.get(&key) {
            return Ok(texture);
        }
        let image =
            Image { is_volume: view.is_volume(), ..Image::flat(&buffer.name, format, extent) };
        let texture = encoder.upload_texture(&image, self.bytes(id, view))?;
        self.textures.insert(key, texture);
        Ok(texture)
    }
}

pub fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().copied().flat_map(u32::to_le_bytes).collect()
}
