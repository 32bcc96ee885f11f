//! Turns any text into an identifier that nothing else in its scope has.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

const MAX_LENGTH: usize = 64;
/// Room for these spares most structs a rehash.
const FEW_NAMES: usize = 7;

/// Each allows more names than the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    #[default]
    Module,
    Function,
    Struct,
}

/// A name's bytes; few need an allocation.
type Key = SmallVec<[u8; 24]>;

/// The names taken in one scope; by default, the module's.
#[derive(Clone, Debug, Default)]
pub struct Names {
    /// Each name, and the next suffix to try when it is asked for again.
    taken: FxHashMap<Key, u32>,
    scope: Scope,
    /// Tells the words that the target's language keeps for itself in a scope.
    is_reserved: Option<fn(&str, Scope) -> bool>,
}

impl Names {
    pub fn avoiding(is_reserved: fn(&str, Scope) -> bool) -> Self {
        Self { is_reserved: Some(is_reserved), ..Self::default() }
    }

    /// A function's scope, in which nothing hides a name of the module.
    pub fn for_function(&self) -> Self {
        self.clone().into_function()
    }

    pub fn into_function(self) -> Self {
        Self { scope: Scope::Function, ..self }
    }

    /// An empty scope for the members of one struct.
    pub fn for_struct(&self) -> Self {
        Self { taken: FxHashMap::default(), scope: Scope::Struct, is_reserved: self.is_reserved }
    }

    fn is_reserved(&self, name: &str) -> bool {
        self.is_reserved.is_some_and(|is_reserved| is_reserved(name, self.scope))
    }

    pub fn is_free(&self, name: &str) -> bool {
        !self.is_reserved(name) && !self.taken.contains_key(name.as_bytes())
    }

    /// Whether claiming `name_hint` would need no suffix.
    pub fn can_give(&self, name_hint: &str) -> bool {
        self.is_free(&identifier(name_hint))
    }

    /// Whether some name starts like `v12`.
    pub fn has_numbered(&self, letter: u8) -> bool {
        self.taken
            .keys()
            .any(|name| matches!(name[..], [first, b'0'..=b'9', ..] if first == letter))
    }

    pub fn claim(&mut self, name_hint: &str) -> String {
        self.claim_in_place(name_hint).into_owned()
    }

    /// As [`Self::claim`], with no copy of a name that is granted as it is.
    pub fn claim_in_place<'a>(&mut self, name_hint: &'a str) -> Cow<'a, str> {
        if self.taken.capacity() == 0 {
            self.taken.reserve(if self.scope == Scope::Struct { FEW_NAMES } else { 4 * FEW_NAMES });
        }
        let stem = identifier(name_hint);
        if self.take(&stem) {
            return stem;
        }
        let mut name = String::with_capacity(stem.len() + 4);
        let mut suffix = self.taken.get(stem.as_bytes()).copied().unwrap_or(1);
        while name.is_empty() || !self.take(&name) {
            name.clear();
            name.extend([&stem, "_", itoa::Buffer::new().format(suffix)]);
            suffix += 1;
        }
        self.taken.insert(Key::from_slice(stem.as_bytes()), suffix);
        name.into()
    }

    /// Takes the name as it is, and tells whether it was free.
    pub fn take(&mut self, name: &str) -> bool {
        if self.is_reserved(name) {
            return false;
        }
        match self.taken.entry(Key::from_slice(name.as_bytes())) {
            Entry::Vacant(free) => _ = free.insert(1),
            Entry::Occupied(_) => return false,
        }
        true
    }
}

/// ASCII only, with single underscores inside, which every target's compiler accepts.
fn identifier(text: &str) -> Cow<'_, str> {
    let mut is_after_underscore = false;
    let fits = |byte: u8| {
        let was_after = std::mem::replace(&mut is_after_underscore, byte == b'_');
        (byte.is_ascii_alphanumeric() | (byte == b'_')) & !(was_after & is_after_underscore)
    };
    let is_one_already = text.len() < MAX_LENGTH
        && text.as_bytes().first().is_some_and(u8::is_ascii_alphabetic)
        && text.bytes().all(fits)
        && !text.ends_with('_');
    if is_one_already {
        return text.into();
    }
    let mut name = String::with_capacity(text.len().min(MAX_LENGTH));
    for word in text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
        if !name.is_empty() {
            name.push('_');
        } else if word.starts_with(|c: char| c.is_ascii_digit()) {
            name.push('n');
        }
        name.push_str(word);
        if name.len() >= MAX_LENGTH {
            name.truncate(MAX_LENGTH);
            name.truncate(name.trim_end_matches('_').len());
            break;
        }
    }
    if name.is_empty() { "unnamed".into() } else { name.into() }
}
