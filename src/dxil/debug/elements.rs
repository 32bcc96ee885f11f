//! What the source calls each element of an entry point's signatures.
//!
//! Debug info has the name and line of each parameter and member, but no semantics. Those are read
//! from the source's text, beside the name.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lines::{Lines, Location};
use super::types::innermost;
use super::variables::{fields, name_of};
use crate::bitcode::{DebugKind, DebugNode, Metadata, MetadataId, Module};
use crate::dxil::{SignatureElement, Signatures, SystemValue};

/// Of the types around one entry point.
const MAX_TYPES: usize = 512;
const MAX_DEPTH: usize = 8;
const MAX_PARAMETERS: usize = 256;

const DW_TAG_REFERENCE: u64 = 0x10;
const DW_TAG_RESTRICT: u64 = 0x37;

/// Each list is indexed by [`SignatureElement::id`], and empty without debug info.
#[derive(Clone, Debug, Default)]
pub struct ElementNames {
    pub input: Vec<Option<String>>,
    pub output: Vec<Option<String>>,
    pub patch_constant: Vec<Option<String>>,
    /// By semantic, in lower case. Thread ids and their kin are in no signature.
    by_semantic: FxHashMap<String, String>,
}

/// Something that an entry point takes or gives.
#[derive(Clone, Debug)]
pub(super) struct Declared {
    /// A parameter, or a member.
    name: String,
    at: Location,
    is_output: bool,
}

/// By the name of each function that is still one in the code.
pub(super) fn declared(
    module: &Module,
    mut locate: impl FnMut(&DebugNode) -> Option<Location>,
) -> FxHashMap<String, Vec<Declared>> {
    let nodes = || {
        (0..).map(MetadataId).zip(&module.metadata).filter_map(|(id, it)| match it {
            Metadata::Debug(node) => Some((id, node)),
            _ => None,
        })
    };
    let mut parameters: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (_, node) in nodes().filter(|it| it.1.kind == DebugKind::LocalVariable) {
        if node.int("arg").is_some_and(|position| position > 0) {
            parameters.entry(node.reference("scope")).or_default().push(node);
        }
    }
    let mut all = FxHashMap::default();
    for (id, function) in nodes().filter(|it| it.1.kind == DebugKind::Subprogram) {
        let (Some(name), Some(_)) = (name_of(module, function), function.reference("function"))
        else {
            continue;
        };
        let types = module.debug_node(function.reference("type"));
        let types = module.node(types.and_then(|it| it.reference("types"))).unwrap_or_default();
        let mut search =
            Search { module, locate: &mut locate, found: Vec::new(), seen: FxHashSet::default() };
        for (position, &ty) in types.iter().enumerate().take(MAX_PARAMETERS) {
            search.members(ty, position == 0 || is_reference(module, ty), 0);
        }
        for node in parameters.get(&Some(id)).into_iter().flatten().take(MAX_PARAMETERS) {
            search.add(node, is_reference(module, node.reference("type")));
        }
        all.insert(name, search.found);
    }
    all
}

fn is_reference(module: &Module, ty: Option<MetadataId>) -> bool {
    matches!(
        module.debug_node(ty).and_then(|it| it.int("tag")),
        Some(DW_TAG_REFERENCE | DW_TAG_RESTRICT)
    )
}

struct Search<'a> {
    module: &'a Module,
    locate: &'a mut dyn FnMut(&DebugNode) -> Option<Location>,
    found: Vec<Declared>,
    seen: FxHashSet<(Option<MetadataId>, bool)>,
}

impl Search<'_> {
    fn add(&mut self, node: &DebugNode, is_output: bool) {
        if let (Some(name), Some(at)) = (name_of(self.module, node), (self.locate)(node)) {
            self.found.push(Declared { name, at, is_output });
        }
    }

    fn members(&mut self, ty: Option<MetadataId>, is_output: bool, depth: usize) {
        let module = self.module;
        let is_new = self.seen.len() < MAX_TYPES && self.seen.insert((ty, is_output));
        let Some(node) = innermost(module, ty).filter(|_| is_new && depth < MAX_DEPTH) else {
            return;
        };
        let name = name_of(module, node);
        if name.as_ref().is_some_and(|it| it.starts_with("vector<") || it.starts_with("matrix<")) {
            return;
        }
        // Patches and streams hold their struct as a template's argument.
        let arguments = module.node(node.reference("templateParams")).unwrap_or_default();
        for argument in arguments.iter().take(1).filter_map(|&id| module.debug_node(id)) {
            self.members(argument.reference("type"), is_output, depth + 1);
        }
        for field in fields(module, node) {
            self.add(field, is_output);
            self.members(field.reference("baseType"), is_output, depth + 1);
        }
    }
}

/// The semantic in `name[2] : SEMANTIC3`, without its index, and that index.
fn semantic_after<'t>(line: &'t str, name: &str) -> Option<(&'t str, u32)> {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    line.match_indices(name).find_map(|(at, _)| {
        let mut rest = line[at + name.len()..].trim_start();
        while rest.starts_with('[') {
            rest = rest.split_once(']')?.1.trim_start();
        }
        let word = rest.strip_prefix(':')?.trim_start().split(|it| !is_word(it)).next()?;
        let stem = word.trim_end_matches(|it: char| it.is_ascii_digit());
        (!line[..at].ends_with(is_word)).then(|| (stem, word[stem.len()..].parse().unwrap_or(0)))
    })
}

impl ElementNames {
    pub(super) fn of(declared: &[&Declared], signatures: &Signatures, lines: &Lines) -> Self {
        let mut texts: FxHashMap<_, Vec<&str>> = FxHashMap::default();
        let mut known: FxHashMap<_, Vec<&Declared>> = FxHashMap::default();
        for it in declared {
            let Some(file) = lines.files.get(it.at.file.index()) else { continue };
            let text = texts.entry(it.at.file).or_insert_with(|| file.text.lines().collect());
            let line = text.get(it.at.line_index()).copied().unwrap_or_default();
            if let Some((semantic, index)) = semantic_after(line, &it.name) {
                known.entry((semantic.to_ascii_lowercase(), index)).or_default().push(it);
            }
        }
        let names = |elements: &[SignatureElement], is_output: bool| {
            let name = |element: &SignatureElement| {
                let alike = known
                    .get(&(element.semantic.to_ascii_lowercase(), element.semantic_index()))?;
                Some(alike.iter().min_by_key(|it| it.is_output != is_output)?.name.clone())
            };
            elements.iter().map(name).collect()
        };
        Self {
            input: names(&signatures.input, false),
            output: names(&signatures.output, true),
            patch_constant: names(&signatures.patch_constant, true),
            by_semantic: known
                .iter()
                .filter(|it| it.0.1 == 0)
                .map(|(key, alike)| (key.0.clone(), alike[0].name.clone()))
                .collect(),
        }
    }

    pub fn of_system_value(&self, value: SystemValue) -> Option<&str> {
        self.by_semantic.get(&value.to_string().to_ascii_lowercase()).map(String::as_str)
    }
}

#[cfg(test)]
mod tests {
    use super::semantic_after;

    #[test]
    fn a_semantic_is_read_beside_its_name() {
        let line =
            "struct V { float2 buv : A; float2 uv:TEXCOORD12; float4 w [2] : Weights; float x; };";
        assert_eq!(semantic_after(line, "uv"), Some(("TEXCOORD", 12)));
        assert_eq!(semantic_after(line, "w"), Some(("Weights", 0)));
        assert_eq!(semantic_after(line, "x"), None);
    }
}
