//! The light and dark palettes, and the egui style made from them.

use eframe::egui::style::ScrollStyle;
use eframe::egui::{
    Color32, Context, CornerRadius, FontDefinitions, FontFamily, FontId, Stroke, Style, TextStyle,
    Theme, Ui, vec2,
};

pub struct Palette {
    pub panel: Color32,
    pub canvas: Color32,
    pub raised: Color32,
    pub hovered: Color32,
    pub border: Color32,
    pub text: Color32,
    pub strong: Color32,
    pub weak: Color32,
    pub accent: Color32,
    /// Behind what the shared selection links to.
    pub linked: Color32,
    pub found: Color32,
    pub good: Color32,
    pub warning: Color32,
    pub error: Color32,
    pub keyword: Color32,
    pub type_name: Color32,
    pub function: Color32,
    pub number: Color32,
    pub value: Color32,
}

const fn rgb(hex: u32) -> Color32 {
    let [_, r, g, b] = hex.to_be_bytes();
    Color32::from_rgb(r, g, b)
}

const DARK: Palette = Palette {
    panel: rgb(0x1e2229),
    canvas: rgb(0x15181d),
    raised: rgb(0x2a2f38),
    hovered: rgb(0x363d49),
    border: rgb(0x343a45),
    text: rgb(0xd3d8e0),
    strong: rgb(0xf5f7fa),
    weak: rgb(0x8e98a8),
    accent: rgb(0x62aaff),
    linked: rgb(0x213a5c),
    found: rgb(0x5c4a16),
    good: rgb(0x66c98b),
    warning: rgb(0xe9b752),
    error: rgb(0xf7807a),
    keyword: rgb(0xcf9df2),
    type_name: rgb(0x5fcbbd),
    function: rgb(0xecd08a),
    number: rgb(0xf0a37c),
    value: rgb(0x9ccbff),
};

const LIGHT: Palette = Palette {
    panel: rgb(0xf2f4f7),
    canvas: rgb(0xffffff),
    raised: rgb(0xe4e8ee),
    hovered: rgb(0xd5dbe4),
    border: rgb(0xd0d6df),
    text: rgb(0x1c222b),
    strong: rgb(0x000000),
    weak: rgb(0x596475),
    accent: rgb(0x0b62d6),
    linked: rgb(0xd3e5ff),
    found: rgb(0xffe58f),
    good: rgb(0x15773a),
    warning: rgb(0x9a6200),
    error: rgb(0xc7282d),
    keyword: rgb(0x8431c2),
    type_name: rgb(0x06746c),
    function: rgb(0x805400),
    number: rgb(0xb5430e),
    value: rgb(0x0b4fa8),
};

impl Palette {
    pub fn of(ui: &Ui) -> &'static Self {
        if ui.visuals().dark_mode { &DARK } else { &LIGHT }
    }
}

pub fn code_font() -> FontId {
    FontId::monospace(12.5)
}

pub fn install(context: &Context) {
    let mut fonts = FontDefinitions::default();
    // The interface font has no arrows, and the code font has.
    let code = fonts.families.get(&FontFamily::Monospace).and_then(|names| names.first()).cloned();
    fonts.families.entry(FontFamily::Proportional).or_default().extend(code);
    context.set_fonts(fonts);
    context.style_mut_of(Theme::Dark, |style| apply(style, &DARK));
    context.style_mut_of(Theme::Light, |style| apply(style, &LIGHT));
}

fn apply(style: &mut Style, palette: &Palette) {
    style.text_styles.extend([
        (TextStyle::Body, FontId::proportional(13.5)),
        (TextStyle::Button, FontId::proportional(13.5)),
        (TextStyle::Small, FontId::proportional(12.0)),
        (TextStyle::Heading, FontId::proportional(18.0)),
        (TextStyle::Monospace, FontId::monospace(12.0)),
    ]);
    style.spacing.item_spacing = vec2(6.0, 4.0);
    style.spacing.button_padding = vec2(8.0, 3.0);
    style.spacing.indent = 14.0;
    style.spacing.scroll = ScrollStyle {
        foreground_color: true,
        floating_width: 4.0,
        floating_allocated_width: 6.0,
        dormant_handle_opacity: 0.25,
        active_handle_opacity: 0.35,
        interact_handle_opacity: 0.55,
        ..ScrollStyle::thin()
    };
    style.interaction.selectable_labels = false;

    let visuals = &mut style.visuals;
    visuals.panel_fill = palette.panel;
    visuals.window_fill = palette.panel;
    visuals.window_stroke = Stroke::new(1.0, palette.border);
    visuals.extreme_bg_color = palette.canvas;
    visuals.faint_bg_color = palette.raised;
    visuals.weak_text_color = Some(palette.weak);
    visuals.hyperlink_color = palette.accent;
    visuals.warn_fg_color = palette.warning;
    visuals.error_fg_color = palette.error;
    visuals.selection.bg_fill = palette.linked;
    visuals.selection.stroke = Stroke::new(1.0, palette.strong);
    visuals.indent_has_left_vline = false;
    let widgets = &mut visuals.widgets;
    for (widget, fill, text) in [
        (&mut widgets.noninteractive, palette.panel, palette.text),
        (&mut widgets.inactive, palette.raised, palette.text),
        (&mut widgets.hovered, palette.hovered, palette.strong),
        (&mut widgets.active, palette.hovered, palette.strong),
        (&mut widgets.open, palette.hovered, palette.strong),
    ] {
        widget.bg_fill = fill;
        widget.weak_bg_fill = fill;
        widget.fg_stroke.color = text;
        widget.bg_stroke.color = palette.border;
        widget.corner_radius = CornerRadius::same(4);
        widget.expansion = 0.0;
    }
}
