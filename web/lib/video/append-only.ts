/**
 * A muxer goes back to fill in sizes and durations, which a plain stream does not allow. Files made without that are
 * fragmented, or cannot be sought in. So the file is muxed twice: once only to learn those late writes, and once more
 * with each put in its place as that goes by.
 */

import type { StreamTargetChunk } from "mediabunny";

const BLOCK_BYTES = 1 << 22;

type Mux = (target: WritableStream<StreamTargetChunk>, pass: 0 | 1) => Promise<void>;

/** Splits each write into what lies before the end of all earlier ones, and what is new. */
function splitting(onLate: (late: StreamTargetChunk) => void, onNew: (data: Uint8Array) => unknown) {
  let end = 0;
  return new WritableStream<StreamTargetChunk>({
    async write({ data, position }) {
      const late = Math.min(end - position, data.length);
      if (late > 0) onLate({ type: "write", position, data: data.slice(0, late) });
      end += data.length - late;
      await onNew(data.subarray(late));
    },
  });
}

export async function muxAppendOnly(mux: Mux, write: (bytes: Uint8Array<ArrayBuffer>) => Promise<void>) {
  const lateWrites: StreamTargetChunk[] = [];
  await mux(
    splitting(
      (late) => lateWrites.push(late),
      () => undefined,
    ),
    0,
  );

  let block = new Uint8Array(BLOCK_BYTES);
  let start = 0;
  let filled = 0;
  async function writeBlock(): Promise<void> {
    for (const { position, data } of lateWrites) {
      const [from, to] = [Math.max(position, start), Math.min(position + data.length, start + filled)];
      if (from < to) block.set(data.subarray(from - position, to - position), from - start);
    }
    await write(filled === BLOCK_BYTES ? block : block.slice(0, filled));
    [block, start, filled] = [new Uint8Array(BLOCK_BYTES), start + filled, 0];
  }
  async function append(data: Uint8Array): Promise<void> {
    for (let rest = data; rest.length > 0; ) {
      const fitting = rest.subarray(0, BLOCK_BYTES - filled);
      block.set(fitting, filled);
      filled += fitting.length;
      rest = rest.subarray(fitting.length);
      if (filled === BLOCK_BYTES) await writeBlock();
    }
  }
  await mux(
    splitting(() => undefined, append),
    1,
  );
  if (filled > 0) await writeBlock();
}
