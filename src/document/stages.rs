//! The shaders of one pipeline, translated for a description of their inputs.

use super::survey::{declarations, survey};
use super::{Document, Entry, Status, Translation};
use crate::dxil::Stage;
use crate::interface::Declarations;
use crate::profile::Options;
use crate::run::{Capture, Description, InputError, Setup, Work};
use crate::wgsl::Pipeline;
use crate::{interp, pipeline};

/// All that an engine needs for a run.
pub struct Prepared {
    pub setup: Setup,
    pub stages: pipeline::Stages,
    /// One for each stage, in the order given.
    pub translations: Vec<Translation>,
}

impl Document {
    pub(crate) fn for_interpreter(&self, entry: &Entry) -> interp::Shader<'_> {
        let entry = self.entry_point(entry);
        interp::Shader { module: self.module(), program: self.program(), entry }
    }

    /// A damaged root signature counts as none. It is reported when a description meets the shader.
    pub(super) fn declarations(&self, entry: &Entry) -> Declarations<'_> {
        Declarations {
            entry: self.entry_point(entry),
            resources: &self.program().resources,
            reflection: self.reflection(),
            root_signature: self.root_signature().ok().flatten(),
        }
    }
}

impl Prepared {
    /// The description adds to `options` what they leave open.
    pub fn new(
        description: &Description,
        stages: &[(&Document, &Entry)],
        options: &Options,
    ) -> Result<Self, InputError> {
        Self::translated(description, stages, options, true)
    }

    /// Only a lone pixel shader runs without `is_linked`, with its varyings packed by register.
    pub(super) fn translated(
        description: &Description,
        stages: &[(&Document, &Entry)],
        options: &Options,
        is_linked: bool,
    ) -> Result<Self, InputError> {
        let (mut setup, shaders) = join(description, stages)?;
        let position = |stage| stages.iter().position(|(_, entry)| entry.stage() == stage);
        let captures_vertices =
            matches!(&setup.work, Work::Draw(draw) if draw.capture(Capture::Vertices).is_some());
        let mut translate = |at: usize, next: Option<(usize, &Translation)>| {
            let ((document, entry), mut options) = (stages[at], options.clone());
            options.is_linked = is_linked;
            options.harness_vertices =
                captures_vertices || position(Stage::Geometry).or(position(Stage::Hull)).is_some();
            setup.settle_options(&shaders[at], &mut options);
            let pipeline = Pipeline {
                next_stage: None,
                root_signature: Declarations::root_signature_of(&shaders),
            };
            let translate = |options: &Options| match next {
                Some((pixel, it)) => document.translate_before(entry, options, stages[pixel], it),
                None => document.translate_stage(entry, options, pipeline),
            };
            let first = translate(&options);
            if setup.settle_formats(first.interface(), entry.stage(), &mut options) {
                translate(&options)
            } else {
                first
            }
        };
        let translations = match (position(Stage::Vertex), position(Stage::Pixel), stages.len()) {
            (Some(vertex), Some(pixel), 2) => {
                let last = translate(pixel, None);
                let first = translate(vertex, Some((pixel, &last)));
                if vertex < pixel { vec![first, last] } else { vec![last, first] }
            }
            _ => (0..stages.len()).map(|at| translate(at, None)).collect(),
        };
        for (shader, translation) in shaders.iter().zip(&translations) {
            if translation.status() == Status::Ok {
                setup.add_harness(translation.interface())?;
                setup.check_fit(translation.interface(), shader)?;
            }
        }
        let stages = pipeline::Stages::new(
            stages.iter().map(|(it, entry)| (it.module(), it.entry_point(entry))),
        );
        Ok(Self { setup, stages, translations })
    }

    /// The setup alone, for the interpreter. Only a harness is translated, to lay out its buffers.
    pub fn untranslated(
        description: &Description,
        stages: &[(&Document, &Entry)],
        options: &Options,
    ) -> Result<Setup, InputError> {
        let (mut setup, shaders) = join(description, stages)?;
        for (shader, (document, entry)) in shaders.iter().zip(stages) {
            let mut options = options.clone();
            setup.settle_options(shader, &mut options);
            if let Work::Records(_) = setup.work {
                setup.add_harness(document.translate(entry, &options).interface())?;
            }
        }
        Ok(setup)
    }

    /// The worst of the stages.
    pub fn status(&self) -> Status {
        self.translations.iter().map(Translation::status).max().unwrap_or(Status::Ok)
    }
}

fn join<'a>(
    description: &Description,
    stages: &[(&'a Document, &Entry)],
) -> Result<(Setup, Vec<Declarations<'a>>), InputError> {
    if let Some(error) = stages.iter().find_map(|(document, _)| document.root_signature().err()) {
        let message = format!("the shader's root signature is damaged: {error}");
        return Err(description.sets_line.error(message));
    }
    let shaders = declarations(stages);
    let mut setup = Setup::new(description, &shaders)?;
    let surveys = if description.fills_a_heap() { survey(stages) } else { Vec::new() };
    setup.check_kinds(&shaders, &surveys)?;
    Ok((setup, shaders))
}
