//! A document's debug info, embedded or from a PDB.

use std::sync::OnceLock;

use super::{Document, contained};
use crate::container::FourCc;
use crate::dxil::debug::{DebugInfo, Pdb};

#[derive(Default)]
pub(super) struct Debugging {
    /// After its file.
    pdb: Option<(String, Pdb)>,
    ignored_pdbs: Vec<String>,
    info: OnceLock<DebugInfo>,
}

impl Debugging {
    /// A copy that has yet to read its info.
    pub fn unread(&self) -> Self {
        Self {
            pdb: self.pdb.clone(),
            ignored_pdbs: self.ignored_pdbs.clone(),
            info: OnceLock::new(),
        }
    }
}

impl Document {
    /// Empty for a shader without any.
    pub(crate) fn debug_info(&self) -> &DebugInfo {
        self.debugging.info.get_or_init(|| {
            let pdb = self.debugging.pdb.as_ref().map(|it| &it.1);
            let mut info = contained(|| DebugInfo::read(&self.container(), &self.module, pdb))
                .unwrap_or_else(|panic| {
                    let mut info = DebugInfo::default();
                    info.damage.push(format!("reading the debug info failed: {panic}"));
                    info
                });
            info.damage.extend_from_slice(&self.debugging.ignored_pdbs);
            info
        })
    }

    pub(crate) fn wants_pdb(&self) -> bool {
        self.debugging.pdb.is_none() && self.container().part(FourCc::ILDB).is_none()
    }

    #[cfg(feature = "gui")]
    pub(crate) fn pdb_name(&self) -> Option<&str> {
        Some(&self.debugging.pdb.as_ref()?.0)
    }

    /// Takes debug info from the PDB called `name`, or notes why not.
    pub(crate) fn offer_pdb(&mut self, name: &str, contents: Result<Vec<u8>, String>) {
        match contents.and_then(|bytes| Pdb::for_shader(&self.container(), &bytes)) {
            Ok(pdb) => {
                self.debugging.pdb = Some((name.to_owned(), pdb));
                self.debugging.ignored_pdbs.clear();
            }
            Err(cause) => {
                let message =
                    format!("{} is ignored: {cause}", name.replace(char::is_control, "?"));
                self.debugging.ignored_pdbs.retain(|it| *it != message);
                self.debugging.ignored_pdbs.push(message);
            }
        }
        self.debugging.info.take();
    }
}
