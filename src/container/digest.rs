//! The digest in a container's header, which Direct3D checks before it takes a shader. It is MD5
//! with a padding of its own, over all that follows it.

use std::ops::Range;

use md5::block_api::compress;

use super::{Container, ReadError};

const PLACE: Range<usize> = 4..20;
const BLOCK: usize = 64;
const MD5_START: [u32; 4] = [0x6745_2301, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476];

/// What the digest in a container's header is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Digest {
    Valid,
    /// All zeros, as a compiler without its validator leaves it.
    Unsigned,
    /// The container was changed after it was signed.
    Wrong,
    /// Asks the runtime to skip the check.
    Bypass,
    /// The same, for a shader model that is in preview.
    PreviewBypass,
}

impl Digest {
    /// Of the container that `file` starts with.
    pub fn of(file: &[u8]) -> Result<Self, ReadError> {
        let size = Container::parse(file)?.size;
        Ok(match &file[PLACE] {
            stored if stored == [0; 16] => Self::Unsigned,
            stored if stored == [1; 16] => Self::Bypass,
            stored if stored == [2; 16] => Self::PreviewBypass,
            stored if stored == compute(&file[PLACE.end..size]) => Self::Valid,
            _ => Self::Wrong,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Valid => "valid",
            Self::Unsigned => "unsigned",
            Self::Wrong => "wrong",
            Self::Bypass => "bypass",
            Self::PreviewBypass => "preview bypass",
        }
    }

    /// What Direct3D makes of it.
    pub fn consequence(self) -> &'static str {
        match self {
            Self::Valid => "Direct3D accepts it",
            Self::Unsigned => "Direct3D rejects it unless experimental shader models are on",
            Self::Wrong => "the container changed after it was signed, so Direct3D rejects it",
            Self::Bypass => "only a Direct3D runtime that knows this mark accepts it",
            Self::PreviewBypass => "Direct3D accepts it only with experimental shader models on",
        }
    }
}

/// Gives a container a valid digest. That says nothing of its code.
pub fn sign(file: &mut [u8]) -> Result<(), ReadError> {
    let size = Container::parse(file)?.size;
    let digest = compute(&file[PLACE.end..size]);
    file[PLACE].copy_from_slice(&digest);
    Ok(())
}

/// The last block starts with the length in bits and ends with twice the length plus one. The
/// bytes that are left over go between the two if they fit, and else into a block before it.
fn compute(bytes: &[u8]) -> [u8; 16] {
    let (blocks, rest) = bytes.as_chunks::<BLOCK>();
    let mut state = MD5_START;
    compress(&mut state, blocks);

    let mut tail = [[0; BLOCK]; 2];
    let fits = rest.len() < BLOCK - 8;
    let start = if fits { BLOCK + 4 } else { 0 };
    let flat = tail.as_flattened_mut();
    flat[start..][..rest.len()].copy_from_slice(rest);
    flat[start + rest.len()] = 0x80;
    let length = bytes.len() as u32;
    tail[1][..4].copy_from_slice(&(length << 3).to_le_bytes());
    tail[1][BLOCK - 4..].copy_from_slice(&(length << 1 | 1).to_le_bytes());
    compress(&mut state, &tail[usize::from(fits)..]);

    let words = state.map(u32::to_le_bytes);
    std::array::from_fn(|at| words[at / 4][at % 4])
}
