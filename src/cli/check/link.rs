//! `dxlens check --link`: a vertex and a pixel shader as one pipeline.

use std::path::Path;

use super::examine::{Examiner, Report};
use crate::cli::locate::Locator;
use crate::cli::{Failure, input, registers};
use crate::document::{Document, Entry, Linked};
use crate::dxil::Stage;
use crate::files::Origin;
use crate::workflow::PipelineOutcome;

type Shader<'a> = (&'a Path, &'a Document, &'a Entry);

const USAGE: &str = "give a vertex and a pixel shader: dxlens check --link VS PS";

impl Examiner<'_> {
    /// One report for each stage. Both carry the pipeline's verdict.
    pub fn examine_linked(&self) -> Result<[Report; 2], Failure> {
        let paths = &self.arguments.paths;
        let choices = self.arguments.reading.choices(self.entry);
        let documents =
            paths.iter().map(|path| input::open(path, &choices)).collect::<Result<Vec<_>, _>>()?;
        let shaders = paths.iter().zip(&documents).flat_map(|(path, document)| {
            document.entries().iter().map(move |entry| (path.as_path(), document, entry))
        });
        let shaders: Vec<_> = shaders.collect();
        let is_found = |name: &&str| documents.iter().any(|it| it.entry(name).is_some());
        if let Some(name) = self.entry.filter(|name| !is_found(name)) {
            return Err(Failure::new(format!("no file has an entry point named `{name}`")));
        }
        let (vertex, pixel) =
            (self.choose(&shaders, Stage::Vertex)?, self.choose(&shaders, Stage::Pixel)?);
        if let Some(path) = paths.iter().find(|&path| path != vertex.0 && path != pixel.0) {
            let message = format!("{} is no stage of this pipeline", path.display());
            return Err(Failure::with_help(message, USAGE));
        }

        let linked = Linked::new((vertex.1, vertex.2), (pixel.1, pixel.2), self.options);
        let outcome = self.gpu.map(|gpu| gpu.try_linked_pipeline(&linked)).unwrap_or_default();
        let verdict = PipelineOutcome { status: outcome.status, findings: Vec::new() };
        let stages = [(vertex, &linked.vertex, outcome), (pixel, &linked.pixel, verdict)];
        Ok(stages.map(|((path, document, entry), translation, outcome)| {
            let (origin, locator) = (Origin::from(path.to_owned()), Locator::new(path, document));
            Report {
                entries: vec![self.record(&origin, &locator, entry, translation, outcome).0],
                used_registers: registers::used(document, self.options),
                ..Report::new(origin)
            }
        }))
    }

    /// The only shader of `stage`, or the one that `--entry` names.
    fn choose<'s>(&self, shaders: &[Shader<'s>], stage: Stage) -> Result<Shader<'s>, Failure> {
        let mut found: Vec<_> = shaders.iter().filter(|it| it.2.stage() == stage).collect();
        let is_named =
            |it: &&Shader<'_>| self.entry.and_then(|name| it.1.entry(name)) == Some(it.2);
        if found.iter().any(is_named) {
            found.retain(is_named);
        }
        match found[..] {
            [&shader] => Ok(shader),
            [] => Err(Failure::with_help(format!("the files have no {stage} shader"), USAGE)),
            _ => Err(Failure::with_help(
                format!("the files have {} {stage} shaders", found.len()),
                "give one, or choose a library's with --entry",
            )),
        }
    }
}
