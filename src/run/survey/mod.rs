//! What a shader's code reveals about its inputs: the types and the meaning of the numbers that it
//! reads and writes. It needs no reflection, so it works on stripped shaders.

mod accesses;
mod addresses;
mod code;
mod handles;
mod matrices;
mod payload;
mod ranges;
mod rays;
mod roles;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

pub use rays::{Parcel, RayCall, RayUse};

use super::DataFormat;
use crate::bitcode::Module;
use crate::dxil::{
    ElementType, EntryPoint, Layout, Program, Reflection, Register, Resource, ResourceShape,
    Signatures, Stage, StageState,
};
use crate::interface::Source;
use payload::Payload;

/// How many elements of an array or a heap are filled when the index is not a constant.
pub const INDEXED_ELEMENTS: u32 = 4;
/// Where those start in an unbounded array or a heap whose indices are all read as they are. An
/// engine's are as large.
pub const FAR_INDEX: u32 = 3000;
/// Of an array, which gets them all if each thread takes its own.
const MAX_ELEMENTS: u32 = 64;
const MAX_NESTED_RANGES: u8 = 4;

/// What a number is for. Where the code suggests several roles, the later one here wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    #[default]
    Plain,
    /// A small step that is added to texture coordinates.
    TexelStep,
    /// It scales a position to the texel that is written.
    Unit,
    /// It ends a loop.
    Count,
    /// It selects among this many cases.
    Choice(u32),
    /// A width, a height or a pitch.
    Size,
    /// It picks one of an array.
    Index,
    /// It picks one of so few elements.
    ShortIndex(Reverse<u32>),
    /// It says where to write: x and y start at these bits, and count cells of `2^scale` texels.
    Place {
        first_bits: [Option<u8>; 2],
        scale: u8,
    },
    /// It starts a run of elements that a loop writes. A run of level 2 is made of runs of level 1.
    RangeStart {
        level: u8,
        is_outermost: bool,
    },
    /// It ends that loop.
    RangeLength,
    /// Addresses count down from it.
    LastElement,
    /// It is the distance to a second set of elements, of which each thread writes one too.
    Area,
    /// It names the next element to visit, on the way to the first.
    Parent,
    SortedKey,
    /// It turns a pixel's position into texture coordinates.
    ReciprocalSize,
    Matrix {
        is_diagonal: bool,
    },
    /// A mip level, or a byte offset that must be aligned.
    Zero,
    /// Two halves in one word.
    Halves,
    /// The upper half of a double.
    HighWord,
    /// It picks one of so many elements from [`FAR_INDEX`] on.
    FarIndex(u32),
    HeapSlot(u32),
}

/// A place that is accessed: `offset`, and with a `period` each multiple of that further on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cell {
    /// First, so that fixed places sort before the others.
    pub period: u32,
    pub offset: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    pub format: DataFormat,
    pub role: Role,
}

/// The numbers of one buffer, structure, texel or signature element.
#[derive(Clone, Debug, Default)]
pub struct Cells(BTreeMap<Cell, Number>);

impl Cells {
    /// Beyond this, the search for each generated number would cost too much.
    const MAX_PERIODIC: usize = 256;

    pub fn at(&self, offset: u32) -> Option<Number> {
        let periodic = self.0.range(Cell { period: 1, offset: 0 }..).take(Self::MAX_PERIODIC);
        let covering = periodic.filter(|(cell, _)| {
            offset.checked_sub(cell.offset).is_some_and(|it| it.is_multiple_of(cell.period))
        });
        let fixed = self.0.get(&Cell { period: 0, offset });
        fixed.or_else(|| Some(covering.max_by_key(|(cell, _)| cell.offset)?.1)).copied()
    }

    pub fn numbers(&self) -> impl Iterator<Item = Number> {
        self.0.values().copied()
    }

    /// The end of the last number that is accessed at a fixed place.
    pub fn fixed_size(&self) -> u32 {
        let last = self.0.range(..Cell { period: 1, offset: 0 }).next_back();
        last.map_or(0, |(cell, it)| cell.offset.saturating_add(it.format.bytes.into()))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub cells: Cells,
    pub is_read: bool,
    pub is_sampled: bool,
    pub is_compared: bool,
    pub has_atomics: bool,
    pub has_wide_atomics: bool,
    pub has_counter: bool,
    /// Whether the bits of floats, or of pairs of halves, are stored, as integers or not.
    pub stores_floats: bool,
    pub stores_halves: bool,
    /// How many layers the code is known to reach.
    pub layers: u32,
    /// Likewise, of a buffer's elements.
    pub elements: u32,
    /// Whether each thread writes a second element, after those of all threads.
    pub has_second_set: bool,
    /// The heap slot that a number must name, by its element and its offset in that.
    pub heap_slots: BTreeMap<(u32, u32), u32>,
    /// The registers or heap slots that the code names, whatever its inputs.
    fixed_places: Vec<u32>,
    /// The slot of a heap that inputs name for this type.
    heap_start: Option<u32>,
    /// How many of the first elements a computed index may reach.
    indexed: u32,
    /// Whether some index is small, and whether some is from [`FAR_INDEX`] on.
    is_near: bool,
    is_far: bool,
}

impl Usage {
    fn first_indexed(&self) -> u32 {
        if self.is_far && !self.is_near { FAR_INDEX } else { 0 }
    }

    /// The elements or heap slots that inputs choose among.
    fn choices(&self) -> Option<Range<u32>> {
        let start =
            self.heap_start.or((self.indexed == INDEXED_ELEMENTS).then(|| self.first_indexed()))?;
        Some(start..start.saturating_add(INDEXED_ELEMENTS))
    }
}

/// A declared resource, or one type that a heap is read as.
#[derive(Clone, Debug)]
pub struct Surveyed {
    /// As in the source, if the shader still has it.
    pub name: Option<String>,
    /// The elements that need to be bound, each with its index if it is one of an array.
    pub places: Vec<(Source, Option<u32>)>,
    pub shape: ResourceShape,
    pub element: Option<ElementType>,
    pub layout: Option<Layout>,
    pub usage: Usage,
}

impl Surveyed {
    /// One resource for several stages: that which declares the most, with what the others do to it.
    pub fn merged<'a>(users: impl Iterator<Item = &'a Self> + Clone) -> Option<Self> {
        let mut merged = users.clone().max_by_key(|it| it.record_size())?.clone();
        let (kind, usage) = (merged.shape.kind, &mut merged.usage);
        for Self { usage: other, .. } in users.filter(|it| it.shape.kind == kind) {
            for (&cell, &number) in &other.cells.0 {
                let known = usage.cells.0.entry(cell).or_insert(number);
                known.role = known.role.max(number.role);
            }
            usage.heap_slots.extend(&other.heap_slots);
            usage.layers = usage.layers.max(other.layers);
            usage.elements = usage.elements.max(other.elements);
            usage.is_read |= other.is_read;
            usage.is_compared |= other.is_compared;
            usage.has_counter |= other.has_counter;
        }
        Some(merged)
    }
}

#[derive(Clone, Debug)]
pub struct Survey {
    pub stage: Stage,
    pub entry: String,
    pub signatures: Signatures,
    pub state: StageState,
    pub payload: Option<Payload>,
    pub thread_group: [u32; 3],
    /// Whether the shader asks where along x, y and z of the dispatch it is.
    pub uses_axis: [bool; 3],
    /// Whether it asks for its thread's place there, and not only its group's.
    pub counts_threads: [bool; 3],
    /// How many texels a group writes along x and y, or 0 where the code does not show it.
    pub tile: [u32; 2],
    /// Whether a vertex's number indexes a table in the code, such as the corners of a quad.
    pub lists_vertices: bool,
    pub resources: Vec<Surveyed>,
    /// By input element, with 16 bytes to a row.
    pub inputs: Vec<Cells>,
    pub rays: RayUse,
    /// The heap slots that earlier stages of the pipeline fill.
    taken: Vec<Source>,
}

impl Survey {
    pub fn new(
        module: &Module,
        program: &Program,
        reflection: &Reflection,
        entry: &EntryPoint,
        earlier: &[Self],
    ) -> Self {
        let taken = earlier.iter().flat_map(|it| &it.resources).flat_map(|it| &it.places);
        let declared = program.resources.iter().map(|(id, resource)| Surveyed {
            name: reflection[id].name.clone(),
            places: Vec::new(),
            shape: resource.shape,
            element: reflection[id].element.or(resource.shape.element),
            layout: reflection[id].layout.clone(),
            usage: Usage::default(),
        });
        let mut survey = Self {
            stage: entry.stage,
            entry: entry.name.clone(),
            signatures: entry.signatures.clone(),
            state: entry.state,
            payload: Payload::of(module, program, entry),
            thread_group: entry.thread_group.unwrap_or([1; 3]),
            uses_axis: [false; 3],
            counts_threads: [false; 3],
            tile: [0; 2],
            lists_vertices: false,
            resources: declared.collect(),
            inputs: vec![Cells::default(); entry.signatures.input.len()],
            rays: RayUse::new(module, reflection, entry),
            taken: taken.map(|place| place.0).collect(),
        };
        for body in code::reachable_bodies(module, entry) {
            let code = code::Code { module, body };
            let reads = accesses::record(&mut survey, code, &program.resources);
            roles::assign(&mut survey, code, &reads);
            matrices::assign(&mut survey, code, &reads);
        }
        for ((id, resource), surveyed) in program.resources.iter().zip(&mut survey.resources) {
            surveyed.places =
                places(resource, program.resources.linked_register(id), &surveyed.usage);
        }
        survey
    }

    /// The heap slots that the code names by a constant, each with the type that it reads there.
    pub fn fixed_heap_places(&self) -> impl Iterator<Item = (Source, ResourceShape)> {
        self.resources.iter().flat_map(|it| {
            let is_fixed = |source: &Source| {
                matches!(source, Source::ResourceHeap(slot) if it.usage.fixed_places.contains(slot))
            };
            it.places.iter().map(|place| place.0).filter(is_fixed).map(|source| (source, it.shape))
        })
    }

    /// Whether inputs choose among the elements of an array or a heap.
    pub fn has_choices(&self) -> bool {
        self.resources.iter().any(|it| it.usage.choices().is_some())
    }

    /// Leaves those inputs only `count` elements of each to choose from.
    pub fn narrow(&mut self, count: u32) {
        let count = count.clamp(1, INDEXED_ELEMENTS);
        let short = Role::ShortIndex(Reverse(count));
        for it in &mut self.resources {
            let Some(choices) = it.usage.choices() else { continue };
            let dropped = choices.start.saturating_add(count)..choices.end;
            it.places.retain(|&(source, element)| {
                let (Source::ResourceHeap(at)
                | Source::SamplerHeap(at)
                | Source::Register(Register { index: at, .. })) = source
                else {
                    return true;
                };
                it.usage.fixed_places.contains(&at) || !dropped.contains(&element.unwrap_or(at))
            });
        }
        let cells = self.resources.iter_mut().map(|it| &mut it.usage.cells).chain(&mut self.inputs);
        for number in cells.flat_map(|it| it.0.values_mut()) {
            number.role = match number.role {
                Role::Index | Role::ShortIndex(_) => number.role.max(short),
                Role::FarIndex(_) => Role::FarIndex(count),
                other => other,
            };
        }
    }

    /// The resource that the shader sees at this place.
    pub fn resource_at(&self, source: Source) -> Option<&Surveyed> {
        self.resources.iter().find(|it| it.places.iter().any(|place| place.0 == source))
    }
}

fn places(resource: &Resource, first: Register, usage: &Usage) -> Vec<(Source, Option<u32>)> {
    let length = resource.count.unwrap_or(u32::MAX);
    let fixed = usage.fixed_places.iter().filter_map(|it| it.checked_sub(first.index));
    let start = usage.first_indexed();
    let leading = start..start + usage.indexed.max(1);
    let mut elements: Vec<_> = leading.chain(fixed).filter(|&it| it < length).collect();
    elements.sort_unstable();
    elements.dedup();
    let place = |element| {
        Some((Source::Register(first).offset(element)?, resource.is_array().then_some(element)))
    };
    elements.into_iter().take(MAX_ELEMENTS as usize).filter_map(place).collect()
}
