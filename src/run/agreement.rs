//! Holds what two engines made of one setup against each other.

use serde::Serialize;

use super::{Buffer, Bytes, DataFormat, Extent, Notation, Outputs, Schema, Setup, View};
use crate::dxil::{ResourceKind, Stage};
use crate::profile::Encoding;

/// Of each buffer.
const MAX_LISTED: usize = 8;
/// Appended records are paired off one by one, which takes the square of their number.
const MAX_UNORDERED: usize = 4096;

/// The share of the larger of two floats by which they may differ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance(pub f64);

impl Default for Tolerance {
    fn default() -> Self {
        Self(0.001)
    }
}

impl Tolerance {
    /// A difference of larger numbers keeps their error, so smaller ones count as this large.
    const MIN_MAGNITUDE: f64 = 0.1;
    /// Four steps of a half.
    const MIN_FOR_HALVES: f64 = 1.0 / 256.0;

    fn accepts(self, format: DataFormat, a: u64, b: u64) -> bool {
        let share = if format.bytes == 2 { self.0.max(Self::MIN_FOR_HALVES) } else { self.0 };
        let (a, b) = (format.float(a), format.float(b));
        match a.is_finite() && b.is_finite() {
            true => (a - b).abs() <= share * a.abs().max(b.abs()).max(Self::MIN_MAGNITUDE),
            false => a == b || a.is_nan() && b.is_nan(),
        }
    }

    /// For bits that may be an integer. A small integer is a denormal, or a NaN if it is negative,
    /// and a mere step away from zero, so none of these is taken for a float.
    fn accepts_as(self, format: DataFormat, a: u64, b: u64) -> bool {
        let least = if format.bytes == 2 { half::f16::MIN_POSITIVE.to_f64() } else { 1e-12 };
        let sign = 1 << (format.bits() - 1);
        let is_plausible =
            |bits: u64| bits & !sign == 0 || (least..1e12).contains(&format.float(bits).abs());
        let is_quiet_nan = |bits: u64| bits & !sign == format.bits_of(f64::NAN);
        a == b
            || is_quiet_nan(a) && is_quiet_nan(b)
            || is_plausible(a) && is_plausible(b) && self.accepts(format, a, b)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Agree,
    Differ,
    /// Neither engine changed anything, or only to NaN, so agreeing shows nothing.
    Inconclusive,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Difference {
    /// Such as `[12].color.y` or `(3, 4).x`.
    pub element: String,
    pub cpu: String,
    pub gpu: String,
    /// The structure, texel or vertex; `None` for a counter.
    #[serde(skip)]
    pub record: Option<usize>,
}

impl std::fmt::Display for Difference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} is {} on the CPU and {} on the GPU", self.element, self.cpu, self.gpu)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Compared {
    pub buffer: String,
    /// A place in the schemas.
    #[serde(skip)]
    pub schema: usize,
    /// How many numbers either engine changed.
    pub written: usize,
    /// How many of those are NaN on the first.
    pub nans: usize,
    pub differing: usize,
    /// The first few.
    pub differences: Vec<Difference>,
    /// The byte at which each differing number starts, in order.
    #[serde(skip)]
    pub offsets: Vec<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Agreement(pub Vec<Compared>);

impl Agreement {
    pub fn new(
        setup: &Setup,
        schemas: &[Schema],
        [cpu, gpu]: [&Outputs; 2],
        tolerance: Tolerance,
    ) -> Self {
        Self::between(schemas, [(setup, cpu), (setup, gpu)], tolerance)
    }

    /// Of two setups that were made from one description. The `schemas` are of the first.
    pub fn between(
        schemas: &[Schema],
        sides: [(&Setup, &Outputs); 2],
        tolerance: Tolerance,
    ) -> Self {
        let setup = sides[0].0;
        let buffers = sides.map(|(setup, it)| setup.final_buffers(it));
        let counters = sides.map(|(setup, it)| setup.final_counters(it));
        let compare = |(index, schema): (usize, &Schema)| {
            let counters = counters
                .each_ref()
                .map(|it| it.get(&schema.buffer)?.get(schema.array_index).copied());
            let judge = Judge::new(schema, &setup.buffers[schema.buffer.0], tolerance);
            let mut compared = judge.compare(
                index,
                schema.bytes(&setup.buffers),
                buffers.each_ref().map(|it| schema.bytes(it)),
            );
            if let [Some(cpu), Some(gpu)] = counters {
                compared.written += usize::from(cpu != 0 || gpu != 0);
                if cpu != gpu {
                    let (element, cpu, gpu) = (".counter".into(), cpu.to_string(), gpu.to_string());
                    compared.differences.insert(0, Difference { element, cpu, gpu, record: None });
                    compared.differing += 1;
                }
            }
            compared
        };
        Self(schemas.iter().enumerate().filter(|(_, it)| it.is_output()).map(compare).collect())
    }

    pub fn written(&self) -> usize {
        self.0.iter().map(|it| it.written).sum()
    }

    pub fn differing(&self) -> usize {
        self.0.iter().map(|it| it.differing).sum()
    }

    /// Whether `other` differs too in each buffer that differs here, and somewhere in the same place.
    pub fn is_covered_by(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).filter(|(own, _)| own.differing > 0).all(|(own, other)| {
            let has_counter = |it: &Compared| it.differing > it.offsets.len();
            has_counter(own) && has_counter(other)
                || own.offsets.iter().any(|it| other.offsets.binary_search(it).is_ok())
        })
    }

    pub fn verdict(&self) -> Verdict {
        match self.differing() {
            0 if self.0.iter().all(|it| it.written == it.nans) => Verdict::Inconclusive,
            0 => Verdict::Agree,
            _ => Verdict::Differ,
        }
    }
}

impl Setup {
    /// With the smaller levels of each cube changed, which shows the numbers that depend on them.
    /// `None` if no cube has any, or no pixel shader estimates a level.
    pub fn with_other_cube_levels(&self) -> Option<Self> {
        let cubes = self.views.iter().filter_map(|view| match view {
            View::Buffer(it)
                if matches!(
                    it.kind,
                    ResourceKind::TextureCube | ResourceKind::TextureCubeArray
                ) =>
            {
                Some((it, self.buffers[it.buffer.0].extent.filter(|it| it.mip_levels > 1)?))
            }
            _ => None,
        });
        let mut changed = None;
        for (view, extent) in cubes.filter(|_| self.stages.contains(&Stage::Pixel)) {
            let buffer = &mut changed.get_or_insert_with(|| self.clone()).buffers[view.buffer.0];
            let texels = Extent { mip_levels: 1, ..extent }.texel_count(false);
            let start = texels as usize * buffer.element_size() as usize;
            buffer.data.get_mut(view.array_index)?.0.get_mut(start..)?.fill(0);
        }
        changed
    }

    /// With each float that is only read moved by a few steps. Round ones, such as 1/32, are exact
    /// on any device and stay.
    pub fn nudged(&self, schemas: &[Schema], attempt: u32) -> Self {
        let mut setup = self.clone();
        for schema in schemas.iter().filter(|it| !it.is_output()) {
            let Some(Bytes(bytes)) =
                setup.buffers[schema.buffer.0].data.get_mut(schema.array_index)
            else {
                continue;
            };
            let floats = schema.numbers().filter(|it| it.1.format == DataFormat::FLOAT);
            for within in floats.map(|it| it.0) {
                for offset in (within..bytes.len()).step_by(schema.stride) {
                    let bits = DataFormat::FLOAT.read(bytes, offset).unwrap_or(0);
                    if bits & 0xff != 0 && (DataFormat::FLOAT.float(bits) as f32).is_normal() {
                        DataFormat::FLOAT.write(
                            bytes,
                            offset,
                            bits ^ (1 + (bits >> (2 + attempt)) % 3),
                        );
                    }
                }
            }
        }
        setup
    }
}

struct Judge<'a> {
    schema: &'a Schema,
    tolerance: Tolerance,
    /// They cover every byte of a record, in order.
    numbers: Vec<(usize, DataFormat)>,
}

impl<'a> Judge<'a> {
    fn new(schema: &'a Schema, buffer: &Buffer, tolerance: Tolerance) -> Self {
        let mut known: Vec<_> =
            schema.numbers().map(|(offset, field, _)| (offset, field.format)).collect();
        known.sort_by_key(|it| it.0);
        let (mut numbers, mut offset, mut known) = (Vec::new(), 0, known.into_iter().peekable());
        while offset < schema.stride {
            while known.next_if(|it| it.0 < offset).is_some() {}
            let room = known.peek().map_or(schema.stride, |it| it.0.min(schema.stride)) - offset;
            let bytes = [4, 2, 1].into_iter().find(|&it| usize::from(it) <= room).unwrap_or(1);
            let unknown = if buffer.format.bytes == bytes {
                buffer.format
            } else {
                DataFormat::new(Notation::Hex, bytes)
            };
            let format = known.next_if(|it| it.0 == offset).map_or(unknown, |it| it.1);
            numbers.push((offset, format));
            offset += usize::from(format.bytes);
        }
        Self { schema, tolerance, numbers }
    }

    fn accepts(&self, format: DataFormat, a: u64, b: u64) -> bool {
        let Self { schema, tolerance, .. } = *self;
        let float = |bytes| DataFormat::new(Notation::Float, bytes);
        let rounds = |it| matches!(it, Encoding::Unorm | Encoding::Snorm | Encoding::Float);
        match schema.format.filter(|it| rounds(it.encoding())) {
            _ if a == b => true,
            // The bits of an integer may pass through a float, so two denormals must be equal.
            _ if format.notation == Notation::Float => {
                let is_denormal =
                    |bits| format.bytes == 4 && (format.float(bits) as f32).is_subnormal();
                tolerance.accepts(format, a, b) && !(is_denormal(a) && is_denormal(b))
            }
            Some(packed) if format == DataFormat::WORD => {
                let mut rest = [a, b];
                packed.channel_bits().iter().all(|&bits| {
                    let [a, b] = rest.map(|it| it & ((1 << bits) - 1));
                    rest = rest.map(|it| it >> bits);
                    a.abs_diff(b) <= 1
                })
            }
            Some(_) => (format.number(a) - format.number(b)).abs() <= 1.0,
            None => {
                let halves = |shift: u32| {
                    tolerance.accepts_as(float(2), a >> shift & 0xffff, b >> shift & 0xffff)
                };
                schema.may_hold_floats
                    && format.bytes > 1
                    && tolerance.accepts_as(float(format.bytes), a, b)
                    || schema.may_hold_halves && format.bytes == 4 && halves(0) && halves(16)
            }
        }
    }

    /// A number that a buffer's end cuts short is filled with zeros.
    fn values<'b>(&'b self, record: &'b [u8]) -> impl Iterator<Item = Option<u64>> + 'b {
        self.numbers.iter().map(|&(offset, format)| format.values(record.get(offset..)?).next())
    }

    fn records_agree(&self, a: &[u8], b: &[u8]) -> bool {
        let mut pairs = self.numbers.iter().zip(self.values(a).zip(self.values(b)));
        a == b
            || pairs.all(|(&(_, format), (a, b))| {
                a.zip(b).is_some_and(|(a, b)| self.accepts(format, a, b))
            })
    }

    /// The records that differ. Threads take their places from a counter in any order.
    fn differing_records(&self, [first, second]: &[Vec<&[u8]>; 2]) -> Vec<usize> {
        let record = |at: usize| {
            (
                first.get(at).copied().unwrap_or_default(),
                second.get(at).copied().unwrap_or_default(),
            )
        };
        let differs = |&at: &usize| !self.records_agree(record(at).0, record(at).1);
        let mut differing: Vec<_> = (0..first.len().max(second.len())).filter(differs).collect();
        if self.schema.has_counter && differing.len() <= MAX_UNORDERED {
            let mut unpaired = differing.clone();
            differing.retain(|&at| {
                let partner = unpaired
                    .iter()
                    .position(|&other| self.records_agree(record(at).0, record(other).1));
                partner.map(|found| unpaired.remove(found)).is_none()
            });
        }
        differing
    }

    fn compare(&self, schema: usize, before: &[u8], after: [&[u8]; 2]) -> Compared {
        let stride = self.schema.stride;
        let mut compared = Compared {
            buffer: self.schema.name.clone(),
            schema,
            written: 0,
            nans: 0,
            differing: 0,
            differences: Vec::new(),
            offsets: Vec::new(),
        };
        let before: Vec<_> = before.chunks(stride).collect();
        let after = after.map(|it| it.chunks(stride).collect::<Vec<_>>());
        let differing = self.differing_records(&after);
        for index in 0..after[0].len().max(after[1].len()) {
            let [old, cpu, gpu] = [&before, &after[0], &after[1]]
                .map(|it| it.get(index).copied().unwrap_or_default());
            if old == cpu && old == gpu {
                continue;
            }
            let differs = differing.binary_search(&index).is_ok();
            let values = self.values(old).zip(self.values(cpu).zip(self.values(gpu)));
            for (&(within, format), (old, (cpu, gpu))) in self.numbers.iter().zip(values) {
                if old != cpu || old != gpu {
                    compared.written += 1;
                    let is_nan = cpu.is_some_and(|it| format.number(it).is_nan());
                    compared.nans += usize::from(is_nan);
                }
                if differs
                    && cpu != gpu
                    && !cpu.zip(gpu).is_some_and(|(a, b)| self.accepts(format, a, b))
                {
                    let offset = index * stride + within;
                    compared.offsets.push(offset);
                    if compared.differences.len() < MAX_LISTED {
                        let [cpu, gpu] =
                            [cpu, gpu].map(|it| it.map_or("nothing".into(), |it| format.show(it)));
                        let (element, record) = (self.schema.number_name(offset), Some(index));
                        compared.differences.push(Difference { element, cpu, gpu, record });
                    }
                }
            }
        }
        compared.differing = compared.offsets.len();
        compared
    }
}
