//! Symbol tables, and the pool of the module's other strings.

use super::Reader;
use super::fault::{Read, need};
use super::fields::{Fields, string};
use super::stream::{Scope, Stream};
use crate::bitcode::{Body, Operand, Text};

impl Reader {
    pub(super) fn read_symbols(
        &mut self,
        stream: &mut Stream,
        mut scope: Scope,
        mut body: Option<&mut Body>,
    ) -> Read<()> {
        const VALUE: u32 = 1;
        const BLOCK: u32 = 2;
        scope.expect_number_and_text(VALUE);
        scope.expect_number_and_text(BLOCK);
        while let Some(code) = stream.next_record(&scope)? {
            let mut fields = Fields(stream.fields());
            let (id, name) = match code {
                VALUE | BLOCK => (fields.u32()?, string(stream.text().to_vec())),
                _ => continue,
            };
            if name.is_empty() {
                continue;
            }
            if code == BLOCK {
                let block = body.as_mut().and_then(|body| body.blocks.get_mut(id as usize));
                need!(block, "a name is given to block {id}, which does not exist").name =
                    Some(name);
                continue;
            }
            match (self.defined_value(id.into())?.operand, &mut body) {
                (Operand::Global(id), _) => self.module.globals[id.index()].name = name,
                (Operand::Function(id), _) => self.module.functions[id.index()].name = name,
                (local @ (Operand::Inst(_) | Operand::Arg(_)), Some(body)) => {
                    body.names.insert(local, name);
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Each piece is made valid, so that converting them all at the end moves none.
    pub(super) fn keep_text(&mut self, bytes: &[u8]) -> Read<Text> {
        let start = self.text.len() as u32;
        if bytes.is_ascii() {
            self.text.extend_from_slice(bytes);
        } else {
            self.text.extend_from_slice(String::from_utf8_lossy(bytes).as_bytes());
        }
        Ok(Text { start, end: self.pool_end(self.text.len())? })
    }
}
