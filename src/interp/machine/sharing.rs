//! Tells the records of each access to memory that threads share, and of each fence.

use std::ops::Range;

use super::Machine;
use super::watch::Flag;
use crate::dxil::ResourceClass;
use crate::finding::Code;
use crate::interp::code::{Barrier, Op, Space};
use crate::interp::records::{Access, Deed, Fence, Log, Place, Region, Site, Touch};
use crate::interp::resources::{Bound, Handle};
use crate::run::View;

impl Machine<'_, '_> {
    /// Whether anything keeps track of accesses.
    pub(super) fn is_recording(&self) -> bool {
        self.world.records.is_some() || !matches!(self.world.log, Log::Nothing)
    }

    pub(super) fn touch_groupshared(
        &mut self,
        (op, lane): (&Op, usize),
        variable: usize,
        bytes: Range<u64>,
        deed: Deed,
        is_silent: bool,
    ) {
        let (region, grain) = (Region::Groupshared, self.code.grain);
        if deed != Deed::Read
            && let Some((first, records)) =
                self.first_access(op, deed).zip(self.world.records.as_mut())
        {
            records.before_shared_write(variable, first);
        }
        self.touch(op, lane, None, &Touch { region, bytes, grain, deed, is_silent });
    }

    pub(super) fn touch_view(
        &mut self,
        (op, lane): (&Op, usize),
        bound: Bound,
        bytes: Range<u64>,
        deed: Deed,
        is_silent: bool,
    ) {
        let is_writable = bound.handle.shape.is_some_and(|it| it.class == ResourceClass::Uav);
        let Some(view) = bound.view.filter(|_| is_writable) else { return };
        let image = self.world.resources.image(bound);
        let grain = image.map_or(self.code.grain, |it| it.texel_bytes() as u64);
        let touch = Touch { region: Region::View(view), bytes, grain, deed, is_silent };
        self.touch(op, lane, Some(bound), &touch);
    }

    fn touch(&mut self, op: &Op, lane: usize, bound: Option<Bound>, touch: &Touch) {
        if self.wave.helpers.has(lane) {
            return;
        }
        if !matches!(self.world.log, Log::Nothing) {
            self.log(op, lane, bound, touch);
        }
        if let Some(Bound { handle: Handle { shape: Some(shape), .. }, .. }) = &bound
            && shape.rasterizer_ordered
        {
            return self.world.entangled.mark();
        }
        let Some(first) = self.first_access(op, touch.deed) else { return };
        let Some(records) = &mut self.world.records else { return };
        let now = Access { thread: first.thread.lane(lane), ..first };
        let conflicts = records.touch(touch, now);
        for &(earlier, code) in &conflicts {
            self.flag_race(op, lane, (bound, touch), [earlier, now], code);
        }
    }

    /// As the wave's first lane would make it. It is worked out once for all the lanes.
    pub(super) fn first_access(&mut self, op: &Op, deed: Deed) -> Option<Access> {
        let (step, records) = (self.step_index(), self.world.records.as_mut()?);
        let thread = match self.wave.latest_access {
            Some(access) if access.step == step => return Some(access),
            Some(access) => access.thread,
            None => records.enrol(&self.wave.invocations)?,
        };
        let module = std::ptr::from_ref(self.code.shader.module).addr();
        let site =
            records.site_id(Site { stage: self.code.stage(), module, instruction: op.id, deed });
        Some(*self.wave.latest_access.insert(Access { thread, site, step }))
    }

    fn flag_race(
        &mut self,
        op: &Op,
        lane: usize,
        (bound, touch): (Option<Bound>, &Touch),
        [earlier, now]: [Access; 2],
        code: Code,
    ) {
        let Some(records) = &self.world.records else { return };
        let Some(other) = records.moment(earlier) else { return };
        let (site, is_in_group) = (records.site(earlier), records.is_in_group(earlier));
        if !is_in_group {
            self.world.entangled.mark();
        }
        let is_same_shader = site.module == records.site(now).module;
        let (who, verb) = (other.invocation, site.deed.verb());
        let deed = |this: &Self| {
            let why = match (code, is_in_group, touch.region) {
                (Code::EqualWrites, ..) => "; the writes are of equal values",
                (Code::WaveRace, ..) => " in the same wave, with no barrier between",
                (_, true, Region::Groupshared) => {
                    ", with no barrier for groupshared memory between"
                }
                (_, true, Region::View(_)) => ", with no barrier for device memory between",
                _ if this.code.shader.entry.thread_group.is_some() => " in another group",
                _ => ", in no set order",
            };
            let place = this.place_name(bound, touch.bytes.start);
            format!("{} {place}, which {who} {verb}{why}", touch.deed.verb())
        };
        let label = || format!("{who} {verb} it here");
        self.flag(
            op,
            lane,
            Flag {
                code,
                deed: &deed,
                related: is_same_shader.then_some((site.instruction, &label)),
                race: Some(([earlier.site, now.site], other)),
            },
        );
    }

    fn log(&mut self, op: &Op, lane: usize, bound: Option<Bound>, touch: &Touch) {
        let Some(moment) = self.moment(op, lane) else { return };
        let buffer = match bound.and_then(|it| self.world.resources.view(it)) {
            Some(View::Buffer(view)) => Some((view.buffer, view.array_index)),
            _ => None,
        };
        let place = Place { buffer, bytes: touch.bytes.clone() };
        let mut log = std::mem::take(&mut self.world.log);
        if touch.deed != Deed::Write {
            log.read(moment, &place, || self.place_name(bound, touch.bytes.start));
        }
        if touch.deed != Deed::Read {
            let stored = op.shown.iter().filter(|_| touch.deed == Deed::Write);
            log.write(moment, &place, || stored.map(|&slot| self.scalar(slot, lane)).collect());
        }
        self.world.log = log;
    }

    /// Such as "byte 8 of row" or "texel (3, 4) of u0".
    fn place_name(&self, bound: Option<Bound>, byte: u64) -> String {
        let Some(bound) = bound else {
            let mut variables = self.code.variables.iter();
            let holder = variables
                .find(|it| it.space == Space::Shared && it.bytes.contains(&(byte as usize)));
            return holder.map_or_else(
                || format!("byte {byte} of groupshared memory"),
                |it| format!("byte {} of {}", byte as usize - it.bytes.start, it.name),
            );
        };
        let (source, stride) = (bound.handle.source, bound.handle.shape.and_then(|it| it.stride));
        match (self.world.resources.image(bound), stride.filter(|&it| it > 0)) {
            (Some(image), _) => format!("texel {} of {source}", image.texel_name(byte)),
            (_, Some(stride)) => format!("element {} of {source}", byte / u64::from(stride)),
            _ => format!("byte {byte} of {source}"),
        }
    }

    pub(super) fn fence(&mut self, op: &Op, barrier: Barrier) {
        let lane = self.wave.active.first().filter(|_| barrier.orders_operand);
        let view =
            lane.and_then(|lane| self.world.resources.bound(self.bits(op.arg(0), lane))?.view);
        let fences = [
            barrier.orders_groupshared.then_some(Fence::Of(Region::Groupshared)),
            barrier.orders_views.then_some(Fence::AllViews),
            view.map(|view| Fence::Of(Region::View(view))),
        ];
        let step = self.step_index();
        if let Some((records, first)) = self.world.records.as_mut().zip(self.wave.latest_access) {
            fences.into_iter().flatten().for_each(|fence| records.fence(first.thread, fence, step));
        }
    }
}
