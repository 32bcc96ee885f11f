//! Makes up a description on which the surveyed shaders do something worth looking at.

mod dispatch;
mod geometry;
mod names;
mod needs;
mod random;
mod rays;
mod resources;
mod size;
mod stages;
mod values;

use dispatch::groups;
use needs::{Need, needs};
use resources::{Contents, unnamed};
use values::{Values, common_format};

pub use random::Random;
pub use rays::{CENTRE, RADIUS, Sender};
pub use resources::texel_format;
pub use size::Size;

use super::description::{Line, NamedShader, Place, Resource, Target};
use super::survey::{Survey, Surveyed};
use super::{
    Address, Attribute, Buffer, BufferId, Capture, Comparison, DataFormat, Description, Draw,
    Extent, Filter, Sampler, Scenes, Slot, Topology, Work, signature_fields,
};
use crate::dxil::{ResourceKind, Stage, SystemValue};
use crate::interface::static_samplers;
use crate::interface::{Declarations, Source, Visibility};

/// Generated text has no lines yet.
const LINE: Line = Line(1);

/// All that generated inputs depend on, beside the shaders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recipe {
    pub seed: u64,
    /// The width and height of textures and targets, and what a dispatch covers.
    pub size: Size,
}

impl Default for Recipe {
    fn default() -> Self {
        Self { seed: 1, size: Size::square(32) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GenerateError {
    #[error(
        "inputs are generated for one shader, a vertex and a pixel shader, or a pipeline with a mesh shader; not for {0}"
    )]
    Stages(String),
    #[error("no inputs can be generated for {0}")]
    Resource(String),
    #[error("the generated inputs would hold over {} MiB; choose a smaller size", MAX_BYTES >> 20)]
    TooLarge,
}

const MAX_BYTES: usize = super::MAX_DATA_BYTES as usize;

impl Description {
    /// Textures that are about to be `replaced` stay blank.
    pub fn generate(
        surveys: &[Survey],
        shaders: &[Declarations],
        recipe: Recipe,
        replaced: &[Slot],
        sender: Sender,
    ) -> Result<Self, GenerateError> {
        let mut stages: Vec<_> = surveys.iter().collect();
        stages.sort_by_key(|it| it.stage);
        let [side, height] =
            [recipe.size.width, recipe.size.height].map(|it| it.clamp(1, Size::MAX_SIDE));
        let mut values = Values { side, height, length: side, is_constant: false, ordinal: 0 };
        let (random, mut elements) = (Random::new(recipe.seed), side * height);
        let named =
            |it: &&Survey| NamedShader { stage: it.stage, entry: it.entry.clone(), line: LINE };
        let mut description = Self {
            shaders: stages.iter().map(named).collect(),
            buffers: Vec::new(),
            files: Vec::new(),
            samplers: Vec::new(),
            scenes: Scenes::default(),
            sets: Vec::new(),
            sets_line: LINE,
            root_parameters: Vec::new(),
            binds_by_register: Declarations::root_signature_of(shaders).is_some(),
            push_constants: Vec::new(),
            work: Work::Dispatch([1; 3]),
            checks: Vec::new(),
        };
        description.work = match stages.iter().map(|it| it.stage).collect::<Vec<_>>()[..] {
            [Stage::Compute] => {
                let (survey, groups) = (stages[0], groups(stages[0], side, height));
                let threads =
                    [0, 1, 2].map(|axis| groups[axis].saturating_mul(survey.thread_group[axis]));
                if !survey.resources.iter().any(|it| it.shape.kind.is_texture())
                    && !survey.uses_axis[1]
                {
                    values.length = threads[0].clamp(side, 4096);
                }
                // Many shaders give each thread several elements.
                elements =
                    elements.max(threads.into_iter().fold(4, u32::saturating_mul).min(1 << 14));
                Work::Dispatch(groups)
            }
            [Stage::Vertex | Stage::Pixel] | [Stage::Vertex, Stage::Pixel] => {
                Work::Draw(description.add_draw(&stages, values, random))
            }
            [Stage::Hull | Stage::Domain | Stage::Geometry] => {
                description.add_primitives(stages[0], values, random)?
            }
            ref all if is_mesh_pipeline(all) => description.add_mesh_draw(&stages, values, random),
            ref all @ [_, ..] if all.iter().all(|it| it.is_ray_tracing()) => {
                description.add_rays((&stages, shaders), [side, height], sender, random)?
            }
            ref other => {
                let names: Vec<_> = other.iter().map(|it| it.name()).collect();
                return Err(GenerateError::Stages(names.join(" + ")));
            }
        };
        description.add_resources(
            &stages,
            shaders,
            &Contents { values, elements, replaced },
            random,
        )?;
        Ok(description)
    }

    fn add_resources(
        &mut self,
        stages: &[&Survey],
        shaders: &[Declarations],
        contents: &Contents,
        random: Random,
    ) -> Result<(), GenerateError> {
        let static_samplers: Vec<_> = Declarations::root_signature_of(shaders)
            .into_iter()
            .flat_map(static_samplers)
            .collect();
        let mut set = Vec::new();
        let mut sampled =
            stages.iter().flat_map(|it| &it.resources).filter(|it| it.usage.is_sampled);
        let may_filter = sampled.all(|it| it.element.is_none_or(|it| it.component.is_float()));
        for Need { source, visibility, stage, name, ref it } in needs(stages, shaders) {
            let target = if it.shape.kind == ResourceKind::Sampler {
                let fixed = static_samplers
                    .iter()
                    .find(|it| Source::Register(it.0) == source && it.1.includes(stage));
                let Some(made) =
                    sampler(self.free_name(&name), it, fixed.map(|it| &it.2), may_filter)
                else {
                    continue;
                };
                self.samplers.push(made);
                Target::Sampler(self.samplers.len() - 1)
            } else if it.shape.kind == ResourceKind::AccelerationStructure {
                if self.scenes.tops.is_empty() {
                    self.scenes = geometry::scene();
                    let points = self.scenes.bottoms[0].geometries[0].points.0.clone();
                    self.add(Buffer {
                        name: "SceneVertices".into(),
                        channels: 3,
                        ..unnamed(DataFormat::FLOAT, points)
                    });
                }
                Target::Scene(0..1)
            } else {
                let random = match visibility {
                    Visibility::All => random.named(&source.to_string()),
                    Visibility::Only(stage) => random.named(&format!("{stage} {source}")),
                };
                let made = contents.buffer(name.clone(), source, it, random);
                let (buffer, kind) =
                    made.ok_or_else(|| GenerateError::Resource(format!("{name}, a {}", it.shape)))?;
                let has_counter = it.shape.has_counter || it.usage.has_counter;
                Target::Buffer { buffer: self.add(buffer), kind, has_counter, mapped_tiles: None }
            };
            if self.buffers.iter().map(Buffer::size).sum::<usize>() > MAX_BYTES {
                return Err(GenerateError::TooLarge);
            }
            let place = match source {
                Source::Register(register) => Place::Register(register),
                Source::ResourceHeap(slot) | Source::SamplerHeap(slot) => Place::Heap(slot),
                Source::Host => continue,
            };
            set.push(Resource { line: LINE, class: it.shape.class, target, place, visibility });
        }
        self.sets.extend((!set.is_empty()).then_some(set));
        Ok(())
    }

    fn add_draw(&mut self, stages: &[&Survey], values: Values, random: Random) -> Draw {
        let (first, last) = (stages[0], stages[stages.len() - 1]);
        let made = geometry::vertices(first, Values { is_constant: true, ..values }, random);
        let attributes = made.fields.iter().map(|field| Attribute {
            name: field.name.clone(),
            format: field.format,
            channels: field.columns,
            offset: field.offset,
        });
        let mut draw = Draw {
            vertex_count: made.count,
            stride: made.stride,
            attributes: attributes.collect(),
            ..Draw::of_nothing(LINE, Topology::Triangles)
        };
        let mut add_records = |name: &str, fields: &[super::Field], stride, bytes| {
            let format = common_format(fields.iter().map(|it| it.format));
            self.add(Buffer { name: name.into(), stride: Some(stride), ..unnamed(format, bytes) })
        };
        if made.stride > 0 {
            let name = if first.stage == Stage::Pixel { "Varyings" } else { "Vertices" };
            draw.vertices = Some(add_records(name, &made.fields, made.stride, made.bytes));
        }
        if last.stage == Stage::Pixel {
            self.add_targets(&mut draw, last, values);
        } else if !last.signatures.output.is_empty() {
            let fields = signature_fields(&last.signatures.output);
            let stride = fields.iter().map(|it| 4 * it.columns).sum::<u32>();
            let id = add_records(
                "VertexOutputs",
                &fields,
                stride,
                vec![0; (stride * made.count) as usize],
            );
            draw.captures.push((Capture::Vertices, id));
        }
        draw
    }

    /// Depth is kept where the shader writes it, or has nothing else to show.
    fn add_targets(
        &mut self,
        draw: &mut Draw,
        pixel: &Survey,
        Values { side, height, .. }: Values,
    ) {
        use SystemValue::{Depth, DepthGreaterEqual, DepthLessEqual};
        let mut add = |name: String, format: DataFormat, channels: u32, value: f64| {
            let number = &format.bits_of(value).to_le_bytes()[..4];
            let extent = Some(Extent::flat(side, height));
            let blank = unnamed(format, number.repeat((side * height * channels) as usize));
            self.add(Buffer { name, channels, extent, ..blank })
        };
        let outputs = &pixel.signatures.output;
        for element in outputs.iter().filter(|it| it.system_value == Some(SystemValue::Target)) {
            let fields = signature_fields([element]);
            for (field, &index) in
                fields.iter().zip(&element.semantic_indices).filter(|it| *it.1 < 8)
            {
                let channels = if field.columns == 3 { 4 } else { field.columns };
                let id = add(format!("Target{index}"), field.format, channels, 0.0);
                match index {
                    0 => draw.target = Some(id),
                    _ => draw.captures.push((Capture::Target(index), id)),
                }
            }
        }
        let writes_depth = outputs
            .iter()
            .any(|it| matches!(it.system_value, Some(Depth | DepthLessEqual | DepthGreaterEqual)));
        if writes_depth || draw.attachments().next().is_none() {
            draw.captures.push((Capture::Depth, add("Depth".into(), DataFormat::FLOAT, 1, 1.0)));
        }
    }

    fn add(&mut self, buffer: Buffer) -> BufferId {
        self.buffers.push(Buffer { name: self.free_name(&buffer.name), ..buffer });
        BufferId(self.buffers.len() - 1)
    }

    fn free_name(&self, wanted: &str) -> String {
        let wanted = wanted.replace(|it: char| !it.is_alphanumeric() && !"$.".contains(it), "_");
        // YAML reads these as no value.
        let wanted = if matches!(&*wanted, "" | "null") { wanted + "_" } else { wanted };
        let names = || {
            self.buffers.iter().map(|it| &it.name).chain(self.samplers.iter().map(|it| &it.name))
        };
        let numbered = (2..).map(|number| format!("{wanted}_{number}"));
        let mut choices = [wanted.clone()].into_iter().chain(numbered);
        choices.find(|choice| names().all(|name| name != choice)).unwrap_or_default()
    }
}

/// An amplification shader may also be alone.
fn is_mesh_pipeline(stages: &[Stage]) -> bool {
    let has = |stage| stages.contains(&stage);
    let known = [Stage::Amplification, Stage::Mesh, Stage::Pixel].into_iter().filter(|&it| has(it));
    known.count() == stages.len() && (has(Stage::Mesh) || stages == [Stage::Amplification])
}

/// `None` where the root signature's own will do. How an anisotropic filter samples is each
/// device's choice, so a linear one takes its place. Integers cannot be filtered.
fn sampler(
    name: String,
    it: &Surveyed,
    fixed: Option<&Sampler>,
    may_filter: bool,
) -> Option<Sampler> {
    if fixed.is_some_and(|fixed| {
        fixed.anisotropy == 1 && fixed.comparison.is_some() == it.shape.comparison
    }) {
        return None;
    }
    let words = names::words(&name);
    let has = |word: &str| words.iter().any(|it| it == word);
    let filter = if !may_filter || has("point") || has("nearest") {
        Filter::Nearest
    } else {
        Filter::Linear
    };
    let address = if has("wrap") || has("repeat") { Address::Repeat } else { Address::Clamp };
    Some(Sampler {
        min_filter: filter,
        mag_filter: filter,
        address: [fixed.map_or(address, |it| it.address[0]); 3],
        comparison: it.shape.comparison.then_some(Comparison::LessEqual),
        ..Sampler::plain(name)
    })
}
