//! Draws with stages that were translated apart, which `run` itself never does.

use std::fs;
use std::path::Path;

use super::Gpu;
use crate::document::{Document, Prepared};
use crate::profile::{Options, Profile};
use crate::run::Description;

#[test]
fn stages_that_direct3d_links_agree_without_seeing_each_other() {
    let gpu = Gpu::in_this_process(str::to_owned);
    for name in ["apart-with-a-gap", "apart-and-narrower"] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/linking");
        let read = |suffix| fs::read(folder.join(format!("{name}.{suffix}"))).unwrap();
        let description = Description::parse(&read("yaml")).unwrap();
        let documents =
            ["vs_6_0.dxil", "ps_6_0.dxil"].map(|it| Document::from_bytes(read(it)).unwrap());
        let stages = documents.each_ref().map(|it| (it, &it.entries()[0]));
        let options = Options { profile: Profile::Browser, ..Options::default() };
        let mut prepared = Prepared::new(&description, &stages, &options).unwrap();
        prepared.translations = stages.map(|(it, entry)| it.translate(entry, &options)).into();

        // Browsers want the same type and interpolation at both ends, and wgpu does not check that.
        let [vertex, pixel] = [0, 1].map(|at| prepared.translations[at].interface());
        let declared = |it: &crate::interface::Varying| (it.wgsl_attributes(true), it.wgsl_type());
        for input in &pixel.inputs {
            assert!(vertex.outputs.iter().any(|it| declared(it) == declared(input)), "{input:?}");
        }

        let outputs = gpu.run(&prepared, options.profile).unwrap().unwrap();
        let buffers = prepared.setup.final_buffers(&outputs);
        let floats = |at: usize| -> Vec<f32> {
            buffers[at].data[0].0.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
        };
        let (drawn, expected) = (floats(0), floats(1));
        assert!(drawn.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3), "{name}: {drawn:?}");
    }
}
