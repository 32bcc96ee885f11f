//! Plays the host: finds what goes into each binding, by the rules that the manifest states.

use std::borrow::Cow;
use std::ops::Range;

use super::{BufferView, Filter, Setup, View, ViewId, texel};
use crate::dxil::{ResourceKind, Stage};
use crate::interface::{Binding, BindingKind, Contents, Interface, Lookup, SampleType, Source};
use crate::profile::{Encoding, Format, Options};

/// In a binding array or a pool's directory, each index up to the highest costs an entry.
const MAX_ENTRIES: u32 = 1 << 21;

/// Views, each with its index from a binding's source.
pub type Elements = Vec<(u32, ViewId)>;

#[derive(Clone, Debug, PartialEq)]
pub enum Filling {
    /// One for each element of the binding.
    Views(Vec<Option<ViewId>>),
    Words(Vec<u32>),
    /// For each member.
    Pool(Vec<Elements>),
}

impl Setup {
    /// One for each of the interface's bindings, or why the views do not fit.
    pub fn fill(&self, interface: &Interface, stage: Stage) -> Result<Vec<Filling>, String> {
        let all = &interface.bindings;
        // A slot may have several bindings, such as one for comparisons.
        let in_slots = |wanted: u32| {
            let firsts = all.iter().filter(|it| matches!(it.lookup, Lookup::Slot { array, position: 0, .. } if array == wanted));
            let mut indices: Vec<_> =
                firsts.flat_map(|it| self.fitting(it, stage)).map(|it| it.0).collect();
            indices.sort_unstable();
            indices.dedup();
            indices
        };
        // An array that is both sampled and compared holds colours too, which no comparison takes.
        let element = |binding: &Binding, at| {
            let samples = |it: &Binding, wanted| matches!(it.kind, BindingKind::Texture { sample, .. } if sample == wanted);
            let is_mixed = samples(binding, SampleType::Depth)
                && all
                    .iter()
                    .any(|it| it.source == binding.source && samples(it, SampleType::Float));
            let is_depth = |id| {
                let format =
                    self.buffer_view(id).and_then(|it| self.sampled_format(it, SampleType::Depth));
                format == Some(Format::R32Float)
            };
            self.bound_to(binding, at, stage).filter(|&id| is_depth(id) || !is_mixed)
        };
        let fill = |binding: &Binding| {
            Ok(match &binding.lookup {
                Lookup::Fixed => Filling::Views(
                    (0..binding.count.unwrap_or(1))
                        .map(|at| match binding.count {
                            Some(_) => element(binding, at),
                            None => self.bound_to(binding, at, stage),
                        })
                        .collect(),
                ),
                Lookup::Computed(_) => {
                    Filling::Views(vec![self.fitting(binding, stage).first().map(|it| it.1)])
                }
                &Lookup::Unsized { least } => {
                    let last = check_span(binding, 0, &self.fitting(binding, stage))?;
                    Filling::Views(
                        (0..least.max(last + 1)).map(|at| element(binding, at)).collect(),
                    )
                }
                &Lookup::Slot { array, position, count, .. } => {
                    let indices = in_slots(array);
                    if indices.len() > count as usize {
                        let (name, found) = (&binding.resource, indices.len());
                        return Err(format!(
                            "{name} has {count} slots, and the inputs give it {found} elements to choose from"
                        ));
                    }
                    Filling::Views(vec![
                        indices.get(position as usize).and_then(|&at| element(binding, at)),
                    ])
                }
                Lookup::SlotTable(counts) => {
                    let row = |(array, count): (u32, &u32)| {
                        in_slots(array)
                            .into_iter()
                            .chain(std::iter::repeat(u32::MAX))
                            .take(count.next_multiple_of(4) as usize)
                    };
                    Filling::Words((0..).zip(counts).flat_map(row).collect())
                }
                Lookup::Pool(members) => {
                    let elements = |member| {
                        let elements = self.fitting(member, stage);
                        check_span(member, elements.first().map_or(0, |it| it.0), &elements)
                            .map(|_| elements)
                    };
                    Filling::Pool(members.iter().map(elements).collect::<Result<_, _>>()?)
                }
                Lookup::Filter(slot) => {
                    let views =
                        all.iter().filter(|it| it.slot == *slot).flat_map(|sampler| match sampler
                            .lookup
                        {
                            Lookup::Slot { array, position, .. } => in_slots(array)
                                .get(position as usize)
                                .and_then(|&at| self.bound_to(sampler, at, stage)),
                            _ => self.fitting(sampler, stage).first().map(|it| it.1),
                        });
                    Filling::Words(views.map(|id| matches!(&self[id], View::Sampler(it) if it.mag_filter == Filter::Linear).into()).collect())
                }
                Lookup::Data(words) => Filling::Words(words.clone()),
                // A described draw starts at 0.
                Lookup::DrawStart | Lookup::DrawLocation | Lookup::Every { .. } => {
                    Filling::Words(Vec::new())
                }
            })
        };
        all.iter().map(fill).collect()
    }

    /// The views that a binding could stand for, of whatever type.
    fn candidates(&self, binding: &Binding, stage: Stage) -> Elements {
        let bytes_of = |source| match self.view(source, stage) {
            Some((_, View::Buffer(view))) if !view.is_texture() => self.bytes(view),
            _ => &[],
        };
        let Range { start, end } = match &binding.lookup {
            Lookup::Computed(index) => {
                let index = index.evaluate(&bytes_of);
                index..index.saturating_add(1)
            }
            Lookup::Slot { indices, .. } | Lookup::Every { indices } => indices.clone(),
            Lookup::Unsized { .. } => 0..u32::MAX,
            _ => 0..binding.count.unwrap_or(1),
        };
        let from = binding.source.offset(start).filter(|&it| it != Source::Host);
        let views = from.into_iter().flat_map(|first| self.sources.within(first.., stage));
        views
            .map_while(|(source, id)| {
                Some((source.after(binding.source).filter(|&it| it < end)?, id))
            })
            .collect()
    }

    fn fitting(&self, binding: &Binding, stage: Stage) -> Elements {
        let mut elements = self.candidates(binding, stage);
        elements.retain(|&(at, _)| self.bound_to(binding, at, stage).is_some());
        elements
    }

    /// Ends each array without a length in one blank element, which a stray index then reaches in place
    /// of crashing the driver. Gives whether that calls for another translation.
    fn settle_lengths(&self, interface: &Interface, stage: Stage, options: &mut Options) -> bool {
        let before = options.bounds_by_name.len();
        for binding in &interface.bindings {
            let Lookup::Unsized { least } = binding.lookup else { continue };
            if let Ok(last) = check_span(binding, 0, &self.fitting(binding, stage)) {
                let length = least.max(last + 1).saturating_add(1);
                options.bounds_by_name.entry(binding.resource.clone()).or_insert(length);
            }
        }
        options.bounds_by_name.len() > before
    }

    /// Names the formats and lengths of heaps and arrays, which only a translation tells apart.
    /// Gives whether that calls for another.
    pub fn settle_formats(
        &self,
        interface: &Interface,
        stage: Stage,
        options: &mut Options,
    ) -> bool {
        let before = options.formats_by_name.len();
        for binding in interface.bindings.iter().flat_map(Binding::members) {
            let (is_float, is_texture) = match (binding.kind, binding.format()) {
                (BindingKind::Texture { sample, .. }, _) => {
                    (matches!(sample, SampleType::Float | SampleType::Depth), true)
                }
                (BindingKind::Storage { contents: Contents::Typed(_), .. }, Some(format)) => {
                    (!texel::is_integer(format), false)
                }
                (_, Some(format)) => (!texel::is_integer(format), true),
                _ => continue,
            };
            let views = self
                .candidates(binding, stage)
                .into_iter()
                .filter_map(|(_, id)| self.buffer_view(id));
            let formats =
                views.filter(|it| it.is_texture() == is_texture).filter_map(|it| it.format);
            let formats: Vec<_> = formats
                .filter(|&it| {
                    texel::is_integer(it) != is_float && (!is_texture || it.exists_for_textures())
                })
                .collect();
            let is_lone_register = matches!(
                (&binding.lookup, binding.source, binding.count),
                (Lookup::Fixed, Source::Register(_), None)
            );
            let wanted = match formats[..] {
                [] => continue,
                [first, ..] if formats.iter().all(|&it| it == first) => first,
                // The run widens the others as it binds them.
                [first, ..] => match Format::with(
                    if is_float { Encoding::Float } else { first.encoding() },
                    32,
                    4,
                ) {
                    Some(widest) if !is_texture => widest,
                    _ => continue,
                },
            };
            let is_settled = binding.format().is_some_and(|it| {
                it == wanted
                    || it == Format::R64Uint
                    || it.bytes() == 8 && wanted.bytes() == 8 && !is_float
            });
            if !is_lone_register && !is_settled {
                options.formats_by_name.entry(binding.resource.clone()).or_insert(wanted);
            }
        }
        self.settle_lengths(interface, stage, options) || options.formats_by_name.len() > before
    }
}

impl BufferView {
    /// `bytes` in the format that the binding takes. Only a view that is not written can be converted.
    pub fn bytes_for<'a>(
        &self,
        binding: &Binding,
        bytes: &'a [u8],
    ) -> Result<Cow<'a, [u8]>, String> {
        let passes_unchanged = |a: Format, b: Format| {
            let is_plain = |it: Format| it.channel_bits()[0] >= 32;
            a == b
                || is_plain(a) && is_plain(b) && a.bytes() == b.bytes()
                || texel::is_integer(a) != texel::is_integer(b)
        };
        let formats =
            self.format.zip(binding.format()).filter(|_| self.kind == ResourceKind::TypedBuffer);
        let is_typed_buffer =
            matches!(binding.kind, BindingKind::Storage { contents: Contents::Typed(_), .. });
        let Some((from, to)) = formats.filter(|&(a, b)| is_typed_buffer && !passes_unchanged(a, b))
        else {
            return Ok(bytes.into());
        };
        if matches!(binding.kind, BindingKind::Storage { is_writable: true, .. }) {
            return Err(format!(
                "{} is written as {}, and one of its views is {}",
                binding.name,
                to.name(),
                from.name()
            ));
        }
        let texels = bytes.chunks_exact(from.bytes() as usize);
        let mut converted = vec![0; texels.len() * to.bytes() as usize];
        for (old, new) in texels.zip(converted.chunks_mut(to.bytes() as usize)) {
            texel::encode(to, texel::decode(from, old), new);
        }
        Ok(converted.into())
    }
}

/// Gives the highest index.
fn check_span(binding: &Binding, first: u32, elements: &Elements) -> Result<u32, String> {
    let last = elements.last().map_or(first, |it| it.0);
    if last - first >= MAX_ENTRIES {
        return Err(format!("the elements of {} span over {MAX_ENTRIES} indices", binding.name));
    }
    Ok(last)
}
