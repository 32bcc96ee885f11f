//! The field that goes to a line, and the list of a name's uses.

use std::ops::Range;

use eframe::egui::{
    Align, Align2, Frame, Key, Label, Layout, Margin, Panel, RichText, ScrollArea, TextEdit, Ui,
    vec2,
};

use super::CodeText;
use super::symbols::Name;
use crate::app::look::{
    Icon, Palette, cell_width, code_font, counted, icon_button, list_row, paint_elided,
    right_aligned,
};

const ROW_HEIGHT: f32 = 18.0;
const MAX_LISTED_ROWS: usize = 8;
/// Of a line in the list, before the name and in all.
const CONTEXT_BYTES: (usize, usize) = (48, 240);

pub enum Outcome {
    Open,
    Closed,
    Chosen(Range<usize>),
}

fn frame(ui: &Ui) -> Frame {
    Frame::new().fill(Palette::of(ui).panel).inner_margin(Margin::symmetric(6, 4))
}

#[derive(Default)]
pub struct GoToLine {
    typed: String,
    is_wrong: bool,
}

impl GoToLine {
    pub fn ui(&mut self, ui: &mut Ui, code: &CodeText) -> Outcome {
        let mut outcome = Outcome::Open;
        let bar = |ui: &mut Ui| {
            if icon_button(ui, Icon::Close, "Close go to line", None).clicked() {
                outcome = Outcome::Closed;
            }
            if self.is_wrong {
                ui.colored_label(Palette::of(ui).error, "no such line or name");
            }
            let hint = format!("Line from 1 to {}, or a name", code.highest_number());
            let edit = TextEdit::singleline(&mut self.typed).hint_text(hint);
            let field = ui.add(edit.desired_width(ui.available_width()));
            self.is_wrong &= !field.changed();
            if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
                let found = find(code, self.typed.trim());
                self.is_wrong = found.is_none();
                outcome = found.map_or(Outcome::Open, Outcome::Chosen);
            } else if field.lost_focus() {
                outcome = Outcome::Closed;
            }
            if matches!(outcome, Outcome::Open) && !field.has_focus() {
                field.request_focus();
            }
        };
        frame(ui).show(ui, |ui| ui.horizontal(|ui| right_aligned(ui, bar)));
        outcome
    }
}

/// `12`, `12:8` or a name that the text defines. A line past the last is the last.
fn find(code: &CodeText, typed: &str) -> Option<Range<usize>> {
    let (line, column) = typed.split_once([':', ',']).unwrap_or((typed, "0"));
    let (Ok(number), Ok(column)) = (line.trim().parse::<usize>(), column.trim().parse::<usize>())
    else {
        let definitions = code.known_symbols()?.definitions().map(|it| it.1);
        let named = definitions.filter(|&span| code.as_str()[span.clone()] == *typed);
        return named.min_by_key(|span| span.start).cloned();
    };
    let line = (0..code.line_count()).find(|&line| code.number(line) >= Some(number));
    let line = line.unwrap_or(code.line_count() - 1);
    let offset = column.checked_sub(1).map_or(code.content(line).start, |it| code.offset(line, it));
    Some(offset..offset)
}

/// Along the bottom of a view. `wants_reveal` scrolls the list to the mention at the caret.
pub fn uses(
    ui: &mut Ui,
    code: &CodeText,
    name: &Name,
    caret: usize,
    wants_reveal: bool,
) -> Outcome {
    let (palette, mentions, mut outcome) = (Palette::of(ui), name.mentions, Outcome::Open);
    let current = mentions.partition_point(|span| span.end < caret);
    let height = (mentions.len().min(MAX_LISTED_ROWS) as f32 * ROW_HEIGHT + 34.0)
        .min(ui.available_height() * 0.4);
    let panel = Panel::bottom(ui.scope_id().with("uses")).exact_size(height).resizable(false);
    panel.frame(frame(ui)).show(ui, |ui| {
        let count = mentions.len() - usize::from(name.definition.is_some());
        let title = format!("{} of {}", counted(count, "use"), &code.as_str()[name.span.clone()]);
        ui.horizontal(|ui| {
            right_aligned(ui, |ui| {
                if icon_button(ui, Icon::Close, "Close the uses", None).clicked() {
                    outcome = Outcome::Closed;
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add(Label::new(RichText::new(title).color(palette.strong)).truncate());
                });
            });
        });
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut area = ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0);
        if wants_reveal {
            let most = (mentions.len() as f32 * ROW_HEIGHT - ui.available_height()).max(0.0);
            let centered = (current as f32 + 0.5) * ROW_HEIGHT - ui.available_height() / 2.0;
            area = area.vertical_scroll_offset(centered.clamp(0.0, most));
        }
        let digits = code.highest_number().max(100).ilog10() as f32 + 1.0;
        let indent = digits * cell_width(ui.ctx()) + 4.0;
        area.show_rows(ui, ROW_HEIGHT, mentions.len(), |ui, shown| {
            for (index, span) in shown.clone().zip(&mentions[shown]) {
                let line = code.line_of(span.start);
                let (number, text) = (code.number(line).unwrap_or(0), excerpt(code, line, span));
                let is_definition = name.definition.as_ref() == Some(span);
                let role = if is_definition { "Definition" } else { "Use" };
                let label = format!("{role} in line {number}: {text}");
                let row = list_row(ui, ROW_HEIGHT, index == current, &label);
                let at = row.rect.left_center() + vec2(indent, 0.0);
                let color = if is_definition { palette.accent } else { palette.weak };
                ui.painter().text(at, Align2::RIGHT_CENTER, number, code_font(), color);
                paint_elided(
                    ui,
                    row.rect.with_min_x(at.x + 10.0),
                    &text,
                    code_font(),
                    palette.text,
                );
                if row.clicked() {
                    outcome = Outcome::Chosen(span.clone());
                }
            }
        });
    });
    outcome
}

fn excerpt(code: &CodeText, line: usize, span: &Range<usize>) -> String {
    let (text, content) = (code.as_str(), code.content(line));
    let start =
        text.floor_char_boundary(span.start.saturating_sub(CONTEXT_BYTES.0)).max(content.start);
    let end = text.floor_char_boundary(start + CONTEXT_BYTES.1).min(content.end);
    format!("{}{}", if start > content.start { "…" } else { "" }, &text[start..end])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::code::Language;

    #[test]
    fn a_line_a_column_or_a_name_can_be_typed() {
        let code = CodeText::new("int a;\n  int b;\n".to_owned(), Language::Hlsl);
        code.symbols();
        let starts =
            ["2", "2:2", "0", "99", "b", "c", "", "-1"].map(|it| Some(find(&code, it)?.start));
        assert_eq!(starts, [Some(9), Some(8), Some(0), Some(9), Some(13), None, None, None]);
    }
}
