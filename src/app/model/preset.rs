//! The profiles that are compared side by side.

use serde::{Deserialize, Serialize};

use crate::profile::{Features, Options, Profile};

/// A profile with a fixed choice of features.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    Native,
    Adapter,
    BrowserAll,
    BrowserCore,
}

impl Preset {
    pub const ALL: [Self; 4] = [Self::Native, Self::Adapter, Self::BrowserAll, Self::BrowserCore];

    pub fn name(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::Adapter => "adapter",
            Self::BrowserAll => "browser all",
            Self::BrowserCore => "browser core",
        }
    }

    pub fn hint(self) -> &'static str {
        match self {
            Self::Native => "wgpu, with all of its extensions",
            Self::Adapter => "wgpu, with what this machine's adapter has",
            Self::BrowserAll => "WebGPU, with every optional feature",
            Self::BrowserCore => "WebGPU, with no optional feature",
        }
    }

    /// `base` under this profile. `None` for the adapter's, while there is no adapter.
    pub fn options(self, base: &Options, adapter: Option<Features>) -> Option<Options> {
        let (profile, features) = match self {
            Self::Native => (Profile::Native, Features::default()),
            Self::Adapter => (Profile::Adapter, adapter?),
            Self::BrowserAll => (Profile::Browser, Features::webgpu()),
            Self::BrowserCore => (Profile::Browser, Features::default()),
        };
        Some(Options { profile, features, ..base.clone() })
    }
}
