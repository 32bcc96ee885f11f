//! Reads the pipeline YAML of LLVM's offload-test-suite.

mod buffers;
mod number;
mod resources;
mod scenes;
mod table;
mod version;
mod work;
mod yaml;

use std::borrow::Cow;

use buffers::Buffers;
use scenes::NamedScenes;
use yaml::{Node, Result};

use super::buffer::Notation;
use super::compare::{Check, Rule, Tolerance};
use super::description::Line;
use super::{DataError, Description, Files};

pub use buffers::FORMATS;
pub use version::with_version;
pub use work::{LISTS, STAGES};
pub use yaml::{quoted, replace_section, set_section};

impl Description {
    /// The longest text that is read.
    pub const MAX_BYTES: usize = 16 << 20;

    /// The text of a file: UTF-8, or what its byte-order mark says.
    pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
        if bytes.len() > Self::MAX_BYTES {
            return Err(Line(1)
                .error(format!("the description is over {} MiB long", Self::MAX_BYTES >> 20)));
        }
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        match text.find(|it| it == '\0' || is_malformed && it == char::REPLACEMENT_CHARACTER) {
            Some(at) => Err(Line(text[..at].split('\n').count())
                .error("this is neither UTF-8 text nor UTF-16 with a byte-order mark")),
            None => Ok(text),
        }
    }

    /// Of a text that is no file, and so has none beside it.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let refusal = "only a description that is read from a file can refer to others";
        Self::parse_with(bytes, &|_| Err(DataError(refusal.into())))
    }

    pub fn parse_with(bytes: &[u8], files: Files) -> Result<Self> {
        let text = yaml::normalise(&Self::decode(bytes)?)?;
        let document = yaml::load(&text)?;
        description(Node::new(&document, "the description"), files)
    }
}

fn description(node: Node, files: Files) -> Result<Description> {
    version::check(node)?;
    let top = node.fields(
        "Version Shaders Buffers Samplers DescriptorSets Results Bindings DispatchParameters RuntimeSettings
         PushConstants AccelerationStructures RayTracingPipelineConfig HitGroups ShaderBindingTable",
    )?;
    let shaders = top.required("Shaders")?.each(work::shader)?;
    let mut buffers = Buffers::default();
    top.required("Buffers")?.each(|node| buffers.read(node, files))?;
    let push_constants = top.each("PushConstants", |node| {
        let fields = node.fields("Stage Values")?;
        let stage = fields.required("Stage")?.choice(&work::STAGES)?;
        Ok((stage, buffers.read_block(&fields, format!("{}-push-constants", stage.name()))?))
    })?;
    let samplers = top.each("Samplers", resources::sampler)?;
    let by_name = samplers.iter().enumerate().rev().map(|(index, it)| (&*it.name, index)).collect();
    let scenes = top
        .optional("AccelerationStructures", |it| NamedScenes::read(it, &buffers))?
        .unwrap_or_default();
    let sets_node = top.required("DescriptorSets")?;
    let sets = sets_node.each(|set| {
        let list = set.fields("Resources")?.required("Resources")?;
        list.each(|node| resources::resource(node, &buffers, &by_name, &scenes, &shaders))
    })?;
    let (mut root_parameters, mut binds_by_register) = (Vec::new(), false);
    if let Some(direct_x) = top.get("RuntimeSettings").map_or(Ok(None), resources::direct_x)? {
        root_parameters = resources::root_parameters(&direct_x, &buffers)?;
        binds_by_register = direct_x.optional("BindByRegister", Node::flag)?.unwrap_or(false);
    }
    Ok(Description {
        work: work::work(&top, &shaders, &buffers)?,
        checks: top.each("Results", |node| check(node, &buffers))?,
        shaders,
        buffers: buffers.list,
        files: buffers.files,
        samplers,
        scenes: scenes.scenes,
        sets,
        sets_line: sets_node.line,
        root_parameters,
        binds_by_register,
        push_constants,
    })
}

fn check(node: Node, buffers: &Buffers) -> Result<Check> {
    let fields =
        node.fields("Result Rule Actual Expected ULPT ZeroTolerance Epsilon DenormMode")?;
    let modes = [("Any", true), ("FTZ", false), ("Preserve", false)];
    let may_flush = fields.optional("DenormMode", |it| it.choice(&modes))?.unwrap_or(true);
    let float = |tolerance| Rule::Float { tolerance, may_flush };
    let named_rule = fields.required("Rule")?;
    let rule = match named_rule.text()? {
        "BufferExact" => Rule::Exact,
        "BufferFloatULP" => float(Tolerance::Ulps {
            count: fields.required("ULPT")?.count()?,
            near_zero: fields.optional("ZeroTolerance", Node::float)?.unwrap_or(0.0),
        }),
        "BufferFloatEpsilon" => float(Tolerance::Epsilon(fields.required("Epsilon")?.float()?)),
        _ => {
            return Err(
                named_rule.expected("one of BufferExact, BufferFloatULP, BufferFloatEpsilon")
            );
        }
    };
    let (actual, got) = buffers.named(fields.required("Actual")?)?;
    let (expected, wanted) = buffers.named(fields.required("Expected")?)?;
    let names = format!("{} and {}", quoted(&got.name), quoted(&wanted.name));
    if rule != Rule::Exact
        && (got.format.notation != Notation::Float || got.format != wanted.format)
    {
        return Err(node
            .line
            .error(format!("this Rule needs {names} to have the same float Format")));
    }
    if got.data.len() != wanted.data.len() {
        return Err(node.line.error(format!("{names} differ in ArraySize")));
    }
    if got.size() != wanted.size() {
        return Err(node.line.error(format!(
            "{names} have {} and {} bytes",
            got.size(),
            wanted.size()
        )));
    }
    Ok(Check { name: fields.required("Result")?.text()?.into(), actual, expected, rule })
}
