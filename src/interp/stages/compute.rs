//! A dispatch: group after group, whose waves take turns from barrier to barrier.

use super::parts::parts_in_a_round;
use super::runner::{Runner, Watch, not_run};
use crate::dxil::DxOp;
use crate::interp::code::Code;
use crate::interp::machine::{Pause, Ports, Wave};
use crate::interp::records::Records;
use crate::interp::{Invocation, Mask, Report};

const MAX_GROUP_THREADS: u64 = 1024;
/// A dispatch is split by its size alone, never by the number of cores.
const LEAST_PARTS: usize = 64;
const MAX_PART_THREADS: usize = 16_384;

struct Grid<'t> {
    /// Of a group.
    size: [u32; 3],
    groups: [u32; 3],
    count: usize,
    /// In the order of their lanes.
    threads: &'t [[u32; 3]],
}

struct Threads<'t> {
    size: [u32; 3],
    group: [u32; 3],
    /// `SV_GroupThreadID` of each lane.
    lanes: &'t [[u32; 3]],
    /// Which of the group's waves these lanes are.
    wave: u32,
    wave_count: u32,
}

impl Threads<'_> {
    fn global(&self, lane: usize) -> [u32; 3] {
        [0, 1, 2]
            .map(|it| self.group[it].wrapping_mul(self.size[it]).wrapping_add(self.lanes[lane][it]))
    }
}

impl Ports for Threads<'_> {
    fn system_value(&self, op: DxOp, component: usize, lane: usize) -> Option<u32> {
        let [x, y, z] = self.lanes[lane];
        match op {
            DxOp::ThreadId => self.global(lane).get(component).copied(),
            DxOp::GroupId => self.group.get(component).copied(),
            DxOp::ThreadIdInGroup => self.lanes[lane].get(component).copied(),
            DxOp::FlattenedThreadIdInGroup => Some((z * self.size[1] + y) * self.size[0] + x),
            DxOp::GetGroupWaveIndex => Some(self.wave),
            DxOp::GetGroupWaveCount => Some(self.wave_count),
            _ => None,
        }
    }
}

/// The position of the `index`th in a box, with x changing fastest.
pub fn unflatten(index: usize, [width, height, _]: [u32; 3]) -> [u32; 3] {
    let (width, height) = (width as usize, height as usize);
    [index % width, index / width % height, index / width / height].map(|it| it as u32)
}

/// A group's threads in the order of their lanes. Where quads matter, each is a 2×2 square.
pub fn lane_order(size: [u32; 3], count: usize, uses_quads: bool) -> Vec<[u32; 3]> {
    let [width, height, depth] = size;
    let in_square = |index: usize| {
        let [x, y, z] = unflatten(index / 4, [width / 2, height / 2, depth]);
        [2 * x + index as u32 % 2, 2 * y + index as u32 / 2 % 2, z]
    };
    let has_squares = uses_quads && width.is_multiple_of(2) && height.is_multiple_of(2);
    (0..count).map(|it| if has_squares { in_square(it) } else { unflatten(it, size) }).collect()
}

impl<'a> Runner<'a> {
    pub(super) fn dispatch(&mut self, code: &Code<'a>, groups: [u32; 3]) -> Result<(), Report> {
        let volume =
            |size: [u32; 3]| size.iter().fold(1u64, |all, &it| all.saturating_mul(it.into()));
        let size = code.shader.entry.thread_group.unwrap_or([1; 3]);
        if !(1..=MAX_GROUP_THREADS).contains(&volume(size)) {
            return Err(not_run(code, "a thread group must have 1 to 1024 threads"));
        }
        let threads = lane_order(size, volume(size) as usize, code.uses_quads);
        let extent = [0, 1, 2].map(|axis| size[axis].saturating_mul(groups[axis]));
        let mut waves = self.waves(code, threads.len(), extent)?;
        let grid = Grid { size, groups, count: volume(groups) as usize, threads: &threads };
        self.world.entangled.group_size = Some(size);
        if let Some(focus) = self.world.focus.clone() {
            let mut turns: Vec<_> =
                focus.iter().filter_map(|&it| self.turn_of(&grid, it)).collect();
            turns.sort_unstable();
            turns.dedup();
            return self.run_groups(code, &grid, turns, &mut waves);
        }
        let traced = match self.watch {
            Watch::Wave { invocation, .. } => self.turn_of(&grid, invocation),
            _ => None,
        };
        let done = self.run_groups_at_once(code, &grid, traced.unwrap_or(grid.count));
        self.run_groups(code, &grid, done..grid.count, &mut waves)
    }

    /// When the group of an invocation runs.
    fn turn_of(&self, grid: &Grid, invocation: Invocation) -> Option<usize> {
        let Invocation::Thread(id) = invocation else { return None };
        let group = [0, 1, 2].map(|axis| id[axis] / grid.size[axis]);
        let index = (0..3).rev().try_fold(0usize, |index, axis| {
            let (at, count) = (group[axis] as usize, grid.groups[axis] as usize);
            index.checked_mul(count)?.checked_add(at).filter(|_| at < count)
        })?;
        Some(self.world.nth(index, grid.count))
    }

    /// Runs the first `count` groups on all cores, up to one that fails or depends on another.
    /// Gives how many have run.
    fn run_groups_at_once(&mut self, code: &Code<'a>, grid: &Grid, count: usize) -> usize {
        let step = (grid.count / LEAST_PARTS).clamp(1, MAX_PART_THREADS / grid.threads.len());
        let mut done = 0;
        while count - done > step && !code.updates_resources && self.can_fork() {
            // A short part ends before it looks at the clock.
            if self.world.check_clock().is_err() {
                break;
            }
            let starts = (done..count).step_by(step).take(parts_in_a_round());
            let parts = self.run_parts(starts.collect(), |part, start| {
                let mut waves = part.waves(code, grid.threads.len(), [0; 3])?;
                part.run_groups(code, grid, start..count.min(start + step), &mut waves)
            });
            for part in parts {
                if !part.is_ok_and(|part| self.join(part)) {
                    return done;
                }
                done = count.min(done + step);
            }
        }
        done
    }

    fn run_groups(
        &mut self,
        code: &Code<'a>,
        grid: &Grid,
        turns: impl IntoIterator<Item = usize>,
        waves: &mut [Wave],
    ) -> Result<(), Report> {
        for turn in turns {
            self.world.show_progress(turn, grid.count);
            let group = unflatten(self.world.nth(turn, grid.count), grid.groups);
            let wave_count = waves.len() as u32;
            let whole =
                Threads { size: grid.size, group, lanes: grid.threads, wave: 0, wave_count };
            let outcome = self.run_group(code, &whole, waves);
            self.world.entangled.end_group(group);
            waves.iter_mut().for_each(|wave| self.collect(wave, Mask::NONE, Mask::ALL));
            if outcome.is_err() || self.has_trace() || self.world.log.is_complete() {
                return outcome;
            }
        }
        Ok(())
    }

    fn run_group(
        &mut self,
        code: &Code<'a>,
        whole: &Threads,
        waves: &mut [Wave],
    ) -> Result<(), Report> {
        let parts = whole.lanes.chunks(self.world.run.wave_size as usize);
        let mut parts: Vec<_> =
            parts.zip(0..).map(|(lanes, wave)| Threads { lanes, wave, ..*whole }).collect();
        for (wave, part) in waves.iter_mut().zip(&parts) {
            wave.start(
                code,
                0,
                (0..part.lanes.len()).map(|it| Invocation::Thread(part.global(it))),
            );
            self.attend(code, wave);
        }
        self.world.start_group();
        let (mut shared, mut is_waiting) = (code.shared.clone(), true);
        while std::mem::take(&mut is_waiting) {
            for index in self.world.in_order(waves.len()) {
                let pause =
                    self.advance(code, &mut waves[index], &mut shared, &mut parts[index])?;
                is_waiting |= matches!(pause, Pause::AtBarrier);
            }
            self.world.records.iter_mut().for_each(Records::meet);
        }
        Ok(())
    }
}
