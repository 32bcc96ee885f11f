//! Where the texels of a texture or a typed buffer lie.

use crate::dxil::{ElementType, ResourceKind, ResourceShape};
use crate::profile::{Encoding, Format};
use crate::run::{Buffer, BufferView};

/// The coordinates that a kind of resource takes.
#[derive(Clone, Copy)]
pub struct Topology {
    /// Of a face, for a cube.
    pub axes: usize,
    pub is_array: bool,
    pub is_cube: bool,
}

impl Topology {
    pub fn of(kind: ResourceKind) -> Self {
        use ResourceKind as K;
        Self {
            axes: match kind {
                K::TypedBuffer | K::Texture1D | K::Texture1DArray => 1,
                K::Texture3D => 3,
                _ => 2,
            },
            is_array: matches!(
                kind,
                K::Texture1DArray | K::Texture2DArray | K::Texture2DMsArray | K::TextureCubeArray
            ),
            is_cube: matches!(kind, K::TextureCube | K::TextureCubeArray),
        }
    }
}

pub struct Image {
    pub format: Format,
    pub topology: Topology,
    /// Each is a slice of its own, after the earlier ones of its layer.
    pub samples: u32,
    texel_bytes: u64,
    /// The size of each mip level, with how many texels come before it.
    levels: Vec<([u32; 3], u64)>,
}

impl Image {
    /// `None` if the view cannot be what the shader takes it for.
    pub fn new(buffer: &Buffer, view: &BufferView, shape: ResourceShape) -> Option<Self> {
        let (topology, element) = (Topology::of(shape.kind), shape.element?);
        let (format, sizes) = if shape.kind == ResourceKind::TypedBuffer {
            let format =
                view.format.or_else(|| declared_format(element)).filter(|_| !view.is_texture())?;
            (format, vec![[(buffer.size() / format.bytes() as usize) as u32, 1, 1]])
        } else {
            let extent = buffer.extent.filter(|_| view.is_texture())?;
            let format = view.format.or_else(|| untyped_format(buffer, element))?;
            let is_cubes = extent.width == extent.height && extent.depth.is_multiple_of(6);
            let fits = view.is_volume() == (topology.axes == 3)
                && (is_cubes || !topology.is_cube)
                && (extent.samples == 1 || shape.kind.is_multisampled())
                && format.bytes() == buffer.element_size();
            (format, fits.then(|| extent.levels(view.is_volume()).collect())?)
        };
        let levels = sizes.into_iter().scan(0, |before, size: [u32; 3]| {
            let count: u64 = size.map(u64::from).iter().product();
            Some((size, std::mem::replace(before, *before + count)))
        });
        Some(Self {
            format,
            topology,
            samples: buffer.extent.filter(|_| view.is_texture()).map_or(1, |it| it.samples),
            texel_bytes: format.bytes().into(),
            levels: levels.collect(),
        })
    }

    pub fn level_count(&self) -> u32 {
        self.levels.len() as u32
    }

    /// Zeros for a level that does not exist.
    pub fn size(&self, level: u32) -> [u32; 3] {
        self.levels.get(level as usize).map_or([0; 3], |level| level.0)
    }

    /// A texel's first byte; `None` out of bounds.
    pub fn start_of(&self, [x, y, z]: [u32; 3], level: u32) -> Option<u64> {
        let &([width, height, depth], before) = self.levels.get(level as usize)?;
        let row = u64::from(z) * u64::from(height) + u64::from(y);
        (x < width && y < height && z < depth)
            .then(|| (before + row * u64::from(width) + u64::from(x)) * self.texel_bytes)
    }

    /// As `start_of`, where `index` is the sample if there are several, and else the level.
    pub fn start_of_either(&self, [x, y, z]: [u32; 3], index: u32) -> Option<u64> {
        match self.samples {
            1 => self.start_of([x, y, z], index),
            count if index < count => {
                self.start_of([x, y, z.saturating_mul(count).saturating_add(index)], 0)
            }
            _ => None,
        }
    }

    /// Of that sample or level, with its depth in layers.
    pub fn size_of_either(&self, index: u32) -> [u32; 3] {
        let [width, height, depth] = self.size(if index < self.samples { 0 } else { index });
        [width, height, depth / self.samples]
    }

    /// In sixteenths of a pixel from its centre, by Direct3D's standard patterns.
    pub fn sample_position(&self, index: u32) -> [i8; 2] {
        #[rustfmt::skip]
        let pattern: &[[i8; 2]] = match self.samples {
            2 => &[[4, 4], [-4, -4]],
            4 => &[[-2, -6], [6, -2], [-6, 2], [2, 6]],
            8 => &[[1, -3], [-1, 3], [5, 1], [-3, -5], [-5, 5], [-7, -1], [3, 7], [7, -7]],
            16 => &[
                [1, 1], [-1, -3], [-3, 2], [4, -1], [-5, -2], [2, 5], [5, 3], [3, -5],
                [-2, 6], [0, -7], [-4, -6], [-6, 4], [-8, 0], [7, -4], [6, 7], [-7, -8],
            ],
            _ => &[],
        };
        pattern.get(index as usize).copied().unwrap_or_default()
    }

    /// The coordinates of the texel at a byte of the first level.
    pub fn texel_name(&self, byte: u64) -> String {
        let [width, height, depth] = self.size(0).map(|it| u64::from(it.max(1)));
        let index = byte / self.texel_bytes;
        let (x, y, z) = (index % width, index / width % height, index / width / height);
        let samples = u64::from(self.samples);
        match (height, depth) {
            _ if samples > 1 => format!("({x}, {y}, {}) sample {}", z / samples, z % samples),
            (1, 1) => x.to_string(),
            (_, 1) => format!("({x}, {y})"),
            _ => format!("({x}, {y}, {z})"),
        }
    }

    pub fn texel_bytes(&self) -> usize {
        self.texel_bytes as usize
    }
}

fn encoding_of(element: ElementType) -> Encoding {
    match element.component {
        it if it.is_unorm() => Encoding::Unorm,
        it if it.is_snorm() => Encoding::Snorm,
        it if it.is_float() => Encoding::Float,
        it if it.is_signed_integer() => Encoding::Sint,
        _ => Encoding::Uint,
    }
}

/// For a typed buffer whose data says nothing of its format.
fn declared_format(element: ElementType) -> Option<Format> {
    let (encoding, channels) = (encoding_of(element), element.count.unwrap_or(4) as usize);
    let is_normalised = matches!(encoding, Encoding::Unorm | Encoding::Snorm);
    let bits = if is_normalised { 8 } else { element.component.bits().min(32) };
    Format::with(encoding, bits, channels).or_else(|| Format::with(encoding, bits, 4))
}

/// A texture's untyped data is of the kind that the shader reads.
fn untyped_format(buffer: &Buffer, element: ElementType) -> Option<Format> {
    let with = |encoding| Format::with(encoding, buffer.format.bits(), buffer.channels as usize);
    with(encoding_of(element)).or_else(|| with(Encoding::Float)).or_else(|| with(Encoding::Unorm))
}
