//! The current instruction's operands, and the variables.

use eframe::egui::{FontId, Rect, RichText, ScrollArea, Ui, vec2};

use crate::app::look::{Palette, list_row, paint_elided};
use crate::app::stepping::path::Turn;
use crate::app::stepping::spelling::{Digits, Spelled, paint_numbers};
use crate::app::stepping::{Subject, Walk};

const ROW_HEIGHT: f32 = 18.0;

enum Row {
    Heading(String),
    Value { name: String, value: Spelled, made: Turn, variable: Option<Subject> },
}

fn rows(walk: &Walk) -> Vec<Row> {
    let (path, shader) = (&walk.path, walk.path.shader());
    let operands = path.operands(walk.turn).into_iter().map(|(id, made)| {
        let variable = shader.document.debug_info().variables_of(id).first();
        let alias = variable.map(|it| format!(" ({it})")).unwrap_or_default();
        let name = format!("{}{alias}", shader.instruction_name(id));
        Row::Value { name, value: Spelled::of_turn(path, made, Digits::All), made, variable: None }
    });
    let variables = walk.variables().into_iter().map(|it| {
        let digits = if it.components.len() > 1 { Digits::Few } else { Digits::All };
        Row::Value {
            name: it.name.to_owned(),
            value: Spelled::of_variable(&it, digits),
            made: it.assigned,
            variable: Some(Subject::of_variable(walk, &it)),
        }
    });
    let lines = &shader.document.debug_info().lines;
    let owner = walk.calls().last().map(|it| format!(" of {}", lines.function_of(it)));
    let mut rows = Vec::new();
    for (heading, section) in [
        ("Operands".to_owned(), operands.collect::<Vec<_>>()),
        (format!("Variables{}, the latest first", owner.unwrap_or_default()), variables.collect()),
    ] {
        rows.extend((!section.is_empty()).then_some(Row::Heading(heading)));
        rows.extend(section);
    }
    if path.variables.is_empty() {
        rows.push(Row::Heading("Variables need debug info: compile with -Zi -Qembed_debug".into()));
    }
    rows
}

/// Gives the turn that made the value that was clicked, and the variable if it is one.
pub fn show(ui: &mut Ui, walk: &Walk) -> Option<(Turn, Option<Subject>)> {
    let (rows, palette, mut clicked) = (rows(walk), Palette::of(ui), None);
    let inset = |rect: Rect| rect.shrink2(vec2(8.0, 0.0));
    let area = ScrollArea::vertical().id_salt("values").auto_shrink(false);
    area.show_rows(ui, ROW_HEIGHT, rows.len(), |ui, visible| {
        for row in &rows[visible] {
            match row {
                Row::Heading(text) => {
                    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
                    paint_elided(ui, inset(rect), text, FontId::proportional(12.0), palette.weak);
                }
                Row::Value { name, value, made, variable } => {
                    let response = list_row(
                        ui,
                        ROW_HEIGHT,
                        *made == walk.turn,
                        &format!("{name} = {}", value.text),
                    );
                    let (left, right) = inset(response.rect).split_left_right_at_fraction(0.36);
                    paint_elided(
                        ui,
                        left.with_max_x(left.right() - 6.0),
                        name,
                        FontId::monospace(12.0),
                        palette.value,
                    );
                    paint_numbers(
                        ui,
                        right,
                        &value.text,
                        FontId::monospace(12.0),
                        value.color(palette),
                    );
                    clicked =
                        clicked.take().or(response.clicked().then(|| (*made, variable.clone())));
                    response.on_hover_ui(|ui| {
                        let exact = Spelled::of_turn(&walk.path, *made, Digits::All).text;
                        let bits: Vec<_> = walk
                            .path
                            .value(*made)
                            .iter()
                            .map(|it| format!("{:#x}", it.bits))
                            .collect();
                        ui.monospace(
                            walk.path.shader().compact.text_of(walk.path.instruction(*made)),
                        );
                        ui.monospace(format!("gave {exact}, in bits {}", bits.join(" ")));
                        ui.label(
                            RichText::new(format!("Click to go back to it, at step {}", made + 1))
                                .weak(),
                        );
                    });
                }
            }
        }
    });
    clicked
}
