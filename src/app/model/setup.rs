//! The options of each shader: its project's, then the flags, then what the user chose since.

use super::Overrides;
use crate::app::markup::MarkupStore;
use crate::files::{FeatureChoice, Layer, NamedLimits, Projects};
use crate::profile::{Features, Options, Profile};

#[derive(Clone, Default)]
pub struct Setup {
    /// What no layer states.
    pub base: Options,
    pub projects: Projects,
    /// In the toolbar. It holds for all files.
    pub chosen: Layer,
    pub adapter: Option<Features>,
    /// The compiler that the command line names, or else the settings.
    pub dxc: Option<std::path::PathBuf>,
    pub markup: MarkupStore,
}

impl Setup {
    /// `layer` is what [`Projects::layer`] gave for the shader.
    pub fn layer(&self, layer: &Layer) -> Layer {
        let mut layer = layer.clone();
        layer.cover(&self.chosen);
        layer
    }

    pub fn options(&self, layer: &Layer) -> Options {
        let mut options = self.layer(layer).applied_to(&self.base);
        if options.profile == Profile::Adapter && self.chosen.features.is_none() {
            let adapter = self.adapter.unwrap_or_default();
            options.features = options.features.iter().chain(adapter.iter()).collect();
        }
        options
    }

    /// Sets the profile and the features, whatever a file's project says.
    pub fn choose_profile(&mut self, options: &Options) {
        self.chosen.profile = Some(options.profile);
        self.chosen.features = Some(options.features.iter().map(FeatureChoice::One).collect());
    }

    /// Keeps what the toolbar changed.
    pub fn choose(&mut self, before: &Options, after: &Options) {
        let chosen = &mut self.chosen;
        macro_rules! keep {
            ($($field:ident)*) => {$(
                if before.$field != after.$field {
                    chosen.$field = Some(after.$field.to_owned());
                }
            )*};
        }
        keep!(profile allow zero_draw_start dual_source relaxed plain emulation);
        if before.features != after.features {
            chosen.features = Some(after.features.iter().map(FeatureChoice::One).collect());
        }
        if before.array_length != after.array_length {
            chosen.array_length = after.array_length;
        }
        if before.limits != after.limits {
            chosen.limits = Some(NamedLimits { limits: after.limits.clone(), file: None });
        }
    }
}

impl Overrides {
    /// Takes in what has changed in the project file, and keeps the user's other choices.
    pub fn follow(&mut self, before: &Layer, now: &Layer) {
        let [before, now] = [before, now].map(|layer| layer.applied_to(&Options::default()));
        self.bound.retain(|register, _| before.bound.get(register) == now.bound.get(register));
        self.formats.retain(|it, _| before.formats.get(it) == now.formats.get(it));
        self.bound.extend(now.bound.iter().filter(|(at, it)| before.bound.get(at) != Some(it)));
        self.formats
            .extend(now.formats.iter().filter(|(at, it)| before.formats.get(at) != Some(it)));
    }
}
