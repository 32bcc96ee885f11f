//! Puts the tripwires into a WGSL text.

use std::collections::BTreeMap;
use std::ops::Range;

pub const MAX_NESTING: usize = 80;
/// For the branches that WGSL's compilers add.
const NESTING_MARGIN: usize = 8;

pub const BUFFER_BYTES: u64 = 16;

/// The words are a zero, a count of threads, whether a loop was cut short, and the weight of the
/// threads that entered a branch less that of those that entered its arms.
/// The zero comes from an atomic, so that no compiler knows it, or knows it to be uniform.
const DECLARATIONS: &str = "
var<storage, read_write> tripwire: array<atomic<u32>, 4>;
var<private> tripwire_zero: u32;
var<private> tripwire_weight: u32;
fn tripwire_check_loops() {
    var turns = 0u;
    loop { turns++; if turns >= tripwire_zero + 4 { break; } }
    if turns != tripwire_zero + 4 { atomicStore(&tripwire[2], 1u); }
}
";
/// Threads weigh differently, so that a lost one and a stray one do not cancel out.
const START: &str = "tripwire_zero = atomicOr(&tripwire[0], 0u); \
    tripwire_weight = reverseBits(atomicAdd(&tripwire[1], 1u) * 0x9e3779b9u) | 1u;";
const CHECK_LOOPS: &str = "tripwire_check_loops();";
const ENTER_BRANCH: &str = "atomicAdd(&tripwire[3], tripwire_weight); ";
const ENTER_ARM: &str = " atomicSub(&tripwire[3], tripwire_weight);";
/// A function that nests no deeper than this gets no tripwire: it may be called hundreds of times,
/// and the driver would take minutes to compile them all.
const SHALLOW: usize = 4;

/// The places in a WGSL text where a tripwire may go.
#[derive(Default)]
pub struct Outline<'a> {
    code: &'a str,
    pub has_loops: bool,
    discards: Vec<usize>,
    branches: Vec<Branch>,
    /// The entry point's parameters and result, and the brace after them.
    signature: Option<Range<usize>>,
}

/// A `switch`, or an `if` with all its `else` arms.
struct Branch {
    function: usize,
    /// The branch in one of whose arms it stands.
    parent: Option<usize>,
    /// How many blocks that jump come before it there.
    jumps: usize,
    start: usize,
    /// Where the inside of each starts.
    arms: Vec<usize>,
    /// Where an `else` would go, if it has none.
    open_end: Option<usize>,
}

/// A pair of braces that is open.
#[derive(Clone, Copy, Default)]
struct Block<'a> {
    /// For an arm, its keyword.
    keyword: Option<&'a str>,
    /// As for a branch that would start here.
    parent: Option<usize>,
    jumps: usize,
    /// The branch that an arm which starts here belongs to.
    branch: Option<usize>,
    has_jump: bool,
}

impl<'a> Outline<'a> {
    pub fn new(code: &'a str, entry: &str) -> Self {
        let mut outline = Self { code, ..Self::default() };
        let (mut block, mut outer) = (Block::default(), Vec::new());
        let (mut previous, mut keyword, mut function, mut signature) = ("", None, 0, None);
        for (at, token) in tokens(code) {
            match token {
                "fn" => function += 1,
                _ if previous == "fn" && token == entry => signature = Some(at + token.len()),
                "loop" | "for" | "while" => outline.has_loops = true,
                "discard" => outline.discards.push(at),
                "return" | "break" | "continue" => block.has_jump = true,
                "if" if previous == "break" => {}
                "if" | "switch" if previous != "else" => {
                    let (Block { parent, jumps, .. }, arms) = (block, Vec::new());
                    block.branch = Some(outline.branches.len());
                    outline.branches.push(Branch {
                        function,
                        parent,
                        jumps,
                        start: at,
                        arms,
                        open_end: None,
                    });
                    keyword = Some(token).filter(|&it| it == "if");
                }
                "if" | "else" | "case" | "default" => keyword = Some(token),
                "{" => {
                    outline.signature = signature.take().map(|it| it..at + 1).or(outline.signature);
                    outer.push(block);
                    block = Block { keyword: keyword.take(), has_jump: false, ..block };
                    if let Some(branch) = block.branch.filter(|_| block.keyword.is_some()) {
                        outline.branches[branch].arms.push(at + 1);
                        (block.parent, block.jumps) = (Some(branch), 0);
                    }
                }
                "}" => {
                    let inner = std::mem::replace(&mut block, outer.pop().unwrap_or_default());
                    if let Some((branch, keyword)) = block.branch.zip(inner.keyword) {
                        outline.branches[branch].open_end = (keyword == "if").then_some(at + 1);
                    }
                    if inner.has_jump && !outer.is_empty() {
                        (block.jumps, block.has_jump) = (block.jumps + 1, true);
                    }
                }
                _ => {}
            }
            previous = token;
        }
        outline
    }

    /// Those that may nest too deep, if another function calls theirs at its own deepest.
    fn deep_branches(&self) -> impl Iterator<Item = &Branch> {
        let (mut depths, mut deepest) = (Vec::<usize>::new(), BTreeMap::new());
        for branch in &self.branches {
            let depth = branch.parent.map_or(0, |it| depths[it]) + branch.jumps + branch.arms.len();
            depths.push(depth);
            deepest.entry(branch.function).and_modify(|it| *it = depth.max(*it)).or_insert(depth);
        }
        let is_deep = move |(branch, depth): &(&Branch, usize)| {
            let callers = deepest.iter().filter(|&(&function, _)| function != branch.function);
            let around = callers.map(|it| *it.1).max().unwrap_or(0) + NESTING_MARGIN;
            deepest[&branch.function] > SHALLOW && depth + around > MAX_NESTING
        };
        self.branches.iter().zip(depths).filter(is_deep).map(|it| it.0)
    }

    /// The text with its tripwires; `None` if it needs none.
    pub fn armed(&self, binding: u32, checks_loops: bool) -> Option<String> {
        let (mut insertions, last_arm) = (Vec::new(), format!(" else {{{ENTER_ARM} }}"));
        for branch in self.deep_branches() {
            insertions.push((branch.start, ENTER_BRANCH));
            insertions.extend(branch.arms.iter().map(|&at| (at, ENTER_ARM)));
            insertions.extend(branch.open_end.map(|at| (at, &*last_arm)));
        }
        if insertions.is_empty() && !checks_loops {
            return None;
        }
        let signature = self.signature.clone()?;
        let check = if checks_loops { CHECK_LOOPS } else { "" };
        let wrapper = wrapper(&self.code[signature.clone()], check);
        insertions.extend(self.discards.iter().map(|&at| (at, check)));
        insertions.insert(0, (signature.end, &wrapper));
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
