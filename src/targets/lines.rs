//! Links the lines of a target's text with DXIL instructions, both ways.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::finding::InstructionId;
use crate::print::SourceMap;

#[derive(Clone, Debug, Default)]
pub struct LineMap {
    lines: Vec<Line>,
}

#[derive(Clone, Debug, Default)]
struct Line {
    /// The main one first.
    instructions: Vec<InstructionId>,
    /// So many at the start are of its outermost operation.
    owners: usize,
}

/// How much of a range of the WGSL one line stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    /// Its outermost operation; the operands have lines of their own.
    Operation,
    Whole,
}

impl LineMap {
    /// From the range of the WGSL that each line came from.
    pub(super) fn new(sources: &[Option<Range<usize>>], map: &SourceMap, extent: Extent) -> Self {
        let spans = Spans::new(map);
        let lines = sources.iter().map(|source| {
            source.as_ref().map(|range| spans.line(range, extent)).unwrap_or_default()
        });
        Self { lines: lines.collect() }
    }

    pub(super) fn of_wgsl(text: &str, map: &SourceMap) -> Self {
        let mut start = 0;
        let lines = text.split_inclusive('\n').map(|line| {
            let code = start + line.len() - line.trim_start().len()..start + line.trim_end().len();
            start += line.len();
            (!code.is_empty()).then_some(code)
        });
        Self::new(&lines.collect::<Vec<_>>(), map, Extent::Whole)
    }

    pub fn instructions_at(&self, line: usize) -> &[InstructionId] {
        self.lines.get(line).map_or(&[], |it| &it.instructions)
    }

    pub fn owners_of(&self, line: usize) -> &[InstructionId] {
        self.lines.get(line).map_or(&[], |it| &it.instructions[..it.owners])
    }

    /// The first line that runs as an instruction, or else the first that has it in it.
    pub fn home(&self, id: InstructionId) -> Option<usize> {
        let owner = (0..self.lines.len()).find(|&line| self.owners_of(line).contains(&id));
        owner.or_else(|| self.lines.iter().position(|it| it.instructions.contains(&id)))
    }

    pub fn lines_of(&self, instructions: &[InstructionId]) -> Vec<usize> {
        let wanted: FxHashSet<_> = instructions.iter().collect();
        let lines = self.lines.iter().enumerate();
        let found =
            lines.filter(|(_, found)| found.instructions.iter().any(|id| wanted.contains(id)));
        found.map(|(line, _)| line).collect()
    }
}

struct Span {
    range: Range<usize>,
    instructions: Vec<InstructionId>,
    parent: Option<usize>,
}

/// The source map as a forest, in the order of the text.
struct Spans(Vec<Span>);

impl Spans {
    fn new(map: &SourceMap) -> Self {
        let mut spans = Self(Vec::new());
        for (range, instructions) in map.spans() {
            let parent = spans.holding(spans.0.len(), &range);
            spans.0.push(Span { range, instructions, parent });
        }
        spans
    }

    /// The smallest of the first `count` spans that holds all of `range`.
    fn holding(&self, count: usize, range: &Range<usize>) -> Option<usize> {
        std::iter::successors(count.checked_sub(1), |&index| self.0[index].parent)
            .find(|&index| range.end <= self.0[index].range.end)
    }

    fn line(&self, range: &Range<usize>, extent: Extent) -> Line {
        let started = self.0.partition_point(|span| span.range.start <= range.start);
        let holding = self.holding(started, range).map(|index| &self.0[index]);
        let first = self.0.partition_point(|span| span.range.start < range.start);
        let inside = self.0[first..].iter().take_while(|span| span.range.start < range.end);
        let count = match extent {
            Extent::Operation => usize::from(holding.is_none()),
            Extent::Whole => usize::MAX,
        };
        let spans = holding.into_iter().chain(inside.take(count));
        let mut seen = FxHashSet::default();
        let all = spans.clone().flat_map(|span| &span.instructions);
        let instructions: Vec<_> = all.copied().filter(|&id| seen.insert(id)).collect();
        let owners = spans.take(1).map(|span| span.instructions.len()).sum();
        Line { instructions, owners }
    }
}
