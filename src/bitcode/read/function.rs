//! A function block: its basic blocks, debug locations and attachments.

use super::fault::{Read, at, ensure, need};
use super::fields::Fields;
use super::stream::{Entry, Scope, Stream};
use super::{Reader, Value, block, typing};
use crate::bitcode::*;

mod code {
    pub const DECLARE_BLOCKS: u32 = 1;
    pub const SAME_LOCATION: u32 = 33;
    pub const LOCATION: u32 = 35;
    pub const ATTACHMENT: u32 = 11;
}

/// Set in an `InstId` that still holds the file's id of a value defined later.
const FORWARD: u32 = 1 << 31;

/// Low enough that the instructions of plain arithmetic seldom have to move.
const USUAL_INSTRUCTION_BITS: usize = 32;

/// A body as far as it has been read.
#[derive(Default)]
pub struct Draft {
    pub body: Body,
    pub declared_blocks: u32,
    /// The instructions that have a forward operand.
    unresolved: Vec<InstId>,
    /// The instructions whose types were not seen to be right as they were read.
    unchecked: Vec<InstId>,
    /// The records, counted among those of instructions, that became two instructions.
    pub doubled: Vec<u32>,
    location: Option<DebugLocation>,
}

impl Draft {
    fn open_block_start(&self) -> u32 {
        self.body.blocks.last().map_or(0, |block| block.range.end)
    }

    pub fn next_id(&self) -> InstId {
        InstId(self.body.insts.len() as u32)
    }

    /// The next instruction is its terminator.
    pub fn close_block(&mut self) {
        let range = self.open_block_start()..self.next_id().0 + 1;
        self.body.blocks.push(Block { range, name: None });
    }

    /// Has the next instruction's types checked once the function is complete.
    #[inline]
    pub fn check_later(&mut self) {
        let user = self.next_id();
        if self.unchecked.last() != Some(&user) {
            self.unchecked.push(user);
        }
    }

    /// An operand of the next instruction that must have type `ty`.
    #[inline(always)]
    pub fn operand_of(&mut self, ty: TypeId, id: u32, values: &[Value]) -> Read<Operand> {
        let Some(value) = values.get(id as usize) else { return self.forward_operand(id) };
        if value.ty != ty {
            self.check_later();
        }
        Ok(value.operand)
    }

    /// An operand of the next instruction that is not defined yet.
    #[inline(never)]
    pub fn forward_operand(&mut self, id: u32) -> Read<Operand> {
        ensure!(id < FORWARD, "an operand refers to a value before the first");
        let user = self.next_id();
        if self.unresolved.last() != Some(&user) {
            self.unresolved.push(user);
        }
        self.check_later();
        Ok(Operand::Inst(InstId(id | FORWARD)))
    }

    fn locate_last_instruction(&mut self) -> Read<()> {
        let last =
            need!(self.body.insts.len().checked_sub(1), "a debug location has no instruction");
        self.body.locations.resize(last, None);
        self.body.locations.push(self.location);
        Ok(())
    }
}

impl Reader {
    pub(super) fn read_function(&mut self, stream: &mut Stream, scope: Scope) -> Read<()> {
        let id = need!(self.awaiting_body.pop_front(), "there are more bodies than functions");
        self.begin_function_metadata()?;
        let module_values = self.values.len();
        let mut draft = Draft::default();
        let expected = stream.bits_left(&scope) as usize / USUAL_INSTRUCTION_BITS;
        draft.body.insts.reserve(expected);
        draft.unchecked.reserve(expected / 4);
        self.values.reserve(expected);
        draft.body.arg_types = self.module[id].params.to_vec();
        let args = (0..).zip(&draft.body.arg_types);
        self.values.extend(args.map(|(index, &ty)| Value { operand: Operand::Arg(index), ty }));

        loop {
            match stream.next(&scope)? {
                Entry::Record(code) => self.function_record(code, stream, &mut draft)?,
                Entry::Block(inner) => match inner.id {
                    block::CONSTANTS => self.read_constants(stream, inner)?,
                    block::SYMBOLS => self.read_symbols(stream, inner, Some(&mut draft.body))?,
                    block::METADATA => self.read_metadata(stream, inner)?,
                    block::ATTACHMENTS => self.read_attachments(stream, inner, &mut draft)?,
                    _ => stream.skip(&inner),
                },
                Entry::End => break,
            }
        }

        let body = self.finish_body(draft, self.module[id].result)?;
        self.resolve_metadata(Some(id))?;
        self.values.truncate(module_values);
        self.module.functions[id.index()].body = Some(body);
        Ok(())
    }

    #[inline]
    fn function_record(&mut self, code: u32, stream: &Stream, draft: &mut Draft) -> Read<()> {
        let (mut fields, bit) = (Fields(stream.fields()), stream.entry_bit);
        match code {
            code::DECLARE_BLOCKS => {
                ensure!(draft.declared_blocks == 0, "a function declares its blocks twice");
                draft.declared_blocks = fields.u32()?;
                let plausible = draft.body.insts.capacity();
                draft.body.blocks.reserve_exact(plausible.min(draft.declared_blocks as usize));
            }
            code::LOCATION => {
                draft.location = Some(DebugLocation {
                    line: fields.next()? as u32,
                    column: fields.next()? as u32,
                    scope: self.metadata.optional_id(fields.next()?, bit),
                    inlined_at: self.metadata.optional_id(fields.next()?, bit),
                });
                draft.locate_last_instruction()?;
            }
            code::SAME_LOCATION => draft.locate_last_instruction()?,
            _ => self.read_instruction(code, fields, bit, draft)?,
        }
        Ok(())
    }

    fn read_attachments(
        &mut self,
        stream: &mut Stream,
        scope: Scope,
        draft: &mut Draft,
    ) -> Read<()> {
        while let Some(code) = stream.next_record(&scope)? {
            let mut fields = Fields(stream.fields());
            // A record of even length is about the function itself.
            if code != code::ATTACHMENT || fields.0.len().is_multiple_of(2) {
                continue;
            }
            let record = fields.u32()?;
            let extra = draft.doubled.partition_point(|&doubled| doubled <= record);
            let inst = InstId(record.saturating_add(extra as u32));
            ensure!(
                inst < draft.next_id(),
                "metadata is attached to an instruction that does not exist"
            );
            while !fields.is_empty() {
                let kind = MetadataKind(fields.u32()?);
                let node = self.metadata.id(fields.next()?, stream.entry_bit);
                draft.body.attachments.push(Attachment { inst, kind, node });
            }
        }
        Ok(())
    }

    fn finish_body(&self, draft: Draft, result: TypeId) -> Read<Body> {
        ensure!(
            draft.open_block_start() == draft.next_id().0,
            "a function's last block has no terminator"
        );
        let Draft { mut body, declared_blocks, unresolved, unchecked, .. } = draft;
        let found = body.blocks.len();
        ensure!(found != 0, "a function's body has no block");
        ensure!(
            found == declared_blocks as usize,
            "a function declares {declared_blocks} blocks but has {found}"
        );

        for id in unresolved {
            let instruction = &mut body.insts[id.index()];
            at(instruction.bit, self.resolve_operands(&mut instruction.kind))?;
        }
        for instruction in unchecked.into_iter().map(|id| &body[id]) {
            at(instruction.bit, self.check_instruction(&body, instruction, result))?;
        }
        body.attachments.sort_by_key(|attachment| (attachment.inst, attachment.kind));
        Ok(body)
    }

    fn resolve_operands(&self, kind: &mut InstKind) -> Read<()> {
        let mut outcome = Ok(());
        kind.for_each_operand_mut(|operand| match *operand {
            Operand::Inst(InstId(id)) if id & FORWARD != 0 => {
                match self.defined_value((id & !FORWARD).into()) {
                    Ok(value) => *operand = value.operand,
                    Err(fault) => outcome = Err(fault),
                }
            }
            _ => {}
        });
        outcome
    }

    fn check_instruction(
        &self,
        body: &Body,
        instruction: &Instruction,
        result: TypeId,
    ) -> Read<()> {
        if let InstKind::Return { value } = instruction.kind {
            let returned =
                value.map_or(Module::VOID_TYPE, |value| self.module.type_of(body, value));
            ensure!(returned == result, "a function returns another type than it declares");
        }
        typing::check(&self.module, body, &instruction.kind, instruction.ty)
    }
}
