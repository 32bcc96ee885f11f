//! The camera that stands in for a ray-generation shader: its lens, payloads and targets.

use super::scene::CENTRE;
use super::table::{Guess, Library};
use crate::dxil::{DxOp, Stage};
use crate::run::generate::GenerateError;
use crate::run::generate::random::{Random, rounded};
use crate::run::generate::resources::unnamed;
use crate::run::generate::values::common_format;
use crate::run::survey::Parcel;
use crate::run::{
    Buffer, BufferId, Camera, DataFormat, Description, Extent, HitGroup, Notation, StageIndex,
};

const LAST_RAY_TYPE: usize = 15;
/// Half the height of the view, one unit ahead.
const HALF_VIEW: f32 = 0.4375;

impl Description {
    /// Gives `subject` records of its own. The result has the material of the object in the middle.
    pub(super) fn add_camera(
        &mut self,
        (library, subject): (Library, StageIndex),
        guess: &mut Guess,
        size @ [width, height, _]: [u32; 3],
        random: Random,
    ) -> Result<(Camera, usize), GenerateError> {
        let (stage, own) = (library.at(subject).stage, &library.at(subject).rays);
        let hit_shaders = [Stage::ClosestHit, Stage::AnyHit].map(|it| library.of_stage(it));
        let payload = match stage {
            Stage::Intersection => {
                let fed = hit_shaders.concat().into_iter().find(|&it| library.feeds(subject, it));
                fed.map(|it| library.at(it).rays.payload.clone()).unwrap_or_default()
            }
            _ => own.payload.clone(),
        };
        let is_callable = stage == Stage::Callable;
        let (index, first) = if is_callable {
            guess.callables.push(Some(subject));
            (guess.callables.len() - 1, 0)
        } else {
            add_ray_type((library, subject), &payload, guess)
        };
        let count = u64::from(width) * u64::from(height);
        if count * u64::from(2 * payload.bytes + 8) > super::super::MAX_BYTES as u64 {
            return Err(GenerateError::TooLarge);
        }
        // Rays differ by what they hit, and calls only by their parameters.
        let varied = if is_callable { [width, height] } else { [1, 1] };
        let is_on_triangles = guess.materials[first].iter().all(|it| it.intersection.is_none());
        let mut camera = Camera {
            lens: (!is_callable).then(|| self.add(lens(size, stage))),
            index: index as u32,
            payloads: self.add_parcels(&payload, varied, random.named("payload")),
            attributes: (is_on_triangles && !own.attributes.holds_barycentrics())
                .then(|| self.add_parcels(&own.attributes, [1, 1], random.named("attributes")))
                .flatten(),
            targets: Vec::new(),
        };
        let mut channels = members(if is_callable { "parameter" } else { "payload" }, &payload);
        if !matches!(stage, Stage::Callable | Stage::Miss) {
            let integer = DataFormat::new(Notation::Unsigned, 4);
            channels.push(("hit.t".into(), DataFormat::FLOAT, 1));
            channels.push(("hit.kind".into(), integer, 1));
            let reported = own.calls_of(DxOp::ReportHit).next().map(|it| &it.parcel);
            channels.extend(members("attributes", reported.unwrap_or(&own.attributes)));
        }
        for (name, format, channels) in channels {
            let size = count as usize * channels as usize * usize::from(format.bytes);
            if size + self.buffers.iter().map(Buffer::size).sum::<usize>() > super::super::MAX_BYTES
            {
                return Err(GenerateError::TooLarge);
            }
            let extent = Some(Extent::flat(width, height));
            let blank = unnamed(format, vec![0; size]);
            camera.targets.push(self.add(Buffer { name, channels, extent, ..blank }));
        }
        Ok((camera, first))
    }

    /// A record for each place of a grid. A lone record's integers are 0, as a depth or a flag starts.
    fn add_parcels(
        &mut self,
        parcel: &Parcel,
        [width, height]: [u32; 2],
        random: Random,
    ) -> Option<BufferId> {
        let (stride, count) = (parcel.bytes as usize, width * height);
        let mut bytes = vec![0; stride * count as usize];
        for (record, at) in bytes.chunks_mut(stride.max(1)).zip(0..) {
            let [u, v] = [(at % width, width), (at / width, height)]
                .map(|(at, size)| (f64::from(at) + 0.5) / f64::from(size));
            for ((offset, format), ramp) in
                parcel.scalars().zip([u, v, 1.0 - u].into_iter().cycle())
            {
                let value = match (format.notation == Notation::Float, count > 1) {
                    (true, true) => ramp,
                    (true, false) => rounded(random.at(offset).between(0.25, 1.0)),
                    (false, true) => (8.0 * ramp).floor(),
                    (false, false) => 0.0,
                };
                format.write(record, offset as usize, format.bits_of(value));
            }
        }
        let format = Some(common_format(parcel.scalars().map(|it| it.1)));
        let buffer = unnamed(format.filter(|it| it.bytes == 4).unwrap_or(DataFormat::WORD), bytes);
        let (name, stride) = (parcel.name.clone(), Some(parcel.bytes));
        (parcel.bytes > 0).then(|| self.add(Buffer { name, stride, ..buffer }))
    }
}

/// Gives the index of the new records, and the first material that runs `subject`.
fn add_ray_type(
    (library, subject): (Library, StageIndex),
    payload: &Parcel,
    guess: &mut Guess,
) -> (usize, usize) {
    let stage = library.at(subject).stage;
    let taken = guess.materials.iter().map(Vec::len).fold(guess.misses.len(), usize::max);
    let is_alone = library.calls(DxOp::TraceRay).next().is_none();
    let index = if is_alone { 0 } else { taken.min(LAST_RAY_TYPE) };
    let miss = library.taking(Stage::Miss, payload).first().copied();
    guess.misses.resize(guess.misses.len().max(index + 1), None);
    guess.misses[index] = if stage == Stage::Miss { Some(subject) } else { miss };

    let intersection_of = |groups: &[HitGroup]| groups.first().and_then(|it| it.intersection);
    let is_fed = |by: Option<StageIndex>| by.is_some_and(|it| library.feeds(it, subject));
    let needs_a_box = !library.suits_triangles(subject)
        && guess.materials.iter().any(|it| is_fed(intersection_of(it)));
    if stage == Stage::Intersection
        && guess.materials.iter().all(|it| intersection_of(it) != Some(subject))
    {
        let group = HitGroup { intersection: Some(subject), ..HitGroup::default() };
        guess.materials.push(vec![group; guess.materials[0].len()]);
    }
    let mut first = None;
    for (at, groups) in guess.materials.iter_mut().enumerate() {
        let intersection = intersection_of(groups);
        let mut group = library.group(payload, intersection);
        let suits = match stage {
            Stage::Intersection => intersection == Some(subject),
            _ if needs_a_box => is_fed(intersection),
            _ => intersection.is_none(),
        };
        match stage {
            Stage::ClosestHit if suits => group.closest_hit = Some(subject),
            Stage::AnyHit if suits => group.any_hit = Some(subject),
            _ => {}
        }
        first = first.or(suits.then_some(at));
        groups
            .resize(groups.len().max(index + 1), HitGroup { intersection, ..HitGroup::default() });
        groups[index] = group;
    }
    (index, first.unwrap_or(0))
}

/// A miss shader's rays have an empty mask, so that they all miss.
fn lens([width, height, _]: [u32; 3], stage: Stage) -> Buffer {
    let aspect = if height > 1 { width as f32 / height as f32 } else { 1.0 };
    let mask = if stage == Stage::Miss { 0 } else { 0xff };
    let rows = [
        ([CENTRE[0], CENTRE[1] + 0.125, CENTRE[2] - 2.5], 0.001f32.to_bits()),
        ([0.0, -0.0625, 1.0], 100f32.to_bits()),
        ([HALF_VIEW * aspect, 0.0, 0.0], 0),
        ([0.0, HALF_VIEW, 0.0], mask),
    ];
    let words =
        rows.into_iter().flat_map(|(it, last)| it.map(f32::to_bits).into_iter().chain([last]));
    let bytes = words.flat_map(u32::to_le_bytes).collect();
    Buffer { name: "Camera".into(), ..unnamed(DataFormat::WORD, bytes) }
}

/// The name, format and channels of the target for each member.
fn members(owner: &str, parcel: &Parcel) -> Vec<(String, DataFormat, u32)> {
    let mut all = Vec::new();
    for field in &parcel.fields {
        let name = format!("{owner}.{}", field.name.replace('[', ".").replace(']', ""));
        let starts = (0..field.columns).step_by(4);
        all.extend(starts.map(|at| (name.clone(), field.format, (field.columns - at).min(4))));
    }
    all
}
