//! Tells whether a search of a zip has seen all that is in it.

use std::io::{self, Read, Seek};

use super::Limit;
use super::search::read_at;

const HEADER_BYTES: u64 = 30;
/// The flags of a member that is encrypted, or whose size follows it.
const OPAQUE: u64 = 0b1001;

/// Whether every member is known to be stored as it is.
pub fn is_all_stored(file: &mut (impl Read + Seek)) -> io::Result<bool> {
    let mut offset = 0;
    for _ in 0..Limit::Containers.value() {
        let header = read_at(file, offset, HEADER_BYTES)?;
        if !header.starts_with(b"PK\x03\x04") {
            // The directory follows the last member.
            return Ok(header.starts_with(b"PK\x01\x02"));
        }
        let field = |at: usize, size: usize| {
            let bytes = header.iter().skip(at).take(size);
            bytes.rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte))
        };
        let (flags, method, size) = (field(6, 2), field(8, 2), field(18, 4));
        if flags & OPAQUE != 0 || method != 0 {
            break;
        }
        let (name, extra) = (field(26, 2), field(28, 2));
        offset += HEADER_BYTES + name + extra + size;
    }
    Ok(false)
}
