//! From bytes to a module and what its metadata says.

use crate::bitcode::{self, Module};
use crate::container::{self, Container, FourCc, ReadError, RootSignature, ShaderKind, Version};
use crate::dxil::{Program, ShaderModel};

/// The bytes that come back are a container, even where those given were raw bitcode.
pub fn read(bytes: Vec<u8>) -> Result<(Vec<u8>, Module, Program), ReadError> {
    if let Some(bitcode) = container::bare_bitcode(&bytes) {
        return read_bare(bitcode, bytes.len() - bitcode.len());
    }
    let container = Container::parse(&bytes)?;
    let (mut module, program) = match container.lone_root_signature() {
        Some(part) => (Module::default(), without_code(RootSignature::parse(part)?.version)),
        None => read_code(&container.program()?)?,
    };
    if container.part(FourCc::DXIL).is_none() {
        forget_local_names(&mut module);
    }
    Ok((bytes, module, program))
}

/// The compiler strips these from the shader but not from its PDB. Without them both number
/// their values alike, in the listing and in the WGSL.
fn forget_local_names(module: &mut Module) {
    for body in module.functions.iter_mut().flat_map(|function| &mut function.body) {
        body.names.clear();
        body.blocks.iter_mut().for_each(|block| block.name = None);
    }
}

fn read_code(code: &container::Program<'_>) -> Result<(Module, Program), ReadError> {
    let module = bitcode::read_program(code)?;
    let program = Program::read(&module)
        .map_err(|error| ReadError::new(code.bitcode_offset, error.to_string()))?;
    Ok((module, program))
}

fn read_bare(bitcode: &[u8], offset: usize) -> Result<(Vec<u8>, Module, Program), ReadError> {
    let unknown = Version { major: 0, minor: 0 };
    let (module, program) = read_code(&container::Program {
        kind: ShaderKind::Library,
        shader_model: unknown,
        dxil_version: unknown,
        bitcode,
        bitcode_offset: offset,
    })?;
    let kind = program.stage.and_then(|stage| ShaderKind::named(stage.name()));
    let ShaderModel { major, minor } = program.shader_model;
    let model = Version { major: major as u8, minor: minor as u8 };
    let bytes = container::wrap_bitcode(bitcode, kind.unwrap_or(ShaderKind::Library), model);
    Ok((bytes, module, program))
}

fn without_code(Version { major, minor }: Version) -> Program {
    Program {
        shader_model: ShaderModel { major: major.into(), minor: minor.into() },
        stage: None,
        target: format!("rootsig_{major}_{minor}"),
        flags: Default::default(),
        entry_points: Vec::new(),
        exports: Vec::new(),
        resources: Default::default(),
    }
}
