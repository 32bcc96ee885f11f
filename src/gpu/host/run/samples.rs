//! A description has an image for each sample, and a translation's buffer has a texel's samples together.

use crate::run::Buffer;

/// From the description's order.
pub fn together(buffer: &Buffer, bytes: &[u8]) -> Vec<u8> {
    transposed(buffer, bytes, |samples, _| samples)
}

/// To the description's order.
pub fn apart(buffer: &Buffer, bytes: &[u8]) -> Vec<u8> {
    transposed(buffer, bytes, |_, texels| texels)
}

/// Each layer is a matrix, whose `rows` are either its samples or its texels.
fn transposed(buffer: &Buffer, bytes: &[u8], rows: fn(usize, usize) -> usize) -> Vec<u8> {
    let Some(extent) = buffer.extent.filter(|it| it.samples > 1) else { return bytes.to_vec() };
    let (samples, texels) = (extent.samples as usize, (extent.width * extent.height) as usize);
    let (rows, size) = (rows(samples, texels), buffer.element_size() as usize);
    let columns = samples * texels / rows;
    let mut turned = Vec::with_capacity(bytes.len());
    for layer in bytes.chunks_exact(rows * columns * size) {
        for at in 0..rows * columns {
            turned.extend(&layer[(at % rows * columns + at / rows) * size..][..size]);
        }
    }
    turned
}
