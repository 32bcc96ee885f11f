//! What is to be translated, and what comes of it.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Overrides, Shader, Source};
use crate::app::code::{CodeText, Language};
use crate::app::job::Same;
use crate::document::{Entry, Linked, Translation};
use crate::dxil::Stage;
use crate::files::Choices;
use crate::finding::{Finding, InstructionId, Site};
use crate::profile::Options;

/// An entry point of an open file.
#[derive(Clone)]
pub struct Peer {
    pub source: Source,
    pub shader: Arc<Shader>,
    pub entry: Entry,
    pub overrides: Overrides,
    pub choices: Choices,
    /// What was on show before it last changed.
    pub previous: Option<Arc<Shader>>,
}

/// All that a translation depends on.
#[derive(Clone, PartialEq)]
pub struct Subject {
    pub shader: Same<Shader>,
    pub entry: Entry,
    pub options: Options,
    /// The other stage, for a linked vertex or pixel shader.
    pub partner: Option<(Same<Shader>, Entry)>,
}

pub struct Output {
    pub shader: Arc<Shader>,
    pub translation: Translation,
    pub code: Arc<CodeText>,
    /// Both stages, one of which is `translation`.
    pub linked: Option<Linked>,
    pub(super) entry: Entry,
    homes: FxHashMap<InstructionId, Range<usize>>,
    pub options: Options,
}

impl Subject {
    pub fn new(
        shader: &Arc<Shader>,
        entry: &Entry,
        options: Options,
        partner: Option<&Peer>,
    ) -> Self {
        let partner = partner.map(|it| (Same(Arc::clone(&it.shader)), it.entry.clone()));
        Self { shader: Same(Arc::clone(shader)), entry: entry.clone(), options, partner }
    }

    /// Leaves naga's verdict, which is slower, for [`Output::ask_naga`].
    pub fn translate(self) -> Output {
        let Self { shader: Same(shader), entry, options, partner } = self;
        let options = Options { validate: false, ..options };
        let (own, is_vertex) = ((&shader.document, &entry), entry.stage() == Stage::Vertex);
        let linked = partner.map(|(Same(other), other_entry)| {
            let other = (&other.document, &other_entry);
            let (vertex, pixel) = if is_vertex { (own, other) } else { (other, own) };
            Linked::new(vertex, pixel, &options)
        });
        let translation = match &linked {
            Some(linked) if is_vertex => linked.vertex.clone(),
            Some(linked) => linked.pixel.clone(),
            None => shader.document.translate(&entry, &options),
        };
        let code = Arc::new(CodeText::new(translation.text().to_owned(), Language::Wgsl));
        let homes = translation.source_map().homes();
        Output { shader, translation, code, linked, entry, homes, options }
    }
}

impl Output {
    pub fn entry(&self) -> &Entry {
        &self.entry
    }

    /// Those of the innermost span at its start, and of every span that starts in it.
    pub fn instructions_in(&self, range: Range<usize>) -> impl Iterator<Item = InstructionId> {
        let map = self.translation.source_map();
        let around = map.at(range.start).map(|(_, ids)| ids).unwrap_or_default();
        around.into_iter().chain(map.first_spans_in(range).map(|(id, _)| id))
    }

    /// The WGSL that best stands for an instruction.
    pub fn home(&self, id: InstructionId) -> Option<Range<usize>> {
        self.homes.get(&id).cloned()
    }

    /// Where the entry point starts, with its attributes and its comment.
    pub fn entry_start(&self) -> usize {
        let (code, head) = (&self.code, format!("\nfn {}(", self.translation.entry_name()));
        let line = code.as_str().rfind(&head).map_or(0, |at| code.line_of(at + 1));
        let above = (0..line).rev().take_while(|&line| code.line(line).starts_with(['@', '/']));
        code.span(above.last().unwrap_or(line)).start
    }

    pub fn ask_naga(&self) -> Option<Finding> {
        self.shader.document.ask_naga(&self.translation, &self.options).err().map(|it| *it)
    }

    /// The WGSL line that declares a resource or a varying.
    pub fn declaration(&self, site: &Site) -> Option<Range<usize>> {
        let (interface, code) = (self.translation.interface(), &self.code);
        let needle = match site {
            Site::Resource(name) => {
                let mut bindings = self.translation.bindings();
                let found = bindings.find(|binding| {
                    binding.name == name
                        || binding.register.is_some_and(|it| it.to_string() == *name)
                })?;
                format!("@group({}) @binding({})", found.group, found.binding)
            }
            Site::Signature(name) => {
                let mut varyings = interface.inputs.iter().chain(&interface.outputs);
                let found = varyings.find(|varying| {
                    varying.semantic == *name
                        || format!("{}{}", varying.semantic, varying.semantic_index) == *name
                })?;
                format!(" {}:", found.name)
            }
            _ => return None,
        };
        Some(code.content(code.line_of(code.as_str().find(&needle)?)))
    }

    pub fn has_refused_partner(&self) -> bool {
        self.linked.as_ref().is_some_and(|linked| linked.status() > self.translation.status())
    }

    /// Where the two stages disagree.
    pub fn mismatches(&self) -> impl Iterator<Item = &Finding> {
        let of_vertex = self.linked.iter().flat_map(|linked| linked.vertex.findings());
        of_vertex.filter(|finding| finding.code.name().starts_with("link-"))
    }

    /// The translation's own and, for a pixel shader, the mismatches that the vertex stage found.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        let is_pixel = self.entry.stage() == Stage::Pixel;
        self.translation.findings().iter().chain(self.mismatches().filter(move |_| is_pixel))
    }
}
