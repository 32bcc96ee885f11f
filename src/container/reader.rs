//! A little-endian cursor whose errors name the file offset.

use super::ReadError;

#[derive(Clone, Copy, Debug)]
pub(super) struct Reader<'a> {
    bytes: &'a [u8],
    /// The file offset of `bytes`.
    base: usize,
    position: usize,
    /// What the bytes are, for messages.
    what: &'static str,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8], base: usize, what: &'static str) -> Self {
        Reader { bytes, base, position: 0, what }
    }

    pub fn offset(&self) -> usize {
        self.base + self.position
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.position..]
    }

    pub fn error(&self, cause: impl Into<String>) -> ReadError {
        ReadError::new(self.offset(), cause)
    }

    /// A cursor over the same bytes, `position` bytes from their start.
    pub fn at(&self, position: u32) -> Result<Self, ReadError> {
        let (what, size) = (self.what, self.bytes.len());
        if position as usize > size {
            return Err(
                self.error(format!("offset {position} is outside the {size} bytes of {what}"))
            );
        }
        Ok(Reader { position: position as usize, ..*self })
    }

    #[inline]
    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8], ReadError> {
        let bytes = self.rest().get(..count).ok_or_else(|| self.cut_short(count))?;
        self.position += count;
        Ok(bytes)
    }

    #[cold]
    fn cut_short(self, count: usize) -> ReadError {
        let (what, left) = (self.what, self.rest().len());
        self.error(format!("{what} is cut short: {count} more bytes are needed, {left} are left"))
    }

    /// Splits off the next `size` bytes.
    pub fn take(&mut self, size: u32, what: &'static str) -> Result<Self, ReadError> {
        let base = self.offset();
        Ok(Reader::new(self.bytes(size as usize)?, base, what))
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], ReadError> {
        let mut array = [0; N];
        array.copy_from_slice(self.bytes(N)?);
        Ok(array)
    }

    pub fn u8(&mut self) -> Result<u8, ReadError> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn u16(&mut self) -> Result<u16, ReadError> {
        self.array().map(u16::from_le_bytes)
    }

    #[inline]
    pub fn u32(&mut self) -> Result<u32, ReadError> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Result<u64, ReadError> {
        self.array().map(u64::from_le_bytes)
    }

    pub fn f32(&mut self) -> Result<f32, ReadError> {
        self.array().map(f32::from_le_bytes)
    }

    /// Decodes `count` records that lie `stride` bytes apart.
    pub fn records<T>(
        &mut self,
        count: u32,
        stride: u32,
        mut decode: impl FnMut(&mut Reader<'a>) -> Result<T, ReadError>,
    ) -> Result<Vec<T>, ReadError> {
        let (what, left) = (self.what, self.rest().len());
        if u64::from(count) * u64::from(stride.max(1)) > left as u64 {
            let cause =
                format!("{count} records of {stride} bytes do not fit in the rest of {what}");
            return Err(self.error(cause));
        }
        (0..count).map(|_| decode(&mut self.take(stride, "a record")?)).collect()
    }

    /// The zero-terminated string that starts `position` bytes from the start.
    pub fn string_at(&self, position: u32) -> Result<String, ReadError> {
        // Many records may share one string, so its length is what bounds memory.
        const MAX_LENGTH: usize = 4096;
        let start = self.at(position)?;
        let length = start.rest().iter().take(MAX_LENGTH).position(|&byte| byte == 0);
        let length =
            length.ok_or_else(|| start.error(format!("a name in {} has no end", self.what)))?;
        Ok(String::from_utf8_lossy(&start.rest()[..length]).into_owned())
    }
}
