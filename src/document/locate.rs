//! Where a finding lies in the listing and in the HLSL.

use serde::Serialize;

use super::Document;
use crate::bitcode::{FunctionId, InstId};
use crate::finding::{InstructionId, Site};

/// A place in the HLSL that a shader was compiled from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SourceLocation {
    /// As the compiler was given it.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, or 0 where the compiler gave none.
    pub column: u32,
}

impl Document {
    /// The line of [`Self::disassembly`], counted from 1, that a finding's site is on. `None` for a
    /// site that is no instruction.
    pub fn listing_line(&self, site: &Site) -> Option<usize> {
        let &Site::Instruction(InstructionId { function, index }) = site else { return None };
        Some(self.listing().instruction_lines(FunctionId(function), InstId(index))?.start + 1)
    }

    /// `None` without debug info, and for a site that is no instruction.
    pub fn source_location(&self, site: &Site) -> Option<SourceLocation> {
        let (&Site::Instruction(id), lines) = (site, &self.debug_info().lines) else { return None };
        let (location, column) = lines.position(id)?;
        let file = lines.files.get(location.file.index())?.name.clone();
        Some(SourceLocation { file, line: location.line, column })
    }
}
