//! Tells the start of a container from a chance `DXBC` in other data.

use super::parts::MAX_PARTS;
use super::reader::Reader;

/// The header and the first entry of the part table.
pub const START_BYTES: usize = 36;

/// The size of the container that starts here, if its header makes sense.
pub fn declared_size(bytes: &[u8]) -> Option<u64> {
    let mut header = Reader::new(bytes.strip_prefix(b"DXBC")?.get(16..START_BYTES - 4)?, 0, "");
    let [version, size, count, first] = [(); 4].map(|()| header.u32().map_or(0, u64::from));
    let makes_sense = version == 1
        && (1..=MAX_PARTS.into()).contains(&count)
        && (32 + 4 * count..=size.saturating_sub(8)).contains(&first);
    makes_sense.then_some(size)
}
