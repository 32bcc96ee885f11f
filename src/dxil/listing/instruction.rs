//! Spells instructions and constant expressions.

use std::fmt::{self, Display, Formatter, from_fn};

use super::Printer;
use super::names::metadata_name;
use super::slots::Node;
use super::value::{alignment, commas, number, when};
use crate::bitcode::*;
use crate::dxil::dx_call;

impl Printer<'_> {
    /// The whole line, with its attachments and its comment.
    pub fn instruction(self, id: InstId) -> impl Display {
        from_fn(move |f| {
            let instruction = &self.body[id];
            f.write_str("  ")?;
            if let Some(name) = self.locals.value(Operand::Inst(id)) {
                write!(f, "{name} = ")?;
            }
            write_opcode(f, &instruction.kind)?;
            self.write_operands(f, instruction)?;
            self.write_attachments(f, id)?;
            if let Some(Ok((op, _))) = dx_call(self.module, &instruction.kind) {
                write!(f, "  ; {}({})", op.name(), op.operands().join(","))?;
            }
            match self.body.location(id) {
                Some(DebugLocation { line, column, .. }) => {
                    write!(f, " ; line:{line} col:{column}")
                }
                None => Ok(()),
            }
        })
    }

    pub fn write_expression(self, f: &mut Formatter, kind: &InstKind, ty: TypeId) -> fmt::Result {
        write_opcode(f, kind)?;
        let operands = self.typed_operands(kind);
        match kind {
            InstKind::Cast { .. } => write!(f, " ({operands} to {})", self.ty(ty)),
            InstKind::GetElementPtr { source, .. } => {
                write!(f, " ({}, {operands})", self.ty(*source))
            }
            _ => write!(f, " ({operands})"),
        }
    }

    fn typed_operands(self, kind: &InstKind) -> impl Display {
        from_fn(move |f| {
            commas(kind.operands().collect::<Vec<_>>().iter().map(|&operand| self.typed(operand)))
                .fmt(f)
        })
    }

    fn label(self, block: BlockId) -> impl Display {
        from_fn(move |f| write!(f, "label {}", self.locals.blocks[block.index()]))
    }

    fn write_operands(self, f: &mut Formatter, instruction: &Instruction) -> fmt::Result {
        let (operands, ty) = (self.typed_operands(&instruction.kind), self.ty(instruction.ty));
        match &instruction.kind {
            InstKind::Binary { lhs, rhs, .. } | InstKind::Compare { lhs, rhs, .. } => {
                write!(f, " {}, {}", self.typed(*lhs), self.value(*rhs))
            }
            InstKind::Cast { .. } => write!(f, " {operands} to {ty}"),
            InstKind::Phi { incoming } => {
                let pair = |&(value, block): &(Operand, BlockId)| {
                    from_fn(move |f| {
                        write!(
                            f,
                            "[ {}, {} ]",
                            self.value(value),
                            self.locals.blocks[block.index()]
                        )
                    })
                };
                write!(f, " {ty} {}", commas(incoming.iter().map(pair)))
            }
            InstKind::Call { callee, args, info } => {
                let argument = |(position, &arg): (u32, &Operand)| {
                    let ty = self.ty(self.module.type_of(self.body, arg));
                    from_fn(move |f| {
                        write!(
                            f,
                            "{ty}{} {}",
                            self.param_attributes(info.attributes, position),
                            self.value(arg)
                        )
                    })
                };
                let (callee, args) =
                    (&self.names.functions[callee.index()], commas((0..).zip(args).map(argument)));
                let (before, after) =
                    (self.result_attributes(info.attributes), self.attribute_set(info.attributes));
                write!(f, "{before} {ty} {callee}({args}){after}")
            }
            InstKind::ExtractValue { indices, .. } | InstKind::InsertValue { indices, .. } => {
                write!(f, " {operands}, {}", commas(indices.iter()))
            }
            InstKind::Alloca { allocated, count, align } => {
                let count = when(self.module.const_int(*count) != Some(1), format!(", {operands}"));
                write!(f, " {}{count}{}", self.ty(*allocated), alignment(*align))
            }
            InstKind::GetElementPtr { source, .. } => {
                write!(f, " {}, {operands}", self.ty(*source))
            }
            InstKind::Load { access, .. } => {
                write!(f, " {ty}, {operands}{}", access_suffix(*access))
            }
            InstKind::Store { pointer, value, access } => {
                write!(
                    f,
                    " {}, {}{}",
                    self.typed(*value),
                    self.typed(*pointer),
                    access_suffix(*access)
                )
            }
            InstKind::AtomicRmw { access, .. } => {
                write!(f, " {operands}{}", access_suffix(*access))
            }
            InstKind::CmpXchg { access, failure, .. } => {
                write!(f, " {operands}{} {}", access_suffix(*access), failure.keyword())
            }
            InstKind::Fence { access } => access_suffix(*access).fmt(f),
            InstKind::Return { value: None } => f.write_str(" void"),
            InstKind::Branch { target } => write!(f, " {}", self.label(*target)),
            InstKind::CondBranch { if_true, if_false, .. } => {
                write!(f, " {operands}, {}, {}", self.label(*if_true), self.label(*if_false))
            }
            InstKind::Switch { selector, default, cases } => {
                write!(f, " {operands}, {} [", self.label(*default))?;
                let ty = self.module.type_of(self.body, *selector);
                for &(value, target) in cases {
                    write!(
                        f,
                        "\n    {} {}, {}",
                        self.ty(ty),
                        number(&self.module[ty], value),
                        self.label(target)
                    )?;
                }
                f.write_str("\n  ]")
            }
            InstKind::Unreachable => Ok(()),
            InstKind::Select { .. }
            | InstKind::ExtractElement { .. }
            | InstKind::InsertElement { .. }
            | InstKind::ShuffleVector { .. }
            | InstKind::Return { .. } => write!(f, " {operands}"),
        }
    }

    fn write_attachments(self, f: &mut Formatter, id: InstId) -> fmt::Result {
        if let Some(number) =
            self.body.location(id).and_then(|at| self.slots.node(self.module, Node::Location(at)))
        {
            write!(f, ", !dbg !{number}")?;
        }
        for attachment in self.body.attachments_of(id) {
            match self.slots.kind_names.get(&attachment.kind) {
                Some(name) => write!(f, ", {} ", metadata_name(name))?,
                None => write!(f, ", !<unknown kind #{}> ", attachment.kind.0)?,
            }
            self.write_metadata(f, Some(attachment.node))?;
        }
        Ok(())
    }
}

/// The opcode and the keywords that go with it.
fn write_opcode(f: &mut Formatter, kind: &InstKind) -> fmt::Result {
    let volatile = |access: &Access| when(access.volatile, " volatile");
    let atomic = |access: &Access| when(access.ordering != Ordering::NotAtomic, " atomic");
    match kind {
        InstKind::Binary { op, flags, .. } => write!(f, "{}{}", op.keyword(), flag_words(*flags)),
        InstKind::Cast { op, .. } => f.write_str(op.keyword()),
        InstKind::Compare { predicate, flags, .. } => {
            let opcode = if predicate.is_float() { "fcmp" } else { "icmp" };
            write!(f, "{opcode}{} {}", flag_words(*flags), predicate.keyword())
        }
        InstKind::Call { info, .. } => {
            write!(
                f,
                "{}call{}{}",
                when(info.tail, "tail "),
                flag_words(info.flags),
                convention(info.convention)
            )
        }
        InstKind::GetElementPtr { inbounds, .. } => {
            write!(f, "getelementptr{}", when(*inbounds, " inbounds"))
        }
        InstKind::Load { access, .. } => write!(f, "load{}{}", atomic(access), volatile(access)),
        InstKind::Store { access, .. } => write!(f, "store{}{}", atomic(access), volatile(access)),
        InstKind::AtomicRmw { op, access, .. } => {
            write!(f, "atomicrmw{} {}", volatile(access), op.keyword())
        }
        InstKind::CmpXchg { weak, access, .. } => {
            write!(f, "cmpxchg{}{}", when(*weak, " weak"), volatile(access))
        }
        InstKind::Select { .. } => f.write_str("select"),
        InstKind::Phi { .. } => f.write_str("phi"),
        InstKind::ExtractValue { .. } => f.write_str("extractvalue"),
        InstKind::InsertValue { .. } => f.write_str("insertvalue"),
        InstKind::ExtractElement { .. } => f.write_str("extractelement"),
        InstKind::InsertElement { .. } => f.write_str("insertelement"),
        InstKind::ShuffleVector { .. } => f.write_str("shufflevector"),
        InstKind::Alloca { .. } => f.write_str("alloca"),
        InstKind::Fence { .. } => f.write_str("fence"),
        InstKind::Return { .. } => f.write_str("ret"),
        InstKind::Branch { .. } | InstKind::CondBranch { .. } => f.write_str("br"),
        InstKind::Switch { .. } => f.write_str("switch"),
        InstKind::Unreachable => f.write_str("unreachable"),
    }
}

fn flag_words(flags: Flags) -> impl Display {
    const WORDS: [(Flags, &str); 7] = [
        (Flags::NO_NANS, " nnan"),
        (Flags::NO_INFINITIES, " ninf"),
        (Flags::NO_SIGNED_ZEROS, " nsz"),
        (Flags::ALLOW_RECIPROCAL, " arcp"),
        (Flags::NO_UNSIGNED_WRAP, " nuw"),
        (Flags::NO_SIGNED_WRAP, " nsw"),
        (Flags::EXACT, " exact"),
    ];
    from_fn(move |f| {
        if flags.contains(Flags::FAST) {
            return f.write_str(" fast");
        }
        WORDS
            .iter()
            .filter(|(flag, _)| flags.contains(*flag))
            .try_for_each(|(_, word)| f.write_str(word))
    })
}

pub fn convention(code: u16) -> impl Display {
    from_fn(move |f| match code {
        0 => Ok(()),
        8 => f.write_str(" fastcc"),
        9 => f.write_str(" coldcc"),
        _ => write!(f, " cc{code}"),
    })
}

fn access_suffix(access: Access) -> impl Display {
    from_fn(move |f| {
        if access.ordering != Ordering::NotAtomic {
            write!(
                f,
                "{} {}",
                when(access.single_thread, " singlethread"),
                access.ordering.keyword()
            )?;
        }
        alignment(access.align).fmt(f)
    })
}
