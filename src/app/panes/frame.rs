//! What is drawn around each pane: its tab, its controls and its buttons.

use eframe::egui::emath::GuiRounding;
use eframe::egui::{
    Align, Color32, Id, Layout, Rect, Response, Role, Sense, Shape, Stroke, Style, TextStyle, Ui,
    UiBuilder, Visuals, WidgetInfo, WidgetText, vec2,
};
use egui_tiles::{
    Behavior, EditAction, ResizeState, SimplificationOptions, TabState, Tabs, TileId, Tiles,
    UiResponse,
};

use super::Scene;
use super::kinds::PaneKey;
use super::slots::{Slot, Slots};
use super::tiles::{GAP, Placed, SIMPLIFY, TAB_BAR_HEIGHT, panes_in};
use crate::app::command::Command;
use crate::app::look::{Icon, Palette, describe, icon_button, wrapping_row};

const BUTTON_SIZE: f32 = 22.0;
const MARGIN: f32 = 8.0;
const MIN_SIZE: f32 = 90.0;

/// What the user asks of a pane through its frame.
#[derive(Clone, Copy)]
pub enum Request {
    Activate(PaneKey),
    Close(PaneKey),
    Maximise(PaneKey),
    Export(PaneKey),
    HideDock,
}

pub struct Frames<'a, 'b> {
    slots: &'a mut Slots,
    scene: &'a mut Scene<'b>,
    palette: &'static Palette,
    active: Option<PaneKey>,
    is_maximised: bool,
    /// Of the tab bar drawn last: what lies between its tabs and its corner's buttons.
    free: Rect,
    pub requests: Vec<Request>,
    pub edits: Vec<EditAction>,
}

impl<'a, 'b> Frames<'a, 'b> {
    pub fn new(
        ui: &Ui,
        slots: &'a mut Slots,
        scene: &'a mut Scene<'b>,
        active: Option<PaneKey>,
        is_maximised: bool,
    ) -> Self {
        let (palette, requests, edits) = (Palette::of(ui), Vec::new(), Vec::new());
        Self { slots, scene, palette, active, is_maximised, free: Rect::ZERO, requests, edits }
    }
}

impl Behavior<Placed> for Frames<'_, '_> {
    fn pane_ui(
        &mut self,
        ui: &mut Ui,
        _: TileId,
        &mut Placed { key, .. }: &mut Placed,
    ) -> UiResponse {
        let area = ui.max_rect().round_to_pixels(ui.pixels_per_point());
        let whole = area.with_min_y(area.top() - TAB_BAR_HEIGHT);
        ui.set_clip_rect(whole);
        if ui.input(|input| input.pointer.any_pressed()) && ui.rect_contains_pointer(whole) {
            self.active = Some(key);
            self.requests.insert(0, Request::Activate(key));
        }
        let (id, is_active) = (key.id(), self.active == Some(key));
        let scene = &mut Scene {
            selection: &mut *self.scene.selection,
            stepping: &mut *self.scene.stepping,
            edits: &mut *self.scene.edits,
            pane: id,
            has_keys: self.scene.has_keys && is_active,
            ..*self.scene
        };
        let slot = self.slots.get_mut(key);
        let mut free = Rect::from_x_y_ranges(self.free.x_range(), whole.top()..=area.top());
        // In a narrow pane the keys and the context menu remain.
        let buttons = free.with_min_x(free.right() - 3.0 * BUTTON_SIZE);
        if free.contains_rect(buttons) && text_buttons(ui, buttons, slot, scene, &mut self.requests)
        {
            free.max.x = buttons.left();
        }
        let top = controls(ui, slot, scene, free.shrink2(vec2(MARGIN / 2.0, 0.0)), area);
        let underline = if is_active { self.palette.accent } else { self.palette.border };
        ui.painter().hline(area.x_range(), top - 0.5, Stroke::new(1.0, underline));

        let body = area.with_min_y(top.min(area.bottom()));
        // Its own id keeps a pane's scroll areas and fields as they are when it moves.
        let mut inner = ui.new_child(UiBuilder::new().scope_id(id.with("body")).max_rect(body));
        inner.set_clip_rect(body);
        let name = format!("{} pane", slot.pane.title());
        describe(&inner.interact(body, id, Sense::hover()), Role::Pane, &name);
        slot.pane.ui(&mut inner, scene);
        UiResponse::None
    }

    fn tab_title_for_pane(&mut self, placed: &Placed) -> WidgetText {
        self.slots.get_mut(placed.key).pane.title().into()
    }

    fn tab_title_for_tile(&mut self, tiles: &Tiles<Placed>, tile: TileId) -> WidgetText {
        let keys = panes_in(tiles, tile).into_iter();
        keys.map(|key| self.slots.get_mut(key).pane.title()).collect::<Vec<_>>().join(" + ").into()
    }

    fn tab_ui(
        &mut self,
        tiles: &mut Tiles<Placed>,
        ui: &mut Ui,
        id: Id,
        tile: TileId,
        state: &TabState,
    ) -> Response {
        let (title, palette) = (self.tab_title_for_tile(tiles, tile), self.palette);
        let (text, font) = (title.text().to_owned(), TextStyle::Button.resolve(ui.style()));
        let galley = ui.painter().layout_no_wrap(text, font, Color32::PLACEHOLDER);
        let (_, rect) = ui.allocate_space(vec2(galley.size().x + 2.0 * MARGIN, TAB_BAR_HEIGHT));
        let response = ui.interact(rect, id, Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::selected(Role::Tab, true, state.active, title.text()));
        let is_lit = response.hovered() || response.has_focus();
        if !state.is_being_dragged {
            if state.active || is_lit {
                let fill = if state.active { palette.hovered } else { palette.raised };
                ui.painter().rect_filled(rect.shrink2(vec2(2.0, 4.0)), 4.0, fill);
            }
            let color = if state.active { palette.strong } else { palette.weak };
            ui.painter().galley(rect.center() - galley.size() / 2.0, galley, color);
        }
        let Some(&Placed { key, .. }) = tiles.get_pane(&tile) else { return response };
        if response.double_clicked() {
            self.requests.push(Request::Maximise(key));
        } else if response.clicked() || response.drag_stopped() {
            self.requests.push(Request::Activate(key));
        } else if response.middle_clicked() {
            self.requests.push(Request::Close(key));
        }
        response.on_hover_text(format!("{}. Drag the tab to move the pane.", key.kind.hint))
    }

    fn top_bar_right_ui(
        &mut self,
        tiles: &Tiles<Placed>,
        ui: &mut Ui,
        _: TileId,
        tabs: &Tabs,
        _: &mut f32,
    ) {
        let Some(&Placed { key, .. }) = tabs.active.and_then(|it| tiles.get_pane(&it)) else {
            return;
        };
        let title = self.slots.get_mut(key).pane.title();
        let is_docked = |tab| tiles.get_pane(tab).is_some_and(|it| it.key.kind.is_docked());
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.add_space(4.0);
        let mut button = |icon, label: &str, command, request| {
            self.requests
                .extend(icon_button(ui, icon, label, command).clicked().then_some(request));
        };
        match tabs.children.iter().all(is_docked) {
            true => button(Icon::Down, "Hide", Some(Command::ToggleDock), Request::HideDock),
            false => button(Icon::Close, &format!("Close {title}"), None, Request::Close(key)),
        }
        let (icon, label) = match self.is_maximised {
            true => (Icon::Restore, "Show the other panes".to_owned()),
            false => (Icon::Maximise, format!("Maximise {title}")),
        };
        button(icon, &label, Some(Command::Maximise), Request::Maximise(key));
        self.free = ui.available_rect_before_wrap();
    }

    fn tab_bar_trailing_ui(&mut self, _: &Tiles<Placed>, ui: &mut Ui, _: TileId, tabs: &Tabs) {
        if tabs.children.len() > 1 {
            let (_, gap) = ui.allocate_space(vec2(MARGIN, TAB_BAR_HEIGHT));
            let stroke = (1.0, self.palette.border);
            ui.painter().vline(gap.center().x, gap.y_range().shrink(7.0), stroke);
        }
        self.free.min.x = ui.cursor().left().min(self.free.right());
    }

    fn on_edit(&mut self, action: EditAction) {
        self.edits.push(action);
    }

    fn simplification_options(&self) -> SimplificationOptions {
        SIMPLIFY
    }

    fn tab_bar_height(&self, _: &Style) -> f32 {
        TAB_BAR_HEIGHT
    }

    fn gap_width(&self, _: &Style) -> f32 {
        GAP
    }

    fn min_size(&self) -> f32 {
        MIN_SIZE
    }

    fn tab_bar_color(&self, _: &Visuals) -> Color32 {
        self.palette.panel
    }

    fn resize_stroke(&self, _: &Style, state: ResizeState) -> Stroke {
        let is_idle = state == ResizeState::Idle;
        Stroke::new(GAP, if is_idle { self.palette.border } else { self.palette.accent })
    }

    fn drag_preview_stroke(&self, _: &Visuals) -> Stroke {
        Stroke::new(1.0, self.palette.accent)
    }

    fn drag_preview_color(&self, _: &Visuals) -> Color32 {
        self.palette.accent.gamma_multiply(0.25)
    }
}

/// Draws a pane's controls in the `free` part of its tab bar or, if they did not fit there in the
/// last frame, in rows at the top of its `area`. Gives where its body starts.
fn controls(ui: &mut Ui, slot: &mut Slot, scene: &Scene, free: Rect, area: Rect) -> f32 {
    let (builder, background) = (UiBuilder::new(), ui.painter().add(Shape::Noop));
    let builder = builder.scope_id(scene.pane.with("controls"));
    let is_below = slot.controls_width > free.width().max(0.0) + 0.5;
    let mut bar = if is_below {
        let corner = area.min + vec2(MARGIN, 0.0);
        let size = vec2((area.width() - 2.0 * MARGIN).max(0.0), BUTTON_SIZE);
        wrapping_row(ui, builder.max_rect(Rect::from_min_size(corner, size)))
    } else {
        let free = free.with_max_x(free.right().max(free.left()));
        let layout = Layout::left_to_right(Align::Center);
        let mut bar = ui.new_child(builder.max_rect(free).layout(layout));
        bar.set_clip_rect(free.expand2(vec2(1.0, 0.0)));
        bar
    };
    slot.pane.header(&mut bar, scene);
    let used = bar.min_rect();
    let has_wrapped = is_below && used.height() > 1.5 * BUTTON_SIZE;
    slot.controls_width = if has_wrapped { f32::INFINITY } else { used.width() };
    if is_below != (slot.controls_width > free.width().max(0.0) + 0.5) {
        ui.ctx().request_repaint();
    }
    let bottom = if is_below { (used.bottom() + 4.0).round() } else { area.top() };
    let fill = Shape::rect_filled(area.with_max_y(bottom), 0.0, Palette::of(ui).panel);
    ui.painter().set(background, fill);
    slot.header_height = TAB_BAR_HEIGHT + bottom - area.top();
    bottom
}

/// Gives whether the pane has a text, and so these buttons.
fn text_buttons(
    ui: &mut Ui,
    rect: Rect,
    slot: &mut Slot,
    scene: &Scene,
    requests: &mut Vec<Request>,
) -> bool {
    let Some(contents) = slot.pane.contents(scene) else { return false };
    let builder = UiBuilder::new().scope_id(scene.pane.with("buttons")).max_rect(rect);
    let ui = &mut ui.new_child(builder.layout(Layout::left_to_right(Align::Center)));
    ui.spacing_mut().item_spacing.x = 0.0;
    let (key, title) = (slot.key, slot.pane.title());
    let mut button = |icon, verb: &str, command| {
        let is_clicked = icon_button(ui, icon, &format!("{verb} {title}"), command).clicked();
        requests.extend(is_clicked.then_some(Request::Activate(key)));
        is_clicked
    };
    if button(Icon::Find, "Find in", Some(Command::Find)) {
        slot.pane.command(Command::Find);
    }
    let wants_copy = button(Icon::Copy, "Copy all", None);
    if button(Icon::Export, "Export", Some(Command::Export)) {
        requests.push(Request::Export(key));
    }
    if wants_copy {
        ui.ctx().copy_text(contents.code.as_str().to_owned());
    }
    true
}
