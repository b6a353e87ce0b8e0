import { testData } from "./data.ts";

export const checkpoints = testData("checkpoints");

interface Tensor {
  shape: number[];
  valueAt(index: number): number;
}

export function safetensorsFile(tensors: Record<string, Tensor>): Uint8Array {
  const values: number[] = [];
  const entries = Object.entries(tensors).map(([name, { shape, valueAt }]) => {
    const start = 4 * values.length;
    const length = shape.reduce((count, side) => count * side);
    for (let index = 0; index < length; index++) values.push(valueAt(index));
    return [name, { dtype: "F32", shape, data_offsets: [start, 4 * values.length] }];
  });
  const header = Buffer.from(JSON.stringify(Object.fromEntries(entries)));
  const length = BigUint64Array.of(BigInt(header.length));
  return Buffer.concat([Buffer.from(length.buffer), header, Buffer.from(Float32Array.from(values).buffer)]);
}

/** Repeats each pixel, and adds to its colours a share of the red that lies two pixels to the left and above. */
export const compactCheckpoint = (scale: number, share: number) =>
  safetensorsFile({
    "body.0.weight": { shape: [1, 3, 3, 3], valueAt: (index) => (index === 0 ? 1 : 0) },
    "body.1.weight": { shape: [1], valueAt: () => 0.25 },
    "body.2.weight": { shape: [3 * scale ** 2, 1, 3, 3], valueAt: (index) => (index % 9 === 0 ? share : 0) },
  });

/** Repeats each pixel, and makes it so many levels brighter. */
export const tintingCheckpoint = (scale: number, levels: number) =>
  safetensorsFile({
    "body.0.weight": { shape: [1, 3, 3, 3], valueAt: () => 0 },
    "body.1.weight": { shape: [1], valueAt: () => 0.25 },
    "body.2.weight": { shape: [3 * scale ** 2, 1, 3, 3], valueAt: () => 0 },
    "body.2.bias": { shape: [3 * scale ** 2], valueAt: () => levels / 255 },
  });
