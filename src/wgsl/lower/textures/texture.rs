//! A bound texture, and the helpers that are written for its type.

use super::operands::Lanes;
use crate::dxil::ResourceKind;
use crate::interface::{Access, Dimension, Slot, TextureShape};
use crate::ir::*;
use crate::wgsl::lower::bindings::bound_place;

#[derive(Clone, Copy)]
pub struct Texture {
    pub global: GlobalId,
    pub slot: Slot,
    pub form: Form,
    /// How many channels its format is known to have; 4 where that is unknown.
    pub channels: usize,
    pub is_filterable: bool,
    /// Which of a `binding_array`, or absent.
    pub element: Value,
}

/// All that a texture's WGSL type says.
#[derive(Clone, Copy)]
pub struct Form {
    pub shape: TextureShape,
    pub class: TextureClass,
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
    pub fn ty(self) -> TextureType {
        let Self { shape: TextureShape { dimension, is_multisampled, .. }, class, scalar } = self;
        TextureType { dimension, is_multisampled, class, scalar }
    }

    /// Tells this type from all others, in a helper's name.
    fn suffix(self) -> String {
        let dimension = self.ty().dimension_name();
        match self.class {
            TextureClass::Sampled if self.scalar == Scalar::F32 => dimension.to_owned(),
            TextureClass::Sampled => format!("{dimension}_{}", self.scalar.name()),
            TextureClass::Depth => format!("depth_{dimension}"),
            TextureClass::Storage(format, Access::Read) => format!("{dimension}_{}", format.name()),
            TextureClass::Storage(format, _) => format!("{dimension}_{}_rw", format.name()),
        }
    }

    pub fn has_mips(self) -> bool {
        !self.shape.is_multisampled && !matches!(self.class, TextureClass::Storage(..))
    }

    pub fn texel_type(self) -> Type {
        Type::Vector(self.scalar, 4)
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
        b.built_in(BuiltIn::TextureDimensions, ty, &[place, level])
    }

    /// Calls `textureNumLevels` or its like.
    pub fn count(self, b: &mut Builder<'_>, built_in: BuiltIn) -> Value {
        let place = self.place(b);
        b.built_in(built_in, Type::U32, &[place])
    }

    /// Calls a helper on this texture. `write` is given the texture's spelling, and returns the
    /// parameters after the first, and the statements.
    ///
    /// naga cannot pass an element of a `binding_array`, nor apply an atomic to a parameter, so such
    /// a texture gets helpers of its own.
    pub fn call_helper(
        self,
        b: &mut Builder<'_>,
        verb: &'static str,
        effect: Effect,
        result: Type,
        args: &[Value],
        write: impl FnOnce(&mut HelperWriter<'_>, &str) -> (Vec<(&'static str, Type)>, String),
    ) -> Value {
        let is_atomic = matches!(self.form.class, TextureClass::Storage(_, Access::Atomic));
        let is_passed = self.element == Value::ABSENT && !is_atomic;
        let first = if is_passed { self.place(b) } else { self.element };
        let first = Some(first).filter(|&first| first != Value::ABSENT);
        let args: Args = first.into_iter().chain(args.iter().copied()).collect();
        b.call_accessor((self.global, verb), &args, |b| {
            let name_hint = match is_passed {
                true => [verb, "_", &self.form.suffix()].concat(),
                false => [verb, "_in_", &b.module[self.global].name].concat(),
            };
            b.module.helper(&name_hint, effect, b.origin, |w| {
                let (param, spelling) = match first {
                    None => (None, w.global(self.global)),
                    Some(_) if is_passed => (Some(("t", w.module[self.global].ty)), "t".to_owned()),
                    Some(_) => (Some(("slot", Type::U32)), w.global(self.global) + "[slot]"),
                };
                let (mut params, body) = write(w, &spelling);
                params.splice(..0, param);
                w.signature(&params, result) + " {\n    " + &body + "\n}"
            })
        })
    }
}
