//! The functions that a target language provides. One row holds all that any pass knows of each.

use super::Effect;
use super::uniformity::Rule;

/// A fact about a built-in, beyond its effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    /// Several calls on scalars can be one on a vector.
    LaneWise,
    /// Its result differs between threads, even where they pass the same arguments.
    PerThread,
    /// It asks for the size of its operand, and reads none of the contents.
    SizeOnly,
    /// It touches only the state of its own invocation.
    Private,
    /// A call may stand alone, with its result unused.
    Ignorable,
    NoResult,
}

/// The sign that an integer operand of a built-in must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandSign {
    Any,
    Signed,
    Unsigned,
    /// That of the call's result.
    Result,
    /// That of the atomic or the texture in the first operand.
    Held,
}

macro_rules! built_ins {
    ($($variant:ident $name:literal $effect:ident [$($rule:ident)?] [$($property:ident)*] ($($sign:ident)*);)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
        pub enum BuiltIn { $($variant,)* }

        impl BuiltIn {
            #[cfg(test)]
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn effect(self) -> Effect {
                match self { $(Self::$variant => Effect::$effect,)* }
            }

            /// The rule that allows it only in uniform control flow, if there is one.
            pub fn rule(self) -> Option<Rule> {
                let rules: &[Rule] = match self { $(Self::$variant => &[$(Rule::$rule)?],)* };
                rules.first().copied()
            }

            pub fn is(self, property: Property) -> bool {
                let all: &[Property] = match self { $(Self::$variant => &[$(Property::$property),*],)* };
                all.contains(&property)
            }

            /// One for each operand, the optional ones included.
            pub fn signs(self) -> &'static [OperandSign] {
                match self { $(Self::$variant => &[$(OperandSign::$sign),*],)* }
            }
        }
    };
}

// variant, name, effect, uniformity rule, properties, the sign of each operand
built_ins! {
    ArrayLength "arrayLength" Pure [] [SizeOnly] (Any);
    TextureNumLayers "textureNumLayers" Pure [] [SizeOnly] (Any);
    TextureNumLevels "textureNumLevels" Pure [] [SizeOnly] (Any);
    TextureNumSamples "textureNumSamples" Pure [] [SizeOnly] (Any);
    TextureDimensions "textureDimensions" Pure [] [SizeOnly] (Any Any);
    Length "length" Pure [] [] (Any);
    Normalize "normalize" Pure [] [] (Any);
    Fract "fract" Pure [] [] (Any);
    Sin "sin" Pure [] [] (Any);
    Cos "cos" Pure [] [] (Any);
    Tan "tan" Pure [] [] (Any);
    Cross "cross" Pure [] [] (Any Any);
    Reflect "reflect" Pure [] [] (Any Any);
    Clamp "clamp" Pure [] [] (Any Any Any);
    Mix "mix" Pure [] [] (Any Any Any);
    Fma "fma" Pure [] [] (Any Any Any);
    Unpack4x8unorm "unpack4x8unorm" Pure [] [] (Unsigned);
    Unpack4x8snorm "unpack4x8snorm" Pure [] [] (Unsigned);
    Unpack2x16unorm "unpack2x16unorm" Pure [] [] (Unsigned);
    Unpack2x16snorm "unpack2x16snorm" Pure [] [] (Unsigned);
    Dot4U8Packed "dot4U8Packed" Pure [] [] (Unsigned Unsigned);
    Dot4I8Packed "dot4I8Packed" Pure [] [] (Unsigned Unsigned);
    ExtractBits "extractBits" Pure [] [] (Result Unsigned Unsigned);
    InsertBits "insertBits" Pure [] [] (Result Result Unsigned Unsigned);
    DpdxCoarse "dpdxCoarse" Convergent [Derivative] [LaneWise] (Any);
    DpdyCoarse "dpdyCoarse" Convergent [Derivative] [LaneWise] (Any);
    DpdxFine "dpdxFine" Convergent [Derivative] [LaneWise] (Any);
    DpdyFine "dpdyFine" Convergent [Derivative] [LaneWise] (Any);
    TextureSample "textureSample" Convergent [Derivative] [] (Any Any Any Any Signed);
    TextureSampleBias "textureSampleBias" Convergent [Derivative] [] (Any Any Any Any Any Signed);
    TextureSampleCompare "textureSampleCompare" Convergent [Derivative] [] (Any Any Any Any Any Signed);
    TextureSampleLevel "textureSampleLevel" Pure [] [] (Any Any Any Any Any Signed);
    TextureSampleCompareLevel "textureSampleCompareLevel" Pure [] [] (Any Any Any Any Any Signed);
    TextureGather "textureGather" Pure [] [] (Any Any Any Any Any Signed);
    TextureGatherCompare "textureGatherCompare" Pure [] [] (Any Any Any Any Any Signed);
    TextureSampleGrad "textureSampleGrad" Pure [] [] (Any Any Any Any Any Any Signed);
    TextureStore "textureStore" Write [] [NoResult] (Any Any Any Held);
    TextureAtomicAdd "textureAtomicAdd" Write [] [NoResult] (Any Any Any Held);
    TextureAtomicAnd "textureAtomicAnd" Write [] [NoResult] (Any Any Any Held);
    TextureAtomicOr "textureAtomicOr" Write [] [NoResult] (Any Any Any Held);
    TextureAtomicXor "textureAtomicXor" Write [] [NoResult] (Any Any Any Held);
    TextureAtomicMin "textureAtomicMin" Write [] [NoResult] (Any Any Any Held);
    TextureAtomicMax "textureAtomicMax" Write [] [NoResult] (Any Any Any Held);
    AtomicLoad "atomicLoad" Read [] [] (Any);
    AtomicStore "atomicStore" Write [] [PerThread NoResult] (Any Held);
    AtomicAdd "atomicAdd" Write [] [PerThread Ignorable] (Any Held);
    AtomicSub "atomicSub" Write [] [PerThread Ignorable] (Any Held);
    AtomicAnd "atomicAnd" Write [] [PerThread Ignorable] (Any Held);
    AtomicOr "atomicOr" Write [] [PerThread Ignorable] (Any Held);
    AtomicXor "atomicXor" Write [] [PerThread Ignorable] (Any Held);
    AtomicMin "atomicMin" Write [] [PerThread Ignorable] (Any Held);
    AtomicMax "atomicMax" Write [] [PerThread Ignorable] (Any Held);
    AtomicExchange "atomicExchange" Write [] [PerThread Ignorable] (Any Held);
    AtomicCompareExchangeWeak "atomicCompareExchangeWeak" Write [] [PerThread Ignorable] (Any Held Held);
    StorageBarrier "storageBarrier" Barrier [Barrier] [NoResult] ();
    TextureBarrier "textureBarrier" Barrier [Barrier] [NoResult] ();
    WorkgroupBarrier "workgroupBarrier" Barrier [Barrier] [NoResult] ();
    WorkgroupUniformLoad "workgroupUniformLoad" Barrier [Barrier] [] (Any);
    SubgroupAdd "subgroupAdd" Convergent [Subgroup] [LaneWise] (Result);
    SubgroupMul "subgroupMul" Convergent [Subgroup] [LaneWise] (Result);
    SubgroupMin "subgroupMin" Convergent [Subgroup] [LaneWise] (Result);
    SubgroupMax "subgroupMax" Convergent [Subgroup] [LaneWise] (Result);
    SubgroupBroadcastFirst "subgroupBroadcastFirst" Convergent [Subgroup] [LaneWise] (Result);
    QuadSwapX "quadSwapX" Convergent [Subgroup] [LaneWise] (Result);
    QuadSwapY "quadSwapY" Convergent [Subgroup] [LaneWise] (Result);
    QuadSwapDiagonal "quadSwapDiagonal" Convergent [Subgroup] [LaneWise] (Result);
    SubgroupAnd "subgroupAnd" Convergent [Subgroup] [] (Result);
    SubgroupOr "subgroupOr" Convergent [Subgroup] [] (Result);
    SubgroupXor "subgroupXor" Convergent [Subgroup] [] (Result);
    SubgroupAll "subgroupAll" Convergent [Subgroup] [] (Result);
    SubgroupAny "subgroupAny" Convergent [Subgroup] [] (Result);
    SubgroupExclusiveAdd "subgroupExclusiveAdd" Convergent [Subgroup] [PerThread] (Result);
    SubgroupExclusiveMul "subgroupExclusiveMul" Convergent [Subgroup] [PerThread] (Result);
    SubgroupBallot "subgroupBallot" Convergent [Subgroup] [] (Any);
    SubgroupShuffle "subgroupShuffle" Convergent [Subgroup] [] (Result Unsigned);
    QuadBroadcast "quadBroadcast" Convergent [Subgroup] [] (Result Unsigned);
    RayQueryInitialize "rayQueryInitialize" Write [] [Private NoResult] (Any Any Any);
    RayQueryProceed "rayQueryProceed" Write [] [Private] (Any);
    RayQueryTerminate "rayQueryTerminate" Write [] [Private NoResult] (Any);
    RayQueryConfirmIntersection "rayQueryConfirmIntersection" Write [] [Private NoResult] (Any);
    RayQueryGenerateIntersection "rayQueryGenerateIntersection" Write [] [Private NoResult] (Any Any);
    RayQueryGetCandidateIntersection "rayQueryGetCandidateIntersection" Read [] [Private] (Any);
    RayQueryGetCommittedIntersection "rayQueryGetCommittedIntersection" Read [] [Private] (Any);
}
