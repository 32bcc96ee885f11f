//! What the keyboard does to a [`Buffer`].

use eframe::egui::{Context, Event, ImeEvent, Key, Modifiers};

use super::buffer::{Buffer, Motion};

/// Whether the event was for an editor. `page` is in lines.
pub fn apply(context: &Context, buffer: &mut Buffer, event: &Event, page: isize) -> bool {
    match event {
        Event::Text(typed) | Event::Ime(ImeEvent::Commit(typed)) => {
            let typed = typed.replace(char::is_control, "");
            if !typed.is_empty() {
                buffer.type_text(&typed);
            }
        }
        Event::Paste(pasted) => buffer.paste(pasted),
        Event::Copy | Event::Cut if !buffer.chosen().is_empty() => {
            context.copy_text(buffer.text()[buffer.chosen()].to_owned());
            if *event == Event::Cut {
                buffer.erase(Motion::Right);
            }
        }
        &Event::Key { key, pressed: true, modifiers, .. } => {
            return press(buffer, key, modifiers, page);
        }
        _ => return false,
    }
    true
}

fn press(buffer: &mut Buffer, key: Key, modifiers: Modifiers, page: isize) -> bool {
    let Modifiers { alt, ctrl, shift, mac_cmd, .. } = modifiers;
    // Windows reports AltGr, which types `{` and `/` on many keyboards, as Ctrl and Alt.
    let (command, by_word) = (modifiers.command && !alt, ctrl || alt);
    let motion = match key {
        Key::ArrowLeft | Key::Backspace if mac_cmd => Some(Motion::LineStart),
        Key::ArrowRight | Key::Delete if mac_cmd => Some(Motion::LineEnd),
        Key::ArrowLeft | Key::Backspace if by_word => Some(Motion::WordLeft),
        Key::ArrowRight | Key::Delete if by_word => Some(Motion::WordRight),
        Key::ArrowLeft | Key::Backspace => Some(Motion::Left),
        Key::ArrowRight | Key::Delete => Some(Motion::Right),
        Key::ArrowUp if mac_cmd => Some(Motion::Start),
        Key::ArrowDown if mac_cmd => Some(Motion::End),
        Key::ArrowUp => Some(Motion::Lines(-1)),
        Key::ArrowDown => Some(Motion::Lines(1)),
        Key::PageUp => Some(Motion::Lines(-page)),
        Key::PageDown => Some(Motion::Lines(page)),
        Key::Home => Some(if command { Motion::Start } else { Motion::LineStart }),
        Key::End => Some(if command { Motion::End } else { Motion::LineEnd }),
        _ => None,
    };
    match (key, motion) {
        (Key::Backspace | Key::Delete, Some(motion)) => buffer.erase(motion),
        (_, Some(motion)) => buffer.go(motion, shift),
        (Key::Enter, _) => buffer.break_line(),
        (Key::Tab, _) if by_word => return false,
        (Key::Tab, _) if shift => buffer.outdent(),
        (Key::Tab, _) => buffer.tab(),
        (Key::A, _) if command => buffer.select(0, buffer.text().len()),
        (Key::Z, _) if command && !shift => buffer.undo(),
        (Key::Z | Key::Y, _) if command => buffer.redo(),
        (Key::Slash, _) if command => buffer.toggle_comment(),
        _ => return false,
    }
    true
}
