//! Finds the declarations that the entry point needs.

use rustc_hash::FxHashMap;

use crate::emit::uniformity::is_broadcast;
use crate::ir::{AddressSpace, CalleeBody, CalleeId, Function, FunctionId, GlobalId, Module};
use crate::ir::{Op, Type, TypeDecl, TypeId, Value, words};

/// Each list of flags is indexed as the module's list of that name.
pub struct Usage {
    pub functions: Vec<bool>,
    pub callees: Vec<bool>,
    pub globals: Vec<bool>,
    pub types: Vec<bool>,
    pub stand_ins: Vec<Type>,
}

#[derive(Clone, Copy)]
enum Item {
    Function(FunctionId),
    Callee(CalleeId),
    Global(GlobalId),
    Type(TypeId),
}

struct Search<'a> {
    by_name: FxHashMap<&'a str, Item>,
    pending: Vec<Item>,
    usage: Usage,
}

impl Usage {
    pub fn of(module: &Module) -> Self {
        let usage = Self {
            functions: vec![false; module.functions.len()],
            callees: vec![false; module.callees.len()],
            globals: vec![false; module.globals.len()],
            types: vec![false; module.types.len()],
            stand_ins: Vec::new(),
        };
        let mut search = Search { by_name: FxHashMap::default(), pending: Vec::new(), usage };
        for (id, function) in (0..).map(FunctionId).zip(&module.functions) {
            search.by_name.insert(&function.name, Item::Function(id));
            search.pending.extend((id == Module::ENTRY).then_some(Item::Function(id)));
        }
        for (id, global) in (0..).map(GlobalId).zip(&module.globals) {
            search.by_name.insert(&global.name, Item::Global(id));
            search.pending.extend(global.slot.map(|_| Item::Global(id)));
        }
        for (id, decl) in (0..).map(TypeId).zip(&module.types) {
            if let TypeDecl::Struct { name, .. } = decl {
                search.by_name.insert(name, Item::Type(id));
            }
        }
        // The call that broadcasts a selector stands in no block.
        for (id, callee) in (0..).map(CalleeId).zip(&module.callees) {
            search.pending.extend(is_broadcast(callee).then_some(Item::Callee(id)));
        }
        while let Some(item) = search.pending.pop() {
            search.visit(module, item);
        }
        search.usage
    }
}

impl Search<'_> {
    fn visit(&mut self, module: &Module, item: Item) {
        let is_seen = match item {
            Item::Function(id) => &mut self.usage.functions[id.index()],
            Item::Callee(id) => &mut self.usage.callees[id.index()],
            Item::Global(id) => &mut self.usage.globals[id.index()],
            Item::Type(id) => &mut self.usage.types[id.index()],
        };
        if std::mem::replace(is_seen, true) {
            return;
        }
        match item {
            Item::Function(id) => self.function(&module[id]),
            Item::Callee(id) => match &module[id].body {
                CalleeBody::BuiltIn => {}
                CalleeBody::Function(id) => self.pending.push(Item::Function(*id)),
                CalleeBody::Text { source, calls, .. } => {
                    self.pending.extend(calls.iter().copied().map(Item::Callee));
                    self.text(source);
                }
            },
            Item::Global(id) => self.ty(module[id].ty),
            Item::Type(id) => match &module[id] {
                TypeDecl::Struct { members, .. } => members.iter().for_each(|m| self.ty(m.ty)),
                TypeDecl::Array { element, .. } | TypeDecl::BindingArray { element, .. } => {
                    self.ty(*element)
                }
                TypeDecl::Opaque(text) => self.text(text),
                TypeDecl::Atomic(_) => {}
            },
        }
    }

    fn function(&mut self, function: &Function) {
        self.text(&function.attributes);
        function.result.iter().for_each(|result| self.ty(result.0));
        mentioned(function).map(|value| &function[value]).for_each(|inst| {
            self.ty(inst.ty);
            match inst.op {
                Op::Global(id) => self.pending.push(Item::Global(id)),
                Op::Call(id) => self.pending.push(Item::Callee(id)),
                Op::StandIn if !self.usage.stand_ins.contains(&inst.ty) => {
                    self.usage.stand_ins.push(inst.ty)
                }
                _ => {}
            }
        });
    }

    fn ty(&mut self, ty: Type) {
        if let Type::Declared(id) = ty {
            self.pending.push(Item::Type(id));
        }
    }

    fn text(&mut self, text: &str) {
        self.pending.extend(words(text).filter_map(|(word, _)| self.by_name.get(word)));
    }
}

/// The function's parameters and instructions, and the globals that it names.
fn mentioned(function: &Function) -> impl Iterator<Item = Value> {
    function.blocks.iter().flat_map(move |block| {
        let operands = block.insts.iter().flat_map(move |&value| &function[value].args);
        let passed = block.terminator.edges().flat_map(|edge| &edge.args);
        let used = operands.chain(passed).copied().chain([block.terminator.operand()]);
        let globals = used.filter(move |&value| matches!(function[value].op, Op::Global(_)));
        block.params.iter().chain(&block.insts).copied().chain(globals)
    })
}

/// The globals that are declared inside `function`.
pub fn function_variables(module: &Module, function: &Function) -> Vec<GlobalId> {
    if module.globals.iter().all(|global| global.space != AddressSpace::Function) {
        return Vec::new();
    }
    let variables = mentioned(function).filter_map(|value| match function[value].op {
        Op::Global(id) if module[id].space == AddressSpace::Function => Some(id),
        _ => None,
    });
    let mut variables: Vec<_> = variables.collect();
    variables.sort_unstable();
    variables.dedup();
    variables
}
