//! Finds the container inside a PDB, which is a multi-stream file (MSF 7.00).

use super::ReadError;
use super::reader::Reader;

const MAGIC: &[u8] = b"Microsoft C/C++ MSF 7.00\r\n\x1aDS\0\0\0";
const ABSENT_STREAM: u32 = u32::MAX;

pub fn is_pdb(file: &[u8]) -> bool {
    file.starts_with(MAGIC)
}

/// The container that a debug file holds; a program's PDB has none. Early compilers wrote it bare.
pub fn container_in_pdb(file: &[u8]) -> Result<Option<Vec<u8>>, ReadError> {
    if file.starts_with(b"DXBC") {
        return Ok(Some(file.to_vec()));
    }
    let mut header = Reader::new(file, 0, "the PDB");
    if !is_pdb(file) {
        return Err(header.error("this is no PDB"));
    }
    header.bytes(MAGIC.len())?;
    let blocks = Blocks { file: header, size: header.u32()? };
    if !blocks.size.is_power_of_two() || blocks.size < 512 {
        return Err(ReadError::new(MAGIC.len(), format!("{} is no block size", blocks.size)));
    }
    header.bytes(8)?;
    let (directory_size, _, map_block) = (header.u32()?, header.u32()?, header.u32()?);
    let directory = blocks.gather(&mut blocks.at(map_block)?, directory_size)?;

    let mut directory = Reader::new(&directory, 0, "the PDB's directory");
    let count = directory.u32()?;
    let sizes = directory.records(count, 4, Reader::u32)?;
    for size in sizes.into_iter().filter(|&size| size != ABSENT_STREAM && size > 0) {
        let mut list = directory.take(size.div_ceil(blocks.size) * 4, "a list of blocks")?;
        if blocks.at({ list }.u32()?)?.rest().starts_with(b"DXBC") {
            return blocks.gather(&mut list, size).map(Some);
        }
    }
    Ok(None)
}

struct Blocks<'a> {
    file: Reader<'a>,
    size: u32,
}

impl<'a> Blocks<'a> {
    fn at(&self, block: u32) -> Result<Reader<'a>, ReadError> {
        self.file.at(block.saturating_mul(self.size))
    }

    /// The `length` bytes in the blocks that `list` numbers.
    fn gather(&self, list: &mut Reader<'_>, length: u32) -> Result<Vec<u8>, ReadError> {
        // A list may repeat a block, so only this bounds memory.
        if length as usize > self.file.at(0)?.rest().len() {
            return Err(list.error("a stream is longer than the PDB"));
        }
        let mut bytes = Vec::with_capacity(length as usize);
        while bytes.len() < length as usize {
            let wanted = (length as usize - bytes.len()).min(self.size as usize);
            bytes.extend(self.at(list.u32()?)?.bytes(wanted)?);
        }
        Ok(bytes)
    }
}
