//! The compact listing as statements, with all that it leaves out and that a build can change.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Compared;
use crate::bitcode::{
    Attachment, Attribute, BinaryOp, Body, FunctionId, InstId, InstKind, MetadataId, Module,
    Operand, Predicate,
};
use crate::diff::{Mobility, Name, Statement, Text, Token, words};
use crate::document::{Document, Entry, compact};
use crate::dxil::listing::LineKind;
use crate::dxil::{DxOp, Effect, Family, ResourceClass, Stage, dx_call};
use crate::finding::InstructionId;
use crate::workflow::verify::{ChangeKind, facts};

pub fn read(document: &Document, entry: Option<&Entry>) -> Compared {
    let (listing, kinds) = compact::print(document);
    let wanted =
        entry.map(|entry| document.entry_point(entry).reached_functions(document.module()));
    let mut reader =
        Reader { document, text: Text::default(), names: FxHashMap::default(), block: None };
    let (mut instructions, mut is_wanted) = (vec![Vec::new(); kinds.len()], true);
    for (index, (line, &kind)) in listing.lines().zip(&kinds).enumerate() {
        if let LineKind::Function(function) = kind {
            is_wanted = wanted.as_ref().is_none_or(|wanted| wanted.contains(&function));
        }
        let statement = match kind {
            _ if !is_wanted => None,
            LineKind::Function(function) => Some(reader.function(line, function)),
            LineKind::Block(..) => Some(reader.label(line)),
            LineKind::Instruction(function, inst) => {
                instructions[index].push(InstructionId { function: function.0, index: inst.0 });
                reader.instruction(line, function, inst)
            }
            LineKind::Other => Some(reader.statement(line)),
        };
        reader.text.statements.extend(statement.map(|it| Statement { line: index, ..it }));
    }
    reader.names.clear();
    for (line, declaration) in (kinds.len()..).zip(reader.declarations()) {
        let text = declaration.replace(char::is_control, " ");
        let tokens = spans(&text).into_iter().map(|span| Token { span, name: None }).collect();
        reader.text.statements.push(Statement { text, line, tokens, ..Statement::default() });
    }
    Compared { text: reader.text, is_wgsl: false, instructions }
}

fn spans(line: &str) -> Vec<Range<usize>> {
    words(line, |it| it.is_alphanumeric() || "%@#!$._-+".contains(it))
}

/// The words before the attachments and the comment, without the numbers of attribute sets.
fn code_spans(line: &str) -> Vec<Range<usize>> {
    let is_code = |span: &Range<usize>| !line[span.clone()].starts_with([';', '!']);
    let mut code: Vec<_> = spans(line).into_iter().take_while(is_code).collect();
    code.retain(|span| !line[span.clone()].starts_with('#'));
    code.pop_if(|last| &line[last.clone()] == ",");
    code
}

struct Reader<'a> {
    document: &'a Document,
    text: Text,
    /// Of the function being read.
    names: FxHashMap<&'a str, Name>,
    block: Option<Name>,
}

impl<'a> Reader<'a> {
    fn statement(&self, line: &str) -> Statement {
        let token =
            |span: Range<usize>| Token { name: self.names.get(&line[span.clone()]).copied(), span };
        let tokens: Vec<_> = code_spans(line).into_iter().map(token).collect();
        Statement { text: line.to_owned(), tokens, ..Statement::default() }
    }

    /// The arguments are listed, or any two could trade places unseen.
    fn function(&mut self, line: &str, id: FunctionId) -> Statement {
        let (module, listing) = (self.document.module(), self.document.listing());
        let Some(body) = &module[id].body else { return self.statement(line) };
        let arguments = (0..body.arg_types.len() as u32).map(Operand::Arg);
        let arguments: Vec<_> = arguments.filter_map(|it| listing.value_name(id, it)).collect();
        let values = (0..body.insts.len() as u32).map(|it| Operand::Inst(InstId(it)));
        let blocks = body.block_ids().filter_map(|it| listing.block_name(id, it));
        let all = values.filter_map(|it| listing.value_name(id, it)).chain(blocks);
        let all = all.chain(arguments.iter().copied());
        self.text.start_scope();
        self.names = all.map(|spelling| (spelling, self.text.add_name(spelling))).collect();

        let mut statement = match arguments.is_empty() {
            true => self.statement(line),
            false => self.statement(&format!("{line}({})", arguments.join(", "))),
        };
        let header = listing.function_line(id).and_then(|line| listing.line(line));
        let header = self.statement(header.map_or("", |line| line.text));
        let types: Vec<_> = header.tokens.iter().filter(|it| it.name.is_none()).collect();
        let types: Vec<_> = types.iter().map(|it| &header.text[it.span.clone()]).collect();
        let attributes = module[id].attributes.iter().flat_map(|&it| &module[it].function);
        statement.details.extend(attributes.filter_map(|attribute| match attribute {
            Attribute::String { key, value } => Some(format!("{key:?}={value:?}")),
            Attribute::Keyword { .. } => None,
        }));
        statement.details.push(types.join(" "));
        statement.details.sort_unstable();
        statement
    }

    /// Its comment follows from the branches.
    fn label(&mut self, line: &str) -> Statement {
        let statement = self.statement(line);
        let end = statement.tokens.last().map_or(0, |token| token.span.end);
        self.block = statement.tokens.first().and_then(|token| token.name);
        Statement { text: line[..end].to_owned(), defines: self.block, ..statement }
    }

    /// `None` for what only debuggers read.
    fn instruction(&self, line: &str, function: FunctionId, inst: InstId) -> Option<Statement> {
        let (module, listing) = (self.document.module(), self.document.listing());
        let body = module[function].body.as_ref()?;
        let kind = &body[inst].kind;
        if matches!(kind, InstKind::Call { callee, .. } if module[*callee].name.starts_with("llvm.dbg."))
        {
            return None;
        }
        let (mut statement, full) = (self.statement(line), listing.instruction(function, inst)?);
        let own = listing.value_name(function, Operand::Inst(inst));
        statement.defines = own.and_then(|spelling| self.names.get(spelling).copied());
        let block = self.block.filter(|_| is_free(module, kind));
        statement.mobility = block.map_or(Mobility::Fixed, Mobility::Within);
        statement.details = attachments(module, body, inst);
        if !line.trim_start().starts_with(full.lines().next().unwrap_or(full))
            && !full.contains('\n')
        {
            statement.commuting = commuting(kind, statement.tokens.len());
            statement.details.extend(self.left_out(line, full));
            if let Some((operand, meaning)) = self.numbered(function, kind)
                && let Some(open) =
                    statement.tokens.iter().position(|it| &line[it.span.clone()] == "(")
            {
                statement.tokens.remove(open + 1 + 2 * operand);
                statement.details.push(meaning);
            }
        }
        statement.details.sort_unstable();
        statement.details.dedup();
        Some(statement)
    }

    /// The types and flags of the long form, and the bits of a NaN.
    fn left_out(&self, short: &str, full: &'a str) -> Vec<String> {
        let shown: Vec<_> = code_spans(short).into_iter().map(|span| &short[span]).collect();
        let is_left_out = |word: &&str| match word.starts_with("0x") {
            true => shown.contains(&"NaN"),
            false => word.starts_with(|it: char| it.is_alphabetic() || "@%".contains(it)),
        };
        let all = code_spans(full).into_iter().map(|span| &full[span]).filter(is_left_out);
        all.filter(|word| !shown.contains(word)).map(str::to_owned).collect()
    }

    /// An operand that only counts resources or signature elements, and what it stands for.
    fn numbered(&self, function: FunctionId, kind: &InstKind) -> Option<(usize, String)> {
        let (module, program) = (self.document.module(), self.document.program());
        let (op, operands) = dx_call(module, kind)?.ok()?;
        let number = |index: usize| u32::try_from(module.const_int(*operands.get(index)?)?).ok();
        let entry = || program.entry_points.iter().find(|it| it.function == Some(function));
        let elements = match op {
            DxOp::CreateHandle => {
                let id = program
                    .resources
                    .by_range(ResourceClass::from_code(number(0)?)?, number(1)?)?;
                return Some((1, program.resources[id].register()?.to_string()));
            }
            DxOp::LoadInput => &entry()?.signatures.input,
            DxOp::StoreOutput => &entry()?.signatures.output,
            _ => return None,
        };
        let element = elements.get(number(0)? as usize)?;
        let (semantic, stream) = (element.semantic.escape_debug(), element.stream);
        let stream = if stream == 0 { String::new() } else { format!(" of stream {stream}") };
        Some((0, format!("{semantic}{}{stream}", element.semantic_index())))
    }

    /// The variables and structs that the code names, and then the interface.
    fn declarations(&self) -> Vec<String> {
        let (module, program) = (self.document.module(), self.document.program());
        let others = self.document.listing().lines().filter(|line| line.kind == LineKind::Other);
        let others = others.map(|line| line.text).filter(|it| it.starts_with(['@', '%']));
        let mut defined: FxHashMap<_, _> = others
            .filter(|line| !line.starts_with("%dx.types."))
            .filter_map(|line| Some((&line[spans(line).first()?.clone()], line)))
            .collect();
        let statements = self.text.statements.iter();
        let texts = statements.flat_map(|it| it.details.iter().chain([&it.text]));
        let (mut pending, mut found): (Vec<_>, _) =
            (texts.map(String::as_str).collect(), Vec::new());
        while let Some(line) = pending.pop().filter(|_| !defined.is_empty()) {
            for definition in spans(line).into_iter().filter_map(|it| defined.remove(&line[it])) {
                pending.push(definition);
                found.push(definition.to_owned());
            }
        }
        found.sort_unstable();
        // A library's code names a resource by its variable.
        found.extend(program.resources.iter().filter(|_| program.is_library()).filter_map(
            |(_, it)| Some(format!("; resource {}: {}", module[it.global?].name, it.register()?)),
        ));
        let is_implied = |it: &facts::Fact| it.is_optional && it.kind == ChangeKind::Signature;
        let facts = facts::of(self.document).into_iter().filter(|it| !is_implied(it));
        found.extend(facts.map(|it| format!("; {}: {}", it.subject, it.value)));
        found.extend(program.flags.names().map(|name| format!("; flag: {name}")));
        found.extend(undecoded(self.document));
        found
    }
}

/// Whether it gives the same result anywhere in its block.
fn is_free(module: &Module, kind: &InstKind) -> bool {
    match (dx_call(module, kind), kind) {
        (Some(Ok((DxOp::CBufferLoad | DxOp::CBufferLoadLegacy, _))), _) => true,
        (Some(Ok((op, _))), _) => {
            op.effect() == Effect::Pure
                || (op.effect(), op.family()) == (Effect::Read, Family::Sampling)
        }
        (
            _,
            InstKind::Call { .. }
            | InstKind::Load { .. }
            | InstKind::Store { .. }
            | InstKind::AtomicRmw { .. }
            | InstKind::CmpXchg { .. }
            | InstKind::Fence { .. },
        ) => false,
        _ => !kind.is_terminator(),
    }
}

/// In a short form of so many tokens, which ends in the operands with commas between them.
fn commuting(kind: &InstKind, tokens: usize) -> Vec<Range<usize>> {
    use BinaryOp::{Add, And, FAdd, FMul, Mul, Or, Xor};
    use Predicate::{Eq, FOeq, FOne, FUeq, FUne, Ne};
    let (count, width) = match kind {
        InstKind::Binary { op: Add | Mul | And | Or | Xor | FAdd | FMul, .. }
        | InstKind::Compare { predicate: Eq | Ne | FOeq | FOne | FUeq | FUne, .. } => (2, 1),
        InstKind::Phi { incoming } => (incoming.len(), ["[", "value", ",", "block", "]"].len()),
        _ => (0, 0),
    };
    let first = (tokens + 1).checked_sub(count * (width + 1));
    let starts = first.into_iter().flat_map(|first| (first..).step_by(width + 1).take(count));
    starts.map(|start| start..start + width).collect()
}

/// Those that a driver reads, such as `dx.precise` and the hints on branches and loops.
fn attachments(module: &Module, body: &Body, inst: InstId) -> Vec<String> {
    let describe = |attachment: &Attachment| {
        let name = &module[module.metadata_kinds.iter().find(|it| it.0 == attachment.kind)?.1];
        let is_read = name == "llvm.loop" || name.starts_with("dx.") && !name.starts_with("dx.dbg");
        let parts = is_read.then(|| leaves(module, attachment.node))?;
        let parts = parts.into_iter().filter(|part| part != name);
        Some(
            [name.escape_debug().to_string()]
                .into_iter()
                .chain(parts)
                .collect::<Vec<_>>()
                .join(" "),
        )
    };
    body.attachments_of(inst).iter().filter_map(describe).collect()
}

/// The strings and numbers of some metadata, in order. A tuple that recurs is read once.
fn leaves(module: &Module, root: MetadataId) -> Vec<String> {
    let (mut pending, mut seen, mut found) = (vec![root], FxHashSet::default(), Vec::new());
    while let Some(id) = pending.pop() {
        let operands = module.node(id).filter(|_| seen.insert(id)).into_iter().flatten();
        pending.extend(operands.rev().flatten());
        found.extend(module.string(id).map(|it| it.escape_debug().to_string()));
        found.extend(module.int(id).map(|it| it.to_string()));
    }
    found
}

/// What dxlens reads only in part, as its metadata has it: the attributes of a work graph's nodes,
/// and the access qualifiers of payloads.
fn undecoded(document: &Document) -> Vec<String> {
    let module = document.module();
    let has_nodes = document.entries().iter().any(|entry| entry.stage() == Stage::Node);
    let entries = module.named("dx.entryPoints").iter().filter(|_| has_nodes);
    let nodes = entries.filter_map(|&entry| match *module.node(entry)? {
        [Some(_), name, _, _, properties] => Some((module.string(name)?, properties?)),
        _ => None,
    });
    let payloads = module.named("dx.dxrPayloadAnnotations").iter().map(|&it| ("payloads", it));
    let line = |(name, node)| format!("; properties of {name}: {}", leaves(module, node).join(" "));
    nodes.chain(payloads).map(line).collect()
}
