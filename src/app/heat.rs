//! One measure of cost, laid over the lines and blocks of all panes.

use std::sync::Arc;

use eframe::egui::{Align2, Color32, FontId, Rect, Role, Sense, Ui, vec2};
use rustc_hash::FxHashMap;

use super::code::CodeResponse;
use super::debug::Bound;
use super::look::{Palette, describe};
use super::model::Shader;
use crate::cost::Kind;
use crate::finding::InstructionId;
use crate::interp::Executed;

/// A line is at its hottest with the cost of so many of the costliest instruction.
const INSTRUCTIONS_IN_A_HOT_LINE: f64 = 12.0;
/// Kept free at the right, for the scroll bar.
const RIGHT_MARGIN: f32 = 7.0;
const LABEL_WIDTH: f32 = 44.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Static,
    /// For each thread, on average.
    Executed,
    Live,
    Divergence,
}

/// One file's, which all its panes show.
#[derive(Default)]
pub struct Heat {
    pub map: Option<Arc<HeatMap>>,
    /// What the debugger last ran on, for the counts to be of the same run.
    pub inputs: Option<Arc<Bound>>,
}

/// The counts of a run.
pub struct Tally {
    pub executed: FxHashMap<InstructionId, Executed>,
    /// How many times the shader started. At least 1.
    pub threads: u64,
}

pub struct HeatMap {
    pub shader: Arc<Shader>,
    pub measure: Measure,
    /// The only kind that is counted.
    pub kind: Option<Kind>,
    pub tally: Option<Arc<Tally>>,
    /// Of any one instruction.
    greatest: f64,
}

impl HeatMap {
    pub fn new(
        shader: &Arc<Shader>,
        (measure, kind): (Measure, Option<Kind>),
        tally: Option<Arc<Tally>>,
    ) -> Self {
        let map = Self { shader: Arc::clone(shader), measure, kind, tally, greatest: 0.0 };
        let values = shader.costs.ids().map(|id| map.value([id]));
        Self { greatest: values.fold(0.0, f64::max), ..map }
    }

    /// Of some instructions together.
    pub fn value(&self, ids: impl IntoIterator<Item = InstructionId>) -> f64 {
        let items = ids.into_iter().filter_map(|id| Some((id, self.shader.costs.get(id)?)));
        let is_counted =
            |kind: Option<Kind>| kind.is_some() && (self.kind.is_none() || self.kind == kind);
        let (mut executed, tally) = (Executed::default(), self.tally.as_deref());
        let mut add =
            |id| executed += tally.and_then(|it| it.executed.get(&id).copied()).unwrap_or_default();
        match self.measure {
            Measure::Static => items.filter(|it| is_counted(it.1.kind)).count() as f64,
            Measure::Live => items.map(|it| it.1.live).max().unwrap_or(0).into(),
            Measure::Executed => {
                items.filter(|it| is_counted(it.1.kind)).for_each(|it| add(it.0));
                executed.runs as f64 / tally.map_or(1, |it| it.threads) as f64
            }
            Measure::Divergence => {
                items.for_each(|it| add(it.0));
                executed.divergence()
            }
        }
    }

    /// From 0 to 1. A sum is set against `greatest_sum`, or else against that of a hot line.
    pub fn warmth(&self, value: f64, greatest_sum: Option<f64>) -> f32 {
        let warmth = match self.measure {
            Measure::Static | Measure::Executed => {
                (value / greatest_sum.unwrap_or(INSTRUCTIONS_IN_A_HOT_LINE * self.greatest)).sqrt()
            }
            // Most of a shader is near its peak.
            Measure::Live => (value / self.greatest).powi(3),
            Measure::Divergence => value,
        };
        warmth.min(1.0) as f32
    }

    pub fn label(&self, value: f64) -> String {
        match self.measure {
            Measure::Divergence => format!("{:.0}%", 100.0 * value),
            _ => brief_count(value),
        }
    }
}

/// At most five characters.
pub fn brief_count(count: f64) -> String {
    match count {
        1e7.. => format!("{:.0}M", count / 1e6),
        1e4.. => format!("{:.0}k", count / 1e3),
        _ if count >= 100.0 || count.fract() == 0.0 => format!("{count:.0}"),
        1.0.. => format!("{count:.1}"),
        0.01.. => format!("{count:.2}"),
        _ => "<0.01".to_owned(),
    }
}

/// To be laid over text, which stays legible.
pub fn tint(warmth: f32) -> Color32 {
    Color32::from_rgb(255, 96, 24).gamma_multiply(0.03 + 0.33 * warmth)
}

/// For a picture: from dark blue through red to pale yellow, ever lighter.
pub fn ramp(share: f32) -> Color32 {
    const STOPS: [[u8; 3]; 5] =
        [[16, 14, 60], [98, 26, 120], [196, 56, 84], [250, 142, 30], [252, 246, 170]];
    let place = share.clamp(0.0, 1.0) * (STOPS.len() - 1) as f32;
    let below = (place as usize).min(STOPS.len() - 2);
    let [from, to] =
        [below, below + 1].map(|at| STOPS[at]).map(|[r, g, b]| Color32::from_rgb(r, g, b));
    from.lerp_to_gamma(to, place - below as f32)
}

impl Heat {
    /// Forgets what is of another shader.
    pub fn keep_to(&mut self, shader: &Arc<Shader>) {
        if let Some(old) = self.map.take_if(|map| !Arc::ptr_eq(&map.shader, shader))
            && old.tally.is_none()
        {
            self.map = Some(Arc::new(HeatMap::new(shader, (old.measure, old.kind), None)));
        }
    }

    /// Figures are left out where the ends of the lines show something else.
    pub fn paint_rows<I: IntoIterator<Item = InstructionId>>(
        &self,
        ui: &Ui,
        shown: &CodeResponse,
        has_figures: bool,
        instructions_on: impl Fn(usize) -> I,
    ) {
        let (Some(map), palette, painter) = (&self.map, Palette::of(ui), ui.painter()) else {
            return;
        };
        for (slot, row) in shown.rows.iter().enumerate() {
            let value = map.value(instructions_on(row.line));
            if value <= 0.0 {
                continue;
            }
            let (right, tint) = (row.rect.right() - RIGHT_MARGIN, tint(map.warmth(value, None)));
            let cell = Rect::from_x_y_ranges(right - LABEL_WIDTH..=right, row.rect.y_range());
            painter.rect_filled(row.rect.with_max_x(right), 0.0, tint.gamma_multiply(0.5));
            if !has_figures {
                continue;
            }
            painter.rect_filled(cell, 0.0, palette.canvas.blend(tint).blend(tint));
            let (at, text) = (cell.right_center() - vec2(5.0, 0.0), map.label(value));
            painter.text(at, Align2::RIGHT_CENTER, &text, FontId::monospace(11.0), palette.strong);
            let response = ui.interact(cell, ui.scope_id().with(("heat", slot)), Sense::hover());
            describe(&response, Role::Label, &format!("Heat {text}"));
        }
    }
}
