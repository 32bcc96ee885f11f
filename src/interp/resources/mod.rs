//! The views of a setup, as a run changes them.

mod changes;
mod cube;
mod filter;
mod image;

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use crate::run::texel::{Texel, decode, encode};
pub use changes::Changes;
pub use filter::{Lookup, Sampling};
pub use image::{Image, Topology};

use crate::dxil::{ResourceClass, ResourceKind, ResourceShape, Stage};
use crate::interface::Source;
use crate::run::{BufferId, BufferView, Bytes, Outputs, Setup, View, ViewId};

/// What the shader says of a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle {
    pub source: Source,
    pub stage: Stage,
    /// `None` for a heap's element before it is annotated.
    pub shape: Option<ResourceShape>,
    /// Only parts of arrays and heaps may stay unbound.
    pub is_required: bool,
}

/// A handle with what it finds in the setup.
#[derive(Clone, Copy, Debug)]
pub struct Bound {
    pub handle: Handle,
    /// A place in [`Resources::views`]; `None` where nothing of the right sort is bound.
    pub view: Option<usize>,
    image: Option<usize>,
}

struct OpenView<'a> {
    id: ViewId,
    view: &'a View,
    /// Copied at the first write.
    bytes: Cow<'a, [u8]>,
    /// Tiles past this many bytes have no memory.
    mapped: u64,
    counter: Option<u32>,
}

impl OpenView<'_> {
    fn is_writable(&self) -> bool {
        matches!(self.view, View::Buffer(view) if view.is_writable)
    }
}

pub struct Resources<'a> {
    pub setup: &'a Setup,
    views: Vec<OpenView<'a>>,
    view_places: FxHashMap<ViewId, usize>,
    images: Vec<Image>,
    /// A handle's value is its place here, counted from 1.
    handles: Vec<Bound>,
    handle_values: FxHashMap<Handle, u64>,
    /// Only in a part of a run.
    changes: Option<Changes>,
}

impl<'a> Resources<'a> {
    pub fn new(setup: &'a Setup) -> Self {
        Self {
            setup,
            views: Vec::new(),
            view_places: FxHashMap::default(),
            images: Vec::new(),
            handles: Vec::new(),
            handle_values: FxHashMap::default(),
            changes: None,
        }
    }

    pub fn intern(&mut self, handle: Handle) -> u64 {
        if let Some(&value) = self.handle_values.get(&handle) {
            return value;
        }
        let mut bound = Bound { handle, view: None, image: None };
        if let Some(((id, view), shape)) =
            self.setup.view(handle.source, handle.stage).zip(handle.shape)
        {
            let fits = match (view, shape.kind) {
                (View::Sampler(_), kind) => kind == ResourceKind::Sampler,
                (View::Scene(_), kind) => kind == ResourceKind::AccelerationStructure,
                (_, ResourceKind::Sampler | ResourceKind::AccelerationStructure) => false,
                (View::Buffer(it), _) if shape.class == ResourceClass::Uav && !it.is_writable => {
                    false
                }
                (View::Buffer(view), kind) if kind.is_typed() => {
                    let image = Image::new(&self.setup.buffers[view.buffer.0], view, shape);
                    bound.image = image.is_some().then_some(self.images.len());
                    self.images.extend(image);
                    bound.image.is_some()
                }
                (View::Buffer(view), _) => !view.is_texture(),
            };
            bound.view = fits.then(|| self.open(id, view));
            if let Some((changes, view)) = self.changes.as_mut().zip(bound.view) {
                changes.is_void |=
                    self.views[view].is_writable() && shape.class != ResourceClass::Uav;
            }
        }
        self.handles.push(bound);
        *self.handle_values.entry(handle).or_insert(self.handles.len() as u64)
    }

    fn open(&mut self, id: ViewId, view: &'a View) -> usize {
        let buffer: Option<&BufferView> = if let View::Buffer(it) = view { Some(it) } else { None };
        *self.view_places.entry(id).or_insert_with(|| {
            self.views.push(OpenView {
                id,
                view,
                bytes: Cow::Borrowed(buffer.map_or(&[], |it| self.setup.bytes(it))),
                mapped: buffer.and_then(|it| it.mapped_bytes).unwrap_or(u64::MAX),
                counter: buffer.is_some_and(|it| it.has_counter).then_some(0),
            });
            self.views.len() - 1
        })
    }

    pub fn bound(&self, value: u64) -> Option<Bound> {
        self.handles.get(usize::try_from(value.checked_sub(1)?).ok()?).copied()
    }

    /// What each handle stands for.
    pub fn sources(&self) -> Vec<Source> {
        self.handles.iter().map(|bound| bound.handle.source).collect()
    }

    pub fn view(&self, bound: Bound) -> Option<&'a View> {
        Some(self.views[bound.view?].view)
    }

    pub fn image(&self, bound: Bound) -> Option<&Image> {
        self.images.get(bound.image?)
    }

    /// In bytes.
    pub fn size(&self, bound: Bound) -> u64 {
        bound.view.map_or(0, |view| self.views[view].bytes.len() as u64)
    }

    pub fn is_mapped(&self, bound: Bound, start: u64) -> bool {
        bound.view.is_none_or(|view| start < self.views[view].mapped)
    }

    pub fn counter(&mut self, bound: Bound) -> Option<&mut u32> {
        self.views[bound.view?].counter.as_mut()
    }

    fn bytes(&self, bound: Bound, start: u64, size: u64) -> Option<&[u8]> {
        self.views[bound.view?].bytes.get(usize::try_from(start).ok()?..)?.get(..size as usize)
    }

    /// `None` out of bounds, in an unmapped tile, and for a view that is read-only.
    fn bytes_mut(&mut self, bound: Bound, start: u64, size: u64) -> Option<&mut [u8]> {
        let view = Some(&mut self.views[bound.view?])
            .filter(|it| it.is_writable() && start < it.mapped)?;
        let start = usize::try_from(start).ok()?;
        match &mut self.changes {
            Some(changes) => {
                changes.add(bound.view?, start, view.bytes.get(start..)?.get(..size as usize)?)
            }
            None => view.bytes.to_mut().get_mut(start..)?.get_mut(..size as usize),
        }
    }

    /// All of a view that has no unmapped tile.
    pub fn mapped_bytes(&self, bound: Bound) -> Option<&[u8]> {
        let view = &self.views[bound.view?];
        (view.mapped >= view.bytes.len() as u64).then_some(&view.bytes[..])
    }

    /// `None` out of bounds.
    pub fn read(&self, bound: Bound, start: u64, size: u64) -> Option<u64> {
        let bytes = self.bytes(bound, start, size)?;
        Some(if self.is_mapped(bound, start) { read_bits(bytes) } else { 0 })
    }

    /// False out of bounds.
    pub fn write(&mut self, bound: Bound, start: u64, size: u64, bits: u64) -> bool {
        let is_inside = self.bytes(bound, start, size).is_some();
        self.bytes_mut(bound, start, size).into_iter().for_each(|bytes| write_bits(bytes, bits));
        is_inside
    }

    /// Without a `start`, zeros in the channels that the format has.
    pub fn read_texel(&self, bound: Bound, start: Option<u64>) -> Texel {
        let Some(format) = self.image(bound).map(|image| image.format) else { return [0; 4] };
        let start = start.filter(|&start| self.is_mapped(bound, start));
        decode(
            format,
            start.and_then(|it| self.bytes(bound, it, format.bytes().into())).unwrap_or(&[]),
        )
    }

    /// Whether that changed it.
    pub fn write_texel(&mut self, bound: Bound, start: u64, texel: Texel) -> bool {
        let Some(format) = self.image(bound).map(|image| image.format) else { return false };
        let Some(bytes) = self.bytes_mut(bound, start, format.bytes().into()) else { return false };
        let old = SmallVec::<[u8; 16]>::from_slice(bytes);
        encode(format, texel, bytes);
        *old != *bytes
    }

    /// `None` unless both are bound.
    pub fn sampling(&self, texture: Bound, sampler: Bound) -> Option<Sampling<'_>> {
        let View::Sampler(sampler) = self.view(sampler)? else { return None };
        Some(Sampling {
            image: self.image(texture)?,
            bytes: &self.views[texture.view?].bytes,
            sampler,
        })
    }

    /// The data of each view that has been written so far.
    pub fn written(&self) -> Vec<((BufferId, usize), Bytes)> {
        let written = |it: &OpenView| match (it.view, &it.bytes) {
            (View::Buffer(view), Cow::Owned(bytes)) => {
                Some(((view.buffer, view.array_index), Bytes(bytes.clone())))
            }
            _ => None,
        };
        self.views.iter().filter_map(written).collect()
    }

    pub fn finish(self, outputs: &mut Outputs) {
        for view in self.views.into_iter().filter(OpenView::is_writable) {
            outputs.counters.extend(view.counter.map(|counter| (view.id, counter)));
            outputs.views.push((view.id, Bytes(view.bytes.into_owned())));
        }
    }
}

/// Of up to eight bytes, the lowest first.
pub fn read_bits(bytes: &[u8]) -> u64 {
    match *bytes {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        _ => bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)),
    }
}

pub fn write_bits(bytes: &mut [u8], bits: u64) {
    match <&mut [u8; 4]>::try_from(&mut *bytes) {
        Ok(word) => *word = (bits as u32).to_le_bytes(),
        Err(_) => bytes.copy_from_slice(&bits.to_le_bytes()[..bytes.len()]),
    }
}
