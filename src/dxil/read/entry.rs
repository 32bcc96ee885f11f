//! One record of `dx.entryPoints`: function, name, signatures, resources, properties.

use super::signature;
use crate::bitcode::{FunctionId, Operand};
use crate::dxil::tuple::{Result, Tuple};
use crate::dxil::*;

// Tags of the property list.
const FLAGS: u32 = 0;
const GEOMETRY_STATE: u32 = 1;
const DOMAIN_STATE: u32 = 2;
const HULL_STATE: u32 = 3;
const THREAD_GROUP: u32 = 4;
const PAYLOAD_SIZE: u32 = 6;
const ATTRIBUTE_SIZE: u32 = 7;
const STAGE: u32 = 8;
const MESH_STATE: u32 = 9;
const AMPLIFICATION_STATE: u32 = 10;
const WAVE_SIZE: u32 = 11;
const NODE_LAUNCH: u32 = 13;
const NODE_IS_PROGRAM_ENTRY: u32 = 14;
const WAVE_SIZE_RANGE: u32 = 23;

// Direct3D's own limits, which later code may size its tables by.
const MAX_THREADS: u32 = 1024;
const MAX_CONTROL_POINTS: u32 = 32;
const MAX_GEOMETRY_VERTICES: u32 = 1024;
const MAX_GEOMETRY_INSTANCES: u32 = 32;
const MAX_MESH_OUTPUTS: u32 = 256;

fn properties(record: Tuple) -> Result<Tuple> {
    record.tuple(4, "an entry point")
}

pub(super) fn flags(record: Tuple) -> Result<ShaderFlags> {
    let value = properties(record)?.tagged(FLAGS).and_then(|value| value.get(0));
    Ok(ShaderFlags(record.module.int(value).unwrap_or(0)))
}

/// `stage` is `None` in a library, where each record gives its own.
pub(super) fn read(record: Tuple, stage: Option<Stage>) -> Result<EntryPoint> {
    let properties = properties(record)?;
    let stage = match stage {
        Some(stage) => stage,
        None => required(properties, STAGE, "stage", Stage::from_code)?,
    };
    let function = match record.get(0) {
        None if stage == Stage::Hull => None,
        _ => Some(defined_function(record, 0, "function")?),
    };
    let mut entry = EntryPoint {
        name: demangle(record.name(1)),
        raw_name: record.name(1).to_owned(),
        function,
        stage,
        signatures: signature::read(record.tuple(2, "an entry point's signatures")?)?,
        thread_group: None,
        wave_size: wave_size(properties)?,
        early_depth_stencil: stage == Stage::Pixel && flags(record)?.early_depth_stencil(),
        waves_include_helper_lanes: function
            .and_then(|id| record.module.function_attribute(id, "waveops-include-helper-lanes"))
            .is_some(),
        payload_size: properties.tagged_int(PAYLOAD_SIZE),
        attribute_size: properties.tagged_int(ATTRIBUTE_SIZE),
        denormals: match function
            .and_then(|id| record.module.function_attribute(id, "fp32-denorm-mode"))
        {
            Some("preserve") => DenormalMode::Preserve,
            Some("ftz") => DenormalMode::Flush,
            _ => DenormalMode::Any,
        },
        state: StageState::None,
    };
    read_stage(properties, &mut entry)?;
    Ok(entry)
}

fn read_stage(properties: Tuple, entry: &mut EntryPoint) -> Result<()> {
    let threads = properties.tagged_tuple(THREAD_GROUP, "numthreads")?;
    match entry.stage {
        Stage::Compute => entry.thread_group = Some(thread_group(threads)?),
        Stage::Geometry => {
            let state = properties.tagged_tuple(GEOMETRY_STATE, "the geometry shader")?;
            entry.state = StageState::Geometry(GeometryState {
                input: state.coded(0, "input primitive", InputPrimitive::from_code)?,
                max_vertices: state.coded(1, "vertex count", up_to(MAX_GEOMETRY_VERTICES))?,
                stream_mask: state.coded(2, "stream mask", up_to(0b1111))?,
                topology: state.optional_int(3).and_then(StreamTopology::from_code),
                instances: state.coded(4, "instance count", up_to(MAX_GEOMETRY_INSTANCES))?,
            });
        }
        Stage::Hull => {
            let state = properties.tagged_tuple(HULL_STATE, "the hull shader")?;
            entry.state = StageState::Hull(hull(state)?);
        }
        Stage::Domain => {
            let state = properties.tagged_tuple(DOMAIN_STATE, "the domain shader")?;
            entry.state = StageState::Domain(DomainState {
                domain: state.coded(0, "domain", TessellatorDomain::from_code)?,
                input_control_points: control_points(state, 1)?,
            });
        }
        Stage::Mesh => {
            let state = properties.tagged_tuple(MESH_STATE, "the mesh shader")?;
            entry.thread_group = Some(thread_group(state.tuple(0, "numthreads")?)?);
            entry.payload_size = state.optional_int(4);
            entry.state = StageState::Mesh(MeshState {
                max_vertices: state.coded(1, "vertex count", up_to(MAX_MESH_OUTPUTS))?,
                max_primitives: state.coded(2, "primitive count", up_to(MAX_MESH_OUTPUTS))?,
                topology: state.coded(3, "topology", MeshTopology::from_code)?,
            });
        }
        Stage::Amplification => {
            let state = properties.tagged_tuple(AMPLIFICATION_STATE, "the amplification shader")?;
            entry.thread_group = Some(thread_group(state.tuple(0, "numthreads")?)?);
            entry.payload_size = state.optional_int(1);
        }
        Stage::Node => {
            entry.thread_group =
                (!threads.is_empty()).then(|| thread_group(threads)).transpose()?;
            entry.state = StageState::Node(NodeState {
                launch: required(properties, NODE_LAUNCH, "launch type", NodeLaunch::from_code)?,
                is_program_entry: properties.tagged_int(NODE_IS_PROGRAM_ENTRY) == Some(1),
            });
        }
        _ => {}
    }
    Ok(())
}

fn hull(state: Tuple) -> Result<HullState> {
    let factor = state.value(6).and_then(|value| state.module.const_float(value));
    Ok(HullState {
        patch_constant_function: defined_function(state, 0, "patch-constant function")?,
        input_control_points: control_points(state, 1)?,
        output_control_points: control_points(state, 2)?,
        domain: state.coded(3, "domain", TessellatorDomain::from_code)?,
        partitioning: state.coded(4, "partitioning", Partitioning::from_code)?,
        output_primitive: state.coded(5, "output primitive", TessellatorOutput::from_code)?,
        max_tessellation_factor: factor.ok_or_else(|| state.invalid("maximum factor"))? as f32,
    })
}

fn control_points(state: Tuple, at: usize) -> Result<u32> {
    state.coded(at, "control point count", up_to(MAX_CONTROL_POINTS))
}

fn thread_group(sizes: Tuple) -> Result<[u32; 3]> {
    let size =
        |at| sizes.coded(at, "size", |size| (1..=MAX_THREADS).contains(&size).then_some(size));
    Ok([size(0)?, size(1)?, size(2)?])
}

fn wave_size(properties: Tuple) -> Result<Option<WaveSize>> {
    let tag =
        if properties.tagged(WAVE_SIZE_RANGE).is_some() { WAVE_SIZE_RANGE } else { WAVE_SIZE };
    let sizes = properties.tagged_tuple(tag, "the wave size")?;
    let size = |at| sizes.optional_int(at).filter(|size| *size != 0);
    Ok(size(0).map(|min| WaveSize { min, max: size(1).unwrap_or(min), preferred: size(2) }))
}

fn defined_function(tuple: Tuple, at: usize, field: &str) -> Result<FunctionId> {
    match tuple.value(at) {
        Some(Operand::Function(id)) if tuple.module[id].body.is_some() => Ok(id),
        _ => Err(tuple.invalid(field)),
    }
}

fn required<T>(list: Tuple, tag: u32, field: &str, decode: fn(u32) -> Option<T>) -> Result<T> {
    list.tagged(tag).ok_or_else(|| list.invalid(field))?.coded(0, field, decode)
}

fn up_to(limit: u32) -> impl Fn(u32) -> Option<u32> {
    move |value| (value <= limit).then_some(value)
}
