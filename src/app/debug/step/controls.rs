//! The strips at the top of the stepper.

use eframe::egui::{Button, FontId, Label, RichText, Role, Sense, Slider, Ui};

use crate::app::command::Command;
use crate::app::debug::strip;
use crate::app::look::{Icon, Palette, describe, icon, icon_button, paint_elided};
use crate::app::pane::Scene;
use crate::app::stepping::spelling::{Digits, Spelled, paint_numbers};
use crate::app::stepping::{Stepping, Walk};
use crate::dxil::Stage;

pub fn buttons(ui: &mut Ui, scene: &mut Scene, walk: &Walk) {
    use Command as C;
    let has_lines = walk.path.has_lines();
    let moves = [
        (Icon::ToStart, C::ContinueBack, true),
        (Icon::DoubleLeft, C::StepOverBack, has_lines),
        (Icon::Left, C::StepBack, true),
        (Icon::Right, C::Step, true),
        (Icon::DoubleRight, C::StepOver, has_lines),
        (Icon::Down, C::StepInto, has_lines),
        (Icon::Up, C::StepOut, has_lines),
        (Icon::ToEnd, C::Continue, true),
        (Icon::Dot, C::ToggleBreakpoint, true),
    ];
    let searches = [
        ("cursor", C::RunToCursor, true),
        ("NaN", C::RunToNan, true),
        ("discard", C::RunToDiscard, walk.path.trace().stage == Stage::Pixel),
        ("warning", C::RunToFlag, true),
        ("store", C::GoToStore, walk.path.trace().stage == Stage::Compute),
    ];
    let mut asked = None;
    strip(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        for (icon, command, _) in moves.into_iter().filter(|it| it.2) {
            asked = asked.or(icon_button(ui, icon, command.label(), Some(command))
                .clicked()
                .then_some(command));
        }
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.spacing_mut().button_padding.x = 3.0;
        ui.label(RichText::new("To").small().weak());
        for (name, command, _) in searches.into_iter().filter(|it| it.2) {
            let response = ui.add(Button::new(RichText::new(name).small()));
            describe(&response, Role::Button, command.label());
            let hint = format!("{}   {}", command.label(), command.keys(ui.ctx()));
            asked = asked.or(response.on_hover_text(hint).clicked().then_some(command));
        }
    });
    if let Some(command) = asked {
        scene.stepping.command(command, scene.selection);
        ui.ctx().request_repaint();
    }
}

pub fn timeline(ui: &mut Ui, scene: &mut Scene, walk: &Walk) {
    let (mut turn, count) = (walk.turn, walk.path.len());
    let more = if walk.path.trace().is_cut_short { "+" } else { "" };
    strip(ui, |ui| {
        let room = 2.0 * 7.5 * count.to_string().len() as f32 + 72.0;
        ui.spacing_mut().slider_width = (ui.available_width() - room).max(40.0);
        let slider = ui.add(
            Slider::new(&mut turn, 0..=count - 1)
                .show_value(false)
                .smart_aim(false)
                .trailing_fill(true),
        );
        ui.ctx().accesskit_node_builder(slider.id, |node| node.set_label("Timeline"));
        ui.label(RichText::new(format!("Step {} of {count}{more}", walk.turn + 1)).small());
    });
    if turn != walk.turn {
        scene.stepping.go_to(turn, scene.selection);
    }
}

/// The instruction that has just run, and anything that is remarkable about it.
pub fn status(ui: &mut Ui, stepping: &Stepping, walk: &Walk) {
    let (palette, path) = (Palette::of(ui), &walk.path);
    strip(ui, |ui| {
        let (code, value) = (
            path.shader().compact.text_of(walk.instruction()),
            Spelled::of_turn(path, walk.turn, Digits::All),
        );
        let code = code.split("  ; ").next().unwrap_or(code);
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
        let result =
            if value.text.is_empty() { String::new() } else { format!(" → {}", value.text) };
        let (font, room) = (
            FontId::monospace(12.0),
            (7.3 * result.chars().count() as f32).min(rect.width() * 0.6),
        );
        let end = paint_elided(
            ui,
            rect.with_max_x(rect.right() - room),
            code,
            font.clone(),
            palette.strong,
        );
        paint_numbers(ui, rect.with_min_x(end), &result, font, value.color(palette));
        describe(&response, Role::Label, &format!("{code}{result}"));
        response.on_hover_text(RichText::new(format!("{code:.400}{result}")).monospace());
    });
    let (status, text) = remark(stepping, walk);
    strip(ui, |ui| {
        status.into_iter().for_each(|status| _ = icon(ui, status));
        let text = RichText::new(text).small();
        ui.add(Label::new(if status.is_some() { text } else { text.weak() }).truncate());
    });
}

fn remark(stepping: &Stepping, walk: &Walk) -> (Option<Icon>, String) {
    let (path, trace) = (&walk.path, walk.path.trace());
    let is_last = walk.turn + 1 == path.len();
    let (lines, breaks) =
        (&path.shader().document.debug_info().lines, stepping.breaks_at(path, walk.turn));
    let mut locations = lines.locations(walk.instruction());
    let place =
        locations.nth(stepping.stepped_over()(walk.instruction())).and_then(|it| lines.name(it));
    let (status, text) = match (stepping.notice, path.event(walk.turn), &trace.failure) {
        (Some(notice), ..) => (Some(Icon::Note), notice.to_owned()),
        (_, Some(event), _) => {
            (Some(event.code.severity().into()), format!("It {}", event.message))
        }
        _ if path.discards(walk.turn) => {
            (Some(Icon::Warning), "The pixel is discarded here".to_owned())
        }
        _ if path.makes_special(walk.turn) => {
            let is_nan = path.value(walk.turn).iter().any(|it| it.is_nan());
            (
                Some(Icon::Warning),
                format!("{} arises here", if is_nan { "A NaN" } else { "An infinity" }),
            )
        }
        (.., Some(failure)) if is_last => {
            (Some(Icon::Error), format!("The run stops: {}", failure.finding.message))
        }
        _ if is_last && trace.is_cut_short => {
            (Some(Icon::Note), "The recording is full, and ends here".to_owned())
        }
        _ if let Err(reason) = &breaks => {
            (Some(Icon::Warning), format!("The breakpoint's condition fails: {reason}"))
        }
        _ if breaks == Ok(true) => (Some(Icon::Note), "Breakpoint".to_owned()),
        _ if is_last => (None, "The end".to_owned()),
        _ => (None, String::new()),
    };
    let visit =
        Some(walk.count(walk.instruction())).filter(|_| path.visits(walk.instruction()).len() > 1);
    let visit = visit.map(|it| format!("visit {it} of {}", path.visits(walk.instruction()).len()));
    let parts: Vec<_> =
        [Some(text).filter(|it| !it.is_empty()), place, visit].into_iter().flatten().collect();
    (status, parts.join("  ·  "))
}

pub fn lane_summary(ui: &mut Ui, walk: &Walk, is_outdated: bool) {
    let (path, step) = (&walk.path, walk.path.step(walk.turn));
    let name = path.invocation().map(|it| it.to_string()).unwrap_or_default();
    let helper = if step.helpers.has(path.lane) { ", a helper" } else { "" };
    let (active, all) = (step.active.count(), path.trace().lanes.iter().flatten().count());
    if is_outdated {
        icon(ui, Icon::Pending);
    }
    let text = format!("Lane {}, {name}{helper}; {active} of {all} lanes run this", path.lane);
    ui.add(Label::new(RichText::new(text).small().weak()).truncate());
}
