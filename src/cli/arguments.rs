//! The commands and flags, with their help.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};

use super::reading::Reading;
use super::shared::Shared;
use crate::interp::Settings;
use crate::run::{Export, Recipe, Size, Slot, Tolerance};
use crate::targets::Target;

const AFTER_HELP: &str = "\
Examples:
  dxlens                                     open the window on the built-in examples
  dxlens shader.dxil                         open the window on a shader
  dxlens translate shader.dxil -o out.wgsl   translate it to WGSL
  dxlens check shaders --profile browser     see what in a folder can run in a browser

Exit status:
  0  all is well, warnings included
  1  a refusal, a bug, a pipeline that was asked for and not created, or a result that differs
  2  unreadable input, wrong usage, or no adapter where one is needed
  3  a verification is inconclusive";

/// Inspect compiled Direct3D shaders (DXIL), translate them to WGSL, and run them on wgpu.
/// Without a command, dxlens opens its window.
#[derive(Debug, Parser)]
#[command(name = "dxlens", version, after_help = AFTER_HELP, max_term_width = 100)]
#[command(override_usage = "dxlens [OPTIONS] [PATH]...\n       dxlens <COMMAND> [OPTIONS] ...")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub window: Window,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Print the DXIL listing
    #[command(after_help = "Examples:\n  dxlens dis shader.dxil\n  \
        dxlens dis library.dxil --entry miss   only that entry point's function")]
    Dis(Dis),
    /// Show parts, signatures, resources, bindings, requirements and cost
    #[command(after_help = "Examples:\n  dxlens info shader.dxil\n  \
        dxlens info shader.dxil --profile browser --json")]
    Info(Info),
    /// Translate one entry point to WGSL, SPIR-V, MSL, HLSL or GLSL
    #[command(after_help = "Examples:\n  dxlens translate shader.dxil -o shader.wgsl\n  \
        dxlens translate shader.dxil --target spirv -o shader.spv\n  \
        dxlens translate library.dxil --entry blur --profile browser --feature shader-f16\n  \
        dxlens translate shader.dxil --format u0=rgba8unorm --bound b0,space1=256")]
    Translate(Translate),
    /// Translate and validate every entry point of many files
    #[command(after_help = "Examples:\n  dxlens check shaders --pipeline\n  \
        dxlens check shaders --profile browser --feature all --emit wgsl\n  \
        dxlens check shaders --emit wgsl --manifest --baseline known.json --sarif dxlens.sarif\n  \
        dxlens check --pipeline --link vertex.dxil pixel.dxil\n  \
        dxlens check game/shaders.cache --find op:WaveActiveOp\n  \
        dxlens check a.dxil b.dxil --json")]
    Check(Check),
    /// Run a pipeline on the local adapter, and check its results
    #[command(after_help = "Examples:\n  dxlens run blur.dxil --inputs blur.yaml\n  \
        dxlens run vertex.dxil pixel.dxil --inputs draw.yaml --save buffers")]
    Run(Run),
    /// Write HLSL that compiles to a shader which can take this one's place
    #[command(after_help = "Examples:\n  dxlens decompile shipped.dxil\n  \
        dxlens decompile shipped.dxil -o shipped.hlsl --verify")]
    Decompile(super::decompile::Decompile),
    /// Show what differs between two builds, whatever their values are numbered
    #[command(after_help = "Examples:\n  dxlens diff old.dxil new.dxil\n  \
        dxlens diff old.dxil new.dxil --target wgsl --profile browser\n  \
        dxlens diff lit.hlsl --new-arg -DSHADOWS=0")]
    Diff(super::diff::Diff),
    /// Compare two shaders: their interfaces, and their results in the interpreter
    #[command(after_help = "Examples:\n  dxlens verify shipped.dxil rebuilt.dxil\n  \
        dxlens verify shipped.dxil edited.hlsl --interface-only\n  \
        dxlens verify old.dxil new.dxil --inputs blur.yaml --json")]
    Verify(super::verify::Verify),
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = "Examples:\n  source <(dxlens completions bash)\n  \
        dxlens completions powershell | Out-String | Invoke-Expression")]
    Completions(super::completions::Completions),
}

#[derive(Debug, Args)]
pub struct Window {
    /// Shaders or folders to open in the window [default: the built-in examples]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Save a picture of the window, and exit
    #[arg(long, value_name = "PNG")]
    pub screenshot: Option<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Debug, Args)]
pub struct Dis {
    /// A compiled shader
    pub file: PathBuf,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Debug, Args)]
pub struct Info {
    /// A compiled shader
    pub file: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Debug, Args)]
pub struct Translate {
    /// A compiled shader
    pub file: PathBuf,
    /// The language to write
    #[arg(long, default_value = "wgsl", value_parser = target_parser())]
    pub target: Target,
    /// Write to this file instead of standard output; SPIR-V as a binary, except to .spvasm or .txt
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Also write the manifest, named as OUT with the extension .json
    #[arg(long, requires = "output")]
    pub manifest: bool,
    /// After a refusal, still write what could be translated
    #[arg(long)]
    pub incomplete: bool,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Debug, Args)]
pub struct Check {
    /// Compiled shaders, or folders to search for them
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
    /// Also create a pipeline from each on the local adapter
    #[arg(long, conflicts_with = "no_validate")]
    pub pipeline: bool,
    /// Take the files as the vertex and the pixel shader of one pipeline, and explain any mismatch
    #[arg(long)]
    pub link: bool,
    /// The language that each entry point must reach, and that --emit writes
    #[arg(long, default_value = "wgsl", value_parser = target_parser())]
    pub target: Target,
    /// Write DIR/<file stem>.<entry>.wgsl (or .spv, .metal, .hlsl, .glsl) for each entry point that translates
    #[arg(long, value_name = "DIR")]
    pub emit: Option<PathBuf>,
    /// Also write NAME.json beside each NAME.wgsl, with all that a host needs to run it
    #[arg(long, requires = "emit")]
    pub manifest: bool,
    /// A list of known refusals, which then do not fail the exit status
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Write this run's refusals to the baseline
    #[arg(long, requires = "baseline")]
    pub update_baseline: bool,
    /// Write the errors and warnings to this file as SARIF 2.1.0
    #[arg(long, value_name = "FILE")]
    pub sarif: Option<PathBuf>,
    /// Print every finding in full, also for files in folders and for known refusals
    #[arg(short, long)]
    pub verbose: bool,
    /// Report only the entry points that match, as in "op:Sample resource:t0 finding:too-large"
    #[arg(long, value_name = "TERMS", conflicts_with = "link")]
    pub find: Vec<String>,
    /// Print one line of JSON for each entry point
    #[arg(long)]
    pub json: bool,
    /// Stop once the WGSL is printed, without asking naga
    #[arg(long)]
    pub no_validate: bool,
    /// How many files to work on at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// How many seconds one pipeline may take [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, requires = "pipeline")]
    pub time_limit: Option<Duration>,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Debug, Args)]
pub struct Run {
    /// The compiled stages of one pipeline
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Buffers, bindings and expected results, in the pipeline YAML of LLVM's offload-test-suite
    /// [default: generated inputs]
    #[arg(long, value_name = "YAML")]
    pub inputs: Option<PathBuf>,
    /// Which inputs are generated
    #[arg(long, value_name = "N", default_value_t = Recipe::default().seed, conflicts_with = "inputs")]
    pub seed: u64,
    /// The size of generated textures and targets, up to 4096 each way [default: 32]
    #[arg(long, value_name = "N|WxH", conflicts_with = "inputs")]
    pub size: Option<Size>,
    /// Give a resource the contents of a file, as in t0=frame.dds, t3,space1=a.exr or
    /// Vertices=mesh.obj; repeatable
    #[arg(long, value_name = "RESOURCE=FILE", value_parser = parse_bind)]
    pub bind: Vec<(Slot, PathBuf)>,
    /// Write the inputs to a file that --inputs reads
    #[arg(long, value_name = "YAML")]
    pub save_inputs: Option<PathBuf>,
    /// What runs the shaders [default: gpu, or cpu if the only adapter is OpenGL's]
    #[arg(long, value_enum)]
    pub engine: Option<Engine>,
    /// With `--engine both`, the share of their size by which two floats may differ
    #[arg(long, value_name = "SHARE", default_value_t = Tolerance::default().0, value_parser = parse_share)]
    pub tolerance: f64,
    /// The lanes in each of the interpreter's waves [default: 32, or what the shader asks for]
    #[arg(long, value_name = "4|8|16|32|64|128", value_parser = parse_wave_size)]
    pub wave_size: Option<u32>,
    /// How many instructions one of the interpreter's waves may run
    #[arg(long, value_name = "N", default_value_t = Settings::DEFAULT_MAX_STEPS)]
    pub max_steps: u64,
    /// Write each buffer's final bytes to DIR/<Name>.bin
    #[arg(long, value_name = "DIR")]
    pub save: Option<PathBuf>,
    /// With --save, also write each output in these formats, as far as they suit it
    #[arg(long, value_name = "FORMAT", value_enum, value_delimiter = ',', requires = "save")]
    pub save_as: Vec<Export>,
    /// How many seconds the run may take [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub time_limit: Option<Duration>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Engine {
    /// The translated WGSL, on the local adapter
    Gpu,
    /// The DXIL itself, in the interpreter
    Cpu,
    /// Both, and fail where they differ
    Both,
}

type ValueError = Box<dyn std::error::Error + Send + Sync>;

fn target_parser() -> impl TypedValueParser<Value = Target> {
    PossibleValuesParser::new(Target::ALL.iter().map(|target| target.name()))
        .try_map(|name| name.parse::<Target>())
}

fn parse_wave_size(text: &str) -> Result<u32, &'static str> {
    let size = text.parse().ok().filter(|size: &u32| size.is_power_of_two());
    size.filter(|size| (4..=128).contains(size)).ok_or("expected 4, 8, 16, 32, 64 or 128")
}

pub fn parse_share(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|share| (0.0..1.0).contains(share))
        .ok_or("expected a number from 0 to below 1")
}

fn parse_bind(text: &str) -> Result<(Slot, PathBuf), ValueError> {
    let parts = text.split_once('=').filter(|it| !it.0.is_empty() && !it.1.is_empty());
    let (slot, path) = parts.ok_or("write a register or a name, and a file, as in t0=frame.dds")?;
    Ok((Slot(slot.into()), path.into()))
}

pub fn parse_seconds(text: &str) -> Result<Duration, ValueError> {
    let limit = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    Ok(limit.filter(|limit| !limit.is_zero()).ok_or("write a number of seconds above 0")?)
}
