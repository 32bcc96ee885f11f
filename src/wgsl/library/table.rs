//! What each function of `assets/helpers` takes, gives and calls. A test holds each row to its text.

use crate::ir::{BuiltIn, Effect, Flow, Scalar, Type};

const BOOL: Type = Type::BOOL;
const U32: Type = Type::U32;
const I32: Type = Type::I32;
const F32: Type = Type::F32;
const VEC2F: Type = Type::Vector(Scalar::F32, 2);
const VEC2U: Type = Type::Vector(Scalar::U32, 2);
const VEC3F: Type = Type::Vector(Scalar::F32, 3);
const VEC3U: Type = Type::Vector(Scalar::U32, 3);
const VEC4F: Type = Type::Vector(Scalar::F32, 4);
const VEC4U: Type = Type::Vector(Scalar::U32, 4);

pub struct Declaration {
    pub name: &'static str,
    pub params: &'static [Type],
    pub result: Type,
    pub effect: Effect,
    pub calls: &'static [Library],
    /// Those that are not pure.
    pub built_ins: &'static [BuiltIn],
    pub flow: Flow,
}

macro_rules! library {
    (@flow) => { Flow::Straight };
    (@flow $flow:ident) => { Flow::$flow };
    ($($variant:ident $name:literal ($($param:ident)*) $result:ident $effect:ident [$($call:ident)*] [$($built_in:ident)*] $($flow:ident)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Library { $($variant,)* }

        impl Library {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn declaration(self) -> &'static Declaration {
                const ROWS: &[Declaration] = &[$(Declaration {
                    name: $name,
                    params: &[$($param),*],
                    result: $result,
                    effect: Effect::$effect,
                    calls: &[$(Library::$call),*],
                    built_ins: &[$(BuiltIn::$built_in),*],
                    flow: library!(@flow $($flow)?),
                },)*];
                &ROWS[self as usize]
            }
        }
    };
}

// variant, name, parameters, result, effect, helpers called, built-ins called, flow
library! {
    MulHighU32 "mul_high_u32" (U32 U32) U32 Pure [] [];
    MulHighI32 "mul_high_i32" (I32 I32) I32 Pure [MulHighU32] [];
    FirstBitHighU32 "first_bit_high_u32" (U32) U32 Pure [] [];
    FirstBitHighI32 "first_bit_high_i32" (I32) I32 Pure [FirstBitHighU32] [];
    ExtractU32 "extract_u32" (U32 U32 U32) U32 Pure [] [];
    ExtractI32 "extract_i32" (U32 U32 I32) I32 Pure [] [];
    InsertU32 "insert_u32" (U32 U32 U32 U32) U32 Pure [] [];
    Msad "msad" (U32 U32 U32) U32 Pure [] [];
    F32tof16 "f32tof16" (F32) U32 Pure [] [];
    F16tof32 "f16tof32" (U32) F32 Pure [] [];
    RoundToHalf "round_to_half" (F32) F32 Pure [] [];
    RemainderF32 "remainder_f32" (F32 F32) F32 Pure [] [];
    FlushDenormal "flush_denormal" (F32) F32 Pure [] [];
    DoubleAbs "double_abs" (VEC2U) VEC2U Pure [] [];
    DoubleNegate "double_negate" (VEC2U) VEC2U Pure [] [];
    DoubleIsZero "double_is_zero" (VEC2U) BOOL Pure [DoubleAbs] [];
    DoubleIsFinite "double_is_finite" (VEC2U) BOOL Pure [DoubleAbs] [];
    DoubleIsInf "double_is_inf" (VEC2U) BOOL Pure [DoubleAbs] [];
    DoubleIsNan "double_is_nan" (VEC2U) BOOL Pure [U64Less DoubleAbs] [];
    DoubleIsNormal "double_is_normal" (VEC2U) BOOL Pure [DoubleAbs] [];
    DoubleEqual "double_equal" (VEC2U VEC2U) BOOL Pure [DoubleIsNan DoubleIsZero] [];
    DoubleLess "double_less" (VEC2U VEC2U) BOOL Pure [I64Less I64NegateIf DoubleAbs DoubleIsNan] [];
    DoubleLessEqual "double_less_equal" (VEC2U VEC2U) BOOL Pure [DoubleLess DoubleEqual] [];
    DoubleMin "double_min" (VEC2U VEC2U) VEC2U Pure [DoubleLess DoubleIsNan] [];
    DoubleMax "double_max" (VEC2U VEC2U) VEC2U Pure [DoubleLess DoubleIsNan] [];
    DoubleSaturate "double_saturate" (VEC2U) VEC2U Pure [DoubleMin DoubleMax] [];
    DoubleDigits "double_digits" (VEC2U) VEC2U Pure [U64Shl U64LeadingZeros] [];
    DoubleExponent "double_exponent" (VEC2U) I32 Pure [U64LeadingZeros DoubleAbs] [];
    NearestDouble "nearest_double" (U32 I32 VEC2U) VEC2U Pure [U64LeadingZeros U64Scale U64Shr U64Add] [];
    DoubleAdd "double_add" (VEC2U VEC2U) VEC2U Pure [U64Less DoubleAbs DoubleExponent U64Scale DoubleDigits U64Add I64NegateIf NearestDouble DoubleIsFinite DoubleNegate] [];
    DoubleSub "double_sub" (VEC2U VEC2U) VEC2U Pure [DoubleAdd DoubleNegate] [];
    U128Add "u128_add" (VEC4U VEC4U) VEC4U Pure [U64Add U64Less] [];
    U128Product "u128_product" (VEC2U VEC2U) VEC4U Pure [MulHighU32 U128Add] [];
    U128Shrink "u128_shrink" (VEC4U I32) VEC4U Pure [U64Scale U64Shr] [];
    DoubleUnboundedProduct "double_unbounded_product" (VEC2U VEC2U) VEC2U Pure [DoubleIsNan DoubleIsZero] [];
    DoubleMul "double_mul" (VEC2U VEC2U) VEC2U Pure [U128Product DoubleDigits NearestDouble DoubleExponent DoubleUnboundedProduct DoubleIsFinite] [];
    DoubleFma "double_fma" (VEC2U VEC2U VEC2U) VEC2U Pure [U128Product DoubleDigits DoubleExponent U128Shrink U128Add U64LeadingZeros NearestDouble DoubleUnboundedProduct DoubleIsNan DoubleNegate DoubleIsFinite] [];
    DoubleDiv "double_div" (VEC2U VEC2U) VEC2U Pure [DoubleIsFinite DoubleIsZero DoubleIsNan DoubleDigits U64Less U64Shl U64Sub U64Add NearestDouble DoubleExponent] [];
    U64ToDouble "u64_to_double" (VEC2U) VEC2U Pure [NearestDouble] [];
    I64ToDouble "i64_to_double" (VEC2U) VEC2U Pure [NearestDouble I64Abs] [];
    F32ToDouble "f32_to_double" (F32) VEC2U Pure [NearestDouble] [];
    DoubleToF32 "double_to_f32" (VEC2U) F32 Pure [DoubleIsNan NearestF32 DoubleExponent DoubleDigits] [];
    DoubleToHalf "double_to_half" (VEC2U) F32 Pure [RoundToHalf DoubleToF32] [];
    DoubleToU64 "double_to_u64" (VEC2U) VEC2U Pure [DoubleExponent DoubleIsNan U64Shr U64Shl DoubleDigits] [];
    DoubleToI64 "double_to_i64" (VEC2U) VEC2U Pure [I64Saturate DoubleToU64 DoubleAbs] [];
    DoubleToU32 "double_to_u32" (VEC2U) U32 Pure [DoubleToU64] [];
    DoubleToI32 "double_to_i32" (VEC2U) I32 Pure [DoubleToU32 DoubleAbs] [];
    U64Add "u64_add" (VEC2U VEC2U) VEC2U Pure [] [];
    U64Sub "u64_sub" (VEC2U VEC2U) VEC2U Pure [] [];
    U64Mul "u64_mul" (VEC2U VEC2U) VEC2U Pure [MulHighU32] [];
    U64Less "u64_less" (VEC2U VEC2U) BOOL Pure [] [];
    I64Less "i64_less" (VEC2U VEC2U) BOOL Pure [] [];
    U64Shl "u64_shl" (VEC2U U32) VEC2U Pure [] [];
    U64Shr "u64_shr" (VEC2U U32) VEC2U Pure [] [];
    I64Shr "i64_shr" (VEC2U U32) VEC2U Pure [U64Shr] [];
    I64NegateIf "i64_negate_if" (VEC2U U32) VEC2U Pure [U64Sub] [];
    I64Abs "i64_abs" (VEC2U) VEC2U Pure [I64NegateIf] [];
    U64LeadingZeros "u64_leading_zeros" (VEC2U) U32 Pure [] [];
    U64DivRem "u64_div_rem" (VEC2U VEC2U) VEC4U Pure [U64LeadingZeros U64Shl U64Less U64Sub U64Add] [];
    U64Div "u64_div" (VEC2U VEC2U) VEC2U Pure [U64DivRem] [];
    U64Rem "u64_rem" (VEC2U VEC2U) VEC2U Pure [U64DivRem] [];
    I64Div "i64_div" (VEC2U VEC2U) VEC2U Pure [I64NegateIf U64Div I64Abs] [];
    I64Rem "i64_rem" (VEC2U VEC2U) VEC2U Pure [I64NegateIf U64Rem I64Abs] [];
    U64Scale "u64_scale" (VEC2U I32) VEC2U Pure [U64Shl U64Shr] [];
    NearestF32 "nearest_f32" (U32 I32 VEC2U) F32 Pure [U64LeadingZeros U64Scale] [];
    U64ToF32 "u64_to_f32" (VEC2U) F32 Pure [NearestF32] [];
    I64ToF32 "i64_to_f32" (VEC2U) F32 Pure [NearestF32 I64Abs] [];
    F32ToU64 "f32_to_u64" (F32) VEC2U Pure [] [];
    I64Saturate "i64_saturate" (VEC2U U32) VEC2U Pure [I64NegateIf] [];
    F32ToI64 "f32_to_i64" (F32) VEC2U Pure [I64Saturate F32ToU64] [];
    MipLevel2d "mip_level_2d" (VEC2U VEC2F VEC2F) F32 Pure [] [];
    MipLevel3d "mip_level_3d" (VEC3U VEC3F VEC3F) F32 Pure [] [];
    MipLevelCube "mip_level_cube" (VEC2U VEC3F VEC3F VEC3F) F32 Pure [MipLevel3d] [];
    SamplePosition "sample_position" (U32 U32) VEC2F Pure [] [];
    CentroidPosition "centroid_position" (U32 U32) VEC2F Pure [SamplePosition] [];
    OwnSamplePosition "own_sample_position" (VEC4F VEC2F) VEC2F Pure [] [];
    StepInPixel "step_in_pixel" (VEC4F VEC2F) VEC2F Pure [] [];
    TexelIndex "texel_index" (VEC4U VEC4U U32) U32 Pure [] [];
    ToUnorm "to_unorm" (F32 F32) U32 Pure [] [];
    ToSnorm "to_snorm" (F32 F32) I32 Pure [ToUnorm] [];
    HalfToUfloat "half_to_ufloat" (U32 U32) U32 Pure [] [];
    WaveIsFirst "wave_is_first" () BOOL Convergent [] [SubgroupExclusiveAdd];
    WaveLowest "wave_lowest" (VEC4U) U32 Convergent [] [];
    WaveHas "wave_has" (VEC4U U32) BOOL Convergent [] [];
    WaveOnly "wave_only" (U32) VEC4U Convergent [] [];
    WaveWithout "wave_without" (VEC4U U32) VEC4U Convergent [WaveOnly] [];
    WaveLanesBelow "wave_lanes_below" (U32) VEC4U Convergent [WaveOnly] [];
    WaveCount "wave_count" (VEC4U) U32 Convergent [] [];
    WaveLaneIndex "wave_lane_index" () U32 Convergent [WaveWithout WaveLowest] [SubgroupBallot SubgroupExclusiveAdd] Branches;
    WaveLeader "wave_leader" (BOOL) U32 Convergent [WaveLowest] [SubgroupBallot];
    WaveMatch "wave_match" (U32) VEC4U Convergent [WaveLowest] [SubgroupBallot SubgroupShuffle] Branches;
    WaveQuadRead "wave_quad_read" (U32 U32) U32 Convergent [] [QuadBroadcast];
}
