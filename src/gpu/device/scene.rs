//! Builds a description's acceleration structures.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use wgpu::{
    AccelerationStructureFlags, AccelerationStructureGeometryFlags as GeometryFlags,
    AccelerationStructureUpdateMode, BlasGeometries, BlasGeometrySizeDescriptors as Sizes,
};

use super::Device;
use crate::gpu::Failure;
use crate::run::{Bottom, Geometry, Instance, Primitive};

const POINT_BYTES: u64 = Geometry::POINT_BYTES as u64;

/// wgpu's instances have no flags, so one that forces opacity gets a structure of its own.
#[derive(Default)]
pub struct Bottoms(FxHashMap<(usize, Option<bool>), wgpu::Blas>);

/// What an instance has that wgpu's cannot.
fn beyond_wgpu(instance: &Instance) -> Option<&'static str> {
    let keys = [
        (instance.hit_group_offset != 0, "InstanceContributionToHitGroupIndex"),
        (instance.disables_culling, "TriangleCullDisable"),
        (instance.is_front_counterclockwise, "TriangleFrontCounterclockwise"),
    ];
    keys.into_iter().find_map(|(is_set, key)| is_set.then_some(key))
}

impl Device {
    pub(super) fn scene(
        &self,
        instances: &[Instance],
        described: &[Bottom],
        bottoms: &mut Bottoms,
    ) -> Result<wgpu::Tlas, Failure> {
        if let Some(key) = instances.iter().find_map(beyond_wgpu) {
            return Err(Failure::unsupported(format!("wgpu's instances have no {key}")));
        }
        let mut scene = self.device.create_tlas(&wgpu::CreateTlasDescriptor {
            label: None,
            max_instances: instances.len().max(1) as u32,
            flags: AccelerationStructureFlags::empty(),
            update_mode: AccelerationStructureUpdateMode::Build,
        });
        for (index, &Instance { bottom, is_opaque, transform, id, mask, .. }) in
            instances.iter().enumerate()
        {
            let bottom = match bottoms.0.entry((bottom, is_opaque)) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(it) => it.insert(self.bottom(&described[bottom], is_opaque)?),
            };
            if let Some(slot) = scene.get_mut_single(index) {
                *slot = Some(wgpu::TlasInstance::new(bottom, transform, id, mask));
            }
        }
        let mut encoder = self.encoder();
        encoder.build_acceleration_structures([], [&scene]);
        self.submit(encoder)?;
        Ok(scene)
    }

    fn bottom(&self, bottom: &Bottom, is_opaque: Option<bool>) -> Result<wgpu::Blas, Failure> {
        let (mut buffers, mut triangles, mut boxes) = (Vec::new(), Vec::new(), Vec::new());
        for geometry in &bottom.geometries {
            let points = geometry.points.0.len() as u32 / Geometry::POINT_BYTES;
            let mut flags = GeometryFlags::NO_DUPLICATE_ANY_HIT_INVOCATION;
            flags.set(GeometryFlags::OPAQUE, is_opaque.unwrap_or(geometry.is_opaque));
            buffers.push(self.upload(&geometry.points.0, 4, wgpu::BufferUsages::BLAS_INPUT));
            match bottom.primitive {
                Primitive::Triangle => triangles.push(wgpu::BlasTriangleGeometrySizeDescriptor {
                    vertex_format: wgpu::VertexFormat::Float32x3,
                    vertex_count: points,
                    index_format: None,
                    index_count: None,
                    flags,
                }),
                Primitive::Box => boxes.push(wgpu::BlasAABBGeometrySizeDescriptor {
                    primitive_count: points / 2,
                    flags,
                }),
            }
        }
        let triangle = |(size, vertex_buffer)| wgpu::BlasTriangleGeometry {
            size,
            vertex_buffer,
            first_vertex: 0,
            vertex_stride: POINT_BYTES,
            index_buffer: None,
            first_index: None,
            transform_buffer: None,
            transform_buffer_offset: None,
        };
        let aabb = |(size, aabb_buffer)| wgpu::BlasAabbGeometry {
            size,
            stride: 2 * POINT_BYTES,
            aabb_buffer,
            primitive_offset: 0,
        };
        let (sizes, geometry) = match bottom.primitive {
            Primitive::Triangle => (
                Sizes::Triangles { descriptors: triangles.clone() },
                BlasGeometries::TriangleGeometries(
                    triangles.iter().zip(&buffers).map(triangle).collect(),
                ),
            ),
            Primitive::Box => (
                Sizes::AABBs { descriptors: boxes.clone() },
                BlasGeometries::AabbGeometries(boxes.iter().zip(&buffers).map(aabb).collect()),
            ),
        };
        let descriptor = wgpu::CreateBlasDescriptor {
            label: None,
            flags: AccelerationStructureFlags::empty(),
            update_mode: AccelerationStructureUpdateMode::Build,
        };
        let blas = self.device.create_blas(&descriptor, sizes);
        let mut encoder = self.encoder();
        encoder
            .build_acceleration_structures([&wgpu::BlasBuildEntry { blas: &blas, geometry }], []);
        self.submit(encoder)?;
        Ok(blas)
    }
}
