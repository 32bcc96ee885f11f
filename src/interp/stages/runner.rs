//! Starts waves, and gathers what is watched of them.

use crate::dxil::Stage;
use crate::finding::Code as FindingCode;
use crate::interp::code::{Code, Memory};
use crate::interp::machine::{Machine, Pause, Ports, Wave, World};
use crate::interp::probe::{MAX_COMPONENTS, Reading};
use crate::interp::records::Records;
use crate::interp::resources::Resources;
use crate::interp::{Executed, Invocation, Mask, Probe, Report, Run, Settings, Tap, Trace};
use crate::run::Setup;

const USUAL_WAVE_SIZE: u32 = 32;
/// For the registers and local memory of all the waves that exist at once.
const MAX_WAVE_BYTES: usize = 1 << 30;

/// What is kept of a run, beside its outputs.
pub enum Watch {
    Nothing,
    Value {
        stage: Stage,
        taps: Vec<Tap>,
        probe: Probe,
    },
    /// The same, in a part of a run.
    Readings {
        stage: Stage,
        taps: Vec<Tap>,
        readings: Vec<Reading>,
    },
    Wave {
        invocation: Invocation,
        trace: Option<Box<Trace>>,
    },
}

pub struct Runner<'a> {
    pub setup: &'a Setup,
    pub world: World<'a>,
    pub watch: Watch,
}

pub fn not_run(code: &Code, message: impl Into<String>) -> Report {
    Report::general(code.stage(), FindingCode::NotRun, message)
}

impl<'a> Runner<'a> {
    pub fn new(setup: &'a Setup, settings: &'a Settings, watch: Watch) -> Self {
        Self { setup, world: World::new(settings, Resources::new(setup)), watch }
    }

    pub fn finish(mut self) -> (Run, Watch) {
        if let Watch::Wave { trace: Some(trace), .. } = &mut self.watch {
            trace.sources = self.world.resources.sources();
        }
        (self.world.finish(), self.watch)
    }

    pub fn has_trace(&self) -> bool {
        matches!(self.watch, Watch::Wave { trace: Some(_), .. })
    }

    /// Enough waves for `threads`, at the start of a stage whose invocations fill `extent`.
    pub fn waves(
        &mut self,
        code: &Code,
        threads: usize,
        extent: [u32; 3],
    ) -> Result<Vec<Wave>, Report> {
        let size = self.wave_size(code)?;
        self.world.run.wave_size = size;
        let count = threads.div_ceil(size as usize);
        if Wave::bytes(code, size as usize).saturating_mul(count) > MAX_WAVE_BYTES {
            let message = "the values of one thread group take over 1 GiB";
            return Err(Report::general(code.stage(), FindingCode::TooLarge, message));
        }
        let (mut found, mut kinds) = (Vec::new(), Vec::new());
        if let Watch::Value { stage, taps, .. } | Watch::Readings { stage, taps, .. } = &self.watch
            && *stage == code.stage()
        {
            let typed = |&tap: &Tap| {
                let op = code.ops.iter().find(|op| op.id == tap.instruction)?;
                Some((tap, code.kind(*op.shown.get(tap.component)?)))
            };
            (found, kinds) = taps.iter().filter_map(typed).take(MAX_COMPONENTS).unzip();
        }
        if self.world.settings.counted.is_some() {
            kinds = Executed::KINDS.into();
        }
        if let Watch::Value { stage, probe, .. } = &mut self.watch
            && *stage == code.stage()
        {
            *probe = Probe::new(extent, kinds).ok_or_else(|| {
                not_run(code, "there are too many threads to keep a value for each")
            })?;
        }
        let wave = || {
            let mut wave = Wave::new(code, size as usize);
            wave.taps.clone_from(&found);
            wave
        };
        Ok(std::iter::repeat_with(wave).take(count).collect())
    }

    pub fn wave(&mut self, code: &Code, extent: [u32; 3]) -> Result<Wave, Report> {
        Ok(self.waves(code, 1, extent)?.remove(0))
    }

    fn wave_size(&self, code: &Code) -> Result<u32, Report> {
        let declared = code.shader.entry.wave_size;
        let (least, most) = declared.map_or((4, 128), |it| (it.min, it.max));
        let usual =
            declared.and_then(|it| it.preferred).unwrap_or(USUAL_WAVE_SIZE.max(least).min(most));
        match self.world.settings.wave_size.unwrap_or(usual) {
            size if !size.is_power_of_two() || !(4..=128).contains(&size) => Err(not_run(
                code,
                format!("{size} is no wave size: they are 4, 8 and so on to 128"),
            )),
            size if (least..=most).contains(&size) => Ok(size),
            size if least == most => {
                Err(not_run(code, format!("the shader needs waves of {least} lanes, not {size}")))
            }
            size => Err(not_run(
                code,
                format!("the shader needs waves of {least} to {most} lanes, not {size}"),
            )),
        }
    }

    /// Readies a wave that has been started for tracing, if it holds the invocation that is wanted.
    pub fn attend(&self, code: &Code, wave: &mut Wave) {
        let Watch::Wave { invocation, .. } = self.watch else { return };
        let lane = wave.invocations.iter().position(|&it| it == Some(invocation));
        wave.trace = lane
            .filter(|&lane| !wave.helpers.has(lane))
            .map(|lane| Box::new(Trace::new(code.stage(), wave.invocations.clone(), lane)));
    }

    /// Runs a wave up to a barrier, or to its end.
    pub fn advance(
        &mut self,
        code: &Code<'a>,
        wave: &mut Wave,
        shared: &mut Memory,
        ports: &mut dyn Ports,
    ) -> Result<Pause, Report> {
        Machine { code, wave, world: &mut self.world, shared, ports }.run()
    }

    /// Runs a wave that waits for no other. Its trace is kept even if it fails.
    pub fn complete(
        &mut self,
        code: &Code<'a>,
        wave: &mut Wave,
        ports: &mut dyn Ports,
    ) -> Result<(), Report> {
        let mut shared = code.shared.clone();
        self.attend(code, wave);
        self.world.start_group();
        loop {
            match self.advance(code, wave, &mut shared, ports) {
                Ok(Pause::AtBarrier) => self.world.records.iter_mut().for_each(Records::meet),
                Ok(Pause::Asking(_)) => {}
                Ok(Pause::Finished) => return Ok(()),
                Err(report) => {
                    self.collect(wave, Mask::NONE, Mask::ALL);
                    return Err(report);
                }
            }
        }
    }

    /// Takes what was watched of a wave. Lanes that `show` replace what is known of their
    /// invocations; `others` only fill gaps.
    pub fn collect(&mut self, wave: &mut Wave, others: Mask, show: Mask) {
        let is_bare = wave.taps.is_empty() && wave.executed.is_empty();
        let tapped = if is_bare { Mask::NONE } else { Mask::below(wave.size()) };
        let found = ((others | show) & tapped).lanes().filter_map(|lane| {
            let position = wave.invocations[lane]?.position();
            let values = match wave.executed.get(lane).map(|it| it.scalars()) {
                Some([runs, divergence]) => [Some(runs), Some(divergence), None, None],
                None => wave.tapped[lane].map(|it| it.value),
            };
            Some(Reading { position, shows: show.has(lane), values })
        });
        match &mut self.watch {
            Watch::Value { probe, .. } => found.for_each(|reading| probe.take(&reading)),
            Watch::Readings { readings, .. } => readings.extend(found),
            Watch::Wave { trace, .. } => {
                let new = wave.trace.take().filter(|new| trace.is_none() || show.has(new.lane));
                *trace = new.or(trace.take());
            }
            Watch::Nothing => {}
        }
    }

    /// Runs `count` independent invocations of a function. `ports` is told where each wave starts.
    pub fn each<P: Ports + Batched>(
        &mut self,
        code: &Code<'a>,
        function: usize,
        count: usize,
        ports: &mut P,
    ) -> Result<(), Report> {
        let last = count.checked_sub(1).map(|it| ports.invocation(it).position());
        let extent = last.map_or([0, 1, 1], |it| it.map(|it| it + 1));
        let mut wave = self.wave(code, extent)?;
        for index in self.world.in_order(count.div_ceil(wave.size())) {
            let first = index * wave.size();
            self.world.show_progress(first, count);
            let invocations = (first..count).map(|index| ports.invocation(index));
            wave.start(code, function, invocations);
            ports.start_at(first);
            self.complete(code, &mut wave, ports)?;
            self.collect(&mut wave, Mask::NONE, Mask::ALL);
            if self.has_trace() {
                break;
            }
        }
        Ok(())
    }
}

/// Ports whose lanes are a run of consecutive invocations.
pub trait Batched {
    fn start_at(&mut self, first: usize);

    fn invocation(&self, index: usize) -> Invocation;
}
