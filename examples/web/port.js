// Renders the shaders of fixtures/port as their Direct3D engine would bind them: a bindless draw,
// then two compute passes. It gives the picture's bytes.
// @ts-check
import { createPipeline, deviceDescriptor } from '../../web/dxlens.js';

export const SIDE = 16;
const ROW_BYTES = 256;

/**
 * @param {GPUAdapter} adapter
 * @param {(name: string) => Promise<string>} read Gives a file that `dxlens check --emit` wrote.
 */
export async function render(adapter, read) {
  const names = ['scene.vertex', 'soften.main', 'grade.main'];
  const manifests = await Promise.all(names.map(async (name) => JSON.parse(await read(`${name}.json`))));
  const device = await adapter.requestDevice(deviceDescriptor(manifests));
  device.pushErrorScope('validation');
  const code = { vertex: await read('scene.vertex.wgsl'), fragment: await read('scene.pixel.wgsl') };
  const scene = await createPipeline(device, manifests[0], code, { targets: [{ format: 'rgba16float' }] });
  const soften = await createPipeline(device, manifests[1], await read('soften.main.wgsl'));
  const grade = await createPipeline(device, manifests[2], await read('grade.main.wgsl'));

  const { TEXTURE_BINDING, STORAGE_BINDING, RENDER_ATTACHMENT, COPY_SRC, COPY_DST } = GPUTextureUsage;
  /** @type {(format: GPUTextureFormat, usage: number) => {texture: GPUTexture}} */
  const target = (format, usage) => ({ texture: device.createTexture({ size: [SIDE, SIDE], format, usage }) });
  /** @type {(...bytes: number[]) => {texture: GPUTexture}} */
  const twoTexels = (...bytes) => {
    const texture = device.createTexture({ size: [2, 1], format: 'rgba8unorm', usage: TEXTURE_BINDING | COPY_DST });
    device.queue.writeTexture({ texture }, Uint8Array.from(bytes), {}, [2, 1]);
    return { texture };
  };
  /** @type {(...floats: number[]) => {buffer: GPUBuffer}} */
  const gains = (...floats) => {
    const buffer = device.createBuffer({ size: 4 * floats.length, usage: GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST });
    device.queue.writeBuffer(buffer, 0, Float32Array.from(floats));
    return { buffer };
  };
  const resourceHeap = [];
  const ONE = 0x3f800000;
  resourceHeap[700] = { data: Uint32Array.of(4100, 90000, ONE) };
  resourceHeap[2001] = twoTexels(0, 0, 0, 255, 255, 255, 0, 255);
  resourceHeap[4100] = twoTexels(255, 0, 0, 255, 0, 255, 0, 255);
  resourceHeap[90000] = twoTexels(0, 0, 255, 255, 255, 0, 255, 255);
  resourceHeap[5000] = gains(1, 1, 1, 1, 1, 0.5, 1, 1);
  resourceHeap[5001] = gains(0.5, 1, 1, 1, 1, 1, 0.25, 1);
  const drawn = target('rgba16float', RENDER_ATTACHMENT | TEXTURE_BINDING);
  const soft = target('rgba16float', STORAGE_BINDING | TEXTURE_BINDING);
  const picture = target('rgba8unorm', STORAGE_BINDING | COPY_SRC);
  const s0 = { sampler: { magFilter: 'linear', minFilter: 'linear' } };

  const encoder = device.createCommandEncoder();
  const start = { firstVertex: 6, firstInstance: 5 };
  const bound = scene.bind({ b0: { data: Uint32Array.of(700, 2000) }, resourceHeap }, start);
  bound.before(encoder);
  const draw = encoder.beginRenderPass({ colorAttachments: [{ view: drawn.texture.createView(), loadOp: 'clear', storeOp: 'store' }] });
  bound.set(draw);
  draw.draw(3, 1, start.firstVertex, start.firstInstance);
  draw.end();
  bound.after(encoder);
  for (const pass of [
    soften.bind({ t0: drawn, u0: soft, s0 }),
    grade.bind({ b0: { data: Uint32Array.of(5000) }, t0: soft, u0: picture, s0, resourceHeap }),
  ]) {
    pass.before(encoder);
    const dispatch = encoder.beginComputePass();
    pass.set(dispatch);
    dispatch.dispatchWorkgroups(SIDE / 8, SIDE / 8);
    dispatch.end();
    pass.after(encoder);
  }
  const buffer = device.createBuffer({ size: SIDE * ROW_BYTES, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  encoder.copyTextureToBuffer(picture, { buffer, bytesPerRow: ROW_BYTES }, [SIDE, SIDE]);
  device.queue.submit([encoder.finish()]);
  const error = await device.popErrorScope();
  if (error) throw new Error(error.message);
  await buffer.mapAsync(GPUMapMode.READ);
  return new Uint8ClampedArray(buffer.getMappedRange()).filter((_, at) => at % ROW_BYTES < 4 * SIDE);
}
