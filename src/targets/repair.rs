//! Mends spellings in naga's text that the language's own compiler rejects.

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

/// naga casts every texel offset to `int2`, a 3D texture's too. It also gives per-primitive outputs
/// a second semantic, the same for all.
pub fn hlsl(code: &str) -> String {
    rewrite_calls(&code.replace(" : primitive;", ";"), "int2", |value| {
        let built = value.strip_prefix("int3").and_then(parenthesised);
        let is_built = built.is_some_and(|parts| parts.len() + "int3()".len() == value.len());
        (is_built || value == "(int3)0" || value.ends_with(".xxx"))
            .then(|| format!("int3({value})"))
    })
}

/// Coverage masks are arrays of `int`, an image has no mip level to ask about, and a gather takes
/// no gradients.
pub fn glsl(code: &str) -> String {
    let mut code = rewrite_calls(code, "imageSize", |arguments| {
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
    fn a_per_primitive_output_keeps_its_own_semantic() {
        assert_eq!(hlsl("uint a : LOC3 : primitive;"), "uint a : LOC3;");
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
