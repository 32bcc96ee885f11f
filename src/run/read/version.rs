//! The `Version` of a description. One without it is in the first format, which the suite shares.

use super::yaml::{Node, Result, first_key_line, replace_section};

const NEWEST: u32 = 2;
/// The keys that the second version adds.
const NEW_KEYS: [&str; 9] = [
    "File:",
    "SampleCount:",
    "Payload:",
    "PrimitiveOutputs:",
    "Launches:",
    "MipFilter:",
    "AddressV:",
    "AddressW:",
    "BorderColor:",
];

/// Comes before all else, since a later format may have keys that mean nothing here.
pub fn check(description: Node) -> Result<()> {
    let Some(node) = description.member("Version") else { return Ok(()) };
    match node.integer(1, u32::MAX)? {
        ..=NEWEST => Ok(()),
        later => Err(node.line.error(format!(
            "the description has version {later}, and this dxlens reads up to {NEWEST}; update dxlens"
        ))),
    }
}

/// The text with the newest `Version` if it needs that, in place of its own or before its first key.
/// Other texts get none, since the suite's runner and the first release would reject the key.
pub fn with_version(text: &str) -> String {
    let uncommented = text.lines().filter_map(|line| line.split('#').next());
    let mut words = uncommented.flat_map(|it| it.split([' ', '{', ',']));
    if !words.any(|word| NEW_KEYS.contains(&word)) {
        return text.to_owned();
    }
    let stated = format!("Version: {NEWEST}\n");
    match first_key_line(text, "Version") {
        None => replace_section(text, "Version", &stated),
        Some(line) => {
            let start = text.split_inclusive('\n').take(line.0 - 1).map(str::len).sum();
            let (before, after) = text.split_at(start);
            [before, &stated, after].concat()
        }
    }
}
