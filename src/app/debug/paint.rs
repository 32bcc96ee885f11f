//! A probed value as the colours of a mesh's vertices.

use eframe::egui::Color32;
use smallvec::SmallVec;

use super::picture::{INFINITY_COLOUR, NAN_COLOUR, Picture};
use crate::interp::Invocation;

#[derive(Clone, Copy)]
pub struct Paint<'a> {
    picture: &'a Picture,
    /// Of the function that has the value.
    first: Invocation,
    /// From black to full brightness.
    pub range: [f64; 2],
}

impl<'a> Paint<'a> {
    pub fn new(picture: &'a Picture, first: Invocation) -> Self {
        Self {
            picture,
            first,
            range: picture.range_of(0..picture.channels.min(3)).unwrap_or([0.0, 1.0]),
        }
    }

    /// Who has the value for a vertex of this `maker`: for a patch constant, its patch.
    pub fn owner(&self, maker: Invocation) -> Invocation {
        self.first.moved_to(maker.position())
    }

    /// `None` where the instruction never ran.
    pub fn value(&self, maker: Invocation) -> Option<SmallVec<[f64; 4]>> {
        self.picture.at(self.owner(maker).position())
    }

    pub fn colour(&self, maker: Invocation) -> Option<Color32> {
        let (value, [low, high]) = (self.value(maker)?, self.range);
        let level = |channel: usize| {
            let share = |it: &f64| if high > low { (it - low) / (high - low) } else { 0.5 };
            value
                .get(if value.len() == 1 { 0 } else { channel })
                .map_or(0, |it| (255.0 * share(it)) as u8)
        };
        Some(if value.iter().any(|it| it.is_nan()) {
            NAN_COLOUR
        } else if value.iter().any(|it| it.is_infinite()) {
            INFINITY_COLOUR
        } else {
            Color32::from_rgb(level(0), level(1), level(2))
        })
    }
}
