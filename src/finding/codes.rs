//! Every finding code, with its entry in the manual.

use super::{Class, Severity};

macro_rules! codes {
    ($($variant:ident $name:literal $severity:ident $class:ident $meaning:literal $remedy:literal;)*) => {
        /// The stable identity of a finding.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = $meaning] $variant,)*
        }

        impl Code {
            pub const ALL: &'static [Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn severity(self) -> Severity {
                match self { $(Self::$variant => Severity::$severity,)* }
            }

            pub fn class(self) -> Class {
                match self { $(Self::$variant => Class::$class,)* }
            }

            pub fn meaning(self) -> &'static str {
                match self { $(Self::$variant => $meaning,)* }
            }

            pub fn remedy(self) -> Option<&'static str> {
                Some(match self { $(Self::$variant => $remedy,)* }).filter(|text| !text.is_empty())
            }
        }
    };
}

// variant, name, severity, class, meaning, remedy (empty where there is none)
codes! {
    Internal "internal-error" Error Bug "The translator broke one of its own rules." "report this with the shader attached";
    InvalidOutput "invalid-output" Error Bug "naga rejects WGSL that the preflight accepted." "report this with the shader attached";
    NotInTarget "not-in-target" Error TargetLimit "The WGSL is complete, but SPIR-V, MSL, HLSL or GLSL, as naga writes it, lacks something that the shader needs." "try --profile browser, which does without number types and binding arrays that a target may lack";
    AssumedMapped "assumed-mapped" Error Approximated "The shader calls `CheckAccessFullyMapped`. In SPIR-V, MSL, HLSL and GLSL it is always true, as in WGSL, though their APIs have tiled resources." "bind only resources that are fully mapped, and pass --allow assumed-mapped";
    ProvokingVertex "provoking-vertex" Error Approximated "Direct3D takes a flat input from a primitive's first vertex. OpenGL takes the last, unless the host says otherwise." "call glProvokingVertex(GL_FIRST_VERTEX_CONVENTION) before drawing, and pass --allow provoking-vertex";
    BackEndFailed "back-end-failed" Error Bug "naga panicked while writing SPIR-V, MSL, HLSL or GLSL. The other targets are not affected." "report this with the shader attached";
    Unreadable "unreadable" Error Malformed "The file is missing, cut short, damaged, or not a DXIL shader. The message gives the offset and the cause." "";
    MalformedInstruction "malformed-instruction" Error Malformed "An instruction has operands or types that DXIL does not allow." "recompile the shader with validation on";
    UnknownOp "unknown-op" Error NotImplemented "The operation belongs to the preview of Shader Model 6.10, is newer still, or is reserved." "compile for Shader Model 6.9 or earlier";
    NotImplemented "not-implemented" Error NotImplemented "dxlens does not translate this yet." "";
    TooLarge "too-large" Error TargetLimit "The shader exceeds a size or nesting limit of the translator or of WGSL." "split the shader, or shrink the array or nesting that the message names";
    WrongHeap "wrong-heap" Warning Malformed "A sampler is taken from `ResourceDescriptorHeap`, or a view from `SamplerDescriptorHeap`, which Direct3D leaves undefined. The heap that holds its type is used." "index the heap that holds this type";
    IrreducibleFlow "irreducible-flow" Warning Malformed "A loop has several entries, which DXIL forbids. A dispatch variable stands in for the jumps." "";
    MissingFeature "missing-feature" Error TargetLimit "The shader needs an optional feature that the profile lacks." "add the feature with --feature, or use --profile native";
    NativeOnly "native-only" Error TargetLimit "The shader needs one of wgpu's extensions, which no browser has and this profile lacks." "use --profile native";
    OverLimit "over-limit" Error TargetLimit "The shader needs more than the device's limits allow, even after its read-only buffers and counters are packed." "name the device's limits with --limits, or use fewer resources or threads";
    Packed "packed-buffers" Note Emulated "Several buffers share one binding, since each thread chooses among them or the limits leave too few." "fill the pool as the manifest says";
    KeptAlive "kept-alive" Note Emulated "Threads that return before a barrier run on to the end with their effects masked, since WGSL needs the whole group there." "";
    Relaxed "relaxed" Warning Approximated "--relaxed leaves out the guards for NaN, and computes halves as floats." "";
    DivergentBarrier "divergent-barrier" Error TargetLimit "A branch that depends on the thread decides whether a barrier runs, and a browser accepts only barriers that the whole group reaches." "let every thread reach the barrier, and guard only the work around it";
    UndefinedBarrier "undefined-barrier" Warning TargetLimit "A branch that depends on the thread decides whether a barrier runs. wgpu accepts that, but the result is undefined unless the whole group goes one way." "let every thread reach the barrier, and guard only the work around it";
    BroadcastCondition "broadcast-condition" Note Emulated "A barrier depends on a condition that WGSL cannot prove the group to agree on, so the condition passes through workgroupUniformLoad." "";
    UnprovenBarrier "unproven-barrier" Error TargetLimit "The whole group reaches a barrier, but WGSL cannot prove it, and no broadcast was allowed or enough." "leave out --no-emulation, or take the condition from a constant buffer";
    LinkMissing "link-missing" Error Malformed "The pixel shader reads a semantic that the vertex shader does not write." "write it in the vertex shader, or link the right pair";
    LinkType "link-type" Error Malformed "The two stages give a varying different kinds of number." "declare it with one type in both";
    LinkComponents "link-components" Warning Malformed "The pixel shader declares more components of a varying than the vertex shader writes. The others read 0." "declare it with one type in both";
    LinkRegister "link-register" Warning Malformed "The two stages keep a varying in different registers. dxlens matches them by semantic, but Direct3D would not link them." "declare the varyings in the same order in both";
    LinkBinding "link-binding" Note Assumed "Each stage has its own binding for one register, since the two do not share it, or use it in different ways." "bind each stage's view to its binding";
    EmulatedType "emulated-type" Note Emulated "A number type or operation that the profile lacks is computed exactly with 32-bit values." "";
    UnfusedFma "unfused-fma" Error Approximated "WGSL's fma may round twice where Direct3D's rounds once." "leave out --no-emulation";
    UnkeptPrecise "unkept-precise" Error Approximated "WGSL has no `precise`, so with emulation off a driver may fuse or reorder such arithmetic." "leave out --no-emulation";
    UnkeptDenormals "unkept-denormals" Error Approximated "The shader asks to preserve 32-bit denormals, which any WGSL operation may flush to zero." "compile without -denorm preserve";
    AdapterLacks "adapter-lacks" Error TargetLimit "The local adapter, or wgpu itself, lacks a feature, a limit or a state that the pipeline needs." "";
    PipelineFailed "pipeline-failed" Error TargetLimit "wgpu or the driver rejected the pipeline, crashed, or passed the time limit." "";
    AssumedPipeline "assumed-pipeline" Note Assumed "A shader does not say all that a pipeline needs, so the rest was made up." "";
    InterpreterStoodIn "interpreter-stood-in" Warning Emulated "The only adapter is OpenGL's, which can be wrong without an error, so `run` executed the DXIL in the interpreter and not the WGSL." "install a driver for Vulkan, Metal or Direct3D 12; --engine gpu makes this an error";
    UndefinedValue "undefined-value" Warning Malformed "In the interpreter, a value that Direct3D leaves undefined decides a branch or an address, or is written out. Another device may compute something else." "give the value on every path, keep operands in range, and read only from lanes that are active";
    OutOfBounds "out-of-bounds" Warning Malformed "In the interpreter, an access falls outside its resource or variable. It reads 0 or writes nothing, which Direct3D promises for most resources, but not for local arrays." "";
    DataRace "data-race" Warning Malformed "In the interpreter, two threads reach one place in groupshared memory or a writable resource, at least one writes, not both are atomic, and no barrier orders them. The result depends on the device's timing." "within a group, put a barrier with group sync for that memory between the two; otherwise use atomics, separate places or two dispatches";
    WaveRace "wave-race" Note Malformed "As `data-race`, but both threads are lanes of one wave. A device that runs them in lock step may hide it; one with smaller waves will not." "put a barrier between the two, or use wave operations";
    EqualWrites "equal-writes" Note Malformed "As `data-race`, but the threads write the same value, so on these inputs their order does not show." "";
    StepBudget "step-budget" Error TargetLimit "The interpreter gave up on a shader that ran for too long." "look for a loop that never ends, or raise --max-steps or --time-limit";
    MissingInput "missing-input" Error Malformed "The shader uses a resource or a vertex attribute that the inputs lack." "add it to the description";
    NotRun "not-run" Error NotImplemented "The interpreter cannot go on: the message names the stage, operation or setting that is the cause." "";
    NoSystemValue "no-system-value" Error TargetLimit "WGSL has no counterpart of a system value, such as a cull distance or a layer or viewport output." "";
    DroppedOutput "dropped-output" Error Approximated "WGSL has no stencil reference or shading rate output. If allowed, what the shader writes there is left out." "write stencil values one bit a pass, with discard, and do without a shading rate";
    ApproximateInput "approximate-input" Error Approximated "WGSL cannot read an input as Direct3D does: inner coverage, which reads 0 if allowed, the coverage of a shader that runs for each sample, or a centroid input at another point. The last two are exact without multisampling." "declare an input that is evaluated without `centroid`, and read coverage in a shader that runs once a pixel";
    LateDepthTest "late-depth-test" Error Approximated "The profile cannot force early depth and stencil tests. If allowed, hidden pixels may write to resources, and discarded ones leave depth and stencil alone." "use --profile native; it is safe to allow if the shader writes no resource and the pass no depth or stencil";
    DroppedFence "dropped-fence" Error Approximated "Only some threads may reach a memory fence, or the stage has no groups, and WGSL's barriers make the whole group wait. If allowed, the fence is left out." "move the fence to where every thread of the group reaches it";
    HelperLanes "helper-lanes" Error Approximated "The shader wants helper lanes in its wave operations, and WGSL leaves that to the device." "remove [WaveOpsIncludeHelperLanes], or use quad operations, which always include helpers";
    AssumedHelperLanes "assumed-helper-lanes" Note Assumed "WGSL does not say which lanes are helpers. Direct3D, Vulkan and Metal give them an empty coverage, which tells them apart." "";
    Harness "harness" Note Emulated "WGSL lacks the stage, so a compute entry point calls the shader, with its inputs and outputs in storage buffers." "";
    DrawStart "draw-start" Note Emulated "WGSL's vertex and instance indices include the draw's start values, and Direct3D's do not, so a uniform holds those." "write the first or base vertex and the first instance there, or pass --zero-draw-start";
    AssumedDualSource "assumed-dual-source" Note Assumed "A shader does not say how it is blended. Its two targets are taken for the two sources of one blend, since that feature was named." "";
    AssumedPosition "assumed-position" Note Assumed "WGSL demands a position of every vertex shader." "";
    AssumedSampleCount "assumed-sample-count" Note Assumed "WGSL cannot ask how many samples the render target has." "set the pipeline constant `render_target_samples`";
    AssumedLayer "assumed-layer" Note Assumed "A WebGPU pass draws to one layer and one viewport, so a pixel shader reads their indices from pipeline constants." "draw each layer or viewport in a pass of its own, and set the constant";
    AssumedMeshLink "assumed-mesh-link" Note Assumed "Direct3D links a mesh shader to a pixel shader by semantic, and WGSL by location, which follows from the order of the declarations." "declare the vertex outputs and the pixel inputs in the same order";
    AssumedQuads "assumed-quads" Note Assumed "WGSL does not say which threads of a workgroup form a quad. Devices take them four at a time, in order." "";
    MovedBinding "moved-binding" Note Assumed "Two resources map to one binding, so the later one has the next free binding. Another stage may number it differently." "take bindings from `dxlens info`";
    UnlinkedFunction "unlinked-function" Error TargetLimit "The shader calls a function of another library, and WGSL has no linker." "link the libraries first, with dxc -link";
    MixedAtomics "mixed-width-atomics" Error TargetLimit "One variable or buffer gets 64-bit atomics beside narrower atomics or stores, but a WGSL variable has one atomic type." "keep the 64-bit values in a buffer or variable of their own";
    NoInt64Atomics "no-int64-atomics" Error TargetLimit "WebGPU has no 64-bit atomics, and two 32-bit updates are not one atomic update." "use --profile native, or pack the value into 32 bits";
    LostCoherence "lost-coherence" Error Approximated "A fence orders globallycoherent accesses for other groups, and WGSL's barriers order them only within the group. If allowed, each word of a buffer is still seen by all groups, but in any order." "split the work into two dispatches";
    Bindless "bindless" Note Emulated "An index into a heap or an array is resolved by the host: as an expression, through slots, or by the length of a binding array." "bind as the manifest says";
    AssumedBound "assumed-bound" Note Assumed "An index may pass the end of a constant buffer. It reads 0 there, which is right unless the view is larger than declared." "name the view's size with --bound";
    BindingClash "binding-clash" Error Malformed "The binding map gives two resources of one shader the same binding, or one outside a group." "give each a binding of its own";
    NotInRootSignature "not-in-root-signature" Warning Malformed "The root signature does not show this register to the stage, so Direct3D would not create the pipeline." "name the root signature that the shader is used with";
    EmulatedSampler "emulated-sampler" Note Emulated "WebGPU's samplers lack a border, mirror-once addressing and a mip bias, so the code applies them." "bind a sampler that clamps and has no bias, as the manifest gives it";
    SamplerState "sampler-state" Error Approximated "WebGPU lacks part of this sampler's state, and no code gives exactly the same for this use. If allowed, that part is left out." "";
    Unfilterable "unfilterable" Error Approximated "WebGPU cannot filter this texture, and code can do so only with the sampler's state, or at level 0. If allowed, the nearest texel is read." "give the sampler in a root signature; for a 32-bit float format, add --feature float32-filterable";
    TooManyResources "too-many-resources" Error TargetLimit "A branch chooses among more resources than a group has bindings." "index one array or heap instead";
    NoRasterOrder "no-raster-order" Error TargetLimit "WGSL has no rasterizer-ordered views." "use atomics, or blend in the output merger";
    ClampedConstants "clamped-constants" Note Assumed "A constant buffer declares more than the 64 KiB that a view can hold; rows past that read 0." "";
    PaddedSize "padded-size" Error Approximated "A WebGPU buffer is a whole number of words, so a buffer of 2-byte elements reports one too many if their count is odd." "pass the count in a constant buffer";
    NoWorkGraphs "no-work-graphs" Error TargetLimit "Work graphs, their nodes and their records exist only in Direct3D 12." "rewrite the node as a compute shader that reads and appends to buffers";
    NoHitObjects "no-hit-objects" Error TargetLimit "Hit objects and thread reordering exist only inside a ray-tracing pipeline, which wgpu cannot create." "use TraceRay or a RayQuery";
    ApproximateQuery "approximate-query" Error Approximated "wgpu's ray queries do not show all that Direct3D's do. The message says what stands in if it is allowed." "set a box's opacity with the ray's flags, and call Abort only after Proceed";
    LateOpaqueHits "late-opaque-hits" Warning Approximated "wgpu shows a hit on an opaque triangle only once the search has ended. Direct3D leaves the order of a search to the device, and the final hit is the same." "";
    NoClock "no-clock" Error TargetLimit "WGSL has no cycle counter." "time the pass with timestamp queries";
    AssumedRegister "assumed-register" Note Assumed "A library leaves a resource's register to the linker." "give the resource a register in the HLSL";
    AssumedFormat "assumed-format" Note Assumed "The format of a view is not in the shader. A typed buffer or a storage texture needs it, and so does the alpha of a load outside any texture." "name the view's format with --format";
    WrongFormat "wrong-format" Error Malformed "The format that was named does not fit the resource's declared type or its use." "name a format with the declared kind of number, and 32-bit channels for atomics";
    SecondBinding "second-binding" Note Emulated "WebGPU types a texture as depth or not, and a sampler as comparing, filtering or neither, so one that is used in two ways has two bindings." "bind the same view to both; a `nearest` sampler is a copy with nearest filters";
    TextureInBuffer "texture-in-buffer" Note Emulated "No WGSL texture allows what the shader does, so the texels live in a storage buffer, after a 16-byte header with the size." "";
    UnsupportedTexture "unsupported-texture" Error TargetLimit "No WGSL texture allows what the shader does, and emulation is off." "leave out --no-emulation, which keeps the texels in a storage buffer";
    PaddedLength "padded-length" Error Approximated "A storage buffer is a whole number of words, so a typed buffer of smaller texels may seem longer than its view." "pass the count in a constant buffer";
    IncoherentTexture "incoherent-texture" Error Approximated "WGSL has no globally coherent textures, so a load need not see what another group has written." "split the work into two dispatches, or use a globallycoherent buffer";
    EstimatedMipLevel "estimated-mip-level" Error Approximated "WGSL cannot ask for or clamp a mip level. The one worked out in code ignores the sampler's anisotropy and level limits." "it is safe to allow if the sampler has neither";
    ComparisonMipLevel "comparison-mip-level" Error Approximated "WGSL compares only at level 0, or at a pixel shader's automatic level with no bias or clamp." "bind a view of the level and use SampleCmpLevelZero; it is safe to allow for a texture with one level";
    DynamicOffset "dynamic-offset" Error Approximated "WGSL takes only constant texel offsets. Moving the coordinates instead is wrong where two mip levels are blended." "use a constant offset, or SampleLevel with a whole level; it is safe to allow for a texture with one level";
    IntegerSampling "integer-sampling" Error Approximated "WGSL applies a sampler only to the first mip level of a 1D or 2D integer texture. If allowed, other texels are loaded with clamped coordinates." "use SampleLevel with level 0; it is safe to allow for a 1D or 2D texture with one level";
    UnsupportedSampling "unsupported-sampling" Error TargetLimit "WGSL has no way to read these texels." "";
    NoSamplerFeedback "no-sampler-feedback" Error TargetLimit "WebGPU has no sampler feedback." "";
}
