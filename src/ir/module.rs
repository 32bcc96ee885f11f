//! A module: one entry point with everything that it uses.

use std::ops::Index;

use rustc_hash::FxHashMap;

use super::*;

#[derive(Clone, Debug, Default)]
pub struct Module {
    /// The entry point comes first; a hull shader's patch-constant function, second.
    pub functions: Vec<Function>,
    pub resources: Vec<Resource>,
    pub variables: Vec<Variable>,
    pub globals: Vec<Global>,
    pub types: Vec<TypeDecl>,
    pub callees: Vec<Callee>,
    /// Such as `enable f16;`.
    pub directives: Vec<String>,
    pub names: Names,
    pub origins: Origins,
    /// The HLSL intrinsics that groups of DXIL instructions spell.
    pub intrinsics: Vec<(&'static str, Origin)>,
    /// What the source calls each cell of a variable.
    pub cell_labels: FxHashMap<VariableId, Vec<crate::dxil::debug::VariablePart>>,
    /// Limits the builder to the folding that valid WGSL needs.
    pub is_plain: bool,
    structs: FxHashMap<(String, Vec<Member>), Type>,
    type_ids: FxHashMap<TypeDecl, TypeId>,
    pub(super) known_callees: callee::Known,
}

impl Module {
    pub const ENTRY: FunctionId = FunctionId(0);

    pub fn add_function(&mut self, function: Function) -> FunctionId {
        self.functions.push(function);
        FunctionId(self.functions.len() as u32 - 1)
    }

    pub fn add_resource(&mut self, resource: Resource) -> ResourceId {
        self.resources.push(resource);
        ResourceId(self.resources.len() as u32 - 1)
    }

    pub fn add_variable(&mut self, variable: Variable) -> VariableId {
        self.variables.push(variable);
        VariableId(self.variables.len() as u32 - 1)
    }

    pub fn add_global(&mut self, global: Global) -> GlobalId {
        self.globals.push(global);
        GlobalId(self.globals.len() as u32 - 1)
    }

    pub fn add_directive(&mut self, directive: &str) {
        if !self.directives.iter().any(|known| known == directive) {
            self.directives.push(directive.to_owned());
        }
    }

    /// Equal declarations give the same type.
    pub fn declare(&mut self, decl: TypeDecl) -> Type {
        let next = TypeId(self.types.len() as u32);
        let id = *self.type_ids.entry(decl.clone()).or_insert(next);
        if id == next {
            self.types.push(decl);
        }
        Type::Declared(id)
    }

    /// A struct that is asked for twice under one name is declared once.
    pub fn declare_struct(&mut self, wish: &str, members: Vec<Member>) -> Type {
        let key = (wish.to_owned(), members);
        if let Some(&known) = self.structs.get(&key) {
            return known;
        }
        let name = self.names.claim(wish);
        let ty =
            self.declare(TypeDecl::Struct { name, members: key.1.clone(), is_predeclared: false });
        *self.structs.entry(key).or_insert(ty)
    }

    /// The type of a struct's member, or of any element of an array, a matrix or a vector.
    pub fn part_type(&self, ty: Type, member: u32) -> Type {
        match ty {
            Type::Vector(scalar, _) => Type::Scalar(scalar),
            Type::Matrix { rows, .. } => Type::Vector(Scalar::F32, rows),
            Type::Declared(id) => match &self[id] {
                TypeDecl::Struct { members, .. } => {
                    members.get(member as usize).map_or(Type::Void, |member| member.ty)
                }
                TypeDecl::Array { element, .. } | TypeDecl::BindingArray { element, .. } => {
                    *element
                }
                TypeDecl::Atomic(_) | TypeDecl::Opaque(_) => Type::Void,
            },
            Type::Void | Type::Scalar(_) | Type::Handle => Type::Void,
        }
    }

    #[inline]
    pub fn effect(&self, op: Op) -> Effect {
        match op {
            Op::BufferLoad | Op::Load => Effect::Read,
            Op::VariableLoad(id) if self[id].kind != VariableKind::Table => Effect::Read,
            Op::StandIn
            | Op::Discard
            | Op::BufferStore
            | Op::BufferAtomic(_)
            | Op::VariableStore(_)
            | Op::VariableAtomic(..)
            | Op::Store => Effect::Write,
            Op::Dx(op) => op.effect(),
            Op::Call(id) => self[id].effect,
            _ => Effect::Pure,
        }
    }

    /// False for most shaders, and far quicker than a look at each instruction's operands.
    pub fn may_have_16_or_64_bits(&self) -> bool {
        let is_one = |inst: &Inst| inst.ty.scalar().is_some_and(|it| matches!(it.bits(), 16 | 64));
        self.functions.iter().any(|function| function.values.iter().any(is_one))
    }

    /// The instructions of every function.
    pub fn insts(&self) -> impl Iterator<Item = (&Function, &Inst)> {
        self.functions
            .iter()
            .flat_map(|function| function.insts().map(move |inst| (function, inst)))
    }

    /// Lends out one function beside the rest of the module, where its place is empty meanwhile.
    pub fn with_function<T>(
        &mut self,
        id: FunctionId,
        work: impl FnOnce(&mut Self, &mut Function) -> T,
    ) -> T {
        let mut function = std::mem::take(&mut self.functions[id.index()]);
        let result = work(self, &mut function);
        self.functions[id.index()] = function;
        result
    }

    /// Visits every function, those that `work` adds included.
    pub fn for_each_function(&mut self, mut work: impl FnMut(&mut Self, &mut Function)) {
        let mut next = FunctionId(0);
        while next.index() < self.functions.len() {
            self.with_function(next, &mut work);
            next.0 += 1;
        }
    }
}

macro_rules! arenas {
    ($($field:ident [$id:ident] -> $item:ident;)*) => {$(
        impl Index<$id> for Module {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }
    )*};
}

arenas! {
    functions[FunctionId] -> Function;
    resources[ResourceId] -> Resource;
    variables[VariableId] -> Variable;
    globals[GlobalId] -> Global;
    types[TypeId] -> TypeDecl;
    callees[CalleeId] -> Callee;
}
