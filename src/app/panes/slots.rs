//! The panes themselves. Every layout shows the same ones, so each keeps its place in its text.

use super::Pane;
use super::kinds::PaneKey;
use super::tiles::TAB_BAR_HEIGHT;

pub struct Slot {
    pub key: PaneKey,
    pub pane: Box<dyn Pane>,
    /// The user has asked for it, so it shows even with little to say.
    pub is_wanted: bool,
    /// Of its controls in the last frame; infinite if they took several rows.
    pub controls_width: f32,
    /// Of its tab bar and its controls in the last frame.
    pub header_height: f32,
}

#[derive(Default)]
pub struct Slots(pub Vec<Slot>);

impl Slots {
    pub fn get(&self, key: PaneKey) -> Option<&Slot> {
        self.0.iter().find(|slot| slot.key == key)
    }

    /// A pane is made when it is first needed.
    pub fn get_mut(&mut self, key: PaneKey) -> &mut Slot {
        let index = self.0.iter().position(|slot| slot.key == key).unwrap_or_else(|| {
            let (pane, header_height) = ((key.kind.make)(), TAB_BAR_HEIGHT);
            self.0.push(Slot { key, pane, is_wanted: false, controls_width: 0.0, header_height });
            self.0.len() - 1
        });
        &mut self.0[index]
    }
}
