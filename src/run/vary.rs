//! Changes generated inputs, so that a shader takes other branches.

use super::generate::Random;
use super::survey::{Number, Role, Survey, Surveyed};
use super::{Address, DataFormat, Filter, Notation, Purpose, Schema, Setup, View};
use crate::dxil::ResourceKind;

/// The chances, in hundredths, that a number changes. Bold rounds find much at once, and careful
/// ones keep what an earlier round has found.
const BOLDNESS: [u32; 4] = [50, 15, 30, 6];
/// A count may go up to a limit that the shader names, if that is no more than this.
const MAX_COUNT: u64 = 1024;

/// The constants that a shader compares with, switches on or masks or clamps with.
#[derive(Clone, Debug, Default)]
pub struct Landmarks {
    pub integers: Vec<u64>,
    pub floats: Vec<f64>,
}

/// One round of changes. It leaves indices and sizes alone, so the inputs mostly stay valid.
pub struct Variation<'a> {
    pub surveys: &'a [Survey],
    pub landmarks: &'a Landmarks,
    pub round: u32,
}

impl Variation<'_> {
    pub fn apply(&self, setup: &mut Setup, schemas: &[Schema]) {
        if self.round % 3 == 1 {
            self.change_samplers(setup);
        }
        for (schema, index) in schemas.iter().zip(0u32..) {
            let surveyed = schema
                .source
                .and_then(|it| self.surveys.iter().find_map(|own| own.resource_at(it)));
            let is_input = match schema.purpose {
                Purpose::Drawn(_) => false,
                Purpose::Writable => surveyed.is_some_and(|it| it.usage.is_read),
                _ => true,
            };
            let data = setup.buffers.get_mut(schema.buffer.0).filter(|_| is_input);
            if let Some(bytes) = data.and_then(|it| it.data.get_mut(schema.array_index)) {
                let random = Random::new(self.round.into()).at(index);
                self.change(&mut bytes.0, schema, surveyed, random);
            }
        }
    }

    /// Alike ones could be swapped unseen.
    fn change_samplers(&self, setup: &mut Setup) {
        for view in &mut setup.views {
            let View::Sampler(sampler) = view else { continue };
            let random = Random::new(self.round.into()).named(&sampler.name);
            let filter =
                if random.at(0u32).below(2) == 0 { Filter::Nearest } else { Filter::Linear };
            (sampler.min_filter, sampler.mag_filter) = (filter, filter);
            let modes = [Address::Repeat, Address::Mirror, Address::Clamp];
            sampler.address = pick(&modes, random.at(1u32)).map_or(sampler.address, |it| [it; 3]);
        }
    }

    fn change(&self, bytes: &mut [u8], schema: &Schema, it: Option<&Surveyed>, random: Random) {
        let boldness = BOLDNESS[self.round as usize % BOLDNESS.len()];
        let is_chosen = |offset: u32| random.at(offset).below(100) < boldness;
        if let Some(raw) = it.filter(|it| it.shape.kind == ResourceKind::RawBuffer) {
            for offset in (0..bytes.len() as u32).step_by(4).filter(|&it| is_chosen(it)) {
                if let Some(number) = raw.usage.cells.at(offset) {
                    self.replace(bytes, offset as usize, number, random.at(offset).at(0u32));
                }
            }
            return;
        }
        for (within, field, _) in schema.numbers().filter(|it| is_chosen(it.0 as u32)) {
            let plain = Number { format: field.format, role: Role::Plain };
            let is_system_value = field.name.to_ascii_uppercase().starts_with("SV_");
            let number = match it.map(|it| (it.usage.cells.at(within as u32), it.shape.kind)) {
                Some((Some(seen), _)) if seen.format.bytes == field.format.bytes => {
                    let is_untyped = field.format.notation == Notation::Hex;
                    if is_untyped { seen } else { Number { format: field.format, ..seen } }
                }
                Some((_, kind)) if kind.is_typed() => plain,
                None if !is_system_value && field.format.notation == Notation::Float => plain,
                None if !is_system_value && schema.purpose == Purpose::Attributes => plain,
                _ => continue,
            };
            // All records alike, each in its own way, or only some of them.
            let own = random.at(within as u32).named("column");
            let manner = own.at(0u32).below(3);
            for (offset, record) in (within..bytes.len()).step_by(schema.stride).zip(1u32..) {
                let own = if manner == 0 { own } else { own.at(record) };
                if manner < 2 || own.at(1u32).below(2) == 0 || bytes.len() <= schema.stride {
                    self.replace(bytes, offset, number, own);
                }
            }
        }
    }

    fn replace(&self, bytes: &mut [u8], offset: usize, number: Number, random: Random) {
        let Number { format, role } = number;
        let Some(old) = format.read(bytes, offset) else { return };
        let is_float = format.notation == Notation::Float;
        let new = match role {
            Role::Plain | Role::Count | Role::Choice(_) if is_float => {
                format.bits_of(self.float(format.float(old), random))
            }
            Role::Plain => self.integer(old, random),
            Role::Count => pick(&self.landmarks.integers, random.at(3u32))
                .filter(|&it| it <= MAX_COUNT && random.at(4u32).below(3) == 0)
                .unwrap_or_else(|| random.at(2u32).below(9).into()),
            Role::Choice(count) if random.below(2) == 0 => random.at(2u32).below(count + 1).into(),
            Role::Choice(_) => self.integer(old, random.at(5u32)),
            Role::Halves => {
                let half = DataFormat::new(Notation::Float, 2);
                let part = |at: u32| {
                    half.bits_of(self.float(half.float(old >> at & 0xffff), random.at(at))) << at
                };
                part(0) | part(16)
            }
            _ => return,
        };
        format.write(bytes, offset, new);
    }

    fn float(&self, old: f64, random: Random) -> f64 {
        let (own, near) = (random.at(2u32), pick(&self.landmarks.floats, random.at(3u32)));
        match (random.at(4u32).below(10), near) {
            (0 | 1, _) => 0.0,
            (2, _) => 1.0,
            (3, _) => -old,
            (4, _) => old * own.between(2.0, 16.0),
            (5, _) => old * own.between(0.01, 0.3),
            (6, Some(near)) => near,
            (7 | 8, Some(near)) => near * own.between(0.5, 1.5) + own.between(-0.01, 0.01),
            _ => own.between(-2.0, 2.0),
        }
    }

    fn integer(&self, old: u64, random: Random) -> u64 {
        let (own, near) = (random.at(2u32), pick(&self.landmarks.integers, random.at(3u32)));
        match (random.at(4u32).below(10), near) {
            (0 | 1, _) => 0,
            (2, _) => 1,
            (3, _) => u64::MAX,
            (4 | 5, Some(near)) => near,
            (6, Some(near)) => old ^ near,
            (7, Some(near)) => near.wrapping_add(own.below(3).into()).wrapping_sub(1),
            (8, _) => own.below(u32::MAX).into(),
            _ => own.below(16).into(),
        }
    }
}

fn pick<T: Copy>(among: &[T], random: Random) -> Option<T> {
    among.get(random.below(among.len() as u32) as usize).copied()
}
