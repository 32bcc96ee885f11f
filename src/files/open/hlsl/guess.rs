//! Reads from HLSL what a user would rather not have to say. The compiler has the last word.

use super::CompileError;
use crate::container::text::{Text, Token};

/// Whether a text has something that only HLSL spells so.
pub fn is_source(text: &Text) -> bool {
    let is_hlsl = |pair: (Token<'_>, Token<'_>)| match pair {
        (Token::Mark(b':'), Token::Word(word)) => word == b"register" || starts(word, "sv_"),
        (Token::Mark(b'['), Token::Word(word)) => is(word, "numthreads") || word == b"shader",
        _ => false,
    };
    let tokens = || text.tokens().map(|(_, token)| token);
    text.contains("{") && tokens().zip(tokens().skip(1)).any(is_hlsl)
}

/// The stage of `entry`, or of `main`; `lib` where the source marks its own entry points.
pub fn stage(source: &Text, entry: Option<&str>) -> Result<&'static str, CompileError> {
    let name = entry.unwrap_or("main");
    let tokens: Vec<_> = source.tokens().map(|(_, token)| token).collect();
    let call = [Token::Word(name.as_bytes()), Token::Mark(b'(')];
    let function = definitions(&tokens).find_map(|(head, body)| {
        // An attribute may have the same name, as `[domain("tri")]` does.
        let is_name = |three: &[Token<'_>]| three[0] != Token::Mark(b'[') && three[1..] == call;
        Some((head.split_at(head.windows(3).position(is_name)? + 1), body))
    });
    let marked = [Token::Mark(b'['), Token::Word(b"shader"), Token::Mark(b'(')];
    let is_library = |tokens: &[Token<'_>]| tokens.windows(3).any(|three| three == marked);
    let Some(((before, signature), body)) = function else {
        return is_library(&tokens).then_some("lib").ok_or(CompileError::NoEntry(name.to_owned()));
    };
    let attributes = [
        ("outputcontrolpoints", "hs"),
        ("domain", "ds"),
        ("maxvertexcount", "gs"),
        ("outputtopology", "ms"),
        ("numthreads", if has(body, "dispatchmesh") { "as" } else { "cs" }),
    ];
    let is_attribute = |name| {
        before
            .windows(2)
            .any(|pair| matches!(pair, [Token::Mark(b'['), Token::Word(w)] if is(w, name)))
    };
    let result_members = || {
        let structure = [Token::Word(b"struct"), *before.last()?];
        definitions(&tokens).find(|(head, _)| head.starts_with(&structure)).map(|(_, body)| body)
    };
    let by_semantics = |tokens| {
        let is_pixel = has(tokens, "sv_target") || has(tokens, "sv_depth");
        is_pixel.then_some("ps").or(has(tokens, "sv_position").then_some("vs"))
    };
    // A position that only comes in makes a pixel shader, not a vertex shader.
    let mut parameters = signature.split(|token| matches!(token, Token::Mark(b',' | b')')));
    let result = parameters.next_back();
    let outputs = parameters.filter(|it| it.contains(&Token::Word(b"out")));
    let stage = (attributes.into_iter().find(|(name, _)| is_attribute(name)).map(|it| it.1))
        .or_else(|| {
            result.into_iter().chain(outputs).chain(result_members()).find_map(by_semantics)
        })
        .or(is_library(before).then_some("lib"));
    stage.ok_or(CompileError::NoModel(name.to_owned()))
}

/// What precedes each outermost pair of braces, and what lies between them.
fn definitions<'a>(
    mut tokens: &'a [Token<'a>],
) -> impl Iterator<Item = (&'a [Token<'a>], &'a [Token<'a>])> {
    std::iter::from_fn(move || {
        let (head, rest) = tokens.split_at(tokens.iter().position(|it| *it == Token::Mark(b'{'))?);
        let mut depth = 0usize;
        let end = rest.iter().position(|token| {
            depth += usize::from(*token == Token::Mark(b'{'));
            depth -= usize::from(*token == Token::Mark(b'}'));
            depth == 0
        });
        let body;
        (body, tokens) = rest.split_at(end.map_or(rest.len(), |end| end + 1));
        Some((head.rsplit(|token| *token == Token::Mark(b';')).next()?, body))
    })
}

fn is(word: &[u8], name: &str) -> bool {
    word.eq_ignore_ascii_case(name.as_bytes())
}

fn starts(word: &[u8], prefix: &str) -> bool {
    word.get(..prefix.len()).is_some_and(|start| is(start, prefix))
}

fn has(tokens: &[Token<'_>], prefix: &str) -> bool {
    tokens.iter().any(|token| matches!(token, Token::Word(word) if starts(word, prefix)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stage_comes_from_the_entry_points_own_declaration() {
        let source = Text::new(Vec::from(
            "struct V { float4 p : SV_Position; }; struct P { float4 c : SV_TARGET0; };
            V vertex(uint id : SV_VertexID) { if (id) { return make(); } }
            P main(V v) {}  // [numthreads(1, 1, 1)]
            void outs(float4 a : A, out float4 p : SV_Position) {}
            float4 pixel(float4 p : SV_Position) : SV_Target {}
            void unclear(float4 p : SV_Position) {}
            [numthreads(8, 1, 1)] void compute() {}
            [NumThreads(1, 1, 1)] void task() { DispatchMesh(1, 1, 1, p); }
            [outputtopology(\"line\")] [numthreads(1, 1, 1)] void mesh() {}
            [domain(\"tri\")] [outputcontrolpoints(3)] V hull() {}
            [domain(\"tri\")] V domain() {}
            [maxvertexcount(3)] void geometry() {}
            [shader(\"miss\")] void miss(inout P p) {}",
        ));
        assert!(is_source(&source));
        let names = "vertex main outs pixel unclear compute task mesh hull domain geometry miss";
        let stages: Vec<_> =
            names.split(' ').map(|name| stage(&source, Some(name)).unwrap_or("?")).collect();
        assert_eq!(stages.join(" "), "vs ps vs ps ? cs as ms hs ds gs lib");
    }
}
