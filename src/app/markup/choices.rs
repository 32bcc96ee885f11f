//! What the user may mean by a word and the instructions under it.

use crate::app::code::{SymbolKind, Word};
use crate::app::model::Shader;
use crate::bitcode::{InstId, Module, Operand};
use crate::dxil::{Handles, Layout, Marked, Register, ResourceId};
use crate::finding::InstructionId;

const MAX_CHOICES: usize = 8;
const MAX_INSTRUCTIONS: usize = 16;

#[derive(Clone, Debug)]
pub struct Request {
    pub word: Word,
    /// The main one first.
    pub instructions: Vec<InstructionId>,
    pub is_note: bool,
}

#[derive(Clone)]
pub struct Choice {
    pub marked: Marked,
    pub title: String,
    /// An instruction without a result takes only a note.
    pub takes_name: bool,
    /// The names of its siblings.
    pub taken: Vec<String>,
    /// What some pane calls it.
    spellings: Vec<String>,
}

/// The likeliest first.
pub fn choices(shader: &Shader, request: &Request) -> Vec<Choice> {
    let (document, word) = (&shader.document, &request.word);
    let (guessed, resources) = (document.guessed_resources(), &document.program().resources);
    let layout = |id: ResourceId| {
        let shown = document.shown_reflection()[id].layout.as_ref();
        shown.or_else(|| guessed.get(id.index())?.layout.as_ref())
    };
    let mut declared = Vec::new();
    for (id, _) in resources.iter() {
        let (register, original) = (resources.linked_register(id), &document.reflection()[id]);
        let name_of = |id: ResourceId| document.shown_reflection()[id].name.clone();
        let names =
            [name_of(id), guessed.get(id.index()).map(|it| it.name.clone()), original.name.clone()];
        let spellings: Vec<_> = names.into_iter().flatten().chain([register.to_string()]).collect();
        let others = resources.iter().filter(|it| it.0 != id).take(1024);
        let owner = spellings[0].clone();
        declared.push(Choice {
            marked: Marked::Resource(register),
            title: format!("The resource {owner}, at {register}"),
            takes_name: true,
            taken: others.filter_map(|it| name_of(it.0)).collect(),
            spellings,
        });
        if let Some(layout) = layout(id) {
            add_members(&mut declared, (register, &owner, &[]), layout, original.layout.as_ref());
        }
    }

    let mut touched = Vec::new();
    for id in request.instructions.iter().take(MAX_INSTRUCTIONS) {
        let module = document.module();
        let body = module.functions.get(id.function as usize).and_then(|it| it.body.as_ref());
        let Some((body, instruction)) = body.zip(shader.instruction(*id)) else { continue };
        let (code, inst) = (Handles { module, body, resources }, InstId(id.index));
        let read = code.read(inst);
        for (read, at) in read.iter().flat_map(|read| read.bytes.clone().map(move |at| (read, at)))
        {
            let path = layout(read.resource).and_then(|it| it.path_to(at, read.is_indexed));
            let offsets: Vec<_> =
                path.iter().flat_map(|it| &it.members).map(|it| it.offset).collect();
            let register = resources.linked_register(read.resource);
            touched.extend(
                (1..=offsets.len())
                    .rev()
                    .map(|depth| Marked::Member(register, offsets[..depth].to_vec())),
            );
        }
        let handles = instruction.kind.operands().chain([Operand::Inst(inst)]);
        let used = read
            .map(|it| it.resource)
            .into_iter()
            .chain(handles.filter_map(|it| code.resource(it)));
        touched.extend(used.map(|id| Marked::Resource(resources.linked_register(id))));
    }

    let named = document.markup().iter().filter_map(|(marked, remark)| match marked {
        Marked::Instruction(id) if is_spelled(remark.name.as_ref()?, &word.text) => Some(*id),
        _ => None,
    });
    let main = request.instructions.first().copied();
    let named = named.filter(|id| {
        word.kind == Some(SymbolKind::Local) && main.is_none_or(|it| it.function == id.function)
    });
    let exact = named.min_by_key(|&id| {
        (
            Some(id) != main,
            !word.text.ends_with(shader.instruction_name(id).trim_start_matches('%')),
        )
    });
    let value = exact.or(main).and_then(|id| instruction(shader, id));
    let place = |choice: &Choice| touched.iter().position(|it| *it == choice.marked);
    let is_meant = |choice: &Choice| {
        let is_member = matches!(choice.marked, Marked::Member(..));
        word.kind.is_some_and(|kind| {
            kind != SymbolKind::Local && (is_member || kind != SymbolKind::Member)
        }) && choice.spellings.iter().any(|it| is_spelled(it, &word.text))
    };
    let (mut meant, mut others): (Vec<_>, Vec<_>) = declared.into_iter().partition(is_meant);
    meant.sort_by_key(|it| (!it.spellings.contains(&word.text), place(it).unwrap_or(usize::MAX)));
    others.retain(|it| place(it).is_some());
    others.sort_by_key(place);
    meant.into_iter().chain(value).chain(others).take(MAX_CHOICES).collect()
}

fn instruction(shader: &Shader, id: InstructionId) -> Option<Choice> {
    let (marked, takes_name) =
        (Marked::Instruction(id), shader.instruction(id)?.ty != Module::VOID_TYPE);
    let others = shader.document.markup().iter().filter(
        |(other, _)| matches!(other, Marked::Instruction(it) if it.function == id.function && *it != id),
    );
    let code = shader.compact.text_of(id).split("  ;").next().unwrap_or_default();
    Some(Choice {
        title: format!("The {} {code:.60}", if takes_name { "value" } else { "instruction" }),
        taken: others.filter_map(|it| it.1.name.clone()).collect(),
        marked,
        takes_name,
        spellings: Vec::new(),
    })
}

/// `around` is the resource, and the name and the offsets of the struct that `layout` is.
fn add_members(
    all: &mut Vec<Choice>,
    around: (Register, &str, &[u32]),
    layout: &Layout,
    original: Option<&Layout>,
) {
    let (register, owner, outer) = around;
    for member in layout.members() {
        let (offsets, path) =
            ([outer, &[member.offset]].concat(), format!("{owner}.{}", member.name));
        let before = original.and_then(|it| it.member(&[member.offset])).map(|it| it.1);
        // Without reflection, the DXIL has only the row.
        let row = format!("c{}", offsets[0] / 16);
        // Past these, a clash is left to the printers, which add a suffix.
        let siblings = layout.members().iter().filter(|it| it.offset != member.offset).take(256);
        all.push(Choice {
            marked: Marked::Member(register, offsets.clone()),
            title: format!("The member {path}, at byte {}", member.offset),
            takes_name: true,
            taken: siblings.map(|it| it.name.clone()).collect(),
            spellings: vec![member.name.clone(), before.map_or(row, |it| it.name.clone())],
        });
        add_members(all, (register, &path, &offsets), &member.layout, before.map(|it| &it.layout));
    }
}

/// Whether a printer may have made `word` of `name`: by its case, its underscores or a suffix.
fn is_spelled(name: &str, word: &str) -> bool {
    let letters = |text: &str| text.replace(|it: char| !it.is_alphanumeric(), "").to_lowercase();
    let stem =
        word.rsplit_once('_').filter(|it| it.1.parse::<u32>().is_ok()).map_or(word, |it| it.0);
    let name = letters(name);
    !name.is_empty() && (name == letters(word) || name == letters(stem))
}
