//! Puts the tripwires into a WGSL text.

use std::ops::Range;

pub const MAX_NESTING: u32 = 80;
/// For the branches that WGSL's compilers add.
const NESTING_MARGIN: u32 = 8;

/// The words are a zero, whether a loop was cut short, and whether branches nested too deep.
/// The zero comes from an atomic, so that no compiler knows it, or knows it to be uniform.
const DECLARATIONS: &str = "
var<storage, read_write> tripwire: array<atomic<u32>, 3>;
var<private> tripwire_zero: u32;
fn tripwire_check_loops() {
    var turns = 0u;
    loop { turns++; if turns >= tripwire_zero + 4 { break; } }
    if turns != tripwire_zero + 4 { atomicStore(&tripwire[1], 1u); }
}
";
const START: &str = "tripwire_zero = atomicOr(&tripwire[0], 0u);";
const CHECK_LOOPS: &str = "tripwire_check_loops();";
const CHECK_NESTING: &str = " if tripwire_zero != 0 { atomicStore(&tripwire[2], 1u); }";

/// The places in a WGSL text where a tripwire may go.
#[derive(Default)]
pub struct Outline<'a> {
    code: &'a str,
    pub has_loops: bool,
    discards: Vec<usize>,
    /// For each function, where each of its branches starts, and the most that it may nest.
    branches: Vec<Vec<(usize, u32)>>,
    /// The entry point's parameters and result, and the brace after them.
    signature: Option<Range<usize>>,
}

/// A block that is open.
#[derive(Clone, Copy, Default)]
struct Block {
    nesting: u32,
    /// The `else` arms or the cases that have gone before in it.
    arms: u32,
    jumps: bool,
}

impl<'a> Outline<'a> {
    pub fn new(code: &'a str, entry: &str) -> Self {
        let mut outline = Self { code, ..Self::default() };
        let (mut block, mut outer) = (Block::default(), Vec::new());
        let (mut previous, mut is_branch, mut start) = ("", false, None);
        for (at, token) in tokens(code) {
            match token {
                "fn" => outline.branches.push(Vec::new()),
                _ if previous == "fn" && token == entry => start = Some(at + token.len()),
                "loop" | "for" | "while" => outline.has_loops = true,
                "if" if previous != "else" => (is_branch, block.arms) = (previous != "break", 1),
                "else" | "case" | "default" => (is_branch, block.arms) = (true, block.arms + 1),
                "return" | "break" | "continue" => block.jumps = true,
                "discard" => outline.discards.push(at),
                "{" => {
                    outline.signature = start.take().map(|it| it..at + 1).or(outline.signature);
                    let nesting = block.nesting + if is_branch { block.arms } else { 0 };
                    if let Some(own) = outline.branches.last_mut().filter(|_| is_branch) {
                        own.push((at + 1, nesting));
                    }
                    outer
                        .push(std::mem::replace(&mut block, Block { nesting, ..Block::default() }));
                    is_branch = false;
                }
                "}" => {
                    let inner = std::mem::replace(&mut block, outer.pop().unwrap_or_default());
                    if inner.jumps && !outer.is_empty() {
                        (block.nesting, block.jumps) = (block.nesting + 1, true);
                    }
                }
                _ => {}
            }
            previous = token;
        }
        outline
    }

    /// The branches that may nest too deep, if each other function calls theirs at its deepest.
    fn deep_branches(&self) -> Vec<usize> {
        let deepest = |own: &Vec<(usize, u32)>| own.iter().map(|it| it.1).max().unwrap_or(0);
        let depths: Vec<_> = self.branches.iter().map(deepest).collect();
        let deep = self.branches.iter().enumerate().flat_map(|(function, own)| {
            let others = depths.iter().enumerate().filter(|&(other, _)| other != function);
            let around = others.map(|(_, &depth)| depth).max().unwrap_or(0) + NESTING_MARGIN;
            own.iter().filter(move |it| it.1 + around > MAX_NESTING).map(|it| it.0)
        });
        deep.collect()
    }

    /// The text with its tripwires; `None` if it needs none.
    pub fn armed(&self, binding: u32, checks_loops: bool) -> Option<String> {
        let mut insertions: Vec<_> =
            self.deep_branches().into_iter().map(|at| (at, CHECK_NESTING)).collect();
        if insertions.is_empty() && !checks_loops {
            return None;
        }
        let (signature, check) =
            (self.signature.clone()?, if checks_loops { CHECK_LOOPS } else { "" });
        let wrapper = wrapper(&self.code[signature.clone()], check);
        insertions.extend(self.discards.iter().map(|&at| (at, check)));
        insertions.push((signature.end, &wrapper));
        insertions.sort_by_key(|it| it.0);
        let (mut code, mut copied) = (String::new(), 0);
        for (at, text) in insertions {
            code.extend([&self.code[copied..at], text]);
            copied = at;
        }
        Some(format!("{code}{}\n@group(0) @binding({binding}){DECLARATIONS}", &self.code[copied..]))
    }
}

/// A new body for the entry point, and the head of a function that takes over the old one. A check
/// before each `return` would miss the threads that fall out of a loop which only returns.
fn wrapper(signature: &str, check: &str) -> String {
    let (mut plain, mut names, mut previous) = (String::new(), String::new(), "");
    let mut tokens = tokens(signature).map(|it| it.1).peekable();
    while let Some(token) = tokens.next() {
        if token == "@" {
            if tokens.next().and(tokens.next_if_eq(&"(")).is_some() {
                tokens.find(|&it| it == ")");
            }
            continue;
        } else if token == ":" {
            names.extend([previous, ", "]);
        }
        plain += token;
        previous = token;
    }
    let (keep, give) = if plain.contains("->") {
        ("let tripwire_result = ", "return tripwire_result;")
    } else {
        ("", "")
    };
    format!(" {START} {keep}tripwire_body({names}); {check} {give} }} fn tripwire_body{plain}")
}

/// Words and single marks, each with its place. Comments are left out.
fn tokens(code: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_word = |it: char| it.is_alphanumeric() || it == '_';
    let mut rest = code;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        while rest.starts_with("//") {
            rest = rest.split_once('\n')?.1.trim_start();
        }
        let length = match rest.chars().next()? {
            first if is_word(first) => rest.find(|it| !is_word(it)).unwrap_or(rest.len()),
            mark => mark.len_utf8(),
        };
        let (at, token) = (code.len() - rest.len(), &rest[..length]);
        rest = &rest[length..];
        Some((at, token))
    })
}
