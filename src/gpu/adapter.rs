//! What an adapter offers, and what it lacks for a shader.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Failure, Problem, Verdict};
use crate::interface::{Interface, Need};
use crate::profile::{Features, Format};

/// The graphics device and driver that pipelines are created on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Adapter {
    pub name: String,
    /// The graphics API, such as `vulkan`.
    pub backend: String,
    pub driver: String,
    pub features: Features,
    /// Under their WebGPU names or, for wgpu's own, names in the same style.
    pub limits: BTreeMap<String, u64>,
    pub min_wave_size: u32,
    pub max_wave_size: u32,
    /// Of textures.
    pub lacking_formats: Vec<Format>,
    pub unfilterable_formats: Vec<Format>,
    pub has_border_colours: bool,
}

impl Adapter {
    pub(super) fn check_requirements(&self, interface: &Interface) -> Result<(), Failure> {
        let problems = self.shortfalls(interface);
        if problems.is_empty() {
            return Ok(());
        }
        Err(Failure { verdict: Verdict::Unsupported, problems })
    }

    pub(super) fn check_limit(&self, user: &str, name: &str, value: u64) -> Result<(), Failure> {
        match self.lacks_limit(name, value) {
            Some(lack) => Err(Failure::unsupported(format!("{user} needs {lack}"))),
            None => Ok(()),
        }
    }

    pub(super) fn check_format(&self, format: Format) -> Result<(), Failure> {
        if format.exists_for_textures() && !self.lacking_formats.contains(&format) {
            return Ok(());
        }
        Err(Failure::unsupported(format!("the adapter lacks {} textures", format.name())))
    }

    /// Each requirement of a shader that this adapter does not meet.
    fn shortfalls(&self, interface: &Interface) -> Vec<Problem> {
        let unmet = interface.requirements.iter().filter_map(|requirement| {
            let lack = self.lack(&requirement.need)?;
            let problem = Problem::new(format!("{} needs {lack}", requirement.needed_by));
            Some(Problem { instruction: requirement.instruction, ..problem })
        });
        unmet.collect()
    }

    fn lack(&self, need: &Need) -> Option<String> {
        match *need {
            Need::Feature(feature) => (!self.features.contains(feature))
                .then(|| format!("the feature {}, which the adapter lacks", feature.name())),
            Need::Limit { ref name, value, .. } => self.lacks_limit(name, value.into()),
            // wgpu cannot ask for a size, so every size that the driver may pick has to do.
            Need::WaveSize { min, max } => (self.min_wave_size < min || self.max_wave_size > max)
                .then(|| {
                    let offered = span(self.min_wave_size, self.max_wave_size);
                    format!("a wave size of {}, and the adapter's is {offered}", span(min, max))
                }),
        }
    }

    fn lacks_limit(&self, name: &str, value: u64) -> Option<String> {
        let offered = *self.limits.get(name)?;
        (offered < value).then(|| format!("{name} of {value}, and the adapter's is {offered}"))
    }
}

fn span(min: u32, max: u32) -> String {
    if min == max { min.to_string() } else { format!("{min} to {max}") }
}

impl fmt::Display for Adapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.driver.as_str() {
            "" => write!(f, "{} on {}", self.name, self.backend),
            driver => write!(f, "{} on {}, {driver}", self.name, self.backend),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::interface::Requirement;
    use crate::profile::Feature;

    fn lacks(need: Need) -> Vec<String> {
        let adapter = Adapter {
            name: "test".into(),
            backend: "vulkan".into(),
            driver: String::new(),
            features: [Feature::Subgroups].into_iter().collect(),
            limits: [("maxBindGroups".into(), 4)].into(),
            min_wave_size: 8,
            max_wave_size: 16,
            lacking_formats: Vec::new(),
            unfilterable_formats: Vec::new(),
            has_border_colours: false,
        };
        let requirement = Requirement { need, needed_by: "it".into(), instruction: None };
        let interface = Interface { requirements: vec![requirement], ..Interface::default() };
        adapter.shortfalls(&interface).into_iter().map(|problem| problem.message).collect()
    }

    #[test]
    fn a_shortfall_is_named() {
        let groups = |value| Need::Limit { name: "maxBindGroups".into(), value, default: 4 };
        assert_eq!(lacks(groups(5)), ["it needs maxBindGroups of 5, and the adapter's is 4"]);
        assert_eq!(
            lacks(Need::Feature(Feature::ShaderF64)),
            ["it needs the feature shader-f64, which the adapter lacks"]
        );
        assert_eq!(
            lacks(Need::WaveSize { min: 16, max: 16 }),
            ["it needs a wave size of 16, and the adapter's is 8 to 16"]
        );
        for met in
            [groups(4), Need::Feature(Feature::Subgroups), Need::WaveSize { min: 4, max: 16 }]
        {
            assert!(lacks(met).is_empty());
        }
    }
}
