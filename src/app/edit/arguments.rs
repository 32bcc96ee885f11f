//! The arguments that an edit is compiled with.

use crate::document::Document;

/// Debug info may come from anyone, so only options that shape the code are taken from it: none
/// that writes a file or loads a library. A `*` stands for any ending.
const ALONE: &str = "O0 O1 O2 O3 Od Ges Gec Gfa Gfp Gis Vd WX W* Zi Zs Zsb Zss Zpc Zpr Q* nologo \
    no-warnings all-resources-bound all_resources_bound res-may-alias res_may_alias \
    no-legacy-cbuf-layout not_use_legacy_cbuf_load enable-* disable-* flegacy-* ffinite-math-only \
    fno-finite-math-only fnew-inlining-behavior funsafe-* fdisable-loc-tracking ignore-line-directives \
    pack-optimized pack_optimized pack-prefix-stable pack_prefix_stable export-shaders-only";
const WITH_VALUE: &str = "HV denorm rootsig-define force-rootsig-ver force_rootsig_ver exports \
    auto-binding-space default-linkage validator-version encoding opt-enable opt-disable D U I";
/// The target and the entry point are the shader's own, and outputs are ours to name.
const REPLACED: &str = "T E Fo Fd Fc Fe Fh Fi Fre Frs Fsh Vn MF";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recorded {
    pub arguments: Vec<String>,
    /// Options that may have shaped the code, and are not passed on.
    pub left_out: Vec<String>,
}

impl Recorded {
    pub fn of(document: &Document) -> Self {
        let mut recorded = Self::sifted(&document.debug_info().arguments);
        let program = document.program();
        recorded.arguments.splice(0..0, ["-T".to_owned(), program.target.clone()]);
        if let Some(entry) = document.entries().first().filter(|_| !program.is_library()) {
            recorded.arguments.extend(["-E".to_owned(), entry.name().to_owned()]);
        }
        recorded
    }

    fn sifted(words: &[String]) -> Self {
        let (mut recorded, mut words) = (Self::default(), words.iter());
        while let Some(word) = words.next() {
            let Some(name) = word.strip_prefix(['-', '/']) else { continue };
            let is_it =
                |it: &str| it.strip_suffix('*').map_or(it == name, |it| name.starts_with(it));
            let mut valued = |names: &'static str| {
                let mut names = names.split_whitespace();
                let (option, rest) = names.find_map(|it| Some((it, name.strip_prefix(it)?)))?;
                let value = if rest.is_empty() { words.next()?.as_str() } else { rest };
                Some([format!("-{option}"), value.trim_start_matches('=').to_owned()])
            };
            if ALONE.split_whitespace().any(is_it) {
                recorded.arguments.push(format!("-{name}"));
            } else if let Some(pair) = valued(WITH_VALUE) {
                // A value is never to be taken for an option or for a file of options.
                match pair[1].starts_with(['-', '@']) {
                    true => recorded.left_out.push(pair.join(" ")),
                    false => recorded.arguments.extend(pair),
                }
            } else if valued(REPLACED).is_none() {
                recorded.left_out.push(word.clone());
            }
        }
        recorded
    }
}

/// What is on show has debug info, which links it to the text. What is saved has the arguments as
/// they are.
pub fn with_debug_info(mut arguments: Vec<String>) -> Vec<String> {
    arguments.retain(|it| !matches!(it.strip_prefix(['-', '/']), Some("Zs" | "Qstrip_debug")));
    arguments.extend(["-Zi", "-Qembed_debug"].map(str::to_owned));
    arguments
}

/// The original's debug info was in a PDB, of which none is written. dxc would embed it instead.
pub fn without_pdb(mut arguments: Vec<String>) -> Vec<String> {
    let is_about_pdb =
        |it: &str| ["-Zi", "-Zs", "-Zsb", "-Zss", "-Qsource_in_debug_module"].contains(&it);
    if !arguments.iter().any(|it| it == "-Qembed_debug") {
        arguments.retain(|it| !is_about_pdb(it));
    }
    arguments
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_options_that_shape_the_code_are_taken_from_debug_info() {
        let words = "a.hlsl -E main /Tps_6_0 -DA=1 /I inc -Fo out -Fdx.pdb -HV 2021 /Od -Wno-x \
            -external evil.dll @more -D -Fe -enable-16bit-types -denorm=ftz";
        let words: Vec<_> = words.split(' ').map(str::to_owned).collect();
        let Recorded { arguments, left_out } = Recorded::sifted(&words);
        let kept = "-D A=1 -I inc -HV 2021 -Od -Wno-x -enable-16bit-types -denorm ftz";
        assert_eq!(arguments.join(" "), kept);
        assert_eq!(left_out, ["-external", "-D -Fe"]);
    }
}
