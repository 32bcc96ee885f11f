//! The value that the selection stands for, to be painted for every invocation.

use super::path::Turn;
use super::variables::Reading;
use super::{Stepping, Walk};
use crate::app::model::Shader;
use crate::app::selection::Selection;
use crate::dxil::debug::VariablePart;
use crate::dxil::{DxOp, dx_call};
use crate::finding::InstructionId;
use crate::interp::Tap;

/// A larger selection stands for its main instruction.
const MAX_LINE_INSTRUCTIONS: usize = 4096;
const LETTERS: [char; 4] = ['x', 'y', 'z', 'w'];

#[derive(Clone, PartialEq)]
pub struct Subject {
    pub name: String,
    pub taps: Vec<Tap>,
}

impl Subject {
    /// A vector with gaps is named with the components that it has.
    fn of_components(name: &str, components: &[Option<Tap>]) -> Self {
        let known = || components.iter().zip(LETTERS).filter_map(|(&tap, it)| Some((tap?, it)));
        let name = match components.iter().take(LETTERS.len()).all(Option::is_some) {
            true => name.to_owned(),
            false => format!("{name}.{}", known().map(|it| it.1).collect::<String>()),
        };
        Self { name, taps: known().map(|it| it.0).collect() }
    }

    pub fn of_variable(walk: &Walk, reading: &Reading) -> Self {
        let tap = |(turn, component): (Turn, usize)| {
            let instruction = walk.path.instruction(turn);
            let visit = Some(walk.path.visits_until(instruction, turn).len());
            Tap { instruction, component, visit }
        };
        let taps: Vec<_> = reading.origins.iter().map(|it| it.map(tap)).collect();
        Self::of_components(reading.name, &taps)
    }
}

impl Stepping {
    pub fn subject(&self, shader: &Shader, selection: &Selection) -> Option<Subject> {
        let main = selection.main()?;
        if let Some((_, subject)) = self.variable.as_ref().filter(|it| it.0 == selection.revision())
        {
            return Some(subject.clone());
        }
        // What has yet to run shows its first visit.
        let visit = |id| {
            let walk = self.walk().filter(|walk| !walk.path.visits(id).is_empty());
            walk.map(|walk| walk.count(id).max(1))
        };
        let tap = |instruction| Tap { instruction, component: 0, visit: visit(instruction) };
        let ids = Some(selection.instructions())
            .filter(|it| (2..=MAX_LINE_INSTRUCTIONS).contains(&it.len()))
            .unwrap_or_default();
        let outputs: Vec<_> =
            ids.iter().filter(|&&id| stores_output(shader, id)).map(|&id| Some(tap(id))).collect();
        if !outputs.is_empty() {
            return Some(Subject::of_components("output", &outputs));
        }
        let Some(variable) = assigned_last(shader, ids) else {
            let id =
                ids.iter().rev().copied().find(|&id| stores_resource(shader, id)).unwrap_or(main);
            let name = shader.instruction_name(id).to_owned();
            return Some(Subject { name, taps: Tap::all_of(id, visit(id)) });
        };
        let holder = |lane: u8| {
            let is_it = |part: &VariablePart| {
                (&part.path, part.call_depth) == (&variable.path, variable.call_depth)
                    && part.lane.is_none_or(|it| it.index == lane)
            };
            let info = shader.document.debug_info();
            ids.iter().rev().copied().find(|&id| info.variables_of(id).iter().any(is_it))
        };
        let count = variable.lane.map_or(1, |it| it.of);
        let taps: Vec<_> = (0..count).map(|lane| holder(lane).map(tap)).collect();
        Some(Subject::of_components(&variable.path, &taps))
    }
}

fn operation(shader: &Shader, id: InstructionId) -> Option<DxOp> {
    Some(dx_call(shader.document.module(), &shader.instruction(id)?.kind)?.ok()?.0)
}

fn stores_output(shader: &Shader, id: InstructionId) -> bool {
    operation(shader, id) == Some(DxOp::StoreOutput)
}

fn stores_resource(shader: &Shader, id: InstructionId) -> bool {
    use DxOp as D;
    matches!(operation(shader, id), Some(D::TextureStore | D::BufferStore | D::RawBufferStore))
}

/// Of the variables that the instructions' own lines name, the one that gets a value last.
fn assigned_last<'a>(shader: &'a Shader, ids: &[InstructionId]) -> Option<&'a VariablePart> {
    let info = shader.document.debug_info();
    let is_named = |id, part: &VariablePart| {
        let at = info.lines.stack(id).get(usize::from(part.call_depth))?.location?;
        let line = info.lines.files.get(at.file.index())?.text.lines().nth(at.line_index())?;
        Some(super::variables::names(line, &part.path))
    };
    // Each try reads a file up to the line.
    let parts =
        ids.iter().rev().flat_map(|&id| info.variables_of(id).iter().map(move |it| (id, it)));
    parts.take(32).find(|&(id, part)| is_named(id, part) == Some(true)).map(|it| it.1)
}
