//! Fills a [`Program`] from a module's `dx.*` metadata.

mod entry;
mod resource;
mod signature;

use rustc_hash::FxHashSet;

use super::tuple::{Result, Tuple};
use super::{
    EntryPoint, Export, MetadataError, Program, ShaderFlags, ShaderModel, Stage, StageState,
    demangle,
};
use crate::bitcode::{Linkage, Module};

pub(super) use resource::read_resources;

/// Over all entry points, which can share one signature.
const MAX_SIGNATURE_ELEMENTS: usize = 1 << 16;

impl Program {
    /// Reads the metadata of a container's DXIL part. No function body is looked at.
    pub fn read(module: &Module) -> Result<Self> {
        let model = Tuple::named(module, "dx.shaderModel")?;
        if model.is_empty() {
            return Err(MetadataError(
                "the module has no dx.shaderModel, so it is not DXIL".into(),
            ));
        }
        let (major, minor) = (model.int(1, "major version")?, model.int(2, "minor version")?);
        let stage = match model.name(0) {
            "vs" => Some(Stage::Vertex),
            "ps" => Some(Stage::Pixel),
            "cs" => Some(Stage::Compute),
            "hs" => Some(Stage::Hull),
            "ds" => Some(Stage::Domain),
            "gs" => Some(Stage::Geometry),
            "ms" => Some(Stage::Mesh),
            "as" => Some(Stage::Amplification),
            "lib" => None,
            _ => return Err(model.invalid("stage")),
        };

        let (flags, entry_points) = read_entry_points(module, stage)?;
        let resources = read_resources(module)?.into_iter().map(|declared| declared.resource);
        Ok(Self {
            shader_model: ShaderModel { major, minor },
            stage,
            target: [
                model.name(0),
                itoa::Buffer::new().format(major),
                itoa::Buffer::new().format(minor),
            ]
            .join("_"),
            flags,
            exports: if stage.is_none() { exports(module, &entry_points) } else { Vec::new() },
            entry_points,
            resources: super::Resources::new(resources.collect()),
        })
    }
}

/// The module's flags, which its first record holds, and its shaders.
fn read_entry_points(
    module: &Module,
    stage: Option<Stage>,
) -> Result<(ShaderFlags, Vec<EntryPoint>)> {
    let records = module.named("dx.entryPoints");
    if stage.is_some() && records.len() != 1 {
        let count = records.len();
        return Err(MetadataError(format!("dx.entryPoints lists {count} shaders, not one")));
    }
    let (mut entry_points, mut elements) = (Vec::new(), 0);
    for id in records {
        let record = Tuple::new(module, Some(*id), "an entry point")?;
        // A library's record without a function describes the library itself.
        if stage.is_none() && record.get(0).is_none() {
            continue;
        }
        let entry = entry::read(record, stage)?;
        let signatures = &entry.signatures;
        elements += signatures.input.len() + signatures.output.len();
        elements += signatures.patch_constant.len();
        if elements > MAX_SIGNATURE_ELEMENTS {
            let limit = MAX_SIGNATURE_ELEMENTS;
            return Err(MetadataError(format!("the signatures have over {limit} elements")));
        }
        entry_points.push(entry);
    }
    Ok((entry::flags(Tuple::named(module, "dx.entryPoints")?)?, entry_points))
}

fn exports(module: &Module, entry_points: &[EntryPoint]) -> Vec<Export> {
    let mut shaders = FxHashSet::default();
    for entry in entry_points {
        shaders.extend(entry.function);
        if let StageState::Hull(hull) = entry.state {
            shaders.insert(hull.patch_constant_function);
        }
    }
    module
        .function_ids()
        .filter(|id| module[*id].body.is_some() && !shaders.contains(id))
        .filter(|id| !matches!(module[*id].linkage, Linkage::Internal | Linkage::Private))
        .map(|function| Export { name: demangle(&module[function].name), function })
        .collect()
}
