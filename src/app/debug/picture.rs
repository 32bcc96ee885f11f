//! Numbers on a grid: a texture, or one value of every invocation.

use eframe::egui::ecolor::gamma_u8_from_linear_f32;
use eframe::egui::{Color32, ColorImage};

use crate::interp::Probe;
use crate::profile::Encoding;
use crate::run::{Buffer, Notation, Schema};

pub const NAN_COLOUR: Color32 = Color32::from_rgb(255, 0, 255);
pub const INFINITY_COLOUR: Color32 = Color32::from_rgb(0, 255, 255);
const THUMBNAIL_SIDE: u32 = 128;
/// Every adapter can show a texture of this size.
const MAX_SIDE: u32 = 2048;

pub type Position = [u32; 3];

#[derive(Debug, Default)]
pub struct Picture {
    pub size: [u32; 3],
    pub channels: usize,
    /// Whether 0 to 1 is unlikely to be its range.
    is_integer: bool,
    values: Vec<Option<[f64; 4]>>,
    /// The least and the greatest finite value of each channel.
    ranges: [Option<[f64; 2]>; 4],
    pub nans: Vec<Position>,
    pub infinities: Vec<Position>,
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
        value: impl Fn(Position) -> Option<[f64; 4]>,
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
            picture.values.push(texel);
        }
        picture
    }

    pub fn of_schema(schema: &Schema, buffers: &[Buffer]) -> Option<Self> {
        let size =
            schema.extent.map(|it| [it.width, it.height, it.depth]).filter(|&it| is_small(it))?;
        Some(Self::sampled(schema, buffers, size))
    }

    pub fn thumbnail(schema: &Schema, buffers: &[Buffer]) -> Option<Self> {
        let extent = schema.extent?;
        let step = extent.width.max(extent.height).div_ceil(THUMBNAIL_SIDE);
        Some(Self::sampled(
            schema,
            buffers,
            [extent.width.div_ceil(step), extent.height.div_ceil(step), 1],
        ))
    }

    fn sampled(schema: &Schema, buffers: &[Buffer], size: [u32; 3]) -> Self {
        let bytes = schema.bytes(buffers);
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

    /// `None` where nothing ran.
    pub fn at(&self, [x, y, z]: Position) -> Option<&[f64]> {
        let [width, height, _] = self.size.map(|it| it as usize);
        let index = (z as usize * height + y as usize) * width + x as usize;
        let texel = self.values.get(index).filter(|_| x < self.size[0] && y < self.size[1])?;
        Some(&texel.as_ref()?[..self.channels])
    }

    /// `for_floats`, unless it holds integers.
    pub fn tone(&self, for_floats: Tone) -> Tone {
        if self.is_integer { Tone::Fitted } else { for_floats }
    }

    pub fn is_blank(&self) -> bool {
        self.values.iter().all(Option::is_none)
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

    /// The part that an image shows.
    pub fn shown_size(&self) -> [u32; 2] {
        [self.size[0].clamp(1, MAX_SIDE), self.size[1].clamp(1, MAX_SIDE)]
    }

    /// Clear where nothing ran. A NaN or an infinity shows whichever channel has it.
    pub fn image(&self, look: Look) -> ColorImage {
        let [low, high] = match self.range(look).filter(|_| look.tone == Tone::Fitted) {
            Some([low, high]) if low < high => [low, high],
            _ => [0.0, 1.0],
        };
        let level =
            |value: f64| match (((value - low) / (high - low)).clamp(0.0, 1.0) as f32, look.tone) {
                (share, Tone::Srgb) => gamma_u8_from_linear_f32(share),
                (share, _) => (share * 255.0).round() as u8,
            };
        let colour = |position| match (self.at(position), look.channel) {
            (Some(texel), _) if texel.iter().any(|it| it.is_nan()) => NAN_COLOUR,
            (Some(texel), _) if texel.iter().any(|it| it.is_infinite()) => INFINITY_COLOUR,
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
        let [width, height] = self.shown_size();
        let positions = (0..height).flat_map(|y| (0..width).map(move |x| [x, y, look.layer]));
        ColorImage::new([width as usize, height as usize], positions.map(colour).collect())
    }
}

fn is_small(size: [u32; 3]) -> bool {
    size.into_iter().fold(1, u32::saturating_mul) <= MAX_SIDE * MAX_SIDE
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
