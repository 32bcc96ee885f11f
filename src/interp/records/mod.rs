//! Who has read and written the memory that threads share, and which accesses no barrier orders.

mod authors;
mod history;
mod joining;
mod order;
mod postponed;
mod shadow;

use std::num::NonZeroU32;
use std::ops::Range;

use rustc_hash::FxHashMap;

pub use authors::{Authors, Entangled};
pub use history::{History, Inquiry, Log, Place, Write};
pub use order::Fence;

use super::{Invocation, Mask, Moment};
use crate::dxil::Stage;
use crate::finding::{Code, InstructionId};
use crate::run::BufferId;
use order::Order;
use postponed::Postponed;
use shadow::{Budget, Overwritten, Shadow};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deed {
    Read,
    Write,
    /// An atomic.
    Update,
}

impl Deed {
    pub fn verb(self) -> &'static str {
        match self {
            Self::Read => "reads",
            Self::Write => "writes",
            Self::Update => "updates",
        }
    }
}

/// A memory that several threads reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    Groupshared,
    /// By its place among the open views.
    View(usize),
}

/// A lane of a wave that has touched memory. Those of one wave, and of one group, are consecutive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Thread(NonZeroU32);

impl Thread {
    /// Of the wave that starts with this one.
    pub fn lane(self, lane: usize) -> Self {
        Self(self.0.saturating_add(lane as u32))
    }

    fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// An instruction that touches memory.
#[derive(Clone, Copy)]
pub struct Site {
    pub stage: Stage,
    /// The address of its shader's module, since a pipeline may have several of one stage.
    pub module: usize,
    pub instruction: InstructionId,
    pub deed: Deed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SiteId(u32);

#[derive(Clone, Copy)]
pub struct Access {
    pub thread: Thread,
    pub site: SiteId,
    /// Of its wave.
    pub step: u32,
}

/// What one lane does to some bytes.
pub struct Touch {
    pub region: Region,
    pub bytes: Range<u64>,
    /// The size of the region's smallest part that a thread can write alone.
    pub grain: u64,
    pub deed: Deed,
    /// Whether a write leaves the bytes as they were.
    pub is_silent: bool,
}

/// An earlier access that races with a new one, and the finding that this makes.
pub type Conflict = (Access, Code);

#[derive(Default)]
pub struct Records {
    order: Order,
    invocations: Vec<Option<Invocation>>,
    sites: Vec<Site>,
    site_ids: FxHashMap<(usize, InstructionId), SiteId>,
    groupshared: Shadow,
    /// By variable.
    postponed: Vec<Postponed>,
    views: Vec<Shadow>,
    budget: Budget,
    /// A part of a run does not see its own writes to views, so it is void once it needs one.
    is_part: bool,
    is_void: bool,
}

impl Records {
    /// Nothing orders what follows with what came before.
    pub fn start_group(&mut self) {
        self.order.start_group(self.invocations.len());
        self.groupshared.clear();
        self.postponed.iter_mut().for_each(Postponed::clear);
    }

    /// Takes a word that each of `lanes` reads from a groupshared variable, given with its first
    /// byte and the grain. `None` where each read must be checked with [`Self::touch`].
    pub fn read_shared_words(
        &mut self,
        (variable, start, grain): (usize, usize, u64),
        first: Access,
        lanes: Mask,
        offsets: &[u32],
    ) -> Option<()> {
        let postponed =
            Some(grown(&mut self.postponed, variable)).filter(|it| it.can_take_reads())?;
        if postponed.is_full() {
            postponed.flush(&mut self.groupshared, &self.order, &mut self.budget);
        }
        postponed.add_reads((start as u64, grain), first, lanes, offsets);
        Some(())
    }

    pub fn before_shared_write(&mut self, variable: usize, first: Access) {
        let postponed = grown(&mut self.postponed, variable);
        postponed.flush(&mut self.groupshared, &self.order, &mut self.budget);
        postponed.add_write(first);
    }

    /// `buffers` has an item for each view.
    pub fn into_authors(
        self,
        buffers: impl Iterator<Item = Option<(BufferId, usize)>>,
        entangled: Entangled,
    ) -> Authors {
        let views =
            buffers.zip(self.views).filter_map(|(buffer, it)| Some((buffer?, it.without_reads())));
        Authors { views: views.collect(), invocations: self.invocations, entangled }
    }

    /// Numbers the lanes of a wave, and gives the first. `None` once the records are full.
    pub fn enrol(&mut self, lanes: &[Option<Invocation>]) -> Option<Thread> {
        let first = Thread(NonZeroU32::new(u32::try_from(self.invocations.len() + 1).ok()?)?);
        self.budget.take(size_of_val(lanes))?;
        self.invocations.extend_from_slice(lanes);
        self.order.add_wave(lanes.len());
        Some(first)
    }

    pub fn site_id(&mut self, site: Site) -> SiteId {
        *self.site_ids.entry((site.module, site.instruction)).or_insert_with(|| {
            self.sites.push(site);
            SiteId(self.sites.len() as u32 - 1)
        })
    }

    pub fn site(&self, access: Access) -> Site {
        self.sites[access.site.0 as usize]
    }

    pub fn moment(&self, access: Access) -> Option<Moment> {
        let Site { stage, instruction, .. } = self.site(access);
        let invocation = self.invocations[access.thread.index()]?;
        Some(Moment { stage, invocation, instruction, step: access.step as usize })
    }

    /// The wave of `first` has passed a fence.
    pub fn fence(&mut self, first: Thread, fence: Fence, step: u32) {
        self.order.fence(first, fence, step);
    }

    /// All the waves of the group have met at a barrier.
    pub fn meet(&mut self) {
        self.order.meet();
        self.postponed.iter_mut().for_each(|it| it.settle(&self.order));
    }

    /// Whether some accesses went unrecorded.
    pub fn is_full(&self) -> bool {
        self.budget.is_spent
    }

    pub fn is_in_group(&self, access: Access) -> bool {
        self.order.wave_of(access.thread).is_some()
    }

    /// Records an access, and gives the earlier ones that it races with.
    pub fn touch(&mut self, touch: &Touch, now: Access) -> Vec<Conflict> {
        let shadow = match touch.region {
            Region::Groupshared => &mut self.groupshared,
            Region::View(view) => grown(&mut self.views, view),
        };
        let (order, invocations) = (&self.order, &self.invocations);
        let races = |earlier: Access| {
            earlier.thread != now.thread
                && !order.is_settled(touch.region, earlier)
                // A ray's shaders, and a patch's phases, are several waves of one thread.
                && (invocations[earlier.thread.index()].map(Invocation::thread) != invocations[now.thread.index()].map(Invocation::thread)
                    || self.sites[now.site.0 as usize].stage == Stage::Pixel)
        };
        let code = |earlier: Access, is_repeat| match () {
            () if is_repeat => Code::EqualWrites,
            () if order.share_a_wave(earlier.thread, now.thread) => Code::WaveRace,
            () => Code::DataRace,
        };
        let mut conflicts = Vec::new();
        for cell in shadow.cells(touch) {
            let (mut is_repeat, write) = (false, shadow.write(cell));
            self.is_void |= self.is_part && write.is_some() && touch.region != Region::Groupshared;
            let older = write.and_then(|_| shadow.overwritten(cell)).filter(|it| races(it.access));
            let older = older
                .map(|it| Overwritten { is_unchanged: it.is_unchanged && touch.is_silent, ..it });
            let mut kept = older;
            if let Some(write) = write
                && races(write)
            {
                is_repeat = touch.is_silent;
                conflicts.push((write, code(write, is_repeat)));
                let is_telling = |it: &Overwritten| {
                    !it.is_unchanged || !order.share_a_wave(it.access.thread, now.thread)
                };
                kept = older
                    .filter(is_telling)
                    .or(Some(Overwritten { access: write, is_unchanged: is_repeat }));
            }
            if let Some(older) = older
                && code(older.access, older.is_unchanged) == Code::DataRace
                && conflicts.iter().all(|it| it.1 != Code::DataRace)
            {
                conflicts.push((older.access, Code::DataRace));
            }
            if let Some(kept) = kept.filter(|_| touch.deed == Deed::Write) {
                shadow.keep_overwritten(cell, kept, &mut self.budget);
            }
            shadow.for_each_rival(cell, touch.deed, |rival| {
                if races(rival) {
                    conflicts.push((rival, code(rival, is_repeat)));
                }
            });
            shadow.record(cell, touch, now, order, &mut self.budget);
        }
        conflicts
    }
}

fn grown<T: Default>(items: &mut Vec<T>, index: usize) -> &mut T {
    if items.len() <= index {
        items.resize_with(index + 1, T::default);
    }
    &mut items[index]
}
