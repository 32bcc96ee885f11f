//! A draw of meshes: every amplification group, then the mesh groups that they launch, then the pixels.

use super::compute::{lane_order, unflatten};
use super::meshlets::Gathered;
use super::records::bytes_of;
use super::runner::{Runner, not_run};
use crate::dxil::{DxOp, Stage};
use crate::interp::code::{Code, Memory};
use crate::interp::machine::{GroupOutput, Launch, Pause, Payload, Ports, Wave};
use crate::interp::records::Records;
use crate::interp::{Invocation, Mask, Report};
use crate::pipeline::Stages;
use crate::run::{Bytes, Capture, MeshDraw};

const MAX_GROUP_THREADS: u64 = 128;
/// For the payloads of all amplification groups.
const MAX_PAYLOAD_BYTES: usize = 256 << 20;

/// The mesh groups of one `DispatchMesh`.
struct Grid {
    groups: [u32; 3],
    payload: Memory,
}

struct Group {
    size: [u32; 3],
    /// `SV_GroupThreadID` of each thread, in the order of their lanes.
    threads: Vec<[u32; 3]>,
    wave_size: usize,
    id: [u32; 3],
    /// The wave that is running.
    wave: usize,
    output: GroupOutput,
}

impl Group {
    fn global(&self, thread: [u32; 3]) -> [u32; 3] {
        [0, 1, 2].map(|it| self.id[it].wrapping_mul(self.size[it]).wrapping_add(thread[it]))
    }

    fn index(&self, [x, y, z]: [u32; 3]) -> u32 {
        (z * self.size[1] + y) * self.size[0] + x
    }
}

impl Ports for Group {
    fn system_value(&self, op: DxOp, component: usize, lane: usize) -> Option<u32> {
        let thread = *self.threads.get(self.wave * self.wave_size + lane)?;
        match op {
            DxOp::ThreadId => self.global(thread).get(component).copied(),
            DxOp::GroupId => self.id.get(component).copied(),
            DxOp::ThreadIdInGroup => thread.get(component).copied(),
            DxOp::FlattenedThreadIdInGroup => Some(self.index(thread)),
            DxOp::GetGroupWaveIndex => Some(self.wave as u32),
            DxOp::GetGroupWaveCount => Some(self.threads.len().div_ceil(self.wave_size) as u32),
            _ => None,
        }
    }

    fn group_output(&mut self) -> Option<&mut GroupOutput> {
        Some(&mut self.output)
    }
}

fn volume(size: [u32; 3]) -> u64 {
    size.iter().fold(1u64, |all, &it| all.saturating_mul(it.into()))
}

fn group_size(code: &Code) -> Result<[u32; 3], Report> {
    Some(code.shader.entry.thread_group.unwrap_or([1; 3]))
        .filter(|&size| (1..=MAX_GROUP_THREADS).contains(&volume(size)))
        .ok_or_else(|| not_run(code, "a thread group must have 1 to 128 threads"))
}

impl<'a> Runner<'a> {
    pub(super) fn draw_meshes(
        &mut self,
        codes: &[Code<'a>],
        draw: &MeshDraw,
    ) -> Result<(), Report> {
        let [amplification, mesh, pixel] = [Stage::Amplification, Stage::Mesh, Stage::Pixel]
            .map(|stage| codes.iter().find(|code| code.stage() == stage));
        let grids = match amplification {
            Some(code) => self.amplify(code, draw)?,
            None => {
                let bytes = draw.payload.map(|id| self.setup.buffers[id.0].data[0].0.clone());
                let bytes = bytes.unwrap_or_default();
                let payload = Memory { is_defined: vec![true; bytes.len()], bytes };
                vec![Grid { groups: draw.groups, payload }]
            }
        };
        let Some(mesh) = mesh.filter(|_| !self.is_answered()) else { return Ok(()) };
        let gathered = self.make_meshlets(mesh, &grids)?;
        if self.is_answered() {
            return Ok(());
        }
        self.world.run.outputs.notes.extend(gathered.notes());
        self.capture(draw, Capture::Vertices, bytes_of(&gathered.vertices));
        self.capture(draw, Capture::Primitives, bytes_of(&gathered.primitives));
        if pixel.is_none() && self.setup.attachments().is_empty() {
            return Ok(());
        }
        Stages::new(codes.iter().map(|it| (it.shader.module, it.shader.entry)))
            .check_pixel_inputs(&gathered.mesh.vertices)?;
        self.rasterise(pixel, &gathered.mesh)
    }

    /// Whether the rest of the run can add nothing to what is watched.
    fn is_answered(&self) -> bool {
        self.has_trace() || self.world.log.is_complete()
    }

    /// A list grows past its buffer, since the shader decides its length.
    fn capture(&mut self, draw: &MeshDraw, capture: Capture, mut bytes: Bytes) {
        if let Some(id) = draw.capture(capture) {
            self.world.run.writes += bytes.0.len() as u64 / 4;
            bytes.0.resize(bytes.0.len().max(self.setup.buffers[id.0].size()), 0);
            self.world.run.outputs.captured.push((id, bytes));
        }
    }

    fn amplify(&mut self, code: &Code<'a>, draw: &MeshDraw) -> Result<Vec<Grid>, Report> {
        let size = group_size(code)?;
        let extent = [0, 1, 2].map(|axis| size[axis].saturating_mul(draw.groups[axis]));
        let (mut group, mut waves) = self.group(code, extent)?;
        let (count, room) = (volume(draw.groups) as usize, code.payload_bytes);
        if count.saturating_mul(room + size_of::<Grid>()) > MAX_PAYLOAD_BYTES {
            return Err(not_run(code, "the payloads take over 256 MiB"));
        }
        let mut grids = Vec::new();
        for index in self.world.in_order(count) {
            (group.id, group.output) = (unflatten(index, draw.groups), GroupOutput::Launch(None));
            let mut shared = code.shared.clone();
            let name = |group: &Group, thread| Invocation::Thread(group.global(thread));
            self.run_threads(code, &mut group, &mut waves, &mut shared, name)?;
            if self.is_answered() {
                break;
            }
            let (groups, mut payload) = match &group.output {
                GroupOutput::Launch(Some(Launch { groups, payload })) => match payload {
                    Payload::Local(memory) => (*groups, memory.clone()),
                    Payload::Groupshared(range) => (*groups, shared.part(range.clone())),
                },
                _ => ([0; 3], Memory::default()),
            };
            payload.bytes.resize(room, 0);
            payload.is_defined.resize(room, false);
            grids.push(Grid { groups, payload });
        }
        if self.world.settings.reverse {
            grids.reverse();
        }
        let mut listed = Vec::new();
        for (index, grid) in grids.iter().enumerate() {
            listed.extend(bytes_of([unflatten(index, draw.groups), grid.groups].as_flattened()).0);
            listed.extend(&grid.payload.bytes);
            listed.resize(listed.len().next_multiple_of(4), 0);
        }
        self.capture(draw, Capture::Launches, Bytes(listed));
        Ok(grids)
    }

    fn make_meshlets(&mut self, code: &Code<'a>, grids: &[Grid]) -> Result<Gathered, Report> {
        let total = grids.iter().fold(0u64, |all, it| all.saturating_add(volume(it.groups)));
        let total = u32::try_from(total).map_err(|_| not_run(code, "there are too many groups"))?;
        let extent = [volume(group_size(code)?) as u32, total, 1];
        let (mut group, mut waves) = self.group(code, extent)?;
        let mut gathered = Gathered::new(code)?;
        let launched = grids.iter().flat_map(|grid| {
            (0..volume(grid.groups) as usize).map(move |it| (grid, unflatten(it, grid.groups)))
        });
        for ((grid, id), number) in launched.zip(0..) {
            (group.id, group.output) = (id, GroupOutput::Meshlet(gathered.blank.clone().into()));
            let mut shared = code.shared.clone();
            if let Some(range) = code.payload.map(|it| code.variables[it].bytes.clone()) {
                let length = range.len().min(grid.payload.bytes.len());
                let (from, to) = (&grid.payload, range.start..range.start + length);
                shared.bytes[to.clone()].copy_from_slice(&from.bytes[..length]);
                shared.is_defined[to].copy_from_slice(&from.is_defined[..length]);
            }
            let name = |group: &Group, thread| Invocation::MeshThread {
                group: number,
                thread: group.index(thread),
            };
            self.run_threads(code, &mut group, &mut waves, &mut shared, name)?;
            if self.is_answered() {
                break;
            }
            if let GroupOutput::Meshlet(meshlet) = &group.output {
                gathered.add(number, meshlet)?;
            }
        }
        Ok(gathered)
    }

    fn group(&mut self, code: &Code<'a>, extent: [u32; 3]) -> Result<(Group, Vec<Wave>), Report> {
        let size = group_size(code)?;
        let threads = lane_order(size, volume(size) as usize, code.uses_quads);
        let waves = self.waves(code, threads.len(), extent)?;
        let (wave_size, output) = (self.world.run.wave_size as usize, GroupOutput::Launch(None));
        Ok((Group { size, threads, wave_size, id: [0; 3], wave: 0, output }, waves))
    }

    fn run_threads(
        &mut self,
        code: &Code<'a>,
        group: &mut Group,
        waves: &mut [Wave],
        shared: &mut Memory,
        name: impl Fn(&Group, [u32; 3]) -> Invocation,
    ) -> Result<(), Report> {
        for (wave, threads) in waves.iter_mut().zip(group.threads.chunks(group.wave_size)) {
            wave.start(code, 0, threads.iter().map(|&thread| name(group, thread)));
            self.attend(code, wave);
        }
        self.world.start_group();
        let mut take_turns = || {
            let mut is_waiting = true;
            while std::mem::take(&mut is_waiting) {
                for index in self.world.in_order(waves.len()) {
                    group.wave = index;
                    let pause = self.advance(code, &mut waves[index], shared, group)?;
                    is_waiting |= matches!(pause, Pause::AtBarrier);
                }
                self.world.records.iter_mut().for_each(Records::meet);
            }
            Ok(())
        };
        let outcome = take_turns();
        waves.iter_mut().for_each(|wave| self.collect(wave, Mask::NONE, Mask::ALL));
        outcome
    }
}
