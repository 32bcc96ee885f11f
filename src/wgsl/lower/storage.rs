//! An array in a storage buffer or in groupshared memory, with Direct3D's rule for its bounds:
//! reads past the end give 0, and writes there are dropped.

use smallvec::SmallVec;

use super::bindings::{Role, bound_place};
use crate::finding::Site;
use crate::interface::{BindingKind, Contents};
use crate::ir::*;
use crate::profile::Feature;
use crate::wgsl::Context;

/// What a storage buffer holds.
#[derive(Clone, Copy)]
pub struct StorageDecl {
    /// In a pool, `u32`. For an atomic buffer, an integer scalar; its sign is the one whose min and max are direct.
    pub element: Type,
    pub element_bytes: u32,
    /// With more than one, each element is an array of this many, and an address has an offset.
    pub words: u32,
    pub is_writable: bool,
    pub is_atomic: bool,
    pub contents: Contents,
}

/// Where in a [`Storage`] an access goes. `slot` and `offset` are absent unless it has them.
#[derive(Clone, Copy)]
pub struct Address {
    /// The element of a `binding_array`.
    pub slot: Value,
    pub index: Value,
    pub offset: Value,
}

impl Address {
    pub fn new(slot: Value, index: Value) -> Self {
        Self { slot, index, offset: Value::ABSENT }
    }
}

#[derive(Clone, Copy)]
pub struct Storage {
    global: GlobalId,
    pub element: Type,
    pub is_atomic: bool,
    has_slots: bool,
    has_offsets: bool,
    /// `None` for a buffer, whose length is known only at run time.
    fixed_length: Option<u32>,
    /// In a pool: the helper that finds it, and the words in each element.
    pooled: Option<(CalleeId, u32)>,
}

impl Storage {
    pub fn bind(
        cx: &mut Context<'_>,
        b: &mut Builder<'_>,
        resource: ResourceId,
        role: Role,
        decl: StorageDecl,
    ) -> Self {
        let StorageDecl { element, words, is_writable, is_atomic, contents, .. } = decl;
        let (has_slots, has_offsets) = (b.module[resource].count != Some(1), words > 1);
        let kind =
            BindingKind::Storage { is_writable, min_size: decl.element_bytes * words, contents };
        if cx.is_pooled(&b.module[resource], role) {
            let member = cx.add_to_pool(b, resource, role, kind);
            let (global, pooled) = (member.pool, Some((member.place, words)));
            return Self {
                global,
                element,
                is_atomic: is_writable,
                has_slots,
                has_offsets,
                fixed_length: None,
                pooled,
            };
        }
        let mut ty = stored_type(b, element, is_atomic);
        if words > 1 {
            ty = b.module.declare(TypeDecl::Array { element: ty, count: Some(words) });
        }
        ty = b.module.declare(TypeDecl::Array { element: ty, count: None });
        if has_slots {
            ty = wrap_in_struct(b.module, resource, ty);
        }
        let global = cx.bind(b, resource, role, kind, ty);
        Self {
            global,
            element,
            is_atomic,
            has_slots,
            has_offsets,
            fixed_length: None,
            pooled: None,
        }
    }

    /// A groupshared variable; with one cell, it is no array.
    pub fn shared(
        b: &mut Builder<'_>,
        variable: &Variable,
        element: Type,
        is_atomic: bool,
    ) -> Self {
        let mut ty = stored_type(b, element, is_atomic);
        if variable.cells > 1 {
            ty = b.module.declare(TypeDecl::Array { element: ty, count: Some(variable.cells) });
        }
        let name = b.module.names.claim(&variable.name);
        let global =
            b.module.add_global(Global::new(name, ty, AddressSpace::Workgroup, variable.origin));
        let fixed_length = Some(variable.cells);
        Self {
            global,
            element,
            is_atomic,
            has_slots: false,
            has_offsets: false,
            fixed_length,
            pooled: None,
        }
    }

    fn array(&self, b: &mut Builder<'_>, slot: Value) -> Value {
        let bound = bound_place(b, self.global, slot);
        if self.has_slots { b.member(bound, 0) } else { bound }
    }

    /// The number of elements.
    pub fn length(&self, b: &mut Builder<'_>, slot: Value) -> Value {
        if let Some(length) = self.fixed_length {
            return b.u32(length);
        }
        if let Some((place, words)) = self.pooled {
            let place = b.call(place, &[slot][..self.has_slots.into()]);
            let size = b.lane(place, 1);
            return if words == 1 { size } else { b.math_with(Math::UDiv, size, words.into()) };
        }
        let array = self.array(b, slot);
        let pointer = b.address_of(array);
        b.built_in(BuiltIn::ArrayLength, Type::U32, &[pointer])
    }

    pub fn is_in_bounds(&self, b: &mut Builder<'_>, at: Address) -> Value {
        let length = self.length(b, at.slot);
        b.math(Math::ULt, &[at.index, length])
    }

    /// The place, without a guard.
    pub fn place(&self, b: &mut Builder<'_>, at: Address) -> Value {
        let mut place = self.array(b, at.slot);
        if self.fixed_length != Some(1) {
            place = b.index(place, at.index);
        }
        if self.has_offsets { b.index(place, at.offset) } else { place }
    }

    /// WGSL that reads a constant address without a guard, for a helper with a `slot` parameter.
    pub fn read_text(&self, w: &mut HelperWriter<'_>, index: u32, word: u32) -> String {
        let slot = if self.has_slots { "[slot].items" } else { "" };
        let offset = if self.has_offsets { format!("[{word}]") } else { String::new() };
        let place = match self.pooled {
            Some((place, words)) => {
                let start = self.place_text(w, place);
                format!("{}[{start}.x + {}]", w.global(self.global), index * words + word)
            }
            None => format!("{}{slot}[{index}]{offset}", w.global(self.global)),
        };
        if self.is_atomic {
            format!("{}(&{place})", w.built_in(BuiltIn::AtomicLoad))
        } else {
            place
        }
    }

    fn place_text(&self, w: &mut HelperWriter<'_>, place: CalleeId) -> String {
        w.helper(place) + if self.has_slots { "(slot)" } else { "()" }
    }

    /// One that no other storage has.
    pub fn name<'m>(&self, module: &'m Module) -> &'m str {
        match self.pooled {
            Some((place, _)) => {
                module[place].name.strip_prefix("place_of_").unwrap_or(&module[place].name)
            }
            None => &module[self.global].name,
        }
    }

    pub fn load(&self, b: &mut Builder<'_>, at: Address) -> Value {
        self.call(b, "load", self.read_effect(b), at, &[], true, |w, place| match self.is_atomic {
            true => format!("return {}(&{place});", w.built_in(BuiltIn::AtomicLoad)),
            false => ["return ", place, ";"].concat(),
        })
    }

    pub fn store(&self, b: &mut Builder<'_>, at: Address, value: Value) {
        self.call(b, "store", Effect::Write, at, &[("value", value)], false, |w, place| match self
            .is_atomic
        {
            true => format!("{}(&{place}, value);", w.built_in(BuiltIn::AtomicStore)),
            false => [place, " = value;"].concat(),
        });
    }

    /// As [`Self::load`], where an element is a `float3` that only an array can lay out.
    pub fn load_as_vector(&self, b: &mut Builder<'_>, at: Address, vector: Type) -> Value {
        let lanes = &["value[0]", "value[1]", "value[2]", "value[3]"][..vector.lanes()];
        Self { element: vector, ..*self }.call(
            b,
            "load",
            self.read_effect(b),
            at,
            &[],
            true,
            |_, place| format!("let value = {place};\nreturn {vector}({});", lanes.join(", ")),
        )
    }

    pub fn store_as_vector(&self, b: &mut Builder<'_>, at: Address, value: Value, vector: Type) {
        let lanes = &["value.x", "value.y", "value.z", "value.w"][..vector.lanes()];
        let (view, operands) = (Self { element: vector, ..*self }, [("value", value)]);
        view.call(b, "store", Effect::Write, at, &operands, false, |_, place| {
            format!("{place} = array({});", lanes.join(", "))
        });
    }

    fn read_effect(&self, b: &Builder<'_>) -> Effect {
        if b.module[self.global].space.is_mutable() { Effect::Read } else { Effect::Pure }
    }

    /// Sets the bits of `mask` to those of `value`, which has no others, while other threads may be
    /// writing the rest of the word. The buffer must be atomic.
    pub fn store_bits(&self, b: &mut Builder<'_>, at: Address, mask: Value, value: Value) {
        self.call(
            b,
            "store bits",
            Effect::Write,
            at,
            &[("bits", mask), ("value", value)],
            false,
            |w, place| {
                let [and, or] = [BuiltIn::AtomicAnd, BuiltIn::AtomicOr].map(|it| w.built_in(it));
                format!("{and}(&{place}, ~bits);\n{or}(&{place}, value);")
            },
        );
    }

    /// Yields the old value. `comparand` is absent but for a compare-exchange.
    pub fn atomic(
        &self,
        b: &mut Builder<'_>,
        at: Address,
        atomic: Atomic,
        value: Value,
        comparand: Value,
    ) -> Value {
        if changes_nothing(b, atomic, value) {
            return self.load(b, at);
        }
        let operands = [("value", value), ("comparand", comparand)];
        let operands = &operands[..if atomic == Atomic::CompareExchange { 2 } else { 1 }];
        let other_sign = self.element.with_sign(!self.element.is_signed());
        self.call(b, verb(atomic), Effect::Write, at, operands, true, |w, place| {
            if let Some(built_in) = self.built_in_for(atomic) {
                return format!("return {}(&{place}, value);", w.built_in(built_in));
            }
            let exchange = w.built_in(BuiltIn::AtomicCompareExchangeWeak);
            // WGSL's exchange may fail although the values match.
            if atomic == Atomic::CompareExchange {
                return format!(
                    "loop {{\n    let attempt = {exchange}(&{place}, comparand, value);\n    \
                     if attempt.exchanged || attempt.old_value != comparand \
                     {{ return attempt.old_value; }}\n}}"
                );
            }
            let load = w.built_in(BuiltIn::AtomicLoad);
            let keeps = if matches!(atomic, Atomic::SMin | Atomic::UMin) { "<=" } else { ">=" };
            format!(
                "loop {{\n    let old = {load}(&{place});\n    \
                 if {other_sign}(old) {keeps} {other_sign}(value) {{ return old; }}\n    \
                 if {exchange}(&{place}, old, value).exchanged {{ return old; }}\n}}"
            )
        })
    }

    /// WGSL's function for `atomic`, where it has one for this element's sign.
    pub fn built_in_for(&self, atomic: Atomic) -> Option<BuiltIn> {
        Some(match (atomic, self.element.is_signed()) {
            (Atomic::Add, _) => BuiltIn::AtomicAdd,
            (Atomic::Sub, _) => BuiltIn::AtomicSub,
            (Atomic::And, _) => BuiltIn::AtomicAnd,
            (Atomic::Or, _) => BuiltIn::AtomicOr,
            (Atomic::Xor, _) => BuiltIn::AtomicXor,
            (Atomic::Exchange, _) => BuiltIn::AtomicExchange,
            (Atomic::SMin, true) | (Atomic::UMin, false) => BuiltIn::AtomicMin,
            (Atomic::SMax, true) | (Atomic::UMax, false) => BuiltIn::AtomicMax,
            _ => return None,
        })
    }

    /// Calls a helper that runs the statements of `access` if the address is in bounds.
    #[expect(clippy::too_many_arguments, reason = "each is one part of the helper's text")]
    fn call(
        &self,
        b: &mut Builder<'_>,
        verb: &'static str,
        effect: Effect,
        at: Address,
        operands: &[(&str, Value)],
        has_result: bool,
        access: impl FnOnce(&mut HelperWriter<'_>, &str) -> String,
    ) -> Value {
        let address = [
            ("slot", at.slot, self.has_slots),
            ("index", at.index, true),
            ("offset", at.offset, self.has_offsets),
        ];
        let address = address.into_iter().filter(|part| part.2);
        let mut args: Args = address.clone().map(|part| part.1).collect();
        args.extend(operands.iter().map(|part| part.1));
        let define = |b: &mut Builder<'_>| {
            let name_hint = [verb, " ", self.name(b.module)].concat();
            b.module.helper(&name_hint, effect, b.origin, |w| {
                let params = address.map(|part| (part.0, Type::U32));
                let params = params.chain(operands.iter().map(|part| (part.0, self.element)));
                let result = if has_result { self.element } else { Type::Void };
                let mut text = w.signature(&params.collect::<SmallVec<[_; 5]>>(), result);
                text.extend([" {\n", &self.guarded_access(w, access)]);
                if has_result {
                    text.extend(["\n    return ", &zero_text(w, self.element), ";"]);
                }
                text + "\n}"
            })
        };
        if self.pooled.is_some() {
            let callee = define(b);
            return b.call(callee, &args);
        }
        b.call_accessor((self.global, verb), &args, define)
    }

    fn guarded_access(
        &self,
        w: &mut HelperWriter<'_>,
        access: impl FnOnce(&mut HelperWriter<'_>, &str) -> String,
    ) -> String {
        if let Some((place, words)) = self.pooled {
            let (length, word) = match words {
                1 => ("pooled.y".to_owned(), "index".to_owned()),
                _ => (
                    format!("pooled.y / {words}"),
                    format!("index * {words} + min(offset, {})", words - 1),
                ),
            };
            let (found, element) = (
                self.place_text(w, place),
                format!("{}[pooled.x + {word}]", w.global(self.global)),
            );
            return format!(
                "    let pooled = {found};\n{}",
                guarded(&format!("index < {length}"), &access(w, &element))
            );
        }
        let (name, slot) =
            (&*w.global(self.global), if self.has_slots { "[slot].items" } else { "" });
        let condition = match self.fixed_length {
            Some(length) => ["index < ", itoa::Buffer::new().format(length)].concat(),
            None => ["index < arrayLength(&", name, slot, ")"].concat(),
        };
        let index = if self.fixed_length == Some(1) { "" } else { "[index]" };
        let offset = if self.has_offsets { "[offset]" } else { "" };
        guarded(&condition, &access(w, &[name, slot, index, offset].concat()))
    }
}

/// An `if` at a helper's top level, on one line where that is short enough.
pub fn guarded(condition: &str, statements: &str) -> String {
    const COLUMNS: usize = 100;
    let line = ["    if ", condition, " { ", statements, " }"].concat();
    if line.len() <= COLUMNS && !line.contains('\n') {
        return line;
    }
    let statements = statements.replace('\n', "\n        ");
    ["    if ", condition, " {\n        ", &statements, "\n    }"].concat()
}

pub fn zero_text(w: &mut HelperWriter<'_>, ty: Type) -> String {
    match ty {
        Type::U32 | Type::I32 | Type::F32 => "0".to_owned(),
        _ => format!("{}()", w.ty(ty)),
    }
}

/// The elements of a `binding_array` of buffers must be structs.
pub fn wrap_in_struct(module: &mut Module, resource: ResourceId, ty: Type) -> Type {
    let members = vec![Member::new("items", ty)];
    module.declare_struct(&format!("{}_buffer", module[resource].name), members)
}

/// Such an atomic only reads. As a load, it can be seen to give a whole group one value.
pub fn changes_nothing(b: &Builder<'_>, atomic: Atomic, value: Value) -> bool {
    use Atomic::*;
    let (bits, all_ones) = (b.const_bits(value), b.ty(value).scalar().map(Scalar::mask));
    match atomic {
        Add | Sub | Or | Xor | UMax => bits == Some(0),
        And | UMin => bits.is_some() && bits == all_ones,
        SMin | SMax | Exchange | CompareExchange => false,
    }
}

/// Whether memory with these atomics is best declared signed.
pub fn prefers_signed(atomics: &[Atomic]) -> bool {
    let has = |pair: [Atomic; 2]| atomics.iter().any(|atomic| pair.contains(atomic));
    has([Atomic::SMin, Atomic::SMax]) && !has([Atomic::UMin, Atomic::UMax])
}

/// Refuses a 64-bit atomic where the profile has none.
pub fn require_64_bit_atomics(cx: &mut Context<'_>, site: Site) -> bool {
    if cx.options.allows(Feature::Int64Atomics) && cx.has_native(Scalar::U64) {
        return cx.require(Feature::Int64Atomics, site, "a 64-bit atomic");
    }
    cx.list(crate::interface::Need::Feature(Feature::Int64Atomics), &site, "a 64-bit atomic");
    cx.findings.report(
        crate::finding::Code::NoInt64Atomics,
        site,
        "this profile has no 64-bit atomics",
    );
    false
}

fn stored_type(b: &mut Builder<'_>, element: Type, is_atomic: bool) -> Type {
    match element {
        Type::Scalar(scalar) if is_atomic => b.module.declare(TypeDecl::Atomic(scalar)),
        _ => element,
    }
}

fn verb(atomic: Atomic) -> &'static str {
    match atomic {
        Atomic::Add => "atomic add",
        Atomic::Sub => "atomic sub",
        Atomic::And => "atomic and",
        Atomic::Or => "atomic or",
        Atomic::Xor => "atomic xor",
        Atomic::SMin => "atomic imin",
        Atomic::SMax => "atomic imax",
        Atomic::UMin => "atomic umin",
        Atomic::UMax => "atomic umax",
        Atomic::Exchange => "exchange",
        Atomic::CompareExchange => "compare exchange",
    }
}
