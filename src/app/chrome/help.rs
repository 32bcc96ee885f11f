//! The schema of keyboard shortcuts.

use eframe::egui::{
    Context, Grid, Id, Key, KeyboardShortcut, Modal, Modifiers, RichText, ScrollArea, Ui,
};

use crate::app::command::Command;
use crate::app::look::Palette;

/// Whether it stays open.
pub fn show(context: &Context) -> bool {
    let with_command =
        |key| context.format_shortcut(&KeyboardShortcut::new(Modifiers::COMMAND, key));
    let (copy, all, larger) = (with_command(Key::C), with_command(Key::A), with_command(Key::Plus));
    let wheel = copy.trim_end_matches('C').to_owned() + "wheel";
    let by_name = wheel.replace("wheel", "← →");
    let in_code = [
        ("↑ ↓", "Select the line above or below"),
        ("PageUp PageDown", "Move by a page"),
        ("Home End", "First or last line"),
        ("Shift+move, drag", "Select text"),
        ("← →", "Scroll sideways"),
        (&by_name, "Previous or next name"),
        (&all, "Select all text"),
        (&copy, "Copy the selection"),
        ("Escape", "Close find, or clear the selection"),
        (&larger, "Enlarge the whole window"),
    ];
    let in_graph = [
        ("drag, wheel", "Pan"),
        (&wheel, "Zoom at the pointer"),
        ("+ -", "Zoom"),
        ("F", "Fit"),
        ("↑ ↓", "Previous or next block"),
    ];
    let (undo, redo, comment) =
        (with_command(Key::Z), with_command(Key::Y), with_command(Key::Slash));
    let (history, click) = (format!("{undo} {redo}"), wheel.replace("wheel", "click"));
    let in_editor = [
        (&*history, "Undo, redo"),
        ("Tab Shift+Tab", "Indent, outdent"),
        (&comment, "Comment lines out or in"),
        (&click, "Select the line's instructions"),
    ];
    let in_table = [("Enter", "Open the row"), ("F5", "Refresh")];
    let schema = Modal::new(Id::unique("help")).show(context, |ui| {
        eframe::egui::Frame::new().inner_margin(14).show(ui, |ui| {
            ui.heading(format!("dxlens {}", env!("CARGO_PKG_VERSION")));
            let height = context.content_rect().height() - 140.0;
            ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
                ui.horizontal_top(|ui| {
                    let commands = |is_listed: fn(Command) -> bool| {
                        let chosen = Command::ALL.iter().filter(move |&&it| is_listed(it));
                        let chosen = chosen.filter(|it| it.shortcut().is_some());
                        chosen.map(|it| (it.keys(context), it.label()))
                    };
                    ui.vertical(|ui| {
                        table(ui, "Anywhere", commands(|it| !it.steps() && !it.navigates()));
                        table(ui, "In a folder's table", in_table);
                        table(ui, "While editing", in_editor);
                    });
                    ui.add_space(24.0);
                    ui.vertical(|ui| {
                        table(ui, "In code", in_code);
                        table(ui, "Navigating", commands(Command::navigates));
                        table(ui, "In the graph", in_graph);
                        table(ui, "While stepping", commands(Command::steps));
                    });
                })
            });
            ui.add_space(8.0);
            ui.button("Close").clicked()
        })
    });
    !schema.inner.inner && !schema.should_close()
}

fn table<'a>(
    ui: &mut Ui,
    title: &str,
    rows: impl IntoIterator<Item = (impl Into<String>, &'a str)>,
) {
    ui.add_space(8.0);
    ui.strong(title);
    Grid::new(title).min_col_width(120.0).spacing([14.0, 3.0]).show(ui, |ui| {
        for (keys, action) in rows {
            ui.label(RichText::new(keys).monospace().color(Palette::of(ui).value));
            ui.label(action);
            ui.end_row();
        }
    });
}
