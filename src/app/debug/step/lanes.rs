//! The whole wave: each lane's value at this step, above a chart of when each lane runs.

use eframe::egui::{
    Align2, FontId, Rect, Role, ScrollArea, Sense, Stroke, StrokeKind, Ui, UiBuilder, Vec2, pos2,
    vec2,
};

use crate::app::look::{Palette, describe, paint_elided};
use crate::app::stepping::Walk;
use crate::app::stepping::activity::State;
use crate::app::stepping::spelling::{Digits, Spelled, paint_numbers};

const CELL_HEIGHT: f32 = 19.0;
const LEAST_CELL_WIDTH: f32 = 54.0;
const LEGEND_HEIGHT: f32 = 18.0;
const AXIS_WIDTH: f32 = 22.0;

/// A lane, and a step of the wave.
pub struct Choice {
    pub lane: usize,
    pub step: usize,
}

pub fn show(ui: &mut Ui, walk: &Walk) -> Option<Choice> {
    let area = ui.available_rect_before_wrap().shrink2(vec2(8.0, 2.0));
    let count = walk.path.trace().lanes.iter().flatten().count();
    // Whole quads, so that each stays in one row.
    let columns = if area.width() >= 8.0 * LEAST_CELL_WIDTH { 8 } else { 4 };
    let height = (count.div_ceil(columns) as f32 * CELL_HEIGHT).min(area.height() / 2.0);
    let (above, below) = area.split_top_bottom_at_y(area.top() + height);
    let grid = &mut ui.new_child(UiBuilder::new().id_salt("cells").max_rect(above));
    let clicked = ScrollArea::vertical()
        .auto_shrink(false)
        .show(grid, |ui| cells(ui, walk, count, columns))
        .inner;
    let chosen = chart(ui, walk, count, below.with_min_y(below.top() + 6.0));
    chosen.or(clicked.map(|lane| Choice { lane, step: walk.path.wave_step(walk.turn) }))
}

fn cells(ui: &mut Ui, walk: &Walk, count: usize, columns: usize) -> Option<usize> {
    let (palette, trace, step) = (Palette::of(ui), walk.path.trace(), walk.path.step(walk.turn));
    let size = vec2(ui.available_width() / columns as f32, CELL_HEIGHT);
    let (_, grid) = ui.allocate_space(size * vec2(columns as f32, count.div_ceil(columns) as f32));
    let mut clicked = None;
    for (lane, invocation) in trace.lanes.iter().flatten().enumerate() {
        let corner = grid.min + size * vec2((lane % columns) as f32, (lane / columns) as f32);
        let rect = Rect::from_min_size(corner, size - Vec2::splat(2.0));
        let value = |digits| {
            Spelled::new(trace.value(walk.path.wave_step(walk.turn), lane).map(Some), digits)
        };
        let (few, is_active, is_helper) =
            (value(Digits::Few), step.active.has(lane), step.helpers.has(lane));
        let (text, color) = match () {
            () if !is_active => ("waits", palette.weak),
            () if few.text.is_empty() => ("runs", palette.text),
            () => (few.text.as_str(), few.color(palette)),
        };
        let stroke = match lane == walk.path.lane {
            true => Stroke::new(1.5, palette.warning),
            false => Stroke::new(1.0, palette.border),
        };
        let fill = if is_active && !is_helper { palette.raised } else { palette.canvas };
        ui.painter().rect(rect, 3.0, fill, stroke, StrokeKind::Inside);
        let text = if is_helper && is_active { format!("~{text}") } else { text.to_owned() };
        paint_numbers(ui, rect.shrink2(vec2(3.0, 0.0)), &text, FontId::monospace(11.0), color);

        let exact = value(Digits::All).text;
        let state = if !is_active {
            "waits"
        } else if exact.is_empty() {
            "runs"
        } else {
            &exact
        };
        let label = format!(
            "Lane {lane}, {invocation}{}: {state}",
            if is_helper { ", a helper" } else { "" }
        );
        let response = ui.interact(rect, ui.scope_id().with(lane), Sense::click());
        describe(&response, Role::Button, &label);
        clicked = clicked.or(response.on_hover_text(label).clicked().then_some(lane));
    }
    clicked
}

fn chart(ui: &Ui, walk: &Walk, count: usize, area: Rect) -> Option<Choice> {
    let (palette, painter, font) = (Palette::of(ui), ui.painter(), FontId::proportional(11.0));
    let (plot, legend) = area
        .with_min_x(area.left() + AXIS_WIDTH)
        .split_top_bottom_at_y(area.bottom() - LEGEND_HEIGHT);
    // Whole pixels for each lane where there is room, or the rows would shimmer.
    let pitch = (plot.height() / count as f32).min(16.0);
    let pitch = if pitch >= 2.0 { pitch.floor() } else { pitch };
    let plot = plot.with_max_y(plot.top() + pitch * count as f32);
    if plot.height() < 8.0 {
        return None;
    }
    let steps = walk.path.trace().steps.len();
    // Thinner as well as paler, so that no state is told by its colour alone.
    let paint = |row: Rect, state: State, is_own: bool| {
        let color = if is_own { palette.warning } else { palette.accent };
        let (share, color) = match state {
            State::Running => (0.8, color),
            State::Sometimes => (0.5, color.gamma_multiply(0.7)),
            State::Helping => (0.25, if is_own { color } else { palette.weak }),
        };
        let height = (row.height() * share).floor().max(1.0);
        painter.rect_filled(row.with_max_y(row.top() + height), 0.0, color);
    };
    painter.rect_filled(plot, 0.0, palette.panel);
    for (lane, stretches) in walk.path.recording.activity.0.iter().enumerate().take(count) {
        let top = plot.top() + pitch * lane as f32;
        for (span, state) in stretches {
            let [left, right] =
                [span.start, span.end].map(|share| plot.left() + share * plot.width());
            paint(
                Rect::from_x_y_ranges(left..=right, top..=top + pitch),
                *state,
                lane == walk.path.lane,
            );
        }
        if lane.is_multiple_of(((14.0 / pitch).ceil() as usize).next_power_of_two()) {
            painter.text(
                pos2(plot.left() - 4.0, top + pitch / 2.0),
                Align2::RIGHT_CENTER,
                lane,
                font.clone(),
                palette.weak,
            );
        }
    }
    let now = (walk.path.wave_step(walk.turn) as f32 + 0.5) / steps as f32;
    painter.vline(
        plot.left() + now * plot.width(),
        plot.y_range().expand(2.0),
        (1.5, palette.strong),
    );

    let mut at = pos2(legend.left(), plot.bottom() + LEGEND_HEIGHT / 2.0 + 1.0);
    for (state, name) in [
        (State::Running, "runs"),
        (State::Sometimes, "runs at times"),
        (State::Helping, "helper (~)"),
    ] {
        paint(Rect::from_center_size(at + vec2(7.0, 0.0), vec2(14.0, 9.0)), state, false);
        at.x = painter
            .text(at + vec2(18.0, 0.0), Align2::LEFT_CENTER, name, font.clone(), palette.weak)
            .right()
            + 12.0;
    }
    let rest = Rect::from_x_y_ranges(at.x..=legend.right(), at.y - 8.0..=at.y + 8.0);
    paint_elided(
        ui,
        rest,
        &format!("gaps wait; {steps} steps from left to right"),
        font,
        palette.weak,
    );

    let response = ui.interact(plot, ui.scope_id().with("chart"), Sense::CLICK | Sense::DRAG);
    describe(&response, Role::Image, "Lanes over time");
    let share = (plot.clamp(response.interact_pointer_pos()?) - plot.min) / plot.size();
    let step = ((share.x * steps as f32) as usize).min(steps - 1);
    // A drag scrubs through time, and stays with its lane.
    let lane = if response.clicked() {
        ((share.y * count as f32) as usize).min(count - 1)
    } else {
        walk.path.lane
    };
    (response.clicked() || response.dragged()).then_some(Choice { lane, step })
}
