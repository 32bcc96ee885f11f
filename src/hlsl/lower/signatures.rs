//! Signatures as structs, with every element in its order, so that the compiler packs them alike.

use super::Context;
use crate::dxil::{EntryPoint, Interpolation, SignatureElement, SystemValue};
use crate::hlsl::types::{Spelled, held};
use crate::ir::*;

/// Some of a signature's elements, declared as one struct.
pub struct Record {
    pub spelled: Spelled,
    /// The element behind each member.
    pub ids: Vec<u32>,
}

/// `TEXCOORD1`, and `TEXCOORD` for the first.
pub fn semantic(element: &SignatureElement) -> String {
    match element.semantic_index() {
        0 => element.semantic.clone(),
        index => format!("{}{index}", element.semantic),
    }
}

/// `SV_ClipDistance1` gives `clipDistance1`, and `WORLD_POS` gives `worldPos`.
fn name_from_semantic(element: &SignatureElement) -> String {
    let semantic = semantic(element);
    let bare =
        if element.system_value.is_some() { semantic.get(3..).unwrap_or("") } else { &semantic };
    let mut name = String::new();
    for word in bare.split('_').filter(|it| !it.is_empty()) {
        let word =
            if word.contains(char::is_lowercase) { word.to_owned() } else { word.to_lowercase() };
        let (mut letters, is_first) = (word.chars(), name.is_empty());
        name.extend(
            letters
                .next()
                .map(|it| if is_first { it.to_ascii_lowercase() } else { it.to_ascii_uppercase() }),
        );
        name.extend(letters);
    }
    name
}

pub fn type_of(module: &mut Module, element: &SignatureElement) -> Type {
    let is_flag =
        matches!(element.system_value, Some(SystemValue::IsFrontFace | SystemValue::CullPrimitive));
    let row = Type::of(
        if is_flag { Scalar::Bool } else { held(element.component) },
        element.columns as usize,
    );
    match element.rows {
        1 => row,
        rows => module.declare(TypeDecl::Array { element: row, count: Some(rows) }),
    }
}

/// Empty for the mode that the element has anyway.
pub fn interpolation(element: &SignatureElement) -> String {
    let is_default = match element.interpolation {
        Interpolation::Undefined | Interpolation::Linear => true,
        Interpolation::Constant => !element.component.is_float(),
        Interpolation::NoPerspective => element.system_value == Some(SystemValue::Position),
        _ => false,
    };
    if is_default { String::new() } else { format!("{} ", element.interpolation) }
}

impl Context<'_> {
    pub(super) fn learn_names(&mut self, entry: &EntryPoint) {
        self.element_names = self.input.debug.element_names(self.input.module, entry);
        let (names, elements) = (&self.element_names, &entry.signatures);
        let inputs = elements.input.iter().zip(&names.input);
        let outputs = elements.output.iter().zip(&names.output);
        let all =
            inputs.chain(outputs).chain(elements.patch_constant.iter().zip(&names.patch_constant));
        self.source_names =
            all.filter_map(|(element, name)| Some((element.clone(), name.clone()?))).collect();
    }

    pub(super) fn member_name(&self, element: &SignatureElement) -> String {
        // The variable that an entry point returns has that name.
        let known = self.source_names.iter().find(|it| it.0 == *element && it.1 != "output");
        known.map_or_else(|| name_from_semantic(element), |it| it.1.clone())
    }

    /// The declaration of a member or a parameter.
    pub(super) fn element_line(
        &mut self,
        module: &mut Module,
        element: &SignatureElement,
        name: &str,
    ) -> (String, Type) {
        let first = element.semantic_index();
        if !element
            .semantic_indices
            .iter()
            .copied()
            .eq((0..element.rows).map(|it| first.wrapping_add(it)))
        {
            self.report(format!(
                "the rows of {} have semantic indices that do not follow each other",
                element.semantic.escape_debug()
            ));
        }
        if !crate::hlsl::names::is_identifier(&element.semantic) {
            self.report(format!("`{}` is no semantic", element.semantic.escape_debug()));
        }
        let ty = type_of(module, element);
        let declaration = self.out.types.spell(module, ty).declare(name);
        (format!("{}{declaration} : {}", interpolation(element), semantic(element)), ty)
    }

    pub(super) fn record<'e>(
        &mut self,
        module: &mut Module,
        name: &str,
        elements: impl Iterator<Item = &'e SignatureElement>,
    ) -> Record {
        let (mut scope, mut members, mut ids) = (module.names.for_struct(), Vec::new(), Vec::new());
        for element in elements {
            let name = scope.claim(&self.member_name(element));
            let (line, ty) = self.element_line(module, element, &name);
            members.push((line, Member::new(name, ty)));
            ids.push(element.id);
        }
        Record { spelled: self.out.types.declare_struct(module, name, members), ids }
    }
}
