//! Writes one shader's options into `dxlens.toml`, and leaves the rest of the file as it is.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use glob::Pattern;
use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, TableLike, Value};

use super::{Layer, Project, ProjectError, Projects, VERSION, read, read_file};
use crate::dxil::Register;
use crate::files::{paths, write_back};
use crate::profile::{Feature, Features, Limits, Options, Profile};

impl Projects {
    /// Makes `options` those of `shader`, in a table of its own. `named` has the files that they
    /// came from. Without a project file, one is made beside the shader. Gives its path.
    pub fn save(
        &self,
        shader: &Path,
        options: &Options,
        named: &Layer,
    ) -> Result<PathBuf, ProjectError> {
        let candidates = self.candidates(shader);
        let path = candidates.last().filter(|it| it.is_file()).or(candidates.first());
        let path = path.ok_or_else(|| ProjectError("--no-config rules out dxlens.toml".into()))?;
        let failure = |cause: String| ProjectError(format!("{}: {cause}", path.display()));
        let bytes = match path.exists() {
            true => read_file(path).map_err(ProjectError)?,
            false => format!("version = {VERSION}\n").into_bytes(),
        };
        let (before, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
        if is_damaged {
            return Err(failure("it is not UTF-8, so saving would change its text".into()));
        }
        let project = read::parse(path, &before)?;
        let mut document = before.parse::<DocumentMut>().map_err(|it| failure(it.to_string()))?;
        let table = own_table(&mut document, &project, shader);
        let table = table.ok_or_else(|| failure("`shaders` is no list of tables".into()))?;
        write_changes(table, &project, shader, options, named);

        let mut text = document.to_string();
        if before.contains("\r\n") {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        read::parse(path, &text)?;
        write_back(path, path, text.as_bytes()).map_err(|it| failure(it.to_string()))?;
        Ok(path.clone())
    }
}

/// The last table that applies to the shader if it names the shader alone, or else a new one.
fn own_table<'d>(
    document: &'d mut DocumentMut,
    project: &Project,
    shader: &Path,
) -> Option<&'d mut Table> {
    let names = project.names_of(shader);
    let glob = Pattern::escape(&names[0]);
    let last = project.rules.iter().enumerate().rfind(|(_, rule)| rule.matches(&names));
    let own = last.filter(|(_, rule)| matches!(&rule.patterns[..], [it] if it.as_str() == glob));
    let tables = document.entry("shaders").or_insert(ArrayOfTables::new().into());
    let tables = tables.as_array_of_tables_mut()?;
    if own.is_none() {
        tables.push([("match", glob)].into_iter().collect());
    }
    tables.get_mut(own.map_or(project.rules.len(), |(index, _)| index))
}

fn write_changes(
    table: &mut Table,
    project: &Project,
    shader: &Path,
    new: &Options,
    named: &Layer,
) {
    let known = project.layer(&[shader]);
    let old = Layer { profile: Some(new.profile), ..known.clone() }.applied_to(&Options::default());
    let from_here =
        |file: &Path| paths::relative(&paths::folder_of(&project.path), &paths::real(file));
    if known.profile.unwrap_or_default() != new.profile {
        set(table, "profile", new.profile.name());
    }
    // The adapter's features are those of one machine.
    let features = new.allowed_features();
    if new.profile == Profile::Browser && old.features != features {
        let is_all = features == Features::webgpu();
        let names: Array = match is_all {
            true => ["all"].into_iter().collect(),
            false => features.iter().map(Feature::name).collect(),
        };
        set(table, "features", names);
        // To name this feature would turn the blend on.
        if !is_all && features.contains(Feature::DualSourceBlending) {
            set(table, "dual-source", new.dual_source);
        }
    }
    if old.limits != new.limits {
        let preset = if new.limits == Limits::default() { "default" } else { "desktop" };
        let file = named.limits.as_ref().and_then(|it| it.file.as_deref());
        set(table, "limits", file.map_or(preset.to_owned(), from_here));
    }
    if old.allow != new.allow {
        set(table, "allow", new.allow.iter().map(|code| code.name()).collect::<Array>());
    }
    let signature = |layer: &Layer| layer.root_signature.as_ref().map(|it| from_here(&it.path));
    if let Some(file) = signature(named).filter(|it| Some(it) != signature(&known).as_ref()) {
        set(table, "root-signature", file);
    }
    if let Some(length) = new.array_length.filter(|_| old.array_length != new.array_length) {
        set(table, "array-length", i64::from(length));
    }
    for (key, old, new) in [
        ("zero-draw-start", old.zero_draw_start, new.zero_draw_start),
        ("dual-source", old.dual_source, new.dual_source),
        ("relaxed", old.relaxed, new.relaxed),
        ("plain", old.plain, new.plain),
        ("emulation", old.emulation, new.emulation),
    ] {
        if old != new {
            set(table, key, new);
        }
    }
    let [old_formats, new_formats] = [&old, new].map(|it| by_key(&it.formats, &it.formats_by_name));
    set_each(table, "formats", &old_formats, &new_formats, |format| format.name().into());
    let [old_bounds, new_bounds] = [&old, new].map(|it| by_key(&it.bound, &it.bounds_by_name));
    set_each(table, "bounds", &old_bounds, &new_bounds, |bound| i64::from(bound).into());
}

fn by_key<T: Copy>(
    registers: &BTreeMap<Register, T>,
    names: &BTreeMap<String, T>,
) -> BTreeMap<String, T> {
    let registers = registers.iter().map(|(register, &value)| (register.to_string(), value));
    registers.chain(names.clone()).collect()
}

/// A comment after the old value stays.
fn set(table: &mut dyn TableLike, key: &str, value: impl Into<Value>) {
    let mut value = value.into();
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(key, Item::Value(value))),
    }
}

fn set_each<T: Copy + PartialEq>(
    parent: &mut Table,
    name: &str,
    old: &BTreeMap<String, T>,
    new: &BTreeMap<String, T>,
    spell: impl Fn(T) -> Value,
) {
    if old == new {
        return;
    }
    let item = parent.entry(name).or_insert(Item::Value(InlineTable::new().into()));
    let Some(table) = item.as_table_like_mut() else { return };
    for key in old.keys().filter(|&key| !new.contains_key(key)) {
        table.remove(key);
    }
    for (key, &value) in new.iter().filter(|&(key, value)| old.get(key) != Some(value)) {
        set(table, key, spell(value));
    }
}
