//! The inputs that are no buffers: the size of the dispatch, and the samplers.

use std::collections::BTreeSet;

use eframe::egui::{ComboBox, DragValue, FontId, Response, RichText, Role, Sense, Ui, vec2};

use super::session::{Origin, Session};
use super::work::Bound;
use crate::app::look::{Icon, Palette, describe, paint_elided};
use crate::dxil::Stage;
use crate::interface::Source;
use crate::profile::sampler::{ADDRESSES, BORDERS, COMPARISONS, FILTERS};
use crate::run::{Address, Sampler, Work};

const INDENT: f32 = 24.0;
const NAME_WIDTH: f32 = 64.0;
/// Past the last mip level of the largest texture.
const MAX_LOD: f32 = 16.0;

#[derive(Clone, Copy)]
pub enum Row<'a> {
    Dispatch,
    Sampler(Source, &'a Sampler, Part),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Title,
    Filter,
    Address,
    Border,
    Comparison,
    Lod,
}

#[derive(Default)]
pub struct State {
    /// The names of the samplers that are unfolded.
    open: BTreeSet<String>,
}

pub fn dispatch_row(bound: &Bound) -> Option<Row<'_>> {
    bound.question.description.0.work.counts().map(|_| Row::Dispatch)
}

impl State {
    pub fn sampler_rows<'a>(&self, bound: &'a Bound) -> Vec<Row<'a>> {
        let mut rows = Vec::new();
        for (source, sampler) in bound.setup.samplers() {
            let is_open = self.open.contains(&sampler.name);
            let parts = [
                (Part::Title, true),
                (Part::Filter, is_open),
                (Part::Address, is_open),
                (Part::Border, is_open && sampler.address.contains(&Address::Border)),
                (Part::Comparison, is_open && sampler.comparison.is_some()),
                (Part::Lod, is_open),
            ];
            let parts = parts.into_iter().filter(|it| it.1);
            rows.extend(parts.map(|(part, _)| Row::Sampler(source, sampler, part)));
        }
        rows
    }

    pub fn ui(&mut self, ui: &mut Ui, row: Row, session: &mut Session, bound: &Bound) {
        let Row::Sampler(source, shown, part) = row else { return dispatch(ui, session, bound) };
        let Some(inputs) = &session.inputs else { return };
        let described = inputs.description.samplers.iter().find(|it| it.name == shown.name);
        let before = described.unwrap_or(shown);
        if part == Part::Title {
            return self.title(ui, source, before);
        }
        // A description from a file keeps its own bindings, which leave no room for this one.
        if described.is_none() && matches!(inputs.origin, Origin::File { .. }) {
            ui.disable();
        }
        let mut sampler = before.clone();
        fields(ui, part, &mut sampler);
        if sampler != *before {
            let is_dragged = ui.ctx().dragged_id().is_some();
            if let Some(description) = session.edit_state(is_dragged) {
                description.set_sampler(source, sampler);
            }
            ui.ctx().request_repaint();
        }
    }

    fn title(&mut self, ui: &mut Ui, source: Source, sampler: &Sampler) {
        let (palette, rect) = (Palette::of(ui), ui.max_rect());
        let response = ui.interact(rect, ui.scope_id().with("fold"), Sense::click());
        describe(&response, Role::Button, &format!("Input {}", sampler.name));
        let is_lit = response.hovered() || response.has_focus();
        let fill = if is_lit { palette.raised } else { palette.panel };
        ui.painter().rect_filled(rect.shrink2(vec2(0.0, 0.5)), 0.0, fill);
        if response.clicked() && !self.open.remove(&sampler.name) {
            self.open.insert(sampler.name.clone());
        }
        let arrow = if self.open.contains(&sampler.name) { Icon::Down } else { Icon::Right };
        arrow.paint(ui.painter(), rect.left_center() + vec2(12.0, 0.0), palette.weak);
        let area = rect.with_min_x(rect.left() + INDENT);
        let end = paint_elided(ui, area, &sampler.name, FontId::proportional(13.5), palette.strong);
        let place = Some(source.to_string()).filter(|it| !sampler.name.ends_with(it));
        let (filter, address) =
            (name_in(&FILTERS, sampler.mag_filter), name_in(&ADDRESSES, sampler.address[0]));
        let detail = format!("{}  {filter}, {address}", place.unwrap_or_default());
        let area = area.with_min_x(end + 8.0);
        paint_elided(ui, area, detail.trim(), FontId::proportional(12.0), palette.weak);
    }
}

fn dispatch(ui: &mut Ui, session: &mut Session, bound: &Bound) {
    let Some(work) = session.inputs.as_ref().map(|it| &it.description.work) else { return };
    let (Some(before), is_rays) = (work.counts(), matches!(work, Work::Rays { .. })) else {
        return;
    };
    let (palette, rect) = (Palette::of(ui), ui.max_rect());
    ui.painter().rect_filled(rect.shrink2(vec2(0.0, 0.5)), 0.0, palette.panel);
    ui.add_space(INDENT);
    ui.label(RichText::new("Dispatch").size(13.5).color(palette.strong));
    let mut counts = before;
    for (count, axis) in counts.iter_mut().zip(["x", "y", "z"]) {
        let number = DragValue::new(count).range(1..=Work::MAX_COUNT).speed(0.1);
        let number = number.clamp_existing_to_range(false).update_while_editing(false);
        let response = ui.add(number);
        name(ui, response, format!("Dispatch {axis}"));
    }
    // An amplification shader's groups come before those of its mesh shader.
    let stages = bound.question.stages.0.iter();
    let first = stages
        .min_by_key(|it| (it.1.stage() != Stage::Amplification, it.1.stage() == Stage::Pixel));
    let group = first.and_then(|(shader, it)| shader.0.document.entry_point(it).thread_group);
    let unit = match group.filter(|_| !is_rays) {
        Some([x, y, z]) => format!("groups of {x}×{y}×{z}"),
        None => "threads".to_owned(),
    };
    ui.label(RichText::new(unit).small().weak());
    if counts != before {
        let edited = session.edit_state(ui.ctx().dragged_id().is_some());
        edited.into_iter().for_each(|it| it.work.set_counts(counts));
        ui.ctx().request_repaint();
    }
}

fn fields(ui: &mut Ui, part: Part, sampler: &mut Sampler) {
    let owner = sampler.name.clone();
    let label = |what: &str| format!("{owner} {what}");
    match part {
        Part::Title => {}
        Part::Filter => {
            heading(ui, "filter", "Minification, magnification, and between mip levels");
            let Sampler { min_filter, mag_filter, mip_filter, .. } = sampler;
            for (filter, what) in [(min_filter, "min"), (mag_filter, "mag"), (mip_filter, "mip")] {
                // An anisotropic filter is linear throughout.
                if choice(ui, label(&format!("{what} filter")), filter, &FILTERS) {
                    sampler.anisotropy = 1;
                }
            }
        }
        Part::Address => {
            heading(ui, "address", "For u, v and w");
            for (mode, axis) in sampler.address.iter_mut().zip(["u", "v", "w"]) {
                choice(ui, label(&format!("address {axis}")), mode, &ADDRESSES);
            }
        }
        Part::Border => {
            heading(ui, "border", "The colour outside the texture");
            choice(ui, label("border"), &mut sampler.border, &BORDERS);
        }
        Part::Comparison => {
            heading(ui, "compare", "How the reference must stand to the texel");
            if let Some(comparison) = &mut sampler.comparison {
                choice(ui, label("comparison"), comparison, &COMPARISONS);
            }
        }
        Part::Lod => {
            heading(ui, "LOD", "The least and the greatest level of detail, and the bias");
            let Sampler { lod_range: [min, max], lod_bias, .. } = sampler;
            let lods = [(min, "min", 0.0), (max, "max", 0.0), (lod_bias, "bias", -MAX_LOD)];
            for (lod, what, least) in lods {
                let before = lod.clamp(least, MAX_LOD);
                let mut shown = before;
                let number = DragValue::new(&mut shown).range(least..=MAX_LOD).speed(0.02);
                let response =
                    ui.add(number.prefix(format!("{what} ")).update_while_editing(false));
                name(ui, response, label(&format!("LOD {what}")));
                if shown != before && shown.is_finite() {
                    *lod = shown;
                }
            }
        }
    }
}

fn heading(ui: &mut Ui, text: &str, hint: &str) {
    ui.add_space(INDENT);
    let (rect, response) = ui.allocate_exact_size(vec2(NAME_WIDTH, 18.0), Sense::hover());
    paint_elided(ui, rect, text, FontId::monospace(12.0), Palette::of(ui).text);
    response.on_hover_text(hint);
    ui.spacing_mut().item_spacing.x = 3.0;
}

/// Gives whether it changed.
fn choice<T: Copy + PartialEq>(
    ui: &mut Ui,
    label: String,
    value: &mut T,
    choices: &[(&'static str, T)],
) -> bool {
    let (before, text) = (*value, RichText::new(name_in(choices, *value)).small());
    let list = ComboBox::from_id_salt(&label).width(72.0).selected_text(text).show_ui(ui, |ui| {
        for &(name, choice) in choices {
            if ui.selectable_value(value, choice, name).clicked() {
                ui.close();
            }
        }
    });
    name(ui, list.response, label);
    *value != before
}

fn name(ui: &Ui, response: Response, label: String) {
    let id = response.on_hover_text(&label).id;
    ui.ctx().accesskit_node_builder(id, |node| node.set_label(label));
}

fn name_in<T: PartialEq>(names: &[(&'static str, T)], value: T) -> &'static str {
    names.iter().find(|it| it.1 == value).map_or("", |it| it.0)
}
