//! Sorts text into kinds of token with syntect. Colours come later, so one pass serves both themes.

use std::sync::LazyLock;

use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

/// The rest of a longer line stays plain: the grammars are not linear in a line's length.
const MAX_LINE_BYTES: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Llvm,
    Wgsl,
    Spirv,
    Msl,
    Hlsl,
    Glsl,
    /// The control-flow tree.
    Outline,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Plain,
    Comment,
    Keyword,
    Type,
    Function,
    Literal,
    Value,
}

/// A token starts where the one before it ends; offsets count from the start of the line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub end: usize,
    pub kind: Kind,
}

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_no_newlines);

/// The first prefix that matches decides.
static KINDS: LazyLock<Vec<(Scope, Kind)>> = LazyLock::new(|| {
    let rows = [
        ("comment", Kind::Comment),
        ("keyword.operator", Kind::Plain),
        ("keyword", Kind::Keyword),
        ("storage.type", Kind::Type),
        ("storage", Kind::Keyword),
        ("entity.name.type", Kind::Type),
        ("entity.name.attribute", Kind::Keyword),
        ("entity.name", Kind::Function),
        ("support.type", Kind::Type),
        ("support.function", Kind::Function),
        ("constant", Kind::Literal),
        ("string", Kind::Literal),
    ];
    rows.into_iter().filter_map(|(name, kind)| Some((Scope::new(name).ok()?, kind))).collect()
});

/// Starts from the grammar's initial state, so any run of lines can be done without those before
/// it. That is exact for generated code, which has no token that spans lines.
pub fn highlight<'a>(language: Language, lines: impl Iterator<Item = &'a str>) -> Vec<Vec<Token>> {
    let extension = match language {
        Language::Llvm => "ll",
        Language::Wgsl => "wgsl",
        Language::Msl | Language::Hlsl => "c",
        Language::Glsl => "glsl",
        Language::Spirv => return lines.map(spirv_tokens).collect(),
        Language::Outline => return lines.map(outline_tokens).collect(),
    };
    let syntax = SYNTAXES.find_syntax_by_extension(extension);
    let mut state = ParseState::new(syntax.unwrap_or_else(|| SYNTAXES.find_syntax_plain_text()));
    let mut stack = ScopeStack::new();
    let tokens_of = |line: &str| {
        let line = &line[..line.floor_char_boundary(MAX_LINE_BYTES)];
        let mut kinds = Vec::with_capacity(line.len());
        // A line that the grammar gives up on is shown plain.
        for (end, change) in state.parse_line(line, &SYNTAXES).unwrap_or_default() {
            kinds.resize(end.clamp(kinds.len(), line.len()), kind_of(&stack));
            stack.apply(&change).ok();
        }
        kinds.resize(line.len(), kind_of(&stack));
        refine(language, line, &mut kinds);
        to_tokens(&kinds)
    };
    lines.map(tokens_of).collect()
}

fn kind_of(stack: &ScopeStack) -> Kind {
    let known = |&scope| KINDS.iter().find(|(prefix, _)| prefix.is_prefix_of(scope));
    stack.as_slice().iter().rev().find_map(known).map_or(Kind::Plain, |&(_, kind)| kind)
}

/// What HLSL and MSL add to C.
const C_KEYWORDS: &str = "cbuffer register packoffset groupshared numthreads in out inout discard \
    precise nointerpolation row_major column_major unroll loop branch flatten template typename \
    namespace using kernel vertex fragment device constant thread threadgroup constexpr";

/// Mends what the grammars lack: DXIL's op names and types, and the others' keywords and types.
fn refine(language: Language, line: &str, kinds: &mut [Kind]) {
    let (is_llvm, is_wgsl) = (language == Language::Llvm, language == Language::Wgsl);
    let is_like_c = matches!(language, Language::Hlsl | Language::Msl);
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || is_llvm && "%@.".contains(c);
    let mut start = 0;
    for piece in line.split_inclusive(|c| !is_word(c)) {
        let word = piece.trim_end_matches(|c| !is_word(c));
        let kinds = &mut kinds[start..start + word.len()];
        start += piece.len();
        let kind = match (kinds.first(), word) {
            (None | Some(Kind::Comment), _) => continue,
            _ if word.starts_with("%dx.types.") => Kind::Type,
            _ if word.starts_with('%') => Kind::Value,
            (_, "let" | "var" | "const" | "fn" | "struct" | "alias") if is_wgsl => Kind::Keyword,
            _ if is_wgsl && is_wgsl_type(word) => Kind::Type,
            _ if is_like_c && C_KEYWORDS.split(' ').any(|it| it == word) => Kind::Keyword,
            _ if is_like_c && is_c_shader_type(word) => Kind::Type,
            (Some(Kind::Plain), _) if piece.ends_with('(') => Kind::Function,
            _ => continue,
        };
        kinds.fill(kind);
    }
}

fn is_wgsl_type(word: &str) -> bool {
    matches!(
        word.as_bytes(),
        [b'v', b'e', b'c', b'2'..=b'4', b'f' | b'h' | b'i' | b'u']
            | [b'm', b'a', b't', b'2'..=b'4', b'x', b'2'..=b'4', b'f' | b'h']
    ) || word.starts_with("texture_")
}

fn is_c_shader_type(word: &str) -> bool {
    let scalar = word.trim_start_matches("packed_").trim_end_matches(['1', '2', '3', '4', 'x']);
    let is_object = word.starts_with(char::is_uppercase)
        && (word.trim_start_matches("RW").starts_with("Texture")
            || word.ends_with("Buffer")
            || word.starts_with("Sampler") && word.ends_with("State"));
    matches!(scalar, "float" | "half" | "double" | "int" | "uint" | "bool") || is_object
}

fn spirv_tokens(line: &str) -> Vec<Token> {
    let code = line.split_once(';').map_or(line, |(code, _)| code);
    let mut kinds = Vec::with_capacity(line.len());
    for word in code.split_inclusive(' ') {
        let kind = match word.trim_start_matches(['+', '-']).as_bytes() {
            [b'%', ..] => Kind::Value,
            word if word.starts_with(b"OpType") => Kind::Type,
            [b'O', b'p', b'A'..=b'Z', ..] => Kind::Function,
            [b'0'..=b'9' | b'"', ..] => Kind::Literal,
            [b'A'..=b'Z', ..] => Kind::Keyword,
            _ => Kind::Plain,
        };
        kinds.resize(kinds.len() + word.len(), kind);
    }
    kinds.resize(line.len(), Kind::Comment);
    to_tokens(&kinds)
}

fn outline_tokens(line: &str) -> Vec<Token> {
    let code = line.split_once("//").map_or(line, |(code, _)| code);
    let mut kinds = Vec::with_capacity(line.len());
    for word in code.split_inclusive([' ', '(', ')', '!', ',']) {
        let kind = match word.trim_end() {
            "block" => Kind::Type,
            word if word.starts_with(['%', '$']) || word == "entry" => Kind::Value,
            word if word.starts_with(|c: char| c.is_ascii_digit()) => Kind::Literal,
            word if word.starts_with(char::is_alphabetic) => Kind::Keyword,
            _ => Kind::Plain,
        };
        kinds.resize(kinds.len() + word.len(), kind);
    }
    kinds.resize(line.len(), Kind::Comment);
    to_tokens(&kinds)
}

fn to_tokens(kinds: &[Kind]) -> Vec<Token> {
    let mut end = 0;
    let token = |run: &[Kind]| {
        end += run.len();
        Token { end, kind: run[0] }
    };
    kinds.chunk_by(|a, b| a == b).map(token).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(language: Language, line: &str, expected: &[(&str, Kind)]) {
        let tokens = &highlight(language, [line].into_iter())[0];
        for &(word, kind) in expected {
            let at = line.find(word).unwrap();
            assert_eq!(tokens.iter().find(|token| token.end > at).unwrap().kind, kind, "{word}");
        }
    }

    #[test]
    fn each_language_tells_its_tokens_apart() {
        use Kind::*;
        let llvm = [("%7", Value), ("fmul", Keyword), ("float", Type), ("note", Comment)];
        check(Language::Llvm, "  %7 = fmul fast float %5, %6 ; note", &llvm);
        let wgsl = [("let", Keyword), ("vec2f", Type), ("sin", Function), ("1.5", Literal)];
        check(Language::Wgsl, "let a = vec2f(sin(b), 1.5);", &wgsl);
        check(Language::Spirv, "%4 = OpLoad %2 ; x", &[("%4", Value), ("OpLoad", Function)]);
        let c = [("return", Keyword), ("float4", Type), ("2.0", Literal)];
        for language in [Language::Hlsl, Language::Msl] {
            check(language, "return float4(a, 2.0);", &c);
        }
        check(Language::Glsl, "vec4 a = b * 2.0;", &[("vec4", Type), ("2.0", Literal)]);
        check(Language::Outline, "if !%3  // x", &[("if", Keyword), ("%3", Value), ("x", Comment)]);
    }
}
