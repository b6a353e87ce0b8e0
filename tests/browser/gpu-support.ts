import { expect } from "@playwright/test";
import { launchOptions } from "../support/browsers.ts";
import type { Attempt } from "../support/library-site.ts";
import { decode, maxDifference } from "../support/pictures.ts";

const SWIFTSHADER = [
  "--enable-unsafe-webgpu",
  "--enable-unsafe-swiftshader",
  "--use-webgpu-adapter=swiftshader",
];

/** For `test.use`. Chromium then has a software WebGPU adapter. */
export const withSwiftShader = {
  launchOptions: [
    async ({ browserName }, use) => {
      const options = launchOptions(browserName === "firefox" ? "firefox" : "chromium");
      await use(
        browserName === "chromium" ? { ...options, args: [...options.args!, ...SWIFTSHADER] } : options,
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
