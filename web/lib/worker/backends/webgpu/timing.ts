/** Times the steps of a network alone, on whatever the arena holds. */

import type { GpuDispatch, Inference } from "../../core/core.ts";
import type { Gpu, Program, StoredNetwork } from "./gpu.ts";
import { commandOf, formOf, multipliesHalves, type Variant } from "./kernels.ts";

/** The milliseconds that some of a program's dispatches take together. */
export async function timeDispatches(
  gpu: Gpu,
  network: StoredNetwork & Variant,
  { upload, dispatches }: Pick<Program, "upload" | "dispatches">,
  repeats = 1,
): Promise<number> {
  const commands = await Promise.all(
    dispatches.map(async (dispatch) => {
      const kernel = network.kernels[dispatch.kernel]!;
      const form = formOf(kernel, network, multipliesHalves(kernel, dispatch.section, network));
      return { ...commandOf(form, await gpu.tryCompile(form.spec), dispatch), work: dispatch.work };
    }),
  );
  const rest = Array.from({ length: repeats }, () => commands).flat();
  let total = 0;
  while (rest.length > 0) {
    const { taken, work } = gpu.takeSubmission(rest);
    const submission = { network: network.key, upload, commands: taken, timed: true };
    const { elapsed, milliseconds = [] } = await gpu.time(submission, work);
    // Browsers round timestamps, at worst to nothing.
    total += milliseconds.reduce((sum, time) => sum + time, 0) || elapsed;
  }
  return total / repeats;
}

export interface DispatchTime extends Pick<GpuDispatch, "step"> {
  kernel: string;
  milliseconds: number;
  /** For filters and linear layers alone. */
  multiplyAdds?: number;
}

/** Runs the first program of an inference, one dispatch at a time. */
export async function timeEachDispatch(
  gpu: Gpu,
  network: StoredNetwork & Variant,
  inference: Inference,
): Promise<DispatchTime[]> {
  const { upload, dispatches } = await gpu.programFor(network, inference);
  const times: DispatchTime[] = [];
  for (const dispatch of dispatches) {
    const { name, kind, taps, stride, slices } = network.kernels[dispatch.kernel]!;
    times.push({
      step: dispatch.step,
      kernel: name,
      milliseconds: await timeDispatches(gpu, network, { upload, dispatches: [dispatch] }),
      ...(name === "convolve" && {
        kernel: `${kind} ${taps}×${taps}/${stride} to ${4 * slices}`,
        multiplyAdds: dispatch.work,
      }),
    });
  }
  return times;
}
