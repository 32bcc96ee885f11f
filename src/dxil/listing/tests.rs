use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::*;
use crate::bitcode::read_program;
use crate::container::{Container, FourCc, Program, ReadError};

const SOURCE: &str = include_str!("../../../fixtures/reader/instructions.ll");
const INSTRUCTIONS: &[u8] = include_bytes!("../../../fixtures/reader/instructions.dxil");
const PARTS: &[u8] = include_bytes!("../../../fixtures/reader/parts.dxil");
const LIBRARY: &[u8] = include_bytes!("../../../fixtures/reader/library.dxil");
const SWITCH: &[u8] = include_bytes!("../../../fixtures/cases/switch-in-loop.dxil");
const VECTORS: &[u8] = include_bytes!("../../../fixtures/cases/vectors-sm69.dxil");

fn module(file: &[u8], fourcc: FourCc) -> Module {
    let container = Container::parse(file).expect("a container");
    let program = Program::parse(container.part(fourcc).expect("the part")).expect("a program");
    read_program(&program).expect("a module")
}

#[test]
fn assembled_text_is_listed_as_it_was_written() {
    let listing = Listing::new(&module(INSTRUCTIONS, FourCc::DXIL));
    let listed: Vec<_> = listing.text().lines().collect();
    assert_eq!(listed, SOURCE.lines().skip(1).collect::<Vec<_>>());
}

#[test]
fn lines_and_ids_lead_to_each_other() {
    let module = module(INSTRUCTIONS, FourCc::DXIL);
    let listing = Listing::new(&module);
    assert!(listing.lines().map(|line| line.text).eq(listing.text().lines()));
    for (index, line) in listing.lines().enumerate() {
        match line.kind {
            LineKind::Function(id) => assert_eq!(listing.function_line(id), Some(index)),
            LineKind::Block(..) => assert!(line.text.contains(':'), "{}", line.text),
            LineKind::Instruction(id, inst) => {
                assert!(
                    listing.instruction_lines(id, inst).is_some_and(|lines| lines.contains(&index))
                );
            }
            LineKind::Other => assert!(!line.text.starts_with("  ")),
        }
    }

    let flow = module.function_ids().find(|&id| module[id].name == "flow").expect("the function");
    assert_eq!(listing.instruction(flow, InstId(3)), Some("%3 = trunc i64 %2 to i32"));
    assert_eq!(listing.instruction_lines(flow, InstId(5)).map(|lines| lines.len()), Some(4));
    assert_eq!(listing.value_name(flow, Operand::Inst(InstId(7))), Some("%next"));
    assert_eq!(listing.value_name(flow, Operand::Inst(InstId(0))), None);
    assert_eq!(listing.block_name(flow, BlockId(3)), Some("%5"));
    assert_eq!(listing.instruction(flow, InstId(99)), None);
}

#[test]
fn a_call_shows_its_op_and_its_place_in_the_source() {
    let listing = Listing::new(&module(PARTS, FourCc::ILDB));
    let sample = listing.lines().find(|line| line.text.contains("; Sample(srv,sampler,"));
    assert!(sample.expect("the call").text.ends_with("; line:17 col:12"));
    assert!(listing.text().contains("!DISubprogram(scope: "));
    assert!(listing.text().contains("call void @llvm.dbg.value(metadata float %"));
}

/// Sums up every part and lists every module; returns what went wrong.
fn read_everything(file: &[u8]) -> Vec<ReadError> {
    let container = match Container::parse(file) {
        Ok(container) => container,
        Err(error) => return vec![error],
    };
    let mut errors = container.damage.clone();
    errors.extend(container.parts.iter().filter_map(|part| part.summary().err()));
    for program in
        [container.program()].into_iter().chain(container.part(FourCc::ILDB).map(Program::parse))
    {
        match program.and_then(|program| read_program(&program)) {
            Ok(module) => assert!(Listing::new(&module).text().starts_with("target datalayout")),
            Err(error) => errors.push(error),
        }
    }
    errors
}

#[test]
fn damage_is_reported_with_its_offset_and_never_panics() {
    const ROUNDS: usize = 300;
    let mut rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    for original in [INSTRUCTIONS, PARTS, LIBRARY, SWITCH, VECTORS] {
        assert_eq!(read_everything(original), []);
        let mut noticed = 0;
        for round in 0..ROUNDS {
            let mut file = original.to_vec();
            let at = rng.next_u32() as usize % file.len();
            match round % 4 {
                0 => file[at] = rng.next_u32() as u8,
                1 => file[at..].iter_mut().take(4).for_each(|byte| *byte = 0xFF),
                _ => file[at] ^= 1 << (rng.next_u32() % 8),
            }
            let errors = read_everything(&file);
            assert!(
                errors.iter().all(|error| error.offset <= file.len() && !error.cause.is_empty())
            );
            noticed += usize::from(!errors.is_empty());
        }
        assert!(noticed > ROUNDS / 10, "only {noticed} damaged files were refused");
    }
}

#[test]
fn bitcode_that_is_cut_short_is_refused() {
    let program =
        Container::parse(SWITCH).and_then(|container| container.program()).expect("the code");
    for length in 0..program.bitcode.len() {
        let error = read_program(&Program { bitcode: &program.bitcode[..length], ..program })
            .expect_err("a refusal");
        assert!(
            (0..=length).contains(&(error.offset - program.bitcode_offset)),
            "{length}: {error}"
        );
    }
}
