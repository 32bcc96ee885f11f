//! Options as one source states them: a table of `dxlens.toml`, the flags, or the window.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use super::{ProjectError, read_file};
use crate::document::Document;
use crate::dxil::{Register, ResourceClass};
use crate::files::open::search_for_pdb;
use crate::files::paths;
use crate::finding::Allowed;
use crate::profile::{Feature, Features, Format, Limits, Options, Profile, UnknownName};

/// The most elements of an array, and the most slots.
pub const MAX_LENGTH: u32 = 1_000_000;
/// 4096 rows of 16 bytes, in Direct3D.
const MAX_CONSTANT_BYTES: u32 = 65_536;

/// What is `None` or absent is left to the layer below.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layer {
    pub profile: Option<Profile>,
    pub features: Option<Vec<FeatureChoice>>,
    pub limits: Option<NamedLimits>,
    pub allow: Option<Allowed>,
    pub root_signature: Option<RootSignatureFile>,
    /// Folders with PDBs, in the order of the search.
    pub pdb_paths: Vec<PathBuf>,
    pub array_length: Option<u32>,
    pub zero_draw_start: Option<bool>,
    pub dual_source: Option<bool>,
    pub relaxed: Option<bool>,
    pub plain: Option<bool>,
    pub emulation: Option<bool>,
    pub formats: BTreeMap<ResourceKey, Format>,
    pub bounds: BTreeMap<ResourceKey, u32>,
    pub slots: BTreeMap<ResourceKey, u32>,
    pub bindings: BTreeMap<ResourceKey, [u32; 2]>,
}

impl Layer {
    /// `later` wins. Its lists replace these, its tables are merged key by key, and its folders of
    /// PDBs come first.
    pub fn cover(&mut self, later: &Self) {
        macro_rules! replace {
            ($($field:ident)*) => {$(
                if later.$field.is_some() {
                    self.$field.clone_from(&later.$field);
                }
            )*};
        }
        replace!(profile features limits allow root_signature array_length);
        replace!(zero_draw_start dual_source relaxed plain emulation);
        self.pdb_paths.splice(0..0, later.pdb_paths.iter().cloned());
        self.formats.extend(later.formats.clone());
        self.bounds.extend(later.bounds.clone());
        self.slots.extend(later.slots.clone());
        self.bindings.extend(later.bindings.clone());
    }

    /// As [`Self::cover`], but features and allowed codes are added.
    pub(super) fn cover_with_flags(&mut self, flags: &Self) {
        let mut flags = flags.clone();
        if let (Some(more), Some(known)) = (&mut flags.features, &self.features) {
            more.extend(known);
        }
        if let (Some(more), Some(known)) = (&mut flags.allow, &self.allow) {
            known.iter().for_each(|code| more.set(code, true));
        }
        self.cover(&flags);
    }

    /// A feature that is named although this layer's profile cannot have it.
    pub fn foreign_feature(&self) -> Option<Feature> {
        let named = self.features.iter().flatten().filter_map(|choice| match *choice {
            FeatureChoice::One(feature) => Some(feature),
            FeatureChoice::All => None,
        });
        named.filter(|_| self.profile == Some(Profile::Browser)).find(|it| !it.is_in_webgpu())
    }

    /// The adapter's own features are for the caller to add.
    pub fn applied_to(&self, base: &Options) -> Options {
        let mut options = base.clone();
        macro_rules! set {
            ($($field:ident)*) => {$(
                if let Some(value) = &self.$field {
                    options.$field.clone_from(value);
                }
            )*};
        }
        set!(profile allow zero_draw_start dual_source relaxed plain emulation);
        options.array_length = self.array_length.or(base.array_length);
        if let Some(named) = &self.limits {
            options.limits = named.limits.clone();
        }
        if let Some(choices) = &self.features {
            let is_browser = options.profile == Profile::Browser;
            let is_chosen = |&feature: &Feature| {
                choices.contains(&FeatureChoice::One(feature))
                    || choices.contains(&FeatureChoice::All)
                        && (feature.is_in_webgpu() || !is_browser)
            };
            options.features = Features::all().iter().filter(is_chosen).collect();
        }
        for (key, &format) in &self.formats {
            match key {
                ResourceKey::Register(register) => options.formats.insert(*register, format),
                ResourceKey::Name(name) => options.formats_by_name.insert(name.clone(), format),
            };
        }
        for (key, &bound) in &self.bounds {
            match key.constant_buffer() {
                Some(register) => options.bound.insert(register, bound),
                None => options.bounds_by_name.insert(key.to_string(), bound),
            };
        }
        options.slots.extend(self.slots.iter().map(|(key, &count)| (key.to_string(), count)));
        options.bindings.extend(self.bindings.iter().map(|(key, &slot)| (key.to_string(), slot)));
        options
    }

    /// Gives the document its PDB from the search paths, and the root signature that is named.
    pub fn attach(&self, document: &mut Document) -> Result<(), ProjectError> {
        search_for_pdb(document, &self.pdb_paths);
        let Some(file) = &self.root_signature else { return Ok(()) };
        document.use_root_signature(&file.bytes).map_err(|error| {
            let (place, path) = (&file.named_at, file.path.display());
            ProjectError(format!("{place}: {path} gives no root signature: {error}"))
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FeatureChoice {
    All,
    One(Feature),
}

impl FeatureChoice {
    /// To name this feature is to state that the targets are blended so. `all` states nothing.
    pub const DUAL_SOURCE: Self = Self::One(Feature::DualSourceBlending);
}

impl FromStr for FeatureChoice {
    type Err = UnknownName;

    fn from_str(text: &str) -> Result<Self, UnknownName> {
        Ok(if text == "all" { Self::All } else { Self::One(text.parse()?) })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct NamedLimits {
    pub limits: Limits,
    /// `None` for `default` and `desktop`.
    pub file: Option<PathBuf>,
}

impl NamedLimits {
    /// `default`, `desktop`, or a file from `folder`.
    pub fn read(name: &Path, folder: &Path) -> Result<Self, String> {
        match name.to_str() {
            Some("default") => return Ok(Self { limits: Limits::default(), file: None }),
            Some("desktop") => return Ok(Self { limits: Limits::desktop(), file: None }),
            _ => {}
        }
        let path = folder.join(name);
        let bytes = read_file(&path)
            .map_err(|error| format!("{error}; limits are `default`, `desktop` or a JSON file"))?;
        let limits = Limits::from_json(&bytes)
            .map_err(|error| format!("{} gives no limits: {error}", path.display()))?;
        Ok(Self { limits, file: Some(paths::real(&path)) })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct RootSignatureFile {
    pub path: PathBuf,
    bytes: Arc<[u8]>,
    /// The flag, or the line of `dxlens.toml`.
    named_at: String,
}

impl RootSignatureFile {
    pub fn read(path: PathBuf, named_at: String) -> Result<Self, String> {
        Ok(Self { bytes: read_file(&path)?.into(), path, named_at })
    }
}

/// What a format, a bound, a count of slots or a binding is for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ResourceKey {
    Register(Register),
    /// Of a resource, or of a type that a heap is read as.
    Name(String),
}

impl ResourceKey {
    pub fn constant_buffer(&self) -> Option<Register> {
        match *self {
            Self::Register(register) if register.class == ResourceClass::Cbv => Some(register),
            _ => None,
        }
    }

    pub fn format(&self, name: &str) -> Result<Format, String> {
        match self {
            Self::Register(register @ Register { class, .. })
                if !matches!(class, ResourceClass::Srv | ResourceClass::Uav) =>
            {
                Err(format!("{register} is a {class}: only t and u registers have formats"))
            }
            _ => name.parse().map_err(|error: UnknownName| error.to_string()),
        }
    }

    /// `None` stands for what is no whole number.
    pub fn bound(&self, number: Option<u32>) -> Result<u32, String> {
        let (max, what, unit) = match self.constant_buffer() {
            Some(_) => (MAX_CONSTANT_BYTES, "size", " bytes"),
            None => (MAX_LENGTH, "bound", ""),
        };
        let number = number.filter(|number| (1..=max).contains(number));
        number.ok_or_else(|| format!("the {what} must be from 1 to {max}{unit}"))
    }
}

impl FromStr for ResourceKey {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        match text.parse::<Register>() {
            Ok(register) => Ok(Self::Register(register)),
            Err(error) if text.is_empty() || text.contains(',') && !text.contains('<') => {
                Err(error.to_string())
            }
            Err(_) => Ok(Self::Name(text.to_owned())),
        }
    }
}

impl fmt::Display for ResourceKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Register(register) => write!(f, "{register}"),
            Self::Name(name) => f.write_str(name),
        }
    }
}
