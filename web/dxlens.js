// Turns a dxlens manifest and a Direct3D-style table of resources into a WebGPU pipeline and its
// bind groups. It has no dependencies. docs/guides/porting.md is its guide.
// @ts-check

/**
 * What a descriptor points to. A buffer needs `data`, its bytes on the CPU, if an index is read from
 * it; `data` alone is uploaded, as root constants are.
 * @typedef {object} View
 * @property {GPUBuffer} [buffer]
 * @property {number} [offset]
 * @property {number} [size]
 * @property {ArrayBufferView} [data]
 * @property {string} [format] That of a typed buffer, which is then checked.
 * @property {View} [counter]
 * @property {GPUTexture} [texture]
 * @property {GPUTextureViewDescriptor} [view]
 * @property {GPUSamplerDescriptor} [sampler]
 *
 * Keys are registers, as in `t3` and `u0,space1`, or `resourceHeap` and `samplerHeap`. An array is a
 * range that starts there, and may be sparse. `vertex` and `fragment` hold what one stage alone sees.
 * @typedef {Record<string, any>} Table
 *
 * @typedef {object} Draw
 * @property {number} [firstVertex] For an indexed draw, the base vertex.
 * @property {number} [firstInstance]
 * @property {(binding: Binding) => Iterable<number> | undefined} [chosen] The indices that threads may
 *   choose from an array. By default, those of all its views that fit.
 *
 * @typedef {{heap: string, index: number} | {class: string, space: number, index: number}} Place
 * @typedef {Record<string, any> & {name: string, kind: string, lookup: string, source: Place}} Binding
 * @typedef {{stage: string, entryPoint: string, bindings: Binding[], [more: string]: any}} Stage
 * @typedef {{version: number, bindGroupLayouts: GPUBindGroupLayoutDescriptor[], stages: Stage[],
 *   requiredFeatures: GPUFeatureName[], requiredLimits: Record<string, number>}} Manifest
 */

const VERSION = 1;
const NO_INDEX = 0xffffffff;
const POOL_HEADER_WORDS = 3;

/**
 * What to ask `requestDevice` for, so that all these shaders run.
 * @param {Manifest[]} manifests
 */
export function deviceDescriptor(manifests) {
  /** @type {Record<string, number>} */
  const requiredLimits = {};
  for (const [name, value] of manifests.flatMap((it) => Object.entries(it.requiredLimits))) {
    requiredLimits[name] = Math.max(value, requiredLimits[name] ?? 0);
  }
  return { requiredFeatures: [...new Set(manifests.flatMap((it) => it.requiredFeatures))], requiredLimits };
}

/**
 * @param {GPUDevice} device
 * @param {Manifest} manifest
 * @param {string | {vertex: string, fragment?: string}} code
 * @param {Record<string, any>} [state] For a draw: `targets`, and any of `buffers`, `primitive`,
 *   `depthStencil` and `multisample`. An attribute has a `semantic` in place of a location.
 */
export async function createPipeline(device, manifest, code, { buffers = [], targets = [], ...state } = {}) {
  if (manifest.version !== VERSION) throw new Error(`this module reads manifests of version ${VERSION}, not ${manifest.version}`);
  const bindGroupLayouts = manifest.bindGroupLayouts.map((it) => device.createBindGroupLayout(it));
  const layout = device.createPipelineLayout({ bindGroupLayouts });
  /** @type {(stage: Stage) => GPUProgrammableStage} */
  const compiled = ({ stage, entryPoint }) =>
    ({ entryPoint, module: device.createShaderModule({ code: typeof code === 'string' ? code : Reflect.get(code, stage) }) });
  const [first, second] = manifest.stages;
  if (first.stage === 'fragment') throw new Error('a pixel shader needs the manifest of a linked pair');
  const pipeline = first.stage === 'compute'
    ? device.createComputePipelineAsync({ layout, compute: compiled(first) })
    : device.createRenderPipelineAsync({
      ...state,
      layout,
      vertex: { ...compiled(first), buffers: buffers.map((/** @type {any} */ it) => it && located(it, first)) },
      fragment: second && { ...compiled(second), targets },
    });
  return new Pipeline(device, manifest, bindGroupLayouts, await pipeline);
}

/** @type {(buffer: any, stage: Stage) => GPUVertexBufferLayout} */
function located(buffer, stage) {
  const attributes = buffer.attributes.flatMap((/** @type {any} */ { semantic, semanticIndex = 0, ...rest }) =>
    stage.vertexAttributes
      .filter((/** @type {any} */ it) => it.semantic.toUpperCase() === semantic.toUpperCase() && it.semanticIndex === semanticIndex)
      .map((/** @type {any} */ { shaderLocation }) => ({ ...rest, shaderLocation })));
  return { ...buffer, attributes };
}

export class Pipeline {
  /**
   * @param {GPUDevice} device
   * @param {Manifest} manifest
   * @param {GPUBindGroupLayout[]} layouts
   * @param {GPUComputePipeline | GPURenderPipeline} gpu
   */
  constructor(device, manifest, layouts, gpu) {
    Object.assign(this, { device, manifest, layouts, gpu });
    /** What stands in for a null descriptor, by binding. @type {Map<string, GPUBindingResource>} */
    this.blanks = new Map();
  }

  /**
   * Resolves every binding. Bind again when an index that the host works out has changed.
   * @param {Table} table
   * @param {Draw} [draw]
   */
  bind(table, draw = {}) {
    const bound = new Bound(this);
    /** @type {Map<number, GPUBindingResource>[]} */
    const groups = this.layouts.map(() => new Map());
    for (const stage of this.manifest.stages) {
      const resolver = new Resolver(bound, stage, [table[stage.stage] ?? {}, table], draw);
      for (const it of stage.bindings.filter(({ group, binding }) => !groups[group].has(binding))) {
        groups[it.group].set(it.binding, resolver.resource(it));
      }
    }
    bound.groups = groups.map((entries, at) => this.device.createBindGroup({
      layout: this.layouts[at],
      entries: [...entries].map(([binding, resource]) => ({ binding, resource })),
    }));
    return bound;
  }
}

/** Call `before`, then `set` inside the pass, and `after` once the pass has ended. */
export class Bound {
  /** @param {Pipeline} pipeline */
  constructor(pipeline) {
    this.pipeline = pipeline;
    /** @type {GPUBindGroup[]} */
    this.groups = [];
    /** @type {{view: View, to: GPUBuffer, at: number, isWritable: boolean}[]} */
    this.copies = [];
    /** @type {GPUBuffer[]} */
    this.owned = [];
  }

  /** Copies buffers into their pools. @param {GPUCommandEncoder} encoder */
  before(encoder) {
    for (const { view, to, at } of this.copies) encoder.copyBufferToBuffer(view.buffer, view.offset ?? 0, to, at, padded(sizeOf(view)));
  }

  /** @param {GPUComputePassEncoder | GPURenderPassEncoder} pass */
  set(pass) {
    pass.setPipeline(/** @type {any} */ (this.pipeline.gpu));
    this.groups.forEach((group, at) => pass.setBindGroup(at, group));
  }

  /** Copies what was written out of its pool. @param {GPUCommandEncoder} encoder */
  after(encoder) {
    for (const { view, to, at } of this.copies.filter((it) => it.isWritable)) {
      encoder.copyBufferToBuffer(to, at, view.buffer, view.offset ?? 0, padded(sizeOf(view)));
    }
  }

  destroy() {
    this.owned.forEach((buffer) => buffer.destroy());
  }
}

/** @type {(bytes: number) => number} */
const padded = (bytes) => Math.ceil(bytes / 4) * 4;
/** @type {(view: View) => number} */
const sizeOf = (view) => view.size ?? (view.buffer ? view.buffer.size - (view.offset ?? 0) : view.data.byteLength);
/** @type {(view: View) => number} */
const startOf = (view) => view.offset ?? 0;
/** @type {(data: ArrayBufferView) => Uint8Array} */
const bytesOf = (data) => new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
/** @type {(a: View, b: View) => boolean} */
const overlap = (a, b) => Boolean(a.buffer) && a.buffer === b.buffer && startOf(a) < startOf(b) + sizeOf(b) && startOf(b) < startOf(a) + sizeOf(a);
/** @type {(bits: number, least: number, most: number) => number} */
const truncated = (bits, least, most) => Math.min(Math.max(Math.trunc(new Float32Array(Uint32Array.of(bits).buffer)[0]) || 0, least), most);

/** @type {Record<string, (a: number, b: number, c: number) => number | boolean>} */
const OPERATORS = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: Math.imul,
  udiv: (a, b) => (b ? Math.floor(a / b) : NO_INDEX),
  urem: (a, b) => (b ? a % b : NO_INDEX),
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  shl: (a, b) => a << b,
  lshr: (a, b) => a >>> b,
  ashr: (a, b) => a >> b,
  umin: (a, b) => Math.min(a, b),
  umax: (a, b) => Math.max(a, b),
  smin: (a, b) => Math.min(a | 0, b | 0),
  smax: (a, b) => Math.max(a | 0, b | 0),
  eq: (a, b) => a === b,
  ult: (a, b) => a < b,
  slt: (a, b) => (a | 0) < (b | 0),
  select: (a, b, c) => (a ? b : c),
  ftou: (a) => truncated(a, 0, NO_INDEX),
  ftos: (a) => truncated(a, -(2 ** 31), 2 ** 31 - 1),
};

/** Finds the resources of one stage. */
class Resolver {
  /**
   * @param {Bound} bound
   * @param {Stage} stage
   * @param {Table[]} tables
   * @param {Draw} draw
   */
  constructor(bound, stage, tables, draw) {
    Object.assign(this, { bound, stage, tables, draw, device: bound.pipeline.device });
    /** @type {Map<number, number[]>} */
    this.slots = new Map();
    /** The buffers that are written through a binding of their own. @type {View[]} */
    this.written = stage.bindings.filter((it) => it.writable && ['fixed', 'computed'].includes(it.lookup)).flatMap((it) => this.one(it) ?? []);
  }

  /** The ranges of a place's heap or register space, each with its first index. @type {(place: Place) => [number, View[]][]} */
  ranges(place) {
    return this.tables.flatMap((table) => Object.entries(table).flatMap(([key, views]) => {
      if ('heap' in place) return key === place.heap ? [[0, views]] : [];
      const [, letter, index, space = 0] = key.match(/^([btus])(\d+)(?:, ?space(\d+))?$/i) ?? [];
      return letter?.toLowerCase() === place.class && +space === place.space ? [[+index, Array.isArray(views) ? views : [views]]] : [];
    }));
  }

  /** @type {(place: Place, index: number) => View | undefined} */
  at(place, index) {
    return this.ranges(place).map(([first, views]) => views[place.index + index - first]).find(Boolean);
  }

  /** @type {(expression: any) => number} */
  evaluate(it) {
    if (typeof it === 'number') return it;
    if (it.op !== 'load') return OPERATORS[it.op](...it.args.map((/** @type {any} */ arg) => this.evaluate(arg))) >>> 0;
    const view = this.at(it.from, this.evaluate(it.index));
    if (view?.buffer && !view.data) throw new Error(`an index is read from ${JSON.stringify(it.from)}, so its view needs \`data\``);
    const start = this.evaluate(it.element) * it.stride + this.evaluate(it.offset);
    const bytes = view?.data ? bytesOf(view.data).subarray(start, start + it.bytes) : [];
    return bytes.length === it.bytes ? [...bytes].reduceRight((bits, byte) => bits * 256 + byte, 0) : 0;
  }

  /** @type {(binding: Binding) => GPUBindGroupLayoutEntry} */
  layoutOf({ group, binding }) {
    return [...this.bound.pipeline.manifest.bindGroupLayouts[group].entries].find((it) => it.binding === binding);
  }

  /** The element, if it is of the binding's type. @type {(binding: Binding, index: number) => View | undefined} */
  fitting(binding, index) {
    const view = this.at(binding.source, index);
    if (binding.kind === 'counter') return view?.counter;
    if (binding.kind === 'sampler') return view?.sampler && Boolean(view.sampler.compare) === (this.layoutOf(binding).sampler.type === 'comparison') ? view : undefined;
    if (binding.kind === 'textureInBuffer' && view?.texture && view.texture.usage & GPUTextureUsage.STORAGE_BINDING) {
      throw new Error(`${binding.name} keeps its texels in a buffer, so its view needs \`buffer\``);
    }
    if (binding.kind !== 'texture' && binding.kind !== 'storageTexture') {
      return view?.buffer || (view?.data && !binding.writable) ? view : undefined;
    }
    const { texture, storageTexture } = this.layoutOf(binding);
    const [it, dimension] = [view?.texture, (texture ?? storageTexture).viewDimension];
    if (!it || !(it.usage & (texture ? GPUTextureUsage.TEXTURE_BINDING : GPUTextureUsage.STORAGE_BINDING))) return undefined;
    const layers = view.view?.arrayLayerCount ?? { '2d': 1, cube: 6 }[view.view?.dimension] ?? it.depthOrArrayLayers - (view.view?.baseArrayLayer ?? 0);
    const hasShape = it.dimension === '3d' ? dimension === '3d' : { '2d': layers === 1, '2d-array': true, cube: layers === 6, 'cube-array': layers % 6 === 0 }[dimension];
    /** @type {(name: string) => string | undefined} */
    const integers = (name) => name.match(/[us]int/)?.[0];
    const hasKind = integers(it.format) === integers(texture?.sampleType ?? storageTexture.format)
      && (texture?.sampleType !== 'depth' || it.format.startsWith('depth'));
    return hasShape && hasKind && it.sampleCount > 1 === Boolean(texture?.multisampled) ? view : undefined;
  }

  /** The indices of the elements that threads may choose, in order. @type {(binding: Binding) => number[]} */
  chosen(binding) {
    const all = () => this.ranges(binding.source).flatMap(([first, views]) => Object.keys(views).map((at) => first + +at - binding.source.index));
    const { start, end } = binding.indices;
    return [...new Set(this.draw.chosen?.(binding) ?? all())].filter((it) => it >= start && it < end && this.fitting(binding, it)).sort((a, b) => a - b);
  }

  /** @type {(array: number) => number[]} */
  inSlots(array) {
    if (!this.slots.has(array)) {
      const firsts = this.stage.bindings.filter((it) => it.lookup === 'slot' && it.array === array && it.position === 0);
      const indices = [...new Set(firsts.flatMap((it) => this.chosen(it)))];
      if (indices.length > firsts[0]?.count) {
        throw new Error(`${firsts[0].resource} has ${firsts[0].count} slots for ${indices.length} views; narrow them with \`chosen\``);
      }
      this.slots.set(array, indices);
    }
    return this.slots.get(array);
  }

  /** The view of a binding that has just one. @type {(binding: Binding) => View | undefined} */
  one(binding) {
    if (binding.staticSampler) return { sampler: binding.staticSampler };
    const index = binding.lookup === 'computed' ? this.evaluate(binding.index)
      : binding.lookup === 'slot' ? this.inSlots(binding.array)[binding.position] : 0;
    const view = index === undefined ? undefined : this.fitting(binding, index);
    if (!view && !binding.optional) throw new Error(`${binding.name} needs a ${binding.kind} of its type at ${binding.description}`);
    return view && checked(binding, view);
  }

  /** @type {(binding: Binding) => GPUBindingResource} */
  resource(binding) {
    switch (binding.lookup) {
      case 'fixed': case 'computed': case 'slot':
        return this.single(binding, this.one(binding));
      case 'pool':
        return this.pool(binding);
      case 'slotTable':
        return this.upload(binding, binding.counts.flatMap((/** @type {number} */ count, /** @type {number} */ array) =>
          Array.from({ length: padded(count) }, (_, at) => this.inSlots(array)[at] ?? NO_INDEX)));
      case 'drawStart':
        return this.upload(binding, [this.draw.firstVertex ?? 0, this.draw.firstInstance ?? 0]);
      case 'filter': {
        const state = this.one(this.stage.bindings.find((it) => it.group === binding.sampler.group && it.binding === binding.sampler.binding))?.sampler;
        return this.upload(binding, [Number(state?.magFilter === 'linear')]);
      }
      case 'data':
        return this.upload(binding, binding.words);
      case 'harness': {
        const view = this.tables.map((table) => table[binding.name]).find(Boolean);
        if (!view) throw new Error(`the table lacks ${binding.name}, a buffer of the harness`);
        return this.single(binding, view);
      }
      default:
        throw new Error(`${binding.name} is a binding array; translate with --profile browser`);
    }
  }

  /** @type {(size: number) => GPUBuffer} */
  createBuffer(size) {
    const { STORAGE, UNIFORM, COPY_SRC, COPY_DST } = GPUBufferUsage;
    const buffer = this.device.createBuffer({ size: padded(Math.max(size, 4)), usage: STORAGE | UNIFORM | COPY_SRC | COPY_DST });
    this.bound.owned.push(buffer);
    return buffer;
  }

  /** @type {(binding: Binding, words: number[]) => GPUBufferBinding} */
  upload(binding, words) {
    return /** @type {GPUBufferBinding} */ (this.single(binding, { data: Uint32Array.from(words) }));
  }

  /** Has the view's bytes be at `at` when the pass starts. @type {(view: View, to: GPUBuffer, at: number, isWritable: boolean) => void} */
  place(view, to, at, isWritable) {
    if (view.buffer) return void this.bound.copies.push({ view, to, at, isWritable });
    const bytes = new Uint8Array(padded(view.data.byteLength));
    bytes.set(bytesOf(view.data));
    this.device.queue.writeBuffer(to, at, bytes);
  }

  /** @type {(binding: Binding, view: View | undefined) => GPUBindingResource} */
  single(binding, view) {
    if (!view) return this.blank(binding);
    const { texture, storageTexture, buffer } = this.layoutOf(binding);
    if (binding.kind === 'sampler') {
      const nearest = { magFilter: 'nearest', minFilter: 'nearest', mipmapFilter: 'nearest', maxAnisotropy: 1 };
      return this.device.createSampler({ ...view.sampler, ...(binding.nearest && nearest) });
    }
    if (texture?.sampleType === 'float' && view.texture.format.startsWith('depth')) {
      throw new Error(`WebGPU cannot filter depth; translate with ${binding.resource} as r32float, and without float32-filterable`);
    }
    if (!buffer) return view.texture.createView({ ...(storageTexture && { mipLevelCount: 1 }), ...view.view, dimension: (texture ?? storageTexture).viewDimension });
    if (binding.writable && this.written.filter((it) => overlap(it, view)).length > 1) {
      throw new Error(`${binding.name} is one buffer with another writable binding, which WebGPU forbids`);
    }
    const [isUniform, size, offset, { limits }] = [buffer.type === 'uniform', sizeOf(view), view.offset ?? 0, this.device];
    const alignment = isUniform ? limits.minUniformBufferOffsetAlignment : limits.minStorageBufferOffsetAlignment;
    const seen = isUniform ? binding.size : undefined;
    if (view.buffer && size >= binding.size && offset % alignment === 0) return { buffer: view.buffer, offset, size: seen ?? padded(size) };
    // Direct3D takes views that are shorter, or less aligned, than WebGPU does.
    const copy = this.createBuffer(Math.max(size, binding.size));
    this.place(view, copy, 0, binding.writable);
    return { buffer: copy, size: seen };
  }

  /** @type {(binding: Binding) => GPUBufferBinding} */
  pool({ members, writable }) {
    /** @type {number[]} */
    const words = Array(POOL_HEADER_WORDS * members.length).fill(0);
    /** Each view, with the word that is to hold its offset. @type {[number, View | undefined][]} */
    const entries = members.flatMap((/** @type {Binding} */ member, /** @type {number} */ at) => {
      const header = POOL_HEADER_WORDS * at;
      if (member.lookup !== 'every') return [[header, this.one(member)]];
      const indices = this.chosen(member);
      const [directory, first = 0] = [words.length, indices[0]];
      const length = indices.length && indices.at(-1) - first + 1;
      words.splice(header, POOL_HEADER_WORDS, directory, length, first);
      words.length += 2 * length;
      return indices.map((it) => [directory + 2 * (it - first), checked(member, this.fitting(member, it))]);
    });
    /** Views that overlap share one copy. @type {[View, number][]} */
    const placed = [];
    /** @type {Map<unknown, [number, View][]>} */
    const byBuffer = new Map();
    for (const it of entries.filter(([, view]) => view)) {
      const key = it[1].buffer ?? it[1].data;
      byBuffer.set(key, [...byBuffer.get(key) ?? [], it]);
    }
    let end = words.length;
    for (const views of byBuffer.values()) {
      for (const [entry, view] of views.sort((a, b) => startOf(a[1]) - startOf(b[1]))) {
        if (writable && this.written.some((it) => overlap(it, view))) {
          throw new Error('a buffer that threads may choose also has a writable binding of its own; leave it out with `chosen`');
        }
        if (!placed.length || !overlap(placed.at(-1)[0], view)) placed.push([{ ...view, size: sizeOf(view) }, end]);
        const [copy, at] = placed.at(-1);
        const within = startOf(view) - startOf(copy);
        copy.size = Math.max(copy.size, within + sizeOf(view));
        [words[entry], words[entry + 1]] = [at + within / 4, padded(sizeOf(view)) / 4];
        end = at + padded(copy.size) / 4;
      }
    }
    const buffer = this.createBuffer(4 * end);
    this.device.queue.writeBuffer(buffer, 0, Uint32Array.from(words));
    placed.forEach(([view, at]) => this.place(view, buffer, 4 * at, writable));
    return { buffer };
  }

  /** @type {(binding: Binding) => GPUBindingResource} */
  blank(binding) {
    const { buffer, sampler, texture, storageTexture } = this.layoutOf(binding);
    if (buffer) return { buffer: this.createBuffer(binding.size) };
    if (sampler) return this.device.createSampler(sampler.type === 'comparison' ? { compare: 'never' } : {});
    const [{ blanks }, key] = [this.bound.pipeline, `${binding.group} ${binding.binding}`];
    if (!blanks.has(key)) {
      const { viewDimension } = texture ?? storageTexture;
      const { TEXTURE_BINDING, STORAGE_BINDING, RENDER_ATTACHMENT } = GPUTextureUsage;
      blanks.set(key, this.device.createTexture({
        size: [1, 1, viewDimension.startsWith('cube') ? 6 : 1],
        dimension: viewDimension === '3d' ? '3d' : '2d',
        format: storageTexture?.format ?? { depth: 'depth32float', uint: 'rgba8uint', sint: 'rgba8sint' }[texture.sampleType] ?? 'rgba8unorm',
        sampleCount: texture?.multisampled ? 4 : 1,
        usage: storageTexture ? STORAGE_BINDING : TEXTURE_BINDING | (texture.multisampled ? RENDER_ATTACHMENT : 0),
      }).createView({ dimension: viewDimension }));
    }
    return blanks.get(key);
  }
}

/** The code converts texels of one format only. @type {(binding: Binding, view: View) => View} */
function checked(binding, view) {
  const format = view.format ?? view.texture?.format;
  if (binding.format && format && format !== binding.format && !format.startsWith('depth')) {
    throw new Error(`${binding.name} was translated for ${binding.format}, and its view is ${format}; name the format of ${binding.resource}`);
  }
  return view;
}
