//! How WGSL writes arithmetic, attributes and directives.

use crate::interface::{PipelineStage, location_attributes};
use crate::ir::uniformity::Rule;
use crate::ir::{Directive, EntryAttributes, Extension, Math, Module, Port};

/// How WGSL writes an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    Infix(&'static str),
    Prefix(&'static str),
    Function(&'static str),
    /// `T(x)`, where `T` is the result's type.
    Construct,
    /// `bitcast<T>(x)`.
    Bitcast,
    /// WGSL has nothing with this meaning; a pass must replace it.
    Guarded,
}

impl Math {
    #[inline]
    pub fn spelling(self) -> Spelling {
        use Math::*;
        use Spelling::{Construct, Function, Guarded, Infix, Prefix};
        match self {
            IAdd | FAdd => Infix("+"),
            ISub | FSub => Infix("-"),
            IMul | FMul => Infix("*"),
            INeg | FNeg => Prefix("-"),
            IAbs | FAbs => Function("abs"),
            And => Infix("&"),
            Or => Infix("|"),
            Xor => Infix("^"),
            Not => Prefix("~"),
            Shl => Infix("<<"),
            LShr | AShr => Infix(">>"),
            SDiv | UDivNonzero | FDiv => Infix("/"),
            SRem | URemNonzero => Infix("%"),
            UDiv | URem | UMulHigh | SMulHigh | UFirstBitHigh | SFirstBitHigh | Ubfe | Ibfe
            | Bfi | Msad | Dot4U8 | Dot4I8 | FRem | Fma | FMin | FMax | Saturate | Fract | Sin
            | Cos | Tan | Tanh | Lerp | FMod | Smoothstep | FClamp | IsNan | IsInf | IsFinite
            | IsNormal | LowWord | HighWord | JoinWords | FToU | FToS | F32ToF16 | F16ToF32 => {
                Guarded
            }
            SMin | UMin | MinOfNumbers => Function("min"),
            SMax | UMax | MaxOfNumbers => Function("max"),
            IEq | FEq => Infix("=="),
            INe => Infix("!="),
            SLt | ULt | FLt => Infix("<"),
            SLe | ULe | FLe => Infix("<="),
            SGt | UGt | FGt => Infix(">"),
            SGe | UGe | FGe => Infix(">="),
            All => Function("all"),
            Any => Function("any"),
            ReverseBits => Function("reverseBits"),
            CountBits => Function("countOneBits"),
            FirstTrailingBit => Function("firstTrailingBit"),
            UFirstLeadingBit | SFirstLeadingBit => Function("firstLeadingBit"),
            SaturateNumber => Function("saturate"),
            Floor => Function("floor"),
            Ceil => Function("ceil"),
            Trunc => Function("trunc"),
            Round => Function("round"),
            Sqrt => Function("sqrt"),
            Rsqrt => Function("inverseSqrt"),
            Exp2 => Function("exp2"),
            Log2 => Function("log2"),
            Asin => Function("asin"),
            Acos => Function("acos"),
            Atan => Function("atan"),
            Sinh => Function("sinh"),
            Cosh => Function("cosh"),
            Exp => Function("exp"),
            Log => Function("log"),
            Pow => Function("pow"),
            SClamp | UClamp => Function("clamp"),
            Dot => Function("dot"),
            UResize | SResize | UToF | SToF | FResize | FToUInRange | FToSInRange => Construct,
            Bitcast => Spelling::Bitcast,
        }
    }
}

/// The columns that an operation takes without its operands.
pub fn width(math: Math) -> u32 {
    match math.spelling() {
        Spelling::Infix(_) => 4,
        Spelling::Prefix(_) => 2,
        Spelling::Function(name) => (name.len() + 2 * math.arity()) as u32,
        Spelling::Bitcast => 14,
        Spelling::Construct | Spelling::Guarded => 6,
    }
}

pub fn port(port: Port) -> String {
    match port {
        Port::BuiltIn(value) => ["@builtin(", value.name(), ")"].concat(),
        Port::InvariantPosition => "@builtin(position) @invariant".to_owned(),
        Port::BlendSource(source) => format!("@location(0) @blend_src({source})"),
        Port::Location { index, interpolation, sampling, is_per_primitive } => {
            let prefix = if is_per_primitive { "@per_primitive " } else { "" };
            prefix.to_owned() + &location_attributes(index, interpolation, sampling)
        }
    }
}

pub fn entry(module: &Module, entry: &EntryAttributes) -> String {
    let mut text = match (entry.stage, entry.mesh_output) {
        (_, Some(output)) => format!("@mesh({})", module[output].name),
        (PipelineStage::Vertex, _) => "@vertex".to_owned(),
        (PipelineStage::Fragment, _) => "@fragment".to_owned(),
        (PipelineStage::Task, _) => "@task".to_owned(),
        (PipelineStage::Compute | PipelineStage::Mesh, _) => "@compute".to_owned(),
    };
    text.extend(entry.payload.map(|id| format!(" @payload({})", module[id].name)));
    text.extend(entry.workgroup_size.map(|size| match size {
        [x, 1, 1] => format!(" @workgroup_size({x})"),
        [x, y, 1] => format!(" @workgroup_size({x}, {y})"),
        [x, y, z] => format!(" @workgroup_size({x}, {y}, {z})"),
    }));
    text.extend(entry.wave_size.map(|size| format!(" @subgroup_size({size})")));
    text.extend(entry.forces_early_depth.then_some(" @early_depth_test(force)"));
    text
}

pub fn directive(directive: Directive) -> &'static str {
    match directive {
        Directive::Enable(Extension::BindingArrays) => "enable wgpu_binding_array;",
        Directive::Enable(Extension::ClipDistances) => "enable clip_distances;",
        Directive::Enable(Extension::DualSource) => "enable dual_source_blending;",
        Directive::Enable(Extension::WaveSize) => "enable subgroup_size_control;",
        Directive::Enable(Extension::F16) => "enable f16;",
        Directive::Enable(Extension::Int16) => "enable wgpu_int16;",
        Directive::Enable(Extension::MeshShaders) => "enable wgpu_mesh_shader;",
        Directive::Enable(Extension::PerVertex) => "enable wgpu_per_vertex;",
        Directive::Enable(Extension::PrimitiveIndex) => "enable primitive_index;",
        Directive::Enable(Extension::RayQueries) => "enable wgpu_ray_query;",
        Directive::Enable(Extension::Subgroups) => "enable subgroups;",
        Directive::Waive(Rule::Subgroup) => "diagnostic(off, subgroup_uniformity);",
        // WGSL lets no shader waive the rule on barriers.
        Directive::Waive(Rule::Derivative | Rule::Barrier) => {
            "diagnostic(off, derivative_uniformity);"
        }
    }
}
