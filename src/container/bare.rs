//! Gives a container to code that comes without one.

use super::{FourCc, ShaderKind, Version};

const BITCODE_MAGIC: &[u8] = b"BC\xC0\xDE";
/// The container's header, its table of one part, and that part's header.
const PART_START: usize = 44;
const PROGRAM_HEADER_BYTES: usize = 24;

/// Raw bitcode, alone or behind the header that it has in a DXIL part.
pub fn bare_bitcode(file: &[u8]) -> Option<&[u8]> {
    let start = if file.get(8..12) == Some(b"DXIL") { PROGRAM_HEADER_BYTES } else { 0 };
    file.get(start..).filter(|code| code.starts_with(BITCODE_MAGIC))
}

/// An unsigned container whose only part is this code.
pub fn wrap_bitcode(bitcode: &[u8], kind: ShaderKind, model: Version) -> Vec<u8> {
    let part_bytes = PROGRAM_HEADER_BYTES + bitcode.len();
    let size = |bytes: usize| u32::try_from(bytes).unwrap_or(u32::MAX);
    let dxil = u32::from_le_bytes(FourCc::DXIL.0);
    let minor = u32::from(model.minor & 15);
    let program_version = kind.code() << 16 | u32::from(model.major & 15) << 4 | minor;
    let header = [1, size(PART_START + part_bytes), 1, 36, dxil, size(part_bytes)];
    let program =
        [program_version, size(part_bytes / 4), dxil, 0x100 | minor, 16, size(bitcode.len())];
    let mut container = [&b"DXBC"[..], &[0; 16]].concat();
    container.extend(header.into_iter().chain(program).flat_map(u32::to_le_bytes));
    container.extend_from_slice(bitcode);
    container
}
