//! The stages and targets that a lone graphics shader needs around it.
//!
//! A driver removes code whose results nobody reads and folds inputs that are constant, so each
//! made-up stage feeds or consumes every value.

use crate::interface::{Interface, Interpolation, NumberKind, Varying};
use crate::profile::Format as F;

pub const ENTRY: &str = "made_up_stage";

fn fields(varyings: &[Varying]) -> String {
    let field = |varying: &Varying| {
        // Both ends of a per-vertex input are declared flat on the way out.
        let mut varying = varying.clone();
        if varying.interpolation == Interpolation::PerVertex {
            varying.interpolation = Interpolation::Flat;
        }
        format!(
            "{} v{}: {},\n",
            varying.wgsl_attributes(true),
            varying.location,
            varying.wgsl_type()
        )
    };
    let fields: String = varyings.iter().map(field).collect();
    format!("struct Varyings {{\n@builtin(position) position: vec4f,\n{fields}}}\n")
}

/// A vertex stage that writes `inputs`, and whose triangles cover no pixel.
pub fn vertex_stage(inputs: &[Varying]) -> String {
    let value = |input: &Varying| {
        let ty = input.wgsl_type();
        format!(", {ty}({}(index))", Varying { components: 1, ..input.clone() }.wgsl_type())
    };
    let values: String = inputs.iter().map(value).collect();
    format!(
        "{}@vertex fn {ENTRY}(@builtin(vertex_index) index: u32) -> Varyings {{\n\
         return Varyings(vec4f(f32(index), 0, 0, 1){values});\n}}\n",
        fields(inputs)
    )
}

/// A vertex stage whose `attributes` are the position and then `outputs`.
pub fn vertex_stage_passing(attributes: &[Varying], outputs: &[Varying]) -> String {
    let param =
        |it: &Varying| format!("{} {}: {}, ", it.wgsl_attributes(false), it.name, it.wgsl_type());
    let params: String = attributes.iter().map(param).collect();
    let values: String = attributes.iter().map(|it| format!("{}, ", it.name)).collect();
    format!(
        "{}@vertex fn {ENTRY}({params}) -> Varyings {{ return Varyings({values}); }}\n",
        fields(outputs)
    )
}

/// A fragment stage that reads `outputs` and writes one colour.
pub fn fragment_stage(outputs: &[Varying]) -> String {
    let term = |output: &Varying| match (output.components, output.location) {
        (1, location) => format!("sum += f32(in.v{location});\n"),
        (count, location) => format!("sum += length(vec{count}f(in.v{location}));\n"),
    };
    let terms: String = outputs.iter().map(term).collect();
    format!(
        "{}@fragment fn {ENTRY}(in: Varyings) -> @location(0) vec4f {{\n\
         var sum = 0.0;\n{terms}return vec4f(sum);\n}}\n",
        fields(outputs)
    )
}

/// A fragment stage that reads all that a mesh stage writes, as wgpu demands of the primitive's id.
pub fn fragment_after_mesh(interface: &Interface) -> String {
    let per_primitive = interface.mesh.as_ref().map_or(&[][..], |it| &it.per_primitive);
    let mut wgsl = fragment_stage(&[&interface.outputs, per_primitive].concat());
    for varying in per_primitive {
        let location = format!("@location({})", varying.location);
        wgsl = wgsl.replacen(&location, &format!("@per_primitive {location}"), 1);
    }
    if interface.mesh.as_ref().is_some_and(|it| it.has_primitive_id) {
        wgsl = read_primitive_id(&wgsl, ENTRY);
    }
    format!("enable wgpu_mesh_shader;\n{wgsl}")
}

/// Adds the primitive's id to the parameters of a fragment stage that lacks it.
pub fn read_primitive_id(wgsl: &str, entry: &str) -> String {
    let head = format!("fn {entry}(");
    let wgsl =
        wgsl.replacen(&head, &format!("{head}@builtin(primitive_index) made_up_id: u32, "), 1);
    format!("enable primitive_index;\n{wgsl}")
}

/// The name of the variable that a task or mesh stage takes as its payload.
pub fn payload(wgsl: &str) -> Option<&str> {
    Some(wgsl.split_once("@payload(")?.1.split_once(')')?.0)
}

/// A task stage, to follow the text of the mesh stage whose payload it shares.
pub fn task_stage(payload: &str) -> String {
    format!(
        "\n@task @payload({payload}) @workgroup_size(1)\n\
         fn {ENTRY}() -> @builtin(mesh_task_size) vec3u {{ return vec3u(); }}\n"
    )
}

/// A mesh stage, to follow the text of the task stage whose payload it shares.
pub fn mesh_stage(payload: Option<&str>) -> String {
    let payload = payload.map(|name| format!("@payload({name})")).unwrap_or_default();
    format!(
        "\nstruct MadeUpVertex {{ @builtin(position) position: vec4f }}\n\
         struct MadeUpTriangle {{ @builtin(triangle_indices) indices: vec3u }}\n\
         struct MadeUpMesh {{\n\
         @builtin(vertices) vertices: array<MadeUpVertex, 3>,\n\
         @builtin(primitives) triangles: array<MadeUpTriangle, 1>,\n\
         @builtin(vertex_count) vertex_count: u32,\n\
         @builtin(primitive_count) triangle_count: u32,\n}}\n\
         var<workgroup> made_up_mesh: MadeUpMesh;\n\
         @mesh(made_up_mesh) {payload} @workgroup_size(1)\n\
         fn {ENTRY}() {{ made_up_mesh.vertex_count = 0; made_up_mesh.triangle_count = 0; }}\n"
    )
}

/// A target's format. It has no more channels than the output has components, as wgpu demands.
/// With 16 bits a channel, every such format can be multisampled, and the float ones blended.
fn target_format(output: &Varying, is_narrow: bool) -> F {
    let [one, two, four] = match output.kind {
        NumberKind::Float => [F::R16Float, F::Rg16Float, F::Rgba16Float],
        NumberKind::Sint => [F::R16Sint, F::Rg16Sint, F::Rgba16Sint],
        NumberKind::Uint => [F::R16Uint, F::Rg16Uint, F::Rgba16Uint],
    };
    match output.components {
        0 | 1 => one,
        4 if !is_narrow => four,
        _ => two,
    }
}

/// A format for each location up to the last that is written, within `max_bytes` a sample.
pub fn target_formats(outputs: &[Varying], max_bytes: u64) -> Vec<Option<F>> {
    let count = outputs.iter().map(|output| output.location + 1).max().unwrap_or(0);
    let formats = |is_narrow| -> Vec<_> {
        let at = |location| outputs.iter().find(|output| output.location == location);
        (0..count).map(|location| at(location).map(|it| target_format(it, is_narrow))).collect()
    };
    let wide = formats(false);
    let bytes: u64 = wide.iter().flatten().map(|format| u64::from(format.bytes())).sum();
    if bytes <= max_bytes { wide } else { formats(true) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn target(location: u32, kind: NumberKind, components: u8) -> Varying {
        Varying {
            name: String::new(),
            semantic: "SV_Target".into(),
            semantic_index: location,
            location,
            kind,
            components,
            interpolation: Default::default(),
            sampling: Default::default(),
        }
    }

    #[test]
    fn targets_fit_their_outputs_and_the_byte_limit() {
        let sparse = [target(2, NumberKind::Uint, 3), target(0, NumberKind::Float, 4)];
        assert_eq!(target_formats(&sparse, 32), [Some(F::Rgba16Float), None, Some(F::Rg16Uint)]);
        let eight: Vec<_> = (0..8).map(|location| target(location, NumberKind::Float, 4)).collect();
        assert_eq!(target_formats(&eight, 64), [Some(F::Rgba16Float); 8]);
        assert_eq!(target_formats(&eight, 32), [Some(F::Rg16Float); 8]);
    }
}
