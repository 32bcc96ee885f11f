//! One value of each thread or vertex, from left to right.

use eframe::egui::{Align2, FontId, Id, Pos2, Rect, RichText, Role, Sense, Stroke, Ui, pos2, vec2};

use super::image::{ring, special_buttons};
use super::picture::{INFINITY_COLOUR, NAN_COLOUR, Picture, Position, brief, brief_list};
use super::{above_footer, footer};
use crate::app::look::{Palette, describe};

const AXIS_WIDTH: f32 = 58.0;
/// Of more than this, every few are drawn.
const MAX_POINTS: u32 = 4096;

/// Gives the invocation that was clicked.
pub fn show(
    (ui, bar): (&mut Ui, &mut Ui),
    name: &str,
    noun: &str,
    picture: &Picture,
    picked: Option<Position>,
) -> Option<Position> {
    let palette = Palette::of(ui);
    let colours = [palette.accent, palette.good, palette.warning, palette.keyword];
    let lanes = ["x", "y", "z", "w"].iter().zip(colours).take(picture.channels);
    for (lane, colour) in lanes.filter(|_| picture.channels > 1) {
        bar.label(RichText::new(*lane).color(colour));
    }
    let special = special_buttons(bar, picture);
    let (area, bottom) = above_footer(ui);
    let response = ui.interact(area, Id::unique(("plot", name)), Sense::click());
    describe(&response, Role::Image, name);
    let frame = Rect::from_min_max(area.min + vec2(AXIS_WIDTH, 14.0), area.max - vec2(12.0, 20.0));
    let (painter, count) = (ui.painter_at(area), picture.size[0].max(1));
    let [low, high] = picture.range_of(0..picture.channels).unwrap_or([0.0, 1.0]);
    let x_of = |index: u32| frame.left() + (index as f32 + 0.5) / count as f32 * frame.width();
    let y_of = |value: f64| match high > low {
        true => {
            frame.bottom() - ((value - low) / (high - low)).clamp(0.0, 1.0) as f32 * frame.height()
        }
        false => frame.center().y,
    };
    let text = |at: Pos2, align, text: String| {
        painter.text(at, align, text, FontId::monospace(11.0), palette.weak)
    };
    for value in [low, high] {
        painter.hline(frame.x_range(), y_of(value), (1.0, palette.border));
        text(pos2(frame.left() - 5.0, y_of(value)), Align2::RIGHT_CENTER, brief(value));
    }
    text(frame.left_bottom() + vec2(0.0, 6.0), Align2::LEFT_TOP, format!("{noun} 0"));
    text(frame.right_bottom() + vec2(0.0, 6.0), Align2::RIGHT_TOP, (count - 1).to_string());

    let under = |pointer: Pos2| {
        [(((pointer.x - frame.left()) / frame.width() * count as f32) as u32).min(count - 1), 0, 0]
    };
    let hovered = response.hover_pos().map(under);
    for (place, colour) in [(hovered, palette.border), (picked, palette.strong)] {
        if let Some([index, ..]) = place {
            painter.vline(x_of(index), frame.y_range(), Stroke::new(1.0, colour));
        }
    }
    let radius = (frame.width() / count as f32 * 0.4).clamp(1.2, 3.0);
    for index in (0..count).step_by(count.div_ceil(MAX_POINTS) as usize) {
        let values = picture.at([index, 0, 0]).unwrap_or_default();
        let values = values.iter().zip(colours);
        for (&value, colour) in values.filter(|it| it.0.is_finite()) {
            painter.circle_filled(pos2(x_of(index), y_of(value)), radius, colour);
        }
    }
    for (places, colour) in [(&picture.nans, NAN_COLOUR), (&picture.infinities, INFINITY_COLOUR)] {
        for &[index, ..] in places.iter().take(MAX_POINTS as usize) {
            painter.vline(x_of(index), frame.y_range(), (1.0, colour.gamma_multiply(0.5)));
            ring(&painter, pos2(x_of(index), frame.top() - 7.0), 3.0, colour);
        }
    }
    let reading = match hovered.or(picked) {
        Some(at) => {
            format!(
                "{noun} {}: {}",
                at[0],
                picture.at(at).as_deref().map_or("did not run".into(), brief_list)
            )
        }
        None => format!("from {} to {}", brief(low), brief(high)),
    };
    footer(ui, bottom, name, &reading);
    special.or(response.interact_pointer_pos().map(under).filter(|_| response.clicked()))
}
