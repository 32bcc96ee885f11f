//! A batch's errors and warnings as SARIF 2.1.0, which code hosts show beside the source.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::record::{FindingRecord, Record};
use crate::finding::{Code, Severity};

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub struct Sarif {
    results: Vec<Value>,
    codes: BTreeSet<&'static str>,
    has_baseline: bool,
}

impl Sarif {
    pub fn new(has_baseline: bool) -> Self {
        Self { results: Vec::new(), codes: BTreeSet::new(), has_baseline }
    }

    /// Findings that say the same of one place become one result.
    pub fn add(&mut self, record: &Record) {
        let mut seen = HashSet::new();
        for finding in record.findings.iter().filter(|it| it.severity != Severity::Note) {
            let mut result = result(record, finding);
            if self.has_baseline && finding.severity == Severity::Error {
                result["baselineState"] = if record.known { "unchanged" } else { "new" }.into();
            }
            if seen.insert(result.to_string()) {
                self.codes.insert(finding.code);
                self.results.push(result);
            }
        }
    }

    pub fn finish(self) -> String {
        let codes = Code::ALL.iter().filter(|code| self.codes.contains(code.name()));
        let driver = json!({
            "name": "dxlens",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": codes.map(|&code| rule(code)).collect::<Vec<_>>(),
        });
        let run = json!({ "tool": { "driver": driver }, "results": self.results });
        format!("{:#}\n", json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] }))
    }
}

fn rule(code: Code) -> Value {
    json!({
        "id": code.name(),
        "shortDescription": { "text": code.meaning() },
        "help": { "text": code.remedy().unwrap_or(code.meaning()) },
        "defaultConfiguration": { "level": code.severity().name() },
        "properties": { "tags": [code.class().name()] },
    })
}

fn result(record: &Record, finding: &FindingRecord) -> Value {
    let file = finding.source.as_ref().map_or(&record.origin.file, |it| &it.file);
    let mut location = json!({ "physicalLocation": { "artifactLocation": { "uri": uri(file) } } });
    if let Some(source) = finding.source.as_ref().filter(|it| it.line > 0) {
        location["physicalLocation"]["region"] =
            json!({ "startLine": source.line, "startColumn": source.column.max(1) });
    }
    if let Some(entry) = &record.entry {
        location["logicalLocations"] = json!([{ "name": entry, "kind": "function" }]);
    }
    let shader = [Some(&record.origin.label), record.entry.as_ref(), finding.subject.as_ref()];
    let shader: Vec<_> = shader.into_iter().flatten().map(String::as_str).collect();
    json!({
        "ruleId": finding.code,
        "level": finding.severity.name(),
        "message": { "text": format!("{} ({})", finding.message, shader.join(", ")) },
        "locations": [location],
        "properties": { "shader": record.origin.label, "needs": finding.needs },
    })
}

/// Relative where the file is in the current folder. Debug info may be from another platform.
fn uri(file: &str) -> String {
    let current = std::env::current_dir().unwrap_or_default();
    let file = dunce::simplified(Path::new(file));
    let path = file.strip_prefix(current).unwrap_or(file).to_string_lossy().replace('\\', "/");
    let escaped = |text: &str| utf8_percent_encode(text, ESCAPED).to_string();
    match path.split_once(":/") {
        Some((drive, rest)) if drive.len() == 1 => format!("file:///{drive}:/{}", escaped(rest)),
        _ if path.starts_with('/') => format!("file://{}", escaped(&path)),
        _ => escaped(path.trim_start_matches("./")),
    }
}
