import { readBack } from "./workspace.ts";

const STAMP_BYTES = 8;

/** Times the passes of one submission by the GPU's own clock. */
export class StepTimer {
  readonly #device: GPUDevice;
  readonly #stamps: GPUQuerySet;

  constructor(device: GPUDevice, passes: number) {
    this.#device = device;
    this.#stamps = device.createQuerySet({ type: "timestamp", count: 2 * passes });
  }

  around(pass: number): GPUComputePassDescriptor {
    return {
      timestampWrites: {
        querySet: this.#stamps,
        beginningOfPassWriteIndex: 2 * pass,
        endOfPassWriteIndex: 2 * pass + 1,
      },
    };
  }

  /** Returns what reads each pass's milliseconds, once the encoder has been submitted. */
  end(encoder: GPUCommandEncoder): () => Promise<number[]> {
    const { QUERY_RESOLVE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
    const { count } = this.#stamps;
    const size = count * STAMP_BYTES;
    const resolved = this.#device.createBuffer({ size, usage: QUERY_RESOLVE | COPY_SRC });
    const stage = this.#device.createBuffer({ size, usage: MAP_READ | COPY_DST });
    encoder.resolveQuerySet(this.#stamps, 0, count, resolved, 0);
    encoder.copyBufferToBuffer(resolved, 0, stage, 0, size);
    return async () => {
      const stamps = new BigInt64Array(await readBack(stage, size));
      for (const used of [this.#stamps, resolved, stage]) used.destroy();
      return Array.from(
        { length: count / 2 },
        (_, pass) => Number(stamps[2 * pass + 1]! - stamps[2 * pass]!) / 1e6,
      );
    };
  }
}
