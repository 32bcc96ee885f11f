//! Builds small modules, prints them, and has naga judge the text.

mod evaluate;
mod examples;
pub mod helpers;
mod random;

use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::Wgsl;
use crate::finding::Findings;
use crate::ir::{self, AddressSpace, BlockId, Builder, Edge, Function, Global, Module, Origin};
use crate::ir::{Terminator, Type, Value};

/// A module of one function, `main`, which `fill` writes.
fn module(result: Type, fill: impl FnOnce(&mut Builder<'_>)) -> Module {
    let mut module = Module::default();
    (module.names, module.is_plain) = (super::names::of_module(), true);
    let mut function = Function::new(module.names.claim("main"));
    function.result = (result != Type::Void).then_some(result);
    fill(&mut Builder::new(&mut module, &mut function, BlockId::ENTRY));
    module.add_function(function);
    assert_eq!(ir::verify(&module), Ok(()));
    module
}

fn print_valid(module: Module) -> (Wgsl, naga::Module) {
    let mut findings = Findings::default();
    let wgsl = super::print(module, Default::default(), &|_| None, &mut findings);
    let text = &wgsl.text;
    assert!(!findings.has_errors(), "{findings:?}\n{text}");
    let parsed = naga::front::wgsl::parse_str(text)
        .unwrap_or_else(|error| panic!("{}\n{text}", error.emit_to_string(text)));
    if let Err(error) =
        Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&parsed)
    {
        panic!("{error:?}\n{text}");
    }
    (wgsl, parsed)
}

fn param(b: &mut Builder<'_>, block: BlockId, name: &str, ty: Type) -> Value {
    let value = b.function.add_param(block, ty, Origin::NONE);
    b.function.names.insert(value, name.to_owned());
    value
}

fn private(b: &mut Builder<'_>, name: &str, ty: Type) -> Value {
    let global = Global::new(b.module.names.claim(name), ty, AddressSpace::Private, Origin::NONE);
    let id = b.module.add_global(global);
    b.global(id)
}

fn edge(target: BlockId, args: &[Value]) -> Edge {
    Edge { target, args: args.into() }
}

fn branch(b: &mut Builder<'_>, condition: Value, then: Edge, otherwise: Edge) {
    b.terminate(Terminator::Branch { condition, then, otherwise });
}
