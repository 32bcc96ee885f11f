//! The verdict of a comparison, and the first places where the engines differ.

use eframe::egui::{Align, FontId, Label, Layout, RichText, ScrollArea, Ui, vec2};

use super::listing;
use super::preview::{Preview, invocation_at, position_of};
use super::session::Session;
use super::strip;
use super::writers::Writers;
use crate::app::look::{Icon, Palette, icon, icon_button, list_row, paint_elided, right_aligned};
use crate::dxil::Stage;
use crate::run::{Purpose, Verdict};

const ROW_HEIGHT: f32 = 18.0;
const SHOWN_ROWS: f32 = 3.5;

/// Takes no room until the user has asked for a comparison.
pub fn show(ui: &mut Ui, session: &mut Session, preview: &mut Preview, is_stale: bool) {
    let Some((_, job)) = &session.compared else { return };
    let outcome = job.latest().map(|it| it.cloned());
    let (status, text) = match &outcome {
        _ if is_stale => {
            (Icon::Warning, "The edited WGSL has an error, so it has not run".to_owned())
        }
        None => (Icon::Pending, "Running both engines…".to_owned()),
        Some(Err(reason)) => (Icon::Error, reason.clone()),
        Some(Ok(it)) => {
            let status = match it.comparison.agreement.verdict() {
                Verdict::Agree => {
                    let severities =
                        it.comparison.run.reports.iter().map(|it| it.finding.severity());
                    severities.max().map_or(Icon::Good, Icon::from)
                }
                Verdict::Differ => Icon::Error,
                Verdict::Inconclusive => Icon::Warning,
            };
            let whose =
                it.bound.question.tuned.as_ref().map_or("", |_| "Edited WGSL against the DXIL: ");
            let mut sentences = vec![format!("{whose}{}", it.comparison.summary())];
            sentences.extend(it.comparison.causes.iter().map(ToString::to_string));
            let first = it.comparison.run.reports.first().filter(|_| status != Icon::Good);
            sentences.extend(first.map(|report| report.finding.message.clone()));
            (status, sentences.join("; "))
        }
    };
    let is_closed = strip(ui, |ui| {
        icon(ui, status);
        right_aligned(ui, |ui| {
            let is_closed = icon_button(ui, Icon::Close, "Close the comparison", None).clicked();
            let text = Label::new(RichText::new(text)).truncate();
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(text));
            is_closed
        })
    });
    if let Some(Ok(compared)) = outcome.filter(|_| status == Icon::Error) {
        let rows = compared
            .comparison
            .agreement
            .0
            .iter()
            .flat_map(|it| it.differences.iter().map(move |row| (it, row)));
        ScrollArea::vertical()
            .id_salt("differences")
            .max_height(SHOWN_ROWS * ROW_HEIGHT)
            .min_scrolled_height(0.0)
            .show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                for (buffer, difference) in rows {
                    let text = format!("{}{difference}", buffer.buffer);
                    let response = list_row(ui, ROW_HEIGHT, false, &text);
                    paint_elided(
                        ui,
                        response.rect.shrink2(vec2(8.0, 0.0)),
                        &text,
                        FontId::monospace(12.0),
                        Palette::of(ui).text,
                    );
                    if let Some(schema) =
                        compared.bound.schemas.get(buffer.schema).filter(|_| response.clicked())
                    {
                        preview.reveal(schema, difference.record);
                        let stage = session
                            .stages
                            .0
                            .iter()
                            .map(|it| it.1.stage())
                            .max()
                            .unwrap_or(Stage::Compute);
                        match difference.record {
                            Some(record) if schema.purpose == Purpose::Writable => {
                                session.writers = Some(Writers::of_record(schema, record));
                            }
                            Some(record) if listing::makes(stage, schema) => {
                                let (shader, entry) = &session.stages.0[0];
                                let entry = shader.0.document.entry_point(entry);
                                session.picked = listing::maker(entry, schema, &[], record);
                            }
                            Some(record) => {
                                session.picked =
                                    Some(invocation_at(stage, position_of(schema, record)));
                            }
                            None => {}
                        }
                    }
                }
            });
    }
    ui.painter().hline(ui.max_rect().x_range(), ui.cursor().top(), (1.0, Palette::of(ui).border));
    session.compared.take_if(|_| is_closed);
}
