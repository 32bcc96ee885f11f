//! The side bar's section on the other stage of a vertex or pixel shader.

use eframe::egui::{ComboBox, Label, RichText, Ui};

use super::details::{pair, rows};
use super::sidebar::section;
use crate::app::look::{Icon, icon};
use crate::app::model::{Notice, OpenFiles, Output, Peer, other_stage};
use crate::document::Linked;
use crate::finding::Site;

const MAX_CANDIDATES: usize = 200;

fn describe(peer: &Peer) -> String {
    match peer.shader.document.entries() {
        [_] => peer.source.name(),
        _ => format!("{}: {:.48}", peer.source.name(), peer.entry.name()),
    }
}

pub fn show(ui: &mut Ui, files: &mut OpenFiles) {
    let Some(stage) = files.shown().and_then(|file| other_stage(file.entry()?)) else { return };
    if files.candidates().next().is_none() {
        return;
    }
    let (partner, mut chosen) = (files.partner(), None);
    section(ui, &format!("Linked {stage} shader"), None, true, |ui| {
        let current = partner.as_ref().map(describe);
        let picker = ComboBox::from_id_salt("link").width(ui.available_width()).truncate();
        let picker = picker.selected_text(current.as_deref().unwrap_or("none: it is made up"));
        let list = |ui: &mut Ui| {
            if ui.selectable_label(partner.is_none(), "none").clicked() {
                chosen = Some(None);
            }
            for peer in files.candidates().take(MAX_CANDIDATES) {
                let name = describe(&peer);
                if ui.selectable_label(current.as_ref() == Some(&name), name).clicked() {
                    chosen = Some(Some(peer));
                }
            }
        };
        picker.show_ui(ui, list).response.accessible_name("Link with");
        if let Some(output) = files.shown().and_then(|file| file.build.output())
            && let Some(linked) = &output.linked
        {
            varyings(ui, output, linked);
        }
    });
    if let Some(partner) = chosen {
        files.link(partner.as_ref());
        ui.ctx().request_repaint();
    }
}

/// Each input of the pixel shader, and whether the vertex shader supplies it.
fn varyings(ui: &mut Ui, output: &Output, linked: &Linked) {
    let mismatches: Vec<_> = output.mismatches().collect();
    rows(ui, &linked.pixel.interface().inputs, |ui, input| {
        let name = format!("{}{}", input.semantic, input.semantic_index);
        let site = Site::Signature(name.clone());
        let own: Vec<_> = mismatches.iter().filter(|it| it.site == site).collect();
        let (status, word) = match own.first() {
            Some(worst) => (worst.severity().into(), worst.code.name()),
            None => (Icon::Good, "fits"),
        };
        let row = ui.horizontal(|ui| {
            icon(ui, status);
            pair(ui, RichText::new(&name).monospace(), RichText::new(word).small().weak());
        });
        if !own.is_empty() {
            row.response.on_hover_ui(|ui| {
                own.iter().for_each(|&&it| drop(ui.label(Notice::from(it).text())));
            });
        }
    });
    if output.has_refused_partner() {
        let text = "The other stage is refused, so there is no pipeline.";
        ui.add(Label::new(RichText::new(text).small().weak()).wrap());
    }
}
