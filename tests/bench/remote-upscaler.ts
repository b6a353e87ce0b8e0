import type { Page } from "@playwright/test";
import type * as Kakudai from "kakudai";

export type JobOptions = Pick<
  Kakudai.UpscaleOptions,
  "model" | "noise" | "scale" | "tile" | "backend" | "region" | "frames"
>;

export type RemoteUpscaler = Awaited<ReturnType<typeof openUpscaler>>;

/** An upscaler in a page, driven from here. Pictures are named by their addresses. */
export async function openUpscaler(
  page: Page,
  options: Kakudai.UpscalerOptions = {},
  library = "/lib/kakudai.js",
) {
  const handle = await page.evaluateHandle(
    async ([library, options]): Promise<Kakudai.Upscaler> =>
      (await import(library)).createUpscaler({
        ...options,
        modelsUrl: new URL("/models/", location.href).href,
      }),
    [library, options] as const,
  );
  /** What every job gets beside its own options. */
  const common = await page.evaluateHandle((): Kakudai.UpscaleOptions => ({}));
  const upscale = (url: string, job: JobOptions, keepsFile = false) =>
    handle.evaluate(
      async (upscaler, [url, job, keepsFile, common]) => {
        const { blob, timings } = await upscaler.upscale(await (await fetch(url)).blob(), {
          ...common,
          ...job,
        });
        const bytes = new Uint8Array(keepsFile ? await blob.arrayBuffer() : new ArrayBuffer(0));
        return { ...timings, base64: (bytes as Uint8Array & { toBase64(): string }).toBase64() };
      },
      [url, job, keepsFile, common] as const,
    );
  return {
    upscale,
    time: async (url: string, job: JobOptions) => (await upscale(url, job)).total,
    /** For `upscalePixels`. `model` is a name, or an ONNX file's address. A run gives the means of so many frames. */
    async frameRunner(frame: { url: string; width: number; height: number }, model: string) {
      const run = await handle.evaluateHandle(
        async (upscaler, [{ url, width, height }, model]) => {
          const data = new Uint8ClampedArray(await (await fetch(url)).arrayBuffer());
          const own = model.startsWith("/") && { onnx: await (await fetch(model)).blob() };
          const job = { model: own || (model as Kakudai.ModelName), noise: -1 } as const;
          return async (count: number) => {
            const start = performance.now();
            let infer = 0;
            for (let frame = 0; frame < count; frame++)
              infer += (await upscaler.upscalePixels({ data, width, height }, job)).timings.infer;
            return { wait: (performance.now() - start) / count, infer: infer / count };
          };
        },
        [frame, model] as const,
      );
      return (count: number) => run.evaluate((run, count) => run(count), count);
    },
    /** Cancels a job after `delay` ms, and gives the time from then until the worker has done a tiny one. */
    cancel: (url: string, job: JobOptions, delay: number) =>
      handle.evaluate(
        async (upscaler, [url, job, delay]) => {
          const picture = await (await fetch(url)).blob();
          const signal = AbortSignal.timeout(delay);
          await upscaler.upscale(picture, { ...job, signal }).catch(() => {});
          if (!signal.aborted) throw new Error("The job ended before it was cancelled.");
          const start = performance.now();
          await upscaler.upscale(picture, { model: "nearest", region: { x: 0, y: 0, width: 1, height: 1 } });
          return performance.now() - start;
        },
        [url, job, delay] as const,
      ),
    prepare: (job: JobOptions) =>
      handle.evaluate((upscaler, [job, common]) => upscaler.prepare({ ...common, ...job }), [
        job,
        common,
      ] as const),
    /** Makes it the model of later jobs, and gives the time that reading it takes. */
    useCheckpoint: (url: string) =>
      handle.evaluate(
        async (upscaler, [url, common]) => {
          common.model = { checkpoint: new Blob([await (await fetch(url)).arrayBuffer()]) };
          const start = performance.now();
          await upscaler.inspectModel(common.model);
          return performance.now() - start;
        },
        [url, common] as const,
      ),
    models: () => handle.evaluate((upscaler) => upscaler.models()),
    dispose: () => handle.evaluate((upscaler) => upscaler.dispose()),
    diagnose: () =>
      handle.evaluate(async (upscaler) => {
        const { heapBytes, engine, trace } = await upscaler.diagnose();
        return { heapBytes, multiplyAdds: engine.multiplyAdds, trace: trace.map((batch) => [...batch]) };
      }),
  };
}
