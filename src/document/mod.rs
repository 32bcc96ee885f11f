//! The public face of the library: a parsed container, and its translations.

pub(crate) mod compact;
mod contain;
mod debug;
mod decompile;
#[cfg(feature = "gui")]
mod intrinsics;
mod link;
mod locate;
mod manifest;
#[cfg_attr(not(feature = "gui"), allow(dead_code))]
mod markup;
mod numbers;
mod output;
mod read;
mod root;
mod stages;
mod survey;
#[cfg(test)]
mod tests;
#[cfg(feature = "gui")]
mod trace;
mod translate;
mod translation;
#[cfg(feature = "gui")]
mod tuned;
mod validate;

use std::fmt;
use std::sync::{Arc, OnceLock};

use sha2::{Digest, Sha256};

use crate::bitcode;
use crate::container::{self, Container, ReadError, RootSignature};
use crate::cost::Cost;
use crate::dxil::listing::Listing;
use crate::dxil::{self, Reflection, Stage};
use crate::finding::InstructionId;

#[cfg(any(fuzzing, test))]
pub(crate) use contain::uncontained;
pub(crate) use contain::{LARGE_STACK_BYTES, contained, declare_large_stack, on_large_stack};
pub use decompile::{DecompileError, Decompiled};
#[cfg(feature = "gui")]
pub(crate) use intrinsics::Intrinsics;
pub use link::Linked;
pub use locate::SourceLocation;
pub use output::Output;
pub(crate) use stages::Prepared;
pub(crate) use survey::{Stages, declarations, survey};
#[cfg(feature = "gui")]
pub(crate) use trace::{Detail, Fate, Trace};
pub use translation::{BoundResource, Status, Translation};
#[cfg(feature = "gpu")]
pub(crate) use validate::{text_for_naga, validate};

/// Changes whenever some input may translate to different text, so that a cache can be keyed on it,
/// the container and the [options](crate::Options).
pub const TRANSLATOR_VERSION: u32 = 7;

/// One parsed DXIL container. It can be shared between threads.
pub struct Document {
    bytes: Vec<u8>,
    module: bitcode::Module,
    program: dxil::Program,
    entries: Vec<Entry>,
    listing: OnceLock<Listing>,
    reflection: OnceLock<Reflection>,
    debugging: debug::Debugging,
    given_root_signature: Option<RootSignature>,
    markup: Arc<dxil::Markup>,
    /// The reflection under the names of `markup`.
    renamed: Option<Reflection>,
}

/// One shader of a [`Document`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    /// Its place in [`Document::entries`] and in the program's entry points.
    pub(crate) index: usize,
    name: String,
    stage: Stage,
}

impl Entry {
    /// Its name in the HLSL source. It comes from the file, so it may hold any character.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The stage that it was compiled for.
    pub fn stage(&self) -> Stage {
        self.stage
    }
}

impl Document {
    /// Reads a container as `dxc -Fo` writes it, or the raw bitcode from one. A root signature
    /// alone gives a document without entries.
    ///
    /// # Errors
    ///
    /// For a truncated or damaged file, or one of another kind, the error has the offset and the
    /// cause.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self, ReadError> {
        let bytes = bytes.into();
        let (bytes, module, program) = contained(|| read::read(bytes)).map_err(|panic| {
            ReadError::new(0, format!("the reader failed, which is a fault in dxlens: {panic}"))
        })??;
        let entries = (program.entry_points.iter().enumerate())
            .map(|(index, entry)| Entry { index, name: entry.name.clone(), stage: entry.stage })
            .collect();
        Ok(Self {
            bytes,
            module,
            program,
            entries,
            listing: OnceLock::new(),
            reflection: OnceLock::new(),
            debugging: Default::default(),
            given_root_signature: None,
            markup: Arc::default(),
            renamed: None,
        })
    }

    /// Its shaders: exactly one, except in a library, which may have any number.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The shader with this name, either as the source has it or as a library mangles it.
    pub fn entry(&self, name: &str) -> Option<&Entry> {
        let stored = |entry: &&Entry| {
            self.entry_point(entry).raw_name.trim_start_matches('\x01')
                == name.trim_start_matches('\x01')
        };
        self.entries.iter().find(stored).or_else(|| self.entries.iter().find(|e| e.name == name))
    }

    /// The module as text, in the manner of `dxc -dumpbin`.
    pub fn disassembly(&self) -> &str {
        self.listing().text()
    }

    /// What the digest in its header is worth. Raw bitcode counts as unsigned.
    pub fn digest(&self) -> container::Digest {
        container::Digest::of(&self.bytes).unwrap_or(container::Digest::Wrong)
    }

    pub(crate) fn is_root_signature(&self) -> bool {
        self.container().lone_root_signature().is_some()
    }

    pub(crate) fn listing(&self) -> &Listing {
        self.listing.get_or_init(|| Listing::with_names(&self.module, &self.markup))
    }

    pub(crate) fn reflection(&self) -> &Reflection {
        self.reflection
            .get_or_init(|| Reflection::read(&self.container(), &self.module, &self.program))
    }

    /// The SHA-256 of the container, in hexadecimal.
    pub(crate) fn source_hash(&self) -> String {
        format!("{:x}", Sha256::digest(&self.bytes))
    }

    pub(crate) fn instruction_count(&self) -> usize {
        self.module
            .functions
            .iter()
            .flat_map(|function| &function.body)
            .map(|body| body.insts.len())
            .sum()
    }

    pub(crate) fn cost(&self, entry: &Entry) -> Cost {
        Cost::of(&self.module, &self.entry_point(entry).reached_functions(&self.module))
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The header and the parts. Splitting them again costs next to nothing.
    pub(crate) fn container(&self) -> Container<'_> {
        Container::parse(self.bytes()).expect("these bytes were parsed when the document was made")
    }

    pub(crate) fn module(&self) -> &bitcode::Module {
        &self.module
    }

    pub(crate) fn program(&self) -> &dxil::Program {
        &self.program
    }

    pub(crate) fn entry_point(&self, entry: &Entry) -> &dxil::EntryPoint {
        &self.program.entry_points[entry.index]
    }

    /// Where an instruction starts, in bits from the start of the bitcode.
    pub(crate) fn bit_of(&self, id: InstructionId) -> Option<u64> {
        let body = self.module.functions.get(id.function as usize)?.body.as_ref()?;
        Some(body.insts.get(id.index as usize)?.bit)
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Document")
            .field("target", &self.program.target)
            .field("entries", &self.entries)
            .finish_non_exhaustive()
    }
}

const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<Document>();
    is_shareable::<Translation>();
};
