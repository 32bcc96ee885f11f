//! Where a resource is bound, as HLSL writes it: `t3` or `t3,space1`.

use std::fmt;
use std::str::FromStr;

use super::coded::coded_enum;

coded_enum! {
    /// One of Direct3D's four register files.
    #[non_exhaustive]
    #[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
    ResourceClass {
        /// Read-only textures and buffers: `t` registers.
        0 Srv "shader resource view",
        /// Writable textures and buffers: `u` registers.
        1 Uav "unordered access view",
        /// Constant buffers: `b` registers.
        2 Cbv "constant buffer",
        /// Samplers: `s` registers.
        3 Sampler "sampler",
    }
}

impl ResourceClass {
    /// The letter that starts a register of this class.
    pub fn letter(self) -> char {
        match self {
            Self::Srv => 't',
            Self::Uav => 'u',
            Self::Cbv => 'b',
            Self::Sampler => 's',
        }
    }
}

/// One shader register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Register {
    pub class: ResourceClass,
    pub space: u32,
    pub index: u32,
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { class, space, index } = *self;
        match space {
            0 => f.pad(&format!("{}{index}", class.letter())),
            _ => f.pad(&format!("{}{index},space{space}", class.letter())),
        }
    }
}

/// Text that names no register.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a register: write b, t, u or s and a number, as in t3 or u0,space1")]
pub struct ParseRegisterError(String);

impl FromStr for Register {
    type Err = ParseRegisterError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        parse(&text.to_ascii_lowercase()).ok_or_else(|| ParseRegisterError(text.to_owned()))
    }
}

impl serde::Serialize for Register {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Register {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

fn parse(text: &str) -> Option<Register> {
    let (register, space) = text.split_once(',').unwrap_or((text, "space0"));
    let space = number(space.trim().strip_prefix("space")?)?;
    (0..).map_while(ResourceClass::from_code).find_map(|class| {
        let index = number(register.trim().strip_prefix(class.letter())?)?;
        Some(Register { class, space, index })
    })
}

fn number(digits: &str) -> Option<u32> {
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn registers_print_as_they_parse() {
        for text in ["b0", "t3", "u7,space1", "s4294967295,space4294967295"] {
            assert_eq!(text.parse::<Register>().unwrap().to_string(), text);
        }
        assert_eq!("T3, space0".parse::<Register>().unwrap().to_string(), "t3");
    }

    #[test]
    fn other_text_is_refused() {
        for text in
            ["", "t", "3", "x3", "t-1", "t+1", "t3,", "t3,1", "t3,space", "t4294967296", "é"]
        {
            assert!(text.parse::<Register>().is_err(), "{text}");
        }
    }
}
