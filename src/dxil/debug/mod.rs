//! Debug info: a shader's source files, and the line and variables of each instruction.
//!
//! It lives in a second module, the ILDB part, which is the same code plus calls of `llvm.dbg.*`.
//! Everything here is keyed by the instructions of the DXIL part.

mod calls;
mod elements;
mod lines;
mod matching;
mod statements;
mod types;
mod variables;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::bitcode::{self, InstId, Module};
use crate::container::{self, Container, FourCc, ReadError};
use crate::dxil::{EntryPoint, SourceType, StageState, demangle};
use crate::finding::InstructionId;

#[cfg(test)]
pub use calls::InlinedCall;
pub use calls::{CallIndex, InlinedCalls, Spot};
pub use elements::ElementNames;
pub use lines::{FileId, Lines, Location, Stack};
pub use statements::StatementNames;
pub use variables::{Home, Storage, VariablePart, VectorLane};

#[derive(Debug, Default)]
pub struct DebugInfo {
    pub lines: Lines,
    values: FxHashMap<InstructionId, Vec<VariablePart>>,
    /// For each of those, by its place there. A function that is called twice gives it two.
    homes: FxHashMap<InstructionId, Vec<(usize, Home)>>,
    storage: FxHashMap<InstructionId, Storage>,
    /// The compiler's command line.
    #[cfg(feature = "gui")]
    pub arguments: Vec<String>,
    globals: FxHashMap<String, SourceType>,
    pub inlined: Arc<InlinedCalls>,
    pub statement_names: Arc<StatementNames>,
    /// By function: what it takes and gives.
    declared: FxHashMap<String, Vec<elements::Declared>>,
    /// What could not be used, and why.
    pub damage: Vec<String>,
}

/// The container in a PDB, known to belong to its shader.
#[derive(Clone)]
pub struct Pdb(Vec<u8>);

impl Pdb {
    pub fn for_shader(shader: &Container<'_>, file: &[u8]) -> Result<Self, String> {
        let bytes = container::container_in_pdb(file).map_err(|error| error.to_string())?;
        let bytes = bytes.ok_or("it holds no shader")?;
        let inner = Container::parse(&bytes).map_err(|error| error.to_string())?;
        if let Some(error) = inner.damage.first() {
            return Err(error.to_string());
        }
        match (shader.shader_hash(), inner.shader_hash()) {
            (Some(ours), Some(theirs)) if ours != theirs => {
                Err("its hash is that of another shader".to_owned())
            }
            _ => Ok(Self(bytes)),
        }
    }
}

/// Some compilers list the definitions apart, and some among the arguments too.
#[cfg(feature = "gui")]
fn arguments_in(module: &Module) -> Vec<String> {
    let strings = |name| {
        let operands = module.named(name).iter().filter_map(|&id| module.node(id)).flatten();
        operands.filter_map(|&id| module.string(id))
    };
    let mut arguments: Vec<_> = strings("dx.source.args").map(str::to_owned).collect();
    if !arguments.iter().any(|it| it.starts_with("-D") || it.starts_with("/D")) {
        arguments.extend(strings("dx.source.defines").map(|it| format!("-D{it}")));
    }
    arguments
}

impl DebugInfo {
    /// Never fails: it is empty for a shader without debug info, and notes what it had to leave.
    pub fn read(shader: &Container<'_>, code: &Module, pdb: Option<&Pdb>) -> Self {
        let inner = pdb.and_then(|pdb| Container::parse(&pdb.0).ok());
        let holder = inner.as_ref().unwrap_or(shader);
        let mut info = Self::default();
        let mut note = |error: ReadError| {
            info.damage.push(format!("damaged debug info is left out: {error}"));
        };
        let files = holder.source_files().map_err(&mut note).unwrap_or_default();
        let module = holder.part(FourCc::ILDB).and_then(|part| {
            let program = container::Program::parse(part);
            program.and_then(|program| bitcode::read_program(&program)).map_err(note).ok()
        });
        files.into_iter().for_each(|(name, text)| info.lines.add_file(name, text));
        match &module {
            Some(module) => info.learn(code, module),
            None if !code.named("llvm.dbg.cu").is_empty() => info.learn(code, code),
            None => {}
        }
        #[cfg(feature = "gui")]
        {
            let stored = holder.source_arguments().ok().filter(|it| !it.is_empty());
            info.arguments =
                stored.unwrap_or_else(|| arguments_in(module.as_ref().unwrap_or(code)));
        }
        info
    }

    pub fn has_variables(&self) -> bool {
        !self.values.is_empty() || !self.storage.is_empty()
    }

    /// The parts of variables that hold the instruction's result, at one time or another.
    pub fn variables_of(&self, id: InstructionId) -> &[VariablePart] {
        self.values.get(&id).map_or(&[], Vec::as_slice)
    }

    /// The same parts, once for each place where they can be seen.
    pub fn homes_of(&self, id: InstructionId) -> impl Iterator<Item = (&VariablePart, Home)> {
        let homes = self.homes.get(&id).into_iter().flatten();
        homes.filter_map(move |&(index, home)| Some((self.variables_of(id).get(index)?, home)))
    }

    /// The variable that lives in the memory of an `alloca`.
    pub fn storage_of(&self, id: InstructionId) -> Option<&Storage> {
        self.storage.get(&id)
    }

    /// The type of a static or groupshared variable.
    pub fn type_of_global(&self, name: &str) -> Option<&SourceType> {
        self.globals.get(name)
    }

    /// What the source calls each input and output.
    pub fn element_names(&self, code: &Module, entry: &EntryPoint) -> ElementNames {
        let patch_constants = match entry.state {
            StageState::Hull(hull) => Some(hull.patch_constant_function),
            _ => None,
        };
        let functions = entry.function.into_iter().chain(patch_constants);
        let declared = functions
            .filter_map(|id| self.declared.get(demangle(&code[id].name).rsplit("::").next()?));
        match declared.flatten().collect::<Vec<_>>()[..] {
            [] => ElementNames::default(),
            ref declared => ElementNames::of(declared, &entry.signatures, &self.lines),
        }
    }

    fn learn(&mut self, code: &Module, debug: &Module) {
        self.globals = types::of_globals(debug);
        let mut lines = lines::Reader::new(debug, &mut self.lines);
        let mut variables = variables::Reader::new(debug);
        let by_name: FxHashMap<_, _> =
            debug.functions.iter().filter_map(|it| Some((&it.name, it.body.as_ref()?))).collect();
        let mut unmatched = 0;
        for (function, ours) in (0..).zip(&code.functions) {
            let Some(body) = &ours.body else { continue };
            let Some(&twin) = by_name.get(&ours.name) else {
                unmatched += body.blocks.len();
                continue;
            };
            let pairs = matching::pair((code, body), (debug, twin));
            unmatched += pairs.unmatched_blocks;
            let ours = |id: InstId| Some(InstructionId { function, index: pairs.ours(id)?.0 });
            for id in (0..twin.insts.len() as u32).map(InstId) {
                if let (Some(ours), Some(location)) = (ours(id), twin.location(id)) {
                    lines.place(ours, location);
                }
                let Some(mention) = variables::Mention::at(debug, twin, id) else { continue };
                let Some(subject) = ours(mention.subject) else { continue };
                if mention.is_address {
                    self.storage.extend(variables.storage(twin, &mention).map(|it| (subject, it)));
                } else if let Some(part) = variables.value(&mention) {
                    let parts = self.values.entry(subject).or_default();
                    let index = parts.iter().position(|it| *it == part).unwrap_or(parts.len());
                    if index == parts.len() && index < variables::MAX_ALIASES {
                        parts.push(part);
                    }
                    let (homes, home) =
                        (self.homes.entry(subject).or_default(), (index, mention.home));
                    if homes.len() < 4 * variables::MAX_ALIASES && !homes.contains(&home) {
                        homes.push(home);
                    }
                }
            }
        }
        self.declared = elements::declared(debug, |node| lines.location_of(node));
        self.inlined = Arc::new(InlinedCalls::of(&self.lines));
        self.statement_names = Arc::new(statements::names(&self.lines));
        if unmatched > 0 {
            self.damage.push(format!(
                "the debug info describes other code in {unmatched} blocks, which get no lines"
            ));
        }
    }
}
