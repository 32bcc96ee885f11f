//! The names that HLSL keeps for itself.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::ir::{Names, Scope};

const KEYWORDS: &str = "\
    asm asm_fragment auto bool break case catch cbuffer centroid char class column_major compile \
    compile_fragment const const_cast continue default delete discard do double dword dynamic_cast \
    else enum explicit export extern false float for friend globallycoherent goto groupshared half \
    if in inline inout int interface line lineadj linear long matrix mutable namespace new \
    nointerpolation noperspective NULL operator out packoffset pass point private protected public \
    register reinterpret_cast reordercoherent return row_major sampler sampler_state shared short \
    signed sizeof snorm static static_cast string struct switch tbuffer technique technique10 \
    technique11 template texture this throw triangle triangleadj true try typedef typename uint \
    uniform union unorm unsigned using vector virtual void volatile while precise ROOT_SIGNATURE";

/// Types, and the functions that the output calls. A variable would hide them.
const PREDECLARED: &str = "\
    abs acos all and any asdouble asfloat asfloat16 asin asint asint16 asuint asuint16 atan ceil \
    clamp cos cosh countbits cross ddx_coarse ddx_fine ddy_coarse ddy_fine dot dot4add_i8packed \
    dot4add_u8packed exp exp2 f16tof32 f32tof16 firstbithigh firstbitlow floor fma fmod frac \
    isfinite isinf isnan length lerp log log2 max min msad4 mul normalize or pow reflect \
    reversebits round rsqrt saturate select sin sinh smoothstep sqrt tan tanh transpose trunc \
    AcceptHitAndEndSearch AppendStructuredBuffer Barrier Buffer BuiltInTriangleIntersectionAttributes \
    ByteAddressBuffer CallShader ConstantBuffer ConsumeStructuredBuffer DispatchMesh \
    DispatchRaysDimensions DispatchRaysIndex GeometryIndex HitKind IgnoreHit InputPatch InstanceID \
    InstanceIndex IsHelperLane LineStream ObjectRayDirection ObjectRayOrigin OutputPatch PointStream \
    PrimitiveIndex RayDesc RayFlags RayQuery RayTCurrent RayTMin ReportHit ResourceDescriptorHeap \
    RWBuffer RWByteAddressBuffer RWStructuredBuffer RWTexture1D RWTexture2D RWTexture3D \
    SamplerComparisonState SamplerDescriptorHeap SamplerState StructuredBuffer Texture Texture1D \
    Texture2D Texture2DArray Texture3D TextureBuffer TextureCube TraceRay TriangleStream \
    WorldRayDirection WorldRayOrigin AllMemoryBarrier AllMemoryBarrierWithGroupSync \
    CheckAccessFullyMapped DeviceMemoryBarrier DeviceMemoryBarrierWithGroupSync \
    EvaluateAttributeAtSample EvaluateAttributeCentroid EvaluateAttributeSnapped GetAttributeAtVertex \
    GetRenderTargetSampleCount GetRenderTargetSamplePosition GroupMemoryBarrier \
    GroupMemoryBarrierWithGroupSync InterlockedAdd InterlockedAnd InterlockedCompareExchange \
    InterlockedCompareStore InterlockedExchange InterlockedMax InterlockedMin InterlockedOr \
    InterlockedXor NonUniformResourceIndex QuadAll QuadAny QuadReadAcrossDiagonal QuadReadAcrossX \
    QuadReadAcrossY QuadReadLaneAt SetMeshOutputCounts WaveActiveAllEqual WaveActiveAllTrue \
    WaveActiveAnyTrue WaveActiveBallot WaveActiveBitAnd WaveActiveBitOr WaveActiveBitXor \
    WaveActiveCountBits WaveActiveMax WaveActiveMin WaveActiveProduct WaveActiveSum WaveGetLaneCount \
    WaveGetLaneIndex WaveIsFirstLane WaveMatch WaveMultiPrefixBitAnd WaveMultiPrefixBitOr \
    WaveMultiPrefixBitXor WaveMultiPrefixCountBits WaveMultiPrefixProduct WaveMultiPrefixSum \
    WavePrefixCountBits WavePrefixProduct WavePrefixSum WaveReadLaneAt WaveReadLaneFirst";

/// Words that are modifiers where a statement or a parameter starts.
const MODIFIERS: &str = "center indices primitives sample vertices";

/// Each word, with the innermost scope in which it is not to be had.
static WORDS: LazyLock<FxHashMap<&str, Scope>> = LazyLock::new(|| {
    let each = |words: &'static str, scope| words.split_whitespace().map(move |it| (it, scope));
    each(PREDECLARED, Scope::Function)
        .chain(each(MODIFIERS, Scope::Function))
        .chain(each(KEYWORDS, Scope::Struct))
        .collect()
});

pub fn of_module() -> Names {
    Names::avoiding(|name, scope| {
        WORDS.get(name).is_some_and(|&innermost| scope <= innermost) || is_number_type(name)
    })
}

/// Such as `uint16_t`, `float3` and `half4x4`.
fn is_number_type(name: &str) -> bool {
    const STEMS: &str = "bool int uint dword half float double min10float min16float min12int \
        min16int min16uint int16_t int32_t int64_t uint16_t uint32_t uint64_t float16_t float32_t \
        float64_t";
    STEMS.split_whitespace().filter_map(|stem| name.strip_prefix(stem)).any(|size| {
        matches!(size.as_bytes(), [] | [b'1'..=b'4'] | [b'1'..=b'4', b'x', b'1'..=b'4'])
    })
}

/// Whether it can stand in the text as it is.
pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|it: char| !it.is_ascii_digit())
        && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
}

/// Games find resources and members by name, so a name stays as it is wherever HLSL allows that.
pub fn claim_exactly(scope: &mut Names, name: &str) -> String {
    if is_identifier(name) && scope.take(name) { name.to_owned() } else { scope.claim(name) }
}

/// `PointLight` gives `pointLight`.
pub fn instance_name(type_name: &str) -> String {
    let mut letters = type_name.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}
