//! Modules that DXC never writes, built record by record.

use super::*;
use crate::container::{ShaderKind, Version};

/// Each record is its code, then its fields.
type Records<'a> = &'a [&'a [u64]];

#[derive(Default)]
struct Writer(Vec<bool>);

impl Writer {
    fn fixed(&mut self, value: u64, width: u32) {
        self.0.extend((0..width).map(|bit| value >> bit & 1 != 0));
    }

    fn variable(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(value | more, width);
            value /= more;
        }
        self.fixed(value, width);
    }

    fn align(&mut self) {
        self.0.resize(self.0.len().next_multiple_of(32), false);
    }

    fn records(&mut self, records: Records) {
        for record in records {
            self.fixed(3, 2);
            self.variable(record[0], 6);
            self.variable(record.len() as u64 - 1, 6);
            record[1..].iter().for_each(|&field| self.variable(field, 6));
        }
    }

    fn read(&self, read: fn(&Program) -> Result<Module, ReadError>) -> Result<Module, ReadError> {
        let byte =
            |bits: &[bool]| bits.iter().rev().fold(0, |byte, &bit| byte << 1 | u8::from(bit));
        let version = Version { major: 1, minor: 0 };
        read(&Program {
            kind: ShaderKind::Compute,
            shader_model: version,
            dxil_version: version,
            bitcode: &self.0.chunks(8).map(byte).collect::<Vec<_>>(),
            bitcode_offset: BITCODE_OFFSET,
        })
    }

    /// Its entries have ids of two bits, as those of the block around it.
    fn block(&mut self, id: u64, fill: impl FnOnce(&mut Writer)) {
        self.wide_block(id, 2, fill);
    }

    fn wide_block(&mut self, id: u64, width: u32, fill: impl FnOnce(&mut Writer)) {
        let mut inner = Writer::default();
        fill(&mut inner);
        inner.fixed(0, width);
        inner.align();
        self.fixed(1, 2);
        self.variable(id, 8);
        self.variable(width.into(), 4);
        self.align();
        self.fixed(inner.0.len() as u64 / 32, 32);
        self.0.append(&mut inner.0);
    }
}

/// A module with types 0 `void`, 1 `i32`, 2 `i32*`, 3 `void (i32*, i32)` and one such function.
/// Its values are the function, the constants and then the two arguments.
#[derive(Default)]
struct Sketch<'a> {
    more_types: Records<'a>,
    constants: Records<'a>,
    metadata: Records<'a>,
    body: Option<Records<'a>>,
    attachments: Records<'a>,
}

const ONE_BLOCK: &[u64] = &[1, 1];
const RETURN: &[u64] = &[10];
const BITCODE_OFFSET: usize = 100;

impl Sketch<'_> {
    fn read(&self) -> Result<Module, ReadError> {
        self.write().read(read_program)
    }

    fn write(&self) -> Writer {
        let mut file = Writer::default();
        file.fixed(0xDEC0_4342, 32);
        file.block(block::MODULE, |module| {
            module.records(&[&[1, 1]]);
            module.block(99, |unknown| unknown.fixed(u64::MAX, 64));
            module.block(block::TYPES, |types| {
                types.records(&[&[2], &[7, 32], &[8, 1, 0], &[21, 0, 0, 2, 1]]);
                types.records(self.more_types);
            });
            module.records(&[&[8, 3, 0, 0, 0, 0, 0]]);
            module.block(block::CONSTANTS, |block| block.records(self.constants));
            module.block(block::METADATA, |block| block.records(self.metadata));
            module.block(block::FUNCTION, |function| {
                function.records(self.body.unwrap_or(&[ONE_BLOCK, RETURN]));
                function.block(block::ATTACHMENTS, |block| block.records(self.attachments));
            });
        });
        file
    }

    fn body(&self) -> Body {
        self.read().expect("a module").functions.remove(0).body.expect("a body")
    }

    #[track_caller]
    fn is_refused(&self, cause: &str) {
        let error = self.read().expect_err("a refusal");
        assert!(error.cause.contains(cause), "{error}");
    }
}

fn with_body(body: Records) -> Sketch {
    Sketch { body: Some(body), ..Sketch::default() }
}

#[test]
fn faulty_bodies_are_refused() {
    let ahead = u64::from(u32::MAX);
    with_body(&[ONE_BLOCK, &[2, 1, 1, 0]]).is_refused("no terminator");
    with_body(&[&[1, 1 << 30], RETURN]).is_refused("declares 1073741824 blocks but has 1");
    with_body(&[ONE_BLOCK, &[11, 1]]).is_refused("block 1 does not exist");
    with_body(&[ONE_BLOCK, &[2, 1, ahead, 0], RETURN]).is_refused("value 4 does not exist");
    with_body(&[ONE_BLOCK, &[2, 1, 2, 0], RETURN])
        .is_refused("operands of `add` have the wrong types");
    with_body(&[ONE_BLOCK, &[2, 2, 2, 0], RETURN])
        .is_refused("operands of `add` have the wrong types");
    with_body(&[ONE_BLOCK, &[34, 0, 0, 3, 1, 2], RETURN])
        .is_refused("operands of `call` have the wrong types");
    with_body(&[ONE_BLOCK, &[34, 0, 0, 3, 0, 1], &[2, 1, 1, 0], RETURN])
        .is_refused("operands of `call` have the wrong types");
    with_body(&[ONE_BLOCK, &[3, 1, 9, 0], RETURN]).is_refused("type 9 does not exist");
    with_body(&[ONE_BLOCK, &[26, 1, 0], RETURN]).is_refused("has no member 0");
    with_body(&[ONE_BLOCK, &[10, 1]]).is_refused("returns another type");
    with_body(&[ONE_BLOCK, &[2, 1]]).is_refused("too few fields");
}

#[test]
fn a_fault_found_late_is_placed_at_its_instruction() {
    let bit = with_body(&[ONE_BLOCK, &[2, 1, 1, 0], RETURN]).body().insts[0].bit;
    let error = with_body(&[ONE_BLOCK, &[2, 1, 2, 0], RETURN]).read().expect_err("a refusal");
    assert_eq!(error.offset, BITCODE_OFFSET + bit as usize / 8);
    assert!(error.cause.ends_with(&format!("(bit {bit} of the bitcode)")));
}

#[test]
fn faulty_constants_and_metadata_are_refused() {
    let with_constants = |constants| Sketch { constants, ..Sketch::default() };
    with_constants(&[&[10, 0, 2, 2], &[10, 0, 1, 1]]).is_refused("cycle");
    with_constants(&[&[10, 0, 7, 7]]).is_refused("one that does not exist");
    with_constants(&[&[6, 0]]).is_refused("does not suit its type");
    Sketch { metadata: &[&[3, 2]], ..Sketch::default() }.is_refused("metadata 1 does not exist");
    Sketch { metadata: &[&[2, 1, 5]], ..Sketch::default() }.is_refused("value 5 does not exist");
    Sketch { attachments: &[&[11, 1, 0, 0]], ..Sketch::default() }
        .is_refused("instruction that does not");
}

#[test]
fn types_are_bounded() {
    let refuses = |record: fn(u64) -> Vec<u64>, cause| {
        let chain: Vec<_> = [1].into_iter().chain(4..100).map(record).collect();
        let more_types = &chain.iter().map(Vec::as_slice).collect::<Vec<_>>();
        Sketch { more_types, ..Sketch::default() }.is_refused(cause);
    };
    refuses(|inner| vec![11, 1, inner], "nest more than 64 deep");
    refuses(|inner| vec![20, 0, inner, inner], "too many members");
    Sketch { more_types: &[&[20, 0, 4]], ..Sketch::default() }.is_refused("type 4 does not exist");
}

#[test]
fn the_older_records_of_other_writers_are_read() {
    let (cmpxchg, gep, store): (&[u64], &[u64], &[u64]) =
        (&[37, 2, 1, 1, 0, 5, 1], &[30, 3, 1], &[24, 1, 2, 3, 0]);
    let body = Sketch {
        metadata: &[&[3]],
        attachments: &[&[11, 2, 9, 0]],
        ..with_body(&[ONE_BLOCK, cmpxchg, gep, store, RETURN])
    }
    .body();
    let operands = |id| body[InstId(id)].kind.operands().collect::<Vec<_>>();
    let inst = |id| Operand::Inst(InstId(id));

    assert!(matches!(body.insts[0].kind, InstKind::CmpXchg { failure: Ordering::Acquire, .. }));
    assert!(matches!(body.insts[1].kind, InstKind::ExtractValue { .. }));
    assert_eq!(operands(2), [Operand::Arg(0), inst(1)]);
    assert_eq!(operands(3), [inst(2), inst(1)]);
    assert_eq!(body.attachment(InstId(3), MetadataKind(9)), Some(MetadataId(0)));
}

#[test]
fn declarations_are_read_without_the_bodies() {
    let sketch = Sketch {
        constants: &[&[4, 14]],
        metadata: &[&[2, 1, 1], &[4, 110], &[10, 0]],
        ..with_body(&[ONE_BLOCK])
    };
    sketch.is_refused("no block");
    let module = sketch.write().read(read_declarations).expect("a module");
    assert_eq!(module.int(module.named("n")[0]), Some(7));
    assert!(module.functions[0].body.is_none());
}

/// A module of one metadata block, whose entries have ids of three bits.
fn with_metadata(fill: impl FnOnce(&mut Writer)) -> Result<Module, ReadError> {
    let mut file = Writer::default();
    file.fixed(0xDEC0_4342, 32);
    file.block(block::MODULE, |module| module.wide_block(block::METADATA, 3, fill));
    file.read(read_program)
}

/// Starts an abbreviation of `count` items for a metadata string.
fn abbreviate_string(block: &mut Writer, count: u64) {
    block.fixed(2, 3);
    block.variable(count, 5);
    block.fixed(1 | 1 << 1, 9);
}

#[test]
fn a_string_reads_the_same_in_every_encoding() {
    #[derive(Clone, Copy, Debug)]
    enum Form {
        Plain,
        Array(u32),
        Char6,
        Blob,
    }
    let read = |form, text: &[u8]| {
        let module = with_metadata(|block| {
            match form {
                Form::Plain => block.fixed(3 | 1 << 3, 9),
                Form::Array(width) => {
                    abbreviate_string(block, 3);
                    block.fixed(3 << 1 | 1 << 5 | u64::from(width) << 8 | 4 << 13, 16);
                }
                Form::Char6 => {
                    abbreviate_string(block, 3);
                    block.fixed(3 << 1 | 4 << 5 | 4 << 8, 11);
                }
                Form::Blob => {
                    abbreviate_string(block, 2);
                    block.fixed(5 << 1 | 4 << 4, 7);
                }
            }
            block.variable(text.len() as u64, 6);
            let align = |block: &mut Writer| matches!(form, Form::Blob).then(|| block.align());
            align(block);
            text.iter().for_each(|&byte| match form {
                Form::Plain => block.variable(byte.into(), 6),
                Form::Array(width) => block.fixed(byte.into(), width),
                Form::Char6 => block.fixed((byte - b'a').into(), 6),
                Form::Blob => block.fixed(byte.into(), 8),
            });
            align(block);
        });
        module.expect("a module").string(MetadataId(0)).map(str::to_owned)
    };
    let full_bytes = [Form::Plain, Form::Array(8), Form::Array(9), Form::Blob];
    for form in full_bytes.into_iter().chain([Form::Array(7), Form::Char6]) {
        for length in (0..20).chain(245..260) {
            let text: String = ('a'..='z').cycle().take(length).collect();
            assert_eq!(read(form, text.as_bytes()), Some(text), "{form:?}");
        }
    }
    for form in full_bytes {
        let text = read(form, b"word\x01\xc3\xa9 and a half \xc3");
        assert_eq!(text.as_deref(), Some("word\x01é and a half \u{fffd}"), "{form:?}");
    }
}

#[test]
fn text_that_takes_no_bits_is_bounded() {
    let module = with_metadata(|block| {
        abbreviate_string(block, 64);
        (0..63).for_each(|_| block.fixed(1 | u64::from(b'a') << 1, 9));
        (0..2000).for_each(|_| block.fixed(4, 3));
    });
    assert!(module.expect_err("a refusal").cause.contains("repeated too often"));
}
