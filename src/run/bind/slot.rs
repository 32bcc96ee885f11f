//! How a user names a resource.

use std::fmt;

use super::listed;
use crate::dxil::Register;
use crate::interface::Source;
use crate::run::data::{Result, error};
use crate::run::{Purpose, Schema};

/// A register such as `t3,space1`, or a name in the shader or in the description.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slot(pub String);

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Slot {
    fn source(&self) -> Option<Source> {
        self.0.parse::<Register>().ok().map(Source::Register)
    }

    /// Whether a generated resource is certainly the one that `find` will give, if it gives any.
    pub fn is_for(&self, source: Source, name: &str) -> bool {
        self.source().map_or(self.0 == name, |it| it == source)
    }

    pub fn find<'a>(&self, schemas: &'a [Schema]) -> Result<&'a Schema> {
        let inputs = || schemas.iter().filter(|it| !matches!(it.purpose, Purpose::Drawn(_)));
        let (name, source) = (self.0.as_str(), self.source());
        let tests: [&dyn Fn(&Schema) -> bool; 4] = [
            &|it| source.is_some() && it.source == source,
            &|it| it.name == name,
            &|it| it.declared_name.as_deref() == Some(name),
            &|it| it.purpose == Purpose::Attributes && name.eq_ignore_ascii_case("vertices"),
        ];
        let mut found = tests.iter().map(|test| inputs().filter(|it| test(it)).collect::<Vec<_>>());
        let label = |it: &Schema| match it.source.map(|it| it.to_string()) {
            Some(place) if place != it.name => format!("{} ({place})", it.name),
            _ => it.name.clone(),
        };
        match found.find(|it| !it.is_empty()).as_deref() {
            Some([only]) => Ok(only),
            Some(several) => {
                let names: Vec<_> = several.iter().map(|it| label(it)).collect();
                Err(error(format!("it stands for {}; name one of them", listed(&names))))
            }
            None => Err(error(match inputs().map(label).collect::<Vec<_>>() {
                names if names.is_empty() => "the shader has no buffers or textures".into(),
                names => format!("no buffer or texture is called so; there are {}", listed(&names)),
            })),
        }
    }
}
