//! All that a host needs to run a translation.

use super::{Document, Linked, Translation};

impl Document {
    /// The manifest of one of its translations, as JSON.
    pub fn manifest(&self, translation: &Translation) -> String {
        serde_json::json!({ "version": 1, "entryPoint": translation.entry_name() }).to_string()
    }
}

impl Linked {
    /// The manifests of the vertex and the pixel shader, each of which describes the whole pipeline.
    pub fn manifests(&self, vertex: &Document, pixel: &Document) -> [String; 2] {
        [vertex.manifest(&self.vertex), pixel.manifest(&self.pixel)]
    }
}
