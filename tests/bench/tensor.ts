import type { Page } from "@playwright/test";
import { testModel } from "../support/data.ts";
import { need } from "./need.ts";

import type { Contender, Timed } from "./tensor-worker.ts";

export const NETWORKS = {
  "cunet 2×": "waifu2x/models-cunet/scale2.0x_model",
  upconv_7: "waifu2x/models-upconv_7_anime_style_art_rgb/scale2.0x_model",
  "Real-CUGAN 2×": "realcugan/models-se/up2x-conservative",
  "realesr-animevideov3": "custom/realesr-animevideov3-x4",
};

/** Starts a worker, runs it once to warm it up, and gives what times it. It ends with the page. */
export async function tensorRunner(page: Page, wanted: Omit<Contender, "library"> & { library?: string }) {
  need(testModel(`${wanted.network}.bin`));
  const worker = await page.evaluateHandle(() => new Worker("/bench/tensor-worker.js", { type: "module" }));
  const run = () =>
    worker.evaluate(
      (worker, contender) =>
        new Promise<Timed>((resolve, reject) => {
          worker.onmessage = ({ data }) =>
            typeof data === "string" ? reject(new Error(data)) : resolve(data);
          worker.onerror = reject;
          worker.postMessage(contender);
        }),
      { library: "/lib/", ...wanted },
    );
  await run();
  return run;
}

export const times = (runs: Timed[]) => runs.map(({ milliseconds }) => milliseconds);
