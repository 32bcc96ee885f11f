//! The lines of the IR's text that are not code: a keyword, and the declaration as JSON.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Symbols, Text};
use crate::dxil::debug::{CallIndex, InlinedCall, VariablePart, VectorLane};
use crate::finding::InstructionId;
use crate::ir::*;

/// The lane of the value, then the variable's path, lane, whether it is a parameter, and its depth.
type LabelRow = (Option<u8>, String, Option<(u8, u8)>, bool, u8);

fn lines<T: Serialize>(keyword: &str, items: impl IntoIterator<Item = T>) -> String {
    let line =
        |item| format!("{keyword} {}\n", serde_json::to_string(&item).expect("it has no map"));
    items.into_iter().map(line).collect()
}

fn read<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    serde_json::from_str(json).map_err(|error| error.to_string())
}

impl Module {
    /// All that [`Self::parse`] needs. Only the links to the DXIL are left out.
    pub fn full_text(&self) -> String {
        let declarations = [
            lines("directive", &self.directives),
            lines("type", &self.types),
            lines("resource", &self.resources),
            lines("variable", &self.variables),
            lines("piece", self.pieces.iter().collect::<std::collections::BTreeMap<_, _>>()),
            lines("global", &self.globals),
            lines("callee", &self.callees),
        ];
        declarations.concat() + &self.functions_text()
    }

    /// The code, with what each function says of its values after it.
    pub fn functions_text(&self) -> String {
        let (symbols, mut text) = (&Symbols::of(self), String::new());
        for function in &self.functions {
            Text { module: self, symbols, function }
                .write(&mut text)
                .expect("a string takes any text");
            text += &(lines("entry", function.entry) + &lines("result", function.result_port));
            for &block in function.dominators().reverse_postorder() {
                for value in function[block].params.iter().chain(&function[block].insts) {
                    let mut add = |keyword: &str, json: String| {
                        json.lines().for_each(|it| text += &format!("{keyword} %{}{it}\n", value.0))
                    };
                    add("port", lines("", function.ports.get(value)));
                    add("name", lines("", function.names.get(value)));
                    add("spare", lines("", function.spare_names.get(value)));
                    let labels = function.labels.iter().filter(|it| it.holder.value == *value);
                    add("label", lines("", labels.map(label_row)));
                }
            }
        }
        text
    }

    /// False if `keyword` starts no declaration of a module.
    pub(super) fn read_declaration(&mut self, keyword: &str, json: &str) -> Result<bool, String> {
        match keyword {
            "directive" => self.directives.push(read(json)?),
            "type" => _ = self.declare(read(json)?),
            "resource" => self.resources.push(read(json)?),
            "variable" => self.variables.push(read(json)?),
            "piece" => self.pieces.extend([read::<(VariableId, Piece)>(json)?]),
            "inlined" => {
                let (function, values): (String, Vec<u32>) = read(json)?;
                let inlined = std::sync::Arc::make_mut(&mut self.inlined);
                let call = CallIndex(inlined.calls.len() as u32);
                inlined.calls.push(InlinedCall { function, caller: None, site: None });
                let place =
                    |(line, index)| (InstructionId { function: 0, index }, (call, (line, 0)));
                inlined.places.extend((1..).zip(values).map(place));
            }
            "global" => self.globals.push(read(json)?),
            "callee" => self.callees.push(read(json)?),
            _ => return Ok(false),
        }
        Ok(true)
    }
}

fn label_row(Label { holder, part }: &Label) -> LabelRow {
    let lane = part.lane.map(|lane| (lane.index, lane.of));
    (holder.lane, part.path.to_string(), lane, part.is_parameter, part.call_depth)
}

impl Function {
    /// False if `keyword` starts no declaration of a function.
    pub(super) fn read_declaration(&mut self, keyword: &str, rest: &str) -> Result<bool, String> {
        let about = rest.strip_prefix('%').and_then(|it| it.split_once(' '));
        let about = about.and_then(|(number, json)| Some((Value(number.parse().ok()?), json)));
        match (keyword, about) {
            ("entry", None) => self.entry = Some(read(rest)?),
            ("result", None) => self.result_port = Some(read(rest)?),
            ("port", Some((value, json))) => _ = self.ports.insert(value, read(json)?),
            ("name", Some((value, json))) => _ = self.names.insert(value, read(json)?),
            ("spare", Some((value, json))) => _ = self.spare_names.insert(value, read(json)?),
            ("label", Some((value, json))) => {
                let (held, path, lane, is_parameter, call_depth): LabelRow = read(json)?;
                let lane = lane.map(|(index, of)| VectorLane { index, of });
                let part = VariablePart { path: path.into(), lane, is_parameter, call_depth };
                self.labels.push(Label { holder: Holder { value, lane: held }, part });
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}
