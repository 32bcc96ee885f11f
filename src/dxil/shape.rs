//! What a resource is, apart from where it is bound.

use std::fmt;

use super::coded::coded_enum;
use super::{ComponentType, ResourceClass};

coded_enum! {
    /// The sort of object behind a handle.
    #[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
    ResourceKind {
        1 Texture1D "Texture1D",
        2 Texture2D "Texture2D",
        3 Texture2DMs "Texture2DMS",
        4 Texture3D "Texture3D",
        5 TextureCube "TextureCube",
        6 Texture1DArray "Texture1DArray",
        7 Texture2DArray "Texture2DArray",
        8 Texture2DMsArray "Texture2DMSArray",
        9 TextureCubeArray "TextureCubeArray",
        10 TypedBuffer "Buffer",
        11 RawBuffer "ByteAddressBuffer",
        12 StructuredBuffer "StructuredBuffer",
        13 CBuffer "cbuffer",
        14 Sampler "SamplerState",
        /// Laid out like a constant buffer, and read like a typed buffer of `uint4` rows.
        15 TBuffer "tbuffer",
        16 AccelerationStructure "RaytracingAccelerationStructure",
        17 FeedbackTexture2D "FeedbackTexture2D",
        18 FeedbackTexture2DArray "FeedbackTexture2DArray",
    }
}

impl ResourceKind {
    /// Whether it is a texture with texels to read, which a feedback texture is not.
    pub fn is_texture(self) -> bool {
        (Self::Texture1D..=Self::TextureCubeArray).contains(&self)
    }

    pub fn is_feedback(self) -> bool {
        matches!(self, Self::FeedbackTexture2D | Self::FeedbackTexture2DArray)
    }

    pub fn is_multisampled(self) -> bool {
        matches!(self, Self::Texture2DMs | Self::Texture2DMsArray)
    }

    /// Whether a view's format converts its elements.
    pub fn is_typed(self) -> bool {
        self.is_texture() || self == Self::TypedBuffer
    }
}

/// What a texture or typed buffer is declared to hold, such as `unorm float2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub struct ElementType {
    /// Booleans and 64-bit types are recorded as `uint`, which is how they are loaded and stored.
    pub component: ComponentType,
    /// 1 to 4; `None` where the shader no longer says. A 64-bit scalar counts as two in a
    /// declaration, but as one in an `AnnotateHandle`.
    pub count: Option<u32>,
}

impl fmt::Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.count {
            Some(count @ 2..) => write!(f, "{}{count}", self.component),
            _ => write!(f, "{}", self.component),
        }
    }
}

/// A resource's type, from its declaration or from an `AnnotateHandle`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub struct ResourceShape {
    pub class: ResourceClass,
    pub kind: ResourceKind,
    /// For textures and typed buffers.
    pub element: Option<ElementType>,
    /// For structured buffers: the bytes from one element to the next.
    pub stride: Option<u32>,
    /// For constant buffers: the declared bytes, which need not fill the last row.
    pub size: Option<u32>,
    /// For multisampled textures that declare it.
    pub sample_count: Option<u32>,
    /// Whether a sampler is a comparison sampler.
    pub comparison: bool,
    pub globally_coherent: bool,
    /// Whether the shader uses a structured buffer's hidden counter.
    pub has_counter: bool,
    pub rasterizer_ordered: bool,
    /// Whether a feedback texture records the regions of each mip level, and not the lowest level.
    #[cfg_attr(test, serde(default))]
    pub records_regions: bool,
}

impl ResourceShape {
    /// A shape with no element, size or flag.
    pub fn new(class: ResourceClass, kind: ResourceKind) -> Self {
        Self {
            class,
            kind,
            element: None,
            stride: None,
            size: None,
            sample_count: None,
            comparison: false,
            globally_coherent: false,
            has_counter: false,
            rasterizer_ordered: false,
            records_regions: false,
        }
    }

    /// Decodes the two words of a `%dx.types.ResourceProperties`; `None` for an unknown kind or
    /// component type.
    pub fn from_properties([basic, detail]: [u32; 2]) -> Option<Self> {
        let bit = |position: u32| basic >> position & 1 != 0;
        let kind = ResourceKind::from_code(basic & 0xff)?;
        let class = match kind {
            ResourceKind::CBuffer => ResourceClass::Cbv,
            ResourceKind::Sampler => ResourceClass::Sampler,
            _ if bit(12) => ResourceClass::Uav,
            _ => ResourceClass::Srv,
        };
        let mut shape = Self::new(class, kind);
        shape.rasterizer_ordered = bit(13);
        shape.globally_coherent = bit(14);
        match kind {
            ResourceKind::Sampler => shape.comparison = bit(15),
            ResourceKind::CBuffer | ResourceKind::TBuffer => shape.size = Some(detail),
            ResourceKind::StructuredBuffer => {
                shape.stride = Some(detail);
                shape.has_counter = bit(15);
            }
            _ if kind.is_feedback() => shape.records_regions = detail == 1,
            _ if kind.is_typed() => {
                let [component, count, samples, _] = detail.to_le_bytes().map(u32::from);
                let component = ComponentType::from_code(component)?;
                let count = (1..=4).contains(&count).then_some(count);
                shape.element = Some(ElementType { component, count });
                shape.sample_count = (kind.is_multisampled() && samples > 0).then_some(samples);
            }
            _ => {}
        }
        Some(shape)
    }
}

/// The type as HLSL spells it, such as `RWTexture2D<float4>`.
impl fmt::Display for ResourceShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let access = match self.kind {
            ResourceKind::Sampler if self.comparison => {
                return f.write_str("SamplerComparisonState");
            }
            ResourceKind::FeedbackTexture2D | ResourceKind::FeedbackTexture2DArray => "",
            _ if self.rasterizer_ordered => "RasterizerOrdered",
            _ if self.class == ResourceClass::Uav => "RW",
            _ => "",
        };
        write!(f, "{access}{}", self.kind)?;
        match (self.element, self.sample_count) {
            (Some(element), Some(samples)) => write!(f, "<{element}, {samples}>"),
            (Some(element), None) => write!(f, "<{element}>"),
            (None, _) => Ok(()),
        }
    }
}
