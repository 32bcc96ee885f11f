//! YAML nodes that know their line, and errors that name it.

use saphyr::{MarkedYaml, ScanError, YamlData, YamlLoader};
use saphyr_parser::{Event, Parser, SpannedEventReceiver};

use super::number;
use crate::run::InputError;
use crate::run::description::Line;

/// Dropping a node recurses on its depth. A description needs 8 levels.
const MAX_DEPTH: usize = 32;

pub type Result<T> = std::result::Result<T, InputError>;

/// Makes YAML of what LLVM's reader also takes, keeping each line in its place:
/// within `[...]` or `{...}` any indentation and doubled commas.
pub fn normalise(text: &str) -> Result<String> {
    let mut normal = String::with_capacity(text.len());
    let (mut depth, mut indent, mut is_after_comma) = (0usize, 0, false);
    for (number, mut line) in (1..).zip(text.lines()) {
        if depth == 0 {
            indent = (line.len() - line.trim_start_matches([' ', '-']).len()).min(4 * MAX_DEPTH);
        } else {
            normal.extend(std::iter::repeat_n(' ', indent + 1));
            line = line.trim_start();
        }
        let (mut quote, mut previous) = (None, ' ');
        for character in line.chars() {
            let starts_token = previous.is_whitespace() || "[{,".contains(previous);
            match (quote, character) {
                (Some(open), _) => quote = quote.filter(|_| character != open),
                (None, '#') if previous.is_whitespace() => break,
                (None, ',') if depth > 0 && is_after_comma => continue,
                (None, '"' | '\'') if starts_token => quote = Some(character),
                (None, '[' | '{') if starts_token => depth += 1,
                (None, ']' | '}') => depth = depth.saturating_sub(1),
                _ => {}
            }
            // The parser reads to the end of the brackets before it tells of the first.
            if depth > MAX_DEPTH {
                return Err(too_deep(Line(number)));
            }
            normal.push(character);
            is_after_comma = character == ',' || is_after_comma && character.is_whitespace();
            previous = character;
        }
        normal.push('\n');
    }
    Ok(normal)
}

fn too_deep(line: Line) -> InputError {
    line.error(format!("this nests more than {MAX_DEPTH} deep"))
}

/// The first document, with every scalar left as text.
pub fn load(text: &str) -> Result<MarkedYaml<'_>> {
    let last_line = text.lines().count().max(1);
    let malformed = |error: &ScanError| {
        Line(error.marker().line().min(last_line))
            .error(format!("this is not YAML: {}", error.info()))
    };
    let mut loader = YamlLoader::<MarkedYaml>::default();
    loader.early_parse(false);
    let mut depth = 0;
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| malformed(&error))?;
        let line = Line(span.start.line());
        match event {
            Event::SequenceStart(..) | Event::MappingStart(..) => depth += 1,
            Event::SequenceEnd | Event::MappingEnd => depth -= 1,
            Event::Alias(_) => return Err(line.error("a description cannot use aliases")),
            _ => {}
        }
        if depth > MAX_DEPTH {
            return Err(too_deep(line));
        }
        let is_last = event == Event::DocumentEnd;
        loader.on_event(event, span);
        if let Some(error) = loader.error() {
            return Err(malformed(error));
        }
        if is_last {
            break;
        }
    }
    loader.into_documents().pop().ok_or_else(|| Line(1).error("the description is empty"))
}

/// Puts `section` in the place of a top-level key and its value, if `text` has that key.
pub fn replace_section(text: &str, key: &str, section: &str) -> String {
    let parts = around_section(text, key);
    parts.map_or_else(|| text.to_owned(), |[before, _, after]| before + section + &after)
}

/// The same, but a key that is missing is added after `Shaders`.
pub fn set_section(text: &str, key: &str, section: &str) -> String {
    match around_section(text, "Shaders").filter(|_| around_section(text, key).is_none()) {
        Some([before, own, after]) => format!("{before}{}\n{section}{after}", own.trim_end()),
        None => replace_section(text, key, section),
    }
}

/// The text before a top-level key, the key with its value, and the rest.
fn around_section(text: &str, key: &str) -> Option<[String; 3]> {
    let normal = normalise(text).ok()?;
    let MarkedYaml { data: YamlData::Mapping(top), .. } = load(&normal).ok()? else { return None };
    let mut keys = top.keys().map(|it| Node::new(it, "")).skip_while(|it| it.scalar() != Some(key));
    let first = keys.next()?;
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let start = (first.line.0 - 1).min(lines.len());
    let is_last = |line: &&str| line.starts_with("...") || line.starts_with("---");
    let document_end = lines[start..].iter().position(is_last).map_or(lines.len(), |at| start + at);
    let mut end =
        keys.next().map_or(document_end, |next| next.line.0 - 1).clamp(start, lines.len());
    // Comments at the margin belong to what follows.
    while end > start && (lines[end - 1].starts_with('#') || lines[end - 1].trim().is_empty()) {
        end -= 1;
    }
    Some([&lines[..start], &lines[start..end], &lines[end..]].map(|it| it.concat()))
}

/// Where the top-level keys start, unless `absent` is among them.
pub fn first_key_line(text: &str, absent: &str) -> Option<Line> {
    let normal = normalise(text).ok()?;
    let document = load(&normal).ok()?;
    let YamlData::Mapping(top) = &document.data else { return None };
    let first = Node::new(top.keys().next()?, "").line;
    Node::new(&document, "").member(absent).is_none().then_some(first)
}

/// A value, and the key that it stands under.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    yaml: &'a MarkedYaml<'a>,
    key: &'a str,
    pub line: Line,
}

impl<'a> Node<'a> {
    pub fn new(yaml: &'a MarkedYaml<'a>, key: &'a str) -> Self {
        Self { yaml, key, line: Line(yaml.span.start.line().max(1)) }
    }

    pub fn expected(self, what: &str) -> InputError {
        let found = match self.scalar() {
            Some(_) if self.is_null() => "nothing".into(),
            Some(text) => quoted(text),
            None if self.yaml.data.is_sequence() => "a list".into(),
            None => "a mapping".into(),
        };
        self.line.error(format!("{}: expected {what}, found {found}", self.key))
    }

    fn scalar(self) -> Option<&'a str> {
        match &self.yaml.data {
            YamlData::Representation(text, ..) => Some(text),
            YamlData::Sequence(_) | YamlData::Mapping(_) => None,
            _ => Some(""),
        }
    }

    fn is_null(self) -> bool {
        matches!(self.scalar(), Some("" | "~" | "null"))
    }

    pub fn text(self) -> Result<&'a str> {
        self.scalar().filter(|_| !self.is_null()).ok_or_else(|| self.expected("a name"))
    }

    pub fn parsed<T>(self, what: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        self.scalar().and_then(parse).ok_or_else(|| self.expected(what))
    }

    pub fn integer(self, min: u32, max: u32) -> Result<u32> {
        let value = self.scalar().and_then(number::integer).and_then(|it| it.try_into().ok());
        let value = value.filter(|value| (min..=max).contains(value));
        value.ok_or_else(|| self.expected(&format!("a whole number from {min} to {max}")))
    }

    pub fn count(self) -> Result<u32> {
        self.integer(0, u32::MAX)
    }

    pub fn float(self) -> Result<f64> {
        self.parsed("a number", number::double)
    }

    pub fn flag(self) -> Result<bool> {
        self.parsed("true or false", |text| text.to_lowercase().parse().ok())
    }

    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Result<T> {
        let found = choices.iter().find(|(name, _)| Some(*name) == self.scalar());
        found.map(|&(_, value)| value).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
            self.expected(&format!("one of {}", names.join(", ")))
        })
    }

    /// Reads each item of a list. Nothing counts as an empty list.
    pub fn each<T>(self, mut read: impl FnMut(Self) -> Result<T>) -> Result<Vec<T>> {
        match &self.yaml.data {
            YamlData::Sequence(items) => {
                items.iter().map(|it| read(Self::new(it, self.key))).collect()
            }
            _ if self.is_null() => Ok(Vec::new()),
            _ => Err(self.expected("a list")),
        }
    }

    /// One value of a mapping, whatever its other keys are.
    pub fn member(self, name: &'a str) -> Option<Self> {
        let YamlData::Mapping(mapping) = &self.yaml.data else { return None };
        let found = mapping.iter().find(|it| Self::new(it.0, "").scalar() == Some(name))?;
        Some(Self::new(found.1, name))
    }

    /// A mapping that has no keys but the `known` ones, which spaces separate.
    pub fn fields(self, known: &str) -> Result<Fields<'a>> {
        let mut values = Vec::new();
        match &self.yaml.data {
            YamlData::Mapping(mapping) => {
                for (key, value) in mapping {
                    let key = Self::new(key, self.key);
                    let name = key.text()?;
                    if !known.split_whitespace().any(|known| known == name) {
                        let known = known.split_whitespace().collect::<Vec<_>>().join(", ");
                        return Err(key.expected(&format!("one of the keys {known}")));
                    }
                    values.push(Self { yaml: value, key: name, line: key.line });
                }
            }
            _ if self.is_null() => {}
            _ => return Err(self.expected("a mapping")),
        }
        Ok(Fields { owner: self, values })
    }
}

pub struct Fields<'a> {
    owner: Node<'a>,
    values: Vec<Node<'a>>,
}

impl<'a> Fields<'a> {
    pub fn line(&self) -> Line {
        self.owner.line
    }

    pub fn get(&self, key: &str) -> Option<Node<'a>> {
        self.values.iter().copied().find(|value| value.key == key)
    }

    pub fn required(&self, key: &str) -> Result<Node<'a>> {
        self.get(key).ok_or_else(|| self.missing(&format!("`{key}`")))
    }

    pub fn missing(&self, what: &str) -> InputError {
        self.line().error(format!("{}: {what} is missing", self.owner.key))
    }

    pub fn optional<T>(
        &self,
        key: &str,
        read: impl FnOnce(Node<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// Reads each item of a list that may be left out.
    pub fn each<T>(&self, key: &str, read: impl FnMut(Node<'a>) -> Result<T>) -> Result<Vec<T>> {
        Ok(self.optional(key, |list| list.each(read))?.unwrap_or_default())
    }
}

/// Text from the file, made short and safe to print.
pub fn quoted(text: &str) -> String {
    format!("`{}`", text.chars().take(60).collect::<String>().escape_debug())
}
