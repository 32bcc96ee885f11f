//! Beside the output of an edited shader: the output before the edit, and their difference.

use std::sync::Arc;

use eframe::egui::{Label, Rect, RichText, Ui, UiBuilder, Vec2};

use super::contrast::{Changed, Contrast};
use super::edits::Before;
use super::image::{Camera, ImageView, Marks};
use super::listing::Listing;
use super::mesh::MeshView;
use super::picture::{Position, Tone};
use super::table::Table;
use super::{bar, column};
use crate::app::look::{Icon, Palette, placeholder, tabs};
use crate::run::Schema;

#[derive(Clone, Copy, Default, PartialEq)]
enum Shown {
    #[default]
    All,
    Before,
    After,
    Difference,
}

#[derive(Default)]
pub struct Beside {
    shown: Shown,
    before: ImageView,
    difference: ImageView,
    listing: Option<Listing>,
}

/// What the output itself is shown with, which the others follow.
pub struct Lead<'a> {
    pub schema: &'a Schema,
    pub image: &'a ImageView,
    pub camera: &'a mut Camera,
    /// `None` where a mesh is shown as a table.
    pub mesh: Option<&'a mut MeshView>,
    pub scroll: &'a mut Vec2,
    pub picked: Option<Position>,
}

/// The room for each of the three that is on show.
pub struct Columns {
    before: Option<Ui>,
    pub after: Option<Ui>,
    difference: Option<Ui>,
}

impl Before {
    fn changed(&self, name: &str) -> Option<(&Arc<Contrast>, &Changed)> {
        let contrast = self.contrast.value()?;
        Some((contrast, contrast.outputs.iter().find(|it| it.name == name)?))
    }

    /// Where a table's numbers have changed.
    pub fn offsets(&self, name: &str) -> &[usize] {
        self.changed(name).map_or(&[], |(_, changed)| &changed.offsets)
    }
}

impl Beside {
    /// Puts the choice in `controls`, and a caption over each column.
    pub fn columns(
        &mut self,
        (ui, controls): (&mut Ui, &mut Ui),
        before: &Before,
        name: &str,
    ) -> Columns {
        let [old, new] = if before.is_dxil { ["DXIL", "WGSL"] } else { ["Before", "After"] };
        let choices = [
            (Shown::All, "All", "Side by side"),
            (Shown::Before, old, "Without the edit, on the same inputs"),
            (Shown::After, new, "With the edit"),
            (Shown::Difference, "Difference", "How far apart the two are"),
        ];
        tabs(controls, &mut self.shown, &choices);
        controls.separator();
        let summary = before.changed(name).map(|(_, changed)| changed.tally.summary());
        let area = ui.available_rect_before_wrap();
        let mut part = |place: f32, own: Shown, caption: &str| {
            let edge = |place: f32| (area.left() + area.width() * place / 3.0).round();
            let rect = match self.shown {
                Shown::All => {
                    Rect::from_x_y_ranges(edge(place)..=edge(place + 1.0), area.y_range())
                }
                shown if shown == own => area,
                _ => return None,
            };
            if rect.left() > area.left() + 1.0 {
                ui.painter().vline(rect.left(), rect.y_range(), (1.0, Palette::of(ui).border));
            }
            let mut part = column(ui, &format!("part {place}"), rect);
            bar(&mut part).add(Label::new(RichText::new(caption).small()).truncate());
            Some(part)
        };
        let (old, new) = match before.is_dxil {
            true => ("The DXIL, in the interpreter", "The edited WGSL, on the GPU"),
            false => ("Before the edit", "After the edit"),
        };
        Columns {
            before: part(0.0, Shown::Before, old),
            after: part(1.0, Shown::After, new),
            difference: part(2.0, Shown::Difference, summary.as_deref().unwrap_or("Difference")),
        }
    }

    /// Gives the pixel or the row that was clicked.
    pub fn ui(&mut self, mut columns: Columns, before: &Before, lead: Lead) -> Option<Position> {
        let found = match (before.results.latest(), before.changed(&lead.schema.name)) {
            (Some(Err(reason)), _) => Err((Some(Icon::Note), "No run to compare with", reason)),
            (_, Some(found)) => Ok(found),
            _ if before.contrast.is_busy() => Err((None, "Running…", String::new())),
            _ => Err((None, "This output is new", String::new())),
        };
        let (contrast, changed) = match found {
            Ok(found) => found,
            Err((icon, title, detail)) => {
                let first = columns.before.as_mut().or(columns.difference.as_mut());
                first.into_iter().for_each(|ui| placeholder(ui, icon, title, &detail));
                return None;
            }
        };
        let Lead { schema, image, camera, mesh, scroll, picked } = lead;
        let (old, marks) = (&contrast.before, Marks { picked, differing: &[] });
        let mut clicked = None;
        if let (Some(picture), Some(difference)) = (&old.pictures[changed.before], &changed.picture)
        {
            for (ui, view, name, picture, tone) in [
                (&mut columns.before, &mut self.before, "Before", picture, None),
                (
                    &mut columns.difference,
                    &mut self.difference,
                    "Difference",
                    difference,
                    Some(Tone::Fitted),
                ),
            ] {
                view.follow(image, tone);
                let shown =
                    ui.as_mut().and_then(|ui| view.picture(ui, (name, picture), camera, marks));
                clicked = clicked.or(shown);
            }
            return clicked;
        }
        let mut table = |ui: &mut Ui, name, before: &[u8], after: &[u8]| {
            let (differing, picked) = (&changed.offsets, picked.map(|it| it[0] as usize));
            let schema = &Schema { name: format!("{} {name}", schema.name), ..schema.clone() };
            let table = Table { schema, before, after, differing, picked, scroll_to: None };
            table.ui(ui, Some(&mut *scroll)).map(|row| [row as u32, 0, 0])
        };
        if let Some(ui) = &mut columns.before {
            if !self.listing.as_ref().is_some_and(|it| it.is_of(old, changed.before)) {
                self.listing = Listing::new(old, changed.before);
            }
            let shape = self.listing.as_ref().and_then(|it| Some((it.shape.as_ref()?, &it.makers)));
            clicked = match mesh.zip(shape) {
                Some((mesh, (shape, makers))) => {
                    let hidden = &mut ui.new_child(UiBuilder::new().invisible());
                    mesh.ui((ui, hidden), "Before", (shape, makers), None, marks)
                        .map(|it| [it, 0, 0])
                }
                None => {
                    let own = &old.bound.schemas[changed.before];
                    table(
                        ui,
                        "before",
                        own.bytes(&old.bound.setup.buffers),
                        own.bytes(&old.buffers),
                    )
                }
            };
        }
        if let Some(ui) = &mut columns.difference {
            clicked = clicked.or(table(ui, "difference", &changed.zeros, &changed.bytes));
        }
        clicked
    }
}
