//! Puts the tripwires into a WGSL text.
//!
//! They are atomics, since a compiler sees through variables that always cancel out.

use std::collections::BTreeMap;

pub const MAX_NESTING: usize = 80;
/// For the branches that WGSL's compilers add.
const NESTING_MARGIN: usize = 8;
/// A function that nests no deeper than this has no tripwire in its branches: it may be called
/// hundreds of times, and the driver would take minutes to compile them all.
const SHALLOW: usize = 4;

pub const BUFFER_BYTES: u64 = 20;

/// The words count the threads that started, those that entered a loop and took none of its exits,
/// and the weight of those that entered a branch and none of its arms, or several. The last two
/// are set by any pixel, and by one that meets a helper lane with coverage.
const DECLARATIONS: &str = "
var<storage, read_write> tripwire: array<atomic<u32>, 5>;
var<private> tripwire_weight: u32;
fn tripwire_loop_goes_on(goes_on: bool) -> bool {
    if !goes_on { atomicSub(&tripwire[1], 1u); }
    return goes_on;
}
";
const ENTER_LOOP: &str = "atomicAdd(&tripwire[1], 1u); ";
const LEAVE_LOOP: &str = "atomicSub(&tripwire[1], 1u); ";
const CONDITION: [&str; 2] = [" tripwire_loop_goes_on(", ")"];
const EXIT_CONDITION: [&str; 2] = [" !tripwire_loop_goes_on(!(", "))"];
/// Threads weigh differently, so that a lost one and a stray one do not cancel out.
const WEIGH: &str =
    " tripwire_weight = reverseBits(atomicAdd(&tripwire[0], 1u) * 0x9e3779b9u) | 1u;";
const ENTER_BRANCH: &str = "atomicAdd(&tripwire[2], tripwire_weight); ";
const ENTER_ARM: &str = " atomicSub(&tripwire[2], tripwire_weight);";

/// Sets a word where `coverage` takes a helper for a pixel. A helper's atomics give llvmpipe's zero.
fn watch_helpers(coverage: &str) -> String {
    format!(
        " {{ let is_covered = {coverage} != 0u; atomicOr(&tripwire[3], 1u); \
         let is_posing = atomicOr(&tripwire[3], 1u) == 0u && is_covered; \
         if fwidthFine(f32(is_posing)) != 0.0 {{ atomicOr(&tripwire[4], 1u); }} }}"
    )
}

/// A text, and where it goes.
type Insertion<'a> = (usize, &'a str);
/// A word or a single mark, and where it is.
type Token<'a> = (usize, &'a str);

/// The places in a WGSL text where a tripwire may go.
#[derive(Default)]
pub struct Outline<'a> {
    code: &'a str,
    /// Where the inside of the entry point starts.
    entry: usize,
    /// The entry point's parameter for `sample_mask`.
    coverage: Option<&'a str>,
    in_loops: Vec<Insertion<'static>>,
    branches: Vec<Branch>,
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
    /// That of its statement or arm.
    keyword: &'a str,
    /// The function's first token.
    function: usize,
    /// How many are around it.
    loops: usize,
    breaks_loop: bool,
    /// As for a branch that would start here.
    parent: Option<usize>,
    jumps: usize,
    /// The branch that an arm which starts here belongs to.
    branch: Option<usize>,
    has_jump: bool,
}

impl Block<'_> {
    fn is_arm(&self) -> bool {
        matches!(self.keyword, "if" | "else" | "case" | "default")
    }
}

impl<'a> Outline<'a> {
    pub fn new(code: &'a str, entry: &str) -> Self {
        let (mut outline, tokens) = (Self { code, ..Self::default() }, tokens(code));
        let (mut block, mut outer) = (Block::default(), Vec::new());
        let (mut previous, mut keyword) = ("", "");
        for (index, &(at, token)) in tokens.iter().enumerate() {
            let rest = &tokens[index..];
            outline.watch_loop(rest, &block);
            match token {
                "fn" => block.function = at,
                _ if previous == "fn" && token == entry => {
                    outline.entry = find(rest, "{").first().map_or(0, |it| it.0 + 1);
                    outline.coverage = match find(rest, "sample_mask") {
                        &[_, _, (at, name), (_, ":"), ..] if at < outline.entry => Some(name),
                        _ => None,
                    };
                }
                "return" | "break" | "continue" => block.has_jump = true,
                "if" if previous == "break" => {}
                "if" | "switch" if previous != "else" => {
                    let Block { function, parent, jumps, .. } = block;
                    (block.branch, keyword) = (Some(outline.branches.len()), token);
                    let (start, arms, open_end) = (at, Vec::new(), None);
                    outline.branches.push(Branch {
                        function,
                        parent,
                        jumps,
                        start,
                        arms,
                        open_end,
                    });
                }
                "if" | "else" | "case" | "default" | "loop" | "for" | "while" => keyword = token,
                "{" => {
                    outer.push(block);
                    block = outline.open(block, std::mem::take(&mut keyword), at + 1);
                }
                "}" => {
                    let inner = std::mem::replace(&mut block, outer.pop().unwrap_or_default());
                    if let Some(branch) = block.branch.filter(|_| inner.is_arm()) {
                        outline.branches[branch].open_end =
                            (inner.keyword == "if").then_some(at + 1);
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

    fn open(&mut self, outer: Block<'a>, keyword: &'a str, inside: usize) -> Block<'a> {
        let block = Block { keyword, has_jump: false, ..outer };
        match (keyword, block.branch) {
            ("loop" | "for" | "while", _) => {
                Block { loops: block.loops + 1, breaks_loop: true, ..block }
            }
            ("switch", _) => Block { breaks_loop: false, ..block },
            (_, Some(branch)) if block.is_arm() => {
                self.branches[branch].arms.push(inside);
                Block { parent: Some(branch), jumps: 0, ..block }
            }
            _ => block,
        }
    }

    /// Notes how the statement at the start of `tokens` enters or leaves loops.
    fn watch_loop(&mut self, tokens: &[Token], block: &Block) {
        let mut wrap = |tokens: &[Token], end: &str, [open, close]: [&'static str; 2]| {
            if let (&[(start, _), ..], &[(end, _), ..]) = (tokens, find(tokens, end))
                && start < end
            {
                self.in_loops.extend([(start, open), (end, close)]);
            }
        };
        match tokens {
            [(_, "while"), condition @ ..] => wrap(condition, "{", CONDITION),
            [(_, "for"), ..] => {
                wrap(find(tokens, ";").get(1..).unwrap_or_default(), ";", CONDITION)
            }
            [(_, "break"), (_, "if"), condition @ ..] => wrap(condition, ";", EXIT_CONDITION),
            _ => {}
        }
        let (at, text, count) = match *tokens {
            [(at, "loop" | "for" | "while"), ..] => (at, ENTER_LOOP, 1),
            [(at, "break"), (_, ";"), ..] => (at, LEAVE_LOOP, block.breaks_loop.into()),
            [(at, "return" | "discard"), ..] => (at, LEAVE_LOOP, block.loops),
            _ => return,
        };
        self.in_loops.extend(std::iter::repeat_n((at, text), count));
    }

    pub fn has_loops(&self) -> bool {
        !self.in_loops.is_empty()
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
            insertions.extend(insertions.is_empty().then_some((self.entry, WEIGH)));
            insertions.push((branch.start, ENTER_BRANCH));
            insertions.extend(branch.arms.iter().map(|&at| (at, ENTER_ARM)));
            insertions.extend(branch.open_end.map(|at| (at, &*last_arm)));
        }
        insertions.extend(self.in_loops.iter().filter(|_| checks_loops));
        let watch = self.coverage.map(watch_helpers);
        insertions.extend(watch.as_deref().map(|text| (self.entry, text)));
        insertions.sort_by_key(|it| it.0);
        let (mut code, mut copied) = (String::new(), 0);
        for &(at, text) in &insertions {
            code.extend([&self.code[copied..at], text]);
            copied = at;
        }
        let rest = &self.code[copied..];
        (copied > 0).then(|| format!("{code}{rest}\n@group(0) @binding({binding}){DECLARATIONS}"))
    }
}

/// The tokens from the first that is `wanted`.
fn find<'t, 'a>(tokens: &'t [Token<'a>], wanted: &str) -> &'t [Token<'a>] {
    &tokens[tokens.iter().position(|it| it.1 == wanted).unwrap_or(tokens.len())..]
}

/// Comments are left out.
fn tokens(code: &str) -> Vec<Token<'_>> {
    let is_word = |it: char| it.is_alphanumeric() || it == '_';
    let (mut tokens, mut rest) = (Vec::new(), code.trim_start());
    while let Some(first) = rest.chars().next() {
        let length = match first {
            _ if rest.starts_with("//") => rest.find('\n'),
            _ if is_word(first) => rest.find(|it| !is_word(it)),
            _ => Some(first.len_utf8()),
        };
        let (token, after) = rest.split_at(length.unwrap_or(rest.len()));
        tokens.extend((!token.starts_with("//")).then_some((code.len() - rest.len(), token)));
        rest = after.trim_start();
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_exit_of_a_loop_is_counted_and_no_other_jump() {
        let code = "fn f() { // loop {
            while a { switch b { case 0: { break; } default: { continue; } } if c { break; } }
            for (var i = 0; i < d; i++) { loop { if e { return; } continuing { break if g; } } }
            for (;;) { discard; }
            return; }";
        let armed = Outline::new(code, "f").armed(0, true).unwrap();
        let short = armed.replace(ENTER_LOOP, "+").replace(LEAVE_LOOP, "-");
        let expected = "fn f() { // loop {
            +while ?(a ){ switch b { case 0: { break; } default: { continue; } } if c { -break; } }
            +for (var i = 0; ?(i < d); i++) { +loop { if e { --return; } continuing { break if !?(!(g)); } } }
            +for (;;) { -discard; }
            return; }";
        let short = short.replace("tripwire_loop_goes_on", "?").replace(' ', "");
        assert!(short.starts_with(&expected.replace(' ', "")), "{armed}");
        assert_eq!(Outline::new(code, "f").armed(0, false), None);
    }

    #[test]
    fn coverage_is_watched_as_an_input_and_not_as_an_output() {
        let armed = |code| Outline::new(code, "f").armed(0, false);
        let reads = armed("fn f(@builtin(sample_mask) bits: u32) { }").unwrap();
        assert!(reads.contains(&watch_helpers("bits")), "{reads}");
        assert_eq!(armed("fn f() -> @builtin(sample_mask) u32 { return 1; }"), None);
        assert_eq!(armed("fn f() { } struct S { @builtin(sample_mask) bits: u32 }"), None);
    }
}
