// Runs fixtures/porting/written-per-thread on Dawn, with two views of one buffer in its pool, and
// prints that buffer's words: node overlapping-views.js FOLDER
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createPipeline } from '../../web/dxlens.js';

const { adapter } = await createRequire(import.meta.url)('../../scripts/dawn.cjs').requestAdapter();
const device = await adapter.requestDevice();
const read = (ending) => readFileSync(`${process.argv[2]}/written-per-thread.main.${ending}`, 'utf8');
const pipeline = await createPipeline(device, JSON.parse(read('json')), read('wgsl'));
const { COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
const [buffer, seen] = [COPY_SRC, MAP_READ].map((usage) => device.createBuffer({ size: 256, usage: usage | COPY_DST }));
const bound = pipeline.bind({
  t0: { data: new Uint32Array(16).fill(1) },
  'u0,space1': [{ buffer }, { buffer, offset: 8, size: 136 }, { buffer, size: 64 }],
});
const encoder = device.createCommandEncoder();
bound.before(encoder);
const pass = encoder.beginComputePass();
bound.set(pass);
pass.dispatchWorkgroups(1);
pass.end();
bound.after(encoder);
encoder.copyBufferToBuffer(buffer, 0, seen, 0, 256);
device.queue.submit([encoder.finish()]);
await seen.mapAsync(GPUMapMode.READ);
process.stdout.write(`[${new Uint32Array(seen.getMappedRange()).join()}]\n`, () => process.exit());
