//! The system's clipboard. eframe's own would bring in a second Wayland toolkit.

use eframe::egui::{self, Event, Key, OutputCommand};

/// It is kept open, since on X11 the copied text lives only as long as its owner.
#[derive(Default)]
pub struct Clipboard(Option<arboard::Clipboard>);

impl Clipboard {
    fn open(&mut self) -> Result<&mut arboard::Clipboard, arboard::Error> {
        let clipboard = self.0.take().map_or_else(arboard::Clipboard::new, Ok)?;
        Ok(self.0.insert(clipboard))
    }

    pub fn set(&mut self, text: &str) -> Result<(), arboard::Error> {
        self.open()?.set_text(text)
    }

    pub fn get(&mut self) -> Option<String> {
        self.open().ok()?.get_text().ok()
    }
}

/// Carries out egui's requests to copy. A label makes its own after the window's code has run.
#[derive(Default)]
pub struct Copier {
    clipboard: Clipboard,
    pub error: Option<arboard::Error>,
}

impl egui::Plugin for Copier {
    fn debug_name(&self) -> &'static str {
        "Copier"
    }

    fn output_hook(&mut self, _: &egui::Context, output: &mut egui::FullOutput) {
        for command in &output.platform_output.commands {
            if let OutputCommand::CopyText(text) = command {
                self.error = self.clipboard.set(text).err();
            }
        }
    }
}

/// What a key press means, if it cuts, copies or pastes.
pub fn shortcut(
    event: &Event,
    is_in_editor: bool,
    contents: impl FnOnce() -> Option<String>,
) -> Option<Event> {
    let &Event::Key { key, pressed: true, modifiers, .. } = event else { return None };
    match (key, modifiers.command_only(), modifiers.shift_only()) {
        (Key::Cut, ..) | (Key::X, true, _) | (Key::Delete, _, true) => Some(Event::Cut),
        (Key::Copy, ..) | (Key::C | Key::Insert, true, _) => Some(Event::Copy),
        (Key::Paste, ..) | (Key::V, true, _) | (Key::Insert, _, true) => {
            // Every field has one line, and a path that was copied often ends its own.
            let ends: &[char] = if is_in_editor { &[] } else { &['\r', '\n'] };
            Some(Event::Paste(contents()?.trim_end_matches(ends).to_owned()))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use eframe::egui::Modifiers;

    use super::*;

    #[test]
    fn only_the_shortcuts_cut_copy_and_paste() {
        let press = |modifiers, key| {
            let event =
                Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers };
            shortcut(&event, false, || Some("a.dxil\r\n".to_owned()))
        };
        assert_eq!(press(Modifiers::COMMAND, Key::V), Some(Event::Paste("a.dxil".to_owned())));
        assert_eq!(press(Modifiers::COMMAND, Key::C), Some(Event::Copy));
        assert_eq!(press(Modifiers::COMMAND, Key::X), Some(Event::Cut));
        assert_eq!(press(Modifiers::SHIFT, Key::V), None);
    }
}
