//! Spells what stands outside the bodies of functions.

use rustc_hash::FxHashSet;

use super::{BodyPrinter, LANGUAGE, Printer, literal, tested};
use crate::hlsl::Input;
use crate::hlsl::arguments::ROOT_SIGNATURE_MACRO;
use crate::hlsl::lower::Head;
use crate::hlsl::types::block;
use crate::ir::*;
use crate::print::LocalNames;

const MAX_CLAUSE_WIDTH: usize = 90;

/// The globals that a function's code mentions, in the order of their declaration.
fn used_globals(function: &Function) -> Vec<GlobalId> {
    let uses = function.use_counts();
    let used = function.global_values().filter(|it| uses[it.1.index()] > 0);
    let mut ids: Vec<_> = used.map(|it| it.0).collect();
    ids.sort_unstable();
    ids
}

impl Printer<'_> {
    fn paragraph(&mut self, text: &str) {
        self.out.paragraph();
        text.lines().for_each(|line| self.out.line(line));
    }

    pub(super) fn root_signature(&mut self, input: Input<'_>) {
        if let Some(signature) = input.root_signature {
            let mut lines = Vec::new();
            for clause in signature.to_hlsl() {
                lines.push(String::new());
                for part in clause.split(", ") {
                    match lines.last_mut() {
                        Some(line) if line.len() + part.len() < MAX_CLAUSE_WIDTH => {
                            line.extend([part, ", "])
                        }
                        _ => lines.push(format!("    {part}, ")),
                    }
                }
            }
            let text = lines.join("\" \\\n    \"");
            self.paragraph(&format!(
                "#define {ROOT_SIGNATURE_MACRO} \\\n    \"{}\"",
                text.trim_end_matches(", ")
            ));
        }
        if !input.subobjects.is_empty() {
            self.paragraph(
                &input.subobjects.iter().map(|it| it.to_hlsl()).collect::<Vec<_>>().join("\n"),
            );
        }
    }

    pub(super) fn types_and_resources(&mut self) {
        let (module, declarations) = (self.module, self.declarations);
        declarations.types.structs.iter().for_each(|it| self.paragraph(it));
        for declaration in &module.types {
            if let TypeDecl::Struct { name, members, is_predeclared: false } = declaration {
                let line = |it: &Member| declarations.types.spell(module, it.ty).declare(&it.name);
                self.paragraph(&block(
                    &format!("struct {name}"),
                    &members.iter().map(line).collect::<Vec<_>>(),
                ));
            }
        }
        let (blocks, lines): (Vec<_>, Vec<_>) =
            declarations.resources.iter().map(String::as_str).partition(|it| it.contains('\n'));
        blocks.into_iter().for_each(|it| self.paragraph(it));
        if !lines.is_empty() {
            self.paragraph(&lines.join("\n"));
        }
    }

    pub(super) fn globals(&mut self) {
        let (module, declarations) = (self.module, self.declarations);
        let mut used: Vec<_> = module.functions.iter().flat_map(used_globals).collect();
        used.sort_unstable();
        used.dedup();
        used.retain(|id| {
            module[*id].space != AddressSpace::Function && !declarations.parameters.contains(id)
        });
        if !used.is_empty() {
            self.out.paragraph();
        }
        used.into_iter().for_each(|id| self.global(&module[id]));
        for (helper, name) in &declarations.helpers {
            self.paragraph(&helper.text(name));
        }
    }

    fn global(&mut self, global: &Global) {
        self.out.indent();
        let span = self.out.open_declaration(global.origin);
        self.out.push(match global.space {
            AddressSpace::Function => "",
            AddressSpace::Constant => "static const ",
            AddressSpace::Workgroup => "groupshared ",
            _ => "static ",
        });
        self.out.push(&self.declarations.types.spell(self.module, global.ty).declare(&global.name));
        let is_needed = |bits: &&Vec<u64>| {
            global.space != AddressSpace::Private || bits.iter().any(|&it| it != 0)
        };
        if let Some(bits) = global.initializer.as_ref().filter(is_needed) {
            self.out.push(" = ");
            self.initial_value(global.ty, &mut &bits[..]);
        }
        self.out.push(";");
        self.out.close(span);
        self.out.end_line();
    }

    /// Takes its scalars from the front of `bits`.
    fn initial_value(&mut self, ty: Type, bits: &mut &[u64]) {
        let count = match ty {
            Type::Scalar(scalar) => {
                let bits = bits.split_off_first().copied().unwrap_or(0);
                return literal::write(
                    &mut self.out,
                    &self.declarations.types,
                    scalar,
                    bits,
                    literal::Style::Plain,
                );
            }
            Type::Vector(_, count) | Type::Matrix { columns: count, .. } => count.into(),
            Type::Declared(id) if let TypeDecl::Array { count, .. } = self.module[id] => {
                count.unwrap_or(0)
            }
            Type::Declared(id) if let TypeDecl::Struct { members, .. } = &self.module[id] => {
                members.len() as u32
            }
            _ => 0,
        };
        let span = self.out.open(Origin::NONE);
        self.out.push("{ ");
        for position in 0..count {
            self.out.separate(position as usize);
            self.initial_value(self.module.part_type(ty, position), bits);
        }
        self.out.push(" }");
        self.out.close(span);
    }

    pub(super) fn function(
        &mut self,
        function: &Function,
        head: Option<&Head>,
        has_root_signature: bool,
        precise: Option<&FxHashSet<Value>>,
    ) {
        let (module, types) = (self.module, &self.declarations.types);
        let (locals, mut body) = crate::plan::plan(module, function, &LANGUAGE, self.findings);
        let tested = tested::move_into_conditions(module, function, &locals, &mut body);
        let mut scope = module.names.for_function();
        let names =
            LocalNames::choose((module, function), &locals, &body, &mut scope, self.number_of);
        crate::plan::mark_inlined_calls(module, function, &mut body);
        let own = || {
            let params = function[BlockId::ENTRY]
                .params
                .iter()
                .filter_map(|&it| Some((it, locals.home(it)?)));
            let parameters = params
                .map(|(it, local)| types.spell(module, function[it].ty).declare(&names[local]));
            Head {
                name: function.name.clone(),
                parameters: parameters.collect(),
                ..Head::default()
            }
        };
        let head = head.cloned().unwrap_or_else(own);
        self.out.paragraph();
        if !function.comment.is_empty() {
            self.out.line(&format!("// {}", function.comment));
        }
        head.namespaces.iter().for_each(|it| self.out.line(&format!("namespace {it} {{")));
        if has_root_signature {
            self.out.line(&format!("[RootSignature({ROOT_SIGNATURE_MACRO})]"));
        }
        head.attributes.iter().for_each(|it| self.out.line(&format!("[{it}]")));
        let result =
            function.result.map_or_else(|| "void".to_owned(), |ty| types.spell(module, ty).base);
        self.out.show(format_args!("{result} {}(", head.name));
        for (position, parameter) in head.parameters.iter().enumerate() {
            self.out.separate(position);
            self.out.push(parameter);
        }
        self.out.push(")");
        head.semantic.iter().for_each(|it| self.out.show(format_args!(" : {it}")));
        self.out.push(" {");
        self.out.end_line();
        self.out.depth += 1;
        let variables = used_globals(function).into_iter().map(|id| &module[id]);
        variables.filter(|it| it.space == AddressSpace::Function).for_each(|it| self.global(it));
        let precise = precise.into_iter().flatten().filter_map(|&it| locals.home(it)).collect();
        BodyPrinter {
            printer: self,
            function,
            locals: &locals,
            names,
            scope,
            precise,
            hoisted: FxHashSet::default(),
            tested,
        }
        .statements(&body);
        self.out.depth -= 1;
        (0..=head.namespaces.len()).for_each(|_| self.out.line("}"));
    }
}
