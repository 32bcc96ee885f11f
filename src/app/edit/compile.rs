//! Has dxc compile the texts of an HLSL edit, away from the window's thread.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::arguments::{Recorded, with_debug_info, without_pdb};
use super::problem::{Place, Problem};
use super::tree::{Tree, closest};
use crate::app::code::CodeText;
use crate::app::job::Same;
use crate::app::model::{HlslText, Shader};
use crate::document::Document;
use crate::files::{
    self, Choices, Dxc, DxcDiagnostic, DxcError, DxcInput, Form, Opened, Origin, Projects,
};

/// Where the arguments come from, and where includes are found.
#[derive(Clone, PartialEq)]
pub enum Recipe {
    /// The text's first line, and nowhere.
    FirstLine,
    /// Debug info, for both.
    Recorded(Arc<Recorded>),
    /// As when the file is opened, and on disk.
    File(Choices),
}

#[derive(Clone, PartialEq)]
pub struct Text {
    pub path: Arc<str>,
    pub code: Same<CodeText>,
    pub is_on_disk: bool,
}

/// All that a compilation depends on.
#[derive(Clone, PartialEq)]
pub struct Order {
    /// The main file first.
    pub texts: Vec<Text>,
    pub recipe: Recipe,
    pub original: Option<Same<Shader>>,
    pub dxc: Option<std::path::PathBuf>,
}

/// An edit that compiled.
pub struct Good {
    pub shader: Arc<Shader>,
    /// Its lines, which are those of `texts`.
    pub lines: Arc<HlslText>,
    pub texts: Vec<Text>,
    /// How its interface differs from the original's, if there is one.
    pub differences: Option<Vec<String>>,
}

#[derive(Default)]
pub struct Outcome {
    pub good: Option<Good>,
    pub problems: Vec<Problem>,
    pub lacks_compiler: bool,
    pub command: String,
}

impl Outcome {
    pub fn failure(cause: impl ToString) -> Self {
        Self { problems: vec![Problem::unplaced(cause)], ..Self::default() }
    }

    pub fn worst_message(&self) -> &str {
        self.problems.iter().rev().max_by_key(|it| it.severity).map_or("", |it| &it.message)
    }
}

impl Order {
    /// For the window, with debug info.
    pub fn compile(self, origin: Origin, projects: &Projects, stop: &AtomicBool) -> Outcome {
        let (document, mut outcome) = self.run(true, Some(stop));
        let Some(document) = document else { return outcome };
        let original = self.original.as_ref().map(|it| &it.0);
        let differences = self.differences(&document);
        let shader = match original {
            Some(original) => original.edited(document),
            None => {
                let opened = Opened { document, origin, form: Form::Hlsl, warnings: String::new() };
                let layer = projects.layer(&[&opened.origin.path]);
                layer.and_then(|layer| Shader::new(opened, layer))
            }
        };
        match shader {
            Ok(shader) => {
                let lines = Arc::new(HlslText::new(Arc::clone(&shader)));
                outcome.good = Some(Good { shader, lines, texts: self.texts, differences });
            }
            Err(error) => outcome.problems.push(Problem::unplaced(error)),
        }
        outcome
    }

    /// For the game: the container, and how its interface differs from the original's.
    pub fn container(&self) -> Result<(Vec<u8>, Vec<String>), String> {
        match self.run(false, None) {
            (Some(it), _) => Ok((it.bytes().to_vec(), self.differences(&it).unwrap_or_default())),
            (None, outcome) => {
                Err(format!("the text does not compile: {}", outcome.worst_message()))
            }
        }
    }

    fn differences(&self, edited: &Document) -> Option<Vec<String>> {
        let original = &self.original.as_ref()?.0.document;
        let changes = original.interface_changes(edited);
        Some(changes.iter().filter(|it| it.matters).map(ToString::to_string).collect())
    }

    fn run(&self, is_shown: bool, stop: Option<&AtomicBool>) -> (Option<Document>, Outcome) {
        match self.arguments() {
            Ok(arguments) => self.run_with(arguments, is_shown, stop),
            Err(cause) => (None, Outcome::failure(cause)),
        }
    }

    pub fn run_with(
        &self,
        arguments: Vec<String>,
        is_shown: bool,
        stop: Option<&AtomicBool>,
    ) -> (Option<Document>, Outcome) {
        let command = format!("dxc {}", arguments.join(" "));
        let arguments = if is_shown { with_debug_info(arguments) } else { arguments };
        let made = match self.start(arguments, stop) {
            Ok(made) => made,
            Err(error) => {
                let lacks_compiler = matches!(error, DxcError::NotFound | DxcError::NotStarted(..));
                return (None, Outcome { lacks_compiler, command, ..Outcome::failure(error) });
            }
        };
        let mut problems: Vec<_> = made.diagnostics.into_iter().map(|it| self.place(it)).collect();
        let document = made.container.map(Document::from_bytes).transpose();
        let document = document.unwrap_or_else(|error| {
            problems.push(Problem::unplaced(format!("what dxc wrote cannot be read: {error}")));
            None
        });
        (document, Outcome { problems, command, ..Outcome::default() })
    }

    pub fn arguments(&self) -> Result<Vec<String>, String> {
        let main = self.texts.first().map_or("", |it| it.code.0.as_str());
        match &self.recipe {
            Recipe::Recorded(recorded) => Ok(without_pdb(recorded.arguments.clone())),
            Recipe::FirstLine => files::dxc_arguments_in(main).ok_or_else(|| {
                "the first line must give the arguments, as in `// dxc -T ps_6_0`".to_owned()
            }),
            Recipe::File(choices) => {
                files::dxc_arguments_for(main, choices).map_err(|it| it.to_string())
            }
        }
    }

    fn start(
        &self,
        mut arguments: Vec<String>,
        stop: Option<&AtomicBool>,
    ) -> Result<files::Compilation, DxcError> {
        let dxc = Dxc::find(self.dxc.as_deref())?;
        let (main, included) = self.texts.split_first().ok_or(DxcError::Cancelled)?;
        let (path, is_file) = (Path::new(&*main.path), matches!(self.recipe, Recipe::File(_)));
        if self.recipe == Recipe::FirstLine || is_file && included.iter().all(|it| it.is_on_disk) {
            let input =
                DxcInput::Text { text: main.code.0.as_str(), path: is_file.then_some(path) };
            return dxc.compile(input, &arguments, stop);
        }
        let searched = files::include_folders(&arguments).into_iter();
        let searched =
            searched.map(|it| if is_file { files::paths::normal(it) } else { it.into() });
        let searched: Vec<_> = searched.map(|it| it.display().to_string()).collect();
        let mut folders: Vec<_> = searched.iter().map(String::as_str).collect();
        // The compiler also looks in the folder that it was started in.
        folders.push(".");
        let texts: Vec<_> = self.texts.iter().map(|it| (&*it.path, it.code.0.as_str())).collect();
        let tree = Tree::new(&texts, &folders)?;
        let mut all: Vec<_> = folders.iter().map(|folder| tree.place(folder)).collect();
        if is_file {
            // For an include that is new in the edit.
            all.extend(path.parent().map(Path::to_owned));
        } else {
            while files::take_option(&mut arguments, 'I').is_some() {}
        }
        let options = all.iter().flat_map(|it| ["-I".to_owned(), it.display().to_string()]);
        arguments.splice(0..0, options);
        dxc.compile(DxcInput::File(&tree.place(&main.path)), &arguments, stop)
    }

    fn place(&self, diagnostic: DxcDiagnostic) -> Problem {
        let DxcDiagnostic { severity, file, line, column, mut message, .. } = diagnostic;
        let paths = self.texts.iter().map(|it| &*it.path);
        let draft = file.as_ref().map_or(Some(0), |file| closest(paths, file));
        let place =
            draft.zip(line).map(|(at, line)| Place::at(at, &self.texts[at].code.0, line, column));
        if let (None, Some(file), Some(line)) = (draft, file, line) {
            message = format!("{file}:{line}: {message}");
        }
        Problem { severity, place, message }
    }
}
