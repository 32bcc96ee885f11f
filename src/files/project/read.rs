//! Reads `dxlens.toml`, with the line of each mistake.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use glob::Pattern;
use toml_edit::{Document, Item, Table, TableLike, Value};

use super::{
    FeatureChoice, Layer, Link, LinkedStage, MAX_LENGTH, NamedLimits, Project, ProjectError,
    ResourceKey, RootSignatureFile, Rule, VERSION,
};
use crate::dxil::Stage;
use crate::files::{locate, paths};
use crate::finding::Allowed;

const OPTION_KEYS: &str = "profile, features, limits, allow, root-signature, pdb-paths, \
    array-length, zero-draw-start, dual-source, relaxed, plain, emulation, formats, bounds, slots, bindings";
const LINK_KEYS: [&str; 5] = ["name", "vertex", "pixel", "vertex-entry", "pixel-entry"];

type Read<T> = Result<T, ProjectError>;

pub fn parse(path: &Path, text: &str) -> Read<Project> {
    let reader = Reader { path, text };
    let document = Document::parse(text).map_err(|it| {
        let line = text.lines().nth(reader.line(it.span()) - 1).unwrap_or_default();
        let hint =
            if line.contains('\\') { "; write a path with /, or in single quotes" } else { "" };
        reader.error(it.span(), format!("{}{hint}", it.message()))
    })?;
    let top = document.as_table();
    match top.get("version") {
        Some(version) if version.as_integer() == Some(VERSION) => {}
        Some(other) => {
            let message = format!("this dxlens reads only `version = {VERSION}`");
            return Err(reader.error(other.span(), message));
        }
        None => return Err(reader.error(None, format!("start with `version = {VERSION}`"))),
    }
    let mut project = Project {
        path: paths::normal(path),
        top: reader.layer(top, &["version", "shaders", "link"], &Layer::default())?,
        rules: Vec::new(),
        links: Vec::new(),
    };
    for table in reader.tables(top, "shaders")? {
        project.rules.push(reader.rule(table, &project.top)?);
    }
    for table in reader.tables(top, "link")? {
        let link = reader.link(table)?;
        if let Some(twin) = project.links.iter().find(|it| it.name.eq_ignore_ascii_case(&link.name))
        {
            let message = format!("the link at line {} is named `{}` too", twin.line, twin.name);
            return Err(reader.error(table.span(), message));
        }
        project.links.push(Arc::new(link));
    }
    Ok(project)
}

/// A project that was written on Windows means the same elsewhere.
fn slashed(path: &str) -> String {
    path.replace('\\', "/")
}

struct Reader<'a> {
    path: &'a Path,
    text: &'a str,
}

impl Reader<'_> {
    fn line(&self, span: Option<Range<usize>>) -> usize {
        let before = self.text.bytes().take(span.map_or(0, |span| span.start));
        before.filter(|&byte| byte == b'\n').count() + 1
    }

    fn place(&self, span: Option<Range<usize>>) -> String {
        format!("{}:{}", shown(self.path).display(), self.line(span))
    }

    fn error(&self, span: Option<Range<usize>>, message: impl Display) -> ProjectError {
        ProjectError(format!("{}: {message}", self.place(span)))
    }

    fn folder(&self) -> PathBuf {
        shown(self.path).parent().map(Path::to_owned).unwrap_or_default()
    }

    fn tables<'t>(&self, top: &'t Table, key: &str) -> Read<Vec<&'t Table>> {
        let Some(item) = top.get(key) else { return Ok(Vec::new()) };
        let mistake = || self.error(key_span(top, key), format!("start each one with [[{key}]]"));
        Ok(item.as_array_of_tables().ok_or_else(mistake)?.iter().collect())
    }

    fn rule(&self, table: &Table, top: &Layer) -> Read<Rule> {
        let missing = || self.error(table.span(), "[[shaders]] needs `match`, such as \"post/*\"");
        let patterns = strings(table.get("match").ok_or_else(missing)?).and_then(|globs| {
            let parse = |glob: &str| {
                Pattern::new(slashed(glob).trim_start_matches("./"))
                    .map_err(|error| format!("`{glob}` is no glob: {}", error.msg))
            };
            globs.into_iter().map(parse).collect()
        });
        let patterns = patterns.map_err(|it| self.error(key_span(table, "match"), it))?;
        Ok(Rule { patterns, layer: self.layer(table, &["match"], top)? })
    }

    fn layer(&self, table: &Table, other_keys: &[&str], below: &Layer) -> Read<Layer> {
        let mut layer = Layer::default();
        for (key, item) in table.iter().filter(|(key, _)| !other_keys.contains(key)) {
            let span = key_span(table, key);
            let at = |message: String| self.error(span.clone(), format!("{key}: {message}"));
            let flag = || item.as_bool().ok_or_else(|| at("expected true or false".into()));
            match key {
                "profile" => layer.profile = Some(string(item).and_then(named).map_err(at)?),
                "features" => layer.features = Some(list(item).map_err(at)?),
                "allow" => {
                    let each: Vec<Allowed> = list(item).map_err(at)?;
                    layer.allow = Some(each.iter().flat_map(Allowed::iter).collect());
                }
                "limits" => {
                    let read = |name| NamedLimits::read(Path::new(&slashed(name)), &self.folder());
                    layer.limits = Some(string(item).and_then(read).map_err(at)?);
                }
                "root-signature" => {
                    let place = self.place(span.clone());
                    let read =
                        |name| RootSignatureFile::read(self.folder().join(slashed(name)), place);
                    layer.root_signature = Some(string(item).and_then(read).map_err(at)?);
                }
                "pdb-paths" => {
                    let folders = strings(item).map_err(at)?.into_iter();
                    layer.pdb_paths = folders.map(|it| self.folder().join(slashed(it))).collect();
                }
                "array-length" => layer.array_length = Some(length(item).map_err(at)?),
                "zero-draw-start" => layer.zero_draw_start = Some(flag()?),
                "dual-source" => layer.dual_source = Some(flag()?),
                "relaxed" => layer.relaxed = Some(flag()?),
                "plain" => layer.plain = Some(flag()?),
                "emulation" => layer.emulation = Some(flag()?),
                "formats" => {
                    layer.formats = self.map(table, key, |of, it| of.format(string(it)?))?
                }
                "bounds" => {
                    layer.bounds =
                        self.map(table, key, |of, it| of.bound(it.as_value().and_then(number)))?;
                }
                "slots" => layer.slots = self.map(table, key, |_, it| length(it))?,
                "bindings" => layer.bindings = self.map(table, key, |_, it| binding(it))?,
                _ => {
                    let known = format!("{}, {OPTION_KEYS}", other_keys.join(", "));
                    return Err(self.unknown(table, key, &known));
                }
            }
        }
        if layer.features.iter().flatten().any(|&it| it == FeatureChoice::DUAL_SOURCE) {
            layer.dual_source.get_or_insert(true);
        }
        let profile = layer.profile.or(below.profile);
        if let Some(feature) = (Layer { profile, ..layer.clone() }).foreign_feature() {
            let message =
                format!("`{}` is an extension of wgpu that no browser has", feature.name());
            return Err(self.error(key_span(table, "features"), message));
        }
        Ok(layer)
    }

    fn unknown(&self, table: &Table, key: &str, known: &str) -> ProjectError {
        self.error(key_span(table, key), format!("unknown key `{key}`; expected one of: {known}"))
    }

    fn map<T>(
        &self,
        parent: &Table,
        name: &str,
        value: impl Fn(&ResourceKey, &Item) -> Result<T, String>,
    ) -> Read<BTreeMap<ResourceKey, T>> {
        let mistake = || self.error(key_span(parent, name), format!("{name}: expected a table"));
        let table = parent.get(name).and_then(Item::as_table_like).ok_or_else(mistake)?;
        let entry = |(key, item): (&str, &Item)| {
            let entry = key.parse().and_then(|of| value(&of, item).map(|value| (of, value)));
            entry.map_err(|it| self.error(key_span(table, key), format!("{name}.{key}: {it}")))
        };
        table.iter().map(entry).collect()
    }

    fn link(&self, table: &Table) -> Read<Link> {
        if let Some((key, _)) = table.iter().find(|(key, _)| !LINK_KEYS.contains(key)) {
            return Err(self.unknown(table, key, &LINK_KEYS.join(", ")));
        }
        let text = |key: &str| {
            let text = table.get(key).map(string).transpose();
            text.map_err(|it| self.error(key_span(table, key), format!("{key}: {it}")))
        };
        let stage = |stage: Stage| {
            let missing = || self.error(table.span(), format!("[[link]] needs `{stage}`, a file"));
            let path = self.folder().join(slashed(text(stage.name())?.ok_or_else(missing)?));
            let entry = text(&format!("{stage}-entry"))?.map(str::to_owned);
            Ok(LinkedStage { stage, file: paths::real(locate(&path).0), path, entry })
        };
        let stages = [stage(Stage::Vertex)?, stage(Stage::Pixel)?];
        let stems = stages.each_ref().map(|it| it.path.file_stem().unwrap_or_default().display());
        let unnamed = format!("{}-{}", stems[0], stems[1]);
        Ok(Link {
            name: text("name")?.map_or(unnamed, str::to_owned),
            project: shown(self.path),
            line: self.line(table.span()),
            stages,
        })
    }
}

/// From the current folder, if it is inside.
fn shown(path: &Path) -> PathBuf {
    let current = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(current).unwrap_or(path).to_owned()
}

fn key_span(table: &dyn TableLike, key: &str) -> Option<Range<usize>> {
    table.key(key)?.span()
}

fn string(item: &Item) -> Result<&str, String> {
    item.as_str().filter(|it| !it.is_empty()).ok_or_else(|| "expected text in quotes".into())
}

/// One string, or a list of them.
fn strings(item: &Item) -> Result<Vec<&str>, String> {
    let all = match item.as_array() {
        Some(array) => array.iter().map(Value::as_str).collect(),
        None => item.as_str().map(|one| vec![one]),
    };
    all.ok_or_else(|| "expected text in quotes, or a list of such".into())
}

fn named<T: FromStr<Err: Display>>(name: &str) -> Result<T, String> {
    name.parse().map_err(|error: T::Err| error.to_string())
}

fn list<T: FromStr<Err: Display>>(item: &Item) -> Result<Vec<T>, String> {
    strings(item)?.into_iter().map(named).collect()
}

fn number(value: &Value) -> Option<u32> {
    value.as_integer()?.try_into().ok()
}

fn length(item: &Item) -> Result<u32, String> {
    let length = item.as_value().and_then(number).filter(|it| (1..=MAX_LENGTH).contains(it));
    length.ok_or_else(|| format!("expected a whole number from 1 to {MAX_LENGTH}"))
}

fn binding(item: &Item) -> Result<[u32; 2], String> {
    let numbers: Option<Vec<_>> = item.as_array().and_then(|it| it.iter().map(number).collect());
    numbers.and_then(|it| it.try_into().ok()).ok_or_else(|| "expected [group, binding]".into())
}
