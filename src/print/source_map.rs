//! Links ranges of a printed text with DXIL instructions, both ways.

use std::ops::Range;

use crate::finding::InstructionId;
use crate::ir::{Origin, Origins};

#[derive(Clone, Debug)]
pub struct Span {
    pub range: Range<usize>,
    pub origin: Origin,
    /// A variable or a helper function, which the instructions need but do not run as.
    pub is_declaration: bool,
}

#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    /// Sorted by start, outer before inner. None is empty or lacks an origin. They nest, and never
    /// overlap otherwise.
    spans: Vec<Span>,
    origins: Origins,
}

impl SourceMap {
    pub fn new(spans: Vec<Span>, origins: Origins) -> Self {
        Self { spans, origins }
    }

    /// The innermost span around a byte of the text, and its instructions, the main one first.
    pub fn at(&self, offset: usize) -> Option<(Range<usize>, Vec<InstructionId>)> {
        Some(self.describe(self.innermost(offset)?))
    }

    /// Whether a byte of the text declares a variable or a helper function.
    #[cfg(feature = "gui")]
    pub fn is_declaration(&self, offset: usize) -> bool {
        self.innermost(offset).is_some_and(|span| span.is_declaration)
    }

    fn innermost(&self, offset: usize) -> Option<&Span> {
        let started = self.spans.partition_point(|span| span.range.start <= offset);
        self.spans[..started].iter().rfind(|span| offset < span.range.end)
    }

    /// The span that best stands for each instruction: the first code whose main instruction it
    /// is, or else the first code that absorbed it, or else the first declaration that it needs.
    pub fn homes(&self) -> rustc_hash::FxHashMap<InstructionId, Range<usize>> {
        let mut homes = rustc_hash::FxHashMap::default();
        let mut offer = |(id, place): (InstructionId, usize)| {
            homes.entry(id).or_insert_with(|| self.spans[place].range.clone());
        };
        let origins =
            |is_declaration: bool| {
                let spans = self.spans.iter();
                spans.map(move |it| {
                    if it.is_declaration == is_declaration { it.origin } else { Origin::NONE }
                })
            };
        let mains = origins(false).enumerate();
        mains.filter_map(|(place, it)| Some((self.origins.main(it)?, place))).for_each(&mut offer);
        for is_declaration in [false, true] {
            let mut holders = self.origins.first_holders(origins(is_declaration));
            holders.sort_by_key(|&(_, place)| place);
            holders.into_iter().for_each(&mut offer);
        }
        homes
    }

    /// The spans that come from any of these instructions, in the order of the text.
    pub fn spans_of(&self, instructions: &[InstructionId]) -> Vec<Range<usize>> {
        let holds_one = self.origins.holding_any(instructions);
        let found = self.spans.iter().filter(|span| holds_one(span.origin));
        let mut ranges: Vec<_> = found.map(|span| span.range.clone()).collect();
        ranges.dedup();
        ranges
    }

    /// The code that runs as the `sorted` instructions, without the code that only reads them: the
    /// statements whose main instruction is one, and the parts of other statements that compute
    /// one. With it comes the first code that has any of the sorted `absorbed` in it.
    #[cfg(feature = "gui")]
    pub fn own_spans_of(
        &self,
        sorted: &[InstructionId],
        absorbed: &[InstructionId],
    ) -> Vec<Range<usize>> {
        use rustc_hash::{FxHashMap, FxHashSet};
        let (mut open, mut code) = (Vec::<&Span>::new(), Vec::new());
        let mut repeats = FxHashMap::<Origin, usize>::default();
        for span in self.spans.iter().filter(|span| !span.is_declaration) {
            while open.pop_if(|outer| outer.range.end <= span.range.start).is_some() {}
            if open.last().is_none_or(|outer| outer.origin != span.origin) {
                *repeats.entry(span.origin).or_default() += 1;
                code.push((span, open.is_empty()));
            }
            open.push(span);
        }
        let holders = self.origins.first_holders(code.iter().map(|it| it.0.origin)).into_iter();
        let firsts: FxHashSet<_> =
            holders.filter(|it| absorbed.binary_search(&it.0).is_ok()).map(|it| it.1).collect();
        let main = |span: &Span| {
            self.origins.main(span.origin).filter(|id| sorted.binary_search(id).is_ok())
        };
        let found =
            code.iter().enumerate().filter(|(at, it)| firsts.contains(at) || main(it.0).is_some());
        let (statements, mut parts): (Vec<&(&Span, bool)>, Vec<_>) =
            found.map(|it| it.1).partition(|it| it.1);
        let held = self.origins.first_holders(statements.iter().map(|it| it.0.origin));
        let held: FxHashSet<_> = held.into_iter().map(|it| it.0).collect();
        // One load may fetch the members for many statements, of which only some are wanted.
        let computes =
            |id: &InstructionId| absorbed.is_empty() || absorbed.binary_search(id).is_ok();
        parts.retain(|it| {
            repeats[&it.0.origin] == 1
                && main(it.0).is_none_or(|id| !held.contains(&id) && computes(&id))
        });
        statements.into_iter().chain(parts).map(|it| it.0.range.clone()).collect()
    }

    /// Puts pieces into the text that it maps, each before a byte.
    pub fn insert(&mut self, text: &mut String, mut pieces: Vec<(usize, String)>) {
        if pieces.is_empty() {
            return;
        }
        pieces.sort_by_key(|piece| piece.0);
        let (mut longer, mut from, mut shifts) = (String::new(), 0, vec![0]);
        for (at, piece) in &pieces {
            longer.extend([&text[from..*at], piece]);
            from = *at;
            shifts.push(longer.len() - from);
        }
        *text = longer + &text[from..];
        for Span { range, .. } in &mut self.spans {
            range.start += shifts[pieces.partition_point(|piece| piece.0 <= range.start)];
            range.end += shifts[pieces.partition_point(|piece| piece.0 < range.end)];
        }
    }

    /// The instructions of the spans that start in `range`, each with the first such span.
    #[cfg(feature = "gui")]
    pub fn first_spans_in(
        &self,
        range: Range<usize>,
    ) -> impl Iterator<Item = (InstructionId, Range<usize>)> {
        let [first, end] = [range.start, range.end]
            .map(|offset| self.spans.partition_point(|span| span.range.start < offset));
        let spans = &self.spans[first..end.max(first)];
        let holders = self.origins.first_holders(spans.iter().map(|span| span.origin));
        holders.into_iter().map(move |(id, place)| (id, spans[place].range.clone()))
    }

    /// Every span with its instructions, in the order of the text.
    pub fn spans(&self) -> impl Iterator<Item = (Range<usize>, Vec<InstructionId>)> {
        self.spans.iter().map(|span| self.describe(span))
    }

    fn describe(&self, span: &Span) -> (Range<usize>, Vec<InstructionId>) {
        let mut instructions = self.origins.instructions(span.origin);
        let main = self.origins.main(span.origin);
        instructions.sort_by_key(|&instruction| Some(instruction) != main);
        (span.range.clone(), instructions)
    }
}
