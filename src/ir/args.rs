//! A short list of values: an instruction's operands, or an edge's arguments.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use super::Value;

const FEW: usize = 4;

/// Unlike a `SmallVec`, it pads a short list with absent values. Walks over the whole function then
/// handle four operands without a loop, whose varying length the processor would mispredict.
#[derive(Clone, PartialEq, Eq)]
pub struct Args(List);

#[derive(Clone, PartialEq, Eq)]
enum List {
    Few(u8, [Value; FEW]),
    /// Always more than fit above.
    Many(Box<SmallVec<[Value; 16]>>),
}

impl Args {
    pub const fn new() -> Self {
        Self(List::Few(0, [Value::ABSENT; FEW]))
    }

    #[inline]
    pub fn from_slice(values: &[Value]) -> Self {
        let at = |position: usize| values.get(position).copied().unwrap_or(Value::ABSENT);
        match values.len() {
            count @ ..=FEW => Self(List::Few(count as u8, [at(0), at(1), at(2), at(3)])),
            _ => Self::many(values),
        }
    }

    #[inline(never)]
    fn many(values: &[Value]) -> Self {
        Self(List::Many(Box::new(SmallVec::from_slice(values))))
    }

    /// The value at `position`, absent past the end.
    #[inline]
    pub fn at(&self, position: usize) -> Value {
        let padded = match &self.0 {
            List::Few(_, values) => values.get(position),
            List::Many(values) => values.get(position),
        };
        padded.copied().unwrap_or(Value::ABSENT)
    }

    /// Visits each value, and perhaps some absent ones after them.
    #[inline]
    pub fn for_each_padded(&self, mut visit: impl FnMut(Value)) {
        match &self.0 {
            List::Few(_, [a, b, c, d]) => {
                visit(*a);
                visit(*b);
                visit(*c);
                visit(*d);
            }
            List::Many(values) => values.iter().copied().for_each(visit),
        }
    }

    /// Replaces each value. `map` must leave an absent one as it is.
    #[inline]
    pub fn map_padded(&mut self, mut map: impl FnMut(Value) -> Value) {
        match &mut self.0 {
            List::Few(_, [a, b, c, d]) => (*a, *b, *c, *d) = (map(*a), map(*b), map(*c), map(*d)),
            List::Many(values) => values.iter_mut().for_each(|value| *value = map(*value)),
        }
    }

    /// Equal lists give equal bits.
    #[inline]
    pub fn mixed_bits(&self) -> u64 {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        let mut bits = 0u64;
        self.for_each_padded(|value| bits = bits.wrapping_mul(ODD).wrapping_add(value.0.into()));
        bits
    }

    #[inline]
    pub fn push(&mut self, value: Value) {
        match &mut self.0 {
            List::Few(count, values) if usize::from(*count) < FEW => {
                values[usize::from(*count)] = value;
                *count += 1;
            }
            _ => self.push_on_many(value),
        }
    }

    fn push_on_many(&mut self, value: Value) {
        match &mut self.0 {
            &mut List::Few(_, [a, b, c, d]) => *self = Self::many(&[a, b, c, d, value]),
            List::Many(values) => values.push(value),
        }
    }

    pub fn extend_from_slice(&mut self, values: &[Value]) {
        self.extend(values.iter().copied());
    }

    pub fn retain(&mut self, mut keeps: impl FnMut(&Value) -> bool) {
        *self = self.iter().copied().filter(|value| keeps(value)).collect();
    }
}

impl Default for Args {
    fn default() -> Self {
        Self::new()
    }
}

impl Deref for Args {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        match &self.0 {
            List::Few(count, values) => &values[..usize::from(*count)],
            List::Many(values) => values,
        }
    }
}

impl DerefMut for Args {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Value] {
        match &mut self.0 {
            List::Few(count, values) => &mut values[..usize::from(*count)],
            List::Many(values) => values,
        }
    }
}

impl Hash for Args {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.mixed_bits());
    }
}

impl fmt::Debug for Args {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self[..].fmt(f)
    }
}

impl From<&[Value]> for Args {
    #[inline]
    fn from(values: &[Value]) -> Self {
        Self::from_slice(values)
    }
}

impl Extend<Value> for Args {
    #[inline]
    fn extend<I: IntoIterator<Item = Value>>(&mut self, values: I) {
        for value in values {
            self.push(value);
        }
    }
}

impl FromIterator<Value> for Args {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        let mut args = Self::new();
        args.extend(values);
        args
    }
}

pub struct IntoIter(Args, usize);

impl Iterator for IntoIter {
    type Item = Value;

    #[inline]
    fn next(&mut self) -> Option<Value> {
        let value = *self.0.get(self.1)?;
        self.1 += 1;
        Some(value)
    }
}

impl IntoIterator for Args {
    type Item = Value;
    type IntoIter = IntoIter;

    fn into_iter(self) -> IntoIter {
        IntoIter(self, 0)
    }
}

impl<'a> IntoIterator for &'a Args {
    type Item = &'a Value;
    type IntoIter = std::slice::Iter<'a, Value>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a> IntoIterator for &'a mut Args {
    type Item = &'a mut Value;
    type IntoIter = std::slice::IterMut<'a, Value>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_the_same_however_it_was_made() {
        for count in 0..20 {
            let values: Vec<_> = (1..=count).map(Value).collect();
            let whole = Args::from_slice(&values);
            let pushed: Args = values.iter().copied().collect();
            let mut trimmed: Args = (1..30).map(Value).collect();
            trimmed.retain(|value| value.0 <= count);
            for args in [pushed, trimmed] {
                assert_eq!((&args, args.mixed_bits()), (&whole, whole.mixed_bits()));
                assert_eq!(args.at(count as usize), Value::ABSENT);
                assert_eq!(args.into_iter().collect::<Vec<_>>(), values);
            }
        }
    }

    #[test]
    fn each_operand_spreads_lists_over_a_table() {
        use std::hash::BuildHasher;
        for position in 0..FEW {
            let bucket = |number| {
                let mut values = [Value(7); FEW];
                values[position] = Value(number);
                rustc_hash::FxBuildHasher.hash_one(Args::from_slice(&values)) % 4096
            };
            let buckets: std::collections::BTreeSet<_> = (0..1000).map(bucket).collect();
            assert!(buckets.len() > 250, "operand {position} fills {} buckets", buckets.len());
        }
    }

    #[test]
    fn an_absent_operand_at_the_end_counts() {
        assert_ne!(Args::from_slice(&[Value(1)]), Args::from_slice(&[Value(1), Value::ABSENT]));
    }
}
