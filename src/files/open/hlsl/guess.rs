//! Reads from HLSL what a user would rather not have to say. The compiler has the last word.

use super::CompileError;
use crate::container::text::{Text, Token};

/// Of a declaration, far more than any needs.
const MAX_HEAD_TOKENS: usize = 1 << 16;
const MAX_CANDIDATES: usize = 12;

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
    let call = [Token::Word(name.as_bytes()), Token::Mark(b'(')];
    let function = definitions(source).find_map(|(head, body)| {
        // An attribute may have the same name, as `[domain("tri")]` does.
        let is_name = |three: &[Token<'_>]| three[0] != Token::Mark(b'[') && three[1..] == call;
        Some((head.windows(3).position(is_name)? + 1, head, body))
    });
    let marked = [Token::Mark(b'['), Token::Word(b"shader"), Token::Mark(b'(')];
    let is_library = |tokens: &[Token<'_>]| tokens.windows(3).any(|three| three == marked);
    let Some((name_at, head, body)) = function else {
        if definitions(source).any(|(head, _)| is_library(&head)) {
            return Ok("lib");
        }
        return Err(CompileError::NoEntry(name.to_owned(), candidates(source)));
    };
    let (before, signature) = head.split_at(name_at);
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
        definitions(source).find(|(head, _)| head.starts_with(&structure)).map(|(_, body)| body)
    };
    // A position that only comes in makes a pixel shader, not a vertex shader.
    let mut parameters = signature.split(|token| matches!(token, Token::Mark(b',' | b')')));
    let result = parameters.next_back();
    let outputs = parameters.filter(|it| it.contains(&Token::Word(b"out")));
    let stage = (attributes.into_iter().find(|(name, _)| is_attribute(name)).map(|it| it.1))
        .or_else(|| {
            result.into_iter().chain(outputs).find_map(|it| by_semantics(it.iter().copied()))
        })
        .or_else(|| by_semantics(result_members()?))
        .or(is_library(before).then_some("lib"));
    stage.ok_or(CompileError::NoModel(name.to_owned()))
}

/// The source's functions: those with semantics or attributes, if there are any.
fn candidates(source: &Text) -> Vec<String> {
    let names = |only_marked: bool| -> Vec<_> {
        let is_marked = |head: &[Token<'_>]| {
            head.contains(&Token::Mark(b':')) || head.first() == Some(&Token::Mark(b'['))
        };
        let heads = definitions(source)
            .map(|(head, _)| head)
            .filter(|head| !only_marked || is_marked(head));
        let name = |head: Vec<Token<'_>>| {
            head.windows(3).find_map(|three| match three {
                [Token::Word(_) | Token::Mark(b'>'), Token::Word(name), Token::Mark(b'(')] => {
                    Some(String::from_utf8_lossy(name).into_owned())
                }
                _ => None,
            })
        };
        heads.filter_map(name).take(MAX_CANDIDATES).collect()
    };
    Some(names(true)).filter(|marked| !marked.is_empty()).unwrap_or_else(|| names(false))
}

/// What precedes each outermost pair of braces, and what lies between them. Only the former is
/// held in memory.
fn definitions(
    source: &Text,
) -> impl Iterator<Item = (Vec<Token<'_>>, impl Iterator<Item = Token<'_>> + Clone)> {
    let mut tokens = source.tokens().map(|(_, token)| token);
    std::iter::from_fn(move || {
        let mut head = Vec::new();
        loop {
            match tokens.next()? {
                Token::Mark(b'{') => break,
                Token::Mark(b';') => head.clear(),
                token if head.len() < MAX_HEAD_TOKENS => head.push(token),
                _ => {}
            }
        }
        let (body, mut depth) = (tokens.clone(), 1usize);
        let inside = tokens.by_ref().take_while(|token| {
            depth += usize::from(*token == Token::Mark(b'{'));
            depth -= usize::from(*token == Token::Mark(b'}'));
            depth > 0
        });
        Some((head, body.take(inside.count())))
    })
}

fn is(word: &[u8], name: &str) -> bool {
    word.eq_ignore_ascii_case(name.as_bytes())
}

fn starts(word: &[u8], prefix: &str) -> bool {
    word.get(..prefix.len()).is_some_and(|start| is(start, prefix))
}

fn has<'a>(mut tokens: impl Iterator<Item = Token<'a>>, prefix: &str) -> bool {
    tokens.any(|token| matches!(token, Token::Word(word) if starts(word, prefix)))
}

fn by_semantics<'a>(tokens: impl Iterator<Item = Token<'a>> + Clone) -> Option<&'static str> {
    let is_pixel = has(tokens.clone(), "sv_target") || has(tokens.clone(), "sv_depth");
    is_pixel.then_some("ps").or(has(tokens, "sv_position").then_some("vs"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_entry_point_comes_with_the_likely_ones() {
        let message =
            |source: &str| stage(&Text::new(source.into()), None).unwrap_err().to_string();
        let helper = "cbuffer C : register(b0) { float x; } float helper() { return x; }";
        assert!(message(helper).ends_with("such as `helper`"));
        let entries = "V VSMain(float4 a : A) {} [numthreads(1, 1, 1)] void CSMain() {}";
        assert!(message(&format!("{helper} {entries}")).ends_with("such as `VSMain`, `CSMain`"));
    }

    #[test]
    fn only_a_bounded_part_of_a_source_is_held() {
        let long = "x ".repeat(2 * MAX_HEAD_TOKENS);
        let source = Text::new(
            format!("{long} {{}} [numthreads(1, 1, 1)] void main() {{ {long} DispatchMesh(); }}")
                .into(),
        );
        assert!(definitions(&source).all(|(head, _)| head.len() <= MAX_HEAD_TOKENS));
        assert_eq!(stage(&source, None).unwrap(), "as");
    }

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
