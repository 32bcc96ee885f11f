//! The source files, and where in them each instruction comes from.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::bitcode::{DebugKind, DebugLocation, DebugNode, MetadataId, Module};
use crate::finding::InstructionId;

/// Longer chains of inlined calls are cut short.
const MAX_CALL_DEPTH: usize = 64;
const MAX_SCOPE_DEPTH: usize = 256;
const MAX_NAME_CHARS: usize = 128;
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

/// One inlined call of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CallId(pub(super) MetadataId);

/// A function, or a block in one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScopeId(pub(super) MetadataId);

#[derive(Debug)]
enum Scope {
    Function(String),
    Block { parent: Option<ScopeId> },
}

/// From the entry point inwards.
pub type Stack = SmallVec<[Frame; 4]>;

/// A location, unless its file is missing, and the call that its function was inlined into.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub location: Option<Location>,
    pub(super) column: u32,
    /// `None` in the entry point.
    pub call: Option<CallId>,
    scope: Option<ScopeId>,
}

#[derive(Debug, Default)]
pub struct Lines {
    /// The main file comes first.
    pub files: Vec<SourceFile>,
    by_name: FxHashMap<String, FileId>,
    instructions: FxHashMap<InstructionId, Frame>,
    calls: FxHashMap<MetadataId, Frame>,
    scopes: FxHashMap<ScopeId, Scope>,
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

    /// Such as `light.hlsli:12`.
    pub fn name(&self, at: Location) -> Option<String> {
        Some(format!("{}:{}", self.files.get(at.file.index())?.short_name(), at.line))
    }

    pub fn stack(&self, id: InstructionId) -> Stack {
        let mut stack: Stack = self.frames(id).copied().collect();
        stack.reverse();
        stack
    }

    /// From the innermost block to the function.
    pub fn scopes_of(&self, frame: &Frame) -> impl Iterator<Item = ScopeId> {
        let parent = |scope: &ScopeId| match self.scopes.get(scope)? {
            Scope::Block { parent } => *parent,
            Scope::Function(_) => None,
        };
        std::iter::successors(frame.scope, parent).take(MAX_SCOPE_DEPTH)
    }

    pub fn function_of(&self, frame: &Frame) -> &str {
        match self.scopes_of(frame).last().and_then(|it| self.scopes.get(&it)) {
            Some(Scope::Function(name)) if !name.is_empty() => name,
            _ => "a function without a name",
        }
    }

    fn frames(&self, id: InstructionId) -> impl Iterator<Item = &Frame> {
        let caller = |frame: &&Frame| self.calls.get(&frame.call?.0);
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
        let (call, scope) = (at.inlined_at.map(CallId), self.scope(at.scope));
        self.lines.instructions.insert(id, Frame { location, column: at.column, call, scope });
        let mut next = at.inlined_at;
        while let Some(call) = next.filter(|call| !self.lines.calls.contains_key(call))
            && let Some(node) = self.module.debug_node(call)
        {
            let line = node.int("line").and_then(|it| it.try_into().ok()).unwrap_or(0);
            let location = self.location(node.reference("scope"), line);
            next = node.reference("inlinedAt");
            let column = node.int("column").and_then(|it| it.try_into().ok()).unwrap_or(0);
            let scope = self.scope(node.reference("scope"));
            self.lines
                .calls
                .insert(call, Frame { location, column, call: next.map(CallId), scope });
        }
    }

    /// Learns a scope, and those around it.
    fn scope(&mut self, innermost: Option<MetadataId>) -> Option<ScopeId> {
        let mut next = innermost.map(ScopeId);
        while let Some(id) = next.take().filter(|id| !self.lines.scopes.contains_key(id))
            && let Some(node) = self.module.debug_node(id.0)
        {
            let scope = if node.kind == DebugKind::Subprogram {
                let name = self.module.string(node.reference("name")).unwrap_or_default();
                Scope::Function(name.chars().take(MAX_NAME_CHARS).collect())
            } else {
                next = node.reference("scope").map(ScopeId);
                Scope::Block { parent: next }
            };
            self.lines.scopes.insert(id, scope);
        }
        innermost.map(ScopeId)
    }

    fn location(&mut self, scope: Option<MetadataId>, line: u32) -> Option<Location> {
        self.location_in(self.module.debug_node(scope)?.reference("file")?, line)
    }

    /// Where a variable or a member is declared.
    pub fn location_of(&mut self, node: &DebugNode) -> Option<Location> {
        self.location_in(node.reference("file")?, node.int("line")?.try_into().ok()?)
    }

    fn location_in(&mut self, file: MetadataId, line: u32) -> Option<Location> {
        let (module, by_name) = (self.module, &self.lines.by_name);
        let file = *self.files.entry(file).or_insert_with(|| {
            let name = module.string(module.debug_node(file)?.reference("filename"))?;
            by_name.get(&plain_path(name)).copied()
        });
        (line > 0).then_some(Location { file: file?, line })
    }
}
