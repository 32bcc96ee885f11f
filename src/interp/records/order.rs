//! What barriers have ordered within the group that is running.
//!
//! An access is ordered before all that follows once its wave has passed a fence for its memory,
//! and the group has then met. Often one barrier does both.

use super::{Access, Region, Thread};

/// The memory that a fence is for.
#[derive(Clone, Copy)]
pub enum Fence {
    Of(Region),
    AllViews,
}

/// The step of a wave's latest fence for each memory.
#[derive(Clone, Default)]
struct Fences {
    groupshared: u32,
    all_views: u32,
    views: Vec<u32>,
}

#[derive(Default)]
struct Wave {
    passed: Fences,
    /// Those that were passed when the group last met.
    settled: Fences,
}

#[derive(Default)]
pub struct Order {
    first_thread: usize,
    /// Of the wave size.
    log2: u32,
    waves: Vec<Wave>,
}

impl Order {
    pub fn start_group(&mut self, first_thread: usize) {
        self.first_thread = first_thread;
        self.waves.clear();
    }

    pub fn add_wave(&mut self, size: usize) {
        self.log2 = size.trailing_zeros();
        self.waves.push(Wave::default());
    }

    /// `None` for a thread of another group.
    pub fn wave_of(&self, thread: Thread) -> Option<usize> {
        Some(thread.index().checked_sub(self.first_thread)? >> self.log2)
    }

    pub fn share_a_wave(&self, one: Thread, other: Thread) -> bool {
        self.wave_of(one).is_some_and(|wave| self.wave_of(other) == Some(wave))
    }

    pub fn fence(&mut self, thread: Thread, fence: Fence, step: u32) {
        let wave = self.wave_of(thread).and_then(|wave| self.waves.get_mut(wave));
        let Some(Wave { passed, .. }) = wave else { return };
        match fence {
            Fence::Of(Region::Groupshared) => passed.groupshared = step,
            Fence::AllViews => passed.all_views = step,
            Fence::Of(Region::View(view)) => {
                passed.views.resize(passed.views.len().max(view + 1), 0);
                passed.views[view] = step;
            }
        }
    }

    pub fn meet(&mut self) {
        self.waves.iter_mut().for_each(|wave| wave.settled.clone_from(&wave.passed));
    }

    /// Whether an access is ordered before all that the group does from now on.
    pub fn is_settled(&self, region: Region, access: Access) -> bool {
        let Some(wave) = self.wave_of(access.thread) else { return false };
        let settled = &self.waves[wave].settled;
        match region {
            Region::Groupshared => access.step < settled.groupshared,
            Region::View(view) => {
                access.step < settled.all_views
                    || settled.views.get(view).is_some_and(|&fence| access.step < fence)
            }
        }
    }
}
