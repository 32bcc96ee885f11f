//! Types as WGSL spells them.

use super::{Module, Type, TypeDecl, TypeId};

macro_rules! of_each_size {
    ($before:literal, $($after:literal),*) => {
        [$([concat!($before, 2, $after), concat!($before, 3, $after), concat!($before, 4, $after)]),*]
    };
}

/// In the order of `Scalar`, then by lanes.
const VECTORS: [[&str; 3]; 10] =
    of_each_size!("vec", "<bool>", "<u16>", "<i16>", "u", "i", "<u64>", "<i64>", "h", "f", "<f64>");
/// By rows, then by columns.
const MATRICES: [[&str; 3]; 3] = of_each_size!("mat", "x2f", "x3f", "x4f");

impl Type {
    /// The name of a scalar, a vector or a matrix.
    #[inline]
    pub fn name(self) -> Option<&'static str> {
        let size = |count: u8| usize::from(count).wrapping_sub(2);
        match self {
            Self::Scalar(scalar) => Some(scalar.name()),
            Self::Vector(scalar, lanes) => VECTORS[scalar as usize].get(size(lanes)).copied(),
            Self::Matrix { columns, rows } => MATRICES.get(size(rows))?.get(size(columns)).copied(),
            Self::Void | Self::Handle | Self::Declared(_) => None,
        }
    }
}

impl Module {
    pub fn type_name(&self, ty: Type) -> String {
        let mut name = String::with_capacity(32);
        self.write_type_name(ty, &mut name);
        name
    }

    pub fn write_type_name(&self, ty: Type, out: &mut String) {
        let Type::Declared(id) = ty else {
            return match ty.name() {
                Some(name) => out.push_str(name),
                None => out.push_str(&ty.to_string()),
            };
        };
        let (opening, element, count) = match self[id] {
            TypeDecl::Struct { ref name, .. } | TypeDecl::Opaque(ref name) => {
                return out.push_str(name);
            }
            TypeDecl::Array { element, count } => ("array<", element, count),
            TypeDecl::BindingArray { element, count } => ("binding_array<", element, Some(count)),
            TypeDecl::Atomic(scalar) => ("atomic<", Type::Scalar(scalar), None),
        };
        out.push_str(opening);
        self.write_type_name(element, out);
        if let Some(count) = count {
            out.push_str(", ");
            out.push_str(itoa::Buffer::new().format(count));
        }
        out.push('>');
    }

    /// The inverse of [`Self::type_name`]; void for a type that is not declared.
    pub(super) fn type_named(&self, name: &str) -> Type {
        if let Some(ty) = Type::parse(name) {
            return ty;
        }
        let declared = (0..self.types.len() as u32).map(|id| Type::Declared(TypeId(id)));
        let matrices =
            (2..=4).flat_map(|columns| (2..=4).map(move |rows| Type::Matrix { columns, rows }));
        let mut spelled = String::new();
        let has_name = |&ty: &Type| {
            spelled.clear();
            self.write_type_name(ty, &mut spelled);
            spelled == name
        };
        // A helper mostly returns what was declared just before it.
        matrices.chain(declared.rev()).find(has_name).unwrap_or(Type::Void)
    }
}
