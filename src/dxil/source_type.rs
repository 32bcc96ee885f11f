//! The HLSL type of a variable, as far as it tells how the compiler took the variable apart.

use super::Layout;

/// Arrays are looked through: flattening moves them innermost.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum SourceType {
    #[default]
    Unknown,
    Scalar,
    Vector(u32),
    /// The length of the vectors that lie whole in memory.
    Matrix(u32),
    /// Its members are unknown where there are none.
    Struct {
        name: String,
        members: Vec<(String, SourceType)>,
    },
}

impl SourceType {
    /// The type in a mangled name such as `?tile@@3PAV?$vector@M$02@@A`.
    pub fn of_symbol(symbol: &str) -> Self {
        let Some((_, ty)) = symbol.split_once("@@3") else { return Self::Unknown };
        // A template's number is written one too low.
        let number_after = |template: &str| {
            let (_, numbers) = ty.split_once(template)?.1.split_once("$0")?;
            Some(numbers.chars().next()?.to_digit(10)? + 1)
        };
        let element = match ty.strip_prefix("PA") {
            Some(inner) => inner.split_once("$$CA").map_or(inner, |(_, element)| element),
            None => ty,
        };
        let known = match element.split_at_checked(1) {
            Some(("V", _)) => number_after("?$vector@")
                .map(Self::Vector)
                .or_else(|| number_after("?$matrix@").map(Self::Matrix)),
            Some(("U", rest)) => rest
                .trim_start_matches("?$")
                .split('@')
                .next()
                .map(|name| Self::Struct { name: name.to_owned(), members: Vec::new() }),
            Some(("M" | "N" | "H" | "I" | "F" | "G" | "_" | "$", _)) => Some(Self::Scalar),
            _ => None,
        };
        known.unwrap_or_default()
    }

    pub fn of_layout(layout: &Layout) -> Self {
        match layout {
            Layout::Scalar(_) => Self::Scalar,
            &Layout::Vector(_, lanes) => Self::Vector(lanes),
            &Layout::Matrix { rows, .. } => Self::Matrix(rows),
            Layout::Array { element, .. } => Self::of_layout(element),
            Layout::Struct { name, members, .. } => {
                let members =
                    members.iter().map(|it| (it.name.clone(), Self::of_layout(&it.layout)));
                Self::Struct { name: name.clone(), members: members.collect() }
            }
        }
    }
}

impl Layout {
    /// The struct of that name, at any depth.
    pub fn find_struct(&self, wanted: &str) -> Option<&Self> {
        match self {
            Self::Struct { name, .. } if name == wanted => Some(self),
            Self::Struct { members, .. } => {
                members.iter().find_map(|member| member.layout.find_struct(wanted))
            }
            Self::Array { element, .. } => element.find_struct(wanted),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::SourceType::{self, *};

    #[test]
    fn a_mangled_name_tells_its_elements() {
        let light = || Struct { name: "Light".into(), members: Vec::new() };
        for (symbol, ty) in [
            ("\x01?tile@@3PAV?$vector@M$02@@A", Vector(3)),
            ("\x01?tile@@3PAV?$vector@$f16@$01@@A", Vector(2)),
            ("\x01?grid@@3PAY07$$CAV?$vector@M$01@@A", Vector(2)),
            ("\x01?mask@@3V?$vector@I$03@@A", Vector(4)),
            ("\x01?bones@@3PAV?$matrix@M$02$03@@A", Matrix(3)),
            ("\x01?lights@@3PAULight@@A", light()),
            ("\x01?one@@3ULight@@A", light()),
            ("\x01?plane@@3PAY07$$CAHA", Scalar),
            ("\x01?cut@@3", Unknown),
            ("offsets", Unknown),
        ] {
            assert_eq!(SourceType::of_symbol(symbol), ty, "{symbol}");
        }
    }
}
