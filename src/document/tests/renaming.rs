//! No analysis decides anything from a name.
//!
//! Each fixture is translated with names that look like WGSL's own words, and again with the same
//! names in ROT13. Both have one length, so that lines break alike.

use std::collections::HashMap;

use super::{FIXTURES, unvalidated};
use crate::dxil::{Layout, ResourceReflection};
use crate::{Document, Features, Options, Profile};

const AWKWARD: [&str; 20] = [
    "Barrier",
    "subgroupTotal",
    "quadLight",
    "dpdxSlope",
    "atomicCount",
    "read_write_mask",
    "rayQueryState",
    "textureNumber",
    "fwidthScale",
    "wave_height",
    "local_invocation_id",
    "workgroup_id",
    "memoryBarrier",
    "if_else",
    "uniform_u32_copy",
    "atomicLoader",
    "flush_denormals",
    "texture_storage",
    "front_facing",
    "override_me",
];

fn rot13(letter: char) -> char {
    match letter {
        'a'..='m' | 'A'..='M' => (letter as u8 + 13).into(),
        'n'..='z' | 'N'..='Z' => (letter as u8 - 13).into(),
        _ => letter,
    }
}

struct Renamer {
    disguise: fn(char) -> char,
    names: HashMap<String, String>,
}

impl Renamer {
    /// Equal names stay equal. Each round of the list puts a number inside its names.
    fn rename(&mut self, name: &mut String) {
        let count = self.names.len();
        let (word, round) = (AWKWARD[count % AWKWARD.len()], count / AWKWARD.len());
        let new = if round == 0 { word.to_owned() } else { format!("{word}{round}{word}") };
        let new = new.chars().map(self.disguise).collect();
        *name = self.names.entry(name.clone()).or_insert(new).clone();
    }

    fn layout(&mut self, layout: &mut Layout) {
        match layout {
            Layout::Array { element, .. } => self.layout(element),
            Layout::Struct { name, members, .. } => {
                self.rename(name);
                for member in members {
                    self.rename(&mut member.name);
                    self.layout(&mut member.layout);
                }
            }
            _ => {}
        }
    }
}

fn renamed(original: &Document, disguise: fn(char) -> char, first: usize) -> Document {
    let names = (0..first).map(|at| (format!("#{at}"), String::new())).collect();
    let mut renamer = Renamer { disguise, names };
    let mut document = Document::from_bytes(original.bytes()).unwrap();
    let mut reflection = document.reflection().clone();
    for ResourceReflection { name, layout, .. } in reflection.resources_mut() {
        layout.iter_mut().for_each(|it| renamer.layout(it));
        name.iter_mut().for_each(|it| renamer.rename(it));
    }
    for entry in &mut document.program.entry_points {
        let signatures = &mut entry.signatures;
        let elements = signatures
            .input
            .iter_mut()
            .chain(&mut signatures.output)
            .chain(&mut signatures.patch_constant);
        elements
            .filter(|it| it.system_value.is_none())
            .for_each(|it| renamer.rename(&mut it.semantic));
    }
    Document { reflection: reflection.into(), ..document }
}

#[test]
fn other_names_give_the_same_output_but_for_those_names() {
    let browser =
        Options { profile: Profile::Browser, features: Features::webgpu(), ..unvalidated() };
    let (native, mut differing) = (unvalidated(), 0);
    for (at, (name, document)) in FIXTURES.iter().enumerate() {
        // Most fixtures have few names, so each starts elsewhere in the list.
        let pair = [|letter| letter, rot13].map(|disguise| renamed(document, disguise, at % 7));
        for (entry, options) in
            document.entries().iter().flat_map(|it| [(it, &browser), (it, &native)])
        {
            let [awkward, bland] = pair.each_ref().map(|it| it.translate(entry, options));
            let codes = |it: &crate::Translation| {
                it.findings().iter().map(|it| it.code).collect::<Vec<_>>()
            };
            assert_eq!(codes(&awkward), codes(&bland), "{name}");
            assert_eq!(codes(&awkward), codes(&document.translate(entry, options)), "{name}");
            let (awkward, bland) = (awkward.text(), bland.text());
            let mut letters = awkward.chars().zip(bland.chars());
            let is_alike =
                awkward.len() == bland.len() && letters.all(|(a, b)| a == b || rot13(a) == b);
            assert!(is_alike, "{name}:\n{awkward}\n{bland}");
            differing += usize::from(awkward != bland);
        }
    }
    assert!(differing > FIXTURES.len(), "the names reached only {differing} outputs");
}
