//! Recovers source names from the Microsoft C++ mangling that libraries use.

/// `\x01?miss@scene@@YAXUPayload@@@Z` gives `scene::miss`. Any other name is returned as it is.
pub fn demangle(symbol: &str) -> String {
    let symbol = symbol.trim_start_matches('\x01');
    let Some(mangled) = symbol.strip_prefix('?') else { return symbol.to_owned() };
    if let Some(template) = mangled.strip_prefix("?$") {
        // The arguments stand between a template's name and its scopes; the name is enough.
        return template.split('@').next().unwrap_or(template).to_owned();
    }
    let mut parts = Vec::new();
    for part in mangled.split('@').take_while(|part| !part.is_empty()) {
        // A digit repeats an earlier part, and has no `@` after it.
        let name = part.trim_start_matches(|c: char| c.is_ascii_digit());
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || c == '_') {
            break;
        }
        parts.push(name);
    }
    if parts.is_empty() {
        return symbol.to_owned();
    }
    parts.reverse();
    parts.join("::")
}

#[cfg(test)]
mod tests {
    use super::demangle;

    #[test]
    fn source_names_are_recovered() {
        for (symbol, name) in [
            ("main", "main"),
            ("\x01?RayGen@@YAXXZ", "RayGen"),
            ("\x01?miss@inner@outer@@YAXUPayload@@@Z", "outer::inner::miss"),
            ("\x01?tile@@3PAV?$vector@M$03@@A.v", "tile"),
            ("\x01?table@?1??main@@YAXXZ@4QBMB", "table"),
            ("\x01??$twice@M@@YAMM@Z", "twice"),
            ("\x01?", "?"),
        ] {
            assert_eq!(demangle(symbol), name);
        }
    }
}
