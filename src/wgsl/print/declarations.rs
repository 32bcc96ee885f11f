//! Spells structs, globals, helpers and the heads of functions.

use super::expression::BodyPrinter;
use super::literal::{self, Typing};
use super::{Printer, usage};
use crate::ir::{
    AddressSpace, Function, Global, Member, Names, Origin, Port, Scalar, Type, TypeDecl,
};
use crate::plan;
use crate::print::LocalNames;
use crate::wgsl::spelling;

/// Longer lists of members go one to a line.
const MAX_MEMBERS_ON_A_LINE: usize = 4;

impl<'a> Printer<'a> {
    pub(super) fn type_name(&mut self, ty: Type) {
        self.out.type_name(self.module, ty);
    }

    fn port(&mut self, port: Option<Port>) {
        if let Some(port) = port {
            self.out.push(&spelling::port(port));
            self.out.push(" ");
        }
    }

    fn typed_name(&mut self, port: Option<Port>, name: &str, ty: Type) {
        self.port(port);
        self.out.push(name);
        self.out.push(": ");
        self.type_name(ty);
    }

    fn one_to_a_line(&mut self, count: usize, item: impl Fn(&mut Self, usize)) {
        self.out.end_line();
        for at in 0..count {
            self.out.push("    ");
            item(self, at);
            self.out.push(",");
            self.out.end_line();
        }
    }

    fn on_one_line(&mut self, count: usize, item: impl Fn(&mut Self, usize)) {
        for at in 0..count {
            self.out.separate(at);
            item(self, at);
        }
    }

    pub(super) fn structs(&mut self) {
        self.out.paragraph();
        for (decl, &is_used) in self.module.types.iter().zip(&self.usage.types) {
            if let (TypeDecl::Struct { name, members, is_predeclared: false }, true) =
                (decl, is_used)
            {
                self.structure(name, members);
            }
        }
    }

    fn structure(&mut self, name: &str, members: &[Member]) {
        let member = |printer: &mut Self, at: usize| {
            let Member { name, ty, size, port } = &members[at];
            size.iter().for_each(|size| printer.out.show(format_args!("@size({size}) ")));
            printer.typed_name(*port, name, *ty)
        };
        self.out.push("struct ");
        self.out.push(name);
        self.out.push(" {");
        let mark = self.out.mark();
        if members.len() <= MAX_MEMBERS_ON_A_LINE {
            self.out.push(" ");
            self.on_one_line(members.len(), member);
            self.out.push(" }");
        }
        if members.len() > MAX_MEMBERS_ON_A_LINE || !self.out.fits() {
            self.out.undo(mark);
            self.one_to_a_line(members.len(), member);
            self.out.push("}");
        }
        self.out.end_line();
    }

    fn module_variables(&self) -> impl Iterator<Item = &'a Global> + use<'a> {
        let all = self.module.globals.iter().zip(&self.usage.globals);
        let used =
            all.filter(|&(global, &is_used)| is_used && global.space != AddressSpace::Function);
        used.map(|(global, _)| global)
    }

    pub(super) fn globals(&mut self) {
        let mut globals = Vec::with_capacity(self.module.globals.len());
        globals.extend(self.module_variables());
        globals.sort_by_key(|global| (global.slot.is_none(), global.slot));
        self.out.paragraph();
        globals.into_iter().for_each(|global| self.global(global));
    }

    fn global(&mut self, global: &Global) {
        let is_constant = global.space == AddressSpace::Constant
            && global.initializer.is_some()
            && self.non_finite_cells(global).is_empty();
        self.out.indent();
        let span = self.out.open_declaration(global.origin);
        if let Some(slot) = global.slot {
            self.out.push("@group(");
            self.out.number(slot.group);
            self.out.push(") @binding(");
            self.out.number(slot.binding);
            self.out.push(") ");
        }
        self.out.push(match global.space {
            AddressSpace::Constant if is_constant => "const ",
            AddressSpace::Function | AddressSpace::Handle => "var ",
            AddressSpace::Private | AddressSpace::Constant => "var<private> ",
            AddressSpace::Workgroup => "var<workgroup> ",
            AddressSpace::Uniform => "var<uniform> ",
            AddressSpace::Storage { is_writable: false } => "var<storage> ",
            AddressSpace::Storage { is_writable: true } => "var<storage, read_write> ",
            AddressSpace::TaskPayload => "var<task_payload> ",
        });
        self.out.push(&global.name);
        match &global.initializer {
            Some(cells) if is_constant || cells.iter().any(|&bits| bits != 0) => {
                self.out.push(" = ");
                self.initializer(global.ty, &mut cells.iter().copied(), Typing::Defaulted);
            }
            _ => {
                self.out.push(":");
                self.out.gap();
                self.type_name(global.ty);
            }
        }
        self.out.push(";");
        self.out.close(span);
        self.out.end_line();
    }

    fn part_count(&self, ty: Type) -> u32 {
        match ty {
            Type::Vector(_, count) | Type::Matrix { columns: count, .. } => count.into(),
            Type::Declared(id) => match &self.module[id] {
                TypeDecl::Struct { members, .. } => members.len() as u32,
                TypeDecl::Array { count, .. } => count.unwrap_or(0),
                _ => 0,
            },
            _ => 0,
        }
    }

    /// Leaves a zero for each NaN and infinity.
    fn initializer(&mut self, ty: Type, cells: &mut impl Iterator<Item = u64>, typing: Typing) {
        if let Type::Scalar(scalar) = ty {
            let bits = cells.next().filter(|&bits| !literal::is_non_finite(scalar, bits));
            return self.literal(scalar, bits.unwrap_or(0) & scalar.mask(), typing);
        }
        let span = self.out.open(Origin::NONE);
        self.type_name(ty);
        self.out.push("(");
        for at in 0..self.part_count(ty) {
            self.out.separate(at as usize);
            self.initializer(self.module.part_type(ty, at), cells, Typing::Inferred);
        }
        self.out.push(")");
        self.out.close(span);
    }

    /// Each NaN and infinity of the initial value, after the place that holds it.
    fn non_finite_cells(&self, global: &Global) -> Vec<(String, Scalar, u64)> {
        let mut found = Vec::new();
        if let Some(cells) = &global.initializer {
            let mut note = |steps: &[(Type, u32)], scalar, bits| {
                let place = steps.iter().fold(global.name.clone(), |place, &(ty, at)| match ty {
                    Type::Declared(id)
                        if let TypeDecl::Struct { members, .. } = &self.module[id] =>
                    {
                        format!("{place}.{}", members[at as usize].name)
                    }
                    _ => format!("{place}[{at}]"),
                });
                found.push((place, scalar, bits));
            };
            self.find_non_finite(global.ty, &mut cells.iter(), &mut Vec::new(), &mut note);
        }
        found
    }

    /// `steps` has each type around `ty`, and which of its parts was taken.
    fn find_non_finite(
        &self,
        ty: Type,
        cells: &mut std::slice::Iter<'_, u64>,
        steps: &mut Vec<(Type, u32)>,
        note: &mut impl FnMut(&[(Type, u32)], Scalar, u64),
    ) {
        if let Type::Scalar(scalar) = ty
            && let Some(&bits) = cells.next()
            && literal::is_non_finite(scalar, bits)
        {
            note(steps, scalar, bits);
        }
        for at in 0..self.part_count(ty) {
            if cells.len() == 0 {
                break;
            }
            steps.push((ty, at));
            self.find_non_finite(self.module.part_type(ty, at), cells, steps, note);
            steps.pop();
        }
    }

    fn finish_initializer(&mut self, global: &Global) {
        for (place, scalar, bits) in self.non_finite_cells(global) {
            self.out.indent();
            let span = self.out.open_declaration(global.origin);
            self.out.show(format_args!("{place} = "));
            self.literal(scalar, bits, Typing::Inferred);
            self.out.push(";");
            self.out.close(span);
            self.out.end_line();
        }
    }

    pub(super) fn helper(&mut self, source: &str, origin: Origin) {
        self.out.paragraph();
        let span = self.out.open_declaration(origin);
        self.out.push(source.trim_ascii());
        self.out.close(span);
        self.out.end_line();
    }

    pub(super) fn stand_in(&mut self, ty: Type) {
        self.out.push(self.stand_ins.get(&ty).map_or("refused", String::as_str));
        self.out.push("()");
    }

    pub(super) fn own_helpers(&mut self) {
        if let (name, true) = &self.from_bits {
            let comment = "// No constant expression may be a NaN or an infinity.";
            let source =
                format!("{comment}\nfn {name}(bits: u32) -> f32 {{ return bitcast<f32>(bits); }}");
            self.helper(&source, Origin::NONE);
        }
        for ty in &self.usage.stand_ins {
            let comment = "// Stands in for what could not be translated; see the findings.";
            let (name, spelled) = (&self.stand_ins[ty], self.module.type_name(*ty));
            let source = match ty {
                Type::Void | Type::Handle => format!("{comment}\nfn {name}() {{}}"),
                _ => format!("{comment}\nfn {name}() -> {spelled} {{ return {spelled}(); }}"),
            };
            self.helper(&source, Origin::NONE);
        }
    }

    pub(super) fn function(
        &mut self,
        function: &Function,
        (locals, mut body): (plan::Locals, Vec<plan::Statement>),
        scope: Names,
        is_entry: bool,
    ) {
        let names = LocalNames::choose(
            (self.module, function),
            &locals,
            &body,
            &mut { scope },
            self.number_of,
        );
        plan::mark_inlined_calls(self.module, function, &mut body);
        self.out.paragraph();
        if !function.comment.is_empty() {
            self.out.line(&format!("// {}", function.comment));
        }
        if let Some(entry) = &function.entry {
            self.out.line(&spelling::entry(self.module, entry));
        }
        self.signature(function, &names);
        self.out.depth = 1;
        for id in usage::function_variables(self.module, function) {
            self.global(&self.module[id]);
            self.finish_initializer(&self.module[id]);
        }
        if is_entry {
            let initialised = self.module_variables().filter(|it| it.initializer.is_some());
            initialised.for_each(|global| self.finish_initializer(global));
        }
        BodyPrinter { printer: self, function, locals: &locals, names }.statements(&body);
        self.out.depth = 0;
        self.out.line("}");
    }

    /// The parameters are the first locals.
    fn signature(&mut self, function: &Function, names: &LocalNames) {
        let params = function.blocks.first().map_or(&[][..], |entry| &entry.params);
        let param = |printer: &mut Self, at: usize| {
            let port = function.ports.get(&params[at]).copied();
            let span = printer.out.open(function[params[at]].origin);
            printer.typed_name(port, &names[plan::Local(at as u32)], function[params[at]].ty);
            printer.out.close(span);
        };
        let result = |printer: &mut Self| {
            printer.out.push(")");
            if let Some(ty) = function.result {
                printer.out.push(" -> ");
                printer.port(function.result_port);
                printer.type_name(ty);
            }
            printer.out.push(" {");
        };
        self.out.push("fn ");
        self.out.push(&function.name);
        self.out.push("(");
        let mark = self.out.mark();
        self.on_one_line(params.len(), param);
        result(self);
        if !self.out.fits() {
            self.out.undo(mark);
            self.one_to_a_line(params.len(), param);
            result(self);
        }
        self.out.end_line();
    }
}
