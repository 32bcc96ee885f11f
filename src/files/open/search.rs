//! Finds the containers in a file of any layout, holding little of it in memory.

use std::io::{self, Read, Seek, SeekFrom};

use memchr::memmem::Finder;

use super::{Limit, OpenError};
use crate::container::{Container, Holds, START_BYTES, declared_size};

const WINDOW_BYTES: u64 = 256 << 10;

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub offset: u64,
    /// As declared or, if that runs past the file's end, the bytes left before the next container.
    pub size: u64,
    pub holds: Holds,
    /// Whether all its parts are in place.
    pub is_sound: bool,
}

impl Hit {
    pub fn bytes_in(self, file: &[u8]) -> &[u8] {
        file.get(self.offset as usize..(self.offset + self.size) as usize).unwrap_or_default()
    }
}

/// Up to `size` bytes from `offset`.
pub fn read_at(file: &mut (impl Read + Seek), offset: u64, size: u64) -> io::Result<Vec<u8>> {
    file.seek(SeekFrom::Start(offset))?;
    let mut bytes = Vec::with_capacity(size.min(2 * WINDOW_BYTES) as usize);
    file.take(size).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A container inside a sound one is a part of it. One that was cut short, though, declares a size
/// that covers its neighbours.
pub fn search(file: &mut (impl Read + Seek), length: u64) -> Result<Vec<Hit>, OpenError> {
    let (finder, mut hits) = (Finder::new(b"DXBC"), Vec::new());
    let (mut outer_end, mut is_outer_sound) = (0, true);
    // Keeps the time linear where containers overlap.
    let mut overlap_left = length.saturating_mul(4);
    for start in (0..length).step_by(WINDOW_BYTES as usize) {
        let window = read_at(file, start, (WINDOW_BYTES + START_BYTES as u64).min(length - start))?;
        for at in finder.find_iter(&window).take_while(|&at| (at as u64) < WINDOW_BYTES) {
            let (offset, rest) = (start + at as u64, &window[at..]);
            let Some(size) = declared_size(rest) else { continue };
            let is_whole = size <= (length - offset).min(Limit::Shader.value());
            if offset < outer_end {
                let is_neighbour = is_whole && (!is_outer_sound || offset + size > outer_end);
                match overlap_left.checked_sub(size).filter(|_| is_neighbour) {
                    Some(left) => overlap_left = left,
                    None => continue,
                }
            }
            let (holds, is_sound) = match rest.get(..size as usize) {
                Some(bytes) => examine(bytes),
                None if is_whole => examine(&read_at(file, offset, size)?),
                None => (Holds::Damage, false),
            };
            if is_whole {
                (outer_end, is_outer_sound) = (offset + size, is_sound);
            }
            hits.push(Hit { offset, size, holds, is_sound });
            Limit::Containers.check(hits.len() as u64)?;
        }
    }
    let mut next = length;
    for hit in hits.iter_mut().rev() {
        if hit.offset + hit.size > length {
            hit.size = next - hit.offset;
        }
        next = hit.offset;
    }
    Ok(hits)
}

/// What it holds, and whether all its parts are in place.
fn examine(container: &[u8]) -> (Holds, bool) {
    let parsed = Container::parse(container);
    parsed.map_or((Holds::Damage, false), |it| (it.holds(), it.damage.is_empty()))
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
    let size = size.min(length.saturating_sub(offset));
    let (holds, is_sound) = examine(&read_at(file, offset, size)?);
    Ok(Some(Hit { offset, size, holds, is_sound }))
}

pub fn contents(container: &[u8]) -> Holds {
    examine(container).0
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHADER: &[u8] = include_bytes!("../../../fixtures/cli/scale.dxil");

    #[test]
    fn a_container_that_was_cut_short_hides_no_neighbour() {
        for cut in [100, SHADER.len() / 2, SHADER.len() - 8] {
            let file = [&SHADER[..cut], SHADER, SHADER].concat();
            let hits = search(&mut io::Cursor::new(&file), file.len() as u64).unwrap();
            let offsets: Vec<_> = hits.iter().map(|hit| hit.offset as usize).collect();
            assert_eq!(offsets, [0, cut, cut + SHADER.len()]);
        }
    }

    #[test]
    fn containers_that_run_past_the_end_share_the_bytes_that_are_left() {
        let file = [&SHADER[..100], &SHADER[..60], &SHADER[..80]].concat();
        let hits = search(&mut io::Cursor::new(&file), file.len() as u64).unwrap();
        let found: Vec<_> = hits.iter().map(|hit| hit.bytes_in(&file)).collect();
        assert_eq!(found, [&SHADER[..100], &SHADER[..60], &SHADER[..80]]);
    }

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
