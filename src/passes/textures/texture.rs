//! A bound texture, and the helpers that are written for its type.

use super::operands::Lanes;
use crate::dxil::ResourceKind;
use crate::interface::{Access, Dimension, Slot, TextureShape};
use crate::ir::{Args, Builder, Effect, GlobalId, Scalar, Type, Value, Want};
use crate::passes::bindings::bound_place;
use crate::profile::Format;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Sampled,
    Depth,
    Storage(Format, Access),
}

#[derive(Clone, Copy)]
pub struct Texture {
    pub global: GlobalId,
    pub slot: Slot,
    pub form: Form,
    /// How many channels its format is known to have; 4 where that is unknown.
    pub channels: usize,
    /// Which of a `binding_array`, or absent.
    pub element: Value,
}

/// All that a texture's WGSL type says.
#[derive(Clone, Copy)]
pub struct Form {
    pub shape: TextureShape,
    pub class: Class,
    pub scalar: Scalar,
}

pub fn shape_of(kind: ResourceKind) -> TextureShape {
    use ResourceKind as K;
    let dimension = match kind {
        K::Texture1DArray | K::Texture2DArray | K::Texture2DMsArray => Dimension::D2Array,
        K::Texture3D => Dimension::D3,
        K::TextureCube => Dimension::Cube,
        K::TextureCubeArray => Dimension::CubeArray,
        _ => Dimension::D2,
    };
    let is_promoted = matches!(kind, K::Texture1D | K::Texture1DArray);
    TextureShape { dimension, is_multisampled: kind.is_multisampled(), is_promoted }
}

impl TextureShape {
    pub(super) fn is_arrayed(self) -> bool {
        matches!(self.dimension, Dimension::D2Array | Dimension::CubeArray)
    }

    pub(super) fn is_cube(self) -> bool {
        matches!(self.dimension, Dimension::Cube | Dimension::CubeArray)
    }

    /// The coordinates that Direct3D gives, without the layer.
    pub(super) fn coordinate_count(self) -> usize {
        match self.dimension {
            _ if self.is_promoted => 1,
            Dimension::D2 | Dimension::D2Array => 2,
            Dimension::D3 | Dimension::Cube | Dimension::CubeArray => 3,
        }
    }

    /// The lanes of `textureDimensions`.
    pub(super) fn size_count(self) -> usize {
        if self.dimension == Dimension::D3 { 3 } else { 2 }
    }

    /// Direct3D's coordinates as a WGSL vector: a promoted texture's second one is `filler`.
    pub(super) fn vector(self, b: &mut Builder<'_>, lanes: &[Value], filler: Value) -> Value {
        let lanes: Lanes =
            lanes.iter().copied().chain(self.is_promoted.then_some(filler)).collect();
        b.compose(&lanes)
    }
}

impl Form {
    fn dimension(self) -> &'static str {
        match self.shape.dimension {
            _ if self.shape.is_multisampled => "multisampled_2d",
            Dimension::D2 => "2d",
            Dimension::D2Array => "2d_array",
            Dimension::D3 => "3d",
            Dimension::Cube => "cube",
            Dimension::CubeArray => "cube_array",
        }
    }

    pub fn wgsl_type(self) -> String {
        let dimension = self.dimension();
        match self.class {
            Class::Sampled => format!("texture_{dimension}<{}>", self.scalar.name()),
            Class::Depth => format!("texture_depth_{dimension}"),
            Class::Storage(format, access) => {
                format!("texture_storage_{dimension}<{}, {}>", format.name(), access_name(access))
            }
        }
    }

    /// Tells this type from all others, in a helper's name.
    fn suffix(self) -> String {
        let dimension = self.dimension();
        match self.class {
            Class::Sampled if self.scalar == Scalar::F32 => dimension.to_owned(),
            Class::Sampled => format!("{dimension}_{}", self.scalar.name()),
            Class::Depth => format!("depth_{dimension}"),
            Class::Storage(format, Access::Read) => format!("{dimension}_{}", format.name()),
            Class::Storage(format, _) => format!("{dimension}_{}_rw", format.name()),
        }
    }

    pub fn has_mips(self) -> bool {
        !self.shape.is_multisampled && !matches!(self.class, Class::Storage(..))
    }

    pub fn texel_type(self) -> Type {
        Type::Vector(self.scalar, 4)
    }
}

fn access_name(access: Access) -> &'static str {
    match access {
        Access::Read => "read",
        Access::Write => "write",
        Access::ReadWrite => "read_write",
        Access::Atomic => "atomic",
    }
}

impl Texture {
    pub fn at(self, element: Value) -> Self {
        Self { element, ..self }
    }

    pub fn place(self, b: &mut Builder<'_>) -> Value {
        bound_place(b, self.global, self.element)
    }

    /// The size of a mip level that exists, or of the first where `level` is absent.
    pub fn size(self, b: &mut Builder<'_>, level: Value) -> Value {
        let (place, ty) = (self.place(b), Type::of(Scalar::U32, self.form.shape.size_count()));
        b.built_in("textureDimensions", Effect::Pure, ty, &[(place, Want::Any), (level, Want::Any)])
    }

    /// Calls `textureNumLevels` or its like.
    pub fn count(self, b: &mut Builder<'_>, built_in: &'static str) -> Value {
        let place = self.place(b);
        b.built_in(built_in, Effect::Pure, Type::U32, &[(place, Want::Any)])
    }

    /// Calls a helper on this texture. `write` is given the texture's spelling, and returns what
    /// follows the first parameter.
    ///
    /// naga cannot pass an element of a `binding_array`, nor apply an atomic to a parameter, so such
    /// a texture gets helpers of its own.
    pub fn call_helper(
        self,
        b: &mut Builder<'_>,
        verb: &'static str,
        effect: Effect,
        args: &[Value],
        write: impl FnOnce(&str) -> String,
    ) -> Value {
        let is_atomic = matches!(self.form.class, Class::Storage(_, Access::Atomic));
        let is_passed = self.element == Value::ABSENT && !is_atomic;
        let first = if is_passed { self.place(b) } else { self.element };
        let first = Some(first).filter(|&first| first != Value::ABSENT);
        let args: Args = first.into_iter().chain(args.iter().copied()).collect();
        b.call_accessor((self.global, verb), &args, |b| {
            let global = b.module[self.global].name.clone();
            let wish = match is_passed {
                true => [verb, "_", &self.form.suffix()].concat(),
                false => [verb, "_in_", &global].concat(),
            };
            b.module.helper(&wish, effect, b.origin, |_, name| {
                let (param, spelling) = match first {
                    None => (String::new(), global),
                    Some(_) if is_passed => {
                        (format!("t: {}, ", self.form.wgsl_type()), "t".to_owned())
                    }
                    Some(_) => ("slot: u32, ".to_owned(), global + "[slot]"),
                };
                ["fn ", name, "(", &param, &write(&spelling)].concat()
            })
        })
    }
}
