//! Bitcode to a [`Module`]: the module block and its globals. Each inner block has its own file.

mod abbreviation;
mod attributes;
mod bits;
mod constants;
mod decoder;
mod fault;
mod fields;
mod function;
mod instructions;
mod metadata;
mod names;
mod record;
mod stream;
#[cfg(test)]
mod tests;
mod types;
mod typing;

use std::collections::VecDeque;

use smallvec::SmallVec;

use self::fault::{Read, at, bail, ensure, need};
use self::fields::{Fields, alignment, string};
use self::stream::{Entry, Scope, Stream};
use super::*;
use crate::container::{Program, ReadError};

mod block {
    pub const BLOCK_INFO: u64 = 0;
    pub const MODULE: u64 = 8;
    pub const ATTRIBUTES: u64 = 9;
    pub const ATTRIBUTE_GROUPS: u64 = 10;
    pub const CONSTANTS: u64 = 11;
    pub const FUNCTION: u64 = 12;
    pub const SYMBOLS: u64 = 14;
    pub const METADATA: u64 = 15;
    pub const ATTACHMENTS: u64 = 16;
    pub const TYPES: u64 = 17;
}

mod code {
    pub const VERSION: u32 = 1;
    pub const TRIPLE: u32 = 2;
    pub const DATA_LAYOUT: u32 = 3;
    pub const GLOBAL: u32 = 7;
    pub const FUNCTION: u32 = 8;
    pub const OLD_ALIAS: u32 = 9;
    pub const ALIAS: u32 = 14;
}

/// With this limit, every count of records fits in 31 bits.
const MAX_BITCODE_BYTES: usize = 256 << 20;

/// Reads and checks the module of a DXIL, STAT or ILDB part.
pub fn read_program(program: &Program) -> Result<Module, ReadError> {
    read(program, Wanted::Everything)
}

/// Reads and checks only a module's types, constants and metadata, and what they refer to. Its
/// globals and functions have no names, attributes or bodies.
pub fn read_declarations(program: &Program) -> Result<Module, ReadError> {
    read(program, Wanted::Declarations)
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Wanted {
    #[default]
    Everything,
    Declarations,
}

fn read(program: &Program, wanted: Wanted) -> Result<Module, ReadError> {
    let mut stream = Stream::new(program.bitcode);
    let mut reader = Reader { wanted, bytes: program.bitcode.len(), ..Reader::default() };
    reader.read(&mut stream).map_err(|fault| {
        let bit = fault.bit.unwrap_or(stream.entry_bit);
        let offset = program.bitcode_offset + program.bitcode.len().min((bit / 8) as usize);
        ReadError::new(offset, format!("{} (bit {bit} of the bitcode)", fault.cause))
    })?;
    Ok(reader.module)
}

#[derive(Clone, Copy)]
struct Value {
    operand: Operand,
    ty: TypeId,
}

/// A reference to a value that may be defined later in the file.
struct Pending<T> {
    user: T,
    value: u64,
    bit: u64,
}

#[derive(Default)]
struct Reader {
    wanted: Wanted,
    module: Module,
    /// Becomes [`Module::text`].
    text: Vec<u8>,
    bytes: usize,
    /// How many items have been copied out of shared definitions.
    copied: usize,
    /// Whether instructions count their operands back from themselves.
    relative_ids: bool,
    /// By the file's value id: globals, functions and constants, then the current function's own.
    values: Vec<Value>,
    types: types::TypeTable,
    constant_extents: Vec<constants::Extent>,
    attribute_groups: attributes::Groups,
    metadata: metadata::Numbering,
    initializers: Vec<Pending<GlobalId>>,
    awaiting_body: VecDeque<FunctionId>,
}

impl Reader {
    fn read(&mut self, stream: &mut Stream) -> Read<()> {
        // Enough for most shaders.
        self.text = Vec::with_capacity(1024);
        self.values = Vec::with_capacity(80);
        self.module.functions = Vec::with_capacity(16);
        self.module.constants = Vec::with_capacity(100);
        self.begin_types();
        ensure!(self.bytes <= MAX_BITCODE_BYTES, "the bitcode is over the limit of 256 MiB");
        let top = stream.open()?;
        loop {
            let Entry::Block(scope) = stream.next(&top)? else {
                bail!("the bitcode holds no module");
            };
            match scope.id {
                block::BLOCK_INFO => stream.read_block_info(scope)?,
                block::MODULE => break self.read_module(stream, scope),
                _ => stream.skip(&scope),
            }
        }
    }

    fn read_module(&mut self, stream: &mut Stream, mut scope: Scope) -> Read<()> {
        scope.expect_text(code::TRIPLE);
        scope.expect_text(code::DATA_LAYOUT);
        loop {
            match stream.next(&scope)? {
                Entry::Record(code) => self.module_record(code, stream)?,
                Entry::Block(inner) => match inner.id {
                    block::BLOCK_INFO => stream.read_block_info(inner)?,
                    block::TYPES => self.read_types(stream, inner)?,
                    block::CONSTANTS => self.read_constants(stream, inner)?,
                    block::METADATA => self.read_metadata(stream, inner)?,
                    _ if self.wanted == Wanted::Declarations => stream.skip(&inner),
                    block::ATTRIBUTES => self.read_attributes(stream, inner)?,
                    block::ATTRIBUTE_GROUPS => self.read_attribute_groups(stream, inner)?,
                    block::FUNCTION => self.read_function(stream, inner)?,
                    block::SYMBOLS => self.read_symbols(stream, inner, None)?,
                    _ => stream.skip(&inner),
                },
                Entry::End => return self.finish_module(),
            }
        }
    }

    fn module_record(&mut self, code: u32, stream: &Stream) -> Read<()> {
        let mut fields = Fields(stream.fields());
        match code {
            code::VERSION => {
                let version = fields.next()?;
                ensure!(version <= 1, "module version {version} is newer than DXIL's LLVM 3.7");
                self.relative_ids = version == 1;
            }
            code::TRIPLE => self.module.triple = self.keep_text(stream.text())?,
            code::DATA_LAYOUT => self.module.data_layout = self.keep_text(stream.text())?,
            code::GLOBAL => self.declare_global(fields, stream.entry_bit)?,
            code::FUNCTION => self.declare_function(fields)?,
            code::ALIAS | code::OLD_ALIAS => bail!("the module has an alias, which DXIL forbids"),
            _ => {}
        }
        Ok(())
    }

    fn declare_global(&mut self, mut fields: Fields, bit: u64) -> Read<()> {
        let declared = self.types.get(fields.next()?)?;
        let flags = fields.u32()?;
        let (value_type, address_space) = match self.module[declared] {
            _ if flags & 2 != 0 => (declared, flags >> 2),
            Type::Pointer { pointee, address_space } => (pointee, address_space),
            _ => bail!("a global's type is no pointer"),
        };
        let id = GlobalId(self.module.globals.len() as u32);
        if let Some(value) = fields.next()?.checked_sub(1) {
            self.initializers.push(Pending { user: id, value, bit });
        }
        let ty = self.pointer_to(value_type, address_space);
        self.values.push(Value { operand: Operand::Global(id), ty });
        self.module.globals.push(Global {
            name: String::new(),
            ty,
            value_type,
            address_space,
            constant: flags & 1 != 0,
            initializer: None,
            linkage: linkage(fields.next()?),
            align: alignment(fields.next()?)?,
            // The section, the visibility and the thread-local mode come first.
            unnamed_addr: fields.0.get(3).is_some_and(|&flag| flag != 0),
            externally_initialized: fields.0.get(4).is_some_and(|&flag| flag != 0),
        });
        Ok(())
    }

    fn declare_function(&mut self, mut fields: Fields) -> Read<()> {
        let declared = self.types.get(fields.next()?)?;
        let ty = self.module[declared].pointee().unwrap_or(declared);
        let Type::Function { result, ref params, .. } = self.module[ty] else {
            bail!("a function's type is no function type");
        };
        let params = Params::from_slice(params);
        self.count_copies(params.len())?;
        let id = FunctionId(self.module.functions.len() as u32);
        let convention = fields.next()? as u16;
        let is_wanted = self.wanted == Wanted::Everything;
        if !fields.flag()? && is_wanted {
            self.awaiting_body.push_back(id);
        }
        let pointer_type = self.pointer_to(ty, 0);
        self.values.push(Value { operand: Operand::Function(id), ty: pointer_type });
        let (linkage, attributes) = (linkage(fields.next()?), fields.next()?);
        let function = Function {
            name: String::new(),
            pointer_type,
            result,
            params,
            convention,
            linkage,
            attributes: if is_wanted { self.attributes_id(attributes)? } else { None },
            align: alignment(fields.next()?)?,
            // The section, the visibility and the collector come first.
            unnamed_addr: fields.0.get(3).is_some_and(|&flag| flag != 0),
            body: None,
        };
        self.module.functions.push(function);
        Ok(())
    }

    fn finish_module(&mut self) -> Read<()> {
        if let Some(&function) = self.awaiting_body.front() {
            bail!(
                "the body of function `{}` is missing",
                self.module[function].name.escape_debug()
            );
        }
        for Pending { user, value, bit } in std::mem::take(&mut self.initializers) {
            at(bit, self.initialize(user, value))?;
        }
        self.module.text = string(std::mem::take(&mut self.text));
        self.resolve_metadata(None)
    }

    /// An abbreviation's literals take no bits, so a short file could overflow a pool's indices.
    #[inline]
    fn pool_end(&self, length: usize) -> Read<u32> {
        ensure!(length <= self.copy_limit(), "strings or metadata are repeated too often");
        Ok(length as u32)
    }

    fn copy_limit(&self) -> usize {
        8 * self.bytes + (1 << 16)
    }

    fn initialize(&mut self, global: GlobalId, value: u64) -> Read<()> {
        let value = self.defined_value(value)?;
        let global = &mut self.module.globals[global.index()];
        ensure!(value.ty == global.value_type, "a global's initialiser has another type");
        global.initializer = Some(value.operand);
        Ok(())
    }

    #[inline]
    fn defined_value(&self, id: u64) -> Read<Value> {
        Ok(*need!(lookup(&self.values, id), "value {id} does not exist"))
    }

    /// Keeps memory linear in the file's size where records copy a shared definition.
    fn count_copies(&mut self, count: usize) -> Read<()> {
        self.copied += count;
        ensure!(
            self.copied <= self.copy_limit(),
            "parameter and attribute lists are repeated too often"
        );
        Ok(())
    }
}

/// As `smallvec![item; count]`, but with no loop where it fits inline.
#[inline(always)]
fn filled<T: Copy, const N: usize>(item: T, count: usize) -> SmallVec<[T; N]> {
    if count <= N { SmallVec::from_buf_and_len([item; N], count) } else { vec![item; count].into() }
}

fn lookup<T>(items: &[T], id: u64) -> Option<&T> {
    items.get(usize::try_from(id).ok()?)
}

/// Older writers use other codes for the same linkages.
fn linkage(code: u64) -> Linkage {
    match code {
        1 => Linkage::Weak,
        4 => Linkage::LinkOnce,
        10 => Linkage::WeakOdr,
        11 => Linkage::LinkOnceOdr,
        13 | 14 => Linkage::Private,
        _ => Linkage::from_code(code).unwrap_or(Linkage::External),
    }
}
