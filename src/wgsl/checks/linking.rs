//! Fits a vertex shader to the pixel shader that follows it, and explains where they disagree.

use rustc_hash::FxHashMap;

use crate::dxil::SignatureElement;
use crate::finding::{Code, Site};
use crate::interface::{
    Binding, BindingKind, Contents, Interface, Interpolation, Lookup, Source, Varying,
};
use crate::ir::Module;
use crate::wgsl::Context;

/// The pixel shader of the pipeline, which is translated first.
#[derive(Clone, Copy)]
pub struct NextStage<'a> {
    pub interface: &'a Interface,
    pub signature: &'a [SignatureElement],
    /// Whether both stages mean the same view by this.
    pub shares: &'a dyn Fn(Source) -> bool,
}

fn is_same_semantic(a: &Varying, b: &Varying) -> bool {
    a.semantic.eq_ignore_ascii_case(&b.semantic) && a.semantic_index == b.semantic_index
}

fn semantic(varying: &Varying) -> String {
    format!("{}{}", varying.semantic, varying.semantic_index)
}

/// Where Direct3D keeps the varying, as in `1.z`.
fn register(signature: &[SignatureElement], varying: &Varying) -> Option<String> {
    let mut named =
        signature.iter().filter(|it| it.semantic.eq_ignore_ascii_case(&varying.semantic));
    named.find_map(|element| {
        let row = element.semantic_indices.iter().position(|&it| it == varying.semantic_index)?;
        let column = ["x", "y", "z", "w"].get(element.start_column? as usize)?;
        Some(format!("{}.{column}", element.start_row?.saturating_add(row as u32)))
    })
}

impl NextStage<'_> {
    /// `output` as the pixel shader takes it; none if it does not.
    pub fn fit(self, cx: &mut Context<'_>, output: &Varying) -> Option<Varying> {
        let input = self.interface.inputs.iter().find(|input| is_same_semantic(input, output))?;
        let (name, written, read) = (semantic(input), output.wgsl_type(), input.wgsl_type());
        let registers =
            (register(&cx.entry.signatures.output, output), register(self.signature, input));
        let mut report =
            |code, message| cx.findings.report(code, Site::Signature(name.clone()), message);
        let types = format!(
            "the vertex shader writes {name} as {written}, and the pixel shader reads {read}"
        );
        if input.kind != output.kind {
            report(Code::LinkType, types);
        } else if input.components > output.components {
            report(Code::LinkComponents, format!("{types}; the other components are 0"));
        }
        if let (Some(from), Some(to)) = registers
            && from != to
        {
            let message = format!(
                "the vertex shader writes {name} to register {from}, and the pixel shader reads register {to}"
            );
            report(Code::LinkRegister, message);
        }
        let interpolation = match input.interpolation {
            Interpolation::PerVertex => Interpolation::Flat,
            other => other,
        };
        Some(Varying {
            name: output.name.clone(),
            kind: output.kind,
            interpolation,
            ..input.clone()
        })
    }
}

/// Reports the inputs that nothing writes, and the views that have a binding in each stage.
pub fn explain(_: &mut Module, cx: &mut Context<'_>) {
    let Some(NextStage { interface: next, shares, .. }) = cx.next_stage else { return };
    for input in &next.inputs {
        if !cx.interface.outputs.iter().any(|output| is_same_semantic(input, output)) {
            let name = semantic(input);
            let message =
                format!("the pixel shader reads {name}, which the vertex shader does not write");
            cx.findings.report(Code::LinkMissing, Site::Signature(name), message);
        }
    }
    let is_view = |binding: &&Binding| {
        binding.source != Source::Host
            && binding.lookup == Lookup::Fixed
            && !matches!(binding.kind, BindingKind::Storage { contents: Contents::Counter, .. })
    };
    let own = cx.interface.bindings.iter().filter(is_view);
    let mut own: FxHashMap<_, _> = own.map(|binding| (binding.slot, binding)).collect();
    let unshared = next.bindings.iter().filter(is_view).filter(|it| own.remove(&it.slot).is_none());
    let unshared: FxHashMap<_, _> = unshared.map(|binding| (binding.source, binding)).collect();
    for binding in cx.interface.bindings.iter().filter(|it| own.contains_key(&it.slot)) {
        if let Some(other) = unshared.get(&binding.source) {
            let [vertex, pixel] = [binding, other].map(|Binding { slot, kind, count, .. }| {
                let array = count.map(|count| format!("{count} of: ")).unwrap_or_default();
                format!("binding {} of group {} ({array}{kind})", slot.binding, slot.group)
            });
            let cause = match shares(binding.source) {
                true => "the stages use one view in two ways",
                false => "each stage has a view of its own",
            };
            let message = format!(
                "{cause}: the vertex shader has it at {vertex}, and the pixel shader at {pixel}"
            );
            cx.findings.report(
                Code::LinkBinding,
                Site::Resource(binding.source.to_string()),
                message,
            );
        }
    }
}
