//! Finds the containers in a file of any layout, holding little of it in memory.

use std::io::{self, Read, Seek, SeekFrom};

use memchr::memmem::Finder;

use super::{Limit, OpenError};
use crate::container::{Container, Holds, START_BYTES, declared_size};

const WINDOW_BYTES: u64 = 256 << 10;

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub offset: u64,
    /// As declared, so it may run past the file's end.
    pub size: u64,
    pub holds: Holds,
}

impl Hit {
    /// The start of a container that is cut short is enough to say so.
    pub fn bytes_in(self, file: &[u8]) -> &[u8] {
        let rest = file.get(self.offset as usize..).unwrap_or_default();
        rest.get(..self.size as usize).unwrap_or(&rest[..rest.len().min(START_BYTES)])
    }
}

/// Up to `size` bytes from `offset`.
pub fn read_at(file: &mut (impl Read + Seek), offset: u64, size: u64) -> io::Result<Vec<u8>> {
    file.seek(SeekFrom::Start(offset))?;
    let mut bytes = Vec::with_capacity(size.min(2 * WINDOW_BYTES) as usize);
    file.take(size).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// What lies inside a container is not searched, so each byte is read at most twice.
pub fn search(file: &mut (impl Read + Seek), length: u64) -> Result<Vec<Hit>, OpenError> {
    let (finder, mut hits) = (Finder::new(b"DXBC"), Vec::new());
    let mut next = 0;
    while next < length {
        let start = next;
        let window = read_at(file, start, (WINDOW_BYTES + START_BYTES as u64).min(length - start))?;
        for at in finder.find_iter(&window).take_while(|&at| (at as u64) < WINDOW_BYTES) {
            let (offset, rest) = (start + at as u64, &window[at..]);
            let Some(size) = declared_size(rest).filter(|_| offset >= next) else { continue };
            let is_whole = size <= (length - offset).min(Limit::Shader.value());
            let holds = match rest.get(..size as usize) {
                Some(bytes) => contents(bytes),
                None if is_whole => contents(&read_at(file, offset, size)?),
                None => Holds::Damage,
            };
            if is_whole {
                next = offset + size;
            }
            hits.push(Hit { offset, size, holds });
            Limit::Containers.check(hits.len() as u64)?;
        }
        next = next.max(start + WINDOW_BYTES);
    }
    Ok(hits)
}

/// The container that starts at `offset`, without a search.
pub fn at(
    file: &mut (impl Read + Seek),
    offset: u64,
    length: u64,
) -> Result<Option<Hit>, OpenError> {
    let start = read_at(file, offset.min(length), START_BYTES as u64)?;
    let Some(size) = declared_size(&start) else { return Ok(None) };
    Limit::Shader.check(size)?;
    Ok(Some(Hit { offset, size, holds: contents(&read_at(file, offset, size)?) }))
}

pub fn contents(container: &[u8]) -> Holds {
    Container::parse(container).map_or(Holds::Damage, |container| container.holds())
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHADER: &[u8] = include_bytes!("../../../fixtures/cli/scale.dxil");

    #[test]
    fn a_container_is_found_once_wherever_a_window_ends() {
        let edge = WINDOW_BYTES as usize;
        for offset in (edge - 48..edge + 48).chain([1, edge - SHADER.len()]) {
            let file = [&vec![b'D'; offset][..], SHADER, b"DXBC", SHADER].concat();
            let hits = search(&mut io::Cursor::new(&file), file.len() as u64).unwrap();
            let found: Vec<_> = hits.iter().map(|hit| (hit.offset as usize, hit.holds)).collect();
            assert_eq!(found, [(offset, Holds::Dxil), (offset + SHADER.len() + 4, Holds::Dxil)]);
        }
    }
}
