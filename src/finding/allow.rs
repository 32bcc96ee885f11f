//! The approximations that a user accepts.

use std::collections::BTreeSet;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Class, Code, Severity};

impl Code {
    /// Whether it refuses an approximation that a user may accept instead. Other errors leave no
    /// code that could run.
    pub fn is_allowable(self) -> bool {
        self.severity() == Severity::Error && self.class() == Class::Approximated
    }
}

/// Errors that are reported as warnings, so that their approximations are translated.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "Vec<&str>", try_from = "Vec<String>")]
pub struct Allowed(BTreeSet<Code>);

/// A name that is no code, or the code of an error that cannot be accepted.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NotAllowable {
    #[error("no finding has the code `{0}`; these can be allowed: {all}", all = allowable_names())]
    Unknown(String),
    #[error("`{}` leaves no code that could run; these can be allowed: {}", .0.name(), allowable_names())]
    Fatal(Code),
}

fn allowable_names() -> String {
    Allowed::all().iter().map(Code::name).collect::<Vec<_>>().join(", ")
}

impl Allowed {
    pub fn all() -> Self {
        Code::ALL.iter().copied().collect()
    }

    pub fn contains(&self, code: Code) -> bool {
        self.0.contains(&code)
    }

    pub fn severity_of(&self, code: Code) -> Severity {
        if self.contains(code) { Severity::Warning } else { code.severity() }
    }

    /// Does nothing for a code that is not [allowable](Code::is_allowable).
    pub fn set(&mut self, code: Code, is_allowed: bool) {
        if is_allowed && code.is_allowable() {
            self.0.insert(code);
        } else {
            self.0.remove(&code);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Code> {
        self.0.iter().copied()
    }
}

impl FromIterator<Code> for Allowed {
    fn from_iter<I: IntoIterator<Item = Code>>(codes: I) -> Self {
        Self(codes.into_iter().filter(|code| code.is_allowable()).collect())
    }
}

/// One code's name. A warning's or a note's allows nothing, as those refuse nothing.
impl FromStr for Allowed {
    type Err = NotAllowable;

    fn from_str(name: &str) -> Result<Self, NotAllowable> {
        match Code::ALL.iter().find(|code| code.name().eq_ignore_ascii_case(name)) {
            None => Err(NotAllowable::Unknown(name.escape_debug().to_string())),
            Some(&code) if code.severity() == Severity::Error && !code.is_allowable() => {
                Err(NotAllowable::Fatal(code))
            }
            Some(&code) => Ok([code].into_iter().collect()),
        }
    }
}

impl From<Allowed> for Vec<&'static str> {
    fn from(allowed: Allowed) -> Self {
        allowed.iter().map(Code::name).collect()
    }
}

impl TryFrom<Vec<String>> for Allowed {
    type Error = NotAllowable;

    fn try_from(names: Vec<String>) -> Result<Self, NotAllowable> {
        let each = names.iter().map(|name| name.parse()).collect::<Result<Vec<Self>, _>>()?;
        Ok(each.iter().flat_map(Self::iter).collect())
    }
}
