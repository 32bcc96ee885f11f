//! The glyphs of ASCII, ready in egui's atlas.

use std::array;
use std::sync::Arc;

use eframe::egui::epaint::Vertex;
use eframe::egui::text::LayoutJob;
use eframe::egui::{Color32, Context, FontId, Galley, TextFormat, TextStyle};

use super::code_font;

/// egui rasterises a glyph at this many offsets within a pixel.
const PHASES: usize = 4;
const FIRST: char = '!';
const LAST: char = '~';

/// A line of all visible ASCII at each offset. Make it in each frame: egui caches the lines, and
/// knows when the atlas has changed under them.
pub struct AsciiSamples([Arc<Galley>; PHASES]);

impl AsciiSamples {
    pub fn new(context: &Context, font: FontId) -> Self {
        let step = 1.0 / (PHASES as f32 * context.pixels_per_point());
        let text: String = (FIRST..=LAST).collect();
        Self(array::from_fn(|phase| {
            let (mut job, color) = (LayoutJob::default(), Color32::PLACEHOLDER);
            job.append(&text, phase as f32 * step, TextFormat::simple(font.clone(), color));
            context.fonts_mut(|fonts| fonts.layout_job(job))
        }))
    }

    pub fn first(&self) -> &Galley {
        &self.0[0]
    }

    /// In a font whose characters are all `width` wide: the corners of a glyph, and the whole
    /// pixels to the right, in points, that put its cell at `left`.
    #[inline]
    pub fn at(&self, character: char, left: f32, width: f32) -> Option<([Vertex; 4], f32)> {
        let column = (character as usize).checked_sub(FIRST as usize)?;
        let scale = self.first().pixels_per_point;
        let steps = |points: f32| (points * scale * PHASES as f32 + 0.5) as i64;
        let distance = steps(left).saturating_sub(steps(column as f32 * width));
        let row = self.0[distance.rem_euclid(PHASES as i64) as usize].rows.first()?;
        let glyph = row.glyphs.get(column).filter(|glyph| !glyph.uv_rect.is_nothing())?;
        let corners =
            row.visuals.mesh.vertices.get(glyph.first_vertex as usize..)?.first_chunk()?;
        Some((*corners, distance.div_euclid(PHASES as i64) as f32 / scale))
    }
}

/// How far each character of [`code_font`] advances.
pub fn cell_width(context: &Context) -> f32 {
    context.fonts_mut(|fonts| fonts.glyph_width(&code_font(), '0'))
}

/// Rasterises the fonts of code and tooltips, which would else hold up the first frame with either.
pub fn prepare_glyphs(context: &Context) {
    let style = context.global_style();
    let [prose, names] = [TextStyle::Body, TextStyle::Monospace].map(|it| it.resolve(&style));
    for font in [code_font(), prose, names] {
        AsciiSamples::new(context, font);
    }
}
