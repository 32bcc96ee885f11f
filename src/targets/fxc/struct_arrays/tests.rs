use naga::back::hlsl;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use super::*;

const DECLARATIONS: &str = "
    struct Inner { b: array<u32, 2>, c: u32 }
    struct Outer { a: array<u32, 4>, grid: array<array<u32, 2>, 2>, inner: array<Inner, 2>, v: vec4u }
    @group(0) @binding(0) var<storage, read_write> results: array<Outer>;
    var<private> kept: Outer;
    var<workgroup> common_to_all: Outer;
    fn through(p: ptr<function, Outer>, i: u32) { (*p).a[i] = 9; }
";

const EVERY_STORE: &str = "
    s.a[i] = 10 + i;
    for (var n = 0u; n < 3; n++) { s.a[(i + n) & 3] += n + 1; }
    s.grid[j][k] = s.a[i];
    s.inner[j].b[k] = 20 + i;
    s.inner[k].c = s.inner[j].b[k] + 1;
    s.a[s.inner[k].c & 3] *= 2;
    kept.inner[k].b[j] = 30 + i;
    s.v.x = kept.inner[k].b[j];
    through(&s, (i + 3) & 3);
    results[i] = s;";

fn parse(body: &str) -> Module {
    let main = "@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32)";
    let locals = "let j = i & 1; let k = i >> 1; var s: Outer; var many: array<Outer, 2>;";
    naga::front::wgsl::parse_str(&format!("{DECLARATIONS} {main} {{ {locals} {body} }}")).unwrap()
}

fn localised(body: &str) -> Module {
    let mut module = parse(body);
    localise_struct_arrays(&mut module);
    module
}

fn validate(module: &Module) -> ModuleInfo {
    Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(module).unwrap()
}

fn hlsl(module: &Module) -> String {
    let options = hlsl::Options { restrict_indexing: false, ..Default::default() };
    let mut text = String::new();
    let pipeline = hlsl::PipelineOptions::default();
    hlsl::Writer::new(&mut text, &options, &pipeline)
        .write(module, &validate(module), None)
        .unwrap();
    text
}

/// What the HLSL's stores to array elements and whole arrays assign to, from `start` on.
fn stores(module: &Module, start: &str) -> Vec<String> {
    let text = hlsl(module);
    let lines = text.split_once(start).unwrap().1.lines().take_while(|&line| line != "}");
    let places = lines.filter_map(|line| Some(line.trim().split_once(" = ")?.0));
    let places = places.filter(|place| !place.contains(' ') && *place != "common_to_all");
    // naga numbers a name that another function has too.
    places.map(|place| place.replace("_1", "").replace("_2", "")).collect()
}

#[test]
fn a_dynamic_store_goes_through_a_copy() {
    for (body, before, after) in [
        ("s.a[i] = 1;", "s.a[i]", &["array_copy", "array_copy[i]", "s.a"][..]),
        ("if i > 0 { kept.a[i] += 1; }", "kept.a[i]", &["array_copy", "array_copy[i]", "kept.a"]),
        ("s.grid[1][j] = 1;", "s.grid[1][j]", &["array_copy", "array_copy[1][j]", "s.grid"]),
        ("s.inner[j].c = 1;", "s.inner[j].c", &["array_copy", "array_copy[j].c", "s.inner"]),
        (
            "s.inner[1].b[j] = 1;",
            "s.inner[1].b[j]",
            &["array_copy", "array_copy[j]", "s.inner[1].b"],
        ),
        (
            "s.inner[j].b[k] = 1;",
            "s.inner[j].b[k]",
            &["array_copy", "array_copy", "array_copy[k]", "array_copy[j].b", "s.inner"],
        ),
    ] {
        assert_eq!(stores(&parse(body), "void main("), [before]);
        assert_eq!(stores(&localised(body), "void main("), after, "{body}");
    }
    assert_eq!(stores(&localised(""), "void through("), ["array_copy", "array_copy[i]", "p.a"]);
}

#[test]
fn other_stores_are_left_alone() {
    let body =
        "many[j].a[i] = 1; many[0].a[i] = 1; s.a[2] = 1; s.v[i] = 1; common_to_all.a[i] = 1;";
    let before = stores(&parse(body), "void main(");
    assert_eq!(before.len(), 5);
    assert_eq!(stores(&localised(body), "void main("), before);
}

/// `scripts/run-suites` has FXC reject the first and accept the second. `DXLENS_BLESS=1` rewrites them.
#[test]
fn the_samples_for_fxc_are_current() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/targets");
    for (name, module) in [("direct", parse(EVERY_STORE)), ("localised", localised(EVERY_STORE))] {
        let (path, text) = (folder.join(format!("{name}-stores.hlsli")), hlsl(&module));
        if std::env::var_os("DXLENS_BLESS").is_some_and(|value| value == "1") {
            std::fs::write(&path, &text).unwrap();
        }
        assert_eq!(std::fs::read_to_string(path).unwrap().replace("\r\n", "\n"), text);
    }
}

#[cfg(feature = "gpu")]
#[test]
fn results_are_unchanged() {
    let before = run(&parse(EVERY_STORE));
    assert_eq!(before[..20], [11, 4, 3, 9, 11, 0, 0, 0, 20, 0, 21, 0, 0, 0, 0, 0, 30, 0, 0, 0]);
    assert_eq!(run(&localised(EVERY_STORE)), before);
}

/// wgpu is built without a way in for a naga module, so the adapter gets it as SPIR-V.
#[cfg(feature = "gpu")]
fn run(module: &Module) -> Vec<u32> {
    use pollster::block_on;
    use wgpu::BufferUsages as Usages;

    let adapters = block_on(wgpu::Instance::default().enumerate_adapters(wgpu::Backends::VULKAN));
    let settings = wgpu::DeviceDescriptor {
        required_features: wgpu::Features::PASSTHROUGH_SHADERS,
        ..Default::default()
    };
    let adapter = adapters.first().expect("this test needs a Vulkan adapter");
    let (device, queue) = block_on(adapter.request_device(&settings)).unwrap();
    let words = naga::back::spv::write_vec(module, &validate(module), &Default::default(), None);
    let entry =
        wgpu::PassthroughShaderEntryPoint { name: "main".into(), workgroup_size: (4, 1, 1) };
    let source = wgpu::ShaderModuleDescriptorPassthrough {
        entry_points: vec![entry].into(),
        spirv: Some(words.unwrap().into()),
        ..Default::default()
    };
    // SAFETY: naga wrote these words from a module that it validated.
    #[allow(unsafe_code)]
    let shader = unsafe { device.create_shader_module_passthrough(source) };

    let group = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &[wgpu::BindGroupLayoutEntry {
            binding: 0,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Storage { read_only: false },
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        }],
    });
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(&group)],
        ..Default::default()
    });
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&layout),
        module: &shader,
        entry_point: Some("main"),
        compilation_options: Default::default(),
        cache: None,
    });
    let [results, staging] =
        [Usages::STORAGE | Usages::COPY_SRC, Usages::MAP_READ | Usages::COPY_DST].map(|usage| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: 4 * 80,
                usage,
                mapped_at_creation: false,
            })
        });
    let bound = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &group,
        entries: &[wgpu::BindGroupEntry { binding: 0, resource: results.as_entire_binding() }],
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &bound, &[]);
    pass.dispatch_workgroups(1, 1, 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&results, 0, &staging, 0, None);
    queue.submit([encoder.finish()]);
    staging.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    let bytes = staging.get_mapped_range(..).unwrap();
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}
