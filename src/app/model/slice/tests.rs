use super::*;
use crate::app::model::{HlslText, Shader, Source};
use crate::dxil::debug::FileId;

/// The labels, such as `// A`, of the source's lines that the slice of one line leaves lit.
fn labels(label: char, direction: Direction) -> String {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/debug/slices.dxil");
    let source = Source::Path(path.into());
    let text = HlslText::new(
        Shader::load(&source, &Default::default(), &Default::default(), None).unwrap(),
    );
    let (file, code) = (&text.files[0], &text.files[0].code);
    let label_of = |line: &str| line.rsplit_once("// ")?.1.parse::<char>().ok();
    let line =
        (0..code.line_count()).find(|&line| label_of(code.line(line)) == Some(label)).unwrap();
    let all = slice(
        &text.shader.document,
        &file.instructions(line..line + 1).collect::<Vec<_>>(),
        direction,
    );
    let lit = text.own_spans_of(&all, FileId(0)).into_iter();
    let found: std::collections::BTreeSet<_> =
        lit.filter_map(|span| label_of(&code.as_str()[span])).collect();
    found.into_iter().collect()
}

#[test]
fn a_phi_depends_on_its_values_and_on_the_branch_that_picks_one() {
    assert_eq!(labels('E', Direction::Backward), "ABCDE");
    assert_eq!(labels('C', Direction::Forward), "CDE");
}

#[test]
fn a_load_depends_on_the_stores_that_can_come_before_it() {
    assert_eq!(labels('I', Direction::Backward), "FHI");
    assert_eq!(labels('F', Direction::Forward), "FHI");
    assert_eq!(labels('G', Direction::Forward), "G");
    assert_eq!(labels('J', Direction::Forward), "J");
}

#[test]
fn a_loop_brings_round_later_stores_and_its_own_test() {
    assert_eq!(labels('L', Direction::Backward), "KLM");
}

#[test]
fn a_store_to_a_local_cell_hides_the_one_before_it() {
    assert_eq!(labels('P', Direction::Backward), "NOP");
    assert_eq!(labels('O', Direction::Forward), "OPR");
    assert_eq!(labels('N', Direction::Forward), "NP");
}
