//! Lays out a file's summary for people.

use super::summary::{ElementSummary, EntrySummary, PartSummary, Summary};
use crate::cli::terminal::printable;
use crate::cost::Kind;
use crate::files::Form;

/// One long name should not push a whole column aside.
const MAX_COLUMN_WIDTH: usize = 44;

pub fn render(summary: &Summary) -> String {
    let mut page = Page::default();
    page.line(0, &format!("{}: {}, {} bytes", summary.origin.label, summary.target, summary.size));
    if summary.form != Form::Container.description() {
        let offset = summary.origin.offset.map(|at| format!(", at byte {at} ({at:#x})"));
        page.line(0, &format!("From: {}{}", summary.form, offset.unwrap_or_default()));
    }
    page.line(0, &format!("Instructions: {}", summary.instructions));
    page.line(0, &format!("SHA-256: {}", summary.sha256));
    if let Some(digest) = summary.digest {
        page.line(0, &format!("Digest: {} ({})", digest.name(), digest.consequence()));
    }
    page.line(0, &format!("Translator version: {}", summary.translator_version));
    if !summary.flags.is_empty() {
        page.line(0, &format!("Flags: {}", summary.flags.join(", ")));
    }
    page.heading(0, "Parts");
    summary.parts.iter().for_each(|one| part(&mut page, one));

    let resources = summary.resources.iter().map(|resource| {
        let register = resource.register.map_or("unbound".to_owned(), |at| at.to_string());
        let name = resource.name.clone().unwrap_or_default() + &array_suffix(resource.count);
        [register, resource.r#type.clone(), name]
    });
    page.section(0, "Resources", resources);
    page.section(0, "Exported functions", summary.exports.iter().map(|name| [name.clone()]));
    summary.entries.iter().for_each(|one| entry(&mut page, one, summary.profile.name()));
    if summary.target.starts_with("rootsig") {
        page.heading(0, "This is a root signature alone, with no shader.");
    } else if summary.entries.is_empty() {
        page.heading(0, "This library has no entry points.");
    }
    page.0
}

fn part(page: &mut Page, part: &PartSummary) {
    let PartSummary { name, offset, size, .. } = part;
    let description = part.description.unwrap_or("unknown, skipped");
    page.line(1, &format!("{name}  {description}, {size} bytes at {offset}"));
    page.table(4, part.summary.iter().map(|fact| [fact.label.clone(), fact.value.clone()]));
    if let Some(error) = &part.error {
        page.line(4, &format!("unreadable {error}"));
    }
}

fn entry(page: &mut Page, entry: &EntrySummary, profile: &str) {
    let threads = entry.threads.map(|[x, y, z]| format!(", {x} x {y} x {z} threads"));
    let (EntrySummary { name, stage, status, .. }, threads) = (entry, threads.unwrap_or_default());
    page.heading(0, &format!("Entry point {name} ({stage}{threads}): {status} under {profile}"));
    page.section(1, "Inputs", entry.inputs.iter().map(element));
    page.section(1, "Outputs", entry.outputs.iter().map(element));
    page.section(1, "Per patch or primitive", entry.patch_constants.iter().map(element));
    cost(page, entry);

    let bindings = entry.bindings.iter().map(|binding| {
        [
            format!("@group({}) @binding({})", binding.group, binding.binding),
            binding.name.clone() + &array_suffix(binding.count.or(Some(1))),
            binding.source.clone(),
            binding.kind.clone(),
        ]
    });
    page.section(1, "WGSL bindings", bindings);
    for buffer in &entry.harness_buffers {
        let direction = if buffer.output { "output" } else { "input" };
        let heading = format!("Harness {direction} {}: {}", buffer.name, buffer.description);
        let fields =
            buffer.fields.iter().map(|it| [format!("byte {}", it.offset), it.description.clone()]);
        page.section(1, &heading, fields);
    }
    let requirements = (entry.requirements.iter())
        .map(|need| [need.description.clone(), format!("for {}", need.needed_by)]);
    page.section(1, "Requirements", requirements);
    let findings = entry.findings.iter().map(|finding| {
        let place = finding.bit.map(|bit| format!("bit {bit}")).or(finding.subject.clone());
        let label = format!("{}[{}]", finding.severity.name(), finding.code);
        [label, place.unwrap_or_default(), finding.message.clone()]
    });
    page.section(1, "Findings", findings);
}

fn cost(page: &mut Page, entry: &EntrySummary) {
    let counts = Kind::ALL.into_iter().map(|kind| (kind, entry.cost.counts[kind]));
    let counts = counts.filter(|it| it.1 > 0);
    let mut rows: Vec<_> = counts
        .map(|(kind, count)| [kind.name().into(), count.to_string(), kind.meaning().into()])
        .collect();
    rows.extend(entry.peak_live_at.iter().map(|at| {
        let listed = at.line.map(|line| format!(", after line {line} of `dxlens dis`"));
        let source = at.source.as_ref().map(|it| format!(" ({}:{})", it.file, it.line));
        let place = listed.unwrap_or_default() + &source.unwrap_or_default();
        ["peak live".into(), entry.cost.peak_live.to_string(), format!("32-bit registers{place}")]
    }));
    page.section(1, "Cost of the DXIL, which is not that of a GPU's code", rows.into_iter());
}

fn element(element: &ElementSummary) -> [String; 5] {
    let index = if element.index == 0 { String::new() } else { element.index.to_string() };
    let register = element.register.zip(element.column);
    [
        format!("{}{index}", element.semantic),
        element.r#type.clone() + &array_suffix(Some(element.rows)),
        register
            .map(|(row, column)| format!("register {row}, column {column}"))
            .unwrap_or_default(),
        element.interpolation.unwrap_or_default().to_owned(),
        if element.stream == 0 { String::new() } else { format!("stream {}", element.stream) },
    ]
}

fn array_suffix(count: Option<u32>) -> String {
    match count {
        Some(1) => String::new(),
        Some(count) => format!("[{count}]"),
        None => "[]".to_owned(),
    }
}

/// Everything written to it is made printable.
#[derive(Default)]
struct Page(String);

impl Page {
    fn line(&mut self, depth: usize, text: &str) {
        self.0.extend([&"  ".repeat(depth), printable(text).trim_end(), "\n"]);
    }

    fn heading(&mut self, depth: usize, text: &str) {
        if depth == 0 {
            self.0.push('\n');
        }
        self.line(depth, text);
    }

    /// Left out when it has no rows.
    fn section<const N: usize>(
        &mut self,
        depth: usize,
        heading: &str,
        rows: impl ExactSizeIterator<Item = [String; N]>,
    ) {
        if rows.len() > 0 {
            self.heading(depth, heading);
            self.table(depth + 1, rows);
        }
    }

    fn table<const N: usize>(&mut self, depth: usize, rows: impl Iterator<Item = [String; N]>) {
        let rows: Vec<_> = rows.map(|row| row.map(printable)).collect();
        let widths: [usize; N] = std::array::from_fn(|column| {
            let widths = rows.iter().map(|row| row[column].chars().count());
            widths.max().unwrap_or(0).min(MAX_COLUMN_WIDTH)
        });
        for row in &rows {
            let cells = row.iter().zip(widths).filter(|&(_, width)| width > 0);
            let cells: Vec<_> = cells.map(|(cell, width)| format!("{cell:width$}")).collect();
            self.line(depth, &cells.join("  "));
        }
    }
}
