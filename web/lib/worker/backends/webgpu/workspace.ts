import type { GpuCapacity } from "../../core/core.ts";

/** kCallBytes in wasm/gpu/call.h. */
const CALL_BYTES = 512;
const FLOAT_BYTES = 4;
/** How many submissions may be out at once, each of which may read back. */
export const MOST_SUBMISSIONS = 2;

/** The bindings of shaders/maps.wgsl. */
export function createLayouts(device: GPUDevice) {
  const layoutOf = (...types: GPUBufferBindingType[]) =>
    device.createBindGroupLayout({
      entries: types.map((type, binding) => ({
        binding,
        visibility: GPUShaderStage.COMPUTE,
        buffer: { type, hasDynamicOffset: type === "uniform" },
      })),
    });
  const workspace = layoutOf("uniform", "read-only-storage", "storage", "storage", "storage");
  const network = layoutOf("read-only-storage", "read-only-storage");
  const scratch = layoutOf("read-only-storage", "storage");
  return {
    workspace,
    network,
    scratch,
    pipeline: device.createPipelineLayout({ bindGroupLayouts: [workspace, network, scratch] }),
  };
}

/** The buffers that serve every tile of every network. The queue runs in order, so one of each is enough. */
export class Workspace {
  readonly group: GPUBindGroup;
  /** The two scratch buffers, either way round. */
  readonly scratchGroups: GPUBindGroup[];
  readonly #queue: GPUQueue;
  readonly #buffers: GPUBuffer[] = [];
  readonly #upload: GPUBuffer;
  readonly #download: GPUBuffer;
  readonly #freeStages: GPUBuffer[];

  constructor(device: GPUDevice, layouts: ReturnType<typeof createLayouts>, capacity: GpuCapacity) {
    const { UNIFORM, STORAGE, COPY_DST, COPY_SRC, MAP_READ } = GPUBufferUsage;
    const create = (size: number, usage: number) => {
      this.#buffers.push(device.createBuffer({ size, usage }));
      return this.#buffers.at(-1)!;
    };
    this.#queue = device.queue;
    this.#upload = create(capacity.upload, UNIFORM | STORAGE | COPY_DST);
    this.#download = create(capacity.download, STORAGE | COPY_SRC | COPY_DST);
    this.#freeStages = Array.from({ length: MOST_SUBMISSIONS }, () =>
      create(capacity.download, MAP_READ | COPY_DST),
    );
    const stores = [
      this.#upload,
      this.#download,
      create(capacity.arena, STORAGE),
      create(capacity.strips, STORAGE),
    ];
    const resources = [{ buffer: this.#upload, size: CALL_BYTES }, ...stores.map((buffer) => ({ buffer }))];
    this.group = device.createBindGroup({
      layout: layouts.workspace,
      entries: resources.map((resource, binding) => ({ binding, resource })),
    });
    const scratch = [create(capacity.scratch, STORAGE), create(capacity.scratch, STORAGE)];
    this.scratchGroups = [scratch, [...scratch].reverse()].map((buffers) =>
      device.createBindGroup({
        layout: layouts.scratch,
        entries: buffers.map((buffer, binding) => ({ binding, resource: { buffer } })),
      }),
    );
  }

  startProgram(encoder: GPUCommandEncoder, upload: Uint8Array<ArrayBuffer>): void {
    this.#queue.writeBuffer(this.#upload, 0, upload);
    // The status.
    encoder.clearBuffer(this.#download, 0, FLOAT_BYTES);
  }

  /** Returns what reads the download, once the encoder has been submitted. */
  endProgram(encoder: GPUCommandEncoder, floats: number): () => Promise<Float32Array> {
    const stage = this.#freeStages.pop()!;
    const bytes = floats * FLOAT_BYTES;
    encoder.copyBufferToBuffer(this.#download, 0, stage, 0, bytes);
    return async () => {
      const download = new Float32Array(await readBack(stage, bytes));
      this.#freeStages.push(stage);
      return download;
    };
  }

  destroy(): void {
    for (const buffer of this.#buffers) buffer.destroy();
  }
}

export async function readBack(stage: GPUBuffer, bytes: number): Promise<ArrayBuffer> {
  await stage.mapAsync(GPUMapMode.READ, 0, bytes);
  const copy = stage.getMappedRange(0, bytes).slice(0);
  stage.unmap();
  return copy;
}
