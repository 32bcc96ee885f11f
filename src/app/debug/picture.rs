//! Numbers on a grid: a texture, or one value of every invocation.

use std::sync::LazyLock;

use eframe::egui::ecolor::gamma_u8_from_linear_f32;
use eframe::egui::{Color32, ColorImage};
use smallvec::SmallVec;

use crate::app::heat::ramp;
use crate::interp::Probe;
use crate::profile::Encoding;
use crate::run::{Buffer, Notation, Schema, Size};

pub const NAN_COLOUR: Color32 = Color32::from_rgb(255, 0, 255);
pub const INFINITY_COLOUR: Color32 = Color32::from_rgb(0, 255, 255);
const THUMBNAIL_SIDE: u32 = 128;
/// A frame of the largest size, with four samples.
const MAX_TEXELS: u32 = 4 * Size::MAX_SIDE * Size::MAX_SIDE;

/// By sixteen bits of a linear value, since a large frame has too many to compute each.
static GAMMA: LazyLock<Vec<u8>> = LazyLock::new(|| {
    (0..=u16::MAX).map(|it| gamma_u8_from_linear_f32(f32::from(it) / f32::from(u16::MAX))).collect()
});

pub type Position = [u32; 3];

#[derive(Debug, Default)]
pub struct Picture {
    pub size: [u32; 3],
    pub channels: usize,
    /// Whether 0 to 1 is unlikely to be its range.
    is_integer: bool,
    /// Whether it is drawn in a ramp of colours, from 0 to its greatest number.
    is_heat: bool,
    /// Of a multisampled texture, whose slices they are.
    pub samples: u32,
    has_run: Vec<bool>,
    /// `channels` for each texel.
    numbers: Numbers,
    /// The least and the greatest finite value of each channel.
    ranges: [Option<[f64; 2]>; 4],
    pub nans: Vec<Position>,
    pub infinities: Vec<Position>,
}

/// A 4K frame is large, so it takes doubles only if it has a number that needs one.
#[derive(Debug)]
enum Numbers {
    Narrow(Vec<f32>),
    Wide(Vec<f64>),
}

impl Default for Numbers {
    fn default() -> Self {
        Self::Narrow(Vec::new())
    }
}

impl Numbers {
    fn push(&mut self, number: f64) {
        match self {
            Self::Wide(all) => all.push(number),
            Self::Narrow(all) if f64::from(number as f32) == number || number.is_nan() => {
                all.push(number as f32);
            }
            Self::Narrow(all) => {
                *self = Self::Wide(all.iter().map(|&it| it.into()).chain([number]).collect());
            }
        }
    }

    fn get(&self, range: std::ops::Range<usize>) -> SmallVec<[f64; 4]> {
        match self {
            Self::Narrow(all) => all[range].iter().map(|&it| it.into()).collect(),
            Self::Wide(all) => all[range].into(),
        }
    }
}

/// How numbers become colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Look {
    /// `None` shows the first three as red, green and blue.
    pub channel: Option<usize>,
    pub tone: Tone,
    pub layer: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    Srgb,
    #[default]
    Direct,
    Fitted,
}

impl Picture {
    fn new(
        size: [u32; 3],
        channels: usize,
        is_integer: bool,
        mut value: impl FnMut(Position) -> Option<[f64; 4]>,
    ) -> Self {
        let mut picture = Self { size, channels: channels.min(4), is_integer, ..Self::default() };
        let [width, height, depth] = size;
        let rows = (0..depth).flat_map(|z| (0..height).map(move |y| (y, z)));
        for position in rows.flat_map(|(y, z)| (0..width).map(move |x| [x, y, z])) {
            let texel = value(position);
            let numbers = texel.as_ref().map_or(&[][..], |it| &it[..picture.channels]);
            for (range, &number) in
                picture.ranges.iter_mut().zip(numbers).filter(|it| it.1.is_finite())
            {
                let [low, high] = range.unwrap_or([number; 2]);
                *range = Some([low.min(number), high.max(number)]);
            }
            if numbers.iter().any(|it| it.is_nan()) {
                picture.nans.push(position);
            } else if numbers.iter().any(|it| it.is_infinite()) {
                picture.infinities.push(position);
            }
            picture.has_run.push(texel.is_some());
            for &number in &texel.unwrap_or_default()[..picture.channels] {
                picture.numbers.push(number);
            }
        }
        picture
    }

    pub fn of_schema(schema: &Schema, buffers: &[Buffer]) -> Option<Self> {
        Self::of_bytes(schema, schema.bytes(buffers))
    }

    pub fn of_bytes(schema: &Schema, bytes: &[u8]) -> Option<Self> {
        let extent = schema.extent?;
        let size = Some([extent.width, extent.height, extent.depth]).filter(|&it| is_small(it))?;
        Some(Self { samples: extent.samples, ..Self::sampled(schema, bytes, size) })
    }

    /// One number for each record of a buffer: a NaN or an infinity if it has one, and else 0.
    pub fn of_specials(schema: &Schema, buffers: &[Buffer]) -> Self {
        let floats = schema.numbers().filter(|it| it.1.format.notation == Notation::Float);
        let (floats, bytes): (Vec<_>, _) = (floats.collect(), schema.bytes(buffers));
        let count = if floats.is_empty() { 0 } else { schema.record_count(buffers) as u32 };
        Self::new([count, 1, 1], 1, false, |[record, ..]| {
            let numbers = floats.iter().filter_map(|&(at, field, _)| {
                Some(
                    field
                        .format
                        .float(field.format.read(bytes, record as usize * schema.stride + at)?),
                )
            });
            Some([numbers.filter(|it| !it.is_finite()).map(f64::abs).sum(); 4])
        })
    }

    pub fn thumbnail(schema: &Schema, buffers: &[Buffer]) -> Option<Self> {
        let extent = schema.extent?;
        let step = extent.width.max(extent.height).div_ceil(THUMBNAIL_SIDE);
        Some(Self::sampled(
            schema,
            schema.bytes(buffers),
            [extent.width.div_ceil(step), extent.height.div_ceil(step), 1],
        ))
    }

    fn sampled(schema: &Schema, bytes: &[u8], size: [u32; 3]) -> Self {
        let [width, height] =
            schema.extent.map_or([1; 2], |it| [it.width as usize, it.height as usize]);
        let is_integer = match schema.format {
            Some(format) => matches!(format.encoding(), Encoding::Uint | Encoding::Sint),
            None => schema.fields.iter().any(|it| it.format.notation != Notation::Float),
        };
        let channels = schema.texel(bytes, 0).map_or(0, |it| it.len());
        Self::new(size, channels, is_integer, |position| {
            let [x, y, z] = position.map(|it| it as usize);
            let (x, y) = (x * width / size[0] as usize, y * height / size[1] as usize);
            let texel = schema.texel(bytes, (z * height + y) * width + x)?;
            Some([0, 1, 2, 3].map(|at| texel.get(at).copied().unwrap_or(0.0)))
        })
    }

    pub fn of_probe(probe: &Probe) -> Option<Self> {
        let is_integer = probe.kinds.iter().any(|kind| !kind.is_float());
        is_small(probe.size).then(|| {
            Self::new(probe.size, probe.kinds.len(), is_integer, |position| {
                probe.get(position, 0)?;
                Some([0, 1, 2, 3].map(|at| probe.get(position, at).map_or(0.0, |it| it.to_f64())))
            })
        })
    }

    pub fn of_heat(probe: &Probe, component: usize) -> Option<Self> {
        let number = |position| Some([probe.get(position, component)?.to_f64(); 4]);
        is_small(probe.size)
            .then(|| Self { is_heat: true, ..Self::new(probe.size, 1, false, number) })
    }

    /// Number by number, where both have one.
    pub fn combined(&self, other: &Self, mut combine: impl FnMut(f64, f64) -> f64) -> Self {
        let combined =
            Self::new(other.size, other.channels.min(self.channels), false, |position| {
                let pairs = self.at(position)?.into_iter().zip(other.at(position)?);
                let mut texel = [0.0; 4];
                texel
                    .iter_mut()
                    .zip(pairs)
                    .for_each(|(it, (own, other))| *it = combine(own, other));
                Some(texel)
            });
        Self { samples: other.samples, ..combined }
    }

    /// `None` where nothing ran.
    pub fn at(&self, [x, y, z]: Position) -> Option<SmallVec<[f64; 4]>> {
        let [width, height, _] = self.size.map(|it| it as usize);
        let index = (z as usize * height + y as usize) * width + x as usize;
        let has_run = *self.has_run.get(index)? && x < self.size[0] && y < self.size[1];
        has_run.then(|| self.numbers.get(index * self.channels..(index + 1) * self.channels))
    }

    /// `for_floats`, unless it holds integers.
    pub fn tone(&self, for_floats: Tone) -> Tone {
        if self.is_integer { Tone::Fitted } else { for_floats }
    }

    pub fn is_blank(&self) -> bool {
        !self.has_run.contains(&true)
    }

    pub fn is_line(&self) -> bool {
        self.size[1..] == [1, 1]
    }

    /// The least and the greatest finite value of these channels.
    pub fn range_of(&self, channels: std::ops::Range<usize>) -> Option<[f64; 2]> {
        let ranges = self.ranges.get(channels)?.iter().flatten().copied();
        ranges.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    pub fn range(&self, look: Look) -> Option<[f64; 2]> {
        self.range_of(look.channel.map_or(0..3, |it| it..it + 1))
    }

    pub fn shown_size(&self) -> [u32; 2] {
        [self.size[0].max(1), self.size[1].max(1)]
    }

    /// Clear where nothing ran. A NaN or an infinity shows whichever channel has it. Texels are
    /// left out along a side that is longer than `max_side`.
    pub fn image(&self, look: Look, max_side: usize) -> ColorImage {
        let [low, high] = match self.range(look).filter(|_| look.tone == Tone::Fitted) {
            Some([low, high]) if low < high => [low, high],
            _ => [0.0, 1.0],
        };
        let level =
            |value: f64| match (((value - low) / (high - low)).clamp(0.0, 1.0) as f32, look.tone) {
                (share, Tone::Srgb) => GAMMA[(share * f32::from(u16::MAX)) as usize],
                (share, _) => (share * 255.0 + 0.5) as u8,
            };
        let colour = |position| match (self.at(position).as_deref(), look.channel) {
            (Some(texel), _) if texel.iter().any(|it| it.is_nan()) => NAN_COLOUR,
            (Some(texel), _) if texel.iter().any(|it| it.is_infinite()) => INFINITY_COLOUR,
            (Some(&[only]), _) if let Some([_, most]) = self.ranges[0].filter(|_| self.is_heat) => {
                ramp((only / most.max(1.0)) as f32)
            }
            (Some(texel), Some(channel)) if channel < texel.len() => {
                Color32::from_gray(level(texel[channel]))
            }
            (Some(&[only]), _) => Color32::from_gray(level(only)),
            (Some(&[red, green]), _) => Color32::from_rgb(level(red), level(green), 0),
            (Some(&[red, green, blue, ..]), _) => {
                Color32::from_rgb(level(red), level(green), level(blue))
            }
            _ => Color32::TRANSPARENT,
        };
        let whole = self.shown_size().map(|it| it as usize);
        let shown @ [width, height] = whole.map(|it| it.min(max_side));
        let position = |index: usize| {
            let (x, y) = (index % width * whole[0] / width, index / width * whole[1] / height);
            [x as u32, y as u32, look.layer]
        };
        ColorImage::new(shown, (0..width * height).map(position).map(colour).collect())
    }
}

fn is_small(size: [u32; 3]) -> bool {
    size.into_iter().fold(1, u32::saturating_mul) <= MAX_TEXELS
}

/// At most five significant digits, unless it is a whole number.
pub fn brief(value: f64) -> String {
    match value.abs() {
        size if !size.is_finite() || size < 1e10 && size.fract() == 0.0 => value.to_string(),
        size if !(1e-3..1e5).contains(&size) => format!("{value:.3e}"),
        size => {
            let decimals = (4 - size.log10().floor() as i32).clamp(1, 6) as usize;
            format!("{value:.decimals$}").trim_end_matches('0').trim_end_matches('.').to_owned()
        }
    }
}

pub fn brief_list(values: &[f64]) -> String {
    values.iter().map(|&it| brief(it)).collect::<Vec<_>>().join(", ")
}
