import { expect } from "@playwright/test";
import { BROKEN_NETWORKS, grey, orangeCorner, UNCLAMPED_NETWORKS } from "../support/broken-networks.ts";
import { test } from "../support/library-site.ts";
import { withSoftwareAdapter } from "./gpu-support.ts";

test.use(withSoftwareAdapter);

// On ONNX Runtime's GPU kernels a model's own Relu or Clip makes a number of a NaN, where nothing can see it.
for (const [backend, models] of [
  ["webgpu", BROKEN_NETWORKS],
  ["ort-webgpu", UNCLAMPED_NETWORKS],
] as const) {
  test(`a NaN or an infinity fails a job on ${backend}, and the next works`, async ({ site }) => {
    await site.start({ threads: 2 });
    for (const model of models) {
      expect(await site.upscale({ model, backend, tile: 24 }, orangeCorner)).toMatchObject({
        code: "unsupported-model",
        message: expect.stringContaining(`model ${model.name} gave values that are not numbers`),
      });
      expect(await site.upscale({ model, backend }, grey)).toHaveProperty("file");
    }
  });
}
