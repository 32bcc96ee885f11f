//! One port from end to end: `dxlens.toml` to pixels, on Dawn through `web/dxlens.js`.

use std::process::Command;

use dxlens::workflow::{Inputs, Run};
use dxlens::{Document, Options};

use crate::support::{Ran, dxlens_with, fixture, root};

const IMAGE: &str = "Format: Float32, Channels: 4, FillSize: 4096, OutputProps: { Width: 16, Height: 16, Depth: 1 }";
const PAIR: &str = "Format: Float32, Channels: 4, OutputProps: { Width: 2, Height: 1, Depth: 1 }";

/// The same resources as in `examples/web/port.js`. Gives the bytes of `Output`.
fn interpret(shaders: &[&str], yaml: &str, input: &[u8]) -> Vec<u8> {
    let documents: Vec<_> = shaders
        .iter()
        .map(|it| Document::open(fixture(&format!("port/{it}.dxil"))).unwrap())
        .collect();
    let stages: Vec<_> = documents.iter().map(|it| (it, &it.entries()[0])).collect();
    let mut inputs = Inputs::parse(yaml.replace("IMAGE", IMAGE).replace("PAIR", PAIR)).unwrap();
    inputs.buffer_mut("Input").into_iter().for_each(|it| it.copy_from_slice(input));
    let results = Run::new(&stages, &inputs, &Options::default()).unwrap().interpret().unwrap();
    assert_eq!(results.findings().count(), 0);
    results.buffer("Output").unwrap().to_vec()
}

const DRAW: &str = "
Shaders: [{ Stage: Vertex, Entry: main }, { Stage: Pixel, Entry: main }]
Buffers:
  - { Name: Output, IMAGE }
  - { Name: Draw, Format: UInt32, Data: [700, 2000, 0, 0] }
  - { Name: Materials, Format: Hex32, Stride: 12, Data: [4100, 90000, 0x3f800000] }
  - { Name: Overlay, PAIR, Data: [0, 0, 0, 1, 1, 1, 0, 1] }
  - { Name: Left, PAIR, Data: [1, 0, 0, 1, 0, 1, 0, 1] }
  - { Name: Right, PAIR, Data: [0, 0, 1, 1, 1, 0, 1, 1] }
Bindings: { RenderTarget: Output }
DispatchParameters: { VertexCount: 3 }
DescriptorSets:
  - Resources:
    - { Name: Draw, Kind: ConstantBuffer, DirectXBinding: { Register: 0, Space: 0 } }
    - { Name: Materials, Kind: StructuredBuffer, HeapIndex: 700 }
    - { Name: Overlay, Kind: Texture2D, HeapIndex: 2001 }
    - { Name: Left, Kind: Texture2D, HeapIndex: 4100 }
    - { Name: Right, Kind: Texture2D, HeapIndex: 90000 }
";

const PASS: &str = "
Shaders: [{ Stage: Compute, Entry: main }]
DispatchParameters: { DispatchGroupCount: [2, 2, 1] }
Buffers:
  - { Name: Input, IMAGE }
  - { Name: Output, IMAGE }
  - { Name: Grade, Format: UInt32, Data: [5000, 0, 0, 0] }
  - { Name: Top, Format: Float32, Stride: 16, Data: [1, 1, 1, 1, 1, 0.5, 1, 1] }
  - { Name: Bottom, Format: Float32, Stride: 16, Data: [0.5, 1, 1, 1, 1, 1, 0.25, 1] }
Samplers: [{ Name: Smooth }]
DescriptorSets:
  - Resources:
    - { Name: Grade, Kind: ConstantBuffer, DirectXBinding: { Register: 0, Space: 0 } }
    - { Name: Input, Kind: Texture2D, DirectXBinding: { Register: 0, Space: 0 } }
    - { Name: Output, Kind: RWTexture2D, DirectXBinding: { Register: 0, Space: 0 } }
    - { Name: Smooth, Kind: Sampler, DirectXBinding: { Register: 0, Space: 0 } }
    - { Name: Top, Kind: StructuredBuffer, HeapIndex: 5000 }
    - { Name: Bottom, Kind: StructuredBuffer, HeapIndex: 5001 }
";

#[test]
#[ignore = "needs Node, and a driver that Dawn accepts: run under scripts/with-lavapipe"]
fn dawn_draws_what_the_interpreter_does() {
    let drawn = interpret(&["cover", "shade"], DRAW, &[]);
    let expected = interpret(&["grade"], PASS, &interpret(&["soften"], PASS, &drawn));
    let expected: Vec<_> =
        expected.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it) * 255.0).collect();
    assert!(
        expected.contains(&255.0) && expected.iter().any(|&it| it < 32.0),
        "the picture is flat"
    );

    let folder = tempfile::tempdir().unwrap();
    dxlens_with("check fixtures/port --manifest --emit", &[folder.path()]).exits(0);
    let node =
        Command::new("node").arg(root().join("examples/web/dawn.js")).arg(folder.path()).output();
    let found: Vec<f32> = serde_json::from_str(&Ran::from(node.unwrap()).exits(0).stdout).unwrap();
    assert_eq!(found.len(), expected.len());
    for (at, (found, expected)) in found.iter().zip(&expected).enumerate() {
        assert!((found - expected).abs() <= 1.5, "byte {at} is {found}, not {expected}");
    }
}
