//! Translates a compute shader, dispatches it on wgpu, and checks its result.
//!
//! `cargo run --example dispatch`

use std::error::Error;

use dxlens::wgpu::util::{BufferInitDescriptor, DeviceExt};
use dxlens::wgpu::{self, BufferUsages};
use dxlens::{Document, Options, Profile, ResourceClass};

/// It computes `numbers[id] = numbers[id] * scale + id`.
const SHADER: &[u8] = include_bytes!("../fixtures/library/scale-and-count.dxil");
const NUMBERS: [f32; 8] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0];
const SCALE: f32 = 10.0;

pub fn main() -> Result<(), Box<dyn Error>> {
    let document = Document::from_bytes(SHADER)?;
    let mut options = Options::default();
    options.profile = Profile::Adapter;
    let translation = document.translate(&document.entries()[0], &options);
    translation.wgsl().ok_or("the shader was refused")?;
    let interface = translation.interface();

    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
        required_features: interface.wgpu_features(),
        required_limits: interface.wgpu_limits(wgpu::Limits::default()),
        ..Default::default()
    }))?;

    let layouts = interface.wgpu_layouts().ok_or("wgpu lacks a texture format")?;
    let layouts: Vec<_> = layouts
        .iter()
        .map(|entries| {
            device
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
        })
        .collect();
    let source = wgpu::ShaderSource::Wgsl(translation.naga_text());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &layouts.iter().map(Some).collect::<Vec<_>>(),
            immediate_size: 0,
        })),
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: Some(translation.entry_name()),
        compilation_options: Default::default(),
        cache: None,
    });

    let buffer = |floats: &[f32], usage| {
        let contents: Vec<_> = floats.iter().flat_map(|it| it.to_le_bytes()).collect();
        device.create_buffer_init(&BufferInitDescriptor { label: None, contents: &contents, usage })
    };
    let settings = buffer(&[SCALE, 0.0, 0.0, 0.0], BufferUsages::UNIFORM);
    let numbers = buffer(&NUMBERS, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    let readback = buffer(&[0.0; NUMBERS.len()], BufferUsages::MAP_READ | BufferUsages::COPY_DST);

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    for (group, layout) in (0..).zip(&layouts) {
        let bound = translation.bindings().filter(|bound| bound.group == group);
        let entries = bound.map(|bound| {
            let is_constants = bound.register.is_some_and(|it| it.class == ResourceClass::Cbv);
            let resource = if is_constants { &settings } else { &numbers }.as_entire_binding();
            wgpu::BindGroupEntry { binding: bound.binding, resource }
        });
        let descriptor = wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries.collect::<Vec<_>>(),
        };
        pass.set_bind_group(group, &device.create_bind_group(&descriptor), &[]);
    }
    let [threads, ..] = interface.workgroup_size.ok_or("it is no compute shader")?;
    pass.dispatch_workgroups((NUMBERS.len() as u32).div_ceil(threads), 1, 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&numbers, 0, &readback, 0, None);
    queue.submit([encoder.finish()]);
    readback.map_async(wgpu::MapMode::Read, .., drop);
    device.poll(wgpu::PollType::wait_indefinitely())?;

    let bytes = readback.get_mapped_range(..)?;
    let found: Vec<_> = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
    let expected = (0u8..).zip(NUMBERS).map(|(id, number)| number * SCALE + f32::from(id));
    if !found.iter().copied().eq(expected) {
        return Err(format!("the shader gave {found:?}").into());
    }
    println!("{found:?}");
    Ok(())
}
