//! A description joined with its shaders: what each register and heap slot holds.

use std::collections::BTreeMap;
use std::ops::Index;

use super::description::{Line, Place, Resource, Target};
use super::read::quoted;
use super::sources::Sources;
use super::{
    Buffer, BufferId, Bytes, Capture, Description, Draw, Extent, InputError, Sampler, SceneId,
    Scenes, Topology, Work,
};
use crate::dxil::{InputPrimitive, Register, ResourceClass, ResourceKind, Stage, StageState};
use crate::interface::{Declarations, Harness, Records, Source, Visibility};
use crate::profile::{Feature, Format, Options, Profile};

/// Each view has its own copy of its buffer.
const MAX_VIEW_BYTES: usize = 1 << 30;
const MAX_VIEWS: usize = 1 << 16;
const TILE_BYTES: u64 = 65536;
const ROW_BYTES: u32 = 16;
const MAX_CONSTANT_BYTES: usize = 65536;

/// A place in a setup's views.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ViewId(pub(super) usize);

#[derive(Clone, Debug, PartialEq)]
pub enum View {
    Buffer(BufferView),
    Sampler(Sampler),
    /// A top-level acceleration structure.
    Scene(SceneId),
}

/// A buffer or texture. As in the suite, two views of one buffer share no memory.
#[derive(Clone, Debug, PartialEq)]
pub struct BufferView {
    pub line: Line,
    pub buffer: BufferId,
    /// Which of the buffer's arrays of data.
    pub array_index: usize,
    pub kind: ResourceKind,
    pub is_writable: bool,
    /// Of a typed buffer or a texture; `None` leaves it to the shader.
    pub format: Option<Format>,
    pub has_counter: bool,
    /// For a tiled resource with memory behind only its start, how far that goes.
    pub mapped_bytes: Option<u64>,
}

impl BufferView {
    pub fn is_texture(&self) -> bool {
        self.kind.is_texture()
    }

    pub fn is_volume(&self) -> bool {
        self.kind == ResourceKind::Texture3D
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Setup {
    pub buffers: Vec<Buffer>,
    pub scenes: Scenes,
    pub work: Work,
    /// Of the shaders, in their order.
    pub stages: Vec<Stage>,
    /// Where the description does not quite fit them.
    pub notes: Vec<String>,
    /// Of a lone harnessed stage.
    pub harness: Option<Harness>,
    pub(super) views: Vec<View>,
    /// The buffers of a harness.
    pub(super) records: Vec<(Records, ViewId)>,
    pub(super) sources: Sources,
    pub(super) sets_line: Line,
}

/// What an engine's run changed.
#[derive(Clone, Debug, Default)]
pub struct Outputs {
    /// The final bytes of each writable view.
    pub views: Vec<(ViewId, Bytes)>,
    pub counters: Vec<(ViewId, u32)>,
    pub target: Option<Bytes>,
    /// The bytes of each of a draw's captures.
    pub captured: Vec<(BufferId, Bytes)>,
    /// Where the engine could not give the shader exactly what was described.
    pub notes: Vec<String>,
    /// A fault of the driver that the run met, and that need not have changed these.
    pub doubt: Option<&'static str>,
}

impl Outputs {
    /// Adds what an `earlier` part of the same run left, unless this one has replaced it.
    #[must_use]
    pub fn after(self, earlier: &Self) -> Self {
        fn merged<T: Clone>(old: &[(ViewId, T)], new: Vec<(ViewId, T)>) -> Vec<(ViewId, T)> {
            let kept = old.iter().filter(|(id, _)| new.iter().all(|(other, _)| other != id));
            kept.cloned().collect::<Vec<_>>().into_iter().chain(new).collect()
        }
        let notes = self.notes.into_iter().filter(|note| !earlier.notes.contains(note));
        Self {
            views: merged(&earlier.views, self.views),
            counters: merged(&earlier.counters, self.counters),
            notes: earlier.notes.iter().cloned().chain(notes).collect(),
            doubt: self.doubt.or(earlier.doubt),
            ..self
        }
    }

    /// Adds the final bytes of a draw's render target and captures.
    #[must_use]
    pub fn with_drawn(mut self, setup: &Setup, drawn: Vec<(BufferId, Bytes)>) -> Self {
        for (id, bytes) in drawn {
            match setup.target() {
                Some(target) if target == id => self.target = Some(bytes),
                _ => self.captured.push((id, bytes)),
            }
        }
        self
    }
}

/// The descriptor sets laid end to end, as the suite fills Direct3D's two heaps.
#[derive(Default)]
pub(super) struct Heaps {
    pub resources: Vec<(ResourceClass, ViewId)>,
    pub samplers: Vec<(ResourceClass, ViewId)>,
    /// Where each set starts in `resources` and in `samplers`.
    pub set_starts: Vec<[usize; 2]>,
}

impl Index<ViewId> for Setup {
    type Output = View;

    fn index(&self, id: ViewId) -> &View {
        &self.views[id.0]
    }
}

impl Setup {
    pub fn new(description: &Description, shaders: &[Declarations]) -> Result<Self, InputError> {
        let mut setup = Self {
            buffers: description.buffers.clone(),
            scenes: description.scenes.clone(),
            work: description.work.clone(),
            stages: shaders.iter().map(|it| it.entry.stage).collect(),
            notes: Vec::new(),
            harness: None,
            views: Vec::new(),
            records: Vec::new(),
            sources: Sources::default(),
            sets_line: description.sets_line,
        };
        if let Work::Draw(draw) = &mut setup.work {
            draw.topology = shaders.iter().find_map(adjacency).unwrap_or(draw.topology);
        }
        if let Work::Rays { table, .. } = &mut setup.work {
            table.follow(&description.shaders, shaders);
        }
        let root_signature = Declarations::root_signature_of(shaders);
        let heaps = setup.add_sets(description, root_signature.is_some())?;
        match (root_signature, description.root_parameters.first()) {
            (Some(signature), _) => setup.apply_root_signature(signature, description, &heaps)?,
            (None, Some((line, _))) => {
                return Err(line.error("RootParameters need a shader that has a root signature"));
            }
            (None, None) => {}
        }
        setup.add_push_constants(&description.push_constants, shaders)?;
        Ok(setup)
    }

    pub fn view(&self, source: Source, stage: Stage) -> Option<(ViewId, &View)> {
        self.sources.get(source, stage).map(|id| (id, &self[id]))
    }

    /// One of a harness's buffers, with its bytes before the run.
    pub fn records(&self, wanted: Records) -> Option<(ViewId, &[u8])> {
        let &(_, id) = self.records.iter().find(|(records, _)| *records == wanted)?;
        Some((id, self.bytes(self.buffer_view(id)?)))
    }

    /// A view's bytes before the run.
    pub fn bytes(&self, view: &BufferView) -> &[u8] {
        &self.buffers[view.buffer.0].data[view.array_index].0
    }

    /// Tells a translation what the shader cannot: formats, samplers, and constant buffers that
    /// are larger than declared. What `options` already says wins, and changes the views.
    pub fn settle_options(&mut self, shader: &Declarations, options: &mut Options) {
        // The adapter says what it can filter.
        options.features.set(Feature::Float32Filterable, options.profile == Profile::Browser);
        let (named_formats, samplers) =
            (options.formats.clone(), options.samplers.insert(BTreeMap::new()));
        for (source, id) in self.sources.within(.., shader.entry.stage) {
            if let (Source::Register(register), View::Sampler(state)) = (source, &self.views[id.0])
                && (state.for_webgpu() != *state || shader.root_signature.is_some())
            {
                samplers.insert(register, state.clone());
            }
            let (Source::Register(register), View::Buffer(view)) = (source, &mut self.views[id.0])
            else {
                continue;
            };
            let Some(declared) =
                shader.resources.by_register(register).map(|id| &shader.resources[id])
            else {
                continue;
            };
            if view.kind == ResourceKind::CBuffer {
                let size = self.buffers[view.buffer.0].size().min(MAX_CONSTANT_BYTES) as u32;
                if declared
                    .shape
                    .size
                    .is_some_and(|it| size.div_ceil(ROW_BYTES) > it.div_ceil(ROW_BYTES))
                {
                    options.bound.entry(register).or_insert(size.next_multiple_of(ROW_BYTES));
                }
            } else if view.kind.is_typed() {
                if declared.has_64_bit_atomics && view.format == Some(Format::Rg32Uint) {
                    view.format = Some(Format::R64Uint);
                }
                let named = [Some(register), declared.register()].into_iter().flatten();
                view.format =
                    named.filter_map(|it| named_formats.get(&it).copied()).next().or(view.format);
                options.formats.extend(view.format.map(|format| (register, format)));
            }
        }
    }

    /// The buffers after a run. Of two views that changed one buffer, the later one wins.
    pub fn final_buffers(&self, outputs: &Outputs) -> Vec<Buffer> {
        let mut buffers = self.buffers.clone();
        let mut written: Vec<_> = outputs.views.iter().collect();
        written.sort_by_key(|(id, _)| *id);
        for (id, bytes) in written {
            if let Some(view) = self.buffer_view(*id).filter(|view| self.bytes(view) != bytes.0) {
                buffers[view.buffer.0].data[view.array_index] = bytes.clone();
            }
        }
        if let (Some(target), Some(bytes)) = (self.target(), &outputs.target) {
            buffers[target.0].data[0] = bytes.clone();
        }
        for (id, bytes) in &outputs.captured {
            buffers[id.0].data[0] = bytes.clone();
        }
        buffers
    }

    /// The final counters of each buffer that has them, one for each element of its array.
    pub fn final_counters(&self, outputs: &Outputs) -> BTreeMap<BufferId, Vec<u32>> {
        let values: BTreeMap<_, _> = outputs.counters.iter().copied().collect();
        let mut counters = BTreeMap::new();
        for id in (0..self.views.len()).map(ViewId) {
            if let Some(view) = self.buffer_view(id).filter(|view| view.has_counter) {
                let count = self.buffers[view.buffer.0].data.len();
                counters.entry(view.buffer).or_insert_with(|| vec![0; count])[view.array_index] =
                    values.get(&id).copied().unwrap_or(0);
            }
        }
        counters
    }

    /// Empty for a draw without attributes.
    pub fn vertex_bytes(&self, draw: &Draw) -> &[u8] {
        draw.vertices.map_or(&[], |id| &self.buffers[id.0].data[0].0)
    }

    pub fn target(&self) -> Option<BufferId> {
        match &self.work {
            Work::Dispatch(_) | Work::Rays { .. } | Work::Records(_) => None,
            Work::Draw(draw) => draw.target,
            Work::DrawMeshes(draw) => draw.target,
        }
    }

    /// What a draw rasterises into.
    pub fn attachments(&self) -> Vec<(Capture, BufferId)> {
        match &self.work {
            Work::Draw(draw) => draw.attachments().collect(),
            Work::DrawMeshes(draw) => draw.attachments().collect(),
            Work::Rays { table, .. } => {
                let targets = table.camera().into_iter().flat_map(|it| it.targets.iter().copied());
                (0..).map(Capture::Target).zip(targets).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The size that a draw is rasterised at, if it has anything to draw into.
    pub fn target_extent(&self) -> Option<Extent> {
        self.buffers[self.attachments().first()?.1.0].extent
    }

    pub fn buffer_view(&self, id: ViewId) -> Option<&BufferView> {
        match self.views.get(id.0)? {
            View::Buffer(view) => Some(view),
            _ => None,
        }
    }

    pub(super) fn add(&mut self, view: View) -> ViewId {
        self.views.push(view);
        ViewId(self.views.len() - 1)
    }

    pub(super) fn plain_view(
        &self,
        line: Line,
        buffer: BufferId,
        class: ResourceClass,
        kind: ResourceKind,
    ) -> BufferView {
        let Buffer { format, channels, .. } = self.buffers[buffer.0];
        BufferView {
            line,
            buffer,
            array_index: 0,
            kind,
            is_writable: class == ResourceClass::Uav,
            format: format.view_format(channels).filter(|_| kind.is_typed()),
            has_counter: false,
            mapped_bytes: None,
        }
    }

    /// With a root signature, it decides the registers, so those of the description may clash.
    fn add_sets(
        &mut self,
        description: &Description,
        may_clash: bool,
    ) -> Result<Heaps, InputError> {
        let (mut heaps, mut total_bytes) = (Heaps::default(), 0);
        for set in &description.sets {
            heaps.set_starts.push([heaps.resources.len(), heaps.samplers.len()]);
            for resource in set {
                let is_sampler = resource.class == ResourceClass::Sampler;
                let first = match resource.place {
                    Place::Register(register) => Source::Register(register),
                    Place::Heap(index) if is_sampler => Source::SamplerHeap(index),
                    Place::Heap(index) => Source::ResourceHeap(index),
                };
                for (view, step) in self.views_of(resource, description).into_iter().zip(0..) {
                    if let View::Buffer(view) = &view {
                        total_bytes += self.bytes(view).len();
                    }
                    let source = first
                        .offset(step)
                        .filter(|_| total_bytes <= MAX_VIEW_BYTES && self.views.len() < MAX_VIEWS);
                    let source = source.ok_or_else(|| {
                        resource.line.error("the resources are too many or too large")
                    })?;
                    let id = self.add(view);
                    if self.sources.bind(source, resource.visibility, id) && !may_clash {
                        let mut message = format!("{source} is bound twice");
                        if self.stages.len() > 1 && matches!(source, Source::Register(_)) {
                            message += "; a `Visibility` gives each stage its own";
                        }
                        return Err(resource.line.error(message));
                    }
                    if let Place::Register(_) = resource.place {
                        let heap =
                            if is_sampler { &mut heaps.samplers } else { &mut heaps.resources };
                        heap.push((resource.class, id));
                    }
                }
            }
        }
        // What has a register can be reached through its heap as well.
        for (heap, source) in [
            (&heaps.resources, Source::ResourceHeap as fn(u32) -> Source),
            (&heaps.samplers, Source::SamplerHeap),
        ] {
            for (&(_, id), index) in heap.iter().zip(0..) {
                self.sources.fall_back(source(index), Visibility::All, id);
            }
        }
        Ok(heaps)
    }

    fn views_of(&self, resource: &Resource, description: &Description) -> Vec<View> {
        match resource.target {
            Target::Sampler(index) => vec![View::Sampler(description.samplers[index].clone())],
            Target::Scene(ref tops) => tops.clone().map(SceneId).map(View::Scene).collect(),
            Target::Buffer { buffer, kind, has_counter, mapped_tiles } => {
                let contents = &self.buffers[buffer.0];
                let mapped_bytes = mapped_tiles
                    .map(|tiles| u64::from(tiles) * TILE_BYTES)
                    .filter(|&mapped| mapped < contents.size() as u64);
                let plain = self.plain_view(resource.line, buffer, resource.class, kind);
                let view = |array_index| BufferView {
                    array_index,
                    has_counter,
                    mapped_bytes,
                    ..plain.clone()
                };
                (0..contents.data.len()).map(view).map(View::Buffer).collect()
            }
        }
    }

    /// DXIL has no push constants: the compiler makes their block one more constant buffer. A stage
    /// without a block sees that of another.
    fn add_push_constants(
        &mut self,
        blocks: &[(Stage, BufferId)],
        shaders: &[Declarations],
    ) -> Result<(), InputError> {
        let mut bound = Vec::new();
        for &(stage, block) in blocks {
            let Buffer { line, ref name, .. } = self.buffers[block.0];
            let own = shaders.iter().find(|shader| shader.entry.stage == stage);
            let declared = own.into_iter().flat_map(|shader| shader.resources.iter());
            let unbound: Vec<Register> = declared
                .filter_map(|(_, resource)| resource.register())
                .filter(|&it| {
                    it.class == ResourceClass::Cbv
                        && self.view(Source::Register(it), stage).is_none()
                })
                .collect();
            let [register] = unbound[..] else {
                return Err(line.error(format!(
                    "{} go to the one constant buffer of their stage that has no binding, but {} have none",
                    quoted(name),
                    unbound.len()
                )));
            };
            let view = self.plain_view(line, block, ResourceClass::Cbv, ResourceKind::CBuffer);
            let (source, id) = (Source::Register(register), self.add(View::Buffer(view)));
            self.sources.bind(source, Visibility::Only(stage), id);
            bound.push((source, id));
        }
        bound.into_iter().for_each(|(it, id)| self.sources.fall_back(it, Visibility::All, id));
        Ok(())
    }
}

/// A description has no topologies with adjacency, so a geometry shader decides.
fn adjacency(shader: &Declarations) -> Option<Topology> {
    let StageState::Geometry(state) = shader.entry.state else { return None };
    match state.input {
        InputPrimitive::LineWithAdjacency => Some(Topology::LinesWithAdjacency),
        InputPrimitive::TriangleWithAdjacency => Some(Topology::TrianglesWithAdjacency),
        _ => None,
    }
}
