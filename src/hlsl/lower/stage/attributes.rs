//! The attributes of an entry point.

use crate::dxil::*;

fn domain(domain: TessellatorDomain) -> String {
    let name = if domain == TessellatorDomain::Triangle { "tri" } else { domain.name() };
    format!("domain(\"{name}\")")
}

/// Without their brackets. `patch_constants` is the name of a hull shader's other function.
pub fn of(entry: &EntryPoint, is_in_library: bool, patch_constants: &str) -> Vec<String> {
    let mut list = Vec::new();
    list.extend(
        is_in_library.then(|| format!("shader(\"{}\")", entry.stage.name().replace('-', ""))),
    );
    list.extend(entry.early_depth_stencil.then(|| "earlydepthstencil".to_owned()));
    list.extend(entry.waves_include_helper_lanes.then(|| "WaveOpsIncludeHelperLanes".to_owned()));
    list.extend(entry.wave_size.map(|size| match size {
        WaveSize { min, max, preferred: Some(preferred) } => {
            format!("WaveSize({min}, {max}, {preferred})")
        }
        WaveSize { min, max, .. } if min != max => format!("WaveSize({min}, {max})"),
        WaveSize { min, .. } => format!("WaveSize({min})"),
    }));
    match entry.state {
        StageState::Geometry(state) => {
            list.extend((state.instances > 1).then(|| format!("instance({})", state.instances)));
            list.push(format!("maxvertexcount({})", state.max_vertices));
        }
        StageState::Hull(state) => {
            let partitioning = match state.partitioning {
                Partitioning::PowerOfTwo => "pow2".to_owned(),
                other => other.name().replace('-', "_"),
            };
            let topology = match state.output_primitive {
                TessellatorOutput::TriangleClockwise => "triangle_cw",
                TessellatorOutput::TriangleCounterclockwise => "triangle_ccw",
                other => other.name(),
            };
            list.extend([
                domain(state.domain),
                format!("partitioning(\"{partitioning}\")"),
                format!("outputtopology(\"{topology}\")"),
                format!("outputcontrolpoints({})", state.output_control_points),
                format!("patchconstantfunc(\"{patch_constants}\")"),
            ]);
            let factor = state.max_tessellation_factor;
            list.extend((factor != 64.0).then(|| format!("maxtessfactor({factor:?})")));
        }
        StageState::Domain(state) => list.push(domain(state.domain)),
        StageState::Mesh(state) => list.push(format!("outputtopology(\"{}\")", state.topology)),
        StageState::Node(_) | StageState::None => {}
    }
    list.extend(entry.thread_group.map(|[x, y, z]| format!("numthreads({x}, {y}, {z})")));
    list
}
