//! Chooses the adapter, and Direct3D 12's shader compiler.

use std::path::{Path, PathBuf};

use pollster::block_on;
use wgpu::{Backends, Dx12Compiler};

use crate::files::Dxc;
use crate::gpu::GpuError;

const DXC_LIBRARY: &str = "dxcompiler.dll";

/// OpenGL gives wrong results without an error, so only `WGPU_BACKEND` chooses it. FXC rejects
/// correct shaders, so only `WGPU_DX12_COMPILER` chooses that.
pub fn choose_adapter() -> Result<wgpu::Adapter, GpuError> {
    let named = Backends::from_env();
    let backends = named.unwrap_or(Backends::PRIMARY);
    let name = std::env::var("WGPU_ADAPTER_NAME").ok();
    let find = |backends, compiler| find_adapter(backends, compiler, name.as_deref());
    find(backends, dxc()).ok_or_else(|| match &name {
        _ if find(backends & Backends::DX12, Dx12Compiler::Fxc).is_some() => GpuError::OnlyFxc,
        Some(name) => GpuError::NoAdapter(format!("none matches WGPU_ADAPTER_NAME={name}")),
        None if named.is_none() && find(Backends::GL, dxc()).is_some() => GpuError::OnlyOpenGl,
        None => GpuError::NoAdapter("no driver offers one".into()),
    })
}

/// Where it does not load, Direct3D 12 offers no adapter. wgpu's default would fall back on FXC.
fn dxc() -> Dx12Compiler {
    let compiler = Dxc::find(None).ok().map(|it| it.path().to_owned());
    let library = library_beside(std::env::current_exe().into_iter().chain(compiler));
    Dx12Compiler::DynamicDxc { dxc_path: library.to_string_lossy().into_owned() }
}

/// The first that lies beside one of `programs`, or else the bare name, for Windows to search.
fn library_beside(programs: impl IntoIterator<Item = PathBuf>) -> PathBuf {
    let mut libraries = programs.into_iter().map(|it| it.with_file_name(DXC_LIBRARY));
    libraries.find(|it| it.is_file()).unwrap_or_else(|| Path::new(DXC_LIBRARY).to_owned())
}

fn find_adapter(
    backends: Backends,
    compiler: Dx12Compiler,
    name: Option<&str>,
) -> Option<wgpu::Adapter> {
    let mut settings = wgpu::InstanceDescriptor::new_without_display_handle();
    // The same flags in debug and release builds, so that verdicts are the same.
    settings.flags = wgpu::InstanceFlags::empty();
    settings.backend_options.dx12.shader_compiler = compiler;
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor { backends, ..settings.with_env() });
    if let Some(name) = name {
        let is_wanted = |adapter: &wgpu::Adapter| {
            adapter.get_info().name.to_lowercase().contains(&name.to_lowercase())
        };
        return block_on(instance.enumerate_adapters(backends)).into_iter().find(is_wanted);
    }
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::from_env()
            .unwrap_or(wgpu::PowerPreference::HighPerformance),
        ..Default::default()
    };
    block_on(instance.request_adapter(&options)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_library_beside_the_first_program_wins() {
        let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let found = || library_beside(folders.iter().map(|it| it.path().join("program.exe")));
        assert_eq!(found(), Path::new(DXC_LIBRARY));
        for folder in folders.iter().rev() {
            let library = folder.path().join(DXC_LIBRARY);
            std::fs::write(&library, "").unwrap();
            assert_eq!(found(), library);
        }
    }
}
