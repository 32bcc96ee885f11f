//! The source files, and where in them each instruction comes from.

use rustc_hash::FxHashMap;

use crate::bitcode::{DebugLocation, MetadataId, Module};
use crate::finding::InstructionId;

/// Longer chains of inlined calls are cut short.
const MAX_CALL_DEPTH: usize = 64;
/// Of all files together; the entries of `dx.source.contents` can share one string.
const MAX_SOURCE_BYTES: usize = 64 << 20;

/// A place in [`Lines::files`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

impl FileId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug)]
pub struct SourceFile {
    pub name: String,
    pub text: String,
}

impl SourceFile {
    /// Without its folders.
    pub fn short_name(&self) -> &str {
        self.name.rsplit(['/', '\\']).next().unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub file: FileId,
    /// From 1. DXC counts the real lines, whatever `#line` says.
    pub line: u32,
}

impl Location {
    /// From 0.
    pub fn line_index(self) -> usize {
        self.line.saturating_sub(1) as usize
    }
}

/// A location, unless its file is missing, and the call that its function was inlined into.
#[derive(Clone, Copy, Debug)]
struct Frame {
    location: Option<Location>,
    column: u32,
    caller: Option<MetadataId>,
}

#[derive(Debug, Default)]
pub struct Lines {
    /// The main file comes first.
    pub files: Vec<SourceFile>,
    by_name: FxHashMap<String, FileId>,
    instructions: FxHashMap<InstructionId, Frame>,
    calls: FxHashMap<MetadataId, Frame>,
}

impl Lines {
    /// Where the instruction was written, then each call that brought it to the entry point.
    pub fn locations(&self, id: InstructionId) -> impl Iterator<Item = Location> {
        self.frames(id).filter_map(|frame| frame.location)
    }

    /// The first of its locations, with the column.
    pub fn position(&self, id: InstructionId) -> Option<(Location, u32)> {
        self.frames(id).find_map(|frame| Some((frame.location?, frame.column)))
    }

    fn frames(&self, id: InstructionId) -> impl Iterator<Item = &Frame> {
        let caller = |frame: &&Frame| self.calls.get(&frame.caller?);
        std::iter::successors(self.instructions.get(&id), caller).take(MAX_CALL_DEPTH)
    }

    /// The instructions that debug info places, in no order.
    pub fn placed(&self) -> impl Iterator<Item = InstructionId> {
        self.instructions.keys().copied()
    }

    pub(super) fn add_file(&mut self, name: String, text: String) {
        let next = FileId(self.files.len() as u32);
        // A PDB keeps its files apart, and leaves one without a name in the module.
        if !name.is_empty() && *self.by_name.entry(plain_path(&name)).or_insert(next) == next {
            self.files.push(SourceFile { name, text });
        }
    }
}

/// The compiler spells one file as `a.hlsl`, `./a.hlsl` or `.\a.hlsl`.
fn plain_path(name: &str) -> String {
    let steps = name.split(['/', '\\']).filter(|step| !matches!(*step, "" | "."));
    steps.collect::<Vec<_>>().join("/")
}

pub(super) struct Reader<'a> {
    module: &'a Module,
    lines: &'a mut Lines,
    /// By `DIFile`.
    files: FxHashMap<MetadataId, Option<FileId>>,
}

impl<'a> Reader<'a> {
    pub fn new(module: &'a Module, lines: &'a mut Lines) -> Self {
        let mut bytes = 0;
        for &entry in module.named("dx.source.contents") {
            if let Some(&[name, text, ..]) = module.node(entry)
                && let (Some(name), Some(text)) = (module.string(name), module.string(text))
            {
                bytes += name.len() + text.len();
                if bytes > MAX_SOURCE_BYTES {
                    break;
                }
                lines.add_file(name.to_owned(), text.to_owned());
            }
        }
        Self { module, lines, files: FxHashMap::default() }
    }

    pub fn place(&mut self, id: InstructionId, at: DebugLocation) {
        let location = self.location(at.scope, at.line);
        self.lines
            .instructions
            .insert(id, Frame { location, column: at.column, caller: at.inlined_at });
        let mut next = at.inlined_at;
        while let Some(call) = next.filter(|call| !self.lines.calls.contains_key(call))
            && let Some(node) = self.module.debug_node(call)
        {
            let line = node.int("line").and_then(|it| it.try_into().ok()).unwrap_or(0);
            let location = self.location(node.reference("scope"), line);
            next = node.reference("inlinedAt");
            let column = node.int("column").and_then(|it| it.try_into().ok()).unwrap_or(0);
            self.lines.calls.insert(call, Frame { location, column, caller: next });
        }
    }

    fn location(&mut self, scope: Option<MetadataId>, line: u32) -> Option<Location> {
        let (module, by_name) = (self.module, &self.lines.by_name);
        let file = module.debug_node(scope)?.reference("file")?;
        let file = *self.files.entry(file).or_insert_with(|| {
            let name = module.string(module.debug_node(file)?.reference("filename"))?;
            by_name.get(&plain_path(name)).copied()
        });
        (line > 0).then_some(Location { file: file?, line })
    }
}
