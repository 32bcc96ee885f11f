//! A document under the user's names, and their notes in what it is printed as.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::Document;
use crate::dxil::{Layout, Marked, Markup, Reflection, Register, ResourceId};
use crate::hlsl::DeclaredResource;
use crate::print::SourceMap;
use crate::profile::Options;

/// In a struct that is like `owner`, the member at `offset` gets `name`.
struct Renaming<'a> {
    /// A struct whose layout is only guessed is no type that others share.
    only_in: Option<ResourceId>,
    owner: &'a Layout,
    offset: u32,
    name: &'a str,
}

fn rename_members(layout: &mut Layout, renamings: &[&Renaming<'_>]) {
    let own: Vec<_> = renamings.iter().filter(|it| it.owner == layout).collect();
    match layout {
        Layout::Array { element, .. } => rename_members(element, renamings),
        Layout::Struct { members, .. } => {
            for member in members {
                rename_members(&mut member.layout, renamings);
                if let Some(renaming) = own.iter().find(|it| it.offset == member.offset) {
                    renaming.name.clone_into(&mut member.name);
                }
            }
        }
        _ => {}
    }
}

impl Document {
    /// The same shader, whose texts have these names and notes. A run is not affected: its inputs
    /// keep the names that the shader came with.
    pub(crate) fn with_markup(&self, markup: Arc<Markup>) -> Self {
        let plain = Self {
            bytes: self.bytes.clone(),
            module: self.module.clone(),
            program: self.program.clone(),
            entries: self.entries.clone(),
            listing: OnceLock::new(),
            reflection: self.reflection().clone().into(),
            debugging: self.debugging.unread(),
            given_root_signature: self.given_root_signature.clone(),
            markup: Arc::default(),
            renamed: None,
        };
        Self { renamed: Some(plain.rename(&markup)), markup, ..plain }
    }

    pub(crate) fn markup(&self) -> &Arc<Markup> {
        &self.markup
    }

    /// The reflection under the user's names.
    pub(crate) fn shown_reflection(&self) -> &Reflection {
        self.renamed.as_ref().unwrap_or_else(|| self.reflection())
    }

    /// What names are kept by: the compiler's hash of the code, which stripping leaves as it is.
    pub(crate) fn shader_hash(&self) -> String {
        self.container().shader_hash().map_or_else(|| self.source_hash(), hex::encode)
    }

    pub(crate) fn resource_at(&self, register: Register) -> Option<ResourceId> {
        let resources = &self.program.resources;
        resources.iter().map(|it| it.0).find(|&id| resources.linked_register(id) == register)
    }

    /// What the decompiler makes of each resource, if reflection lacks a name or a layout.
    pub(crate) fn guessed_resources(&self) -> Vec<DeclaredResource> {
        match self.shown_reflection().is_complete(&self.program) {
            true => Vec::new(),
            false => self.decompile().map(|it| it.resources).unwrap_or_default(),
        }
    }

    fn rename(&self, markup: &Markup) -> Reflection {
        let (reflected, guessed) = (self.reflection(), OnceLock::new());
        let guess =
            |id: ResourceId| guessed.get_or_init(|| self.guessed_resources()).get(id.index());
        let (mut renamed, mut renamings) = (reflected.clone(), Vec::new());
        for (marked, remark) in markup {
            let Marked::Member(register, offsets) = marked else { continue };
            let Some(id) = self.resource_at(*register) else { continue };
            let own = reflected[id].layout.as_ref();
            let Some(layout) = own.or_else(|| guess(id)?.layout.as_ref()) else { continue };
            let Some((owner, member)) = layout.member(offsets) else { continue };
            renamed.resources_mut()[id.index()].layout = Some(layout.clone());
            let (only_in, offset) = (own.is_none().then_some(id), member.offset);
            renamings.extend(remark.name.as_ref().map(|name| Renaming {
                only_in,
                owner,
                offset,
                name,
            }));
        }
        for ((id, _), resource) in self.program.resources.iter().zip(renamed.resources_mut()) {
            let marked = Marked::Resource(self.program.resources.linked_register(id));
            let name = markup.get(&marked).and_then(|remark| remark.name.clone());
            if let Some(layout) = &mut resource.layout {
                let own = renamings.iter().filter(|it| it.only_in.is_none_or(|only| only == id));
                rename_members(layout, &own.collect::<Vec<_>>());
                // A `cbuffer` is told from a `ConstantBuffer` by having its struct's name.
                let old =
                    resource.name.as_ref().or_else(|| Some(&guessed.get()?.get(id.index())?.name));
                if let (Layout::Struct { name: own, .. }, Some(name)) = (layout, &name)
                    && old == Some(own)
                {
                    own.clone_from(name);
                }
            }
            resource.name = name.or(resource.name.take());
        }
        renamed
    }

    /// What is stated of a resource by its name goes on holding under the new one.
    pub(super) fn renamed_options<'a>(&self, options: &'a Options) -> Cow<'a, Options> {
        let (mut renamed, Some(shown)) = (Cow::Borrowed(options), &self.renamed) else {
            return Cow::Borrowed(options);
        };
        for (id, _) in self.program.resources.iter() {
            let (Some(old), Some(new)) = (&self.reflection()[id].name, &shown[id].name) else {
                continue;
            };
            if let Some(&format) = options.formats_by_name.get(old) {
                renamed.to_mut().formats_by_name.insert(new.clone(), format);
            }
            if let Some(&bound) = options.bounds_by_name.get(old) {
                renamed.to_mut().bounds_by_name.insert(new.clone(), bound);
            }
        }
        renamed
    }

    /// A comment for each note, and for each name that `text` has no place for.
    pub(super) fn comments(&self, text: &str) -> Vec<(&Marked, String)> {
        if self.markup.is_empty() {
            return Vec::new();
        }
        let words = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        // A name that was taken has a suffix.
        let words: FxHashSet<_> =
            words.flat_map(|word| [word, word.rsplit_once('_').map_or(word, |it| it.0)]).collect();
        let comments = self.markup.iter().filter_map(|(marked, remark)| {
            let missing = remark.name.as_deref().filter(|name| !words.contains(name));
            let subject = match marked {
                Marked::Instruction(_) => missing.map(|name| format!("includes {name}")),
                Marked::Resource(_) => missing.map(str::to_owned),
                Marked::Member(..) if missing.is_none() && remark.note.is_none() => None,
                Marked::Member(register, offsets) => {
                    let layout =
                        self.shown_reflection()[self.resource_at(*register)?].layout.as_ref()?;
                    let name = layout.member(offsets)?.1.name.escape_debug();
                    let byte = offsets.iter().fold(0u32, |sum, &it| sum.saturating_add(it));
                    Some(format!("{name}, at byte {byte}"))
                }
            };
            let parts: Vec<_> = subject.into_iter().chain(remark.comment()).collect();
            (!parts.is_empty()).then(|| (marked, parts.join(": ")))
        });
        comments.collect()
    }

    /// Puts each comment above its instruction, or above the declaration that `declared` finds.
    pub(super) fn insert_comments(
        &self,
        text: &mut String,
        map: &mut SourceMap,
        declared: impl Fn(&str, Register) -> Option<usize>,
    ) {
        let (comments, homes) = (self.comments(text), OnceLock::new());
        let placed = comments.into_iter().filter_map(|(marked, comment)| {
            let at = match marked {
                Marked::Instruction(id) => homes.get_or_init(|| map.homes()).get(id)?.start,
                Marked::Resource(register) | Marked::Member(register, _) => {
                    declared(text, *register)?
                }
            };
            let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
            let indent = &text[start..text.len() - text[start..].trim_start_matches(' ').len()];
            Some((start, format!("{indent}// {comment}\n")))
        });
        let placed = placed.collect();
        map.insert(text, placed);
    }
}
