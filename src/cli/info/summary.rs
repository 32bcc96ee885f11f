//! What `info` says of a file. These fields are the JSON that scripts rely on.

use std::iter::once;

use serde::Serialize;

use crate::cli::check::{FindingRecord, OriginRecord, RequirementRecord};
use crate::container::{Digest, Part};
use crate::cost::Cost;
use crate::document::{Document, Entry, SourceLocation, TRANSLATOR_VERSION};
use crate::dxil::{Register, SignatureElement};
use crate::files::Opened;
use crate::finding::Site;
use crate::interface::{Binding, Field, Lookup, RecordBuffer, Unit};
use crate::profile::{Options, Profile};

#[derive(Serialize)]
pub struct Summary {
    #[serde(flatten)]
    pub origin: OriginRecord,
    pub form: &'static str,
    pub size: usize,
    pub sha256: String,
    /// `None` for raw bitcode and PDBs.
    pub digest: Option<Digest>,
    pub instructions: usize,
    pub translator_version: u32,
    pub target: String,
    pub shader_model: String,
    pub flags: Vec<&'static str>,
    pub profile: Profile,
    pub parts: Vec<PartSummary>,
    pub resources: Vec<ResourceSummary>,
    pub exports: Vec<String>,
    pub entries: Vec<EntrySummary>,
}

#[derive(Serialize)]
pub struct PartSummary {
    pub name: String,
    pub offset: usize,
    pub size: usize,
    /// `None` for an unknown part.
    pub description: Option<&'static str>,
    pub summary: Vec<Fact>,
    pub error: Option<String>,
}

#[derive(Serialize)]
pub struct Fact {
    pub label: String,
    pub value: String,
}

#[derive(Serialize)]
pub struct ResourceSummary {
    pub name: Option<String>,
    pub register: Option<Register>,
    /// `None` for an unbounded array.
    pub count: Option<u32>,
    pub r#type: String,
}

#[derive(Serialize)]
pub struct EntrySummary {
    pub name: String,
    pub stage: &'static str,
    pub threads: Option<[u32; 3]>,
    pub inputs: Vec<ElementSummary>,
    pub outputs: Vec<ElementSummary>,
    pub patch_constants: Vec<ElementSummary>,
    pub cost: Cost,
    /// `None` if no value is ever live.
    pub peak_live_at: Option<PlaceSummary>,
    pub status: &'static str,
    pub bindings: Vec<BindingSummary>,
    pub harness_buffers: Vec<RecordsSummary>,
    pub requirements: Vec<RequirementRecord>,
    pub findings: Vec<FindingRecord>,
}

#[derive(Serialize)]
pub struct PlaceSummary {
    /// Of `dxlens dis`.
    pub line: Option<usize>,
    pub source: Option<SourceLocation>,
}

#[derive(Serialize)]
pub struct RecordsSummary {
    pub name: String,
    pub output: bool,
    pub stride: u32,
    pub records: u32,
    pub per: Unit,
    pub description: String,
    pub fields: Vec<FieldSummary>,
}

#[derive(Serialize)]
pub struct FieldSummary {
    pub offset: u32,
    pub description: String,
    #[serde(flatten)]
    pub field: Field,
}

#[derive(Serialize)]
pub struct ElementSummary {
    pub semantic: String,
    pub index: u32,
    pub r#type: String,
    pub rows: u32,
    pub register: Option<u32>,
    pub column: Option<u32>,
    pub interpolation: Option<&'static str>,
    pub stream: u32,
}

#[derive(Serialize)]
pub struct BindingSummary {
    pub group: u32,
    pub binding: u32,
    pub name: String,
    pub source: String,
    pub kind: String,
    pub count: Option<u32>,
}

impl Summary {
    pub fn new(opened: &Opened, entries: &[Entry], options: &Options) -> Self {
        let document = &opened.document;
        let (container, program) = (document.container(), document.program());
        let resources = program.resources.iter().map(|(id, resource)| ResourceSummary {
            name: document.reflection()[id].name.clone(),
            register: resource.register(),
            count: resource.count,
            r#type: resource.shape.to_string(),
        });
        Self {
            origin: OriginRecord::new(&opened.origin),
            form: opened.form.description(),
            size: container.size,
            sha256: document.source_hash(),
            digest: opened.form.has_digest().then(|| document.digest()),
            instructions: document.instruction_count(),
            translator_version: TRANSLATOR_VERSION,
            target: program.target.clone(),
            shader_model: program.shader_model.to_string(),
            flags: program.flags.names().collect(),
            profile: options.profile,
            parts: container.parts.iter().map(part).collect(),
            resources: resources.collect(),
            exports: program.exports.iter().map(|export| export.name.clone()).collect(),
            entries: entries.iter().map(|one| entry(document, one, options)).collect(),
        }
    }
}

fn part(part: &Part<'_>) -> PartSummary {
    let (rows, error) = match part.summary() {
        Ok(rows) => (rows, None),
        Err(error) => (Vec::new(), Some(error.to_string())),
    };
    PartSummary {
        name: part.fourcc.to_string(),
        offset: part.offset,
        size: part.bytes.len(),
        description: part.fourcc.description(),
        summary: rows.into_iter().map(|row| Fact { label: row.label, value: row.value }).collect(),
        error,
    }
}

fn entry(document: &Document, entry: &Entry, options: &Options) -> EntrySummary {
    let declared = document.entry_point(entry);
    let translation = document.translate(entry, options);
    let interface = translation.interface();
    let elements = |signature: &[SignatureElement]| signature.iter().map(element).collect();
    let mut bindings: Vec<_> = interface
        .bindings
        .iter()
        .flat_map(|it| {
            once(it).chain(it.members().iter().filter(move |member| member.name != it.name))
        })
        .map(binding)
        .collect();
    bindings.sort_by_key(|binding| (binding.group, binding.binding));
    let cost = document.cost(entry);
    let place = |site: Site| PlaceSummary {
        line: document.listing_line(&site),
        source: document.source_location(&site),
    };
    EntrySummary {
        cost,
        peak_live_at: cost.peak_at.map(Site::Instruction).map(place),
        name: entry.name().to_owned(),
        stage: entry.stage().name(),
        threads: declared.thread_group,
        inputs: elements(&declared.signatures.input),
        outputs: elements(&declared.signatures.output),
        patch_constants: elements(&declared.signatures.patch_constant),
        status: translation.status().name(),
        bindings,
        harness_buffers: interface.harness.iter().flat_map(|it| &it.buffers).map(records).collect(),
        requirements: RequirementRecord::all(document, &translation),
        findings: translation
            .findings()
            .iter()
            .map(|it| FindingRecord::new(it, Some(document)))
            .collect(),
    }
}

fn element(element: &SignatureElement) -> ElementSummary {
    ElementSummary {
        semantic: element.semantic.clone(),
        index: element.semantic_index(),
        r#type: match element.columns {
            1 => element.component.to_string(),
            columns => format!("{}{columns}", element.component),
        },
        rows: element.rows,
        register: element.start_row,
        column: element.start_column,
        interpolation: Some(element.interpolation.name()).filter(|name| !name.is_empty()),
        stream: element.stream,
    }
}

fn records(buffer: &RecordBuffer) -> RecordsSummary {
    let field = |(offset, field): (u32, &Field)| FieldSummary {
        offset,
        description: field.to_string(),
        field: field.clone(),
    };
    RecordsSummary {
        name: buffer.records.name(),
        output: buffer.is_output,
        stride: buffer.stride(),
        records: buffer.count,
        per: buffer.unit,
        description: buffer.to_string(),
        fields: buffer.placed_fields().map(field).collect(),
    }
}

fn binding(binding: &Binding) -> BindingSummary {
    BindingSummary {
        group: binding.slot.group,
        binding: binding.slot.binding,
        name: binding.name.clone(),
        source: binding.origin(),
        kind: binding.kind.to_string(),
        count: binding.count.filter(|_| !matches!(binding.lookup, Lookup::Unsized { .. })),
    }
}
