//! The verdict on one entry point. Its fields are the JSON that scripts rely on.

use serde::Serialize;

use crate::cli::Exit;
use crate::cli::terminal::{counted, printable};
use crate::document::{Document, SourceLocation, Status, Translation};
use crate::files::{Cause, Origin};
use crate::finding::{Class, Finding, Severity, Site};
use crate::interface::{Need, Requirement};
use crate::workflow::PipelineStatus;

const WAVE_SIZE: &str = "wave-size";

/// A translation's status, or the lack of anything to translate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&str")]
pub enum Standing {
    Ok,
    Refused,
    Bug,
    Unreadable,
}

impl From<Status> for Standing {
    fn from(status: Status) -> Self {
        match status {
            Status::Ok => Self::Ok,
            Status::Refused => Self::Refused,
            Status::Bug => Self::Bug,
        }
    }
}

impl From<Standing> for &str {
    fn from(standing: Standing) -> Self {
        match standing {
            Standing::Ok => Status::Ok.name(),
            Standing::Refused => Status::Refused.name(),
            Standing::Bug => Status::Bug.name(),
            Standing::Unreadable => "unreadable",
        }
    }
}

#[derive(Debug, Serialize)]
pub struct OriginRecord {
    pub file: String,
    pub offset: Option<u64>,
    pub array: Option<String>,
    #[serde(skip)]
    pub label: String,
}

impl OriginRecord {
    pub fn new(origin: &Origin) -> Self {
        Self {
            file: origin.path.display().to_string(),
            offset: origin.place.as_ref().map(|place| place.offset),
            array: origin.place.as_ref().and_then(|place| place.array.clone()),
            label: origin.to_string(),
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Record {
    #[serde(flatten)]
    pub origin: OriginRecord,
    #[serde(skip)]
    pub is_root_signature: bool,
    pub entry: Option<String>,
    pub stage: Option<&'static str>,
    pub status: Standing,
    pub pipeline: PipelineStatus,
    pub findings: Vec<FindingRecord>,
    pub requirements: Vec<RequirementRecord>,
    pub emitted: Option<String>,
    pub manifest: Option<String>,
    /// Whether a compute entry point stands in for the stage.
    pub harnessed: bool,
    /// The name of the `[[link]]` that it is a stage of.
    pub link: Option<String>,
    /// Whether the baseline has all its errors.
    pub known: bool,
    #[serde(skip)]
    pub errors: Vec<Cause>,
    #[serde(skip)]
    pub is_second_stage: bool,
}

#[derive(Debug, Serialize)]
pub struct FindingRecord {
    pub code: &'static str,
    pub severity: Severity,
    pub class: Class,
    pub bit: Option<u64>,
    pub message: String,
    pub remedy: Option<&'static str>,
    /// The register or semantic, for a finding on a resource or a signature element.
    pub subject: Option<String>,
    pub related: Vec<RelatedRecord>,
    pub source: Option<SourceLocation>,
    /// The feature or limit that is lacking.
    pub needs: Option<&'static str>,
}

/// Another place that explains a finding.
#[derive(Debug, Serialize)]
pub struct RelatedRecord {
    pub bit: Option<u64>,
    pub subject: Option<String>,
    pub message: String,
}

#[derive(Debug, Serialize)]
pub struct RequirementRecord {
    pub kind: &'static str,
    pub name: String,
    /// The least that will do, for a limit or a wave size.
    pub value: Option<u32>,
    pub description: String,
    pub needed_by: String,
    pub bit: Option<u64>,
}

impl RequirementRecord {
    pub fn all(document: &Document, translation: &Translation) -> Vec<Self> {
        translation.interface().requirements.iter().map(|it| Self::new(document, it)).collect()
    }

    fn new(document: &Document, requirement: &Requirement) -> Self {
        let (kind, name, value) = match &requirement.need {
            Need::Feature(feature) => ("feature", feature.name(), None),
            Need::Limit { name, value, .. } => ("limit", name.as_str(), Some(*value)),
            Need::WaveSize { min, .. } => (WAVE_SIZE, WAVE_SIZE, Some(*min)),
        };
        Self {
            kind,
            name: name.to_owned(),
            value,
            description: requirement.need.to_string(),
            needed_by: requirement.needed_by.clone(),
            bit: requirement.instruction.and_then(|id| document.bit_of(id)),
        }
    }
}

impl FindingRecord {
    /// `document` is the one that the finding's site is in.
    pub fn new(finding: &Finding, document: Option<&Document>) -> Self {
        let related = |(at, (site, message)): (usize, &(Site, String))| RelatedRecord {
            bit: finding.related_bits.get(at).copied().flatten(),
            subject: subject(site),
            message: message.clone(),
        };
        Self {
            code: finding.code.name(),
            severity: finding.severity(),
            class: finding.class(),
            bit: finding.bit,
            message: finding.message.clone(),
            remedy: finding.remedy(),
            subject: subject(&finding.site),
            related: finding.related.iter().enumerate().map(related).collect(),
            source: document.and_then(|it| it.source_location(&finding.site)),
            needs: finding.need,
        }
    }
}

fn subject(site: &Site) -> Option<String> {
    match site {
        Site::Resource(name) | Site::Signature(name) => Some(name.clone()),
        Site::Module | Site::Instruction(_) => None,
    }
}

impl Record {
    pub fn new(origin: &Origin, status: Standing) -> Self {
        Self {
            origin: OriginRecord::new(origin),
            is_root_signature: false,
            entry: None,
            stage: None,
            status,
            pipeline: PipelineStatus::NotTried,
            findings: Vec::new(),
            requirements: Vec::new(),
            emitted: None,
            manifest: None,
            harnessed: false,
            link: None,
            known: false,
            is_second_stage: false,
            errors: Vec::new(),
        }
    }

    pub fn exit(&self) -> Exit {
        match (self.status, self.pipeline) {
            (Standing::Unreadable, _) => Exit::Unusable,
            _ if self.known => Exit::Well,
            // A pair's vertex stage has the errors of its pipeline, and answers for them.
            (Standing::Ok, _) if self.is_second_stage => Exit::Well,
            (Standing::Ok, PipelineStatus::Created | PipelineStatus::NotTried) => Exit::Well,
            _ => Exit::Refused,
        }
    }

    /// For people: `ok         a.dxil: main (pixel), 2 notes, pipeline created`.
    pub fn line(&self) -> String {
        let mut details = Vec::new();
        if let (Some(entry), Some(stage)) = (&self.entry, self.stage) {
            details.push(format!("{entry} ({stage})"));
            details.extend(self.link.as_ref().map(|name| format!("linked as {name}")));
            details.extend(self.harnessed.then(|| "harnessed".to_owned()));
            let waves = self.requirements.iter().filter(|it| it.kind == WAVE_SIZE);
            let waves = waves.filter(|_| self.status == Standing::Ok);
            details.extend(waves.map(|it| format!("needs {}", it.description)));
            for severity in [Severity::Error, Severity::Warning, Severity::Note] {
                let count = self.findings.iter().filter(|f| f.severity == severity).count();
                details.extend((count > 0).then(|| counted(count, severity.name())));
            }
        } else if self.is_root_signature {
            details.push("a root signature alone".to_owned());
        } else if self.status == Standing::Ok {
            details.push("a library with no entry points".to_owned());
        }
        match self.pipeline {
            PipelineStatus::Created => details.push("pipeline created".to_owned()),
            PipelineStatus::Failed => details.push("pipeline failed".to_owned()),
            PipelineStatus::Unsupported => {
                details.push("pipeline unsupported by this adapter".to_owned())
            }
            PipelineStatus::NotTried => {}
        }
        details.extend(self.known.then(|| "known".to_owned()));
        if self.entry.is_some() && !self.errors.is_empty() {
            let causes: Vec<_> = self.errors.iter().map(Cause::to_string).collect();
            details.push(format!("blocked by {}", causes.join(", ")));
        }
        let (status, separator) =
            (<&str>::from(self.status), if details.is_empty() { "" } else { ": " });
        printable(format_args!(
            "{status:<10} {}{separator}{}",
            self.origin.label,
            details.join(", ")
        )) + "\n"
    }
}
