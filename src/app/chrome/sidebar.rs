//! The side bar: the open files, and what is known of the one on show.

use eframe::egui::{
    Align2, CollapsingHeader, FontId, Rect, RichText, ScrollArea, Ui, UiBuilder, Vec2, vec2,
};

use super::{details, link, resources};
use crate::app::folder::Folder;
use crate::app::look::{Icon, Palette, icon_button, list_row, paint_elided};
use crate::app::model::{Item, OpenFile, OpenFiles, Step};

const ROW_HEIGHT: f32 = 22.0;
const FILES_IN_VIEW: f32 = 8.5;

pub fn show(ui: &mut Ui, files: &mut OpenFiles) {
    let mut closed = None;
    section(ui, "Files", Some(files.count()), true, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let area = ScrollArea::vertical().max_height(ROW_HEIGHT * FILES_IN_VIEW);
        area.show_rows(ui, ROW_HEIGHT, files.count(), |ui, rows| {
            for item in rows.map(|place| files.item(place)).collect::<Vec<_>>() {
                let row = match item {
                    Item::Folder(index) => FileRow::of_folder(&files.folders[index]),
                    Item::File(index) => FileRow::of_file(&files.list[index]),
                };
                match row.ui(ui, item == files.current) {
                    Some(Click::Show) => files.show(item),
                    Some(Click::Close) => closed = Some(item),
                    None => {}
                }
            }
        });
    });
    ScrollArea::vertical().id_salt("details").auto_shrink(false).show(ui, |ui| {
        ui.set_max_width(ui.available_width() - 6.0);
        files.folder_mut().into_iter().for_each(|folder| folder.summary(ui));
        show_details(ui, files);
    });
    closed.into_iter().for_each(|item| files.close(item));
}

fn show_details(ui: &mut Ui, files: &mut OpenFiles) -> Option<()> {
    let shader = files.shown()?.shader().done()?.clone();
    let entry = files.shown()?.entry().map(|entry| shader.document.entry_point(entry));
    details::overview(ui, &shader, entry);
    link::show(ui, files);
    let file = files.shown_mut()?;
    details::requirements(ui, file);
    resources::show(ui, &shader, file);
    if let Some(entry) = entry {
        details::signatures(ui, &entry.signatures);
        details::pipeline(ui, &file.build);
    }
    details::parts(ui, &shader);
    Some(())
}

pub fn section(
    ui: &mut Ui,
    title: &str,
    count: Option<usize>,
    is_open: bool,
    body: impl FnOnce(&mut Ui),
) {
    let text = count.map_or(title.to_owned(), |count| format!("{title} ({count})"));
    ui.add_space(4.0);
    let header = CollapsingHeader::new(RichText::new(text).strong()).id_salt(title);
    header.default_open(is_open).show(ui, body);
}

enum Click {
    Show,
    Close,
}

struct FileRow {
    name: String,
    hint: String,
    /// Before the name.
    icon: Option<Icon>,
    /// After it; `None` for a file that cannot be read.
    note: Option<String>,
}

impl FileRow {
    fn of_file(file: &OpenFile) -> Self {
        let note = match file.shader() {
            _ if file.edits.unsaved().next().is_some() => Some("unsaved".to_owned()),
            Step::Done(shader) => Some(shader.document.program().target.clone()),
            Step::Running | Step::Skipped => Some(String::new()),
            Step::Unavailable(_) => None,
        };
        Self { name: file.source.name(), hint: file.source.detail(), icon: None, note }
    }

    fn of_folder(folder: &Folder) -> Self {
        let (hint, note) = (folder.path.display().to_string(), folder.shader_count().to_string());
        Self { name: folder.name(), hint, icon: Some(Icon::Folder), note: Some(note) }
    }

    fn ui(self, ui: &mut Ui, is_current: bool) -> Option<Click> {
        let palette = Palette::of(ui);
        let row = list_row(ui, ROW_HEIGHT, is_current, &self.name).on_hover_text(self.hint);
        let (mut text, right) = (row.rect.shrink2(vec2(6.0, 0.0)), row.rect.right_center());
        let mut click = row.clicked().then_some(Click::Show);
        text.max.x -= ROW_HEIGHT - 4.0;
        if ui.rect_contains_pointer(row.rect) {
            let corner = Rect::from_center_size(right - vec2(11.0, 0.0), Vec2::splat(ROW_HEIGHT));
            let ui = &mut ui.new_child(UiBuilder::new().max_rect(corner));
            if icon_button(ui, Icon::Close, "Close the file", None).clicked()
                || row.middle_clicked()
            {
                click = Some(Click::Close);
            }
        } else if let Some(note) = self.note {
            let (at, font) = (right - vec2(6.0, 0.0), FontId::monospace(11.0));
            text.max.x =
                ui.painter().text(at, Align2::RIGHT_CENTER, note, font, palette.weak).left() - 4.0;
        } else {
            Icon::Error.paint(ui.painter(), right - vec2(12.0, 0.0), palette.error);
        }
        if let Some(icon) = self.icon {
            icon.paint(ui.painter(), text.left_center() + vec2(7.0, 0.0), palette.weak);
            text.min.x += 20.0;
        }
        let color = if is_current { palette.strong } else { palette.text };
        paint_elided(ui, text, &self.name, FontId::proportional(13.5), color);
        click
    }
}
