//! Output may change only together with `TRANSLATOR_VERSION`.

use std::collections::BTreeMap;
use std::fmt::Write;

use sha2::{Digest, Sha256};

use super::{FIXTURES, root, unvalidated};
use crate::{Features, Options, Profile, TRANSLATOR_VERSION};

/// For each fixture, the hash of its container and the hash of its output.
type Hashes = BTreeMap<String, (String, String)>;

fn current() -> Hashes {
    let browser =
        Options { profile: Profile::Browser, features: Features::webgpu(), ..unvalidated() };
    let all_options = [unvalidated(), Options { plain: true, ..unvalidated() }, browser];
    let hashes = FIXTURES.iter().map(|(name, document)| {
        let mut hash = Sha256::new();
        for entry in document.entries() {
            all_options
                .iter()
                .for_each(|options| hash.update(document.translate(entry, options).text()));
        }
        (
            name.clone(),
            (
                document.source_hash()[..12].to_owned(),
                format!("{:x}", hash.finalize())[..16].to_owned(),
            ),
        )
    });
    hashes.collect()
}

fn parse(record: &str) -> (u32, Hashes) {
    let mut lines = record.lines();
    let version =
        lines.next().and_then(|line| line.strip_prefix("translator version ")?.parse().ok());
    let rows = lines.map(|line| line.splitn(3, ' ').collect::<Vec<_>>());
    (
        version.unwrap_or(0),
        rows.map(|row| (row[2].to_owned(), (row[0].to_owned(), row[1].to_owned()))).collect(),
    )
}

/// The fixtures whose container is the same, and whose output is not.
fn changed<'a>(recorded: &Hashes, current: &'a Hashes) -> Vec<&'a str> {
    let differs = |name, (source, output): &(String, String)| {
        recorded.get(name).is_some_and(|old| old.0 == *source && old.1 != *output)
    };
    current
        .iter()
        .filter(|(name, hashes)| differs(*name, hashes))
        .map(|(name, _)| name.as_str())
        .collect()
}

#[test]
fn output_changes_only_with_the_version() {
    let path = root().join("fixtures/output-hashes.txt");
    let ((version, recorded), current) =
        (parse(&std::fs::read_to_string(&path).unwrap()), current());
    let changed = changed(&recorded, &current);
    assert!(
        version < TRANSLATOR_VERSION || changed.is_empty(),
        "raise TRANSLATOR_VERSION, since the output has changed for {changed:#?}"
    );
    if std::env::var_os("DXLENS_BLESS").is_some_and(|value| value == "1") {
        let mut record = format!("translator version {TRANSLATOR_VERSION}\n");
        current.iter().for_each(|(name, (source, output))| {
            writeln!(record, "{source} {output} {name}").unwrap()
        });
        return std::fs::write(path, record).unwrap();
    }
    let is_current = version == TRANSLATOR_VERSION && recorded == current;
    assert!(
        is_current,
        "fixtures/output-hashes.txt is out of date: run this test with DXLENS_BLESS=1"
    );
}

#[test]
fn a_rebuilt_or_new_fixture_is_no_change_of_output() {
    let (_, recorded) = parse("translator version 1\naa 11 same\nbb 22 rebuilt\ncc 33 differs\n");
    let (_, current) =
        parse("translator version 1\naa 11 same\nb2 99 rebuilt\ncc 99 differs\ndd 44 new\n");
    assert_eq!(changed(&recorded, &current), ["differs"]);
}
