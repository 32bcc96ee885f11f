//! A texture read through a sampler. Weights are exact, where a device may keep eight bits.

use super::cube::Face;
use super::{Image, Texel, Topology, decode, read_bits};
use crate::profile::Format;
use crate::run::texel::is_integer;
use crate::run::{Address, Border, Comparison, Filter, Sampler};

pub struct Sampling<'a> {
    pub(super) image: &'a Image,
    pub(super) bytes: &'a [u8],
    pub(super) sampler: &'a Sampler,
}

pub struct Lookup {
    /// The coordinates as the shader gives them: a position or a direction, then any layer.
    pub point: [f64; 4],
    /// In texels.
    pub offset: [i64; 3],
    /// What texels are compared with.
    pub reference: Option<f32>,
}

/// A lookup within one mip level.
struct Spot {
    level: u32,
    /// In texels.
    position: [f64; 3],
    /// The layer; of a cube, its first face.
    layer: u32,
    face: Option<Face>,
}

/// What lies at whole coordinates.
enum Tap {
    Texel([u32; 3]),
    Border,
    /// Of a cube, where only three faces meet.
    Corner,
}

/// From a footprint's first texel to the others, in the order that a gather gives them.
const GATHERED: [[i64; 2]; 4] = [[0, 1], [1, 1], [1, 0], [0, 0]];

impl Sampling<'_> {
    pub fn depends_on_level(&self) -> bool {
        self.image.level_count() > 1 || self.sampler.min_filter != self.sampler.mag_filter
    }

    pub fn is_cube(&self) -> bool {
        self.image.topology.is_cube
    }

    /// The level of detail for the coordinates' changes along x and y, from the longer of the two.
    pub fn level(&self, lookup: &Lookup, gradients: [[f64; 3]; 2]) -> f64 {
        let ([x, y, z, _], size) = (lookup.point, self.image.size(0).map(f64::from));
        let [along_x, along_y] = gradients.map(|mut change| {
            if self.image.topology.is_cube {
                [change[0], change[1]] = Face::hit_by([x, y, z]).project_change([x, y, z], change);
            }
            let texels = (0..self.image.topology.axes).map(|axis| change[axis] * size[axis]);
            texels.map(|it| it * it).sum::<f64>()
        });
        0.5 * along_x.max(along_y).log2()
    }

    /// As `CalculateLOD` gives it.
    pub fn reported_level(&self, level: f64, is_clamped: bool) -> f64 {
        if is_clamped {
            self.within_levels(self.limited(level))
        } else {
            level + f64::from(self.sampler.lod_bias)
        }
    }

    fn limited(&self, level: f64) -> f64 {
        let [least, most] = self.sampler.lod_range.map(f64::from);
        (level + f64::from(self.sampler.lod_bias)).max(least).min(most)
    }

    fn within_levels(&self, level: f64) -> f64 {
        level.max(0.0).min(self.image.level_count().saturating_sub(1).into())
    }

    /// `least` is the shader's own clamp on the level.
    pub fn sample(&self, lookup: &Lookup, level: f64, least: f64) -> Texel {
        let level = self.limited(level).max(least);
        let filter = if level > 0.0 { self.sampler.min_filter } else { self.sampler.mag_filter };
        let level = self.within_levels(level);
        let is_integer = is_integer(self.image.format);
        let fraction = level - f64::from(level as u32);
        if self.sampler.mip_filter == Filter::Nearest || fraction == 0.0 || is_integer {
            let filter = if is_integer { Filter::Nearest } else { filter };
            return self.filtered(lookup, (level + 0.5) as u32, filter);
        }
        let weighted = [(level as u32, 1.0 - fraction), (level as u32 + 1, fraction)];
        blend(weighted.map(|(level, weight)| (self.filtered(lookup, level, filter), weight)))
    }

    pub fn gather(&self, lookup: &Lookup, channel: u32) -> Texel {
        let spot = self.spot(lookup, 0);
        self.footprint(lookup, &spot).map(|at| self.value(lookup, &spot, at)[channel as usize % 4])
    }

    pub fn gather_raw(&self, lookup: &Lookup) -> [u64; 4] {
        let spot = self.spot(lookup, 0);
        self.footprint(lookup, &spot).map(|at| match self.tap(&spot, at) {
            Tap::Texel(texel) => read_bits(self.bytes_of(texel, 0)),
            Tap::Border | Tap::Corner => 0,
        })
    }

    fn footprint(&self, lookup: &Lookup, spot: &Spot) -> [[i64; 3]; 4] {
        let [x, y] = [0, 1].map(|it| (spot.position[it] - 0.5).floor() as i64 + lookup.offset[it]);
        GATHERED.map(|[right, down]| [x + right, y + down, 0])
    }

    fn spot(&self, lookup: &Lookup, level: u32) -> Spot {
        /// Keeps whole coordinates far from overflow.
        const FARTHEST: f64 = 1e15;
        let (topology, size) = (self.image.topology, self.image.size(level));
        let [x, y, z, _] = lookup.point;
        let face = topology.is_cube.then(|| Face::hit_by([x, y, z]));
        let mut point = [x, y, z];
        if let Some(face) = face {
            [point[0], point[1]] = face.project([x, y, z]);
        }
        let (faces, layer_axis) = if topology.is_cube { (6, 3) } else { (1, topology.axes) };
        let layer =
            if topology.is_array { lookup.point[layer_axis].round_ties_even() as u32 } else { 0 };
        let position = [0, 1, 2].map(|axis| match point[axis] * f64::from(size[axis]) {
            texels if texels.is_nan() => 0.0,
            // In a float, so that a coordinate meant for a texel's edge or centre lands there.
            texels => f64::from(texels as f32).clamp(-FARTHEST, FARTHEST),
        });
        Spot {
            level,
            position,
            layer: layer.min((size[2] / faces).saturating_sub(1)) * faces,
            face,
        }
    }

    fn filtered(&self, lookup: &Lookup, level: u32, filter: Filter) -> Texel {
        let Topology { axes, is_array, is_cube } = self.image.topology;
        if filter == Filter::Linear
            && (axes, is_array, is_cube) == (2, false, false)
            && let Some(texel) = match self.image.format {
                Format::Rgba32Float => self.bilinear(lookup, level, Format::Rgba32Float),
                Format::R32Float => self.bilinear(lookup, level, Format::R32Float),
                Format::Rgba8Unorm => self.bilinear(lookup, level, Format::Rgba8Unorm),
                other => self.bilinear(lookup, level, other),
            }
        {
            return texel;
        }
        let (spot, axes) = (self.spot(lookup, level), self.image.topology.axes);
        let shift = if filter == Filter::Linear { 0.5 } else { 0.0 };
        let position = spot.position.map(|it| it - shift);
        let mut first = [0, 1, 2].map(|axis| position[axis].floor() as i64 + lookup.offset[axis]);
        if filter == Filter::Nearest {
            if spot.face.is_some() {
                first = first.map(|it| it.min(i64::from(self.image.size(level)[0]) - 1));
            }
            return self.value(lookup, &spot, first);
        }
        blend((0..1usize << axes).filter_map(|corner| {
            let (mut at, mut weight) = (first, 1.0);
            for axis in 0..axes {
                let (fraction, is_far) =
                    (position[axis] - position[axis].floor(), corner >> axis & 1 == 1);
                at[axis] += i64::from(is_far);
                weight *= if is_far { fraction } else { 1.0 - fraction };
            }
            (weight > 0.0).then(|| (self.value(lookup, &spot, at), weight))
        }))
    }

    /// The same as the rest of [`Self::filtered`] for a plain 2D texture, only quicker. `None` at
    /// a border, and for coordinates that are not ordinary.
    #[inline(always)]
    fn bilinear(&self, lookup: &Lookup, level: u32, format: Format) -> Option<Texel> {
        let ([width, height, _], texel_bytes) = (self.image.size(level), self.image.texel_bytes());
        let (columns, rows) = (self.between(lookup, 0, width)?, self.between(lookup, 1, height)?);
        let bytes = self.bytes.get(self.image.start_of([0; 3], level)? as usize..)?;
        let mut sum = [0.0; 4];
        for corner in 0..4 {
            let ((x, across), (y, down)) = (columns[corner % 2], rows[corner / 2]);
            let (start, weight) = ((y * width as usize + x) * texel_bytes, across * down);
            if weight > 0.0 {
                let texel = decode(format, bytes.get(start..start + texel_bytes)?);
                let texel = self.compared(lookup, texel);
                for channel in 0..4 {
                    sum[channel] += weight * f64::from(f32::from_bits(texel[channel]));
                }
            }
        }
        let bits = |channel: usize| (sum[channel] as f32).to_bits();
        Some([bits(0), bits(1), bits(2), bits(3)])
    }

    /// The two texels around a coordinate, with their weights.
    #[inline(always)]
    fn between(&self, lookup: &Lookup, axis: usize, size: u32) -> Option<[(usize, f64); 2]> {
        let position = f64::from((lookup.point[axis] * f64::from(size)) as f32) - 0.5;
        let truncated = (position.abs() < 1e9).then_some(position as i64)?;
        let floor = truncated - i64::from(truncated as f64 > position);
        let (fraction, first) = (position - floor as f64, floor + lookup.offset[axis]);
        let (mode, size) = (self.sampler.address[axis], size.max(1).into());
        let (near, far) = (wrapped(mode, first, size)?, wrapped(mode, first + 1, size)?);
        Some([(near as usize, 1.0 - fraction), (far as usize, fraction)])
    }

    fn tap(&self, spot: &Spot, at: [i64; 3]) -> Tap {
        let size = self.image.size(spot.level);
        if let Some(face) = spot.face {
            return match face.texel([at[0], at[1]], size[0]) {
                Some((face, [x, y])) => Tap::Texel([x, y, spot.layer + face.0 as u32]),
                None => Tap::Corner,
            };
        }
        let mut texel = [0, 0, spot.layer];
        for axis in 0..self.image.topology.axes {
            match wrapped(self.sampler.address[axis], at[axis], size[axis].max(1).into()) {
                Some(inside) => texel[axis] = inside as u32,
                None => return Tap::Border,
            }
        }
        Tap::Texel(texel)
    }

    fn bytes_of(&self, texel: [u32; 3], level: u32) -> &[u8] {
        let start = self.image.start_of(texel, level);
        let bytes =
            start.and_then(|it| self.bytes.get(it as usize..)?.get(..self.image.texel_bytes()));
        bytes.unwrap_or_default()
    }

    /// A texel, or the outcome of comparing with it.
    fn value(&self, lookup: &Lookup, spot: &Spot, at: [i64; 3]) -> Texel {
        let texel = match self.tap(spot, at) {
            Tap::Texel(texel) => decode(self.image.format, self.bytes_of(texel, spot.level)),
            Tap::Border => self.border(),
            Tap::Corner => {
                let last = i64::from(self.image.size(spot.level)[0].max(1)) - 1;
                let [x, y, _] = at.map(|it| it.clamp(0, last));
                let three = [[x, y, 0], [at[0], y, 0], [x, at[1], 0]];
                let three = three.map(|at| (self.value(lookup, spot, at), 1.0 / 3.0));
                return if is_integer(self.image.format) { three[0].0 } else { blend(three) };
            }
        };
        self.compared(lookup, texel)
    }

    #[inline(always)]
    fn compared(&self, lookup: &Lookup, texel: Texel) -> Texel {
        let Some(reference) = lookup.reference else { return texel };
        let [less, equal, greater, unordered] = accepted(self.sampler.comparison);
        let mut outcome = texel;
        for channel in &mut outcome {
            let value = f32::from_bits(*channel);
            let passes = (reference < value) & less
                | (reference == value) & equal
                | (reference > value) & greater
                | (reference.is_nan() | value.is_nan()) & unordered;
            *channel = if passes { 1f32.to_bits() } else { 0 };
        }
        outcome
    }

    /// Channels that the format lacks have their defaults.
    fn border(&self) -> Texel {
        let format = self.image.format;
        let one = if is_integer(format) { 1 } else { 1f32.to_bits() };
        let colour = match self.sampler.border {
            Border::Transparent => [0; 4],
            Border::Black => [0, 0, 0, one],
            Border::White => [one; 4],
        };
        let (mut texel, count) = (decode(format, &[]), format.channel_count());
        texel[..count].copy_from_slice(&colour[..count]);
        texel
    }
}

fn blend(weighted: impl IntoIterator<Item = (Texel, f64)>) -> Texel {
    let mut sum = [0.0; 4];
    for (texel, weight) in weighted {
        for (total, channel) in sum.iter_mut().zip(texel) {
            *total += weight * f64::from(f32::from_bits(channel));
        }
    }
    sum.map(|total: f64| (total as f32).to_bits())
}

/// `None` for the border.
#[inline(always)]
fn wrapped(mode: Address, at: i64, size: i64) -> Option<i64> {
    Some(match mode {
        _ if (0..size).contains(&at) => at,
        Address::Repeat => at.rem_euclid(size),
        Address::Mirror => at.rem_euclid(2 * size).min((!at).rem_euclid(2 * size)),
        Address::Clamp => at.clamp(0, size - 1),
        Address::MirrorOnce => at.max(!at).min(size - 1),
        Address::Border => return None,
    })
}

/// Whether a reference passes that is less, equal, greater, or unordered.
#[inline(always)]
fn accepted(comparison: Option<Comparison>) -> [bool; 4] {
    match comparison {
        None | Some(Comparison::Never) => [false; 4],
        Some(Comparison::Less) => [true, false, false, false],
        Some(Comparison::Equal) => [false, true, false, false],
        Some(Comparison::LessEqual) => [true, true, false, false],
        Some(Comparison::Greater) => [false, false, true, false],
        Some(Comparison::NotEqual) => [true, false, true, true],
        Some(Comparison::GreaterEqual) => [false, true, true, false],
        Some(Comparison::Always) => [true; 4],
    }
}
