//! Finds the declarations that the entry point needs.

use crate::ir::{AddressSpace, CalleeBody, CalleeId, Function, FunctionId, GlobalId, Module};
use crate::ir::{Op, Type, TypeDecl, TypeId, Value};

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
    module: &'a Module,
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
        let mut search = Search { module, pending: Vec::with_capacity(32), usage };
        if !module.functions.is_empty() {
            search.need(Item::Function(Module::ENTRY));
        }
        for (id, global) in (0..).map(GlobalId).zip(&module.globals) {
            if global.slot.is_some() {
                search.need(Item::Global(id));
            }
        }
        // The call that broadcasts a selector stands in no block.
        for (id, callee) in (0..).map(CalleeId).zip(&module.callees) {
            if callee.is_broadcast() {
                search.need(Item::Callee(id));
            }
        }
        search.visit_pending();
        search.usage
    }

    fn flag(&mut self, item: Item) -> &mut bool {
        match item {
            Item::Function(id) => &mut self.functions[id.index()],
            Item::Callee(id) => &mut self.callees[id.index()],
            Item::Global(id) => &mut self.globals[id.index()],
            Item::Type(id) => &mut self.types[id.index()],
        }
    }
}

impl<'a> Search<'a> {
    #[inline]
    fn need(&mut self, item: Item) {
        if !std::mem::replace(self.usage.flag(item), true) {
            self.pending.push(item);
        }
    }

    fn visit_pending(&mut self) {
        let module = self.module;
        while let Some(item) = self.pending.pop() {
            match item {
                Item::Function(id) => self.function(&module[id]),
                Item::Callee(id) => match &module[id].body {
                    CalleeBody::BuiltIn(_) | CalleeBody::Intrinsic(_) => {}
                    CalleeBody::Function(id) => self.need(Item::Function(*id)),
                    CalleeBody::Helper(helper) => {
                        let uses = &helper.uses;
                        uses.helpers.iter().for_each(|&id| self.need(Item::Callee(id)));
                        uses.globals.iter().for_each(|&id| self.need(Item::Global(id)));
                        uses.types.iter().for_each(|&id| self.need(Item::Type(id)));
                    }
                },
                Item::Global(id) => self.ty(module[id].ty),
                Item::Type(id) => match &module[id] {
                    TypeDecl::Struct { members, .. } => members.iter().for_each(|m| self.ty(m.ty)),
                    TypeDecl::Array { element, .. } | TypeDecl::BindingArray { element, .. } => {
                        self.ty(*element)
                    }
                    _ => {}
                },
            }
        }
    }

    fn function(&mut self, function: &'a Function) {
        let named = function.entry.iter().flat_map(|entry| [entry.payload, entry.mesh_output]);
        named.flatten().for_each(|id| self.need(Item::Global(id)));
        function.result.iter().for_each(|&ty| self.ty(ty));
        for block in &function.blocks {
            block.params.iter().for_each(|&param| self.ty(function[param].ty));
            for inst in block.insts.iter().map(|&value| &function[value]) {
                self.ty(inst.ty);
                match inst.op {
                    Op::Call(id) => self.need(Item::Callee(id)),
                    Op::StandIn if !self.usage.stand_ins.contains(&inst.ty) => {
                        self.usage.stand_ins.push(inst.ty)
                    }
                    _ => {}
                }
            }
        }
        if function.global_values().any(|(id, _)| !self.usage.globals[id.index()]) {
            named_globals(function).for_each(|id| self.need(Item::Global(id)));
        }
    }

    fn ty(&mut self, ty: Type) {
        if let Type::Declared(id) = ty {
            self.need(Item::Type(id));
        }
    }
}

/// The globals that are operands in the function, in no order; one may come twice.
fn named_globals(function: &Function) -> impl Iterator<Item = GlobalId> {
    let mut is_operand = vec![false; function.values.len()];
    let mut mark = |value: Value| is_operand[value.index()] = true;
    for block in &function.blocks {
        block.insts.iter().for_each(|&value| function[value].args.for_each_padded(&mut mark));
        block.terminator.edges().for_each(|edge| edge.args.for_each_padded(&mut mark));
        mark(block.terminator.operand());
    }
    function.global_values().filter_map(move |(id, value)| is_operand[value.index()].then_some(id))
}

/// The globals that are declared inside `function`.
pub fn function_variables(module: &Module, function: &Function) -> Vec<GlobalId> {
    let is_variable = |id: &GlobalId| module[*id].space == AddressSpace::Function;
    if !function.global_values().any(|(id, _)| is_variable(&id)) {
        return Vec::new();
    }
    let mut variables: Vec<_> = named_globals(function).filter(is_variable).collect();
    variables.sort_unstable();
    variables.dedup();
    variables
}
