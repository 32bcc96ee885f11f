//! What an edit of the shader means for a session: which inputs it keeps, and what ran before it.

use std::sync::Arc;

use super::contrast::Contrast;
use super::live::Live;
use super::work::{Bound, Engine, Question, Results, Stages};
use crate::app::code::CodeText;
use crate::app::job::Same;
use crate::app::model::Output;
use crate::app::pane::Scene;
use crate::document::{Document, Entry};
use crate::dxil::{Resource, ResourceShape, SignatureElement};
use crate::profile::Options;
use crate::run::{Description, Purpose, Schema};
use crate::workflow::{Inputs, Run};

/// Edited WGSL, and the translation that it stands in for.
#[derive(Clone, PartialEq)]
pub struct Tuned {
    pub printed: Same<Output>,
    pub code: Same<CodeText>,
}

impl Stages {
    /// As the file has them, if the shader on show is an edit's.
    pub fn original(&self, scene: &Scene) -> Option<Self> {
        let original = scene.original.filter(|it| !Arc::ptr_eq(it, scene.shader))?;
        let swap = |(shader, entry): &(Same<_>, Entry)| match Arc::ptr_eq(&shader.0, scene.shader) {
            true => {
                let own = original.document.entry(entry.name());
                Some((
                    Same(Arc::clone(original)),
                    own.filter(|it| it.stage() == entry.stage())?.clone(),
                ))
            }
            false => Some((shader.clone(), entry.clone())),
        };
        self.0.iter().map(swap).collect::<Option<_>>().map(Self)
    }

    /// Whether inputs that are made for these stages hold all that the `edited` ones need.
    pub fn serves(&self, edited: &Self) -> bool {
        self.borrowed().into_iter().zip(edited.borrowed()).all(|(own, edited)| serves(own, edited))
    }
}

fn serves(own: (&Document, &Entry), edited: (&Document, &Entry)) -> bool {
    let resources = &own.0.program().resources;
    let unsized_shape = |it: &Resource| ResourceShape { size: None, ..it.shape };
    let has_resource = |(id, wanted): (_, &Resource)| {
        let register = edited.0.program().resources.linked_register(id);
        let found = resources.iter().find(|&(id, _)| resources.linked_register(id) == register);
        found.is_some_and(|(_, found)| {
            (unsized_shape(found), found.count) == (unsized_shape(wanted), wanted.count)
                && found.shape.size >= wanted.shape.size
        })
    };
    let has_all = |own: &[SignatureElement], wanted: &[SignatureElement]| {
        wanted.iter().all(|wanted| {
            own.iter().any(|it| {
                it.semantic.eq_ignore_ascii_case(&wanted.semantic)
                    && (&it.semantic_indices, it.component)
                        == (&wanted.semantic_indices, wanted.component)
                    && it.columns >= wanted.columns
            })
        })
    };
    let [had, has] = [own, edited].map(|(document, entry)| &document.entry_point(entry).signatures);
    edited.0.program().resources.iter().all(has_resource)
        && has_all(&had.input, &has.input)
        && has_all(&had.output, &has.output)
}

/// Gives inputs that were generated again what the `old` ones held, wherever it fits.
pub fn carry_inputs(old: &Bound, new: &mut Arc<Description>, stages: &Stages, options: &Options) {
    let Ok(run) = Run::new(&stages.borrowed(), &Inputs(Arc::clone(new)), options) else { return };
    let (schemas, samplers) = (run.schemas(), run.setup.samplers());
    let (before, description) = (&old.question.description.0, Arc::make_mut(new));
    let key = |it: &Schema| (it.source, it.purpose, it.kind, it.array_index, it.extent);
    for schema in schemas.iter().filter(|it| !matches!(it.purpose, Purpose::Drawn(_))) {
        let Some(twin) = old.schemas.iter().find(|it| key(it) == key(schema)) else { continue };
        let buffer = description.buffers.get_mut(schema.buffer.0);
        let Some(to) = buffer.and_then(|it| it.data.get_mut(schema.array_index)) else { continue };
        let from = twin.bytes(&before.buffers);
        if (twin.stride, from.len()) == (schema.stride, to.0.len())
            || twin.purpose == Purpose::Constants
        {
            to.0.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
        }
    }
    for (source, state) in old.setup.samplers() {
        if let Some((_, own)) = samplers.iter().find(|it| it.0 == source) {
            let state = crate::run::Sampler { name: own.name.clone(), ..state.clone() };
            if state != **own {
                description.set_sampler(source, state);
            }
        }
    }
    before.work.counts().into_iter().for_each(|counts| description.work.set_counts(counts));
}

/// What the shader made of the same inputs before it was edited.
#[derive(Default)]
pub struct Before {
    pub results: Live<(Question, Engine, bool), Results>,
    pub contrast: Live<[Same<Results>; 2], Contrast>,
    /// Whether it is the DXIL that is held against edited WGSL.
    pub is_dxil: bool,
}

impl Before {
    /// For edited WGSL it is the DXIL that the WGSL was made from, and else the `original` shader.
    pub fn update(
        kept: &mut Option<Self>,
        scene: &Scene,
        after: &Arc<Results>,
        original: Option<Stages>,
    ) {
        let asked = &after.bound.question;
        let is_dxil = asked.tuned.is_some();
        let (stages, engine) = match original {
            _ if is_dxil => (asked.stages.clone(), Engine::Cpu),
            Some(original) => (original.for_description(&asked.description.0), after.engine),
            None => return *kept = None,
        };
        let (before, gpu) = (kept.get_or_insert_default(), Arc::clone(scene.gpu));
        let key = (Question { stages, tuned: None, ..asked.clone() }, engine, is_dxil);
        before.is_dxil = is_dxil;
        before.results.want_run(
            scene.workers,
            &key,
            move |(question, engine, is_dxil), settings| {
                let bound = Arc::new(question.bind()?);
                let wave_size = bound.wave_size_on(&gpu).filter(|_| is_dxil);
                bound.run(&gpu, engine, &crate::interp::Settings { wave_size, ..settings.clone() })
            },
        );
        if let Some(results) = before.results.value().filter(|_| !before.results.is_busy()) {
            let key = [results, after].map(|it| Same(Arc::clone(it)));
            before
                .contrast
                .want(scene.workers, &key, |[before, after]| Ok(Contrast::new(before.0, &after.0)));
        }
    }
}
