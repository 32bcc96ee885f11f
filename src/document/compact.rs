//! A short spelling of DXIL that fits a narrow pane: `%7 = Sqrt(%6)`, with decimal floats.
//! What has no short form keeps the listing's.

use rustc_hash::FxHashMap;

use super::Document;
use crate::bitcode::{Body, FunctionId, InstId, InstKind, Module, Operand, Type};
use crate::dxil::listing::{LineKind, Listing};
use crate::dxil::{DxOp, Handles, Marked, Signatures, demangle, dx_call};
use crate::finding::InstructionId;

const MAX_PREDECESSORS_SHOWN: usize = 6;

/// The text, and the kind of each of its lines.
pub fn print(document: &Document) -> (String, Vec<LineKind>) {
    let (module, listing) = (document.module(), document.listing());
    let entries = document.program().entry_points.iter();
    let signatures: FxHashMap<_, _> =
        entries.filter_map(|entry| Some((entry.function?, &entry.signatures))).collect();
    let (mut text, mut kinds) = (String::new(), Vec::new());
    let mut push = |kind, lines: &str| {
        for line in lines.split('\n') {
            text.extend([line, "\n"]);
            kinds.push(kind);
        }
    };
    for function in module.function_ids() {
        let Some(body) = &module[function].body else { continue };
        let name = demangle(&module[function].name).escape_debug().to_string();
        push(LineKind::Function(function), &format!("define @{name}"));
        let block_name = |block| listing.block_name(function, block).unwrap_or("");
        for (block, mut sources) in body.block_ids().zip(body.predecessors()) {
            sources.dedup();
            let names = sources.iter().take(MAX_PREDECESSORS_SHOWN).map(|&from| block_name(from));
            let more = (sources.len() > MAX_PREDECESSORS_SHOWN).then_some("...");
            let from = names.chain(more).collect::<Vec<_>>().join(", ");
            let note = match block.index() {
                0 => "entry".to_owned(),
                _ if from.is_empty() => "never reached".to_owned(),
                _ => format!("from {from}"),
            };
            push(LineKind::Block(function, block), &format!("{}:  ; {note}", block_name(block)));
            for inst in body[block].insts() {
                let short = shorten(module, listing, function, body, inst);
                let line = short.as_deref().or(listing.instruction(function, inst)).unwrap_or("");
                let subject = subject(document, signatures.get(&function).copied(), body, inst);
                let marked =
                    Marked::Instruction(InstructionId { function: function.0, index: inst.0 });
                let comment = document.markup().get(&marked).and_then(|remark| remark.comment());
                let notes =
                    subject.map(|name| name.escape_debug().to_string()).into_iter().chain(comment);
                let note: String = notes.map(|note| format!("  ; {note}")).collect();
                push(LineKind::Instruction(function, inst), &format!("  {line}{note}"));
            }
        }
        push(LineKind::Other, "");
    }
    (text, kinds)
}

/// The resource, the member or the signature element that an op names by number.
fn subject(
    document: &Document,
    signatures: Option<&Signatures>,
    body: &Body,
    inst: InstId,
) -> Option<String> {
    let (module, resources) = (document.module(), &document.program().resources);
    let handles = Handles { module, body, resources };
    if let Some(member) = member_read(document, body, inst) {
        return Some(member);
    }
    let (op, operands) = handles.call(Operand::Inst(inst))?;
    let number = |index: usize| u32::try_from(module.const_int(*operands.get(index)?)?).ok();
    let resource = match op {
        DxOp::CreateHandle | DxOp::CreateHandleFromBinding | DxOp::CreateHandleForLib => {
            handles.resource(Operand::Inst(inst))?
        }
        DxOp::LoadInput | DxOp::StoreOutput => {
            let elements =
                if op == DxOp::LoadInput { &signatures?.input } else { &signatures?.output };
            let element = elements.get(number(0)? as usize)?;
            let index = *element.semantic_indices.get(number(1)? as usize)?;
            let index = if index == 0 { String::new() } else { index.to_string() };
            let component = "xyzw".chars().nth(number(2)? as usize)?;
            return Some(format!("{}{index}.{component}", element.semantic));
        }
        _ => return None,
    };
    let name = document.shown_reflection()[resource].name.clone();
    name.or_else(|| Some(resources[resource].register()?.to_string()))
}

/// The members of a buffer that a load, or an `extractvalue` of one, reads.
pub fn member_read(document: &Document, body: &Body, inst: InstId) -> Option<String> {
    let resources = &document.program().resources;
    let read = Handles { module: document.module(), body, resources }.read(inst)?;
    let layout = document.shown_reflection()[read.resource].layout.as_ref();
    read.describe(layout, resources[read.resource].class())
}

/// The LLVM keyword of an instruction's text in the listing.
pub fn mnemonic(text: &str) -> &str {
    let operation = text.split_once(" = ").filter(|_| text.starts_with('%'));
    let mut words = operation.map_or(text, |(_, operation)| operation).split_whitespace();
    words.find(|&word| word != "tail").unwrap_or("")
}

/// A named value or a scalar constant, without its type.
pub fn spell(
    module: &Module,
    listing: &Listing,
    function: FunctionId,
    operand: Operand,
) -> Option<String> {
    let Some(constant) = module.constant(operand) else {
        return listing.value_name(function, operand).map(str::to_owned);
    };
    if module.is_undef(operand) {
        return Some("undef".to_owned());
    }
    let ty = &module[constant.ty];
    Some(match (module.const_float(operand), ty) {
        (Some(value), Type::Float | Type::Half) => format!("{:?}", value as f32),
        (Some(value), _) => format!("{value:?}"),
        _ if ty.scalar_bits() == Some(1) => (module.const_int(operand)? != 0).to_string(),
        _ => module.const_signed(operand)?.to_string(),
    })
}

fn shorten(
    module: &Module,
    listing: &Listing,
    function: FunctionId,
    body: &Body,
    inst: InstId,
) -> Option<String> {
    let value = |operand| spell(module, listing, function, operand);
    let label = |block| listing.block_name(function, block);
    let (kind, full) = (&body[inst].kind, listing.instruction(function, inst)?);
    let operands = || join(kind.operands().map(value));
    let operation = match kind {
        InstKind::Call { .. } => {
            let (op, arguments) = dx_call(module, kind)?.ok()?;
            let argument = |&operand| value(operand).or_else(|| aggregate(module, operand));
            format!("{op}({})", join(arguments.iter().map(argument))?)
        }
        InstKind::Binary { .. } | InstKind::Select { .. } => {
            format!("{} {}", mnemonic(full), operands()?)
        }
        InstKind::Compare { predicate, .. } => {
            format!("{} {} {}", mnemonic(full), predicate.keyword(), operands()?)
        }
        InstKind::ExtractValue { indices, .. } => {
            let indices = join(indices.iter().map(|index| Some(index.to_string())))?;
            format!("extractvalue {}, {indices}", operands()?)
        }
        InstKind::Phi { incoming } => {
            let pair = |&(operand, from)| Some(format!("[{}, {}]", value(operand)?, label(from)?));
            format!("phi {}", join(incoming.iter().map(pair))?)
        }
        InstKind::Branch { target } => format!("br {}", label(*target)?),
        InstKind::CondBranch { if_true, if_false, .. } => {
            format!("br {}, {}, {}", operands()?, label(*if_true)?, label(*if_false)?)
        }
        _ => return None,
    };
    Some(match listing.value_name(function, Operand::Inst(inst)) {
        Some(name) => format!("{name} = {operation}"),
        None => operation,
    })
}

/// A small constant struct of integers, such as a resource's binding or properties.
fn aggregate(module: &Module, operand: Operand) -> Option<String> {
    let ty = &module[module.constant(operand)?.ty];
    let count =
        ty.member_count().filter(|&count| count <= 4 && matches!(ty, Type::Struct { .. }))?;
    let member = |index| Some(module.const_member(operand, index)?.to_string());
    Some(format!("{{{}}}", join((0..count as usize).map(member))?))
}

fn join(parts: impl Iterator<Item = Option<String>>) -> Option<String> {
    Some(parts.collect::<Option<Vec<_>>>()?.join(", "))
}
