//! Writes the scene and the shader table of a generated description.

use super::write::{list, name};
use super::{
    Bottom, BufferId, Camera, Description, Geometry, HitGroup, Instance, Primitive, ShaderTable,
    StageIndex, Start,
};

impl Description {
    /// It is one top-level structure, and the points of each mesh are among the buffers.
    pub(super) fn scene_section(&self) -> Option<String> {
        let instances = self.scenes.tops.first()?.iter().map(instance);
        let bottoms = self.scenes.bottoms.iter().enumerate().map(|(at, it)| self.bottom(at, it));
        Some(
            list(
                "AccelerationStructures:\n  BLAS:",
                4,
                bottoms.collect::<Option<Vec<_>>>()?.into_iter(),
            ) + &list("  TLAS:\n    - Name: scene\n      Instances:", 8, instances),
        )
    }

    fn bottom(&self, index: usize, bottom: &Bottom) -> Option<String> {
        let points = &bottom.geometries.first()?.points;
        let buffer = name(&self.buffers.iter().find(|it| it.data.first() == Some(points))?.name);
        let count = points.0.len() / Geometry::POINT_BYTES as usize;
        let geometry = match bottom.primitive {
            Primitive::Triangle => {
                format!("Triangles: [{{ VertexBuffer: {buffer}, VertexCount: {count} }}]")
            }
            Primitive::Box => {
                format!("AABBs: [{{ AABBBuffer: {buffer}, AABBCount: {} }}]", count / 2)
            }
        };
        Some(format!("{{ Name: mesh{index}, {geometry} }}"))
    }

    pub(super) fn table_sections(&self, size: [u32; 3], table: &ShaderTable) -> String {
        let record = |shader: &Option<StageIndex>| match shader {
            Some(it) => format!("{{ ShaderName: {} }}", self.shader_name(*it)),
            None => "{}".to_owned(),
        };
        let groups = &table.hit_groups;
        let first_like = |it: &HitGroup| groups.iter().position(|other| other == it).unwrap_or(0);
        let distinct = groups.iter().enumerate().filter(|(at, it)| first_like(it) == *at);
        let start = match &table.start {
            Start::Shader(it) => format!("RayGen: {}", record(&Some(*it))),
            Start::Camera(camera) => self.camera(camera),
        };
        let named = groups.iter().map(|it| format!("{{ ShaderName: group{} }}", first_like(it)));
        [
            format!("DispatchParameters:\n  DispatchGroupCount: {size:?}\n"),
            format!("RayTracingPipelineConfig:\n  MaxTraceRecursionDepth: {}\n", table.max_depth),
            list("HitGroups:", 2, distinct.map(|(at, it)| self.hit_group(at, it))),
            format!("ShaderBindingTable:\n  Lenient: {}\n  {start}\n", table.is_lenient),
            list("  Miss:", 4, table.misses.iter().map(record)),
            list("  HitGroup:", 4, named),
            list("  Callable:", 4, table.callables.iter().map(record)),
        ]
        .concat()
    }

    fn shader_name(&self, shader: StageIndex) -> String {
        self.shaders.get(shader.0).map(|it| name(&it.entry)).unwrap_or_default()
    }

    fn hit_group(&self, index: usize, group: &HitGroup) -> String {
        let mut keys = vec![format!("Name: group{index}")];
        keys.extend(group.intersection.map(|_| "Type: Procedural".to_owned()));
        for (key, shader) in [
            ("ClosestHit", group.closest_hit),
            ("AnyHit", group.any_hit),
            ("Intersection", group.intersection),
        ] {
            keys.extend(shader.map(|it| format!("{key}: {}", self.shader_name(it))));
        }
        let words: Vec<_> =
            (0..u32::BITS).filter(|at| group.painted_words >> at & 1 == 1).collect();
        keys.extend((!words.is_empty()).then(|| format!("PaintedWords: {words:?}")));
        format!("{{ {} }}", keys.join(", "))
    }

    fn camera(&self, camera: &Camera) -> String {
        let named = |id: BufferId| name(&self.buffers[id.0].name);
        let mut text = format!("Camera:\n    Index: {}", camera.index);
        for (key, id) in [
            ("Lens", camera.lens),
            ("Payloads", camera.payloads),
            ("Attributes", camera.attributes),
        ] {
            text.extend(id.map(|id| format!("\n    {key}: {}", named(id))));
        }
        let targets: Vec<_> = camera.targets.iter().copied().map(named).collect();
        text + &format!("\n    Targets: [{}]", targets.join(", "))
    }
}

fn instance(it: &Instance) -> String {
    format!(
        "{{ BLAS: mesh{}, InstanceID: {}, InstanceContributionToHitGroupIndex: {},{} Transform: {:?} }}",
        it.bottom,
        it.id,
        it.hit_group_offset,
        if it.is_opaque == Some(false) { " InstanceFlags: [ForceNonOpaque]," } else { "" },
        it.transform
    )
}
