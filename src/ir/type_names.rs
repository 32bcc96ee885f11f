//! The names of types in the IR's text, which are also WGSL's.

use super::{Module, TextureClass, TextureType, Type, TypeDecl};
use crate::interface::{Access, Dimension};

macro_rules! of_each_size {
    ($before:literal, $($after:literal),*) => {
        [$([concat!($before, 2, $after), concat!($before, 3, $after), concat!($before, 4, $after)]),*]
    };
}

/// In the order of `Scalar`, then by lanes.
const VECTORS: [[&str; 3]; 10] =
    of_each_size!("vec", "<bool>", "<u16>", "<i16>", "u", "i", "<u64>", "<i64>", "h", "f", "<f64>");
/// Indexed by rows, then by columns.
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
            TypeDecl::Struct { ref name, .. } => return out.push_str(name),
            TypeDecl::Texture(texture) => return texture.write_name(out),
            TypeDecl::Sampler { is_comparison: false } => return out.push_str("sampler"),
            TypeDecl::Sampler { is_comparison: true } => return out.push_str("sampler_comparison"),
            TypeDecl::AccelerationStructure => return out.push_str("acceleration_structure"),
            TypeDecl::RayQuery => return out.push_str("ray_query"),
            TypeDecl::Array { element, count } => ("array<", element, count),
            TypeDecl::BindingArray { element, count } => ("binding_array<", element, count),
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
}

impl TextureType {
    pub fn dimension_name(self) -> &'static str {
        match self.dimension {
            _ if self.is_multisampled => "multisampled_2d",
            Dimension::D2 => "2d",
            Dimension::D2Array => "2d_array",
            Dimension::D3 => "3d",
            Dimension::Cube => "cube",
            Dimension::CubeArray => "cube_array",
        }
    }

    fn write_name(self, out: &mut String) {
        let dimension = self.dimension_name();
        match self.class {
            TextureClass::Sampled => {
                out.extend(["texture_", dimension, "<", self.scalar.name(), ">"])
            }
            TextureClass::Depth => out.extend(["texture_depth_", dimension]),
            TextureClass::Storage(format, access) => {
                let access = match access {
                    Access::Read => "read",
                    Access::Write => "write",
                    Access::ReadWrite => "read_write",
                    Access::Atomic => "atomic",
                };
                out.extend(["texture_storage_", dimension, "<", format.name(), ", ", access, ">"]);
            }
        }
    }
}
