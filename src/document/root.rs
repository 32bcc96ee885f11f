//! The root signature that a shader is used with: its own, or one from another file.

use super::Document;
use crate::container::{Container, FourCc, Part, ReadError, RootSignature};

impl Document {
    /// Takes the root signature of `file` in place of its own. The file is any container that has
    /// one, or the bare bytes of that part.
    pub fn use_root_signature(&mut self, file: &[u8]) -> Result<(), ReadError> {
        let signature = if file.starts_with(b"DXBC") {
            let container = Container::parse(file)?;
            let part = container.part(FourCc::RTS0);
            RootSignature::parse(
                part.ok_or_else(|| ReadError::new(0, "the container has no root signature"))?,
            )?
        } else {
            RootSignature::parse(&Part { fourcc: FourCc::RTS0, offset: 0, bytes: file })?
        };
        self.given_root_signature = Some(signature);
        Ok(())
    }

    pub(crate) fn root_signature(&self) -> Result<Option<RootSignature>, ReadError> {
        match &self.given_root_signature {
            Some(given) => Ok(Some(given.clone())),
            None => self.container().part(FourCc::RTS0).map(RootSignature::parse).transpose(),
        }
    }
}
