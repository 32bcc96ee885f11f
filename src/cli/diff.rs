//! `dxlens diff`

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::reading::Reading;
use super::setup::Setup;
use super::terminal::{self, printable};
use super::{Exit, Failure, diagnostics, input};
use crate::diff::Side;
use crate::document::{Document, Entry};
use crate::files::Form;
use crate::targets::Target;
use crate::workflow::Compared;

const DXIL: &str = "dxil";

#[derive(Debug, Args)]
pub struct Diff {
    /// The old shader
    pub old: PathBuf,
    /// The new shader [default: OLD again, with --old-arg or --new-arg]
    #[arg(required_unless_present_any = ["old_arg", "new_arg"])]
    pub new: Option<PathBuf>,
    /// The language to compare
    #[arg(long, default_value = DXIL, value_parser = language_parser())]
    pub target: Language,
    /// Pass an argument to dxc for the old HLSL only; repeatable
    #[arg(long, value_name = "ARGUMENT", allow_hyphen_values = true)]
    pub old_arg: Vec<String>,
    /// Pass an argument to dxc for the new HLSL only; repeatable
    #[arg(long, value_name = "ARGUMENT", allow_hyphen_values = true)]
    pub new_arg: Vec<String>,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Clone, Copy, Debug)]
pub enum Language {
    Dxil,
    Translated(Target),
}

fn language_parser() -> impl TypedValueParser<Value = Language> {
    PossibleValuesParser::new([DXIL].into_iter().chain(Target::ALL.iter().map(|it| it.name())))
        .map(|name| name.parse().map_or(Language::Dxil, Language::Translated))
}

struct Build<'a> {
    path: &'a Path,
    label: String,
    document: Document,
}

pub fn run(arguments: &Diff, setup: &Setup, entry: Option<&str>) -> Result<Exit, Failure> {
    let new = arguments.new.as_ref().unwrap_or(&arguments.old);
    let old = Build::open(&arguments.old, &arguments.old_arg, arguments, setup, entry)?;
    let builds = [old, Build::open(new, &arguments.new_arg, arguments, setup, entry)?];
    let pairs = entry_pairs(&builds, entry)?;
    let mut exit = Exit::Well;
    let mut show = |texts: [Compared; 2], labels: [String; 2]| {
        let diff = Compared::diff(texts.each_ref(), Side::Old);
        let text: String = diff.unified(&labels).iter().map(|it| printable(&it.0) + "\n").collect();
        exit = exit.max(if diff.is_empty() { Exit::Well } else { Exit::Refused });
        match terminal::print(&text) {
            Err(Failure::ClosedPipe) => Ok(()),
            printed => printed,
        }
    };
    let mut is_complete = true;
    match arguments.target {
        Language::Dxil => {
            let only = entry.and(pairs.first().copied()).unwrap_or_default();
            let texts = [0, 1].map(|side| Compared::dxil(&builds[side].document, only[side]));
            show(texts, builds.each_ref().map(|it| it.label.clone()))?;
        }
        Language::Translated(target) => {
            if pairs.is_empty() {
                let help = "--target dxil compares all that is there";
                return Err(Failure::with_help("neither file has an entry point", help));
            }
            for pair in &pairs {
                let [old, new] =
                    [0, 1].map(|side| builds[side].translate(pair[side], target, setup));
                let sides = [old?, new?];
                is_complete &= sides.iter().all(|it| it.1);
                let labels =
                    [0, 1].map(|side| match pair[0].or(pair[1]).filter(|_| pairs.len() > 1) {
                        Some(entry) => format!("{} ({})", builds[side].label, entry.name()),
                        None => builds[side].label.clone(),
                    });
                // Only WGSL has a text after a refusal.
                if target == Target::Wgsl || sides.iter().all(|it| it.1) {
                    show(sides.map(|it| it.0), labels)?;
                }
            }
        }
    }
    if exit != Exit::Well {
        tell_costs(&builds, &pairs);
    }
    Ok(if is_complete { exit } else { Exit::Refused })
}

impl<'a> Build<'a> {
    fn open(
        path: &'a Path,
        own_arguments: &[String],
        arguments: &Diff,
        setup: &Setup,
        entry: Option<&str>,
    ) -> Result<Self, Failure> {
        let mut choices = arguments.reading.choices(entry);
        choices.dxc_arguments.extend_from_slice(own_arguments);
        let opened = input::open_with(path, &choices, |document| setup.attach(path, document))?;
        if !own_arguments.is_empty() && opened.form != Form::Hlsl {
            let message =
                format!("{} is compiled already, so it takes no arguments", path.display());
            return Err(Failure::with_help(message, "--old-arg and --new-arg are for HLSL source"));
        }
        let label = [&[path.display().to_string()], own_arguments].concat().join(" ");
        Ok(Self { path, label, document: opened.document })
    }

    /// The text, and whether it is complete.
    fn translate(
        &self,
        entry: Option<&Entry>,
        target: Target,
        setup: &Setup,
    ) -> Result<(Compared, bool), Failure> {
        let Some(entry) = entry else { return Ok((Compared::default(), true)) };
        let translation = self.document.translate(entry, &setup.options(&[self.path])?);
        let output = self.document.output(&translation, target);
        if let Some(reason) = output.reason() {
            let message =
                format!("cannot compare all of `{}` in {}: {reason}", entry.name(), self.label);
            diagnostics::error(&message, Some("`dxlens check` lists the errors"));
        }
        Ok((Compared::output(&output), output.reason().is_none()))
    }
}

/// By name, unless each file has just one.
fn entry_pairs<'a>(
    builds: &'a [Build; 2],
    name: Option<&str>,
) -> Result<Vec<[Option<&'a Entry>; 2]>, Failure> {
    let [old, new] = builds.each_ref().map(|build| input::entries(&build.document, name));
    let (old, new) = (old?, new?);
    if let ([old], [new]) = (old, new) {
        return Ok(vec![[Some(old), Some(new)]]);
    }
    let among = |all: &'a [Entry], entry: &Entry| all.iter().find(|it| it.name() == entry.name());
    let added = new.iter().filter(|it| among(old, it).is_none()).map(|it| [None, Some(it)]);
    Ok(old.iter().map(|it| [Some(it), among(new, it)]).chain(added).collect())
}

/// On standard error, which leaves the output a plain diff.
fn tell_costs(builds: &[Build; 2], pairs: &[[Option<&Entry>; 2]]) {
    for pair in pairs {
        let &[Some(old), Some(new)] = pair else { continue };
        let changes = builds[0].document.cost(old).changes_to(&builds[1].document.cost(new));
        if !changes.is_empty() {
            let changes = changes.join(", ");
            terminal::tell(&format!(
                "{}, counted in the DXIL and not in GPU code: {changes}",
                new.name()
            ));
        }
    }
}
