//! A module: one entry point with everything that it uses.

use std::hash::BuildHasher;
use std::ops::Index;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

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
    pub directives: Vec<Directive>,
    pub names: Names,
    pub origins: Origins,
    /// The HLSL intrinsics that groups of DXIL instructions spell.
    pub intrinsics: Vec<(&'static str, Origin)>,
    /// What the source calls each cell of a variable.
    pub cell_labels: FxHashMap<VariableId, Vec<crate::dxil::debug::VariablePart>>,
    /// What each variable was before the compiler flattened it, where that is known.
    pub pieces: FxHashMap<VariableId, Piece>,
    /// The calls that the compiler inlined, which origins lead to. Empty without debug info.
    pub inlined: std::sync::Arc<crate::dxil::debug::InlinedCalls>,
    /// For the instructions that no variable is known to hold.
    pub statement_names: std::sync::Arc<crate::dxil::debug::StatementNames>,
    /// The user's names for instructions, which origins lead to.
    pub markup: std::sync::Arc<crate::dxil::Markup>,
    /// What the source calls each input and output.
    pub element_names: crate::dxil::debug::ElementNames,
    /// The helpers that guard the accesses to a global, by what they do.
    pub(super) accessors: FxHashMap<(GlobalId, &'static str), CalleeId>,
    /// Limits the builder to the folding that valid output needs.
    pub is_plain: bool,
    /// Halves that are held in floats are not rounded after each operation.
    pub has_wide_halves: bool,
    /// Indexed by the name that was asked for, and a hash of the members.
    structs: FxHashMap<(String, u64), SmallVec<[TypeId; 1]>>,
    type_ids: FxHashMap<TypeDecl, TypeId>,
    pub(super) known_callees: callee::Known,
}

impl Module {
    pub const ENTRY: FunctionId = FunctionId(0);

    /// The values whose main instruction the user has named, the last in the function first.
    pub fn given_names(&self, function: &Function) -> Vec<(Value, &str)> {
        if self.markup.is_empty() {
            return Vec::new();
        }
        let name = |&value: &Value| {
            let main = self.origins.main(function[value].origin)?;
            Some((value, crate::dxil::given_name(&self.markup, main)?))
        };
        let mut named = Vec::new();
        for &id in function.dominators().reverse_postorder() {
            let params = function[id].params.iter().filter(|_| id != BlockId::ENTRY);
            named.extend(params.chain(&function[id].insts).filter_map(name));
        }
        named.reverse();
        named
    }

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

    pub fn enable(&mut self, extension: Extension) {
        if !self.directives.contains(&Directive::Enable(extension)) {
            self.directives.push(Directive::Enable(extension));
        }
    }

    /// Equal declarations give the same type.
    pub fn declare(&mut self, decl: TypeDecl) -> Type {
        let next = TypeId(self.types.len() as u32);
        Type::Declared(*self.type_ids.entry(decl).or_insert_with_key(|decl| {
            self.types.push(decl.clone());
            next
        }))
    }

    /// A struct that is asked for twice under one name is declared once.
    pub fn declare_struct(&mut self, name_hint: &str, members: Vec<Member>) -> Type {
        let key = (name_hint.to_owned(), FxBuildHasher.hash_one(&members));
        let alike = self.structs.entry(key).or_default();
        let is_same = |id: &&TypeId| match &self.types[id.index()] {
            TypeDecl::Struct { members: known, .. } => *known == members,
            _ => false,
        };
        if let Some(&known) = alike.iter().find(is_same) {
            return Type::Declared(known);
        }
        let (id, name) = (TypeId(self.types.len() as u32), self.names.claim(name_hint));
        alike.push(id);
        self.types.push(TypeDecl::Struct { name, members, is_predeclared: false });
        Type::Declared(id)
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
                _ => Type::Void,
            },
            Type::Void | Type::Scalar(_) | Type::Handle => Type::Void,
        }
    }

    /// The texture type that `ty` is, or is an array of.
    pub fn texture_type(&self, ty: Type) -> Option<TextureType> {
        let Type::Declared(id) = ty else { return None };
        match self[id] {
            TypeDecl::Texture(texture) => Some(texture),
            TypeDecl::BindingArray { element, .. } => self.texture_type(element),
            _ => None,
        }
    }

    /// The built-in that `op` calls, if it calls one.
    pub fn built_in_of(&self, op: Op) -> Option<BuiltIn> {
        match op {
            Op::Call(id) if let CalleeBody::BuiltIn(built_in) = self[id].body => Some(built_in),
            _ => None,
        }
    }

    /// The HLSL intrinsic that `op` calls, if it calls one.
    pub fn intrinsic_of(&self, op: Op) -> Option<Intrinsic> {
        match op {
            Op::Call(id) if let CalleeBody::Intrinsic(intrinsic) = self[id].body => Some(intrinsic),
            _ => None,
        }
    }

    /// Whether several such calls on scalars can be one on a vector.
    pub fn is_lane_wise_call(&self, op: Op) -> bool {
        self.built_in_of(op).is_some_and(|it| it.is(Property::LaneWise))
            || self.intrinsic_of(op) == Some(Intrinsic::LaneWise)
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

    #[inline]
    pub fn changes_memory(&self, inst: &Inst) -> bool {
        match inst.progress {
            Progress::Shared | Progress::Unique => inst.progress == Progress::Unique,
            Progress::New | Progress::Folded => self.effect(inst.op).changes_memory(),
        }
    }

    /// False only where it surely has no such instruction.
    pub fn may_hold(&self, kind: Kind) -> bool {
        self.functions.iter().any(|function| function.may_hold(kind))
    }

    /// See [`Function::holds`].
    pub fn holds(&self, kinds: &[Kind], test: impl Fn(&Inst) -> bool) -> bool {
        self.functions.iter().any(|function| function.holds(kinds, &test))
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
