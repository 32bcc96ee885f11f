//! How the debugger shares its room: in columns where it is wide, and else in rows.

use eframe::egui::{Rect, Ui};

use crate::app::look::Palette;

/// A name and four numbers.
const INPUTS_WIDTH: f32 = 340.0;
/// All the buttons for stepping.
const STEPS_WIDTH: f32 = 400.0;
const MIN_RESULTS_WIDTH: f32 = 500.0;
/// Below this, rows would leave a picture too small.
const MIN_HEIGHT_FOR_ROWS: f32 = 460.0;

pub struct Areas {
    pub inputs: Rect,
    pub results: Rect,
    pub steps: Option<Rect>,
}

impl Areas {
    pub fn new(whole: Rect, has_steps: bool) -> Self {
        let is_wide = whole.width() >= INPUTS_WIDTH + MIN_RESULTS_WIDTH + STEPS_WIDTH;
        if is_wide || whole.height() < MIN_HEIGHT_FOR_ROWS {
            let width = (whole.width() * 0.36).clamp(STEPS_WIDTH, 640.0).round();
            let (rest, steps) = split_off(whole, has_steps.then_some(width));
            let width = (rest.width() * 0.3).clamp(INPUTS_WIDTH, 460.0).round();
            let (inputs, results) = rest.split_left_right_at_x(rest.left() + width);
            return Self { inputs, results, steps };
        }
        let below = |area: Rect, share: f32| {
            area.split_top_bottom_at_y((area.top() + area.height() * share).round())
        };
        if has_steps && whole.width() < INPUTS_WIDTH + STEPS_WIDTH {
            let (results, rest) = below(whole, 0.36);
            let (steps, inputs) = below(rest, 0.65);
            return Self { inputs, results, steps: Some(steps) };
        }
        let (results, rest) = below(whole, 0.48);
        let width = (rest.width() * 0.54).max(STEPS_WIDTH).round();
        let (inputs, steps) = split_off(rest, has_steps.then_some(width));
        Self { inputs, results, steps }
    }
}

/// Takes `width`, if there is one, from the right.
fn split_off(area: Rect, width: Option<f32>) -> (Rect, Option<Rect>) {
    let (left, right) = area.split_left_right_at_x(area.right() - width.unwrap_or(0.0));
    (left, width.map(|_| right))
}

/// Draws the lines between `part` and what is above it and to its left.
pub fn divide(ui: &Ui, part: Rect, whole: Rect) {
    let stroke = (1.0, Palette::of(ui).border);
    if part.left() > whole.left() {
        ui.painter().vline(part.left(), part.y_range(), stroke);
    }
    if part.top() > whole.top() {
        ui.painter().hline(part.x_range(), part.top(), stroke);
    }
}
