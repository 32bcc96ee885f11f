//! Mends spellings in naga's text that no change to the module can reach.

use std::ops::Range;

/// Replaces calls of `function` with what `rewrite` makes of their arguments, where it answers.
fn rewrite_calls(code: &str, function: &str, rewrite: impl Fn(&str) -> Option<String>) -> String {
    let (mut text, mut done) = (String::with_capacity(code.len()), 0);
    for found in whole_words(code, function) {
        if found.start >= done
            && let Some(arguments) = parenthesised(&code[found.end..])
            && let Some(replacement) = rewrite(arguments)
        {
            text += &code[done..found.start];
            text += &replacement;
            done = found.end + arguments.len() + "()".len();
        }
    }
    text + &code[done..]
}

fn whole_words<'a>(code: &'a str, word: &'a str) -> impl Iterator<Item = Range<usize>> {
    let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let found = code.match_indices(word).map(|(start, _)| start..start + word.len());
    found.filter(move |at| {
        !code[..at.start].ends_with(in_word) && !code[at.end..].starts_with(in_word)
    })
}

/// What is between the parenthesis that starts `text` and its partner.
fn parenthesised(text: &str) -> Option<&str> {
    let (inner, mut depth) = (text.strip_prefix('(')?, 1);
    let end = inner.find(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    })?;
    Some(&inner[..end])
}

/// The arguments in a list of them.
fn split_arguments(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_separator = move |c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    };
    list.split(is_separator).map(str::trim_start)
}

/// naga casts every texel offset to `int2`, a 3D texture's too.
pub fn hlsl(code: &str) -> String {
    rewrite_calls(code, "int2", |value| {
        let built = value.strip_prefix("int3").and_then(parenthesised);
        let is_built = built.is_some_and(|parts| parts.len() + "int3()".len() == value.len());
        (is_built || value == "(int3)0" || value.ends_with(".xxx"))
            .then(|| format!("int3({value})"))
    })
}

/// Goes before the statement that builds a query's ray.
const RAY_CULLING: [&str; 4] = [
    "if (desc.flags & 0x10) params.set_triangle_cull_mode(metal::raytracing::triangle_cull_mode::back);",
    "if (desc.flags & 0x20) params.set_triangle_cull_mode(metal::raytracing::triangle_cull_mode::front);",
    "if (desc.flags & 0x100) params.set_geometry_cull_mode(metal::raytracing::geometry_cull_mode::triangle);",
    "if (desc.flags & 0x200) params.set_geometry_cull_mode(metal::raytracing::geometry_cull_mode::bounding_box);",
];

/// naga drops a ballot's lanes from 32 on, a ray's flags that cull faces or kinds of geometry, and
/// the layer of a texture atomic.
pub fn msl(code: &str) -> String {
    let code = rewrite_calls(code, "uint4", |arguments| {
        let ballot =
            arguments.strip_suffix(", 0, 0, 0").filter(|it| it.starts_with("(uint64_t)"))?;
        Some(format!("uint4(as_type<metal::uint2>({ballot}), 0, 0)"))
    });
    let (mut text, mut lines) = (String::with_capacity(code.len()), code.lines().peekable());
    while let Some(line) = lines.next() {
        if let Some((indent, _)) = line.split_once("params.accept_any_intersection(") {
            text.extend(RAY_CULLING.iter().flat_map(|statement| [indent, statement, "\n"]));
        }
        match lines.peek().and_then(|next| layered_texel(next)) {
            Some((texel, layer)) => {
                text += &line.replacen(&format!("({texel}, "), &format!("({texel}, {layer}, "), 1)
            }
            None => text += line,
        }
        text += "\n";
    }
    text
}

/// After a texture atomic comes a write that never runs, and that one does have the layer.
fn layered_texel(line: &str) -> Option<(&str, &str)> {
    let (_, call) = line.split_once(" == -99999) { ")?.1.split_once(".write")?;
    let mut arguments = split_arguments(parenthesised(call)?).skip(1);
    arguments.next().zip(arguments.next())
}

/// Coverage masks are arrays of `int`, an image has no mip level to ask about, and a gather takes
/// no gradients. An atomic needs its layer, and `gl_InstanceID` is Direct3D's as it is.
pub fn glsl(code: &str) -> String {
    let layered =
        code.lines().filter_map(|line| line.split_once("image2DArray ")?.1.strip_suffix(';'));
    let layered: Vec<_> = layered.collect();
    let code =
        code.replace("(uint(gl_InstanceID) + uint(gl_BaseInstanceARB))", "uint(gl_InstanceID)");
    let mut code = rewrite_calls(&code, "imageSize", |arguments| {
        Some(format!("imageSize({})", arguments.strip_suffix(", 0")?))
    });
    for gather in ["textureGather", "textureGatherOffset"] {
        code = rewrite_calls(&code, gather, |arguments| {
            let gradients = [", vec2(0.0), vec2(0.0)", ", vec3(0.0), vec3(0.0)"];
            let (before, after) =
                gradients.iter().find_map(|zeros| arguments.rsplit_once(zeros))?;
            (after.is_empty() || after.starts_with(", ivec"))
                .then(|| format!("{gather}({before}{after})"))
        });
    }
    let lines = code.lines().map(|line| {
        let statement = line.trim_start();
        let indent = &line[..line.len() - statement.len()];
        if let Some(mask) = statement.strip_prefix("gl_SampleMask = ") {
            return format!("{indent}gl_SampleMask[0] = int({});\n", mask.trim_end_matches(';'));
        }
        let mut line = line.to_owned();
        for image in layered.iter().filter(|_| statement.starts_with("imageAtomic")) {
            line = line.replacen(&format!("({image}, ivec2("), &format!("({image}, ivec3("), 1);
        }
        let found = whole_words(&line, "gl_SampleMaskIn").next();
        if let Some(mask) = found {
            line.replace_range(mask, "uint(gl_SampleMaskIn[0])");
        }
        line + "\n"
    });
    lines.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_offsets_of_three_lanes_are_widened() {
        assert_eq!(
            hlsl("s(int2(int3(1, (2), 3)), int2((1).xxx))"),
            "s(int3(int3(1, (2), 3)), int3((1).xxx))"
        );
        let right = "int2(int3(a).x, f(b)) + uint2(a.xxx) + int2(int2(1, 2))";
        assert_eq!(hlsl(right), right);
    }

    #[test]
    fn a_ballot_keeps_its_upper_lanes() {
        assert_eq!(
            msl("b = metal::uint4((uint64_t)metal::simd_ballot(f(a)), 0, 0, 0);"),
            "b = metal::uint4(as_type<metal::uint2>((uint64_t)metal::simd_ballot(f(a))), 0, 0);\n"
        );
    }

    #[test]
    fn masks_are_indexed_and_names_that_resemble_them_are_not() {
        assert_eq!(
            glsl(
                "  m = gl_SampleMaskIn;\n  gl_SampleMask = m;\ngen_gl_SampleMaskIn = imageSize(i, 0).z;"
            ),
            "  m = uint(gl_SampleMaskIn[0]);\n  gl_SampleMask[0] = int(m);\ngen_gl_SampleMaskIn = imageSize(i).z;\n"
        );
    }
}
