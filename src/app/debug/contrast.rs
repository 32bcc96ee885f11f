//! How the outputs of two runs on the same inputs differ.

use std::sync::Arc;

use super::picture::{Picture, brief};
use super::work::Results;
use crate::run::{Notation, Schema};

pub struct Contrast {
    pub before: Arc<Results>,
    pub outputs: Vec<Changed>,
}

/// One output that both runs have.
pub struct Changed {
    pub name: String,
    /// Its place among the schemas of the earlier run.
    pub before: usize,
    pub tally: Tally,
    /// For an image, how far apart the two are.
    pub picture: Option<Arc<Picture>>,
    /// For a table, the later number less the earlier; for unsigned ones, how far apart they are.
    pub bytes: Vec<u8>,
    /// As long as `bytes`.
    pub zeros: Vec<u8>,
    /// The byte at which each number of a table that differs starts, in order.
    pub offsets: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    numbers: usize,
    differing: usize,
    /// Of the finite differences.
    largest: f64,
}

impl Tally {
    /// Gives the difference. Two NaNs have none, and nor have two equal infinities.
    fn count(&mut self, before: f64, after: f64) -> f64 {
        let is_same = before == after || before.is_nan() && after.is_nan();
        let difference = if is_same { 0.0 } else { after - before };
        self.numbers += 1;
        self.differing += usize::from(!is_same);
        if difference.is_finite() {
            self.largest = self.largest.max(difference.abs());
        }
        difference
    }

    pub fn summary(self) -> String {
        let Self { numbers, differing, largest } = self;
        match differing {
            0 => "No number differs".to_owned(),
            _ if largest == 0.0 => format!("{differing} of {numbers} numbers differ"),
            _ => format!("{differing} of {numbers} numbers differ, by up to {}", brief(largest)),
        }
    }
}

impl Contrast {
    pub fn new(before: Arc<Results>, after: &Results) -> Self {
        let changed = |(index, schema): (usize, &Schema)| {
            let twin = before.bound.schemas.iter().position(|it| it.name == schema.name)?;
            let mut changed = Changed {
                name: schema.name.clone(),
                before: twin,
                tally: Tally::default(),
                picture: None,
                bytes: Vec::new(),
                zeros: Vec::new(),
                offsets: Vec::new(),
            };
            match (&before.pictures[twin], &after.pictures[index]) {
                (Some(old), Some(new)) => {
                    let apart = |old, new| changed.tally.count(old, new).abs();
                    changed.picture = Some(Arc::new(old.combined(new, apart)));
                }
                _ => {
                    let old = before.bound.schemas[twin].bytes(&before.buffers);
                    changed.subtract(schema, old, schema.bytes(&after.buffers));
                }
            }
            Some(changed)
        };
        let outputs = after.bound.schemas.iter().enumerate().filter(|(_, it)| it.is_output());
        let outputs = outputs.filter_map(changed).collect();
        Self { before, outputs }
    }
}

impl Changed {
    /// A number that only one of the two has differs.
    fn subtract(&mut self, schema: &Schema, old: &[u8], new: &[u8]) {
        self.bytes = vec![0; old.len().max(new.len())];
        self.zeros = self.bytes.clone();
        let numbers: Vec<_> = schema.numbers().map(|(at, field, _)| (at, field.format)).collect();
        for start in (0..self.bytes.len()).step_by(schema.stride) {
            for &(within, format) in &numbers {
                let offset = start + within;
                let both = [old, new].map(|bytes| format.read(bytes, offset));
                let [old, new] = both.map(|bits| bits.map_or(f64::NAN, |it| format.number(it)));
                let known = self.tally.differing;
                let difference = match (both, format.notation) {
                    ([None, None], _) => continue,
                    ([Some(old), Some(new)], Notation::Hex | Notation::Unsigned) => {
                        self.tally.count(0.0, old.abs_diff(new) as f64)
                    }
                    _ => self.tally.count(old, new),
                };
                format.write(&mut self.bytes, offset, format.bits_of(difference));
                self.offsets.extend((self.tally.differing > known).then_some(offset));
            }
        }
        self.offsets.sort_unstable();
    }
}
