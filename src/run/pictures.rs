//! Textures as pictures: their texels as colours.

use super::{Schema, texel};
use crate::profile::Encoding;

impl Schema {
    /// The channels of a record, as a shader reads them.
    pub fn texel(&self, bytes: &[u8], index: usize) -> Option<Vec<f64>> {
        let record = bytes.get(index * self.stride..)?.get(..self.stride)?;
        match self
            .format
            .filter(|it| it.bytes() as usize == self.stride && it.encoding() != Encoding::Uint)
        {
            Some(format) => Some(texel::numbers(format, record)),
            None => {
                let numbers = self.numbers().take(4);
                numbers
                    .map(|(at, field, _)| Some(field.format.number(field.format.read(record, at)?)))
                    .collect()
            }
        }
    }
}
