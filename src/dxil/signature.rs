//! The values that pass between stages.

use super::ComponentType;
use super::coded::coded_enum;

coded_enum! {
    /// A semantic that Direct3D itself gives a meaning to.
    SystemValue {
        1 VertexId "SV_VertexID",
        2 InstanceId "SV_InstanceID",
        3 Position "SV_Position",
        4 RenderTargetArrayIndex "SV_RenderTargetArrayIndex",
        5 ViewportArrayIndex "SV_ViewportArrayIndex",
        6 ClipDistance "SV_ClipDistance",
        7 CullDistance "SV_CullDistance",
        8 OutputControlPointId "SV_OutputControlPointID",
        9 DomainLocation "SV_DomainLocation",
        10 PrimitiveId "SV_PrimitiveID",
        11 GsInstanceId "SV_GSInstanceID",
        12 SampleIndex "SV_SampleIndex",
        13 IsFrontFace "SV_IsFrontFace",
        14 Coverage "SV_Coverage",
        15 InnerCoverage "SV_InnerCoverage",
        16 Target "SV_Target",
        17 Depth "SV_Depth",
        18 DepthLessEqual "SV_DepthLessEqual",
        19 DepthGreaterEqual "SV_DepthGreaterEqual",
        20 StencilRef "SV_StencilRef",
        21 DispatchThreadId "SV_DispatchThreadID",
        22 GroupId "SV_GroupID",
        23 GroupIndex "SV_GroupIndex",
        24 GroupThreadId "SV_GroupThreadID",
        25 TessFactor "SV_TessFactor",
        26 InsideTessFactor "SV_InsideTessFactor",
        27 ViewId "SV_ViewID",
        28 Barycentrics "SV_Barycentrics",
        29 ShadingRate "SV_ShadingRate",
        30 CullPrimitive "SV_CullPrimitive",
        31 StartVertexLocation "SV_StartVertexLocation",
        32 StartInstanceLocation "SV_StartInstanceLocation",
    }
}

coded_enum! {
    /// How a value varies over a primitive. Direct3D's "linear" is perspective-correct.
    Interpolation {
        0 Undefined "",
        1 Constant "nointerpolation",
        2 Linear "linear",
        3 LinearCentroid "centroid",
        4 NoPerspective "noperspective",
        5 NoPerspectiveCentroid "noperspective centroid",
        6 LinearSample "sample",
        7 NoPerspectiveSample "noperspective sample",
    }
}

/// One input or output: `rows` registers of `columns` components.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SignatureElement {
    /// What `LoadInput`, `StoreOutput` and their kin call this element; also its position.
    pub id: u32,
    /// The semantic without its index, such as `TEXCOORD`.
    pub semantic: String,
    /// One for each row.
    pub semantic_indices: Vec<u32>,
    /// `None` for a semantic of the user's own.
    pub system_value: Option<SystemValue>,
    pub component: ComponentType,
    pub interpolation: Interpolation,
    /// 1 to 32.
    pub rows: u32,
    /// 1 to 4.
    pub columns: u32,
    /// `None` for a system value that takes no register.
    pub start_row: Option<u32>,
    pub start_column: Option<u32>,
    /// The geometry shader stream, 0 to 3.
    pub stream: u32,
}

impl SignatureElement {
    /// The semantic index of the first row.
    pub fn semantic_index(&self) -> u32 {
        self.semantic_indices.first().copied().unwrap_or(0)
    }
}

/// An entry point's three element lists, each indexed by [`SignatureElement::id`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signatures {
    pub input: Vec<SignatureElement>,
    pub output: Vec<SignatureElement>,
    /// A hull shader's per-patch outputs, a domain shader's per-patch inputs, or a mesh shader's
    /// per-primitive outputs.
    pub patch_constant: Vec<SignatureElement>,
}
