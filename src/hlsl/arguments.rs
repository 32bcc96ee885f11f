//! The compiler's arguments that give the container back.

use super::Input;
use crate::dxil::{DenormalMode, ResourceClass, ShaderModel, SignatureElement};

pub const ROOT_SIGNATURE_MACRO: &str = "ROOT_SIGNATURE";

/// `entry` is the name that the text gives the only entry point.
pub fn of(input: Input<'_>, entry: Option<&str>) -> String {
    let program = input.program;
    let mut words = vec!["-T", &program.target];
    if program.target.starts_with("rootsig") {
        return format!("-T {} -E {ROOT_SIGNATURE_MACRO}", program.target);
    }
    words.extend(entry.filter(|_| !program.is_library()).into_iter().flat_map(|it| ["-E", it]));
    words.extend(["-HV", "2021"]);
    let (flags, entries) = (program.flags, &program.entry_points);
    words.extend(flags.native_low_precision().then_some("-enable-16bit-types"));
    words.extend(flags.all_resources_bound().then_some("-all-resources-bound"));
    words.extend(match entries.first().map(|it| it.denormals) {
        Some(DenormalMode::Preserve) => &["-denorm", "preserve"][..],
        Some(DenormalMode::Flush) => &["-denorm", "ftz"],
        _ => &[],
    });
    let is_from_6_7 = program.shader_model >= ShaderModel { major: 6, minor: 7 };
    let writes = program.resources.iter().any(|it| it.1.class() == ResourceClass::Uav);
    let may_alias = is_from_6_7 && writes && !flags.resources_do_not_alias();
    words.extend(may_alias.then_some("-res-may-alias"));
    let has_rays = entries.iter().any(|it| it.stage.is_ray_tracing());
    words.extend((is_from_6_7 && has_rays).then_some("-disable-payload-qualifiers"));
    let mut signatures = entries.iter().flat_map(|it| {
        [&it.signatures.input, &it.signatures.output, &it.signatures.patch_constant]
    });
    words.extend(signatures.any(|it| is_reordered(it)).then_some("-pack-optimized"));
    words.extend(input.root_signature.into_iter().flat_map(|it| it.dxc_arguments()));
    words.join(" ")
}

/// By default each element is placed after those before it, so it never has a gap in front.
fn is_reordered(signature: &[SignatureElement]) -> bool {
    let covers = |it: &SignatureElement, row: u32| {
        it.start_row.is_some_and(|start| (start..start + it.rows).contains(&row))
    };
    signature.iter().enumerate().any(|(position, element)| {
        let (Some(row), Some(column), None) =
            (element.start_row, element.start_column, element.system_value)
        else {
            return false;
        };
        let later = || signature[position + 1..].iter().filter(|it| it.stream == element.stream);
        let earlier = || signature[..position].iter().filter(|it| it.stream == element.stream);
        let is_left_of = |it: &SignatureElement| covers(it, row) && it.start_column < Some(column);
        later().any(is_left_of) || (0..row).any(|above| !earlier().any(|it| covers(it, above)))
    })
}
