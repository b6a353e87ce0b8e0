import { expect, type LaunchOptions } from "@playwright/test";
import { launchOptions } from "../support/browsers.ts";
import { lavapipeEnvironment } from "../support/lavapipe.ts";
import type { Attempt } from "../support/library-site.ts";
import { decode, maxDifference } from "../support/pictures.ts";

const SWIFTSHADER = [
  "--enable-unsafe-webgpu",
  "--enable-unsafe-swiftshader",
  "--use-webgpu-adapter=swiftshader",
];

/** Firefox has no software adapter of its own, and takes lavapipe only against its blocklist. */
async function firefoxOnLavapipe(): Promise<LaunchOptions> {
  return {
    ...launchOptions("firefox"),
    env: { ...process.env, VK_ICD_FILENAMES: (await lavapipeEnvironment())?.VK_DRIVER_FILES },
    firefoxUserPrefs: {
      "dom.webgpu.enabled": true,
      "dom.webgpu.workers.enabled": true,
      "gfx.webgpu.ignore-blocklist": true,
    },
  };
}

/** For `test.use`. Chromium then has SwiftShader as its WebGPU adapter, and Firefox lavapipe. */
export const withSoftwareAdapter = {
  launchOptions: [
    async ({ browserName }, use) => {
      const chromium = launchOptions("chromium");
      await use(
        browserName === "firefox"
          ? await firefoxOnLavapipe()
          : { ...chromium, args: [...chromium.args!, ...SWIFTSHADER] },
      );
    },
    { scope: "worker" },
  ],
} as never;

export const ortFiles = (requests: string[]) => requests.filter((path) => path.includes("/ort-"));

export async function expectSame(
  actual: Attempt,
  expected: Attempt,
  backend: string,
  notices: string[] = [],
) {
  expect({ ...actual, file: undefined }).toMatchObject({
    backend,
    notices: notices.map((code) => ({ code })),
  });
  const [first, second] = await Promise.all(
    [actual, expected].map(({ file }) => decode(Uint8Array.from(file!))),
  );
  expect(maxDifference(first!, second!)).toBeLessThanOrEqual(1);
}

/** Runs `action` whenever a result is read back, with the device's `reads` so far. */
export const onRead = (action: string) => `
    let device, reads = 0;
    const { requestDevice } = GPUAdapter.prototype, { mapAsync } = GPUBuffer.prototype;
    GPUAdapter.prototype.requestDevice = async function (wish) { return device = await requestDevice.call(this, wish); };
    GPUBuffer.prototype.mapAsync = function (...args) { reads++; ${action}; return mapAsync.apply(this, args); };`;
