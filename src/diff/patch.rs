//! Writes a matching as the hunks of a unified diff, with one spelling for each value.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::alignment::subsequence;
use super::coded::Coded;
use super::matching::{Fate, HEAD, Matching};
use super::{Name, Side};

const CONTEXT_LINES: usize = 3;

#[derive(Default)]
pub struct Diff {
    pub hunks: Vec<Hunk>,
}

pub struct Hunk {
    /// For each side, how many lines come before it.
    skipped: [usize; 2],
    pub lines: Vec<Line>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Kept,
    Removed,
    Added,
}

#[derive(Clone)]
pub struct Line {
    pub sign: Sign,
    pub text: String,
    /// Where the old and the new text have it, from 0.
    pub places: [Option<usize>; 2],
    /// The parts of `text` that differ from the line that it replaces.
    pub words: Vec<Range<usize>>,
    /// Whether its statement has other lines too.
    is_part: bool,
}

impl Sign {
    pub fn symbol(self) -> char {
        match self {
            Self::Kept => ' ',
            Self::Removed => '-',
            Self::Added => '+',
        }
    }
}

fn lengths(lines: &[Line]) -> [usize; 2] {
    [Sign::Added, Sign::Removed].map(|other| lines.iter().filter(|it| it.sign != other).count())
}

impl Hunk {
    pub fn heading(&self) -> String {
        let lengths = lengths(&self.lines);
        let [old, new] = [0, 1].map(|side| {
            format!("{},{}", self.skipped[side] + usize::from(lengths[side] > 0), lengths[side])
        });
        format!("@@ -{old} +{new} @@")
    }
}

impl Diff {
    pub fn is_empty(&self) -> bool {
        self.hunks.is_empty()
    }

    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.hunks.iter().flat_map(|hunk| &hunk.lines)
    }

    pub fn count(&self, sign: Sign) -> usize {
        self.lines().filter(|line| line.sign == sign).count()
    }

    /// The lines of the unified diff, each with the line that it shows unless it is a heading.
    pub fn unified(&self, [old, new]: &[String; 2]) -> Vec<(String, Option<&Line>)> {
        let mut all = Vec::new();
        if !self.is_empty() {
            let one_line = |name: &str| name.replace(char::is_control, " ");
            all.push((format!("--- {}", one_line(old)), None));
            all.push((format!("+++ {}", one_line(new)), None));
        }
        for hunk in &self.hunks {
            all.push((hunk.heading(), None));
            let signed = |line: &Line| format!("{}{}", line.sign.symbol(), line.text);
            all.extend(hunk.lines.iter().map(|line| (signed(line), Some(line))));
        }
        all
    }
}

struct Writer<'a> {
    sides: &'a [Coded<'a>; 2],
    matching: &'a Matching,
    base: usize,
    /// Of each side's names, with their scopes.
    spellings: [FxHashSet<(usize, &'a str)>; 2],
    /// For a scope of the other side, the base's scopes with which it shares names.
    partners: FxHashMap<usize, FxHashSet<usize>>,
}

pub fn write<'a>(sides: &'a [Coded<'a>; 2], matching: &'a Matching, base: Side) -> Diff {
    let base = base as usize;
    let names = |side: usize| (0..).map(Name).zip(&sides[side].text.spellings);
    let scope = |side: usize, name| sides[side].text.scope_of(name);
    let spellings =
        [0, 1].map(|side| names(side).map(|it| (scope(side, it.0), it.1.as_str())).collect());
    let mut partners = FxHashMap::<_, FxHashSet<_>>::default();
    for (own, other) in
        names(base).filter_map(|(it, _)| Some((it, matching.pairing.other(base, it)?)))
    {
        partners.entry(scope(1 - base, other)).or_default().insert(scope(base, own));
    }
    let writer = Writer { sides, matching, base, spellings, partners };
    let (mut lines, kept) = (Vec::new(), &matching.kept);
    for (index, gap) in kept.gaps().into_iter().enumerate() {
        let of = |side: usize| gap[side].clone().flat_map(|at| writer.lines(side, at)).collect();
        lines.extend(without_common_ends(of(0), of(1)));
        lines.extend(kept.pairs.get(index).into_iter().flat_map(|it| writer.lines(base, it[base])));
    }
    Diff { hunks: hunks(&lines) }
}

impl Writer<'_> {
    /// What is the same is written once, where the base has it.
    fn lines(&self, side: usize, at: usize) -> Vec<Line> {
        let (own, others) = (self.sides[side].statement(at), &self.sides[1 - side]);
        let (sign, other, (text, words)) = match self.matching.fates[side][at] {
            Fate::Same(_) if side != self.base => return Vec::new(),
            Fate::Same(other) => {
                (Sign::Kept, Some(others.statement(other)), (own.text.clone(), Vec::new()))
            }
            Fate::Changed(like) => {
                ([Sign::Removed, Sign::Added][side], None, self.changed(side, at, like))
            }
        };
        let (mut start, is_part) = (0, text.contains('\n'));
        let line = |(index, text): (usize, &str)| {
            let span = start..start + text.len();
            start = span.end + 1;
            let within = words.iter().filter(|it| it.start < span.end && it.end > span.start);
            let local = |at: usize| at.clamp(span.start, span.end) - span.start;
            let mut places = [None; 2];
            places[side] = Some(own.line + index);
            places[1 - side] = other.map(|it| it.line + index.min(it.text.matches('\n').count()));
            let words = within.map(|it| local(it.start)..local(it.end)).collect();
            Line { sign, text: text.to_owned(), places, words, is_part }
        };
        text.split('\n').enumerate().map(line).collect()
    }

    /// The statement with the base's spellings, and its parts that differ from the one `like` it.
    fn changed(&self, side: usize, at: usize, like: Option<usize>) -> (String, Vec<Range<usize>>) {
        let (own, differing) = (self.sides[side].statement(at), self.differing(side, at, like));
        let (mut text, mut words, mut done) = (String::new(), Vec::<Range<usize>>::new(), 0);
        for (index, token) in own.tokens.iter().enumerate() {
            text.push_str(&own.text[done..token.span.start]);
            let (start, written) = (text.len(), &own.text[token.span.clone()]);
            match token.name.filter(|_| side != self.base) {
                Some(name) => text.push_str(&self.spelling(side, name)),
                None => text.push_str(written),
            }
            done = token.span.end;
            match words.last_mut().filter(|_| index > 0 && differing[index - 1]) {
                _ if !differing[index] => {}
                Some(word) => word.end = text.len(),
                None => words.push(start..text.len()),
            }
        }
        text.push_str(&own.text[done..]);
        if let Some(like) = like.map(|like| self.sides[1 - side].statement(like)) {
            let details = own.details.iter().filter(|it| !like.details.contains(it));
            let details = details.map(String::as_str).collect::<Vec<_>>().join(" ");
            // Another operation has other details as a matter of course.
            let mut head = own.tokens.iter().zip(&differing).take(HEAD);
            if !details.is_empty() && !head.any(|(token, &differs)| differs && token.name.is_none())
            {
                text.push_str("  ; ");
                words.push(text.len()..text.len() + details.len());
                text.push_str(&details);
            }
        }
        (text, words)
    }

    /// For each token. Nothing is marked in a statement that is new as a whole.
    fn differing(&self, side: usize, at: usize, like: Option<usize>) -> Vec<bool> {
        let atoms = |side: usize, at| {
            self.sides[side].atoms(at, |name| self.matching.pairing.atom(side, name))
        };
        let own = atoms(side, at);
        let mut differing = vec![like.is_some(); own.len()];
        if let Some(other) = like.map(|like| atoms(1 - side, like)) {
            let [old, new] = if side == 0 { [&own, &other] } else { [&other, &own] };
            subsequence(old, new).into_iter().for_each(|pair| differing[pair[side]] = false);
        }
        differing
    }

    fn spelling(&self, side: usize, name: Name) -> String {
        if let Some(other) = self.matching.pairing.other(side, name) {
            return self.sides[self.base].text.spellings[other.index()].clone();
        }
        let text = self.sides[side].text;
        let (mut spelling, scope) = (text.spellings[name.index()].clone(), text.scope_of(name));
        let is_in_base = |spelling: &str| {
            let mut partners = self.partners.get(&scope).into_iter().flatten();
            partners.any(|&partner| self.spellings[self.base].contains(&(partner, spelling)))
        };
        if is_in_base(&spelling) {
            while is_in_base(&spelling)
                || self.spellings[side].contains(&(scope, spelling.as_str()))
            {
                spelling.push_str(["_old", "_new"][side]);
            }
        }
        spelling
    }
}

/// Of a wrapped statement, the lines before and after the change are context.
fn without_common_ends(old: Vec<Line>, new: Vec<Line>) -> Vec<Line> {
    let is_same = |(a, b): &(&Line, &Line)| {
        (a.sign, b.sign) == (Sign::Removed, Sign::Added)
            && a.text == b.text
            && a.is_part
            && b.is_part
    };
    let start = old.iter().zip(&new).take_while(is_same).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(is_same).count();
    if start + end == old.len().max(new.len()) {
        return [old, new].concat();
    }
    let kept = |(a, b): (&Line, &Line)| Line {
        sign: Sign::Kept,
        places: [a.places[0], b.places[1]],
        words: Vec::new(),
        ..a.clone()
    };
    let (old_end, new_end) = (old.len() - end, new.len() - end);
    let changed = old[start..old_end].iter().chain(&new[start..new_end]).cloned();
    let (before, after) =
        (old[..start].iter().zip(&new), old[old_end..].iter().zip(&new[new_end..]));
    before.map(kept).chain(changed).chain(after.map(kept)).collect()
}

fn hunks(lines: &[Line]) -> Vec<Hunk> {
    let changed: Vec<_> = (0..lines.len()).filter(|&at| lines[at].sign != Sign::Kept).collect();
    let (mut skipped, mut counted) = ([0; 2], 0);
    let hunk = |run: &[usize]| {
        let start = run[0].saturating_sub(CONTEXT_LINES);
        let end = lines.len().min(run[run.len() - 1] + 1 + CONTEXT_LINES);
        let more = lengths(&lines[counted..start]);
        (skipped, counted) = ([skipped[0] + more[0], skipped[1] + more[1]], start);
        Hunk { skipped, lines: lines[start..end].to_vec() }
    };
    changed.chunk_by(|at, next| next - at <= 2 * CONTEXT_LINES + 1).map(hunk).collect()
}
