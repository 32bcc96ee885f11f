//! Any row of a constant buffer that is declared as a struct, for an index that leaves its array by
//! more than [`super::overrun`] can spell out.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use smallvec::SmallVec;

use crate::ir::*;
use crate::opt::members::{Field, Linear, Shape, Step};

const WORD_BYTES: u32 = 4;
const ROW_BYTES: u32 = 16;
const ROW: Type = Type::Vector(Scalar::U32, 4);
/// A helper with more lines would cost the driver's compiler too much at each call.
const MAX_LINES: usize = 256;
/// An element of more rows is not put together from them.
const MAX_ELEMENT_ROWS: u32 = 16;
const MAX_COLUMNS: usize = 90;

/// The part of a buffer that indices outside their arrays can reach.
#[derive(Clone)]
pub struct Rows<'a> {
    pub shape: &'a Shape,
    pub reached: RangeInclusive<u32>,
    /// Direct3D does not say what lies beyond the last member.
    pub declared_bytes: u32,
}

/// The names of the members that lead to a part of a struct.
type Members<'a> = SmallVec<[&'a str; 3]>;

/// A number within a row.
struct Word<'a> {
    offset: u32,
    ty: Type,
    members: Members<'a>,
}

/// An array or a matrix, whose elements start rows; or a struct of whole rows, with no count.
struct Span<'a> {
    first_row: u32,
    element: &'a Shape,
    count: Option<u32>,
    members: Members<'a>,
}

/// One place where the helper looks for the row.
enum Case<'a> {
    /// Each element is one row, of these words.
    Array(Span<'a>, Vec<Word<'a>>),
    Nested(Span<'a>, Vec<Case<'a>>),
    Row(u32, Vec<Word<'a>>),
}

#[derive(Default)]
struct Parts<'a> {
    words: Vec<Word<'a>>,
    spans: Vec<Span<'a>>,
}

impl<'a> Parts<'a> {
    fn of(shape: &'a Shape) -> Self {
        let mut parts = Self::default();
        parts.add(shape, 0, Members::new());
        parts
    }

    fn add(&mut self, shape: &'a Shape, offset: u32, members: Members<'a>) {
        let first_row = offset / ROW_BYTES;
        match shape {
            &Shape::Number(scalar, lanes) => {
                self.words.push(Word { offset, ty: Type::of(scalar, lanes as usize), members })
            }
            // Naming it once keeps the paths short.
            &Shape::Struct { size, .. }
                if !members.is_empty()
                    && size > 2 * ROW_BYTES
                    && (offset | size).is_multiple_of(ROW_BYTES) =>
            {
                self.spans.push(Span { first_row, element: shape, count: None, members })
            }
            Shape::Struct { fields, .. } => {
                for field in fields {
                    let mut members = members.clone();
                    members.push(&field.name);
                    self.add(&field.shape, offset + field.offset, members);
                }
            }
            _ => self.spans.extend(shape.elements().map(|(element, count)| Span {
                first_row,
                element,
                count: Some(count),
                members,
            })),
        }
    }
}

fn rows_in(element: &Shape) -> u32 {
    element.stride().div_ceil(ROW_BYTES)
}

fn path_to(base: &str, members: &Members<'_>) -> String {
    members.iter().fold(base.to_owned(), |path, member| path + "." + member)
}

fn as_type(text: String, from: Type, to: Type) -> String {
    if from == to { text } else { format!("bitcast<{to}>({text})") }
}

/// Whether the words fill the row at `start`, as far as it lies before `end`.
fn fill_row(words: &[Word<'_>], start: u32, end: u32) -> bool {
    let reached = words.iter().try_fold(start, |next, word| {
        (word.offset == next && word.ty.scalar()?.bytes() == WORD_BYTES)
            .then(|| next + WORD_BYTES * word.ty.lanes() as u32)
    });
    !words.is_empty() && reached.is_some_and(|next| next >= end.min(start + ROW_BYTES))
}

fn row_text(base: &str, words: &[Word<'_>]) -> String {
    let first = words.first().and_then(|it| it.ty.scalar());
    let is_alike = words.iter().all(|it| it.ty.scalar() == first);
    let scalar = first.filter(|_| is_alike).unwrap_or(Scalar::U32);
    let spell =
        |it: &Word<'_>| as_type(path_to(base, &it.members), it.ty, it.ty.with_scalar(scalar));
    let mut parts: Vec<_> = words.iter().map(spell).collect();
    let lanes = words.iter().map(|it| it.ty.lanes()).sum();
    parts.extend((lanes..ROW.lanes()).map(|_| "0".to_owned()));
    let ty = ROW.with_scalar(scalar);
    let vector =
        if parts.len() == 1 { parts.concat() } else { format!("{ty}({})", parts.join(", ")) };
    as_type(vector, ty, ROW)
}

/// A name that hides nothing that the helper mentions. No claimed name ends in an underscore.
fn local(names: &Names, wanted: &str) -> String {
    if names.can_give(wanted) { wanted.to_owned() } else { format!("{wanted}_") }
}

fn count_lines(cases: &[Case<'_>]) -> usize {
    let lines = |case: &Case<'_>| match case {
        Case::Nested(_, inner) => 4 + count_lines(inner),
        _ => 1,
    };
    cases.iter().map(lines).sum()
}

/// Statements that find the row in the value at `base`. With a `return` for each, a driver takes
/// several times as long to compile them.
fn write_cases(text: &mut String, cases: &[Case<'_>], base: &str, names: &Names, depth: usize) {
    let number = if depth == 0 { String::new() } else { depth.to_string() };
    let [row, item] = ["row", "item"].map(|stem| local(names, &format!("{stem}{number}")));
    let (found, indent) = (local(names, "found"), "    ".repeat(depth + 1));
    let within = |span: &Span<'_>| match span.first_row {
        0 => row.clone(),
        first => format!("({row} - {first})"),
    };
    for case in cases {
        match case {
            Case::Array(span, words) => {
                let (at, length) = (within(span), span.count.unwrap_or(1));
                let at = at.trim_matches(['(', ')']);
                let vector = row_text(&format!("{}[{at}]", path_to(base, &span.members)), words);
                *text += &format!("{indent}if {at} < {length} {{ {found} = {vector}; }}\n");
            }
            Case::Nested(span, inner) => {
                let (at, step, path) =
                    (within(span), rows_in(span.element), path_to(base, &span.members));
                let (bare, length) = (at.trim_matches(['(', ')']), span.count.unwrap_or(1) * step);
                let (place, offset) = match span.count {
                    Some(_) => (format!("{path}[{at} / {step}]"), format!("{at} % {step}")),
                    None => (path, bare.to_owned()),
                };
                let inner_row = local(names, &format!("row{}", depth + 1));
                *text += &format!(
                    "{indent}if {bare} < {length} {{\n\
                     {indent}    let {item} = &{place};\n\
                     {indent}    let {inner_row} = {offset};\n"
                );
                write_cases(text, inner, &format!("(*{item})"), names, depth + 1);
                text.extend([&indent, "}\n"]);
            }
            Case::Row(at, words) => {
                let vector = row_text(base, words);
                *text += &format!("{indent}{found} = select({found}, {vector}, {row} == {at});\n");
            }
        }
    }
}

impl<'a> Rows<'a> {
    /// Whether each word that can be reached belongs to a member.
    pub fn can_spell(&self) -> bool {
        self.cases().is_some_and(|cases| count_lines(&cases) <= MAX_LINES)
    }

    fn cases(&self) -> Option<Vec<Case<'a>>> {
        let Parts { words, spans } = Parts::of(self.shape);
        let last = (*self.reached.end()).min(self.declared_bytes.saturating_sub(1) / ROW_BYTES);
        let mut missing = (last + 1).saturating_sub(*self.reached.start());
        let mut cases = Vec::new();
        for span in spans {
            let (element, step) = (span.element, rows_in(span.element));
            let shared = (span.first_row + span.count.unwrap_or(1) * step)
                .min(last + 1)
                .saturating_sub(span.first_row.max(*self.reached.start()));
            if shared == 0 {
                continue;
            }
            missing = missing.checked_sub(shared)?;
            element.stride().is_multiple_of(ROW_BYTES).then_some(())?;
            cases.push(if span.count.is_some() && step == 1 {
                let words = Parts::of(element).words;
                fill_row(&words, 0, ROW_BYTES).then_some(Case::Array(span, words))?
            } else {
                let inner = Rows {
                    shape: element,
                    reached: 0..=step - 1,
                    declared_bytes: step * ROW_BYTES,
                };
                Case::Nested(span, inner.cases()?)
            });
        }
        let mut by_row: BTreeMap<u32, Vec<Word<'a>>> = BTreeMap::new();
        words.into_iter().for_each(|it| by_row.entry(it.offset / ROW_BYTES).or_default().push(it));
        for (at, words) in
            by_row.into_iter().filter(|it| self.reached.contains(&it.0) && it.0 <= last)
        {
            fill_row(&words, at * ROW_BYTES, self.declared_bytes).then_some(())?;
            cases.push(Case::Row(at, words));
            missing = missing.checked_sub(1)?;
        }
        (missing == 0).then_some(cases)
    }

    fn helper(
        &self,
        module: &mut Module,
        global: GlobalId,
        has_slot: bool,
        origin: Origin,
    ) -> CalleeId {
        module.helper(&format!("row of {}", module[global].name), Effect::Pure, origin, |w| {
            let buffer = w.global(global) + if has_slot { "[slot]" } else { "" };
            let mut lines = String::new();
            write_cases(&mut lines, &self.cases().unwrap_or_default(), &buffer, &w.module.names, 0);
            let [row, found] = ["row", "found"].map(|name| local(&w.module.names, name));
            let params = [("slot", Type::U32), (&*row, Type::U32)];
            format!(
                "// What an index outside its array reads.\n{} {{\n    var {found} = vec4u();\n{lines}    return {found};\n}}",
                w.signature(&params[usize::from(!has_slot)..], ROW),
            )
        })
    }

    /// For a load that names no one member.
    pub fn row(&self, b: &mut Builder<'_>, (global, slot): (GlobalId, Value), row: Value) -> Value {
        let has_slot = slot != Value::ABSENT;
        let helper = self.helper(b.module, global, has_slot, b.origin);
        b.call(helper, &[slot, row][usize::from(!has_slot)..])
    }

    /// What `way` leads to, or the rows that lie there if an index is outside its array.
    pub fn element(
        &self,
        b: &mut Builder<'_>,
        (global, slot): (GlobalId, Value),
        way: &Way<'_>,
    ) -> Value {
        let has_slot = slot != Value::ABSENT;
        let mut args = Args::from_slice(&[slot][..has_slot.into()]);
        args.extend(way.indices.iter().map(|it| it.value.build(b)));
        let row_of = self.helper(b.module, global, has_slot, b.origin);
        let name_hint = format!("read {}{}", b.module[global].name, way.path.replace("[]", " at"));
        let name_hint = name_hint.strip_suffix(" at").unwrap_or(&name_hint);
        let helper = b.module.helper(name_hint, Effect::Pure, b.origin, |w| {
            way.text(w, (global, has_slot), row_of).unwrap_or_default()
        });
        b.call(helper, &args)
    }
}

struct Index<'a> {
    value: &'a Linear,
    count: u32,
    rows: u32,
}

/// The way to an element, with `[]` for each index.
pub struct Way<'a> {
    path: String,
    indices: Vec<Index<'a>>,
    first_row: u32,
    element: &'a Shape,
}

impl<'a> Way<'a> {
    /// `None` if the element cannot be put together from rows.
    pub fn along(whole: &'a Shape, steps: &'a [Step]) -> Option<Self> {
        let (mut path, mut indices, mut offset) = (String::new(), Vec::new(), 0);
        let mut shape = whole;
        for step in steps {
            shape = match (step, shape) {
                (Step::Member(at), Shape::Struct { fields, .. }) => {
                    let field = fields.get(*at as usize)?;
                    path.extend([".", &field.name]);
                    offset += field.offset;
                    &field.shape
                }
                (Step::Element(value, _), shape) => {
                    let (element, count) = shape.elements()?;
                    indices.push(Index { value, count, rows: rows_in(element) });
                    path += "[]";
                    element
                }
                _ => return None,
            };
        }
        (offset.is_multiple_of(ROW_BYTES) && rows_in(shape) <= MAX_ELEMENT_ROWS).then_some(())?;
        is_of_words(shape, 0).then_some(())?;
        Some(Self { path, indices, first_row: offset / ROW_BYTES, element: shape })
    }

    fn text(
        &self,
        w: &mut HelperWriter<'_>,
        (global, has_slot): (GlobalId, bool),
        row_of: CalleeId,
    ) -> Option<String> {
        let ty = self.element.declare(w.module);
        let name_of = |at| {
            if at == 0 { "index".to_owned() } else { local(&w.module.names, &format!("index{at}")) }
        };
        let names: Vec<_> = (0..self.indices.len()).map(name_of).collect();
        let [rows, step] = ["rows", "i"].map(|name| local(&w.module.names, name));
        let mut place = w.global(global) + if has_slot { "[slot]" } else { "" } + &self.path;
        let (mut tests, mut first) = (Vec::new(), vec![self.first_row.to_string()]);
        for (name, index) in names.iter().zip(&self.indices) {
            place = place.replacen("[]", &format!("[{name}]"), 1);
            tests.push(format!("{name} < {}", index.count));
            first.push(if index.rows == 1 {
                name.clone()
            } else {
                format!("{name} * {}", index.rows)
            });
        }
        let call = format!(
            "{}({}{}",
            w.helper(row_of),
            if has_slot { "slot, " } else { "" },
            first.join(" + ")
        );
        let count = rows_in(self.element);
        let fetch = match count {
            1 => format!("let {rows} = {call});"),
            _ => format!(
                "var {rows}: array<vec4u, {count}>;\n    \
                 for (var {step} = 0u; {step} < {count}; {step}++) {{ {rows}[{step}] = {call} + {step}); }}"
            ),
        };
        let row = |at| if count == 1 { rows.clone() } else { format!("{rows}[{at}]") };
        let mut type_name = |shape: &Shape| {
            let ty = shape.declare(w.module);
            w.ty(ty)
        };
        let value = from_rows(self.element, 0, &mut type_name, &row)?.replace('\n', "\n    ");
        let params = has_slot.then_some("slot").into_iter().chain(names.iter().map(String::as_str));
        let signature = w.signature(&params.map(|it| (it, Type::U32)).collect::<Vec<_>>(), ty);
        let inside = super::storage::guarded(&tests.join(" && "), &format!("return {place};"));
        Some(format!("{signature} {{\n{inside}\n    {fetch}\n    return {value};\n}}"))
    }
}

/// Whether each number of the `shape` at `offset` is made of whole words of one row.
fn is_of_words(shape: &Shape, offset: u32) -> bool {
    match shape {
        &Shape::Number(scalar, lanes) => {
            scalar.bytes() == WORD_BYTES
                && offset % ROW_BYTES / WORD_BYTES + lanes <= ROW.lanes() as u32
        }
        Shape::Struct { fields, .. } => {
            fields.iter().all(|it| is_of_words(&it.shape, offset + it.offset))
        }
        _ => shape.elements().is_some_and(|(element, count)| {
            (0..count).all(|at| is_of_words(element, offset + at * element.stride()))
        }),
    }
}

/// An expression for the `shape` at `offset`.
fn from_rows(
    shape: &Shape,
    offset: u32,
    type_name: &mut dyn FnMut(&Shape) -> String,
    row: &dyn Fn(u32) -> String,
) -> Option<String> {
    let parts: Vec<_> = match (shape, shape.elements()) {
        (&Shape::Number(scalar, lanes), _) => {
            let first = (offset % ROW_BYTES / WORD_BYTES) as usize;
            let picked = "xyzw".get(first..first + lanes as usize)?;
            let words = row(offset / ROW_BYTES)
                + &if lanes == 4 { String::new() } else { format!(".{picked}") };
            let ty = Type::of(scalar, lanes as usize);
            return Some(as_type(words, ty.with_scalar(Scalar::U32), ty));
        }
        (Shape::Struct { fields, .. }, _) => {
            let part = |it: &Field| from_rows(&it.shape, offset + it.offset, type_name, row);
            fields.iter().map(part).collect::<Option<_>>()?
        }
        (_, elements) => {
            let (element, count) = elements?;
            let part = |at| from_rows(element, offset + at * element.stride(), type_name, row);
            (0..count).map(part).collect::<Option<_>>()?
        }
    };
    let (name, line) = (type_name(shape), parts.join(", "));
    Some(match line.len() > MAX_COLUMNS {
        true => format!("{name}(\n    {},\n)", parts.join(",\n").replace('\n', "\n    ")),
        false => format!("{name}({line})"),
    })
}

/// Gives a member to each word that the packing leaves free, at any depth, since an index can reach
/// it. A struct may take `room` bytes. Tells whether there was any such word.
pub fn fill_all_gaps(shape: &mut Shape, room: u32) -> bool {
    let (fields, size) = match shape {
        Shape::Array { element, stride, .. } => return fill_all_gaps(element, *stride),
        Shape::Struct { fields, size, .. } => (fields, size),
        _ => return false,
    };
    let mut has_grown = false;
    for at in 0..fields.len() {
        let end = fields.get(at + 1).map_or(room, |next| next.offset);
        let Field { offset, shape, .. } = &mut fields[at];
        let row_end = offset.saturating_add(shape.size()).next_multiple_of(ROW_BYTES);
        has_grown |= fill_all_gaps(shape, end.min(row_end).saturating_sub(*offset));
    }
    // A last member stands in for what follows, so that the words before it count as gaps.
    fields.push(Field { name: String::new(), offset: room, shape: Shape::Number(Scalar::U32, 1) });
    has_grown |= super::overrun::fill_gaps(fields);
    fields.retain(|field| !field.name.is_empty());
    *size = fields.last().map_or(*size, |last| (*size).max(last.offset + last.shape.size()));
    has_grown
}
