//! Whether the `Kind` and `Stride` of each view are those that the shaders declare.

use std::collections::{BTreeMap, BTreeSet};

use super::description::kind_name;
use super::read::quoted;
use super::{BufferView, InputError, Setup, Survey, View};
use crate::dxil::{ResourceKind, ResourceShape};
use crate::interface::Declarations;

impl Setup {
    /// `surveys` tell what is read from fixed places of a heap.
    ///
    /// A view may be seen by several stages, or through arrays that overlap in a heap. It is then
    /// enough that one of them agrees with it.
    pub fn check_kinds(
        &mut self,
        shaders: &[Declarations],
        surveys: &[Survey],
    ) -> Result<(), InputError> {
        let mut uses = Vec::new();
        for Declarations { entry, resources, .. } in shaders {
            for (_, resource) in resources.iter() {
                let bound = self.sources.of(resource, entry.stage);
                uses.extend(bound.map(|it| (entry.stage, it, resource.shape, resource.is_array())));
            }
        }
        for survey in surveys {
            uses.extend(survey.fixed_heap_places().filter_map(|(source, shape)| {
                Some((
                    survey.stage,
                    (source, self.sources.get(source, survey.stage)?),
                    shape,
                    false,
                ))
            }));
        }
        let (mut agreed, mut contradicted) = (BTreeSet::new(), BTreeMap::new());
        for (stage, (source, id), shape, is_array) in uses {
            let View::Buffer(view) = &self[id] else { continue };
            let Some((given, declared)) = self.contradiction(view, shape) else {
                agreed.insert(id);
                continue;
            };
            let name = quoted(&self.buffers[view.buffer.0].name);
            let message =
                format!("{name} has {given}, but the {stage} shader declares {source} {declared}");
            contradicted.entry(id).or_insert((view.line.error(message), is_array));
        }
        for (id, (error, is_array)) in contradicted {
            if !agreed.contains(&id) {
                return Err(error);
            }
            let note = format!("{}; a `Visibility` gives each stage its own", error.message);
            self.notes.extend((!is_array).then_some(note));
        }
        Ok(())
    }

    /// What the description says, and what the shader does.
    fn contradiction(&self, view: &BufferView, shape: ResourceShape) -> Option<(String, String)> {
        if !stands_for(view.kind, shape.kind) {
            let given = format!("`Kind: {}`", kind_name(view.kind, view.is_writable));
            return Some((given, format!("as {shape}")));
        }
        let (given, declared) = self.buffers[view.buffer.0].stride.zip(shape.stride)?;
        (given != declared)
            .then(|| (format!("`Stride: {given}`"), format!("with elements of {declared} bytes")))
    }
}

/// The suite has one kind of texture, so the 2D kinds stand for all that are made of layers.
fn stands_for(described: ResourceKind, declared: ResourceKind) -> bool {
    use ResourceKind::*;
    match (described, declared) {
        (Texture2D | Texture2DArray, _) => declared.is_texture() && declared != Texture3D,
        // Samples may also be given as the buffer that holds them in WGSL.
        (TypedBuffer, TBuffer | Texture2DMs | Texture2DMsArray) => true,
        _ => described == declared,
    }
}
