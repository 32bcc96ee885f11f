//! A vertex and a pixel shader, translated as the stages of one pipeline.

use super::{Document, Entry, Status, Translation};
use crate::profile::Options;
use crate::wgsl::{NextStage, Pipeline};

/// A vertex and a pixel shader whose varyings are matched by semantic, and whose bindings fit one
/// pipeline layout.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Linked {
    /// Fitted to the pixel shader. Its findings explain each mismatch between the two.
    pub vertex: Translation,
    /// The same whichever vertex shader it follows.
    pub pixel: Translation,
}

impl Linked {
    /// Translates both stages. Where they do not fit together, the vertex stage is refused.
    pub fn new(vertex: (&Document, &Entry), pixel: (&Document, &Entry), options: &Options) -> Self {
        let options = &Options { is_linked: true, ..options.clone() };
        let signature = vertex.0.root_signature().ok().flatten();
        let pipeline = Pipeline { next_stage: None, root_signature: signature.as_ref() };
        let translation = pixel.0.translate_stage(pixel.1, options, pipeline);
        let vertex = vertex.0.translate_before(vertex.1, options, pixel, &translation);
        Self { vertex, pixel: translation }
    }

    /// The worse of the two.
    pub fn status(&self) -> Status {
        self.vertex.status().max(self.pixel.status())
    }
}

impl Document {
    /// Translates a vertex shader to fit `translation`, which is that of the pixel shader `next`.
    pub(super) fn translate_before(
        &self,
        entry: &Entry,
        options: &Options,
        next: (&Document, &Entry),
        translation: &Translation,
    ) -> Translation {
        if !self.entries().contains(entry) || !next.0.entries().contains(next.1) {
            return self.translate(entry, options);
        }
        let (own, pixel) = (self.declarations(entry), next.0.declarations(next.1));
        let next = NextStage {
            interface: translation.interface(),
            signature: &pixel.entry.signatures.input,
            shares: &|source| own.shares_with(&pixel, source),
        };
        let root_signature = own.root_signature.as_ref().or(pixel.root_signature.as_ref());
        self.translate_stage(entry, options, Pipeline { next_stage: Some(next), root_signature })
    }
}
