//! Whether a setup gives a translated shader all that it binds and reads.

use super::read::quoted;
use super::{BufferView, Capture, InputError, Setup, View, ViewId, Work};
use crate::dxil::{ResourceKind, Stage};
use crate::interface::{
    Binding, BindingKind, Contents, Declarations, Dimension, Interface, Lookup, NumberKind,
    PipelineStage, SampleType, Source, TextureShape,
};
use crate::profile::{Encoding, Format};

impl Setup {
    /// What one element of a binding is bound to. A heap has a binding for each type that the
    /// shader reads it as, so a view that does not fit counts as none.
    pub fn bound_to(&self, binding: &Binding, element: u32, stage: Stage) -> Option<ViewId> {
        if let BindingKind::Storage { contents: Contents::Records(wanted), .. } = binding.kind {
            return self.records.iter().find(|(records, _)| *records == wanted).map(|it| it.1);
        }
        let (id, view) = self.view(binding.source.offset(element)?, stage)?;
        self.misfit(binding.kind, view).is_none().then_some(id)
    }

    /// Parts of an array and of a heap may stay unbound; nothing else.
    pub fn check_fit(
        &self,
        interface: &Interface,
        shader: &Declarations,
    ) -> Result<(), InputError> {
        let (stage, declared) = (shader.entry.stage, shader.resources);
        for binding in interface
            .bindings
            .iter()
            .flat_map(Binding::members)
            .filter(|it| it.lookup == Lookup::Fixed)
        {
            let Source::Register(register) = binding.source else { continue };
            let resource = declared.by_register(register).map(|id| &declared[id]);
            let first = resource.and_then(|it| it.register()).unwrap_or(register);
            if self.view(binding.source, stage).is_none()
                && resource.is_none_or(|it| self.sources.of(it, stage).next().is_none())
            {
                let name = quoted(&binding.name);
                return Err(self.sets_line.error(format!(
                    "DescriptorSets: {first} is missing, which the {stage} shader uses as {name}"
                )));
            }
            for source in
                (0..binding.count.unwrap_or(1)).filter_map(|step| binding.source.offset(step))
            {
                let Some((_, view)) = self.view(source, stage) else { continue };
                if let Some(need) = self.misfit(binding.kind, view) {
                    let line =
                        if let View::Buffer(view) = view { view.line } else { self.sets_line };
                    return Err(line.error(format!("the shader needs {source} to be {need}")));
                }
            }
        }
        self.check_varyings(interface)
    }

    fn check_varyings(&self, interface: &Interface) -> Result<(), InputError> {
        let Work::Draw(draw) = &self.work else { return Ok(()) };
        let inputs = interface.inputs.iter().filter(|_| interface.stage == PipelineStage::Vertex);
        for input in inputs {
            if draw.attribute(&input.semantic, input.semantic_index).is_none() {
                let name = quoted(&format!("{}{}", input.semantic, input.semantic_index));
                return Err(draw.line.error(format!(
                    "VertexAttributes: {name} is missing, which the shader reads"
                )));
            }
        }
        let outputs =
            interface.outputs.iter().filter(|_| interface.stage == PipelineStage::Fragment);
        for output in outputs {
            let found = draw.attachments().find(|it| it.0 == Capture::Target(output.location));
            let Some(target) = found.map(|(_, id)| &self.buffers[id.0]) else { continue };
            if target.format.view_format(target.channels).map(number_kind) != Some(output.kind) {
                let message = format!(
                    "the shader writes {} to {}, whose Format is of another kind",
                    output.wgsl_type(),
                    quoted(&target.name)
                );
                return Err(target.line.error(message));
            }
        }
        Ok(())
    }

    /// What a view would have to be for a binding, if it is not that.
    fn misfit(&self, kind: BindingKind, view: &View) -> Option<String> {
        let unless = |fits: bool, need: &str| (!fits).then(|| need.to_owned());
        let buffer = if let View::Buffer(view) = view { Some(view) } else { None };
        match kind {
            BindingKind::AccelerationStructure => {
                unless(matches!(view, View::Scene(_)), "an AccelerationStructure")
            }
            BindingKind::Sampler { is_comparison, .. } => unless(
                matches!(view, View::Sampler(it) if it.comparison.is_some() == is_comparison),
                if is_comparison { "a comparison sampler" } else { "a sampler without comparison" },
            ),
            BindingKind::Storage { contents: Contents::Counter, .. } => {
                unless(buffer.is_some_and(|it| it.has_counter), "a buffer with `HasCounter: true`")
            }
            BindingKind::Storage {
                is_writable,
                contents: Contents::Texture { shape, format },
                ..
            } if buffer.is_some_and(BufferView::is_texture) => {
                match buffer.filter(|it| it.is_writable || !is_writable) {
                    Some(view) => {
                        self.texture_misfit(view, shape, Some(format), sample_type(format))
                    }
                    None => Some("a writable texture".into()),
                }
            }
            BindingKind::Storage { is_writable, .. } => {
                let fits = |it: &BufferView| !it.is_texture() && (it.is_writable || !is_writable);
                unless(buffer.is_some_and(fits), "a buffer")
            }
            BindingKind::Uniform { .. } => unless(
                buffer.is_some_and(|it| it.kind == ResourceKind::CBuffer),
                "a ConstantBuffer",
            ),
            BindingKind::Texture { shape, sample } => match buffer.filter(|it| it.is_texture()) {
                Some(view) => {
                    self.texture_misfit(view, shape, self.sampled_format(view, sample), sample)
                }
                None => Some("a texture".into()),
            },
            BindingKind::StorageTexture { shape, format, .. } => match buffer
                .filter(|it| it.is_texture() && it.is_writable)
            {
                Some(view) => self.texture_misfit(view, shape, Some(format), sample_type(format)),
                None => Some("a writable texture".into()),
            },
        }
    }

    /// The format of a texture that is read as `sample`. Untyped data has the shader's type.
    pub fn sampled_format(&self, view: &BufferView, sample: SampleType) -> Option<Format> {
        let buffer = &self.buffers[view.buffer.0];
        let encoding = match sample {
            SampleType::Float if buffer.format.bytes == 1 => Encoding::Unorm,
            SampleType::Float | SampleType::Depth => Encoding::Float,
            SampleType::Sint => Encoding::Sint,
            SampleType::Uint => Encoding::Uint,
        };
        let format = view
            .format
            .or_else(|| Format::with(encoding, buffer.format.bits(), buffer.channels as usize))?;
        // Direct3D's integers have no sign of their own.
        match (format.encoding(), encoding, format.channel_bits()) {
            (Encoding::Sint | Encoding::Uint, Encoding::Sint | Encoding::Uint, bits @ [32, ..]) => {
                Format::with(encoding, 32, bits.len())
            }
            _ => Some(format),
        }
    }

    fn texture_misfit(
        &self,
        view: &BufferView,
        shape: TextureShape,
        format: Option<Format>,
        sample: SampleType,
    ) -> Option<String> {
        let buffer = &self.buffers[view.buffer.0];
        let extent = buffer.extent?;
        let is_square = extent.width == extent.height;
        let (fits, need) = match shape.dimension {
            _ if shape.is_promoted && extent.height != 1 => (false, "a texture of Height 1"),
            _ if extent.samples > 1 && !shape.is_multisampled => (false, "a texture of one sample"),
            Dimension::D3 => (view.is_volume(), "a 3D texture"),
            _ if view.is_volume() => (false, "a texture that is not 3D"),
            Dimension::D2 => (extent.layers() == 1, "a texture of Depth 1"),
            Dimension::D2Array => (true, ""),
            Dimension::Cube => (is_square && extent.depth == 6, "a square texture of Depth 6"),
            Dimension::CubeArray => (
                is_square && extent.depth % 6 == 0,
                "a square texture whose Depth is a multiple of 6",
            ),
        };
        if !fits {
            return Some(need.into());
        }
        let wanted = if sample == SampleType::Depth { SampleType::Float } else { sample };
        match format {
            Some(format) if sample_type(format) != wanted => {
                Some(format!("a texture of another kind of number than {}", format.name()))
            }
            Some(format) if format.bytes() == buffer.element_size() => None,
            Some(format) => Some(format!(
                "a texture of {} bytes a texel, as {} has",
                format.bytes(),
                format.name()
            )),
            None => Some("a texture whose Format and Channels name a texel format".into()),
        }
    }
}

fn sample_type(format: Format) -> SampleType {
    match number_kind(format) {
        NumberKind::Float => SampleType::Float,
        NumberKind::Sint => SampleType::Sint,
        NumberKind::Uint => SampleType::Uint,
    }
}

fn number_kind(format: Format) -> NumberKind {
    match format.encoding() {
        Encoding::Uint => NumberKind::Uint,
        Encoding::Sint => NumberKind::Sint,
        Encoding::Unorm | Encoding::Snorm | Encoding::Float => NumberKind::Float,
    }
}
