/** Times kernels alone. */

import type { GpuDispatch, Inference } from "../../core/core.ts";
import { commandOf, type Gpu, type Program, type ReadyNetwork, type StoredNetwork } from "./gpu.ts";
import { BLOCK_NAMES, type BlockName, multiplyAddsPerLoad, type Variant } from "./kernels.ts";

/** Long against the time that a submission takes by itself. */
const TIMED_MILLISECONDS = 20;
const MOST_REPEATS = 256;

/** The milliseconds of one dispatch, on whatever the arena holds. */
async function timeAlone(
  gpu: Gpu,
  network: StoredNetwork & Variant,
  { upload }: Program,
  dispatch: GpuDispatch,
  repeats: number,
): Promise<number> {
  const pipelines: number[] = [];
  pipelines[dispatch.kernel] = await gpu.compile(network.kernels[dispatch.kernel]!, network);
  const commands = Array(repeats).fill(commandOf({ ...network, pipelines }, dispatch));
  const submission = { network: network.key, upload, commands, timed: true };
  const { elapsed, milliseconds = [] } = await gpu.time(submission, repeats * dispatch.work);
  // Browsers round timestamps, at worst to nothing.
  return (milliseconds.reduce((sum, time) => sum + time, 0) || elapsed) / repeats;
}

/** The block that runs a network's heaviest convolution fastest. */
export async function fastestBlock(
  gpu: Gpu,
  network: StoredNetwork & Variant,
  inference: Inference,
  signal: AbortSignal,
): Promise<BlockName> {
  let heaviest: GpuDispatch | undefined;
  let program!: Program;
  let repeats = 1;
  // Each round lets the pace allow a longer dispatch, until it is as long as a job's or fills the time.
  while (repeats < MOST_REPEATS) {
    signal.throwIfAborted();
    const before = heaviest?.work ?? 0;
    program = await gpu.programFor(network, inference);
    const convolutions = program.dispatches.filter(
      ({ kernel }) => network.kernels[kernel]!.name === "convolve",
    );
    [heaviest] = convolutions.sort((first, second) => second.work - first.work);
    if (!heaviest) return network.block;
    if (heaviest.work <= before) repeats *= 2;
    if (repeats * (await timeAlone(gpu, network, program, heaviest, repeats)) >= TIMED_MILLISECONDS) break;
  }
  // Some drivers finish compiling at the first dispatch, so the better of two rounds counts.
  const times: { block: BlockName; time: number }[] = [];
  for (const block of [...BLOCK_NAMES, ...BLOCK_NAMES]) {
    signal.throwIfAborted();
    times.push({ block, time: await timeAlone(gpu, { ...network, block }, program, heaviest!, repeats) });
  }
  return times.sort((first, second) => first.time - second.time)[0]!.block;
}

export interface DispatchTime {
  step: number;
  kernel: string;
  milliseconds: number;
  /** Both are for convolutions alone. */
  multiplyAdds?: number;
  multiplyAddsPerLoad?: number;
}

/** Runs the first program of an inference, one dispatch at a time. */
export async function profile(
  gpu: Gpu,
  network: ReadyNetwork,
  inference: Inference,
): Promise<DispatchTime[]> {
  const program = await gpu.programFor(network, inference);
  const times: DispatchTime[] = [];
  for (const dispatch of program.dispatches) {
    const kernel = network.kernels[dispatch.kernel]!;
    times.push({
      step: dispatch.step,
      kernel: kernel.name,
      milliseconds: await timeAlone(gpu, network, program, dispatch, 1),
      ...(kernel.name === "convolve" && {
        kernel: `convolve ${kernel.taps}×${kernel.taps}/${kernel.stride} to ${4 * kernel.slices}`,
        multiplyAdds: dispatch.work,
        multiplyAddsPerLoad: multiplyAddsPerLoad(kernel, network.block),
      }),
    });
  }
  return times;
}
