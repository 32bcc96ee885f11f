//! The interface in words, for the command line and the window.

use std::fmt::{self, Display, Formatter};

use super::{
    Access, Binding, BindingKind, Contents, Dimension, Field, Lookup, Need, NumberKind,
    RecordBuffer, SampleType, Source, TextureShape,
};

impl Display for Source {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Register(register) => write!(f, "{register}"),
            Self::ResourceHeap(index) => write!(f, "ResourceDescriptorHeap[{index}]"),
            Self::SamplerHeap(index) => write!(f, "SamplerDescriptorHeap[{index}]"),
            Self::Host => f.write_str("the host"),
        }
    }
}

impl Binding {
    /// What the host binds here, in words.
    pub fn origin(&self) -> String {
        let source = self.source;
        match &self.lookup {
            Lookup::Fixed | Lookup::Unsized { .. } => source.to_string(),
            Lookup::Computed(index) => format!("{source} + {index}"),
            Lookup::Slot { position, count, .. } => {
                format!("slot {position} of {count}, for the elements from {source} on")
            }
            Lookup::SlotTable(_) => "the index in each slot".to_owned(),
            Lookup::Every { .. } => format!("the elements from {source} on"),
            Lookup::Pool(members) => {
                let names: Vec<_> = members.iter().map(|it| it.name.as_str()).collect();
                format!("a pool of {}", names.join(", "))
            }
            Lookup::DrawStart | Lookup::DrawLocation => {
                "the draw's first vertex and instance".to_owned()
            }
            Lookup::Filter(_) => "whether a sampler filters".to_owned(),
            Lookup::Data(_) => "a table in the manifest".to_owned(),
        }
    }
}

impl Display for BindingKind {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Uniform { size, contents } => {
                write!(f, "uniform buffer, {contents}, {size} bytes")
            }
            Self::Storage { is_writable, contents, .. } => {
                let access = if is_writable { "read-write" } else { "read-only" };
                write!(f, "{access} storage buffer, {contents}")
            }
            Self::Texture { shape, sample } => {
                let sample = match sample {
                    SampleType::Float => "float",
                    SampleType::Depth => "depth",
                    SampleType::Sint => "sint",
                    SampleType::Uint => "uint",
                };
                write!(f, "{shape} texture, {sample}")
            }
            Self::StorageTexture { shape, format, access } => {
                let access = match access {
                    Access::Read => "read-only",
                    Access::Write => "write-only",
                    Access::ReadWrite => "read-write",
                    Access::Atomic => "atomic",
                };
                write!(f, "{access} {shape} storage texture, {}", format.name())
            }
            Self::Sampler { is_comparison: true, .. } => f.write_str("comparison sampler"),
            Self::Sampler { is_nearest: true, .. } => f.write_str("non-filtering sampler"),
            Self::Sampler { .. } => f.write_str("sampler"),
            Self::AccelerationStructure => f.write_str("acceleration structure"),
        }
    }
}

impl Display for Contents {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constants => f.write_str("constants"),
            Self::Raw => f.write_str("raw words"),
            Self::Structured { stride } => write!(f, "stride {stride}"),
            Self::Typed(format) => f.write_str(format.name()),
            Self::Texture { shape, format } => write!(f, "{shape} {} texture", format.name()),
            Self::Records(_) => f.write_str("harness records"),
            Self::Counter => f.write_str("counter"),
            Self::FromHost => f.write_str("filled by the host"),
        }
    }
}

impl Display for TextureShape {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let dimension = match self.dimension {
            Dimension::D2 => "2d",
            Dimension::D2Array => "2d-array",
            Dimension::D3 => "3d",
            Dimension::Cube => "cube",
            Dimension::CubeArray => "cube-array",
        };
        let samples = if self.is_multisampled { "multisampled " } else { "" };
        write!(f, "{samples}{dimension}{}", if self.is_promoted { " (height 1)" } else { "" })
    }
}

impl Display for Need {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Feature(feature) => write!(f, "feature {}", feature.name()),
            Self::Limit { name, value, default } => {
                write!(f, "{name} of {value} (default {default})")
            }
            Self::WaveSize { min, max } if min == max => write!(f, "waves of {min} lanes"),
            Self::WaveSize { min, max } => write!(f, "waves of {min} to {max} lanes"),
        }
    }
}

impl Display for RecordBuffer {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let plural = if self.count == 1 { "" } else { "s" };
        write!(
            f,
            "{} record{plural} of {} bytes for each {}",
            self.count,
            self.stride(),
            self.unit.name()
        )
    }
}

impl Display for Field {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let scalar = match self.kind {
            NumberKind::Float => "float",
            NumberKind::Sint => "int",
            NumberKind::Uint => "uint",
        };
        let unless =
            |usual, number: u32| if number == usual { String::new() } else { number.to_string() };
        write!(
            f,
            "{scalar}{} {}{}",
            unless(1, self.columns),
            self.semantic,
            unless(0, self.semantic_index)
        )?;
        if self.rows > 1 { write!(f, "[{}]", self.rows) } else { Ok(()) }
    }
}
