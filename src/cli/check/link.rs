//! A vertex and a pixel shader as one pipeline: `check --link`, and each `[[link]]` of a project.

use std::path::Path;
use std::sync::Arc;

use super::examine::{Examiner, Report};
use crate::cli::locate::Locator;
use crate::cli::{Failure, input, registers};
use crate::document::{Document, Entry, Linked, Status};
use crate::dxil::Stage;
use crate::files::{self, Facts, Link, LinkedStage, Origin};
use crate::finding::Code;
use crate::workflow::PipelineOutcome;

type Shader<'a> = (&'a Path, &'a Document, &'a Entry);

const USAGE: &str = "give a vertex and a pixel shader: dxlens check --link VS PS";

impl Examiner<'_> {
    /// One report for each stage. Both carry the pipeline's verdict.
    pub fn examine_linked(&self) -> Result<[Report; 2], Failure> {
        let paths = &self.arguments.paths;
        let choices = self.arguments.reading.choices(self.entry);
        let documents = paths
            .iter()
            .map(|path| self.setup.open(path, &choices))
            .collect::<Result<Vec<_>, _>>()?;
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
        self.examine_pair(vertex, pixel)
    }

    /// One report for each stage, or for each file that does not give its stage.
    pub fn examine_link(&self, link: &Arc<Link>) -> Result<Vec<Report>, Failure> {
        let [vertex, pixel] = &link.stages;
        let mut reports = match (self.open_stage(link, vertex)?, self.open_stage(link, pixel)?) {
            (Ok(first), Ok(second)) => {
                let pair =
                    [(&*vertex.path, &first.0, &first.1), (&*pixel.path, &second.0, &second.1)];
                self.examine_pair(pair[0], pair[1])?.into()
            }
            (first, second) => {
                let report = |(stage, cause): (&LinkedStage, Option<String>)| {
                    let mut report = Report::new(stage.path.clone().into());
                    if let Some(cause) = cause {
                        let help =
                            format!("it is named at {}:{}", link.project.display(), link.line);
                        report.fail(Code::Unreadable, cause, Some(&help));
                    }
                    report
                };
                Vec::from([(vertex, first.err()), (pixel, second.err())].map(report))
            }
        };
        // One stage is of no use without the other.
        let is_complete = reports.iter().flat_map(|it| &it.entries).all(|it| it.code.is_some());
        for (report, stage) in reports.iter_mut().zip(&link.stages) {
            report.link = Some(Arc::clone(link));
            report.claims = vec![stage.stage.name().to_owned()];
            for checked in &mut report.entries {
                checked.key = stage.stage.name().to_owned();
                checked.record.link = Some(link.name.clone());
                checked.code.take_if(|_| !is_complete);
            }
        }
        Ok(reports)
    }

    fn open_stage(
        &self,
        link: &Link,
        stage: &LinkedStage,
    ) -> Result<Result<(Document, Entry), String>, Failure> {
        let mut choices = self.arguments.reading.choices(stage.entry.as_deref());
        (choices.container, choices.model) = (None, None);
        let mut document = match files::open(&stage.path, &choices) {
            Ok(opened) => opened.document,
            Err(error) => return Ok(Err(error.to_string())),
        };
        self.setup.attach(&stage.path, &mut document)?;
        let entries = input::entries(&document, stage.entry.as_deref()).unwrap_or_default();
        let fitting: Vec<_> = entries.iter().filter(|it| it.stage() == stage.stage).collect();
        let (name, kind) = (&link.name, stage.stage);
        let entry = match (&fitting[..], &stage.entry) {
            (&[entry], _) => Ok(entry.clone()),
            ([], None) => Err(format!("the link `{name}` finds no {kind} shader in it")),
            ([], Some(entry)) => Err(format!("it has no {kind} shader named `{entry}`")),
            _ => Err(format!("it has several {kind} shaders, so `{name}` needs {kind}-entry")),
        };
        Ok(entry.map(|entry| (document, entry)))
    }

    /// `--find` reports both stages if either matches.
    fn examine_pair(&self, vertex: Shader<'_>, pixel: Shader<'_>) -> Result<[Report; 2], Failure> {
        let options = self.options(&[vertex.0, pixel.0])?;
        let linked = Linked::new((vertex.1, vertex.2), (pixel.1, pixel.2), &options);
        let outcome = self.gpu.map(|gpu| gpu.try_linked_pipeline(&linked)).unwrap_or_default();
        let verdict = PipelineOutcome { status: outcome.status, findings: Vec::new() };
        let [first, second] = match self.arguments.manifest && linked.status() == Status::Ok {
            true => linked.manifests(vertex.1, pixel.1).map(Some),
            false => [None, None],
        };
        let stages =
            [(vertex, &linked.vertex, outcome, first), (pixel, &linked.pixel, verdict, second)];
        let mut is_wanted = self.query.is_none();
        let mut reports =
            stages.map(|((path, document, entry), translation, outcome, manifest)| {
                let (origin, locator) =
                    (Origin::from(path.to_owned()), Locator::new(path, document));
                let (mut checked, findings) =
                    self.record(&origin, &locator, entry, translation, outcome);
                checked.manifest = manifest;
                checked.record.is_second_stage = entry.stage() == Stage::Pixel;
                is_wanted |= self.query.is_some_and(|query| {
                    let mut facts = Facts::of_file(&origin);
                    facts.add_entry(document, entry);
                    facts.add_findings(&findings);
                    query.matches(&facts)
                });
                Report {
                    claims: vec![checked.key.clone()],
                    entries: vec![checked],
                    used_flags: registers::used(document, self.setup.flags()),
                    ..Report::new(origin)
                }
            });
        for report in reports.iter_mut().filter(|_| !is_wanted) {
            report.unmatched = std::mem::take(&mut report.entries).len();
        }
        Ok(reports)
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
