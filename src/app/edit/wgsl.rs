//! A translation that is tuned by hand, and validated as it is typed.

use std::sync::Arc;

use super::delayed::Delayed;
use super::draft::Draft;
use super::problem::{Place, Problem};
use crate::app::code::{CodeText, Language};
use crate::app::job::{Same, Workers};
use crate::app::model::Output;

type Validated = Result<Arc<CodeText>, Problem>;

pub struct WgslEdit {
    pub(super) entry: String,
    pub(super) draft: Draft,
    /// The translation that it began as.
    first: Arc<CodeText>,
    /// The present one, whose profile it is held to.
    output: Arc<Output>,
    validating: Delayed<(Same<CodeText>, Same<Output>), Validated>,
    pub(super) problems: Vec<Problem>,
    last_valid: Option<Arc<CodeText>>,
}

impl WgslEdit {
    pub(super) fn new(output: &Arc<Output>, top_line: usize) -> Self {
        let entry = output.entry().name().to_owned();
        let text = output.code.as_str().as_bytes();
        let mut draft = Draft::new(format!("{entry}.wgsl"), text, Language::Wgsl);
        draft.start_at(top_line);
        Self {
            entry,
            draft,
            first: Arc::clone(&output.code),
            output: Arc::clone(output),
            validating: Delayed::default(),
            problems: Vec::new(),
            last_valid: None,
        }
    }

    pub fn code(&self) -> &Arc<CodeText> {
        self.draft.buffer.code()
    }

    pub fn follow(&mut self, output: &Arc<Output>) {
        self.output = Arc::clone(output);
    }

    pub(super) fn is_of_another_translation(&self) -> bool {
        let now = &self.output.code;
        !Arc::ptr_eq(now, &self.first) && now.as_str() != self.first.as_str()
    }

    pub(super) fn is_busy(&self) -> bool {
        self.validating.is_busy()
    }

    pub(super) fn last_valid(&self) -> Option<&Arc<CodeText>> {
        self.last_valid.as_ref()
    }

    pub(super) fn update(&mut self, workers: &Workers) {
        let key = (Same(Arc::clone(self.code())), Same(Arc::clone(&self.output)));
        let done =
            self.validating.want(workers, key, |(code, output), _| validate(code.0, &output.0));
        match done.map(|result| result.map_err(Problem::unplaced)?) {
            Some(Ok(code)) => (self.last_valid, self.problems) = (Some(code), Vec::new()),
            Some(Err(problem)) => self.problems = vec![problem],
            None => {}
        }
    }
}

fn validate(code: Arc<CodeText>, output: &Output) -> Validated {
    let tuned = output.translation.with_text(code.as_str().to_owned());
    let Err(finding) = output.shader.document.ask_naga(&tuned, &output.options) else {
        return Ok(code);
    };
    let message =
        finding.message.strip_prefix("naga rejects the WGSL: ").unwrap_or(&finding.message);
    let place = finding.wgsl.clone().map(|span| Place { draft: 0, code, span });
    Err(Problem { place, ..Problem::unplaced(message) })
}
