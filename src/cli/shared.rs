//! The flags that every command and the window take.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::Failure;
use super::setup::Setup;
use crate::files::{
    FeatureChoice, Layer, MAX_LENGTH, NamedLimits, ProjectChoice, Projects, ResourceKey,
    RootSignatureFile,
};
use crate::finding::Allowed;
use crate::profile::{Format, Profile};

#[derive(Debug, Args)]
#[command(next_help_heading = "Translation")]
pub struct Shared {
    /// Where the WGSL is to run: wgpu with its extensions, core WebGPU, or wgpu on the local adapter
    /// [default: native]
    #[arg(long, global = true, value_parser = profile_parser())]
    profile: Option<Profile>,
    /// Allow an optional feature, such as shader-f16 or subgroups; repeatable
    #[arg(long, global = true, value_name = "NAME|all", value_delimiter = ',')]
    feature: Vec<FeatureChoice>,
    /// The limits of the browser's device; the file is a GPUSupportedLimits [default: default]
    #[arg(long, global = true, value_name = "default|desktop|FILE.json")]
    limits: Option<PathBuf>,
    /// Use the root signature in this file, in place of the shader's own
    #[arg(long, global = true, value_name = "FILE")]
    root_signature: Option<PathBuf>,
    /// Also look for PDBs in this folder; repeatable
    #[arg(long, global = true, value_name = "FOLDER")]
    pdb_path: Vec<PathBuf>,
    /// Choose an entry point of a library, or of HLSL source
    #[arg(long, global = true, value_name = "NAME")]
    pub entry: Option<String>,
    /// Refuse what the profile lacks, such as a number type, instead of emulating it
    #[arg(long, global = true)]
    no_emulation: bool,
    /// Accept the approximation that this finding would refuse, as a warning; repeatable
    #[arg(long, global = true, value_name = "CODE", value_delimiter = ',')]
    allow: Vec<Allowed>,
    /// Skip the passes that only serve readability
    #[arg(long, global = true)]
    plain: bool,
    /// Leave out the guards for NaN, and compute halves as floats
    #[arg(long, global = true)]
    relaxed: bool,
    /// State that every draw starts at vertex 0 and instance 0
    #[arg(long, global = true)]
    zero_draw_start: bool,
    /// The bytes of a constant buffer or the length of an array, by register, name or heap type,
    /// as in b0=256; repeatable
    #[arg(long, global = true, value_name = "RESOURCE=N", value_parser = parse_bound)]
    bound: Vec<(ResourceKey, u32)>,
    /// The format of a typed buffer or storage texture, by register, name or heap type, as in
    /// u0,space1=rgba8unorm; repeatable
    #[arg(long, global = true, value_name = "RESOURCE=FORMAT", value_parser = parse_format)]
    format: Vec<(ResourceKey, Format)>,
    /// A length that no index into a descriptor heap or an unbounded array reaches
    #[arg(long, global = true, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_LENGTH)))]
    array_length: Option<u32>,
    /// Take options from this file [default: the nearest dxlens.toml at or above each shader]
    #[arg(long, global = true, value_name = "FILE", conflicts_with = "no_config")]
    config: Option<PathBuf>,
    /// Read no dxlens.toml
    #[arg(long, global = true)]
    no_config: bool,
}

impl Shared {
    pub fn setup(&self) -> Result<Setup, Failure> {
        let choice = match &self.config {
            _ if self.no_config => ProjectChoice::None,
            Some(path) => ProjectChoice::File(path.clone()),
            None => ProjectChoice::Nearest,
        };
        Setup::new(Projects::new(self.layer().map_err(Failure::new)?, choice))
    }

    fn layer(&self) -> Result<Layer, String> {
        let limits = self.limits.as_ref().map(|name| NamedLimits::read(name, Path::new("")));
        let signature = |path| RootSignatureFile::read(path, "--root-signature".to_owned());
        let allow = self.allow.iter().flat_map(Allowed::iter);
        if let Some(path) = self.pdb_path.iter().find(|it| !it.is_dir()) {
            return Err(format!("--pdb-path: {} is not a folder", path.display()));
        }
        Ok(Layer {
            profile: self.profile,
            features: (!self.feature.is_empty()).then(|| self.feature.clone()),
            limits: limits.transpose()?,
            allow: (!self.allow.is_empty()).then(|| allow.collect()),
            root_signature: self.root_signature.clone().map(signature).transpose()?,
            pdb_paths: self.pdb_path.clone(),
            array_length: self.array_length,
            zero_draw_start: self.zero_draw_start.then_some(true),
            dual_source: self.feature.contains(&FeatureChoice::DUAL_SOURCE).then_some(true),
            relaxed: self.relaxed.then_some(true),
            plain: self.plain.then_some(true),
            emulation: self.no_emulation.then_some(false),
            formats: self.format.iter().cloned().collect(),
            bounds: self.bound.iter().cloned().collect(),
            ..Layer::default()
        })
    }
}

fn profile_parser() -> impl TypedValueParser<Value = Profile> {
    PossibleValuesParser::new(Profile::ALL.iter().map(|profile| profile.name()))
        .try_map(|name| name.parse::<Profile>())
}

fn parse_bound(text: &str) -> Result<(ResourceKey, u32), String> {
    let (key, number) = text.split_once('=').ok_or("write a resource and a size: b0=256")?;
    let key: ResourceKey = key.parse()?;
    key.bound(number.parse().ok()).map(|bound| (key, bound))
}

fn parse_format(text: &str) -> Result<(ResourceKey, Format), String> {
    let (key, name) = text.split_once('=').ok_or("write a resource and a format: u0=rgba8unorm")?;
    let key: ResourceKey = key.parse()?;
    key.format(name).map(|format| (key, format))
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::cli::arguments::Arguments;
    use crate::profile::{Features, Limits, Options};

    fn options(line: &str) -> Options {
        Arguments::parse_from(line.split_whitespace()).shared.setup().unwrap().options(&[]).unwrap()
    }

    #[test]
    fn flags_become_options_on_either_side_of_the_command() {
        let line = "dxlens --profile browser --plain check a --feature all --no-emulation \
            --bound b1=64 --format u0,space1=r32uint --limits desktop --relaxed --zero-draw-start \
            --bound T2,space0=9 --bound lights=4 --format Buffer<uint>=r8uint";
        let expected = Options {
            profile: Profile::Browser,
            features: Features::webgpu(),
            emulation: false,
            plain: true,
            relaxed: true,
            zero_draw_start: true,
            limits: Limits::desktop(),
            bound: [("b1".parse().unwrap(), 64)].into(),
            formats: [("u0,space1".parse().unwrap(), Format::R32Uint)].into(),
            bounds_by_name: [("t2".into(), 9), ("lights".into(), 4)].into(),
            formats_by_name: [("Buffer<uint>".into(), Format::R8Uint)].into(),
            ..Options::default()
        };
        assert_eq!(options(line), expected);
        assert!(options("dxlens --feature dual-source-blending").dual_source);
    }
}
