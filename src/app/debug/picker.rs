//! Picks by its numbers an invocation of a stage between the vertex and the pixel shader.

use eframe::egui::{DragValue, RichText, Ui};

use super::session::Session;
use crate::app::look::{Icon, icon_button, tabs};
use crate::dxil::{EntryPoint, Stage, StageState};
use crate::interface::Records;
use crate::interp::Invocation;
use crate::run::{Setup, Work};

/// One of the numbers that name an invocation: its label, its place in the position, and its count.
type Axis = (&'static str, usize, u32);

pub fn serves(stage: Stage) -> bool {
    use Stage::{Amplification, Domain, Geometry, Hull, Mesh};
    matches!(stage, Hull | Domain | Geometry | Amplification | Mesh)
}

/// What the first number of a position counts.
pub fn noun(invocation: Invocation) -> &'static str {
    match invocation {
        Invocation::Vertex(_) => "vertex",
        Invocation::Pixel(_) => "pixel",
        Invocation::ControlPoint { .. } | Invocation::Patch(_) => "patch",
        Invocation::DomainPoint(_) => "domain point",
        Invocation::Primitive { .. } => "primitive",
        Invocation::Ray(..) => "ray",
        Invocation::Thread(_) | Invocation::MeshThread { .. } => "thread",
    }
}

/// The first invocation of each of the shader's functions.
fn firsts(entry: &EntryPoint) -> Vec<Invocation> {
    match entry.stage {
        Stage::Hull => {
            let point = entry.function.map(|_| Invocation::ControlPoint { patch: 0, point: 0 });
            point.into_iter().chain([Invocation::Patch(0)]).collect()
        }
        stage => vec![super::preview::invocation_at(stage, [0; 3])],
    }
}

/// `None` for an invocation of another stage.
fn axes(invocation: Invocation, entry: &EntryPoint, setup: &Setup) -> Option<Vec<Axis>> {
    let words = |records| setup.records(records).map_or(0, |it| it.1.len() as u32 / 4);
    let (primitives, size) = (words(Records::Primitives) / 2, entry.thread_group.unwrap_or([1; 3]));
    let volume = |size: [u32; 3]| size.into_iter().fold(1, u32::saturating_mul);
    Some(match (invocation, entry.state, &setup.work) {
        (Invocation::ControlPoint { .. }, StageState::Hull(state), _) => {
            vec![("patch", 0, primitives), ("point", 1, state.output_control_points)]
        }
        (Invocation::Patch(_), ..) => vec![("patch", 0, primitives)],
        (Invocation::DomainPoint(_), ..) => {
            vec![("domain point", 0, words(Records::DomainPatches))]
        }
        (Invocation::Primitive { .. }, StageState::Geometry(state), _) => {
            vec![("primitive", 0, primitives), ("instance", 1, state.instances)]
        }
        (Invocation::MeshThread { .. }, _, Work::DrawMeshes(draw)) => {
            vec![("group", 1, volume(draw.groups)), ("thread", 0, volume(size))]
        }
        (Invocation::Thread(_), _, Work::DrawMeshes(draw)) => {
            let axis =
                |(name, at): (_, usize)| (name, at, draw.groups[at].saturating_mul(size[at]));
            ["thread", "y", "z"].into_iter().zip(0..).map(axis).collect()
        }
        _ => return None,
    })
}

pub fn show(ui: &mut Ui, entry: &EntryPoint, session: &mut Session) {
    let Some(bound) = session.bound.value() else { return };
    let firsts = firsts(entry);
    let own = session.picked.and_then(|it| Some((it, axes(it, entry, &bound.setup)?)));
    let Some((mut picked, axes)) = own else {
        for first in firsts {
            let is_point = matches!(first, Invocation::ControlPoint { .. });
            let text = format!("Pick a {}", if is_point { "control point" } else { noun(first) });
            if ui.button(text).on_hover_text("Or click one in the preview").clicked() {
                session.picked = Some(first);
            }
        }
        return;
    };
    let mut position = picked.position();
    for (at, (name, axis, count)) in axes.into_iter().enumerate() {
        let (number, last) = (&mut position[axis], count.saturating_sub(1));
        *number = (*number).min(last);
        if count > 1 || at == 0 {
            let label = ui.label(RichText::new(name).small().weak());
            ui.add(DragValue::new(number).range(0..=last).speed(0.1)).labelled_by(label.id);
        }
    }
    if let [point, patch] = firsts[..] {
        let mut is_patch = matches!(picked, Invocation::Patch(_));
        let choices = [
            (false, "Point", "The control-point function"),
            (true, "Constants", "The patch-constant function"),
        ];
        tabs(ui, &mut is_patch, &choices);
        picked = if is_patch { patch } else { point };
    }
    let is_dropped =
        icon_button(ui, Icon::Close, &format!("Drop the {}", noun(picked)), None).clicked();
    session.picked = (!is_dropped).then(|| picked.moved_to(position));
}
