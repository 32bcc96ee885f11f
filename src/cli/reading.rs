//! The flags that say how a file is read.

use std::path::PathBuf;

use clap::Args;

use crate::files::{Choices, Model, Pick};

#[derive(Debug, Args)]
#[command(next_help_heading = "Reading files")]
pub struct Reading {
    /// Choose a container in a cache, an executable or a C header; FILE@OFFSET and FILE@ARRAY do
    /// so for one file
    #[arg(long, value_name = "OFFSET|ARRAY")]
    container: Option<Pick>,
    /// Compile HLSL for this target, such as ps_6_0 [default: the entry point's stage, at 6.6]
    #[arg(short = 'T', long, value_name = "TARGET")]
    shader_model: Option<Model>,
    /// Pass an argument to dxc when compiling HLSL, as in --dxc-arg -DFAST=1; repeatable
    #[arg(long, value_name = "ARGUMENT", allow_hyphen_values = true)]
    dxc_arg: Vec<String>,
    /// The compiler for HLSL [default: $DXC, or dxc on the PATH or in the Windows or Vulkan SDK]
    #[arg(long, value_name = "PATH")]
    pub dxc: Option<PathBuf>,
}

impl Reading {
    pub fn choices(&self, entry: Option<&str>) -> Choices {
        Choices {
            container: self.container.clone(),
            model: self.shader_model,
            entry: entry.map(str::to_owned),
            dxc_arguments: self.dxc_arg.clone(),
            dxc: self.dxc.clone(),
        }
    }
}
